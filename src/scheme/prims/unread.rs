//! Making unread lists and choices, and taking them apart. Only `stdlib/` does either.

use super::truth;
use crate::scheme::runtime::{MANY, Native, Res, Runtime, Signal, native};
use crate::scheme::word::{Class, PAIR, Word};

/// A recursion over a list that is no longer than this is well within the depth that exact odds follow.
const SHORT: usize = 64;

pub(super) const TABLE: &[Native] = &[
    native("%unread", 1, MANY, |rt, a| {
        // The loop that is running may not be one that looks out for them.
        if !rt.heap.has_unread {
            rt.end_slice();
        }
        Ok(rt.heap.unread(a))
    }),
    native("%unread?", 1, 1, |rt, a| truth(rt.heap.is_unread(a[0]))),
    native("%unread-list?", 1, 1, |rt, a| truth(rt.heap.is_unread_list(a[0]))),
    native("%choice?", 1, 1, |rt, a| truth(rt.heap.is_choice(a[0]))),
    // A pair that was there before the dice may be held by anything, and so is never copied.
    native("%own-pair?", 1, 1, |rt, a| truth(a[0].is(PAIR) && !rt.heap.is_frozen(a[0]))),
    native("%rolls?", 1, 1, |rt, a| truth(rt.heap.has_rolls(a[0]))),
    native("%short?", 1, 1, |rt, a| {
        let rests = std::iter::successors(Some(a[0]), |&rest| Some(rt.heap.pair(rest)?.1));
        truth(rests.take(SHORT + 1).count() <= SHORT)
    }),
    native("%unread-field", 2, 2, |rt, a| Ok(rt.heap.word(a[0], place(rt, a)?))),
    native("%swap-unread-field!", 3, 3, |rt, a| {
        let place = place(rt, a)?;
        let value = rt.heap.word(a[0], place);
        rt.heap.set_word(a[0], place, a[2]);
        Ok(value)
    }),
    native("%plainly", 1, MANY, |rt, a| {
        rt.skips_deputy = true;
        Err(Signal::Apply(a[0], a[1..].to_vec()).into())
    }),
    // It sees all of its argument, so nothing is unread in what it gives back.
    native("%read", 1, 1, |_, a| Ok(a[0])),
];

fn place(rt: &Runtime, arguments: &[Word]) -> Res<usize> {
    let length = rt.heap.length(arguments[0], Class::Unread).unwrap_or(0);
    rt.index(arguments[1], length).map(|index| index + 1)
}
