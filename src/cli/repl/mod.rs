//! `lambdice repl`: a prompt for dice text, Scheme and a few commands.
//!
//! An error or Ctrl-C ends only the entry that it happened in; definitions and variables stay.

mod language;
mod lines;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lambdice::internal::{Detail, is_unfinished};
use lambdice::report::Question;
use lambdice::{
    Audience, Dialect, Engine, Error, ErrorKind, Export, OddsOptions, Query, Roll, Source,
    SourceKind, printable,
};

use crate::input::FILE_BYTES;
use crate::options::{self, Draws, Setup, Variables};
use crate::output::Console;
use crate::problem::{self, Failure, Result, cannot};
use crate::{games, odds, terminal};
use lines::{Lines, Typed};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    draws: Draws,
    #[command(flatten)]
    setup: Setup,
}

struct Prompt {
    engine: Engine,
    console: Console,
    lines: Lines,
    vars: Variables,
    budget: OddsOptions,
    lenient: bool,
    /// In AnyDice, the entries so far that had no output. Each new one runs after them.
    program: String,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(options::generous())?;
    args.draws.apply(&mut engine);
    let console = Console::attach(&mut engine);
    args.setup.load(&mut engine)?;
    console.fresh_line()?;

    let waiting = Arc::new(AtomicBool::new(false));
    let (idle, interrupt) = (waiting.clone(), engine.interrupt());
    // The line editor sees Ctrl-C as a key. While we wait on a pipe there is nothing to stop but the process.
    ctrlc::set_handler(move || {
        if idle.load(Ordering::Relaxed) { std::process::exit(130) } else { interrupt.interrupt() }
    })
    .map_err(|error| cannot("listen for", "Ctrl-C", &error))?;

    let (vars, budget) = (args.setup.variables()?, args.setup.budget());
    let mut prompt = Prompt {
        engine,
        console,
        lines: Lines::open(waiting)?,
        vars,
        budget,
        lenient: args.setup.lenient,
        program: String::new(),
    };
    if prompt.lines.is_interactive() {
        let version = env!("CARGO_PKG_VERSION");
        prompt.console.line(&format!(
            "lambdice {version}. Type a roll such as 2d6+3, or Scheme, or `help`, or `quit`."
        ))?;
    }
    prompt.converse()?;
    args.draws.finish(&mut prompt.engine)
}

impl Prompt {
    fn converse(&mut self) -> Result<()> {
        loop {
            let result = match self.lines.read(&format!("{}> ", self.engine.dialect()))? {
                Typed::Line(line)
                    if matches!(line.trim().trim_start_matches(':'), "quit" | "exit") =>
                {
                    return Ok(());
                }
                Typed::Line(line) => self.enter(line),
                Typed::Unreadable(error) => Err(error.into()),
                Typed::Cancelled => Ok(()),
                Typed::End => return Ok(()),
            };
            self.console.fresh_line()?;
            match result {
                Err(Failure::Errors(errors)) => errors.iter().for_each(problem::report),
                other => other?,
            }
        }
    }

    fn enter(&mut self, line: String) -> Result<()> {
        let text = line.trim();
        if text.is_empty() || text == "#" || text.starts_with("# ") {
            return Ok(());
        }
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let command = match word.strip_prefix(':').unwrap_or(word) {
            "help" | "?" => Prompt::help,
            "dialect" => Prompt::dialect,
            "scheme" => Prompt::show_scheme,
            "convert" => Prompt::convert,
            "explain" => Prompt::explain,
            "message" => Prompt::message,
            "odds" => Prompt::odds,
            "set" if !rest.trim_start().starts_with('"') => Prompt::set,
            "load" => Prompt::load,
            "seed" => Prompt::seed,
            _ if self.is_scheme(text) => return self.evaluate(line),
            _ if self.engine.dialect() == Dialect::AnyDice => return self.go_on_with_program(line),
            _ => {
                self.lines.remember(text);
                return self.roll(text);
            }
        };
        self.lines.remember(text);
        command(self, rest.trim())
    }

    fn is_scheme(&mut self, text: &str) -> bool {
        // Lenient mode would make a roll of anything.
        self.engine.set_lenient(false);
        let scheme = language::is_scheme(&mut self.engine, text);
        self.engine.set_lenient(self.lenient);
        scheme
    }

    /// An entry with as many more lines as it takes, unless it is cancelled. `is_open` sees the last line and the whole.
    fn whole_entry(
        &mut self,
        mut source: String,
        mut is_open: impl FnMut(&str, &str) -> bool,
    ) -> Result<Option<String>> {
        let prompt = format!("{:>1$} ", "...", self.engine.dialect().name().len() + 1);
        let mut last = 0;
        while source.len() <= FILE_BYTES && is_open(&source[last..], &source) {
            match self.lines.read(&prompt)? {
                Typed::Line(line) => {
                    last = source.len() + 1;
                    source.extend(["\n", &line]);
                }
                Typed::Unreadable(error) => return Err(error.into()),
                Typed::Cancelled => return Ok(None),
                // Evaluating it says what is still open.
                Typed::End => break,
            }
        }
        self.lines.remember(&source);
        Ok(Some(source))
    }

    /// The program so far with one more entry, which is an output if it is a bare expression.
    fn program_with(&mut self, entry: &str) -> String {
        if self.program.is_empty() || self.engine.dialect() != Dialect::AnyDice {
            return entry.to_owned();
        }
        let is_bare = self.engine.compile(&format!("output ({entry})")).is_ok();
        format!("{}{}{entry}", self.program, if is_bare { "output " } else { "" })
    }

    fn go_on_with_program(&mut self, line: String) -> Result<()> {
        let mut open = 0;
        let is_open = |line: &str, _: &str| {
            open += line.matches('{').count() as isize - line.matches('}').count() as isize;
            open > 0
        };
        let Some(entry) = self.whole_entry(line, is_open)? else { return Ok(()) };
        let program = self.program_with(&entry);
        let outputs = self.engine.outputs("<program>", &program)?;
        if outputs.is_empty() {
            self.program = program + "\n";
        }
        let mut rolls = outputs.iter().map(|output| (Some(output.name()), output.roll()));
        rolls.try_for_each(|(name, roll)| show_roll(&mut self.engine, &self.console, name, roll))
    }

    fn evaluate(&mut self, line: String) -> Result<()> {
        let mut nesting = language::Nesting::default();
        let is_open = |line: &str, source: &str| {
            nesting.read(line);
            nesting.is_open() || is_unfinished(source)
        };
        let Some(source) = self.whole_entry(line, is_open)? else { return Ok(()) };
        let value = self.engine.eval(&source)?;
        Ok(self.console.value(&value)?)
    }

    fn roll(&mut self, text: &str) -> Result<()> {
        self.answered(text, |this| {
            let source = Source::roll(text);
            if source.kind(&mut this.engine) == SourceKind::Message {
                return this.show_message(text);
            }
            source.open(&mut this.engine, |engine, rolls| {
                rolls
                    .iter()
                    .try_for_each(|(name, roll)| show_roll(engine, &this.console, name, roll))
            })
        })
    }

    fn message(&mut self, text: &str) -> Result<()> {
        let text = required(text, "message I hit [[1d20+5]]")?;
        self.answered(text, |this| this.show_message(text))
    }

    fn show_message(&mut self, text: &str) -> Result<()> {
        let message = self.engine.message(text)?;
        problem::warn(message.warnings());
        Ok(self.console.line(&message.render_for(&Audience::Nobody, terminal::style(), None))?)
    }

    /// Asks the open queries of `text` and does `work`, unless one is cancelled. The answers hold for that alone.
    fn answered(&mut self, text: &str, work: impl FnOnce(&mut Prompt) -> Result<()>) -> Result<()> {
        let result = self.ask_all(text).and_then(|go_on| if go_on { work(self) } else { Ok(()) });
        self.vars.bind(&mut self.engine)?;
        result
    }

    fn ask_all(&mut self, text: &str) -> Result<bool> {
        let mut asked = Vec::new();
        // An answer may bring more queries.
        while let Some(query) = (self.engine.queries(text)?.into_iter()).find(|query| {
            !query.is_answered() && !asked.iter().any(|prompt| prompt == query.prompt())
        }) {
            asked.push(query.prompt().to_owned());
            match self.lines.ask(&question(&query))? {
                Typed::Line(answer) if !answer.trim().is_empty() => {
                    let answer = answer.trim();
                    let chosen =
                        query.choices().find(|(label, _)| label.eq_ignore_ascii_case(answer));
                    self.engine.set_text(query.prompt(), chosen.map_or(answer, |(_, value)| value));
                }
                // The roll falls back on the default, or says that there is none.
                Typed::Line(_) | Typed::End => {}
                Typed::Unreadable(error) => return Err(error.into()),
                Typed::Cancelled => return Ok(false),
            }
        }
        Ok(true)
    }

    fn help(&mut self, topic: &str) -> Result<()> {
        let dialect = match topic.parse() {
            _ if topic.is_empty() => self.engine.dialect(),
            Ok(dialect) => dialect,
            Err(_) => return Ok(self.console.line(&games::help(&self.engine, topic)?)?),
        };
        self.console.line(match dialect {
            Dialect::D20 => include_str!("guides/d20.txt"),
            Dialect::Pcgen => include_str!("guides/pcgen.txt"),
            Dialect::Isometry => include_str!("guides/isometry.txt"),
            Dialect::Roll20 => include_str!("guides/roll20.txt"),
            Dialect::Foundry => include_str!("guides/foundry.txt"),
            Dialect::AnyDice => include_str!("guides/anydice.txt"),
            _ => include_str!("guides/scheme.txt"),
        })?;
        if topic.is_empty() {
            let (guide, dialects, games) =
                (include_str!("guides/prompt.txt"), options::dialects(), options::games());
            self.console.line(&format!("\n{guide}\nDialects: {dialects}\nGames: {games}"))?;
        }
        Ok(())
    }

    fn dialect(&mut self, name: &str) -> Result<()> {
        if name.is_empty() {
            let (own, all) = (self.engine.dialect(), options::dialects());
            return Ok(self.console.line(&format!("{own} (of {all})"))?);
        }
        self.engine.set_dialect(name.parse()?);
        Ok(())
    }

    fn show_scheme(&mut self, text: &str) -> Result<()> {
        let source = Source::roll(&self.program_with(required(text, "scheme 4d6kh3")?));
        let written = source.export(&mut self.engine, &Export::new())?;
        self.show_text(written)
    }

    fn convert(&mut self, text: &str) -> Result<()> {
        let words: Vec<_> = text.split_whitespace().collect();
        let (to, roll) = match words[..] {
            [_, .., mark @ ("to" | "--to"), to] if to.parse::<Dialect>().is_ok() => {
                (to, text.rsplit_once(mark).unwrap_or_default().0)
            }
            _ => {
                text.trim_start_matches("--to ").split_once(char::is_whitespace).unwrap_or_default()
            }
        };
        if roll.trim().is_empty() {
            let error = Error::new(ErrorKind::Syntax, "this command needs a dialect and a roll");
            return Err(error.with_hint("try `convert foundry 3d6e6`").into());
        }
        let source = Source::roll(&self.program_with(roll.trim()));
        let written = source.convert(&mut self.engine, to.parse()?)?;
        self.show_text(written)
    }

    fn explain(&mut self, text: &str) -> Result<()> {
        let source = Source::roll(&self.program_with(required(text, "explain 4d6kh3")?));
        let written = source.explain(&mut self.engine)?;
        self.show_text(written)
    }

    fn show_text(&self, (text, warnings): (String, Vec<Error>)) -> Result<()> {
        problem::warn(&warnings);
        Ok(self.console.line(&terminal::passable(&text))?)
    }

    fn odds(&mut self, text: &str) -> Result<()> {
        let (text, dialect) = (required(text, "odds 2d6")?, self.engine.dialect());
        if self.is_scheme(text) {
            self.engine.set_dialect(Dialect::Scheme);
        }
        let text = &self.program_with(text);
        let shown = self.answered(text, |this| {
            let solve =
                |progress| Question::roll(text).solve(&mut this.engine, &this.budget, progress);
            let report = terminal::with_progress("solving", solve)?;
            let page = report.view(odds::terminal_view(true))?;
            problem::warn(page.warnings());
            Ok(this.console.line(&page.text())?)
        });
        self.engine.set_dialect(dialect);
        shown
    }

    fn set(&mut self, binding: &str) -> Result<()> {
        if binding.is_empty() {
            for (name, value) in &self.vars.given {
                self.console.line(&format!("{} = {}", printable(name), printable(value)))?;
            }
            return Ok(());
        }
        let (name, value) =
            options::variable(binding).map_err(|why| Error::new(ErrorKind::Syntax, why))?;
        self.engine.set_text(&name, &value);
        self.vars.given.retain(|(other, _)| *other != name);
        self.vars.given.push((name, value));
        Ok(())
    }

    fn load(&mut self, name: &str) -> Result<()> {
        // Standard input is the prompt's own.
        let name = required(if name == "-" { "" } else { name }, "load dnd5e")?;
        Ok(options::load(&mut self.engine, Path::new(name))?)
    }

    fn seed(&mut self, seed: &str) -> Result<()> {
        let seed = options::count(required(seed, "seed 7")?)
            .map_err(|why| Error::new(ErrorKind::Syntax, why))?;
        self.engine.set_seed(seed);
        Ok(())
    }
}

fn show_roll(
    engine: &mut Engine,
    console: &Console,
    name: Option<&str>,
    roll: &Roll,
) -> Result<()> {
    let outcome = engine.roll(roll)?;
    problem::warn(outcome.warnings());
    Ok(console.line(&Detail { style: terminal::style(), ..Detail::PLAIN }.line(&outcome, name))?)
}

/// "Bonus [0]: ", or with a dropdown's labels "Mode (Normal, Advantage) [Normal]: ".
fn question(query: &Query) -> String {
    let labels: Vec<_> = query.choices().map(|(label, _)| label).collect();
    let offer = match (labels.first(), query.default()) {
        (Some(first), _) => format!(" ({}) [{first}]", labels.join(", ")),
        (None, Some(default)) => format!(" [{default}]"),
        (None, None) => String::new(),
    };
    printable(&format!("{}{offer}: ", query.prompt())).into_owned()
}

fn required<'a>(argument: &'a str, example: &str) -> Result<&'a str, Error> {
    if argument.is_empty() {
        return Err(Error::new(ErrorKind::Syntax, "this command needs something after it")
            .with_hint(format!("try `{example}`")));
    }
    Ok(argument)
}
