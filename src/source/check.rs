//! Finding what is wrong with a source, without rolling or running any of it.

use super::examples::without_examples;
use super::{Source, SourceKind, lines};
use crate::base::error::{Error, ErrorKind, NamedText, Remedy};
use crate::engine::Engine;
use crate::language::language;
use crate::notation::ast::Kind;
use crate::notation::lower::user_names;
use crate::notation::names::Names;
use crate::roll::Roll;

/// Something that [`Source::check`] found.
#[derive(Clone, Debug)]
pub enum Flaw {
    /// A fault, for which rolling would fail.
    Error(Error),
    /// Something that may not be what was meant.
    Warning(Error),
    /// A fault that lenient mode would read as 0.
    Forgiven(Error),
}

impl Source {
    /// Everything that is wrong with it, in order. A source of [any](Source::any) kind is checked as a program or as lines.
    pub fn check(&self, engine: &mut Engine) -> Vec<Flaw> {
        let flaws = match self.kind {
            _ if self.is_program(engine) => {
                let (front_end, name) = (self.front_end(engine), self.name.as_deref());
                let text = without_examples(&NamedText::new(name, &self.text));
                let (errors, scopes) = engine.check_program(front_end, name, &text);
                let flaw = |error: Error| match error.kind() {
                    ErrorKind::Unsupported => Flaw::Warning(error),
                    _ => Flaw::Error(error),
                };
                let of_tables = scopes.iter().flat_map(|scopes| self.table_flaws(scopes));
                Ok(errors.into_iter().map(flaw).chain(of_tables).collect())
            }
            None | Some(SourceKind::Lines) => {
                lines::read(self.title(), &self.text, engine).map(|lines| {
                    let check = |line: lines::Line| match line.roll {
                        // The variables of a named line are its parameters.
                        Ok(roll) => flaws(&roll, line.name.is_none(), engine),
                        Err(error) => vec![Flaw::Error(error)],
                    };
                    lines.into_iter().flat_map(check).collect()
                })
            }
            _ => self.resolved(engine).read(engine).map(|rolls| {
                let own = rolls.iter().flat_map(|(_, roll)| flaws(roll, true, engine));
                own.chain(rolls.warnings.iter().cloned().map(Flaw::Warning)).collect()
            }),
        };
        flaws.unwrap_or_else(|error| vec![Flaw::Error(error)])
    }
}

/// A roll's calls of functions that the engine does not have or that they do not fit, its warnings, and any variables that lack a value.
fn flaws(roll: &Roll, needs_values: bool, engine: &Engine) -> Vec<Flaw> {
    let names = || roll.ast().into_iter().flat_map(user_names);
    let is_known =
        |name: &str| engine.knows(name) || language().find_lent(&name.replace('_', "-")).is_some();
    let calls =
        names().filter(|(name, node)| matches!(node.kind, Kind::Call(..)) && !is_known(name));
    let errors = calls.enumerate().map(|(index, (name, node))| {
        let error = Error::unbound(name).at(node.span);
        // Trying the other dialects reads the whole line again, so only the first gets that.
        Flaw::Error(if index == 0 { engine.explain(roll, error) } else { roll.place(error) })
    });
    let misfits = roll.misfits(engine.context().scopes, true);
    let errors = errors.chain(misfits.map(|error| Flaw::Error(roll.place(error))));
    let kind = if roll.is_forgiven() { Flaw::Forgiven } else { Flaw::Warning };
    let mut seen = foldhash::HashSet::default();
    let unset = roll.ast().into_iter().flat_map(|ast| &ast.nodes).filter_map(|node| {
        let (Kind::Variable(name) | Kind::Query(name, None)) = &node.kind else { return None };
        (needs_values && !engine.knows(name) && seen.insert(name)).then(|| {
            let error =
                Error::new(ErrorKind::Unbound, format!("the variable `{name}` has no value"))
                    .with_hint("name the line to make it a parameter")
                    .with_remedy(Remedy::Variable(name.to_string()));
            Flaw::Warning(roll.place(error.at(node.span)))
        })
    });
    errors.chain(roll.warnings().iter().cloned().map(kind)).chain(unset).collect()
}
