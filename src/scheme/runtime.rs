//! What a primitive sees of the machine: the heap, the meter and the host.
//!
//! A primitive never runs Scheme. If it needs a call, it says so with a [`Signal`].

use std::any::Any;
use std::sync::Arc;

use super::fields::described;
use super::heap::{Foreign, Heap};
use super::signature::wrong_count;
use super::syntax::Syntax;
use super::variables::{Need, Variables};
use super::word::Word;
use crate::base::error::{Error, Result};
use crate::base::limits::{Interrupt, Limits};
use crate::base::text::excerpt;
use crate::number::Number;

/// Why a primitive has no value to give.
pub(crate) enum Signal {
    Error(Error),
    /// A call could not begin, which is the fault of whoever made it.
    Uncallable(Error),
    /// `raise` of this object.
    Raise(Word),
    /// Call this procedure with these arguments in the primitive's place.
    Apply(Word, Vec<Word>),
    /// Call this procedure with the current stack.
    Capture(Word),
    /// Return this value to a captured stack.
    Resume(Word, Word),
    /// Compile this form and run it in the primitive's place.
    Eval(Syntax),
    /// The same, for the form that the extension has [deferred](super::extension::Extension::deferred) under this key.
    Deferred(String),
    /// Stop, and let the driver supply the value.
    Pause(Pause),
    /// Stop with this question, and when the driver says so, call the primitive again. It has had no effect.
    Wait(AnyInquiry),
    /// Collect garbage, and call the primitive again. It has had no effect.
    Crowded,
}

pub(crate) type AnyInquiry = Arc<dyn Any + Send + Sync>;

impl Signal {
    /// The error of a primitive that was called from outside a run, where it can signal nothing else.
    pub fn into_error(self) -> Error {
        if let Signal::Error(error) = self {
            error
        } else {
            Error::value("this can only be done by a running program")
        }
    }
}

/// A question for the driver, and the value that it is about.
pub(crate) struct Pause {
    pub inquiry: AnyInquiry,
    pub about: Word,
}

pub(crate) type Res<T = Word> = std::result::Result<T, Box<Signal>>;

impl From<Error> for Box<Signal> {
    #[cold]
    fn from(error: Error) -> Box<Signal> {
        Box::new(Signal::Error(error))
    }
}

/// A procedure written in Rust. The machine checks the number of arguments.
#[derive(Debug)]
pub(crate) struct Native {
    pub name: &'static str,
    pub least: usize,
    pub most: usize,
    /// Their names, if a message should show them.
    pub parameters: &'static [&'static str],
    pub run: fn(&mut Runtime, &[Word]) -> Res,
    /// Whether it gives back a small integer as it is, so that it need not be called on one.
    pub keeps_integers: bool,
}

/// No upper bound on the number of arguments.
pub(crate) const MANY: usize = usize::MAX;

pub(crate) const fn native(
    name: &'static str,
    least: usize,
    most: usize,
    run: fn(&mut Runtime, &[Word]) -> Res,
) -> Native {
    Native { name, least, most, parameters: &[], run, keeps_integers: false }
}

/// A primitive that takes just these parameters.
pub(crate) const fn taking(
    name: &'static str,
    parameters: &'static [&'static str],
    run: fn(&mut Runtime, &[Word]) -> Res,
) -> Native {
    Native { parameters, ..native(name, parameters.len(), parameters.len(), run) }
}

impl Native {
    /// The message for a call with so many arguments, unless that is right.
    pub fn misfit(&self, given: usize) -> Option<String> {
        (!(self.least..=self.most).contains(&given)).then(|| {
            let names = self.parameters.join(" ");
            let written = if names.is_empty() { names } else { format!("({names})") };
            wrong_count(Some(self.name), (self.least, self.most), given, &written)
        })
    }
}

/// A primitive of one argument that [keeps integers](Native::keeps_integers).
pub(crate) const fn rounding(name: &'static str, run: fn(&mut Runtime, &[Word]) -> Res) -> Native {
    Native { keeps_integers: true, ..native(name, 1, 1, run) }
}

type HostBody = dyn Fn(Vec<Syntax>) -> Result<Syntax> + Send + Sync;

/// A procedure that the embedding program supplies.
pub(crate) struct HostFunction {
    pub name: String,
    /// How many arguments it takes, unless that is any number.
    pub arity: Option<usize>,
    pub pure: bool,
    pub body: Box<HostBody>,
}

impl Foreign for HostFunction {
    fn describe(&self) -> &str {
        "procedure"
    }

    fn bytes(&self) -> usize {
        size_of::<HostFunction>()
    }

    fn same(&self, other: &dyn Foreign) -> bool {
        std::ptr::addr_eq(self, other)
    }

    fn digest(&self, state: &mut dyn std::hash::Hasher) {
        state.write(self.name.as_bytes());
    }
}

pub(crate) type Sink = Box<dyn FnMut(&str) -> Result<()> + Send>;

/// Where text written to the console goes.
pub(crate) enum Console {
    /// Kept for the host to take. Each evaluation starts it afresh.
    Buffer(String),
    Stream(Sink),
    Discard,
}

/// The state of `dynamic-wind`, handlers and parameters, which `stdlib/` keeps here by number.
pub(crate) const REGISTERS: usize = 4;
pub(crate) const HANDLERS: usize = 0;
/// The procedure that passes a condition to the handlers.
pub(crate) const RAISE: usize = 1;
/// What `parameterize` has bound: a list of pairs of a key and a value.
pub(crate) const PARAMETERS: usize = 3;

/// The most steps between two looks at the interrupt and the size of the heap.
const SLICE: i64 = 4096;

/// The machine knows the type of its host, and so calls it directly. Primitives see any host.
pub(crate) struct Runtime<H: ?Sized = dyn Any + Send> {
    pub heap: Heap,
    /// Steps until the next safepoint; below zero, one is due.
    pub(super) fuel: i64,
    /// Steps left beyond `fuel`.
    reserve: i64,
    pub limits: Limits,
    pub interrupt: Interrupt,
    pub(super) registers: [Word; REGISTERS],
    pub variables: Variables,
    pub console: Console,
    /// Refuse whatever could answer differently when asked again.
    pub pure: bool,
    /// Collect garbage at every chance, and take every shortcut.
    pub stress: bool,
    /// Whether garbage was collected for the primitive that is running.
    pub(super) collected: bool,
    /// Whether the next call is of a procedure itself, even if it has a deputy for unread values.
    pub(super) skips_deputy: bool,
    /// Whether a driver may have put a copy in the place of a list, so that `eqv?` cannot tell two pairs apart.
    pub has_stand_ins: bool,
    /// The bytes of the memory limit that the layer above is using.
    pub borrowed: usize,
    pub host: H,
}

impl<H> Runtime<H> {
    pub(super) fn new(host: H) -> Self {
        Runtime {
            heap: Heap::default(),
            fuel: 0,
            reserve: 0,
            limits: Limits::default(),
            interrupt: Interrupt::default(),
            registers: [Word::NIL; REGISTERS],
            variables: Variables::default(),
            console: Console::Buffer(String::new()),
            pure: false,
            stress: false,
            collected: false,
            skips_deputy: false,
            has_stand_ins: false,
            borrowed: 0,
            host,
        }
    }

    /// A copy that shares the interrupt and writes nowhere.
    pub(super) fn fork(&self, host: H) -> Self {
        Runtime {
            heap: self.heap.clone(),
            interrupt: self.interrupt.clone(),
            variables: self.variables.clone(),
            console: Console::Discard,
            host,
            ..*self
        }
    }
}

impl Runtime {
    #[inline(always)]
    pub fn host<T: Any>(&mut self) -> &mut T {
        self.host.downcast_mut().expect("a language's primitives run only with its own host")
    }
}

impl<H: ?Sized> Runtime<H> {
    /// Gives a new evaluation all its steps.
    #[inline]
    pub fn refuel(&mut self) {
        self.set_steps(self.limits.steps().min(1 << 62) as i64);
    }

    #[inline]
    pub fn set_steps(&mut self, steps: i64) {
        self.fuel = steps.min(if self.stress { 0 } else { SLICE });
        self.reserve = steps - self.fuel;
    }

    pub fn steps_left(&self) -> u64 {
        (self.fuel + self.reserve).max(0) as u64
    }

    /// Makes a safepoint due.
    pub(super) fn end_slice(&mut self) {
        (self.fuel, self.reserve) = (-1, self.reserve + self.fuel + 1);
    }

    /// Starts the next slice of steps, if there is one.
    pub(super) fn next_slice(&mut self) -> Result<()> {
        self.overdrawn()?;
        self.set_steps(self.fuel + self.reserve);
        Ok(())
    }

    /// Pays for work before it is done.
    #[inline]
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        if self.fuel >= 0 && steps as u64 <= self.fuel as u64 {
            self.fuel -= steps as i64;
            return Ok(());
        }
        self.charge_past_slice(steps)
    }

    #[cold]
    fn charge_past_slice(&mut self, steps: usize) -> Result<()> {
        self.fuel = self.fuel.saturating_sub((steps as u64).min(1 << 60) as i64);
        self.overdrawn()
    }

    #[cold]
    fn overdrawn(&self) -> Result<()> {
        if self.fuel < -self.reserve {
            Err(self.limits.too_many_steps())
        } else {
            self.interrupt.check()
        }
    }

    /// Pays for an allocation before it is made. Garbage is not collected
    /// here, so this refuses only what could never fit; the exact test comes
    /// at the safepoint that the charge brings on.
    #[inline]
    pub fn afford(&mut self, bytes: usize) -> Result<()> {
        let limit = self.limits.memory_bytes();
        if bytes > limit || self.heap.bytes() + bytes > (3 * limit).max(1 << 20) {
            return Err(self.limits.too_much_memory());
        }
        self.charge(bytes / 64)
    }

    /// As `afford`, for a primitive that has had no effect yet, and so can be called again after a collection.
    #[inline]
    pub fn reserve(&mut self, bytes: usize) -> Res<()> {
        self.make_room(bytes)?;
        Ok(self.afford(bytes)?)
    }

    /// As `reserve`, for bytes that are needed only for a moment and are paid for in some other way.
    #[inline]
    pub fn make_room(&mut self, bytes: usize) -> Res<()> {
        if bytes < 1 << 20 {
            return Ok(());
        }
        // What a collection has freed counts as room, so it must be given back.
        let words = &mut self.heap.words;
        if words.capacity() - words.len() > self.limits.memory_bytes() / 64 {
            words.shrink_to_fit();
        }
        if bytes > self.room() {
            return Err(match std::mem::take(&mut self.collected) {
                true => self.limits.too_much_memory().into(),
                false => Box::new(Signal::Crowded),
            });
        }
        Ok(())
    }

    /// The bytes that can be allocated for a moment, which may pass the limit by a quarter.
    pub fn room(&self) -> usize {
        let limit = self.limits.memory_bytes();
        (limit + limit / 4).saturating_sub(self.heap.bytes() + self.borrowed)
    }

    /// The error for an argument of the wrong type.
    #[cold]
    pub fn expected(&self, what: &str, got: Word) -> Box<Signal> {
        if let Some(names) = self.heap.field_names(got) {
            let message = format!("expected {what}, got a result with {}", described(names));
            let first = self.heap.field_names(got).and_then(|mut names| names.next());
            let first = excerpt(first.unwrap_or_default());
            let dotted = first.replace('-', "_");
            let hint =
                format!("read one, with .{dotted} in dice text or (field '{first} x) in Scheme");
            return Error::value(message).with_hint(hint).into();
        }
        let error = Error::value(format!("expected {what}, got {}", self.heap.sketch(got)));
        self.heap
            .described(got)
            .and_then(Foreign::hint)
            .into_iter()
            .fold(error, Error::with_hint)
            .into()
    }

    #[inline]
    pub fn number(&self, value: Word) -> Res<Number> {
        self.heap.as_number(value).ok_or_else(|| self.expected("a number", value))
    }

    /// A length or a count.
    #[inline]
    pub fn natural(&self, value: Word) -> Res<usize> {
        match self.heap.as_number(value) {
            Some(Number::Int(n @ 0..)) => Ok(usize::try_from(n).unwrap_or(usize::MAX)),
            // More than any memory holds, which the caller will find.
            Some(n @ Number::Big(_)) if n.sign().is_some_and(|sign| sign.is_gt()) => Ok(usize::MAX),
            _ => Err(self.expected("a whole number that is not negative", value)),
        }
    }

    /// A position below `length`.
    #[inline]
    pub fn index(&self, value: Word, length: usize) -> Res<usize> {
        match value.as_int().and_then(|n| usize::try_from(n).ok()) {
            Some(index) if index < length => Ok(index),
            _ => Err(self.expected(&format!("an index below {length}"), value)),
        }
    }

    /// The optional start and end arguments of a procedure on a sequence.
    pub fn range(&self, bounds: &[Word], length: usize) -> Res<std::ops::Range<usize>> {
        let end = bounds.get(1).map_or(Ok(length), |&end| self.index(end, length + 1))?;
        Ok(bounds.first().map_or(Ok(0), |&start| self.index(start, end + 1))?..end)
    }

    pub fn chars(&self, value: Word) -> Res<&[char]> {
        self.heap.as_chars(value).ok_or_else(|| self.expected("a string", value))
    }

    pub fn text(&mut self, value: Word) -> Res<String> {
        self.charge(self.chars(value)?.len() / 4)?;
        Ok(self.chars(value)?.iter().collect())
    }

    /// The number of pairs that `list` starts with and what ends them, or `None` if nothing does.
    pub fn measure(&mut self, list: Word) -> Res<Option<(usize, Word)>> {
        let (mut rest, mut landmark, mut length) = (list, Word::NIL, 0usize);
        while let Some((_, next)) = self.heap.pair(rest) {
            if rest == landmark {
                self.charge(length / 4)?;
                return Ok(None);
            }
            length += 1;
            if length.is_power_of_two() {
                landmark = rest;
            }
            rest = next;
        }
        self.charge(length / 4)?;
        Ok(Some((length, rest)))
    }

    pub fn length(&mut self, list: Word) -> Res<usize> {
        match self.measure(list)? {
            Some((length, Word::NIL)) => Ok(length),
            Some(_) => Err(self.expected("a list", list)),
            None => Err(Error::value("expected a list, got a circular one").into()),
        }
    }

    /// The items of a proper list.
    pub fn items(&mut self, mut list: Word) -> Res<Vec<Word>> {
        let mut items = Vec::with_capacity(self.length(list)?);
        while let Some((item, rest)) = self.heap.pair(list) {
            items.push(item);
            list = rest;
        }
        Ok(items)
    }

    /// What the embedding program says that a name means.
    #[inline]
    pub fn variable(&mut self, name: &str, need: Need) -> Result<Option<Word>> {
        self.variables.read(name, need).map(|datum| self.heap.import(&datum)).transpose()
    }

    pub fn print(&mut self, text: &str) -> Result<()> {
        let room = self.room().min(self.limits.memory_bytes());
        match &mut self.console {
            Console::Buffer(buffer) if buffer.len() + text.len() > room => {
                return Err(self.limits.too_much_memory());
            }
            Console::Buffer(buffer) => buffer.push_str(text),
            Console::Stream(sink) => sink(text)?,
            Console::Discard => {}
        }
        Ok(())
    }
}
