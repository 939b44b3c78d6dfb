//! Several scripts that belong together, and the order that they load in.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::examples::{is_definition, verdicts, without_examples};
use super::{Flaw, Source};
use crate::base::error::{Error, NamedText, Result};
use crate::base::text::excerpt;
use crate::engine::Engine;
use crate::programs::{self, tables::has_no_table};
use crate::scheme::reader::read_all;
use crate::scheme::syntax::{Kind, Syntax};

/// Stands for any command, since only reading dice text tells which one it uses.
const COMMANDS: &str = "a command";

/// The scripts and the files of tables of a game, which may be given in any order.
///
/// ```
/// use lambdice::{Engine, Project};
///
/// let project = Project::new([
///     ("game.scm", "(import (house))\n; dice: 4\n(lucky) ; => 5"),
///     ("house.scm", "(define-library (house) (export lucky) (import (scheme base) (lambdice dice))
///                      (begin (define (lucky) (+ 1 (total (roll 1 6))))))"),
/// ]);
/// assert!(project.test(&Engine::new()).iter().all(Result::is_ok));
/// let mut engine = Engine::new();
/// project.load(&mut engine)?;
/// engine.roll("lucky()")?;
/// # Ok::<(), lambdice::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Project {
    /// The files of Markdown and CSV, which need nothing and so load first.
    table_files: Vec<Arc<NamedText>>,
    /// In the order that they load in.
    scripts: Vec<Arc<NamedText>>,
}

/// What one script has for the others, and what it asks of them. The flag says whether loading needs it.
#[derive(Default)]
struct Ties {
    defines: HashMap<String, bool>,
    mentions: HashMap<String, bool>,
}

/// The name that a form defines, and whether that is as a plain value.
fn defined_name(form: &Syntax) -> Option<(&str, bool)> {
    let [head, subject, ..] = form.items()? else { return None };
    let head =
        head.name().filter(|head| head.starts_with("define") && *head != "define-library")?;
    let name = subject.children().first().unwrap_or(subject).name()?;
    Some((name, head == "define" && subject.name().is_some()))
}

impl Ties {
    fn of(text: &str) -> Ties {
        let mut ties = Ties::default();
        for form in read_all(text).unwrap_or_default() {
            let items = form.items().unwrap_or_default();
            let head = items.first().and_then(Syntax::name).unwrap_or_default();
            let defined = defined_name(&form);
            match (head, items.get(1), defined) {
                ("define-library", Some(name), _) => ties.define(&name.to_string(), true),
                (_, _, Some((name, _))) => ties.define(name, head == "define-syntax"),
                _ => {}
            }
            // What a procedure names is looked up only when it is called.
            let runs_now =
                !is_definition(&form) || head == "set!" || matches!(defined, Some((_, true)));
            form.walk().for_each(|part| ties.mention(part, runs_now));
        }
        ties
    }

    fn define(&mut self, name: &str, is_needed: bool) {
        self.defines.insert(name.replace('_', "-"), is_needed);
    }

    fn need(&mut self, name: &str, is_needed: bool) {
        *self.mentions.entry(name.replace('_', "-")).or_default() |= is_needed;
    }

    fn mention(&mut self, part: &Syntax, runs_now: bool) {
        part.name().into_iter().for_each(|name| self.need(name, runs_now));
        let Some([head, rest @ ..]) = part.items() else { return };
        match (head.name(), rest.first().map(|first| &first.kind)) {
            (Some("define-command"), _) => self.define(COMMANDS, false),
            (Some("import"), _) => {
                // A library's name is the innermost list of an import set.
                let is_name = |own: &&Syntax| own.children().iter().all(|w| w.items().is_none());
                let names = rest.iter().flat_map(Syntax::walk).filter(|own| own.items().is_some());
                names.filter(is_name).for_each(|name| self.need(&name.to_string(), true));
            }
            (Some("roll" | "run-command"), Some(Kind::String(text))) => {
                let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
                words.chain([COMMANDS]).for_each(|word| self.need(word, runs_now));
            }
            _ => {}
        }
    }
}

/// The places of scripts, each after those that it mentions. In a circle, what loading needs goes first.
fn load_order(all: &[Ties]) -> Vec<usize> {
    let mut homes = HashMap::<&str, Vec<(usize, bool)>>::default();
    for (at, ties) in all.iter().enumerate() {
        for (name, &is_needed) in &ties.defines {
            homes.entry(name).or_default().push((at, is_needed));
        }
    }
    // For each script, how many it still needs and how many it still mentions; and who waits for it.
    let (mut waits, mut users) = (vec![(0, 0); all.len()], vec![HashSet::default(); all.len()]);
    for (at, ties) in all.iter().enumerate() {
        let is_foreign = |name: &str| name == COMMANDS || !ties.defines.contains_key(name);
        for (name, &runs_now) in ties.mentions.iter().filter(|(name, _)| is_foreign(name)) {
            for &(home, is_needed) in homes.get(&**name).into_iter().flatten() {
                let is_needed = is_needed || runs_now;
                if home != at && users[home].insert((at, is_needed)) {
                    waits[at] = (waits[at].0 + usize::from(is_needed), waits[at].1 + 1);
                }
            }
        }
    }
    let rank = |(needs, mentions): (usize, usize), at: usize| (needs > 0, mentions > 0, at);
    let mut left: BTreeSet<_> = waits.iter().zip(0..).map(|(&own, at)| rank(own, at)).collect();
    let next = || {
        let (.., done) = left.pop_first()?;
        for &(at, is_needed) in &users[done] {
            if left.remove(&rank(waits[at], at)) {
                waits[at] = (waits[at].0 - usize::from(is_needed), waits[at].1 - 1);
                left.insert(rank(waits[at], at));
            }
        }
        Some(done)
    };
    std::iter::from_fn(next).collect()
}

fn name(script: &NamedText) -> &str {
    script.name.as_deref().unwrap_or_default()
}

impl Project {
    /// Of the name and the text of each script. Scripts that do not depend on each other keep this order.
    pub fn new<'a>(scripts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Project {
        let named = |(name, text)| NamedText::new(Some(name), text);
        let has_tables = |file: &Arc<NamedText>| programs::table_file(name(file)).is_some();
        let (table_files, scripts): (Vec<_>, Vec<_>) =
            scripts.into_iter().map(named).partition(has_tables);
        if scripts.len() < 2 {
            return Project { table_files, scripts };
        }
        let ties: Vec<_> = scripts.iter().map(|script| Ties::of(&script.text)).collect();
        let scripts = load_order(&ties).into_iter().map(|at| scripts[at].clone()).collect();
        Project { table_files, scripts }
    }

    /// A warning for each procedure or macro that two scripts define differently, since the later one replaces the other.
    pub fn warnings(&self) -> Vec<Error> {
        let (mut seen, mut warnings) = (HashMap::<String, (&str, String)>::default(), Vec::new());
        for script in self.scripts.iter().filter(|_| self.scripts.len() > 1) {
            for form in read_all(&script.text).unwrap_or_default() {
                let Some((own, false)) = defined_name(&form) else { continue };
                let text = form.to_string();
                let old = seen.insert(own.to_owned(), (name(script), text.clone()));
                if let Some((other, _)) = old.filter(|old| old.0 != name(script) && old.1 != text) {
                    let error = Error::value(format!(
                        "`{}` replaces the one in {other}",
                        excerpt(own)
                    ))
                    .with_hint(
                        "scripts share their names, so rename one, or keep it inside a library",
                    );
                    warnings.push(error.at(form.span).within(script));
                }
            }
        }
        warnings
    }

    /// Loads each script after those that it uses. An example that gives its own dice, or expects an error, is not run.
    /// A file of Markdown or CSV that has no table is passed over, unless the project has nothing else.
    pub fn load(&self, engine: &mut Engine) -> Result<()> {
        self.load_tables(engine)?;
        let mut printed = String::new();
        let loaded = self.scripts.iter().try_for_each(|script| {
            let loaded = engine.load(name(script), &without_examples(script));
            printed += &engine.take_output();
            loaded.map(drop)
        });
        engine.set_output(printed);
        loaded
    }

    fn load_tables(&self, engine: &mut Engine) -> Result<()> {
        let mut has_any = !self.scripts.is_empty();
        for file in &self.table_files {
            has_any |= engine.load_tables(file)?;
        }
        match &self.table_files[..] {
            [only] if !has_any => Err(has_no_table(name(only))),
            [_, ..] if !has_any => Err(has_no_table("the project")),
            _ => Ok(()),
        }
    }

    /// The verdict on each example in the scripts' comments, and the error of each script that cannot be loaded.
    /// A script's examples run in a fork of the engine that has all of the scripts.
    pub fn test(&self, engine: &Engine) -> Vec<Result<()>> {
        let mut whole = engine.fork();
        whole.set_seed(0);
        if let Err(error) = self.load_tables(&mut whole) {
            return vec![Err(error)];
        }
        let load = |script: &Arc<NamedText>| whole.load(name(script), &without_examples(script));
        let loaded: Vec<_> = self.scripts.iter().map(load).collect();
        let test = |(script, loaded): (_, Result<_>)| verdicts(script, loaded.err(), &whole);
        self.scripts.iter().zip(loaded).flat_map(test).collect()
    }

    /// What checks these scripts, and other sources that use them, without running any.
    pub fn checker(&self, engine: &Engine) -> Checker {
        let (alone, mut together) = (engine.fork(), engine.fork());
        let mut clashing = HashSet::default();
        // A file that cannot be loaded has that said of it when it is checked.
        let is_plain = |file: &&Arc<NamedText>| matches!(together.load_tables(file), Ok(false));
        let plain =
            self.table_files.iter().filter(is_plain).map(|file| name(file).to_owned()).collect();
        for script in &self.scripts {
            if !together.assume(name(script), &without_examples(script)) {
                clashing.insert(name(script).to_owned());
            }
        }
        Checker { alone, together, clashing, plain }
    }
}

/// [Checks](Source::check) sources that may use what a [`Project`] defines.
#[derive(Debug)]
pub struct Checker {
    alone: Engine,
    together: Engine,
    /// The scripts that have a fault beside the others, even if they have none alone.
    clashing: HashSet<String>,
    /// The files of Markdown and CSV that have no table.
    plain: HashSet<String>,
}

impl Checker {
    /// Whether a file of the project is Markdown or CSV with no random table in it, as a README is.
    pub fn has_no_table(&self, name: &str) -> bool {
        self.plain.contains(name)
    }

    /// Everything that is wrong with a source. One that is sound by itself need not be part of the project.
    pub fn check(&mut self, source: &Source) -> Vec<Flaw> {
        let name = source.name.as_deref().unwrap_or_default();
        if programs::table_file(name).is_some()
            && !self.plain.contains(name)
            && let Some(flaws) = source.check_loaded_tables(&self.together)
        {
            return flaws;
        }
        if !self.clashing.contains(name) && source.check(&mut self.alone).is_empty() {
            return Vec::new();
        }
        source.check(&mut self.together)
    }
}
