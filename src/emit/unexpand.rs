//! Expanded code back to Scheme that means the same in any implementation.
//!
//! Scheme leaves the order of operands open, so wherever two could be told apart by their order, they are bound one at a time.

use super::flow::{CHANGES, Facts};
use super::names::{Locals, Names};
use super::portable;
use super::types::TEXT;
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::base::limits::deeper;
use crate::language::language;
use crate::scheme::ir::{Block, Builtin, Clause, Ir, Key, Lambda, Var, VarInfo};
use crate::scheme::syntax::{Kind, Syntax};

pub(super) fn list(items: impl IntoIterator<Item = Syntax>) -> Syntax {
    Syntax::list(items.into_iter().collect::<Vec<_>>(), Span::NONE)
}

pub(super) fn form(name: &str, operands: impl IntoIterator<Item = Syntax>) -> Syntax {
    list([Syntax::symbol(name)].into_iter().chain(operands))
}

/// A form with a body, such as a `let`.
pub(super) fn with_body(name: &str, head: Syntax, body: Vec<Syntax>) -> Syntax {
    form(name, [head].into_iter().chain(body))
}

pub(super) fn pairs(names: Vec<Syntax>, values: Vec<Syntax>) -> Syntax {
    list(names.into_iter().zip(values).map(|(name, value)| list([name, value])))
}

/// An expression for a constant. Schemes disagree on escapes, so text with control characters is built from its code points.
fn constant(datum: &Syntax) -> Syntax {
    let unusual = |text: &str| {
        text.contains(|c: char| crate::base::text::is_control(c) && !"\n\t\r".contains(c))
    };
    match &datum.kind {
        Kind::Unspecified => form("if", [Kind::Bool(false).into(), Kind::Bool(false).into()]),
        Kind::String(text) if unusual(text) => {
            form("string", text.chars().map(|c| Kind::Char(c).into()))
        }
        Kind::Number(_) | Kind::Bool(_) | Kind::Char(_) | Kind::String(_) => datum.clone(),
        _ => form("quote", [datum.clone()]),
    }
}

/// Whether it is the unspecified value, which is also written `(if #f #f)`.
pub(super) fn is_nothing(ir: &Ir) -> bool {
    let is = |ir: &Ir, kind: fn(&Kind) -> bool| matches!(ir, Ir::Const(own) if kind(&own.kind));
    let is_false = |ir| is(ir, |kind| matches!(kind, Kind::Bool(false)));
    match ir {
        Ir::Cond(clauses, last) => {
            matches!(&clauses[..], [only] if is_false(&only.test) && is_false(&only.body))
                && is_nothing(last)
        }
        _ => is(ir, |kind| matches!(kind, Kind::Unspecified)),
    }
}

fn unsupported(message: impl Into<String>, span: Span) -> Error {
    Error::new(ErrorKind::Unsupported, message).at(span)
}

/// Writes one top-level form.
pub(super) struct Unexpander<'a> {
    names: &'a mut Names,
    pub(super) vars: &'a [VarInfo],
    /// The portable library is right in any order, and needs none.
    facts: Option<&'a Facts>,
    pub(super) locals: Locals,
}

impl<'a> Unexpander<'a> {
    pub fn new(
        code: &Ir,
        vars: &'a [VarInfo],
        names: &'a mut Names,
        facts: Option<&'a Facts>,
    ) -> Self {
        Unexpander { locals: Locals::new(code, vars, names), names, vars, facts }
    }

    pub(super) fn bind(&mut self, group: &[Var]) -> Vec<Syntax> {
        self.locals.bind(group, self.vars)
    }

    fn builtin(builtin: Builtin, span: Span) -> Result<Syntax> {
        match language().name(builtin) {
            name @ ("eval" | "environment" | "interaction-environment" | "%odds") => {
                let name = name.trim_start_matches('%');
                Err(unsupported(format!("standalone output cannot use `{name}`"), span))
            }
            name => Ok(Syntax::symbol(name)),
        }
    }

    pub(super) fn all(&mut self, irs: &[&Ir]) -> Result<Vec<Syntax>> {
        irs.iter().map(|ir| self.expr(ir)).collect()
    }

    /// The places of the operands that must be evaluated before the rest, in order.
    pub(super) fn early(&self, operands: &[&Ir]) -> Vec<usize> {
        let Some(facts) = self.facts else { return Vec::new() };
        let all = operands.iter().fold(0, |all, operand| all | facts.effects(operand));
        let matters = |at: &usize| match operands[*at] {
            Ir::Const(_) | Ir::Builtin(_) | Ir::Lambda(_) => false,
            Ir::Local(var, _) => all & CHANGES != 0 && self.vars[*var].assigned,
            Ir::Global(key, _) | Ir::Variable(key, _) => {
                all & CHANGES != 0 && self.names.changing.contains(key)
            }
            // Which of two errors is caught, and the dice drawn before it, depend on the order.
            ir => facts.catches || all & CHANGES != 0 || facts.effects(ir) != 0,
        };
        let mut early: Vec<usize> = (0..operands.len()).filter(matters).collect();
        early.pop();
        early
    }

    /// Gives `build` the operands, with those that must come first evaluated beforehand.
    pub(super) fn in_order(
        &mut self,
        operands: &[&Ir],
        build: &mut dyn FnMut(&mut Self, Vec<Syntax>) -> Result<Syntax>,
    ) -> Result<Syntax> {
        let early = self.early(operands);
        let names: Vec<_> = early.iter().map(|_| self.locals.temporary()).collect();
        let mut forms = self.all(operands)?;
        let held = |(at, name): (usize, &Syntax)| std::mem::replace(&mut forms[at], name.clone());
        let values = early.into_iter().zip(&names).map(held).collect();
        let built = build(self, forms)?;
        Ok(match names.len() {
            0 => built,
            1 => form("let", [pairs(names, values), built]),
            _ => form("let*", [pairs(names, values), built]),
        })
    }

    pub fn expr(&mut self, ir: &Ir) -> Result<Syntax> {
        deeper(|| self.derived(ir).unwrap_or_else(|| self.core(ir)))
    }

    fn core(&mut self, ir: &Ir) -> Result<Syntax> {
        fn each(items: &[Ir]) -> Vec<&Ir> {
            items.iter().collect()
        }
        Ok(match ir {
            Ir::Const(datum) => constant(datum),
            Ir::Local(var, _) => self.locals.mention(*var),
            Ir::Builtin(builtin) => Self::builtin(*builtin, Span::NONE)?,
            Ir::Global(key, _) | Ir::Variable(key, _) => self.names.global(key),
            Ir::SetLocal(var, value) => {
                form("set!", [self.locals.mention(*var), self.expr(value)?])
            }
            Ir::SetGlobal(key, value, _) | Ir::Define(key, value) => {
                form("set!", [self.names.global(key), self.expr(value)?])
            }
            Ir::Cond(..) if is_nothing(ir) => constant(&Kind::Unspecified.into()),
            Ir::Cond(clauses, otherwise) => self.cond(clauses, otherwise)?,
            Ir::And(items) => form("and", self.all(&each(items))?),
            Ir::Or(items) => form("or", self.all(&each(items))?),
            Ir::Lambda(lambda) => {
                let (formals, body) = self.procedure(None, lambda)?;
                with_body("lambda", formals, body)
            }
            Ir::Block(block)
                if !Self::defining(block).is_empty() && self.has_definitions(block) =>
            {
                with_body("let", list([]), self.body(ir)?)
            }
            Ir::Block(block) => self.block(block)?,
            Ir::Loop(lambda, inits, _) => self.in_order(&each(inits), &mut |this, values| {
                let (name, params) = (this.bind(lambda.own.as_slice()), this.bind(&lambda.params));
                let head = name.into_iter().chain([pairs(params, values)]);
                Ok(form("let", head.chain(this.body(&lambda.body)?)))
            })?,
            Ir::Call(items, span) => match (portable::called(ir), self.facts) {
                (
                    Some((name @ ("%map" | "%vector-map" | "%string-map"), operands)),
                    Some(facts),
                ) if facts.effects(ir) == 0 && !facts.catches => {
                    form(&name[1..], self.all(&each(operands))?)
                }
                (Some(("%solve", _)), _) => {
                    return Err(unsupported("standalone output cannot use `odds`", *span));
                }
                (Some(("roll", operands)), Some(facts))
                    if operands.len() != 2
                        || operands.iter().any(|own| facts.types(own).is(TEXT)) =>
                {
                    let message =
                        "standalone output can only roll notation that is written out as a string";
                    return Err(unsupported(message, *span));
                }
                _ => self.in_order(&each(items), &mut |_, items| Ok(list(items)))?,
            },
            Ir::CallBuiltin(builtin, operands, span) => {
                let name = Self::builtin(*builtin, *span)?;
                self.in_order(&each(operands), &mut |_, operands| {
                    Ok(list([name.clone()].into_iter().chain(operands)))
                })?
            }
            Ir::Tagged(_, form) => self.expr(form)?,
            Ir::Kernel(..) | Ir::Fallback { .. } => {
                return Err(Error::new(ErrorKind::Internal, "this code was not made for export"));
            }
        })
    }

    pub fn global_definition(&mut self, key: &Key, value: &Ir) -> Result<Syntax> {
        let name = self.names.global(key);
        self.definition(name, value)
    }

    fn definition(&mut self, name: Syntax, value: &Ir) -> Result<Syntax> {
        let Ir::Lambda(lambda) = value else {
            return Ok(form("define", [name, self.expr(value)?]));
        };
        let (formals, body) = self.procedure(Some(name), lambda)?;
        Ok(with_body("define", formals, body))
    }

    /// The parameters of a procedure, after its name if it is given one, and its body.
    pub(super) fn procedure(
        &mut self,
        name: Option<Syntax>,
        lambda: &Lambda,
    ) -> Result<(Syntax, Vec<Syntax>)> {
        let mut items: Vec<_> = name.into_iter().chain(self.bind(&lambda.params)).collect();
        let formals = match items.pop_if(|_| lambda.rest) {
            Some(rest) => Syntax::dotted(items, rest, Span::NONE),
            None => list(items),
        };
        Ok((formals, self.body(&lambda.body)?))
    }

    /// An expression as the forms of a body, which may open with definitions.
    pub fn body(&mut self, ir: &Ir) -> Result<Vec<Syntax>> {
        match ir {
            Ir::Block(block) if block.steps.iter().all(|(var, _)| var.is_none()) => {
                // A string before the rest is a procedure's help.
                let is_idle =
                    |ir: &Ir| matches!(ir, Ir::Const(own) if !matches!(own.kind, Kind::String(_)));
                let is_bare = block.steps.iter().all(|(_, step)| is_idle(step));
                if is_bare { self.body(&block.last) } else { self.sequence(ir) }
            }
            Ir::Block(block) if self.has_definitions(block) => {
                let vars: Vec<Var> = block.steps.iter().filter_map(|(var, _)| *var).collect();
                let (names, mut forms) = (self.bind(&vars), Vec::new());
                let values = block.steps.iter().filter(|(var, _)| var.is_some());
                for (name, (_, value)) in names.into_iter().zip(values) {
                    forms.push(self.definition(name, value)?);
                }
                forms.extend(self.rest_of(block)?);
                Ok(forms)
            }
            _ => Ok(vec![self.expr(ir)?]),
        }
    }

    /// The steps of a block up to its last variable.
    fn defining(block: &Block) -> &[(Option<Var>, Ir)] {
        &block.steps
            [..block.steps.iter().rposition(|(var, _)| var.is_some()).map_or(0, |last| last + 1)]
    }

    /// Whether a block is a body of definitions and then expressions.
    fn has_definitions(&self, block: &Block) -> bool {
        Self::defining(block).iter().all(|(var, step)| match var {
            Some(var) => self.vars[*var].is_defined,
            None => matches!(step, Ir::Const(_)),
        })
    }

    /// What follows the last variable of a block.
    fn rest_of(&mut self, block: &Block) -> Result<Vec<Syntax>> {
        let mut forms = Vec::new();
        for (_, step) in &block.steps[Self::defining(block).len()..] {
            forms.extend(self.sequence(step)?);
        }
        forms.extend(deeper(|| self.sequence(&block.last))?);
        Ok(forms)
    }

    /// An expression as forms that are evaluated in turn.
    pub(super) fn sequence(&mut self, ir: &Ir) -> Result<Vec<Syntax>> {
        match ir {
            Ir::Block(block) if Self::defining(block).is_empty() => self.rest_of(block),
            _ => Ok(vec![self.expr(ir)?]),
        }
    }

    fn cond(&mut self, clauses: &[Clause], otherwise: &Ir) -> Result<Syntax> {
        Ok(match clauses {
            [] => self.expr(otherwise)?,
            [Clause { test, bind: None, body }] if is_nothing(otherwise) => match test {
                Ir::CallBuiltin(not, only, _)
                    if language().name(*not) == "not" && only.len() == 1 =>
                {
                    with_body("unless", self.expr(&only[0])?, self.sequence(body)?)
                }
                _ => with_body("when", self.expr(test)?, self.sequence(body)?),
            },
            [Clause { test, bind: None, body }] => form("if", self.all(&[test, body, otherwise])?),
            _ => form("cond", self.clauses(clauses, Some(otherwise))?),
        })
    }

    pub(super) fn clauses(
        &mut self,
        clauses: &[Clause],
        otherwise: Option<&Ir>,
    ) -> Result<Vec<Syntax>> {
        let mut forms = Vec::new();
        for Clause { test, bind, body } in clauses {
            let test = self.expr(test)?;
            // The expander binds the test only for `(test)` and for `(test => receiver)`.
            forms.push(match (&bind.filter(|&var| self.locals.uses(var) > 0), body) {
                (None, _) => list([test].into_iter().chain(self.sequence(body)?)),
                (_, Ir::Local(..)) => list([test]),
                (Some(var), Ir::Call(items, _)) if matches!(items[..], [_, Ir::Local(own, _)] if own == *var) => {
                    list([test, Syntax::symbol("=>"), self.expr(&items[0])?])
                }
                (Some(var), _) => {
                    let receiver = with_body("lambda", list(self.bind(&[*var])), self.body(body)?);
                    list([test, Syntax::symbol("=>"), receiver])
                }
            });
        }
        if let Some(otherwise) = otherwise.filter(|own| !is_nothing(own) || clauses.is_empty()) {
            forms.push(form("else", self.sequence(otherwise)?));
        }
        Ok(forms)
    }

    fn block(&mut self, block: &Block) -> Result<Syntax> {
        let defining = Self::defining(block);
        if defining.is_empty() {
            return Ok(form("begin", self.rest_of(block)?));
        }
        let vars: Vec<Var> = defining.iter().filter_map(|(var, _)| *var).collect();
        let values: Vec<&Ir> = defining.iter().map(|(_, value)| value).collect();
        let is_recursive = |(var, value): &(Option<Var>, Ir)| {
            var.is_some_and(|var| {
                self.vars[var].early
                    || matches!(value, Ir::Lambda(lambda) if lambda.own == Some(var))
            })
        };
        let is_recursive = defining.iter().any(is_recursive);
        let is_parallel = !is_recursive
            && (defining.len() == 1 || (block.parallel && self.early(&values).is_empty()));
        let (mut names, mut forms) = (Vec::new(), Vec::new());
        let mut ready = if is_recursive { self.bind(&vars) } else { Vec::new() }.into_iter();
        for (var, value) in defining {
            let value = self.expr(value)?;
            // A step for effect may give no value at all.
            forms.push(if var.is_some() {
                value
            } else {
                form("begin", [value, Kind::Bool(true).into()])
            });
            match var {
                None => names.push(self.locals.temporary()),
                Some(_) if is_recursive || is_parallel => names.extend(ready.next()),
                Some(var) => names.extend(self.bind(&[*var])),
            }
        }
        let (keyword, names) = match (is_recursive, is_parallel) {
            (true, _) => ("letrec*", names),
            (_, true) => ("let", self.bind(&vars)),
            _ => ("let*", names),
        };
        let is_all_bound = defining.len() == block.steps.len();
        let body = if is_all_bound { self.body(&block.last)? } else { self.rest_of(block)? };
        Ok(with_body(keyword, pairs(names, forms), body))
    }
}
