//! Finding the faults of a program without running it.

use foldhash::HashSet;

use super::Engine;
use super::script::defined_keys;
use crate::base::error::{Error, NamedText, Span};
use crate::programs::FrontEnd;
use crate::scheme::expand;
use crate::scheme::ir::{Ir, Key, key_name};
use crate::scheme::syntax::{Kind, Syntax};

/// The most faults that checking one script reports by leaving the faulty form out and starting again.
const FAULTS: usize = 100;
/// The most bytes that it reads again for that, so that a long script with many faults is not slow.
const REREAD: usize = 8 << 20;

impl Engine {
    /// A program's faults of syntax and its unbound names, in order.
    pub(crate) fn check_program(
        &mut self,
        front_end: &dyn FrontEnd,
        name: Option<&str>,
        text: &str,
    ) -> Vec<Error> {
        self.vm.rt.interrupt.clear();
        let mut problems = Vec::new();
        match front_end.read(text) {
            Ok(program) => {
                problems.extend(program.missing.into_iter().chain(program.warnings));
                self.check_forms(program.forms, text.len(), &mut problems);
            }
            Err(error) => problems.push(error),
        }
        problems.sort_by_key(|problem| problem.span().map(|span| span.start));
        problems.dedup_by(|a, b| a.span() == b.span() && a.message() == b.message());
        let text = NamedText::new(name, text);
        problems.into_iter().map(|problem| problem.at(Span::new(0, 0)).within(&text)).collect()
    }

    fn check_forms(&mut self, mut forms: Vec<Syntax>, size: usize, problems: &mut Vec<Error>) {
        let mut left_out = HashSet::default();
        let expansion = loop {
            let options = expand::Options { optimize: false, ..self.vm.options().for_text(size) };
            let error = match expand::program(&forms, &self.vm.scopes, options) {
                Ok(expansion) => break expansion,
                Err(error) => error,
            };
            let at = error.span().filter(|_| error.kind().is_catchable());
            problems.push(error);
            let Some(at) = at else { return };
            if problems.len() > (REREAD / size.max(1)).clamp(1, FAULTS) {
                let message = "there are too many faults to check the rest of this script";
                return problems.push(Error::limit(message).at(at.into()));
            }
            let is_faulty = |form: &&mut Syntax| form.span.range().contains(&at.start);
            let Some(faulty) = forms.iter_mut().find(is_faulty) else { return };
            // It may have been meant to define any name in it.
            left_out.extend(faulty.walk().filter_map(Syntax::name).map(str::to_owned));
            *faulty = Kind::Bool(false).into();
        };
        problems.extend(expansion.doubts);
        let defined: HashSet<&Key> = defined_keys(&expansion.program.body).collect();
        for ir in expansion.program.body.walk() {
            if let Ir::Global(key, span) | Ir::Variable(key, span) | Ir::SetGlobal(key, _, span) =
                ir
                && !defined.contains(key)
                && !left_out.contains(key_name(key))
                && self.vm.global(key).is_none()
                && !matches!(self.vm.rt.variable(key_name(key)), Ok(Some(_)))
            {
                let error = Error::unbound(key_name(key)).at(*span);
                let is_early = problems.len() < FAULTS;
                problems.push(if is_early { self.suggest_name(error) } else { error });
            }
        }
    }
}
