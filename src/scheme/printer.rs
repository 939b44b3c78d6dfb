//! [`Syntax`] to text on one line. What `write` prints, the reader reads back.

use std::fmt::{self, Write};

use super::reader::CHAR_NAMES;
use super::syntax::{Kind, Syntax};
use crate::base::limits::deeper;
use crate::base::text::is_control;
use crate::number::Number;

/// As `write` prints it; with `{:#}`, as `display` does.
impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Number(n) => n.fmt(f),
            Kind::Bool(b) => f.write_str(if *b { "#t" } else { "#f" }),
            Kind::Char(c) if f.alternate() => f.write_char(*c),
            Kind::Char(c) => match CHAR_NAMES.iter().find(|(_, named)| named == c) {
                Some((name, _)) => write!(f, "#\\{name}"),
                None if is_control(*c) || c.is_whitespace() => write!(f, "#\\x{:x}", u32::from(*c)),
                None => write!(f, "#\\{c}"),
            },
            Kind::String(text) if f.alternate() => f.write_str(text),
            Kind::String(text) => quoted(text, '"', f),
            Kind::Ident(ident) if f.alternate() || is_plain_symbol(ident.name()) => {
                f.write_str(ident.name())
            }
            Kind::Ident(ident) => quoted(ident.name(), '|', f),
            Kind::Bytes(bytes) => sequence("#u8(", bytes, None, f),
            Kind::List(_) | Kind::Dotted(_) => {
                let (items, tail) = self.items_and_tail();
                sequence("(", items, tail, f)
            }
            Kind::Vector(items) => sequence("#(", items, None, f),
            Kind::Label(label, datum) => {
                write!(f, "#{label}=")?;
                datum.fmt(f)
            }
            Kind::Reference(label) => write!(f, "#{label}#"),
            Kind::Unspecified => f.write_str("#<unspecified>"),
            Kind::Opaque(description) => {
                write!(f, "#<{}>", crate::base::text::printable(description))
            }
        }
    }
}

fn sequence<T: fmt::Display>(
    open: &str,
    items: &[T],
    tail: Option<&T>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    deeper(|| {
        f.write_str(open)?;
        for (index, item) in items.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { " " })?;
            item.fmt(f)?;
        }
        if let Some(tail) = tail {
            f.write_str(" . ")?;
            tail.fmt(f)?;
        }
        f.write_char(')')
    })
}

fn quoted(text: &str, quote: char, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char(quote)?;
    for c in text.chars() {
        match c {
            '\n' => f.write_str("\\n"),
            '\t' => f.write_str("\\t"),
            '\r' => f.write_str("\\r"),
            c if c == quote || c == '\\' => write!(f, "\\{c}"),
            c if is_control(c) => write!(f, "\\x{:x};", u32::from(c)),
            c => f.write_char(c),
        }?;
    }
    f.write_char(quote)
}

/// Whether every Scheme reads this name as a symbol without bars around it.
fn is_plain_symbol(name: &str) -> bool {
    let starts_like_number =
        name.trim_start_matches(['+', '-', '.']).starts_with(|c: char| c.is_ascii_digit());
    !matches!(name, "" | "." | "+i" | "-i")
        && !starts_like_number
        && !name.starts_with('@')
        && name.chars().all(|c| c.is_alphanumeric() || "!$%&*/:<=>?^_~+-.@".contains(c))
        && matches!(Number::parse(name, 10), Ok(None))
}
