//! Dice and their modifiers.

use smallvec::SmallVec;

use super::meaning::{Percent, Quantities};
use super::{Forms, Lowering, Step, Steps};
use crate::base::error::{Error, Result, Span};
use crate::base::text::excerpt;
use crate::notation::ast::{Id, Kind, Modifier, Pick, Sides, Table, Verb};
use crate::number::Number;

impl<F: Forms> Lowering<'_, F> {
    /// A node as something that modifiers act on: a pool, or a group of numbers.
    /// With a group comes the node whose members the breakdown strikes out.
    pub fn collection(&mut self, id: Id) -> Result<(F::Form, Option<Id>)> {
        self.nested(|this| this.collect(id))
    }

    fn collect(&mut self, id: Id) -> Result<(F::Form, Option<Id>)> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let members = match &ast[id].kind {
            Kind::Dice(count, sides) => return Ok((self.dice(id, *count, *sides)?, None)),
            Kind::Round(inner) | Kind::Named(_, inner) => return self.collection(*inner),
            Kind::Labelled(..) if self.has_members(ast.labels(id).0) => {
                return self.labelled(id, Self::collection);
            }
            Kind::Call(name, arguments) if self.meaning.is_users(name) => {
                return Ok((self.users_call(id, name, arguments)?, Some(id)));
            }
            Kind::Field(inner, name) => return Ok((self.field(id, *inner, name)?, Some(id))),
            Kind::Call(..) => match { self.own }.pool(self, id) {
                Some(pool) => return Ok((pool?, None)),
                None => vec![self.number(id)?],
            },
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
            Kind::Modified(..) => !(self.meaning.is_number)(self.view(), id),
            Kind::Dice(..) | Kind::Round(_) | Kind::Named(..) | Kind::Set(_) | Kind::Group(_) => {
                true
            }
            _ => self.view().is_users_call(id),
        }
    }

    /// A count or a size, which some dialects round.
    pub fn quantity(&mut self, id: Id) -> Result<F::Form> {
        let outer = std::mem::replace(&mut self.fractional, false);
        let value = self.number(id)?;
        let rounds = std::mem::replace(&mut self.fractional, outer)
            && self.meaning.quantities != Quantities::Strict;
        Ok(if rounds { self.call("round-half-up", [value], self.ast[id].span) } else { value })
    }

    /// The count or the size of some dice, which may be a whole float.
    fn measure(&mut self, id: Id) -> Result<F::Form> {
        let inner = if let Kind::Inline(inner) = self.ast[id].kind { inner } else { id };
        if !self.view().is_rounded(inner) {
            return self.quantity(id);
        }
        let (outer, value) = (self.fractional, self.number(id));
        self.fractional = outer;
        value
    }

    /// The numbers of a list, each lowered by `item` and with `shift` added.
    pub fn list(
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

    fn count(&mut self, count: Option<Id>) -> Result<F::Form> {
        let Some(count) = count else { return Ok(self.int(1)) };
        let (value, ast) = (self.measure(count)?, self.ast);
        let is_natural = ast.literal(ast.bare(count)).is_some_and(|n| n >= 0)
            || self.unsigned.contains(&count)
            || self.view().is_natural(count);
        Ok(if self.meaning.quantities == Quantities::Forgiving && !is_natural {
            self.call("max", [self.int(0), value], ast[count].span)
        } else {
            value
        })
    }

    fn dice(&mut self, id: Id, count: Option<Id>, sides: Sides) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let count = self.count(count)?;
        let may_be_zero = self.meaning.quantities == Quantities::Forgiving
            && matches!(sides, Sides::Number(sides) if ast.literal(ast.bare(sides)).is_none_or(|n| n == 0));
        let sides = match sides {
            Sides::Number(sides) => self.measure(sides)?,
            Sides::Faces(faces) => self.list(faces, 0, Self::number)?,
            Sides::Percent => match self.meaning.percent {
                Percent::Tens => self.quoted((0..100).step_by(10), span),
                Percent::Hundred => self.int(100),
            },
            Sides::Fate => self.quoted(-1..=1, span),
            Sides::Coin => self.quoted(0..=1, span),
        };
        let roll =
            self.call(if may_be_zero { "roll-or-none" } else { "roll" }, [count, sides], span);
        Ok(self.forms.watched(roll, id))
    }

    /// The sum of the items that so many rolls on a table give. An item that is no number adds nothing.
    pub fn table(&mut self, id: Id, count: Id, table: &Table) -> Result<F::Form> {
        let span = self.ast[id].span;
        if table.items.is_empty() {
            return Err(Error::new(
                crate::ErrorKind::Unbound,
                format!("there is no table `{}`", excerpt(&table.name)),
            )
            .at(span)
            .with_hint("load a file that has it, or give a variable its items, such as Sword|Shield|Gold,3"));
        }
        let count = self.count(Some(count))?;
        let weights = || table.items.iter().map(|item| i64::from(item.weight));
        let pool =
            self.forms.watched(self.call("roll", [count, self.int(weights().sum())], span), id);
        let values = table.items.iter().map(|item| item.value.as_ref().unwrap_or(&Number::Int(0)));
        let values = self.call("list", values.map(|value| self.forms.number(value)), span);
        self.fractional = true;
        Ok(self.call("table-total", [self.quoted(weights(), span), values, pool], span))
    }

    /// Whether a modifier's number is rolled, in which case the pool must be made to come first.
    pub fn any_draws(&self, modifiers: &[Modifier]) -> bool {
        modifiers.iter().flat_map(Modifier::numbers).any(|amount| self.view().rolls(amount))
    }

    pub fn modified(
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
            .filter(|_| !self.view().is_pool(base) && !self.view().is_users_call(base))
        {
            return Err(Error::syntax(
                "this modifier needs dice before it",
                self.ast.span_of(modifier),
            )
            .with_hint(self.meaning.without_dice));
        }
        let (form, owner) = self.collection(base)?;
        let sequential = self.any_draws(modifiers);
        let form = if modifiers.len() == 1 && self.meaning.lone_modifiers_are_plain && !sequential {
            let step = self.step(base, modifiers)?;
            self.apply(form, step)
        } else {
            let steps = { self.own }.steps(self, base, modifiers)?;
            self.pipeline(form, steps.into_iter(), sequential, span)
        };
        Ok((if let Some(owner) = owner { self.forms.watched(form, owner) } else { form }, owner))
    }

    /// Modifiers from left to right. A verb that is repeated directly merges its selectors.
    pub fn merged_steps(&mut self, base: Id, modifiers: &[Modifier]) -> Result<Steps<F>> {
        let same = |a: &Modifier, b: &Modifier| {
            a.head.verb == b.head.verb && !matches!(a.head.verb, Verb::Minimum | Verb::Maximum)
        };
        let mut steps = Steps::<F>::new();
        for run in modifiers.chunk_by(same) {
            steps.push(self.step(base, run)?);
        }
        Ok(steps)
    }

    /// A modifier's number, or the one that it implies.
    pub fn amount(&mut self, base: Id, modifier: &Modifier) -> Result<F::Form> {
        if let Some(amount) = modifier.amount {
            let outer = (self.fractional, std::mem::take(&mut self.inexact));
            let (value, span) = (self.number(amount)?, self.ast[amount].span);
            let inexact = self.inexact;
            (self.fractional, self.inexact) = (outer.0, outer.1 || inexact);
            return Ok(if inexact { self.call("exact-if-whole", [value], span) } else { value });
        }
        let view = self.view();
        Ok(match view.implied(base, modifier.head.verb) {
            Some(face) => self.int(face),
            None => self.call("top-face", [], modifier.head.span),
        })
    }

    pub fn pick(&self, pick: Pick, amount: F::Form, span: Span) -> F::Form {
        let name = match pick {
            Pick::Equal | Pick::Any => return amount,
            Pick::Even => return self.forms.builtin("even?"),
            Pick::Odd => return self.forms.builtin("odd?"),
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
    pub fn selector(&mut self, base: Id, run: &[Modifier]) -> Result<F::Form> {
        let mut all = SmallVec::<[F::Form; 1]>::new();
        for modifier in run {
            let amount = self.amount(base, modifier)?;
            all.push(self.pick(modifier.head.pick, amount, self.ast.span_of(modifier)));
        }
        Ok(match run {
            [] => self.forms.no(),
            [_] => all.remove(0),
            [first, .., last] => {
                self.call("any-of", all, first.head.span.to(self.ast.span_of(last)))
            }
        })
    }

    /// The step that counts the dice which `hit` picks, less those which `miss` picks.
    pub fn score(&self, hit: F::Form, miss: Option<F::Form>, span: Span) -> Step<F::Form> {
        match miss {
            _ if self.forms.is_for_breakdown() => {
                Step::new("%marked-successes", [hit, miss.unwrap_or_else(|| self.forms.no())], span)
            }
            Some(miss) => Step::new("successes", [hit, miss], span),
            None => Step::new("count", [hit], span),
        }
    }

    /// How many dice are hits, less how many are misses.
    pub fn counted(
        &mut self,
        pool: F::Form,
        base: Id,
        hits: &[Modifier],
        misses: &[Modifier],
        span: Span,
    ) -> Result<F::Form> {
        let hit = self.selector(base, hits)?;
        let miss = (!misses.is_empty()).then(|| self.selector(base, misses)).transpose()?;
        let step = self.score(hit, miss, span);
        Ok(self.pipeline(
            pool,
            [step].into_iter(),
            self.any_draws(hits) || self.any_draws(misses),
            span,
        ))
    }

    /// One operation, from modifiers that have the same verb and hold together.
    pub fn step(&mut self, base: Id, run: &[Modifier]) -> Result<Step<F::Form>> {
        let (first, span) = (&run[0], run[0].head.span.to(self.ast.span_of(&run[run.len() - 1])));
        let by_rank = match (first.head.verb, first.head.pick, run.len()) {
            (Verb::Keep, Pick::Highest, 1) => Some("keep-top"),
            (Verb::Keep, Pick::Lowest, 1) => Some("keep-bottom"),
            (Verb::Drop, Pick::Highest, 1) => Some("drop-top"),
            (Verb::Drop, Pick::Lowest, 1) => Some("drop-bottom"),
            _ => None,
        };
        if let Some(name) = by_rank {
            return Ok(Step::new(name, [self.amount(base, first)?], span));
        }
        let name = match first.head.verb {
            Verb::Minimum => {
                return Ok(Step::new("clamp", [self.amount(base, first)?, self.forms.no()], span));
            }
            Verb::Maximum => {
                return Ok(Step::new("clamp", [self.forms.no(), self.amount(base, first)?], span));
            }
            Verb::SortUp => return Ok(Step::new("sort-up", [], span)),
            Verb::SortDown => return Ok(Step::new("sort-down", [], span)),
            Verb::Keep | Verb::KeepPlaces => "keep",
            Verb::Drop => "drop",
            Verb::Reroll => "reroll",
            Verb::RerollOnce => "reroll-once",
            Verb::Explode => "explode",
            Verb::ExplodeOnce => "explode-once",
            Verb::Compound => "compound",
            Verb::Penetrate => "penetrate",
            Verb::ExplodeEach => {
                return Ok(Step::new(
                    "explode-each",
                    [self.forms.no(), self.selector(base, run)?],
                    span,
                ));
            }
            Verb::Success
            | Verb::Failure
            | Verb::CountFailures
            | Verb::SubtractFailures
            | Verb::Margin
            | Verb::ShowMatches
            | Verb::CountMatches => {
                return Err(Error::syntax("this modifier has no meaning here", span));
            }
            Verb::Crit => "crit-on",
            Verb::Fumble => "fail-on",
        };
        Ok(Step::new(name, [self.selector(base, run)?], span))
    }
}
