//! `lambdice games`, and `help NAME` at the prompt: the rolls and commands of games, from the help in their source.

use std::path::{Path, PathBuf};

use lambdice::{Engine, Error, ErrorKind, Help, internal, printable};

use crate::problem::Result;
use crate::{options, output};

/// Its tables have a row for each name of the standard library.
const REFERENCE: &str = include_str!("../../docs/reference/stdlib.md");

#[derive(clap::Args)]
pub struct Args {
    /// Built-in games, or your own scripts or folders [default: every built-in game]
    #[arg(value_name = "PATH|GAME")]
    games: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    let all: Vec<PathBuf> = Engine::games().map(PathBuf::from).collect();
    let chosen = if args.games.is_empty() { &all } else { &args.games };
    let listings = chosen.iter().map(|game| listing(game)).collect::<Result<Vec<_>, _>>()?;
    output::write(None, |out| writeln!(out, "{}", listings.join("\n\n")))
}

/// A game's name and title, and under them its rolls and commands.
fn listing(game: &Path) -> Result<String, Error> {
    let (mut engine, name) = (Engine::new(), game.to_string_lossy());
    options::load(&mut engine, game)?;
    let title = internal::title_of_game(&name).map(|title| format!(": {title}"));
    let entries = engine.help().into_iter().map(|help| format!("\n{help}").replace('\n', "\n  "));
    Ok([printable(&name).into_owned()].into_iter().chain(title).chain(entries).collect())
}

/// What is known of a roll, a command, a game or a standard name.
pub fn help(engine: &Engine, topic: &str) -> Result<String, Error> {
    let letters = |text: &str| -> String {
        let outside = text.split(['{', '}']).step_by(2).flat_map(str::chars);
        outside.filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect()
    };
    let (name, all) = (topic.replace('_', "-"), engine.help());
    let is_about = |help: &&Help| match help.name() == help.usage() {
        true => !letters(topic).is_empty() && letters(help.name()).starts_with(&letters(topic)),
        false => help.name().replace('_', "-") == name,
    };
    let mut found: Vec<_> = all.iter().filter(is_about).map(Help::to_string).collect();
    if found.is_empty() && Engine::games().any(|game| game == name) {
        return listing(Path::new(&name));
    }
    if found.is_empty() {
        found.extend(REFERENCE.lines().filter_map(|line| {
            let (calls, gives) = line.strip_prefix("| ")?.strip_suffix(" |")?.split_once(" | ")?;
            let has = |end| calls.contains(&format!("`({name}{end}"));
            (has(' ') || has(')')).then(|| format!("{calls}\n    {gives}").replace('`', ""))
        }));
    }
    if found.is_empty() {
        let message = format!("there is no help on `{}`", internal::fitted(topic, 40));
        return Err(Error::new(ErrorKind::Unbound, message).with_hint(format!(
            "give a roll or a command that is loaded, a standard name, a dialect ({}) or a game ({})",
            options::dialects(),
            options::games()
        )));
    }
    Ok(found.join("\n"))
}
