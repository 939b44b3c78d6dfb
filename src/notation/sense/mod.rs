//! The sense of a roll: what it does, in the terms of no dialect.
//!
//! A sense is read from the roll's lowered Scheme (`raising`), so it cannot disagree with what is rolled.
//! It is then written as the notation of some dialect (`writer`), or as English (`sentences`).

pub(super) mod bounds;
mod equivalents;
mod outlook;
pub(super) mod pool;
pub(crate) mod raising;
pub(crate) mod sentences;
pub(super) mod words;
pub(crate) mod writer;

use std::rc::Rc;
use std::sync::Arc;

use self::bounds::{Bounds, Mode};
use self::pool::{Pool, Reading};
use crate::base::error::Span;
pub(super) use crate::notation::lowering::is_comparison;
use crate::number::Number;

/// A place in the text, which two equal senses need not share.
#[derive(Clone, Copy)]
pub(crate) struct At(pub Span);

impl PartialEq for At {
    fn eq(&self, _: &At) -> bool {
        true
    }
}

/// A value of a roll. Cloning one is cheap.
#[derive(Clone)]
pub(crate) struct Sense(Rc<Node>);

pub(crate) struct Node {
    pub is: Is,
    pub span: Span,
    /// Its bounds in each [`Mode`].
    bounds: [Bounds; 2],
    /// Whether it would not be the same if it were written twice.
    pub draws: bool,
    pub has_variables: bool,
    /// Whether it can be an error, so that it matters whether it is evaluated.
    may_fail: bool,
    depth: usize,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Is {
    Number(Number),
    Variable(Variable),
    /// Another line of the same sheet, and what that does.
    Line(Arc<str>, Sense),
    /// A standard procedure on numbers. A test gives 1 or 0, and `-` has one operand.
    Apply(&'static str, Vec<Sense>),
    Labelled(Arc<str>, Sense),
    Read(Reading, Pool),
    /// A function of a script's, or with [`template_of`](super::game_commands::template_of) a game's command.
    Call(Arc<str>, Vec<Sense>),
    Field(Arc<str>, Sense),
    /// These three are only arguments.
    Truth(bool),
    Text(Arc<str>),
    Option(Arc<str>, Sense),
    /// The die at hand, within [`Reading::Each`].
    Die,
    /// One of the rolls that are [used more than once](Meant::shared).
    Shared(usize),
}

/// A variable is taken to hold a whole number, unless it is known to hold another.
#[derive(Clone, PartialEq)]
pub(crate) struct Variable {
    pub name: Arc<str>,
    pub value: Option<Number>,
    /// What it stands for if it is a query that has no answer.
    pub default: Option<Sense>,
    /// Whether it is taken never to be negative.
    pub is_natural: bool,
}

/// The sense of a whole roll.
pub(crate) struct Meant {
    pub total: Sense,
    /// The rolls that it makes once and uses more than once.
    pub shared: Vec<Sense>,
}

impl std::ops::Deref for Sense {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl PartialEq for Sense {
    fn eq(&self, other: &Sense) -> bool {
        self.is == other.is
    }
}

impl Is {
    pub fn children(&self) -> Vec<&Sense> {
        match self {
            Is::Variable(own) => own.default.iter().collect(),
            Is::Line(_, inner)
            | Is::Labelled(_, inner)
            | Is::Field(_, inner)
            | Is::Option(_, inner) => {
                vec![inner]
            }
            Is::Apply(_, items) | Is::Call(_, items) => items.iter().collect(),
            Is::Read(reading, pool) => [pool.numbers(), reading.numbers()].concat(),
            Is::Number(_) | Is::Truth(_) | Is::Text(_) | Is::Die | Is::Shared(_) => Vec::new(),
        }
    }
}

impl Sense {
    pub fn new(is: Is, span: Span) -> Sense {
        let children = is.children();
        let any = |test: fn(&Node) -> bool| children.iter().any(|child| test(child));
        Sense(Rc::new(Node {
            bounds: [Mode::Sure, Mode::Usual].map(|mode| outlook::bounds(&is, mode)),
            draws: matches!(&is, Is::Read(_, pool) if pool.draws())
                || matches!(is, Is::Call(..))
                || any(|own| own.draws)
                || matches!(is, Is::Apply("math-random", _)),
            has_variables: matches!(is, Is::Variable(_)) || any(|own| own.has_variables),
            may_fail: outlook::may_fail(&is) || any(|own| own.may_fail),
            depth: 1 + children.iter().map(|child| child.depth).max().unwrap_or(0),
            is,
            span,
        }))
    }

    pub fn int(n: i64) -> Sense {
        Sense::new(Is::Number(Number::Int(n)), Span::NONE)
    }

    /// What is sure of its value.
    pub fn sure(&self) -> &Bounds {
        &self.bounds[0]
    }

    pub fn bounds(&self, mode: Mode) -> &Bounds {
        &self.bounds[mode as usize]
    }

    /// Its value, if that can be worked out now.
    pub fn constant(&self) -> Option<&Number> {
        self.sure().only().filter(|_| !self.may_fail && !self.has_variables)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Some(Number::Int(n)) = self.constant() { Some(*n) } else { None }
    }

    /// Its operands, if it applies this procedure.
    pub fn applying(&self, name: &str) -> Option<&[Sense]> {
        if let Is::Apply(own, operands) = &self.is {
            (*own == name).then_some(&operands[..])
        } else {
            None
        }
    }

    /// What is inside any labels and names.
    pub fn bare(&self) -> &Sense {
        if let Is::Labelled(_, inner) | Is::Line(_, inner) = &self.is { inner.bare() } else { self }
    }

    /// It and every sense inside it.
    pub fn walk(&self) -> Vec<&Sense> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(&own) = all.get(next) {
            all.extend(own.is.children());
            next += 1;
        }
        all
    }

    /// The terms that it adds up.
    pub fn summands(&self) -> &[Sense] {
        self.applying("+").unwrap_or(std::slice::from_ref(self))
    }

    /// What it is the negative of, if it is written with a minus.
    pub fn unsigned(&self) -> Option<Sense> {
        match &self.is {
            Is::Number(n) if n.sign()?.is_lt() => {
                Some(Sense::new(Is::Number(n.negate()), self.span))
            }
            _ => self.applying("-").map(|only| only[0].clone()),
        }
    }

    /// A procedure applied to it and to some more operands.
    pub fn with(&self, name: &'static str, others: &[&Sense]) -> Sense {
        let operands = [self].into_iter().chain(others.iter().copied()).cloned();
        apply(name, operands.collect(), self.span)
    }

    /// It with another added, and with two numbers that would stand side by side made one.
    pub fn plus(&self, other: &Sense) -> Sense {
        let mut terms = self.summands().to_vec();
        for term in other.summands() {
            let is_number =
                |last: &mut Sense| matches!((&last.is, &term.is), (Is::Number(_), Is::Number(_)));
            let term = terms
                .pop_if(is_number)
                .map_or_else(|| term.clone(), |last| last.with("+", &[term]).folded());
            terms.extend((term.is != Is::Number(Number::Int(0))).then_some(term));
        }
        apply("+", terms, self.span)
    }

    pub fn minus(&self, other: &Sense) -> Sense {
        self.plus(&other.with("-", &[]))
    }

    /// The test that passes where this one fails.
    pub fn opposite(&self) -> Sense {
        let pairs = [["=", "!="], ["<", ">="], [">", "<="]];
        let flipped = |[a, b]: [&'static str; 2]| {
            self.applying(a).map(|own| (b, own)).or(self.applying(b).map(|own| (a, own)))
        };
        match pairs.into_iter().find_map(flipped) {
            Some((name, operands)) => apply(name, operands.to_vec(), self.span),
            None => self.with("=", &[&Sense::int(0)]),
        }
    }

    /// As a number, if it is a constant.
    pub fn folded(&self) -> Sense {
        self.constant()
            .map_or_else(|| self.clone(), |n| Sense::new(Is::Number(n.clone()), self.span))
    }
}

/// A procedure applied to some operands, less whatever would surely change nothing.
pub(crate) fn apply(name: &'static str, operands: Vec<Sense>, span: Span) -> Sense {
    let is_positive = |own: &Sense| own.sure().is_natural();
    let operands = match (name, &operands[..]) {
        ("+", []) => return Sense::int(0),
        ("+" | "*" | "min" | "max", [only]) => return only.clone(),
        ("+", _) => operands.iter().flat_map(Sense::summands).cloned().collect(),
        ("-", [only]) => match (&only.is, only.unsigned()) {
            (Is::Number(n), _) => return Sense::new(Is::Number(n.negate()), span),
            (_, Some(inner)) => return inner,
            _ => operands,
        },
        ("floor" | "ceiling" | "round-half-up" | "math-trunc", [only]) if only.sure().is_whole => {
            return only.clone();
        }
        ("math-trunc", [only]) if is_positive(only) => return apply("floor", operands, span),
        ("math-trunc", [only]) if is_positive(&only.with("-", &[])) => {
            return apply("ceiling", operands, span);
        }
        _ => operands,
    };
    Sense::new(Is::Apply(name, operands), span)
}
