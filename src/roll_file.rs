//! Roll files: an expression on each line, optionally after `name:`.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use crate::base::error::{Error, NamedText, Result, Span};
use crate::base::limits::{FILE_BYTES, Interrupt, check_file_size};
use crate::base::text::{excerpt, line_starts};
use crate::notation::ReadOptions;
use crate::notation::ast::{Kind, Node};
use crate::notation::lower::user_names;
use crate::notation::names::Names;
use crate::roll::{Context, Origin, Roll};

/// One line of a roll file. Its errors point into the file.
#[derive(Clone, Debug)]
pub struct RollLine {
    name: Option<Box<str>>,
    line: usize,
    roll: Result<Roll>,
    problems: Vec<Error>,
}

impl RollLine {
    /// What comes before the colon.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The line's number, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The roll, or why the line is not one.
    pub fn roll(&self) -> Result<&Roll, &Error> {
        self.roll.as_ref()
    }

    /// The line's error, or else each function that it calls and that the engine does not have.
    pub fn problems(&self) -> &[Error] {
        &self.problems
    }

    /// The roll's [warnings](Roll::warnings).
    pub fn warnings(&self) -> &[Error] {
        self.roll().map_or(&[], Roll::warnings)
    }
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
    let rest = text[range.clone()].trim_start_matches(blank);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(blank).len()
}

/// The number from 1 and the place of each line that is neither blank nor a comment.
fn lines(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    let ranges =
        std::iter::once(0).chain(line_starts(text)).zip(line_starts(text).chain([text.len()]));
    let lines = (1..).zip(ranges.map(|(start, end)| trimmed(text, start..end)));
    lines.filter(|(_, line)| !line.is_empty() && !text[line.clone()].starts_with('#'))
}

/// The name and the text of each line of a sheet. The texts are not read until a roll uses them.
pub(crate) fn sheet<'a>(name: &str, text: &'a str) -> Result<Vec<(&'a str, &'a str)>> {
    check_file_size(text)?;
    let mut names = HashSet::default();
    let entry = |(_, line): (usize, Range<usize>)| {
        let message = match text[line.clone()]
            .split_once(':')
            .map(|(name, text)| (name.trim_end(), text.trim_start()))
        {
            None | Some(("", _)) => "a line of a sheet needs a name and a colon".to_owned(),
            Some((name, _)) if !names.insert(name) => {
                format!("an earlier line is called `{}` too", excerpt(name))
            }
            Some(entry) => return Ok(entry),
        };
        Err(Error::syntax(message, line)
            .with_hint("write lines like `weapon: 1d8+2`")
            .within(&NamedText::new(Some(name), text)))
    };
    lines(text).map(entry).collect()
}

pub(crate) fn read(
    name: &str,
    text: &str,
    context: Context<'_>,
    interrupt: &Interrupt,
) -> Result<Vec<RollLine>> {
    check_file_size(text)?;
    let (file, reading) = (NamedText::new(Some(name), text), context.reading);
    let compile = |range: Range<usize>, reading: ReadOptions| {
        let origin = Origin { source: file.clone(), start: range.start, spliced: None };
        let roll = Roll::new(&text[range.clone()], Context { reading, ..context }, Some(origin));
        roll.map_err(|error| error.at(range.into()).within(&file))
    };
    let (mut read, mut names, mut terms) = (Vec::new(), HashSet::default(), 0);
    for (number, whole) in lines(text) {
        interrupt.check()?;
        let line = &text[whole.clone()];
        // A label, a query or a comment may hold a colon too. A name that looks like the start of a roll is a last resort.
        let named = line.split_once(':').filter(|(before, after)| {
            let doubtful = before.contains(['[', '{', '#', '"'])
                || before.starts_with(|c: char| c.is_ascii_digit() || c == '(');
            let strict = ReadOptions { lenient: false, ..reading };
            !doubtful
                || (compile(whole.clone(), strict).is_err()
                    && compile(trimmed(text, whole.end - after.len()..whole.end), strict).is_ok())
        });
        let name = named.map(|(before, _)| before.trim_end());
        let fault = |message: String| {
            Err(Error::syntax(
                message,
                whole.start..whole.start + name.map_or(1, |name| name.len().max(1)),
            )
            .within(&file))
        };
        let roll = match name {
            Some("") => fault("a name belongs before this colon".into()),
            Some(name) if !names.insert(name) => {
                fault(format!("an earlier line is called `{}` too", excerpt(name)))
            }
            _ => compile(
                named.map_or(whole.clone(), |(_, after)| {
                    trimmed(text, whole.end - after.len()..whole.end)
                }),
                reading,
            ),
        };
        let problems = roll.as_ref().map_or_else(
            |error| vec![error.clone()],
            |roll| missing_functions(roll, &file, whole.end - roll.text().len(), context.names),
        );
        terms += roll.iter().filter_map(Roll::ast).map(|ast| ast.nodes.len()).sum::<usize>();
        if terms > text.len().max(FILE_BYTES / 16) {
            return Err(Error::limit(
                "over the limit of a million terms for a file with its variables put in",
            ));
        }
        read.push(RollLine { name: name.map(Box::from), line: number, roll, problems });
    }
    interrupt.check().map(|()| read)
}

/// The calls of undefined functions in a roll that starts at `start` in its file.
fn missing_functions(
    roll: &Roll,
    file: &Arc<NamedText>,
    start: usize,
    names: &dyn Names,
) -> Vec<Error> {
    let calls = roll
        .ast()
        .into_iter()
        .flat_map(user_names)
        .filter(|(name, node)| matches!(node.kind, Kind::Call(..)) && !names.knows(name));
    // Trying the other dialects reads the whole line again, so only the first gets that.
    let problem = |(index, (name, node)): (usize, (&str, &Node))| {
        let error = Error::unbound(name).at(node.span);
        if index == 0 {
            roll.explain(error, names)
        } else {
            error
                .moved(Span::new(start + node.span.range().start, start + node.span.range().end))
                .within(file)
        }
    };
    calls.enumerate().map(problem).collect()
}
