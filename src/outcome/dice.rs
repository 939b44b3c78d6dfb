//! The pools and dice of an outcome.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use smallvec::SmallVec;

use super::terms::{self, Term};
use crate::base::error::Span;
use crate::base::sorting::Arrange;
use crate::dice::pool::{self, Event, Happened, Mark, Shape};
use crate::dice::record::{Entry, Record};
use crate::notation::ast::{Ast, Id, Kind, Table};
use crate::scheme::value::Value;

/// The dice of one roll within an [`Outcome`](crate::Outcome).
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub(super) pool: &'a pool::Pool,
    span: Span,
    label: Option<&'a str>,
    /// What a script has called it.
    pub(super) name: Option<&'a str>,
    /// Whether it is in no dropped member of a set or group, and no try that was rejected.
    pub(super) counts: bool,
    /// What its first dice were counted as. The rest were not counted.
    pub(super) marks: &'a [Mark],
    pub(super) table: Option<&'a Table>,
    is_for_table: bool,
}

/// One die, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Die {
    value: i64,
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_list"))]
    rolls: SmallVec<[i64; 2]>,
    kept: bool,
    exploded: bool,
    rerolled: bool,
    clamped: bool,
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    face: Option<Value>,
    #[cfg_attr(feature = "serde", serde(flatten))]
    mark: Mark,
}

#[cfg(feature = "serde")]
fn as_list<S: serde::Serializer>(rolls: &[i64], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(rolls)
}

/// Every pool of a record in the order rolled, each with the node that rolled it.
pub(super) fn pools<'a>(
    ast: Option<&'a Ast>,
    record: &'a Record,
    terms: impl AsRef<[Term<'a>]>,
) -> impl Iterator<Item = (Option<Id>, Pool<'a>)> {
    record.entries.iter().zip(terms::owners(ast, record)).map(move |(entry, owner)| {
        let loose = Pool {
            pool: &entry.pool,
            span: Span::NONE,
            label: None,
            name: record.name(entry),
            counts: !entry.rejected,
            marks: &entry.marks,
            table: None,
            is_for_table: entry.for_table,
        };
        let Some((ast, id)) = ast.zip(owner) else { return (None, loose) };
        let Term { span, label, counts, .. } = terms.as_ref()[usize::from(id)];
        let table = if let Kind::Table(_, table) = &ast[id].kind { Some(&**table) } else { None };

        (owner, Pool { span, label, counts: counts && loose.counts, table, ..loose })
    })
}

/// About how many bytes the faces that are words take in a breakdown, which writes each as often as it came up.
#[cold]
pub(super) fn written_bytes(ast: Option<&Ast>, record: &Record) -> usize {
    let bytes = |entry: &Entry| {
        let pool = &entry.pool;
        let earlier = pool.events().iter().map(|event| event.old);
        let values = pool.dice.iter().map(|die| die.value).chain(earlier);
        let node = ast.and_then(|ast| Some(&ast[terms::node_of(ast, entry.tag)?].kind));
        match (pool.shape.palette(), node) {
            (Some(palette), _) => {
                let lengths: Vec<_> =
                    palette.faces().iter().map(|face| face.to_string().len()).collect();
                values
                    .filter_map(|code| lengths.get(usize::try_from(code - 1).ok()?))
                    .fold(0usize, |sum, &own| sum.saturating_add(own))
            }
            (_, Some(Kind::Table(_, table))) => values
                .count()
                .saturating_mul(table.items.iter().map(|item| item.text.len()).max().unwrap_or(0)),
            _ => 0,
        }
    };
    record.entries.iter().map(bytes).fold(0, usize::saturating_add)
}

/// What happened to the dice of a pool, die by die.
pub(super) struct Histories<'a>(Cow<'a, [Event]>);

impl<'a> Histories<'a> {
    #[inline]
    pub fn new(pool: &'a pool::Pool) -> Histories<'a> {
        let mut events = Cow::Borrowed(pool.events());
        if !events.is_sorted_by_key(|event| event.die) {
            events.to_mut().arrange_by_key(|event| event.die);
        }
        Histories(events)
    }

    #[inline]
    pub fn of(&self, die: usize) -> &[Event] {
        let rest = &self.0[self.0.partition_point(|event| event.die < die)..];
        &rest[..rest.partition_point(|event| event.die == die)]
    }
}

impl<'a> Pool<'a> {
    /// The bytes of the roll's text that made it, modifiers included. A roll in Scheme has none.
    pub fn span(&self) -> Option<Range<usize>> {
        (self.span != Span::NONE).then(|| self.span.range())
    }

    /// How many faces each die has.
    pub fn sides(&self) -> u64 {
        self.pool.shape.sides()
    }

    /// The faces, if they are integers and not numbered from 1.
    pub fn faces(&self) -> Option<&'a [i64]> {
        self.pool.shape.listed().filter(|_| self.pool.shape.palette().is_none())
    }

    /// The nearest label around it, in a script or in the roll's text.
    pub fn label(&self) -> Option<&'a str> {
        self.name.or(self.label)
    }

    /// Its dice in the order drawn, dropped ones included.
    #[inline]
    pub fn dice(&self) -> Vec<Die> {
        let (histories, marks) = (Histories::new(self.pool), self.marks);
        let die =
            |(at, now)| self.die(now, histories.of(at), marks.get(at).copied().unwrap_or_default());
        self.pool.dice.iter().enumerate().map(die).collect()
    }

    /// If the roll sorts its dice, their places in [`dice`](Pool::dice) in the order to show them.
    #[inline]
    pub fn sorted(&self) -> Option<Vec<usize>> {
        let (ascending, dice) = (self.pool.extra.as_ref()?.ascending?, &self.pool.dice);
        let mut order: Vec<usize> = (0..dice.len()).collect();
        order.arrange_by_key(|&at| if ascending { dice[at].value } else { !dice[at].value });
        Some(order)
    }

    /// What a die that holds this value shows, if that is not the value itself.
    #[inline]
    pub(super) fn face(&self, value: i64) -> Option<Value> {
        match self.table {
            Some(table) => table.item(value).map(|item| Value::from(&*item.text)),
            None => self.pool.shape.palette().map(|_| self.pool.shape.face(value)),
        }
    }

    /// The items that it picked from a table.
    pub(crate) fn items(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let table = self.table;
        self.pool.dice.iter().filter_map(move |die| Some(&*table?.item(die.value)?.text))
    }

    /// Whether its dice have faces that could be a crit.
    pub(super) fn is_dice(&self) -> bool {
        self.table.is_none()
            && !self.is_for_table
            && self.pool.shape.palette().is_none()
            && !matches!(self.pool.shape, Shape::Mixed)
            && !self.pool.shape.is_deck()
    }

    #[inline]
    fn die(&self, now: &pool::Die, history: &[Event], mark: Mark) -> Die {
        let has_palette = self.pool.shape.palette().is_some();
        let number = |value: i64, place: u32| if has_palette { place.into() } else { value };
        // What a die showed before an event is a roll if it was not changed since it was drawn.
        let (mut rolls, mut fresh) = (SmallVec::new(), true);
        for event in history {
            rolls.extend(fresh.then_some(number(event.old, event.place)));
            fresh = matches!(event.what, Happened::Rerolled { .. });
            if let Happened::Added(face) | Happened::Discarded(face) = event.what {
                rolls.push(face);
            }
        }
        let value = number(now.value, now.place);
        if fresh {
            rolls.push(value);
        }
        let happened = |test: fn(&Happened) -> bool| history.iter().any(|event| test(&event.what));
        Die {
            value,
            face: self.face(now.value),
            rolls,
            kept: now.kept && self.counts,
            exploded: now.exploded
                || happened(|what| *what == Happened::Rerolled { exploded: true }),
            rerolled: happened(|what| {
                matches!(what, Happened::Rerolled { .. } | Happened::Discarded(_))
            }),
            clamped: happened(|what| *what == Happened::Clamped),
            mark,
        }
    }
}

impl fmt::Debug for Pool<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool")
            .field("span", &self.span())
            .field("label", &self.label())
            .field("dice", &self.dice())
            .finish()
    }
}

impl Die {
    /// What it adds if it is kept. For a die that shows a [`face`](Die::face) such as a symbol, this is
    /// that face's place in the die's list, from 1.
    pub fn value(&self) -> i64 {
        self.value
    }

    /// What it shows, if that is a symbol, a list or an item of a table.
    pub fn face(&self) -> Option<&Value> {
        self.face.as_ref()
    }

    /// Every face that was drawn for it, in order.
    pub fn rolls(&self) -> &[i64] {
        &self.rolls
    }

    /// Whether it counts. It does not if it was dropped, or is in a member of a set or group that was.
    pub fn kept(&self) -> bool {
        self.kept
    }

    /// Whether it set off another roll.
    pub fn exploded(&self) -> bool {
        self.exploded
    }

    /// Whether any face of it was thrown away and drawn again.
    pub fn rerolled(&self) -> bool {
        self.rerolled
    }

    /// Whether it was raised or lowered to a bound.
    pub fn clamped(&self) -> bool {
        self.clamped
    }

    /// Whether a modifier counted it as a success, or as one of a match.
    pub fn success(&self) -> bool {
        self.mark.success
    }

    /// Whether a modifier counted it as a failure.
    pub fn failure(&self) -> bool {
        self.mark.failure
    }
}
