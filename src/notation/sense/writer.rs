//! Writing the sense of a roll as notation. This has what the dialects share, and each has a [`Writing`] for the rest.
//!
//! What a dialect has no words for is tried again as its [equivalent](super::equivalents).

use std::sync::Arc;

use super::bounds::Mode;
use super::pool::{Dice, Faces, Pool, Reading, Source, Step};
use super::sentences::Explainer;
use super::{Is, Meant, Sense, Variable, equivalents, is_comparison, words};
use crate::base::error::{Error, ErrorKind, Span};
use crate::base::limits::deeper;
use crate::base::text::excerpt;
use crate::notation::ast::{Pick, Verb};
use crate::notation::game_commands::template_of;
use crate::notation::lex::words::{dotted_length, is_dice};
use crate::notation::lowering::meaning::{Quantities, Total};
use crate::notation::repeats::repeat;
use crate::notation::rules::Rules;

/// The most senses that are written for one roll, equivalents included.
const BUDGET: usize = 50_000;

/// A dialect's own part of writing.
pub(crate) struct Writing {
    /// How it writes a variable, if it can have that name.
    pub variable: fn(&str) -> Option<String>,
    /// Its own way to write a procedure, before the usual one is tried.
    pub apply: fn(&mut Writer<'_>, &Sense, &'static str, &[Sense]) -> Option<Written>,
    pub read: fn(&mut Writer<'_>, &Reading, &Pool) -> Written,
    /// What opens a label, if it has labels.
    pub label: Option<&'static str>,
    /// Whether it can mark crits and sort dice.
    pub shows: bool,
    /// Whether a variable's name would run on into a `-`.
    pub spaces_after_variables: bool,
}

/// How tightly a text holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Level {
    Loose,
    Comparison,
    Sum,
    Product,
    Signed,
    Power,
    Labelled,
    Dice,
    Atom,
}

pub(crate) struct Text(pub String, pub Level);

pub(crate) enum Fault {
    /// The dialect has no words for this very thing, so an equivalent may do.
    Lacks(Error),
    Final(Error),
}

pub(crate) type Written<T = Text> = Result<T, Fault>;

pub(crate) struct Writer<'a> {
    pub rules: &'static Rules,
    writing: &'static Writing,
    /// Whether `+` and `-` have spaces around them, and whether the other operators have.
    is_spaced: [bool; 2],
    /// Whether a variable is a line of the sheet being converted, so that it can take another name.
    is_line: &'a dyn Fn(&str) -> bool,
    pub warnings: Vec<Error>,
    /// Each variable that has been written, and its name there.
    pub names: Vec<(Arc<str>, Arc<str>)>,
    spent: usize,
}

/// A name that can stand by itself in a dialect.
pub(crate) fn bare_name(rules: &Rules, name: &str) -> Option<String> {
    let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && dotted_length(name) == name.len();
    let is_truth = ["true", "false"].iter().any(|own| own.eq_ignore_ascii_case(name));
    (is_word && !is_truth && !is_dice(&rules.lexicon, name)).then(|| name.to_owned())
}

/// The usual word for keeping or dropping from one end, such as `kh`.
pub(crate) fn rank_word(verb: Verb, pick: Pick) -> &'static str {
    match (verb, pick) {
        (Verb::Keep, Pick::Highest) => "kh",
        (Verb::Keep, _) => "kl",
        (_, Pick::Highest) => "dh",
        _ => "dl",
    }
}

impl<'a> Writer<'a> {
    pub fn new(
        (rules, writing): (&'static Rules, &'static Writing),
        is_spaced: [bool; 2],
        is_line: &'a dyn Fn(&str) -> bool,
    ) -> Writer<'a> {
        Writer {
            rules,
            writing,
            is_spaced,
            is_line,
            warnings: Vec::new(),
            names: Vec::new(),
            spent: 0,
        }
    }

    /// The text of a whole roll.
    pub fn roll(&mut self, meant: &Meant) -> Result<String, Error> {
        let mut total = &meant.total;
        self.is_spaced[0] |= self.writing.spaces_after_variables
            && total.walk().iter().any(|own| matches!(own.is, Is::Variable(_) | Is::Line(..)));
        let written = match (meant.shared.first(), &self.rules.meaning.total) {
            (Some(shared), _) => Err(self.lacks("use the same dice twice", shared.span)),
            (_, Total::Exact) => self.write(total),
            (_, kind) => {
                let cut = total.applying("math-trunc").filter(|_| *kind == Total::Truncated);
                total = cut.map_or(total, |inner| &inner[0]);
                match total.sure().is_whole || cut.is_some() {
                    true => self.write(total),
                    false => Err(self.fraction(total)),
                }
            }
        };
        written.map(|text| text.0).map_err(|(Fault::Lacks(error) | Fault::Final(error))| error)
    }

    /// The fault of a value that can have a fraction, at the part that makes it.
    pub fn fraction(&self, mut sense: &Sense) -> Fault {
        while let Some(inner) = sense
            .is
            .children()
            .into_iter()
            .find(|own| !own.sure().is_whole && own.span != Span::NONE)
        {
            sense = inner;
        }
        Fault::Final(
            self.refusal("keep the fraction that this can have", sense.span)
                .with_hint("round it first, as with floor(…)"),
        )
    }

    fn refusal(&self, command: &str, span: Span) -> Error {
        Error::new(
            ErrorKind::Unsupported,
            format!("{} has no way to {command}", self.rules.lexicon.name),
        )
        .at(span)
    }

    pub fn lacks(&self, command: &str, span: Span) -> Fault {
        Fault::Lacks(self.refusal(command, span))
    }

    /// A fault that no equivalent can mend.
    pub fn never(&self, command: &str, span: Span) -> Fault {
        Fault::Final(self.refusal(command, span))
    }

    /// The fault of a step, with a reason that starts with a space if there is one.
    pub fn lacks_step(&self, step: &Step, reason: &str) -> Fault {
        self.lacks(&(Explainer::briefly().change(step) + reason), step.at.0)
    }

    pub fn lacks_reading(&self, reading: &Reading, pool: &Pool) -> Fault {
        let last = pool.steps.last().map_or(pool.at.0, |step| step.at.0);
        self.lacks(&Explainer::briefly().reading(reading).join(" and "), pool.at.0.to(last))
    }

    pub fn lacks_source(&self, pool: &Pool) -> Fault {
        let chooses = if pool.dice().is_some() { "" } else { ", and choose among those" };
        self.lacks(&(Explainer::briefly().source(pool).concat() + chooses), pool.at.0)
    }

    pub fn lacks_procedure(&self, sense: &Sense, name: &str, operands: &[Sense]) -> Fault {
        let command = match name {
            "if" => "choose between these two".to_owned(),
            "math-random" => "draw a fraction at random".to_owned(),
            "math-trunc" => {
                let error = self.refusal(
                    "drop the fraction of a total that can be above or below 0",
                    sense.span,
                );
                return Fault::Lacks(error.with_hint("round it one way first, as with floor(…)"));
            }
            "floor-mod" | "truncate-mod" => "give this remainder the same sign".to_owned(),
            _ => words::operation(
                name,
                &Explainer::briefly().nouns(operands.get(1..).unwrap_or_default()),
            ),
        };
        self.lacks(&command, sense.span)
    }

    pub fn warn(&mut self, message: String, span: Span) {
        if self.warnings.len() < 100 && self.warnings.iter().all(|own| own.message() != message) {
            self.warnings.push(Error::new(ErrorKind::Unsupported, message).at(span));
        }
    }

    pub fn write(&mut self, sense: &Sense) -> Written {
        self.spent += 1;
        if self.spent > BUDGET {
            return Err(Fault::Final(Error::limit("this roll would be too long in that dialect")));
        }
        let own = match deeper(|| self.directly(sense)) {
            Err(Fault::Lacks(error)) => error.at(sense.span),
            other => return other,
        };
        let Some(equivalent) = equivalents::of(sense) else { return Err(Fault::Final(own)) };
        let is_within = |inner: &Error| {
            let is_operand = |child: &Sense| {
                inner.span().is_some_and(|span| child.span.range().contains(&span.start))
            };
            inner.kind() == ErrorKind::Limit || sense.is.children().into_iter().any(is_operand)
        };
        let written = self.write(&equivalent).map_err(|fault| match fault {
            Fault::Final(inner)
                if is_within(&inner)
                    && matches!(
                        sense.is,
                        Is::Apply(..) | Is::Read(_, Pool { source: Source::Members(_), .. })
                    ) =>
            {
                Fault::Final(inner)
            }
            _ => Fault::Final(own),
        })?;
        if let Is::Read(_, pool) = &sense.is
            && let Some(step) =
                pool.steps.iter().find(|step| matches!(step.verb, Verb::Compound | Verb::Penetrate))
        {
            let message = format!(
                "{} shows these dice otherwise, though their total is the same",
                self.rules.lexicon.name
            );
            self.warn(message, step.at.0);
        }
        Ok(written)
    }

    /// A sense as an operand, in parentheses unless it holds together at this level.
    pub fn at(&mut self, sense: &Sense, level: Level) -> Written<String> {
        let Text(text, own) = self.write(sense)?;
        Ok(if own < level { format!("({text})") } else { text })
    }

    /// Whole rolls between commas.
    pub fn list(&mut self, all: &[Sense]) -> Written<String> {
        Ok(all
            .iter()
            .map(|own| self.at(own, Level::Loose))
            .collect::<Written<Vec<_>>>()?
            .join(", "))
    }

    pub fn operator(&self, symbol: &str) -> String {
        if self.is_spaced[usize::from(!matches!(symbol, "+" | "-"))] {
            format!(" {symbol} ")
        } else {
            symbol.to_owned()
        }
    }

    /// Operands between an operator that groups to the left.
    pub fn infix(&mut self, operands: &[Sense], symbol: &str, levels: [Level; 2]) -> Written {
        let mut text = self.at(&operands[0], levels[0])?;
        for operand in &operands[1..] {
            let right = self.at(operand, levels[1])?;
            // `%{` would start the name of an ability.
            text += &if right.starts_with('{') && symbol == "%" {
                " % ".to_owned()
            } else {
                self.operator(symbol)
            };
            text += &right;
        }
        Ok(Text(text, levels[0]))
    }

    /// The digits of a number that is not negative, if it is one.
    pub fn digits(sense: &Sense) -> Option<String> {
        let Is::Number(n) = &sense.is else { return None };
        Some(n.to_decimal()).filter(|text| !text.contains(['-', '/']) && n.is_exact())
    }

    /// A count, a size or an amount: its digits, or in parentheses.
    pub fn quantity(&mut self, sense: &Sense) -> Written<String> {
        Writer::digits(sense).map_or_else(|| Ok(format!("({})", self.at(sense, Level::Loose)?)), Ok)
    }

    /// What to write for the count of some dice and for any size, so that they mean here what they did.
    pub fn count_and_size(&self, dice: &Dice, span: Span) -> Written<(Sense, Option<Sense>)> {
        let quantities = &self.rules.meaning.quantities;
        let (rounds, forgives) =
            (*quantities != Quantities::Strict, *quantities == Quantities::Forgiving);
        let unrounded = |own: &Sense| match own.applying("round-half-up") {
            Some([inner]) if rounds => Ok(inner.clone()),
            _ if rounds && !own.bounds(Mode::Usual).is_whole => {
                Err(self.lacks("fail where a count or a size has a fraction", span))
            }
            _ => Ok(own.clone()),
        };
        let count = match dice.count.applying("max") {
            Some([zero, inner] | [inner, zero]) if forgives && zero.as_int() == Some(0) => inner,
            _ if forgives && !dice.count.bounds(Mode::Usual).is_natural() => {
                return Err(self.lacks("fail where a count is negative", span));
            }
            _ => &dice.count,
        };
        if let Faces::Size(size, may_be_none) = &dice.faces
            && *may_be_none != forgives
            && !size.bounds(Mode::Usual).is_never_zero()
        {
            return Err(self.lacks(
                if forgives {
                    "fail where a die has no sides"
                } else {
                    "roll a die that has no sides"
                },
                span,
            ));
        }
        Ok((unrounded(count)?, dice.size().map(unrounded).transpose()?))
    }

    /// The text of dice with a size, or Fate dice, whose count and size are in parentheses unless they are digits.
    pub fn dice(&mut self, pool: &Pool) -> Written<String> {
        let dice = pool
            .dice()
            .filter(|own| own.size().is_some() || own.is_fate())
            .ok_or_else(|| self.lacks_source(pool))?;
        let (count, size) = self.count_and_size(dice, pool.at.0)?;
        Ok(format!(
            "{}d{}",
            self.quantity(&count)?,
            size.map_or(Ok("F".to_owned()), |own| self.quantity(&own))?
        ))
    }

    fn directly(&mut self, sense: &Sense) -> Written {
        let (writing, name) = (self.writing, self.rules.lexicon.name);
        Ok(match &sense.is {
            Is::Number(n) => {
                if let Some(own) = (writing.apply)(self, sense, "", &[]) {
                    return own;
                }
                let text = n.to_decimal();
                let level = if text.contains('/') {
                    Level::Product
                } else if text.starts_with('-') {
                    Level::Signed
                } else {
                    Level::Atom
                };
                n.is_exact()
                    .then_some(Text(text, level))
                    .ok_or_else(|| self.never("write an inexact number", sense.span))?
            }
            Is::Variable(own) => self.variable(own, sense.span)?,
            Is::Line(line, inner) => {
                // Its warnings are on its own line.
                let (warnings, Text(_, level)) = (self.warnings.len(), self.write(inner)?);
                self.warnings.truncate(warnings);
                let is_spliced = self.rules.references.is_some();
                Text(
                    self.name(line, sense.span)?,
                    if !is_spliced {
                        Level::Dice
                    } else if level < Level::Dice {
                        level
                    } else {
                        Level::Dice
                    },
                )
            }
            Is::Labelled(label, inner) => match writing.label {
                Some(opening) => Text(
                    format!("{}{opening}{label}]", self.at(inner, Level::Labelled)?),
                    Level::Labelled,
                ),
                None => {
                    self.warn(
                        format!("{name} has no labels, so `{}` is left out", excerpt(label)),
                        sense.span,
                    );
                    self.write(inner)?
                }
            },
            Is::Apply(procedure, operands) => {
                match (writing.apply)(self, sense, procedure, operands) {
                    Some(own) => own?,
                    None => self.procedure(sense, procedure, operands)?,
                }
            }
            Is::Read(reading, pool)
                if !writing.shows && pool.steps.iter().any(Step::only_shows) =>
            {
                let (shown, kept): (Vec<_>, Vec<_>) =
                    pool.steps.iter().cloned().partition(Step::only_shows);
                for step in shown {
                    let command = Explainer::briefly().change(&step);
                    self.warn(
                        format!("{name} has no way to {command}, so that is left out"),
                        step.at.0,
                    );
                }
                self.write(&pool.with_steps(&kept).read(reading.clone(), sense.span))?
            }
            Is::Read(reading, pool) => (writing.read)(self, reading, pool)?,
            _ if !self.rules.lexicon.names => return Err(self.never("call a script", sense.span)),
            Is::Call(function, arguments) => match template_of(function) {
                Some(template) => self.command(template, arguments, sense.span)?,
                None => {
                    let each = arguments.iter().map(|own| self.argument(own));
                    Text(
                        format!("{function}({})", each.collect::<Written<Vec<_>>>()?.join(", ")),
                        Level::Atom,
                    )
                }
            },
            Is::Field(field, whole) => {
                Text(format!("{}.{field}", self.at(whole, Level::Atom)?), Level::Atom)
            }
            Is::Truth(is_true) => Text(is_true.to_string(), Level::Atom),
            Is::Text(text) => Text(
                if text.contains('"') { format!("'{text}'") } else { format!("\"{text}\"") },
                Level::Atom,
            ),
            Is::Option(option, value) => {
                Text(format!("{option}={}", self.argument(value)?), Level::Loose)
            }
            Is::Die | Is::Shared(_) => {
                return Err(self.never("use the same dice twice", sense.span));
            }
        })
    }

    /// Dice that are written by themselves reach a script as a pool, so a total must be told apart from those.
    fn argument(&mut self, sense: &Sense) -> Written<String> {
        let text = self.at(sense, Level::Loose)?;
        let is_total = matches!(&sense.bare().is, Is::Read(reading, pool) if *reading != Reading::Dice && !matches!(pool.source, Source::Members(_)));
        Ok(if is_total {
            format!("{}{}0", self.at(sense, Level::Sum)?, self.operator("+"))
        } else {
            text
        })
    }

    fn command(&mut self, template: &str, holes: &[Sense], span: Span) -> Written {
        if !self.rules.lexicon.game_commands {
            return Err(self.never("use a game's command", span));
        }
        let mut pieces = template.trim().split(['{', '}']).step_by(2);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (at, (hole, after)) in holes.iter().zip(pieces).enumerate() {
            let follows_hole = at > 0 && text.ends_with(|c: char| c.is_ascii_digit() || c == ')');
            text += &match hole.unsigned() {
                _ if text.ends_with('(') && after.starts_with(')') => {
                    self.at(hole, Level::Loose)?
                }
                Some(size) if follows_hole => {
                    format!("-{}", self.quantity(&size)?)
                }
                _ => format!("{}{}", if follows_hole { "+" } else { "" }, self.quantity(hole)?),
            };
            text += after;
        }
        Ok(Text(text, Level::Loose))
    }

    /// How a variable is written, under another name if it cannot have its own.
    fn name(&mut self, name: &Arc<str>, span: Span) -> Written<String> {
        let (spell, dialect) = (self.writing.variable, self.rules.lexicon.name);
        let plain: String =
            name.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let plain = plain.trim_matches('_').to_owned();
        let spellings = [name.to_string(), plain.clone(), format!("_{plain}")];
        let found = spellings.into_iter().find_map(|own| Some((spell(&own)?, Arc::from(own))));
        let is_free = |(_, new): &(String, Arc<str>)| {
            self.names.iter().all(|(old, taken)| old == name || taken != new)
        };
        let (text, new) = found
            .filter(is_free)
            .ok_or_else(|| self.never(&format!("name the variable `{}`", excerpt(name)), span))?;
        if new != *name {
            self.warn(
                format!(
                    "{dialect} has no name like `{}`, so it is now `{}`",
                    excerpt(name),
                    excerpt(&new)
                ),
                span,
            );
        }
        if !self.names.iter().any(|(old, _)| old == name) {
            self.names.push((name.clone(), new));
        }
        Ok(text)
    }

    fn variable(&mut self, own: &Variable, span: Span) -> Written {
        let (dialect, name) = (self.rules.lexicon.name, excerpt(&own.name));
        let has_queries = self.rules.has_macros();
        match (&own.value, &own.default) {
            _ if repeat(&own.name).is_some() => Err(self.never("repeat an earlier roll", span)),
            (_, Some(default)) if has_queries => {
                Ok(Text(format!("?{{{}|{}}}", own.name, self.quantity(default)?), Level::Atom))
            }
            (Some(value), _)
                if (self.writing.variable)(&own.name).is_none() && !(self.is_line)(&own.name) =>
            {
                self.warn(
                    format!("{dialect} has no name like `{name}`, so its value is written in"),
                    span,
                );
                self.write(&Sense::new(Is::Number(value.clone()), span))
            }
            _ => Ok(Text(self.name(&own.name, span)?, Level::Atom)),
        }
    }

    /// An operator or a function as most dialects write it.
    fn procedure(&mut self, sense: &Sense, name: &str, operands: &[Sense]) -> Written {
        let product = [Level::Product, Level::Signed];
        match name {
            "+" => {
                let mut text = self.at(&operands[0], Level::Sum)?;
                for term in &operands[1..] {
                    text += &match term.unsigned() {
                        Some(size) => self.operator("-") + &self.at(&size, Level::Product)?,
                        None => self.operator("+") + &self.at(term, Level::Sum)?,
                    };
                }
                Ok(Text(text, Level::Sum))
            }
            "-" => Ok(Text(format!("-{}", self.at(&operands[0], Level::Labelled)?), Level::Signed)),
            "*" | "/" => self.infix(operands, name, product),
            _ if name == self.rules.meaning.modulo => self.infix(operands, "%", product),
            _ if is_comparison(name) && self.rules.lexicon.hints.compares => {
                let Text(text, _) =
                    self.infix(operands, if name == "=" { "==" } else { name }, [Level::Sum; 2])?;
                Ok(Text(text, Level::Comparison))
            }
            _ => match self.rules.meaning.function_for(name) {
                Some(function) => {
                    Ok(Text(format!("{}({})", function.name, self.list(operands)?), Level::Atom))
                }
                None => Err(self.lacks_procedure(sense, name, operands)),
            },
        }
    }
}
