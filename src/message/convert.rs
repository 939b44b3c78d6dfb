//! A message or a macro in another dialect: each roll converted in its place, and the words left as they are.

use super::compile::{Compiler, with_rolls};
use crate::base::error::Result;
use crate::base::text::excerpt;
use crate::notation::convert::{Converted, Target, unsupported};
use crate::notation::layout::{Line, Piece, layout};
use crate::notation::sense::raising::Known;
use crate::notation::splice::Role;
use crate::notation::{Audience, Dialect, Edit};
use crate::roll::Context;

struct Converter<'a> {
    message: &'a Compiler<'a>,
    from: Dialect,
    target: &'a Target<'a>,
    /// The text of each roll.
    rolls: Vec<String>,
    all: Converted,
}

impl Converter<'_> {
    fn pieces(&mut self, pieces: &[Piece], audience: &Audience) -> Result<String> {
        let (message, dialect, mut text) = (self.message, self.target.dialect, String::new());
        let has_enrichers = self.target.rules()?.chat.has_enrichers;
        for piece in pieces {
            match piece {
                Piece::Text(range) => {
                    text += &message.text[range.clone()];
                    let parts = message.spliced.iter().flat_map(|own| own.parts(range.clone()));
                    for (span, part) in parts
                        .filter(|(_, part)| matches!(part.role, Role::Missing | Role::Unanswered))
                    {
                        let warning = unsupported(format!(
                            "{dialect} does not put `{}` into the words of a message",
                            excerpt(&part.name)
                        ));
                        let place =
                            range.start + span.start as usize..range.start + span.end as usize;
                        self.all.warnings.push(message.place(warning.at(place.into())));
                    }
                }
                Piece::Roll(at) if message.placed[*at].is_inline => {
                    let roll = &message.placed[*at].roll;
                    if roll.audience() != audience && !has_enrichers {
                        let error =
                            format!("{dialect} has no way to keep one roll of a line secret");
                        return Err(unsupported(error).with_hint("put it on a line of its own"));
                    }
                    // Only a dialect with enrichers takes a command between the brackets.
                    let own = &self.rolls[*at];
                    let bare =
                        own.split_once(' ').filter(|_| own.starts_with('/') && !has_enrichers);
                    text += &format!("[[{}]]", bare.map_or(&**own, |(_, roll)| roll))
                }
                // What comes before it is only its command.
                Piece::Roll(at) => {
                    text = format!(
                        "/{} {}",
                        self.target.command(audience)?.unwrap_or("r"),
                        self.rolls[*at]
                    )
                }
                // It is a label of the roll's already.
                Piece::Label(_) => {}
                Piece::Repeat(_, range) => {
                    let error =
                        unsupported(format!("{dialect} has no way to repeat an earlier roll"));
                    return Err(message.place(error.at(range.clone().into())));
                }
            }
        }
        Ok(text)
    }

    fn line(&mut self, line: &Line) -> Result<String> {
        let mut text = self.pieces(&line.pieces, &line.audience)?;
        if self.from != self.target.dialect {
            text = self.target.addressed(&text)?;
        }
        let Some(template) = &line.template else { return Ok(text) };
        let warning = unsupported(format!(
            "{} has no templates, so the fields are written as words",
            self.target.dialect
        ));
        self.all.warnings.push(self.message.place(warning.at(template.clone().into())));
        let mut fields = Vec::new();
        for [key, value] in &line.fields {
            let [key, value] =
                [self.pieces(key, &line.audience)?, self.pieces(value, &line.audience)?];
            fields.push(if value.trim().is_empty() {
                key
            } else {
                format!("{}: {}", key.trim(), value.trim())
            });
        }
        // After a roll's command, the rest of the line would be part of that roll.
        let has_command = line
            .pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Roll(at) if !self.message.placed[*at].is_inline));
        text = format!(
            "{}{}{}",
            text.trim_end(),
            if has_command { '\n' } else { ' ' },
            fields.join("; ").replace(['\n', '\r'], " ")
        );
        Ok(text.trim().to_owned())
    }
}

pub(crate) fn convert(
    text: &str,
    context: Context<'_>,
    edits: &[Edit],
    target: &Target<'_>,
    known: &Known<'_>,
) -> Result<Converted> {
    with_rolls(text, context, |message, lines| {
        let mut all = Converted { warnings: message.warnings.clone(), ..Converted::default() };
        if target.dialect == context.reading.dialect && edits.is_empty() {
            return Ok(Converted { text: text.trim().to_owned(), ..all });
        }
        let mut rolls = Vec::new();
        for placed in &message.placed {
            let own = placed.roll.clone().with_edits(edits)?.convert(target, known, None)?;
            all.warnings.extend(own.warnings);
            all.names.extend(own.names);
            rolls.push(own.text);
        }
        all.warnings
            .extend(target.lost_queries(message.spliced.as_ref().map_or(&[], |own| &own.queries)));
        let mut converter =
            Converter { message: &message, from: context.reading.dialect, target, rolls, all };
        let written = lines.iter().map(|line| converter.line(line)).collect::<Result<Vec<_>>>()?;
        let text = written.join("\n");

        // The words must not make or hide a roll there, nor show a line to anyone else.
        let again =
            layout(&text, Some(target.rules()?), &|_, _| true).map_err(|error| error.unplaced())?;
        let audiences = lines
            .iter()
            .zip(&written)
            .flat_map(|(line, text)| text.split('\n').map(move |_| &line.audience));
        let mut now = again.lines.iter().map(|line| &line.audience);
        let secrets = |all: &mut dyn Iterator<Item = &Audience>| {
            let mut all: Vec<Audience> = all.cloned().collect();
            all.dedup();
            all
        };
        if secrets(&mut { audiences }) != secrets(&mut now) {
            let error = unsupported(format!(
                "{} has no way to show these lines to just the same people",
                target.dialect
            ));
            return Err(error.with_hint("convert each line by itself"));
        }
        let shown = |line: &Line| {
            line.pieces
                .iter()
                .chain(line.fields.iter().flatten().flatten())
                .filter(|own| matches!(own, Piece::Roll(_)))
                .count()
        };
        if again.rolls.len() != lines.iter().map(shown).sum::<usize>() {
            return Err(unsupported(format!(
                "{} would find other rolls in the words of this message",
                target.dialect
            )));
        }
        Ok(Converted { text, ..converter.all })
    })
}
