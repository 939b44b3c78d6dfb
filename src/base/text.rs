//! Small helpers for showing a stranger's text.

use std::borrow::Cow;
use std::ops::Range;

/// Whether a character could move the cursor, end a line or reorder the text around it.
pub(crate) fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Spells out the control characters in `text`, so that it is safe on one line of a terminal.
///
/// ```
/// assert_eq!(lambdice::printable("a\x1b[2J\n"), "a\\u{1b}[2J\\n");
/// ```
#[inline]
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(is_control) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    Cow::Owned(safe)
}

/// The start of `text`, for quoting in a message.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(60) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// The offset after each line ending: LF, CRLF or a lone CR.
pub(crate) fn line_starts(text: &str) -> impl Iterator<Item = usize> + '_ {
    let bytes = text.as_bytes();
    (1..=bytes.len()).filter(|&at| {
        bytes[at - 1] == b'\n' || (bytes[at - 1] == b'\r' && bytes.get(at) != Some(&b'\n'))
    })
}

/// A range of a text, without the blanks at its ends.
pub(crate) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let blank = |c: char| c.is_whitespace() || c == '\u{feff}';
    let rest = text[range.clone()].trim_start_matches(blank);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(blank).len()
}

/// The place of each line that is neither blank nor a comment.
pub(crate) fn filled_lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ranges =
        std::iter::once(0).chain(line_starts(text)).zip(line_starts(text).chain([text.len()]));
    let lines = ranges.map(|(start, end)| trimmed(text, start..end));
    lines.filter(|line| !line.is_empty() && !text[line.clone()].starts_with('#'))
}

/// A hint that names the one of the `known` names that is nearest to a mistyped one, if any is near.
pub(crate) fn nearest(name: &str, known: impl Iterator<Item = String>) -> Option<String> {
    let lower = name.to_lowercase();
    let (distance, own) =
        known.map(|own| (strsim::osa_distance(&lower, &own.to_lowercase()), own)).min()?;
    (distance <= name.len().div_ceil(4).min(3) && own != name)
        .then(|| format!("the nearest name that is defined is `{own}`"))
}

/// A count with thousands separators.
pub(crate) fn grouped(count: u64) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// "1 die" or "3 dice".
pub(crate) fn dice(count: usize) -> String {
    if count == 1 { "1 die".to_owned() } else { format!("{count} dice") }
}

/// "a, b and c", or with another word before the last.
pub(crate) fn listed(items: &[impl AsRef<str>], last_word: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} {last_word} {last}", most.join(", ")),
        _ => items.concat(),
    }
}
