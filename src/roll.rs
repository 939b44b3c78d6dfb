//! A compiled roll.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::error::{Error, ErrorKind, Result, Source, Span};
use crate::language::{Direct, language};
use crate::notation::ast::{Ast, Kind};
use crate::notation::lower::{self, Sexps, lower};
use crate::notation::{self, Dialect};
use crate::scheme::code::Unit;
use crate::scheme::expand::{self, Options};
use crate::scheme::ir::{Ir, Program};
use crate::scheme::reader::read_all;
use crate::scheme::scope::{PRIVATE, Scopes, USER_PREFIX};
use crate::scheme::syntax::Syntax;
use crate::scheme::{compile, sexp};

/// How text is read as a roll.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    pub dialect: Dialect,
    pub comments: bool,
    pub lenient: bool,
}

/// A roll that is ready to be rolled, by any engine on any thread. Cloning one is cheap.
///
/// Its variables and functions are looked up when it is rolled. The macros that
/// it calls are those that the compiling engine had.
#[derive(Clone)]
pub struct Roll(Arc<Inner>);

struct Inner {
    text: Box<str>,
    reading: Reading,
    body: Body,
    scopes: Scopes,
    warnings: Vec<Error>,
    /// The file that it is a line of, and where in that its text starts.
    origin: Option<(Arc<Source>, usize)>,
    /// Its code without and with a trace, each compiled when first needed.
    units: [OnceLock<Arc<Unit>>; 2],
}

pub(crate) enum Body {
    Dice(Ast),
    Scheme(Vec<Syntax>),
}

/// Whether a name in dice text has a meaning.
pub(crate) type Known<'a> = &'a dyn Fn(&str) -> bool;

/// Makes a program give the total of a pool, and any other value as it is.
pub(crate) fn totalled(program: Program) -> Program {
    Program {
        body: Ir::CallBuiltin(language().known("result"), vec![program.body], Span::NONE),
        ..program
    }
}

/// The code for a tree of dice text.
pub(crate) fn compile_tree(
    ast: &Ast,
    lenient: bool,
    traced: bool,
    scopes: &Scopes,
    options: Options<'_>,
) -> Result<Unit> {
    let form = lower(ast, &Direct { traced, ..Direct::default() }, lenient)?;
    compile::program(&expand::expression(&form, scopes, options)?, options.language, None)
}

/// Points an error in dice text at that text, and says if another dialect would take it.
pub(crate) fn explain(
    error: Error,
    text: &str,
    reading: Reading,
    origin: Option<&(Arc<Source>, usize)>,
    known: Known<'_>,
) -> Error {
    match error.kind() {
        _ if error.text().is_some() || error.span().is_none() => error,
        ErrorKind::Syntax | ErrorKind::Unbound => place(
            notation::suggest_dialect(error, text, reading.dialect, reading.comments, known),
            text,
            origin,
        ),
        _ => place(error, text, origin),
    }
}

/// The symbol for a name of the user's in emitted Scheme, where it must not hide a standard one.
pub(crate) fn scheme_name(name: &str) -> String {
    if language().find_public(name).is_some() || name.starts_with(USER_PREFIX) {
        format!("{USER_PREFIX}{name}")
    } else {
        name.to_owned()
    }
}

impl Roll {
    pub(crate) fn new(
        text: &str,
        reading: Reading,
        scopes: &Scopes,
        options: Options<'_>,
        origin: Option<(Arc<Source>, usize)>,
        known: Known<'_>,
    ) -> Result<Roll> {
        let placed = |error| explain(error, text, reading, origin.as_ref(), known);
        let (mut scopes, mut warnings, units) =
            (scopes.clone(), Vec::new(), <[OnceLock<Arc<Unit>>; 2]>::default());
        let body = if reading.dialect == Dialect::Scheme {
            let forms = read_all(text).map_err(placed)?;
            scopes.get_mut(0).suffix = PRIVATE.into();
            let expansion =
                expand::program(&forms, &scopes, options.for_text(text.len())).map_err(placed)?;
            let unit = Arc::new(compile::program(
                &totalled(expansion.program),
                options.language,
                Some(Source::new(None, text)),
            )?);
            units.iter().for_each(|slot| drop(slot.set(unit.clone())));
            scopes = expansion.scopes;
            Body::Scheme(forms)
        } else {
            let mut ast = match notation::parse(text, reading.dialect, reading.comments)
                .and_then(|ast| lower::check(&ast).map(|()| ast))
            {
                Err(error) if reading.lenient && error.kind().is_catchable() => {
                    warnings.push(placed(error));
                    Ast::zero(reading.dialect)
                }
                parsed => parsed.map_err(placed)?,
            };
            ast.nodes.shrink_to_fit();
            warnings.extend(
                notation::warnings(&ast, text)
                    .into_iter()
                    .map(|warning| place(warning, text, origin.as_ref())),
            );
            Body::Dice(ast)
        };
        Ok(Roll(Arc::new(Inner {
            text: text.into(),
            reading,
            body,
            scopes,
            warnings,
            origin,
            units,
        })))
    }

    /// The text that it was compiled from.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The dialect that the text was read in.
    pub fn dialect(&self) -> Dialect {
        self.0.reading.dialect
    }

    /// The names of its variables, in order of first use. A Roll20 query's name is its prompt.
    pub fn variables(&self) -> Vec<&str> {
        self.ast().map_or_else(Vec::new, Ast::variables)
    }

    /// Its Roll20 queries: each prompt, and the default if it has one. Answer one as a variable.
    pub fn queries(&self) -> Vec<(&str, Option<&str>)> {
        let Some(ast) = self.ast() else { return Vec::new() };
        let mut queries: Vec<(&str, Option<&str>)> = Vec::new();
        for (id, node) in (0..).zip(&ast.nodes) {
            if let Kind::Query(prompt, _) = &node.kind
                && queries.iter().all(|(asked, _)| asked != &&**prompt)
            {
                let default = ast.default_of(id);
                queries
                    .push((prompt, default.map(|default| &self.text()[ast[default].span.range()])));
            }
        }
        queries
    }

    /// What lenient mode forgave, and where Isometry's precedence may surprise.
    pub fn warnings(&self) -> &[Error] {
        &self.0.warnings
    }

    /// The Scheme that it lowers to.
    pub fn to_lexpr(&self) -> Result<lexpr::Value> {
        match self.body() {
            Body::Dice(ast) => self.lowered(ast, false),
            Body::Scheme(forms) if forms.len() == 1 => sexp::to_lexpr(&forms[0]),
            Body::Scheme(forms) => sexp::to_lexpr(&Syntax::list(
                [Syntax::builtin("begin")].into_iter().chain(forms.iter().cloned()),
                Span::NONE,
            )),
        }
    }

    pub(crate) fn lowered(&self, ast: &Ast, in_procedure: bool) -> Result<lexpr::Value> {
        lower(ast, &Sexps { rename: &scheme_name, in_procedure }, self.is_lenient())
    }

    pub(crate) fn is_lenient(&self) -> bool {
        self.0.reading.lenient
    }

    pub(crate) fn body(&self) -> &Body {
        &self.0.body
    }

    #[inline]
    pub(crate) fn ast(&self) -> Option<&Ast> {
        if let Body::Dice(ast) = self.body() { Some(ast) } else { None }
    }

    /// The scopes that a Scheme roll's own `eval` sees.
    #[inline]
    pub(crate) fn private_scopes(&self) -> Option<&Scopes> {
        self.ast().is_none().then_some(&self.0.scopes)
    }

    #[inline]
    pub(crate) fn compiled(&self, traced: bool) -> Option<&Arc<Unit>> {
        self.0.units[usize::from(traced)].get()
    }

    pub(crate) fn compile(&self, traced: bool, options: Options<'_>) -> Result<&Arc<Unit>> {
        let slot = &self.0.units[usize::from(traced)];
        if let Some(unit) = slot.get() {
            return Ok(unit);
        }
        let zero = Ast::zero(self.dialect());
        let unit = compile_tree(
            self.ast().unwrap_or(&zero),
            self.is_lenient(),
            traced,
            &self.0.scopes,
            options.for_text(self.text().len()),
        )?;
        Ok(slot.get_or_init(|| Arc::new(unit)))
    }

    pub(crate) fn explain(&self, error: Error, known: Known<'_>) -> Error {
        explain(error, self.text(), self.0.reading, self.0.origin.as_ref(), known)
    }
}

fn place(error: Error, text: &str, origin: Option<&(Arc<Source>, usize)>) -> Error {
    match (origin, error.span()) {
        (Some((file, start)), Some(span)) => {
            error.moved(Span::new(start + span.start, start + span.end)).within(file)
        }
        _ => error.within(&Source::new(None, text)),
    }
}

impl fmt::Debug for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Roll")
            .field("text", &self.text())
            .field("dialect", &self.dialect())
            .finish()
    }
}
