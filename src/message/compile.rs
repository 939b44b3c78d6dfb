//! Compiling a message: its variables put in, its rolls read, and its words kept as text.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::content::{Content, Piece, Placed};
use super::repeats::joined;
use crate::base::error::{Error, NamedText, Result};
use crate::notation::layout::{self, Layout, layout};
use crate::notation::names::{Lookup, MESSAGE_ROOM};
use crate::notation::repeats::repeat;
use crate::notation::splice::{Role, Spliced, splice};
use crate::notation::{self, Audience, Query, ReadOptions, warnings};
use crate::roll::{Context, Origin, Roll, unused_answers};

/// A chat message or macro with its rolls compiled. It keeps the texts and answers that its variables held.
#[derive(Clone, Debug)]
pub struct Message {
    pub(super) lines: Arc<[Content]>,
    pub(super) placed: Vec<Placed>,
    /// The same rolls, each with those that it repeats.
    rolls: OnceLock<Vec<Roll>>,
    warnings: Vec<Error>,
}

/// A message with the variables of its words put in, if its dialect does that.
fn spliced(text: &str, context: Context<'_>, lookup: &mut Lookup<'_>) -> Result<Option<Spliced>> {
    let rules = notation::rules(context.reading.dialect, context.reading.markers);
    match rules.and_then(|rules| rules.references.as_ref()).filter(|own| own.has_macros) {
        Some(references) => splice(text, references, lookup, true).map(Some),
        None => lookup.spend(text.len()).map(|()| None),
    }
    .map_err(|error| error.within(&NamedText::new(None, text)))
}

/// The queries of a message or a roll, in order.
pub(crate) fn queries(text: &str, context: Context<'_>) -> Result<Vec<Query>> {
    let spliced = spliced(text, context, &mut Lookup::new(context.names, MESSAGE_ROOM))?;
    Ok(spliced.map_or_else(Vec::new, |spliced| spliced.queries))
}

/// The variables that a text mentions, for when it cannot be read until they are given: those that hold no text, and those that do.
pub(crate) fn mentioned_variables(text: &str, context: Context<'_>) -> (Vec<String>, Vec<String>) {
    let rules = notation::rules(context.reading.dialect, context.reading.markers);
    let mut lookup = Lookup::new(context.names, MESSAGE_ROOM);
    let references = rules.and_then(|rules| rules.references.as_ref());
    let spliced =
        references.and_then(|references| splice(text, references, &mut lookup, true).ok());
    let plain = spliced.iter().flat_map(Spliced::variables).map(str::to_owned).collect();
    (plain, lookup.assumed.with_text().map(str::to_owned).collect())
}

pub(super) struct Compiler<'a> {
    context: Context<'a>,
    lookup: Lookup<'a>,
    /// The names that its rolls looked up for themselves, such as those of tables.
    looked_up: Vec<String>,
    source: Arc<NamedText>,
    pub spliced: Option<Arc<Spliced>>,
    /// The text with its variables put in.
    pub text: &'a str,
    pub placed: Vec<Placed>,
    pub warnings: Vec<Error>,
}

impl Compiler<'_> {
    pub fn place(&self, error: Error) -> Error {
        if let Some(spliced) = &self.spliced { spliced.locate(error) } else { error }
            .within(&self.source)
    }

    /// The numbers of the inline rolls that a line has so far.
    fn results_of(&self, line: usize) -> Range<usize> {
        let so_far =
            &self.placed[..self.placed.partition_point(|own| own.roll.line() <= Some(line))];
        match so_far.last() {
            Some(last) if last.roll.line() == Some(line) => last.line_start..last.results.end,
            last => last.map_or(0..0, |last| last.results.end..last.results.end),
        }
    }

    /// Adds a roll, on a line that has this audience.
    fn roll(&mut self, slot: &layout::Slot, audience: &Audience) -> Result<()> {
        let comments = self.context.reading.comments || !slot.is_inline || self.spliced.is_some();
        let context =
            Context { reading: ReadOptions { comments, ..self.context.reading }, ..self.context };
        let (text, range) = (&self.text[slot.range.clone()], slot.range.clone());
        let (source, spliced) = (self.source.clone(), self.spliced.clone());
        let label = slot.label.clone().map(|label| &self.text[label]);
        let origin = Some(Origin { source, start: range.start, spliced });
        let roll = if notation::rules(context.reading.dialect, context.reading.markers).is_none() {
            Roll::new(text, context, origin)
        } else {
            let mut reader = context.reader();
            let parts =
                self.spliced.as_ref().map(|own| own.parts(range.clone()).collect::<Vec<_>>());
            let read = reader.read_in_message(text, parts.as_deref(), label);
            self.looked_up.extend(reader.lookup.seen().into_iter().map(str::to_owned));
            let more = reader.lookup.spent.saturating_sub(text.len());
            self.lookup.spend(more).and_then(|()| Roll::of_read(text, read, None, context, origin))
        };
        let roll = roll.map_err(|error| {
            if error.text().is_none() { self.place(error.at(range.clone().into())) } else { error }
        })?;
        let (earlier, mut audience) =
            (self.results_of(slot.line), roll.audience().or(audience).clone());
        for (name, (index, _)) in
            roll.variables().into_iter().filter_map(|name| Some((name, repeat(name)?)))
        {
            if index >= earlier.len() {
                let message = format!("`{name}` is no earlier roll of this line");
                return Err(self.place(Error::syntax(message, range)));
            }
            // What is worked out from a secret is as secret.
            let repeated =
                self.placed.partition_point(|own| own.results.end <= earlier.start + index);
            let own = self.placed[repeated].roll.audience();
            if !audience.may_see(own) {
                audience = if own.may_see(&audience) { own.clone() } else { Audience::Nobody };
            }
        }
        let count =
            roll.ast().map_or(0, |ast| ast.inline_rolls().count()) + usize::from(slot.is_inline);
        self.warnings.extend_from_slice(roll.warnings());
        // Of an inline roll only the total is shown, so any number that it left out would go unseen.
        if let Some(ast) = roll.ast().filter(|_| roll.warnings().is_empty())
            && text.get(ast.comment_span.range()).is_some_and(|comment| {
                let is_digit = |c: char| c.is_ascii_digit();
                match (slot.is_inline, comment.starts_with(['#', '\\'])) {
                    (true, true) => warnings::has_arithmetic(comment),
                    (true, false) => comment.contains(is_digit),
                    (false, true) => false,
                    (false, false) => {
                        warnings::has_arithmetic(comment) && comment.ends_with(is_digit)
                    }
                }
            })
        {
            let comment = slot.range.start + ast.comment_span.start as usize..slot.range.end;
            let warning = Error::syntax("this is a comment, and no part of the roll", comment);
            self.warnings.push(self.place(warning.with_hint("join terms with +, -, * or /")));
        }
        self.placed.push(Placed {
            roll: roll.sent(slot.line, audience, label),
            is_inline: slot.is_inline,
            line_start: earlier.start,
            results: earlier.end..earlier.end + count,
        });
        Ok(())
    }

    /// Words, in which a query without an answer is blank.
    fn words(&mut self, range: Range<usize>) -> Result<String> {
        let (mut words, mut copied) = (String::new(), range.start);
        for (span, part) in
            self.spliced.clone().iter().flat_map(|spliced| spliced.parts(range.clone()))
        {
            let place = range.start + span.start as usize..range.start + span.end as usize;
            let error = || self.place(warnings::missing(part).at(place.clone().into()));
            match part.role {
                Role::Missing => return Err(error()),
                Role::Unanswered => {
                    self.warnings.push(error());
                    words.push_str(&self.text[copied..place.start]);
                    copied = place.end;
                }
                _ => {}
            }
        }
        Ok((words + &self.text[copied..range.end]).replace('\t', " "))
    }

    /// The pieces of a line that has these inline rolls.
    fn pieces(&mut self, pieces: Vec<layout::Piece>, results: &Range<usize>) -> Result<Vec<Piece>> {
        let mut joined = Vec::new();
        for piece in pieces {
            let piece = match piece {
                layout::Piece::Text(range) => Piece::Text(self.words(range)?),
                layout::Piece::Roll(roll) if self.placed[roll].is_inline => {
                    Piece::Result(self.placed[roll].results.end - 1)
                }
                layout::Piece::Roll(roll) => Piece::Breakdown(roll),
                layout::Piece::Label(range) => {
                    Piece::Text(format!(" [{}]", self.words(range)?.trim()))
                }
                layout::Piece::Repeat(index, _) if index < results.len() => {
                    Piece::Result(results.start + index)
                }
                layout::Piece::Repeat(index, range) => {
                    let error = Error::syntax(
                        format!("this line has no inline roll number {index}"),
                        range,
                    );
                    let hint = "inline rolls are counted from 0 in each line";
                    return Err(self.place(error.with_hint(hint)));
                }
            };
            // Text is escaped as one, so that no mark can be made of two halves.
            match (joined.last_mut(), piece) {
                (Some(Piece::Text(before)), Piece::Text(text)) => before.push_str(&text),
                (_, piece) => joined.push(piece),
            }
        }
        if let Some(Piece::Text(text)) = joined.first_mut() {
            *text = text.trim_start().to_owned();
        }
        if let Some(Piece::Text(text)) = joined.last_mut() {
            text.truncate(text.trim_end().len());
        }
        joined.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(joined)
    }

    fn line(&mut self, index: usize, line: layout::Line) -> Result<Content> {
        let (text, results) = (self.text, self.results_of(index));
        let pieces = self.pieces(line.pieces, &results)?;
        self.pieces(line.unshown, &results)?;
        // A later field replaces an earlier one of the same key.
        let mut fields = IndexMap::<_, _, foldhash::fast::RandomState>::default();
        for [key, value] in line.fields {
            fields.insert(self.pieces(key, &results)?, self.pieces(value, &results)?);
        }
        let template = line.template.map(|range| self.words(range));
        let command_roll = pieces.iter().find_map(|piece| {
            if let Piece::Breakdown(roll) = piece { Some(&self.placed[*roll].roll) } else { None }
        });
        Ok(Content {
            audience: command_roll.map_or(line.audience, |roll| roll.audience().clone()),
            command: line.command.map(|range| text[range].to_lowercase().into()),
            pieces,
            fields: fields.into_iter().map(Into::into).collect(),
            template: template.transpose()?.map(|name| name.trim().into()),
        })
    }
}

/// Finds the lines of a message and compiles its rolls, and then has `finish` go on from there.
pub(super) fn with_rolls<T>(
    text: &str,
    context: Context<'_>,
    finish: impl FnOnce(Compiler<'_>, Vec<layout::Line>) -> Result<T>,
) -> Result<T> {
    let mut lookup = Lookup::new(context.names, MESSAGE_ROOM);
    let spliced = spliced(text, context, &mut lookup)?.map(Arc::new);
    let (placed, warnings) = Default::default();
    let (source, whole) =
        (NamedText::new(None, text), spliced.as_ref().map_or(text, |spliced| &spliced.text));
    let mut compiler = Compiler {
        context,
        lookup,
        looked_up: Vec::new(),
        source,
        spliced: spliced.clone(),
        text: whole,
        placed,
        warnings,
    };
    let rules = notation::rules(context.reading.dialect, context.reading.markers);
    let names = context.names;
    let is_known = |name: &str, roll: &str| {
        let mut reader = context.reader();
        names.knows(name) || reader.lookup.is_bound(name) || reader.has_command(roll)
    };
    let Layout { lines, rolls, warnings } =
        layout(whole, rules, &is_known).map_err(|error| compiler.place(error))?;
    compiler.warnings = warnings.into_iter().map(|warning| compiler.place(warning)).collect();
    rolls.iter().try_for_each(|slot| compiler.roll(slot, &lines[slot.line].audience))?;
    finish(compiler, lines)
}

impl Message {
    pub(crate) fn new(text: &str, context: Context<'_>) -> Result<Message> {
        with_rolls(text, context, |mut compiler, lines| {
            let lines =
                lines.into_iter().enumerate().map(|(index, line)| compiler.line(index, line));
            let lines = lines.collect::<Result<_>>()?;
            let Compiler { lookup, looked_up, source, spliced, placed, mut warnings, .. } =
                compiler;
            if let Some(spliced) = &spliced {
                let mut used = lookup.seen();
                used.extend(placed.iter().flat_map(|own| own.roll.variables()));
                used.extend(looked_up.iter().map(String::as_str));
                warnings.extend(warnings::assumed(spliced).map(|warning| warning.within(&source)));
                warnings.extend(unused_answers(&spliced.queries, context.names, |name| {
                    used.contains(name)
                }));
            }
            Ok(Message { lines, placed, rolls: OnceLock::new(), warnings })
        })
    }

    /// Each roll command and outermost inline roll, in order. Each can be rolled, solved or exported by itself,
    /// for which one that has `$[[n]]` in it makes that roll too.
    pub fn rolls(&self) -> &[Roll] {
        self.rolls.get_or_init(|| joined(&self.placed))
    }

    /// The [warnings](Roll::warnings) of its rolls, and those for its queries and attributes.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }
}
