//! The core expression forms.

use super::names::identifier;
use super::{Expander, malformed};
use crate::base::error::{Error, Result};
use crate::scheme::builtins::Form;
use crate::scheme::ir::{Clause, Ir, Lambda, Var};
use crate::scheme::rules::Context;
use crate::scheme::scope::Binding;
use crate::scheme::syntax::{Ident, Syntax};

/// The `((name value) ...)` of a binding form.
pub(super) fn bindings(form: &Syntax) -> Result<Vec<(&Syntax, &Syntax)>> {
    let items = form.items().ok_or_else(|| malformed(form, "bindings: ((name value) ...)"))?;
    items
        .iter()
        .map(|item| {
            if let Some([name, value]) = item.items() {
                Ok((name, value))
            } else {
                Err(malformed(item, "(name value)"))
            }
        })
        .collect()
}

impl Expander<'_> {
    pub(super) fn core_form(
        &mut self,
        kind: Form,
        form: &Syntax,
        operands: &[Syntax],
    ) -> Result<Ir> {
        let keyword = &form.children()[0];
        let shaped = |shape: &str| Err(malformed(form, &format!("({keyword} {shape})")));
        match (kind, operands) {
            (Form::Quote, [datum]) => self.constant(datum),
            (Form::Quasiquote, [template]) => self.quasiquote(template),
            (Form::Quote | Form::Quasiquote, _) => shaped("datum"),
            (Form::Lambda, [formals, body @ ..]) => {
                Ok(Ir::Lambda(self.lambda(formals.items_and_tail(), body, form)?))
            }
            (Form::Lambda, _) => shaped("(parameter ...) body ..."),
            (Form::Set, [name, value]) => self.assignment(name, value),
            (Form::Set, _) => shaped("name value"),
            (Form::If, [test, then, otherwise @ ..]) if otherwise.len() < 2 => {
                let clause = Clause { test: self.expr(test)?, bind: None, body: self.expr(then)? };
                Ok(Ir::Cond(vec![clause], Box::new(self.sequence(otherwise)?)))
            }
            (Form::If, _) => shaped("test then else"),
            (Form::Cond, _) => self.cond(operands),
            (Form::And, _) => Ok(Ir::And(self.exprs(operands)?)),
            (Form::Or, _) => Ok(Ir::Or(self.exprs(operands)?)),
            (Form::Begin, _) => self.sequence(operands),
            (Form::Let, [name, pairs, body @ ..]) if name.ident().is_some() => {
                self.named_let(name, pairs, body, form)
            }
            (Form::Let, [pairs, body @ ..]) => self.plain_let(pairs, body, form),
            (Form::LetStar, [pairs, body @ ..]) => self.let_star(pairs, body, form),
            (Form::Letrec, [pairs, body @ ..]) => self.letrec(pairs, body, form),
            (Form::LetSyntax | Form::LetrecSyntax, [pairs, body @ ..]) => {
                self.let_syntax(kind == Form::LetrecSyntax, pairs, body, form)
            }
            (
                Form::Let | Form::LetStar | Form::Letrec | Form::LetSyntax | Form::LetrecSyntax,
                _,
            ) => shaped("((name value) ...) body ..."),
            (Form::CondExpand, _) => {
                let chosen = self.cond_expand(operands)?;
                self.sequence(chosen)
            }
            (Form::SyntaxError, _) => {
                operands.iter().try_for_each(|operand| self.constant(operand).map(drop))?;
                Err(Error::syntax(
                    operands.iter().map(|part| format!("{part:#}")).collect::<Vec<_>>().join(" "),
                    form.span,
                ))
            }
            (Form::Define | Form::DefineSyntax, _) => {
                Err(Error::syntax("a definition belongs at top level or in a body", form.span))
            }
            (Form::Import | Form::DefineLibrary, _) => {
                Err(Error::syntax(format!("`{keyword}` belongs at top level"), form.span))
            }
            (Form::Declare, _) => {
                Err(Error::syntax("this definition belongs at top level", form.span))
            }
            (Form::SyntaxRules | Form::Auxiliary, _) => {
                Err(Error::syntax(format!("`{keyword}` is out of place here"), form.span))
            }
        }
    }

    fn sequence(&mut self, forms: &[Syntax]) -> Result<Ir> {
        Ok(Ir::sequence(self.exprs(forms)?))
    }

    pub(super) fn lambda(
        &mut self,
        (names, rest): (&[Syntax], Option<&Syntax>),
        body: &[Syntax],
        form: &Syntax,
    ) -> Result<Box<Lambda>> {
        self.spend(names.len())?;
        let outer = std::mem::replace(&mut self.in_procedure, true);
        let lambda = self.scoped(|this| {
            let params = names
                .iter()
                .chain(rest)
                .map(|name| this.variable(name, true))
                .collect::<Result<_>>()?;
            Ok(Box::new(Lambda {
                name: None,
                own: None,
                params,
                rest: rest.is_some(),
                body: this.body(body, form)?,
            }))
        });
        self.in_procedure = outer;
        lambda
    }

    /// At a script's top level, assigning a standard name defines it. In a procedure, that assigns the host's variable.
    fn assignment(&mut self, name: &Syntax, value: &Syntax) -> Result<Ir> {
        let (ident, value) = (identifier(name)?, Box::new(self.expr(value)?));
        match self.reference(ident, name.span)? {
            Ir::Local(var, _) => {
                self.vars[var].assigned = true;
                Ok(Ir::SetLocal(var, value))
            }
            Ir::Global(key, span) | Ir::Variable(key, span) => {
                self.describe(&key, None);
                Ok(Ir::SetGlobal(key, value, span))
            }
            Ir::Fallback { key, span, .. } if self.in_procedure || self.used.is_none() => {
                Ok(Ir::SetGlobal(key, value, span))
            }
            _ if self.used.is_some() && matches!(ident, Ident::Symbol(_)) => {
                Ok(Ir::Define(self.declare(ident), value))
            }
            _ => Err(Error::syntax(
                format!("the standard `{name}` cannot be assigned here"),
                name.span,
            )),
        }
    }

    fn cond(&mut self, forms: &[Syntax]) -> Result<Ir> {
        let (mut clauses, mut otherwise) = (Vec::new(), Ir::unspecified());
        for (index, form) in forms.iter().enumerate() {
            let Some([test, body @ ..]) = form.items() else {
                return Err(malformed(form, "a clause: (test expression ...)"));
            };
            if self.is_word(test, "else") {
                if index + 1 < forms.len() || body.is_empty() {
                    return Err(malformed(form, "(else expression ...) as the last clause"));
                }
                otherwise = self.sequence(body)?;
                break;
            }
            let test = self.expr(test)?;
            let receiver = match body {
                [] => None,
                [arrow, receiver] if self.is_word(arrow, "=>") => Some(self.expr(receiver)?),
                _ => {
                    clauses.push(Clause { test, bind: None, body: self.sequence(body)? });
                    continue;
                }
            };
            let var = self.fresh(Ident::Builtin("found"), true);
            let found = Ir::Local(var, form.span);
            let body = match receiver {
                Some(receiver) => Ir::Call(vec![receiver, found], form.span),
                None => found,
            };
            clauses.push(Clause { test, bind: Some(var), body });
        }
        Ok(Ir::Cond(clauses, Box::new(otherwise)))
    }

    fn plain_let(&mut self, pairs: &Syntax, body: &[Syntax], form: &Syntax) -> Result<Ir> {
        let pairs = bindings(pairs)?;
        let values = pairs.iter().map(|(_, value)| self.expr(value)).collect::<Result<Vec<_>>>()?;
        self.scoped(|this| {
            let steps = pairs
                .iter()
                .zip(values)
                .map(|((name, _), value)| Ok((Some(this.variable(name, true)?), value)));
            Ok(Ir::block(steps.collect::<Result<_>>()?, this.body(body, form)?, true))
        })
    }

    fn let_star(&mut self, pairs: &Syntax, body: &[Syntax], form: &Syntax) -> Result<Ir> {
        self.scoped(|this| {
            let mut steps = Vec::new();
            for (name, value) in bindings(pairs)? {
                let value = this.expr(value)?;
                this.depth += 1;
                steps.push((Some(this.variable(name, true)?), value));
            }
            Ok(Ir::block(steps, this.body(body, form)?, false))
        })
    }

    fn named_let(
        &mut self,
        name: &Syntax,
        pairs: &Syntax,
        body: &[Syntax],
        form: &Syntax,
    ) -> Result<Ir> {
        let pairs = bindings(pairs)?;
        let values = pairs.iter().map(|(_, value)| self.expr(value)).collect::<Result<_>>()?;
        let params: Vec<Syntax> = pairs.iter().map(|&(param, _)| param.clone()).collect();
        self.scoped(|this| {
            let own: Var = this.variable(name, true)?;
            let mut lambda = this.lambda((&params, None), body, form)?;
            (lambda.name, lambda.own) = (name.ident().cloned(), Some(own));
            Ok(Ir::Loop(lambda, values, form.span))
        })
    }

    fn let_syntax(
        &mut self,
        recursive: bool,
        pairs: &Syntax,
        body: &[Syntax],
        form: &Syntax,
    ) -> Result<Ir> {
        let outside = self.place();
        self.scoped(|this| {
            for (name, spec) in bindings(pairs)? {
                let rules =
                    this.transformer(spec, if recursive { this.place() } else { outside })?;
                this.bind(name, Binding::Macro(rules))?;
            }
            this.body(body, form)
        })
    }
}
