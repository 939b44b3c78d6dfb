//! The tree to Scheme: the one definition of what a roll means.
//!
//! What it emits is short, and draws its dice in written order when arguments
//! are evaluated from left to right. Its depth follows only real nesting.

mod arithmetic;
mod calls;
mod forms;
pub(super) mod meaning;
mod pool;
mod signs;

use smallvec::SmallVec;

pub(super) use self::arithmetic::{is_comparison, procedure};
pub(crate) use self::forms::{Direct, Forms, Nothing, tag};
use self::meaning::{Meaning, Quantities, Total, View};
use super::ast::{Ast, Fixed, Id, Kind, Modifier, Op};
use crate::base::error::{Error, Result, Span};
use crate::base::limits::deeper;
use crate::base::sorting::Arrange;
use crate::number::Number;

/// Lowering's own variables: the value so far in a long chain, a die, a pool, a count, and lists of pools and numbers.
pub(crate) const LOCALS: [&str; 7] = [SO_FAR, DIE, POOL, COUNT, PARTS, TERMS, REPEATS];
pub(super) const COUNT: &str = "signed.count";
const REPEATS: &str = "each.repeat";
const SO_FAR: &str = "so.far";
pub(super) const DIE: &str = "one.die";
pub(super) const POOL: &str = "all.dice";
pub(super) const PARTS: &str = "each.pool";
pub(super) const TERMS: &str = "each.term";

/// The part of lowering that is a dialect's own.
pub(super) trait Lower<F: Forms> {
    /// What a run of modifiers does to a pool or a group, in the order that the dialect does it.
    fn steps(
        &self,
        lowering: &mut Lowering<'_, F>,
        base: Id,
        modifiers: &[Modifier],
    ) -> Result<Steps<F>>;

    /// A call or a run of modifiers as a number, if the dialect has its own way to lower it.
    fn number(&self, lowering: &mut Lowering<'_, F>, id: Id) -> Option<Result<F::Form>>;

    /// A call as a pool, if it is to a function of the dialect's that rolls one.
    fn pool(&self, lowering: &mut Lowering<'_, F>, id: Id) -> Option<Result<F::Form>>;
}

/// The Scheme for a roll. If it is `lenient`, an error while rolling gives a warning and 0.
pub(super) fn lower<F: Forms>(
    view: View<'_>,
    own: &dyn Lower<F>,
    forms: &F,
    lenient: bool,
) -> Result<F::Form> {
    let View { ast, meaning } = view;
    let mut lowering = Lowering {
        ast,
        meaning,
        own,
        forms,
        root: if ast.defended.is_empty() { ast.bare(ast.root) } else { Id::MAX },
        fractional: false,
        inexact: false,
        depth: 0,
        labels: Vec::new(),
        stand_ins: Vec::new(),
        unsigned: Vec::new(),
    };
    let span = ast[ast.root].span;
    let repeats =
        if meaning.quantities == Quantities::Forgiving { lowering.repeats()? } else { Vec::new() };
    let form = if view.is_users_call(ast.root) && ast.defended.is_empty() {
        // A script may answer with any value.
        let value = lowering.argument(ast.root)?;
        lowering.call(if meaning.total == Total::Exact { "result" } else { "whole" }, [value], span)
    } else {
        let value = match ast.defended[..] {
            [] => lowering.number(ast.root)?,
            _ => lowering.damage()?,
        };
        match meaning.total {
            Total::Truncated if lowering.fractional => lowering.call("whole", [value], span),
            Total::Natural if lowering.fractional => {
                let rounded = lowering.call("round-half-up", [value], span);
                lowering.call("max", [lowering.int(0), rounded], span)
            }
            Total::Exact if lowering.inexact => lowering.call("exact-if-whole", [value], span),
            _ => value,
        }
    };
    let form = if repeats.is_empty() { form } else { lowering.let_star(repeats, form, span) };
    let form = ast.fixed.into_iter().fold(form, |form, fixed| lowering.fixed(fixed, form, span));
    let constant = matches!(ast[ast.root].kind, Kind::Number(_) | Kind::Nothing);
    Ok(if lenient && !constant {
        lowering.call("lenient", [lowering.lambda([], form, span)], span)
    } else {
        form
    })
}

pub(super) struct Lowering<'a, F: Forms> {
    pub ast: &'a Ast,
    meaning: &'static Meaning,
    own: &'a dyn Lower<F>,
    pub forms: &'a F,
    /// The node whose value is the total, and so needs no watching.
    root: Id,
    /// Whether anything lowered so far might not be an exact whole number.
    pub fractional: bool,
    /// Whether anything lowered so far might be a float.
    pub inexact: bool,
    depth: usize,
    /// The labels around the node being lowered.
    labels: Vec<&'a str>,
    /// Nodes that have been lowered already, and what stands for each as a number.
    pub stand_ins: Vec<(Id, F::Form)>,
    /// The counts whose signs have been taken out, to be put on their terms.
    unsigned: Vec<Id>,
}

/// A procedure to apply to the value so far: its name, the arguments around that value, and its place.
pub(super) struct Step<Form> {
    name: &'static str,
    before: SmallVec<[Form; 2]>,
    after: Vec<Form>,
    span: Span,
}

impl<Form> Step<Form> {
    pub fn new(
        name: &'static str,
        before: impl IntoIterator<Item = Form>,
        span: Span,
    ) -> Step<Form> {
        Step { name, before: before.into_iter().collect(), after: Vec::new(), span }
    }
}

pub(super) type Steps<F> = SmallVec<[Step<<F as Forms>::Form>; 2]>;

impl<'a, F: Forms> Lowering<'a, F> {
    pub fn view(&self) -> View<'a> {
        View { ast: self.ast, meaning: self.meaning }
    }

    /// Has the result tree show the value of a form that was made for this node.
    pub fn shown(&self, form: F::Form, id: Id) -> F::Form {
        if id == self.root { form } else { self.forms.watched(form, id) }
    }

    pub fn call(
        &self,
        name: &'static str,
        arguments: impl IntoIterator<Item = F::Form>,
        span: Span,
    ) -> F::Form {
        self.forms.list(std::iter::once(self.forms.builtin(name)).chain(arguments), span)
    }

    pub fn int(&self, n: i64) -> F::Form {
        self.forms.number(&Number::Int(n))
    }

    pub fn quoted(&self, numbers: impl IntoIterator<Item = i64>, span: Span) -> F::Form {
        self.call("quote", [self.forms.list(numbers.into_iter().map(|n| self.int(n)), span)], span)
    }

    pub fn lambda<const N: usize>(
        &self,
        params: [&'static str; N],
        body: F::Form,
        span: Span,
    ) -> F::Form {
        self.call(
            "lambda",
            [self.forms.list(params.map(|name| self.forms.builtin(name)), span), body],
            span,
        )
    }

    pub fn let_star(
        &self,
        bindings: impl IntoIterator<Item = (&'static str, F::Form)>,
        body: F::Form,
        span: Span,
    ) -> F::Form {
        let binding = |(name, value)| self.forms.list([self.forms.builtin(name), value], span);
        let bindings: Vec<_> = bindings.into_iter().map(binding).collect();
        let keyword = if bindings.len() == 1 { "let" } else { "let*" };
        self.call(keyword, [self.forms.list(bindings, span), body], span)
    }

    #[inline]
    fn apply(&self, value: F::Form, mut step: Step<F::Form>) -> F::Form {
        // A list is made fastest from parts whose number is sure.
        let (is_unequal, span) = (step.name == "!=", step.span);
        let name = if is_unequal { "=" } else { step.name };
        let call = match step.before.len() {
            0 => self.call(name, std::iter::once(value).chain(step.after), span),
            1 if step.after.is_empty() => self.call(name, [step.before.remove(0), value], span),
            _ => self.call(name, step.before.into_iter().chain([value]).chain(step.after), span),
        };
        if is_comparison(name) {
            self.call(
                "if",
                [call, self.int(i64::from(!is_unequal)), self.int(i64::from(is_unequal))],
                span,
            )
        } else {
            call
        }
    }

    /// Applies steps in order: as nested calls, or one after another if that would be deep or out of order.
    pub fn pipeline(
        &self,
        first: F::Form,
        steps: impl ExactSizeIterator<Item = Step<F::Form>>,
        sequential: bool,
        span: Span,
    ) -> F::Form {
        if steps.len() <= 3 && !sequential {
            return steps.fold(first, |value, step| self.apply(value, step));
        }
        let so_far = || self.forms.builtin(SO_FAR);
        let values = std::iter::once(first).chain(steps.map(|step| self.apply(so_far(), step)));
        let mut bindings: Vec<_> = values.map(|value| (SO_FAR, value)).collect();
        let last = bindings.pop().map_or_else(so_far, |(_, value)| value);
        if bindings.is_empty() { last } else { self.let_star(bindings, last, span) }
    }

    fn nested<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = if self.depth.is_multiple_of(8) { deeper(|| walk(self)) } else { walk(self) };
        self.depth -= 1;
        result
    }

    /// A node as a number.
    #[inline]
    pub fn number(&mut self, id: Id) -> Result<F::Form> {
        if let Kind::Number(n @ Number::Int(_)) = &self.ast[id].kind {
            return Ok(self.forms.number(n));
        }
        match self.stand_ins.iter().rfind(|(node, _)| *node == id) {
            Some((_, form)) => {
                self.fractional = true;
                Ok(form.clone())
            }
            None => self.nested(|this| this.signed(id)),
        }
    }

    /// The bindings that make each roll which `$[[n]]` stands for once, if any is mentioned again.
    fn repeats(&mut self) -> Result<Vec<(&'static str, F::Form)>> {
        let ast = self.ast;
        let is_named = |id: &Id| matches!(ast[*id].kind, Kind::Named(..));
        if !ast.ids().any(|id| is_named(&id)) {
            return Ok(Vec::new());
        }
        let mut mentions: Vec<_> =
            ast.ids().filter_map(|id| Some((ast.repeated(id)?, id))).collect();
        mentions.arrange_by(Ord::cmp);
        let (mut bindings, list) = (Vec::new(), self.forms.builtin(REPEATS));
        for same in mentions.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1) {
            let Some(roll) = same.iter().map(|&(_, id)| id).find(is_named) else { continue };
            let (span, value) = (ast[roll].span, self.number(roll)?);
            let (place, one) = (self.int(bindings.len() as i64), self.call("list", [value], span));
            let all = if bindings.is_empty() {
                one
            } else {
                self.call("append", [list.clone(), one], span)
            };
            bindings.push((REPEATS, all));
            let held = self.call("list-ref", [list.clone(), place], span);
            for &(_, id) in same {
                self.stand_ins.push((id, self.forms.watched(held.clone(), id)));
            }
        }
        Ok(bindings)
    }

    /// The whole roll, as the damage that gets past its target's defences.
    #[cold]
    fn damage(&mut self) -> Result<F::Form> {
        let (ast, forms, span) = (self.ast, self.forms, self.ast[self.ast.root].span);
        let (summands, mut amounts) = (ast.summands()?, Vec::new());
        for own in &summands {
            let amount = self.number(own.id)?;
            amounts.push(if own.is_subtracted { self.call("-", [amount], span) } else { amount });
        }
        let defences = ast.defended.iter().map(|(label, ways)| {
            let ways = ways.iter().map(|way| forms.symbol(way));
            forms.list([forms.string(label)].into_iter().chain(ways), span)
        });
        let types = summands.iter().map(|own| {
            own.label.map_or_else(|| forms.no(), |label| forms.string(&ast.defended[label].0))
        });
        let lists = [forms.list(defences, span), forms.list(types, span)];
        let lists = lists.map(|list| self.call("quote", [list], span));
        Ok(self.call("typed-damage", lists.into_iter().chain(amounts), span))
    }

    #[cold]
    fn fixed(&self, fixed: Fixed, roll: F::Form, span: Span) -> F::Form {
        if fixed == Fixed::Average {
            let thunk = self.lambda([], roll, span);
            return self.call("whole-mean", [thunk], span);
        }
        let fix = self.call("%fix-dice", [self.forms.truth(fixed == Fixed::Max)], span);
        self.call("begin", [fix, roll], span)
    }

    /// A term as a number, with the sign of its count.
    #[inline]
    fn signed(&mut self, id: Id) -> Result<F::Form> {
        let is_wrapped = self.ast.bare(id) != id;
        let count = self
            .view()
            .signed_count(id)
            .filter(|&count| !is_wrapped && !self.unsigned.contains(&count));
        let Some(count) = count else { return self.evaluate(id) };
        // What is shown is the value with its sign.
        let (span, root) = (self.ast[id].span, std::mem::replace(&mut self.root, id));
        let value = self.with_signed_count(
            count,
            |this| this.evaluate(id),
            |this, count, term| this.signed_by(count, term, span),
        );
        self.root = root;
        Ok(self.shown(value?, id))
    }

    pub fn numbers(&mut self, ids: &[Id]) -> Result<Vec<F::Form>> {
        ids.iter().map(|&id| self.number(id)).collect()
    }

    fn evaluate(&mut self, id: Id) -> Result<F::Form> {
        let (ast, forms) = (self.ast, self.forms);
        let span = ast[id].span;
        if matches!(ast[id].kind, Kind::Call(..) | Kind::Modified(..))
            && let Some(form) = { self.own }.number(self, id)
        {
            return form;
        }
        Ok(match &ast[id].kind {
            Kind::Number(n) => {
                self.fractional |= !n.is_integer();
                forms.number(n)
            }
            Kind::Nothing => self.int(0),
            Kind::Variable(name) | Kind::Query(name, _) => {
                self.fractional = true;
                let value = match ast[id].kind {
                    Kind::Query(_, Some(default)) if !forms.answers_queries() => {
                        let default = self.number(default)?;
                        self.call(
                            "or",
                            [self.call("answer", [forms.string(name)], span), default],
                            span,
                        )
                    }
                    _ => forms.variable(name, span),
                };
                forms.watched(value, id)
            }
            Kind::Call(name, arguments) if !self.view().is_pool(id) => {
                let value = self.function_call(id, name, arguments)?;
                self.shown(value, id)
            }
            Kind::Dice(..) | Kind::Modified(..) | Kind::Call(..) => {
                let (pool, members) = self.collection(id)?;
                let total = self.call("total", [pool], span);
                if members.is_some() { self.shown(total, id) } else { total }
            }
            Kind::Table(count, table) => {
                let total = self.table(id, *count, table)?;
                self.shown(total, id)
            }
            Kind::Labelled(..) => self.labelled(id, |this, inner| Ok((this.number(inner)?, ())))?.0,
            Kind::Signed(..) => {
                let (inner, signs) = ast.signs(id);
                let value = self.number(inner)?;
                match ast.literal(id) {
                    Some(n) => self.int(n),
                    None if signs.iter().filter(|&&sign| sign == Op::Subtract).count() % 2 == 1 => {
                        self.shown(self.call("-", [value], span), id)
                    }
                    None => value,
                }
            }
            Kind::Binary(op, ..) => {
                let value = self.chain(id, *op)?;
                self.shown(value, id)
            }
            Kind::Round(inner) | Kind::Inline(inner) | Kind::Named(_, inner) => {
                self.number(*inner)?
            }
            Kind::Set(items) | Kind::Group(items) => {
                let mut items = self.numbers(items)?;
                match items.len() {
                    1 if !forms.is_for_breakdown() => items.remove(0),
                    _ => self.shown(self.call("+", items, span), id),
                }
            }
            Kind::Field(inner, name) => {
                let value = self.field(id, *inner, name)?;
                self.shown(self.call("as-number", [value], span), id)
            }
            Kind::Truth(is_true) => self.int(i64::from(*is_true)),
            Kind::Text(_) | Kind::Option(..) => {
                return Err(Error::syntax("only a script's function takes such an argument", span));
            }
            Kind::Quoted(_) => {
                return Err(Error::syntax("a quoted roll belongs alone in roll(\"…\")", span));
            }
            Kind::List(_) | Kind::Places(_) => {
                return Err(Error::syntax("a list cannot stand for a number", span));
            }
        })
    }

    /// Lowers what a run of labels is on, and labels it.
    fn labelled<T>(
        &mut self,
        id: Id,
        lower: impl FnOnce(&mut Self, Id) -> Result<(F::Form, T)>,
    ) -> Result<(F::Form, T)> {
        let (inner, labels) = self.ast.labels(id);
        if !self.forms.keeps_labels() {
            return lower(self, inner);
        }
        let (outer, span) = (self.labels.len(), self.ast[id].span);
        // A term within one of the same label is in its subtotal already.
        for label in labels.into_iter().map(str::trim) {
            if !self.labels.contains(&label) {
                self.labels.push(label);
            }
        }
        let (form, other) = lower(self, inner)?;
        let forms = self.forms;
        let labels = self.labels.split_off(outer).into_iter();
        let name = if forms.is_for_breakdown() { "%subtotal" } else { "label" };
        let steps = labels.map(|label| Step::new(name, [forms.string(label)], span));
        Ok((self.pipeline(form, steps, false, span), other))
    }
}
