//! Roll files: an expression on each line, optionally after `name:`.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;

use crate::error::{Error, Result, Source, Span};
use crate::limits::{Interrupt, check_file_size};
use crate::notation::ast::{Kind, Node};
use crate::notation::lower::user_names;
use crate::roll::{Known, Reading, Roll};
use crate::scheme::expand::Options;
use crate::scheme::scope::Scopes;
use crate::text::{excerpt, line_starts};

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

pub(crate) fn read(
    name: &str,
    text: &str,
    reading: Reading,
    scopes: &Scopes,
    options: Options<'_>,
    interrupt: &Interrupt,
    known: Known<'_>,
) -> Result<Vec<RollLine>> {
    check_file_size(text)?;
    let file = Source::new(Some(name), text);
    let compile = |range: Range<usize>, reading: Reading| {
        let roll = Roll::new(
            &text[range.clone()],
            reading,
            scopes,
            options,
            Some((file.clone(), range.start)),
            known,
        );
        roll.map_err(|error| error.at(range.into()).within(&file))
    };
    let (mut lines, mut names) = (Vec::new(), HashSet::default());
    let ranges =
        std::iter::once(0).chain(line_starts(text)).zip(line_starts(text).chain([text.len()]));
    for (index, whole) in ranges.map(|(start, end)| trimmed(text, start..end)).enumerate() {
        interrupt.check()?;
        let line = &text[whole.clone()];
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        // A label, a query or a comment may hold a colon too. A name that looks like the start of a roll is a last resort.
        let named = line.split_once(':').filter(|(before, after)| {
            let doubtful = before.contains(['[', '{', '#', '"'])
                || before.starts_with(|c: char| c.is_ascii_digit() || c == '(');
            let strict = Reading { lenient: false, ..reading };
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
            |roll| missing_functions(roll, &file, whole.end - roll.text().len(), known),
        );
        lines.push(RollLine { name: name.map(Box::from), line: index + 1, roll, problems });
    }
    interrupt.check().map(|()| lines)
}

/// The calls of undefined functions in a roll that starts at `start` in its file.
fn missing_functions(
    roll: &Roll,
    file: &Arc<Source>,
    start: usize,
    known: Known<'_>,
) -> Vec<Error> {
    let calls = roll
        .ast()
        .into_iter()
        .flat_map(user_names)
        .filter(|(name, node)| matches!(node.kind, Kind::Call(..)) && !known(name));
    // Trying the other dialects reads the whole line again, so only the first gets that.
    let problem = |(index, (name, node)): (usize, (&str, &Node))| {
        let error = Error::unbound(name).at(node.span);
        if index == 0 {
            roll.explain(error, known)
        } else {
            error
                .moved(Span::new(start + node.span.range().start, start + node.span.range().end))
                .within(file)
        }
    };
    calls.enumerate().map(problem).collect()
}
