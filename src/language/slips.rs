//! Two slips that are valid Scheme, and would give a confident wrong answer: a roll used as a test,
//! which is true even at 0, and a pool compared as if it were its total or its face.
//!
//! This follows values through variables, procedures and arithmetic as far as one program shows them.
//! What is found gets a guard, so it is an error only if it runs. Comparing with a number checks for itself.

use foldhash::HashMap;

use crate::base::error::{Error, Span};
use crate::base::limits::deeper;
use crate::scheme::builtins::Language;
use crate::scheme::ir::{Ir, Key, Program, Var, VarInfo};
use crate::scheme::syntax::Kind;

const GIVE_POOLS: &[&str] = &[
    "roll",
    "deal",
    "keep",
    "keep-top",
    "keep-bottom",
    "keep-indices",
    "keep-exactly",
    "drop-top",
    "drop-bottom",
    "reroll",
    "reroll-once",
    "with-rerolls",
    "explode",
    "explode-once",
    "compound",
    "penetrate",
    "clamp",
    "join",
    "cancel",
    "sort-up",
    "sort-down",
];
const READ_POOLS: &[&str] = &[
    "total",
    "count",
    "successes",
    "total-by",
    "count-matches",
    "table-total",
    "longest-straight",
    "pair-off",
];
const GIVE_NUMBERS: &[&str] = &[
    "+",
    "-",
    "*",
    "/",
    "min",
    "max",
    "abs",
    "quotient",
    "remainder",
    "modulo",
    "floor",
    "ceiling",
    "round",
    "truncate",
    "round-half-up",
    "floor-divide",
    "floor-mod",
    "truncate-mod",
    "pow",
    "exact-if-whole",
    "subtract-to-zero",
    "quotient-or-zero",
    "remainder-or-zero",
    "both-nonzero",
    "either-nonzero",
];
/// These ask their first operand about each item.
const TAKE_PREDICATES: &[&str] = &[
    "filter",
    "remove",
    "find",
    "any",
    "every",
    "count",
    "keep",
    "drop",
    "reroll",
    "reroll-once",
    "explode",
    "explode-once",
    "compound",
    "penetrate",
    "chance",
    "%given",
];

/// What an expression is sure to give.
#[derive(Clone, Copy, Default, PartialEq)]
enum Sort {
    #[default]
    Anything,
    Number,
    Pool,
}

#[derive(Clone, Copy, Default)]
struct Known {
    sort: Sort,
    /// Whether dice go into it.
    is_rolled: bool,
    /// The call that makes it, if it is a pool and there is only one.
    maker: Option<Span>,
}

/// What is known of a value, and of what calling it gives.
#[derive(Clone, Copy, Default)]
struct Facts {
    value: Known,
    result: Known,
}

impl Facts {
    fn of(sort: Sort, is_rolled: bool) -> Facts {
        Facts { value: Known { sort, is_rolled, maker: None }, ..Facts::default() }
    }
}

/// How the value of an expression is used.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    /// Only its truth counts.
    Test,
    /// Its truth counts, and it is passed on if it is true.
    Choice,
    /// It is called, and only the truth of the result counts.
    Predicate,
}

struct Finder<'a> {
    language: &'a Language,
    vars: &'a [VarInfo],
    locals: HashMap<Var, Facts>,
    /// `None` for one that is given several values.
    globals: HashMap<Key, Option<Facts>>,
    /// The slips found, in the pass that guards them.
    slips: Option<Vec<Error>>,
}

/// Guards each roll that is used as a test, and gives those and the comparisons that are sure to fail.
pub(crate) fn guard(language: &Language, program: &mut Program) -> Vec<Error> {
    let mut globals = HashMap::default();
    for ir in program.body.walk() {
        if let Ir::Define(key, _) | Ir::SetGlobal(key, ..) = ir {
            let is_first = matches!(ir, Ir::Define(..)) && !globals.contains_key(key);
            globals.insert(key.clone(), is_first.then(Facts::default));
        }
    }
    let mut finder =
        Finder { language, vars: &program.vars, locals: HashMap::default(), globals, slips: None };
    // The first pass learns of the procedures that are defined after their callers.
    finder.visit(&mut program.body, Use::Value);
    finder.slips = Some(Vec::new());
    finder.visit(&mut program.body, Use::Value);
    finder.slips.unwrap_or_default()
}

/// The place of the first part of an expression that has one.
fn span_of(ir: &Ir) -> Span {
    let own = |ir: &Ir| match ir {
        Ir::CallBuiltin(_, _, span)
        | Ir::Call(_, span)
        | Ir::Local(_, span)
        | Ir::Global(_, span) => Some(*span),
        _ => None,
    };
    ir.walk().find_map(own).unwrap_or(Span::NONE)
}

/// The place of a pool that a call compares with another, or with written faces that are not numbers.
fn pool_never_equal(name: &str, operands: &[Ir], known: &[Known]) -> Option<usize> {
    let is_word = |kind: &Kind| matches!(kind, Kind::Ident(_) | Kind::String(_) | Kind::Char(_));
    let is_face =
        |ir: &Ir| matches!(ir, Ir::Const(datum) if datum.walk().any(|part| is_word(&part.kind)));
    let [a, b] = known else { return None };
    match (name, [a.sort, b.sort]) {
        ("eq?" | "eqv?" | "equal?", [Sort::Pool, Sort::Pool]) => {
            (a.maker? != b.maker? || matches!(operands, [Ir::Call(..), Ir::Call(..)])).then_some(0)
        }
        ("eq?" | "eqv?" | "equal?", [_, Sort::Pool]) => is_face(&operands[0]).then_some(1),
        (
            "eq?" | "eqv?" | "equal?" | "memq" | "memv" | "member" | "assq" | "assv" | "assoc",
            [Sort::Pool, _],
        ) => is_face(&operands[1]).then_some(0),
        _ => None,
    }
}

impl Finder<'_> {
    fn visit(&mut self, ir: &mut Ir, used: Use) -> Facts {
        let facts = deeper(|| self.facts(ir, used));
        let (known, guard) = match used {
            Use::Value => return facts,
            Use::Test | Use::Choice => (facts.value, "%roll-as-test"),
            Use::Predicate => (facts.result, "%roll-as-predicate"),
        };
        if let Some(slips) =
            self.slips.as_mut().filter(|_| known.is_rolled && known.sort != Sort::Anything)
        {
            let span = span_of(ir);
            let error = Error::value("a roll is true as a test, even when it is 0").at(span);
            slips.push(error.with_hint("compare its total, as in (>= (roll \"1d20\") 11)"));
            *ir = Ir::CallBuiltin(self.language.known(guard), vec![ir.take()], span);
        }
        Facts::of(Sort::Anything, known.is_rolled)
    }

    fn facts(&mut self, ir: &mut Ir, used: Use) -> Facts {
        let last_use = if used == Use::Test { Use::Test } else { Use::Value };
        match ir {
            Ir::Const(datum) if matches!(datum.kind, Kind::Number(_)) => {
                Facts::of(Sort::Number, false)
            }
            Ir::Local(var, _) => self.locals.get(var).copied().unwrap_or_default(),
            Ir::Global(key, _) => self.globals.get(key).copied().flatten().unwrap_or_default(),
            Ir::Define(key, value) => {
                let facts = self.visit(value, Use::Value);
                self.globals.get_mut(key).into_iter().flatten().for_each(|own| *own = facts);
                Facts::default()
            }
            Ir::Lambda(lambda) => {
                Facts { result: self.visit(&mut lambda.body, Use::Value).value, ..Facts::default() }
            }
            Ir::Block(block) => {
                for (var, value) in &mut block.steps {
                    let facts = self.visit(value, Use::Value);
                    self.locals.extend(
                        var.filter(|&var| !self.vars[var].assigned).map(|var| (var, facts)),
                    );
                }
                self.facts(&mut block.last, used)
            }
            Ir::Cond(clauses, otherwise) => {
                let mut all = self.visit(otherwise, Use::Value).value;
                for clause in clauses {
                    let test_use = if clause.bind.is_some() { Use::Value } else { Use::Test };
                    all.is_rolled |= self.visit(&mut clause.test, test_use).value.is_rolled;
                    let own = self.visit(&mut clause.body, Use::Value).value;
                    all.is_rolled |= own.is_rolled;
                    all.sort = if own.sort == all.sort { own.sort } else { Sort::Anything };
                }
                Facts::of(all.sort, all.is_rolled)
            }
            Ir::And(_) | Ir::Or(_) => {
                let others_use = if matches!(ir, Ir::And(_)) || used == Use::Test {
                    Use::Test
                } else {
                    Use::Choice
                };
                let (Ir::And(items) | Ir::Or(items)) = ir else { return Facts::default() };
                let (count, mut is_rolled) = (items.len(), false);
                for (at, item) in items.iter_mut().enumerate() {
                    is_rolled |= self
                        .visit(item, if at + 1 == count { last_use } else { others_use })
                        .value
                        .is_rolled;
                }
                Facts::of(Sort::Anything, is_rolled)
            }
            Ir::CallBuiltin(builtin, operands, span) => {
                self.standard_call(self.language.name(*builtin), operands, *span)
            }
            Ir::Call(items, _) => {
                let all: Vec<_> =
                    items.iter_mut().map(|item| self.visit(item, Use::Value)).collect();
                Facts { value: all[0].result, ..Facts::default() }
            }
            _ => {
                ir.each_child(|child| _ = self.visit(child, Use::Value));
                Facts::default()
            }
        }
    }

    fn standard_call(&mut self, name: &str, operands: &mut [Ir], span: Span) -> Facts {
        let first_use = match name {
            "not" => Use::Test,
            _ if TAKE_PREDICATES.contains(&name) => Use::Predicate,
            _ => Use::Value,
        };
        let is_text = matches!(operands.first(), Some(Ir::Const(datum)) if matches!(datum.kind, Kind::String(_)));
        let uses = [first_use].into_iter().chain(std::iter::repeat(Use::Value));
        let operands_used = operands.iter_mut().zip(uses);
        let all: Vec<Known> =
            operands_used.map(|(operand, used)| self.visit(operand, used).value).collect();
        let (is_rolled, sorts) = (
            all.iter().any(|own| own.is_rolled),
            all.iter().map(|own| own.sort).collect::<Vec<_>>(),
        );
        if let Some(slips) = &mut self.slips
            && let Some(at) = pool_never_equal(name, operands, &all)
        {
            let error = Error::value("a pool is equal only to itself").at(span);
            slips.push(error.with_hint("compare its (total x), or one of its (faces x)"));
            let guard = self.language.known("%pool-compared");
            operands[at] = Ir::CallBuiltin(guard, vec![operands[at].take()], span);
        }
        match (name, &sorts[..]) {
            (
                "eq?" | "eqv?" | "equal?",
                [Sort::Pool, Sort::Number] | [Sort::Number, Sort::Pool],
            ) => {
                let error = Error::value("a pool is compared with a number").at(span);
                self.slips
                    .iter_mut()
                    .for_each(|slips| slips.push(error.clone().with_hint("take its (total x)")));
                Facts::of(Sort::Anything, true)
            }
            ("roll", _) if is_text || sorts.len() == 1 => Facts::of(Sort::Number, true),
            ("label", &[_, sort]) => Facts::of(sort, is_rolled),
            ("whole" | "result", [Sort::Number]) => Facts::of(Sort::Number, is_rolled),
            _ if GIVE_POOLS.contains(&name) => {
                let value = Known { sort: Sort::Pool, is_rolled: true, maker: Some(span) };
                Facts { value, ..Facts::default() }
            }
            _ if READ_POOLS.contains(&name) => Facts::of(Sort::Number, true),
            _ if GIVE_NUMBERS.contains(&name) => Facts::of(Sort::Number, is_rolled),
            _ => Facts::of(Sort::Anything, is_rolled),
        }
    }
}
