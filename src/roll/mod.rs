//! A compiled roll.

mod errors;
mod recompile;
#[cfg(feature = "report")]
mod rows;
mod scheme;
mod sense;
#[cfg(feature = "report")]
mod setting;
mod tables;

use std::fmt;
use std::sync::{Arc, OnceLock};

use self::errors::{explain, place};
pub(crate) use self::scheme::scheme_name;
use crate::base::error::{Error, NamedText, Result};
use crate::language::{dice_text, totalled};
use crate::notation::ast::Ast;
use crate::notation::lower::{Direct, lower};
use crate::notation::names::{Assumed, Lookup, Names, ROLL_ROOM};
use crate::notation::read::{Mention, Read, Reader};
use crate::notation::splice::Spliced;
use crate::notation::{Audience, Dialect, Edit, Fixed, Query, ReadOptions, warnings};
use crate::programs::{self, FrontEnd, Program};
use crate::scheme::code::Unit;
use crate::scheme::compile;
use crate::scheme::expand::{self, Options};
use crate::scheme::scope::{PRIVATE, Scopes};

/// What an engine reads text with.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub reading: ReadOptions,
    pub scopes: &'a Scopes,
    pub options: Options<'a>,
    pub names: &'a dyn Names,
}

impl<'a> Context<'a> {
    pub fn reader(self) -> Reader<'a> {
        Reader::new(self.reading, Lookup::new(self.names, ROLL_ROOM), Some(self.scopes))
    }
}

/// The file or message that a roll is part of.
#[derive(Clone)]
pub(crate) struct Origin {
    pub source: Arc<NamedText>,
    /// Where the roll starts: in `spliced` if there is that, and otherwise in the source.
    pub start: usize,
    pub spliced: Option<Arc<Spliced>>,
}

/// A roll that is ready to be rolled, by any engine on any thread. Cloning one is cheap.
///
/// Its variables and functions are looked up when it is rolled. The macros that
/// it calls are those that the compiling engine had. If a variable that
/// [holds text](crate::Engine::set_text) has changed, the roll is read again each time.
#[derive(Clone)]
pub struct Roll(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    text: Box<str>,
    reading: ReadOptions,
    body: Body,
    scopes: Scopes,
    warnings: Vec<Error>,
    /// Whether its first warning is an error that lenient mode forgave.
    is_forgiven: bool,
    origin: Option<Origin>,
    /// Identifies the variables' texts that it was read with. An engine with the same stamp need not read it
    /// again. It is `u64::MAX`, which no engine has, if the reading depended on anything else.
    stamp: u64,
    inputs: Option<Box<Inputs>>,
    /// Its code without and with a record, each compiled when first needed.
    units: [OnceLock<Arc<Unit>>; 2],
}

/// What a roll was made from besides its text. Most have none of it.
#[derive(Clone, Default)]
struct Inputs {
    queries: Vec<Query>,
    mentions: Vec<Mention>,
    assumed: Assumed,
    edits: Vec<Edit>,
    /// Whether its text no longer says all of it, so that it cannot be read again.
    is_fixed: bool,
    /// Whether reading it looked through the names of all the variables, so that any new one might matter.
    saw_all_names: bool,
    /// Whether its text is only a call of code that was written elsewhere, and so no place for an error.
    is_stand_in: bool,
    /// The number of its line in a message, and its audience there.
    sent: Option<(usize, Audience)>,
    /// A label that follows it there.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    later_label: Option<Box<str>>,
}

#[derive(Clone)]
pub(crate) enum Body {
    Dice(Ast),
    Program(Arc<Program>),
}

/// A warning for each variable that may have been meant as an answer, given the names that were `used`.
pub(crate) fn unused_answers(
    queries: &[Query],
    names: &dyn Names,
    used: impl Fn(&str) -> bool,
) -> Vec<Error> {
    if queries.is_empty() {
        return Vec::new();
    }
    let unused = names.all().into_iter().filter(|&(name, is_loaded)| !is_loaded && !used(name));
    warnings::unused_answers(queries, unused.map(|(name, _)| name).collect())
}

impl Roll {
    pub(crate) fn new(text: &str, context: Context<'_>, origin: Option<Origin>) -> Result<Roll> {
        let Context { reading, names, .. } = context;
        if let Some(front_end) = programs::of_dialect(reading.dialect) {
            return Roll::read_program(front_end, text, context, origin);
        }
        let mut reader = context.reader();
        reader.is_lowered_next = origin.is_none() && !reading.lenient;
        let mut read = reader.read(text);
        if let Ok(read) = &mut read
            && !read.queries.is_empty()
            && origin.is_none()
        {
            let (seen, variables) = (reader.lookup.seen(), read.ast.variables());
            let unused = unused_answers(&read.queries, names, |name| {
                seen.contains(name) || variables.contains(&name)
            });
            read.warnings.extend(unused);
        }
        let saw_all_names = reader.lookup.has_tried_cases()
            || read.as_ref().is_ok_and(|read| !read.queries.is_empty());
        let roll = Roll::of_read(text, read, Some(reader.lookup.assumed), context, origin)?;
        if saw_all_names {
            return Ok(roll.with_inputs(|inputs| inputs.saw_all_names = true));
        }
        Ok(roll)
    }

    fn with_inputs(self, change: impl FnOnce(&mut Inputs)) -> Roll {
        let mut inner = Arc::unwrap_or_clone(self.0);
        change(inner.inputs.get_or_insert_default());
        Roll(Arc::new(inner))
    }

    /// A roll from what reading its text gave. Without what that `assumed`, it is never read again.
    pub(crate) fn of_read(
        text: &str,
        read: Result<Read>,
        assumed: Option<Assumed>,
        Context { reading, scopes, names, .. }: Context<'_>,
        origin: Option<Origin>,
    ) -> Result<Roll> {
        let placed = |error| explain(error, text, reading, origin.as_ref(), names);
        let (Read { mut ast, warnings, queries, mentions }, is_forgiven) = match read {
            Err(error) if reading.lenient && error.kind().is_catchable() => {
                (Read { warnings: vec![placed(error)], ..Ast::zero(reading.dialect).into() }, true)
            }
            read => (read.map_err(placed)?, false),
        };
        if origin.is_some() {
            // A file may hold a million rolls.
            ast.nodes.shrink_to_fit();
        }
        let is_plain = queries.is_empty() && assumed.as_ref().is_some_and(Assumed::is_empty);
        let stamp = names.stamp().filter(|_| !assumed.as_ref().is_some_and(Assumed::has_values));
        let inputs = (!is_plain).then(|| {
            let is_fixed = assumed.is_none();
            let assumed = assumed.unwrap_or_default();
            Box::new(Inputs { queries, mentions, assumed, is_fixed, ..Inputs::default() })
        });
        let place = |warning: Error| {
            if is_forgiven { warning } else { place(warning, text, origin.as_ref()) }
        };
        Ok(Roll(Arc::new(Inner {
            text: text.into(),
            reading,
            body: Body::Dice(ast),
            scopes: scopes.clone(),
            warnings: warnings.into_iter().map(place).collect(),
            is_forgiven,
            origin,
            stamp: stamp.unwrap_or(u64::MAX),
            inputs,
            units: Default::default(),
        })))
    }

    /// A whole program as one roll. What it defines is its own.
    pub(crate) fn read_program(
        front_end: &dyn FrontEnd,
        text: &str,
        context: Context<'_>,
        origin: Option<Origin>,
    ) -> Result<Roll> {
        let name = origin.as_ref().and_then(|origin| origin.source.name.as_deref());
        let program = front_end.read(name.unwrap_or_default(), text);
        let placed = |error| explain(error, text, context.reading, origin.as_ref(), context.names);
        Roll::of_program(program.map_err(placed)?, text, context, origin)
    }

    fn of_program(
        program: Program,
        text: &str,
        Context { reading, scopes, options, names }: Context<'_>,
        origin: Option<Origin>,
    ) -> Result<Roll> {
        let placed = |error| explain(error, text, reading, origin.as_ref(), names);
        let warnings = program.warnings.iter();
        let warnings = warnings.map(|own| place(own.clone(), text, origin.as_ref())).collect();
        let mut scopes = scopes.clone();
        scopes.get_mut(0).suffix = PRIVATE.into();
        let script = origin.as_ref().and_then(|origin| origin.source.name.as_deref());
        let file =
            origin.as_ref().map(|origin| origin.source.clone()).filter(|file| *file.text == *text);
        let source = file.or_else(|| Some(NamedText::new(None, text)));
        let options =
            Options { script: script.or(Some("<roll>")), source: source.as_ref(), ..options };
        let mut expansion = expand::program(
            program.as_roll.as_ref().unwrap_or(&program.forms),
            &scopes,
            options.for_text(text.len()),
        )
        .map_err(placed)?;
        expansion.program.body = totalled(expansion.program.body.take());
        let unit =
            Arc::new(compile::program(&expansion.program, options.language, source.clone())?);
        Ok(Roll(Arc::new(Inner {
            text: text.into(),
            reading,
            body: Body::Program(Arc::new(program)),
            scopes: expansion.scopes,
            warnings,
            is_forgiven: false,
            origin,
            stamp: names.stamp().unwrap_or(u64::MAX),
            inputs: None,
            units: [unit.clone().into(), unit.into()],
        })))
    }

    /// This roll as a stand-in for an output of a program that has these warnings.
    pub(crate) fn standing_in(self, warnings: Vec<Error>) -> Roll {
        let inputs = Some(Box::new(Inputs { is_stand_in: true, ..Inputs::default() }));
        Roll(Arc::new(Inner { warnings, inputs, ..Arc::unwrap_or_clone(self.0) }))
    }

    /// This roll as one on a line of a message.
    pub(crate) fn sent(self, line: usize, audience: Audience, label: Option<&str>) -> Roll {
        self.with_inputs(|inputs| {
            (inputs.sent, inputs.later_label) = (Some((line, audience)), label.map(Box::from));
        })
    }

    #[cfg(feature = "serde")]
    pub(crate) fn later_label(&self) -> Option<&str> {
        self.0.inputs.as_ref()?.later_label.as_deref()
    }

    /// The variables that its message put into its text, if that does so.
    #[cfg(feature = "serde")]
    pub(crate) fn spliced_parts(
        &self,
    ) -> Option<impl Iterator<Item = (crate::base::error::Span, &crate::notation::splice::Part)>>
    {
        let Origin { start, spliced, .. } = self.0.origin.as_ref()?;
        Some(spliced.as_ref()?.parts(*start..start + self.text().len()))
    }

    /// Who may see its result, as its command or its line of a message says.
    pub fn audience(&self) -> &Audience {
        match self.0.inputs.as_ref().and_then(|inputs| inputs.sent.as_ref()) {
            Some((_, audience)) => audience,
            None => self.ast().map_or(&Audience::All, |ast| ast.audience),
        }
    }

    /// If it is part of a message, the index of its [line](crate::MessageOutcome::lines).
    pub fn line(&self) -> Option<usize> {
        Some(self.0.inputs.as_ref()?.sent.as_ref()?.0)
    }

    fn program(&self) -> Option<&Program> {
        if let Body::Program(program) = self.body() { Some(program) } else { None }
    }

    /// The text that it was compiled from.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The dialect that the text was read in.
    pub fn dialect(&self) -> Dialect {
        self.0.reading.dialect
    }

    /// The names of its variables, in order of first use, those inside its named rolls included. A Roll20 query's name is its prompt.
    pub fn variables(&self) -> Vec<&str> {
        let of_program =
            || self.program().iter().flat_map(|own| &own.unset).map(|(name, _)| &**name).collect();
        self.ast().map_or_else(of_program, Ast::variables)
    }

    /// The variables whose text was read as part of it.
    pub(crate) fn variables_with_text(&self) -> impl Iterator<Item = &str> {
        self.0.inputs.iter().flat_map(|inputs| inputs.assumed.with_text())
    }

    /// What is valid but may not be what was meant, such as dice in a comment, and what lenient mode forgave.
    pub fn warnings(&self) -> &[Error] {
        &self.0.warnings
    }

    /// Whether its text is bad, and lenient mode made it 0 with a warning.
    pub(crate) fn is_forgiven(&self) -> bool {
        self.0.is_forgiven
    }

    pub(crate) fn check_exportable(&self) -> Result<()> {
        if !matches!(self.ast().and_then(|ast| ast.fixed), Some(Fixed::Max | Fixed::Min)) {
            return Ok(());
        }
        let message = "a roll whose dice all show their highest or lowest face cannot be exported";
        Err(Error::new(crate::ErrorKind::Unsupported, message).with_hint("roll it for its total"))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn reading(&self) -> ReadOptions {
        self.0.reading
    }

    /// The name of the file or program that it is from.
    #[cfg(feature = "serde")]
    pub(crate) fn file(&self) -> Option<&str> {
        self.0.origin.as_ref()?.source.name.as_deref()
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
    pub(crate) fn compiled(&self, recorded: bool) -> Option<&Arc<Unit>> {
        self.0.units[usize::from(recorded)].get()
    }

    /// The errors of its calls whose arguments do not fit. An option is checked before the roll is made, since
    /// a procedure that takes none would see it as one more argument.
    pub(crate) fn misfits<'a>(
        &'a self,
        scopes: &'a Scopes,
        all: bool,
    ) -> impl Iterator<Item = Error> + 'a {
        let binding = |name: &str| dice_text::binding(scopes, name);
        self.ast().into_iter().flat_map(move |ast| dice_text::misfits(ast, binding, scopes, all))
    }

    pub(crate) fn compile(&self, recorded: bool, options: Options<'_>) -> Result<&Arc<Unit>> {
        let slot = &self.0.units[usize::from(recorded)];
        if let Some(unit) = slot.get() {
            return Ok(unit);
        }
        // A program was compiled as it was read, so this is dice text.
        let ast = self
            .ast()
            .ok_or_else(|| Error::new(crate::ErrorKind::Internal, "a program has no code"))?;
        self.misfits(&self.0.scopes, false).next().map_or(Ok(()), Err)?;
        // An average rolls nothing that a breakdown could show.
        let recorded = recorded && ast.fixed != Some(Fixed::Average);
        let forms = Direct { recorded, unlabelled: !recorded, ..Direct::default() };
        let (form, options) =
            (lower(ast, &forms, self.is_lenient())?, options.for_text(self.text().len()));
        let program = expand::expression(&form, &self.0.scopes, options)?;
        let unit = Arc::new(compile::program(&program, options.language, None)?);
        Ok(slot.get_or_init(|| unit))
    }
}

impl fmt::Debug for Roll {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Roll").field(&self.text()).field(&self.dialect()).finish()
    }
}
