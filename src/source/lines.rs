//! Roll files: an expression on each line, optionally after `name:`.

use std::ops::Range;

use foldhash::HashSet;

use crate::base::error::{Error, NamedText, Result};
use crate::base::limits::{FILE_BYTES, check_file_size};
use crate::base::text::{excerpt, filled_lines, trimmed};
use crate::engine::Engine;
use crate::notation::ReadOptions;
use crate::roll::{Context, Origin, Roll};

/// One line of a roll file. Its errors point into the file.
pub(super) struct Line {
    pub name: Option<String>,
    pub roll: Result<Roll>,
    /// Where it starts, and where its roll is.
    pub start: usize,
    pub range: Range<usize>,
}

/// Reads each line that is neither blank nor a comment. A bad line does not stop the rest.
pub(super) fn read(name: &str, text: &str, engine: &Engine) -> Result<Vec<Line>> {
    check_file_size(text)?;
    let (context, interrupt) = (engine.context(), engine.interrupt());
    interrupt.clear();
    let (file, reading) = (NamedText::new(Some(name), text), context.reading);
    let compile = |range: Range<usize>, reading: ReadOptions| {
        let origin = Origin { source: file.clone(), start: range.start, spliced: None };
        let roll = Roll::new(&text[range.clone()], Context { reading, ..context }, Some(origin));
        roll.map_err(|error| error.at(range.into()).within(&file))
    };
    let (mut read, mut names, mut terms) = (Vec::new(), HashSet::default(), 0);
    for whole in filled_lines(text) {
        interrupt.check()?;
        let line = &text[whole.clone()];
        // A colon may also be inside a label, a query or a comment. So if what comes before it looks like
        // the start of a roll, that is a name only where the whole line cannot be read as a roll.
        let rest = |after: &str| trimmed(text, whole.end - after.len()..whole.end);
        let named = line.split_once(':').filter(|(before, after)| {
            let doubtful = before.contains(['[', '{', '#', '"'])
                || before.starts_with(|c: char| c.is_ascii_digit() || c == '(');
            let strict = ReadOptions { lenient: false, ..reading };
            !doubtful
                || (compile(whole.clone(), strict).is_err() && compile(rest(after), strict).is_ok())
        });
        let name = named.map(|(before, _)| before.trim_end());
        let fault = |message: String| {
            let end = whole.start + name.map_or(1, |name| name.len().max(1));
            Err(Error::syntax(message, whole.start..end).within(&file))
        };
        let range = named.map_or(whole.clone(), |(_, after)| rest(after));
        let roll = match name {
            Some("") => fault("a name belongs before this colon".into()),
            Some(name) if !names.insert(name) => {
                fault(format!("an earlier line is called `{}` too", excerpt(name)))
            }
            _ => compile(range.clone(), reading),
        };
        terms += roll.iter().filter_map(Roll::ast).map(|ast| ast.nodes.len()).sum::<usize>();
        if terms > text.len().max(FILE_BYTES / 16) {
            return Err(Error::limit(
                "over the limit of a million terms for a file with its variables put in",
            ));
        }
        read.push(Line { name: name.map(str::to_owned), roll, start: whole.start, range });
    }
    interrupt.check().map(|()| read)
}
