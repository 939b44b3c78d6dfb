//! [`Syntax`] to [`Ir`]: expands macros, checks the shape of each form and resolves every name.
//!
//! Each node that is visited or made is paid for, so no macro can run for ever.

mod body;
mod forms;
mod library;
mod names;
mod quasiquote;
mod top;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::builtins::{Code, Form, Language, Meaning, TextCall};
use super::ir::{Builtin, Ir, Program, VarInfo};
use super::reader::read_all;
use super::rules::{Context, Macro};
use super::scope::{Binding, Scopes};
use super::syntax::{Ident, Kind, Place, Syntax, Table};
use crate::base::error::{Error, NamedText, Result, Span};
use crate::base::limits::{EXPANSION_DEPTH, Interrupt, Limits, deeper, too_deep};

/// How to expand, and how much it may cost.
#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub language: &'static Language,
    pub limits: Limits,
    pub interrupt: Option<&'a Interrupt>,
    /// Nodes that are free of charge, in proportion to the text that was read.
    pub allowance: usize,
    /// The steps that expanding may take, if that is fewer than the limits allow.
    pub steps: u64,
    /// Let the extension rewrite the program.
    pub optimize: bool,
    /// The name of the script.
    pub script: Option<&'a str>,
    /// The text that the forms were read from, for what is declared now and compiled later.
    pub source: Option<&'a Arc<NamedText>>,
}

impl Options<'_> {
    pub fn new(language: &'static Language) -> Options<'static> {
        Options {
            language,
            limits: Limits::default(),
            interrupt: None,
            allowance: 0,
            steps: u64::MAX,
            optimize: true,
            script: None,
            source: None,
        }
    }

    /// These options for a text of this many bytes.
    pub fn for_text(self, bytes: usize) -> Self {
        Options { allowance: 1000 + 16 * bytes, ..self }
    }
}

impl<'a> Options<'a> {
    /// These options for the forms of a script.
    pub fn for_script(self, source: &'a Arc<NamedText>) -> Self {
        Options { script: source.name.as_deref(), source: Some(source), ..self }
            .for_text(source.text.len())
    }
}

/// What expanding a program gives.
pub(crate) struct Expansion {
    pub program: Program,
    pub scopes: Scopes,
    /// Nodes visited or made.
    pub spent: usize,
    /// Faults that are errors only if their code runs.
    pub doubts: Vec<Error>,
}

fn finished(mut program: Program, options: Options<'_>, code: Code) -> Program {
    if options.optimize {
        (options.language.hooks.optimize)(options.language, &mut program, code);
    }
    program
}

/// Expands the forms of a script, starting from what `scopes` defines.
pub(crate) fn program(
    forms: &[Syntax],
    scopes: &Scopes,
    options: Options<'_>,
) -> Result<Expansion> {
    let mut expander = Expander::new(scopes, options);
    expander.used = Some(HashSet::default());
    let mut body = expander.top_level(forms)?;
    if !expander.redefined.is_empty() {
        // Some name was used before the script gave it a new meaning. Now that is known from the start.
        expander = Expander {
            early: expander.redefined,
            spent: expander.spent,
            ..Expander::new(scopes, options)
        };
        body = expander.top_level(forms)?;
    }
    let Expander { vars, scopes, spent, mut doubts, .. } = expander;
    let mut program = Program { body, vars };
    doubts.extend((options.language.hooks.vet)(options.language, &mut program));
    Ok(Expansion {
        program: finished(program, options, Code::Script),
        scopes: scopes.into_owned(),
        spent,
        doubts,
    })
}

/// Expands one expression in the user's scope.
pub(crate) fn expression(form: &Syntax, scopes: &Scopes, options: Options<'_>) -> Result<Program> {
    let mut expander = Expander::new(scopes, options);
    let body = expander.expr(form)?;
    Ok(finished(Program { body, vars: expander.vars }, expander.options, Code::Expression))
}

/// Expands the text of one definition in `stdlib/` to its procedure.
pub(crate) fn stdlib_procedure(text: &str, language: &'static Language) -> Result<Program> {
    Ok(finished(stdlib_value(text, language)?, Options::new(language), Code::Standard))
}

/// The same as it is written, with no rewriting.
pub(crate) fn stdlib_value(text: &str, language: &'static Language) -> Result<Program> {
    in_stdlib(text, language, |mut expander, form| {
        let definition = expander.definition(form)?;
        let body = expander.definition_value(&definition, None)?;
        Ok(Program { body, vars: expander.vars })
    })
}

fn in_stdlib<T>(
    text: &str,
    language: &'static Language,
    work: impl FnOnce(Expander<'_>, &Syntax) -> Result<T>,
) -> Result<T> {
    let scopes = Scopes::default();
    let expander =
        Expander { table: Table::Stdlib, ..Expander::new(&scopes, Options::new(language)) };
    match &read_all(text)?[..] {
        [form] => work(expander, form),
        _ => Err(Error::value("expected one definition of the standard library")),
    }
}

struct Expander<'a> {
    options: Options<'a>,
    scopes: Cow<'a, Scopes>,
    table: Table,
    /// The bindings of each name in the open local scopes, innermost last, each with its scope's depth.
    locals: HashMap<Ident, Vec<(u32, Binding)>>,
    /// The names bound in the open local scopes, in order.
    bound: Vec<Ident>,
    depth: u32,
    vars: Vec<VarInfo>,
    /// For each variable, whether its definition has been passed.
    ready: Vec<bool>,
    nesting: usize,
    in_procedure: bool,
    spent: usize,
    /// The top-level names that have been mentioned, if that is being watched.
    used: Option<HashSet<(u32, Arc<str>)>>,
    /// Names whose meaning changed after they were mentioned.
    redefined: Vec<(u32, Arc<str>)>,
    /// Names to treat as the program's own from the start.
    early: Vec<(u32, Arc<str>)>,
    /// The libraries whose definitions are being expanded.
    unfinished: Vec<u32>,
    doubts: Vec<Error>,
    /// The [number](super::builtins::Declaration::expansion) of this expansion, once it has needed one.
    number: Option<u64>,
}

/// What the first word of a form makes it.
enum Head {
    Form(Form),
    Builtin(Builtin),
    Other,
}

impl Context for Expander<'_> {
    #[inline]
    fn spend(&mut self, nodes: usize) -> Result<()> {
        self.spent += nodes;
        if self.spent <= self.options.allowance {
            return Ok(());
        }
        let (limits, charged) = (self.options.limits, self.spent - self.options.allowance);
        if charged as u64 > limits.steps().min(self.options.steps) / 4 {
            return Err(limits.too_many_steps());
        }
        if charged > limits.memory_bytes() / 16 {
            return Err(limits.too_much_memory());
        }
        // A look at the clock costs more than a node does.
        let due = (self.spent - nodes) / 256 != self.spent / 256;
        self.options.interrupt.filter(|_| due).map_or(Ok(()), Interrupt::check)
    }

    fn same(&mut self, used: &Ident, literal: &Ident, place: Place) -> bool {
        match (self.resolve(used), self.resolve_at(literal, place)) {
            // A word that nothing defines is the same word in every library.
            (Binding::Global(a), Binding::Global(b)) => {
                super::ir::key_name(&a) == super::ir::key_name(&b)
            }
            (a, b) => a == b,
        }
    }
}

impl<'a> Expander<'a> {
    fn new(scopes: &'a Scopes, options: Options<'a>) -> Expander<'a> {
        Expander {
            options,
            scopes: Cow::Borrowed(scopes),
            table: Table::Program(0),
            locals: HashMap::default(),
            bound: Vec::new(),
            depth: 0,
            vars: Vec::new(),
            ready: Vec::new(),
            nesting: 0,
            in_procedure: false,
            spent: 0,
            used: None,
            redefined: Vec::new(),
            early: Vec::new(),
            unfinished: Vec::new(),
            doubts: Vec::new(),
            number: None,
        }
    }

    /// Runs one level of the walk, within the nesting limit.
    #[inline(always)]
    fn nested<T>(&mut self, span: Span, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == EXPANSION_DEPTH {
            return Err(too_deep(EXPANSION_DEPTH).at(span));
        }
        self.nesting += 1;
        let result =
            if self.nesting.is_multiple_of(8) { deeper(|| walk(self)) } else { walk(self) };
        self.nesting -= 1;
        result.map_err(|error| error.at(span))
    }

    /// Expands a form until it no longer starts with a macro.
    fn head<'f>(&mut self, form: &'f Syntax) -> Result<(Cow<'f, Syntax>, Head)> {
        let mut form = Cow::Borrowed(form);
        loop {
            self.spend(1)?;
            let Some(ident) = form.items_and_tail().0.first().and_then(Syntax::ident) else {
                return Ok((form, Head::Other));
            };
            let rules = match self.mention(ident) {
                Binding::Macro(rules) => rules,
                Binding::Builtin(builtin) => match self.options.language.meaning(builtin) {
                    Meaning::Macro(text, compiled) => match compiled.get() {
                        Some(rules) => rules.clone(),
                        None => {
                            let rules = self.stdlib_macro(text)?;
                            compiled.get_or_init(|| rules).clone()
                        }
                    },
                    Meaning::Form(kind) => return Ok((form, Head::Form(*kind))),
                    _ => return Ok((form, Head::Builtin(builtin))),
                },
                _ => return Ok((form, Head::Other)),
            };
            form = Cow::Owned(rules.apply(&form, self).map_err(|error| error.at(form.span))?);
        }
    }

    fn stdlib_macro(&self, text: &str) -> Result<Arc<Macro>> {
        in_stdlib(text, self.options.language, |mut expander, form| {
            Ok(expander.syntax_definition(form)?.1)
        })
    }

    #[inline]
    fn expr(&mut self, form: &Syntax) -> Result<Ir> {
        if form.tag == 0 {
            return self.untagged(form);
        }
        Ok(Ir::Tagged(form.tag, Box::new(self.untagged(form)?)))
    }

    fn untagged(&mut self, form: &Syntax) -> Result<Ir> {
        match &form.kind {
            Kind::Ident(ident) => self.reference(ident, form.span),
            Kind::List(_) | Kind::Dotted(_) => self.nested(form.span, |this| {
                if let Some((builtin, operands)) = this.pinned_call(form) {
                    this.spend(1)?;
                    return this.standard_call(builtin, operands, form.span);
                }
                let (form, head) = this.head(form)?;
                this.expanded(&form, head)
            }),
            Kind::Label(..) | Kind::Reference(_) => {
                Err(Error::syntax("a datum label belongs inside a quote", form.span))
            }
            _ => self.constant(form),
        }
    }

    /// A call to a primitive by a name that no scope can have changed, as most of lowering's are.
    #[inline(always)]
    fn pinned_call<'f>(&self, form: &'f Syntax) -> Option<(Builtin, &'f [Syntax])> {
        let [Syntax { kind: Kind::Ident(Ident::Builtin(name)), .. }, operands @ ..] =
            form.items()?
        else {
            return None;
        };
        let language = self.options.language;
        let builtin = language.find(name).filter(|_| self.locals.is_empty())?;
        matches!(language.meaning(builtin), Meaning::Native(_) | Meaning::Procedure(..))
            .then_some((builtin, operands))
    }

    #[inline(always)]
    fn standard_call(&mut self, builtin: Builtin, operands: &[Syntax], span: Span) -> Result<Ir> {
        let language = self.options.language;
        if let Some(Syntax { kind: Kind::String(_), .. }) = operands.first() {
            let (name, binding) = (language.name(builtin), |name: &str| self.own_binding(name));
            let call = TextCall { name, operands, span, scopes: &self.scopes, binding: &binding };
            match (language.hooks.expand)(&call) {
                Some(Ok(inlined)) => return self.expr(&inlined),
                Some(Err(error)) if name.starts_with('%') => return Err(error),
                Some(Err(doubt)) => self.doubts.push(doubt),
                None => {}
            }
        }
        let mut operands = self.exprs(operands)?;
        // In `(apply max …)`, `max` is being called.
        if let Some(&Ir::Fallback { builtin: called, .. }) = operands.first()
            && language.is_caller(builtin)
        {
            operands[0] = Ir::Builtin(called);
        }
        Ok(Ir::CallBuiltin(builtin, operands, span))
    }

    /// An expression that is known not to start with a macro.
    fn expanded(&mut self, form: &Syntax, head: Head) -> Result<Ir> {
        match (&form.kind, head) {
            (Kind::Dotted(_), _) => {
                Err(Error::syntax("a dotted list is not an expression", form.span))
            }
            (Kind::List(items), _) if items.is_empty() => {
                Err(Error::syntax("`()` is not an expression", form.span)
                    .with_hint("the empty list is written '()"))
            }
            (Kind::List(items), Head::Form(kind)) => self.core_form(kind, form, &items[1..]),
            (Kind::List(items), Head::Builtin(builtin)) => {
                self.standard_call(builtin, &items[1..], form.span)
            }
            (Kind::List(items), Head::Other) => Ok(Ir::Call(self.exprs(items)?, form.span)),
            _ => self.expr(form),
        }
    }

    #[inline(always)]
    fn exprs(&mut self, forms: &[Syntax]) -> Result<Vec<Ir>> {
        let mut irs = Vec::with_capacity(forms.len());
        for form in forms {
            match form.kind {
                // The commonest operand needs none of the general path.
                Kind::Number(crate::number::Number::Int(n)) if form.tag == 0 => {
                    self.spent += 1;
                    irs.push(Ir::int(n));
                }
                _ => irs.push(self.expr(form)?),
            }
        }
        Ok(irs)
    }

    fn call_builtin(&self, name: &str, operands: Vec<Ir>, span: Span) -> Ir {
        Ir::CallBuiltin(self.options.language.known(name), operands, span)
    }

    /// Macros share structure, so a small form can stand for a huge constant.
    fn constant(&mut self, datum: &Syntax) -> Result<Ir> {
        match &datum.kind {
            Kind::Number(crate::number::Number::Int(_)) => self.spend(1)?,
            _ => datum.walk().try_for_each(|node| {
                self.spend(match &node.kind {
                    Kind::String(text) => 1 + text.len() / 4,
                    Kind::Bytes(bytes) => 1 + bytes.len() / 16,
                    _ => 1,
                })
            })?,
        }
        Ok(Ir::Const(datum.clone()))
    }

    fn reference(&mut self, ident: &Ident, span: Span) -> Result<Ir> {
        self.spend(1)?;
        let keyword = || Error::syntax(format!("`{}` is syntax, not a value", ident.name()), span);
        match (self.mention(ident), ident) {
            (Binding::Local(var), _) => {
                self.vars[var].uses += 1;
                self.vars[var].early |= !self.ready[var];
                Ok(Ir::Local(var, span))
            }
            (Binding::Global(key), Ident::Variable(name))
                if super::ir::key_name(&key) == &**name =>
            {
                Ok(Ir::Variable(key, span))
            }
            (Binding::Global(key), _) => Ok(Ir::Global(key, span)),
            (Binding::Builtin(builtin), _) => {
                match (self.options.language.meaning(builtin), self.hiding_variable(ident)) {
                    (Meaning::Native(_) | Meaning::Procedure(..), None) => Ok(Ir::Builtin(builtin)),
                    (Meaning::Native(_) | Meaning::Procedure(..), Some(key)) => {
                        Ok(Ir::Fallback { key, builtin, span })
                    }
                    (Meaning::Macro(..), Some(key)) => Ok(Ir::Global(key, span)),
                    _ => Err(keyword()),
                }
            }
            (Binding::Macro(_), _) => Err(keyword()),
        }
    }
}

/// The error for a form of the wrong shape.
fn malformed(form: &Syntax, shape: &str) -> Error {
    Error::syntax(format!("expected {shape}"), form.span)
}
