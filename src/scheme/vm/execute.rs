//! The inner loop. Each instruction does its common case here and leaves the rest to its primitive.

use super::{Again, Next, Vm};
use crate::base::error::Error;
use crate::scheme::builtins::Meaning;
use crate::scheme::code::{ARGS, Op, SELF};
use crate::scheme::extension::Extension;
use crate::scheme::prims::{lists, numbers, records, vectors};
use crate::scheme::runtime::Signal;
use crate::scheme::word::{CLOSURE, PAIR, Word};

/// The bit of a comparison mask that two integers select.
#[inline(always)]
fn outcome(a: Word, b: Word) -> u8 {
    let (a, b) = (a.0 as i64, b.0 as i64);
    1 << (u8::from(a >= b) + u8::from(a > b))
}

#[inline(always)]
fn both_ints(a: Word, b: Word) -> bool {
    (a.0 | b.0) & 1 == 0
}

#[inline(always)]
fn any_pointer(values: &[Word]) -> bool {
    values.iter().any(|value| value.is_pointer())
}

/// Whether a primitive has failed. Its error may have to show an unread value, so it is then tried with more care.
fn is_error(signal: &Signal) -> bool {
    matches!(signal, Signal::Error(_))
}

impl<H: Extension> Vm<H> {
    /// Runs from `pc`, in the frame at `base`, until the outer loop is needed.
    #[inline(always)]
    pub(super) fn execute(&mut self, pc: usize, base: usize) -> Next {
        match self.rt.heap.has_unread {
            true => self.run_warily(pc, base),
            false => self.run_on(pc, base),
        }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(never))]
    fn run_on(&mut self, pc: usize, base: usize) -> Next {
        self.run::<false, false>(pc, base)
    }

    #[inline(never)]
    fn run_warily(&mut self, pc: usize, base: usize) -> Next {
        self.run::<false, true>(pc, base)
    }

    /// The `OPENING` of a run stops at the first jump or call as well. That is all of most short
    /// programs, and a loop with so few instructions keeps its state in registers.
    /// A `WARY` loop looks out for unread values, so that rolling does not pay for them.
    #[inline(always)]
    pub(super) fn run<const OPENING: bool, const WARY: bool>(
        &mut self,
        mut pc: usize,
        mut base: usize,
    ) -> Next {
        let (code, stack, rt) = (&self.code.ops[..], &mut self.stack[..], &mut self.rt);

        let kernels = &self.code.kernels[..];

        let signal = 'run: loop {
            macro_rules! r {
                ($register:expr) => {
                    stack[base + usize::from($register)]
                };
            }
            macro_rules! or_fail {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(signal) => break 'run signal,
                    }
                };
            }
            macro_rules! unless_unread {
                ($($value:expr),*) => {
                    if WARY && ($(rt.heap.is_unread($value))||*) {
                        return Next::Attempt(Again::Run { pc: pc - 1, base, top: base });
                    }
                };
            }
            macro_rules! jump {
                ($to:expr) => {
                    pc = pc.wrapping_add($to as usize)
                };
            }
            // `$fast` gives the bits of the result for two integers, if it can.
            macro_rules! arithmetic {
                ($a:expr, $x:expr, $y:expr, $fast:expr, $slow:path) => {{
                    let (x, y) = ($x, $y);
                    let fast: Option<i64> =
                        if both_ints(x, y) { $fast(x.0 as i64, y.0 as i64) } else { None };
                    r!($a) = match fast {
                        Some(bits) => Word(bits as u64),
                        None => {
                            unless_unread!(x, y);
                            or_fail!($slow(rt, &[x, y]))
                        }
                    };
                    trailing_jump!();
                }};
            }
            macro_rules! compare {
                ($x:expr, $y:expr, $mask:expr, $to:expr) => {{
                    let (x, y) = ($x, $y);
                    let outcome = if both_ints(x, y) {
                        outcome(x, y)
                    } else {
                        unless_unread!(x, y);
                        or_fail!(numbers::outcome(rt, x, y))
                    };
                    if outcome & $mask != 0 {
                        jump!($to);
                    }
                }};
            }
            macro_rules! leave {
                ($slot:expr, $value:expr) => {{
                    let (slot, value) = ($slot, $value);
                    let word = std::mem::replace(&mut stack[slot], value);
                    (pc, base) = (word.pc(), slot - word.distance());
                }};
            }
            // A dispatch costs more than most instructions, so the likeliest successors are tried in place.
            macro_rules! next_turn {
                ($top:expr, $cost:expr, $to:expr) => {{
                    jump!($to);
                    rt.fuel -= i64::from($cost);
                    if rt.fuel < 0 {
                        return Next::Safepoint { pc, base, top: base + usize::from($top) };
                    }
                    leading_test!();
                }};
            }
            macro_rules! finish {
                ($b:expr) => {{
                    if OPENING {
                        return Next::Done(r!($b));
                    }
                    leave!(base, r!($b));
                    if pc == 0 {
                        return Next::Bottom;
                    }
                }};
            }
            macro_rules! trailing_jump {
                () => {
                    match code.get(pc) {
                        Some(&Op::Return { b }) => finish!(b),
                        Some(&Op::ReturnInt { b }) if r!(b).as_int().is_some() => finish!(b),
                        Some(&Op::Loop { top, cost, to }) if !OPENING => {
                            pc += 1;
                            next_turn!(top, cost, to)
                        }
                        _ => {}
                    }
                };
            }
            macro_rules! leading_test {
                () => {
                    match code[pc] {
                        Op::Compare { b, c, mask, to } => {
                            pc += 1;
                            compare!(r!(b), r!(c), mask, to)
                        }
                        Op::CompareInt { b, mask, to, value } => {
                            pc += 1;
                            compare!(r!(b), value, mask, to)
                        }
                        Op::Captured { a, index } => {
                            pc += 1;
                            r!(a) = rt.heap.word(r!(SELF), 1 + index as usize);
                            // A record's accessor is just this and a return.
                            if let Op::Field { a, b, c } = code[pc] {
                                pc += 1;
                                r!(a) =
                                    rt.heap.word(r!(b), or_fail!(records::place(rt, r!(b), r!(c))));
                                if let Op::Return { b } = code[pc] {
                                    finish!(b);
                                }
                            }
                        }
                        _ => {}
                    }
                };
            }
            // Enters the procedure whose frame is laid out at `$slot`.
            macro_rules! enter {
                ($callee:expr, $slot:expr, $n:expr) => {{
                    let (callee, slot, n) = ($callee, $slot, $n);
                    if callee.is(CLOSURE) {
                        let entry = rt.heap.word(callee, 0).pc();
                        if let Op::Enter { params, rest: false, has_deputy, size, cost } =
                            code[entry]
                            && !(WARY && has_deputy)
                            && params == n
                            && slot + size as usize <= stack.len()
                            && rt.fuel >= i64::from(cost)
                        {
                            rt.fuel -= i64::from(cost);
                            (pc, base) = (entry + 1, slot);
                            leading_test!();
                            continue;
                        }
                    }
                    if let Some(Meaning::Native(native)) =
                        callee.as_native().map(|id| self.language.meaning(id))
                        && (native.least..=native.most).contains(&n.into())
                        && let arguments = &stack[slot + usize::from(ARGS)..][..n.into()]
                        && !(WARY
                            && any_pointer(arguments)
                            && rt.is_in_doubt(native.name, arguments))
                    {
                        rt.fuel -= 1;
                        match (native.run)(rt, arguments) {
                            Err(signal) if WARY && is_error(&signal) && any_pointer(arguments) => {}
                            Ok(value) if rt.fuel < 0 => return Next::Return { slot, value },
                            Ok(value) => {
                                leave!(slot, value);
                                continue;
                            }
                            Err(signal) => {
                                return Next::after(
                                    signal,
                                    slot,
                                    Again::Call { slot, n: n.into() },
                                );
                            }
                        }
                    }
                    return Next::Call { slot, n: n.into() };
                }};
            }
            macro_rules! primitive {
                ($a:expr, $n:expr, $name:expr, |$arguments:ident| $run:expr) => {{
                    let slot = base + usize::from($a);
                    let top = slot + usize::from($n);
                    let $arguments = &stack[slot..top];
                    if WARY && any_pointer($arguments) && rt.is_in_doubt($name, $arguments) {
                        return Next::Attempt(Again::Run { pc: pc - 1, base, top });
                    }
                    rt.fuel -= 1;
                    match $run {
                        Ok(value) => stack[slot] = value,
                        Err(signal) if WARY && is_error(&signal) && any_pointer($arguments) => {
                            return Next::Attempt(Again::Run { pc: pc - 1, base, top });
                        }
                        Err(signal) => {
                            let next =
                                Next::after(signal, slot, Again::Run { pc: pc - 1, base, top });
                            if let Next::Signal { .. } = next {
                                stack[slot] = Word::return_to(pc, $a.into());
                            }
                            return next;
                        }
                    }
                    if rt.fuel < 0 {
                        return Next::Safepoint { pc, base, top: slot + 1 };
                    }
                }};
            }
            macro_rules! tail_call {
                ($callee:expr, $a:expr, $n:expr) => {{
                    let callee = $callee;
                    r!(SELF) = callee;
                    for index in ARGS..ARGS + $n {
                        r!(index) = r!($a + index);
                    }
                    self.last_tail_call = pc;
                    enter!(callee, base, $n)
                }};
            }
            macro_rules! global {
                ($cell:expr) => {
                    match rt.heap.word($cell, 0) {
                        Word::UNBOUND => return Next::Lookup { pc, base },
                        value => value,
                    }
                };
            }

            let op = &code[pc];
            pc += 1;
            match *op {
                Op::Const { a, value } => r!(a) = value,
                Op::Variable { a, slot, .. } => match rt.variables.small(slot) {
                    Some(value) if self.assigned.is_empty() => {
                        r!(a) = value;
                        if let Some(&Op::Add { a, b, c, .. }) = code.get(pc) {
                            pc += 1;
                            arithmetic!(a, r!(b), r!(c), i64::checked_add, numbers::add)
                        }
                    }
                    _ => return Next::Lookup { pc, base },
                },
                Op::Kernel { a, n, index } => {
                    primitive!(a, n, "", |arguments| H::run(
                        &kernels[index as usize],
                        rt,
                        arguments
                    ));
                    trailing_jump!();
                }
                Op::Native { a, n, native } => {
                    primitive!(a, n, native.name, |arguments| (native.run)(rt, arguments))
                }
                Op::Return { b } => finish!(b),
                Op::ReturnInt { b } => {
                    if r!(b).as_int().is_some() {
                        finish!(b);
                    }
                }
                Op::Add { a, b, c, .. } => {
                    arithmetic!(a, r!(b), r!(c), i64::checked_add, numbers::add)
                }
                Op::AddInt { a, b, value, .. } => {
                    arithmetic!(a, r!(b), value, i64::checked_add, numbers::add)
                }
                Op::Sub { a, b, c, .. } => {
                    arithmetic!(a, r!(b), r!(c), i64::checked_sub, numbers::subtract)
                }
                Op::Mul { a, b, c, .. } => arithmetic!(
                    a,
                    r!(b),
                    r!(c),
                    |x: i64, y| (x >> 1).checked_mul(y),
                    numbers::multiply
                ),
                _ if OPENING => return Next::Run { pc: pc - 1, base },
                Op::Bottom | Op::Enter { .. } => return Next::Bottom,
                Op::Move { a, b } => {
                    r!(a) = r!(b);
                    trailing_jump!();
                }
                Op::Global { a, cell } => r!(a) = global!(cell),
                Op::Override { .. } => return Next::Lookup { pc, base },
                Op::Define { b, cell } => rt.heap.set_word(cell, 0, r!(b)),
                Op::Assign { b, cell } => {
                    global!(cell);
                    rt.heap.set_word(cell, 0, r!(b));
                }
                Op::Captured { a, index } => r!(a) = rt.heap.word(r!(SELF), 1 + index as usize),
                Op::Box { a } => r!(a) = rt.heap.cell(r!(a)),
                Op::Unbox { a, b } => match rt.heap.word(r!(b), 0) {
                    Word::UNBOUND => {
                        break Error::value("this variable is used before its definition").into();
                    }
                    value => r!(a) = value,
                },
                Op::SetBox { b, c } => rt.heap.set_word(r!(b), 0, r!(c)),
                Op::Closure { a, b, n, to } => {
                    let captured = &stack[base + usize::from(b)..][..n.into()];
                    r!(a) = rt.heap.allocate(
                        CLOSURE,
                        Word::code(pc.wrapping_add(to as usize), n.into()),
                        captured,
                    );
                }
                Op::Jump { to } => jump!(to),
                Op::Loop { top, cost, to } => next_turn!(top, cost, to),
                Op::JumpIs { b, when, to, value } => {
                    if value == Word::NIL {
                        unless_unread!(r!(b));
                    }
                    if (r!(b) == value) == when {
                        jump!(to);
                    }
                }
                Op::JumpIsNumber { b, when, to, value } => {
                    if r!(b).as_int().is_none() {
                        unless_unread!(r!(b));
                        or_fail!(rt.eqv(r!(b), value));
                    }
                    if (r!(b) == value) == when {
                        jump!(to);
                    }
                }
                Op::JumpSame { b, c, when, to } => {
                    unless_unread!(r!(b), r!(c));
                    if or_fail!(rt.eqv(r!(b), r!(c))) == when {
                        jump!(to);
                    }
                }
                Op::JumpPair { b, when, to } => {
                    unless_unread!(r!(b));
                    if r!(b).is(PAIR) == when {
                        jump!(to);
                    }
                }
                Op::JumpNumber { b, when, to } => {
                    if WARY && rt.heap.is_card(r!(b)) {
                        unless_unread!(r!(b));
                    }
                    if rt.heap.is_number(r!(b)) == when {
                        jump!(to);
                    }
                }
                Op::Compare { b, c, mask, to } => compare!(r!(b), r!(c), mask, to),
                Op::CompareInt { b, mask, to, value } => compare!(r!(b), value, mask, to),
                Op::Call { a, n } => {
                    r!(a) = Word::return_to(pc, a.into());
                    enter!(r!(a + 1), base + usize::from(a), n)
                }
                Op::CallGlobal { a, n, cell } => {
                    let callee = global!(cell);
                    r!(a) = Word::return_to(pc, a.into());
                    r!(a + 1) = callee;
                    enter!(callee, base + usize::from(a), n)
                }
                Op::TailCall { a, n } => tail_call!(r!(a + 1), a, n),
                Op::TailCallGlobal { a, n, cell } => tail_call!(global!(cell), a, n),
                Op::Quotient { a, b, c } => arithmetic!(
                    a,
                    r!(b),
                    r!(c),
                    |x: i64, y| (y > 0).then(|| (x / y) << 1),
                    numbers::quotient
                ),
                Op::Remainder { a, b, c } => {
                    arithmetic!(a, r!(b), r!(c), i64::checked_rem, numbers::remainder)
                }
                Op::Modulo { a, b, c } => arithmetic!(
                    a,
                    r!(b),
                    r!(c),
                    |x: i64, y| (y > 0).then(|| x.rem_euclid(y)),
                    numbers::modulo
                ),
                Op::Cons { a, b, c } => r!(a) = rt.heap.cons(r!(b), r!(c)),
                Op::Car { a, b } => {
                    unless_unread!(r!(b));
                    r!(a) = or_fail!(lists::part(rt, r!(b), 0))
                }
                Op::Cdr { a, b } => {
                    unless_unread!(r!(b));
                    r!(a) = or_fail!(lists::part(rt, r!(b), 1))
                }
                Op::VectorRef { a, b, c } => {
                    let (vector, index) = (r!(b), r!(c));
                    unless_unread!(index);
                    r!(a) = rt.heap.word(vector, or_fail!(vectors::place(rt, vector, index)));
                }
                Op::VectorSet { b, c, d } => {
                    let place = or_fail!(vectors::place(rt, r!(b), r!(c)));
                    rt.heap.set_word(r!(b), place, r!(d));
                }
                Op::Field { a, b, c } => {
                    r!(a) = rt.heap.word(r!(b), or_fail!(records::place(rt, r!(b), r!(c))))
                }
                Op::SetField { b, c, d } => {
                    let place = or_fail!(records::place(rt, r!(b), r!(c)));
                    rt.heap.set_word(r!(b), place, r!(d));
                }
            }
        };
        self.pass_on_stray(pc, base).unwrap_or_else(|| match self.code.ops[pc - 1] {
            Op::Unbox { .. } => self.failure(pc, base, signal),
            _ if WARY => Next::Attempt(Again::Run { pc: pc - 1, base, top: base }),
            _ => self.failure(pc, base, signal),
        })
    }

    /// Lets a sum go on to its other operands if one is no number, since a call would evaluate them all first.
    #[cold]
    fn pass_on_stray(&mut self, pc: usize, base: usize) -> Option<Next> {
        let (a, operands) = match self.code.ops[pc - 1] {
            Op::Add { a, b, c, is_partial: true }
            | Op::Sub { a, b, c, is_partial: true }
            | Op::Mul { a, b, c, is_partial: true } => (a, [b, c]),
            Op::AddInt { a, b, is_partial: true, .. } => (a, [b, b]),
            _ => return None,
        };
        let values = operands.map(|register| self.stack[base + usize::from(register)]);
        self.stack[base + usize::from(a)] =
            values.into_iter().find(|&value| !self.rt.heap.is_number(value))?;
        Some(Next::Run { pc, base })
    }
}
