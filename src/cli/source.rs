//! The arguments that say what to roll: the words of an expression, a roll file or a program.

use std::path::{Path, PathBuf};

use lambdice::internal::{Switches, is_program_file};
use lambdice::{CriticalRule, Defences, Engine, Error, Fixed, Flaw, Source};

use crate::input::{self, TextFile};
use crate::problem::{Failure, Result};

#[derive(Clone, clap::Args)]
pub struct SourceArgs {
    /// The roll; its words are joined, and it may begin with a minus
    #[arg(value_name = "EXPR", required_unless_present_any = ["file", "script"])]
    words: Vec<String>,
    /// Take the rolls from a file (`-` for standard input): one a line, optionally after `name:`
    #[arg(long, value_name = "ROLLS", conflicts_with = "words")]
    file: Option<PathBuf>,
    /// Take a whole program, with a result for each output, or a Markdown or CSV file, with one for each table
    #[arg(long, value_name = "FILE", conflicts_with_all = ["words", "file"])]
    script: Option<PathBuf>,
    /// Take only the table, output or line of this name
    #[arg(long, value_name = "NAME", conflicts_with = "words")]
    pick: Option<String>,
    /// Roll the first single d20 twice, and keep the better
    #[arg(long)]
    advantage: bool,
    /// Roll the first single d20 twice, and keep the worse; with --advantage, the two cancel
    #[arg(long)]
    disadvantage: bool,
    /// Make it the damage of a critical hit, by double-dice (the default), add-max, double-roll or double-total
    #[arg(long, value_name = "RULE", num_args = 0..=1, require_equals = true, default_missing_value = "double-dice")]
    critical: Option<CriticalRule>,
    /// Give each term without a label the first label of its sum, as Avrae does
    #[arg(long)]
    spread_labels: bool,
    /// Halve the subtotal of these labels, rounding down (repeatable)
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    resist: Vec<String>,
    /// Count nothing for these labels (repeatable)
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    immune: Vec<String>,
    /// Double the subtotal of these labels (repeatable)
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    vulnerable: Vec<String>,
    /// Draw no dice: each shows its highest face
    #[arg(long, group = "fixed")]
    maximize: bool,
    /// Draw no dice: each shows its lowest face
    #[arg(long, group = "fixed")]
    minimize: bool,
    /// Draw no dice: give the exact mean, rounded down
    #[arg(long, group = "fixed")]
    average: bool,
    /// A roll file that has been read already, since a pipe can be read only once.
    #[arg(skip)]
    sheet: Option<TextFile>,
}

impl SourceArgs {
    /// The same, with this sheet as a roll file if they name nothing to roll.
    pub fn or_sheet(&self, sheet: Option<TextFile>) -> SourceArgs {
        let is_empty = self.words.is_empty() && self.file.is_none() && self.script.is_none();
        SourceArgs { sheet: sheet.filter(|_| is_empty), ..self.clone() }
    }

    /// Does work with the source. If that fails on a roll file, all of the file's bad lines are reported at once.
    pub fn with<T>(
        &self,
        engine: &mut Engine,
        work: impl FnOnce(&mut Engine, &Source) -> Result<T>,
    ) -> Result<T> {
        let source = self.read()?;
        work(engine, &source).map_err(|failure| {
            let is_file = self.file.is_some() || self.sheet.is_some();
            let (Failure::Errors(errors), true) = (&failure, is_file) else {
                return self.explain(failure);
            };
            let error = |flaw| if let Flaw::Error(error) = flaw { Some(error) } else { None };
            let all: Vec<_> = source.check(engine).into_iter().filter_map(error).collect();
            let is_among = |own: &Error| {
                own.span() == errors[0].span() && own.message() == errors[0].message()
            };
            if all.iter().any(is_among) { Failure::Errors(all) } else { failure }
        })
    }

    fn read(&self) -> Result<Source> {
        let source = match (&self.sheet, &self.file, &self.script) {
            (Some(sheet), ..) => Source::lines(&sheet.name, &sheet.text),
            (_, Some(path), _) => {
                input::read(path).map(|file| Source::lines(&file.name, &file.text))?
            }
            (.., Some(path)) => {
                input::read(path).map(|file| Source::program(&file.name, &file.text))?
            }
            _ => Source::roll(&self.words.join(" ")),
        };
        let source = self.pick.as_deref().into_iter().fold(source, Source::pick);
        let fixed = [
            (self.maximize, Fixed::Max),
            (self.minimize, Fixed::Min),
            (self.average, Fixed::Average),
        ];
        let switches = Switches {
            sides: (self.advantage, self.disadvantage),
            critical: self.critical,
            spread_labels: self.spread_labels,
            defences: Defences {
                resist: self.resist.clone(),
                immune: self.immune.clone(),
                vulnerable: self.vulnerable.clone(),
            },
            fixed: fixed.into_iter().find_map(|(is_asked, fixed)| is_asked.then_some(fixed)),
        };
        Ok(source.with_edits(switches.edits()))
    }

    /// Says how to give a file, if the failure may be that one was given as EXPR.
    fn explain(&self, failure: Failure) -> Failure {
        let text = self.words.join(" ");
        let flag = match Path::new(&text).extension().and_then(|ending| ending.to_str()) {
            _ if is_program_file(&text) => "--script",
            Some("dice" | "txt") => "--file",
            _ if Path::new(&text).is_file() => "--file",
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
