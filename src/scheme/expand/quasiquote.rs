//! `quasiquote`, as calls to `list`, `append` and `list->vector`.

use super::Expander;
use crate::base::error::{Error, Result};
use crate::scheme::ir::Ir;
use crate::scheme::rules::Context;
use crate::scheme::syntax::{Kind, Syntax};

const MARKS: [&str; 3] = ["unquote", "unquote-splicing", "quasiquote"];

impl Expander<'_> {
    pub(super) fn quasiquote(&mut self, template: &Syntax) -> Result<Ir> {
        self.template(template, 0)
    }

    /// Which mark these items are a use of, and what it marks.
    fn marked<'f>(&self, items: &'f [Syntax]) -> Option<(&'static str, &'f Syntax)> {
        let [first, inner] = items else { return None };
        MARKS.into_iter().find(|mark| self.is_word(first, mark)).map(|mark| (mark, inner))
    }

    fn template(&mut self, form: &Syntax, level: usize) -> Result<Ir> {
        self.spend(1)?;
        self.nested(form.span, |this| match &form.kind {
            Kind::Vector(items) => {
                let list = this.template_items(
                    items,
                    Ir::Const(Syntax::list([], form.span)),
                    form,
                    level,
                )?;
                Ok(this.call_builtin("list->vector", vec![list], form.span))
            }
            Kind::List(items) => {
                // `(a . ,b)` reads as `(a unquote b)`.
                let (head, last_two) = items.split_at(items.len().saturating_sub(2));
                match this.marked(last_two) {
                    Some((mark, inner)) => {
                        let tail = this.template_mark(mark, inner, &last_two[0], level)?;
                        this.template_items(head, tail, form, level)
                    }
                    None => this.template_items(
                        items,
                        Ir::Const(Syntax::list([], form.span)),
                        form,
                        level,
                    ),
                }
            }
            Kind::Dotted(items) => {
                let tail = this.template(&items[items.len() - 1], level)?;
                this.template_items(&items[..items.len() - 1], tail, form, level)
            }
            _ => this.constant(form),
        })
    }

    fn template_mark(
        &mut self,
        mark: &str,
        inner: &Syntax,
        word: &Syntax,
        level: usize,
    ) -> Result<Ir> {
        let level = match (mark, level) {
            ("unquote", 0) => return self.expr(inner),
            ("unquote-splicing", 0) => {
                return Err(Error::syntax("`,@` belongs among the items of a list", word.span));
            }
            ("quasiquote", _) => level + 1,
            _ => level - 1,
        };
        let rest = self.template_items(
            std::slice::from_ref(inner),
            Ir::Const(Syntax::list([], word.span)),
            word,
            level,
        )?;
        Ok(self.call_builtin("cons", vec![Ir::Const(word.clone()), rest], word.span))
    }

    fn template_items(
        &mut self,
        items: &[Syntax],
        tail: Ir,
        form: &Syntax,
        level: usize,
    ) -> Result<Ir> {
        let (mut parts, mut run) = (Vec::new(), Vec::new());
        for item in items {
            match item.items().and_then(|inner| self.marked(inner)) {
                Some(("unquote-splicing", inner)) if level == 0 => {
                    parts.push(self.call_builtin("list", std::mem::take(&mut run), form.span));
                    parts.push(self.expr(inner)?);
                }
                _ => run.push(self.template(item, level)?),
            }
        }
        if !run.is_empty() {
            parts.push(self.call_builtin("list", run, form.span));
        }
        let proper = matches!(&tail, Ir::Const(datum) if datum.items().is_some());
        if parts.is_empty() || !proper {
            parts.push(tail);
        }
        Ok(if parts.len() == 1 {
            parts.remove(0)
        } else {
            self.call_builtin("append", parts, form.span)
        })
    }
}
