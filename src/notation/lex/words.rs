//! Telling dice from names, and comments from mistakes.

use super::modifiers;
use crate::notation::Dialect;

/// The length of the run of letters, digits and underscores that `text` starts with.
pub(crate) fn length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// Whether `text` starts with a `d` and something that could be its sides.
pub(super) fn starts_dice(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'd' | b'D', b'0'..=b'9' | b'f' | b'F' | b'%' | b'(' | b'[' | b'@' | b'?', ..]
    )
}

/// Whether the word that `text` starts with reads wholly as dice: `d20kh1` does, and `d8_bonus` does not.
pub(super) fn is_dice(dialect: Dialect, text: &str) -> bool {
    starts_dice(text) && {
        let sides = if text[1..].starts_with(['f', 'F']) {
            1
        } else {
            text[1..].bytes().take_while(u8::is_ascii_digit).count()
        };
        modifiers::fill(dialect, &text[1 + sides..], length(text) - 1 - sides)
    }
}

/// Whether text that follows a roll starts with dice or modifiers, and so is a mistake and no comment.
pub(crate) fn is_notation(dialect: Dialect, text: &str) -> bool {
    let uncounted = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = length(text);
    // Dice or a modifier with a space before the number, as in `d 6` and `k 3`.
    let wants_number = uncounted[..length(uncounted)].eq_ignore_ascii_case("d")
        || (word > 0 && modifiers::read(dialect, text).is_some_and(|found| found.length == word));
    if wants_number && is_amount(text[word..].trim_start()) {
        return true;
    }
    // Without a digit, another dialect's modifiers are just letters: `sad`, `or`.
    let has_digit = text[..word].contains(|c: char| c.is_ascii_digit());
    [Dialect::D20, Dialect::Pcgen, Dialect::Roll20]
        .into_iter()
        .filter(|&other| other == dialect || has_digit)
        .any(|other| {
            let ends = |found: modifiers::Found| {
                let rest = &text[found.length..];
                found.has_number
                    || length(rest) == 0
                    || (rest[..length(rest)].contains(|c: char| c.is_ascii_digit())
                        && modifiers::fill(other, rest, length(rest)))
            };
            is_dice(other, uncounted)
                || if word > 0 {
                    modifiers::fill(other, text, word)
                } else {
                    modifiers::read(other, text).is_some_and(ends)
                }
        })
}

/// Whether `text` starts with a number on its own, perhaps after `<`, `>` or `=`.
pub(super) fn is_amount(text: &str) -> bool {
    let number = text.trim_start_matches(['<', '>', '=']);
    let word = length(number);
    word > 0 && number[..word].bytes().all(|b| b.is_ascii_digit())
}

/// Whether `text` starts with the number -1, and no longer number or dice.
pub(super) fn is_minus_one(text: &str) -> bool {
    let goes_on = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') || starts_dice(rest)
    };
    text.strip_prefix("-1").is_some_and(|rest| !goes_on(rest))
}

/// Whether `text` is `*words*`, which chat marks as an action, and no multiplication.
pub(super) fn is_emphasis(text: &str) -> bool {
    let inside = text.trim_start_matches('*');
    inside.len() < text.len()
        && inside.starts_with(char::is_alphabetic)
        && inside.split_whitespace().any(|word| {
            word.trim_end_matches(['.', '!', '?', ','])
                .strip_suffix('*')
                .is_some_and(|rest| !rest.is_empty())
        })
}
