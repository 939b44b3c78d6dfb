//! What vectors, strings and bytevectors have in common, written once over their type of item.

use super::lists::PAIR_BYTES;
use super::truth;
use crate::error::Error;
use crate::scheme::heap::{Blob, Heap};
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::value::{Class, Value};

/// What one kind of sequence holds.
pub(super) trait Item: Copy {
    /// The sequence, for a message.
    const SEQUENCE: &str;
    /// What a new sequence holds if it is not told.
    const BLANK: Self;
    fn from_value(rt: &Runtime, value: Value) -> Res<Self>;
    fn to_value(self) -> Value;
    fn view(heap: &Heap, sequence: Value) -> Option<&[Self]>;
    fn build(heap: &mut Heap, items: Vec<Self>) -> Value;
    /// Replaces an item that the caller knows to be there.
    fn put(self, heap: &mut Heap, sequence: Value, index: usize);
}

impl Item for Value {
    const SEQUENCE: &str = "a vector";
    const BLANK: Value = Value::UNSPECIFIED;

    fn from_value(_: &Runtime, value: Value) -> Res {
        Ok(value)
    }

    fn to_value(self) -> Value {
        self
    }

    #[inline]
    fn view(heap: &Heap, sequence: Value) -> Option<&[Value]> {
        heap.fields(sequence, Class::Vector)
    }

    fn build(heap: &mut Heap, items: Vec<Value>) -> Value {
        heap.object(Class::Vector, &items)
    }

    #[inline]
    fn put(self, heap: &mut Heap, sequence: Value, index: usize) {
        heap.set_word(sequence, index + 1, self);
    }
}

impl Item for char {
    const SEQUENCE: &str = "a string";
    const BLANK: char = ' ';

    #[inline]
    fn from_value(rt: &Runtime, value: Value) -> Res<char> {
        value.as_char().ok_or_else(|| rt.expected("a character", value))
    }

    fn to_value(self) -> Value {
        Value::char(self)
    }

    #[inline]
    fn view(heap: &Heap, sequence: Value) -> Option<&[char]> {
        heap.as_chars(sequence)
    }

    fn build(heap: &mut Heap, items: Vec<char>) -> Value {
        heap.add(Blob::String(items))
    }

    #[inline]
    fn put(self, heap: &mut Heap, sequence: Value, index: usize) {
        if let Some(Blob::String(chars)) = heap.blob_mut(sequence) {
            chars[index] = self;
        }
    }
}

impl Item for u8 {
    const SEQUENCE: &str = "a bytevector";
    const BLANK: u8 = 0;

    #[inline]
    fn from_value(rt: &Runtime, value: Value) -> Res<u8> {
        value
            .as_int()
            .and_then(|n| n.try_into().ok())
            .ok_or_else(|| rt.expected("a byte from 0 to 255", value))
    }

    fn to_value(self) -> Value {
        Value::int(self.into())
    }

    #[inline]
    fn view(heap: &Heap, sequence: Value) -> Option<&[u8]> {
        if let Blob::Bytes(bytes) = heap.blob(sequence)? { Some(bytes) } else { None }
    }

    fn build(heap: &mut Heap, items: Vec<u8>) -> Value {
        heap.add(Blob::Bytes(items))
    }

    #[inline]
    fn put(self, heap: &mut Heap, sequence: Value, index: usize) {
        if let Some(Blob::Bytes(bytes)) = heap.blob_mut(sequence) {
            bytes[index] = self;
        }
    }
}

#[inline]
pub(super) fn view<T: Item>(rt: &Runtime, sequence: Value) -> Res<&[T]> {
    T::view(&rt.heap, sequence).ok_or_else(|| rt.expected(T::SEQUENCE, sequence))
}

/// Pays for a new sequence of this length.
#[inline]
pub(super) fn afford<T: Item>(rt: &mut Runtime, length: usize) -> Res<()> {
    Ok(rt.afford(length.saturating_mul(size_of::<T>()).saturating_add(64))?)
}

/// A copy of the items between the optional start and end.
pub(super) fn slice<T: Item>(rt: &mut Runtime, sequence: Value, bounds: &[Value]) -> Res<Vec<T>> {
    let range = rt.range(bounds, view::<T>(rt, sequence)?.len())?;
    afford::<T>(rt, range.len())?;
    Ok(view(rt, sequence)?[range].to_vec())
}

/// Writes items into a sequence that has room for them from `start` on.
pub(super) fn overwrite<T: Item>(
    rt: &mut Runtime,
    sequence: Value,
    start: usize,
    items: impl ExactSizeIterator<Item = T>,
) -> Res {
    rt.charge(items.len() / 8)?;
    items.enumerate().for_each(|(offset, item)| item.put(&mut rt.heap, sequence, start + offset));
    Ok(Value::UNSPECIFIED)
}

pub(super) fn is<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    truth(T::view(&rt.heap, args[0]).is_some())
}

pub(super) fn length<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    Ok(Value::count(view::<T>(rt, args[0])?.len()))
}

pub(super) fn get<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let items = view::<T>(rt, args[0])?;
    Ok(items[rt.index(args[1], items.len())?].to_value())
}

pub(super) fn set<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let index = rt.index(args[1], view::<T>(rt, args[0])?.len())?;
    T::from_value(rt, args[2])?.put(&mut rt.heap, args[0], index);
    Ok(Value::UNSPECIFIED)
}

/// The sequence of its arguments.
pub(super) fn of<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    afford::<T>(rt, args.len())?;
    let items = args.iter().map(|&item| T::from_value(rt, item)).collect::<Res<_>>()?;
    Ok(T::build(&mut rt.heap, items))
}

pub(super) fn make<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let (length, fill) =
        (rt.natural(args[0])?, args.get(1).map_or(Ok(T::BLANK), |&fill| T::from_value(rt, fill))?);
    afford::<T>(rt, length)?;
    Ok(T::build(&mut rt.heap, vec![fill; length]))
}

pub(super) fn copy<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    slice(rt, args[0], &args[1..]).map(|items| T::build(&mut rt.heap, items))
}

pub(super) fn copy_into<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let length = view::<T>(rt, args[0])?.len();
    let (start, items) = (rt.index(args[1], length + 1)?, slice::<T>(rt, args[2], &args[3..])?);
    if items.len() > length - start {
        return Err(Error::value(format!(
            "cannot copy {} items into room for {}",
            items.len(),
            length - start
        ))
        .into());
    }
    overwrite(rt, args[0], start, items.into_iter())
}

pub(super) fn fill<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let (range, item) =
        (rt.range(&args[2..], view::<T>(rt, args[0])?.len())?, T::from_value(rt, args[1])?);
    overwrite(rt, args[0], range.start, std::iter::repeat_n(item, range.len()))
}

pub(super) fn append<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let length = args.iter().try_fold(0usize, |sum, &part| {
        view::<T>(rt, part).map(|part| sum.saturating_add(part.len()))
    })?;
    afford::<T>(rt, length)?;
    let mut items = Vec::with_capacity(length);
    for &part in args {
        items.extend_from_slice(view::<T>(rt, part)?);
    }
    Ok(T::build(&mut rt.heap, items))
}

pub(super) fn to_list<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let items = slice::<T>(rt, args[0], &args[1..])?;
    rt.afford(items.len() * PAIR_BYTES)?;
    Ok(items.iter().rev().fold(Value::NIL, |list, item| rt.heap.cons(item.to_value(), list)))
}

pub(super) fn from_list<T: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    rt.items(args[0]).and_then(|items| of::<T>(rt, &items))
}

/// A sequence of `To` with the items of a sequence of `From`.
pub(super) fn convert<From: Item, To: Item>(rt: &mut Runtime, args: &[Value]) -> Res {
    let items = slice::<From>(rt, args[0], &args[1..])?;
    afford::<Value>(rt, items.len())?;
    of::<To>(rt, &items.into_iter().map(Item::to_value).collect::<Vec<_>>())
}
