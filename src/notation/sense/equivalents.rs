//! Other ways to say a thing, with exactly the same odds, for a dialect that has no words for it.
//!
//! Each is in simpler terms than what it replaces, so a run of them ends. Only what draws no dice is ever written twice.

use super::pool::{Dice, Faces, Pool, Reading, Source, Step, Test};
use super::{Is, Sense, apply};
use crate::base::error::Span;
use crate::notation::ast::{Pick, Verb};
use crate::number::Number;

/// The most dice that are written out one by one.
const SINGLY: i64 = 20;

pub(super) fn of(sense: &Sense) -> Option<Sense> {
    match &sense.is {
        Is::Apply(name, operands) => {
            arithmetic(name, operands).or_else(|| sense.constant().map(|_| sense.folded()))
        }
        Is::Read(Reading::Dice, _) => None,
        Is::Read(reading, pool) => {
            let is_empty =
                pool.size(pool.steps.len()) == Some(0) && !matches!(reading, Reading::Places(_));
            (is_empty
                && !pool.steps.iter().any(Step::may_fail)
                && pool.numbers().iter().all(|own| own.constant().is_some()))
            .then(|| Sense::int(0))
            .or_else(|| Some(with_simpler_steps(reading, pool)?.read(reading.clone(), sense.span)))
            .or_else(|| of_plain_dice(reading, pool, sense.span))
            .or_else(|| of_members(reading, pool, sense.span))
            .or_else(|| of_one_die(reading, pool, sense.span))
            .or_else(|| Some(singly(reading, pool)?.read(reading.clone(), sense.span)))
        }
        _ => None,
    }
}

/// 1 if it is not 0.
fn truth(x: &Sense) -> Sense {
    let bounds = x.sure();
    if bounds.is_whole && bounds.is_natural() && bounds.is_at_most(1) {
        x.clone()
    } else {
        x.with("!=", &[&Sense::int(0)])
    }
}

fn arithmetic(name: &'static str, operands: &[Sense]) -> Option<Sense> {
    let (zero, one) = (&Sense::int(0), &Sense::int(1));
    let are_natural = operands.iter().all(|own| own.sure().is_natural());
    let are_whole = operands.iter().all(|own| own.sure().is_whole);
    Some(match (name, operands) {
        ("math-trunc", [x]) if !x.draws => x.minus(&x.with("truncate-mod", &[one])),
        ("floor-mod", [a, b]) if are_natural => a.with("truncate-mod", &[b]),
        ("floor-mod", [a, b]) if !b.draws => {
            a.with("truncate-mod", &[b]).plus(b).with("truncate-mod", &[b])
        }
        ("truncate-mod", [a, b]) if are_natural => a.with("floor-mod", &[b]),
        ("truncate-mod", [a, b]) if !a.draws => a
            .with("math-sign", &[])
            .with("*", &[&a.with("abs", &[]).with("floor-mod", &[&b.with("abs", &[]).folded()])]),
        ("remainder-or-zero", [a, b]) if are_natural && are_whole => {
            a.with("truncate-mod", &[&b.with("max", &[one]).folded()])
        }
        ("quotient-or-zero", [a, b]) if are_natural && are_whole && !b.draws => {
            let quotient = a.with("/", &[&b.with("max", &[one]).folded()]).with("floor", &[]);
            quotient.with("*", &[&b.with("min", &[one]).folded()])
        }
        ("math-sqrt", [x]) => {
            x.with("pow", &[&Sense::new(Is::Number(Number::fraction(1, 2)), Span::NONE)])
        }
        ("math-clamp", [x, low, high]) => x.with("max", &[low]).with("min", &[high]),
        ("math-sign", [x]) if are_whole => x.with("math-clamp", &[&Sense::int(-1), one]).folded(),
        ("math-sign", [x]) if !x.draws => x.with(">", &[zero]).minus(&x.with("<", &[zero])),
        ("abs", [x]) if are_natural => x.clone(),
        (">", [a, b]) if are_whole => a.with(">=", &[&b.plus(one)]),
        ("<", [a, b]) if are_whole => a.with("<=", &[&b.minus(one)]),
        (">" | "<" | "!=", [a, b]) => one.minus(&a.with(name, &[b]).opposite()),
        ("both-nonzero", [a, b]) => truth(a).with("*", &[&truth(b)]),
        ("either-nonzero", [a, b]) => truth(a).with("max", &[&truth(b)]),
        // Both sides are then rolled.
        ("if", [test, yes, no]) if !yes.may_fail && !no.may_fail => {
            match (test.draws, yes.draws, no.draws) {
                (_, _, false) => no.plus(&test.with("*", &[&yes.minus(no)])),
                (_, false, _) => yes.plus(&test.opposite().with("*", &[&no.minus(yes)])),
                (false, ..) => test.with("*", &[yes]).plus(&test.opposite().with("*", &[no])),
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// The pool with one of its steps put in more common terms.
fn with_simpler_steps(reading: &Reading, pool: &Pool) -> Option<Pool> {
    let simpler = |(at, step): (usize, &Step)| {
        let (as_verb, later) = (
            |verb| Step { verb, cap: None, is_special: false, ..step.clone() },
            &pool.steps[at + 1..],
        );
        let (size, ends_total) =
            (pool.shape(at, super::Mode::Sure).0, later.is_empty() && *reading == Reading::Total);
        let (cap, mut taken) = (step.cap.as_ref().and_then(Sense::as_int), 1);
        let is_steady = step.tests.iter().all(|own| own.amount.iter().all(|amount| !amount.draws));
        let steps = match step.verb {
            Verb::Compound if ends_total => vec![as_verb(Verb::Explode)],
            // Each die that explodes on its top face adds one that counts for 1 less.
            Verb::Penetrate
                if ends_total && at == 0 && step.tests.iter().all(|own| pool.is_top(own)) =>
            {
                let bound = Test::new(
                    Pick::Equal,
                    pool.dice()?.size().and(pool.top())?.plus(&Sense::int(-1)),
                );
                vec![as_verb(Verb::Explode), Step::new(Verb::Maximum, vec![bound], step.at)]
            }
            // A die that is rerolled once goes on being rerolled by the other test.
            Verb::Reroll if step.is_special && is_steady && !later.iter().any(Step::explodes) => {
                let once =
                    later.first().filter(|own| own.is_special && own.verb == Verb::RerollOnce)?;
                taken = 2;
                vec![
                    as_verb(Verb::Reroll),
                    Step { is_special: false, ..once.clone() },
                    as_verb(Verb::Reroll),
                ]
            }
            Verb::ExplodeEach if step.cap.is_none() && size.is_at_most(1) => {
                vec![as_verb(Verb::ExplodeOnce)]
            }
            Verb::Explode | Verb::ExplodeEach if cap == Some(1) => vec![as_verb(Verb::ExplodeOnce)],
            Verb::RerollOnce if cap.is_some_and(|cap| size.is_at_most(cap)) => {
                vec![as_verb(Verb::RerollOnce)]
            }
            Verb::Drop
                if step.is_special
                    && size.is_at_most(step.ranked()?.1.as_int()?.saturating_sub(1)) =>
            {
                Vec::new()
            }
            Verb::KeepPlaces => {
                let places = pool.with_steps(&pool.steps[..=at]).places(at)?;
                let (first, last) = (*places.first()?, *places.last()?);
                let by_rank = |pick, n| Step::by_rank(Verb::Keep, pick, Sense::int(n), step.at);
                let steps = [
                    (last < pool.size(at)?).then(|| by_rank(Pick::Lowest, last)),
                    (first > 1).then(|| by_rank(Pick::Highest, last - first + 1)),
                ];
                (last - first + 1 == places.len() as i64)
                    .then_some(steps)?
                    .into_iter()
                    .flatten()
                    .collect()
            }
            _ => return None,
        };
        Some(pool.with_steps(&[&pool.steps[..at], &steps, &pool.steps[at + taken..]].concat()))
    };
    pool.steps.iter().enumerate().find_map(simpler)
}

/// Dice whose faces go up in even steps, as ordinary dice.
fn of_plain_dice(reading: &Reading, pool: &Pool, span: Span) -> Option<Sense> {
    let dice = pool.dice().filter(|_| {
        *reading == Reading::Total && pool.steps.iter().all(|step| step.ranked().is_some())
    })?;
    let faces =
        dice.listed().filter(|faces| faces.iter().all(|face| face.unsigned_abs() < 1 << 30))?;
    let gap = faces.get(1).map_or(1, |second| second - faces[0]);
    let as_rolled = (pool.steps.is_empty() && !dice.count.draws).then(|| dice.count.clone());
    let kept = pool.size(pool.steps.len()).map(Sense::int).or(as_rolled)?;
    let plain = Dice { faces: Faces::Size(Sense::int(faces.len() as i64), false), ..dice.clone() };
    let total = Pool { source: Source::Dice(plain), ..pool.clone() }.read(Reading::Total, span);
    let scaled = if gap == 1 { total } else { total.with("*", &[&Sense::int(gap)]) };
    let shift = faces.first()? - gap;
    let offset =
        if shift.abs() == 1 { kept } else { kept.with("*", &[&Sense::int(shift.abs())]) }.folded();
    (gap > 0 && faces.windows(2).all(|pair| pair[1] - pair[0] == gap))
        .then(|| if shift < 0 { scaled.minus(&offset) } else { scaled.plus(&offset) })
}

/// What one die or member counts for, if that needs it only once.
fn worth(reading: &Reading, die: &Sense) -> Option<Sense> {
    match reading {
        Reading::Total => Some(die.clone()),
        Reading::Count(hits, misses) => {
            let ([hit], []) = (&hits[..], &misses[..]) else { return None };
            let parity = || die.with("floor-mod", &[&Sense::int(2)]);
            match (hit.pick, &hit.amount) {
                (Pick::Odd, _) if die.sure().is_whole => Some(parity()),
                (Pick::Even, _) if die.sure().is_whole => Some(Sense::int(1).minus(&parity())),
                (pick, Some(amount)) if !hit.is_by_rank() => {
                    Some(die.with(pick.predicate(), &[amount]))
                }
                _ => None,
            }
        }
        Reading::Each(worth) => {
            let uses = worth.walk().iter().filter(|own| own.is == Is::Die).count();
            (uses == 1).then(|| with_die(worth, die))?
        }
        _ => None,
    }
}

fn with_die(sense: &Sense, die: &Sense) -> Option<Sense> {
    Some(match &sense.is {
        Is::Die => die.clone(),
        Is::Labelled(label, inner) => {
            Sense::new(Is::Labelled(label.clone(), with_die(inner, die)?), sense.span)
        }
        Is::Apply(name, operands) => apply(
            name,
            operands.iter().map(|own| with_die(own, die)).collect::<Option<_>>()?,
            sense.span,
        ),
        _ if sense.walk().iter().any(|own| own.is == Is::Die) => return None,
        _ => sense.clone(),
    })
}

/// The totals of some rolls, as arithmetic on them.
fn of_members(reading: &Reading, pool: &Pool, span: Span) -> Option<Sense> {
    let Source::Members(members) = &pool.source else { return None };
    let places = pool.places(0)?;
    let kept = match places[..] {
        _ if places.len() == members.len() => members.clone(),
        [1] => vec![apply("min", members.clone(), span)],
        [place] if place == members.len() as i64 => vec![apply("max", members.clone(), span)],
        _ => return None,
    };
    let is_repeatable = kept.len() == 1 || reading.numbers().iter().all(|own| !own.draws);
    let terms = kept.iter().map(|member| worth(reading, member).filter(|_| is_repeatable));
    Some(apply("+", terms.collect::<Option<_>>()?, span))
}

/// A pool that ends with one die, as arithmetic on its total.
fn of_one_die(reading: &Reading, pool: &Pool, span: Span) -> Option<Sense> {
    if pool.size(pool.steps.len())? != 1 {
        return None;
    }
    if *reading != Reading::Total {
        return worth(reading, &pool.clone().read(Reading::Total, span));
    }
    // A bound does not change which die is the highest.
    let at = pool.steps.iter().rposition(|step| step.ranked().is_none())?;
    let name = [(Verb::Minimum, "max"), (Verb::Maximum, "min")]
        .into_iter()
        .find(|(verb, _)| *verb == pool.steps[at].verb)?
        .1;
    let bound = pool.steps[at].tests.first()?.amount.as_ref().filter(|own| own.sure().is_whole)?;
    let rest = pool.with_steps(&[&pool.steps[..at], &pool.steps[at + 1..]].concat());
    Some(rest.read(Reading::Total, span).with(name, &[bound]))
}

/// A pool as the totals of its single dice, each with the steps that it takes by itself.
fn singly(reading: &Reading, pool: &Pool) -> Option<Pool> {
    let is_own = |step: &&Step| {
        let is_per_die =
            step.rerolls() || matches!(step.verb, Verb::Compound | Verb::Minimum | Verb::Maximum);
        let is_steady =
            |test: &Test| !test.is_by_rank() && test.amount.as_ref().is_some_and(|own| !own.draws);
        is_per_die && step.cap.is_none() && step.tests.iter().all(is_steady)
    };
    let (own, shared) = pool.steps.split_at(pool.steps.iter().take_while(is_own).count());
    let members = match &pool.source {
        Source::Dice(dice) => {
            let count = pool
                .size(0)
                .filter(|count| (1..=SINGLY).contains(count) && dice.count.constant().is_some())?;
            let one = match &dice.faces {
                Faces::Rolled(roll) if own.is_empty() => roll.clone(),
                Faces::Size(size, _) if size.draws => return None,
                _ if count == 1 && shared.is_empty() && *reading == Reading::Total => return None,
                _ => {
                    let source = Source::Dice(Dice { count: Sense::int(1), ..dice.clone() });
                    Pool { source, ..pool.with_steps(own) }.read(Reading::Total, pool.at.0)
                }
            };
            vec![one; count as usize]
        }
        Source::Joined(pools) if own.is_empty() => {
            let members = |own: &Sense| {
                let Is::Read(_, part) = &own.bare().is else { return None };
                let single = singly(&Reading::Dice, part).filter(|own| own.steps.is_empty())?;
                if let Source::Members(all) = single.source { Some(all) } else { None }
            };
            pools.iter().map(members).collect::<Option<Vec<_>>>()?.concat()
        }
        _ => return None,
    };
    let only_chooses =
        shared.iter().all(|step| matches!(step.verb, Verb::Keep | Verb::Drop | Verb::KeepPlaces));
    only_chooses.then(|| Pool { source: Source::Members(members), ..pool.with_steps(shared) })
}
