//! Writing a roll in Roll20's notation, with only what Roll20 itself reads.

use crate::notation::ast::{Pick, Verb};
use crate::notation::sense::pool::{BelowZero, Pool, Reading, Source, Step, Test, fewest};
use crate::notation::sense::writer::{Level, Text, Writer, Writing, Written, rank_word};
use crate::notation::sense::{At, Is, Sense};

pub(crate) static WRITING: Writing = Writing {
    variable: |name| {
        (!name.contains(['{', '}']) && name.trim() == name).then(|| format!("@{{{name}}}"))
    },
    apply,
    read,
    label: Some("["),
    shows: true,
    spaces_after_variables: false,
};

fn apply(
    out: &mut Writer<'_>,
    sense: &Sense,
    name: &'static str,
    operands: &[Sense],
) -> Option<Written> {
    Some(match (name, operands) {
        ("min" | "max", _) => {
            let pick = if name == "max" { Pick::Highest } else { Pick::Lowest };
            let keep = Step::by_rank(Verb::Keep, pick, Sense::int(1), At(sense.span));
            read(
                out,
                &Reading::Total,
                &Pool::new(Source::Members(operands.to_vec()), sense.span).with_steps(&[keep]),
            )
        }
        ("pow", _) => {
            out.infix(operands, "**", [Level::Labelled; 2]).map(|own| Text(own.0, Level::Power))
        }
        (">=" | "<=" | "=", [total, target]) => compared(out, total, &name[..1], target),
        _ => return None,
    })
}

/// A group of one roll tests each of its dice, so any roll but a single die is made a number first.
fn compared(out: &mut Writer<'_>, total: &Sense, sign: &str, target: &Sense) -> Written {
    let rolls: Vec<_> = total
        .walk()
        .into_iter()
        .filter(|own| matches!(own.is, Is::Read(..) | Is::Call(..)))
        .collect();
    let is_one_die = match rolls[..] {
        [only] => {
            matches!(&only.is, Is::Read(Reading::Total, pool) if pool.dice().is_some() && pool.size(pool.steps.len()) == Some(1))
        }
        _ => false,
    };
    let text = out.at(total, Level::Loose)?;
    let roll = match is_one_die {
        true => text,
        false if total.draws => format!("[[{text}]]+d0"),
        false => format!("{text}+d0"),
    };
    Ok(Text(format!("{{{roll}}}{sign}{}", amount(out, target)?), Level::Dice))
}

/// A modifier's number.
fn amount(out: &mut Writer<'_>, sense: &Sense) -> Written<String> {
    let Text(text, level) = out.write(sense)?;
    let is_bare = level == Level::Atom && matches!(sense.is, Is::Number(_) | Is::Variable(_));
    Ok(if is_bare { text } else { format!("[[{text}]]") })
}

/// A test after a modifier's word. `equal` is the sign for a test of one face, if that needs one.
fn test(
    out: &mut Writer<'_>,
    test: &Test,
    are_whole: bool,
    equal: &str,
) -> Option<Written<String>> {
    let own = if are_whole { test.inclusive() } else { test.clone() };
    let negative = own.amount.as_ref()?.unsigned().as_ref().and_then(Writer::digits);
    let sign = match own.pick {
        Pick::AtLeast => ">",
        Pick::AtMost => "<",
        Pick::Equal => {
            if negative.is_some() {
                "="
            } else {
                equal
            }
        }
        _ => return None,
    };
    let number = negative
        .map(|size| Ok(format!("-{size}")))
        .or_else(|| Some(amount(out, own.amount.as_ref()?)))?;
    Some(number.map(|number| format!("{sign}{number}")))
}

/// Fails unless the steps are in Roll20's order: rerolls that hold for every die, then one explosion, and then keeps and drops.
fn check_order(out: &Writer<'_>, pool: &Pool) -> Written<()> {
    let stage = |step: &Step| match step.verb {
        Verb::Reroll => 0,
        Verb::RerollOnce => 1,
        _ if step.explodes() => 2,
        _ => 3,
    };
    let steps: Vec<_> = pool.steps.iter().filter(|step| !step.only_shows()).collect();
    for pair in steps.windows(2).filter(|pair| stage(pair[1]) < 3) {
        if stage(pair[0]) >= stage(pair[1]) {
            return Err(out.lacks_step(pair[1], " after the modifier before it"));
        }
        if !pair[0].is_special {
            return Err(out.lacks_step(pair[0], " and leave the dice of the next modifier alone"));
        }
    }
    Ok(())
}

fn source(out: &mut Writer<'_>, pool: &Pool) -> Written<String> {
    let only_chooses = pool.steps.iter().all(|step| step.ranked().is_some());
    Ok(match &pool.source {
        Source::Members(all) if all.len() > 1 && only_chooses => format!("{{{}}}", out.list(all)?),
        Source::Joined(all) if only_chooses => {
            format!("{{{}}}", out.infix(all, "+", [Level::Sum; 2])?.0)
        }
        Source::Call(call) => out.at(call, Level::Atom)?,
        Source::Dice(dice) if dice.size().is_some() || dice.is_fate() => {
            let (count, size) = out.count_and_size(dice, pool.at.0)?;
            // Without parentheses, a negative count subtracts.
            let may_subtract = dice.below_zero != BelowZero::RollsNone && count == dice.count;
            let is_bare = count.sure().is_natural() || may_subtract;
            let count = if is_bare { amount(out, &count)? } else { out.quantity(&count)? };
            format!("{count}d{}", size.map_or(Ok("F".to_owned()), |size| amount(out, &size))?)
        }
        _ => return Err(out.lacks_source(pool)),
    })
}

fn modifiers(out: &mut Writer<'_>, pool: &Pool, at: usize, is_counted: bool) -> Written<String> {
    let step = &pool.steps[at];
    let word = match (step.verb, step.ranked()) {
        _ if step.cap.is_some() || (step.is_special && !step.rerolls()) => {
            return Err(out.lacks_step(step, ""));
        }
        (verb, Some((pick, n))) => {
            return Ok(format!("{}{}", rank_word(verb, pick), amount(out, n)?));
        }
        (Verb::SortUp, _) => return Ok("sa".to_owned()),
        (Verb::SortDown, _) => return Ok("sd".to_owned()),
        (Verb::Reroll, _) => "r",
        (Verb::RerollOnce, _) => "ro",
        (Verb::Explode, _) => "!",
        (Verb::Compound, _) => "!!",
        (Verb::Penetrate, _) => "!p",
        (Verb::Crit, _) => "cs",
        (Verb::Fumble, _) => "cf",
        _ => return Err(out.lacks_step(step, "")),
    };
    // A target right after a bare `!` would be the explosion's.
    let may_be_bare = step.explodes()
        && !(is_counted && at + 1 == pool.steps.len())
        && pool.dice().is_some_and(|own| !own.is_fate());
    let mut text = String::new();
    for own in &step.tests {
        text += word;
        if !(may_be_bare && step.tests.len() == 1 && pool.is_top(own)) {
            text += &test(out, own, true, "").ok_or_else(|| out.lacks_step(step, ""))??;
        }
    }
    Ok(text)
}

fn read(out: &mut Writer<'_>, reading: &Reading, pool: &Pool) -> Written {
    let is_counted = !matches!(reading, Reading::Total | Reading::Dice);
    let (face, lacks) =
        (pool.face(pool.steps.len()), |out: &Writer<'_>| out.lacks_reading(reading, pool));
    let one = |out: &mut Writer<'_>, own: &Test, equal| {
        test(out, own, face.is_whole, equal).ok_or_else(|| lacks(out))?
    };
    let ending = match reading {
        _ if is_counted && matches!(pool.source, Source::Joined(_)) => return Err(lacks(out)),
        Reading::Total | Reading::Dice => String::new(),
        Reading::Count(hits, misses) => {
            let hits = if hits.len() == 1 { Some(hits.clone()) } else { fewest(hits, &[], &face) };
            let Some([hit]) = hits.as_deref() else { return Err(lacks(out)) };
            let mut text = one(out, hit, "=")?;
            for miss in misses {
                text += &format!("f{}", one(out, miss, "")?);
            }
            text
        }
        Reading::Matches(size, tests) => {
            let tests = tests.iter().map(|own| one(out, own, "=")).collect::<Written<String>>()?;
            format!("mt{}{tests}", amount(out, size)?)
        }
        _ => return Err(lacks(out)),
    };
    check_order(out, pool)?;
    let mut text = source(out, pool)?;
    for at in 0..pool.steps.len() {
        text += &modifiers(out, pool, at, is_counted)?;
    }
    Ok(Text(text + &ending, Level::Dice))
}
