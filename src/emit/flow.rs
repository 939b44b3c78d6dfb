//! Follows values through a linked program, to find what it can reach and what each expression can give and do.
//!
//! Each variable has one set of types for all of its calls, which grows until nothing changes. A procedure *escapes*
//! when it goes where it is not followed, such as into a vector. It is then taken to be called with anything.

use foldhash::{HashMap, HashSet};

use super::portable::{self, Role};
use super::types::{
    ANY, FALSE, KNOWN, LIST, NULL, OTHER, PAIR, RECORD, TRUE, Types, UNKNOWN, passing, result_of,
};
use crate::base::limits::deeper;
use crate::language::language;
use crate::scheme::ir::{Clause, Ir, Key, Lambda, Var, VarInfo};

/// The effects of code are a set of these. The library's own changes count as drawing dice.
pub(super) const DRAWS: u8 = 1;
const PRINTS: u8 = 2;
pub(super) const CHANGES: u8 = 4;

/// The expressions that are looked at before every value is taken to be anything, which ends the search at once.
const PATIENCE: usize = 2_000_000;
/// The most procedures that are followed in one variable.
const PROCEDURES: usize = 16;

/// The R7RS procedures that may call a procedure which they or others were given.
const CALLERS: &str = "apply assoc call-with-port call-with-values call-with-current-continuation call/cc \
    dynamic-wind for-each force make-parameter map member string-for-each string-map vector-for-each vector-map \
    with-exception-handler %guard %parameterize";

/// A form at the top level of a program.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub code: &'a Ir,
    /// Tells its local variables from those of other programs.
    pub program: usize,
    pub vars: &'a [VarInfo],
    pub is_library: bool,
    /// The global that it gives a value, if it is needed only for that.
    pub sets: Option<&'a Key>,
}

#[derive(Clone, Copy)]
enum Procedure<'a> {
    Lambda(&'a Lambda, usize),
    /// One of R7RS, and whether it was the library that mentioned it.
    Standard(&'static str, bool),
    Record(usize, Role),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot<'a> {
    Local(usize, Var),
    Global(&'a Key),
    Result(usize),
    Field(usize, usize),
}

/// What is known of a program.
#[derive(Default)]
pub(super) struct Facts {
    /// The types and the effects of each expression that can run.
    found: HashMap<*const Ir, (Types, u8)>,
    /// Whether it can catch an error, so that it matters which dice were drawn before one.
    pub catches: bool,
}

impl Facts {
    pub fn types(&self, ir: &Ir) -> Types {
        self.found.get(&std::ptr::from_ref(ir)).map(|(types, _)| types.clone()).unwrap_or_default()
    }

    pub fn effects(&self, ir: &Ir) -> u8 {
        self.found.get(&std::ptr::from_ref(ir)).map_or(0, |(_, effects)| *effects)
    }

    pub fn reaches(&self, ir: &Ir) -> bool {
        self.found.contains_key(&std::ptr::from_ref(ir))
    }
}

/// Whether a procedure of R7RS can do more than give a value.
pub(super) fn acts(name: &str) -> bool {
    own_effects(name) != 0 || name == "error" || CALLERS.split(' ').any(|own| own == name)
}

fn own_effects(name: &str) -> u8 {
    let starts = |words: &str| words.split(' ').any(|word| name.starts_with(word));
    if name.ends_with('!') || starts("read raise call/cc call-with-current force close") {
        CHANGES
    } else {
        PRINTS * u8::from(starts("write display newline flush get-output"))
    }
}

#[derive(Default)]
struct Flow<'a> {
    facts: Facts,
    /// The steps that run, and for each global those that are yet to be needed.
    steps: Vec<Step<'a>>,
    waiting: HashMap<&'a Key, Vec<Step<'a>>>,
    slots: HashMap<Slot<'a>, Types>,
    /// Each procedure, with its effects. Its number is found by the address of what mentions it.
    procedures: Vec<(Procedure<'a>, u8)>,
    numbers: HashMap<usize, usize>,
    escaped: HashSet<usize>,
    escaped_effects: u8,
    /// The record types that are made, and [`PAIR`] if any pair is changed.
    seen: u32,
    has_grown: bool,
    has_given_up: bool,
    /// Of the step being looked at: its program, whether that is the library's, and the effects so far.
    program: usize,
    vars: &'a [VarInfo],
    is_library: bool,
    effects: u8,
    /// The types that the tests around the code at hand leave to some variables.
    narrowed: Vec<(Var, u32)>,
}

pub(super) fn follow<'a>(all: impl Iterator<Item = Step<'a>>) -> Facts {
    let mut flow = Flow::default();
    for step in all {
        match step.sets {
            Some(key) => flow.waiting.entry(key).or_default().push(step),
            None => flow.steps.push(step),
        }
    }
    for pass in 1.. {
        let mut next = 0;
        while let Some(&step) = flow.steps.get(next) {
            (flow.program, flow.vars, flow.is_library) = (step.program, step.vars, step.is_library);
            next += 1;
            let value = flow.value(step.code);
            step.sets
                .filter(|_| step.is_library)
                .inspect(|key| flow.store(Slot::Global(key), value));
        }
        for number in flow.escaped.clone() {
            flow.effects = 0;
            let result = flow.call_one(number, &[], Some(&flow.any()));
            flow.escape(&result);
            flow.has_grown |= flow.effects & !flow.escaped_effects != 0;
            flow.escaped_effects |= flow.effects;
        }
        if !std::mem::take(&mut flow.has_grown) || flow.has_given_up {
            break;
        }
        if pass * flow.facts.found.len() > PATIENCE {
            (flow.has_given_up, flow.escaped_effects) = (true, DRAWS | CHANGES);
            flow.seen |= PAIR | !(RECORD - 1);
        }
    }
    flow.facts
}

impl<'a> Flow<'a> {
    fn any(&self) -> Types {
        Types::of(ANY | self.seen)
    }

    fn see(&mut self, types: u32) {
        self.has_grown |= types & !self.seen != 0;
        self.seen |= types;
    }

    fn escape(&mut self, value: &Types) {
        value.procedures.iter().for_each(|&number| self.has_grown |= self.escaped.insert(number));
    }

    fn load(&self, slot: Slot<'a>) -> Types {
        if self.has_given_up {
            self.any()
        } else {
            self.slots.get(&slot).cloned().unwrap_or_default()
        }
    }

    fn store(&mut self, slot: Slot<'a>, mut value: Types) {
        let old = self.load(slot);
        if old.procedures.len() >= PROCEDURES || value.procedures.len() > PROCEDURES {
            self.escape(&value);
            value.own |= UNKNOWN;
            value.procedures.clear();
        }
        let new = old.clone().with(&value);
        self.has_grown |= new != old;
        self.slots.insert(slot, new);
    }

    fn procedure<T>(&mut self, identity: &T, procedure: Procedure<'a>) -> Types {
        let next = self.procedures.len();
        let number = *self.numbers.entry(std::ptr::from_ref(identity).addr()).or_insert(next);
        self.procedures.extend((number == next).then_some((procedure, 0)));
        let mut value = Types::of(KNOWN);
        value.procedures.push(number);
        value
    }

    /// A value that is a list, as far as lists can be trusted to stay as they are.
    fn settled(&self, value: Types) -> Types {
        let may_change = self.seen & PAIR != 0 && value.may_be(LIST);
        if may_change { value.only(!LIST).with(&Types::of(PAIR)) } else { value }
    }

    /// A list of these, which `may_be_empty`.
    fn list(&mut self, item: &Types, may_be_empty: bool) -> Types {
        self.escape(item);
        self.settled(item.listed().with(&Types::of(NULL * u32::from(may_be_empty))))
    }

    fn item(&self, list: &Types) -> Types {
        if list.may_be(PAIR) { self.any() } else { list.item() }
    }

    fn value(&mut self, ir: &'a Ir) -> Types {
        let outer = std::mem::take(&mut self.effects);
        let value = deeper(|| self.evaluate(ir));
        self.facts.found.insert(ir, (value.clone(), self.effects));
        self.effects |= outer;
        value
    }

    fn values(&mut self, all: &'a [Ir]) -> Vec<Types> {
        all.iter().map(|ir| self.value(ir)).collect()
    }

    /// Whether to look at code that runs only if `may_run`. All of a script's is written out, so all of that counts.
    fn goes_on(&self, may_run: bool) -> bool {
        may_run || !self.is_library
    }

    fn assign(&mut self, slot: Slot<'a>, ir: &'a Ir, effects: u8) -> Types {
        let value = self.value(ir);
        self.store(slot, value);
        self.effects |= if self.is_library { DRAWS } else { effects };
        Types::of(OTHER)
    }

    fn evaluate(&mut self, ir: &'a Ir) -> Types {
        match ir {
            Ir::Const(datum) => self.settled(Types::of_constant(datum)),
            Ir::Local(var, _) => {
                let masks = self.narrowed.iter().filter(|(own, _)| own == var);
                self.load(Slot::Local(self.program, *var))
                    .only(masks.fold(!0, |all, (_, mask)| all & mask))
            }
            Ir::Builtin(builtin) => {
                let name = language().name(*builtin);
                self.facts.catches |= name == "with-exception-handler";
                self.procedure(ir, Procedure::Standard(name, self.is_library))
            }
            Ir::Global(key, _) => self.global(key),
            Ir::SetLocal(var, value) => {
                self.assign(Slot::Local(self.program, *var), value, CHANGES)
            }
            Ir::SetGlobal(key, value, _) => {
                self.global(key);
                self.assign(Slot::Global(key), value, CHANGES)
            }
            Ir::Define(key, value) => self.assign(Slot::Global(key), value, 0),
            Ir::Cond(clauses, otherwise) => {
                let outer = self.narrowed.len();
                let result = self.cond(clauses, otherwise);
                self.narrowed.truncate(outer);
                result
            }
            Ir::And(items) | Ir::Or(items) => {
                let is_and = matches!(ir, Ir::And(_));
                let (stops, mut result) = (if is_and { FALSE } else { !FALSE }, Types::default());
                let Some((last, first)) = items.split_last() else {
                    return Types::of(if is_and { TRUE } else { FALSE });
                };
                for item in first {
                    let value = self.value(item);
                    result = result.with(&value.only(stops));
                    if !self.goes_on(value.may_be(!stops)) {
                        return result;
                    }
                }
                result.with(&self.value(last))
            }
            Ir::Lambda(lambda) => self.lambda(lambda),
            Ir::Block(block) => {
                for (var, step) in &block.steps {
                    let value = self.value(step);
                    var.inspect(|&var| self.store(Slot::Local(self.program, var), value));
                }
                self.value(&block.last)
            }
            Ir::Loop(lambda, inits, _) => {
                let (operands, own) = (self.values(inits), self.lambda(lambda));
                self.call(&own, &operands, None)
            }
            Ir::Call(items, _) => {
                let values = self.values(items);
                self.call(&values[0], &values[1..], None)
            }
            Ir::CallBuiltin(builtin, operands, _) => {
                let operands = self.values(operands);
                self.standard(language().name(*builtin), self.is_library, &operands, None)
            }
            Ir::Tagged(_, form) => self.value(form),
            Ir::Variable(..) | Ir::Fallback { .. } | Ir::Kernel(..) => self.any(),
        }
    }

    fn cond(&mut self, clauses: &'a [Clause], otherwise: &'a Ir) -> Types {
        let mut result = Types::default();
        for clause in clauses {
            let test = self.value(&clause.test);
            let split = self.is_library.then(|| self.split(&clause.test)).flatten();
            if self.goes_on(test.may_be(!FALSE)) {
                let slot = clause.bind.map(|var| Slot::Local(self.program, var));
                slot.into_iter().for_each(|slot| self.store(slot, test.only(!FALSE)));
                let outer = self.narrowed.len();
                self.narrowed.extend(split.map(|(var, passing, _)| (var, passing)));
                result = result.with(&self.value(&clause.body));
                self.narrowed.truncate(outer);
            }
            if !self.goes_on(test.may_be(FALSE)) {
                return result;
            }
            self.narrowed.extend(split.map(|(var, _, failing)| (var, failing)));
        }
        result.with(&self.value(otherwise))
    }

    /// If a test is of the type of a variable that never changes, that variable, the types that can pass, and those that can fail.
    fn split(&self, test: &Ir) -> Option<(Var, u32, u32)> {
        let ((sure, maybe), operands) = match test {
            Ir::CallBuiltin(builtin, operands, _) => {
                (passing(language().name(*builtin))?, &operands[..])
            }
            _ => {
                let (name, operands) = portable::called(test)?;
                let (record, _) =
                    portable::entry(name)?.record.filter(|(_, role)| *role == Role::Test)?;
                ((RECORD << record, 0), operands)
            }
        };
        let &[Ir::Local(var, _)] = operands else { return None };
        (!self.vars[var].boxed()).then_some((var, sure | maybe, !sure))
    }

    fn global(&mut self, key: &'a Key) -> Types {
        let entry = portable::name_of(key).and_then(portable::entry);
        if let Some((entry, (number, role))) = entry.and_then(|own| Some((own, own.record?))) {
            return self.procedure(entry, Procedure::Record(number, role));
        }
        self.steps.extend(self.waiting.remove(key).unwrap_or_default());
        self.load(Slot::Global(key))
    }

    fn lambda(&mut self, lambda: &'a Lambda) -> Types {
        let value = self.procedure(lambda, Procedure::Lambda(lambda, self.program));
        lambda.own.inspect(|&own| self.store(Slot::Local(self.program, own), value.clone()));
        let (number, outer) = (value.procedures[0], std::mem::take(&mut self.effects));
        let result = self.value(&lambda.body);
        self.store(Slot::Result(number), result);
        let effects = std::mem::replace(&mut self.effects, outer);
        self.has_grown |= effects & !self.procedures[number].1 != 0;
        self.procedures[number].1 |= effects;
        value
    }

    /// A call with these operands, and then any number of `more`.
    fn call(&mut self, callee: &Types, operands: &[Types], more: Option<&Types>) -> Types {
        let known = callee.procedures.iter().map(|&number| self.call_one(number, operands, more));
        let result = Types::join(known);
        if !callee.may_be(UNKNOWN) {
            return result;
        }
        operands.iter().for_each(|operand| self.escape(operand));
        self.effects |= self.escaped_effects;
        result.with(&self.any())
    }

    fn call_one(&mut self, number: usize, operands: &[Types], more: Option<&Types>) -> Types {
        let (procedure, effects) = self.procedures[number];
        let operand = |at: usize| operands.get(at).or(more).cloned().unwrap_or_default();
        self.effects |= effects;
        match procedure {
            Procedure::Standard(name, is_library) => {
                self.standard(name, is_library, operands, more)
            }
            Procedure::Lambda(lambda, program) => {
                for (at, &var) in lambda.params.iter().enumerate() {
                    let value = if lambda.rest && at + 1 == lambda.params.len() {
                        let rest = operands.iter().skip(at).chain(more).cloned();
                        self.list(&Types::join(rest), operands.len() <= at)
                    } else {
                        operand(at)
                    };
                    self.store(Slot::Local(program, var), value);
                }
                self.load(Slot::Result(number))
            }
            Procedure::Record(record, Role::Make) => {
                (0..operands.len()).for_each(|at| self.store(Slot::Field(record, at), operand(at)));
                self.see(RECORD << record);
                Types::of(RECORD << record)
            }
            Procedure::Record(record, Role::Test) => operand(0).tested(RECORD << record, 0),
            Procedure::Record(record, Role::Read(at)) => self.load(Slot::Field(record, at)),
        }
    }

    fn standard(
        &mut self,
        name: &'static str,
        is_library: bool,
        operands: &[Types],
        more: Option<&Types>,
    ) -> Types {
        let effects = own_effects(name);
        self.effects |= if is_library && effects == CHANGES { DRAWS } else { effects };
        self.facts.catches |= matches!(name, "%guard" | "with-exception-handler");
        if matches!(name, "set-car!" | "set-cdr!" | "list-set!") {
            self.see(PAIR);
        }
        let all: Vec<_> = operands.iter().chain(more).cloned().collect();
        let is_followed = more.is_none() || matches!(name, "+" | "*" | "min" | "max");
        let known =
            is_followed.then(|| self.on_lists(name, &all).or_else(|| result_of(name, &all)));
        known.flatten().unwrap_or_else(|| {
            all.iter().for_each(|operand| self.escape(operand));
            self.effects |= if acts(name) && effects != PRINTS { self.escaped_effects } else { 0 };
            self.any()
        })
    }

    /// What a procedure gives that makes or takes lists, or that calls one that it is given.
    fn on_lists(&mut self, name: &str, operands: &[Types]) -> Option<Types> {
        let is_list = |own: &Types| !own.may_be(!(NULL | LIST));
        let may_be_empty = |own: &Types| own.may_be(NULL | PAIR);
        Some(match (name, operands) {
            ("error", _) => {
                operands.iter().for_each(|operand| self.escape(operand));
                Types::default()
            }
            ("values", [only]) => only.clone(),
            ("list", _) => self.list(&Types::join(operands.iter().cloned()), operands.is_empty()),
            ("cons", [first, rest]) if is_list(rest) => self.list(&rest.item().with(first), false),
            ("cons" | "vector", _) => {
                operands.iter().for_each(|operand| self.escape(operand));
                if name == "cons" { Types::of(PAIR) } else { return None }
            }
            ("car" | "list-ref", [list, ..]) => self.item(list),
            ("cdr" | "list-tail", [list, ..]) if !list.may_be(PAIR) => {
                self.list(&list.item(), true)
            }
            ("reverse", [list]) => self.list(&self.item(list), may_be_empty(list)),
            ("append", _) if operands.iter().all(is_list) => {
                let item = Types::join(operands.iter().map(Types::item));
                self.list(&item, operands.iter().all(may_be_empty))
            }
            ("assq" | "assv" | "memq" | "memv", [_, list]) if !list.may_be(!NULL) => {
                Types::of(FALSE)
            }
            ("map", [procedure, lists @ ..]) => {
                let items: Vec<_> = lists.iter().map(|list| self.item(list)).collect();
                let result = self.call(procedure, &items, None);
                self.list(&result, lists.iter().any(may_be_empty))
            }
            ("apply", [procedure, first @ .., list]) => {
                self.call(procedure, first, Some(&self.item(list)))
            }
            _ => return None,
        })
    }
}
