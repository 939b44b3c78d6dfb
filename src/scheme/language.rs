//! Every standard name and what it means, shared by all the engines of a process.
//!
//! Starting up only finds where each definition in `stdlib/` begins and ends.
//! One is compiled when a program first reaches it, and never again. For that,
//! each is a procedure or a macro, and begins a line with `(define`.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::code::Unit;
use super::ir::{Builtin, Ir};
use super::rules::Macro;
use super::runtime::Native;
use super::syntax::Syntax;
use crate::error::Result;

pub(crate) const SYNTAX: &str = include_str!("../../stdlib/syntax.scm");
pub(crate) const CONTROL: &str = include_str!("../../stdlib/control.scm");
pub(crate) const LISTS: &str = include_str!("../../stdlib/lists.scm");
pub(crate) const DATA: &str = include_str!("../../stdlib/data.scm");

/// The forms that the expander itself knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Quote,
    Quasiquote,
    Lambda,
    Define,
    Set,
    If,
    Cond,
    And,
    Or,
    Begin,
    Let,
    LetStar,
    Letrec,
    DefineSyntax,
    LetSyntax,
    LetrecSyntax,
    SyntaxRules,
    SyntaxError,
    CondExpand,
    Import,
    DefineLibrary,
    /// A word such as `else`, which means something only inside another form.
    Auxiliary,
}

const FORMS: &[(&str, Form)] = &[
    ("quote", Form::Quote),
    ("quasiquote", Form::Quasiquote),
    ("lambda", Form::Lambda),
    ("define", Form::Define),
    ("set!", Form::Set),
    ("if", Form::If),
    ("cond", Form::Cond),
    ("and", Form::And),
    ("or", Form::Or),
    ("begin", Form::Begin),
    ("let", Form::Let),
    ("let*", Form::LetStar),
    ("letrec", Form::Letrec),
    ("letrec*", Form::Letrec),
    ("define-syntax", Form::DefineSyntax),
    ("let-syntax", Form::LetSyntax),
    ("letrec-syntax", Form::LetrecSyntax),
    ("syntax-rules", Form::SyntaxRules),
    ("syntax-error", Form::SyntaxError),
    ("cond-expand", Form::CondExpand),
    ("import", Form::Import),
    ("define-library", Form::DefineLibrary),
    ("else", Form::Auxiliary),
    ("=>", Form::Auxiliary),
    ("_", Form::Auxiliary),
    ("...", Form::Auxiliary),
    ("unquote", Form::Auxiliary),
    ("unquote-splicing", Form::Auxiliary),
];

pub(crate) enum Meaning {
    Form(Form),
    Native(&'static Native),
    Procedure(&'static str, OnceLock<Arc<Unit>>),
    Macro(&'static str, OnceLock<Arc<Macro>>),
}

/// What the layer above adds to Scheme.
pub(crate) struct Extension {
    pub natives: &'static [Native],
    pub source: &'static str,
    /// The library that exports the names above.
    pub library: &'static str,
    /// The source of a library that is not built in, given its name without parentheses.
    pub find_library: fn(&str) -> Option<&'static str>,
    /// The primitive that is called with a form's tag and its value.
    pub note: &'static str,
    /// The primitive that starts by trying [`Host::shortcut`](super::runtime::Host::shortcut).
    pub shortcut: &'static str,
    /// The primitive with so many outcomes that a call on two of its results is worth a frame of its own.
    pub wide: &'static str,
    /// Code to stand in for a call that starts with a string, given the name called and the operands as written.
    pub inline: fn(&str, &[Syntax]) -> Option<Result<Syntax>>,
    /// Makes a faster form of a call to a standard procedure: changes its operands, and gives what to call.
    pub fuse: fn(&Language, Builtin, &mut Vec<Ir>) -> Builtin,
}

pub(crate) struct Language {
    entries: Vec<(&'static str, Meaning)>,
    numbers: HashMap<&'static str, Builtin>,
    /// How many of the entries are Scheme's own.
    core: usize,
    /// The primitive that the extension names as its shortcut.
    pub shortcut: Builtin,
    pub extension: Extension,
}

/// Each definition in a file of `stdlib/`: its name, and its text with the comment above it.
pub(crate) fn definitions(
    source: &'static str,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    source.split("\n\n").filter_map(|text| {
        let start = if text.starts_with("(define") { 0 } else { text.find("\n(define")? };
        let name = text[start..].split_once(' ')?.1.trim_start_matches('(');
        Some((&name[..name.find([' ', ')', '\n'])?], text.trim_end()))
    })
}

fn scheme_entries(source: &'static str) -> impl Iterator<Item = (&'static str, Meaning)> {
    let meaning = if source == SYNTAX {
        |text| Meaning::Macro(text, OnceLock::new())
    } else {
        |text| Meaning::Procedure(text, OnceLock::new())
    };
    definitions(source).map(move |(name, text)| (name, meaning(text)))
}

impl Language {
    pub fn new(extension: Extension) -> Language {
        let natives = |table: &'static [Native]| {
            table.iter().map(|native| (native.name, Meaning::Native(native)))
        };
        let mut entries = Vec::with_capacity(448);
        entries.extend(FORMS.iter().map(|&(name, form)| (name, Meaning::Form(form))));
        entries.extend(super::prims::TABLES.iter().copied().flat_map(natives));
        entries.extend([SYNTAX, CONTROL, LISTS, DATA].into_iter().flat_map(scheme_entries));
        let core = entries.len();
        entries.extend(natives(extension.natives).chain(scheme_entries(extension.source)));
        let numbers = entries
            .iter()
            .enumerate()
            .map(|(number, (name, _))| (*name, number as Builtin))
            .collect();
        let language = Language { entries, numbers, core, shortcut: 0, extension };
        Language { shortcut: language.known(language.extension.shortcut), ..language }
    }

    /// Any standard name, even one of the stdlib's private `%` names.
    #[inline]
    pub fn find(&self, name: &str) -> Option<Builtin> {
        self.numbers.get(name).copied()
    }

    /// A standard name that programs may use.
    pub fn find_public(&self, name: &str) -> Option<Builtin> {
        self.find(name).filter(|_| !name.starts_with('%'))
    }

    /// A name that the crate's own code relies on.
    pub fn known(&self, name: &str) -> Builtin {
        self.find(name).expect("the standard library defines every name that the compiler emits")
    }

    #[inline]
    pub fn name(&self, builtin: Builtin) -> &'static str {
        self.entries[usize::from(builtin)].0
    }

    #[inline]
    pub fn meaning(&self, builtin: Builtin) -> &Meaning {
        &self.entries[usize::from(builtin)].1
    }

    #[cfg(test)]
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|(name, _)| *name)
    }

    /// The names that a built-in library exports.
    pub fn exports(&self, library: &str) -> Option<Vec<&'static str>> {
        if library == self.extension.library {
            return Some(
                self.entries[self.core..]
                    .iter()
                    .map(|(name, _)| *name)
                    .filter(|name| !name.starts_with('%'))
                    .collect(),
            );
        }
        super::standard::LIBRARIES
            .iter()
            .find(|(name, _)| *name == library)
            .map(|(_, names)| names.split_whitespace().collect())
    }
}
