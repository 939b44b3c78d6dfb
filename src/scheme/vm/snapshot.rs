//! Rewinding a machine, and copying a paused run out of it and back.
//!
//! An [`Image`] holds what a run has made or changed since the machine was
//! frozen, in an order that depends only on its shape. Equal images are
//! therefore runs that no program could tell apart.

use std::sync::Arc;

use foldhash::HashMap;

use super::census::mixed;
use super::{FLOOR, Vm, return_to_bottom};
use crate::base::error::Result;
use crate::scheme::code::{Reg, Unit};
use crate::scheme::extension::Extension;
use crate::scheme::heap::{Blob, Heap};
use crate::scheme::runtime::{PARAMETERS, REGISTERS};
use crate::scheme::scope::Scopes;
use crate::scheme::word::{BLOB, Class, OBJECT, PAIR, Word};

/// What a frozen machine was, besides its heap.
pub(super) struct Frozen {
    pub ops: usize,
    scopes: Scopes,
    registers: [Word; REGISTERS],
    cells: usize,
    /// Whether images are being taken, so that all code must be frozen too.
    exploring: bool,
    pinned: HashMap<String, usize>,
    /// For each instruction that a frame has waited at, the registers that are dead there.
    pub dead: Vec<Option<Box<[Reg]>>>,
    seen: [Seen; 2],
    shared: Vec<Word>,
}

/// With so many unread lists in a caller, what a call learns of each would multiply its states.
const SEVERAL_LISTS: usize = 3;

// In an image, an address is frozen, or counts from one of these.
const OWN: usize = 1 << (usize::BITS / 2 + 12);
const SHARED: usize = 2 * OWN;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct Image {
    /// How many of the roots are frozen words that were written, frozen blobs
    /// that were written (each an index and a value), and stack. Before them
    /// come the registers; after them the kept values, then one more value.
    layout: [u32; 3],
    roots: Vec<Word>,
    words: Vec<Word>,
    blobs: Vec<Blob>,
    has_unread: bool,
}

impl std::hash::Hash for Image {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // Words are mixed in two chains that do not wait on each other, which is quicker than any hasher that takes one at a time.
        let mix = |(even, odd): (u64, u64), word: &Word| (odd, mixed(even, word.0));
        let (even, odd) = self.words.iter().fold(self.roots.iter().fold((0, 1), mix), mix);
        (even, odd, &self.blobs).hash(state);
    }
}

impl Image {
    pub fn bytes(&self) -> usize {
        size_of::<Image>()
            + (self.roots.len() + self.words.len()) * 8
            + self.blobs.iter().map(Blob::bytes).sum::<usize>()
    }

    /// The instructions that its frames are waiting at, innermost first.
    pub fn return_points(&self, is_caller: bool) -> impl Iterator<Item = usize> + '_ {
        let first =
            if is_caller { 0 } else { REGISTERS + 2 * (self.layout[0] + self.layout[1]) as usize };
        let stack = &self.roots[first..][..self.layout[2] as usize];
        let below = |&slot: &usize| slot.checked_sub(stack[slot].distance());
        std::iter::successors(stack.len().checked_sub(1), below)
            .take_while(|&slot| slot > FLOOR)
            .map(|slot| stack[slot].pc())
    }

    /// Whether its frames are the same as another's, but for what their unread values and other objects hold.
    pub fn is_like(&self, other: &Image) -> bool {
        self.has_unread && self.roots == other.roots && self.words.len() == other.words.len()
    }

    /// How many unread values it has that are not numbers.
    pub fn unread_lists(&self) -> usize {
        let is_list = |words: &&[Word]| {
            words[0].fields_of(Class::Unread).is_some() && words[1].as_int().is_none()
        };
        if self.has_unread { self.words.windows(2).filter(is_list).count() } else { 0 }
    }

    fn clear(&mut self) {
        self.roots.clear();
        self.words.clear();
        self.blobs.clear();
        self.has_unread = false;
    }
}

/// For each young word and blob, what stands for it in an image, or zero.
#[derive(Default)]
struct Seen {
    words: Vec<Word>,
    blobs: Vec<Word>,
    /// The first word and the first blob that are young.
    first: (usize, usize),
    /// Whether two places have led to one pair.
    has_shared_pair: bool,
}

/// A frozen machine, as far as copies of it and copies of those still share it.
pub(crate) struct Base {
    heap: (usize, usize),
    ops: usize,
    scopes: Scopes,
}

impl Seen {
    #[inline]
    fn reset(&mut self, heap: &Heap) {
        self.reset_from(heap, (heap.frozen.words, heap.frozen.blobs));
    }

    fn reset_from(&mut self, heap: &Heap, first: (usize, usize)) {
        (self.first, self.has_shared_pair) = (first, false);
        self.words.clear();
        self.words.resize(heap.words.len() - first.0, Word::ZERO);
        self.blobs.clear();
        self.blobs.resize(heap.blobs.len() - first.1, Word::ZERO);
    }

    fn entry(&mut self, value: Word) -> Option<&mut Word> {
        if value.is_pointer() {
            self.words.get_mut(value.address().checked_sub(self.first.0)?)
        } else if value.is(BLOB) {
            self.blobs.get_mut(value.address().checked_sub(self.first.1)?)
        } else {
            None
        }
    }
}

struct Writer<'a> {
    heap: &'a Heap,
    seen: &'a mut Seen,
    image: &'a mut Image,
    scanned: usize,
    /// When writing a caller: what its callee's image holds, and which of that the caller uses too.
    callee: Option<(&'a mut Seen, &'a mut Vec<Word>)>,
}

impl Writer<'_> {
    #[inline(always)]
    fn write(&mut self, value: Word) -> Word {
        if value.is_pointer() || value.is(BLOB) { self.write_object(value) } else { value }
    }

    fn write_object(&mut self, value: Word) -> Word {
        let (heap, image) = (self.heap, &mut *self.image);
        let Some(entry) = self.seen.entry(value) else { return value };
        if let known @ Word(1..) = *entry {
            self.seen.has_shared_pair |= value.is(PAIR);
            return known;
        }
        let address = if let Some((seen, shared)) = &mut self.callee
            && let Some(&mut theirs) = seen.entry(value).filter(|theirs| **theirs != Word::ZERO)
        {
            shared.push(theirs);
            SHARED + shared.len() - 1
        } else if let Some(blob) = heap.blob(value) {
            image.blobs.push(blob.clone());
            OWN + image.blobs.len() - 1
        } else {
            let extent = value.extent(heap.word(value, 0));
            image.has_unread |= heap.is_unread(value);
            image.words.extend_from_slice(&heap.words[value.address()..][..extent]);
            OWN + image.words.len() - extent
        };
        *entry = Word::pointer(value.tag(), address);
        *entry
    }

    /// Adds roots, and everything that they lead to.
    fn roots(&mut self, values: &[Word]) {
        let first = self.image.roots.len();
        self.image.roots.extend_from_slice(values);
        for (at, &value) in (first..).zip(values) {
            if value.is_pointer() || value.is(BLOB) {
                self.image.roots[at] = self.write_object(value);
            }
        }
        while self.scanned < self.image.words.len() {
            self.image.words[self.scanned] = self.write(self.image.words[self.scanned]);
            self.scanned += 1;
        }
    }

    /// Adds the registers and whatever frozen thing has changed.
    fn world(&mut self, registers: &[Word]) {
        self.roots(registers);
        let heap = self.heap;
        self.image.layout = [0; 3];
        if !heap.is_disturbed() {
            return;
        }
        for (&address, _) in
            heap.frozen.old_words.iter().filter(|&(&address, &old)| heap.words[address] != old)
        {
            self.roots(&[Word::count(address), heap.words[address]]);
            self.image.layout[0] += 1;
        }
        for (&index, _) in
            heap.frozen.old_blobs.iter().filter(|&(&index, old)| heap.blobs[index] != *old)
        {
            self.image
                .roots
                .extend([Word::count(index), Word::pointer(BLOB, OWN + self.image.blobs.len())]);
            self.image.blobs.push(heap.blobs[index].clone());
            self.image.layout[1] += 1;
        }
    }

    fn stack(&mut self, floor: &[Word], frames: &[Word]) {
        self.image.roots.extend_from_slice(floor);
        self.roots(frames);
        self.image.layout[2] = (floor.len() + frames.len()) as u32;
    }
}

/// Puts an image's objects in the heap, and gives its roots.
fn unpack(heap: &mut Heap, image: &Image, shared: &[Word], roots: &mut Vec<Word>) {
    heap.traffic += image.bytes();
    heap.has_unread |= image.has_unread;
    let intern = |blob: &Blob| {
        if let Blob::Symbol(name) = blob { heap.symbol(name) } else { heap.add(blob.clone()) }
    };
    let mut blobs = smallvec::SmallVec::<[Word; 8]>::new();
    image.blobs.iter().map(intern).for_each(|blob| blobs.push(blob));
    let start = heap.words.len();
    let place = |&value: &Word| match value.address() {
        _ if !value.is_pointer() && !value.is(BLOB) => value,
        address @ SHARED.. => shared[address - SHARED],
        address @ OWN.. if value.is(BLOB) => blobs[address - OWN],
        address @ OWN.. => Word::pointer(value.tag(), start + address - OWN),
        _ => value,
    };
    heap.words.extend(image.words.iter().map(place));
    roots.clear();
    roots.extend(image.roots.iter().map(place));
}

impl<H: Extension> Vm<H> {
    /// Makes the present the moment that `rewind` returns to.
    pub fn freeze(&mut self, exploring: bool) {
        self.rt.heap.freeze();
        self.code.gaps.clear();
        let (pinned, dead) =
            self.frozen.take().map(|old| (old.pinned, old.dead)).unwrap_or_default();
        let (ops, scopes, cells) =
            (self.code.ops.len(), self.scopes.clone(), self.code.cells.len());
        self.frozen = Some(Box::new(Frozen {
            ops,
            scopes,
            registers: self.rt.registers,
            cells,
            exploring,
            pinned,
            dead,
            seen: Default::default(),
            shared: Vec::new(),
        }));
    }

    /// Undoes everything since `freeze`.
    #[inline]
    pub fn rewind(&mut self) {
        self.rt.heap.rewind();
        self.stack.truncate(self.code.largest_frame + FLOOR);
        self.stack.fill(Word::ZERO);
        self.rt.heap.traffic += 8 * self.stack.len();
        self.kept.clear();
        let Some(frozen) = &self.frozen else { return };
        self.rt.registers = frozen.registers;
        if self.code.ops.len() > frozen.ops
            || self.code.cells.len() > frozen.cells
            || !self.scopes.same(&frozen.scopes)
        {
            let words = self.rt.heap.words.len();
            self.code.retain(|_, start| start < frozen.ops);
            self.code.gaps.clear();
            self.code.cells.retain(|_, cell| cell.address() < words);
            self.code.procedures.retain(|_, closure| closure.address() < words);
            self.scopes = frozen.scopes.clone();
            if !self.late.unfrozen.is_empty() {
                self.keep_deferred_code();
            }
        }
    }

    /// Makes the deferred code that the last run needed part of what `rewind` returns to.
    #[cold]
    fn keep_deferred_code(&mut self) {
        // Each has been linked before, and so will be again.
        std::mem::take(&mut self.late.unfrozen).iter().for_each(|unit| _ = self.link(unit));
        self.freeze(self.is_exploring());
    }

    pub(super) fn is_exploring(&self) -> bool {
        self.frozen.as_ref().is_some_and(|frozen| frozen.exploring)
    }

    /// Links for good the code that a run stopped for.
    pub fn pin(&mut self, key: String, unit: Arc<Unit>) -> Result<()> {
        self.rewind();
        self.code.gaps.clear();
        let entry = self.link_once(unit)?;
        self.freeze(true);
        if let Some(frozen) = &mut self.frozen {
            frozen.pinned.insert(key.clone(), entry);
        }
        Ok(())
    }

    /// A procedure of `stdlib/`, if it has been linked.
    pub fn linked(&self, name: &str) -> Option<Word> {
        self.code.procedures.get(&self.language.known(name)).copied()
    }

    /// Links a procedure of `stdlib/` for good. The run that needed it must begin again.
    pub fn pin_standard(&mut self, name: &str) -> Result<()> {
        self.rewind();
        self.code.gaps.clear();
        self.standard(name).map(|_| self.freeze(true))
    }

    pub(super) fn pinned(&self, key: &str) -> Option<usize> {
        self.frozen.as_ref()?.pinned.get(key).copied()
    }

    /// Saves the paused run, or if it is `finished` only what it leaves behind, with one more value.
    /// Each of `watched` that only that value leads to becomes `#f`.
    pub fn save(&mut self, finished: bool, value: Word, image: &mut Image, watched: &mut [Word]) {
        if !finished {
            self.clear_dead_registers(self.paused);
        }
        let Some(frozen) = &mut self.frozen else { return };
        image.clear();
        frozen.seen[0].reset(&self.rt.heap);
        let mut writer = Writer {
            heap: &self.rt.heap,
            seen: &mut frozen.seen[0],
            image,
            scanned: 0,
            callee: None,
        };
        writer.world(&self.rt.registers);
        writer.stack(&[], if finished { &[] } else { &self.stack[..=self.paused] });
        writer.roots(&self.kept);
        for word in watched {
            if writer.seen.entry(*word).is_some_and(|entry| *entry == Word::ZERO) {
                *word = Word::FALSE;
            }
        }
        writer.roots(&[value]);
        self.pay_for(image);
    }

    /// Counts the work of copying an image, and of comparing what has been written to.
    #[inline]
    fn pay_for(&mut self, image: &Image) {
        let heap = &mut self.rt.heap;
        heap.traffic += image.bytes();
        if heap.is_disturbed() {
            heap.traffic += 64 * heap.frozen.old_words.len()
                + heap.frozen.old_blobs.values().map(Blob::bytes).sum::<usize>();
        }
    }

    /// Saves one value and nothing else.
    pub fn save_value(&mut self, value: Word, image: &mut Image) {
        let Some(frozen) = &mut self.frozen else { return };
        image.clear();
        frozen.seen[0].reset(&self.rt.heap);
        Writer { heap: &self.rt.heap, seen: &mut frozen.seen[0], image, scanned: 0, callee: None }
            .roots(&[value]);
        self.pay_for(image);
    }

    /// The same, if nothing in it is also in what was saved last, and no pair is in it twice.
    pub fn save_apart(&mut self, value: Word, image: &mut Image) -> bool {
        self.frozen.iter_mut().for_each(|frozen| frozen.seen.swap(0, 1));
        self.save_value(value, image);
        let Some(Frozen { seen: [ours, theirs], .. }) = self.frozen.as_deref() else {
            return false;
        };
        let is_in_both = |(a, b): (&Word, &Word)| *a != Word::ZERO && *b != Word::ZERO;
        let blobs = self.rt.heap.blobs[ours.first.1..].iter();
        let mut blobs = blobs.zip(ours.blobs.iter().zip(&theirs.blobs));
        !(ours.has_shared_pair
            || ours.words.iter().zip(&theirs.words).any(is_in_both)
            || blobs.any(|(blob, both)| is_in_both(both) && !matches!(blob, Blob::Symbol(_))))
    }

    pub fn base(&self) -> Base {
        let heap = (self.rt.heap.frozen.words, self.rt.heap.frozen.blobs);
        Base { heap, ops: self.code.ops.len(), scopes: self.scopes.clone() }
    }

    /// An image of a value and of the parameters, to compare with those from other copies of a base. There is none once code has been added.
    pub fn fingerprint(&self, value: Word, base: &Base) -> Option<Image> {
        if self.code.ops.len() != base.ops || !self.scopes.same(&base.scopes) {
            return None;
        }
        let (heap, mut seen, mut image) = (&self.rt.heap, Seen::default(), Image::default());
        seen.reset_from(heap, base.heap);
        Writer { heap, seen: &mut seen, image: &mut image, scanned: 0, callee: None }
            .roots(&[value, self.rt.registers[PARAMETERS]]);
        Some(image)
    }

    /// Whether an image from a copy of this machine has nothing in it that only the present run has made.
    pub fn outlasts_rewind(&self, image: &Image) -> bool {
        let frozen = &self.rt.heap.frozen;
        let is_young = |value: &Word| match value.is(BLOB) {
            true => (frozen.blobs..OWN).contains(&value.address()),
            false => value.is_pointer() && (frozen.words..OWN).contains(&value.address()),
        };
        !image.roots.iter().chain(&image.words).any(is_young)
    }

    /// Brings back what `save_value` saved, in this machine or in the one that it was forked from.
    pub fn restore_value(&mut self, image: &Image) -> Word {
        unpack(&mut self.rt.heap, image, &[], &mut self.roots);
        self.roots.pop().unwrap_or(Word::UNSPECIFIED)
    }

    /// Saves the paused run in two parts, if it has more than one frame: the
    /// lowest frame, and the call that it waits on. The call keeps whatever
    /// both can reach, so that it can be run to its end alone. It must have `least` frames.
    pub fn split(&mut self, value: Word, least: usize, [caller, callee]: [&mut Image; 2]) -> bool {
        let slots = self.waiting_slots();
        // A frame that only holds a sum goes with the one above it.
        let is_sum = slots.first().is_some_and(|&slot| Some(self.stack[slot]) == self.adding);
        if slots.len() <= usize::from(is_sum) + least {
            return false;
        }
        let second = slots[usize::from(is_sum)];
        self.clear_dead_registers(self.paused);
        let heap = &self.rt.heap;
        let Some(Frozen { seen: [ours, theirs], shared, .. }) = self.frozen.as_deref_mut() else {
            return false;
        };
        let mut lent = Vec::new();
        loop {
            caller.clear();
            callee.clear();
            theirs.reset(heap);
            ours.reset(heap);
            let mut writer = Writer { heap, seen: theirs, image: callee, scanned: 0, callee: None };
            writer.world(&self.rt.registers);
            writer.stack(
                &[Word::FALSE, Word::ZERO, return_to_bottom()],
                &self.stack[second + 1..=self.paused],
            );
            lent.iter().for_each(|&list| _ = writer.write(list));
            writer.roots(&[value]);
            let callee = Some((&mut *theirs, &mut *shared));
            let mut writer = Writer { heap, seen: ours, image: caller, scanned: 0, callee };
            writer.stack(&[], &self.stack[..=second]);
            writer.roots(&self.kept);
            if !lent.is_empty() || caller.unread_lists() < SEVERAL_LISTS {
                break;
            }
            // A list goes with what it is a view of, so that the ways in which the call leaves it can be gathered.
            let own = (ours.first.0..)
                .zip(&ours.words)
                .filter(|(_, own)| own.is(OBJECT) && own.address() < SHARED);
            let lists = own
                .map(|(at, _)| Word::pointer(OBJECT, at))
                .filter(|&own| heap.is_unread_list(own));
            lent.extend(lists.filter(|&own| {
                theirs.entry(heap.word(own, 1)).is_some_and(|seen| *seen != Word::ZERO)
            }));
            if lent.is_empty() {
                break;
            }
            shared.clear();
        }
        let value = callee.roots.pop();
        callee.roots.extend(shared.drain(..).chain(value));
        self.pay_for(caller);
        self.pay_for(callee);
        true
    }

    /// Brings back what `save` saved, or a callee, and gives its extra value.
    pub fn restore(&mut self, image: &Image) -> Word {
        self.rewind();
        let (heap, roots) = (&mut self.rt.heap, &mut self.roots);
        unpack(heap, image, &[], roots);
        let [words, blobs, stack] = image.layout.map(|count| count as usize);
        self.rt.registers.copy_from_slice(&roots[..REGISTERS]);
        let first_of_stack = REGISTERS + 2 * (words + blobs);
        for (index, pair) in roots[REGISTERS..first_of_stack].chunks(2).enumerate() {
            let place = pair[0].as_int().unwrap_or(0) as usize;
            if index < words {
                heap.store(place, pair[1]);
            } else if let Some(changed) = heap.blob(pair[1]).cloned() {
                heap.blob_mut(Word::pointer(BLOB, place))
                    .into_iter()
                    .for_each(|blob| *blob = changed.clone());
            }
        }
        let value = roots.pop().unwrap_or(Word::UNSPECIFIED);
        self.set_stack(first_of_stack..first_of_stack + stack);
        value
    }

    /// Brings back a caller on top of the finished call that `restore` has just brought back.
    pub fn restore_caller(&mut self, caller: &Image) {
        unpack(&mut self.rt.heap, caller, &self.kept, &mut self.roots);
        self.set_stack(0..caller.layout[2] as usize);
    }

    /// Takes the stack from the roots that were unpacked, and the kept values from after it.
    fn set_stack(&mut self, stack: std::ops::Range<usize>) {
        self.make_room(stack.len() + self.code.largest_frame);
        self.stack[..stack.len()].copy_from_slice(&self.roots[stack.clone()]);
        self.paused = stack.len().saturating_sub(1);
        self.kept.clear();
        self.kept.extend_from_slice(&self.roots[stack.end..]);
    }
}
