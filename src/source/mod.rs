//! What a text is, and which rolls it gives.
//!
//! Rolling, solving, exporting and checking all start here, in every front end. Nothing is decided by running a
//! text on trial: a program's top level runs once, and only if it has outputs.

mod check;
mod convert;
pub(crate) mod examples;
mod explain;
mod inputs;
mod kind;
mod lines;
mod project;
mod rolls;
mod tables;

use std::sync::Arc;

use foldhash::HashSet;

pub use self::check::Flaw;
pub use self::inputs::Input;
pub use self::project::{Checker, Project};
pub use self::rolls::Rolls;
use crate::base::error::{Error, ErrorKind, NamedText, Remedy, Result};
use crate::base::text::filled_lines;
use crate::emit::Export;
use crate::engine::{Engine, Output, Ran};
use crate::notation::{CriticalRule, Edit};
use crate::programs::{self, FrontEnd};
use crate::roll::{Body, Origin, Roll};
use crate::scheme::value::Value;

/// What errors call lines of rolls that were given no name.
pub(crate) const UNNAMED: &str = "<text>";

/// The kinds of [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SourceKind {
    /// One roll.
    Roll,
    /// A roll file, which has a roll on each line.
    Lines,
    /// A chat message or a macro.
    Message,
    /// A program in Scheme or AnyDice, or a file of random tables.
    #[strum(serialize = "script")]
    Program,
}

impl SourceKind {
    /// The name used in JSON: `"roll"`, `"lines"`, `"message"` or `"script"`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A text that gives rolls: one roll, lines of rolls, a message or a program.
///
/// ```
/// use lambdice::{Engine, Source};
///
/// let source = Source::lines("fighter.dice", "attack: 1d1 + 5\ndamage: 2d1");
/// let total = source.open(&mut Engine::new(), |engine, rolls| {
///     let (_, damage) = rolls.iter().find(|(name, _)| *name == Some("damage")).unwrap();
///     engine.total(damage)
/// })?;
/// assert_eq!(total.as_i64(), Some(2));
/// # Ok::<(), lambdice::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// It is `None` if that is yet to be found out.
    kind: Option<SourceKind>,
    name: Option<String>,
    text: String,
    /// The roll of its text, if that has been compiled already.
    compiled: Option<Roll>,
    /// The name of the one roll that is wanted.
    pick: Option<String>,
    /// What is done to each roll, in order.
    edits: Vec<Edit>,
}

impl From<Roll> for Source {
    fn from(roll: Roll) -> Source {
        Source { compiled: Some(roll.clone()), ..Source::roll(roll.text()) }
    }
}

impl Source {
    fn new(kind: Option<SourceKind>, name: Option<&str>, text: &str) -> Source {
        Source { kind, name: name.map(str::to_owned), text: text.to_owned(), ..Source::default() }
    }

    /// A roll in the engine's dialect. In Scheme or AnyDice it may be a whole program. If it is
    /// a whole macro, the rolls in it can be inspected, solved and exported, but it is rolled as a message.
    pub fn roll(text: &str) -> Source {
        Source::new(Some(SourceKind::Roll), None, text)
    }

    /// A roll file: a roll on each line, optionally after `name:`. The file's `name` is for error messages.
    pub fn lines(name: &str, text: &str) -> Source {
        Source::new(Some(SourceKind::Lines), Some(name), text)
    }

    /// A chat message or a macro.
    pub fn message(text: &str) -> Source {
        Source::new(Some(SourceKind::Message), None, text)
    }

    /// A program. It is in the language that its name ends in, `.scm` or `.anydice`. With any other
    /// name it is AnyDice if the engine's dialect is, and otherwise Scheme. Scheme without outputs is one roll.
    ///
    /// If its name ends in `.md` or `.csv`, or if it is Scheme that ends by defining a table, its rolls are its random tables.
    pub fn program(name: &str, text: &str) -> Source {
        Source::new(Some(SourceKind::Program), Some(name), text)
    }

    /// Whatever someone has typed or saved. It is a program if its name or the engine's dialect says so.
    /// Otherwise it is lines of rolls, unless it only makes sense as a message or as Markdown with random tables.
    /// Its name may be empty.
    pub fn any(name: &str, text: &str) -> Source {
        Source::new(None, Some(name).filter(|name| !name.is_empty()), text)
    }

    /// Takes only the roll, the output or the table of this name, in any case.
    #[must_use]
    pub fn pick(self, name: &str) -> Source {
        Source { pick: Some(name.to_owned()), ..self }
    }

    /// Gives each roll [advantage](Roll::advantage), [disadvantage](Roll::disadvantage), or with both neither.
    #[must_use]
    pub fn with_advantage(mut self, advantage: bool, disadvantage: bool) -> Source {
        self.edits.retain(|edit| !matches!(edit, Edit::Advantage | Edit::Disadvantage));
        self.edits.splice(0..0, Edit::of_sides(advantage, disadvantage));
        self
    }

    /// Makes each roll the damage of a [critical hit](Roll::critical).
    #[must_use]
    pub fn with_critical(mut self, critical: bool) -> Source {
        self.edits.retain(|edit| !matches!(edit, Edit::Critical(_)));
        self.with_edits(critical.then_some(Edit::Critical(CriticalRule::DoubleDice)))
    }

    /// Makes some more changes to each roll, in order.
    #[must_use]
    pub fn with_edits(mut self, edits: impl IntoIterator<Item = Edit>) -> Source {
        self.edits.extend(edits);
        self
    }

    /// Hands its rolls to `work`, along with the engine to roll them in. There is at least one roll.
    ///
    /// A program with outputs must run its top level first. It does so in a copy of the engine, which draws
    /// from the same dice, and `work` gets that copy.
    pub fn open<T, E: From<Error>>(
        &self,
        engine: &mut Engine,
        work: impl FnOnce(&mut Engine, Rolls) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.kind.is_none() {
            return self.resolved(engine).open(engine, work);
        }
        let front_end = self.front_end(engine);
        let top_level =
            self.is_program(engine).then(|| engine.top_level(front_end, &self.named_text(), false));
        let mut top_level = match top_level {
            Some(Ok(top_level)) if top_level.has_outputs() => top_level,
            Some(Ok(top_level)) if top_level.has_tables() => {
                return engine.in_a_copy(|engine| {
                    engine.run_top_level(top_level)?;
                    let rolls = self.finished(self.of_tables(engine, engine.context().scopes)?)?;
                    work(engine, rolls)
                });
            }
            // Reading it as a roll also tries the other dialects, for a hint.
            Some(Err(error)) => return Err(self.read(engine).err().unwrap_or(error).into()),
            _ => return self.read(engine).map_err(E::from).and_then(|rolls| work(engine, rolls)),
        };
        top_level.defer_the_rest();
        engine.in_a_copy(|engine| {
            if front_end.is_self_contained() {
                // Rolls that are set against its outputs are in its language.
                engine.set_dialect(front_end.dialect());
            }
            let rolls = self.of_outputs(engine.run_top_level(top_level)?)?;
            work(engine, rolls)
        })
    }

    /// Runs a file that `lambdice compile` may have written, in the engine itself. Gives its last value and its outputs.
    #[doc(hidden)]
    pub fn run(&self, engine: &mut Engine) -> Result<(Value, Vec<Output>)> {
        let front_end = programs::of_file(self.title()).unwrap_or(&programs::Scheme);
        let top_level = engine.top_level(front_end, &self.named_text(), true)?;
        engine.run_top_level(top_level).map(|ran| (ran.value, ran.outputs))
    }

    /// Its rolls and all the inputs that they need, with nothing run, so that a program is one roll.
    /// If it cannot be read until some variable has a value, there are no rolls, and a warning names the variable.
    pub fn inspect(&self, engine: &mut Engine) -> Result<Rolls> {
        let source = self.resolved(engine);
        let kind = source.kind.unwrap_or(SourceKind::Roll);
        let texts = match kind {
            SourceKind::Program => Vec::new(),
            SourceKind::Lines => filled_lines(&self.text).map(|line| &self.text[line]).collect(),
            _ => vec![&*self.text],
        };
        let (mut queries, mut mentioned, mut prompts) =
            (Vec::new(), Vec::new(), HashSet::default());
        let mut holding_text = Vec::new();
        for text in texts {
            let own = engine.queries(text)?.into_iter();
            queries.extend(own.filter(|query| prompts.insert(query.prompt().to_owned())));
            let (plain, texts) = engine.mentioned_variables(text);
            mentioned.extend(plain);
            holding_text.extend(texts);
        }
        let rolls = match source.read(engine) {
            Err(error) if matches!(error.remedies(), [Remedy::Variable(_)]) => {
                Rolls { warnings: vec![error], ..Rolls::new(kind, Vec::new()) }
            }
            rolls => rolls?,
        };
        let rolls = Rolls { queries, mentioned, ..rolls };
        Ok(Rolls { inputs: inputs::of(&rolls, holding_text, engine), ..rolls })
    }

    /// Its rolls as Scheme, and their warnings. Each roll that has a name becomes a procedure of its variables.
    pub fn export(&self, engine: &mut Engine, export: &Export) -> Result<(String, Vec<Error>)> {
        let source = self.resolved(engine);
        let rolls = if source.is_program(engine) {
            let whole = source.read_program(engine)?;
            if let Some(roll) = whole.program_of_tables() {
                return source.export_tables(engine, roll, export);
            }
            source.finished(whole)?
        } else {
            source.read(engine)?
        };
        Ok((export.named(&rolls.iter().collect::<Vec<_>>())?, rolls.warnings().cloned().collect()))
    }

    fn title(&self) -> &str {
        let is_lines = !matches!(self.kind, Some(SourceKind::Roll | SourceKind::Program));
        self.name.as_deref().unwrap_or(if is_lines { UNNAMED } else { "<program>" })
    }

    fn named_text(&self) -> Arc<NamedText> {
        NamedText::new(Some(self.title()), &self.text)
    }

    fn is_program(&self, engine: &Engine) -> bool {
        let by_dialect = programs::of_dialect(engine.dialect()).is_some();
        match self.kind {
            Some(SourceKind::Roll) => by_dialect && self.compiled.is_none(),
            Some(kind) => kind == SourceKind::Program,
            None => by_dialect || programs::of_file(self.title()).is_some(),
        }
    }

    fn front_end(&self, engine: &Engine) -> &'static dyn FrontEnd {
        engine.front_end(self.title())
    }

    /// Its rolls, with nothing run.
    fn read(&self, engine: &mut Engine) -> Result<Rolls> {
        self.read_as_it_is(engine).map_err(|error| self.suggest_language(error, engine))
    }

    fn read_as_it_is(&self, engine: &mut Engine) -> Result<Rolls> {
        let rolls = match (self.kind, &self.compiled) {
            (_, Some(roll)) => Rolls::new(SourceKind::Roll, vec![roll.clone().into()]),
            _ if self.is_program(engine) => {
                let whole = self.read_program(engine)?;
                match whole.program_of_tables() {
                    Some(roll) => self.of_tables(engine, roll.scopes())?,
                    None => whole,
                }
            }
            (Some(SourceKind::Roll), _) => {
                Rolls::new(SourceKind::Roll, vec![engine.compile(&self.text)?.into()])
            }
            (Some(SourceKind::Message), _) => self.read_message(engine)?,
            _ => self.read_lines(engine)?,
        };
        self.finished(rolls)
    }

    /// The same, but a program's outputs have no names until it runs. So this gives the name to look for in its code.
    fn read_and_output(&self, engine: &mut Engine) -> Result<(Rolls, Option<&str>)> {
        if self.pick.is_some()
            && self.is_program(engine)
            && self.read_program(engine)?.program_of_tables().is_none()
        {
            let whole = Source { pick: None, ..self.clone() };
            return Ok((whole.read(engine)?, self.pick.as_deref()));
        }
        Ok((self.read(engine)?, None))
    }

    fn read_program(&self, engine: &mut Engine) -> Result<Rolls> {
        let Some(name) = &self.name else {
            return Ok(Rolls::new(SourceKind::Program, vec![engine.compile(&self.text)?.into()]));
        };
        let (mut context, front_end) = (engine.context(), self.front_end(engine));
        context.reading.dialect = front_end.dialect();
        let origin =
            Origin { source: NamedText::new(Some(name), &self.text), start: 0, spliced: None };
        let roll = Roll::read_program(front_end, &self.text, context, Some(origin))?;
        let is_empty = matches!(roll.body(), Body::Program(own) if own.forms.is_empty());
        let whole = (!is_empty).then(|| Output { name: None, text: name.clone(), roll });
        Ok(Rolls::new(SourceKind::Program, whole.into_iter().collect()))
    }

    fn read_message(&self, engine: &mut Engine) -> Result<Rolls> {
        let message = engine.compile_message(&self.text)?;
        let is_own = |warning: &&Error| {
            let mut theirs = message.rolls().iter().flat_map(Roll::warnings);
            !theirs.any(|other| other.message() == warning.message())
        };
        let warnings = message.warnings().iter().filter(is_own).cloned().collect();
        let all = message.rolls().iter().cloned().map(Output::from).collect();
        Ok(Rolls { are_parts: true, warnings, ..Rolls::new(SourceKind::Message, all) })
    }

    fn read_lines(&self, engine: &Engine) -> Result<Rolls> {
        let lines = lines::read(self.title(), &self.text, engine)?.into_iter();
        let all = lines.map(|line| Ok(Output { name: line.name, ..line.roll?.into() }));
        Ok(Rolls::new(SourceKind::Lines, all.collect::<Result<_>>()?))
    }

    fn of_outputs(&self, Ran { mut outputs, steps, drew_dice, .. }: Ran) -> Result<Rolls> {
        let are_parts = outputs.iter().any(|output| output.name.is_some());
        if outputs.is_empty() || (!are_parts && drew_dice.is_some()) {
            let message = format!("{} could have named an output, but named none", self.title());
            return Err(Error::new(ErrorKind::Value, message).with_hint(
                "give `output` each thing that you want to roll or to know the odds of",
            ));
        }
        if !are_parts {
            outputs[0].text = self.name.as_ref().unwrap_or(&self.text).clone();
        }
        let warnings = drew_dice.into_iter().collect();
        self.finished(Rolls {
            are_parts,
            warnings,
            steps,
            ..Rolls::new(SourceKind::Program, outputs)
        })
    }

    /// Refuses a source with no rolls, and picks and changes them as was asked.
    fn finished(&self, mut rolls: Rolls) -> Result<Rolls> {
        if let Some(name) = self.pick.as_ref().filter(|_| !rolls.are_tables) {
            rolls.pick(name)?;
        }
        if rolls.all.is_empty() {
            let unnamed =
                if rolls.kind == SourceKind::Message { "the message" } else { "the text" };
            let name = self.name.as_deref().unwrap_or(unnamed);
            return Err(Error::new(ErrorKind::Syntax, format!("{name} has no rolls in it")));
        }
        rolls.edit(&self.edits)?;
        rolls.steps += self.text.len() as u64;
        Ok(rolls)
    }
}
