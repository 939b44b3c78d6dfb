//! A roll file or a sheet in another dialect. All but its rolls and messages stays as it is.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{converted, with_target};
use crate::base::error::{Error, NamedText, Result};
use crate::base::text::{excerpt, listed};
use crate::engine::Engine;
use crate::message;
use crate::notation::convert::{Converted, Target, unsupported};
use crate::notation::marks::dice_in;
use crate::notation::names::Names;
use crate::notation::read::Mention;
use crate::notation::sense::raising::Known;
use crate::notation::{self, Dialect};
use crate::roll::Roll;
use crate::source::lines::{self, Line};
use crate::source::{Source, SourceKind};

/// The most warnings that are kept.
const WARNINGS: usize = 1000;

struct Sheet<'a> {
    source: &'a Source,
    file: Arc<NamedText>,
    engine: &'a Engine,
    named: &'a HashMap<&'a str, &'a Line>,
    /// The names that its rolls mention.
    mentioned: HashSet<&'a str>,
    target: &'a Target<'a>,
    known: &'a Known<'a>,
}

/// Whether a dialect puts in its variables as text, so that one may hold words or a piece of a roll.
fn splices(dialect: Dialect) -> bool {
    notation::rules(dialect, false).is_some_and(|own| own.references.is_some())
}

/// Its lines are read as a sheet's are, with each name bound to its text, unless that name has a value already.
fn read(source: &Source, engine: &mut Engine) -> Result<Vec<Line>> {
    let alone = lines::read(source.title(), &source.text, engine)?;
    for line in &alone {
        if let Some(name) = line.name.as_ref().filter(|name| !engine.knows(name)) {
            engine.set_text(name, &source.text[line.range.clone()]);
        }
    }
    // In a roll file, a line may use a variable that has its own name.
    let either = |(bound, alone): (Line, Line)| {
        if bound.roll.is_err() && alone.roll.is_ok() { alone } else { bound }
    };
    let bound = lines::read(source.title(), &source.text, engine)?;
    Ok(bound.into_iter().zip(alone).map(either).collect())
}

impl Sheet<'_> {
    fn text(&self, line: &Line) -> &str {
        &self.source.text[line.range.clone()]
    }

    fn place(&self, error: Error, line: &Line) -> Error {
        error.unplaced().at(line.range.clone().into()).within(&self.file)
    }

    fn roll(&self, roll: &Roll, text: &str) -> Result<Converted> {
        // A mention stays one if its line can be put in its place.
        let line_of = |mention: &Mention| {
            let line = self.named.get(&*mention.name)?;
            let roll = line.roll.as_ref().ok().filter(|roll| {
                self.text(line) == &*mention.text
                    && self.source.edits.is_empty()
                    && roll.ast().is_some_and(|ast| ast.comment.is_none())
                    && !roll.text().starts_with('/')
            })?;
            let (_, meant) = roll.senses(self.known, None).ok()?.pop()?;
            (meant.shared.is_empty() && meant.total.applying("math-trunc").is_none())
                .then(|| (mention.span, mention.name.clone(), meant.total))
        };
        let roll = roll.clone().with_edits(&self.source.edits)?;
        let lines: Vec<_> = roll.mentions().iter().filter_map(line_of).collect();
        let mut own = converted(&roll, self.target, &Known { lines: &lines, ..*self.known }, None)?;
        // `d6` and `+2` must still join what comes before them, as in `2@{die}`.
        if splices(self.engine.dialect()) && splices(self.target.dialect) {
            if text.starts_with(['d', 'D']) && own.text.starts_with("1d") {
                own.text.remove(0);
            } else if text.starts_with('+') && !own.text.starts_with(['+', '-']) {
                own.text.insert(0, '+');
            }
        }
        Ok(own)
    }

    fn message(&self, line: &Line) -> Result<Converted> {
        let (context, edits) = (self.engine.context(), &self.source.edits);
        let own = message::convert(self.text(line), context, edits, self.target, self.known)
            .map_err(|error| self.place(error, line))?;
        if own.text.contains('\n') {
            let message = format!("in {}, this would take several lines", self.target.dialect);
            return Err(self.place(unsupported(message), line));
        }
        let warnings = own.warnings.into_iter().map(|warning| self.place(warning, line)).collect();
        Ok(Converted { warnings, ..own })
    }

    /// Whether a line is words or a piece of a roll, which only a dialect that splices can use.
    fn is_text(&self, line: &Line) -> bool {
        let text = self.text(line);
        splices(self.engine.dialect())
            && line.name.is_some()
            && match &line.roll {
                Ok(roll) => roll.variables() == [text] && !self.engine.knows(text),
                Err(error) => error.kind().is_catchable(),
            }
    }

    /// A line's new text, and whether it must become a comment.
    fn line(&self, line: &Line, is_message: bool) -> Result<(Converted, bool)> {
        let text = self.text(line);
        if is_message {
            return Ok((self.message(line)?, false));
        }
        if !self.is_text(line) {
            return Ok((self.roll(line.roll.as_ref().map_err(Error::clone)?, text)?, false));
        }
        // Left as it is, a piece of a roll would mean something else there.
        let is_piece = self.target.dialect != self.engine.dialect()
            && (dice_in(text).is_some()
                || text.starts_with(['/', '!'])
                || text.contains(['<', '>', '=', '[', '{', '@'])
                || line.name.as_deref().is_some_and(|name| self.mentioned.contains(name)));
        let warning = is_piece.then(|| {
            let warning = unsupported("this is no roll by itself, so it is now a comment");
            self.place(warning.with_hint("the lines that mention it have it written in"), line)
        });
        let warnings = warning.into_iter().collect();
        Ok((Converted { text: text.to_owned(), warnings, names: Vec::new() }, is_piece))
    }
}

/// The first fault, which names the lines of the others.
fn first_of(faults: &[Error]) -> Result<()> {
    let Some((first, others)) = faults.split_first() else { return Ok(()) };
    let numbers: Vec<_> =
        others.iter().filter_map(|own| Some(own.position()?.0.to_string())).take(20).collect();
    let more = format!("also at fault: line {}", listed(&numbers, "and"));
    let hint = first.hint().map_or(more.clone(), |hint| format!("{hint}; {more}"));
    Err(if numbers.is_empty() { first.clone() } else { first.clone().with_hint(hint) })
}

pub(super) fn convert(source: &Source, engine: &mut Engine, to: Dialect) -> Result<Converted> {
    let (lines, text) = (read(source, engine)?, &source.text);
    let is_message = |line: &Line| {
        // Without a roll, it may be only the start of a message, such as `/w gm`.
        let own = &text[line.range.clone()];
        line.roll.is_err()
            && Source::roll(own).kind(engine) == SourceKind::Message
            && !engine.compile_message(own).is_ok_and(|own| own.rolls().is_empty())
    };
    let are_messages: Vec<_> = lines.iter().map(is_message).collect();
    let named: HashMap<_, _> =
        lines.iter().filter_map(|line| Some((line.name.as_deref()?, line))).collect();
    let mentions = lines.iter().flat_map(|line| &line.roll).flat_map(Roll::mentions);
    let mentioned = mentions.map(|mention| &*mention.name).collect();
    let (mut all, mut written, mut faults) = (Converted::default(), Vec::new(), Vec::new());
    with_target(engine, to, &|name| named.contains_key(name), |target, known| {
        let sheet = Sheet {
            source,
            file: source.named_text(),
            engine,
            named: &named,
            mentioned,
            target,
            known,
        };
        for (line, is_message) in lines.iter().zip(are_messages) {
            engine.interrupt().check()?;
            match sheet.line(line, is_message) {
                Ok((own, is_comment)) => {
                    written.push((own.text, is_comment));
                    all.warnings.extend(own.warnings);
                    all.warnings.truncate(WARNINGS);
                    all.names.extend(own.names);
                }
                Err(error) => faults.push(error),
            }
        }
        first_of(&faults)
    })?;

    let renamed: HashMap<&str, &str> =
        all.names.iter().map(|(old, new)| (&**old, &**new)).collect();
    let (mut taken, mut copied) = (HashSet::default(), 0);
    for (&old, &new) in &renamed {
        if !taken.insert(new) || (old != new && named.contains_key(new)) {
            let error = unsupported(format!("two names would both be `{}` in {to}", excerpt(new)));
            return Err(error.with_hint("rename one of them"));
        }
    }
    for (line, (own, is_comment)) in lines.iter().zip(written) {
        let name = line.name.as_deref().unwrap_or_default();
        all.text.extend([
            &text[copied..line.start],
            if is_comment { "# " } else { "" },
            renamed.get(name).copied().unwrap_or(name),
            &text[line.start + name.len()..line.range.start],
            &own,
        ]);
        copied = line.range.end;
    }
    all.text += text[copied..].trim_end();
    Ok(all)
}
