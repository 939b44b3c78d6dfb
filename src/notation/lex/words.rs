//! Telling dice from names, and comments from mistakes.

use std::ops::Range;

use super::lexicon::Lexicon;
use super::modifiers;
use crate::notation::ast::Verb;
use crate::notation::audience::Audience;

/// The length of the run of letters, digits and underscores that `text` starts with.
pub(crate) fn length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// The length of the name that `text` starts with, which may have dots inside it.
pub(crate) fn dotted_length(text: &str) -> usize {
    let mut end = length(text);
    while let Some(more @ 1..) = text[end..].strip_prefix('.').map(length) {
        end += 1 + more;
    }
    end
}

/// The `/` and letters that a text starts with, and the rest.
pub(crate) fn slash_word(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix('/')?;
    Some(text.split_at(1 + rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len())))
}

/// Where the command that `text` starts with is, and its audience, if it is one of these.
pub(crate) fn command<'a>(
    commands: &'a [(&str, Audience)],
    text: &str,
) -> Option<(Range<usize>, &'a Audience)> {
    let (word, rest) = slash_word(text.trim_start())?;
    let (_, audience) = commands.iter().find(|(own, _)| own.eq_ignore_ascii_case(&word[1..]))?;
    let end = text.len() - rest.len();
    Some((end - word.len()..end, audience))
}

/// The length of the option that `text` starts with, which is `&{` and one of these words.
pub(crate) fn option(options: &[&str], text: &str) -> Option<usize> {
    let inside = text.strip_prefix("&{")?;
    let end = inside.bytes().take(32).position(|byte| byte == b'}')?;
    let word = inside[..end].split(':').next()?.trim();
    options.iter().any(|own| own.eq_ignore_ascii_case(word)).then_some(end + 3)
}

/// Whether a word is one by which some bots ask for advantage or disadvantage.
pub(crate) fn is_advantage(word: &str) -> bool {
    ["adv", "advantage", "dis", "disadv", "disadvantage"]
        .iter()
        .any(|own| own.eq_ignore_ascii_case(word))
}

/// The length of the `e3` or `e-2` that `text` starts with, or 0.
pub(crate) fn exponent(text: &str) -> usize {
    let Some(signed) = text.strip_prefix(['e', 'E']) else { return 0 };
    let digits = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    match digits.bytes().take_while(u8::is_ascii_digit).count() {
        0 => 0,
        count => text.len() - digits.len() + count,
    }
}

/// Whether `text` starts with a `d` and something that could be its sides.
pub(super) fn starts_dice(lexicon: &Lexicon, text: &str) -> bool {
    match text.as_bytes() {
        [b'd' | b'D', b'c' | b'C', ..] => lexicon.coins,
        [b'd' | b'D', sides, ..] => sides.is_ascii_digit() || b"fF%([@?".contains(sides),
        _ => false,
    }
}

/// Whether the word that `text` starts with reads wholly as dice: `d20kh1` does, and `d8_bonus` does not.
pub(crate) fn is_dice(lexicon: &Lexicon, text: &str) -> bool {
    starts_dice(lexicon, text) && {
        let sides = if text[1..].starts_with(['f', 'F', 'c', 'C']) {
            1
        } else {
            text[1..].bytes().take_while(u8::is_ascii_digit).count()
        };
        modifiers::fill(lexicon, &text[1 + sides..], length(text) - 1 - sides)
    }
}

/// Whether the word or the marks that `text` starts with read wholly as modifiers.
pub(crate) fn is_modifiers(lexicon: &Lexicon, text: &str) -> bool {
    modifiers::fill(lexicon, text, length(text).max(1))
}

/// Whether `text` starts with a dot and a name.
pub(super) fn is_field(text: &str) -> bool {
    text.strip_prefix('.')
        .is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'))
}

/// Whether text that follows a roll starts with dice or modifiers, and so is a mistake and no comment.
pub(crate) fn is_notation(lexicon: &Lexicon, others: &[&Lexicon], text: &str) -> bool {
    let uncounted = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = length(text);
    // Dice or a modifier with a space before the number, as in `d 6` and `k 3`.
    let wants_number = uncounted[..length(uncounted)].eq_ignore_ascii_case("d")
        || (word > 0 && modifiers::read(lexicon, text).is_some_and(|found| found.length == word));
    if wants_number && is_amount(text[word..].trim_start()) {
        return true;
    }
    // Matching is spelt with letters that are words and units too: `m`, `ms`, `mt`.
    if text[..word].contains(['m', 'M'])
        && modifiers::read(lexicon, "m").is_some_and(|found| found.verb == Verb::ShowMatches)
        && !text[..word].contains(|c: char| c.is_ascii_digit())
    {
        return false;
    }
    // Without a digit, another dialect's modifiers are just letters: `sad`, `or`.
    let has_digit = text[..word].contains(|c: char| c.is_ascii_digit());
    others.iter().copied().filter(|_| has_digit).chain([lexicon]).any(|other| {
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
pub(super) fn is_minus_one(lexicon: &Lexicon, text: &str) -> bool {
    let goes_on = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') || starts_dice(lexicon, rest)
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
