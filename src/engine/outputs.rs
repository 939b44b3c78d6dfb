//! The named questions that a script asks with `output`.

use std::sync::{Arc, LazyLock};

use super::Engine;
use crate::base::error::{Error, NamedText, Result};
use crate::dice::inquiry::Inquiry;
use crate::language::drive::Machine;
use crate::language::language;
use crate::notation::{Dialect, ReadOptions};
use crate::programs::anydice;
use crate::roll::{Context, Roll};
use crate::scheme::code::Unit;
use crate::scheme::compile;
use crate::scheme::expand::{self, Expansion, Options};
use crate::scheme::ir::Key;
use crate::scheme::reader::read_all;
use crate::scheme::scope::{PRIVATE, Scopes};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;
use crate::scheme::word::Word;

const MOST_OUTPUTS: usize = 10_000;

/// What AnyDice programs import. It takes longer to compile than most of them take to run, so that is done once.
static LIBRARY: LazyLock<Result<(Scopes, Arc<Unit>)>> = LazyLock::new(|| {
    let mut scopes = Scopes::default();
    scopes.get_mut(0).suffix = PRIVATE.into();
    let forms = read_all(anydice::LIBRARY)?.iter().map(Syntax::unplaced).collect::<Vec<_>>();
    let options = Options::new(language()).for_text(anydice::LIBRARY.len());
    let Expansion { program, scopes, .. } = expand::program(&forms, &scopes, options)?;
    Ok((scopes, Arc::new(compile::program(&program, language(), None)?)))
});

/// One named question of a script.
#[derive(Clone, Debug)]
pub struct Output {
    name: String,
    text: String,
    roll: Roll,
}

impl Output {
    /// What the script calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its expression, as Scheme writes it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The roll that evaluates it. It works in the engine that ran the script, and in copies of that, until another script has outputs.
    pub fn roll(&self) -> &Roll {
        &self.roll
    }
}

#[derive(Clone, Default)]
pub(super) struct Outputs {
    /// Whether a script is being loaded, and if so whether it has had an output yet.
    pub loading: Option<bool>,
    /// The name and the expression of each, unless they have been taken.
    untaken: Vec<(String, String, Key)>,
    /// The variables that hold their thunks.
    keys: Vec<Key>,
    /// The variables of the host's that their script assigned to. They see that until the host binds anew.
    pub assigned: Vec<Key>,
    /// The steps that their script took.
    pub steps: u64,
    /// Those of the program that they are from, which go with the first.
    warnings: Vec<Error>,
}

impl Outputs {
    pub fn serve(
        &mut self,
        vm: &mut Machine,
        question: &Inquiry,
        about: Word,
    ) -> Result<Option<Word>> {
        let (Inquiry::Output, Some(has_some)) = (question, &mut self.loading) else {
            return Ok(None);
        };
        if !std::mem::replace(has_some, true) {
            self.untaken.clear();
            self.keys.drain(..).for_each(|key| vm.set_global(&key, Word::UNBOUND));
        }
        if self.keys.len() == MOST_OUTPUTS {
            return Err(Error::limit("over the limit of 10,000 outputs in one script"));
        }
        let (mut parts, mut rest) = ([Word::FALSE; 3], about);
        for part in &mut parts {
            (*part, rest) = vm.rt.heap.pair(rest).unwrap_or((rest, rest));
        }
        let (name, text) =
            (Value::export(&mut vm.rt, parts[0])?, Value::export(&mut vm.rt, parts[1])?);
        vm.rt.afford(16 * (name.size() + text.size()))?;
        let key = Key::from(format!("output:{}", super::sheet::new_stamp()));
        vm.set_global(&key, parts[2]);
        self.keys.push(key.clone());
        self.untaken.push((
            name.as_str().map_or_else(|| name.to_string(), str::to_owned),
            text.to_string(),
            key,
        ));
        Ok(Some(Word::UNSPECIFIED))
    }

    pub fn forget(&mut self) {
        self.untaken.clear();
        self.warnings.clear();
    }
}

impl Engine {
    /// Runs a script as [`run`](Engine::run) does, and gives its named questions, none of which has been evaluated yet.
    /// If the engine's dialect is [one of programs](Dialect::is_program), the script is in that, and defines nothing that lasts.
    pub fn outputs(&mut self, name: &str, source: &str) -> Result<Vec<Output>> {
        self.outputs.forget();
        if !self.dialect().is_program() {
            self.run(name, source)?;
            return self.take_outputs();
        }
        let source = NamedText::new(Some(name), source);
        self.run_program(&source).map_err(|error| error.within(&source))?;
        Ok(self
            .take_outputs()?
            .into_iter()
            .map(|output| Output { text: output.name.clone(), ..output })
            .collect())
    }

    /// Such a program works out its odds as it runs, so it has ten times the steps, as solving does.
    fn run_program(&mut self, source: &Arc<NamedText>) -> Result<()> {
        let text = &*source.text;
        self.wake();
        let (program, (library_scopes, library)) =
            (anydice::read(text)?, LIBRARY.as_ref().map_err(Error::clone)?);
        self.outputs.warnings =
            program.warnings.iter().map(|own| own.clone().within(source)).collect();
        let (forms, limits, outer) = (program.script(), self.limits(), self.vm.scopes.clone());
        let mut scopes = outer.clone();
        scopes.get_mut(0).suffix = PRIVATE.into();
        self.set_limits(limits.with_steps(limits.steps().saturating_mul(10)));
        self.outputs.loading = Some(false);
        let library = scopes.adopt_libraries(library_scopes).then_some(library);
        let result = self.forms(&forms, text.len(), (scopes, library), Some(source.clone()));
        (self.outputs.loading, self.vm.scopes) = (None, outer);
        self.set_limits(limits);
        result
            .map(drop)
            .map_err(|error| self.explain_text(program.explain(error)))
            .inspect_err(|_| self.outputs.forget())
    }

    /// The steps that the last script with outputs took, unless they have been asked for.
    #[cfg(feature = "report")]
    pub(crate) fn take_script_steps(&mut self) -> u64 {
        std::mem::take(&mut self.outputs.steps)
    }

    /// Does work in a fork that has only some of the outputs. Each question copies its engine, so one with many is slow.
    #[cfg(feature = "report")]
    pub(crate) fn with_outputs<T>(
        &mut self,
        kept: std::ops::Range<usize>,
        work: impl FnOnce(&mut Engine) -> T,
    ) -> T {
        self.in_a_copy(|twin| {
            for (_, key) in
                twin.outputs.keys.iter().enumerate().filter(|(at, _)| !kept.contains(at))
            {
                twin.vm.set_global(key, Word::UNBOUND);
            }
            twin.vm.settle();
            work(twin)
        })
    }

    /// The named questions of the last script that had any, unless they have been taken.
    pub fn take_outputs(&mut self) -> Result<Vec<Output>> {
        let untaken = std::mem::take(&mut self.outputs.untaken);
        let reading = ReadOptions { dialect: Dialect::Scheme, ..self.reading };
        let mut warnings = std::mem::take(&mut self.outputs.warnings);
        let output = |(name, text, key): (String, String, Key)| {
            let roll = Roll::new(&format!("({key})"), Context { reading, ..self.context() }, None)?;
            Ok(Output { name, text, roll: roll.standing_in(std::mem::take(&mut warnings)) })
        };
        untaken.into_iter().map(output).collect()
    }
}
