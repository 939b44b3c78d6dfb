//! Decides whether a line at the prompt is dice text or Scheme, by the rule that `guides/prompt.txt` states.
//!
//! Deciding compiles and checks, but never rolls or calls anything.

use lambdice::{Dialect, Engine, Source};

pub fn is_scheme(engine: &mut Engine, line: &str) -> bool {
    if engine.dialect() == Dialect::AnyDice && engine.compile(line).is_ok() {
        return false;
    }
    if engine.dialect() == Dialect::Scheme || line.starts_with(['\'', '`', '"', '#', ';']) {
        return true;
    }
    let inside = line.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
    if opens_like_dice(inside) {
        return false;
    }
    if line.starts_with('(') {
        // `(- 5 -2)` reads both ways, and nobody spaces a sign like that in dice.
        let operator = inside.strip_prefix(['+', '-']).is_some_and(|rest| rest.starts_with(' '));
        return operator || !can_roll(engine, line);
    }
    let lone_name = !line.contains(|c: char| c.is_whitespace() || "()[]{}".contains(c));
    lone_name && !can_roll(engine, line) && Source::program("", line).check(engine).is_empty()
}

/// A number or a die, perhaps signed. No Scheme call starts so, and a mistake here deserves an error in dice words.
fn opens_like_dice(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    match text.strip_prefix(['d', 'D']) {
        Some(sides) => {
            let after = sides.trim_start_matches(|c: char| c.is_ascii_digit() || c == '%');
            let name_goes_on = after
                .strip_prefix(['-', '_'])
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
            after.len() < sides.len() && !name_goes_on
        }
        None => text.starts_with(char::is_numeric),
    }
}

/// Whether the line is a valid roll with a value, or a question to ask, for each of its variables.
fn can_roll(engine: &mut Engine, line: &str) -> bool {
    let Ok(roll) = engine.compile(line) else { return false };
    let queries = engine.queries(line).unwrap_or_default();
    roll.variables().into_iter().all(|name| {
        // A number that Scheme has defined is a variable too. Evaluating a lone name has no effects.
        let plain = name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let mut is_number =
            |name: &str| engine.eval(name).is_ok_and(|value| value.as_f64().is_some());
        (plain && (is_number(name) || is_number(&name.replace('_', "-"))))
            || engine.var(name).is_some()
            || queries.iter().any(|query| query.prompt() == name)
    })
}

/// Follows parentheses, strings and comments line by line, so that a long entry is not read again from its start
/// after every line. It only ever says "certainly open"; whether an entry is finished is for the library's reader.
#[derive(Default)]
pub struct Nesting {
    depth: usize,
    comments: usize,
    /// The mark that will end the string or `|symbol|` that we are in.
    quote: Option<char>,
}

impl Nesting {
    pub fn read(&mut self, line: &str) {
        let mut chars = line.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '#' if self.quote.is_none() && chars.next_if_eq(&'|').is_some() => {
                    self.comments += 1
                }
                '|' if self.comments > 0 && chars.next_if_eq(&'#').is_some() => self.comments -= 1,
                _ if self.comments > 0 => {}
                '\\' => drop(chars.next()),
                _ if self.quote.is_some() => self.quote = self.quote.filter(|&quote| quote != c),
                '"' | '|' => self.quote = Some(c),
                '#' => drop(chars.next_if_eq(&';')),
                ';' => break,
                '(' | '[' => self.depth += 1,
                ')' | ']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
        }
    }

    pub fn is_open(&self) -> bool {
        self.depth > 0 || self.comments > 0 || self.quote.is_some()
    }
}
