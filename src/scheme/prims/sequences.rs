//! What vectors, strings and bytevectors have in common, written once over their type of item.

use super::lists::PAIR_BYTES;
use super::truth;
use crate::base::error::Error;
use crate::scheme::heap::{Blob, Heap};
use crate::scheme::runtime::{Res, Runtime};
use crate::scheme::word::{Class, Word};

/// What one kind of sequence holds.
pub(super) trait Item: Copy {
    /// The sequence, for a message.
    const SEQUENCE: &str;
    /// What a new sequence holds if it is not told.
    const BLANK: Self;
    fn from_value(rt: &Runtime, value: Word) -> Res<Self>;
    fn to_value(self) -> Word;
    fn view(heap: &Heap, sequence: Word) -> Option<&[Self]>;
    fn build(heap: &mut Heap, items: Vec<Self>) -> Word;
    /// Replaces an item that the caller knows to be there.
    fn put(self, heap: &mut Heap, sequence: Word, index: usize);
}

impl Item for Word {
    const SEQUENCE: &str = "a vector";
    const BLANK: Word = Word::UNSPECIFIED;

    fn from_value(_: &Runtime, value: Word) -> Res {
        Ok(value)
    }

    fn to_value(self) -> Word {
        self
    }

    #[inline]
    fn view(heap: &Heap, sequence: Word) -> Option<&[Word]> {
        heap.fields(sequence, Class::Vector)
    }

    fn build(heap: &mut Heap, items: Vec<Word>) -> Word {
        heap.object(Class::Vector, &items)
    }

    #[inline]
    fn put(self, heap: &mut Heap, sequence: Word, index: usize) {
        heap.set_word(sequence, index + 1, self);
    }
}

impl Item for char {
    const SEQUENCE: &str = "a string";
    const BLANK: char = ' ';

    #[inline]
    fn from_value(rt: &Runtime, value: Word) -> Res<char> {
        value.as_char().ok_or_else(|| rt.expected("a character", value))
    }

    fn to_value(self) -> Word {
        Word::char(self)
    }

    #[inline]
    fn view(heap: &Heap, sequence: Word) -> Option<&[char]> {
        heap.as_chars(sequence)
    }

    fn build(heap: &mut Heap, items: Vec<char>) -> Word {
        heap.add(Blob::String(items))
    }

    #[inline]
    fn put(self, heap: &mut Heap, sequence: Word, index: usize) {
        if let Some(Blob::String(chars)) = heap.blob_mut(sequence) {
            chars[index] = self;
        }
    }
}

impl Item for u8 {
    const SEQUENCE: &str = "a bytevector";
    const BLANK: u8 = 0;

    #[inline]
    fn from_value(rt: &Runtime, value: Word) -> Res<u8> {
        value
            .as_int()
            .and_then(|n| n.try_into().ok())
            .ok_or_else(|| rt.expected("a byte from 0 to 255", value))
    }

    fn to_value(self) -> Word {
        Word::int(self.into())
    }

    #[inline]
    fn view(heap: &Heap, sequence: Word) -> Option<&[u8]> {
        if let Blob::Bytes(bytes) = heap.blob(sequence)? { Some(bytes) } else { None }
    }

    fn build(heap: &mut Heap, items: Vec<u8>) -> Word {
        heap.add(Blob::Bytes(items))
    }

    #[inline]
    fn put(self, heap: &mut Heap, sequence: Word, index: usize) {
        if let Some(Blob::Bytes(bytes)) = heap.blob_mut(sequence) {
            bytes[index] = self;
        }
    }
}

#[inline]
pub(super) fn view<T: Item>(rt: &Runtime, sequence: Word) -> Res<&[T]> {
    T::view(&rt.heap, sequence).ok_or_else(|| rt.expected(T::SEQUENCE, sequence))
}

/// Pays for a new sequence of this length.
#[inline]
pub(super) fn afford<T: Item>(rt: &mut Runtime, length: usize) -> Res<()> {
    rt.reserve(length.saturating_mul(size_of::<T>()).saturating_add(64))
}

/// A copy of the items between the optional start and end.
pub(super) fn slice<T: Item>(rt: &mut Runtime, sequence: Word, bounds: &[Word]) -> Res<Vec<T>> {
    let range = rt.range(bounds, view::<T>(rt, sequence)?.len())?;
    afford::<T>(rt, range.len())?;
    Ok(view(rt, sequence)?[range].to_vec())
}

/// Writes items into a sequence that has room for them from `start` on.
pub(super) fn overwrite<T: Item>(
    rt: &mut Runtime,
    sequence: Word,
    start: usize,
    items: impl ExactSizeIterator<Item = T>,
) -> Res {
    rt.charge(items.len() / 8)?;
    items.enumerate().for_each(|(offset, item)| item.put(&mut rt.heap, sequence, start + offset));
    Ok(Word::UNSPECIFIED)
}

pub(super) fn is<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    truth(T::view(&rt.heap, args[0]).is_some())
}

pub(super) fn length<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    Ok(Word::count(view::<T>(rt, args[0])?.len()))
}

pub(super) fn get<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    let items = view::<T>(rt, args[0])?;
    Ok(items[rt.index(args[1], items.len())?].to_value())
}

pub(super) fn set<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    let index = rt.index(args[1], view::<T>(rt, args[0])?.len())?;
    T::from_value(rt, args[2])?.put(&mut rt.heap, args[0], index);
    Ok(Word::UNSPECIFIED)
}

/// The sequence of its arguments.
pub(super) fn of<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    afford::<T>(rt, args.len())?;
    let items = args.iter().map(|&item| T::from_value(rt, item)).collect::<Res<_>>()?;
    Ok(T::build(&mut rt.heap, items))
}

pub(super) fn make<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    let (length, fill) =
        (rt.natural(args[0])?, args.get(1).map_or(Ok(T::BLANK), |&fill| T::from_value(rt, fill))?);
    afford::<T>(rt, length)?;
    Ok(T::build(&mut rt.heap, vec![fill; length]))
}

pub(super) fn copy<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    slice(rt, args[0], &args[1..]).map(|items| T::build(&mut rt.heap, items))
}

pub(super) fn copy_into<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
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

pub(super) fn fill<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    let (range, item) =
        (rt.range(&args[2..], view::<T>(rt, args[0])?.len())?, T::from_value(rt, args[1])?);
    overwrite(rt, args[0], range.start, std::iter::repeat_n(item, range.len()))
}

pub(super) fn append<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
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

pub(super) fn to_list<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    let items = slice::<T>(rt, args[0], &args[1..])?;
    rt.reserve(items.len() * PAIR_BYTES)?;
    Ok(items.iter().rev().fold(Word::NIL, |list, item| rt.heap.cons(item.to_value(), list)))
}

pub(super) fn from_list<T: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    rt.items(args[0]).and_then(|items| of::<T>(rt, &items))
}

/// A sequence of `To` with the items of a sequence of `From`.
pub(super) fn convert<From: Item, To: Item>(rt: &mut Runtime, args: &[Word]) -> Res {
    let items = slice::<From>(rt, args[0], &args[1..])?;
    afford::<Word>(rt, items.len())?;
    of::<To>(rt, &items.into_iter().map(Item::to_value).collect::<Vec<_>>())
}
