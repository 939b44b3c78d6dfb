//! Making, changing and reading pools.

use std::sync::Arc;

use crate::base::error::{Error, Remedy, Span};
use crate::base::sorting::Arrange;
use crate::dice::arguments::{self, Pick, bound, group_of, selector};
use crate::dice::change::{Change, Reading, Verb};
use crate::dice::hand::End;
use crate::dice::handle::{self, View, is_pool, rolled};
use crate::dice::inquiry::Inquiry;
use crate::dice::operate::{self, change, face_list, read, store};
use crate::dice::palette::{Palette, as_integer};
use crate::dice::pool::{Pool, Rerolls};
use crate::dice::selector::{Clause, Comparison, Selector};
use crate::dice::shape::{Origin, Shape};
use crate::dice::table::{AtTable, Mode};
use crate::scheme::runtime::{MANY, Native, Res, Runtime, Signal, native, rounding, taking};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;
use crate::scheme::variables::Need;
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("%roll", 2, 2, |rt, a| {
        let (count, shape) = arguments::dice(rt, a[0], a[1])?;
        operate::roll(rt, count, shape)
    }),
    native("%roll-text", 2, 2, roll_text),
    // A table's code is deferred under its name and the file that asks for it, and its dice under their text.
    native("%find-table", 2, 2, |rt, a| {
        Err(Box::new(Signal::Deferred(format!("{}\0{}", rt.text(a[0])?, rt.text(a[1])?))))
    }),
    native("%roll-in-table", 1, 1, |rt, a| Err(Box::new(Signal::Deferred(rt.text(a[0])?)))),
    native("%over-limit", 1, 1, over_limit),
    native("%count", 1, 1, |rt, a| {
        Ok(Word::count(arguments::count(rt, a[0])?.min(usize::MAX / 8)))
    }),
    native("%called", 2, 2, called),
    native("%caller", 1, 1, |rt, a| Ok(handle::unwrap(&rt.heap, a[0]).1.unwrap_or(Word::FALSE))),
    native("%supply", 2, 2, supply),
    native("%like", 2, 2, |rt, a| Ok(handle::rewrap(&mut rt.heap, a[0], a[1]))),
    taking("deal", &["n", "cards"], deal),
    taking("undealt", &["pool"], undealt),
    taking("total", &["x"], |rt, a| read(rt, &Reading::Total, a[0])),
    taking("faces", &["pool"], |rt, a| read(rt, &Reading::Faces, a[0])),
    native("pool?", 1, 1, |rt, a| Ok(Word::bool(is_pool(&rt.heap, a[0])))),
    rounding("result", |rt, a| operate::result(rt, a[0])),
    rounding("whole", |rt, a| operate::whole(rt, a[0])),
    native("group", 0, MANY, |rt, a| {
        let group = group_of(rt, a)?;
        Ok(rt.heap.foreign(Arc::new(group)))
    }),
    native("%fix-dice", 1, 1, |rt, a| {
        rt.table().fix_dice(if a[0] == Word::FALSE { End::Lowest } else { End::Highest });
        Ok(Word::UNSPECIFIED)
    }),
    native("answer", 1, 1, |rt, a| {
        let prompt = rt.text(a[0])?;
        Ok(rt.variable(&prompt, Need::Variable)?.unwrap_or(Word::FALSE))
    }),
    taking("highest", &["k"], |rt, a| picking(rt, Pick::Highest, a[0])),
    taking("lowest", &["k"], |rt, a| picking(rt, Pick::Lowest, a[0])),
    taking("above", &["n"], |rt, a| picking(rt, Pick::Compare(Comparison::Above), a[0])),
    taking("below", &["n"], |rt, a| picking(rt, Pick::Compare(Comparison::Below), a[0])),
    taking("at-least", &["n"], |rt, a| picking(rt, Pick::Compare(Comparison::AtLeast), a[0])),
    taking("at-most", &["n"], |rt, a| picking(rt, Pick::Compare(Comparison::AtMost), a[0])),
    native("top-face", 0, 0, |rt, _| clause(rt, Clause::TopFace)),
    native("any-of", 0, MANY, any_of),
    taking("keep-top", &["k", "pool"], |rt, a| by_rank(rt, Verb::Keep, Pick::Highest, a)),
    taking("keep-bottom", &["k", "pool"], |rt, a| by_rank(rt, Verb::Keep, Pick::Lowest, a)),
    taking("drop-top", &["k", "pool"], |rt, a| by_rank(rt, Verb::Drop, Pick::Highest, a)),
    taking("drop-bottom", &["k", "pool"], |rt, a| by_rank(rt, Verb::Drop, Pick::Lowest, a)),
    taking("clamp", &["low", "high", "pool"], |rt, a| {
        let clamp = Change::Clamp(bound(rt, a[0], i64::MIN)?, bound(rt, a[1], i64::MAX)?);
        change(rt, &clamp, a[2])
    }),
    taking("sort-up", &["pool"], |rt, a| change(rt, &Change::Sort { ascending: true }, a[0])),
    taking("sort-down", &["pool"], |rt, a| change(rt, &Change::Sort { ascending: false }, a[0])),
    native("%keep", 2, 2, |rt, a| select(rt, Verb::Keep, a)),
    native("%drop", 2, 2, |rt, a| select(rt, Verb::Drop, a)),
    native("%reroll", 2, 2, |rt, a| select(rt, Verb::Reroll, a)),
    native("%reroll-once", 2, 2, |rt, a| select(rt, Verb::RerollOnce, a)),
    native("%explode", 2, 2, |rt, a| select(rt, Verb::Explode, a)),
    native("%explode-once", 2, 2, |rt, a| select(rt, Verb::ExplodeOnce, a)),
    native("%compound", 2, 2, |rt, a| select(rt, Verb::Compound, a)),
    native("%penetrate", 2, 2, |rt, a| select(rt, Verb::Penetrate, a)),
    native("%crit-on", 2, 2, |rt, a| select(rt, Verb::CritOn, a)),
    native("%fail-on", 2, 2, |rt, a| select(rt, Verb::FailOn, a)),
    native("%with-rerolls", 3, 3, |rt, a| {
        let rerolls = Rerolls { always: selector(rt, a[0])?, once: selector(rt, a[1])? };
        change(rt, &Change::WithRerolls(Box::new(rerolls)), a[2])
    }),
    native("%score", 3, 3, |rt, a| {
        let score = Reading::Score(selector(rt, a[0])?, selector(rt, a[1])?);
        read(rt, &score, a[2])
    }),
    native("%places", 1, 1, places),
    native("%among", 1, 1, among),
    native("%new-faces", 1, 1, new_faces),
    native("%face-counts", 1, 1, face_counts),
    native("%join", 1, 1, |rt, a| join(rt, a[0], false)),
    native("%together", 1, 1, |rt, a| join(rt, a[0], true)),
    native("%split", 1, 1, split),
];

/// Exact odds follow even the rarest rolls, so they can meet a limit that rolling all but never does.
fn over_limit(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let error = Error::limit(rt.text(arguments[0])?);
    let is_solving = rt.table().mode == Mode::Exploring;
    Err(if is_solving { error.with_remedy(Remedy::Simulate) } else { error }.into())
}

/// Evaluates the same call with its operands written out, which the expander compiles in place.
fn roll_text(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let text = rt.text(arguments[0])?;
    rt.charge(text.len())?;
    let dialect = rt.heap.as_symbol(arguments[1]).cloned();
    let dialect = dialect
        .ok_or_else(|| rt.expected("the name of a dialect, such as 'pcgen", arguments[1]))?;
    let dialect = Syntax::list([Syntax::builtin("quote"), Syntax::symbol(&dialect)], Span::NONE);
    let call = [Syntax::builtin("%roll-text"), Syntax::string(&text), dialect];
    Err(Box::new(Signal::Eval(Syntax::list(call, Span::NONE))))
}

/// The pool of a procedure's results.
fn called(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let (palette, values) = Palette::encode(&arguments::faces(rt, arguments[1])?);
    let shape = Shape::special(palette, Origin::Called(None));
    let mut pool = Pool::showing(shape, values, Rerolls::default());
    if pool.shape.palette().is_some() {
        pool.dice.iter_mut().for_each(|die| die.place = die.value as u32);
    }
    let (table, count) = (rt.table(), pool.dice.len());
    if table.mode == Mode::Recorded {
        table.record.assign_calls(count, &mut pool, 0, 0);
    }
    table.enter(&mut pool);
    let pool = store(rt, pool)?;
    Ok(View::Called.of(&mut rt.heap, &[pool, arguments[0]]))
}

/// A procedure's pool, ready for one change that draws these further results.
fn supply(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let faces = arguments::faces(rt, arguments[0])?;
    let mut pool = rolled(&rt.heap, arguments[1])
        .cloned()
        .ok_or_else(|| rt.expected("a pool", arguments[1]))?;
    rt.afford(4 * pool.size())?;
    let coded =
        pool.shape.palette().is_some() || faces.iter().any(|face| as_integer(face).is_none());
    if coded && pool.rerolls() != Rerolls::default() {
        return Err(
            Error::value("`with-rerolls` needs a procedure that gives whole numbers").into()
        );
    }
    let palette =
        coded.then(|| Palette::new(pool.known_faces().into_iter().chain(faces.iter().cloned())));
    let code = |face: &Value| {
        palette.as_ref().map_or_else(|| as_integer(face).unwrap_or(0), |palette| palette.code(face))
    };
    pool.extra().supplied = Some(faces.iter().map(code).collect());
    pool.reshape(Shape::special(palette, Origin::Called(None)));
    let pool = rt.heap.foreign(Arc::new(pool));
    Ok(handle::rewrap(&mut rt.heap, arguments[1], pool))
}

fn deal(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let count = arguments::count(rt, arguments[0])?;
    let (palette, cards) = Palette::encode(&arguments::faces(rt, arguments[1])?);
    if count > cards.len() {
        let wanted = rt.heap.sketch(arguments[0]);
        return Err(
            Error::value(format!("cannot deal {wanted} from a deck of {}", cards.len())).into()
        );
    }
    operate::roll(
        rt,
        count,
        Shape::special(palette, Origin::Deck { cards: cards.into(), left: None }),
    )
}

fn undealt(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let pool = rolled(&rt.heap, arguments::pool(rt, arguments[0])?);
    let Some(Pool { shape, .. }) = pool.filter(|_| !rt.has_stand_ins) else {
        return Inquiry::Undealt.ask(arguments[0]);
    };
    let shape = shape.clone();
    let Some(Origin::Deck { left: Some(left), .. }) = shape.origin() else {
        return Err(operate::not_dealt().into());
    };
    rt.table().dealer.tell_twin_cards();
    face_list(rt, left, &shape)
}

fn clause(rt: &mut Runtime, clause: Clause) -> Res {
    Ok(rt.heap.foreign(Arc::new(Selector::from(clause))))
}

fn picking(rt: &mut Runtime, pick: Pick, operand: Word) -> Res {
    let selector = pick.selector(rt, operand)?;
    Ok(rt.heap.foreign(Arc::new(selector)))
}

fn any_of(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let parts =
        arguments.iter().map(|&argument| selector(rt, argument)).collect::<Res<Vec<_>>>()?;
    let all: Selector = parts.iter().flat_map(Selector::clauses).cloned().collect();
    Ok(rt.heap.foreign(Arc::new(all)))
}

fn places(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let words = rt.items(arguments[0])?.into_iter();
    let mut places = words.map(|place| rt.natural(place)).collect::<Res<Vec<_>>>()?;
    places.sort_unstable();
    places.dedup();
    clause(rt, Clause::Places(places.into()))
}

/// A selector for a list of whole faces.
fn among(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let faces = Palette::new(arguments::values(rt, arguments[0])?);
    let integers = faces.faces().iter().map(Value::as_i64).collect::<Option<_>>();
    clause(rt, integers.map_or_else(|| Clause::OneOf(faces.faces().into()), Clause::Among))
}

fn by_rank(rt: &mut Runtime, verb: Verb, pick: Pick, arguments: &[Word]) -> Res {
    let selector = pick.selector(rt, arguments[0])?;
    change(rt, &Change::Select(verb, selector), arguments[1])
}

fn select(rt: &mut Runtime, verb: Verb, arguments: &[Word]) -> Res {
    let selector = selector(rt, arguments[0])?;
    change(rt, &Change::Select(verb, selector), arguments[1])
}

/// The distinct faces that a new die of the pool could show, ascending.
fn new_faces(rt: &mut Runtime, arguments: &[Word]) -> Res {
    match rolled(&rt.heap, arguments::pool(rt, arguments[0])?).map(|pool| pool.shape.clone()) {
        Some(shape) => operate::new_faces(rt, &shape),
        None => Inquiry::NewFaces.ask(arguments[0]),
    }
}

/// For a list of lists of faces: each distinct face, ascending, with how often each list has it.
fn face_counts(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let lists = rt.items(arguments[0])?;
    let mut all = Vec::new();
    for (index, &list) in lists.iter().enumerate() {
        all.extend(arguments::values(rt, list)?.into_iter().map(|face| (face, index)));
    }
    rt.charge(all.len())?;
    all.arrange_by(Ord::cmp);
    all.chunk_by(|a, b| a.0 == b.0).rev().try_fold(Word::NIL, |rest, same| {
        rt.afford(16 * (lists.len() + 2))?;
        let mut row = vec![0; lists.len()];
        same.iter().for_each(|&(_, index)| row[index] += 1);
        let row: Vec<Word> = [same[0].0.import(&mut rt.heap)?]
            .into_iter()
            .chain(row.into_iter().map(Word::int))
            .collect();
        let row = rt.heap.list(&row);
        Ok(rt.heap.cons(row, rest))
    })
}

fn join(rt: &mut Runtime, list: Word, together: bool) -> Res {
    let words = rt.items(list)?.into_iter();
    let parts = words.map(|part| arguments::pool(rt, part)).collect::<Res<Vec<_>>>()?;
    let size = |&part: &Word| rolled(&rt.heap, part).map(Pool::size);
    let Some(size) = parts.iter().map(size).sum::<Option<usize>>() else {
        return Inquiry::SETTLE.ask(View::Joined.of(&mut rt.heap, &parts));
    };
    rt.afford(2 * size)?;
    let mut pools = Vec::new();
    for pool in parts.iter().filter_map(|&part| rolled(&rt.heap, part)) {
        // Only `together` tells a part's own parts from the others, so joins do not nest deeply.
        match pool.parts() {
            [_, ..] if !together => pools.extend(pool.leaves()),
            [_, ..] => pools.push(Pool::join(pool.leaves(), false)),
            [] => pools.push(pool.clone()),
        }
    }
    store(rt, Pool::join(pools, together))
}

fn split(rt: &mut Runtime, arguments: &[Word]) -> Res {
    let parts = match rolled(&rt.heap, arguments[0]) {
        Some(pool) if pool.is_together() => pool.split(),
        _ if is_pool(&rt.heap, arguments[0]) => return Ok(rt.heap.list(arguments)),
        _ => return Err(rt.expected("the joined pools, kept or dropped from", arguments[0])),
    };
    let parts = parts.into_iter().map(|part| store(rt, part)).collect::<Res<Vec<_>>>()?;
    Ok(rt.heap.list(&parts))
}
