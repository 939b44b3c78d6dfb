//! What a dialect tells lowering, and what that says about the nodes of a tree.

use crate::notation::ast::{Ast, Id, Kind, Modifier, Pick, Sides, Verb};

/// A dialect's arithmetic and functions.
pub(crate) struct Meaning {
    pub total: Total,
    /// The procedures for `-`, `/` and `%`.
    pub subtract: &'static str,
    pub divide: &'static str,
    pub modulo: &'static str,
    pub percent: Percent,
    pub quantities: Quantities,
    /// Its functions on numbers, beyond those that every dialect has.
    pub functions: &'static [Function],
    /// The functions that it lowers by itself.
    pub forms: &'static [&'static str],
    /// The parts of a call that rolls dice.
    pub dice_call: fn(&Ast, Id) -> Option<DiceCall>,
    /// Whether a run of modifiers makes a number, and leaves no pool or group.
    pub is_number: fn(View<'_>, Id) -> bool,
    /// Whether the modifiers of a group of one roll act on its single dice.
    pub groups_reach_dice: bool,
    /// Whether a modifier by itself is just one call, with no rule of the dialect's own to check.
    pub lone_modifiers_are_plain: bool,
    /// Whether a count undoes what earlier modifiers made the dice count for.
    pub counts_recast: bool,
    /// Whether a modifier without a number means a die's lowest face, and not 1.
    pub implies_lowest_face: bool,
    /// The hint for a modifier that needs dice and has numbers.
    pub without_dice: &'static str,
}

/// What becomes of a total with a fraction.
#[derive(PartialEq)]
pub(crate) enum Total {
    Exact,
    Truncated,
    /// Rounded, and 0 at the least.
    Natural,
}

pub(crate) enum Percent {
    Tens,
    Hundred,
}

/// What a count or a size may be.
#[derive(PartialEq)]
pub(crate) enum Quantities {
    /// A whole number.
    Strict,
    Rounded,
    /// Rounded. A size of 0 or a negative count in parentheses rolls no dice, and any other negative count subtracts them.
    Forgiving,
}

pub(crate) struct Function {
    pub name: &'static str,
    pub procedure: &'static str,
    /// The least and the most arguments.
    pub least: usize,
    pub most: usize,
    /// Whether it gives a whole number for whole numbers.
    pub keeps_whole: bool,
}

impl Function {
    /// One that may give a fraction.
    pub const fn new(name: &'static str, procedure: &'static str, arguments: usize) -> Function {
        Function { name, procedure, least: arguments, most: arguments, keeps_whole: false }
    }

    pub const fn whole(self) -> Function {
        Function { keeps_whole: true, ..self }
    }

    pub const fn or_more(self) -> Function {
        Function { most: usize::MAX, ..self }
    }
}

static SHARED: [Function; 7] = [
    Function::new("min", "min", 1).or_more().whole(),
    Function::new("max", "max", 1).or_more().whole(),
    Function::new("pow", "pow", 2),
    Function::new("floor", "floor", 1).whole(),
    Function::new("ceil", "ceiling", 1).whole(),
    Function::new("round", "round-half-up", 1).whole(),
    Function::new("abs", "abs", 1).whole(),
];

/// A call such as `roll(4, 6, top(3))`.
pub(crate) struct DiceCall {
    pub count: Id,
    pub sides: Id,
    /// How many dice it keeps, or a list of their places.
    pub keep: Option<Id>,
    /// Whether it gives the pool, and not a number made from it.
    pub is_pool: bool,
}

impl Meaning {
    pub fn function(&self, name: &str) -> Option<&'static Function> {
        SHARED.iter().chain(self.functions).find(|own| own.name.eq_ignore_ascii_case(name))
    }

    /// Its function that lowers to this procedure.
    pub fn function_for(&self, procedure: &str) -> Option<&'static Function> {
        SHARED.iter().chain(self.functions).find(|own| own.procedure == procedure)
    }

    /// Whether a function is one that a script or the host must supply.
    pub fn is_users(&self, name: &str) -> bool {
        self.function(name).is_none()
            && !self.forms.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}

/// A test that decides what a die counts for.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub modifier: Modifier,
    /// Whether it passes the dice that its modifier does not pick.
    pub inverted: bool,
    pub verb: Verb,
}

/// A tree, with what its dialect means by it.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub ast: &'a Ast,
    pub meaning: &'static Meaning,
}

impl View<'_> {
    /// Whether a node is dice that a modifier or a script can reach.
    pub fn is_pool(self, mut id: Id) -> bool {
        loop {
            id = self.ast.bare(id);
            match &self.ast[id].kind {
                Kind::Modified(..) => {
                    let base = self.ast.modifiers(id).0;
                    if matches!(self.ast[base].kind, Kind::Group(_))
                        || (self.meaning.is_number)(self, id)
                    {
                        return false;
                    }
                    id = base;
                }
                Kind::Call(..) => return self.dice_call(id).is_some_and(|call| call.is_pool),
                kind => return matches!(kind, Kind::Dice(..)),
            }
        }
    }

    /// Whether a node is a call that rounds to a whole number.
    pub fn is_rounded(self, id: Id) -> bool {
        let Kind::Call(name, _) = &self.ast[self.ast.bare(id)].kind else { return false };
        self.meaning
            .function(name)
            .is_some_and(|own| matches!(own.name, "floor" | "ceil" | "round" | "trunc"))
    }

    /// Whether evaluating a node may roll dice or run a script.
    pub fn rolls(self, id: Id) -> bool {
        let rolls = |id| match &self.ast[id].kind {
            Kind::Call(name, _) => self.meaning.function(name).is_none_or(|own| own.most == 0),
            kind => matches!(kind, Kind::Dice(..) | Kind::Table(..)),
        };
        self.ast[id].draws && self.ast.walk(id).any(rolls)
    }

    pub fn dice_call(self, id: Id) -> Option<DiceCall> {
        (self.meaning.dice_call)(self.ast, id)
    }

    /// Whether a node is a call to a script or the host, or a field of one, and so may give any value.
    pub fn is_users_call(self, id: Id) -> bool {
        match &self.ast[self.ast.bare(id)].kind {
            Kind::Call(name, _) => self.meaning.is_users(name),
            kind => matches!(kind, Kind::Field(..)),
        }
    }

    /// The number that a modifier has if none is written. It is `None` for a top face that only the roll can tell.
    pub fn implied(self, base: Id, verb: Verb) -> Option<i64> {
        let sides = if let Kind::Dice(_, sides) = self.ast[base].kind { Some(sides) } else { None };
        match (verb, sides) {
            (Verb::Keep | Verb::Drop, _) => Some(1),
            (
                Verb::Explode
                | Verb::ExplodeEach
                | Verb::Compound
                | Verb::Penetrate
                | Verb::Success,
                _,
            ) => match sides? {
                Sides::Number(sides) => self.ast.literal(sides),
                Sides::Fate | Sides::Coin => Some(1),
                Sides::Faces(_) | Sides::Percent => None,
            },
            (_, Some(Sides::Fate)) if self.meaning.implies_lowest_face => Some(-1),
            (_, Some(Sides::Coin)) if self.meaning.implies_lowest_face => Some(0),
            _ => Some(1),
        }
    }

    /// The tests of a run of modifiers that count, in written order. A count comes first.
    pub fn tests(self, modifiers: &[Modifier]) -> Vec<Test> {
        let mut tests: Vec<Test> = Vec::new();
        for &modifier in modifiers {
            let (verb, is_bare) = (modifier.head.verb, modifier.amount.is_none());
            let test = Test { modifier, inverted: false, verb };
            match (verb, tests.first()) {
                // Failures with no test of their own are the dice that were no success.
                (Verb::Failure | Verb::SubtractFailures, Some(&count))
                    if is_bare && count.verb == Verb::Success =>
                {
                    tests.push(Test { inverted: true, verb, ..count });
                }
                (Verb::Failure | Verb::SubtractFailures, Some(&count))
                    if is_bare && count.verb == Verb::CountFailures =>
                {
                    tests.push(Test { verb, ..count });
                }
                (Verb::Failure | Verb::SubtractFailures, _) => tests.push(test),
                (Verb::Success | Verb::CountFailures, _) if !self.meaning.counts_recast => {
                    tests.insert(0, test)
                }
                (Verb::Success | Verb::CountFailures, _) => tests = vec![test],
                _ => {}
            }
        }
        tests
    }
}

impl Pick {
    /// The procedure that compares a die with a modifier's number, or tests it alone.
    pub(crate) fn predicate(self) -> &'static str {
        match self {
            Pick::Above => ">",
            Pick::Below => "<",
            Pick::AtLeast => ">=",
            Pick::AtMost => "<=",
            Pick::Even => "even?",
            Pick::Odd => "odd?",
            Pick::Equal | Pick::Highest | Pick::Lowest | Pick::Any => "=",
        }
    }
}
