//! The machine: one stack, one heap, and the code that has been linked into it.
//!
//! `execute` runs ordinary instructions at full speed and hands everything else
//! back to the loop here, which never calls itself. So the whole state of a run
//! is data, and can be limited, interrupted, captured and copied.

pub(crate) mod attempt;
pub(crate) mod census;
mod collect;
mod continuation;
mod execute;
mod late;
mod link;
mod liveness;
mod report;
pub(crate) mod snapshot;
pub(crate) mod sums;
mod thaw;
pub(crate) mod trial;

use std::sync::Arc;

use self::link::Code;
use super::builtins::{Language, Meaning};
use super::code::{ARGS, Link, Op, Unit};
use super::expand::Options;
use super::extension::Extension;
use super::ir::{Key, key_name};
use super::runtime::{
    AnyInquiry, HANDLERS, HostFunction, PARAMETERS, Pause, RAISE, REGISTERS, Res, Runtime, Signal,
};
use super::scope::Scopes;
use super::signature::wrong_count;
use super::variables::Need;
use super::word::{CLOSURE, Class, Word};
use crate::base::error::{Error, ErrorKind, Result};

/// Where the lowest frame starts. The two words below it lead to the frames that `call/cc` has moved away.
const FLOOR: usize = 2;

fn return_to_bottom() -> Word {
    Word::return_to(0, FLOOR)
}

/// Why a run stopped.
pub(crate) enum Stop {
    Done(Word),
    /// It goes on with `resume` or `fail`.
    Paused(Pause),
    /// It goes on with `retry`.
    Waiting(AnyInquiry),
    /// `eval` made code that an exploring machine must `pin` before it tries again.
    Needs(String, Arc<Unit>),
    /// The same, for a procedure of `stdlib/`.
    Lacking(&'static str),
    /// An unread value is needed.
    Unread(Box<attempt::Attempt>),
}

/// A call to a primitive that is to be made again.
#[derive(Clone, Copy)]
enum Again {
    /// By an instruction, with the stack in use below `top`.
    Run {
        pc: usize,
        base: usize,
        top: usize,
    },
    Call {
        slot: usize,
        n: usize,
    },
}

/// What to do next. A `slot` is the place on the stack of a return word.
enum Next {
    Run {
        pc: usize,
        base: usize,
    },
    /// Enter the procedure above the slot with the `n` arguments above that.
    Call {
        slot: usize,
        n: usize,
    },
    Return {
        slot: usize,
        value: Word,
    },
    Signal {
        slot: usize,
        signal: Box<Signal>,
    },
    /// Look at the limits, with the stack in use below `top`, and then run on.
    Safepoint {
        pc: usize,
        base: usize,
        top: usize,
    },
    /// The instruction before `pc` needs the host's variables.
    Lookup {
        pc: usize,
        base: usize,
    },
    /// Run an instruction that may have met an unread value.
    Attempt(Again),
    Bottom,
    Done(Word),
    /// Call a primitive again, after a collection or once a question has been dealt with.
    Retry(Again, Option<AnyInquiry>),
}

impl Next {
    /// What follows from the signal of a primitive that was called at `slot`.
    #[cold]
    fn after(signal: Box<Signal>, slot: usize, again: Again) -> Next {
        match &*signal {
            Signal::Crowded => Next::Retry(again, None),
            Signal::Wait(inquiry) => Next::Retry(again, Some(inquiry.clone())),
            _ => Next::Signal { slot, signal },
        }
    }
}

pub(crate) struct Vm<H: Extension> {
    pub rt: Runtime<H>,
    pub language: &'static Language,
    pub scopes: Scopes,
    /// Every word of it is always a valid value, in use or not.
    stack: Vec<Word>,
    code: Code<H>,
    /// Values that the driver needs kept.
    pub kept: Vec<Word>,
    /// The roots of the image that was last unpacked.
    roots: Vec<Word>,
    /// The slot of the call that is paused.
    paused: usize,
    /// The call that is waiting.
    waiting: Option<Again>,
    /// Continuations below this address belong to the run that this machine was forked from.
    fence: usize,
    /// How many bytes may be in use before the next collection.
    threshold: usize,
    /// Whether the last collection left far more than the limit, as many short runs that each keep a little can.
    pub overfull: bool,
    /// The last tail call, which left no frame to place an error in.
    last_tail_call: usize,
    /// Whether a continuation has been captured or invoked.
    pub jumped: bool,
    /// The top-level variables that have a value only because a variable of the host's was assigned to.
    pub assigned: Vec<Key>,
    frozen: Option<Box<snapshot::Frozen>>,
    late: late::Late,
    /// The return word of a frame that stands for a [pile of sums](sums), once there has been one.
    adding: Option<Word>,
}

impl<H: Extension> Vm<H> {
    pub fn new(language: &'static Language, host: H) -> Self {
        Vm::with(Runtime::new(host), language, Scopes::default(), Code::default())
    }

    fn with(rt: Runtime<H>, language: &'static Language, scopes: Scopes, code: Code<H>) -> Self {
        let (stack, kept) = (Vec::new(), Vec::new());
        Vm {
            rt,
            language,
            scopes,
            stack,
            code,
            kept,
            roots: Vec::new(),
            paused: 0,
            waiting: None,
            fence: 0,
            threshold: 0,
            overfull: false,
            last_tail_call: 0,
            jumped: false,
            assigned: Vec::new(),
            frozen: None,
            late: late::Late::default(),
            adding: None,
        }
    }

    /// An idle copy with the same definitions.
    pub fn fork(&self) -> Self {
        let mut rt = self.rt.fork(self.rt.host.fork());
        rt.heap.traffic = 0;
        let vm = Vm::with(rt, self.language, self.scopes.clone(), self.code.clone());
        Vm { assigned: self.assigned.clone(), ..vm }
    }

    /// A copy in which to call a procedure of the paused run, apart from that run's handlers and continuations.
    pub fn fork_paused(&self) -> Self {
        let mut vm = self.fork();
        vm.rt.registers = [Word::NIL; REGISTERS];
        vm.rt.registers[PARAMETERS] = self.rt.registers[PARAMETERS];
        // What the two have in common then stays where it is.
        vm.rt.heap.frozen.has_unread = vm.rt.heap.has_unread;
        vm.freeze(false);
        Vm { fence: vm.rt.heap.words.len(), ..vm }
    }

    pub fn set_limits(&mut self, limits: crate::base::limits::Limits) {
        self.rt.limits = limits;
        self.threshold = 0;
    }

    pub fn options(&self) -> Options<'_> {
        Options {
            limits: self.rt.limits,
            interrupt: Some(&self.rt.interrupt),
            ..Options::new(self.language)
        }
    }

    /// Readies the machine for a new evaluation. Values from the last one are no longer valid.
    #[inline(always)]
    pub fn begin(&mut self) {
        self.rt.refuel();
        self.rt.registers = [Word::NIL; REGISTERS];
        (self.last_tail_call, self.waiting, self.jumped) = (0, None, false);
        if self.bytes() > self.threshold {
            self.collect(0);
        }
    }

    /// Runs a unit that `link` has placed at `entry`.
    #[cfg_attr(not(target_family = "wasm"), inline(never))]
    pub fn start(&mut self, entry: usize) -> Result<Stop> {
        self.make_room(FLOOR + self.code.largest_frame);
        self.stack[..FLOOR + 2].copy_from_slice(&[
            Word::FALSE,
            Word::ZERO,
            return_to_bottom(),
            Word::code(entry, 0),
        ]);
        match self.run::<true, false>(entry + 1, FLOOR) {
            Next::Done(value) => Ok(Stop::Done(value)),
            next => self.drive(next),
        }
    }

    pub fn call(&mut self, procedure: Word, arguments: &[Word]) -> Result<Stop> {
        self.make_room(FLOOR + 1);
        self.stack[..=FLOOR].copy_from_slice(&[Word::FALSE, Word::ZERO, return_to_bottom()]);
        let next = self.apply(FLOOR, procedure, arguments);
        self.drive(next)
    }

    /// Goes on from a pause, with this as the value of the call that paused.
    pub fn resume(&mut self, value: Word) -> Result<Stop> {
        self.drive(Next::Return { slot: self.paused, value })
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting.is_some()
    }

    /// Goes on from waiting, if no other run has begun since.
    pub fn retry(&mut self) -> Option<Result<Stop>> {
        let next = self.waiting.take().map(|again| self.again(again))?;
        Some(self.drive(next))
    }

    fn again(&mut self, again: Again) -> Next {
        let (next, frame) = match again {
            Again::Run { pc, base, .. } => (Next::Run { pc, base }, base),
            Again::Call { slot, n } => (Next::Call { slot, n }, slot),
        };
        self.make_room(frame + self.code.largest_frame);
        next
    }

    /// Goes on from a pause as if the call that paused had failed.
    pub fn fail(&mut self, error: Error) -> Result<Stop> {
        self.drive(Next::Signal { slot: self.paused, signal: error.into() })
    }

    #[inline]
    fn make_room(&mut self, size: usize) {
        if self.stack.len() < size {
            self.stack.resize(size + size / 8, Word::ZERO);
        }
    }

    fn drive(&mut self, mut next: Next) -> Result<Stop> {
        loop {
            next = match next {
                Next::Run { pc, base } => self.execute(pc, base),
                Next::Call { slot, n } if self.rt.heap.has_unread => {
                    Next::Attempt(Again::Call { slot, n })
                }
                Next::Call { slot, n } => self.enter_or_signal(slot, n),
                Next::Attempt(again) => match self.attempt(again) {
                    Ok(next) => next,
                    Err(stop) => return Ok(stop),
                },
                Next::Return { slot, value } => {
                    let word = std::mem::replace(&mut self.stack[slot], value);
                    let (pc, base) = (word.pc(), slot - word.distance());
                    if self.rt.fuel < 0 {
                        Next::Safepoint { pc, base, top: slot + 1 }
                    } else {
                        Next::Run { pc, base }
                    }
                }
                Next::Safepoint { pc, base, top } => match self.safepoint(top) {
                    Ok(()) => {
                        self.make_room(base + self.code.largest_frame);
                        Next::Run { pc, base }
                    }
                    Err(error) => self.failure(pc, base, error.into()),
                },
                Next::Lookup { pc, base } => {
                    self.lookup(pc, base).unwrap_or_else(|signal| self.failure(pc, base, signal))
                }
                Next::Done(value) => return Ok(Stop::Done(value)),
                Next::Bottom if self.stack[0] == Word::FALSE => {
                    return Ok(Stop::Done(self.stack[FLOOR]));
                }
                Next::Bottom => self.reinstate(self.stack[0], self.stack[1], self.stack[FLOOR]),
                Next::Retry(again, Some(inquiry)) => {
                    self.waiting = Some(again);
                    return Ok(Stop::Waiting(inquiry));
                }
                Next::Retry(again, None) => {
                    self.collect(match again {
                        Again::Run { top, .. } => top,
                        Again::Call { slot, n } => slot + usize::from(ARGS) + n,
                    });
                    self.rt.heap.words.shrink_to_fit();
                    self.rt.fuel -= (self.bytes() / 24) as i64;
                    self.rt.collected = true;
                    self.again(again)
                }
                Next::Signal { slot, signal } => match self.handle(slot, *signal)? {
                    Ok(next) => next,
                    Err(stop) => return Ok(stop),
                },
            };
        }
    }

    /// An instruction failed. It is treated as a call made from just above its frame.
    #[inline(never)]
    fn failure(&mut self, pc: usize, base: usize, signal: Box<Signal>) -> Next {
        let size = self.code.unit_at(pc - 1).map_or(0, |(_, unit)| unit.largest_frame);
        self.make_room(base + size + 1);
        self.stack[base + size] = Word::return_to(pc, size);
        Next::Signal { slot: base + size, signal }
    }

    #[inline(never)]
    fn handle(&mut self, slot: usize, signal: Signal) -> Result<Result<Next, Stop>> {
        let handled = self.rt.registers[HANDLERS] != Word::NIL;
        Ok(Ok(match signal {
            Signal::Error(error) | Signal::Uncallable(error)
                if handled && error.kind().is_catchable() =>
            {
                let fields = [
                    Word::bool(error.kind() == ErrorKind::Syntax),
                    self.rt.heap.string(error.message()),
                    Word::NIL,
                ];
                let condition = self.rt.heap.object(Class::Condition, &fields);
                self.apply(slot, self.rt.registers[RAISE], &[condition])
            }
            Signal::Error(error) => return Err(self.place(error, slot, false)),
            Signal::Uncallable(error) => return Err(self.place(error, slot, true)),
            Signal::Crowded | Signal::Wait(_) => return Err(signal.into_error()),
            Signal::Raise(object) if handled => {
                self.apply(slot, self.rt.registers[RAISE], &[object])
            }
            Signal::Raise(object) => return Err(self.place(self.uncaught(object), slot, false)),
            Signal::Apply(procedure, arguments) => self.apply(slot, procedure, &arguments),
            Signal::Capture(receiver) => {
                self.capture(slot, receiver).unwrap_or_else(|signal| Next::Signal { slot, signal })
            }
            Signal::Resume(frames, _) if frames.address() < self.fence => {
                let message = "a continuation cannot leave a procedure that is being run apart";
                return Err(self.place(Error::new(ErrorKind::Unsupported, message), slot, false));
            }
            Signal::Resume(frames, value) => self.throw(frames, value),
            Signal::Eval(form) => {
                let compiled = self.eval(&form);
                return Ok(self.run_compiled(slot, compiled));
            }
            Signal::Deferred(key) => {
                let compiled = self.deferred(key);
                return Ok(self.run_compiled(slot, compiled));
            }
            Signal::Pause(pause) => {
                self.paused = slot;
                return Ok(Err(Stop::Paused(pause)));
            }
        }))
    }

    fn apply(&mut self, slot: usize, procedure: Word, arguments: &[Word]) -> Next {
        let first = slot + usize::from(ARGS);
        self.make_room(first + arguments.len());
        self.stack[slot + 1] = procedure;
        self.stack[first..][..arguments.len()].copy_from_slice(arguments);
        Next::Call { slot, n: arguments.len() }
    }

    #[inline(always)]
    fn enter_or_signal(&mut self, slot: usize, n: usize) -> Next {
        self.enter(slot, n)
            .unwrap_or_else(|signal| Next::after(signal, slot, Again::Call { slot, n }))
    }

    /// Any call that `execute` does not make itself.
    fn enter(&mut self, slot: usize, n: usize) -> Res<Next> {
        let (callee, first) = (self.stack[slot + 1], slot + usize::from(ARGS));
        if callee.is(CLOSURE) {
            let entry = self.rt.heap.word(callee, 0).pc();
            let Op::Enter { params, rest, size, cost, .. } = self.code.ops[entry] else {
                return Err(report::not_a_procedure(&self.rt, callee));
            };
            let params = usize::from(params);
            if n < params || (n > params && !rest) {
                return Err(self.arity(entry, (params, if rest { usize::MAX } else { params }), n));
            }
            self.rt.charge(cost as usize + (n - params) / 4)?;
            let grows = self.stack.len() < slot + size as usize;
            self.make_room(slot + size as usize);
            if rest {
                self.stack[first + params] =
                    self.rt.heap.list(&self.stack[first + params..first + n]);
            }
            let (pc, top) = (entry + 1, first + params + usize::from(rest));
            return Ok(if grows || self.rt.fuel < 0 {
                Next::Safepoint { pc, base: slot, top }
            } else {
                Next::Run { pc, base: slot }
            });
        }
        self.rt.charge(1)?;
        let arguments = &self.stack[first..first + n];
        let value = match callee.as_native().map(|id| self.language.meaning(id)) {
            Some(Meaning::Native(native)) if (native.least..=native.most).contains(&n) => {
                (native.run)(&mut self.rt, arguments)?
            }
            Some(Meaning::Native(native)) => {
                return Err(report::misfit(native.misfit(n).unwrap_or_default()));
            }
            _ => match self.rt.heap.as_foreign::<HostFunction>(callee) {
                Some(function) => call_host(&mut self.rt, &function, arguments)?,
                None => return Err(report::not_a_procedure(&self.rt, callee)),
            },
        };
        Ok(Next::Return { slot, value })
    }

    /// Finishes an instruction that names a variable of the host's, or a global that has no value.
    #[inline(never)]
    fn lookup(&mut self, pc: usize, base: usize) -> Res<Next> {
        let link = self.code.unit_at(pc - 1).and_then(|(start, unit)| unit.link(pc - 1 - start));
        let Some(Link::Cell(whole_key)) = link else { return Err(Error::unbound("?").into()) };
        let key = key_name(whole_key);
        if let Some(found) = self.rt.variables.small_slot(key)
            && self.assigned.is_empty()
            && let Op::Variable { a, cell, .. } = self.code.ops[pc - 1]
        {
            self.code.ops[pc - 1] = Op::Variable { a, slot: found, cell };
            return Ok(Next::Run { pc: pc - 1, base });
        }
        self.rt.charge(4)?;
        if let Op::Override { a, cell } = self.code.ops[pc - 1] {
            let place = base + usize::from(a);
            self.stack[place] = match self.assigned.contains(whole_key) {
                true => self.rt.heap.word(cell, 0),
                false => self.rt.variable(key, Need::Any)?.unwrap_or(self.stack[place]),
            };
            return Ok(Next::Run { pc, base });
        }
        if let Op::Assign { b, cell } = self.code.ops[pc - 1] {
            self.rt.variable(key, Need::Any)?.ok_or_else(|| Error::unbound(key))?;
            self.rt.heap.set_word(cell, 0, self.stack[base + usize::from(b)]);
            if !self.assigned.contains(whole_key) {
                self.assigned.push(whole_key.clone());
            }
            return Ok(Next::Run { pc, base });
        }
        let (Op::Global { a, cell } | Op::Variable { a, cell, .. }) = self.code.ops[pc - 1] else {
            return Err(Error::unbound(key).into());
        };
        let is_global = matches!(self.code.ops[pc - 1], Op::Global { .. });
        let need = if is_global { Need::Any } else { Need::Variable };
        let defined = Some(self.rt.heap.word(cell, 0)).filter(|&value| value != Word::UNBOUND);
        let value = match defined {
            Some(_) if self.assigned.contains(whole_key) => defined,
            _ => self.rt.variable(key, need)?.or(defined),
        };
        self.stack[base + usize::from(a)] = value.ok_or_else(|| Error::unbound(key))?;
        Ok(Next::Run { pc, base })
    }
}

fn call_host(rt: &mut Runtime, function: &HostFunction, arguments: &[Word]) -> Res {
    if let Some(arity) = function.arity.filter(|&arity| arity != arguments.len()) {
        let name = Some(&*function.name);
        return Err(report::misfit(wrong_count(name, (arity, arity), arguments.len(), "")));
    }
    if rt.pure && !function.pure {
        return Err(Error::new(
            ErrorKind::Unsupported,
            format!("the host function `{}` is not declared pure", function.name),
        )
        .into());
    }
    rt.charge(8)?;
    let result = (function.body)(
        arguments.iter().map(|&argument| rt.export(argument)).collect::<Result<_>>()?,
    )?;
    let before = rt.heap.bytes();
    let value = rt.heap.import(&result)?;
    rt.afford(rt.heap.bytes() - before)?;
    Ok(value)
}
