//! What the commands of a chat mean: which are rolls, and who may see a line.

use super::Dialect;
use super::audience::Audience;
use super::dialects::rules;
use super::lex::words;

/// What a dialect's own chat has beyond `/r`, `/w` and `[[…]]`.
pub(crate) struct Chat {
    /// Whether a whisper goes on to the end of its message.
    pub whispers_go_on: bool,
    /// Whether `[[…]]` may have a `{label}` after it, and may hold a game system's words and no roll.
    pub has_enrichers: bool,
}

impl Chat {
    pub const PLAIN: Chat = Chat { whispers_go_on: false, has_enrichers: false };
}

/// The audience of a line with this command, and the `rest` of that line. A secret roll command of
/// another dialect rolls nothing here, but whoever typed it did not mean the line to be public.
pub(super) fn audience(own: &[(&str, Audience)], command: &str, rest: &str) -> Audience {
    let word = command[1..].to_lowercase();
    match &*word {
        "w" | "whisper" => Audience::Whisper(recipients(rest.trim_start()).trim().into()),
        "gm" | "players" => Audience::Whisper(word.into()),
        "reply" => Audience::Whisper("".into()),
        _ => {
            let others = Dialect::ALL.iter().filter_map(|&dialect| rules(dialect, false));
            let mut lists = [own].into_iter().chain(others.map(|rules| rules.lexicon.commands));
            let found = lists.find_map(|commands| words::command(commands, command));
            found.map_or(Audience::All, |(_, audience)| audience.clone())
        }
    }
}

/// The names that a whisper starts with: one word, or what is in quotes or brackets.
fn recipients(text: &str) -> &str {
    let enclosed = [('"', '"'), ('“', '”'), ('[', ']')].into_iter().find_map(|(open, close)| {
        let inside = text.strip_prefix(open).filter(|inside| !inside.starts_with('['))?;
        Some(&inside[..inside.find(close)?])
    });
    enclosed.unwrap_or_else(|| {
        let word = text.split(char::is_whitespace).next().unwrap_or_default();
        &word[..["&{", "{{", "[["]
            .iter()
            .filter_map(|mark| word.find(mark))
            .min()
            .unwrap_or(word.len())]
    })
}

/// Whether `/talktomyself` with these words after it leaves that mode on. Without any, it switches.
pub(super) fn talks_to_self(was_on: bool, rest: &str) -> bool {
    match &*rest.trim().to_lowercase() {
        "on" => true,
        "off" => false,
        _ => !was_on,
    }
}
