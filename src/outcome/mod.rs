//! The result of a roll: its total, its dice, the tree of its terms, and the breakdown written from that.

mod crit;
mod dice;
mod errors;
mod labels;
mod remarks;
mod render;
mod rewrite;
mod style;
mod terms;
mod tree;

use std::fmt;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

pub use self::crit::Crit;
pub use self::dice::{Die, Pool};
use self::render::{Breakdown, Piecemeal};
pub use self::style::Style;
pub use self::tree::{Node, NodeKind};
use crate::base::error::Error;
use crate::dice::record::{Finished, Record};
use crate::notation::Audience;
use crate::notation::ast::{Ast, Id, Kind};
use crate::roll::Roll;
use crate::scheme::value::Value;

/// How many bytes one byte of a face may take: escaped for HTML and then for JSON, and as a die's own face.
const ESCAPED: usize = 10;

/// The result of a roll, with every die. `Display` gives it in [`Style::Plain`].
#[derive(Clone, Debug)]
pub struct Outcome {
    roll: Roll,
    total: Value,
    record: Finished,
    /// What lenient mode forgave while rolling.
    warning: Option<Box<Error>>,
    /// The subtotals, where they are not just those that the run recorded.
    subtotals: OnceLock<Vec<(Arc<str>, Value)>>,
}

/// The tree of a roll that has not been made.
fn unrolled(ast: &Ast) -> Node<'_> {
    static NOTHING: std::sync::LazyLock<Record> = std::sync::LazyLock::new(Record::default);
    tree::build(ast, &NOTHING, None).0
}

impl Outcome {
    #[inline(always)]
    pub(crate) fn new(roll: Roll, total: Value, record: Finished) -> Outcome {
        let warning =
            record.warning.as_ref().map(|warning| Box::new(Error::value(warning.clone())));
        Outcome { roll, total, record, warning, subtotals: OnceLock::new() }
    }

    /// The roll that it is an outcome of, into whose text its spans point.
    pub fn roll(&self) -> &Roll {
        &self.roll
    }

    /// About how many bytes one takes while its breakdown is written, for which a tree lists each pool twice.
    #[inline]
    pub(crate) fn peak_bytes(roll: &Roll, record: &Record) -> usize {
        let each = if roll.ast().is_some() { 2 * size_of::<Pool>() } else { 0 };
        let label = record.labels.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        // The items of a table are short enough that a few dice need no counting.
        let is_long = record.bytes > 1 << 10
            || record.entries.iter().any(|entry| entry.pool.shape.palette().is_some());

        let faces = if is_long { dice::written_bytes(roll.ast(), record) } else { 0 };
        let words = if record.has_words() { record.written_bytes() } else { 0 };
        (record.bytes + (each + label) * record.entries.len())
            .saturating_add(faces.saturating_add(words).saturating_mul(ESCAPED))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn bytes(&self) -> usize {
        Outcome::peak_bytes(&self.roll, &self.record)
    }

    /// The total, or whatever else a script answered with.
    #[inline]
    pub fn total(&self) -> &Value {
        &self.total
    }

    /// Whether the roll is a crit or a fail. If it has no d20s, a pool with Roll20's `cs` or `cf` decides.
    /// The last `mark` of a script comes before any die. The dropped members of a set or group have no say.
    #[inline]
    pub fn crit(&self) -> Crit {
        if let Some(mark) = self.mark() {
            return mark;
        }
        if terms::has_dropped_members(&self.record) || self.fields_read().next().is_some() {
            return self.crit_among(self.pools(), Some(&self.total));
        }
        let is_table = |tag| self.roll.ast().is_some_and(|ast| terms::is_table(ast, tag));
        let entries = self.record.entries.iter();
        let entries =
            entries.filter(|entry| !(entry.rejected || entry.for_table || is_table(entry.tag)));
        Crit::among(entries.map(|entry| &entry.pool), Some(&self.total))
    }

    /// Where the text reads a field.
    fn fields_read(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let nodes = self.roll.ast().into_iter().flat_map(|ast| &ast.nodes);
        nodes.filter(|node| matches!(node.kind, Kind::Field(..))).map(|node| node.span.range())
    }

    /// A result that a field is read from has rules of its own, so its d20s decide nothing unless it has said that they do.
    fn crit_among<'a>(
        &self,
        pools: impl Iterator<Item = Pool<'a>>,
        result: Option<&Value>,
    ) -> Crit {
        let read: Vec<_> = self.fields_read().collect();
        let decides = |pool: &Pool<'_>| {
            let is_inside =
                pool.span().is_some_and(|own| read.iter().any(|span| span.contains(&own.start)));
            pool.counts && pool.is_dice() && (!is_inside || crit::has_tests(pool.pool))
        };
        Crit::among(pools.filter(decides).map(|pool| pool.pool), result)
    }

    #[inline]
    fn mark(&self) -> Option<Crit> {
        self.record.remarks.first()?;
        remarks::marks(self.roll.ast(), &self.record).last().map(|(_, mark)| mark)
    }

    /// Whether a term of its tree would be a crit or a fail as a roll by itself.
    pub(crate) fn crit_of(&self, node: &Node<'_>) -> Crit {
        let marks = remarks::marks(self.roll.ast(), &self.record);
        let mut own = None;
        let is_own = |&(call, _): &(Option<Id>, Crit)| {
            let own = own
                .get_or_insert_with(|| node.walk().map(|inner| inner.id).collect::<HashSet<_>>());
            call.is_none_or(|call| own.contains(&call))
        };
        let of_dice = || self.crit_among(node.walk().flat_map(Node::pools).copied(), node.value());
        marks.filter(is_own).last().map_or_else(of_dice, |(_, mark)| mark)
    }

    /// What its scripts have said of it with `note`, in order. Any of them may hold a stranger's text.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        remarks::notes(self.roll.ast(), &self.record)
    }

    /// Every face that was drawn, in order. Given to
    /// [`Engine::set_faces`](crate::Engine::set_faces), they make the same roll again.
    pub fn draws(&self) -> &[i64] {
        &self.record.draws
    }

    /// Who may see it. Its breakdown hides nothing, so a host must send that to them alone.
    pub fn audience(&self) -> &Audience {
        self.roll.audience()
    }

    /// The comment after the roll, as it was written.
    pub fn comment(&self) -> Option<&str> {
        self.roll.ast()?.comment.as_deref()
    }

    /// Whether the roll was bad, and its total is only the 0 that lenient mode gives. A warning says what was wrong.
    pub fn is_forgiven(&self) -> bool {
        self.warning.is_some() || self.roll.is_forgiven()
    }

    pub(crate) fn forgiven_while_rolling(&self) -> Option<&Error> {
        self.warning.as_deref()
    }

    /// The [warnings](Roll::warnings) of its roll, and then what lenient mode forgave while rolling.
    pub fn warnings(&self) -> impl Iterator<Item = &Error> {
        self.roll.warnings().iter().chain(self.forgiven_while_rolling())
    }

    /// The subtotal of each label: what its terms add to the total, with the signs and factors around them.
    pub fn labels(&self) -> impl Iterator<Item = (&str, &Value)> {
        let recorded = &self.record.labels[..];
        let labels = match self.roll.ast() {
            Some(ast) if !recorded.is_empty() && !labels::are_as_recorded(ast) => {
                self.subtotals.get_or_init(|| {
                    // What defences take from the total is in the record, and is no factor of any term.
                    let total = ast.defended.is_empty().then_some(&self.total);
                    labels::subtotals(ast, &tree::build(ast, &self.record, total).0, recorded)
                })
            }
            _ => recorded,
        };
        labels.iter().map(|(label, subtotal)| (&**label, subtotal))
    }

    /// Every pool, in the order rolled. Those that a script rolled have the span of the call to it.
    #[inline]
    pub fn pools(&self) -> impl Iterator<Item = Pool<'_>> {
        let ast = self.roll.ast();
        let terms = ast.map_or_else(Vec::new, |ast| terms::of(ast, &self.record));
        dice::pools(ast, &self.record, terms).map(|(_, pool)| pool)
    }

    /// Every term of the roll, with its place, its value and its dice.
    pub fn tree(&self) -> Node<'_> {
        let Breakdown { tree, loose, .. } = self.breakdown();
        let Some(mut tree) = tree else {
            return Node::script(self.pools().collect(), Some(self.total.clone()));
        };
        tree.pools.extend(loose);
        tree
    }

    #[inline]
    fn breakdown(&self) -> Breakdown<'_> {
        let built = self.roll.ast().map(|ast| tree::build(ast, &self.record, Some(&self.total)));
        let (tree, loose) = built.map_or((None, Vec::new()), |(tree, loose)| (Some(tree), loose));
        Breakdown {
            text: self.roll.text(),
            script: tree.is_none().then_some(&*self.record),
            tree,
            loose,
            total: &self.total,
            crit: self.crit(),
            is_marked: self.mark().is_some(),
            comment: self.comment(),
            notes: if self.record.remarks.is_empty() { Vec::new() } else { self.notes().collect() },
        }
    }

    /// The breakdown on one line, and then a line for each note.
    #[inline]
    pub fn render(&self, style: Style) -> String {
        let mut line = Piecemeal(String::with_capacity(96));
        // A string takes whatever is written to it.
        let _ = self.render_to(style, &mut line);
        line.0
    }

    /// Writes the breakdown piece by piece, so that a huge one need not be held.
    pub fn render_to(&self, style: Style, out: &mut impl fmt::Write) -> fmt::Result {
        let breakdown = self.breakdown();
        breakdown.write(style, usize::MAX, &style.total(&self.total.text()), out)?;
        breakdown.notes.iter().try_for_each(|note| out.write_str(&style.note(note)))
    }

    /// The breakdown in at most `max_chars` characters. Dice are left out first, and then the expression is
    /// cut. A total of up to 20 characters is always shown whole, even if that passes `max_chars`.
    /// If not all of it fits, notes get half of the room.
    pub fn render_within(&self, style: Style, max_chars: usize) -> String {
        self.breakdown().within(style, max_chars)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.render_to(Style::Plain, f)
    }
}
