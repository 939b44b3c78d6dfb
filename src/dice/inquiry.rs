//! What a dice primitive asks the driver, when it cannot give a value by itself.

use std::sync::Arc;

use super::change::{Change, Reading};
use super::shape::Shape;
use crate::scheme::runtime::{Pause, Res, Signal};
use crate::scheme::word::Word;

/// Only [`Odds`](Inquiry::Odds) and [`Output`](Inquiry::Output) are asked while rolling.
/// The rest are asked by exact odds, in place of drawing dice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Inquiry {
    /// What comes of changing a pool and perhaps reading it: a fresh pool, or the one that the pause is about.
    Outcomes { fresh: Option<(usize, Shape)>, changes: Vec<Change>, reading: Option<Reading> },
    /// The pool with all its faces known.
    Rolled,
    /// The cards that its deal left.
    Undealt,
    /// Every face that one of its dice might show.
    Support,
    /// The faces of a new die of its kind.
    NewFaces,
    /// Whether a call of its procedure would still be the die that it was when the pool was rolled.
    SameDie,
    /// Whether calling a thunk gives a value, and does nothing else.
    Harmless,
    /// The distribution of a thunk; or an unrolled pool that it reads, which must be rolled first.
    Odds,
    /// To keep a list of a name, an expression as written and its thunk, as a named question of a script.
    Output,
    /// So many calls of a thunk as an unrolled pool, or `#f` if the calls affect each other.
    /// The members of a group may be any exact numbers, and those of other pools may not be of two kinds.
    Calls { count: usize, members: bool },
    /// For a list of a procedure, a start and pools: a vector of what folding their faces gives, or just the pools.
    Fold { upward: bool },
}

impl Inquiry {
    /// Asks for a pool as it is, which lets the solver make one pool of a view whose parts nothing else can reach.
    pub const SETTLE: Inquiry =
        Inquiry::Outcomes { fresh: None, changes: Vec::new(), reading: None };

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let Inquiry::Outcomes { fresh, changes, reading } = self else {
            return size_of::<Inquiry>();
        };
        let selectors = if let Some(Reading::Score(hit, miss)) = reading {
            hit.size() + miss.size()
        } else {
            0
        };
        size_of::<Inquiry>()
            + fresh.as_ref().map_or(0, |(_, shape)| shape.size())
            + changes.iter().map(Change::size).sum::<usize>()
            + selectors
    }

    pub fn ask(self, about: Word) -> Res {
        Inquiry::ask_shared(Arc::new(self), about)
    }

    pub fn ask_shared(inquiry: Arc<Inquiry>, about: Word) -> Res {
        Err(Box::new(Signal::Pause(Pause { inquiry, about })))
    }
}
