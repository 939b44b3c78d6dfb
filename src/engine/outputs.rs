//! Running the top level of a program, and making a roll of each output that it names.

use std::sync::Arc;

use super::Engine;
use super::script::{Expanded, Keep, drew_dice};
use super::sheet::Held;
use super::thunks::Named;
use crate::base::error::{Error, NamedText, Result};
use crate::notation::names::Names;
use crate::notation::{Dialect, ReadOptions};
use crate::programs::outputs::defer_forms_after;
use crate::programs::{self, FrontEnd, Program};
use crate::roll::{Context, Roll};
use crate::scheme::ir::{Ir, Key};
use crate::scheme::scope::{Binding, PRIVATE, USER_PREFIX};
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::value::Value;
use crate::scheme::variables::Need;

/// A program with outputs may work out odds as it runs, so its top level gets this many times the steps of a roll.
const STEPS_FACTOR: u64 = 10;

/// One roll of a [`Source`](crate::Source), such as an output of a program or a line of a roll file.
#[derive(Clone, Debug)]
pub struct Output {
    pub(crate) name: Option<String>,
    pub(crate) text: String,
    pub(crate) roll: Roll,
}

impl Output {
    /// What its source calls it. That is empty if it has no name.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// Its expression.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The roll that evaluates it. A program's output works in the engine that ran the program, and in copies
    /// of that engine, until another program names outputs there.
    pub fn roll(&self) -> &Roll {
        &self.roll
    }
}

impl From<Roll> for Output {
    fn from(roll: Roll) -> Output {
        Output { name: None, text: roll.text().to_owned(), roll }
    }
}

/// A program that is ready to have its top level run.
pub(crate) struct TopLevel {
    front_end: &'static dyn FrontEnd,
    program: Program,
    expanded: Expanded,
    /// The place of its last form that can name an output.
    last_to_name: Option<usize>,
}

impl TopLevel {
    pub fn has_outputs(&self) -> bool {
        self.front_end.is_self_contained() || self.last_to_name.is_some()
    }

    /// Whether its named rolls are its random tables.
    pub fn has_tables(&self) -> bool {
        !self.has_outputs() && self.program.ends_with("define-table")
    }

    /// Makes what follows its outputs its one roll, should it turn out to name none.
    pub fn defer_the_rest(&mut self) {
        self.last_to_name.inspect(|&place| defer_forms_after(place, &mut self.expanded.code.body));
    }
}

/// What a top level came to.
pub(crate) struct Ran {
    pub value: Value,
    pub outputs: Vec<Output>,
    pub steps: u64,
    /// The warning for having drawn dice, if it did.
    pub drew_dice: Option<Error>,
}

impl Engine {
    /// Runs a program's top level, and gives its outputs, none of which has been rolled yet.
    /// The program is AnyDice if its name or the engine's dialect says so, and otherwise Scheme.
    /// What Scheme defines stays in the engine, as after [`load`](Engine::load).
    pub fn outputs(&mut self, name: &str, source: &str) -> Result<Vec<Output>> {
        let text = NamedText::new(Some(name), source);
        let top_level = self.top_level(self.front_end(name), &text, false)?;
        Ok(self.run_top_level(top_level)?.outputs)
    }

    /// The language of a program with this name: that of its ending, or else the dialect's, or else Scheme.
    pub(crate) fn front_end(&self, name: &str) -> &'static dyn FrontEnd {
        programs::of_file(name)
            .or(programs::of_dialect(self.dialect()))
            .unwrap_or(&programs::Scheme)
    }

    /// Reads and expands a program, and runs none of it. If `lambdice compile` may have written it, it `is_emitted`:
    /// the names that lowering uses then have their standard meaning, whatever earlier scripts have defined.
    pub(crate) fn top_level(
        &mut self,
        front_end: &'static dyn FrontEnd,
        text: &Arc<NamedText>,
        is_emitted: bool,
    ) -> Result<TopLevel> {
        self.wake();
        let (mut scopes, mut library) = (self.vm.scopes.clone(), None);
        if is_emitted {
            scopes.uncover(crate::language::emitted_names());
        }
        // As in dice text, a variable of the host's comes before an earlier script's definition.
        for (variable, _) in self.all() {
            for spelling in [variable.to_owned(), format!("{USER_PREFIX}{variable}")] {
                if matches!(scopes.get(0).names.get(&*spelling), Some(Binding::Global(_)))
                    && matches!(self.held(variable, Need::Any), Some(Held::Value(..)))
                {
                    let binding = Binding::Global(format!("{variable}\0variable").into());
                    scopes.get_mut(0).bind(spelling.into(), binding);
                }
            }
        }
        if front_end.is_self_contained() {
            scopes.get_mut(0).suffix = PRIVATE.into();
        }
        if let Some((its_scopes, unit)) = front_end.library()? {
            library = scopes.adopt_libraries(its_scopes).then(|| unit.clone());
        }
        let (program, mut expanded) = self.read_script(front_end, text, &scopes)?;
        self.check_answers(&expanded.code.body).map_err(|error| error.within(text))?;
        let last_to_name = self.history.mentions.last_to_name_an_output(&expanded.code.body);
        expanded.library = library;
        Ok(TopLevel { front_end, program, expanded, last_to_name })
    }

    /// An exported query would take its default in silence, if its answer is a text that Scheme cannot see.
    fn check_answers(&self, code: &Ir) -> Result<()> {
        for ir in code.walk() {
            if let Ir::CallBuiltin(builtin, operands, span) = ir
                && let [Ir::Const(Syntax { kind: Kind::String(prompt), .. })] = &operands[..]
                && self.vm.language.name(*builtin) == "answer"
                && matches!(self.held(prompt, Need::Variable), Some(Held::Text(_)))
            {
                let hint = "answer an exported query with a number, or give the answer when you compile it";
                return Err(self.suggest_name(Error::unbound(prompt).at(*span)).with_hint(hint));
            }
        }
        Ok(())
    }

    pub(crate) fn run_top_level(&mut self, top_level: TopLevel) -> Result<Ran> {
        let (limits, factor) =
            (self.limits(), if top_level.has_outputs() { STEPS_FACTOR } else { 1 });
        let TopLevel { front_end, program, expanded, .. } = top_level;
        let (text, is_own_world) = (expanded.text.clone(), front_end.is_self_contained());
        let allowed = limits.steps().saturating_mul(factor);
        self.vm.rt.limits = limits.with_steps(allowed);
        let result =
            self.run_script(expanded, if is_own_world { Keep::Nothing } else { Keep::IfItDefines });
        self.vm.rt.limits = limits;
        let (value, named) = result.map_err(|error| {
            self.suggest_name_or_value(self.explain_standard_name(program.explain(error)))
        })?;
        let steps = allowed.min(1 << 62).saturating_sub(self.vm.rt.steps_left());
        let drew_dice = drew_dice(&self.vm, &text);
        if !named.is_empty() {
            // Solving an output copies the machine, so its garbage would be copied for each.
            self.vm.settle();
        }
        let reading = ReadOptions { dialect: Dialect::Scheme, ..self.reading };
        // The program's own warnings go with its first output.
        let mut warnings: Vec<_> =
            program.warnings.into_iter().map(|own| own.within(&text)).collect();
        let output = |((name, text), key): (Named, &Key)| {
            let roll = Roll::new(&format!("({key})"), Context { reading, ..self.context() }, None)?;
            // The Scheme of another language is not what its author wrote.
            let text = name.clone().filter(|_| is_own_world).unwrap_or(text);
            Ok(Output { name, text, roll: roll.standing_in(std::mem::take(&mut warnings)) })
        };
        let outputs =
            named.into_iter().zip(&self.outputs.keys).map(output).collect::<Result<_>>()?;
        Ok(Ran { value, outputs, steps, drew_dice })
    }

    /// Does work in a copy that has only some of the outputs. Solving copies the engine, which is slow if it holds many.
    #[cfg(feature = "report")]
    pub(crate) fn with_outputs<T>(
        &mut self,
        kept: std::ops::Range<usize>,
        work: impl FnOnce(&mut Engine) -> T,
    ) -> T {
        self.in_a_copy(|twin| {
            twin.outputs.keep_only(kept, &mut twin.vm);
            twin.vm.settle();
            work(twin)
        })
    }
}
