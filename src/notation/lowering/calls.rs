//! Calls of functions and of a game's commands, their arguments, and the fields of their results.

use super::meaning::Function;
use super::{Forms, Lowering, POOL};
use crate::base::error::{Error, Result, Span};
use crate::notation::ast::{Id, Kind};
use crate::notation::game_commands::template_of;

impl<F: Forms> Lowering<'_, F> {
    fn name(&self, name: &str, span: Span) -> F::Form {
        self.call("quote", [self.forms.symbol(&name.replace('_', "-"))], span)
    }

    pub(super) fn field(&mut self, id: Id, inner: Id, name: &str) -> Result<F::Form> {
        let (span, whole) = (self.ast[id].span, self.argument(inner)?);
        self.fractional = true;
        Ok(self.forms.watched(self.call("field", [self.name(name, span), whole], span), id))
    }

    /// A node as an argument of a script's: dice stay a pool, and another call's value stays what it is.
    pub(super) fn argument(&mut self, id: Id) -> Result<F::Form> {
        match &self.ast[id].kind {
            Kind::Truth(is_true) => return Ok(self.forms.truth(*is_true)),
            Kind::Text(text) => return Ok(self.forms.string(text)),
            Kind::Option(name, value) => {
                let (span, value) = (self.ast[id].span, self.argument(*value)?);
                return Ok(self.call("by-name", [self.name(name, span), value], span));
            }
            _ => {}
        }
        if let Some(count) = self.view().signed_count(id).filter(|_| self.view().is_pool(id)) {
            let (span, pool) = (self.ast[id].span, self.forms.builtin(POOL));
            self.with_signed_count(
                count,
                |this| Ok(this.collection(id)?.0),
                |this, count, dice| {
                    let subtracted =
                        this.call("-", [this.call("total", [pool.clone()], span)], span);
                    let choice = this.call(
                        "if",
                        [this.call("negative?", [count], span), subtracted, pool],
                        span,
                    );
                    this.let_star([(POOL, dice)], choice, span)
                },
            )
        } else if self.view().is_pool(id) || self.view().is_users_call(id) {
            Ok(self.collection(id)?.0)
        } else {
            self.number(id)
        }
    }

    pub(super) fn users_call(&mut self, id: Id, name: &str, arguments: &[Id]) -> Result<F::Form> {
        self.fractional = true;
        let (ast, span) = (self.ast, self.ast[id].span);
        if let Some(template) = template_of(name) {
            let operands =
                [self.forms.string(template)].into_iter().chain(self.numbers(arguments)?);
            return Ok(self.forms.watched(self.call("run-command", operands, span), id));
        }
        let is_named = |id: Id| matches!(ast[id].kind, Kind::Option(..));
        if let Some(pair) =
            arguments.windows(2).find(|pair| is_named(pair[0]) && !is_named(pair[1]))
        {
            let message = "an argument without a name cannot follow one with a name";
            return Err(Error::syntax(message, ast[pair[1]].span));
        }
        let mut items = vec![self.forms.defined(&name.replace('_', "-"), span)];
        for &argument in arguments {
            items.push(self.argument(argument)?);
        }
        Ok(self.forms.watched(self.forms.list(items, span), id))
    }

    pub(super) fn function_call(
        &mut self,
        id: Id,
        name: &str,
        arguments: &[Id],
    ) -> Result<F::Form> {
        let span = self.ast[id].span;
        let Some(&Function { procedure, least, most, keeps_whole, .. }) =
            self.meaning.function(name)
        else {
            let value = self.users_call(id, name, arguments)?;
            return Ok(self.call("total", [value], span));
        };
        if !(least..=most).contains(&arguments.len()) {
            let wanted = match least {
                _ if most > least => "at least one number",
                0 => "no numbers",
                1 => "one number",
                2 => "two numbers",
                _ => "three numbers",
            };
            return Err(Error::syntax(format!("`{name}` takes {wanted}"), span));
        }
        self.fractional |= !keeps_whole;
        self.inexact |= !keeps_whole;
        let (outer, arguments) = (self.fractional, self.numbers(arguments)?);
        // A variable may hold a float, which stays one when it is rounded.
        let is_given = |id| {
            matches!(self.ast[id].kind, Kind::Variable(_) | Kind::Query(..))
                || self.view().is_users_call(id)
        };
        if self.view().is_rounded(id) && !self.inexact && !self.ast.walk(id).any(is_given) {
            self.fractional = outer;
        }
        Ok(self.call(procedure, arguments, span))
    }
}
