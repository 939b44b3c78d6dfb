//! Placing shared units in one machine.
//!
//! Linking copies a unit's instructions into one flat array and fills in its
//! constants and globals, so that running needs no lookups. Code never moves;
//! the collector frees a unit when nothing leads to it.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Vm;
use crate::error::Result;
use crate::scheme::code::{Link, Op, Unit};
use crate::scheme::compile;
use crate::scheme::ir::{Builtin, Key};
use crate::scheme::runtime::Host;
use crate::scheme::value::{CLOSURE, Value};

#[derive(Clone)]
pub(super) struct Code {
    pub ops: Vec<Op>,
    /// Each unit and where it starts, in order.
    pub units: Vec<(usize, Arc<Unit>)>,
    /// Stretches of `ops` that freed units have left.
    pub gaps: Vec<Range<usize>>,
    /// Where the units that may run again start, by id.
    pub entries: HashMap<u64, usize>,
    pub latest: (u64, usize),
    pub cells: HashMap<Key, Value>,
    pub procedures: HashMap<Builtin, Value>,
    pub largest_frame: usize,
    pub bytes: usize,
}

impl Default for Code {
    fn default() -> Code {
        let (units, gaps, entries, cells, procedures) = Default::default();
        Code {
            ops: vec![Op::Bottom],
            units,
            gaps,
            entries,
            latest: (0, 0),
            cells,
            procedures,
            largest_frame: 8,
            bytes: 0,
        }
    }
}

impl Code {
    /// The place in `units` of the one that holds an instruction.
    pub fn index_at(&self, pc: usize) -> Option<usize> {
        let index = self.units.partition_point(|(start, _)| *start <= pc).checked_sub(1)?;
        let (start, unit) = &self.units[index];
        (pc < start + unit.code.len()).then_some(index)
    }

    pub fn unit_at(&self, pc: usize) -> Option<(usize, &Unit)> {
        self.index_at(pc).map(|index| (self.units[index].0, &*self.units[index].1))
    }

    /// The name of the procedure that holds an instruction.
    pub fn name_at(&self, pc: usize) -> Option<&str> {
        let (start, unit) = self.unit_at(pc)?;
        unit.procedure(pc - start)?.name.as_deref()
    }

    fn place(&mut self, unit: Arc<Unit>) -> usize {
        let length = unit.code.len();
        let start = match self.gaps.last_mut().filter(|gap| gap.len() >= length) {
            Some(gap) => {
                gap.start += length;
                self.ops[gap.start - length..gap.start].copy_from_slice(&unit.code);
                gap.start - length
            }
            None => {
                self.gaps.pop();
                self.ops.extend_from_slice(&unit.code);
                self.ops.len() - length
            }
        };
        self.largest_frame = self.largest_frame.max(unit.largest_frame);
        self.bytes += unit.bytes();
        self.units.insert(self.units.partition_point(|(other, _)| *other < start), (start, unit));
        start
    }

    /// Forgets every unit that `keep` refuses, given its place in `units`.
    pub fn retain(&mut self, keep: impl Fn(usize, usize) -> bool) {
        let mut index = 0..;
        self.units.retain(|(start, _)| keep(index.next().unwrap_or(0), *start));
        let units = &self.units;
        self.entries
            .retain(|_, entry| units.binary_search_by_key(entry, |(start, _)| *start).is_ok());
        (self.latest, self.bytes, self.largest_frame) = ((0, 0), 0, 8);
        self.gaps.clear();
        let mut end = 1;
        for (start, unit) in &self.units {
            self.gaps.extend((end < *start).then_some(end..*start));
            end = start + unit.code.len();
            self.bytes += unit.bytes();
            self.largest_frame = self.largest_frame.max(unit.largest_frame);
        }
        self.gaps.reverse();
        self.ops.truncate(end);
    }
}

impl<H: Host> Vm<H> {
    /// The entry of a unit that may be run many times.
    #[inline]
    pub fn link(&mut self, unit: &Arc<Unit>) -> Result<usize> {
        if self.code.latest.0 != unit.id {
            self.code.latest = (unit.id, self.find_or_link(unit)?);
        }
        Ok(self.code.latest.1)
    }

    #[inline(never)]
    fn find_or_link(&mut self, unit: &Arc<Unit>) -> Result<usize> {
        if let Some(&entry) = self.code.entries.get(&unit.id) {
            return Ok(entry);
        }
        let entry = self.link_once(unit.clone())?;
        self.code.entries.insert(unit.id, entry);
        Ok(entry)
    }

    /// The entry of a new copy of a unit. The procedures of `stdlib/` that it reaches come with it.
    pub fn link_once(&mut self, unit: Arc<Unit>) -> Result<usize> {
        if unit.links.is_empty() {
            return Ok(self.code.place(unit));
        }
        let entry = self.code.place(unit.clone());
        let (mut pending, mut failure) = (vec![(entry, unit)], None);
        // A fault does not stop the work, since the stdlib's procedures must not be left half linked.
        while let Some((start, unit)) = pending.pop() {
            for (at, link) in &unit.links {
                let value = match link {
                    Link::Datum(datum) => self.rt.heap.import(datum),
                    Link::Cell(key) => Ok(self.cell(key)),
                    Link::Procedure(builtin) => self.procedure(*builtin, &mut pending),
                };
                match (value, self.code.ops[start + *at as usize].operand()) {
                    (Ok(value), Some(operand)) => *operand = value,
                    (value, _) => failure = failure.or(value.err()),
                }
            }
        }
        failure.map_or(Ok(entry), Err)
    }

    fn procedure(
        &mut self,
        builtin: Builtin,
        pending: &mut Vec<(usize, Arc<Unit>)>,
    ) -> Result<Value> {
        if let Some(&closure) = self.code.procedures.get(&builtin) {
            return Ok(closure);
        }
        let unit = compile::stdlib_procedure(builtin, self.language)?;
        let entry = self.code.place(unit.clone());
        let closure = self.rt.heap.allocate(CLOSURE, Value::code(entry, 0), &[]);
        self.code.procedures.insert(builtin, closure);
        pending.push((entry, unit));
        Ok(closure)
    }

    /// The cell of a top-level variable.
    pub fn cell(&mut self, key: &Key) -> Value {
        if let Some(&cell) = self.code.cells.get(key) {
            return cell;
        }
        let cell = self.rt.heap.cell(Value::UNBOUND);
        self.code.cells.insert(key.clone(), cell);
        cell
    }

    /// The value of a top-level variable, if it has one.
    pub fn global(&self, key: &Key) -> Option<Value> {
        self.code
            .cells
            .get(key)
            .map(|&cell| self.rt.heap.word(cell, 0))
            .filter(|&value| value != Value::UNBOUND)
    }

    pub fn set_global(&mut self, key: &Key, value: Value) {
        let cell = self.cell(key);
        self.rt.heap.set_word(cell, 0, value);
    }

    /// Frees at once the unit that was just run, if the run can have kept no pointer to it.
    pub fn unlink_leaf(&mut self, entry: usize) {
        let leaf = |(start, unit): &mut (usize, Arc<Unit>)| {
            *start == entry && unit.links.is_empty() && unit.procedures.is_empty()
        };
        if let Some((start, unit)) = self.code.units.pop_if(leaf) {
            self.code.ops.truncate(start);
            self.code.bytes -= unit.bytes();
        }
    }
}
