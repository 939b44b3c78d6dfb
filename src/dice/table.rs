//! The table that dice are rolled on: an engine's source of faces, its count of them, and its trace.

use super::plan::Simple;
use super::pool::{Die, Event, Pool, Shape};
use super::selector::Selector;
use super::source::Source;
use super::trace::Trace;
use crate::error::Result;
use crate::limits::Limits;
use crate::scheme::runtime::{Host, Runtime, Shortcut};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Only the result is wanted.
    Plain,
    Traced,
    /// Every outcome is wanted, so nothing is drawn and the driver is asked.
    Exploring,
}

/// Lowers the text of a roll in a named dialect.
pub(crate) type Lower = fn(&str, &str) -> Result<Syntax>;

pub(crate) struct Table {
    pub source: Source,
    pub mode: Mode,
    pub trace: Box<Trace>,
    pub lower: Lower,
    pub(super) scratch: Vec<i64>,
    pub(super) dice_left: u64,
    limits: Limits,
    /// The steps and the bytes that the running primitive may still use.
    steps_left: usize,
    bytes_left: usize,
    versions: u64,
}

impl Host for Table {
    fn fork(&self) -> Table {
        Table { versions: self.versions, ..Table::new(self.lower) }
    }

    #[inline(always)]
    fn shortcut(&mut self, constant: Value) -> Shortcut {
        super::quick::total(self, Simple::unpack(constant))
    }
}

impl Table {
    pub fn new(lower: Lower) -> Table {
        let (trace, scratch, limits) = Default::default();
        Table {
            source: Source::Unseeded,
            mode: Mode::Plain,
            trace,
            lower,
            scratch,
            dice_left: 0,
            limits,
            steps_left: 0,
            bytes_left: 0,
            versions: 0,
        }
    }

    /// Starts an evaluation.
    #[inline]
    pub fn begin(rt: &mut Runtime<Table>, mode: Mode) {
        (rt.host.mode, rt.host.dice_left) = (mode, rt.limits.dice());
    }

    /// Runs an operation whose cost is known only as it goes, and charges for it.
    #[inline]
    pub fn metered<T>(
        rt: &mut Runtime,
        operation: impl FnOnce(&mut Table) -> Result<T>,
    ) -> Result<T> {
        // Interrupts wait for the operation, so it is bounded even when steps are not.
        let (limits, steps) = (rt.limits, rt.steps_left().min(1 << 28) as usize);
        let table = rt.host::<Table>();
        (table.limits, table.steps_left, table.bytes_left) = (limits, steps, limits.memory_bytes());
        let result = operation(table);
        let (used, traced) = (steps - table.steps_left, table.trace.bytes);
        rt.charge(used)?;
        if traced > limits.memory_bytes() { Err(limits.too_much_memory()) } else { result }
    }

    #[inline]
    pub(super) fn work(&mut self, steps: usize) -> Result<()> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or_else(|| {
            self.limits.with_steps(self.limits.steps().min(1 << 28)).too_many_steps()
        })?;
        Ok(())
    }

    pub(super) fn covers(&mut self, selectors: &[&Selector], shape: &Shape) -> Result<bool> {
        let tried = if let Shape::Faces(faces) = shape {
            faces.len()
        } else {
            selectors.iter().map(|selector| selector.size() / 8).sum()
        };
        self.work(selectors.iter().map(|selector| selector.cost(tried) / 4).sum())?;
        Ok(Selector::cover(selectors, shape))
    }

    /// Pays for dice before they are drawn.
    #[inline]
    pub(super) fn allow(&mut self, count: usize) -> Result<()> {
        self.dice_left =
            self.dice_left.checked_sub(count as u64).ok_or_else(|| self.limits.too_many_dice())?;
        let bytes = count.saturating_mul(size_of::<Die>().max(size_of::<Event>()));
        self.bytes_left =
            self.bytes_left.checked_sub(bytes).ok_or_else(|| self.limits.too_much_memory())?;
        self.work(count / 4)
    }

    #[inline]
    pub(super) fn draw(
        &mut self,
        count: usize,
        shape: &Shape,
        mut each: impl FnMut(i64),
    ) -> Result<()> {
        self.allow(count)?;
        self.source.draw(count, shape, &mut each)
    }

    #[inline]
    pub(super) fn roll(&mut self, count: usize, shape: Shape) -> Result<Pool> {
        self.allow(count)?;
        let mut pool = Pool::empty(shape);
        pool.dice.reserve_exact(count);
        self.source.draw(count, &pool.shape, &mut |face| pool.dice.push(Die::showing(face)))?;
        if self.mode == Mode::Traced {
            (pool.entry, pool.version) = (self.trace.entries.len(), self.next_version());
        }
        Ok(pool)
    }

    pub(super) fn next_version(&mut self) -> u64 {
        self.versions += 1;
        self.versions
    }
}
