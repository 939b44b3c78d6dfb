//! What the commands of a chat mean: which are rolls, and who may see a line.

use super::Dialect;
use super::audience::Audience;
use super::dialects::rules;
use super::lex::words;
use crate::base::pasted::is_invisible;

/// The audience of a line with this command, and the `rest` of that line. A secret roll command of
/// another dialect rolls nothing here, but whoever typed it did not mean the line to be public.
pub(super) fn audience(own: &[(&str, Audience)], command: &str, rest: &str) -> Audience {
    let word = command[1..].to_lowercase();
    match &*word {
        "w" | "whisper" => Audience::Whisper(recipients(rest.trim_start()).0.into()),
        "gm" | "players" => Audience::Whisper(word.into()),
        "reply" => Audience::Whisper("".into()),
        "talktomyself" => Audience::Roller,
        _ => {
            let others = Dialect::ALL.iter().filter_map(|&dialect| rules(dialect, false));
            let mut lists = [own].into_iter().chain(others.map(|rules| rules.lexicon.commands));
            let found = lists.find_map(|commands| words::command(commands, command));
            found.map_or(Audience::All, |(_, audience)| audience.clone())
        }
    }
}

/// The names that a whisper starts with, which are one word or what is in quotes or brackets, and the rest.
pub(super) fn recipients(text: &str) -> (String, &str) {
    let enclosed = [('"', '"'), ('“', '”'), ('[', ']')].into_iter().find_map(|(open, close)| {
        let inside = text.strip_prefix(open).filter(|inside| !inside.starts_with('['))?;
        let (names, rest) = inside.split_once(close)?;
        let names = names.trim();
        let is_one = open != '[' && names.contains(',');
        Some((if is_one { format!("\"{names}\"") } else { names.into() }, rest))
    });
    enclosed.unwrap_or_else(|| {
        let word = text.split(char::is_whitespace).next().unwrap_or_default();
        let marks = ["&{", "{{", "[["].into_iter().filter_map(|mark| word.find(mark));
        let (name, rest) = text.split_at(marks.min().unwrap_or(word.len()));
        (name.into(), rest)
    })
}

/// The `/word` that a text starts with, and the rest.
pub(super) fn command(text: &str) -> Option<(&str, &str)> {
    words::slash_word(text).filter(|(word, rest)| word.len() > 1 && !rest.starts_with('/'))
}

/// Whether a character can stand unseen before the command of its line.
pub(super) fn is_blank(c: char) -> bool {
    (c.is_whitespace() || is_invisible(c)) && !matches!(c, '\n' | '\r')
}

/// Whether `/talktomyself` with these words after it leaves that mode on. Without any, it switches.
pub(super) fn talks_to_self(was_on: bool, rest: &str) -> bool {
    match &*rest.trim().to_lowercase() {
        "on" => true,
        "off" => false,
        _ => !was_on,
    }
}
