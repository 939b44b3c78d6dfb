//! The garbage collector, and the memory limit that it enforces.
//!
//! What is live is marked, and is slid down in place, so that collecting
//! needs almost no memory of its own. It runs only at safepoints, where every live
//! value is on the stack. What is frozen is left alone.

use super::Vm;
use super::link::Code;
use crate::base::error::Result;
use crate::scheme::extension::Extension;
use crate::scheme::heap::{Blob, Heap};
use crate::scheme::scope::PRIVATE;
use crate::scheme::word::{BLOB, CODE, Word};

/// No collection is worth making for less than this.
const LEAST: usize = 256 << 10;

const DEAD: u32 = u32::MAX;

struct Collector<'a, H: Extension> {
    heap: &'a mut Heap,
    code: &'a mut Code<H>,
    /// The first word and the first blob that may be freed.
    first_word: usize,
    first_blob: usize,
    /// A bit for each word from the first, and for each 64 of them how many live words come before.
    live_words: Vec<u64>,
    live_before: Vec<u32>,
    /// For each blob from the first, `DEAD` unless it is live. Once they have been slid down, how many live ones came before it.
    live_blobs: Vec<u32>,
    live_units: Vec<bool>,
    /// Live objects whose fields, and live units whose operands, are yet to be followed.
    pending: Vec<Word>,
    pending_units: Vec<usize>,
}

impl<H: Extension> Collector<'_, H> {
    /// The place in `live_words` of what a value points at, unless that is frozen or is no word.
    #[inline(always)]
    fn offset(&self, value: Word) -> Option<usize> {
        value.address().checked_sub(self.first_word).filter(|_| value.is_pointer())
    }

    #[inline(always)]
    fn is_live(&self, offset: usize) -> bool {
        self.live_words[offset / 64] >> (offset % 64) & 1 == 1
    }

    #[inline(always)]
    fn mark(&mut self, value: Word) {
        if let Some(offset) = self.offset(value) {
            if !self.is_live(offset) {
                self.live_words[offset / 64] |= 1 << (offset % 64);
                self.pending.push(value);
            }
        } else if value.is(BLOB) && value.address() >= self.first_blob {
            self.live_blobs[value.address() - self.first_blob] = 0;
        } else if value.is(CODE)
            && let Some(index) = self.code.index_at(value.pc())
        {
            self.keep_unit(index);
        }
    }

    /// Where a value will be once all that is live has been slid down.
    #[inline(always)]
    fn forward(&self, value: Word) -> Word {
        let Some(offset) = self.offset(value) else {
            if !value.is(BLOB) || value.address() < self.first_blob {
                return value;
            }
            let place = self.live_blobs[value.address() - self.first_blob];
            return Word::pointer(BLOB, self.first_blob + place as usize);
        };
        let earlier = self.live_words[offset / 64] & ((1 << (offset % 64)) - 1);
        let place = self.live_before[offset / 64] + earlier.count_ones();
        Word::pointer(value.tag(), self.first_word + place as usize)
    }

    fn keep_unit(&mut self, index: usize) {
        if !std::mem::replace(&mut self.live_units[index], true) {
            self.pending_units.push(index);
        }
    }

    /// Marks everything that the values marked so far lead to.
    fn trace(&mut self) {
        loop {
            while let Some(object) = self.pending.pop() {
                let start = object.address();
                // Last field first, so that a list's items do not pile up while its spine is followed.
                for address in (start..start + object.extent(self.heap.words[start])).rev() {
                    let offset = address - self.first_word;
                    self.live_words[offset / 64] |= 1 << (offset % 64);
                    self.mark(self.heap.words[address]);
                }
            }
            let Some(index) = self.pending_units.pop() else { return };
            self.each_operand(index, |this, operand| {
                this.mark(operand);
                operand
            });
        }
    }

    fn each_operand(&mut self, unit: usize, change: impl Fn(&mut Self, Word) -> Word) {
        let (start, unit) = self.code.units[unit].clone();
        for (at, _) in &unit.links {
            let mut op = self.code.ops[start + *at as usize];
            op.operand().into_iter().for_each(|operand| *operand = change(self, *operand));
            self.code.ops[start + *at as usize] = op;
        }
    }

    fn slide_words(&mut self) {
        let mut live = 0;
        let count = |bits: &u64| {
            live += bits.count_ones();
            live - bits.count_ones()
        };
        self.live_before = self.live_words.iter().map(count).collect();
        let mut to = self.first_word;
        for block in 0..self.live_words.len() {
            let mut bits = self.live_words[block];
            while bits != 0 {
                let from = self.first_word + 64 * block + bits.trailing_zeros() as usize;
                self.heap.words[to] = self.forward(self.heap.words[from]);
                (to, bits) = (to + 1, bits & (bits - 1));
            }
        }
        self.heap.words.truncate(to);
    }

    fn slide_blobs(&mut self) {
        let (heap, mut to) = (&mut *self.heap, self.first_blob);
        for (from, place) in (self.first_blob..).zip(&mut self.live_blobs) {
            if *place != DEAD {
                *place = (to - self.first_blob) as u32;
                heap.blobs.swap(to, from);
                if let Blob::Symbol(name) = &heap.blobs[to]
                    && to != from
                {
                    heap.symbols.insert(name.clone(), Word::pointer(BLOB, to));
                }
                to += 1;
            }
        }
        for dead in heap.blobs.drain(to..) {
            heap.blob_bytes = heap.blob_bytes.saturating_sub(dead.bytes());
            if let Blob::Symbol(name) = dead {
                heap.symbols.remove(&name);
            }
        }
    }
}

impl<H: Extension> Vm<H> {
    /// The bytes in use, garbage included.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.rt.heap.bytes() + self.stack.len() * 8 + self.code.bytes + self.rt.borrowed
    }

    /// Frees all that an idle machine does not need, and gives the bytes left in use.
    pub fn settle(&mut self) -> usize {
        (self.waiting, self.rt.registers) = (None, [Word::NIL; crate::scheme::runtime::REGISTERS]);
        self.collect(0);
        self.bytes() + self.scopes.bytes()
    }

    /// Fails if an idle machine holds more than it may.
    pub fn check_memory(&mut self) -> Result<()> {
        self.check_room(0)
    }

    /// Fails unless an idle machine may hold so many bytes more.
    pub fn check_room(&mut self, bytes: usize) -> Result<()> {
        let limit = self.rt.limits.memory_bytes().saturating_sub(bytes);
        if self.bytes() + self.scopes.bytes() > limit && self.settle() > limit {
            Err(self.rt.limits.too_much_memory())
        } else {
            Ok(())
        }
    }

    pub(super) fn safepoint(&mut self, top: usize) -> Result<()> {
        self.rt.collected = false;
        self.rt.next_slice()?;
        if self.bytes() > self.threshold || self.rt.stress {
            self.collect(top);
            if self.bytes() + self.scopes.bytes() > self.rt.limits.memory_bytes() {
                return Err(self.rt.limits.too_much_memory());
            }
            // Allocation pays for collections, except near the limit, where they come much more often.
            if self.threshold < 2 * self.bytes() && !self.rt.stress {
                self.rt.charge((self.bytes() - self.rt.borrowed) / 24)?;
            }
        }
        Ok(())
    }

    /// Collects, with the stack in use below `top`.
    #[inline(never)]
    pub(super) fn collect(&mut self, top: usize) {
        self.stack.truncate(top);
        self.late.prune();
        let (heap, code) = (&mut self.rt.heap, &mut self.code);
        let (first_word, first_blob) = (heap.frozen.words, heap.frozen.blobs);
        let (live_blobs, live_units) =
            (vec![DEAD; heap.blobs.len() - first_blob], vec![false; code.units.len()]);
        let (mut cells, mut procedures) =
            (std::mem::take(&mut code.cells), std::mem::take(&mut code.procedures));
        // A global that has no value, or that no other program can name, lives only while code uses it.
        let (strong, weak): (Vec<_>, Vec<_>) = cells.iter_mut().partition(|(key, cell)| {
            heap.word(**cell, 0) != Word::UNBOUND && !key.ends_with(PRIVATE)
        });
        let written: Vec<usize> = heap.frozen.old_words.keys().copied().collect();
        let live_words = vec![0; (heap.words.len() - first_word).div_ceil(64)];
        let (live_before, pending, pending_units) = Default::default();
        let mut gc = Collector {
            heap,
            code,
            first_word,
            first_blob,
            live_words,
            live_before,
            live_blobs,
            live_units,
            pending,
            pending_units,
        };

        let mut others: Vec<&mut Word> = self
            .kept
            .iter_mut()
            .chain(&mut self.rt.registers)
            .chain(procedures.values_mut())
            .chain(strong.into_iter().map(|(_, cell)| cell))
            .collect();
        self.stack.iter().chain(others.iter().map(|root| &**root)).for_each(|root| gc.mark(*root));
        written.iter().for_each(|&address| gc.mark(gc.heap.words[address]));
        gc.trace();
        // Frozen code stays, and leads to nothing that moves.
        let moving: Vec<usize> =
            (0..gc.live_units.len()).filter(|&index| gc.live_units[index]).collect();
        if let Some(frozen) = &self.frozen {
            (0..gc.code.units.partition_point(|(start, _)| *start < frozen.ops))
                .for_each(|index| gc.live_units[index] = true);
        }
        let before = gc.heap.words.len();
        gc.slide_blobs();
        gc.slide_words();
        let freed = 8 * (before - gc.heap.words.len());

        for (_, cell) in weak {
            match gc.offset(*cell) {
                Some(offset) if !gc.is_live(offset) => *cell = Word::UNBOUND,
                _ => others.push(cell),
            }
        }
        self.stack.iter_mut().chain(others).for_each(|root| *root = gc.forward(*root));
        written
            .into_iter()
            .for_each(|address| gc.heap.words[address] = gc.forward(gc.heap.words[address]));
        moving
            .into_iter()
            .for_each(|unit| gc.each_operand(unit, |gc, operand| gc.forward(operand)));
        cells.retain(|_, cell| *cell != Word::UNBOUND);
        let Collector { live_units, .. } = gc;
        (code.cells, code.procedures) = (cells, procedures);
        code.retain(|index, _| live_units[index]);
        if self.frozen.is_some() {
            // What is linked now must lie past the frozen code, where `rewind` looks for it.
            code.gaps.clear();
        }

        // Near the limit there is always an eighth of it between collections, so that they cannot take over.
        let (live, limit) = (self.bytes(), self.rt.limits.memory_bytes());
        self.threshold = (3 * live).max(LEAST).min(limit.max(live + limit / 8));
        self.overfull = live > limit + limit / 2;
        // What was freed counts as room, but large blobs cannot use it until it is given back.
        if freed > limit / 8 && self.rt.heap.blob_bytes > limit / 16 {
            self.rt.heap.words.shrink_to_fit();
        }
        if top == 0 {
            self.rt.heap.words.shrink_to(self.threshold / 4);
            self.rt.heap.blobs.shrink_to(self.threshold / 16);
            self.stack.shrink_to(LEAST / 8);
            self.code.cells.shrink_to(2 * self.code.cells.len());
        }
    }
}
