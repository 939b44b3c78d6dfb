//! Tells flags from the words of an expression, before clap sees either.
//!
//! `-1d6`, `-d6` and `-dex` are dice while `-d pcgen` is a flag, and flags may come before, between or after the
//! words. clap cannot express that, so the arguments are rewritten as `COMMAND --flag=value… -- WORD…`. Which flags
//! exist, and which take a value, is read from clap's own definition.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Arg, Command};
use lambdice::{Dialect, printable};

use crate::terminal;

/// Rewrites the process's arguments so that clap cannot mistake a word for a flag.
pub fn arrange(
    definition: &Command,
    arguments: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    let mut rest = arguments.into_iter();
    let mut arranged = vec![rest.next().unwrap_or_else(|| "lambdice".into())];
    let (mut flags, mut words) = (Vec::new(), Vec::new());
    while let Some(mut argument) = rest.next() {
        let text = argument.to_string_lossy();
        if text == "--" {
            words.extend(&mut rest);
        } else if is_flag(definition, &text) {
            if takes_value(definition, &text)
                && let Some(value) = rest.next()
            {
                argument.push("=");
                argument.push(value);
            }
            flags.push(argument);
        } else {
            words.push(argument);
        }
    }

    let about_the_program =
        |flag: &OsString| matches!(flag.to_str(), Some("-h" | "--help" | "-V" | "--version"));
    if !words.is_empty() {
        arranged.push(words.remove(0));
    } else if !flags.iter().any(about_the_program) {
        arranged.push("repl".into());
    }
    let wants_help = arranged.last().is_some_and(|command| command == "help");
    arranged.append(&mut flags);
    if !words.is_empty() && !wants_help {
        arranged.push("--".into());
    }
    arranged.append(&mut words);
    arranged
}

fn options(definition: &Command) -> impl Iterator<Item = &Arg> {
    definition.get_subcommands().flat_map(Command::get_arguments)
}

fn is_flag(definition: &Command, text: &str) -> bool {
    if let Some(name) = text.strip_prefix("--") {
        // An unknown name is still a flag, so that a misspelt one is refused. `--3` and `--d6` are two signs.
        return name
            .strip_prefix(['d', 'D'])
            .unwrap_or(name)
            .starts_with(|c: char| c.is_alphabetic() || c == '=');
    }
    let mut letters = text.strip_prefix('-').unwrap_or_default().chars();
    let Some(letter) = letters.next() else { return false };
    let attached = letters.as_str();
    let known = matches!(letter, 'h' | 'V')
        || options(definition).any(|option| option.get_short() == Some(letter));
    let names_dialect =
        letter == 'd' && Dialect::ALL.iter().any(|dialect| dialect.name() == attached);
    known && (attached.is_empty() || attached.starts_with('=') || names_dialect)
}

fn takes_value(definition: &Command, flag: &str) -> bool {
    let spells = |option: &&Arg| match flag.strip_prefix("--") {
        Some(name) => option.get_long() == Some(name),
        None => flag.len() == 2 && option.get_short() == flag.chars().nth(1),
    };
    options(definition)
        .find(spells)
        .is_some_and(|option| option.get_action().takes_values() && !option.is_require_equals_set())
}

/// Prints help, the version or a usage error, and gives the exit code that goes with it.
pub fn explain(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    if !error.use_stderr() {
        // A closed pipe after `--help` is no failure.
        let _ = error.print();
        return ExitCode::SUCCESS;
    }
    // clap quotes the arguments, which may hold control characters.
    terminal::note(terminal::passable(&error.render().to_string()).trim_end());
    if error.kind() == ErrorKind::InvalidSubcommand
        && let Some(word) = arguments.get(1).and_then(|word| word.to_str())
        && word.contains(|c: char| c.is_ascii_digit())
    {
        terminal::note(&format!("To roll it, write: lambdice roll '{}'", printable(word)));
    }
    ExitCode::from(2)
}
