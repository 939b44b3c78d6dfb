//! Second forms: another way to write an expression, which only exact odds run.
//!
//! The best of six ability scores is quick to roll as it is written. It is much quicker to solve if one score is solved
//! alone and then used as a die. The compiled code holds both ways, and a test of whether odds are being found.

use super::fuse;
use super::independent;
use super::kernel::Kernel;
use super::rewriter::{Rewriter, choice};
use crate::base::error::Span;
use crate::scheme::ir::{Ir, Lambda, Var};

fn lambda(params: Vec<Var>, body: Ir) -> Ir {
    Ir::Lambda(Box::new(Lambda { name: None, own: None, params, rest: false, body }))
}

impl Rewriter<'_> {
    /// A copy of an expression to make a second form from, if there is room for one.
    fn copy(&mut self, ir: &Ir) -> Option<Ir> {
        let nodes = ir.walk().take(self.copies).count();
        self.copies -= nodes;
        (self.copies > 0).then(|| ir.clone())
    }

    /// Runs `second` while exploring, if the variables are numbers, and otherwise the expression.
    fn give_second_form(&mut self, ir: &mut Ir, second: Ir, numbers: Vec<Var>) {
        let copies = std::mem::take(&mut self.copies);
        self.compound(ir, true);
        self.copies = copies;
        let is_number = |var| self.call("number?", vec![Ir::Local(var, Span::NONE)], Span::NONE);
        let tests = [Kernel::IsExploring.call(Vec::new(), Span::NONE)]
            .into_iter()
            .chain(numbers.into_iter().map(is_number));
        *ir = choice(tests.collect(), second, ir.take());
    }

    /// For a keep or a count over a group or a `map`. Each member is solved alone, and is then one die of a pool.
    pub fn solve_members_separately(&mut self, ir: &mut Ir, span: Span) -> bool {
        let language = self.language;
        let Some((name @ ("total" | "count" | "successes"), [selectors @ .., pool], _)) =
            fuse::call(language, ir)
        else {
            return false;
        };
        let bottom = fuse::under_keeps(language, pool);
        let worthwhile = match fuse::call(language, bottom) {
            Some(("group", members, 0)) => {
                members.len() > 2
                    && !members.iter().all(|member| matches!(member, Ir::Const(_) | Ir::Local(..)))
            }
            Some(("map", [_, _], 0)) => true,
            _ => false,
        };
        let mut layers = std::iter::successors(Some(pool), |ir| fuse::call(language, ir)?.1.last())
            .take_while(|ir| !std::ptr::eq(*ir, bottom));
        let known = |operand: &Ir| fuse::known_selector(language, operand).is_some();
        let written_out =
            |layer: &Ir| matches!(layer, Ir::CallBuiltin(_, operands, _) if known(&operands[0]));
        if !(worthwhile
            && (name != "total" || !std::ptr::eq(pool, bottom))
            && selectors.iter().all(known)
            && layers.all(written_out))
        {
            return false;
        }
        let Some(mut second) = self.copy(ir) else { return false };
        let mut place = &mut second;
        while !matches!(fuse::call(language, place), Some(("group" | "map", ..))) {
            let Some(inner) = fuse::operands(place).last_mut() else { return false };
            place = inner;
        }
        let is_group = matches!(fuse::call(language, place), Some(("group", ..)));
        let operands = fuse::operands(place).iter_mut().map(Ir::take);
        *place = match is_group {
            true => self.call(
                "%members",
                operands.map(|member| lambda(Vec::new(), member)).collect(),
                span,
            ),
            false => self.call("%mapped-members", operands.collect(), span),
        };
        if let (Ir::CallBuiltin(builtin, ..), "total") = (&mut second, name) {
            *builtin = language.known("%total-members");
        }
        self.expr(&mut second, true);
        self.give_second_form(ir, second, Vec::new());
        true
    }

    /// Makes an expression a procedure, so that it is solved once and reused. That pays if it rolls more than
    /// once, and uses fewer variables than are in scope.
    pub fn solve_separately(&mut self, ir: &mut Ir) -> bool {
        let (language, Some(steady)) = (self.language, &self.steady) else { return false };
        let operands: &[Ir] = match &*ir {
            // These make a running result, whose states merge as it goes.
            Ir::CallBuiltin(builtin, ..)
                if matches!(language.name(*builtin), "+" | "-" | "*" | "min" | "max") =>
            {
                return false;
            }
            Ir::CallBuiltin(_, operands, _) | Ir::Call(operands, _) => operands,
            Ir::Block(_) | Ir::Cond(..) | Ir::Loop(..) => &[],
            _ => return false,
        };
        let rolls = steady.rolls(language, ir);
        if rolls < 2 || operands.iter().any(|operand| steady.rolls(language, operand) == rolls) {
            return false;
        }
        let free = independent::free_variables(ir);
        if free.iter().any(|&var| self.vars[var].boxed()) {
            return false;
        }
        let Some(mut second) = self.copy(ir) else { return false };
        let mut bindings = Vec::new();
        independent::each_bound(language, &mut second, &free, &mut |bound| {
            bindings.push(self.hoist(bound))
        });
        let seen = independent::free_variables(&second).len();
        if seen - bindings.len() >= self.visible {
            return false;
        }
        let numbers =
            bindings.iter().flat_map(|(_, bound)| independent::free_variables(bound)).collect();
        let visible = std::mem::replace(&mut self.visible, seen - bindings.len());
        self.expr(&mut second, true);
        self.visible = visible;
        self.give_second_form(
            ir,
            Ir::block(bindings, Ir::Call(vec![lambda(Vec::new(), second)], Span::NONE), false),
            numbers,
        );
        true
    }
}
