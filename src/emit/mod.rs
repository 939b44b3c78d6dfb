//! Rolls as `.scm` files, for this interpreter or for any other Scheme.

mod derived;
mod flow;
mod header;
mod names;
mod parts;
mod portable;
mod pretty;
mod prune;
mod standalone;
mod tables;
mod types;
mod unexpand;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use self::pretty::pretty;
use crate::base::error::{Error, NamedText, Result, Span};
use crate::base::limits::{FILE_DEPTH, too_deep};
use crate::base::text::printable;
use crate::language::games::import_game;
use crate::roll::{Body, Roll, scheme_name};
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;

/// Writes rolls as Scheme source.
///
/// ```
/// let roll = lambdice::Engine::new().compile("4d6kh3 + 2")?;
/// assert_eq!(lambdice::Export::new().roll(&roll)?, "(+ (total (keep-top 3 (roll 4 6))) 2)\n");
/// # Ok::<(), lambdice::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Export {
    standalone: bool,
    program: bool,
    seed: Option<u64>,
    variables: BTreeMap<String, Value>,
    scripts: Arc<Vec<Script>>,
    /// Why an engine could not give its scripts, which only standalone output needs.
    fault: Option<Error>,
}

#[derive(Clone, Debug)]
pub(crate) enum Script {
    Text(Arc<NamedText>),
    Game(String),
}

impl Script {
    pub fn text(name: Option<&str>, source: &str) -> Script {
        Script::Text(NamedText::new(name, source))
    }

    pub fn name(&self) -> Option<&str> {
        if let Script::Text(source) = self { source.name.as_deref() } else { None }
    }

    pub fn source(&self) -> Result<Arc<NamedText>> {
        match self {
            Script::Text(source) => Ok(source.clone()),
            Script::Game(name) => Ok(NamedText::new(None, &import_game(name)?)),
        }
    }

    pub fn size(&self) -> usize {
        64 + if let Script::Text(source) = self { source.text.len() } else { 0 }
    }
}

/// What a file holds for one roll.
struct Item<'a> {
    roll: &'a Roll,
    /// The name of its procedure, if it is one.
    name: Option<String>,
    /// The name that is printed before its total.
    title: Option<String>,
}

impl Item<'_> {
    /// The roll's comment, as a line of Scheme's.
    fn comment(&self) -> String {
        let comment = self.roll.ast().and_then(|ast| ast.comment.as_ref());
        comment.map_or(String::new(), |comment| format!(";; {}\n", printable(comment)))
    }
}

impl Export {
    /// An export of short calls into lambdice's stdlib.
    pub fn new() -> Export {
        Export::default()
    }

    pub(crate) fn of_engine(
        scripts: Result<Arc<Vec<Script>>>,
        variables: BTreeMap<String, Value>,
    ) -> Export {
        let fault = scripts.as_ref().err().cloned();
        Export { scripts: scripts.unwrap_or_default(), fault, variables, ..Export::new() }
    }

    /// Writes portable R7RS that needs no lambdice, with the definitions that it reaches.
    #[must_use]
    pub fn standalone(self, standalone: bool) -> Export {
        Export { standalone, ..self }
    }

    /// Makes standalone output of named rolls a program that prints each, in place of procedures to include.
    #[must_use]
    pub fn program(self, program: bool) -> Export {
        Export { program, ..self }
    }

    /// Makes standalone output roll what [`Engine::set_seed`](crate::Engine::set_seed) gives.
    #[must_use]
    pub fn seed(self, seed: u64) -> Export {
        Export { seed: Some(seed), ..self }
    }

    pub(crate) fn is_standalone(&self) -> bool {
        self.standalone
    }

    /// The same, with one more script after the others.
    pub(crate) fn with_script(&self, name: &str, source: &str) -> Export {
        let mut export = self.clone();
        Arc::make_mut(&mut export.scripts).push(Script::text(Some(name), source));
        export
    }

    /// Definitions, with a blank line between them.
    pub(crate) fn forms<'a>(forms: impl Iterator<Item = &'a Syntax>) -> String {
        forms.map(|form| pretty(form, 0) + "\n").collect::<Vec<_>>().join("\n")
    }

    /// One roll: an expression, or if standalone a program that prints its total.
    pub fn roll(&self, roll: &Roll) -> Result<String> {
        self.write(&[Item { roll, name: None, title: None }], true)
    }

    /// Several rolls. Each that has a name becomes a procedure whose parameters are its variables, with hyphens
    /// for the spaces in its name. Standalone output is then for a program to include, and says which imports that needs.
    pub(crate) fn named(&self, rolls: &[(Option<&str>, &Roll)]) -> Result<String> {
        let mut taken: foldhash::HashSet<String> =
            rolls.iter().filter_map(|(name, _)| name.map(str::to_owned)).collect();
        let mut spell = |name: &str| {
            let words: Vec<_> = name.split_whitespace().collect();
            Some(words.join("-"))
                .filter(|spelt| taken.insert(spelt.clone()))
                .unwrap_or_else(|| name.to_owned())
        };
        let item = |&(name, roll): &(Option<&str>, _)| match self.standalone && self.program {
            true => Item { roll, name: None, title: name.map(str::to_owned) },
            false => Item { roll, name: name.map(&mut spell), title: None },
        };
        let items: Vec<_> = rolls.iter().map(item).collect();
        self.write(&items, items.iter().all(|item| item.name.is_none()))
    }

    fn write(&self, items: &[Item<'_>], is_program: bool) -> Result<String> {
        // A procedure takes each answer as a parameter, so for reading it any number will do.
        let answered = |item: &Item<'_>| {
            let is_number = |value: &&Value| self.standalone && value.as_f64().is_some();
            item.roll.answered(|prompt| match item.name {
                Some(_) => Some("1".to_owned()),
                None => self.variables.get(prompt).filter(is_number).map(Value::to_string),
            })
        };
        let rolls = items.iter().map(answered).collect::<Result<Vec<_>>>()?;
        let answered = |(item, roll): (&Item<'_>, _)| Item {
            roll,
            name: item.name.clone(),
            title: item.title.clone(),
        };
        let items: &Vec<_> = &items.iter().zip(&rolls).map(answered).collect();
        if self.standalone {
            self.fault.clone().map_or(Ok(()), Err)?;
            return standalone::write(self, items, is_program);
        }
        let mut out = String::new();
        for item in items {
            let mut forms = match item.roll.body() {
                Body::Dice(ast) => {
                    vec![item.roll.lowered(ast, item.name.is_some())?]
                }
                Body::Program(program) => program.forms.clone(),
            };
            if let Some(name) = &item.name {
                let names = [name.as_str()].into_iter().chain(item.roll.variables());
                let header = names.map(|name| Syntax::symbol(&scheme_name(name)));
                let opening = [Syntax::symbol("define"), Syntax::list(header, Span::NONE)];
                forms = vec![Syntax::list(opening.into_iter().chain(forms), Span::NONE)];
            }
            out.push_str(if out.is_empty() { "" } else { "\n" });
            out.push_str(&item.comment());
            for form in forms {
                if usize::from(form.depth) > FILE_DEPTH {
                    return Err(too_deep(FILE_DEPTH));
                }
                let _ = writeln!(out, "{}", pretty(&form, 0));
            }
        }
        Ok(out)
    }
}
