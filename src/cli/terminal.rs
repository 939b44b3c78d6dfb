//! What the terminal can show, and what may be sent to it.
//!
//! Text from users and scripts is escaped whether or not it goes to a terminal, since a pipe often ends at one.

use std::borrow::Cow;
use std::env;
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressStyle};
use lambdice::{Style, printable};

/// Whether to colour what is written to `stream`.
pub fn colours(stream: &impl RawStream) -> bool {
    AutoStream::choice(stream) != ColorChoice::Never
}

/// How to render a roll's text on standard output.
pub fn style() -> Style {
    if colours(&io::stdout()) { Style::Ansi } else { Style::Plain }
}

/// Columns and lines of standard output: the terminal's, else `COLUMNS` and `LINES`, else 80 by 60.
pub fn size() -> (usize, usize) {
    if let Some((columns, lines)) = terminal_size::terminal_size_of(io::stdout()) {
        return (columns.0.into(), lines.0.into());
    }
    let setting = |name, default| {
        env::var(name).ok().and_then(|text| text.parse::<u16>().ok()).unwrap_or(default)
    };
    (setting("COLUMNS", 80).into(), setting("LINES", 60).into())
}

/// Escapes every control character but newline and tab.
pub fn passable(text: &str) -> Cow<'_, str> {
    if text.split(['\n', '\t']).all(|piece| matches!(printable(piece), Cow::Borrowed(_))) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for piece in text.split_inclusive(['\n', '\t']) {
        let body = piece.strip_suffix(['\n', '\t']).unwrap_or(piece);
        safe.push_str(&printable(body));
        safe.push_str(&piece[body.len()..]);
    }
    Cow::Owned(safe)
}

/// How long work may take before it shows a bar.
const PATIENCE: Duration = Duration::from_millis(400);

/// Does work that reports its share done, with a bar on standard error if that is a terminal and the work is slow.
pub fn with_progress<T>(
    what: &'static str,
    work: impl FnOnce(Box<dyn Fn(f64) + Send + Sync>) -> T,
) -> T {
    let (start, bar) = (Instant::now(), Arc::new(OnceLock::new()));
    let make = move || {
        let style = ProgressStyle::with_template("{bar:24} {percent}% {msg}, {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        ProgressBar::new(1_000).with_style(style).with_message(what)
    };
    let shared = bar.clone();
    let result = work(Box::new(move |share| {
        if start.elapsed() > PATIENCE {
            shared.get_or_init(make).set_position((share * 1_000.0) as u64);
        }
    }));
    bar.get().inspect(|bar| bar.finish_and_clear());
    result
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
