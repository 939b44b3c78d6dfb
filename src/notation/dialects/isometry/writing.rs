//! Writing a roll in Isometry's notation. No value there is negative or has a fraction, and each subtraction stops at 0.

use crate::notation::ast::{Pick, Verb};
use crate::notation::sense::bounds::Mode;
use crate::notation::sense::pool::{Pool, Reading, Step};
use crate::notation::sense::writer::{Level, Text, Writer, Writing, Written};
use crate::notation::sense::{Sense, apply};

pub(crate) static WRITING: Writing = Writing {
    variable: |name| {
        let text = if name.starts_with(['$', '@']) { name.to_owned() } else { format!("${name}") };
        (super::marker(&text) == Some(text.len())).then_some(text)
    },
    apply: |out, sense, name, operands| Some(procedure(out, sense, name, operands)),
    read,
    label: None,
    shows: false,
    spaces_after_variables: false,
};

/// Operands with an operator between them. Each operator has a level of its own here, so two kinds never meet without parentheses.
fn joined(out: &mut Writer<'_>, operands: &[Sense], symbol: &str, level: Level) -> Written {
    let within = if level == Level::Sum { Level::Product } else { Level::Dice };
    let each = operands.iter().map(|own| out.at(own, within));
    Ok(Text(each.collect::<Written<Vec<_>>>()?.join(symbol), level))
}

/// A sum, or 0 if that is more: all that is added, and then all that is taken off.
fn difference(out: &mut Writer<'_>, sum: &Sense) -> Written {
    let (mut added, mut taken) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> =
        sum.summands().iter().rev().map(|term| (term.clone(), true)).collect();
    while let Some((term, adds)) = pending.pop() {
        match (term.unsigned(), term.applying("+")) {
            (Some(size), _) => pending.push((size, !adds)),
            (_, Some(terms)) => pending.extend(terms.iter().rev().map(|own| (own.clone(), adds))),
            _ => if adds { &mut added } else { &mut taken }.push(term),
        }
    }
    added.extend(added.is_empty().then(|| Sense::int(0)));
    let Text(mut text, _) = joined(out, &added, "+", Level::Sum)?;
    for term in &taken {
        text += &format!("-{}", out.at(term, Level::Product)?);
    }
    Ok(Text(text, Level::Sum))
}

fn procedure(
    out: &mut Writer<'_>,
    sense: &Sense,
    name: &'static str,
    operands: &[Sense],
) -> Written {
    if !sense.sure().is_whole {
        return Err(out.fraction(sense));
    }
    if !sense.sure().is_natural() {
        return Err(out.never("go below 0, as this can", sense.span));
    }
    let (zero, one) = (&Sense::int(0), &Sense::int(1));
    let excess = |a: &Sense, b: &Sense| a.minus(b).with("max", &[zero]);
    let quotient = operands.first().and_then(|own| own.applying("/"));
    // Dividing by 0 gives 0 here, and is an error elsewhere.
    let divides = |all: &[Sense]| all[1].bounds(Mode::Usual).is_never_zero();
    let same = match (name, operands, quotient) {
        ("", ..) => return Ok(Text(Writer::digits(sense).unwrap_or_default(), Level::Atom)),
        ("+", ..) => return difference(out, sense),
        ("max", [sum, least] | [least, sum], _) if least.as_int() == Some(0) => {
            return difference(out, sum);
        }
        ("*", ..) => return joined(out, operands, "*", Level::Product),
        ("floor", _, Some(all)) if divides(all) => return joined(out, all, "/", Level::Product),
        ("quotient-or-zero", ..) => return joined(out, operands, "/", Level::Product),
        ("floor-mod" | "truncate-mod" | "remainder-or-zero", ..) => {
            return match name == "remainder-or-zero" || divides(operands) {
                true => joined(out, operands, "%", Level::Product),
                false => Err(out.never("fail on dividing by 0", sense.span)),
            };
        }
        ("ceiling", _, Some([a, b])) if !b.draws => {
            apply("/", vec![a.plus(&b.minus(one)), b.clone()], sense.span).with("floor", &[])
        }
        ("max", [x, bound] | [bound, x], _) if !bound.draws => excess(x, bound).plus(bound),
        ("min", [x, bound] | [bound, x], _) if !bound.draws => excess(bound, &excess(bound, x)),
        (">=", [a, b], _) => excess(one, &excess(b, a)),
        ("<=", [a, b], _) => excess(one, &excess(a, b)),
        _ => return Err(out.lacks_procedure(sense, name, operands)),
    };
    out.write(&same)
}

fn read(out: &mut Writer<'_>, reading: &Reading, pool: &Pool) -> Written {
    if *reading != Reading::Total {
        return Err(out.lacks_reading(reading, pool));
    }
    pool.dice().and_then(|dice| dice.size()).ok_or_else(|| out.lacks_source(pool))?;
    let keep = match &pool.steps[..] {
        [] => String::new(),
        [step] => {
            let keep = if step.verb == Verb::Keep && !step.is_special {
                Some(step.clone())
            } else {
                pool.drop_as_keep(0)
            };
            let (pick, n) =
                keep.as_ref().and_then(Step::ranked).ok_or_else(|| out.lacks_step(step, ""))?;
            format!("{}{}", if pick == Pick::Highest { '>' } else { '<' }, out.quantity(n)?)
        }
        [first, second, ..] => {
            return Err(if first.ranked().is_some() {
                out.lacks_step(second, " as well")
            } else {
                out.lacks_step(first, "")
            });
        }
    };
    Ok(Text(out.dice(pool)? + &keep, Level::Dice))
}
