//! Cuts from the portable library the branches that a program cannot take, and then the helpers that have next to nothing left.

use foldhash::{HashMap, HashSet};

use super::flow::{self, Facts};
use super::portable::{self, Library};
use super::types::{FALSE, INTEGER, TRUE};
use crate::base::sorting::Arrange;
use crate::language::language;
use crate::scheme::ir::{Clause, Ir, Key, Lambda, Var, VarInfo, key_name};
use crate::scheme::syntax::Kind;

/// The most expressions in a body that is put in the place of its calls.
const SMALL: usize = 7;

/// What is left of a definition.
pub(super) struct Pruned<'a> {
    pub value: Ir,
    pub vars: &'a [VarInfo],
    /// Whether its own text still says it.
    pub is_whole: bool,
}

struct Pruner<'a> {
    library: &'a Library,
    facts: &'a Facts,
    /// It is `None` for one that is being pruned.
    done: HashMap<Key, Option<Pruned<'a>>>,
    /// Of the definition at hand: its variables, and what stands for those that are only other names for something.
    vars: &'a [VarInfo],
    aliases: HashMap<Var, Ir>,
}

/// The definitions that these globals lead to. One of a record type has no value.
pub(super) fn prune<'a>(
    library: &'a Library,
    facts: &'a Facts,
    wanted: &[Key],
) -> HashMap<Key, Option<Pruned<'a>>> {
    let (done, aliases) = Default::default();
    let mut pruner = Pruner { library, facts, done, vars: &[], aliases };
    let (mut pending, mut uses) = (wanted.to_vec(), HashMap::<Key, usize>::default());
    while let Some(key) = pending.pop() {
        let count = uses.entry(key.clone()).or_default();
        *count += 1;
        if let Some(own) = (*count == 1).then(|| pruner.definition(&key)).flatten() {
            pending.extend(portable::mentions(&own.value).cloned());
        }
    }
    let mut kept: HashMap<_, _> =
        uses.keys().map(|key| (key.clone(), pruner.done.remove(key).flatten())).collect();
    // A procedure that only hands its arguments to a helper of its own takes that helper's place.
    let mut keys: Vec<_> = uses.keys().collect();
    keys.arrange_by(Ord::cmp);
    for key in keys {
        while let Some(helper) = kept.get(key).and_then(|own| forwards_to(own.as_ref()?))
            && uses[&helper] == 1
            && let Some(Some(body)) = kept
                .get(&helper)
                .is_some_and(Option::is_some)
                .then(|| kept.remove(&helper))
                .flatten()
        {
            kept.insert(key.clone(), Some(Pruned { is_whole: false, ..body }));
        }
    }
    kept
}

fn forwards_to(own: &Pruned<'_>) -> Option<Key> {
    let Ir::Lambda(lambda) = &own.value else { return None };
    let Ir::Call(items, _) = &lambda.body else { return None };
    let [Ir::Global(key, _), operands @ ..] = &items[..] else { return None };
    let passed =
        operands.iter().map(|ir| if let Ir::Local(var, _) = ir { Some(*var) } else { None });
    (!lambda.rest && passed.eq(lambda.params.iter().copied().map(Some))).then(|| key.clone())
}

fn is_atom(ir: &Ir) -> bool {
    matches!(ir, Ir::Const(_) | Ir::Local(..) | Ir::Global(..) | Ir::Builtin(_))
}

/// Whether code can be left out if its value is not needed. In the library, no name that ends in `?` does more than answer.
fn is_idle(ir: &Ir) -> bool {
    let only_answers = |name: &str| {
        name.ends_with('?') || portable::entry(name).is_some_and(|own| own.record.is_some())
    };
    matches!(ir, Ir::Lambda(_))
        || ir.walk().all(|ir| match ir {
            Ir::CallBuiltin(builtin, ..) => !flow::acts(language().name(*builtin)),
            Ir::Call(..) => portable::called(ir).is_some_and(|(name, _)| only_answers(name)),
            Ir::SetLocal(..) | Ir::SetGlobal(..) | Ir::Loop(..) => false,
            _ => true,
        })
}

fn count_uses(ir: &Ir, var: Var) -> usize {
    ir.walk()
        .filter(|ir| matches!(ir, Ir::Local(own, _) | Ir::SetLocal(own, _) if *own == var))
        .count()
}

/// One expression for its effects, if it has any, and then another.
fn after(first: Ir, then: Ir) -> Ir {
    if is_idle(&first) { then } else { Ir::sequence(vec![first, then]) }
}

impl<'a> Pruner<'a> {
    fn definition(&mut self, key: &Key) -> Option<&Pruned<'a>> {
        let program = self.library.get(key)?;
        if !self.done.contains_key(key) {
            self.done.insert(key.clone(), None);
            let outer = (
                std::mem::replace(&mut self.vars, &program.vars),
                std::mem::take(&mut self.aliases),
            );
            let value = self.expr(&program.body);
            (self.vars, self.aliases) = outer;
            let names = |ir| portable::mentions(ir).collect::<HashSet<_>>();
            let is_whole = value.walk().count() == program.body.walk().count()
                && names(&value) == names(&program.body);
            self.done.insert(key.clone(), Some(Pruned { value, vars: &program.vars, is_whole }));
        }
        self.done[key].as_ref()
    }

    fn all(&mut self, irs: &'a [Ir]) -> Vec<Ir> {
        irs.iter().map(|ir| self.expr(ir)).collect()
    }

    fn lambda(&mut self, lambda: &'a Lambda) -> Box<Lambda> {
        let (name, params) = (lambda.name.clone(), lambda.params.clone());
        Box::new(Lambda { name, params, body: self.expr(&lambda.body), ..*lambda })
    }

    fn expr(&mut self, ir: &'a Ir) -> Ir {
        let left = match ir {
            Ir::Local(var, _) => self.aliases.get(var).unwrap_or(ir).clone(),
            Ir::SetLocal(var, value) => Ir::SetLocal(*var, Box::new(self.expr(value))),
            Ir::SetGlobal(key, value, span) => {
                Ir::SetGlobal(key.clone(), Box::new(self.expr(value)), *span)
            }
            Ir::Cond(clauses, otherwise) => self.cond(clauses, otherwise),
            Ir::And(items) => self.either(items, !FALSE, Ir::And),
            Ir::Or(items) => self.either(items, FALSE, Ir::Or),
            Ir::Lambda(lambda) => Ir::Lambda(self.lambda(lambda)),
            Ir::Block(block) => self.block(&block.steps, &block.last, block.parallel),
            Ir::Loop(lambda, inits, span) => Ir::Loop(self.lambda(lambda), self.all(inits), *span),
            Ir::Call(items, span) => {
                let call = Ir::Call(self.all(items), *span);
                self.inlined(call)
            }
            Ir::CallBuiltin(builtin, operands, span) => {
                match (language().name(*builtin), &operands[..]) {
                    ("exact" | "truncate" | "floor", [only])
                        if self.facts.types(only).is(INTEGER) =>
                    {
                        self.expr(only)
                    }
                    _ => Ir::CallBuiltin(*builtin, self.all(operands), *span),
                }
            }
            _ => ir.clone(),
        };
        let types = self.facts.types(ir);
        let is_sure = (types.is(FALSE) || types.is(TRUE)) && self.facts.effects(ir) == 0;
        if is_sure && is_idle(&left) { Ir::Const(Kind::Bool(types.is(TRUE)).into()) } else { left }
    }

    fn cond(&mut self, clauses: &'a [Clause], otherwise: &'a Ir) -> Ir {
        let Some((first, rest)) = clauses.split_first() else { return self.expr(otherwise) };
        let (types, test) = (self.facts.types(&first.test), self.expr(&first.test));
        match (types.may_be(!FALSE), types.may_be(FALSE), first.bind) {
            (false, false, _) => test,
            (false, true, _) => after(test, self.cond(rest, otherwise)),
            (true, false, None) => after(test, self.expr(&first.body)),
            (true, false, bind) => Ir::block(vec![(bind, test)], self.expr(&first.body), true),
            (true, true, bind) => {
                let clause = Clause { test, bind, body: self.expr(&first.body) };
                match self.cond(rest, otherwise) {
                    Ir::Cond(others, last) if !rest.is_empty() => {
                        Ir::Cond([clause].into_iter().chain(others).collect(), last)
                    }
                    last => Ir::Cond(vec![clause], Box::new(last)),
                }
            }
        }
    }

    /// An `and` or an `or`, which goes on past the values that have only the types `passed`.
    fn either(&mut self, items: &'a [Ir], passed: u32, make: fn(Vec<Ir>) -> Ir) -> Ir {
        let mut kept = Vec::new();
        for (at, item) in items.iter().enumerate() {
            let (types, left) = (self.facts.types(item), self.expr(item));
            // A last `#f` adds nothing to an `or`.
            let may_go = at + 1 < items.len() || (passed == FALSE && !kept.is_empty());
            if !(may_go && types.is(passed) && is_idle(&left)) {
                kept.push(left);
            }
            if !types.may_be(passed) {
                break;
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { make(kept) }
    }

    fn block(&mut self, steps: &'a [(Option<Var>, Ir)], last: &'a Ir, parallel: bool) -> Ir {
        let mut kept = Vec::new();
        for (var, step) in steps {
            let value = self.expr(step);
            let is_steady = is_atom(&value)
                && !matches!(value, Ir::Local(other, _) if self.vars[other].boxed());
            match var {
                Some(var) if is_steady && !self.vars[*var].boxed() => {
                    drop(self.aliases.insert(*var, value))
                }
                _ => kept.push((*var, value)),
            }
        }
        let mut last = self.expr(last);
        for at in (0..kept.len()).rev() {
            let others = kept[..at].iter().chain(&kept[at + 1..]).map(|(_, step)| step);
            let is_used = kept[at]
                .0
                .is_some_and(|var| others.chain([&last]).any(|ir| count_uses(ir, var) > 0));
            if !is_used && is_idle(&kept[at].1) {
                kept.remove(at);
            }
        }
        if let Ir::Local(var, _) = last
            && let Some((_, value)) =
                kept.pop_if(|(own, value)| *own == Some(var) && count_uses(value, var) == 0)
        {
            last = value;
        }
        Ir::block(kept, last, parallel)
    }

    /// A call, or the body of its procedure if that is small and the order of things stays the same.
    fn inlined(&mut self, call: Ir) -> Ir {
        let Ir::Call(items, _) = &call else { return call };
        let [Ir::Global(key, _), operands @ ..] = &items[..] else { return call };
        let Some(Pruned { value: Ir::Lambda(lambda), .. }) = self.definition(key) else {
            return call;
        };
        let is_simple = |ir: &Ir| match ir {
            Ir::Global(own, _) => own != key,
            ir => is_atom(ir) || matches!(ir, Ir::Call(..) | Ir::CallBuiltin(..)),
        };
        let is_flat = lambda.body.walk().skip(1).all(is_atom);
        let fits = |(&var, operand): (&Var, &Ir)| match count_uses(&lambda.body, var) {
            _ if is_atom(operand) => true,
            uses if is_idle(operand) => uses <= 1,
            uses => uses == 1 && is_flat,
        };
        // A public name with a body of its own says more than that body.
        let most = if key_name(key).starts_with('%') { SMALL } else { 1 };
        if lambda.rest
            || lambda.params.len() != operands.len()
            || lambda.body.walk().count() > most
            || !lambda.body.walk().all(is_simple)
            || !lambda.params.iter().zip(operands).all(fits)
        {
            return call;
        }
        let (mut body, params) = (lambda.body.clone(), lambda.params.clone());
        self.substitute(&mut body, &params, operands);
        body
    }

    fn substitute(&mut self, ir: &mut Ir, params: &[Var], operands: &[Ir]) {
        if let Ir::Local(var, _) = ir
            && let Some(at) = params.iter().position(|param| param == var)
        {
            *ir = operands[at].clone();
            return;
        }
        ir.each_child(|child| self.substitute(child, params, operands));
        *ir = self.inlined(ir.take());
    }
}
