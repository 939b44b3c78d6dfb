//! Reading a template such as `CC{bonus}<={skill}`.

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::pasted::Plain;
use crate::base::text::{excerpt, is_control};

const BYTES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    /// In lower case. Any run of spaces is one.
    Char(char),
    /// A whole number or a roll in brackets, with any sign that does not follow another slot.
    Slot,
}

impl Symbol {
    pub fn of(c: char) -> Symbol {
        Symbol::Char(c.to_lowercase().next().unwrap_or(c))
    }

    /// Whether spaces count for nothing between this and a character.
    pub fn absorbs_spaces(self, next: char) -> bool {
        matches!(self, Symbol::Char('<' | '>' | '=' | ',' | '(')) || "<>=,)".contains(next)
    }

    /// Whether a sign after it belongs to the slot that follows.
    pub fn allows_sign(last: Option<Symbol>) -> bool {
        last.is_some_and(|last| last != Symbol::Slot)
    }
}

/// What a template asks of a slot.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Slot {
    /// The sign that the template writes before it, which is then no part of its value.
    pub sign: Option<u8>,
    pub takes: Takes,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Takes {
    /// `{n}`
    Any,
    /// `({n})`
    Parentheses,
    /// Just these, as in `2H`.
    Digits(Box<str>),
}

impl Slot {
    pub fn takes_sign(&self, sign: Option<u8>) -> bool {
        self.sign == sign || (self.sign.is_none() && self.takes == Takes::Any)
    }

    pub fn overlaps(&self, other: &Slot) -> bool {
        (self.takes_sign(other.sign) || other.takes_sign(self.sign))
            && (self.takes == other.takes || [&self.takes, &other.takes].contains(&&Takes::Any))
    }
}

pub(crate) struct Template {
    pub(super) symbols: Vec<Symbol>,
    pub(super) slots: Vec<Slot>,
    /// The name of each hole, in order.
    pub holes: Vec<String>,
}

/// The text around the holes of a valid template. Parentheses that hold one hole are part of that.
pub(crate) fn pieces(template: &str) -> Vec<&str> {
    let mut pieces: Vec<&str> = template.trim().split(['{', '}']).step_by(2).collect();
    for at in 1..pieces.len() {
        if let (Some(before), Some(after)) =
            (pieces[at - 1].trim_end().strip_suffix('('), pieces[at].trim_start().strip_prefix(')'))
        {
            (pieces[at - 1], pieces[at]) = (before, after);
        }
    }
    pieces
}

/// The name of the hole that a text starts with, and the rest.
fn hole(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('{')?.split_once('}')
}

/// The slot that a template goes on with, the name of its hole if it is one, and the rest.
fn slot(text: &str) -> Option<(Takes, Option<&str>, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() < text.len() {
        return Some((Takes::Digits(text[..text.len() - rest.len()].into()), None, rest));
    }
    let Some(inside) = text.strip_prefix('(') else {
        return hole(text).map(|(name, rest)| (Takes::Any, Some(name), rest));
    };
    let (name, rest) = hole(inside.trim_start())?;
    Some((Takes::Parentheses, Some(name), rest.trim_start().strip_prefix(')')?))
}

impl Template {
    pub fn parse(written: &str) -> Result<Template> {
        let mut template = Template { symbols: Vec::new(), slots: Vec::new(), holes: Vec::new() };
        template.read(Plain::new(written).text.trim()).map_err(|fault| {
            Error::new(ErrorKind::Syntax, format!("the template \"{}\" {fault}", excerpt(written)))
                .with_hint("write letters and holes, like \"dh{bonus}\" or \"{dice}k{kept}\"")
        })?;
        Ok(template)
    }

    fn read(&mut self, mut rest: &str) -> Result<(), String> {
        if rest.len() > BYTES {
            return Err(format!("is over the limit of {BYTES} bytes"));
        }
        // For each parenthesis that is open, whether it holds a comma.
        let mut open = Vec::new();
        while let Some(c) = rest.chars().next() {
            let last = self.symbols.last().copied();
            let sign = (matches!(c, '+' | '-') && Symbol::allows_sign(last)).then_some(c as u8);
            if let Some((takes, name, after)) = slot(&rest[usize::from(sign.is_some())..]) {
                self.add_slot(Slot { sign, takes }, name)?;
                rest = after;
                continue;
            }
            rest = &rest[c.len_utf8()..];
            match c {
                ' ' => rest = rest.trim_start_matches(' '),
                '{' => return Err("has a `{` that is never closed".into()),
                '(' => open.push(false),
                ',' => open.last_mut().into_iter().for_each(|has_comma| *has_comma = true),
                ')' if open.pop() == Some(true) => {}
                ')' => return Err("has parentheses that hold neither one hole nor commas".into()),
                _ if "}[]\"".contains(c) || c.is_whitespace() || is_control(c) => {
                    return Err(format!("cannot hold `{}`", c.escape_debug()));
                }
                _ => {}
            }
            let next = rest.chars().next().unwrap_or_default();
            if c != ' ' || !last.is_some_and(|last| last.absorbs_spaces(next)) {
                self.symbols.push(Symbol::of(c));
            }
        }
        let is_letter = |symbol: &Symbol| matches!(symbol, Symbol::Char(c) if c.is_alphabetic());
        match self.symbols.first() {
            _ if !open.is_empty() => Err("has a `(` that is never closed".into()),
            _ if !self.symbols.iter().any(is_letter) => Err("needs a letter".into()),
            Some(first) if *first == Symbol::Slot || is_letter(first) => Ok(()),
            _ => Err("must start with a letter, a digit or a hole".into()),
        }
    }

    fn add_slot(&mut self, slot: Slot, name: Option<&str>) -> Result<(), String> {
        let is_bare = |slot: &Slot| slot.takes != Takes::Parentheses;
        if self.symbols.last() == Some(&Symbol::Slot)
            && self.slots.last().is_some_and(is_bare)
            && is_bare(&slot)
        {
            return Err("matches in two ways, since nothing divides two of its numbers".into());
        }
        if let Some(name) = name {
            let is_in_name = |c: char| c.is_alphanumeric() || "-_?!".contains(c);
            if !name.starts_with(char::is_alphabetic) || !name.chars().all(is_in_name) {
                return Err("has a hole that holds no name".into());
            }
            if self.holes.iter().any(|own| own == name) {
                return Err(format!("has the hole `{name}` twice"));
            }
            self.holes.push(name.to_owned());
        }
        self.symbols.push(Symbol::Slot);
        self.slots.push(slot);
        Ok(())
    }
}
