//! The arguments that say what to roll: the words of an expression, a roll file or a program.

use std::path::{Path, PathBuf};

use lambdice::report::Question;
use lambdice::{Dialect, Engine, Error, Roll};

use crate::input;
use crate::problem::{Failure, Result};

#[derive(clap::Args)]
pub struct Subject {
    /// The roll; its words are joined, and it may begin with a minus
    #[arg(value_name = "EXPR", required_unless_present_any = ["file", "script"])]
    words: Vec<String>,
    /// Take the rolls from a file (`-` for standard input): one a line, optionally after `name:`
    #[arg(long, value_name = "ROLLS", conflicts_with = "words")]
    file: Option<PathBuf>,
    /// Take a whole program, in Scheme or AnyDice, with a result for each output
    #[arg(long, value_name = "FILE", conflicts_with_all = ["words", "file"])]
    script: Option<PathBuf>,
    /// Roll the first single d20 twice, and keep the better
    #[arg(long)]
    advantage: bool,
    /// Roll the first single d20 twice, and keep the worse
    #[arg(long, conflicts_with = "advantage")]
    disadvantage: bool,
    /// Double the count of each pool, as for the damage of a critical hit
    #[arg(long)]
    critical: bool,
}

/// The dialect that the ending of a program's name stands for, if it is not Scheme.
pub fn program_dialect(path: &Path) -> Option<Dialect> {
    path.extension()?.to_str()?.parse().ok().filter(|dialect: &Dialect| dialect.is_program())
}

impl Subject {
    pub fn question(&self, engine: &mut Engine) -> Result<Question> {
        let question = match (&self.file, &self.script) {
            (Some(path), _) => {
                let source = input::read(path)?;
                // A file's bad lines are all reported at once.
                let lines = engine.compile_file(&source.name, &source.text)?;
                let errors = lines.iter().filter_map(|line| line.roll().err()).cloned();
                if errors.clone().next().is_some() {
                    return Err(Failure::Errors(errors.collect()));
                }
                Question::file(&source.name, &source.text)
            }
            (_, Some(path)) => {
                let source = input::read(path)?;
                let by_name = program_dialect(path).filter(|_| engine.dialect() != Dialect::Scheme);
                by_name.inspect(|&dialect| engine.set_dialect(dialect));
                Question::script(&source.name, &source.text)
            }
            (None, None) => Question::roll(&self.words.join(" ")),
        };
        type Edit = fn(&Roll) -> lambdice::Result<Roll>;
        let edits: [(bool, Edit); 3] = [
            (self.advantage, Roll::advantage),
            (self.disadvantage, Roll::disadvantage),
            (self.critical, Roll::critical),
        ];
        Ok(edits
            .into_iter()
            .filter(|(asked, _)| *asked)
            .map(|(_, edit)| edit)
            .fold(question, Question::edit))
    }

    /// Says how to give a file, if the failure may be that one was given as EXPR.
    pub fn explain(&self, failure: Failure) -> Failure {
        let text = self.words.join(" ");
        let path = Path::new(&text);
        let flag = match path.extension().and_then(|extension| extension.to_str()) {
            Some("scm" | "anydice") => "--script",
            Some("dice" | "txt") => "--file",
            _ if path.is_file() => "--file",
            _ => return failure,
        };
        match failure {
            Failure::Errors(errors) if errors.iter().all(|error| error.text() == Some(&text)) => {
                let message = format!("`{text}` looks like the name of a file, not like a roll");
                Error::new(errors[0].kind(), message)
                    .with_hint(format!("to read the file, write {flag} {text}"))
                    .into()
            }
            other => other,
        }
    }
}
