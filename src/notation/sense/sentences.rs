//! The sense of a roll in English: one sentence, or numbered steps where one roll feeds another.

use super::pool::{Dice, Faces, Pool, Reading, Source, Step, Test};
use super::words::{action, operation, picked, relation};
use super::{Is, Meant, Sense, is_comparison};
use crate::base::text::{listed, printable};
use crate::notation::ast::{Pick, Verb};
use crate::notation::game_commands::template_of;

const SIZES: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen \
    seventeen eighteen nineteen twenty";

/// The most clauses in one sentence.
const CLAUSES: usize = 7;

/// Gives the help that a script has for one of its functions or commands.
pub(crate) type HelpOf<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
pub(crate) struct Explainer<'a> {
    help: Option<HelpOf<'a>>,
    sentences: Vec<String>,
    /// The number of the step for each roll that is shared.
    shared: Vec<usize>,
    /// Whether the words are for a message, which has no steps to point to.
    is_brief: bool,
}

pub(crate) fn explain(meant: &Meant, help: HelpOf<'_>) -> String {
    let mut own = Explainer { help: Some(help), ..Explainer::default() };
    for roll in &meant.shared {
        let number = own.step(roll);
        own.shared.push(number);
    }
    own.step(&meant.total);
    let numbered =
        own.sentences.iter().zip(1..).map(|(sentence, number)| format!("{number}. {sentence}"));
    if own.sentences.len() == 1 {
        own.sentences.concat()
    } else {
        numbered.collect::<Vec<_>>().join("\n")
    }
}

/// Some commands as a sentence.
fn sentence(clauses: &[String]) -> String {
    let text = match clauses {
        [most @ .., last] if most.len() > 1 || most.iter().any(|own| own.contains(" and ")) => {
            format!("{}, and {last}", most.join(", "))
        }
        _ => listed(clauses, "and"),
    };
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

impl Explainer<'_> {
    pub fn briefly() -> Explainer<'static> {
        Explainer { is_brief: true, ..Explainer::default() }
    }

    /// Makes some clauses a step, and gives the words for its result.
    fn finish(&mut self, clauses: &[String]) -> String {
        self.sentences.push(sentence(clauses));
        format!("the result of step {}", self.sentences.len())
    }

    fn step(&mut self, sense: &Sense) -> usize {
        let clauses = self.clauses(sense);
        self.finish(&clauses);
        self.sentences.len()
    }

    /// The words for a value, if it is simple enough to need no step of its own.
    fn phrase(&self, sense: &Sense) -> Option<String> {
        Some(match &sense.is {
            Is::Number(n) => n.to_decimal(),
            Is::Variable(own) => match own.default.as_ref().filter(|_| own.value.is_none()) {
                Some(default) => format!(
                    "the answer to \"{}\" (by default {})",
                    printable(&own.name),
                    self.phrase(default)?
                ),
                None => printable(&own.name).into_owned(),
            },
            Is::Line(name, _) => printable(name).into_owned(),
            Is::Labelled(label, inner) => format!("{} ({})", self.phrase(inner)?, printable(label)),
            Is::Read(Reading::Total | Reading::Dice, pool) if pool.steps.is_empty() => match &pool
                .source
            {
                Source::Dice(dice) => {
                    self.dice(dice, &mut |own| self.phrase(own).filter(|_| !own.draws))?
                }
                Source::Shared(roll, None) => {
                    format!("the dice of step {}", self.shared.get(*roll)?)
                }
                Source::Shared(roll, Some(part)) => {
                    format!("what step {} kept of its roll {}", self.shared.get(*roll)?, part + 1)
                }
                _ => return None,
            },
            Is::Apply("-", only) => format!("minus {}", self.phrase(&only[0])?),
            Is::Apply("math-random", _) => "a fraction at random".to_owned(),
            Is::Truth(is_true) => is_true.to_string(),
            Is::Text(text) => format!("\"{}\"", printable(text)),
            Is::Option(name, value) => format!("{} for {name}", self.phrase(value)?),
            Is::Die => "its face".to_owned(),
            Is::Shared(roll) => format!("the result of step {}", self.shared.get(*roll)?),
            _ => return None,
        })
    }

    fn noun(&mut self, sense: &Sense) -> String {
        self.phrase(sense).unwrap_or_else(|| match &sense.is {
            Is::Option(name, value) => format!("{} for {name}", self.noun(value)),
            // What depends on the die at hand cannot be a step.
            Is::Apply(name, operands) if sense.walk().iter().any(|own| own.is == Is::Die) => {
                self.formula(sense, name, operands)
            }
            Is::Labelled(_, inner) if sense.walk().iter().any(|own| own.is == Is::Die) => {
                self.noun(inner)
            }
            _ if self.is_brief => "a number that is worked out".to_owned(),
            _ => format!("the result of step {}", self.step(sense)),
        })
    }

    pub fn nouns(&mut self, all: &[Sense]) -> String {
        listed(&all.iter().map(|own| self.noun(own)).collect::<Vec<_>>(), "and")
    }

    fn formula(&mut self, whole: &Sense, name: &str, operands: &[Sense]) -> String {
        match (name, operands) {
            ("if", [test, yes, no]) => {
                format!("{} if {}, or else {}", self.noun(yes), self.condition(test), self.noun(no))
            }
            (_, [_, _]) if is_comparison(name) || name.ends_with("nonzero") => {
                format!("(1 if {})", self.condition(whole))
            }
            ("+", _) => format!(
                "({})",
                operands
                    .iter()
                    .map(|own| self.noun(own))
                    .collect::<Vec<_>>()
                    .join(" plus ")
                    .replace("plus minus", "minus")
            ),
            _ => format!(
                "({}: {})",
                self.nouns(&operands[..1]),
                operation(name, &self.nouns(&operands[1..]))
            ),
        }
    }

    fn condition(&mut self, test: &Sense) -> String {
        match &test.is {
            Is::Apply(name, all) if is_comparison(name) => {
                format!("{} is {} {}", self.noun(&all[0]), relation(name), self.noun(&all[1]))
            }
            Is::Apply(name @ ("both-nonzero" | "either-nonzero"), all) => {
                let mut part = |own: &Sense| match &own.is {
                    Is::Apply(other, _) if other.ends_with("nonzero") && other != name => {
                        format!("({})", self.condition(own))
                    }
                    _ => self.condition(own),
                };
                format!(
                    "{} {} {}",
                    part(&all[0]),
                    if *name == "both-nonzero" { "and" } else { "or" },
                    part(&all[1])
                )
            }
            _ => format!("{} is not 0", self.noun(test)),
        }
    }

    fn dice(&self, dice: &Dice, noun: &mut dyn FnMut(&Sense) -> Option<String>) -> Option<String> {
        let (is_written, is_one) =
            (matches!(dice.count.is, Is::Number(_)), dice.count.as_int() == Some(1));
        let (count, word) = (noun(&dice.count)?, if is_one && is_written { "die" } else { "dice" });
        let kind = match &dice.faces {
            Faces::Size(size, _) => match (&size.is, size.as_int()) {
                (Is::Number(_), Some(n @ 1..=20)) => {
                    format!("{}-sided {word}", SIZES.split(' ').nth(n as usize - 1)?)
                }
                (Is::Number(_), Some(100)) => format!("hundred-sided {word}"),
                (Is::Number(n), _) => format!("{}-sided {word}", n.to_decimal()),
                _ => format!("{word} with as many sides as {}", noun(size)?),
            },
            _ if dice.is_fate() => format!("Fate {word} (-1, 0 or 1)"),
            Faces::Listed(faces) => format!(
                "{word} with the faces {}",
                listed(&faces.iter().map(noun).collect::<Option<Vec<_>>>()?, "and")
            ),
            Faces::Rolled(roll) => format!("{word} (each is {}, rolled anew)", noun(roll)?),
        };
        Some(if is_written {
            format!("{count} {kind}")
        } else {
            format!("as many {kind} as {count}")
        })
    }

    fn tests(&mut self, tests: &[Test]) -> String {
        let amounts: Vec<_> =
            tests.iter().map(|test| test.amount.as_ref().map(|own| self.noun(own))).collect();
        if tests.iter().all(|test| test.pick == Pick::Equal && test.amount.is_some()) {
            return picked(
                Pick::Equal,
                Some(&listed(&amounts.into_iter().flatten().collect::<Vec<_>>(), "or")),
            );
        }
        let each: Vec<_> = tests
            .iter()
            .zip(&amounts)
            .map(|(test, amount)| picked(test.pick, amount.as_deref()))
            .collect();
        listed(&each, "and")
    }

    /// What a step of a pool does.
    pub fn change(&mut self, step: &Step) -> String {
        let amounts: Vec<_> = step.tests.iter().filter_map(|test| test.amount.clone()).collect();
        let words = match step.verb {
            Verb::KeepPlaces | Verb::Minimum | Verb::Maximum => {
                action(step.verb, "", &self.nouns(&amounts))
            }
            verb => action(verb, &self.tests(&step.tests), ""),
        };
        match (&step.cap, step.is_special, step.verb) {
            (Some(cap), ..) => format!("{words} (at most {} times in all)", self.noun(cap)),
            (_, true, Verb::Keep) => format!("{words} (which fails if there are fewer)"),
            (_, true, Verb::Drop) => format!("{words} if there are so many"),
            (_, true, _) => format!("{words} (new dice too)"),
            _ => words,
        }
    }

    /// What makes a number of a pool, unless that is just its total.
    pub fn reading(&mut self, reading: &Reading) -> Vec<String> {
        vec![match reading {
            Reading::Total | Reading::Dice => return Vec::new(),
            Reading::Count(hits, misses) => {
                let sides = [(Verb::Success, hits), (Verb::Failure, misses)]
                    .into_iter()
                    .filter(|(_, tests)| !tests.is_empty());
                return sides.map(|(verb, tests)| action(verb, &self.tests(tests), "")).collect();
            }
            Reading::Each(worth) => match &worth.is {
                Is::Apply(name, _) if is_comparison(name) => {
                    format!("count each die for which {}", self.condition(worth))
                }
                _ => format!("count each die as {}", self.noun(worth)),
            },
            Reading::Matches(size, tests) => {
                let among = if tests.is_empty() {
                    String::new()
                } else {
                    format!(" among {}", self.tests(tests))
                };
                format!(
                    "{} ({} or more to a set){among}",
                    action(Verb::CountMatches, "", ""),
                    self.noun(size)
                )
            }
            Reading::Places(places) => {
                format!("add up the dice at places {} from the lowest", self.nouns(places))
            }
            Reading::Table => "add up the rows of the table that they pick".to_owned(),
        }]
    }

    /// The command that a pool starts with.
    pub fn source(&mut self, pool: &Pool) -> Vec<String> {
        vec![match &pool.source {
            Source::Dice(dice) => {
                let words = Explainer::default().dice(dice, &mut |own| Some(self.noun(own)));
                format!("roll {}", words.unwrap_or_default())
            }
            Source::Members(all) if all.is_empty() => "take no numbers".to_owned(),
            Source::Members(all) => {
                let each: Vec<_> = all
                    .iter()
                    .map(|own| (self.noun(own), own.draws && self.phrase(own).is_some()))
                    .collect();
                // "The total of a die and 10" would read as a sum.
                let is_unclear = each.len() > 1 && each.iter().any(|(_, is_dice)| *is_dice);
                let each: Vec<_> = each
                    .into_iter()
                    .map(
                        |(noun, is_dice)| {
                            if is_dice { format!("the total of {noun}") } else { noun }
                        },
                    )
                    .collect();
                format!(
                    "take {}{}",
                    listed(&each, "and"),
                    if is_unclear { " as separate numbers" } else { "" }
                )
            }
            Source::Joined(all) => format!("put together {}", self.nouns(all)),
            Source::Call(call) => return self.clauses(call),
            Source::Shared(..) => {
                format!("take {}", self.noun(&pool.with_steps(&[]).read(Reading::Dice, pool.at.0)))
            }
        }]
    }

    /// Goes on from some clauses with a command about more operands. If those need steps, the clauses so far are one first.
    fn then(&mut self, mut clauses: Vec<String>, name: &str, operands: &[Sense]) -> Vec<String> {
        let is_simple = operands.iter().all(|own| self.phrase(own).is_some());
        let is_bare = matches!(&clauses[..], [only] if only.starts_with("take "));
        if clauses.len() >= CLAUSES || !(is_simple || is_bare) {
            clauses = vec![format!("take {}", self.finish(&clauses))];
        }
        clauses.push(operation(name, &self.nouns(operands)));
        clauses
    }

    fn clauses(&mut self, sense: &Sense) -> Vec<String> {
        match (&sense.is, self.phrase(sense)) {
            (Is::Read(reading, pool), _) => {
                let mut clauses = self.source(pool);
                clauses.extend(pool.steps.iter().map(|step| self.change(step)));
                clauses.extend(self.reading(reading));
                if matches!(pool.source, Source::Members(_)) {
                    clauses[1..].iter_mut().for_each(|own| *own = own.replacen("dice", "those", 1));
                }
                clauses
            }
            (_, Some(phrase))
                if matches!(sense.bare().is, Is::Read(..)) && !matches!(sense.is, Is::Line(..)) =>
            {
                vec![format!("roll {phrase}")]
            }
            (_, Some(phrase)) => vec![format!("take {phrase}")],
            (Is::Labelled(label, inner), _) => {
                [self.clauses(inner), vec![format!("label it {}", printable(label))]].concat()
            }
            (Is::Variable(own), _) => {
                let default = own.default.as_ref().map(|own| self.noun(own)).unwrap_or_default();
                vec![format!(
                    "take the answer to \"{}\" (by default {default})",
                    printable(&own.name)
                )]
            }
            (Is::Field(name, whole), _) => {
                [self.clauses(whole), vec![format!("take its {name}")]].concat()
            }
            (Is::Call(name, arguments), _) => vec![self.call(name, arguments)],
            (Is::Apply("if", all), _) => {
                vec![format!(
                    "if {}, take {}; otherwise take {}",
                    self.condition(&all[0]),
                    self.noun(&all[1]),
                    self.noun(&all[2])
                )]
            }
            (Is::Apply(name, _), _) if name.ends_with("nonzero") => {
                vec![format!("give 1 if {} (or else 0)", self.condition(sense))]
            }
            (Is::Apply(name, all), _) => {
                let clauses = self.clauses(&all[0]);
                match *name {
                    "+" | "*" => all[1..].iter().fold(clauses, |clauses, own| {
                        match own.unsigned().filter(|_| *name == "+") {
                            Some(inner) => self.then(clauses, "-", &[inner]),
                            None => self.then(clauses, name, std::slice::from_ref(own)),
                        }
                    }),
                    "min" | "max" => all[1..]
                        .chunks(1)
                        .fold(clauses, |clauses, own| self.then(clauses, name, own)),
                    _ => self.then(clauses, name, &all[1..]),
                }
            }
            _ => Vec::new(),
        }
    }

    fn call(&mut self, name: &str, arguments: &[Sense]) -> String {
        let help = self.help.and_then(|help| help(template_of(name).unwrap_or(name)));
        let help = help.map(|text| {
            format!(
                " ({})",
                printable(text.lines().next().unwrap_or_default().trim_end_matches('.'))
            )
        });
        let (what, given) = match (template_of(name), arguments) {
            (Some(template), _) => (format!("use the command {}", printable(template)), arguments),
            (_, [table, others @ ..]) if name == "table" => {
                (format!("roll on the table {}", self.noun(table)), others)
            }
            _ => (format!("call {name}"), arguments),
        };
        let given =
            if given.is_empty() { String::new() } else { format!(" with {}", self.nouns(given)) };
        what + &given + &help.unwrap_or_default()
    }
}
