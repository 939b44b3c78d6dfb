//! Definitions, and the bodies that hold them.
//!
//! A body is read twice: first to find what it defines, then to expand it with
//! all of that in scope.

use std::sync::Arc;

use super::forms::bindings;
use super::names::identifier;
use super::{Expander, Head, malformed};
use crate::base::error::{Error, Result};
use crate::scheme::builtins::Form;
use crate::scheme::ir::{Ir, Var};
use crate::scheme::rules::Macro;
use crate::scheme::scope::Binding;
use crate::scheme::signature::{Callee, Signature};
use crate::scheme::syntax::{Kind, Place, Syntax};

pub(super) struct Definition {
    pub name: Syntax,
    /// `(define (f x) ...)` is held as the `lambda` that it stands for.
    value: Syntax,
}

enum Step {
    Define(Var, Definition),
    Expression(Syntax),
}

impl Expander<'_> {
    pub(super) fn definition(&self, form: &Syntax) -> Result<Definition> {
        let wrong =
            || malformed(form, "(define name value) or (define (name parameter ...) body ...)");
        let Some([_, target, rest @ ..]) = form.items() else { return Err(wrong()) };
        match (target.items_and_tail(), rest) {
            (([name, params @ ..], tail), _) if name.ident().is_some() => {
                let formals = Syntax::dotted(
                    params.to_vec(),
                    tail.cloned().unwrap_or_else(|| Syntax::list([], target.span)),
                    target.span,
                );
                let value = Syntax::list(
                    [Syntax::builtin("lambda"), formals].into_iter().chain(rest.iter().cloned()),
                    form.span,
                );
                Ok(Definition { name: name.clone(), value })
            }
            (_, [value]) if target.ident().is_some() => {
                Ok(Definition { name: target.clone(), value: value.clone() })
            }
            _ => Err(wrong()),
        }
    }

    pub(super) fn is_procedure(&self, definition: &Definition) -> bool {
        matches!(definition.value.items(), Some([first, ..]) if self.is_word(first, "lambda"))
    }

    /// How to call what a definition makes, if that is written as a procedure. A body that opens
    /// with `(%signature formals first)` takes its arguments by those, and `first` may be its help.
    pub(super) fn signature(&self, definition: &Definition) -> Option<Signature> {
        let [_, formals, first, others @ ..] =
            definition.value.items().filter(|_| self.is_procedure(definition))?
        else {
            return None;
        };
        Some(match first.items() {
            Some([word, formals, first]) if self.is_word(word, "%signature") => {
                Signature::new(Callee::ByName, formals, Some(first))
            }
            _ => Signature::new(Callee::Procedure, formals, others.first().and(Some(first))),
        })
    }

    /// Expands the value of a definition, which is of `var` if it is local.
    pub(super) fn definition_value(
        &mut self,
        definition: &Definition,
        var: Option<Var>,
    ) -> Result<Ir> {
        // A procedure cannot run before it exists, so it may name itself at no cost.
        let own = var.filter(|_| self.is_procedure(definition));
        own.into_iter().for_each(|var| self.ready[var] = true);
        let mut value = self.expr(&definition.value)?;
        var.into_iter().for_each(|var| self.ready[var] = true);
        if let Ir::Lambda(lambda) = &mut value {
            (lambda.name, lambda.own) = (definition.name.ident().cloned(), own);
        }
        Ok(value)
    }

    pub(super) fn syntax_definition<'f>(
        &mut self,
        form: &'f Syntax,
    ) -> Result<(&'f Syntax, Arc<Macro>)> {
        let Some([_, name, spec]) = form.items() else {
            return Err(malformed(form, "(define-syntax name (syntax-rules ...))"));
        };
        identifier(name)?;
        Ok((name, self.transformer(spec, self.place())?))
    }

    pub(super) fn transformer(&mut self, spec: &Syntax, place: Place) -> Result<Arc<Macro>> {
        match self.head(spec)? {
            (spec, Head::Form(Form::SyntaxRules)) if spec.items().is_some() => {
                Ok(Arc::new(Macro::new(&spec.children()[1..], spec.span, place, self)?))
            }
            _ => Err(malformed(spec, "(syntax-rules ...)")),
        }
    }

    /// The forms that a `begin` or `cond-expand` puts in its place.
    pub(super) fn spliced<'f>(&mut self, kind: Form, form: &'f Syntax) -> Result<&'f [Syntax]> {
        let Some([_, operands @ ..]) = form.items() else {
            return Err(malformed(form, "a proper list"));
        };
        if kind == Form::CondExpand { self.cond_expand(operands) } else { Ok(operands) }
    }

    pub(super) fn body(&mut self, forms: &[Syntax], whole: &Syntax) -> Result<Ir> {
        self.scoped(|this| {
            let mut steps = Vec::with_capacity(forms.len());
            this.scan(forms, &mut steps)?;
            match steps.pop() {
                Some(Step::Expression(last)) => {
                    Ok(Ir::block(this.steps(steps)?, this.expr(&last)?, false))
                }
                _ => Err(Error::syntax("this body must end with an expression", whole.span)),
            }
        })
    }

    fn scan(&mut self, forms: &[Syntax], steps: &mut Vec<Step>) -> Result<()> {
        for written in forms {
            match self.head(written)? {
                (form, Head::Form(kind @ (Form::Begin | Form::CondExpand))) if written.tag == 0 => {
                    let inner = self.spliced(kind, &form)?;
                    self.nested(form.span, |this| this.scan(inner, steps))?;
                }
                (form, Head::Form(Form::Define)) => {
                    let definition = self.definition(&form)?;
                    let var = self.variable(&definition.name, false)?;
                    self.vars[var].is_defined = true;
                    steps.push(Step::Define(var, definition));
                }
                (form, Head::Form(Form::DefineSyntax)) => {
                    let (name, rules) = self.syntax_definition(&form)?;
                    self.bind(name, Binding::Macro(rules))?;
                }
                (form, _) => steps.push(Step::Expression(match written.kind {
                    Kind::List(_) if written.tag != 0 => written.clone(),
                    _ => form.into_owned(),
                })),
            }
        }
        Ok(())
    }

    fn steps(&mut self, steps: Vec<Step>) -> Result<Vec<(Option<Var>, Ir)>> {
        let expand = |step| match step {
            Step::Define(var, definition) => {
                Ok((Some(var), self.definition_value(&definition, Some(var))?))
            }
            Step::Expression(form) => Ok((None, self.expr(&form)?)),
        };
        steps.into_iter().map(expand).collect()
    }

    pub(super) fn letrec(&mut self, pairs: &Syntax, body: &[Syntax], form: &Syntax) -> Result<Ir> {
        self.scoped(|this| {
            let define = |(name, value): (&Syntax, &Syntax)| {
                Ok(Step::Define(
                    this.variable(name, false)?,
                    Definition { name: name.clone(), value: value.clone() },
                ))
            };
            let steps = bindings(pairs)?.into_iter().map(define).collect::<Result<_>>()?;
            Ok(Ir::block(this.steps(steps)?, this.body(body, form)?, false))
        })
    }
}
