//! Shortcuts for exact odds. While rolling, each declines, and the procedure that tried it goes die by die.

use crate::dice::arguments;
use crate::dice::change::Reading;
use crate::dice::handle::{self, View, is_pool, is_unrolled};
use crate::dice::inquiry::Inquiry;
use crate::dice::operate::read;
use crate::dice::table::{AtTable, Mode};
use crate::scheme::runtime::{Native, Res, Runtime, native};
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("%rolled", 1, 1, |rt, a| {
        if is_unrolled(&rt.heap, a[0]) { Inquiry::Rolled.ask(a[0]) } else { Ok(a[0]) }
    }),
    native("%support", 1, 1, |rt, a| ask_if(is_unrolled(&rt.heap, a[0]), Inquiry::Support, a[0])),
    native("%try", 1, 1, |rt, a| ask_if(is_exploring(rt), Inquiry::Harmless, a[0])),
    native("%unrolled-calls", 2, 2, |rt, a| {
        let count = arguments::count(rt, a[0])?;
        ask_if(is_exploring(rt) && count > 0, Inquiry::Calls { count, members: false }, a[1])
    }),
    native("%same-die?", 1, 1, |rt, a| ask_if(is_exploring(rt), Inquiry::SameDie, a[0])),
    native("%unrolled-member", 1, 1, |rt, a| {
        ask_if(is_exploring(rt), Inquiry::Calls { count: 1, members: true }, a[0])
    }),
    native("%unrolled-fold", 4, 4, |rt, a| fold(rt, a, false)),
    native("%unrolled-dice-fold", 4, 4, |rt, a| fold(rt, a, true)),
    native("%size", 1, 1, |rt, a| match handle::rolled(&rt.heap, a[0]) {
        Some(pool) => Ok(Word::count(pool.kept().count())),
        None => ask_if(is_unrolled(&rt.heap, a[0]), Inquiry::Size, a[0]),
    }),
    native("%whole-faces?", 1, 1, |_, a| Inquiry::IsWhole.ask(a[0])),
    native("%small-integer?", 1, 1, |rt, a| {
        let is_small = a[0].as_int().is_some_and(|n| n.abs() < 1 << 56);
        Ok(Word::bool(is_small || rt.heap.is_unread_number(a[0])))
    }),
    native("%listed", 1, 1, |rt, a| listed_or(rt, Inquiry::Listed, a[0])),
    native("%peel", 2, 2, |rt, a| {
        listed_or(rt, Inquiry::Peeled { upward: a[1] != Word::FALSE }, a[0])
    }),
    native("%relabelled", 2, 2, |rt, a| {
        let numbers = rt.items(a[1])?.into_iter().filter_map(Word::as_int);
        Inquiry::Relabelled(numbers.collect()).ask(a[0])
    }),
    native("%pooled", 1, 1, |rt, a| {
        // No variable holds a copy, so it stays as it is.
        let numbers = rt.items(a[0])?;
        Inquiry::Pooled.ask(rt.heap.list(&numbers))
    }),
    native("%ask-again", 2, 2, |rt, a| Inquiry::Again.ask(rt.heap.cons(a[0], a[1]))),
    native("%guess", 1, 1, |_, a| Inquiry::Guess.ask(a[0])),
    native("%wrong-guess", 2, 2, |rt, a| Inquiry::WrongGuess.ask(rt.heap.cons(a[0], a[1]))),
    native("%view-of-both", 2, 2, |rt, a| Ok(View::Joined.of(&mut rt.heap, a))),
    native("%joined?", 1, 1, |rt, a| {
        Ok(Word::bool(matches!(handle::view(&rt.heap, a[0]), Some((View::Joined, [_, _, ..])))))
    }),
    native("%settled", 1, 1, |_, a| Inquiry::SETTLE.ask(a[0])),
    native("%become!", 2, 2, |rt, a| Inquiry::Become.ask(rt.heap.cons(a[0], a[1]))),
    native("%unrolled?", 2, 2, |rt, a| Ok(Word::bool(any_unrolled(rt, a)))),
    native("%unrolled-cancel", 2, 2, |rt, a| {
        let view = View::Cancelled.of(&mut rt.heap, a);
        Inquiry::SETTLE.ask(handle::rewrap(&mut rt.heap, a[1], view))
    }),
];

fn is_exploring(rt: &mut Runtime) -> bool {
    rt.table().mode == Mode::Exploring
}

/// Whether these are all pools, and some are unrolled.
fn any_unrolled(rt: &Runtime, values: &[Word]) -> bool {
    values.iter().all(|&value| is_pool(&rt.heap, value))
        && values.iter().any(|&value| is_unrolled(&rt.heap, value))
}

fn fold(rt: &mut Runtime, arguments: &[Word], by_die: bool) -> Res {
    let (upward, pools) = (arguments[0] != Word::FALSE, rt.items(arguments[3])?);
    if !any_unrolled(rt, &pools) {
        return Ok(arguments[3]);
    }
    Inquiry::Fold { upward, by_die }.ask(rt.heap.list_onto(&arguments[1..3], arguments[3]))
}

fn listed_or(rt: &mut Runtime, inquiry: Inquiry, pool: Word) -> Res {
    if is_unrolled(&rt.heap, pool) { inquiry.ask(pool) } else { read(rt, &Reading::Faces, pool) }
}

fn ask_if(worthwhile: bool, inquiry: Inquiry, about: Word) -> Res {
    if worthwhile { inquiry.ask(about) } else { Ok(Word::FALSE) }
}
