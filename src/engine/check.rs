//! Finding the faults of a program without running it.

use std::sync::Arc;

use foldhash::HashSet;

use super::Engine;
use super::script::defined_keys;
use crate::base::error::{Error, ErrorKind, NamedText, Span};
use crate::base::sorting::Arrange;
use crate::language::declarations::Declarations;
use crate::language::language;
use crate::notation::{self, game_commands::template_of};
use crate::programs::FrontEnd;
use crate::scheme::expand::{self, Expansion};
use crate::scheme::ir::{Ir, Key, key_name};
use crate::scheme::reader::read_all;
use crate::scheme::scope::Scopes;
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::variables::Need;
use crate::scheme::word::Word;

/// The most faults that checking one script reports by leaving the faulty form out and starting again.
const FAULTS: usize = 100;
/// The most bytes that it reads again for that, so that a long script with many faults is not slow.
const REREAD: usize = 8 << 20;

impl Engine {
    /// A program's faults of syntax, its unbound names and its calls that do not fit, in order. Among them, those of
    /// the kind `Unsupported` are only warnings. Also gives what names would mean after it, if it could be read.
    pub(crate) fn check_program(
        &mut self,
        front_end: &dyn FrontEnd,
        name: Option<&str>,
        text: &str,
    ) -> (Vec<Error>, Option<Scopes>) {
        self.vm.rt.interrupt.clear();
        let (text, mut problems, mut scopes) = (NamedText::new(name, text), Vec::new(), None);
        match front_end.read(name.unwrap_or_default(), &text.text) {
            Ok(program) => {
                problems.extend(program.missing.into_iter().chain(program.warnings));
                let found = self.expand_around_faults(program.forms, &text, &mut problems);
                if let Some((expansion, left_out)) = found {
                    problems.extend(misfits(&expansion));
                    problems.extend(self.hidden_commands(&expansion));
                    self.check_names(&expansion, &left_out, &mut problems);
                    problems.extend(expansion.doubts);
                    scopes = Some(expansion.scopes);
                }
            }
            Err(error) => problems.push(error),
        }
        problems.arrange_by_key(|problem| problem.span().map(|span| span.start));
        problems.dedup_by(|a, b| a.span() == b.span() && a.message() == b.message());
        let placed = problems.into_iter().map(|problem| problem.at(Span::new(0, 0)).within(&text));
        let hinted = |(at, error)| if at < FAULTS { self.suggest_name(error) } else { error };
        (placed.enumerate().map(hinted).collect(), scopes)
    }

    /// Takes on a script's macros, libraries, commands and names without running it, so that others can be checked
    /// against them. Says whether all of it could be expanded.
    pub(crate) fn assume(&mut self, name: &str, text: &str) -> bool {
        let (forms, mut problems) = (read_all(text).unwrap_or_default(), Vec::new());
        let text = NamedText::new(Some(name), text);
        if let Some((expansion, _)) = self.expand_around_faults(forms, &text, &mut problems) {
            defined_keys(&expansion.program.body)
                .for_each(|key| self.vm.set_global(key, Word::FALSE));
            self.vm.scopes = expansion.scopes;
        }
        problems.is_empty()
    }

    /// The expansion of the forms that have no fault, and the names in those that have.
    fn expand_around_faults(
        &self,
        mut forms: Vec<Syntax>,
        text: &Arc<NamedText>,
        problems: &mut Vec<Error>,
    ) -> Option<(Expansion, HashSet<String>)> {
        let (mut left_out, size) = (HashSet::default(), text.text.len());
        loop {
            let options = expand::Options { optimize: false, ..self.vm.options().for_script(text) };
            let error = match expand::program(&forms, &self.vm.scopes, options) {
                Ok(expansion) => return Some((expansion, left_out)),
                Err(error) => error,
            };
            let at = error.span().filter(|_| error.kind().is_catchable());
            problems.push(error);
            let at = at?;
            if problems.len() > (REREAD / size.max(1)).clamp(1, FAULTS) {
                let message = "there are too many faults to check the rest of this script";
                problems.push(Error::limit(message).at(at.into()));
                return None;
            }
            let is_faulty = |form: &&mut Syntax| form.span.range().contains(&at.start);
            let faulty = forms.iter_mut().find(is_faulty)?;
            // It may have been meant to define any name in it.
            left_out.extend(faulty.walk().filter_map(Syntax::name).map(str::to_owned));
            *faulty = Kind::Bool(false).into();
        }
    }

    /// A warning for each new command whose text the engine's dialect reads as something else.
    fn hidden_commands(&self, Expansion { program, scopes, .. }: &Expansion) -> Vec<Error> {
        let own: HashSet<_> =
            defined_keys(&program.body).filter_map(|key| template_of(key_name(key))).collect();
        let all = scopes.declared().into_iter().flat_map(Declarations::all_commands);
        let hidden =
            all.filter(|(template, _)| own.contains(template)).filter_map(|(template, command)| {
                let sample = template.split(['{', '}']).step_by(2).collect::<Vec<_>>().join("2");
                let ast = notation::parse(&sample, self.dialect(), Some(scopes)).ok()?;
                let message = format!(
                    "`{sample}` is the dialect's own notation, which wins over this command"
                );
                (!ast.has_command())
                    .then(|| Error::new(ErrorKind::Unsupported, message).at(command.span))
            });
        hidden.filter(|_| notation::has_game_commands(self.dialect())).collect()
    }

    fn check_names(
        &mut self,
        expansion: &Expansion,
        left_out: &HashSet<String>,
        problems: &mut Vec<Error>,
    ) {
        let defined: HashSet<&Key> = defined_keys(&expansion.program.body).collect();
        for ir in expansion.program.body.walk() {
            if let Ir::Global(key, span) | Ir::Variable(key, span) | Ir::SetGlobal(key, _, span) =
                ir
                && !defined.contains(key)
                && !left_out.contains(key_name(key))
                && self.vm.global(key).is_none()
                && !matches!(self.vm.rt.variable(key_name(key), Need::Any), Ok(Some(_)))
            {
                let error = Error::unbound(key_name(key)).at(*span);
                problems.push(error);
            }
        }
    }
}

/// An error for each call with the wrong number of arguments, of a procedure that is sure to be the one defined.
fn misfits(Expansion { program, scopes, .. }: &Expansion) -> Vec<Error> {
    let (language, mut seen, mut changing) = (language(), HashSet::default(), HashSet::default());
    for ir in program.body.walk() {
        match ir {
            Ir::Define(key, _) if seen.insert(key) => {}
            Ir::Define(key, _) | Ir::SetGlobal(key, ..) => _ = changing.insert(key),
            _ => {}
        }
    }
    let by_name = language.known("by-name");
    let option = |argument: &'_ Ir| match argument {
        Ir::CallBuiltin(builtin, parts, _) if *builtin == by_name => match parts.first() {
            Some(Ir::Const(name)) => name.name().map(str::to_owned),
            _ => None,
        },
        _ => None,
    };
    let misfit = |ir: &Ir| {
        let (message, span) = match ir {
            Ir::Call(parts, span) => {
                let (Ir::Global(key, _), arguments) = parts.split_first()? else { return None };
                let signature = scopes.signature_of(key).filter(|_| !changing.contains(key))?;
                let named: Vec<String> = arguments.iter().filter_map(option).collect();
                let named: Vec<&str> = named.iter().map(String::as_str).collect();
                (signature.misfit(key_name(key), arguments.len() - named.len(), &named), span)
            }
            Ir::CallBuiltin(builtin, arguments, span) => {
                (language.misfit(*builtin, arguments.len()), span)
            }
            _ => return None,
        };
        Some(Error::value(message?).at(*span))
    };
    program.body.walk().filter_map(misfit).collect()
}
