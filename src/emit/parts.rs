//! The code of a standalone program: its variables, its scripts and its rolls, each expanded and linked.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Export, Item, portable, tables};
use crate::base::error::{NamedText, Result, Span};
use crate::base::limits::deeper;
use crate::language::language;
use crate::language::tables::{Tables, declare_file};
use crate::notation::lower::{Direct, lower};
use crate::programs;
use crate::roll::Body;
use crate::scheme::expand::{self, Options};
use crate::scheme::ir::{Ir, Key, Program, VarInfo, key_name};
use crate::scheme::reader::read_all;
use crate::scheme::scope::Scopes;
use crate::scheme::syntax::{Kind, Syntax};

/// The variable in which the portable `answer` looks.
pub(super) const ANSWERS: &str = "%answers";

/// A script or a roll.
pub(super) struct Part<'a> {
    /// Its top-level forms. The last of a roll's is its value.
    pub steps: Vec<Ir>,
    pub vars: Vec<VarInfo>,
    pub source: Arc<NamedText>,
    pub item: Option<&'a Item<'a>>,
}

impl<'a> Part<'a> {
    /// Expands some forms, and adds what they define to the scopes.
    fn new(
        forms: Result<Vec<Syntax>>,
        source: Arc<NamedText>,
        item: Option<&'a Item<'a>>,
        scopes: &mut Scopes,
    ) -> Result<Part<'a>> {
        let options = Options { optimize: false, ..Options::new(language()) }.for_script(&source);
        let mut expansion = forms
            .and_then(|forms| expand::program(&forms, scopes, options))
            .map_err(|error| error.within(&source))?;
        *scopes = expansion.scopes;
        expansion.doubts.drain(..).next().map_or(Ok(()), |doubt| Err(doubt.within(&source)))?;
        let Program { body, vars } = expansion.program;
        let steps = match body {
            Ir::Block(block) if block.steps.iter().all(|(var, _)| var.is_none()) => {
                block.steps.into_iter().map(|(_, step)| step).chain([block.last]).collect()
            }
            only => vec![only],
        };
        Ok(Part { steps, vars, source, item })
    }
}

/// The key of a variable of the host's that a script's definition does not hide, or that is a parameter.
pub(super) fn variable_key(name: &str) -> Key {
    format!("{name}\0variable").into()
}

/// Settles what a program leaves until it runs: which names are the host's variables, and the answers to its queries.
fn settle(ir: &mut Ir, export: &Export, variable: &impl Fn(&Key, Span) -> Ir) {
    ir.each_child(|child| deeper(|| settle(child, export, variable)));
    let no = || Syntax::from(Kind::Bool(false));
    match ir {
        Ir::Variable(key, span) => *ir = variable(key, *span),
        Ir::Fallback { key, span, .. } if export.variables.contains_key(key_name(key)) => {
            *ir = Ir::Global(key.clone(), *span)
        }
        Ir::Fallback { builtin, .. } => *ir = Ir::Builtin(*builtin),
        Ir::CallBuiltin(builtin, operands, _) => match (language().name(*builtin), &operands[..]) {
            ("answer", [Ir::Const(Syntax { kind: Kind::String(prompt), .. })]) => {
                *ir = Ir::Const(export.variables.get(&**prompt).map_or_else(no, |own| own.datum()))
            }
            // An output's text is never shown.
            ("%output", [_, _, _]) => drop(operands.remove(1)),
            _ => {}
        },
        // This is a query and its default.
        Ir::Or(items) => {
            if let [Ir::Const(answer), _] = &items[..] {
                *ir = items.swap_remove(usize::from(matches!(answer.kind, Kind::Bool(false))))
            }
        }
        _ => {}
    }
}

/// What a standard name in a script stands for elsewhere.
fn portable_name(name: &'static str) -> &'static str {
    match name {
        // Here `eq?` is `eqv?`, and elsewhere it need not be.
        "eq?" => "eqv?",
        "memq" => "memv",
        "assq" => "assv",
        "map" => "%map",
        "vector-map" => "%vector-map",
        "string-map" => "%string-map",
        name => name,
    }
}

/// Has the value of a roll printed.
fn show(part: &mut Part<'_>, has_outputs: bool) {
    let Some(item) = part.item else { return };
    // A definition has no value, and must stay at the top level.
    let mut value =
        part.steps.pop_if(|last| !matches!(last, Ir::Define(..))).unwrap_or_else(Ir::unspecified);
    let call = |name, operands| portable::call(name, operands, Span::NONE);
    if item.roll.ast().is_none() {
        value = call("result", vec![value]);
    }
    part.steps.push(match &item.title {
        _ if item.name.is_some() => value,
        Some(title) => call("%show-named", vec![Ir::Const(Syntax::string(title)), value]),
        None if has_outputs && item.roll.ast().is_none() => call("%show-outputs", vec![value]),
        None => call("%show", vec![value]),
    });
}

/// The definitions of the host's variables that some parts use and do not define.
fn variables<'a>(export: &Export, parts: &[Part<'_>]) -> Part<'a> {
    let steps = || parts.iter().flat_map(|part| &part.steps);
    let defined = |step: &Ir| if let Ir::Define(key, _) = step { Some(key.clone()) } else { None };
    let mut seen: HashSet<Key> = steps().filter_map(defined).collect();
    let define = |key: Key, value: Syntax| Ir::Define(key, Box::new(Ir::Const(value)));
    let definition = |ir: &Ir| {
        let (Ir::Global(key, _) | Ir::SetGlobal(key, ..) | Ir::Define(key, _)) = ir else {
            return None;
        };
        let value =
            export.variables.get(key_name(key)).filter(|_| portable::name_of(key).is_none())?;
        seen.insert(key.clone()).then(|| define(key.clone(), value.datum()))
    };
    let answers = export
        .variables
        .iter()
        .map(|(name, value)| Syntax::dotted(vec![Syntax::string(name)], value.datum(), Span::NONE));
    let mut own: Vec<_> = steps().flat_map(Ir::walk).filter_map(definition).collect();
    own.push(define(ANSWERS.into(), Syntax::list(answers, Span::NONE)));
    own.reverse();
    Part { steps: own, vars: Vec::new(), source: NamedText::new(None, ""), item: None }
}

pub(super) fn of<'a>(export: &Export, items: &'a [Item<'a>]) -> Result<Vec<Part<'a>>> {
    let (mut parts, mut scopes) = (Vec::new(), Scopes::default());
    for script in export.scripts.iter() {
        let source = script.source()?;
        let name = source.name.as_deref().unwrap_or_default();
        match programs::table_file(name) {
            Some(format) => declare_file(&source, format.tables(name, &source.text)?, &mut scopes)?,
            None => {
                parts.push(Part::new(read_all(&source.text), source.clone(), None, &mut scopes)?)
            }
        }
    }
    for item in items {
        item.roll.check_exportable()?;
        let forms = match item.roll.body() {
            Body::Dice(ast) => {
                let forms = Direct { in_procedure: item.name.is_some(), ..Direct::default() };
                lower(ast, &forms, item.roll.is_lenient()).map(|form| vec![form])
            }
            Body::Program(program) => Ok(program.forms.clone()),
        };
        let source = NamedText::new(None, item.roll.text());
        parts.push(Part::new(forms, source, Some(item), &mut scopes)?);
    }
    // A script may roll on a table as it is loaded, so the tables come first.
    let (declared, mut of_tables) = (scopes.clone(), Vec::new());
    let code: Vec<_> = parts.iter().flat_map(|part| &part.steps).collect();
    tables::define(&code, Tables::of(&declared), |form, source| {
        let part = Part::new(Ok(vec![form]), source, None, &mut scopes)?;
        let code = Ir::sequence(part.steps.clone());
        of_tables.push(part);
        Ok(code)
    })?;
    parts.splice(0..0, of_tables);

    for part in &mut parts {
        // In dice text a variable that was given comes before a script's definition of the same name.
        let variable = |key: &Key, span| match part.item {
            Some(item) if item.name.is_some() => Ir::Variable(variable_key(key_name(key)), span),
            Some(_)
                if export.variables.contains_key(key_name(key))
                    && declared.get(0).names.contains_key(key) =>
            {
                Ir::Global(variable_key(key_name(key)), span)
            }
            _ => Ir::Global(key.clone(), span),
        };
        for step in &mut part.steps {
            settle(step, export, &variable);
            portable::link(step, &portable_name);
        }
    }
    let names_output = |step: &Ir| portable::mentions(step).any(|key| key_name(key) == "%output");
    let has_outputs = parts.iter().flat_map(|part| &part.steps).any(names_output);
    parts.iter_mut().for_each(|part| show(part, has_outputs));
    parts.insert(0, variables(export, &parts));
    Ok(parts)
}
