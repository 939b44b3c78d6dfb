//! The flags that several subcommands share, and the engine that they describe.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use lambdice::{Dialect, Engine, Error, Limits, OddsOptions, Value};

use crate::input::{self, TextFile};
use crate::problem::{self, Result};
use crate::{folder, output};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

// Where dice come from, if not from the system's generator.
#[derive(Args)]
pub struct Draws {
    /// Roll the same dice every time, on every platform
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Replay these faces in the order drawn, such as 3,5,1
    #[arg(long, value_name = "FACES", value_parser = faces, conflicts_with = "seed")]
    dice: Option<Faces>,
}

#[derive(Clone)]
struct Faces(Vec<i64>);

impl Draws {
    pub fn apply(&self, engine: &mut Engine) {
        match (self.seed, &self.dice) {
            (Some(seed), _) => engine.set_seed(seed),
            (_, Some(Faces(faces))) => engine.set_faces(faces.clone()),
            (None, None) => {}
        }
    }

    pub fn replays(&self) -> bool {
        self.dice.is_some()
    }

    /// Fails if faces were given and some are left over.
    pub fn finish(&self, engine: &mut Engine) -> Result<()> {
        if self.replays() { Ok(engine.check_faces_used()?) } else { Ok(()) }
    }
}

// How to read rolls, what they may refer to, and what they may cost.
#[derive(Args)]
#[command(next_help_heading = "Notation and scripts")]
pub struct Setup {
    /// The notation that rolls are written in
    #[arg(short, long, default_value = "d20", ignore_case = true, value_parser = dialect())]
    pub dialect: Dialect,
    /// Give a variable a number or dice text, such as dex=3 or weapon=1d8+2 (repeatable)
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = variable)]
    pub vars: Vec<(String, String)>,
    /// Make a variable of each `name: roll` line of this file (repeatable)
    #[arg(long = "sheet", value_name = "FILE")]
    sheets: Vec<PathBuf>,
    /// Load a script, a Markdown or CSV file of tables, a folder of those, or a game such as dnd5e (repeatable)
    #[arg(long = "load", value_name = "PATH|GAME")]
    loads: Vec<PathBuf>,
    /// Read words after a roll as a comment
    #[arg(long)]
    pub comments: bool,
    /// Read a bad roll as 0 with a warning, as Isometry does
    #[arg(long)]
    pub lenient: bool,
    /// Follow Isometry's later manual, in which $key and @key are variables
    #[arg(long)]
    pub markers: bool,
    /// Dice that one evaluation may draw, or `unlimited`
    #[arg(long, value_name = "N", value_parser = limit, help_heading = "Limits")]
    max_dice: Option<u64>,
    /// Steps that one evaluation may take, or `unlimited`
    #[arg(long, value_name = "N", value_parser = limit, help_heading = "Limits")]
    pub max_steps: Option<u64>,
    /// Memory that the engine may hold: bytes, or with a suffix such as 512M or 2GiB
    #[arg(long, value_name = "SIZE", value_parser = size, help_heading = "Limits")]
    pub max_memory: Option<u64>,
}

/// The limits of `run` and `repl`, where the code is the user's own.
pub fn generous() -> Limits {
    Limits::default().with_dice(u64::MAX).with_steps(u64::MAX).with_memory(1 << 30)
}

impl Setup {
    /// An engine with these settings and nothing loaded yet, since scripts may draw dice or print as they load.
    pub fn engine(&self, defaults: Limits) -> Result<Engine> {
        self.engine_with(defaults, &self.variables()?)
    }

    pub fn engine_with(&self, defaults: Limits, variables: &Variables) -> Result<Engine> {
        let mut engine = Engine::new();
        engine.set_limits(
            defaults
                .with_dice(self.max_dice.unwrap_or(defaults.dice()))
                .with_steps(self.max_steps.unwrap_or(defaults.steps()))
                .with_memory(self.max_memory.unwrap_or(defaults.memory())),
        );
        engine.set_dialect(self.dialect);
        engine.set_comments(self.comments);
        engine.set_lenient(self.lenient);
        engine.set_markers(self.markers);
        variables.bind(&mut engine)?;
        Ok(engine)
    }

    pub fn variables(&self) -> Result<Variables> {
        let sheets = self.sheets.iter().map(|path| input::read(path)).collect::<Result<_, _>>()?;
        Ok(Variables { sheets, given: self.vars.clone() })
    }

    /// Loads what `--load` names, in order.
    pub fn load(&self, engine: &mut Engine) -> Result<()> {
        for path in &self.loads {
            let loaded = load(engine, path);
            output::show_printed(&engine.take_output());
            loaded?;
        }
        Ok(())
    }

    /// Odds have a budget of their own, which the limit flags replace when they are given.
    pub fn budget(&self) -> OddsOptions {
        let options =
            self.max_steps.into_iter().fold(OddsOptions::default(), OddsOptions::with_steps);
        self.max_memory.into_iter().fold(options, OddsOptions::with_memory)
    }
}

/// What `--sheet` and `--var` give.
pub struct Variables {
    pub sheets: Vec<TextFile>,
    pub given: Vec<(String, String)>,
}

impl Variables {
    /// Makes these the engine's only variables. Of two with one name, the later wins, and `--var` wins over a sheet.
    pub fn bind(&self, engine: &mut Engine) -> Result<(), Error> {
        engine.clear_vars();
        self.sheets.iter().try_for_each(|sheet| engine.load_sheet(&sheet.name, &sheet.text))?;
        self.given.iter().for_each(|(name, text)| engine.set_text(name, text));
        Ok(())
    }
}

/// Loads a game, a script, a file of tables or a folder of those. A game's name means the game, whatever is in the working folder; `./fate` is a file.
pub fn load(engine: &mut Engine, path: &Path) -> Result<(), Error> {
    if let Some(game) = Engine::games().find(|game| path.as_os_str() == *game) {
        return engine.load_game(game);
    }
    let project = folder::project(&[path.to_owned()]).map_err(|error| match path.extension() {
        None if !path.exists() => error
            .with_hint(format!("give a Scheme file, a folder, or one of the games: {}", games())),
        _ => error,
    })?;
    problem::warn(&project.warnings());
    project.load(engine)
}

pub fn dialects() -> String {
    Dialect::ALL.iter().map(|dialect| dialect.name()).collect::<Vec<_>>().join(", ")
}

pub fn games() -> String {
    Engine::games().collect::<Vec<_>>().join(", ")
}

pub fn dialect() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.iter().map(|dialect| dialect.name()))
        .try_map(|name| name.to_ascii_lowercase().parse::<Dialect>())
}

pub fn number(text: &str) -> Result<Value, String> {
    Value::number(text.trim())
        .map_err(|_| "expected a number, such as 3, -2, 0.5 or 1/3".to_owned())
}

/// The name ends at the first `=`, unless a number follows the last one and what is between them is plain words.
/// A Roll20 prompt may hold an equals sign, as in `Cover (1=half)=1`.
pub fn variable(text: &str) -> Result<(String, String), String> {
    let is_prompt = |(name, value): &(&str, &str)| {
        let between = name.split_once('=').map_or("", |(_, rest)| rest);
        let has_dice =
            between.as_bytes().windows(2).any(|pair| matches!(pair, [b'd' | b'D', b'0'..=b'9']));
        number(value).is_ok()
            && !has_dice
            && !between.contains(['{', '['])
            && !between.ends_with(['<', '>', '=', '!'])
    };
    match text.rsplit_once('=').filter(is_prompt).or(text.split_once('=')) {
        Some((name, value)) if !name.trim().is_empty() => {
            Ok((name.trim().to_owned(), value.trim().to_owned()))
        }
        _ => Err("expected a name and its value, such as dex=3 or weapon=1d8+2".to_owned()),
    }
}

fn faces(text: &str) -> Result<Faces, String> {
    if text.trim().is_empty() {
        return Ok(Faces(Vec::new()));
    }
    let faces: Result<_, _> = text.split(',').map(|face| face.trim().parse()).collect();
    faces.map(Faces).map_err(|_| "expected whole numbers between commas, such as 3,5,1".to_owned())
}

/// A whole number, written out or as `1_000_000` or `1e6`.
pub fn count(text: &str) -> Result<u64, String> {
    let text = text.replace('_', "");
    let (digits, zeros) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let count =
        || digits.parse::<u64>().ok()?.checked_mul(10_u64.checked_pow(zeros.parse().ok()?)?);
    count().ok_or_else(|| "expected a whole number, such as 5000 or 1e6".to_owned())
}

pub fn positive(text: &str) -> Result<u64, String> {
    count(text)
        .and_then(|count| if count > 0 { Ok(count) } else { Err("expected at least 1".to_owned()) })
}

fn limit(text: &str) -> Result<u64, String> {
    if text == "unlimited" { Ok(u64::MAX) } else { count(text) }
}

fn size(text: &str) -> Result<u64, String> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit: Option<u64> = match text[digits.len()..].to_ascii_lowercase().as_str() {
        "unlimited" if digits.is_empty() => return Ok(u64::MAX),
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        "g" | "gb" | "gib" => Some(1 << 30),
        _ => None,
    };
    let bytes = || count(digits.trim()).ok()?.checked_mul(unit?);
    bytes().ok_or_else(|| "expected bytes, or a whole number with K, M or G after it".to_owned())
}
