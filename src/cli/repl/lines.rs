//! Where the prompt's lines come from: a line editor with history on a terminal, or a pipe.
//!
//! A pipe gets no prompts and leaves no history, so that standard output holds results only.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use lambdice::{Error, ErrorKind};
use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use crate::input::{self, FILE_BYTES};
use crate::terminal;

const TOO_LONG: &str = "the line is over the limit of 16 MiB";

pub enum Typed {
    Line(String),
    /// A line that was skipped; the next may be fine.
    Unreadable(Error),
    /// Ctrl-C.
    Cancelled,
    End,
}

pub enum Lines {
    Editor { editor: Box<DefaultEditor>, history: Option<PathBuf> },
    Pipe { waiting: Arc<AtomicBool> },
}

fn unreadable(error: ReadlineError) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read the terminal: {error}"))
}

/// `LAMBDICE_HISTORY`, where empty means none; else a file in the user's state folder.
fn history_file() -> Option<PathBuf> {
    if let Some(chosen) = env::var_os("LAMBDICE_HISTORY") {
        return (!chosen.is_empty()).then(|| chosen.into());
    }
    let state =
        env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("lambdice/history"))
}

impl Lines {
    /// `waiting` is set for as long as a read from a pipe blocks.
    pub fn open(waiting: Arc<AtomicBool>) -> Result<Lines, Error> {
        if !io::stdin().is_terminal() {
            return Ok(Lines::Pipe { waiting });
        }
        // With standard output redirected, the prompt still belongs on the terminal.
        let behavior =
            if io::stdout().is_terminal() { Behavior::Stdio } else { Behavior::PreferTerm };
        let config = Config::builder().behavior(behavior).max_history_size(1_000);
        let config = config.map_err(unreadable)?.build();
        let mut editor = Box::new(DefaultEditor::with_config(config).map_err(unreadable)?);
        let history = history_file();
        // History is a convenience: the prompt works the same if it cannot be read or saved.
        if let Some(file) = &history {
            let _ = file.parent().map(fs::create_dir_all);
            let _ = editor.load_history(file);
        }
        Ok(Lines::Editor { editor, history })
    }

    pub fn is_interactive(&self) -> bool {
        matches!(self, Lines::Editor { .. })
    }

    pub fn read(&mut self, prompt: &str) -> Result<Typed, Error> {
        match self {
            Lines::Editor { editor, .. } => match editor.readline(prompt) {
                Ok(line) => Ok(Typed::Line(line)),
                Err(ReadlineError::Interrupted) => Ok(Typed::Cancelled),
                Err(ReadlineError::Eof) => Ok(Typed::End),
                Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => Ok(
                    Typed::Unreadable(Error::new(ErrorKind::Syntax, "what was typed is not UTF-8")),
                ),
                Err(error) => Err(unreadable(error)),
            },
            Lines::Pipe { waiting } => {
                waiting.store(true, Ordering::Relaxed);
                let line = input::line(&mut io::stdin().lock(), FILE_BYTES);
                waiting.store(false, Ordering::Relaxed);
                Ok(match line? {
                    None => Typed::End,
                    Some(line) if line.too_long => {
                        Typed::Unreadable(Error::new(ErrorKind::Limit, TOO_LONG))
                    }
                    Some(line) => input::decode("the line", &line.bytes)
                        .map_or_else(Typed::Unreadable, Typed::Line),
                })
            }
        }
    }

    /// Reads an answer. A pipe's reader is told the question too, since it takes the next line.
    pub fn ask(&mut self, question: &str) -> Result<Typed, Error> {
        if !self.is_interactive() {
            terminal::note(question.trim_end());
        }
        self.read(question)
    }

    /// Saves an entry at once, so that it survives however the process ends.
    pub fn remember(&mut self, entry: &str) {
        if let Lines::Editor { editor, history } = self
            && editor.add_history_entry(entry).is_ok_and(|added| added)
            && let Some(file) = history
        {
            let _ = editor.append_history(file);
        }
    }
}
