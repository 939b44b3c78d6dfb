//! Whole programs to Scheme. Each language of programs is a [`FrontEnd`].

pub(crate) mod anydice;
pub(crate) mod outputs;
pub(crate) mod tables;

use std::sync::Arc;

use self::tables::TableFile;
use crate::base::error::{Error, Result};
use crate::notation::Dialect;
use crate::scheme::code::Unit;
use crate::scheme::reader::read_all;
use crate::scheme::scope::Scopes;
use crate::scheme::syntax::Syntax;

/// A language of programs.
pub(crate) trait FrontEnd: Sync {
    fn dialect(&self) -> Dialect;

    /// The endings of its files' names, without the dot.
    fn extensions(&self) -> &'static [&'static str];

    /// Reads the text of a file with this name.
    fn read(&self, name: &str, text: &str) -> Result<Program>;

    /// Whether its programs stand alone: each ends by naming its outputs, and its definitions are its own.
    fn is_self_contained(&self) -> bool;

    /// The library that its programs import, if that has been compiled ahead.
    fn library(&self) -> Result<Option<&'static (Scopes, Arc<Unit>)>> {
        Ok(None)
    }

    /// Itself, if its programs only define tables.
    fn table_file(&self) -> Option<TableFile> {
        None
    }
}

const ALL: [&dyn FrontEnd; 4] = [&Scheme, &anydice::AnyDice, &TableFile::Markdown, &TableFile::Csv];

/// The front end of a dialect, unless that is dice notation.
pub(crate) fn of_dialect(dialect: Dialect) -> Option<&'static dyn FrontEnd> {
    ALL.into_iter().find(|own| own.dialect() == dialect)
}

/// The front end that the ending of a file's name stands for.
pub(crate) fn of_file(name: &str) -> Option<&'static dyn FrontEnd> {
    let (_, ending) = name.rsplit_once('.')?;
    ALL.into_iter().find(|own| own.extensions().iter().any(|own| own.eq_ignore_ascii_case(ending)))
}

/// The format of a file of tables, if its name says that it is one.
pub(crate) fn table_file(name: &str) -> Option<TableFile> {
    of_file(name)?.table_file()
}

/// A program as Scheme, and what its front end noticed on the way.
#[derive(Default)]
pub(crate) struct Program {
    pub forms: Vec<Syntax>,
    /// Its forms when the whole of it is made one roll, if those are others.
    pub as_roll: Option<Vec<Syntax>>,
    /// The calls of functions that do not exist. They are errors only if they are reached.
    pub missing: Vec<Error>,
    /// The variables that it leaves to the host, each with the error for its having no value.
    pub unset: Vec<(String, Error)>,
    pub warnings: Vec<Error>,
}

impl Program {
    /// Whether its last form starts with this word.
    pub fn ends_with(&self, word: &str) -> bool {
        self.forms.last().and_then(|form| form.items()?.first()?.name()) == Some(word)
    }

    /// Adds to an error of its run what is known of the name that the error is about.
    pub fn explain(&self, error: Error) -> Error {
        let mut foreseen = self.missing.iter().chain(self.unset.iter().map(|(_, error)| error));
        let Some(own) = foreseen.find(|own| own.message() == error.message()) else { return error };
        let error = own.hint().into_iter().fold(error, Error::with_hint);
        own.remedies().iter().cloned().fold(error, Error::with_remedy)
    }
}

pub(crate) struct Scheme;

impl FrontEnd for Scheme {
    fn dialect(&self) -> Dialect {
        Dialect::Scheme
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["scm"]
    }

    fn read(&self, _: &str, text: &str) -> Result<Program> {
        Ok(Program { forms: read_all(text)?, ..Program::default() })
    }

    fn is_self_contained(&self) -> bool {
        false
    }
}
