//! Foundry's modifiers run in the order written, and those that count say what each die is worth at the end.

use crate::base::error::{Error, Result, Span};
use crate::base::text::excerpt;
use crate::notation::ast::Pick::{Above, AtLeast, AtMost, Below, Even, Highest, Odd};
use crate::notation::ast::{Ast, Id, Kind, Modifier, Verb};
use crate::notation::lowering::meaning::{Test, View};
use crate::notation::lowering::{DIE, Forms, Lower, Lowering, POOL, Step, Steps, TERMS};

fn is_count(modifier: &Modifier) -> bool {
    matches!(
        modifier.head.verb,
        Verb::Success | Verb::Failure | Verb::CountFailures | Verb::SubtractFailures | Verb::Margin
    )
}

pub(super) fn is_number(view: View<'_>, id: Id) -> bool {
    view.ast.modifiers(id).1.iter().any(is_count)
}

pub(in crate::notation) struct Foundry;

impl<F: Forms> Lower<F> for Foundry {
    fn steps(
        &self,
        lowering: &mut Lowering<'_, F>,
        base: Id,
        modifiers: &[Modifier],
    ) -> Result<Steps<F>> {
        let ast = lowering.ast;
        // How many dice are sure to be kept so far.
        let mut least = match &ast[base].kind {
            Kind::Dice(count, _) => count.map_or(Some(1), |count| ast.literal(count)),
            Kind::Group(items) => Some(items.len() as i64),
            _ => None,
        };
        let mut steps = Steps::<F>::new();
        for modifier in modifiers {
            let (verb, span) = (modifier.head.verb, lowering.ast.span_of(modifier));
            let amount = modifier.amount.map_or(Some(1), |amount| ast.literal(amount));
            least = match verb {
                Verb::Keep => least.min(amount),
                Verb::Drop => least
                    .zip(amount)
                    .and_then(|(least, amount)| least.checked_sub(amount))
                    .filter(|&left| left >= 0),
                _ => least,
            };
            steps.push(match (verb, modifier.cap) {
                (Verb::Drop, _) if least.is_none() => {
                    let end = lowering.forms.builtin(if modifier.head.pick == Highest {
                        "highest"
                    } else {
                        "lowest"
                    });
                    Step::new("drop-if-enough", [end, lowering.amount(base, modifier)?], span)
                }
                (_, Some(cap)) => {
                    let name = match verb {
                        Verb::RerollOnce => "reroll-each",
                        Verb::Reroll => "reroll-up-to",
                        Verb::ExplodeEach => "explode-each",
                        _ => "explode-up-to",
                    };
                    Step::new(
                        name,
                        [lowering.quantity(cap)?, lowering.selector(base, &[*modifier])?],
                        span,
                    )
                }
                _ => lowering.step(base, &[*modifier])?,
            });
        }
        Ok(steps)
    }

    fn number(&self, lowering: &mut Lowering<'_, F>, id: Id) -> Option<Result<F::Form>> {
        is_number(lowering.view(), id)
            .then(|| counted(lowering, id).map(|form| lowering.shown(form, id)))
    }

    fn pool(&self, _: &mut Lowering<'_, F>, _: Id) -> Option<Result<F::Form>> {
        None
    }
}

/// A run of modifiers that counts, or that takes a margin.
fn counted<F: Forms>(lowering: &mut Lowering<'_, F>, id: Id) -> Result<F::Form> {
    let (view, span) = (lowering.view(), lowering.ast[id].span);
    let (base, modifiers) = view.ast.modifiers(id);
    let clamps = |modifier: &&Modifier| matches!(modifier.head.verb, Verb::Minimum | Verb::Maximum);
    let from_count = modifiers
        .iter()
        .skip_while(|modifier| !is_count(modifier) || modifier.head.verb == Verb::Margin);
    if let Some(clamp) = { from_count }.find(clamps) {
        return Err(Error::syntax(
            "these dice are counted already, so a bound has no clear meaning",
            lowering.ast.span_of(clamp),
        )
        .with_hint("put the bound first, as in 4d6min2cs>4"));
    }
    let tests = view.tests(&modifiers);
    let (others, later) = around_tests(lowering, &modifiers, &tests)?;
    let pool = lowering.modified(base, &others, span)?.0;
    let total = match later[..] {
        [] => tested(lowering, pool, base, &tests, span)?,
        _ => with_later_dice(lowering, pool, base, (&tests, &later), span)?,
    };
    let mut margins = modifiers.iter().filter(|modifier| modifier.head.verb == Verb::Margin);
    let Some(margin) = margins.next() else { return Ok(total) };
    if let Some(second) = margins.next() {
        return Err(Error::syntax(
            "a roll has one margin of success",
            lowering.ast.span_of(second),
        ));
    }
    let target = lowering.amount(base, margin)?;
    lowering.fractional = true;
    Ok(match (matches!(margin.head.pick, Below | AtMost), lowering.any_draws(&[*margin])) {
        (false, _) => lowering.call("-", [total, target], span),
        (true, false) => lowering.call("-", [target, total], span),
        // The dice come before their target.
        (true, true) => lowering.call("-", [lowering.call("-", [total, target], span)], span),
    })
}

/// A warning for each run of modifiers that draws dice after it has counted, with the order that counts them.
pub(super) fn uncounted_dice(ast: &Ast, text: &str) -> Vec<Error> {
    let inner: Vec<Id> = ast
        .nodes
        .iter()
        .filter_map(
            |node| if let Kind::Modified(inner, _) = node.kind { Some(inner) } else { None },
        )
        .collect();
    let warning = |id: Id| {
        let modifiers = ast.modifiers(id).1;
        let first = first_untested(&modifiers, &ast.view().tests(&modifiers))?;
        let written =
            |modifier: &Modifier| text.get(ast.span_of(modifier).range()).unwrap_or_default();
        let (counts, others): (Vec<_>, Vec<_>) = modifiers.iter().partition(|own| is_count(own));
        let dice = text.get(ast[id].span.start as usize..modifiers[0].head.span.start as usize)?;
        let mended: String =
            [dice].into_iter().chain(others.into_iter().chain(counts).map(written)).collect();
        let message =
            "the dice that this draws come after the count, so their faces are added to it";
        Some(
            Error::syntax(message, ast.span_of(&modifiers[first]))
                .with_hint(format!("to count them too, write {}", excerpt(&mended))),
        )
    };
    let is_whole_run = |id: &Id| matches!(ast[*id].kind, Kind::Modified(..)) && !inner.contains(id);
    ast.ids().filter(is_whole_run).filter_map(warning).collect()
}

/// The place of the first modifier that draws dice which no test sees.
fn first_untested(modifiers: &[Modifier], tests: &[Test]) -> Option<usize> {
    let first_test = tests.iter().map(|test| test.modifier.head.span.start).min()?;
    modifiers.iter().position(|modifier| {
        (rerolls(modifier) || explodes(modifier)) && modifier.head.span.start > first_test
    })
}

/// The modifiers that the tests see the effect of, and those after them that draw dice which no test sees.
fn around_tests<F: Forms>(
    lowering: &Lowering<'_, F>,
    modifiers: &[Modifier],
    tests: &[Test],
) -> Result<(Vec<Modifier>, Vec<Modifier>)> {
    let (before, after) =
        modifiers.split_at(first_untested(modifiers, tests).unwrap_or(modifiers.len()));
    let later = after.iter().filter(|modifier| modifier.head.verb != Verb::Margin);
    let is_clear = |modifier: &Modifier| {
        let is_plain = modifier.cap.is_none() && !lowering.any_draws(&[*modifier]);
        explodes(modifier) || (rerolls(modifier) && is_plain)
    };
    if let Some(unclear) = later.clone().find(|modifier| !is_clear(modifier)) {
        let message = "only some of these dice would be counted, so this has no clear meaning";
        return Err(Error::syntax(message, lowering.ast.span_of(unclear))
            .with_hint("put the count last, as in 5d10x10cs>=8"));
    }
    let others = before.iter().filter(|modifier| !is_count(modifier));
    Ok((others.copied().collect(), later.copied().collect()))
}

fn rerolls(modifier: &Modifier) -> bool {
    matches!(modifier.head.verb, Verb::Reroll | Verb::RerollOnce)
}

fn explodes(modifier: &Modifier) -> bool {
    matches!(modifier.head.verb, Verb::Explode | Verb::ExplodeEach)
}

/// What the tested dice count for, unless they are rerolled, and the faces of the dice that come later.
fn with_later_dice<F: Forms>(
    lowering: &mut Lowering<'_, F>,
    pool: F::Form,
    base: Id,
    (tests, later): (&[Test], &[Modifier]),
    span: Span,
) -> Result<F::Form> {
    let forms = lowering.forms;
    let steps = Foundry.steps(lowering, base, later)?;
    let all =
        lowering.pipeline(forms.builtin(POOL), steps.into_iter(), lowering.any_draws(later), span);
    let mut old = forms.builtin(POOL);
    for modifier in later.iter().filter(|modifier| rerolls(modifier)) {
        let rerolled = lowering.selector(base, &[*modifier])?;
        old = lowering.call("drop", [rerolled, old], span);
    }
    let totals = [all, old.clone()].map(|pool| lowering.call("total", [pool], span));
    let terms = [lowering.call("-", totals, span), tested(lowering, old, base, tests, span)?];
    Ok(lowering.let_star([(POOL, pool)], lowering.call("+", terms, span), span))
}

/// The sum of what the dice of a pool count for.
fn tested<F: Forms>(
    lowering: &mut Lowering<'_, F>,
    pool: F::Form,
    base: Id,
    tests: &[Test],
    span: Span,
) -> Result<F::Form> {
    let view = lowering.view();
    Ok(match *tests {
        [] => lowering.call("total", [pool], span),
        // Failures count for -1 where they are marked, and `cf` counts each for 1.
        [only] if only.verb == Verb::CountFailures && lowering.forms.is_for_breakdown() => {
            let score = lowering.counted(pool, base, &[], &[only.modifier], span)?;
            lowering.call("-", [score], span)
        }
        [only] if matches!(only.verb, Verb::Success | Verb::CountFailures) => {
            lowering.counted(pool, base, &[only.modifier], &[], span)?
        }
        [hit, miss]
            if (hit.verb, miss.verb) == (Verb::Success, Verb::Failure)
                && are_disjoint(view, hit, miss) =>
        {
            lowering.counted(pool, base, &[hit.modifier], &[miss.modifier], span)?
        }
        [hit, miss]
            if (hit.verb, miss.verb, miss.inverted) == (Verb::Success, Verb::Failure, true)
                && opposite(view, hit.modifier).is_some() =>
        {
            lowering.counted(
                pool,
                base,
                &[hit.modifier],
                opposite(view, hit.modifier).as_slice(),
                span,
            )?
        }
        _ => by_worth(lowering, pool, base, tests, span)?,
    })
}

/// The modifier that picks the dice which one with a written number does not.
fn opposite(view: View<'_>, modifier: Modifier) -> Option<Modifier> {
    view.ast.literal(modifier.amount?)?;
    let pairs = [(Above, AtMost), (AtMost, Above), (Below, AtLeast), (AtLeast, Below)];
    let (_, pick) = pairs.into_iter().find(|(own, _)| *own == modifier.head.pick)?;
    Some(Modifier { head: modifier.head.picking(pick), ..modifier })
}

/// Whether it is sure that no number passes both tests.
fn are_disjoint(view: View<'_>, hit: Test, miss: Test) -> bool {
    // Doubled, so that an open end is a whole number too.
    let range = |test: Test| {
        let n = 2 * i128::from(view.ast.literal(test.modifier.amount.filter(|_| !test.inverted)?)?);
        Some(match test.modifier.head.pick {
            Above => (n + 1, i128::MAX),
            AtLeast => (n, i128::MAX),
            Below => (i128::MIN, n - 1),
            AtMost => (i128::MIN, n),
            _ => (n, n),
        })
    };
    range(hit).zip(range(miss)).is_some_and(|(hit, miss)| hit.1 < miss.0 || miss.1 < hit.0)
}

/// The sum of what each die is worth, where a later test overrules an earlier.
fn by_worth<F: Forms>(
    lowering: &mut Lowering<'_, F>,
    pool: F::Form,
    base: Id,
    tests: &[Test],
    span: Span,
) -> Result<F::Form> {
    let (view, forms) = (lowering.view(), lowering.forms);
    let die = || forms.builtin(DIE);
    // Where dice are marked, each worth comes with a verdict: 1 for a success and -1 for a failure.
    let total_by = if forms.is_for_breakdown() { "%marked-total-by" } else { "total-by" };
    let judged = |lowering: &Lowering<'_, F>, verdict, worth| match forms.is_for_breakdown() {
        true => lowering.call("cons", [lowering.int(verdict), worth], span),
        false => worth,
    };
    let (mut held, mut targets) = (Vec::new(), Vec::new());
    let (mut clauses, mut otherwise) = (Vec::new(), die());
    for test in tests {
        let (modifier, pick) = (&test.modifier, test.modifier.head.pick);
        let target = match modifier.amount {
            _ if matches!(pick, Even | Odd) => None,
            Some(amount) if view.ast.literal(amount).is_none() => {
                let index = held.iter().position(|&own| own == amount).unwrap_or(held.len());
                if index == held.len() {
                    held.push(amount);
                    targets.push(lowering.amount(base, modifier)?);
                }
                Some(lowering.call(
                    "list-ref",
                    [forms.builtin(TERMS), lowering.int(index as i64)],
                    span,
                ))
            }
            None if view.implied(base, modifier.head.verb).is_none() => {
                return Err(Error::syntax("here this needs its target", modifier.head.span)
                    .with_hint("for example, cs>=8"));
            }
            _ => Some(lowering.amount(base, modifier)?),
        };
        let mut passes = lowering.call(pick.predicate(), [die()].into_iter().chain(target), span);
        if test.inverted {
            passes = lowering.call("not", [passes], span);
        }
        let worth = match test.verb {
            Verb::Failure => lowering.int(-1),
            Verb::SubtractFailures => lowering.call("-", [die()], span),
            _ => {
                otherwise = lowering.int(0);
                lowering.int(1)
            }
        };
        let verdict = if test.verb == Verb::Success { 1 } else { -1 };
        clauses.push([passes, judged(lowering, verdict, worth)]);
    }
    let otherwise = judged(lowering, 0, otherwise);
    let choice = if let [[passes, worth]] = &clauses[..] {
        lowering.call("if", [passes.clone(), worth.clone(), otherwise], span)
    } else {
        let clauses = clauses.into_iter().rev().chain([[forms.builtin("else"), otherwise]]);
        lowering.call("cond", clauses.map(|clause| forms.list(clause, span)), span)
    };
    let worth = lowering.lambda([DIE], choice, span);
    if targets.is_empty() {
        return Ok(lowering.call(total_by, [worth, pool], span));
    }
    let bindings = [(POOL, pool), (TERMS, lowering.call("list", targets, span))];
    Ok(lowering.let_star(
        bindings,
        lowering.call(total_by, [worth, forms.builtin(POOL)], span),
        span,
    ))
}
