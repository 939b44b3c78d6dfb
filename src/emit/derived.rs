//! The derived forms of R7RS, written back as a script had them. This knows what `stdlib/syntax.scm` expands each to.

use super::names::Names;
use super::portable;
use super::unexpand::{Unexpander, form, is_nothing, list, pairs, with_body};
use crate::base::error::Result;
use crate::language::language;
use crate::scheme::ir::{Block, Clause, Ir, Lambda, Var};
use crate::scheme::syntax::{Ident, Kind, Syntax, Table};

/// The operands of a call to this standard procedure.
fn operands_of<'a>(name: &str, ir: &'a Ir) -> Option<&'a [Ir]> {
    let Ir::CallBuiltin(builtin, operands, _) = ir else { return None };
    (language().name(*builtin) == name).then_some(operands)
}

/// The two halves of each pair in a `(list (cons a b) ...)`.
fn entries(ir: &Ir) -> Option<Vec<&Ir>> {
    let pairs = operands_of("list", ir)?.iter().map(|pair| operands_of("cons", pair));
    Some(pairs.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

fn is_local(ir: &Ir, var: Var) -> bool {
    matches!(ir, Ir::Local(own, _) if *own == var)
}

impl Unexpander<'_> {
    /// Whether a standard macro made a variable of this name.
    fn is_made(&self, var: Var, name: &str) -> bool {
        let ident = &self.vars[var].ident;
        matches!(ident, Ident::Alias(alias) if alias.place.table == Table::Stdlib)
            && ident.name() == name
    }

    pub(super) fn derived(&mut self, ir: &Ir) -> Option<Result<Syntax>> {
        let (name, operands) = match ir {
            Ir::Block(block) => return self.case(block),
            Ir::Loop(lambda, inits, _) => return self.do_loop(lambda, inits),
            Ir::CallBuiltin(builtin, operands, _) => (language().name(*builtin), &operands[..]),
            _ => return None,
        };
        Some(match (name, operands) {
            ("%delay" | "%delay-force", [Ir::Lambda(thunk)]) => {
                self.expr(&thunk.body).map(|value| form(&name[1..], [value]))
            }
            ("%guard", [Ir::Lambda(body), Ir::Lambda(handler)]) => self.guard(body, handler)?,
            ("%case-lambda", [clauses]) => {
                let clause = |ir: &Ir| {
                    let lambda = self.expr(ir)?;
                    Ok(list(lambda.children().iter().skip(1).cloned()))
                };
                let clauses = entries(clauses)?.into_iter().skip(1).step_by(2).map(clause);
                clauses.collect::<Result<Vec<_>>>().map(|clauses| form("case-lambda", clauses))
            }
            ("%parameterize", [settings, Ir::Lambda(thunk)]) => {
                self.in_order(&entries(settings)?, &mut |this, halves| {
                    let half = |first| halves.iter().skip(first).step_by(2).cloned().collect();
                    Ok(with_body("parameterize", pairs(half(0), half(1)), this.body(&thunk.body)?))
                })
            }
            ("call-with-values", [Ir::Lambda(producer), Ir::Lambda(consumer)])
                if producer.params.is_empty() =>
            {
                self.expr(&producer.body).and_then(|values| {
                    let (formals, body) = self.procedure(None, consumer)?;
                    Ok(with_body("let-values", pairs(vec![formals], vec![values]), body))
                })
            }
            _ => return None,
        })
    }

    fn guard(&mut self, body: &Lambda, handler: &Lambda) -> Option<Result<Syntax>> {
        let (&[condition, decline], Ir::Cond(clauses, otherwise)) =
            (&handler.params[..], &handler.body)
        else {
            return None;
        };
        let otherwise = Some(&**otherwise).filter(|_| self.locals.uses(decline) == 0);
        Some(self.body(&body.body).and_then(|body| {
            let name = self.bind(&[condition]);
            let mut clauses = self.clauses(clauses, otherwise)?;
            // Without a last clause, a guard raises the condition again.
            if otherwise.is_some_and(is_nothing) && !clauses.last().is_some_and(is_else) {
                clauses.push(form("else", [self.expr(&Ir::unspecified())?]));
            }
            clauses.extend(clauses.is_empty().then(|| list([Kind::Bool(false).into()])));
            Ok(with_body("guard", list(name.into_iter().chain(clauses)), body))
        }))
    }

    fn case(&mut self, block: &Block) -> Option<Result<Syntax>> {
        let ([(Some(var), key)], Ir::Cond(clauses, otherwise)) = (&block.steps[..], &block.last)
        else {
            return None;
        };
        let datum = |test: &Ir| match operands_of("eqv?", test)? {
            [own, Ir::Const(datum)] if is_local(own, *var) => Some(datum.clone()),
            _ => None,
        };
        let data = |clause: &Clause| {
            let Ir::Or(tests) = &clause.test else { return None };
            tests.iter().map(datum).collect::<Option<Vec<_>>>()
        };
        let data = clauses.iter().map(data).collect::<Option<Vec<_>>>()?;
        let is_only_tested = data.iter().map(Vec::len).sum::<usize>() == self.locals.uses(*var);
        (self.is_made(*var, "value") && is_only_tested && !clauses.is_empty()).then(|| {
            let mut forms = vec![self.expr(key)?];
            for (clause, data) in clauses.iter().zip(data) {
                forms.push(list([list(data)].into_iter().chain(self.sequence(&clause.body)?)));
            }
            if !is_nothing(otherwise) {
                forms.push(form("else", self.sequence(otherwise)?));
            }
            Ok(form("case", forms))
        })
    }

    fn do_loop(&mut self, lambda: &Lambda, inits: &[Ir]) -> Option<Result<Syntax>> {
        let own =
            lambda.own.filter(|&own| self.is_made(own, "loop") && self.locals.uses(own) == 1)?;
        let Ir::Cond(clauses, otherwise) = &lambda.body else { return None };
        let (commands, again) = match &**otherwise {
            Ir::Block(block) => (&block.steps[..], &block.last),
            again => (&[][..], again),
        };
        let ([end], Ir::Call(call, _)) = (&clauses[..], again) else { return None };
        let steps: Vec<&Ir> = call[1..].iter().collect();
        let is_loop = is_local(&call[0], own) && commands.iter().all(|(var, _)| var.is_none());
        (is_loop && self.early(&steps).is_empty()).then(|| {
            self.in_order(&inits.iter().collect::<Vec<_>>(), &mut |this, starts| {
                let (names, steps) = (this.bind(&lambda.params), this.all(&steps)?);
                let variable = |((name, start), step): ((Syntax, Syntax), Syntax)| {
                    let step = (step.name() != name.name()).then_some(step);
                    list([name, start].into_iter().chain(step))
                };
                let mut forms = vec![list(names.into_iter().zip(starts).zip(steps).map(variable))];
                let test = this.expr(&end.test)?;
                let results =
                    if is_nothing(&end.body) { Vec::new() } else { this.sequence(&end.body)? };
                forms.push(list([test].into_iter().chain(results)));
                forms.extend(this.all(&commands.iter().map(|(_, own)| own).collect::<Vec<_>>())?);
                Ok(form("do", forms))
            })
        })
    }
}

fn is_else(clause: &Syntax) -> bool {
    clause.head() == Some("else")
}

/// The `define-record-type` that some top-level steps start with, and how many of them it stands for.
/// Guile makes syntax of its procedures, so there is none if one of those is defined again.
pub(super) fn record_type(steps: &[&Ir], names: &mut Names) -> Option<(Syntax, usize)> {
    let definition = |at: usize| {
        let Ir::Define(key, value) = steps.get(at)? else { return None };
        (!names.changing.contains(key)).then_some((key, portable::called(value)))
    };
    let (own, Some(("%record-type", [_, _, Ir::Const(arguments)]))) = definition(0)? else {
        return None;
    };
    let (test, mut procedures) = (definition(1)?.0, Vec::new());
    let make = loop {
        match definition(2 + procedures.len())? {
            (key, Some((role, [_, Ir::Const(field)]))) => procedures.push((role, field, key)),
            (key, _) => break key,
        }
    };
    let make = list([names.global(make)].into_iter().chain(arguments.children().iter().cloned()));
    let mut forms = vec![names.global(own), make, names.global(test)];
    for same in procedures.chunk_by(|_, (role, ..)| *role == "%record-modifier") {
        let procedures = same.iter().map(|(.., key)| names.global(key));
        forms.push(list([same[0].1.clone()].into_iter().chain(procedures)));
    }
    Some((form("define-record-type", forms), 3 + procedures.len()))
}
