//! Writing a roll in d20. Where the notation has two ways, this takes the one that Avrae reads too.

use crate::notation::ast::{Pick, Verb};
use crate::notation::sense::pool::{Pool, Reading, Source, Step, Test};
use crate::notation::sense::writer::{Level, Text, Writer, Writing, Written, bare_name};
use crate::notation::sense::{At, Sense};

pub(crate) static WRITING: Writing = Writing {
    variable: |name| bare_name(&super::RULES, name),
    apply: |out, _, name, operands| {
        let quotient = operands.first()?.applying("/").filter(|_| name == "floor")?;
        Some(out.infix(quotient, "//", [Level::Product, Level::Signed]))
    },
    read,
    label: Some(" ["),
    shows: false,
    spaces_after_variables: false,
};

/// A selector, whose number must be written out.
fn selector(test: &Test, are_whole: bool) -> Option<String> {
    let amount = test.amount.as_ref()?.folded();
    let step = |by| amount.plus(&Sense::int(by));
    let (sign, amount) = match test.pick {
        Pick::AtLeast if are_whole && amount.sure().is_whole => (">", step(-1)),
        Pick::AtMost if are_whole && amount.sure().is_whole => ("<", step(1)),
        Pick::Highest | Pick::Lowest => {
            return Some(format!(
                "{}{}",
                if test.pick == Pick::Highest { "h" } else { "l" },
                Writer::digits(&amount)?
            ));
        }
        Pick::Equal => ("", amount),
        pick => (pick.predicate(), amount),
    };
    let digits = Writer::digits(&amount)
        .or_else(|| Some(format!("-{}", Writer::digits(&amount.unsigned()?)?)))?;
    Some(format!("{sign}{digits}"))
}

fn modifiers(out: &Writer<'_>, pool: &Pool, at: usize, step: &Step) -> Written<String> {
    let word = match step.verb {
        _ if step.is_special || step.cap.is_some() || step.tests.is_empty() => {
            return Err(out.lacks_step(step, ""));
        }
        Verb::Keep => "k",
        Verb::Drop => "p",
        Verb::Reroll => "rr",
        Verb::RerollOnce => "ro",
        Verb::ExplodeOnce => "ra",
        Verb::Explode => "e",
        Verb::Minimum => "mi",
        Verb::Maximum => "ma",
        _ => return Err(out.lacks_step(step, "")),
    };
    let one = |test: &Test| match selector(test, pool.face(at).is_whole) {
        // After a bare `e`, a minus would subtract.
        Some(own) if word == "e" && own.starts_with('-') => Err(out.lacks_step(step, "")),
        Some(own) => Ok(format!("{word}{own}")),
        None if word == "e" && pool.is_top(test) => Ok(word.to_owned()),
        None => Err(out.lacks_step(step, ", since its modifiers take only written numbers")),
    };
    step.tests.iter().map(one).collect()
}

fn read(out: &mut Writer<'_>, reading: &Reading, pool: &Pool) -> Written {
    let all = pool.steps.len();
    match reading {
        Reading::Total | Reading::Dice => {}
        // The dice that pass are kept, and each is made 1.
        Reading::Count(hits, misses)
            if misses.is_empty() && pool.dice().is_some() && pool.size(all) != Some(1) =>
        {
            let step = |verb, tests| Step::new(verb, tests, At(pool.at.0));
            let bound = |verb| step(verb, vec![Test::new(Pick::Equal, Sense::int(1))]);
            let keep = step(Verb::Keep, hits.clone());
            modifiers(out, pool, all, &keep).map_err(|_| out.lacks_reading(reading, pool))?;
            let raise = (!pool.face(all).is_at_least(1)).then(|| bound(Verb::Minimum));
            let steps =
                pool.steps.iter().cloned().chain([keep]).chain(raise).chain([bound(Verb::Maximum)]);
            return read(out, &Reading::Total, &pool.with_steps(&steps.collect::<Vec<_>>()));
        }
        _ => return Err(out.lacks_reading(reading, pool)),
    }
    let is_tens = pool.dice().filter(|dice| {
        dice.listed().is_some_and(|faces| faces.into_iter().eq((0..100).step_by(10)))
    });
    let mut text = match (&pool.source, is_tens) {
        (Source::Members(members), _) => {
            format!("({}{})", out.list(members)?, if members.len() == 1 { "," } else { "" })
        }
        (Source::Call(call), _) => out.at(call, Level::Atom)?,
        (_, Some(dice)) => format!("{}d%", out.quantity(&dice.count)?),
        _ => out.dice(pool)?,
    };
    let mut last = None;
    for (at, step) in pool.steps.iter().enumerate() {
        // The same verb twice in a row would act once.
        let is_again =
            last == Some(step.verb) && !matches!(step.verb, Verb::Minimum | Verb::Maximum);
        let keep = pool.drop_as_keep(at).filter(|_| is_again && pool.size(at).is_some());
        if is_again && keep.is_none() {
            text = format!("({text})");
        }
        let step = keep.as_ref().unwrap_or(step);
        text += &modifiers(out, pool, at, step)?;
        last = Some(step.verb);
    }
    Ok(Text(text, Level::Dice))
}
