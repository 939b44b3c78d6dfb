//! Writing a roll as one of Foundry's formulas.

use crate::notation::ast::{Pick, Verb};
use crate::notation::sense::bounds::{Bounds, Mode};
use crate::notation::sense::pool::{Pool, Reading, Source, Test, fewest};
use crate::notation::sense::writer::{Level, Text, Writer, Writing, Written, rank_word};
use crate::notation::sense::{Sense, is_comparison};

pub(crate) static WRITING: Writing = Writing {
    variable: |name| {
        let text = format!("@{name}");
        super::path(&text).is_some_and(|path| path.name == (1..text.len())).then_some(text)
    },
    apply: |out, _, name, operands| {
        (is_comparison(name) && name != "!=").then(|| compared(out, name, operands))
    },
    read,
    label: Some("["),
    shows: false,
    spaces_after_variables: true,
};

fn compared(out: &mut Writer<'_>, sign: &str, operands: &[Sense]) -> Written {
    Ok(Text(
        format!("{{{}}}cs{sign}{}", out.list(&operands[..1])?, amount(out, &operands[1], true)?),
        Level::Dice,
    ))
}

/// A modifier's number. A variable would run on into a modifier after it, so it is bare only if it `is_last`.
fn amount(out: &mut Writer<'_>, sense: &Sense, is_last: bool) -> Written<String> {
    let Text(text, level) = out.write(sense)?;
    let is_bare = Writer::digits(sense).is_some()
        || (level == Level::Atom
            && (text.starts_with(|c: char| c.is_ascii_digit())
                || (is_last && text.starts_with('@'))));
    Ok(if is_bare { text } else { format!("({text})") })
}

/// The one test that picks the same faces as several.
fn only(tests: &[Test], face: &Bounds) -> Option<Test> {
    let tests = if tests.len() == 1 { tests.to_vec() } else { fewest(tests, &[], face)? };
    <[Test; 1]>::try_from(tests).ok().map(|[own]| own).filter(|own| !own.is_by_rank())
}

/// A test after a modifier's word. `equal` is the sign for a test of one face, if that needs one.
fn test(out: &mut Writer<'_>, test: &Test, equal: &str, is_last: bool) -> Option<Written<String>> {
    let (number, sign) = (
        test.amount.as_ref()?,
        if test.pick == Pick::Equal { equal } else { test.pick.predicate() },
    );
    Some(match number.unsigned().as_ref().and_then(Writer::digits) {
        Some(size) => Ok(format!("{}-{size}", test.pick.predicate())),
        None => amount(out, number, is_last).map(|number| format!("{sign}{number}")),
    })
}

fn source(out: &mut Writer<'_>, pool: &Pool) -> Written<String> {
    let dice = match &pool.source {
        Source::Members(all)
            if !all.is_empty() && pool.steps.iter().all(|step| step.ranked().is_some()) =>
        {
            return Ok(format!("{{{}}}", out.list(all)?));
        }
        Source::Call(call) => return out.at(call, Level::Atom),
        Source::Dice(dice) => dice,
        _ => return Err(out.lacks_source(pool)),
    };
    let (count, size) = out.count_and_size(dice, pool.at.0)?;
    let sides = match size {
        Some(size) => amount(out, &size, false)?,
        None if dice.is_fate() => "f".to_owned(),
        None if dice.listed().is_some_and(|faces| faces == [0, 1]) => "c".to_owned(),
        None => return Err(out.lacks_source(pool)),
    };
    let count = amount(out, &count, false)?;
    Ok(format!("{count}d{sides}"))
}

fn modifier(out: &mut Writer<'_>, pool: &Pool, at: usize, is_last: bool) -> Written<String> {
    let mut step = pool.steps[at].clone();
    if let (Verb::Drop, false, Some((_, n))) = (step.verb, step.is_special, step.ranked())
        && !(n.sure().is_at_most(1) || n.sure().is_up_to(&pool.shape(at, Mode::Sure).0))
    {
        // With too few dice, Foundry would drop none.
        step = pool
            .drop_as_keep(at)
            .ok_or_else(|| out.lacks_step(&step, " where there may be fewer dice"))?;
    }
    let cap = if step.verb == Verb::ExplodeOnce { Some(Sense::int(1)) } else { step.cap.clone() };
    let word = match (step.verb, step.ranked()) {
        _ if step.is_special && step.verb != Verb::Drop => return Err(out.lacks_step(&step, "")),
        (verb, Some((pick, n))) => {
            return Ok(format!("{}{}", rank_word(verb, pick), amount(out, n, is_last)?));
        }
        (Verb::Reroll, _) => "rr",
        (Verb::RerollOnce, _) => "r",
        (Verb::Explode, _) => "x",
        (Verb::ExplodeEach | Verb::ExplodeOnce, _) => "xo",
        (Verb::Minimum, _) => "min",
        (Verb::Maximum, _) => "max",
        _ => return Err(out.lacks_step(&step, "")),
    };
    let own = only(&step.tests, &pool.face(at)).ok_or_else(|| out.lacks_step(&step, ""))?;
    let is_plain_die = pool.dice().is_some_and(|dice| dice.size().is_some());
    if step.explodes()
        && cap.is_none()
        && pool.is_top(&own)
        && is_plain_die
        && (is_last || own.amount.is_none())
    {
        return Ok(word.to_owned());
    }
    let cap = cap.map(|cap| amount(out, &cap, false)).transpose()?;
    let test = match step.verb {
        Verb::Minimum | Verb::Maximum => own.amount.map(|bound| amount(out, &bound, is_last)),
        _ => test(out, &own, if cap.is_some() { "=" } else { "" }, is_last),
    };
    Ok(format!(
        "{word}{}{}",
        cap.unwrap_or_default(),
        test.ok_or_else(|| out.lacks_step(&step, ""))??
    ))
}

/// A count. A die that is both a hit and a miss must count for nothing, but here it would be a miss.
fn count(
    out: &mut Writer<'_>,
    hits: &[Test],
    misses: &[Test],
    face: &Bounds,
) -> Option<Written<String>> {
    let (hit, misses) = match misses {
        [] => (only(hits, face)?, Vec::new()),
        _ => match (fewest(hits, misses, face)?, fewest(misses, hits, face)?) {
            (left, others) if fewest(hits, &[], face)? == left => {
                (only(hits, face)?, if misses.len() == 1 { misses.to_vec() } else { others })
            }
            (left, others) => (only(&left, face)?, others),
        },
    };
    let mut parts = vec![match hit.pick {
        Pick::Even => Ok("even".to_owned()),
        Pick::Odd => Ok("odd".to_owned()),
        _ => test(out, &hit, "=", misses.is_empty())?.map(|own| format!("cs{own}")),
    }];
    for miss in &misses {
        parts.push(test(out, miss, "=", false)?.map(|own| format!("df{own}")));
    }
    Some(parts.into_iter().collect())
}

fn read(out: &mut Writer<'_>, reading: &Reading, pool: &Pool) -> Written {
    let all = pool.steps.len();
    let ending = match reading {
        Reading::Total | Reading::Dice => Some(Ok(String::new())),
        Reading::Count(hits, misses) => count(out, hits, misses, &pool.face(all)),
        _ => None,
    };
    let ending = ending.ok_or_else(|| out.lacks_reading(reading, pool))??;
    let mut text = source(out, pool)?;
    for at in 0..all {
        text += &modifier(out, pool, at, at + 1 == all && ending.is_empty())?;
    }
    Ok(Text(text + &ending, Level::Dice))
}
