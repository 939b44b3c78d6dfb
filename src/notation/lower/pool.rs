//! Dice and their modifiers.

use smallvec::SmallVec;

use super::{Forms, Lowering, Step, is_users};
use crate::error::{Error, Result, Span};
use crate::notation::Dialect;
use crate::notation::ast::{Id, Kind, Modifier, Pick, Sides, Verb};

pub(super) type Steps<F> = SmallVec<[Step<<F as Forms>::Form>; 2]>;

impl<F: Forms> Lowering<'_, F> {
    /// Whether a node is dice that a modifier or a script can reach.
    pub(super) fn is_pool(&self, mut id: Id) -> bool {
        loop {
            id = self.bare(id);
            match &self.ast[id].kind {
                Kind::Modified(..) if self.counts(id) => return false,
                Kind::Modified(..) => id = self.ast.modifiers(id).0,
                Kind::Call(name, arguments) => {
                    return self.ast.dialect == Dialect::Pcgen
                        && super::pcgen::rolls_pool(self.ast, name, arguments);
                }
                kind => return matches!(kind, Kind::Dice(..)),
            }
        }
    }

    /// A node as something that modifiers act on: a pool, or a group of numbers.
    /// With a group comes the node whose members the breakdown strikes out.
    pub(super) fn collection(&mut self, id: Id) -> Result<(F::Form, Option<Id>)> {
        self.nested(|this| this.collect(id))
    }

    fn collect(&mut self, id: Id) -> Result<(F::Form, Option<Id>)> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let members = match &ast[id].kind {
            Kind::Dice(count, sides) => return Ok((self.dice(id, *count, *sides)?, None)),
            Kind::Round(inner) => return self.collection(*inner),
            Kind::Labelled(..) if self.has_members(ast.labels(id).0) => {
                return self.labelled(id, Self::collection);
            }
            Kind::Call(name, arguments) if is_users(name, ast.dialect) => {
                return Ok((self.users_call(id, name, arguments)?, Some(id)));
            }
            Kind::Call(_, arguments) if self.is_pool(id) => {
                return Ok((self.pcgen_pool(id, arguments)?, None));
            }
            Kind::Modified(..) if self.has_members(id) => {
                let (base, modifiers) = ast.modifiers(id);
                return self.modified(base, &modifiers, span);
            }
            Kind::Set(items) | Kind::Group(items) => self.numbers(items)?,
            _ => vec![self.number(id)?],
        };
        Ok((self.call("group", members, span), Some(id)))
    }

    /// Whether a node has dice or members of its own, or is just one number.
    fn has_members(&self, id: Id) -> bool {
        match self.ast[id].kind {
            Kind::Modified(..) => !self.counts(id) && !self.acts_on_single_dice(id),
            Kind::Dice(..) | Kind::Round(_) | Kind::Set(_) | Kind::Group(_) => true,
            _ => self.is_users_call(id),
        }
    }

    /// A count or a size, which some dialects round.
    pub(super) fn quantity(&mut self, id: Id) -> Result<F::Form> {
        let outer = std::mem::replace(&mut self.fractional, false);
        let value = self.number(id)?;
        let rounds = std::mem::replace(&mut self.fractional, outer)
            && matches!(self.ast.dialect, Dialect::Pcgen | Dialect::Roll20);
        Ok(if rounds { self.call("round-half-up", [value], self.ast[id].span) } else { value })
    }

    /// The numbers of a list, each lowered by `item` and with `shift` added.
    pub(super) fn list(
        &mut self,
        id: Id,
        shift: i64,
        item: fn(&mut Self, Id) -> Result<F::Form>,
    ) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let items = if let Kind::List(items) | Kind::Places(items) = &ast[id].kind {
            items
        } else {
            std::slice::from_ref(&id)
        };
        if let Some(numbers) = items
            .iter()
            .map(|&item| ast.literal(item)?.checked_add(shift))
            .collect::<Option<Vec<_>>>()
        {
            return Ok(self.quoted(numbers, span));
        }
        let mut forms = Vec::new();
        for &id in items {
            let value = item(self, id)?;
            forms.push(if shift == 0 {
                value
            } else {
                self.call("+", [value, self.int(shift)], span)
            });
        }
        Ok(self.call("list", forms, span))
    }

    fn dice(&mut self, id: Id, count: Option<Id>, sides: Sides) -> Result<F::Form> {
        let span = self.ast[id].span;
        let count = match count {
            Some(count) => self.quantity(count)?,
            None => self.int(1),
        };
        let sides = match sides {
            Sides::Number(sides) => self.quantity(sides)?,
            Sides::Faces(faces) => self.list(faces, 0, Self::number)?,
            Sides::Percent if self.ast.dialect == Dialect::D20 => {
                self.quoted((0..100).step_by(10), span)
            }
            Sides::Percent => self.int(100),
            Sides::Fate => self.quoted(-1..=1, span),
        };
        Ok(self.forms.watched(self.call("roll", [count, sides], span), id))
    }

    pub(super) fn span_of(&self, modifier: &Modifier) -> Span {
        modifier
            .amount
            .map_or(modifier.head.span, |amount| modifier.head.span.to(self.ast[amount].span))
    }

    /// Whether a modifier's number is rolled, in which case the pool must be made to come first.
    pub(super) fn any_draws(&self, modifiers: &[Modifier]) -> bool {
        modifiers.iter().filter_map(|modifier| modifier.amount).any(|amount| self.ast[amount].draws)
    }

    pub(super) fn modified(
        &mut self,
        base: Id,
        modifiers: &[Modifier],
        span: Span,
    ) -> Result<(F::Form, Option<Id>)> {
        let changes_dice = |modifier: &&Modifier| {
            !matches!(modifier.head.verb, Verb::Keep | Verb::Drop | Verb::KeepPlaces)
        };
        if let Some(modifier) = modifiers
            .iter()
            .find(changes_dice)
            .filter(|_| !self.is_pool(base) && !self.is_users_call(base))
        {
            return Err(Error::syntax(
                "this modifier needs dice before it",
                self.span_of(modifier),
            )
            .with_hint(if self.ast.dialect == Dialect::Roll20 {
                "a group can only keep, drop and count"
            } else {
                "numbers and sets can only be kept or dropped"
            }));
        }
        if self.ast.dialect == Dialect::Roll20 {
            self.check_reach(base, modifiers)?;
        }
        let (form, owner) = self.collection(base)?;
        let sequential = self.any_draws(modifiers);
        let form = if let ([_], Dialect::D20, false) = (modifiers, self.ast.dialect, sequential) {
            let step = self.step(base, modifiers)?;
            self.apply(form, step)
        } else {
            let steps = self.steps(base, modifiers)?;
            self.pipeline(form, steps.into_iter(), sequential, span)
        };
        Ok((if let Some(owner) = owner { self.forms.watched(form, owner) } else { form }, owner))
    }

    /// What a run of modifiers does, in the order that the dialect does it.
    pub(super) fn steps(&mut self, base: Id, modifiers: &[Modifier]) -> Result<Steps<F>> {
        match self.ast.dialect {
            Dialect::Pcgen => self.pcgen_steps(base, modifiers),
            Dialect::Roll20 => self.roll20_steps(base, modifiers),
            _ => {
                let same = |a: &Modifier, b: &Modifier| {
                    a.head.verb == b.head.verb
                        && !matches!(a.head.verb, Verb::Minimum | Verb::Maximum)
                };
                modifiers.chunk_by(same).map(|run| self.step(base, run)).collect()
            }
        }
    }

    /// A modifier's number, or the one that it implies.
    pub(super) fn amount(&mut self, base: Id, modifier: &Modifier) -> Result<F::Form> {
        if let Some(amount) = modifier.amount {
            let outer = self.fractional;
            let value = self.number(amount);
            self.fractional = outer;
            return value;
        }
        let sides = if let Kind::Dice(_, Sides::Number(sides)) = self.ast[base].kind {
            self.ast.literal(sides)
        } else {
            None
        };
        Ok(match (modifier.head.verb, sides) {
            (Verb::Explode | Verb::Compound | Verb::Penetrate, Some(top)) => self.int(top),
            (Verb::Explode | Verb::Compound | Verb::Penetrate, None) => {
                self.call("top-face", [], modifier.head.span)
            }
            _ => self.int(1),
        })
    }

    pub(super) fn pick(&self, pick: Pick, amount: F::Form, span: Span) -> F::Form {
        let name = match pick {
            Pick::Equal => return amount,
            Pick::Above => "above",
            Pick::Below => "below",
            Pick::AtLeast => "at-least",
            Pick::AtMost => "at-most",
            Pick::Highest => "highest",
            Pick::Lowest => "lowest",
        };
        self.call(name, [amount], span)
    }

    /// The dice that any of these modifiers picks.
    pub(super) fn selector(&mut self, base: Id, run: &[Modifier]) -> Result<F::Form> {
        let mut all = SmallVec::<[F::Form; 1]>::new();
        for modifier in run {
            let amount = self.amount(base, modifier)?;
            all.push(self.pick(modifier.head.pick, amount, self.span_of(modifier)));
        }
        Ok(match run {
            [] => self.forms.no(),
            [_] => all.remove(0),
            [first, .., last] => self.call("any-of", all, first.head.span.to(self.span_of(last))),
        })
    }

    pub(super) fn step_named(
        name: &'static str,
        before: impl IntoIterator<Item = F::Form>,
        span: Span,
    ) -> Step<F::Form> {
        Step { name, before: before.into_iter().collect(), after: Vec::new(), span }
    }

    /// One operation, from modifiers that have the same verb and hold together.
    pub(super) fn step(&mut self, base: Id, run: &[Modifier]) -> Result<Step<F::Form>> {
        let (first, span) = (&run[0], run[0].head.span.to(self.span_of(&run[run.len() - 1])));
        let by_rank = match (first.head.verb, first.head.pick, run.len()) {
            (Verb::Keep, Pick::Highest, 1) => Some("keep-top"),
            (Verb::Keep, Pick::Lowest, 1) => Some("keep-bottom"),
            (Verb::Drop, Pick::Highest, 1) => Some("drop-top"),
            (Verb::Drop, Pick::Lowest, 1) => Some("drop-bottom"),
            _ => None,
        };
        if let Some(name) = by_rank {
            return Ok(Self::step_named(name, [self.amount(base, first)?], span));
        }
        let name = match first.head.verb {
            Verb::Minimum => {
                return Ok(Self::step_named(
                    "clamp",
                    [self.amount(base, first)?, self.forms.no()],
                    span,
                ));
            }
            Verb::Maximum => {
                return Ok(Self::step_named(
                    "clamp",
                    [self.forms.no(), self.amount(base, first)?],
                    span,
                ));
            }
            Verb::SortUp => return Ok(Self::step_named("sort-up", [], span)),
            Verb::SortDown => return Ok(Self::step_named("sort-down", [], span)),
            Verb::Keep | Verb::KeepPlaces => "keep",
            Verb::Drop => "drop",
            Verb::Reroll => "reroll",
            Verb::RerollOnce => "reroll-once",
            Verb::Explode => "explode",
            Verb::ExplodeOnce => "explode-once",
            Verb::Compound => "compound",
            Verb::Penetrate => "penetrate",
            Verb::Success | Verb::Failure => "count",
            Verb::Crit => "crit-on",
            Verb::Fumble => "fail-on",
        };
        Ok(Self::step_named(name, [self.selector(base, run)?], span))
    }
}
