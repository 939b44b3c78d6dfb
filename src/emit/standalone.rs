//! One portable R7RS file: the rolls, the scripts that they use, and the part of the stdlib that those reach.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::pretty::pretty;
use super::unexpand::{Names, Unexpander, constant, form, list};
use super::{Export, Item, flow, portable, tables};
use crate::base::error::{Error, NamedText, Result, Span};
use crate::base::sorting::Arrange;
use crate::dice::supply::state;
use crate::language::tables::{Tables, declare_file};
use crate::language::{Direct, language};
use crate::notation::lower::lower;
use crate::programs;
use crate::roll::Body;
use crate::scheme::expand::{self, Options};
use crate::scheme::ir::{Ir, Key, Program, key_name};
use crate::scheme::reader::read_all;
use crate::scheme::scope::Scopes;
use crate::scheme::syntax::{Kind, Syntax};

/// A script or a roll, expanded.
struct Part<'a> {
    program: Program,
    source: Arc<NamedText>,
    item: Option<&'a Item<'a>>,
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
        Ok(Part { program: expansion.program, source, item })
    }

    /// Its top-level forms, the last of which is its value.
    fn steps(&self) -> impl Iterator<Item = &Ir> {
        let block = if let Ir::Block(block) = &self.program.body {
            Some(block).filter(|block| block.steps.iter().all(|(var, _)| var.is_none()))
        } else {
            None
        };
        block
            .into_iter()
            .flat_map(|block| block.steps.iter().map(|(_, step)| step))
            .chain([block.map_or(&self.program.body, |block| &block.last)])
    }

    fn is_parameter(&self, ir: &Ir) -> bool {
        matches!(ir, Ir::Variable(..)) && self.item.is_some_and(|item| item.name.is_some())
    }
}

fn expand_all<'a>(export: &Export, items: &'a [Item<'a>]) -> Result<Vec<Part<'a>>> {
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
            Body::Dice(ast) => lower(
                ast,
                &Direct { in_procedure: item.name.is_some(), ..Direct::default() },
                item.roll.is_lenient(),
            )
            .map(|form| vec![form]),
            Body::Program(program) => Ok(program.forms.clone()),
        };
        parts.push(Part::new(
            forms,
            NamedText::new(None, item.roll.text()),
            Some(item),
            &mut scopes,
        )?);
    }
    // A script may roll on a table as it is loaded, so the tables come first.
    let (declared, mut of_tables) = (scopes.clone(), Vec::new());
    let programs: Vec<_> = parts.iter().map(|part| &part.program).collect();
    tables::define(&programs, Tables::of(&declared), |form, source| {
        let part = Part::new(Ok(vec![form]), source, None, &mut scopes)?;
        let code = part.program.body.clone();
        of_tables.push(part);
        Ok(code)
    })?;
    parts.splice(0..0, of_tables);
    let is_variable = |key: &Key| export.variables.contains_key(key_name(key));
    parts.iter_mut().for_each(|part| flow::settle_names(&mut part.program.body, &is_variable));
    Ok(parts)
}

/// The globals that the rolls reach. A procedure or constant that nothing reaches is left out.
fn reached<'a>(parts: &'a [Part<'a>], names: &mut Names) -> HashMap<&'a Key, (Span, &'a Part<'a>)> {
    let (mut optional, mut pending, mut defined) =
        (HashMap::<&Key, Vec<_>>::default(), Vec::new(), HashSet::default());
    for part in parts {
        for step in part.steps() {
            match step {
                Ir::Define(key, value) if matches!(**value, Ir::Lambda(_) | Ir::Const(_)) => {
                    optional.entry(key).or_default().push((step, part))
                }
                _ => pending.push((step, part)),
            }
        }
        for ir in part.program.body.walk() {
            if let Ir::SetGlobal(key, ..) | Ir::Define(key, _) = ir
                && (matches!(ir, Ir::SetGlobal(..)) || !defined.insert(key))
            {
                names.changing.insert(key.clone());
            }
        }
    }
    let mut reached = HashMap::default();
    while let Some((step, part)) = pending.pop() {
        for ir in step.walk().filter(|ir| !part.is_parameter(ir)) {
            let (key, span) = match ir {
                Ir::Global(key, span) | Ir::Variable(key, span) | Ir::SetGlobal(key, _, span) => {
                    (key, *span)
                }
                Ir::Define(key, _) => (key, Span::NONE),
                _ => continue,
            };
            reached.entry(key).or_insert((span, part));
            pending.extend(optional.remove(key).unwrap_or_default());
        }
    }
    reached
}

/// The file's own forms, each with any comment to go above it.
struct Forms {
    forms: Vec<(String, Syntax)>,
    /// Each procedure of a roll file: the name that its users call, and its name within the file.
    exports: Vec<(Syntax, Syntax)>,
}

fn own_forms(export: &Export, parts: &[Part<'_>], names: &mut Names) -> Result<Forms> {
    let reached = reached(parts, names);
    let by_step: HashSet<&Key> = parts
        .iter()
        .flat_map(Part::steps)
        .filter_map(|step| if let Ir::Define(key, _) = step { Some(key) } else { None })
        .collect();
    let globals_of = flow::global_values(parts.iter().map(|part| &part.program));
    let (mut forms, mut exports, mut declared) = (Vec::new(), Vec::new(), HashSet::default());
    let mut keys: Vec<_> = reached.iter().filter(|(key, _)| !by_step.contains(**key)).collect();
    keys.arrange_by_key(|(key, _)| **key);
    for (key, (span, part)) in keys {
        let value = export
            .variables
            .get(key_name(key))
            .ok_or_else(|| Error::unbound(key_name(key)).at(*span).within(&part.source))?;
        forms.push((String::new(), form("define", [names.global(key), constant(&value.datum())])));
    }
    for part in parts {
        let (mut steps, mut parameters) = (part.steps().collect::<Vec<_>>(), Vec::new());
        // A definition has no value, and must stay at the top level.
        let last = steps.pop_if(|last| part.item.is_some() && !matches!(last, Ir::Define(..)));
        let nothing = Ir::unspecified();
        let value = part.item.map(|item| (item, last.unwrap_or(&nothing)));
        if let Some(item) = part.item.filter(|item| item.name.is_some()) {
            parameters
                .extend(item.roll.variables().into_iter().map(|name| (name, names.fresh(name))));
        }
        let own_name = part.item.and_then(|item| item.name.as_deref()).map(|name| {
            (Syntax::symbol(&crate::roll::scheme_name(name)), names.fresh(&format!("roll-{name}")))
        });
        let globals: Vec<_> = steps
            .iter()
            .map(|step| {
                if let Ir::Define(key, _) = step {
                    reached.contains_key(key).then(|| names.global(key))
                } else {
                    None
                }
            })
            .collect();
        // In dice text a variable that was given comes before a script's definition of the same name.
        let unnamed = part.item.filter(|item| item.name.is_none());
        let given = unnamed.into_iter().flat_map(|item| item.roll.variables());
        let given: Vec<_> = given
            .filter_map(|name| {
                Some((
                    name,
                    export.variables.get(name).filter(|_| by_step.contains(&Key::from(name)))?,
                ))
            })
            .collect();
        let mut out = Unexpander::new(names, &part.program, &globals_of);
        let given = given.into_iter().map(|(name, value)| (name, constant(&value.datum())));
        out.parameters = parameters.iter().cloned().chain(given).collect();
        let placed = |error: Error| error.within(&part.source);
        for (step, global) in steps.into_iter().zip(globals) {
            let written = match (step, global) {
                (Ir::Const(_), _) | (Ir::Define(..), None) => continue,
                (Ir::Define(key, value), Some(name)) if declared.insert(key) => match &**value {
                    Ir::Lambda(lambda) => form(
                        "define",
                        [out.formals(vec![name], lambda), out.expr(&lambda.body).map_err(placed)?],
                    ),
                    _ => form("define", [name, out.expr(value).map_err(placed)?]),
                },
                _ => out.expr(step).map_err(placed)?,
            };
            forms.push((String::new(), written));
        }
        let Some((item, value)) = value else { continue };
        let mut value = out.expr(value).map_err(placed)?;
        if item.roll.ast().is_none() {
            value = form("result", [value]);
            names.standard.insert("result".to_owned());
        }
        forms.push((
            item.comment(),
            match own_name {
                Some((public, private)) => {
                    exports.push((public, private.clone()));
                    let parameters = parameters.into_iter().map(|(_, name)| name);
                    form("define", [list([private].into_iter().chain(parameters)), value])
                }
                None if names.standard.contains("%output") && item.roll.ast().is_none() => {
                    names.standard.insert("%show-outputs".to_owned());
                    form("%show-outputs", [value])
                }
                None => {
                    names.standard.insert("%show".to_owned());
                    form("%show", [value])
                }
            },
        ));
    }
    Ok(Forms { forms, exports })
}

/// What the portable definitions expect the file to supply.
fn settings(export: &Export, standard: &mut BTreeSet<String>) -> Vec<Syntax> {
    let mut forms = Vec::new();
    if standard.contains("%state") {
        let start = export.seed.map_or_else(
            || form("%state-from-clock", []),
            |seed| Kind::Number(dashu_int::IBig::from(state(seed, 0)).into()).into(),
        );
        standard.extend(export.seed.is_none().then(|| "%state-from-clock".to_owned()));
        forms.push(form("define", [Syntax::symbol("%state"), start]));
    }
    if standard.contains("%answers") {
        let answers = export.variables.iter().map(|(name, value)| {
            form("cons", [constant(&Syntax::string(name)), constant(&value.datum())])
        });
        forms.push(form("define", [Syntax::symbol("%answers"), form("list", answers)]));
    }
    forms
}

pub(super) fn write(export: &Export, items: &[Item<'_>], is_program: bool) -> Result<String> {
    let mut names = Names::default();
    names.keep(tables::INDEX);
    let Forms { forms, exports } = own_forms(export, &expand_all(export, items)?, &mut names)?;
    let mut standard = names.standard;
    portable::reach(&mut standard)?;
    let settings = settings(export, &mut standard);
    let definitions = portable::reach(&mut standard)?;
    let libraries = standard.iter().filter_map(|name| portable::library_of(name));
    let libraries: BTreeSet<&str> = libraries.chain(["scheme base"]).collect();
    let libraries =
        libraries.into_iter().map(|library| list(library.split(' ').map(Syntax::symbol)));
    let import = pretty(&form("import", libraries), 0);

    let indent = if is_program { 0 } else { 4 };
    let mut body: Vec<String> = definitions
        .into_iter()
        .map(|text| text.lines().collect::<Vec<_>>().join(&format!("\n{:indent$}", "")))
        .collect();
    let mut effects = 0..;
    for (comment, mut own) in
        settings.into_iter().map(|setting| (String::new(), setting)).chain(forms)
    {
        // In a body, definitions must come before expressions.
        if !is_program && own.children().first().and_then(Syntax::name) != Some("define") {
            own = form(
                "define",
                [
                    Syntax::symbol(&format!("%effect-{}", effects.next().unwrap_or(0))),
                    form("begin", [own, Kind::Bool(true).into()]),
                ],
            );
        }
        body.push(format!(
            "{}{}",
            comment.replace('\n', &format!("\n{:indent$}", "")),
            pretty(&own, indent)
        ));
    }
    let mut out = String::new();
    if is_program {
        let _ = writeln!(
            out,
            ";;; Portable R7RS, written by lambdice.\n\n{import}\n\n{}",
            body.join("\n\n")
        );
    } else {
        let (public, private): (Vec<_>, Vec<_>) = exports.into_iter().unzip();
        let _ = writeln!(
            out,
            ";;; Portable R7RS, written by lambdice. Include it in a program that has:\n;;; {}\n",
            import.replace('\n', "\n;;; ")
        );
        let _ = writeln!(
            out,
            ";; Guile alone lets an included file import for itself.\n(cond-expand\n  (guile {})\n  (else))\n",
            import.replace('\n', "\n         ")
        );
        let _ = writeln!(
            out,
            "(define-values {}\n  (let ()\n    {}\n\n    {}))",
            pretty(&list(public), 15),
            body.join("\n\n    "),
            pretty(&form("values", private), 4)
        );
    }
    Ok(out)
}
