//! Placing shared units in one machine.
//!
//! Linking copies a unit's instructions into one flat array and fills in its
//! constants and globals, so that running needs no lookups. Code never moves;
//! the collector frees a unit when nothing leads to it.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::Vm;
use crate::base::error::Result;
use crate::scheme::code::{Link, Op, Unit};
use crate::scheme::compile;
use crate::scheme::extension::Extension;
use crate::scheme::ir::{Builtin, Key};
use crate::scheme::word::{CLOSURE, Word};

pub(super) struct Code<H: Extension> {
    pub ops: Vec<Op>,
    pub kernels: Vec<Arc<H::Kernel>>,
    /// Each unit and where it starts, in order.
    pub units: Vec<(usize, Arc<Unit>)>,
    /// Stretches of `ops` that freed units have left.
    pub gaps: Vec<Range<usize>>,
    /// Where the units that may run again start, by id.
    pub entries: HashMap<u64, usize>,
    pub latest: (u64, usize),
    pub cells: HashMap<Key, Word>,
    pub procedures: HashMap<Builtin, Word>,
    pub largest_frame: usize,
    pub bytes: usize,
}

impl<H: Extension> Clone for Code<H> {
    fn clone(&self) -> Self {
        Code {
            ops: self.ops.clone(),
            kernels: self.kernels.clone(),
            units: self.units.clone(),
            gaps: self.gaps.clone(),
            entries: self.entries.clone(),
            cells: self.cells.clone(),
            procedures: self.procedures.clone(),
            ..*self
        }
    }
}

/// Adds the kernels of a unit to a machine's, and points its instructions at them.
fn place_kernels<K: Send + Sync + 'static>(unit: &Unit, ops: &mut [Op], kernels: &mut Vec<Arc<K>>) {
    for (at, kernel) in &unit.kernels {
        if let Op::Kernel { index, .. } = &mut ops[*at as usize] {
            *index = kernels.len() as u32;
            kernels.push(
                kernel.clone().downcast().expect("only a language's own extension makes kernels"),
            );
        }
    }
}

impl<H: Extension> Default for Code<H> {
    fn default() -> Self {
        let (units, gaps, entries, cells, procedures) = Default::default();
        Code {
            ops: vec![Op::Bottom],
            kernels: Vec::new(),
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

impl<H: Extension> Code<H> {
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
        // One small gap must not keep the others from being used, or what lives would creep ever further.
        if let Some(first) = self.gaps.iter().rposition(|gap| gap.len() >= length) {
            self.gaps.truncate(first + 1);
        }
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
        place_kernels(&unit, &mut self.ops[start..], &mut self.kernels);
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
        self.kernels.clear();
        let mut end = 1;
        for (start, unit) in &self.units {
            place_kernels(unit, &mut self.ops[*start..], &mut self.kernels);
            self.gaps.extend((end < *start).then_some(end..*start));
            end = start + unit.code.len();
            self.bytes += unit.bytes();
            self.largest_frame = self.largest_frame.max(unit.largest_frame);
        }
        self.gaps.reverse();
        self.ops.truncate(end);
    }
}

impl<H: Extension> Vm<H> {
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
        self.fill_in(vec![(entry, unit)]).map(|()| entry)
    }

    /// Fills in the operands of units that have been placed, and places those that they lead to.
    fn fill_in(&mut self, mut pending: Vec<(usize, Arc<Unit>)>) -> Result<()> {
        let mut failure = None;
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
        failure.map_or(Ok(()), Err)
    }

    fn procedure(
        &mut self,
        builtin: Builtin,
        pending: &mut Vec<(usize, Arc<Unit>)>,
    ) -> Result<Word> {
        if let Some(&closure) = self.code.procedures.get(&builtin) {
            return Ok(closure);
        }
        let unit = compile::stdlib_procedure(builtin, self.language)?;
        let entry = self.code.place(unit.clone());
        let closure = self.rt.heap.allocate(CLOSURE, Word::code(entry, 0), &[]);
        self.code.procedures.insert(builtin, closure);
        pending.push((entry, unit));
        Ok(closure)
    }

    /// A procedure of `stdlib/`.
    pub fn standard(&mut self, name: &str) -> Result<Word> {
        let (builtin, mut pending) = (self.language.known(name), Vec::new());
        let procedure = self.procedure(builtin, &mut pending)?;
        self.fill_in(pending).map(|()| procedure)
    }

    /// How many instructions have been linked.
    pub fn code_size(&self) -> usize {
        self.code.ops.len()
    }

    /// Whether the code that has been linked names any of these primitives.
    pub fn mentions(&self, names: &[&str]) -> bool {
        self.code.ops.iter().any(|op| match op {
            Op::Native { native, .. } => names.contains(&native.name),
            Op::Const { value, .. } => {
                value.as_native().is_some_and(|id| names.contains(&self.language.name(id)))
            }
            _ => false,
        })
    }

    /// The cell of a top-level variable.
    pub fn cell(&mut self, key: &Key) -> Word {
        if let Some(&cell) = self.code.cells.get(key) {
            return cell;
        }
        let cell = self.rt.heap.cell(Word::UNBOUND);
        self.code.cells.insert(key.clone(), cell);
        cell
    }

    /// The value of a top-level variable, if it has one.
    pub fn global(&self, key: &Key) -> Option<Word> {
        self.code
            .cells
            .get(key)
            .map(|&cell| self.rt.heap.word(cell, 0))
            .filter(|&value| value != Word::UNBOUND)
    }

    pub fn set_global(&mut self, key: &Key, value: Word) {
        let cell = self.cell(key);
        self.rt.heap.set_word(cell, 0, value);
    }

    /// Lets the host's variables show again where they have been assigned to.
    #[inline]
    pub fn undo_assignments(&mut self) {
        while let Some(key) = self.assigned.pop() {
            self.set_global(&key, Word::UNBOUND);
        }
    }

    /// Frees at once the unit that was just run, if nothing has been linked since and the run can have kept no pointer to it.
    pub fn unlink_leaf(&mut self, entry: usize) {
        let code = &mut self.code;
        let newest = |(at, _): &(u32, _)| matches!(code.ops[entry + *at as usize], Op::Kernel { index, .. } if index as usize + 1 == code.kernels.len());
        let leaf = |(start, unit): &mut (usize, Arc<Unit>)| {
            *start == entry
                && unit.procedures.is_empty()
                && !self.jumped
                && unit.kernels.last().is_none_or(newest)
        };
        if let Some((start, unit)) = code.units.pop_if(leaf) {
            code.ops.truncate(start);
            code.gaps.retain(|gap| gap.end <= start);
            code.kernels.truncate(code.kernels.len() - unit.kernels.len());
            code.bytes -= unit.bytes();
        }
    }

    /// Gives the host's variables the values of others, whose slots may differ.
    pub fn set_variables(&mut self, others: &crate::scheme::variables::Variables) {
        self.clear_variables();
        self.rt.variables.copy(others);
    }

    /// Unbinds all of the host's variables.
    pub fn clear_variables(&mut self) {
        if self.rt.variables.clear() {
            for op in &mut self.code.ops {
                if let Op::Variable { slot, .. } = op {
                    *slot = crate::scheme::variables::NO_SLOT;
                }
            }
        }
    }
}
