//! Telling a chat message from a roll with a mistake in it, by the marks that only a message has.

use super::chat::command;

/// What shows that a line is part of a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A `[[…]]` that stands among words or by itself, and is no part of a sum.
    Inline,
    /// A `/word` at its start.
    Command,
    Template,
}

const OPERATORS: [char; 5] = ['+', '-', '*', '/', '%'];

/// The place and length of the first word that starts as dice do: `2d6`, `d20`, `4dF`.
pub(crate) fn dice_in(text: &str) -> Option<(usize, usize)> {
    let mut at = 0;
    text.split_inclusive(|c: char| !c.is_alphanumeric() && !"_%".contains(c)).find_map(|piece| {
        at += piece.len();
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '%');
        let sides =
            word.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['d', 'D'])?;
        let is_counted = sides.len() + 1 < word.len();
        let is_dice = sides.starts_with(|c: char| c.is_ascii_digit() || c == '%')
            || (is_counted && sides.starts_with(['f', 'F']));
        is_dice.then_some((at - piece.len(), word.len()))
    })
}

/// Whether it has dice before any word, and before any `[[`.
fn opens_with_dice(text: &str) -> bool {
    let first = text.split("[[").next().and_then(dice_in);
    first.is_some_and(|(at, _)| !text[..at].contains(char::is_alphabetic))
}

/// What follows the `name:` that a line of a roll file may have.
fn after_name(line: &str) -> &str {
    line.split_once(':').filter(|(name, _)| !name.contains('[')).map_or(line, |(_, rest)| rest)
}

/// Whether an inline roll with this text on either side is a term, a count or a size.
fn is_operand(before: &str, after: &str) -> bool {
    let ends_term = |text: &str| text.ends_with(|c: char| c.is_ascii_digit() || ")]}".contains(c));
    let starts_term =
        |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || "([@?".contains(c));
    let (left, right) = (before.trim_end(), after.trim_start());
    before.strip_suffix('d').is_some_and(|rest| rest.trim().is_empty() || ends_term(rest))
        || after.strip_prefix('d').is_some_and(starts_term)
        || left.strip_suffix(OPERATORS).is_some_and(|rest| ends_term(rest.trim_end()))
        || (right.strip_prefix(OPERATORS).map(str::trim_start))
            .is_some_and(|rest| rest.is_empty() || starts_term(rest) || opens_with_dice(rest))
}

fn has_inline_among_words(line: &str) -> bool {
    let Some(first) = line.find("[[").filter(|&at| line[at..].contains("]]")) else { return false };
    let opening = after_name(&line[..first]).trim_start();
    if opens_with_dice(line) {
        return false;
    } else if opening.starts_with(char::is_alphabetic) && !opening.contains(['(', '+']) {
        return opening != "d";
    }
    let (mut depth, mut start) = (0_usize, first);
    for (at, byte) in line.bytes().enumerate().skip(first) {
        if byte == b'[' {
            start = if depth == 0 { at } else { start };
            depth += 1;
        } else if byte == b']' && depth > 0 {
            depth -= 1;
            if depth == 0
                && line[start..].starts_with("[[")
                && !is_operand(&line[..start], &line[at + 1..])
            {
                return true;
            }
        }
    }
    false
}

fn of_line(line: &str) -> Option<Mark> {
    if line.contains("&{template:") {
        Some(Mark::Template)
    } else if command(line.trim_start()).is_some() {
        Some(Mark::Command)
    } else {
        has_inline_among_words(line).then_some(Mark::Inline)
    }
}

/// The surest mark of a message that a text has. Inline rolls are none if another line is bare dice, which a message would not roll.
pub(crate) fn of_message(text: &str) -> Option<Mark> {
    let is_bare = |line: &str| of_line(line).is_none() && opens_with_dice(after_name(line));
    let surest = text.lines().filter_map(of_line).max_by_key(|&mark| mark as u8)?;
    (surest != Mark::Inline || !text.lines().any(is_bare)).then_some(surest)
}

/// Whether a text is a message, and not just one roll after a command.
pub(super) fn is_more_than_a_roll(text: &str) -> bool {
    let rest = command(text.trim_start()).map_or(text, |(_, rest)| rest);
    of_message(rest).is_some()
}
