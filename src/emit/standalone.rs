//! One portable R7RS file: the rolls, and as much of their scripts and of the stdlib as they can reach.

use foldhash::HashSet;

use super::flow::{self, DRAWS, Facts, Step};
use super::names::Names;
use super::parts::{self, Part};
use super::portable::Library;
use super::pretty::{on_one_line, pretty};
use super::unexpand::{Unexpander, form, list, with_body};
use super::{Export, Item, derived, header, portable, prune, tables};
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
use crate::dice::supply::state;
use crate::scheme::ir::{Ir, Key, key_name};
use crate::scheme::syntax::{Kind, Syntax};

/// Follows a program. `is_optional` says whether a step is there only to give a value to its global, if it has one.
fn follow(
    parts: &[Part<'_>],
    library: &Library,
    is_optional: &dyn Fn(&Part<'_>, &Ir) -> bool,
) -> Facts {
    let mut steps = Vec::new();
    for (program, part) in parts.iter().enumerate() {
        for code in &part.steps {
            let sets = match code {
                Ir::Define(key, value) | Ir::SetGlobal(key, value, _)
                    if is_optional(part, value) =>
                {
                    Some(key)
                }
                Ir::Define(..) | Ir::SetGlobal(..) => None,
                _ if is_optional(part, code) && part.item.is_none() => continue,
                _ => None,
            };
            steps.push(Step { code, program, vars: &part.vars, is_library: false, sets });
        }
    }
    for (program, (key, own)) in (parts.len()..).zip(library) {
        steps.push(Step {
            code: &own.body,
            program,
            vars: &own.vars,
            is_library: true,
            sets: Some(key),
        });
    }
    flow::follow(steps.into_iter())
}

/// What the rolls reach. Of a loaded script that leaves out each step that only works out a value, or without a seed rolls one.
fn facts(export: &Export, parts: &[Part<'_>], library: &Library) -> Facts {
    let is_inert = |value: &Ir| matches!(value, Ir::Lambda(_) | Ir::Const(_));
    let first = follow(parts, library, &|_, value| is_inert(value));
    let counts = if export.seed.is_some() { u8::MAX } else { !DRAWS };
    let is_optional = |part: &Part<'_>, value: &Ir| {
        is_inert(value) || (part.item.is_none() && first.effects(value) & counts == 0)
    };
    follow(parts, library, &is_optional)
}

/// Finds the globals that change, and fails if one that is used has no value.
fn check_globals(parts: &[Part<'_>], facts: &Facts, names: &mut Names) -> Result<()> {
    let (mut defined, mut declared) = (HashSet::default(), HashSet::default());
    let steps = || {
        let all = parts.iter().flat_map(|part| part.steps.iter().map(move |step| (part, step)));
        all.filter(|(_, step)| facts.reaches(step))
    };
    for (_, step) in steps() {
        declared.extend(if let Ir::Define(key, _) = step { Some(key) } else { None });
    }
    for (part, ir) in steps().flat_map(|(part, step)| step.walk().map(move |ir| (part, ir))) {
        let (key, span) = match ir {
            Ir::Global(key, span) | Ir::SetGlobal(key, _, span) => (key, *span),
            Ir::Define(key, _) => (key, Default::default()),
            _ => continue,
        };
        if portable::name_of(key).is_none() && !declared.contains(key) {
            return Err(Error::unbound(key_name(key)).at(span).within(&part.source));
        }
        if matches!(ir, Ir::SetGlobal(..)) || (matches!(ir, Ir::Define(..)) && !defined.insert(key))
        {
            names.changing.insert(key.clone());
        }
    }
    Ok(())
}

/// The file's own forms, each with any comment to go above it.
#[derive(Default)]
struct Forms {
    forms: Vec<(String, Syntax)>,
    /// Each procedure of a roll file: the name that its users call, and its name within the file.
    exports: Vec<(Syntax, Syntax)>,
}

fn own_forms(parts: &[Part<'_>], facts: &Facts, names: &mut Names) -> Result<Forms> {
    let (mut own, mut records, mut declared) = (Forms::default(), Vec::new(), HashSet::default());
    for part in parts {
        let (steps, mut next) = (part.steps.iter().collect::<Vec<_>>(), 0);
        while let Some(&step) = steps.get(next) {
            let is_used = facts.reaches(step);
            if let Some((record, length)) =
                is_used.then(|| derived::record_type(&steps[next..], names)).flatten()
            {
                records.push((String::new(), record));
                next += length;
                continue;
            }
            next += 1;
            let item = part.item.filter(|_| next == steps.len());
            if !is_used || (matches!(step, Ir::Const(_)) && item.is_none()) {
                continue;
            }
            let header =
                item.and_then(|item| Some((item, item.name.as_ref()?))).map(|(item, name)| {
                    let private = names.fresh(&format!("roll-{name}"));
                    own.exports
                        .push((Syntax::symbol(&crate::roll::scheme_name(name)), private.clone()));
                    let variables = item.roll.variables().into_iter().map(parts::variable_key);
                    list([private].into_iter().chain(variables.map(|key| names.global(&key))))
                });
            let mut out = Unexpander::new(step, &part.vars, names, Some(facts));
            let written = match (header, step) {
                (Some(header), _) => out.body(step).map(|body| with_body("define", header, body)),
                (_, Ir::Define(key, value)) if declared.insert(key) => {
                    out.global_definition(key, value)
                }
                _ => out.expr(step),
            };
            let written = written.map_err(|error| error.within(&part.source))?;
            own.forms.push((item.map(Item::comment).unwrap_or_default(), written));
        }
    }
    // Guile makes syntax of a record type's procedures, so those come before any use.
    own.forms.splice(0..0, records);
    Ok(own)
}

/// The text of each definition of the library that the file needs, in order, and the forms that those stand for.
fn definitions(
    export: &Export,
    library: &Library,
    facts: &Facts,
    names: &mut Names,
) -> Result<(Vec<String>, Vec<Syntax>)> {
    let mut wanted: Vec<Key> = names.portable.iter().cloned().collect();
    wanted.arrange_by(Ord::cmp);
    let (mut texts, mut forms) = (Vec::new(), Vec::new());
    for (key, pruned) in prune::prune(library, facts, &wanted) {
        let Some(entry) = portable::entry(key_name(&key)) else { continue };
        let mut text = entry.text.lines().collect::<Vec<_>>().join("\n");
        if let Some(seed) = export.seed.filter(|_| key_name(&key) == "%state") {
            text = format!(
                ";; This is where seed {seed} starts.\n(define %state #x{:X})",
                state(seed, 0)
            );
        } else if let Some(own) = pruned {
            let written = Unexpander::new(&own.value, own.vars, names, None)
                .global_definition(&key, &own.value)?;
            if !own.is_whole {
                text = on_one_line(&written).unwrap_or_else(|| pretty(&written, 0));
            }
            forms.push(written);
        }
        texts.push(((entry.record.is_none(), entry.place), text));
    }
    texts.arrange_by_key(|(place, _)| *place);
    texts.dedup();
    Ok((texts.into_iter().map(|(_, text)| text).collect(), forms))
}

/// Forms with blank lines between them, but for runs of short ones.
fn spaced(texts: &[String], indent: usize) -> String {
    let is_short = |text: &String| !text.contains('\n');
    let runs = texts.chunk_by(|a, b| is_short(a) && is_short(b)).map(|run| run.join("\n"));
    let whole = runs.collect::<Vec<_>>().join("\n\n");
    let indented =
        |line: &str| if line.is_empty() { String::new() } else { format!("{:indent$}{line}", "") };
    whole.split('\n').map(indented).collect::<Vec<_>>().join("\n")
}

pub(super) fn write(export: &Export, items: &[Item<'_>], is_program: bool) -> Result<String> {
    let (parts, mut names) = (parts::of(export, items)?, Names::default());
    let library = portable::load(parts.iter().flat_map(|part| &part.steps))?;
    let facts = facts(export, &parts, &library);
    [tables::INDEX, parts::ANSWERS].into_iter().for_each(|name| names.keep(name));
    check_globals(&parts, &facts, &mut names)?;
    let Forms { forms, exports } = own_forms(&parts, &facts, &mut names)?;
    let (carried, mut all) = definitions(export, &library, &facts, &mut names)?;

    let (mut own, mut effects) = (Vec::new(), 0..);
    for (comment, mut written) in forms {
        // In a body, definitions must come before expressions.
        let head = written.head().unwrap_or_default();
        if !is_program && !head.starts_with("define") {
            let name = Syntax::symbol(&format!("%effect-{}", effects.next().unwrap_or(0)));
            written = form("define", [name, form("begin", [written, Kind::Bool(true).into()])]);
        }
        own.push(comment + &pretty(&written, 0));
        all.push(written);
    }
    let used: HashSet<&str> = all.iter().flat_map(Syntax::walk).filter_map(Syntax::name).collect();
    let indent = if is_program { 0 } else { 4 };
    let sections = [spaced(&carried, indent), spaced(&own, indent)];
    let body = sections.into_iter().filter(|own| !own.is_empty()).collect::<Vec<_>>().join("\n\n");
    if is_program {
        return Ok(format!("{}\n{body}\n", header::of_program(items, &used)));
    }
    let (public, private): (Vec<_>, Vec<_>) = exports.into_iter().unzip();
    let (public, values) = (pretty(&list(public), 15), pretty(&form("values", private), 4));
    let header = header::of_procedures(items, &used);
    Ok(format!("{header}\n(define-values {public}\n  (let ()\n{body}\n\n    {values}))\n"))
}
