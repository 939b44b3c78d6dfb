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
    /// A list of what a thunk gives, if it does nothing else; or an unread value that it needs; or `#f`.
    Harmless,
    /// The distribution of a thunk; or an unrolled pool that it reads, which must be rolled first.
    Odds,
    /// To keep a list of a name, an expression as written and its thunk, as a named question of a script.
    Output,
    /// So many calls of a thunk as an unrolled pool, or `#f` if the calls affect each other.
    /// The members of a group may be any exact numbers, and those of other pools may not be of two kinds.
    Calls { count: usize, members: bool },
    /// For a list of a procedure, a start and pools: a vector of what folding their faces gives, or just the pools.
    /// If it goes `by_die`, the procedure takes no counts. A second pool's faces, ascending, are then what the start is
    /// a procedure of.
    Fold { upward: bool, by_die: bool },
    /// How many dice it keeps, or `#f` if that depends on their faces.
    Size,
    /// Whether its faces are whole numbers.
    IsWhole,
    /// Its faces, as a list that is not left unread.
    Listed,
    /// A vector of its dice that show the first face that any could, and a pool of the others; or else all its faces.
    Peeled { upward: bool },
    /// A vector as for `Peeled`, whose pool has these numbers for the faces that it might show; or else itself.
    Relabelled(Vec<i64>),
    /// For a list of whole numbers, some of them unread: a pool with a die for each.
    Pooled,
    /// For a pair of a list and what `then` needs: to put the list in a better form, if it will be used again.
    Gathered(Then),
    /// For a pair of a die and its place, paired with what `then` needs: to draw a card, if that is what the die is for.
    Draw(Then),
    /// For a pair of the solver's number for a question and what that was about: the same question again.
    Again,
    /// For a kind of guess: what stands for such a guess here, or `#f` if none may be made.
    Guess,
    /// For a pair of a guess and what is needed after all: to start again.
    WrongGuess,
    /// For a pair of an unread list and what it has turned out to be: to put the one in the place of the other.
    Become,
    /// For a pair of an unread number or a choice and what `then` needs: its value, or if not `is_whole` only so much that it
    /// depends on one roll.
    Read { is_whole: bool, then: Then },
}

/// How a run goes on from reading a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Then {
    /// With the other value of the pair.
    Resume,
    /// By making the call that is that value.
    Call,
    /// With whether the number is other than 0.
    Truth,
    /// By telling that to the jump at which it paused.
    Jump,
    /// By asking this, about the other value.
    Ask(Arc<Inquiry>),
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
