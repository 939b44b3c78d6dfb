//! What a dice primitive asks the driver when every outcome is wanted, in place of drawing one.

use super::change::{Change, Reading};
use super::pool::Shape;
use crate::scheme::runtime::{Pause, Res, Signal};
use crate::scheme::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    /// What comes of changing a pool and perhaps reading it: a fresh pool, or the one that the pause is about.
    Outcomes { fresh: Option<(usize, Shape)>, changes: Vec<Change>, reading: Option<Reading> },
    /// A copy of the pool that nothing else can reach, with its keeps and drops carried out.
    Settled,
    /// The pair of settled pools, joined.
    Joined,
    /// Every value that a die of the pool might show; with `faces`, and every face of a new one.
    Values { faces: bool },
    /// A selector for those of these values that the predicate holds for, or `#f` if it does more than answer.
    Table(Vec<i64>),
}

impl Question {
    pub fn ask(self, about: Value) -> Res {
        Err(Box::new(Signal::Pause(Pause { question: Box::new(self), about })))
    }
}
