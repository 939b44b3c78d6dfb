//! Writing a roll in PCGen's notation: compactly if it has only written numbers, and otherwise as a formula.

use crate::notation::ast::{Pick, Verb};
use crate::notation::sense::Sense;
use crate::notation::sense::bounds::Mode;
use crate::notation::sense::pool::{Faces, Pool, Reading, Step, Test, fewest};
use crate::notation::sense::writer::{Level, Text, Writer, Writing, Written, bare_name};

pub(crate) static WRITING: Writing = Writing {
    variable: |name| {
        bare_name(&super::RULES, name)
            .or_else(|| (!name.contains('"')).then(|| format!("var(\"{name}\")")))
    },
    apply,
    read,
    label: None,
    shows: false,
    spaces_after_variables: false,
};

fn apply(
    out: &mut Writer<'_>,
    _: &Sense,
    name: &'static str,
    operands: &[Sense],
) -> Option<Written> {
    let loosely = |text: Text| Text(text.0, Level::Loose);
    Some(match name {
        // A `/` right after dice would keep some of them.
        "/" if operands[0].draws => out
            .infix(operands, "/", [Level::Atom, Level::Signed])
            .map(|own| Text(own.0, Level::Product)),
        "pow" => out.infix(operands, "^", [Level::Atom; 2]).map(|own| Text(own.0, Level::Power)),
        "if" => out.list(operands).map(|all| Text(format!("if({all})"), Level::Atom)),
        "both-nonzero" => out.infix(operands, "&&", [Level::Comparison; 2]).map(loosely),
        "either-nonzero" => out.infix(operands, "||", [Level::Comparison; 2]).map(loosely),
        _ => return None,
    })
}

/// A reroll of the lowest faces, the highest or both.
fn rerolls(pool: &Pool, step: &Step) -> Option<String> {
    let face = pool.face(0);
    let one = |test: &Test| {
        let n = test.amount.as_ref()?.as_int()?;
        let (word, bound) = match test.pick {
            Pick::AtMost => ('m', n + 1),
            Pick::AtLeast => ('M', n - 1),
            _ if face.is_at_least(n) => ('m', n + 1),
            _ if face.is_at_most(n) => ('M', n - 1),
            _ => return None,
        };
        (bound >= 0).then(|| format!("{word}{bound}"))
    };
    fewest(&step.tests, &[], &face)?.iter().map(one).collect()
}

/// The keep of these places among so many dice.
fn places(kept: &[i64], size: i64) -> String {
    let count = kept.len() as i64;
    match kept.first().zip(kept.last()) {
        _ if count == size => String::new(),
        Some((_, &last)) if last == count => format!("\\{count}"),
        Some((&first, _)) if first != size - count + 1 => {
            format!("|{}", kept.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
        }
        _ => format!("/{count}"),
    }
}

fn read(out: &mut Writer<'_>, reading: &Reading, pool: &Pool) -> Written {
    if !matches!(reading, Reading::Total | Reading::Dice) {
        return Err(out.lacks_reading(reading, pool));
    }
    let dice = pool.dice().ok_or_else(|| out.lacks_source(pool))?;
    let reroll = pool
        .steps
        .first()
        .filter(|step| step.verb == Verb::Reroll && step.cap.is_none() && !step.is_special);
    let rerolled = reroll
        .map(|step| rerolls(pool, step).ok_or_else(|| out.lacks_step(step, "")))
        .transpose()?
        .unwrap_or_default();
    let from = usize::from(reroll.is_some());
    let kept = match (&pool.steps[from..], pool.places(from).zip(pool.size(from))) {
        ([], _) => String::new(),
        (_, Some((kept, size))) => places(&kept, size),
        ([step], _) if step.ranked().is_some() => {
            let keep =
                if step.verb == Verb::Keep { Some(step.clone()) } else { pool.drop_as_keep(from) };
            let (pick, n) =
                keep.as_ref().and_then(Step::ranked).ok_or_else(|| out.lacks_step(step, ""))?;
            let fits = |mode| step.is_special || n.bounds(mode).is_up_to(&pool.shape(from, mode).0);
            match (Writer::digits(n), pick, dice.size()) {
                (Some(n), Pick::Highest, _) if fits(Mode::Sure) => format!("/{n}"),
                (Some(n), Pick::Lowest, _) if fits(Mode::Usual) => format!("\\{n}"),
                // It is an error to keep more dice than there are.
                (_, Pick::Highest, Some(size))
                    if reroll.is_none() && !dice.count.draws && n.sure().is_whole =>
                {
                    out.count_and_size(dice, pool.at.0)?;
                    let top = if fits(Mode::Sure) || step.verb == Verb::Drop {
                        n.clone()
                    } else {
                        n.with("min", &[&dice.count])
                    };
                    let (dice, top) =
                        (out.list(&[dice.count.clone(), size.clone()])?, out.list(&[top])?);
                    return Ok(Text(format!("roll({dice}, top({top}))"), Level::Atom));
                }
                _ => return Err(out.lacks_step(step, " where there may be fewer dice")),
            }
        }
        (steps, _) => {
            let unknown = steps.iter().find(|step| step.ranked().is_none());
            return Err(out.lacks_step(unknown.unwrap_or(&steps[steps.len() - 1]), ""));
        }
    };
    let text = match &dice.faces {
        Faces::Listed(faces) if !dice.is_fate() => {
            let count = out.count_and_size(dice, pool.at.0)?.0;
            format!("{}d[{}]", out.quantity(&count)?, out.list(faces)?.replace(", ", ","))
        }
        _ => out.dice(pool)?,
    };
    Ok(Text(text + &kept + &rerolled, Level::Dice))
}
