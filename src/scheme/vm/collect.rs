//! The garbage collector, and the memory limit that it enforces.
//!
//! Live words are copied to a new space, breadth first; blobs and code are
//! marked on the way and the rest of them freed. It runs only at safepoints,
//! where every live value is on the stack. What is frozen is left alone.

use super::Vm;
use super::link::Code;
use crate::error::Result;
use crate::scheme::heap::{Blob, Heap};
use crate::scheme::runtime::Host;
use crate::scheme::scope::PRIVATE;
use crate::scheme::value::{BLOB, CODE, Value};

/// No collection is worth making for less than this.
const LEAST: usize = 256 << 10;

struct Collector<'a> {
    heap: &'a mut Heap,
    code: &'a mut Code,
    /// The first word and the first blob that may be freed.
    first_word: usize,
    first_blob: usize,
    copied: Vec<Value>,
    live_blobs: Vec<bool>,
    live_units: Vec<bool>,
    /// Live units whose operands are yet to be followed.
    pending_units: Vec<usize>,
}

impl Collector<'_> {
    #[inline]
    fn forward(&mut self, value: Value) -> Value {
        if value.is_pointer() && value.address() >= self.first_word {
            let (from, words) = (value.address(), &mut self.heap.words);
            let to = words[from].moved_to().unwrap_or_else(|| {
                let to = self.first_word + self.copied.len();
                self.copied.extend_from_slice(&words[from..from + value.extent(words[from])]);
                words[from] = Value::moved(to);
                to
            });
            return Value::pointer(value.tag(), to);
        }
        if value.is(BLOB) && value.address() >= self.first_blob {
            self.live_blobs[value.address() - self.first_blob] = true;
        } else if value.is(CODE)
            && let Some(index) = self.code.index_at(value.pc())
        {
            self.keep_unit(index);
        }
        value
    }

    fn keep_unit(&mut self, index: usize) {
        if !std::mem::replace(&mut self.live_units[index], true) {
            self.pending_units.push(index);
        }
    }

    /// Copies everything that the values copied so far lead to.
    fn trace(&mut self) {
        let mut scanned = 0;
        loop {
            while scanned < self.copied.len() {
                self.copied[scanned] = self.forward(self.copied[scanned]);
                scanned += 1;
            }
            let Some(index) = self.pending_units.pop() else { return };
            let (start, unit) = self.code.units[index].clone();
            for (at, _) in &unit.links {
                let mut op = self.code.ops[start + *at as usize];
                op.operand().into_iter().for_each(|operand| *operand = self.forward(*operand));
                self.code.ops[start + *at as usize] = op;
            }
        }
    }

    fn sweep_blobs(&mut self) {
        let heap = &mut *self.heap;
        heap.free_blobs.clear();
        for (offset, live) in self.live_blobs.iter().enumerate().rev() {
            let index = self.first_blob + offset;
            if *live {
                continue;
            }
            let dead = std::mem::replace(&mut heap.blobs[index], Blob::Free);
            if !matches!(dead, Blob::Free) {
                heap.blob_bytes = heap.blob_bytes.saturating_sub(dead.bytes());
            }
            if let Blob::Symbol(name) = dead {
                heap.symbols.remove(&name);
            }
            if index + 1 == heap.blobs.len() {
                drop(heap.blobs.pop())
            } else {
                heap.free_blobs.push(index)
            }
        }
    }
}

impl<H: Host> Vm<H> {
    /// The bytes in use, garbage included.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.rt.heap.bytes() + self.stack.len() * 8 + self.code.bytes
    }

    /// Frees all that an idle machine does not need, and gives the bytes left in use.
    pub fn settle(&mut self) -> usize {
        self.rt.registers.fill(Value::NIL);
        self.collect(0);
        self.bytes() + self.scopes.bytes()
    }

    /// Fails if an idle machine holds more than it may.
    pub fn check_memory(&mut self) -> Result<()> {
        let limit = self.rt.limits.memory_bytes();
        if self.bytes() + self.scopes.bytes() > limit && self.settle() > limit {
            Err(self.rt.limits.too_much_memory())
        } else {
            Ok(())
        }
    }

    pub(super) fn safepoint(&mut self, top: usize) -> Result<()> {
        self.rt.next_slice()?;
        if self.bytes() > self.threshold || self.rt.stress {
            self.collect(top);
            if self.bytes() + self.scopes.bytes() > self.rt.limits.memory_bytes() {
                return Err(self.rt.limits.too_much_memory());
            }
            // Allocation pays for collections, except near the limit, where they come much more often.
            if self.threshold < 2 * self.bytes() && !self.rt.stress {
                self.rt.charge(self.bytes() / 24)?;
            }
        }
        Ok(())
    }

    /// Collects, with the stack in use below `top`.
    pub(super) fn collect(&mut self, top: usize) {
        self.stack.truncate(top);
        let (heap, code) = (&mut self.rt.heap, &mut self.code);
        let (first_word, first_blob) = (heap.frozen.words, heap.frozen.blobs);
        let (live_blobs, live_units) =
            (vec![false; heap.blobs.len() - first_blob], vec![false; code.units.len()]);
        let (mut cells, mut procedures) =
            (std::mem::take(&mut code.cells), std::mem::take(&mut code.procedures));
        // A global that has no value, or that no other program can name, lives only while code uses it.
        let (strong, weak): (Vec<_>, Vec<_>) = cells.iter_mut().partition(|(key, cell)| {
            heap.word(**cell, 0) != Value::UNBOUND && !key.ends_with(PRIVATE)
        });
        let written: Vec<usize> = heap.frozen.old_words.keys().copied().collect();
        let mut gc = Collector {
            heap,
            code,
            first_word,
            first_blob,
            copied: Vec::new(),
            live_blobs,
            live_units,
            pending_units: Vec::new(),
        };

        let roots = self
            .stack
            .iter_mut()
            .chain(&mut self.kept)
            .chain(&mut self.rt.registers)
            .chain(procedures.values_mut());
        roots
            .chain(strong.into_iter().map(|(_, cell)| cell))
            .for_each(|root| *root = gc.forward(*root));
        written
            .into_iter()
            .for_each(|address| gc.heap.words[address] = gc.forward(gc.heap.words[address]));
        if let Some(frozen) = &self.frozen {
            (0..gc.code.units.partition_point(|(start, _)| *start < frozen.ops))
                .for_each(|index| gc.live_units[index] = true);
        }
        gc.trace();

        for (_, cell) in weak.into_iter().filter(|(_, cell)| cell.address() >= first_word) {
            *cell = gc
                .heap
                .word(*cell, 0)
                .moved_to()
                .map_or(Value::UNBOUND, |to| Value::pointer(cell.tag(), to));
        }
        cells.retain(|_, cell| *cell != Value::UNBOUND);
        gc.sweep_blobs();
        let Collector { copied, live_units, .. } = gc;
        (code.cells, code.procedures) = (cells, procedures);
        code.retain(|index, _| live_units[index]);
        if self.frozen.is_some() {
            // What is linked now must lie past the frozen code, where `rewind` looks for it.
            code.gaps.clear();
        }
        heap.words.truncate(first_word);
        heap.words.extend_from_slice(&copied);

        // Near the limit there is always an eighth of it between collections, so that they cannot take over.
        let (live, limit) = (self.bytes(), self.rt.limits.memory_bytes());
        self.threshold = (3 * live).max(LEAST).min(limit.max(live + limit / 8));
        self.overfull = live > limit + limit / 2;
        if top == 0 {
            self.rt.heap.words.shrink_to(self.threshold / 4);
            self.rt.heap.blobs.shrink_to(self.threshold / 16);
            self.stack.shrink_to(LEAST / 8);
        }
    }
}
