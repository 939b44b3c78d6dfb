//! The variables of one call, which stay with the host and are read only as a roll needs them.
//!
//! A name is looked up once in a call. What was found is kept, since an audit needs it again.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use indexmap::IndexMap;

use super::Engine;
use super::sheet::{Held, Sheet};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;
use crate::scheme::variables::{Lender, Need, Variables};

/// The most names that are remembered to have no value. A script can make up any number.
const MISSES: usize = 4096;
const LISTED: usize = 8;

type ByName<T> = IndexMap<Box<str>, T, foldhash::fast::RandomState>;

/// Variables that a host keeps. A string is dice text.
pub trait Vars: Send + Sync {
    /// The call's variable of this name.
    fn get(&self, name: &str) -> Option<Value>;

    /// The names for which [`get`](Vars::get) has a value that takes no work.
    fn names(&self) -> Vec<String>;

    /// What the call's function for any name gives.
    fn ask(&self, name: &str) -> Option<Value>;

    /// What the engine's own functions give, for a name that has no value. One for any name is asked only if `is_needed`.
    fn fall_back(&self, name: &str, is_needed: bool) -> Option<Value>;
}

/// The variables that a request gives, each with whether it is from a sheet.
pub(crate) type Given = ByName<(Held, bool)>;

/// The names that a call has looked up, and what it found.
#[derive(Debug, Default)]
pub struct Found(Mutex<Log>);

/// Most calls look up so few names that a list is quickest.
#[derive(Debug, Default)]
struct Log {
    first: Vec<(Box<str>, Option<Held>)>,
    rest: Option<Box<ByName<Option<Held>>>>,
    /// For each roll of a message so far, the names that it read as it ran.
    rolls: Vec<ByName<()>>,
}

impl Log {
    #[inline]
    fn get(&self, name: &str) -> Option<&Option<Held>> {
        let listed = self.first.iter().find(|(own, _)| **own == *name);
        listed.map(|(_, held)| held).or_else(|| self.rest.as_ref()?.get(name))
    }

    #[inline]
    fn add(&mut self, name: &str, held: Option<Held>) {
        if self.first.len() < LISTED {
            self.first.push((name.into(), held));
        } else if held.is_some() || self.rest.as_ref().is_none_or(|rest| rest.len() < MISSES) {
            self.rest.get_or_insert_default().insert(name.into(), held);
        }
    }
}

#[cfg_attr(not(feature = "serde"), allow(dead_code))]
impl Found {
    #[inline]
    fn lock(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether one roll of a message read a name as it ran.
    pub(crate) fn was_read_by(&self, roll: usize, name: &str) -> bool {
        self.lock().rolls.get(roll).is_some_and(|names| names.contains_key(name))
    }

    pub(crate) fn all(&self) -> Vec<(String, Held)> {
        let log = self.lock();
        let first = log.first.iter().map(|(name, held)| (name, held));
        let all = first.chain(log.rest.iter().flat_map(|rest| rest.iter()));
        all.filter_map(|(name, held)| Some((name.to_string(), held.clone()?))).collect()
    }
}

pub(crate) struct Loan {
    vars: Option<Arc<dyn Vars>>,
    given: Option<Arc<Given>>,
    /// The engine's own.
    sheet: Sheet,
    names: OnceLock<Vec<String>>,
    pub found: Arc<Found>,
}

impl Loan {
    /// What a name holds: by the call's word if it has one, and otherwise by the engine's.
    #[inline]
    pub(super) fn find(&self, name: &str, need: Need, bound: &Variables) -> Option<Held> {
        if let Some(known) = self.found.lock().get(name) {
            return known.clone();
        }
        let (vars, is_needed) = (self.vars.as_deref(), need == Need::Variable);
        let own = || self.sheet.held(name, bound.get(name));
        let held = (vars.and_then(|vars| vars.get(name)).map(Held::of))
            .or_else(|| Some(self.given.as_ref()?.get(name)?.0.clone()))
            .or_else(|| vars.filter(|_| is_needed || own().is_some())?.ask(name).map(Held::of))
            .or_else(own)
            .or_else(|| vars?.fall_back(name, is_needed).map(Held::of));
        let mut found = self.found.lock();
        match found.get(name) {
            // Of two threads of a simulation, the first to answer has the say.
            Some(known) => return known.clone(),
            None if held.is_some() || is_needed => found.add(name, held.clone()),
            None => {}
        }
        held
    }

    /// The call's names, each with whether it is from a sheet.
    pub(super) fn names(&self) -> impl Iterator<Item = (&str, bool)> {
        let own = self.names.get_or_init(|| self.vars.iter().flat_map(|own| own.names()).collect());
        let given = self.given.iter().flat_map(|given| given.iter());
        let given = given.map(|(name, (_, is_loaded))| (&**name, *is_loaded));
        own.iter().map(|name| (&**name, false)).chain(given)
    }
}

impl Lender for Loan {
    #[inline]
    fn value(&self, name: &str, need: Need, bound: &Variables) -> Option<Syntax> {
        let value = self.find(name, need, bound)?.value()?.datum();
        if let Some(names) =
            self.found.lock().rolls.last_mut().filter(|own| !own.contains_key(name))
        {
            names.insert(name.into(), ());
        }
        Some(value)
    }
}

#[cfg_attr(not(feature = "serde"), allow(dead_code))]
impl Engine {
    /// A loan of these variables, unless no name could have a value.
    #[inline]
    pub(crate) fn loan(
        &self,
        vars: Option<Arc<dyn Vars>>,
        given: Option<Arc<Given>>,
    ) -> Option<Arc<Loan>> {
        let has_own = || self.sheet.has_texts() || self.vm.rt.variables.iter().next().is_some();
        (vars.is_some() || given.is_some() || has_own()).then(|| {
            let (names, found) = Default::default();
            Arc::new(Loan { vars, given, sheet: self.sheet.clone(), names, found })
        })
    }

    /// Notes from now on what the next roll of a message reads, since another may be a secret.
    pub(crate) fn begin_roll_of_message(&mut self) {
        if let Some(loan) = self.loan.clone() {
            loan.found.lock().rolls.push(ByName::default());
            self.vm.rt.variables.empty_lent_slots();
        }
    }

    /// Starts a loan, or ends one.
    #[inline]
    pub(crate) fn lend(&mut self, loan: Option<Arc<Loan>>) {
        self.vm.assigned.append(&mut self.outputs.assigned);
        self.vm.rt.variables.lend(loan.clone().map(|loan| loan as _));
        self.sheet.set_lent(loan.is_some());
        self.loan = loan;
        self.sweep_slots();
    }
}
