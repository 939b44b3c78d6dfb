//! An instruction or a call that has met an unread value, and the ways in which a driver can take it further.

use smallvec::{SmallVec, smallvec};

use super::{Again, Next, Stop, Vm};
use crate::base::error::Result;
use crate::scheme::builtins::Meaning;
use crate::scheme::code::{ARGS, Op, Reg};
use crate::scheme::extension::Extension;
use crate::scheme::prims::numbers;
use crate::scheme::runtime::{Native, Res, Signal};
use crate::scheme::unread::Sight;
use crate::scheme::word::{CLOSURE, PAIR, Word};

#[derive(Clone, Copy)]
pub(crate) enum Action {
    /// A primitive, or an instruction that does as it does.
    Native(&'static Native),
    /// By its place among the machine's.
    Kernel(usize),
    /// Whether the outcome of comparing two numbers is in this mask.
    Compare(u8),
    /// A call of the procedure of `stdlib/` with this name, which has a deputy for unread values.
    Standard(&'static str),
    /// A call of anything else, which is the first operand.
    Call,
}

pub(crate) struct Attempt {
    pub action: Action,
    pub operands: SmallVec<[Word; 4]>,
    /// The first unread value that it needs.
    pub wanted: Word,
    /// Whether that is only one of several unread items of a list that it would go through.
    pub is_for_rolls: bool,
    /// Whether it has been tried and has failed, perhaps for want of that.
    pub has_failed: bool,
    again: Again,
}

impl Attempt {
    pub fn name(&self) -> &'static str {
        match self.action {
            Action::Native(native) => native.name,
            Action::Standard(name) => name,
            _ => "",
        }
    }

    /// How much it sees of an operand.
    pub fn sight(&self, place: usize) -> Sight {
        match self.action {
            Action::Standard("sort") => Sight::Items,
            Action::Standard(_) => Sight::Spine,
            _ if self.has_failed => Sight::All,
            _ => Sight::of(self.name(), place, self.operands.len()),
        }
    }

    /// Whether it is a call of a value, and not an instruction.
    pub fn is_call(&self) -> bool {
        matches!(self.again, Again::Call { .. })
    }
}

impl<H: Extension> Vm<H> {
    /// Makes a call or runs an instruction, unless it needs an unread value.
    #[inline(never)]
    pub(super) fn attempt(&mut self, again: Again) -> Result<Next, Stop> {
        let skips_deputy = std::mem::take(&mut self.rt.skips_deputy);
        let described = self.describe(again);
        let is_skipped = |own: &(Action, _)| skips_deputy && matches!(own.0, Action::Standard(_));
        let Some((action, operands)) = described.filter(|own| !is_skipped(own)) else {
            return Ok(self.proceed(again));
        };
        let mut attempt = Attempt {
            action,
            operands,
            wanted: Word::FALSE,
            is_for_rolls: false,
            has_failed: false,
            again,
        };
        if !self.finds_unread(&mut attempt) && (skips_deputy || !self.finds_rolls(&mut attempt)) {
            if matches!(action, Action::Standard(_) | Action::Call) {
                return Ok(self.proceed(again));
            }
            let result = self.perform(action, &attempt.operands);
            attempt.has_failed =
                matches!(&result, Err(signal) if matches!(**signal, Signal::Error(_)));
            if !(attempt.has_failed
                && (self.finds_unread_rest(&mut attempt) || self.finds_unread(&mut attempt)))
            {
                return Ok(self.after(again, result));
            }
        }
        Err(Stop::Unread(Box::new(attempt)))
    }

    fn finds_unread(&mut self, attempt: &mut Attempt) -> bool {
        let mut operands = SmallVec::<[Word; 4]>::from_slice(&attempt.operands);
        if let Action::Standard(_) = attempt.action {
            // A procedure's deputy is for lists, and the procedure itself can take a number.
            let numbers = operands.iter_mut().filter(|own| self.rt.heap.is_unread_number(**own));
            numbers.for_each(|number| *number = Word::ZERO);
        }
        let found = self.rt.first_needed(&operands, |place| attempt.sight(place));
        attempt.wanted = found.unwrap_or(Word::FALSE);
        found.is_some()
    }

    fn finds_unread_rest(&mut self, attempt: &mut Attempt) -> bool {
        let rest = attempt.operands.first().filter(|list| list.is(PAIR));
        let found = rest.and_then(|&list| self.rt.heap.first_unread(list, Sight::Spine));
        attempt.wanted = found.unwrap_or(Word::FALSE);
        found.is_some()
    }

    /// Whether it would go through a list of unread items, which its deputy may have a better way to do.
    fn finds_rolls(&self, attempt: &mut Attempt) -> bool {
        let lists = match attempt.action {
            Action::Standard(_) => &attempt.operands[..],
            _ if attempt.name() == "apply" => &attempt.operands[attempt.operands.len() - 1..],
            _ => return false,
        };
        let found = lists.iter().find_map(|&list| self.rt.heap.third_roll(list));
        (attempt.wanted, attempt.is_for_rolls) = (found.unwrap_or(Word::FALSE), found.is_some());
        found.is_some()
    }

    fn proceed(&mut self, again: Again) -> Next {
        match again {
            Again::Call { slot, n } => self.enter_or_signal(slot, n),
            Again::Run { pc, base, .. } => Next::Run { pc, base },
        }
    }

    fn describe(&mut self, again: Again) -> Option<(Action, SmallVec<[Word; 4]>)> {
        let (pc, base) = match again {
            Again::Run { pc, base, .. } => (pc, base),
            Again::Call { slot, n } => return self.describe_call(slot, n),
        };
        let r = |register: Reg| self.stack[base + usize::from(register)];
        let run =
            |a: Reg, n: Reg| SmallVec::from_slice(&self.stack[base + usize::from(a)..][..n.into()]);
        let (name, operands) = match self.code.ops[pc] {
            Op::Native { a, n, native } => return Some((Action::Native(native), run(a, n))),
            Op::Kernel { a, n, index } => return Some((Action::Kernel(index as usize), run(a, n))),
            Op::Compare { b, c, mask, .. } => {
                return Some((Action::Compare(mask), smallvec![r(b), r(c)]));
            }
            Op::CompareInt { b, mask, value, .. } => {
                return Some((Action::Compare(mask), smallvec![r(b), value]));
            }
            Op::Add { b, c, .. } => ("+", smallvec![r(b), r(c)]),
            Op::AddInt { b, value, .. } => ("+", smallvec![r(b), value]),
            Op::Sub { b, c, .. } => ("-", smallvec![r(b), r(c)]),
            Op::Mul { b, c, .. } => ("*", smallvec![r(b), r(c)]),
            Op::Quotient { b, c, .. } => ("quotient", smallvec![r(b), r(c)]),
            Op::Remainder { b, c, .. } => ("remainder", smallvec![r(b), r(c)]),
            Op::Modulo { b, c, .. } => ("modulo", smallvec![r(b), r(c)]),
            Op::Car { b, .. } => ("car", smallvec![r(b)]),
            Op::Cdr { b, .. } => ("cdr", smallvec![r(b)]),
            Op::VectorRef { b, c, .. } => ("vector-ref", smallvec![r(b), r(c)]),
            Op::VectorSet { b, c, d } => ("vector-set!", smallvec![r(b), r(c), r(d)]),
            Op::Field { b, c, .. } => ("%field", smallvec![r(b), r(c)]),
            Op::SetField { b, c, d } => ("%set-field!", smallvec![r(b), r(c), r(d)]),
            Op::JumpIs { b, .. } => ("null?", smallvec![r(b)]),
            Op::JumpPair { b, .. } => ("pair?", smallvec![r(b)]),
            Op::JumpNumber { b, .. } => ("number?", smallvec![r(b)]),
            Op::JumpIsNumber { b, value, .. } => ("eqv?", smallvec![r(b), value]),
            Op::JumpSame { b, c, .. } => ("eqv?", smallvec![r(b), r(c)]),
            _ => return None,
        };
        match self.language.meaning(self.language.known(name)) {
            Meaning::Native(native) => Some((Action::Native(native), operands)),
            _ => None,
        }
    }

    fn describe_call(&mut self, slot: usize, n: usize) -> Option<(Action, SmallVec<[Word; 4]>)> {
        let call = &self.stack[slot + 1..slot + usize::from(ARGS) + n];
        let action = match call[0].as_native().map(|id| self.language.meaning(id)) {
            Some(Meaning::Native(native)) if (native.least..=native.most).contains(&n) => {
                Action::Native(native)
            }
            _ if call[0].is(CLOSURE) => {
                let entry = self.rt.heap.word(call[0], 0).pc();
                let Op::Enter { has_deputy: true, params, rest, .. } = self.code.ops[entry] else {
                    return None;
                };
                self.rt.first_needed(&call[1..], |_| Sight::Items)?;
                let fits = n == usize::from(params) || (rest && n > params.into());
                let builtin = self.language.find(self.code.name_at(entry).filter(|_| fits)?)?;
                Action::Standard(self.language.name(builtin))
            }
            _ => return Some((Action::Call, call.into())),
        };
        Some((action, SmallVec::from_slice(&call[1..])))
    }

    /// The instruction that an attempt is, or that made it.
    pub fn place_of(&self, attempt: &Attempt) -> usize {
        match attempt.again {
            Again::Run { pc, .. } => pc + 1,
            Again::Call { slot, .. } => self.stack[slot].pc(),
        }
    }

    pub fn kernel(&self, index: usize) -> &H::Kernel {
        &self.code.kernels[index]
    }

    /// What a primitive, a kernel or a comparison gives for some operands.
    pub fn perform(&mut self, action: Action, operands: &[Word]) -> Res {
        self.rt.fuel -= 1;
        match action {
            Action::Native(native) => (native.run)(&mut self.rt, operands),
            Action::Kernel(index) => H::run(&self.code.kernels[index], &mut self.rt, operands),
            Action::Compare(mask) => numbers::outcome(&mut self.rt, operands[0], operands[1])
                .map(|outcome| Word::bool(outcome & mask != 0)),
            Action::Standard(_) | Action::Call => Err(self.rt.expected("a primitive", operands[0])),
        }
    }

    /// Goes on as if the attempt had given this. Unless it can be handed over, it may signal only an error.
    pub fn finish(&mut self, attempt: &Attempt, result: Res) -> Result<Stop> {
        let next = self.after(attempt.again, result);
        self.drive(next)
    }

    fn after(&mut self, again: Again, result: Res) -> Next {
        if let Err(signal) = &result
            && matches!(**signal, Signal::Crowded)
            && !matches!(again, Again::Run { base, top, .. } if base == top)
        {
            return Next::Retry(again, None);
        }
        match (self.slot_of(again), again, result) {
            (Some(slot), _, Ok(value)) => Next::Return { slot, value },
            (Some(slot), _, Err(signal)) => Next::after(signal, slot, again),
            (None, Again::Run { pc, base, .. }, Ok(value)) => self.complete(pc, base, value),
            (None, Again::Run { pc, base, .. }, Err(signal)) => self.failure(pc + 1, base, signal),
            (None, Again::Call { .. }, _) => Next::Bottom,
        }
    }

    /// Where the value of a call, a primitive or a kernel goes. A return word is put there.
    fn slot_of(&mut self, again: Again) -> Option<usize> {
        match again {
            Again::Call { slot, .. } => Some(slot),
            Again::Run { pc, base, .. } => {
                let a = self.register_for_call(pc)?;
                let slot = base + usize::from(a);
                self.stack[slot] = Word::return_to(pc + 1, a.into());
                Some(slot)
            }
        }
    }

    /// The register of an instruction's value, if a call can be made from there because none above it is in use.
    fn register_for_call(&self, pc: usize) -> Option<Reg> {
        match self.code.ops[pc] {
            Op::Native { a, .. } | Op::Kernel { a, .. } => Some(a),
            Op::Cdr { a, .. } if self.live_top(pc + 1) <= usize::from(a) + 1 => Some(a),
            _ => None,
        }
    }

    /// Whether `finish` may be given a procedure to apply in the place of an attempt.
    pub fn can_hand_over(&self, attempt: &Attempt) -> bool {
        !matches!(attempt.again, Again::Run { pc, .. } if self.register_for_call(pc).is_none())
    }

    /// Gives an instruction its value, or tells a jump how its test came out.
    fn complete(&mut self, pc: usize, base: usize, value: Word) -> Next {
        let (holds, mut pc, op) = (value != Word::FALSE, pc + 1, self.code.ops[pc]);
        match op {
            Op::Compare { to, .. } | Op::CompareInt { to, .. } if holds => {
                pc = pc.wrapping_add(to as usize)
            }
            Op::JumpIs { when, to, .. }
            | Op::JumpIsNumber { when, to, .. }
            | Op::JumpSame { when, to, .. }
            | Op::JumpPair { when, to, .. }
            | Op::JumpNumber { when, to, .. }
                if holds == when =>
            {
                pc = pc.wrapping_add(to as usize)
            }
            _ => {}
        }
        op.registers().0.into_iter().for_each(|a| self.stack[base + usize::from(a)] = value);
        Next::Run { pc, base }
    }

    /// Pauses, so that the attempt can be made again. If it is a call, that is by [`Vm::call_again`] with
    /// the list that this gives. If not, it is by `resume`.
    pub fn pause_before(&mut self, attempt: &Attempt) -> Word {
        match attempt.again {
            Again::Call { slot, n } => {
                self.paused = slot;
                self.rt.heap.list(&self.stack[slot + 1..slot + usize::from(ARGS) + n])
            }
            Again::Run { pc, base, .. } => {
                let top = self.live_top(pc);
                self.make_room(base + top + 1);
                self.paused = base + top;
                self.stack[self.paused] = Word::return_to(pc, top);
                Word::FALSE
            }
        }
    }

    /// Pauses a test, with no hold on its operands. If it is a jump, which this says, it goes on with
    /// [`Vm::jump`]. If not, it is with `resume`.
    pub fn pause_test(&mut self, attempt: &Attempt) -> Option<bool> {
        if let Some(slot) = self.slot_of(attempt.again) {
            self.paused = slot;
            return Some(false);
        }
        let Again::Run { pc, base, .. } = attempt.again else { return None };
        let mut op = self.code.ops[pc];
        let target = (pc + 1).wrapping_add(*op.target()? as usize);
        for register in op.registers().1 {
            if !self.is_live(pc + 1, register) && !self.is_live(target, register) {
                self.stack[base + usize::from(register)] = Word::ZERO;
            }
        }
        self.pause_before(attempt);
        Some(true)
    }

    pub fn jump(&mut self, holds: bool) -> Result<Stop> {
        let word = std::mem::replace(&mut self.stack[self.paused], Word::ZERO);
        let next = self.complete(word.pc(), self.paused - word.distance(), Word::bool(holds));
        self.drive(next)
    }

    /// Goes on from a pause by calling the first of a list on the rest.
    pub fn call_again(&mut self, call: Word) -> Result<Stop> {
        let call = (&mut self.rt as &mut crate::scheme::runtime::Runtime).items(call);
        let call = call.map_err(|signal| signal.into_error())?;
        let next = self.apply(self.paused, call[0], &call[1..]);
        self.drive(next)
    }

    /// Calls a procedure on the last operand of a kernel, and tries that again with the result in its place.
    pub fn convert_last_operand(&mut self, attempt: &Attempt, procedure: Word) -> Result<Stop> {
        self.pause_before(attempt);
        let (slot, word) = (self.paused - 1, self.stack[self.paused]);
        let operand = self.stack[slot];
        self.stack[slot] = Word::return_to(word.pc(), word.distance() - 1);
        let next = self.apply(slot, procedure, &[operand]);
        self.drive(next)
    }

    /// Puts a value wherever the paused run holds an unread one.
    pub fn replace(&mut self, unread: Word, value: Word) {
        let heap = &mut self.rt.heap;
        let young = &mut heap.words[heap.frozen.words..];
        heap.traffic += 2 * (young.len() + self.paused);
        for words in
            [young, &mut self.stack[..=self.paused], &mut self.kept, &mut self.rt.registers]
        {
            words.iter_mut().for_each(|word| *word = if *word == unread { value } else { *word });
        }
        for &address in heap.frozen.old_words.keys() {
            if heap.words[address] == unread {
                heap.words[address] = value;
            }
        }
    }
}
