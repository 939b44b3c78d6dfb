//! Roll20's order of modifiers, its successes, and its groups of one roll.

use crate::base::error::{Error, Result, Span};
use crate::notation::ast::{Ast, Id, Kind, Modifier, Op, Sides, Verb};
use crate::notation::lowering::meaning::View;
use crate::notation::lowering::{DIE, Forms, Lower, Lowering, PARTS, POOL, Step, Steps, TERMS};

fn is_count(modifier: &Modifier) -> bool {
    matches!(modifier.head.verb, Verb::Success | Verb::Failure | Verb::CountMatches)
}

fn having(modifiers: &[Modifier], verbs: &[Verb]) -> Vec<Modifier> {
    modifiers.iter().copied().filter(|modifier| verbs.contains(&modifier.head.verb)).collect()
}

/// What the arithmetic of a roll is applied to, in written order.
struct Terms {
    pools: Vec<Id>,
    /// The pools, and whatever else draws dice.
    drawn: Vec<Id>,
}

/// Whether a run of modifiers counts, or is on a group of one roll that has dice in it.
pub(super) fn is_number(view: View<'_>, id: Id) -> bool {
    let (base, modifiers) = view.ast.modifiers(id);
    !modifiers.is_empty() && (modifiers.iter().any(is_count) || single_roll(view, base).is_some())
}

fn single_roll(view: View<'_>, group: Id) -> Option<(Id, Terms)> {
    terms_of(view, group).filter(|(_, terms)| !terms.pools.is_empty())
}

/// Whether a node is `d0`, which sheets add to a number to make it count as a die.
fn is_blank_die(ast: &Ast, id: Id) -> bool {
    matches!(ast[id].kind, Kind::Dice(count, Sides::Number(sides))
        if ast.literal(sides) == Some(0) && count.is_none_or(|count| ast.literal(count) != Some(0)))
}

/// Whether a pool is sure to end with just one die.
fn is_one_die(ast: &Ast, pool: Id) -> bool {
    let (base, modifiers) = ast.modifiers(ast.bare(pool));
    let Kind::Dice(count, Sides::Number(sides)) = ast[base].kind else { return false };
    let count =
        count.map_or(Some(1), |count| ast.literal(count)).filter(|_| ast.literal(sides) > Some(0));
    match &having(&modifiers, &[Verb::Keep, Verb::Drop])[..] {
        [] => count == Some(1) && having(&modifiers, &[Verb::Explode, Verb::Penetrate]).is_empty(),
        [keep] => {
            count > Some(0)
                && keep.head.verb == Verb::Keep
                && keep.amount.is_none_or(|n| ast.literal(n) == Some(1))
        }
        _ => false,
    }
}

/// The one roll of a group, and its terms.
fn terms_of(view: View<'_>, group: Id) -> Option<(Id, Terms)> {
    let ast = view.ast;
    let Kind::Group(items) = &ast[group].kind else { return None };
    let &[roll] = &items[..] else { return None };
    let (mut pending, mut terms) = (vec![roll], Terms { pools: Vec::new(), drawn: Vec::new() });
    while let Some(id) = pending.pop() {
        match &ast[id].kind {
            _ if is_blank_die(ast, ast.bare(id)) => terms.drawn.push(id),
            _ if view.is_pool(id) => {
                terms.pools.push(id);
                terms.drawn.push(id);
            }
            kind @ (Kind::Binary(..)
            | Kind::Signed(..)
            | Kind::Round(_)
            | Kind::Named(..)
            | Kind::Labelled(..)) => {
                pending.extend(kind.children().into_iter().rev());
            }
            kind @ Kind::Call(..) if !view.is_users_call(id) => {
                pending.extend(kind.children().into_iter().rev())
            }
            _ => terms.drawn.extend(ast[id].draws.then_some(id)),
        }
    }
    Some((roll, terms))
}

pub(crate) struct Roll20;

impl<F: Forms> Lower<F> for Roll20 {
    fn steps(
        &self,
        lowering: &mut Lowering<'_, F>,
        base: Id,
        modifiers: &[Modifier],
    ) -> Result<Steps<F>> {
        lowering.check_reach(base, modifiers)?;
        lowering.roll20_steps(base, modifiers)
    }

    fn number(&self, lowering: &mut Lowering<'_, F>, id: Id) -> Option<Result<F::Form>> {
        is_number(lowering.view(), id)
            .then(|| lowering.roll20_number(id).map(|form| lowering.shown(form, id)))
    }

    fn pool(&self, _: &mut Lowering<'_, F>, _: Id) -> Option<Result<F::Form>> {
        None
    }
}

impl<F: Forms> Lowering<'_, F> {
    /// Refuses modifiers that would choose among a table's rows and other dice, of which only a sum is at hand.
    fn check_tables(&self, base: Id) -> Result<()> {
        let ast = self.ast;
        let terms =
            terms_of(self.view(), base).map_or_else(|| vec![base], |(_, terms)| terms.drawn);
        let is_among_others = |&&term: &&Id| matches!(ast[ast.bare(term)].kind, Kind::Table(count, _) if terms.len() > 1 || ast.literal(count) != Some(1));
        match terms.iter().find(is_among_others) {
            Some(&table) => Err(Error::syntax(
                "the rolls of a table cannot be kept, dropped or counted one by one",
                ast[table].span,
            )
            .with_hint("roll each in a group, as in {1t[loot], 1t[loot]}k1")),
            None => Ok(()),
        }
    }

    /// Refuses to keep or drop among the dice of a group's one roll, if some of them are out of reach.
    fn check_reach(&self, group: Id, modifiers: &[Modifier]) -> Result<()> {
        self.check_tables(group)?;
        let is_sealed = |&term: &Id| {
            !self.view().is_pool(term)
                && matches!(self.ast[term].kind, Kind::Group(_) | Kind::Modified(..))
        };
        let sealed = terms_of(self.view(), group)
            .and_then(|(_, terms)| terms.drawn.into_iter().find(is_sealed));
        match sealed.filter(|_| !having(modifiers, &[Verb::Keep, Verb::Drop]).is_empty()) {
            Some(term) => Err(Error::syntax("these dice are grouped or counted already, so the outer group cannot keep or drop them", self.ast[term].span)
                .with_hint("separate rolls with commas to choose among their totals")),
            None => Ok(()),
        }
    }

    /// Rerolls and explosions first, whatever the order written; then the rest in order.
    fn roll20_steps(&mut self, base: Id, modifiers: &[Modifier]) -> Result<Steps<F>> {
        let (always, once) =
            (having(modifiers, &[Verb::Reroll]), having(modifiers, &[Verb::RerollOnce]));
        let explosions = having(modifiers, &[Verb::Explode, Verb::Compound, Verb::Penetrate]);
        if let Some(other) =
            explosions.iter().find(|other| other.head.verb != explosions[0].head.verb)
        {
            return Err(Error::syntax("dice can explode in only one way", self.ast.span_of(other))
                .with_hint("choose one of !, !! and !p"));
        }
        let mut steps = Steps::<F>::new();
        match (always.first(), once.first()) {
            (None, None) => {}
            (Some(_), None) | (None, Some(_)) if explosions.is_empty() => {
                steps.push(self.step(base, if once.is_empty() { &always } else { &once })?)
            }
            (Some(first), _) | (_, Some(first)) => {
                let selectors = [self.selector(base, &always)?, self.selector(base, &once)?];
                steps.push(Step::new("with-rerolls", selectors, self.ast.span_of(first)));
            }
        }
        let singly = having(modifiers, &[Verb::Keep, Verb::Drop, Verb::SortUp, Verb::SortDown]);
        let (crits, fumbles) =
            (having(modifiers, &[Verb::Crit]), having(modifiers, &[Verb::Fumble]));
        for run in [&explosions[..]]
            .into_iter()
            .chain(singly.chunks(1))
            .chain([&crits[..], &fumbles[..]])
            .filter(|run| !run.is_empty())
        {
            steps.push(self.step(base, run)?);
        }
        // `m` changes no total, so it must neither draw dice nor fail: only written numbers are used.
        let is_written =
            |own: &Modifier| own.numbers().all(|id| self.ast.literal(self.ast.bare(id)).is_some());
        let shown = having(modifiers, &[Verb::ShowMatches]).into_iter().find(is_written);
        if let Some(matching) = shown.filter(|_| self.forms.is_for_breakdown()) {
            steps.push(self.matches(
                "%mark-matches",
                base,
                &matching,
                self.ast.span_of(&matching),
            )?);
        }
        Ok(steps)
    }

    /// A run of modifiers that counts successes, or that reaches into a group's one roll.
    fn roll20_number(&mut self, id: Id) -> Result<F::Form> {
        let (span, (base, modifiers)) = (self.ast[id].span, self.ast.modifiers(id));
        let (hits, misses) =
            (having(&modifiers, &[Verb::Success]), having(&modifiers, &[Verb::Failure]));
        if let (None, Some(miss)) = (hits.first(), misses.first()) {
            return Err(Error::syntax(
                "failures are counted only along with successes",
                self.ast.span_of(miss),
            )
            .with_hint("put a target first, as in 3d6>5f1"));
        }
        if let Some(second) = hits.get(1) {
            return Err(Error::syntax(
                "a roll has one target for successes",
                self.ast.span_of(second),
            ));
        }
        let others: Vec<Modifier> =
            modifiers.iter().copied().filter(|modifier| !is_count(modifier)).collect();
        match &having(&modifiers, &[Verb::CountMatches])[..] {
            [] => {}
            [matching] if hits.is_empty() && single_roll(self.view(), base).is_none() => {
                let pool = self.modified(base, &others, span)?.0;
                let name = if self.forms.is_for_breakdown() {
                    "%marked-count-matches"
                } else {
                    "count-matches"
                };
                let step = self.matches(name, base, matching, span)?;
                return Ok(self.pipeline(
                    pool,
                    [step].into_iter(),
                    self.any_draws(&[*matching]),
                    span,
                ));
            }
            [.., last] => {
                return Err(Error::syntax(
                    "`mt` must be the only count, and on dice or a list of rolls",
                    self.ast.span_of(last),
                ));
            }
        }
        let Some((roll, terms)) = single_roll(self.view(), base) else {
            let pool = self.modified(base, &others, span)?.0;
            return self.counted(pool, base, &hits, &misses, span);
        };
        self.check_reach(base, &others)?;
        if let Some(other) =
            others.iter().find(|other| !matches!(other.head.verb, Verb::Keep | Verb::Drop))
        {
            return Err(Error::syntax(
                "a group can only keep, drop and count",
                self.ast.span_of(other),
            )
            .with_hint("put this modifier on the dice inside"));
        }
        let is_unsigned = |&part: &Id| self.view().signed_count(part).is_none();
        let parts = self
            .added_pools(roll)
            .filter(|parts| (parts.len() == 1 || hits.is_empty()) && parts.iter().all(is_unsigned));
        if let Some(parts) = parts {
            let pools = parts
                .iter()
                .map(|&part| Ok(self.collection(part)?.0))
                .collect::<Result<Vec<_>>>()?;
            let pool = self.one_pool(pools, span);
            let steps = self.roll20_steps(base, &others)?;
            let pool = self.pipeline(pool, steps.into_iter(), self.any_draws(&others), span);
            return if hits.is_empty() {
                Ok(self.call("total", [pool], span))
            } else {
                self.counted(pool, base, &hits, &misses, span)
            };
        }
        if let (Some(hit), [_, _, ..]) = (hits.first(), &terms.pools[..]) {
            return Err(Error::syntax(
                "arithmetic cannot be applied to each die of two rolls at once",
                self.ast.span_of(hit),
            )
            .with_hint("separate the rolls with a comma to compare their totals"));
        }
        // With one die, that is just a test of the total. A breakdown must mark the die.
        if let ([hit], [], [], [pool], false) =
            (&hits[..], &misses[..], &others[..], &terms.pools[..], self.forms.is_for_breakdown())
            && is_one_die(self.ast, *pool)
        {
            let value = self.number(roll)?;
            let test = self.compares(roll, hit, value, span)?;
            return Ok(self.call("if", [test, self.int(1), self.int(0)], span));
        }
        self.through_arithmetic(roll, &terms, &others, (&hits, &misses), span)
    }

    /// The step for `m` or `mt`, which look for sets of equal dice.
    fn matches(
        &mut self,
        name: &'static str,
        base: Id,
        matching: &Modifier,
        span: Span,
    ) -> Result<Step<F::Form>> {
        let size = matching.cap.map_or(Ok(self.int(2)), |cap| self.number(cap))?;
        let which = if matching.amount.is_some() {
            self.selector(base, &[*matching])?
        } else {
            self.forms.no()
        };
        Ok(Step::new(name, [size, which], span))
    }

    fn one_pool(&self, mut pools: Vec<F::Form>, span: Span) -> F::Form {
        if pools.len() == 1 { pools.remove(0) } else { self.call("join", pools, span) }
    }

    /// The pools of a roll that is nothing but a sum of pools.
    fn added_pools(&self, roll: Id) -> Option<Vec<Id>> {
        let (first, links) = self.ast.chain(roll, Op::Add);
        let parts: Vec<Id> =
            [first].into_iter().chain(links.iter().map(|&(_, part)| part)).collect();
        (links.iter().all(|&(op, _)| op == Op::Add)
            && parts.iter().all(|&part| self.view().is_pool(part)))
        .then_some(parts)
    }

    /// Rolls the terms first, keeps or drops among their dice, and then does the arithmetic: on the totals, or on each die.
    fn through_arithmetic(
        &mut self,
        roll: Id,
        terms: &Terms,
        keeps: &[Modifier],
        (hits, misses): (&[Modifier], &[Modifier]),
        span: Span,
    ) -> Result<F::Form> {
        let forms = self.forms;
        let tests: Vec<&Modifier> = hits.iter().chain(misses).collect();
        let (outer, mut values) = (self.stand_ins.len(), Vec::new());
        let item = |this: &Self, list: &'static str, index: usize| {
            this.call("list-ref", [forms.builtin(list), this.int(index as i64)], span)
        };
        let (mut pools, mut counts, mut stand_ins) = (Vec::new(), Vec::new(), Vec::new());
        let amounts = tests.iter().filter_map(|test| test.amount);
        let drawn: Vec<Id> = terms
            .drawn
            .iter()
            .copied()
            .chain(amounts.filter(|&amount| self.ast[amount].draws))
            .collect();
        let view = self.view();
        let only_pools = drawn.len() == terms.pools.len()
            && terms.pools.iter().all(|&pool| view.signed_count(pool).is_none());
        for term in drawn {
            let held = item(self, TERMS, values.len());
            if terms.pools.contains(&term) {
                let dice = |this: &mut Self| Ok(this.collection(term)?.0);
                let value = if hits.is_empty() {
                    self.call("total", [item(self, PARTS, pools.len())], span)
                } else {
                    forms.builtin(DIE)
                };
                if let Some(count) = view.signed_count(term) {
                    let both = |this: &Self, count, dice| this.call("list", [count, dice], span);
                    values.push(self.with_signed_count(count, dice, both)?);
                    let part = |at| self.call("list-ref", [held.clone(), self.int(at)], span);
                    stand_ins.push((term, self.signed_by(part(0), value, span)));
                    counts.push(part(0));
                    pools.push(part(1));
                } else {
                    values.push(dice(self)?);
                    stand_ins.push((term, value));
                    pools.push(held);
                }
            } else {
                values.push(self.number(term)?);
                stand_ins.push((term, held));
            }
        }
        if only_pools {
            pools = std::mem::take(&mut values);
        }
        let steps = self.roll20_steps(roll, keeps)?;
        let kept = self.pipeline(forms.builtin(POOL), steps.into_iter(), false, span);
        self.stand_ins.extend(stand_ins);
        let value = self.number(roll)?;
        // A sum in which no count turns out negative is one pool, which exact odds solve far sooner.
        let joined = (hits.is_empty() && self.added_pools(roll).is_some()).then(|| {
            let all = self.one_pool(pools.clone(), span);
            self.let_star([(POOL, all)], self.call("total", [kept.clone()], span), span)
        });
        let (bound, body) = if hits.is_empty() {
            let change = self.lambda([POOL], kept, span);
            ((PARTS, self.call("together", [change].into_iter().chain(pools), span)), value)
        } else {
            let mut counted = Vec::new();
            for run in [hits, misses].into_iter().filter(|run| !run.is_empty()) {
                let mut any = run
                    .iter()
                    .map(|test| self.compares(roll, test, value.clone(), span))
                    .collect::<Result<Vec<_>>>()?;
                counted.push(self.lambda(
                    [DIE],
                    if any.len() == 1 { any.remove(0) } else { self.call("or", any, span) },
                    span,
                ));
            }
            let step = self.score(counted.remove(0), counted.pop(), span);
            ((POOL, pools.remove(0)), self.pipeline(kept, [step].into_iter(), false, span))
        };
        self.stand_ins.truncate(outer);
        let held = (!only_pools).then(|| (TERMS, self.call("list", values, span)));
        let Some(joined) = joined else {
            return Ok(self.let_star(held.into_iter().chain([bound]), body, span));
        };
        let subtracts = self.call("negative?", [self.call("min", counts, span)], span);
        let choice = [subtracts, self.let_star([bound], body, span), joined];
        Ok(self.let_star(held, self.call("if", choice, span), span))
    }

    fn compares(
        &mut self,
        roll: Id,
        test: &Modifier,
        value: F::Form,
        span: Span,
    ) -> Result<F::Form> {
        let target = self.amount(roll, test)?;
        Ok(self.call(test.head.pick.predicate(), [value, target], span))
    }
}
