//! The table that dice are rolled on: an engine's dealer, its record, and room for a pool.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::dealer::{DIE_BYTES, Dealer, MOST_STEPS};
use super::hand::{End, Hand};
use super::pool::{Pool, Shape};
use super::record::{Finished, Record};
use super::supply::Supply;
use crate::base::error::{Error, Result};
use crate::scheme::runtime::{Res, Runtime, Signal};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Only the result is wanted.
    Plain,
    Recorded,
    /// Every outcome is wanted, so nothing is drawn and the driver is asked.
    Exploring,
}

pub(crate) struct Table {
    pub dealer: Dealer,
    pub mode: Mode,
    pub record: Box<Record>,
    /// For dice that no program and no breakdown will see.
    pub scratch: Pool,
    pub hand: Hand,
    versions: u64,
    /// Whether weights have been rounded, or rounded ones read. The copies that solve one question share it.
    rounding: Arc<AtomicBool>,
    /// By how many more bits conditions may magnify the chances that rounding has raised to a floor, if it has raised any.
    pub headroom: f64,
}

/// A runtime that has a table, whether or not its type says so.
pub(crate) trait AtTable {
    fn table(&mut self) -> &mut Table;
}

impl AtTable for Runtime<Table> {
    #[inline(always)]
    fn table(&mut self) -> &mut Table {
        &mut self.host
    }
}

impl AtTable for Runtime<dyn Any + Send> {
    #[inline(always)]
    fn table(&mut self) -> &mut Table {
        self.host()
    }
}

impl Table {
    pub fn new() -> Table {
        let (dealer, scratch) = (Dealer::new(Supply::Unseeded), Pool::empty(Shape::Mixed));
        let (record, hand, rounding) = Default::default();
        Table {
            dealer,
            mode: Mode::Plain,
            record,
            scratch,
            hand,
            versions: 0,
            rounding,
            headroom: f64::INFINITY,
        }
    }

    /// A table for a copy of the machine.
    pub fn copy(&self) -> Table {
        let rounding =
            if self.mode == Mode::Exploring { self.rounding.clone() } else { Arc::default() };
        Table { versions: self.versions, rounding, headroom: self.headroom, ..Table::new() }
    }

    pub fn has_met_rounding(&self) -> bool {
        self.rounding.load(Relaxed)
    }

    /// Notes weights that have been made or read.
    pub fn meet_weights(&self, are_rounded: bool) {
        self.rounding.fetch_or(are_rounded, Relaxed);
    }

    /// Starts an evaluation with all its dice.
    #[inline(always)]
    pub fn begin(rt: &mut Runtime<Table>, mode: Mode) {
        (rt.host.dealer.limits, rt.host.dealer.dice_left) = (rt.limits, rt.limits.dice());
        if mode != Mode::Exploring {
            rt.host.headroom = f64::INFINITY;
            rt.host.rounding.store(false, Relaxed);
        }
        rt.host.set_mode(mode);
    }

    #[inline(always)]
    pub fn set_mode(&mut self, mode: Mode) {
        (self.mode, self.dealer.recording, self.dealer.fixed) =
            (mode, mode == Mode::Recorded, None);
    }

    /// Has every die of an evaluation that has just begun show one face. That leaves exact odds nothing to explore.
    pub fn fix_dice(&mut self, end: End) {
        if self.mode == Mode::Exploring {
            self.mode = Mode::Plain;
        }
        self.dealer.fixed = Some(end);
    }

    /// Takes the record of an evaluation that is over.
    #[inline]
    pub fn take_record(rt: &mut Runtime<Table>) -> Finished {
        let Table { record, dealer, .. } = &mut rt.host;
        if record.has_calls {
            record.strike_lost_calls();
        }
        std::mem::swap(&mut record.draws, &mut dealer.draws);
        dealer.draws.clear();
        dealer.twin_cards.clear();
        rt.borrowed = 0;
        Finished::take(record)
    }

    /// Runs an operation whose cost is known only as it goes, and charges for it.
    /// If it needs faces that the host has yet to give, it is undone and the machine waits.
    #[inline(always)]
    pub fn metered<H: ?Sized, T>(
        rt: &mut Runtime<H>,
        operation: impl FnOnce(&mut Table) -> Result<T>,
    ) -> Res<T>
    where
        Runtime<H>: AtTable,
    {
        let steps = Table::open_meter(rt);
        let table = rt.table();
        let (dice_left, entries) = (table.dealer.dice_left, table.record.entries.len());
        let result = operation(table).map_err(|error| table.undo(error, dice_left, entries));
        Table::close_meter(rt, steps)?;
        result
    }

    /// Tells the dealer what it may spend, and gives the steps.
    #[inline(always)]
    pub fn open_meter<H: ?Sized>(rt: &mut Runtime<H>) -> usize
    where
        Runtime<H>: AtTable,
    {
        let (steps, room) =
            (rt.steps_left().min(MOST_STEPS) as usize, rt.limits.memory_bytes() / DIE_BYTES);
        let dealer = &mut rt.table().dealer;
        (dealer.steps_left, dealer.room) = (steps, room);
        steps
    }

    /// Charges for what the dealer has spent since `open_meter`.
    #[inline(always)]
    pub fn close_meter<H: ?Sized>(rt: &mut Runtime<H>, steps: usize) -> Result<()>
    where
        Runtime<H>: AtTable,
    {
        let used = (steps - rt.table().dealer.steps_left) as u32;
        rt.charge(used as usize)?;
        if rt.table().mode == Mode::Recorded { Table::pay_for_record(rt) } else { Ok(()) }
    }

    /// Counts the record against the memory limit.
    #[inline(always)]
    pub fn pay_for_record<H: ?Sized>(rt: &mut Runtime<H>) -> Result<()>
    where
        Runtime<H>: AtTable,
    {
        let table = rt.table();
        rt.borrowed = table.record.bytes + 8 * table.dealer.draws.len();
        if rt.borrowed > rt.limits.memory_bytes() {
            Err(rt.limits.too_much_memory())
        } else {
            Ok(())
        }
    }

    #[cold]
    fn undo(&mut self, error: Error, dice_left: u64, entries: usize) -> Box<Signal> {
        let dealer = &mut self.dealer;
        let (Some(shortage), Supply::Given(given)) = (dealer.shortage.take(), &mut dealer.supply)
        else {
            return error.into();
        };
        let drawn = (dice_left - dealer.dice_left) as usize;
        (given.used, dealer.dice_left) = (given.used - drawn, dice_left);
        dealer.draws.truncate(dealer.draws.len().saturating_sub(drawn));
        dealer.twin_cards.clear();
        self.record.entries.truncate(entries);
        Box::new(Signal::Wait(Arc::new(shortage)))
    }

    /// Gives a new pool an entry in the record, if there is one.
    pub(super) fn enter(&mut self, pool: &mut Pool) {
        if self.mode == Mode::Recorded {
            (pool.entry, pool.version) = (self.record.entries.len(), self.next_version());
            self.record.open(pool.clone(), 0);
        }
    }

    pub(super) fn next_version(&mut self) -> u64 {
        self.versions += 1;
        self.versions
    }
}
