//! What a question is about, and the rolls that this comes to.

use crate::base::error::{Error, ErrorKind, NamedText, Remedy, Result};
use crate::engine::Engine;
use crate::notation::Dialect;
use crate::roll::{Body, Roll};

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Text(String),
    Compiled(Roll),
    Message(String),
    File { name: String, text: String },
    Script { name: String, text: String },
}

/// One roll of a question.
#[derive(Clone, Debug)]
pub(crate) struct Named {
    pub name: Option<String>,
    /// As it was written, which for an output is not the text of its roll.
    pub expr: String,
    pub roll: Roll,
}

/// The rolls that a [`Question`](super::Question) is about: at least one.
#[derive(Clone, Debug, Default)]
pub struct Rolls {
    pub(crate) all: Vec<Named>,
    /// Whether they are the outputs of a program or the rolls of a message.
    pub(crate) are_outputs: bool,
    /// The warnings that belong to no one roll.
    pub(crate) warnings: Vec<Error>,
    /// The variables that the text mentions, also in words, in choices not taken, and where they decide how it reads.
    #[cfg(feature = "serde")]
    pub(crate) wanted: Vec<String>,
}

impl From<Roll> for Named {
    fn from(roll: Roll) -> Named {
        Named { name: None, expr: roll.text().to_owned(), roll }
    }
}

impl Rolls {
    fn one(roll: Roll) -> Rolls {
        Rolls { all: vec![roll.into()], ..Rolls::default() }
    }

    fn outputs(all: Vec<Named>, warnings: Vec<Error>) -> Rolls {
        let mut rolls = Rolls { all, are_outputs: true, ..Rolls::default() };
        rolls.warnings.extend(warnings);
        rolls
    }

    /// Each roll, and its name if it has one.
    pub fn iter(&self) -> impl Iterator<Item = (Option<&str>, &Roll)> {
        self.all.iter().map(|named| (named.name.as_deref(), &named.roll))
    }

    /// The warnings of each roll, and those of the whole.
    pub fn warnings(&self) -> impl Iterator<Item = &Error> {
        self.all.iter().flat_map(|named| named.roll.warnings()).chain(&self.warnings)
    }
}

/// The warning for a script that has just drawn dice at its top level, if it has.
pub fn top_level_warning(engine: &Engine, name: &str) -> Option<Error> {
    (engine.dice_drawn() > 0).then(|| {
        Error::value(format!("{name} rolled dice at its top level, and odds take those as settled"))
            .with_hint(
                "roll them inside a procedure or an `output`, so that each question rolls anew",
            )
    })
}

fn no_rolls(name: &str) -> Error {
    Error::new(ErrorKind::Syntax, format!("{name} has no rolls in it"))
}

impl Subject {
    /// Does work with its rolls. What a program defines is gone afterwards.
    pub fn with_rolls<T>(
        &self,
        engine: &mut Engine,
        work: impl FnOnce(&mut Engine, Rolls) -> T,
    ) -> Result<T> {
        let Some((name, text)) = self.program(engine) else {
            return self.compile(engine).map(|rolls| work(engine, rolls));
        };
        let (supply, mut work) = (engine.copy_supply(), Some(work));
        let done = engine.in_a_copy(|engine| {
            let outputs = engine.outputs(name, text)?;
            let Some(work) = work.take_if(|_| !outputs.is_empty()) else { return Ok(None) };
            let all = outputs.iter().map(|output| Named {
                name: Some(output.name().to_owned()),
                expr: output.text().to_owned(),
                roll: output.roll().clone(),
            });
            let warnings = top_level_warning(engine, name).into_iter().collect();
            Ok(Some(work(engine, Rolls::outputs(all.collect(), warnings))))
        });
        match (done, work) {
            (Ok(None), Some(work)) => {
                // It only mentioned outputs, so it is one roll, and that starts from the same dice.
                if let Some(supply) = supply {
                    engine.swap_supply(supply);
                }
                self.compile(engine).map(|rolls| work(engine, rolls))
            }
            (done, _) => done?.ok_or_else(|| no_rolls(name)),
        }
    }

    /// The bytes of its text, which is read again at each point.
    pub fn size(&self) -> usize {
        match self {
            Subject::Compiled(roll) => roll.text().len(),
            Subject::Text(text)
            | Subject::Message(text)
            | Subject::File { text, .. }
            | Subject::Script { text, .. } => text.len(),
        }
    }

    /// Its name and its text, if it may have outputs.
    fn program(&self, engine: &Engine) -> Option<(&str, &str)> {
        let is_program = engine.dialect().is_program();
        match self {
            Subject::Text(text) if is_program => Some(("<program>", text)),
            Subject::Script { name, text } if is_program || text.contains("output") => {
                Some((name, text))
            }
            _ => None,
        }
    }

    /// Runs nothing, so a program is one roll.
    pub fn compile(&self, engine: &mut Engine) -> Result<Rolls> {
        match self {
            Subject::Text(text) => engine.compile(text).map(Rolls::one),
            Subject::Compiled(roll) => Ok(Rolls::one(roll.clone())),
            Subject::Message(text) => {
                let message = engine.compile_message(text)?;
                let all: Vec<Named> = message.rolls().iter().cloned().map(Named::from).collect();
                let is_own = |warning: &&Error| {
                    let mut theirs = all.iter().flat_map(|named| named.roll.warnings());
                    !theirs.any(|other| other.message() == warning.message())
                };
                let warnings = message.warnings().iter().filter(is_own).cloned().collect();
                let rolls = Rolls::outputs(all, warnings);
                if rolls.all.is_empty() { Err(no_rolls("the message")) } else { Ok(rolls) }
            }
            Subject::File { name, text } => {
                let mut all = Vec::new();
                for line in engine.compile_file(name, text)? {
                    let roll = line.roll().map_err(Error::clone)?.clone();
                    all.push(Named { name: line.name().map(str::to_owned), ..roll.into() });
                }
                if all.is_empty() {
                    Err(no_rolls(name))
                } else {
                    Ok(Rolls { all, ..Rolls::default() })
                }
            }
            Subject::Script { name, text } => {
                let dialect = engine.dialect();
                engine.set_dialect(if dialect.is_program() { dialect } else { Dialect::Scheme });
                let roll = engine.compile(text).map_err(|error| self.placed(error));
                engine.set_dialect(dialect);
                if roll.as_ref().is_ok_and(
                    |roll| matches!(roll.body(), Body::Scheme(forms) if forms.is_empty()),
                ) {
                    return Err(no_rolls(name));
                }
                Ok(Rolls {
                    all: vec![Named { name: None, expr: name.clone(), roll: roll? }],
                    ..Rolls::default()
                })
            }
        }
    }

    /// Gives an error in a script that is one roll the name of its file.
    pub fn placed(&self, error: Error) -> Error {
        match (self, error.span()) {
            (Subject::Script { name, text }, Some(span)) if error.text() == Some(text) => {
                error.moved(span.into()).within(&NamedText::new(Some(name), text))
            }
            _ => error,
        }
    }

    /// The same text as a message, if that is what it is. Each roll of a macro can be solved or exported.
    pub fn or_message(&self, engine: &mut Engine) -> Subject {
        let Subject::Text(text) = self else { return self.clone() };
        let is_message = !engine.dialect().is_program()
            && engine.compile(text).is_err_and(|error| {
                error.remedies().contains(&Remedy::Message)
                    || (text.trim_start().starts_with('/')
                        && engine.compile_message(text).is_ok_and(|own| !own.rolls().is_empty()))
            });
        if is_message { Subject::Message(text.clone()) } else { self.clone() }
    }
}
