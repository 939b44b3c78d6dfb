//! The result of a roll, with every die.

mod dice;
mod render;
mod style;

use std::fmt;

pub use self::dice::{Die, Pool};
pub use self::style::Style;
use crate::dice::pool::Shape;
use crate::dice::trace::{Record, Trace};
use crate::error::{Error, Span};
use crate::language::tag;
use crate::notation::ast::{Id, Kind};
use crate::number::Number;
use crate::roll::Roll;
use crate::value::Value;

/// Whether a roll's d20 showed its best or its worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Crit {
    /// Neither.
    None,
    /// The first pool of d20s kept one die, which shows 20.
    Crit,
    /// The first pool of d20s kept one die, which shows 1.
    Fail,
}

impl Crit {
    /// The name used in JSON: `"none"`, `"crit"` or `"fail"`.
    pub fn name(self) -> &'static str {
        match self {
            Crit::None => "none",
            Crit::Crit => "crit",
            Crit::Fail => "fail",
        }
    }

    /// What a value means on a die of this pool. Roll20's `cs` and `cf` replace the usual tests.
    fn of(pool: &crate::dice::pool::Pool, value: i64) -> Crit {
        let (crit, fumble) = pool
            .extra
            .as_ref()
            .map_or((None, None), |extra| (extra.crit.as_ref(), extra.fumble.as_ref()));
        if crit.map_or(pool.shape == Shape::Sides(value), |crit| crit.matches(value)) {
            Crit::Crit
        } else if fumble.map_or(value == 1 && matches!(pool.shape, Shape::Sides(_)), |fumble| {
            fumble.matches(value)
        }) {
            Crit::Fail
        } else {
            Crit::None
        }
    }
}

/// The result of a roll, with every die. `Display` gives it in [`Style::Plain`].
#[derive(Clone, Debug)]
pub struct Outcome {
    roll: Roll,
    total: Value,
    trace: Record,
    remarks: Option<Box<Remarks>>,
}

/// What most outcomes do without.
#[derive(Clone, Debug)]
struct Remarks {
    labels: Vec<(String, Value)>,
    warning: Option<Error>,
}

impl Remarks {
    #[cold]
    fn new(roll: &Roll, trace: &Trace) -> Box<Remarks> {
        let label = |(name, sum): &(String, Number)| (name.clone(), Value::of_number(sum.clone()));
        let is_zero = roll.ast().is_some_and(|ast| ast.nodes.len() == 1);
        let forgiven = || roll.warnings().first().filter(|_| is_zero).cloned();
        Box::new(Remarks {
            labels: trace.labels.iter().map(label).collect(),
            warning: trace.warning.clone().map(Error::value).or_else(forgiven),
        })
    }
}

impl Outcome {
    #[inline]
    pub(crate) fn new(roll: Roll, total: Value, trace: Record) -> Outcome {
        let plain =
            trace.labels.is_empty() && trace.warning.is_none() && roll.warnings().is_empty();
        let remarks = (!plain).then(|| Remarks::new(&roll, &trace));
        Outcome { roll, total, trace, remarks }
    }

    /// The total, or whatever else a script answered with.
    #[inline]
    pub fn total(&self) -> &Value {
        &self.total
    }

    /// Whether the roll is a crit or a fail. If it has no d20s, a pool with Roll20's `cs` or `cf` decides.
    pub fn crit(&self) -> Crit {
        let pools = || self.trace.entries.iter().map(|entry| &entry.pool);
        let marked = || {
            pools().find(|pool| {
                pool.extra
                    .as_ref()
                    .is_some_and(|extra| extra.crit.is_some() || extra.fumble.is_some())
            })
        };
        let Some(pool) = pools().find(|pool| pool.shape == Shape::Sides(20)).or_else(marked) else {
            return Crit::None;
        };
        let mut kept = pool.kept();
        if let (Some(value), None) = (kept.next(), kept.next()) {
            Crit::of(pool, value)
        } else {
            Crit::None
        }
    }

    /// The comment after the roll, as it was written.
    pub fn comment(&self) -> Option<&str> {
        self.roll.ast()?.comment.as_deref()
    }

    /// What lenient mode forgave, if the total is 0 for that reason.
    pub fn warning(&self) -> Option<&Error> {
        self.remarks.as_ref()?.warning.as_ref()
    }

    /// The subtotal of each label: the value of its terms, before any arithmetic around them.
    pub fn labels(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.remarks
            .iter()
            .flat_map(|remarks| &remarks.labels)
            .map(|(label, subtotal)| (&**label, subtotal))
    }

    /// Every pool, in the order rolled. Those that a script rolled have the span and label of the call to it.
    pub fn pools(&self) -> impl Iterator<Item = Pool<'_>> {
        let settings = self.settings();
        self.trace.entries.iter().zip(self.owners()).map(move |(entry, owner)| {
            let (span, label) =
                owner.map_or((Span::NONE, None), |node| settings[usize::from(node)]);
            Pool::new(&entry.pool, span, label)
        })
    }

    /// The breakdown, on one line.
    pub fn render(&self, style: Style) -> String {
        render::whole(self, style, usize::MAX)
    }

    /// The breakdown in at most `max_chars` characters. Dice are left out first
    /// and then the expression is cut; the total never is, even if it is longer than that alone.
    pub fn render_within(&self, style: Style, max_chars: usize) -> String {
        render::within(self, style, max_chars)
    }

    /// For each entry of the trace, the dice or the call that rolled it.
    fn owners(&self) -> Vec<Option<Id>> {
        let Some(ast) = self.roll.ast() else { return vec![None; self.trace.entries.len()] };
        let node = |tagged: u16| {
            tagged.checked_sub(tag(0)).filter(|&node| usize::from(node) < ast.nodes.len())
        };
        let mut calls = self
            .trace
            .notes
            .iter()
            .filter(|note| {
                node(note.tag).is_some_and(|node| matches!(ast[node].kind, Kind::Call(..)))
            })
            .peekable();
        let owner = |(index, entry): (usize, &crate::dice::trace::Entry)| {
            while calls.next_if(|call| call.entries <= index).is_some() {}
            node(entry.tag).or_else(|| node(calls.peek()?.tag))
        };
        self.trace.entries.iter().enumerate().map(owner).collect()
    }

    /// For each node, its span with its modifiers, and the nearest label around it.
    fn settings(&self) -> Vec<(Span, Option<&str>)> {
        let nodes = self.roll.ast().map_or(&[][..], |ast| &ast.nodes);
        let mut settings: Vec<_> = nodes.iter().map(|node| (node.span, None)).collect();
        for (at, node) in nodes.iter().enumerate().rev() {
            let label = if let Kind::Labelled(_, label) = &node.kind {
                Some(label.trim())
            } else {
                settings[at].1
            };
            node.kind
                .children()
                .into_iter()
                .for_each(|child| settings[usize::from(child)].1 = label);
            if let Kind::Modified(inner, _) = node.kind {
                settings[usize::from(inner)].0 = settings[at].0;
            }
        }
        settings
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Style::Plain))
    }
}
