//! A message with its rolls made, and its text in each style.

use std::fmt;
use std::sync::Arc;

use super::compile::Message;
use super::content::{Content, Piece, Placed};
use super::results::{self, Shown};
use super::writer::Writer;
use crate::base::error::{Error, Result};
use crate::notation::Audience;
use crate::notation::repeats::repeat;
use crate::outcome::{Outcome, Style};
use crate::roll::Roll;
use crate::scheme::value::Value;

/// The most bytes that the results in a message's words may take.
const SHOWN_BYTES: usize = 16 << 20;

impl Message {
    /// Makes each roll in turn. `roll` is given the values of the earlier rolls that it repeats, by their names.
    pub(crate) fn roll(
        &self,
        mut roll: impl FnMut(&Roll, &[(&str, Value)]) -> Result<Outcome>,
    ) -> Result<MessageOutcome> {
        let (mut rolls, mut results) = (Vec::new(), Vec::<Shown>::new());
        for Placed { roll: own, is_inline, line_start, .. } in &self.placed {
            let earlier =
                |name| Some((name, results.get(line_start + repeat(name)?.0)?.value.clone()?));
            let outcome =
                roll(own, &own.variables().into_iter().filter_map(earlier).collect::<Vec<_>>())?;
            results.extend(results::of(&outcome, rolls.len(), *is_inline));
            rolls.push(outcome);
        }
        let texts =
            self.lines.iter().flat_map(|line| line.fields.iter().flatten().chain([&line.pieces]));
        let size = |piece: &Piece| match piece {
            Piece::Result(index) => results.get(*index).map_or(0, |shown| shown.text.len()),
            _ => 0,
        };
        if texts.flatten().map(size).fold(0, usize::saturating_add) > SHOWN_BYTES {
            return Err(Error::limit("over the limit of 16 MiB for the results in a message"));
        }
        let forgiven = rolls.iter().flat_map(|outcome: &Outcome| outcome.forgiven_while_rolling());
        let warnings = self.warnings().iter().chain(forgiven).cloned().collect();
        Ok(MessageOutcome { lines: self.lines.clone(), rolls, results, warnings })
    }
}

/// A message with its rolls made. `Display` gives what everyone may see of it, in [`Style::Plain`].
#[derive(Clone, Debug)]
pub struct MessageOutcome {
    lines: Arc<[Content]>,
    rolls: Vec<Outcome>,
    results: Vec<Shown>,
    warnings: Vec<Error>,
}

/// One line of a [`MessageOutcome`]. A template with all its fields is one.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    message: &'a MessageOutcome,
    content: &'a Content,
}

impl MessageOutcome {
    /// The outcome of each roll command and outermost inline roll, in order. Secret ones are among them.
    pub fn rolls(&self) -> &[Outcome] {
        &self.rolls
    }

    /// The [draws](Outcome::draws) of all its rolls, which make the same message again.
    pub fn draws(&self) -> Vec<i64> {
        self.rolls.iter().flat_map(Outcome::draws).copied().collect()
    }

    /// Its lines, in order. Secret ones are among them.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines.iter().map(|content| Line { message: self, content })
    }

    /// The [warnings](Message::warnings) of the message, and what lenient mode forgave.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// What everyone may see of it, with a total for each inline roll, a breakdown for each roll command,
    /// and a line for each field.
    pub fn render(&self, style: Style) -> String {
        self.render_for(&Audience::All, style, None)
    }

    /// The same in at most `max_chars` characters. Breakdowns are shortened first, and then the end is cut.
    pub fn render_within(&self, style: Style, max_chars: usize) -> String {
        self.render_for(&Audience::All, style, Some(max_chars))
    }

    /// What an audience [may see](Audience::may_see) of it, with the secrets marked. Other lines are
    /// left out, and other inline rolls are `???`.
    pub fn render_for(
        &self,
        audience: &Audience,
        style: Style,
        max_chars: Option<usize>,
    ) -> String {
        let written =
            |room, each| self.writer(audience, style).within(room, each).lines(&self.lines);
        let Some(max_chars) = max_chars else { return written(usize::MAX, usize::MAX).out };
        let shares = std::iter::successors(Some(max_chars), |each| {
            Some(each / 4 * 3).filter(|&each| each >= 40)
        });
        let mut each = max_chars;
        for share in shares.take(64) {
            let writer = written(max_chars, share);
            if !writer.is_full {
                return writer.out;
            }
            each = share;
        }
        let end = if max_chars > 0 { "…" } else { "" };
        written(max_chars.saturating_sub(1), each).out + end
    }

    fn writer<'a>(&'a self, reader: &'a Audience, style: Style) -> Writer<'a> {
        Writer::new((&self.rolls, &self.results), reader, style)
    }
}

impl<'a> Line<'a> {
    /// The word after its leading `/`, in lower case, such as `gmroll`, `w` or `em`.
    pub fn command(&self) -> Option<&'a str> {
        self.content.command.as_deref()
    }

    /// Who may see it.
    pub fn audience(&self) -> &'a Audience {
        &self.content.audience
    }

    /// The name of its Roll20 template.
    pub fn template(&self) -> Option<&'a str> {
        self.content.template.as_deref()
    }

    /// The key and the value of each field of its template, in order.
    pub fn fields(&self, style: Style) -> impl Iterator<Item = (String, String)> + use<'a> {
        let (message, audience) = (self.message, self.audience());
        let written = move |pieces: &[Piece]| {
            let mut writer = message.writer(audience, style);
            writer.pieces(pieces, audience);
            writer.out
        };
        self.content.fields.iter().map(move |[key, value]| (written(key), written(value)))
    }

    /// This line alone, as its audience may see it.
    pub fn render(&self, style: Style) -> String {
        let mut writer = self.message.writer(self.audience(), style);
        writer.line(self.content);
        writer.out
    }
}

impl fmt::Display for MessageOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Style::Plain))
    }
}
