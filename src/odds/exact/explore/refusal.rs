//! Saying which expression made a question too costly, and what would solve it.

use foldhash::HashMap;

use crate::base::error::{Error, ErrorKind};
use crate::dice::change::Reading;
use crate::dice::inquiry::Inquiry;
use crate::language::drive::Machine;

/// What a costly expression was doing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Habit {
    /// Listing every face of a pool.
    Listing,
    /// Counting in a pool that is kept for later.
    Recounting,
    /// Rolling one die, which has had many different sizes.
    Dealing,
    /// Rolling again and again.
    Repeating,
    Other,
}

impl Habit {
    fn hint(self) -> Option<&'static str> {
        Some(match self {
            Habit::Listing => {
                "every way for these dice to fall is listed; one `fold-faces` that reads all that is wanted of them avoids that, and `sets`, `longest-straight`, `cancel` and `pair-off` are such folds"
            }
            Habit::Recounting => {
                "each count of this pool is kept apart; `fold-faces` reads them all in one pass, as does `sets`"
            }
            Habit::Dealing => {
                "to draw without replacement, `deal` is solved without following each order"
            }
            Habit::Repeating => {
                "if these results are collected, `(roll n procedure)` makes them a pool, which is solved without following each order"
            }
            Habit::Other => return None,
        })
    }
}

#[derive(Default)]
struct Account {
    steps: u64,
    /// The first few sizes of single dice that it has rolled.
    sizes: Vec<u64>,
    visits: u64,
}

/// The steps spent at each place in the user's code.
#[derive(Default)]
pub(crate) struct Ledger(HashMap<(usize, Habit), Account>);

impl Ledger {
    pub fn charge(&mut self, site: usize, inquiry: Option<(&Inquiry, bool)>, steps: u64) {
        let (habit, size) = match inquiry {
            Some((
                Inquiry::Outcomes { reading: Some(Reading::Faces), .. } | Inquiry::Rolled,
                _,
            )) => (Habit::Listing, None),
            Some((Inquiry::Outcomes { reading: Some(Reading::Score(..)), .. }, true)) => {
                (Habit::Recounting, None)
            }
            Some((Inquiry::Outcomes { fresh: Some((count, shape)), .. }, _)) => {
                (Habit::Repeating, (*count == 1).then(|| shape.sides()))
            }
            Some(_) => (Habit::Other, None),
            None => (Habit::Repeating, None),
        };
        let account = self.0.entry((site, habit)).or_default();
        (account.steps, account.visits) = (account.steps.saturating_add(steps), account.visits + 1);
        if let Some(size) =
            size.filter(|size| account.sizes.len() < 3 && !account.sizes.contains(size))
        {
            account.sizes.push(size);
        }
    }

    /// Points a refusal at the costliest place.
    pub fn blame(&self, vm: &Machine, error: Error) -> Error {
        let costliest = self.0.iter().max_by_key(|(key, account)| (account.steps, **key));
        let (Some((&(site, habit), account)), ErrorKind::Limit, None) =
            (costliest, error.kind(), error.span())
        else {
            return error;
        };
        let anywhere = |wanted: Habit| {
            self.0.iter().any(|(key, account)| key.1 == wanted && account.steps > 0)
        };
        let habit = match habit {
            Habit::Repeating if self.0.values().any(|account| account.sizes.len() == 3) => {
                Habit::Dealing
            }
            Habit::Repeating if anywhere(Habit::Listing) => Habit::Listing,
            Habit::Repeating if account.visits < 100 => Habit::Other,
            habit => habit,
        };
        let error = vm.point_at(error, site);
        // Dice text cannot use these procedures.
        habit.hint().filter(|_| error.text().is_some()).into_iter().fold(error, Error::with_hint)
    }
}
