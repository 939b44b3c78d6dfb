//! Rolling, solving and simulating.

use std::sync::Arc;

use super::Engine;
use crate::base::error::Result;
use crate::dice::record::Finished;
use crate::dice::table::{Mode, Table};
use crate::language::drive::{Halt, Machine, drive};
use crate::odds::{self, Estimate, Odds, OddsOptions, SimOptions};
use crate::outcome::Outcome;
use crate::roll::Roll;
use crate::scheme::runtime::Console;
use crate::scheme::value::Value;
use crate::scheme::vm::Stop;

/// How many totals are rolled between two looks at the interrupt.
const BETWEEN_CHECKS: usize = 256;

/// What an engine can roll: text in its dialect, or a [`Roll`].
pub trait Rollable: sealed::Rollable {}

mod sealed {
    pub trait Rollable {
        /// The roll, or the text of one.
        fn get(&self) -> Result<&crate::Roll, &str>;
    }
}

impl<T: sealed::Rollable + ?Sized> Rollable for T {}

impl sealed::Rollable for Roll {
    #[inline]
    fn get(&self) -> Result<&Roll, &str> {
        Ok(self)
    }
}

impl sealed::Rollable for str {
    fn get(&self) -> Result<&Roll, &str> {
        Err(self)
    }
}

impl sealed::Rollable for String {
    fn get(&self) -> Result<&Roll, &str> {
        Err(self)
    }
}

impl Engine {
    /// Rolls, and records every die.
    #[inline]
    pub fn roll(&mut self, roll: &(impl Rollable + ?Sized)) -> Result<Outcome> {
        let roll = self.resolve(roll)?;
        self.roll_resolved(roll)
    }

    #[inline]
    pub(crate) fn roll_resolved(&mut self, roll: Roll) -> Result<Outcome> {
        let total = self.evaluate(&roll, Mode::Recorded);
        let record = Table::take_record(&mut self.vm.rt);
        self.outcome(roll, total?, record)
    }

    /// Makes an outcome, unless its breakdown would be too large. Writing that may briefly take 1.25 times the limit.
    #[inline(always)]
    pub(super) fn outcome(
        &mut self,
        roll: Roll,
        total: Value,
        record: Finished,
    ) -> Result<Outcome> {
        let (limits, mut bytes) = (&self.vm.rt.limits, Outcome::peak_bytes(&roll, &record));
        if self.shares_budget {
            bytes = bytes.saturating_add(self.shared_bytes + total.size());
            self.shared_bytes = bytes;
        }
        if bytes > limits.memory_bytes() + limits.memory_bytes() / 4 {
            return Err(limits.too_much_memory());
        }
        Ok(Outcome::new(roll, total, record))
    }

    /// Rolls for the total alone, which is faster. The same dice give the same total as with [`roll`](Engine::roll).
    #[inline]
    pub fn total(&mut self, roll: &(impl Rollable + ?Sized)) -> Result<Value> {
        self.wake();
        match roll.get() {
            Ok(roll) if self.is_current(roll) => self.evaluate(roll, Mode::Plain),
            other => self.total_once_read(other),
        }
    }

    #[cfg(feature = "serde")]
    #[inline]
    pub(crate) fn total_resolved(&mut self, roll: &Roll) -> Result<Value> {
        self.evaluate(roll, Mode::Plain)
    }

    #[inline(never)]
    fn total_once_read(&mut self, roll: Result<&Roll, &str>) -> Result<Value> {
        let roll = match roll {
            Ok(stale) => self.current(stale),
            Err(text) => self.read(text, &[]),
        }?;
        self.evaluate(&roll, Mode::Plain)
    }

    /// Rolls for the total so many times, and hands each to `each`. Every roll has the limits to itself.
    ///
    /// ```
    /// let mut sum = 0;
    /// lambdice::Engine::new().totals("3d1", 1000, |total| Ok(sum += total.as_i64().unwrap()))?;
    /// assert_eq!(sum, 3000);
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn totals(
        &mut self,
        roll: &(impl Rollable + ?Sized),
        times: usize,
        mut each: impl FnMut(Value) -> Result<()>,
    ) -> Result<()> {
        let roll = self.resolve(roll)?;
        roll.compile(false, self.vm.options()).map_err(|error| self.explain(&roll, error))?;
        for done in 0..times {
            if done % BETWEEN_CHECKS == 0 {
                self.vm.rt.interrupt.check()?;
            }
            self.undo_call();
            self.vm.begin();
            Table::begin(&mut self.vm.rt, Mode::Plain);
            each(self.evaluate_begun(&roll, Mode::Plain)?)?;
        }
        Ok(())
    }

    /// Solves a roll for the exact chance of each result. The engine is left as it was.
    pub fn odds(&mut self, roll: &(impl Rollable + ?Sized), options: &OddsOptions) -> Result<Odds> {
        let roll = self.resolve(roll)?;
        self.solve(&roll, options, None)
    }

    /// The same, with `progress` told now and then what share of the steps have been taken.
    pub(crate) fn solve(
        &mut self,
        roll: &Roll,
        options: &OddsOptions,
        progress: Option<odds::Progress>,
    ) -> Result<Odds> {
        let roll = self.resolve(roll)?;
        self.in_a_copy_of_the_machine(&roll, |vm, entry| odds::solve(vm, entry, options, progress))
    }

    /// Estimates a roll's odds by rolling it many times, each from the engine's
    /// present state. `progress` is told how many trials are done. If the engine
    /// is interrupted, the estimate is from the trials made by then.
    pub fn simulate(
        &mut self,
        roll: &(impl Rollable + ?Sized),
        options: &SimOptions,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Estimate> {
        let roll = self.resolve(roll)?;
        self.in_a_copy_of_the_machine(&roll, |vm, entry| {
            odds::simulate(vm, entry, options, &progress)
        })
    }

    /// Does several evaluations within the limits of one.
    pub(super) fn as_one<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        self.wake();
        self.begin(Mode::Plain)?;
        let outer = std::mem::replace(&mut self.shares_budget, true);
        if !outer {
            self.shared_bytes = 0;
        }
        let result = work(self);
        self.shares_budget = outer;
        result
    }

    /// Works on a roll in a copy of the machine.
    pub(super) fn in_a_copy_of_the_machine<T>(
        &mut self,
        roll: &Roll,
        work: impl FnOnce(Machine, usize) -> Result<T>,
    ) -> Result<T> {
        self.begin(Mode::Plain)?;
        let mut vm = self.vm.fork();
        roll.private_scopes().into_iter().for_each(|scopes| vm.scopes = scopes.clone());
        let entry = roll.compile(false, vm.options()).and_then(|unit| vm.link(unit));
        entry.and_then(|entry| work(vm, entry)).map_err(|error| self.explain(roll, error))
    }

    #[inline]
    pub(crate) fn resolve(&mut self, roll: &(impl Rollable + ?Sized)) -> Result<Roll> {
        self.wake();
        match roll.get() {
            Ok(roll) if self.is_current(roll) => Ok(roll.clone()),
            Ok(roll) => self.current(roll),
            Err(text) => self.read(text, &[]),
        }
    }

    #[inline(always)]
    pub(super) fn begin(&mut self, mode: Mode) -> Result<()> {
        if self.shares_budget {
            let steps = self.vm.rt.steps_left() as i64;
            self.vm.begin();
            self.vm.rt.set_steps(steps);
            self.vm.rt.host.set_mode(mode);
        } else {
            self.vm.begin();
            Table::begin(&mut self.vm.rt, mode);
        }
        self.vm.rt.interrupt.admit()
    }

    /// Forgets the last call's interrupt, its output and what it assigned to variables. This comes before any text
    /// is read, so that an interrupt that arrives while reading still counts.
    #[inline]
    pub(crate) fn wake(&mut self) {
        if self.shares_budget {
            return;
        }
        self.vm.rt.interrupt.clear();
        self.undo_call();
    }

    #[inline]
    fn undo_call(&mut self) {
        self.vm.undo_assignments();
        if let Console::Buffer(text) = &mut self.vm.rt.console {
            text.clear();
        }
    }

    /// Takes a run as far as it can go, with any faces that the host's callback gives.
    pub(super) fn drive(&mut self, mut stop: Result<Stop>) -> Result<Halt> {
        loop {
            let outputs = &mut self.outputs;
            let serve = |vm: &mut Machine, inquiry: &Arc<_>, about| match outputs
                .serve(vm, inquiry, about)?
            {
                None => odds::serve(vm, inquiry, about),
                served => Ok(served),
            };
            stop = match drive(&mut self.vm, stop, serve) {
                Ok(Halt::Short(shortage)) if self.has_hands() => self.ask_for(&shortage),
                halt => return halt,
            };
        }
    }

    #[inline(always)]
    pub(super) fn finish(&mut self, stop: Result<Stop>) -> Result<Value> {
        let Ok(Stop::Done(value)) = stop else { return self.finish_paused(stop) };
        // There is nothing in it to drop, and finding that out would take a call.
        std::mem::forget(stop);
        Value::export(&mut self.vm.rt, value)
    }

    #[inline(never)]
    fn finish_paused(&mut self, stop: Result<Stop>) -> Result<Value> {
        let value = self.drive(stop)?.done()?;
        Value::export(&mut self.vm.rt, value)
    }

    #[inline(always)]
    pub(super) fn evaluate(&mut self, roll: &Roll, mode: Mode) -> Result<Value> {
        self.begin(mode)?;
        self.evaluate_begun(roll, mode)
    }

    #[inline(always)]
    fn evaluate_begun(&mut self, roll: &Roll, mode: Mode) -> Result<Value> {
        let result = match roll.compiled(mode == Mode::Recorded) {
            Some(unit) if roll.private_scopes().is_none() && !self.vm.overfull => {
                let entry = self.vm.link(unit)?;
                let stop = self.vm.start(entry);
                self.finish(stop)
            }
            None if !self.vm.overfull => self.evaluate_once(roll, mode),
            _ => self.within(roll, |this| {
                let stop = this.compile_and_start(roll, mode);
                this.finish(stop)
            }),
        };
        result.map_err(|error| self.explain(roll, error))
    }

    /// A roll's first run, which is often its last. Its code leaves the machine at once, and not at the next collection.
    #[inline(never)]
    fn evaluate_once(&mut self, roll: &Roll, mode: Mode) -> Result<Value> {
        let unit = roll.compile(mode == Mode::Recorded, self.vm.options())?;
        let entry = self.vm.link_once(unit.clone())?;
        let stop = self.vm.start(entry);
        let result = self.finish(stop);
        self.vm.unlink_leaf(entry);
        result
    }

    /// Does some of a roll with the scopes that its own `eval` sees.
    #[inline(never)]
    pub(super) fn within<T>(&mut self, roll: &Roll, work: impl FnOnce(&mut Engine) -> T) -> T {
        let outer = roll
            .private_scopes()
            .map(|scopes| std::mem::replace(&mut self.vm.scopes, scopes.clone()));
        let result = work(self);
        outer.into_iter().for_each(|outer| self.vm.scopes = outer);
        result
    }

    /// Starts a roll that may be yet to be compiled, or have no room.
    pub(super) fn compile_and_start(&mut self, roll: &Roll, mode: Mode) -> Result<Stop> {
        let unit = roll.compile(mode == Mode::Recorded, self.vm.options())?;
        if self.vm.overfull && (unit.reaches_scripts() || roll.private_scopes().is_some()) {
            self.vm.check_memory()?;
        }
        self.vm.link(unit).and_then(|entry| self.vm.start(entry))
    }
}
