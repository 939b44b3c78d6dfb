//! PCGen's modifiers and its `roll(…)` function. It rerolls before it keeps, and never keeps more dice than it has.

use super::pool::Steps;
use super::{Forms, Lowering, Step};
use crate::error::{Error, Result, Span};
use crate::notation::ast::{Ast, Id, Kind, Modifier, Pick, Sides, Verb};
use crate::text::dice;

pub(super) fn is_function(name: &str) -> bool {
    ["roll", "top", "reroll"].iter().any(|own| own.eq_ignore_ascii_case(name))
}

/// Whether a call is `roll(n, sides, …)` with no modifier to add.
pub(super) fn rolls_pool(ast: &Ast, name: &str, arguments: &[Id]) -> bool {
    name.eq_ignore_ascii_case("roll")
        && matches!(arguments, [first, _, rest @ ..] if rest.len() < 3 && !matches!(ast[*first].kind, Kind::Quoted(_)))
}

const FORMS: &str = "write roll(\"3d6\"), roll(4, 6), roll(4, 6, [2,3,4]), roll(4, 6, top(3), reroll(1)) or roll(4, 6, 3, 1, 0)";

impl<F: Forms> Lowering<'_, F> {
    /// Keeps `amount` dice out of `size`, which is then how many there are, if that is known.
    fn keep_exactly(
        &mut self,
        pick: Pick,
        amount: Id,
        size: &mut Option<i64>,
        span: Span,
    ) -> Result<Step<F::Form>> {
        let (value, wanted) = (self.quantity(amount)?, self.ast.literal(amount));
        match (wanted, std::mem::replace(size, wanted)) {
            (Some(wanted), Some(size @ 0..)) if wanted > size => {
                Err(Error::value(format!("cannot keep {} out of {size}", dice(wanted as usize)))
                    .at(span))
            }
            (Some(_), Some(_)) => Ok(Self::step_named(
                if pick == Pick::Highest { "keep-top" } else { "keep-bottom" },
                [value],
                span,
            )),
            _ => Ok(Self::step_named(
                "keep-exactly",
                [
                    self.forms.builtin(if pick == Pick::Highest { "highest" } else { "lowest" }),
                    value,
                ],
                span,
            )),
        }
    }

    fn keep_places(
        &mut self,
        list: Id,
        size: &mut Option<i64>,
        span: Span,
    ) -> Result<Step<F::Form>> {
        let ast = self.ast;
        let places = if let Kind::List(places) | Kind::Places(places) = &ast[list].kind {
            places
        } else {
            std::slice::from_ref(&list)
        };
        for &place in places {
            match (ast.literal(place), *size) {
                (Some(..=0), _) => {
                    return Err(
                        Error::value("places count from 1, lowest die first").at(ast[place].span)
                    );
                }
                (Some(n), Some(size)) if n > size => {
                    return Err(Error::value(format!("cannot keep die number {n} out of {size}"))
                        .at(ast[place].span));
                }
                _ => {}
            }
        }
        *size = None;
        Ok(Self::step_named("keep-indices", [self.list(list, -1, Self::quantity)?], span))
    }

    pub(super) fn pcgen_steps(&mut self, base: Id, modifiers: &[Modifier]) -> Result<Steps<F>> {
        let ast = self.ast;
        let (rerolls, keeps): (Vec<Modifier>, Vec<Modifier>) =
            modifiers.iter().partition(|modifier| modifier.head.verb == Verb::Reroll);
        let mut steps = Steps::<F>::new();
        if !rerolls.is_empty() {
            steps.push(self.step(base, &rerolls)?);
        }
        let mut size = if let Kind::Dice(count, _) = ast[base].kind {
            count.map_or(Some(1), |count| ast.literal(count))
        } else {
            None
        };
        for (keep, amount) in keeps.iter().filter_map(|keep| Some((keep, keep.amount?))) {
            let span = self.span_of(keep);
            let step = match keep.head.verb {
                Verb::KeepPlaces => self.keep_places(amount, &mut size, span),
                _ => self.keep_exactly(keep.head.pick, amount, &mut size, span),
            };
            steps.push(step.map_err(|error| match (&ast[base].kind, keep.head.pick, ast.literal(amount)) {
                (&Kind::Dice(count, Sides::Number(sides)), Pick::Highest, Some(divisor)) => {
                    let written = |id| ast.literal(id).map_or("N".to_owned(), |n| n.to_string());
                    let dice = format!("{}d{}", count.map(written).unwrap_or_default(), written(sides));
                    error.with_hint(format!("in pcgen, `/` after dice keeps the highest; to divide, write ({dice})/{divisor}"))
                }
                _ => error,
            })?);
        }
        Ok(steps)
    }

    /// A call to one of PCGen's functions that gives a number and no pool.
    pub(super) fn pcgen_call(&mut self, id: Id, name: &str, arguments: &[Id]) -> Result<F::Form> {
        let span = self.ast[id].span;
        match *arguments {
            _ if !name.eq_ignore_ascii_case("roll") => {
                Err(Error::syntax(format!("`{name}` belongs inside roll(…)"), span)
                    .with_hint(FORMS))
            }
            [only] if matches!(self.ast[only].kind, Kind::Quoted(_)) => {
                self.number(self.ast[only].kind.children()[0])
            }
            [count, sides, keep, reroll, modifier] => {
                let pool = self.pcgen_roll(id, count, sides, Some(keep), Some(reroll))?;
                let modifier = self.number(modifier)?;
                Ok(self.call("+", [self.call("total", [pool], span), modifier], span))
            }
            _ => Err(Error::syntax("`roll` does not take these arguments", span).with_hint(FORMS)),
        }
    }

    pub(super) fn pcgen_pool(&mut self, id: Id, arguments: &[Id]) -> Result<F::Form> {
        let (mut keep, mut reroll) = (None, None);
        for &option in &arguments[2..] {
            let (slot, value) = match &self.ast[option].kind {
                Kind::List(_) => (&mut keep, option),
                Kind::Call(name, inner) if inner.len() == 1 && name.eq_ignore_ascii_case("top") => {
                    (&mut keep, inner[0])
                }
                Kind::Call(name, inner)
                    if inner.len() == 1 && name.eq_ignore_ascii_case("reroll") =>
                {
                    (&mut reroll, inner[0])
                }
                _ => {
                    return Err(Error::syntax(
                        "expected [places], top(k) or reroll(r)",
                        self.ast[option].span,
                    )
                    .with_hint(FORMS));
                }
            };
            if slot.replace(value).is_some() {
                return Err(Error::syntax(
                    "`roll` keeps once and rerolls once",
                    self.ast[option].span,
                )
                .with_hint(FORMS));
            }
        }
        self.pcgen_roll(id, arguments[0], arguments[1], keep, reroll)
    }

    fn pcgen_roll(
        &mut self,
        id: Id,
        count: Id,
        sides: Id,
        keep: Option<Id>,
        reroll: Option<Id>,
    ) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let mut size = ast.literal(count);
        let count = self.quantity(count)?;
        let sides = if let Kind::List(_) = ast[sides].kind {
            let sizes = self.list(sides, 0, Self::quantity)?;
            self.call(
                "total",
                [self.forms.watched(self.call("roll", [self.int(1), sizes], span), sides)],
                span,
            )
        } else {
            self.quantity(sides)?
        };
        let mut steps = Steps::<F>::new();
        if let Some(reroll) = reroll {
            let limit = self.quantity(reroll)?;
            steps.push(Self::step_named(
                "reroll",
                [self.pick(Pick::AtMost, limit, span)],
                ast[reroll].span,
            ));
        }
        if let Some(keep) = keep {
            steps.push(match ast[keep].kind {
                Kind::List(_) => self.keep_places(keep, &mut size, ast[keep].span),
                _ => self.keep_exactly(Pick::Highest, keep, &mut size, ast[keep].span),
            }?);
        }
        let pool = self.forms.watched(self.call("roll", [count, sides], span), id);
        Ok(self.pipeline(
            pool,
            steps.into_iter(),
            keep.into_iter().chain(reroll).any(|amount| ast[amount].draws),
            span,
        ))
    }
}
