//! A whole roll in another dialect: its sense, and the command and the comment around that.

use std::sync::Arc;

use super::ast::{Ast, Kind, Verb};
use super::dialect::{Dialect, ReadOptions};
use super::dialects::{rules, writing};
use super::game_commands::{Scripts, template_of};
use super::lower::{Direct, lower};
use super::lowering::meaning::Total;
use super::names::{Lookup, Nobody, ROLL_ROOM};
use super::read::Reader;
use super::rules::Rules;
use super::sense::raising::{Known, raise};
use super::sense::writer::{Writer, Writing};
use super::sense::{Is, Meant, Sense, words};
use super::{Audience, Query, chat};
use crate::base::error::{Error, ErrorKind, Result, Span};
use crate::base::text::{excerpt, listed};

/// The dialect to write, and what else decides the text.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub dialect: Dialect,
    pub scripts: Option<&'a dyn Scripts>,
    /// Whether a name is a line of the sheet that is being converted.
    pub is_line: &'a dyn Fn(&str) -> bool,
}

#[derive(Default)]
pub(crate) struct Converted {
    pub text: String,
    pub warnings: Vec<Error>,
    /// Each variable in the text: its old name and its new.
    pub names: Vec<(Arc<str>, Arc<str>)>,
}

pub(crate) fn unsupported(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

impl Target<'_> {
    /// A dialect with no scripts, outside any sheet.
    pub fn new(dialect: Dialect) -> Target<'static> {
        Target { dialect, scripts: None, is_line: &|_| false }
    }

    pub fn rules(&self) -> Result<&'static Rules> {
        Ok(self.notation()?.0)
    }

    fn notation(&self) -> Result<(&'static Rules, &'static Writing)> {
        rules(self.dialect, true).zip(writing(self.dialect)).ok_or_else(|| {
            let all: Vec<_> = Dialect::ALL
                .iter()
                .filter(|&&own| rules(own, false).is_some())
                .map(|own| own.name())
                .collect();
            let hint = format!("convert to {}; for Scheme, compile the roll", listed(&all, "or"));
            Error::value(format!("{} is no dice notation", self.dialect)).with_hint(hint)
        })
    }

    /// Whether it has queries, templates and variables in words.
    pub fn has_macros(&self) -> bool {
        self.rules().is_ok_and(Rules::has_macros)
    }

    /// Whether no value of it is negative.
    pub fn is_natural(&self) -> bool {
        self.rules().is_ok_and(|rules| rules.meaning.total == Total::Natural)
    }

    /// The command for a roll that this audience may see. It is `None` for a public roll, if the dialect has no commands.
    pub fn command(&self, audience: &Audience) -> Result<Option<&'static str>> {
        let found = self
            .rules()?
            .lexicon
            .commands
            .iter()
            .find(|(_, own)| own == audience)
            .map(|(word, _)| *word);
        if found.is_none() && *audience != Audience::All {
            let error = unsupported(format!(
                "{} has no way to keep a roll as secret as this one is",
                self.dialect
            ));
            return Err(error.with_hint("for a roll that all may see, take the command away"));
        }
        Ok(found)
    }

    /// A line of words with its opening as this dialect has it, if that says who may see the line.
    pub fn addressed(&self, line: &str) -> Result<String> {
        let Some((command, rest)) = chat::command(line) else { return Ok(line.to_owned()) };
        let lacks = |what: &str| unsupported(format!("{} has no {what}", self.dialect));
        let (names, rest) = match &*command.to_lowercase() {
            "/w" | "/whisper" => chat::recipients(rest.trim_start()),
            "/gm" => ("gm".to_owned(), rest),
            own @ ("/players" | "/reply" | "/talktomyself") => {
                return Err(lacks(&format!("`{own}`")));
            }
            _ => return Ok(line.to_owned()),
        };
        let (is_quoted, is_list) = (names.starts_with('"'), self.rules()?.chat.lists_names);
        Ok(match names.contains(',') {
            true if is_quoted == is_list => return Err(lacks("way to whisper to these names")),
            _ if is_quoted || !names.contains([',', ' ']) => format!("/w {names}{rest}"),
            _ if is_list => format!("/w [{names}]{rest}"),
            _ => format!("/w \"{names}\"{rest}"),
        })
    }

    /// A warning for each query that the dialect cannot ask.
    pub fn lost_queries(&self, queries: &[Query]) -> Vec<Error> {
        let lost = |query: &Query| {
            let now = match query.default().filter(|_| !query.is_answered()) {
                Some(default) => format!("its default, `{}`, is written in", excerpt(default)),
                None if query.is_answered() => "it has the answer that was given".to_owned(),
                None => "it is now a variable".to_owned(),
            };
            unsupported(format!(
                "{} cannot ask for `{}`, so {now}",
                self.dialect,
                excerpt(query.prompt())
            ))
        };
        queries.iter().filter(|_| !self.has_macros()).take(100).map(lost).collect()
    }

    /// A sense as text that the dialect reads.
    pub fn write(&self, meant: &Meant, is_spaced: [bool; 2]) -> Result<Converted> {
        let mut writer = Writer::new(self.notation()?, is_spaced, self.is_line);
        let text = writer.roll(meant)?;
        let options =
            ReadOptions { dialect: self.dialect, markers: true, ..ReadOptions::default() };
        let read = Reader::new(options, Lookup::new(&Nobody, ROLL_ROOM), self.scripts).read(&text);
        let is_command =
            |own: &&Sense| matches!(&own.is, Is::Call(name, _) if template_of(name).is_some());
        let reason = match read {
            Ok(read) if read.ast.has_command() == meant.total.walk().iter().any(is_command) => {
                return Ok(Converted { text, warnings: writer.warnings, names: writer.names });
            }
            Ok(_) => "a game's command would be read as something else".to_owned(),
            Err(error) => error.message().to_owned(),
        };
        Err(unsupported(format!("{} has no way to write this: {reason}", self.dialect))
            .at(meant.total.span))
    }

    /// The roll of a tree, which was read from this text.
    pub fn roll(&self, ast: &Ast, text: &str, known: &Known<'_>) -> Result<Converted> {
        let (rules, whole) = (self.rules()?, ast[ast.root].span);
        let roll = text.get(whole.range()).unwrap_or_default();
        let is_spaced = ["+-", "*/%<>="].map(|signs| {
            roll.split_whitespace().any(|word| word.chars().all(|c| signs.contains(c)))
        });
        let mut converted = sense_of(ast, known)
            .and_then(|meant| self.write(&meant, is_spaced))
            .map_err(|error| error.at(whole))?;
        let mut lose = |what: String, span| {
            converted.warnings.push(
                unsupported(format!("{} has no way to {what}, so that is left out", self.dialect))
                    .at(span),
            )
        };
        for node in &ast.nodes {
            if let Kind::Modified(_, modifier) = node.kind
                && modifier.head.verb == Verb::ShowMatches
            {
                lose(words::action(Verb::ShowMatches, "", ""), ast.span_of(&modifier));
            }
        }
        if let Some(at) = text.find("&{tracker") {
            lose(
                "send a roll to the turn tracker".to_owned(),
                Span::new(at, at + "&{tracker}".len().min(text.len() - at)),
            );
        }
        // A `#` in Roll20 may start the name of a macro, so there the last mark is the safer.
        match (&ast.comment, rules.lexicon.comment_marks.last()) {
            (Some(comment), Some(&mark)) => {
                converted.text += &format!(" {} {comment}", char::from(mark))
            }
            (Some(_), None) => lose("have a comment".to_owned(), ast.comment_span),
            _ => {}
        }
        let opening = Span::new(0, text.find(char::is_whitespace).unwrap_or(0));
        if let Some(word) = self.command(ast.audience).map_err(|error| error.at(opening))?
            && (text.trim_start().starts_with('/') || *ast.audience != Audience::All)
        {
            converted.text = format!("/{word} {}", converted.text);
        }
        Ok(converted)
    }
}

pub(crate) fn sense_of(ast: &Ast, known: &Known<'_>) -> Result<Meant> {
    if ast.fixed.is_some() || !ast.defended.is_empty() {
        return Err(unsupported(
            "a fixed result or a target's defences cannot be converted or explained",
        ));
    }
    let own = Target::new(ast.dialect);
    raise(
        &lower(ast, &Direct::default(), false)?,
        &Known { are_natural: known.are_natural || own.is_natural(), ..*known },
    )
}
