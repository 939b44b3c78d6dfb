//! Scheme text to [`Syntax`]: the whole lexical syntax of R7RS, less complex numbers.
//!
//! Open lists wait on an explicit stack, so depth costs no recursion.

use std::sync::Arc;

use foldhash::HashSet;
use logos::{Lexer, Logos};

use super::syntax::{Ident, Kind, Syntax};
use crate::base::error::{Error, Result, Span};
use crate::base::limits::{FILE_DEPTH, check_file_size, too_deep};
use crate::base::text::excerpt;
use crate::number::Number;

/// An alias, since logos would give any lifetime written in the enum to the text.
type Keyword = &'static str;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[\s\u{feff}]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
enum Token {
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("#(")]
    Vector,
    #[regex(r"#[uU]8\(")]
    Bytes,
    #[token("'", |_| "quote")]
    #[token("`", |_| "quasiquote")]
    #[token(",", |_| "unquote")]
    #[token(",@", |_| "unquote-splicing")]
    Prefix(Keyword),
    #[token("#;")]
    Skip,
    #[token("#|")]
    Comment,
    #[token("\"", |_| '"')]
    #[token("|", |_| '|')]
    Quoted(char),
    #[token("#\\")]
    Char,
    #[regex("#[0-9]+=")]
    Label,
    #[regex("#[0-9]+#")]
    Reference,
    #[regex(r#"[^\s()"';`,|#\[\]{}\u{feff}][^\s()";|\[\]{}]*"#)]
    #[regex(r#"#[a-zA-Z!][^\s()";|\[\]{}]*"#)]
    Atom,
}

pub(crate) const CHAR_NAMES: [(&str, char); 9] = [
    ("alarm", '\x07'),
    ("backspace", '\x08'),
    ("delete", '\x7f'),
    ("escape", '\x1b'),
    ("newline", '\n'),
    ("null", '\0'),
    ("return", '\r'),
    ("space", ' '),
    ("tab", '\t'),
];

/// A datum that has begun and waits for more.
struct Pending {
    token: Token,
    span: Span,
    items: Vec<Syntax>,
    /// How many items came before a dot.
    dot: Option<usize>,
}

pub(crate) struct Reader<'a> {
    lexer: Lexer<'a, Token>,
    pub fold_case: bool,
    /// One copy of each name, however often it is used.
    names: HashSet<Arc<str>>,
    labels: HashSet<u32>,
    /// If they are wanted, the stretches between tokens, which hold only space and line comments.
    gaps: Option<Vec<Span>>,
}

/// Every datum in a script.
pub(crate) fn read_all(text: &str) -> Result<Vec<Syntax>> {
    check_file_size(text)?;
    let mut reader = Reader::new(text);
    std::iter::from_fn(|| reader.read().transpose()).collect()
}

/// Every datum in a script, and each of its line comments from the first semicolon on.
pub(crate) fn read_with_comments(text: &str) -> Result<(Vec<Syntax>, Vec<Span>)> {
    check_file_size(text)?;
    let mut reader = Reader { gaps: Some(Vec::new()), ..Reader::new(text) };
    let forms = std::iter::from_fn(|| reader.read().transpose()).collect::<Result<_>>()?;
    let mut comments = Vec::new();
    for gap in reader.gaps.into_iter().flatten() {
        let mut start = gap.start as usize;
        for line in text[gap.range()].split(['\n', '\r']) {
            comments.extend(line.find(';').map(|at| Span::new(start + at, start + line.len())));
            start += line.len() + 1;
        }
    }
    Ok((forms, comments))
}

/// Whether the text is wrong only in stopping too soon.
pub(crate) fn is_unfinished(error: &Error) -> bool {
    error.message().ends_with(UNCLOSED)
}

const UNCLOSED: &str = "is never closed";

fn unclosed(what: &str, span: impl Into<Span>) -> Error {
    Error::syntax(format!("this {what} {UNCLOSED}"), span)
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Reader<'a> {
        Reader {
            lexer: Token::lexer(text),
            fold_case: false,
            names: HashSet::default(),
            labels: HashSet::default(),
            gaps: None,
        }
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> usize {
        self.lexer.span().end
    }

    fn error(&self, message: impl Into<String>) -> Error {
        Error::syntax(message, self.lexer.span())
    }

    fn next_token(&mut self) -> Option<Result<Token, ()>> {
        let (start, token) = (self.offset(), self.lexer.next());
        if let Some(gaps) = &mut self.gaps {
            let end = token.map_or(self.lexer.source().len(), |_| self.lexer.span().start);
            gaps.extend((end > start + 1).then(|| Span::new(start, end)));
        }
        token
    }

    /// The next datum, or `None` at the end of the text.
    pub fn read(&mut self) -> Result<Option<Syntax>> {
        let mut open: Vec<Pending> = Vec::new();
        self.labels.clear();
        while let Some(token) = self.next_token() {
            let token =
                token.map_err(|()| self.error(format!("unexpected `{}`", self.lexer.slice())))?;
            let mut datum = match token {
                Token::Open
                | Token::Vector
                | Token::Bytes
                | Token::Prefix(_)
                | Token::Skip
                | Token::Label => {
                    if open.len() == FILE_DEPTH {
                        return Err(too_deep(FILE_DEPTH).at(self.lexer.span().into()));
                    }
                    if token == Token::Label {
                        self.labels.insert(self.label(self.lexer.span().into())?);
                    }
                    open.push(Pending {
                        token,
                        span: self.lexer.span().into(),
                        items: Vec::new(),
                        dot: None,
                    });
                    continue;
                }
                Token::Close => self.close(open.pop())?,
                Token::Atom if self.lexer.slice() == "." => {
                    match open.last_mut() {
                        Some(Pending { token: Token::Open, items, dot: dot @ None, .. })
                            if !items.is_empty() =>
                        {
                            *dot = Some(items.len())
                        }
                        _ => return Err(self.error("a dot belongs before the last item of a list")),
                    }
                    continue;
                }
                _ => match self.simple(token)? {
                    Some(kind) => Syntax::new(kind, self.lexer.span().into()),
                    None => continue,
                },
            };
            loop {
                let Some(parent) = open.last_mut() else { return Ok(Some(datum)) };
                let span = parent.span.to(datum.span);
                match parent.token {
                    Token::Prefix(name) => {
                        datum =
                            Syntax::list([Syntax::new(self.symbol(name), parent.span), datum], span)
                    }
                    Token::Label => datum = self.labelled(parent.span, datum)?,
                    Token::Skip => {
                        open.pop();
                        break;
                    }
                    _ => {
                        parent.items.push(datum);
                        break;
                    }
                }
                open.pop();
            }
        }
        open.pop().map_or(Ok(None), |pending| {
            Err(unclosed(
                &format!("`{}`", &self.lexer.source()[pending.span.range()]),
                pending.span,
            ))
        })
    }

    fn label(&self, span: Span) -> Result<u32> {
        let text = &self.lexer.source()[span.range()];
        text[1..text.len() - 1]
            .parse()
            .map_err(|_| Error::syntax("this datum label is too large", span))
    }

    fn labelled(&self, label: Span, datum: Syntax) -> Result<Syntax> {
        let span = label.to(datum.span);
        if matches!(datum.kind, Kind::Reference(_)) {
            return Err(Error::syntax("a datum label cannot stand for a reference", span));
        }
        Ok(Syntax::new(Kind::Label(self.label(label)?, Arc::new(datum)), span))
    }

    fn close(&self, pending: Option<Pending>) -> Result<Syntax> {
        let Some(Pending { token, span, mut items, dot }) = pending else {
            return Err(self.error("this `)` closes nothing"));
        };
        let span = span.to(self.lexer.span().into());
        match (token, dot) {
            (Token::Open, None) => Ok(Syntax::list(items, span)),
            (Token::Open, Some(dot)) => match items.pop() {
                Some(tail) if items.len() == dot => Ok(Syntax::dotted(items, tail, span)),
                _ => Err(Error::syntax("exactly one item must follow the dot", span)),
            },
            (Token::Vector, _) => Ok(Syntax::new(Kind::Vector(items.into()), span)),
            (Token::Bytes, _) => {
                let byte = |item: &Syntax| match item.number() {
                    Some(&Number::Int(n @ 0..=255)) => Ok(n as u8),
                    _ => Err(Error::syntax(
                        "a bytevector holds whole numbers from 0 to 255",
                        item.span,
                    )),
                };
                Ok(Syntax::new(Kind::Bytes(items.iter().map(byte).collect::<Result<_>>()?), span))
            }
            _ => Err(self.error("a datum is missing before this `)`")),
        }
    }

    fn symbol(&mut self, name: &str) -> Kind {
        let name = self.names.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::<str>::from(name);
            self.names.insert(name.clone());
            name
        });
        Kind::Ident(Ident::Symbol(name))
    }

    /// A datum of one token, or `None` for a comment or directive.
    fn simple(&mut self, token: Token) -> Result<Option<Kind>> {
        Ok(Some(match token {
            Token::Comment => return self.block_comment().map(|()| None),
            Token::Quoted('"') => Kind::String(self.quoted('"')?.into()),
            Token::Quoted(bar) => {
                let name = self.quoted(bar)?;
                self.symbol(&name)
            }
            Token::Char => Kind::Char(self.character()?),
            Token::Reference => match self.label(self.lexer.span().into())? {
                label if self.labels.contains(&label) => Kind::Reference(label),
                _ => return Err(self.error("this datum label is not defined")),
            },
            _ => return self.atom(),
        }))
    }

    fn atom(&mut self) -> Result<Option<Kind>> {
        let text = self.lexer.slice();
        if let Some(n) =
            Number::parse(text, 10).map_err(|error| error.at(self.lexer.span().into()))?
        {
            return Ok(Some(Kind::Number(n)));
        }
        if !text.starts_with('#') {
            return Ok(Some(if self.fold_case {
                self.symbol(&text.to_lowercase())
            } else {
                self.symbol(text)
            }));
        }
        match &*text.to_ascii_lowercase() {
            "#t" | "#true" => return Ok(Some(Kind::Bool(true))),
            "#f" | "#false" => return Ok(Some(Kind::Bool(false))),
            "#!fold-case" => self.fold_case = true,
            "#!no-fold-case" => self.fold_case = false,
            _ => return Err(self.error(format!("`{}` is not Scheme syntax", excerpt(text)))),
        }
        Ok(None)
    }

    fn block_comment(&mut self) -> Result<()> {
        let rest = self.lexer.remainder().as_bytes();
        let (mut depth, mut at) = (1, 0);
        while depth > 0 {
            match rest.get(at..at + 2) {
                Some(b"|#") => (depth, at) = (depth - 1, at + 2),
                Some(b"#|") => (depth, at) = (depth + 1, at + 2),
                Some(_) => at += 1,
                None => return Err(unclosed("comment", self.lexer.span())),
            }
        }
        self.lexer.bump(at);
        Ok(())
    }

    fn character(&mut self) -> Result<char> {
        let rest = self.lexer.remainder();
        let first =
            rest.chars().next().ok_or_else(|| self.error("a character must follow `#\\`"))?;
        let more = if first.is_alphanumeric() {
            rest.find(|c: char| c.is_whitespace() || "()\";|'".contains(c)).unwrap_or(rest.len())
        } else {
            0
        };
        self.lexer.bump(more.max(first.len_utf8()));
        if more <= first.len_utf8() {
            return Ok(first);
        }
        let name =
            if self.fold_case { rest[..more].to_lowercase() } else { rest[..more].to_owned() };
        let named = CHAR_NAMES.iter().find(|(known, _)| *known == name).map(|&(_, c)| c);
        named
            .or_else(|| name.strip_prefix('x').and_then(hex_char))
            .ok_or_else(|| self.error(format!("no character is called `{}`", excerpt(&name))))
    }

    /// The text up to the closing quote or bar, with its escapes read.
    fn quoted(&mut self, close: char) -> Result<String> {
        let (opening, whole) = (self.lexer.span(), self.lexer.remainder());
        let never_closed =
            || unclosed(if close == '"' { "string" } else { "`|`" }, opening.clone());
        let (mut text, mut rest) = (String::new(), whole);
        loop {
            let at = rest.find([close, '\\', '\r']).ok_or_else(never_closed)?;
            text.push_str(&rest[..at]);
            let (mark, after) = (rest.as_bytes()[at], &rest[at + 1..]);
            let offset = opening.end + whole.len() - after.len();
            rest = match mark {
                b'\\' if after.is_empty() => return Err(never_closed()),
                b'\\' => escape(after, &mut text)
                    .ok_or_else(|| Error::syntax("unknown escape", offset - 1..offset))?,
                // A line ending is one newline, however the file was saved.
                b'\r' => {
                    text.push('\n');
                    after.strip_prefix('\n').unwrap_or(after)
                }
                _ => {
                    self.lexer.bump(whole.len() - after.len());
                    return Ok(text);
                }
            };
        }
    }
}

fn hex_char(digits: &str) -> Option<char> {
    u32::from_str_radix(digits, 16)
        .ok()
        .filter(|_| !digits.starts_with('+'))
        .and_then(char::from_u32)
}

/// Reads what follows a backslash into `text`, and gives what is left.
fn escape<'a>(rest: &'a str, text: &mut String) -> Option<&'a str> {
    text.push(match rest.chars().next()? {
        'a' => '\x07',
        'b' => '\x08',
        't' => '\t',
        'n' => '\n',
        'r' => '\r',
        c @ ('"' | '\\' | '|') => c,
        'x' | 'X' => {
            let (digits, after) = rest[1..].split_once(';')?;
            text.push(hex_char(digits)?);
            return Some(after);
        }
        _ => {
            let ending = rest.trim_start_matches([' ', '\t']);
            let next_line =
                ending.strip_prefix("\r\n").or_else(|| ending.strip_prefix(['\n', '\r']))?;
            return Some(next_line.trim_start_matches([' ', '\t']));
        }
    });
    Some(&rest[1..])
}
