//! Saying which expression made a question too costly, and why. A hint says only what the solver has seen the program do.

use foldhash::HashMap;

use crate::base::error::{Error, ErrorKind};
use crate::base::text::grouped;
use crate::dice::change::Reading;
use crate::dice::inquiry::Inquiry;
use crate::language::drive::Machine;

/// An expression that is reached in fewer states than this is not costly for their number.
const FEW_STATES: u64 = 50;

/// What a costly expression was doing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Habit {
    /// Listing every face of a pool.
    Listing,
    /// Telling which cards a deal left.
    Revealing,
    Other,
}

#[derive(Default)]
struct Account {
    steps: u64,
    states: u64,
}

/// The steps spent at each place in the user's code.
#[derive(Default)]
pub(crate) struct Ledger(HashMap<(usize, Habit), Account>);

impl Ledger {
    pub fn charge(&mut self, site: usize, inquiry: Option<&Inquiry>, steps: u64) {
        let habit = match inquiry {
            Some(
                Inquiry::Outcomes { reading: Some(Reading::Faces), .. }
                | Inquiry::Rolled
                | Inquiry::Listed,
            ) => Habit::Listing,
            Some(Inquiry::Undealt) => Habit::Revealing,
            _ => Habit::Other,
        };
        let account = self.0.entry((site, habit)).or_default();
        (account.steps, account.states) = (account.steps.saturating_add(steps), account.states + 1);
    }

    /// Points a refusal at the costliest place. `has_lists` is whether many different lists had to be kept apart, and
    /// `has_turned` whether cards of a deck were read one by one.
    pub fn blame(&self, vm: &Machine, error: Error, has_lists: bool, has_turned: bool) -> Error {
        let written = self.0.iter().filter(|((site, _), _)| vm.is_written(*site));
        let costliest = written.max_by_key(|(key, account)| (account.steps, **key));
        let (Some((&(site, habit), account)), ErrorKind::Limit, None) =
            (costliest, error.kind(), error.span())
        else {
            return error;
        };
        let states =
            || format!("this is reached in {} different states or more", grouped(account.states));
        let hint = match habit {
            Habit::Listing => "every way for these dice to fall has to be listed here; `total`, `count`, the keeps and `fold-faces` read a pool without that".into(),
            Habit::Revealing => "`undealt` tells apart every hand that could have been dealt; a deck with only the kinds of card that the question needs has fewer".into(),
            _ if has_turned && account.states >= FEW_STATES => format!("{}, and the program looks at its cards one by one; a deck with only the kinds of card that the question needs has fewer, and `deal` reads a whole hand at once", states()),
            _ if has_lists && account.states >= FEW_STATES => format!("{}, and the program builds many different lists that it looks into later; a running result, such as a total or a count, has fewer values than a list", states()),
            _ if account.states >= FEW_STATES => format!("{}, one for each set of values that the variables still in use can have", states()),
            _ => String::new(),
        };
        let error = vm.point_at(error, site);
        // Dice text has no lists or variables of its own, and cannot use these procedures.
        if hint.is_empty() || error.text().is_none() { error } else { error.with_hint(hint) }
    }
}
