//! Which unread values a paused run can still reach, and from how many places.

use smallvec::SmallVec;

use super::{FLOOR, Vm};
use crate::scheme::extension::Extension;
use crate::scheme::word::{BLOB, CELL, CLOSURE, Class, PAIR, Word};

#[derive(Default)]
pub(crate) struct Census {
    /// For each word that is not frozen, how many places point at it.
    holders: Vec<u32>,
    first: usize,
    pending: Vec<(Word, bool)>,
    /// Each unread number, in an order that depends only on the shape of the run, and
    /// whether it was first met as an item of a list or a vector.
    pub numbers: Vec<(Word, bool)>,
    pub choices: Vec<Word>,
    /// A digest of the run, in which all unread numbers are alike, and all choices of one kind.
    pub outline: u64,
    /// A digest of the instructions that its frames wait at.
    pub place: u64,
}

/// A digest with one more word in it. It is the same on every machine, and so are the steps that solving takes.
pub(crate) fn mixed(digest: u64, word: u64) -> u64 {
    (digest.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Census {
    /// How many places hold an object. It is 0 for one that is frozen.
    pub fn holders(&self, object: Word) -> u32 {
        let offset = object.address().checked_sub(self.first);
        offset.and_then(|offset| self.holders.get(offset)).copied().unwrap_or(0)
    }

    pub fn add_holder(&mut self, unread: Word) {
        self.holders[unread.address() - self.first] += 1;
    }

    /// Notes that nothing holds a number any more.
    pub fn release(&mut self, number: Word) {
        self.holders[number.address() - self.first] = 0;
    }

    pub fn forget_released(&mut self) {
        self.numbers.retain(|(number, _)| self.holders[number.address() - self.first] > 0);
    }
}

impl<H: Extension> Vm<H> {
    /// Each list that a variable of the two lowest frames holds, with the instruction that its frame waits at, and its register.
    pub fn lowest_lists(&mut self) -> SmallVec<[(Word, usize, usize); 4]> {
        self.clear_dead_registers(self.paused);
        let (heap, mut lists) = (&self.rt.heap, SmallVec::new());
        for slot in self.waiting_slots().into_iter().take(2) {
            let frame = &self.stack[slot - self.stack[slot].distance()..slot];
            for (register, &word) in frame.iter().enumerate() {
                let value = if word.is(CELL) { heap.word(word, 0) } else { word };
                if value.is(PAIR) || heap.is_unread_list(value) {
                    lists.push((value, self.stack[slot].pc(), register));
                }
            }
        }
        lists
    }

    /// Each list or vector that the paused run has a variable for, innermost first, and the cell of that if it has one.
    pub fn variables(&mut self) -> Vec<(Option<Word>, Word)> {
        self.clear_dead_registers(self.paused);
        let (heap, mut words) =
            (&mut self.rt.heap, Vec::from_iter(self.code.cells.values().copied()));
        words.sort_unstable();
        for &word in &self.stack[..self.paused] {
            if word.is(CLOSURE) {
                words.extend(&heap.words[word.address()..][1..word.extent(heap.word(word, 0))]);
            }
            words.push(word);
        }
        heap.traffic += 8 * words.len();
        let variable = |&word: &Word| {
            let cell = word.is(CELL).then_some(word);
            let value = cell.map_or(word, |cell| heap.word(cell, 0));
            (value.is(PAIR) || heap.length(value, Class::Vector).is_some()).then_some((cell, value))
        };
        words.iter().rev().filter_map(variable).collect()
    }

    pub fn take_census(&mut self, census: &mut Census) {
        self.clear_dead_registers(self.paused);
        let (heap, Census { holders, pending, numbers, choices, .. }) =
            (&mut self.rt.heap, &mut *census);
        let first = heap.frozen.words;
        holders.clear();
        holders.resize(heap.words.len() - first, 0);
        numbers.clear();
        choices.clear();
        let written = heap.frozen.old_words.keys().map(|&address| &heap.words[address]);
        let roots = self.stack[..=self.paused].iter().chain(&self.kept).chain(&self.rt.registers);
        let (mut outline, mut passed) = (0, 0);
        roots.chain(written).for_each(|&root| {
            if !(root.is_pointer() || root.is(BLOB)) {
                outline = mixed(outline, root.0);
                return;
            }
            let mut next = Some((root, false));
            while let Some((value, is_item)) = next.take().or_else(|| pending.pop()) {
                passed += 1;
                let young = value.address().checked_sub(first).filter(|_| value.is_pointer());
                let is_placed = young.is_some() || (value.is(BLOB) && !heap.is_frozen(value));
                outline = mixed(outline, if is_placed { value.tag() } else { value.0 });
                let Some(offset) = young else { continue };
                holders[offset] += 1;
                if holders[offset] > 1 {
                    continue;
                }
                let mut words = &heap.words[value.address()..][..value.extent(heap.word(value, 0))];
                if heap.is_unread_number(value) {
                    numbers.push((value, is_item));
                    words = &words[2..];
                } else if heap.is_choice(value) && !heap.is_card(value) {
                    choices.push(value);
                    words = &words[..2];
                }
                let has_items = value.is(PAIR) || heap.length(value, Class::Vector).is_some();
                pending.extend(words.iter().rev().map(|&word| (word, has_items)));
            }
        });
        heap.traffic += 8 * (passed + self.paused) + holders.len() / 2;
        let below = |&slot: &usize| (slot > FLOOR).then(|| slot - self.stack[slot].distance());
        let frames = std::iter::successors(Some(self.paused), below);
        census.place = frames.fold(0, |place, slot| mixed(place, self.stack[slot].0));
        (census.outline, census.first) = (outline, first);
    }
}
