//! Rewinding a machine, and copying a paused run out of it and back.
//!
//! An [`Image`] holds what a run has made or changed since the machine was
//! frozen, in an order that depends only on its shape. Equal images are
//! therefore runs that no program could tell apart.

use std::sync::Arc;

use dashu_int::UBig;
use foldhash::HashMap;

use super::{FLOOR, Vm, return_to_bottom};
use crate::error::Result;
use crate::scheme::code::Unit;
use crate::scheme::heap::{Blob, Heap};
use crate::scheme::runtime::Host;
use crate::scheme::runtime::REGISTERS;
use crate::scheme::scope::Scopes;
use crate::scheme::value::{BLOB, Value};

/// What a frozen machine was, besides its heap.
pub(super) struct Frozen {
    pub ops: usize,
    scopes: Scopes,
    cells: usize,
    /// Whether images are being taken, so that all code must be frozen too.
    exploring: bool,
    pinned: HashMap<String, usize>,
    pub liveness: HashMap<u64, Arc<[UBig]>>,
    seen: Seen,
}

// In an image, an address is frozen, or counts from one of these.
const OWN: usize = 1 << 40;
const SHARED: usize = 1 << 41;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    /// How many of the roots are frozen words that were written, frozen blobs
    /// that were written (each an index and a value), and stack. Before them
    /// come the registers; after them the kept values, then one more value.
    layout: [u32; 3],
    roots: Vec<Value>,
    words: Vec<Value>,
    blobs: Vec<Blob>,
}

impl Image {
    pub fn bytes(&self) -> usize {
        size_of::<Image>()
            + (self.roots.len() + self.words.len()) * 8
            + self.blobs.iter().map(Blob::bytes).sum::<usize>()
    }

    fn clear(&mut self) {
        self.roots.clear();
        self.words.clear();
        self.blobs.clear();
    }
}

/// For each young word and blob, what stands for it in an image, or zero.
#[derive(Default)]
struct Seen {
    words: Vec<Value>,
    blobs: Vec<Value>,
}

impl Seen {
    fn reset(&mut self, heap: &Heap) {
        self.words.clear();
        self.words.resize(heap.words.len() - heap.frozen.words, Value::ZERO);
        self.blobs.clear();
        self.blobs.resize(heap.blobs.len() - heap.frozen.blobs, Value::ZERO);
    }

    fn entry(&mut self, heap: &Heap, value: Value) -> Option<&mut Value> {
        if value.is_pointer() {
            self.words.get_mut(value.address().checked_sub(heap.frozen.words)?)
        } else if value.is(BLOB) {
            self.blobs.get_mut(value.address().checked_sub(heap.frozen.blobs)?)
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
    callee: Option<(&'a mut Seen, &'a mut Vec<Value>)>,
}

impl Writer<'_> {
    fn write(&mut self, value: Value) -> Value {
        let (heap, image) = (self.heap, &mut *self.image);
        let Some(entry) = self.seen.entry(heap, value) else { return value };
        if *entry != Value::ZERO {
            return *entry;
        }
        let address = if let Some((seen, shared)) = &mut self.callee
            && let Some(&mut theirs) =
                seen.entry(heap, value).filter(|theirs| **theirs != Value::ZERO)
        {
            shared.push(theirs);
            SHARED + shared.len() - 1
        } else if let Some(blob) = heap.blob(value) {
            image.blobs.push(blob.clone());
            OWN + image.blobs.len() - 1
        } else {
            let extent = value.extent(heap.word(value, 0));
            image.words.extend_from_slice(&heap.words[value.address()..][..extent]);
            OWN + image.words.len() - extent
        };
        *entry = Value::pointer(value.tag(), address);
        *entry
    }

    /// Adds roots, and everything that they lead to.
    fn roots<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        for &value in values {
            let written = self.write(value);
            self.image.roots.push(written);
        }
        while self.scanned < self.image.words.len() {
            self.image.words[self.scanned] = self.write(self.image.words[self.scanned]);
            self.scanned += 1;
        }
    }

    /// Adds the registers and whatever frozen thing has changed.
    fn world(&mut self, registers: &[Value]) {
        self.roots(registers);
        let heap = self.heap;
        self.image.layout = [0; 3];
        for (&address, _) in
            heap.frozen.old_words.iter().filter(|&(&address, &old)| heap.words[address] != old)
        {
            self.roots(&[Value::count(address), heap.words[address]]);
            self.image.layout[0] += 1;
        }
        for (&index, _) in
            heap.frozen.old_blobs.iter().filter(|&(&index, old)| heap.blobs[index] != *old)
        {
            self.image
                .roots
                .extend([Value::count(index), Value::pointer(BLOB, OWN + self.image.blobs.len())]);
            self.image.blobs.push(heap.blobs[index].clone());
            self.image.layout[1] += 1;
        }
    }

    fn stack(&mut self, floor: &[Value], frames: &[Value]) {
        self.roots(floor.iter().chain(frames));
        self.image.layout[2] = (floor.len() + frames.len()) as u32;
    }
}

/// Puts an image's objects in the heap, and gives its roots.
fn unpack(heap: &mut Heap, image: &Image, shared: &[Value], roots: &mut Vec<Value>) {
    let intern = |blob: &Blob| {
        if let Blob::Symbol(name) = blob { heap.symbol(name) } else { heap.add(blob.clone()) }
    };
    let blobs: smallvec::SmallVec<[Value; 8]> = image.blobs.iter().map(intern).collect();
    let start = heap.words.len();
    let place = |&value: &Value| match value.address() {
        _ if !value.is_pointer() && !value.is(BLOB) => value,
        address @ SHARED.. => shared[address - SHARED],
        address @ OWN.. if value.is(BLOB) => blobs[address - OWN],
        address @ OWN.. => Value::pointer(value.tag(), start + address - OWN),
        _ => value,
    };
    heap.words.extend(image.words.iter().map(place));
    roots.clear();
    roots.extend(image.roots.iter().map(place));
}

impl<H: Host> Vm<H> {
    /// Makes the present the moment that `rewind` returns to.
    pub fn freeze(&mut self, exploring: bool) {
        self.rt.heap.freeze();
        self.code.gaps.clear();
        let (pinned, liveness) =
            self.frozen.take().map(|old| (old.pinned, old.liveness)).unwrap_or_default();
        let (ops, scopes, cells) =
            (self.code.ops.len(), self.scopes.clone(), self.code.cells.len());
        self.frozen = Some(Box::new(Frozen {
            ops,
            scopes,
            cells,
            exploring,
            pinned,
            liveness,
            seen: Seen::default(),
        }));
    }

    /// Undoes everything since `freeze`.
    #[inline]
    pub fn rewind(&mut self) {
        self.rt.heap.rewind();
        self.stack.truncate(self.code.largest_frame + FLOOR);
        self.stack.fill(Value::ZERO);
        self.rt.registers = [Value::NIL; REGISTERS];
        self.kept.clear();
        let Some(frozen) = &self.frozen else { return };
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
        }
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

    pub(super) fn pinned(&self, key: &str) -> Option<usize> {
        self.frozen.as_ref()?.pinned.get(key).copied()
    }

    /// Saves the paused run, or if it is `finished` only what it leaves behind,
    /// with one more value. Says whether the run can reach that value too.
    pub fn save(&mut self, finished: bool, value: Value, image: &mut Image) -> bool {
        if !finished {
            self.clear_dead_registers(self.paused);
        }
        let Some(frozen) = &mut self.frozen else { return false };
        image.clear();
        frozen.seen.reset(&self.rt.heap);
        let mut writer =
            Writer { heap: &self.rt.heap, seen: &mut frozen.seen, image, scanned: 0, callee: None };
        writer.world(&self.rt.registers);
        writer.stack(&[], if finished { &[] } else { &self.stack[..=self.paused] });
        writer.roots(&self.kept);
        let reached =
            writer.seen.entry(writer.heap, value).is_none_or(|entry| *entry != Value::ZERO);
        writer.roots(&[value]);
        reached
    }

    /// Saves the paused run in two parts, if it has more than one frame: the
    /// lowest frame, and the call that it waits on. The call keeps whatever
    /// both can reach, so that it can be run to its end alone.
    pub fn split(&mut self, value: Value, caller: &mut Image, callee: &mut Image) -> bool {
        let below = |slot: usize| slot - self.stack[slot].distance();
        let Some(second) =
            std::iter::successors(Some(self.paused), |&slot| (slot > FLOOR).then(|| below(slot)))
                .find(|&slot| slot > FLOOR && below(slot) == FLOOR)
        else {
            return false;
        };
        if second == self.paused {
            return false;
        }
        self.clear_dead_registers(self.paused);
        let (heap, mut theirs, mut shared) = (&self.rt.heap, Seen::default(), Vec::new());
        let Some(frozen) = &mut self.frozen else { return false };
        caller.clear();
        callee.clear();
        theirs.reset(heap);
        frozen.seen.reset(heap);

        let mut writer =
            Writer { heap, seen: &mut theirs, image: callee, scanned: 0, callee: None };
        writer.world(&self.rt.registers);
        writer.stack(
            &[Value::FALSE, Value::ZERO, return_to_bottom()],
            &self.stack[second + 1..=self.paused],
        );
        writer.roots(&[value]);
        let mut writer = Writer {
            heap,
            seen: &mut frozen.seen,
            image: caller,
            scanned: 0,
            callee: Some((&mut theirs, &mut shared)),
        };
        writer.stack(&[], &self.stack[..=second]);
        writer.roots(&self.kept);
        let last = callee.roots.len() - 1;
        callee.roots.splice(last..last, shared);
        true
    }

    /// Brings back what `save` saved, or a callee, and gives its extra value.
    pub fn restore(&mut self, image: &Image) -> Value {
        self.rewind();
        let mut roots = std::mem::take(&mut self.kept);
        let heap = &mut self.rt.heap;
        unpack(heap, image, &[], &mut roots);
        let [words, blobs, stack] = image.layout.map(|count| count as usize);
        self.rt.registers.copy_from_slice(&roots[..REGISTERS]);
        let first_of_stack = REGISTERS + 2 * (words + blobs);
        for (index, pair) in roots[REGISTERS..first_of_stack].chunks(2).enumerate() {
            let place = pair[0].as_int().unwrap_or(0) as usize;
            if index < words {
                heap.store(place, pair[1]);
            } else if let Some(changed) = heap.blob(pair[1]).cloned() {
                heap.blob_mut(Value::pointer(BLOB, place))
                    .into_iter()
                    .for_each(|blob| *blob = changed.clone());
            }
        }
        let value = roots.pop().unwrap_or(Value::UNSPECIFIED);
        self.set_stack(roots, first_of_stack..first_of_stack + stack);
        value
    }

    /// Brings back a caller on top of the finished call that `restore` has just brought back.
    pub fn restore_caller(&mut self, caller: &Image) {
        let mut roots = Vec::new();
        unpack(&mut self.rt.heap, caller, &self.kept, &mut roots);
        self.set_stack(roots, 0..caller.layout[2] as usize);
    }

    /// Takes the stack from `roots`, and the kept values from after it.
    fn set_stack(&mut self, mut roots: Vec<Value>, stack: std::ops::Range<usize>) {
        self.make_room(stack.len() + self.code.largest_frame);
        self.stack[..stack.len()].copy_from_slice(&roots[stack.clone()]);
        self.paused = stack.len().saturating_sub(1);
        roots.drain(..stack.end);
        self.kept = roots;
    }
}
