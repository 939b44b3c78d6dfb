//! The one syntax tree of all the dialects.
//!
//! Nodes live in a vector, children first. A run of operators, modifiers or
//! labels leans left and is walked by a loop, so only real nesting recurses.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::Dialect;
use super::pasted::Plain;
use crate::error::{Error, Span};
use crate::limits::{ROLL_DEPTH, too_deep};
use crate::number::Number;

/// A roll is at most 10,000 bytes, so it has no more nodes than this can count.
pub(crate) type Id = u16;

#[derive(Debug)]
pub(crate) struct Ast {
    pub dialect: Dialect,
    pub nodes: Vec<Node>,
    pub root: Id,
    pub comment: Option<Box<str>>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub span: Span,
    depth: u16,
    /// Whether evaluating it might draw dice.
    pub draws: bool,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Number(Number),
    /// An operand that is left out, and so is 0.
    Nothing,
    Variable(Arc<str>),
    /// A variable that is asked for, and its default.
    Query(Arc<str>, Option<Id>),
    Call(Arc<str>, Vec<Id>),
    Dice(Option<Id>, Sides),
    Modified(Id, Modifier),
    Labelled(Id, Arc<str>),
    Signed(Op, Id),
    Binary(Op, Id, Id),
    /// `(a)`
    Round(Id),
    /// `[[a]]`
    Inline(Id),
    /// `"a"`
    Quoted(Id),
    /// `(a, b)`
    Set(Vec<Id>),
    /// `{a, b}`
    Group(Vec<Id>),
    /// `[a, b]`
    List(Vec<Id>),
    /// The `1,4` of `5d6|1,4`.
    Places(Vec<Id>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sides {
    Number(Id),
    Faces(Id),
    Percent,
    Fate,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    Equal,
    NotEqual,
    Less,
    Greater,
    AtMost,
    AtLeast,
    /// PCGen's `t` and `T`.
    Floor,
    Ceiling,
}

impl Op {
    /// Operators of one level form a chain.
    fn level(self) -> u8 {
        match self {
            Op::Add | Op::Subtract => 0,
            Op::Multiply | Op::Divide | Op::FloorDivide | Op::Modulo => 1,
            Op::Power => 2,
            Op::Floor | Op::Ceiling => 3,
            _ => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verb {
    Keep,
    Drop,
    KeepPlaces,
    Reroll,
    RerollOnce,
    Explode,
    ExplodeOnce,
    Compound,
    Penetrate,
    Minimum,
    Maximum,
    Success,
    Failure,
    Crit,
    Fumble,
    SortUp,
    SortDown,
}

/// Which dice a modifier's number picks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pick {
    Equal,
    Above,
    Below,
    AtLeast,
    AtMost,
    Highest,
    Lowest,
}

/// A modifier up to its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    pub verb: Verb,
    pub pick: Pick,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Modifier {
    pub head: Head,
    pub amount: Option<Id>,
}

impl Kind {
    #[inline(always)]
    fn each_child(&self, mut each: impl FnMut(Id)) {
        let (first, second) = match self {
            Kind::Number(_) | Kind::Nothing | Kind::Variable(_) => return,
            Kind::Query(_, default) => (*default, None),
            Kind::Dice(count, Sides::Number(sides) | Sides::Faces(sides)) => (*count, Some(*sides)),
            Kind::Dice(count, _) => (*count, None),
            Kind::Modified(inner, modifier) => (Some(*inner), modifier.amount),
            Kind::Labelled(inner, _)
            | Kind::Signed(_, inner)
            | Kind::Round(inner)
            | Kind::Inline(inner)
            | Kind::Quoted(inner) => (Some(*inner), None),
            Kind::Binary(_, left, right) => (Some(*left), Some(*right)),
            Kind::Call(_, items)
            | Kind::Set(items)
            | Kind::Group(items)
            | Kind::List(items)
            | Kind::Places(items) => return items.iter().copied().for_each(each),
        };
        first.into_iter().for_each(&mut each);
        second.into_iter().for_each(each);
    }

    pub fn children(&self) -> SmallVec<[Id; 4]> {
        let mut children = SmallVec::new();
        self.each_child(|child| children.push(child));
        children
    }
}

impl std::ops::Index<Id> for Ast {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[usize::from(id)]
    }
}

impl Ast {
    /// The roll that lenient mode reads a bad one as.
    pub fn zero(dialect: Dialect) -> Ast {
        let node = Node {
            kind: Kind::Number(Number::Int(0)),
            span: Span::new(0, 0),
            depth: 0,
            draws: false,
        };
        Ast { dialect, nodes: vec![node], root: 0, comment: None }
    }

    /// Follows a run down its left side, and gives what it starts with and then each link in written order.
    fn run<'a, T>(
        &'a self,
        mut id: Id,
        link: impl Fn(&'a Kind) -> Option<(Id, T)>,
    ) -> (Id, SmallVec<[T; 4]>) {
        let mut links = SmallVec::new();
        while let Some((inner, found)) = link(&self[id].kind) {
            links.push(found);
            id = inner;
        }
        links.reverse();
        (id, links)
    }

    pub fn chain(&self, id: Id, like: Op) -> (Id, SmallVec<[(Op, Id); 4]>) {
        self.run(id, |kind| match *kind {
            Kind::Binary(op, left, right) if op.level() == like.level() => {
                Some((left, (op, right)))
            }
            _ => None,
        })
    }

    pub fn modifiers(&self, id: Id) -> (Id, SmallVec<[Modifier; 4]>) {
        self.run(id, |kind| {
            if let Kind::Modified(inner, modifier) = *kind { Some((inner, modifier)) } else { None }
        })
    }

    pub fn labels(&self, id: Id) -> (Id, SmallVec<[&str; 4]>) {
        self.run(id, |kind| {
            if let Kind::Labelled(inner, label) = kind { Some((*inner, &**label)) } else { None }
        })
    }

    /// The signs before a term, innermost first.
    pub fn signs(&self, id: Id) -> (Id, SmallVec<[Op; 4]>) {
        self.run(
            id,
            |kind| if let Kind::Signed(sign, inner) = *kind { Some((inner, sign)) } else { None },
        )
    }

    /// The value of a node that is a whole number as written, with or without signs.
    pub fn literal(&self, id: Id) -> Option<i64> {
        match self[id].kind {
            Kind::Number(Number::Int(n)) => Some(n),
            Kind::Signed(..) => {
                let (inner, signs) = self.signs(id);
                signs.iter().try_fold(self.literal(inner)?, |n, &sign| {
                    if sign == Op::Subtract { n.checked_neg() } else { Some(n) }
                })
            }
            _ => None,
        }
    }

    /// The default of a query. A prompt is asked once, so a number that its first mention offers holds for all.
    pub fn default_of(&self, id: Id) -> Option<Id> {
        let Kind::Query(prompt, own) = &self[id].kind else { return None };
        let first = self.nodes.iter().find_map(|node| match &node.kind {
            Kind::Query(other, Some(default)) if other == prompt => Some(*default),
            _ => None,
        });
        let is_number = |&id: &Id| matches!(self[self.signs(id).0].kind, Kind::Number(_));
        first.filter(is_number).filter(|_| own.as_ref().is_none_or(is_number)).or(*own)
    }

    /// The names of the variables, in order of first use.
    pub fn variables(&self) -> Vec<&str> {
        let name = |node: &'_ Node| matches!(node.kind, Kind::Variable(_) | Kind::Query(..));
        let mut nodes: Vec<&Node> = self.nodes.iter().filter(|node| name(node)).collect();
        nodes.sort_by_key(|node| node.span.start);
        let mut seen = foldhash::HashSet::default();
        let names = nodes.into_iter().filter_map(|node| {
            if let Kind::Variable(name) | Kind::Query(name, _) = &node.kind {
                Some(&**name)
            } else {
                None
            }
        });
        names.filter(|name| seen.insert(*name)).collect()
    }
}

/// A tree that a grammar is building. Ranges are in the plain text, and spans in the text as given.
pub(crate) struct Tree<'a> {
    pub plain: &'a Plain<'a>,
    pub nodes: Vec<Node>,
    /// The first fault found, which is reported once parsing ends.
    pub fault: Option<Error>,
}

impl Tree<'_> {
    #[inline]
    pub fn add(&mut self, kind: Kind, range: Range<usize>) -> Id {
        self.push(kind, self.plain.span(range))
    }

    #[inline(always)]
    fn push(&mut self, kind: Kind, span: Span) -> Id {
        let (mut depth, mut draws) = (0, matches!(kind, Kind::Dice(..) | Kind::Call(..)));
        kind.each_child(|child| {
            let child = &self.nodes[usize::from(child)];
            (depth, draws) = (depth.max(child.depth), draws | child.draws);
        });
        let nests = matches!(
            kind,
            Kind::Round(_)
                | Kind::Inline(_)
                | Kind::Set(_)
                | Kind::Group(_)
                | Kind::Call(..)
                | Kind::List(_)
                | Kind::Query(_, Some(_))
                | Kind::Binary(Op::Power, ..)
        );
        depth += u16::from(nests);
        if usize::from(depth) > ROLL_DEPTH {
            self.fault.get_or_insert_with(|| too_deep(ROLL_DEPTH).at(span));
        }
        self.nodes.push(Node { kind, span, depth, draws });
        (self.nodes.len() - 1) as Id
    }

    fn span(&self, id: Id) -> Span {
        self.nodes[usize::from(id)].span
    }

    pub fn number(&mut self, range: Range<usize>) -> Id {
        let digits = &self.plain.text.as_bytes()[range.clone()];
        let next =
            |n: i64, digit: &u8| digit.is_ascii_digit().then(|| n * 10 + i64::from(digit - b'0'));
        let Some(n) = (digits.len() <= 18).then(|| digits.iter().try_fold(0, next)).flatten()
        else {
            return self.other_number(range);
        };
        let (kind, span) = (Kind::Number(Number::Int(n)), self.plain.span(range));
        self.nodes.push(Node { kind, span, depth: 0, draws: false });
        (self.nodes.len() - 1) as Id
    }

    /// One with a sign, a point or many digits.
    #[cold]
    fn other_number(&mut self, range: Range<usize>) -> Id {
        let text = &self.plain.text[range.clone()];
        let magnitude = Number::parse_decimal(text.trim_start_matches('-'))
            .ok()
            .flatten()
            .unwrap_or(Number::Int(0));
        self.add(
            Kind::Number(if text.starts_with('-') { magnitude.negate() } else { magnitude }),
            range,
        )
    }

    pub fn variable(&mut self, range: Range<usize>) -> Id {
        self.add(Kind::Variable(self.plain.text[range.clone()].into()), range)
    }

    /// `@{name}`
    pub fn attribute(&mut self, range: Range<usize>) -> Id {
        self.add(
            Kind::Variable(self.plain.verbatim(range.start + 2..range.end - 1).trim().into()),
            range,
        )
    }

    /// `?{prompt}` or `?{prompt|default}`
    pub fn query(&mut self, range: Range<usize>, default: Option<Id>) -> Id {
        let end =
            self.plain.text[range.clone()].find('|').map_or(range.end - 1, |bar| range.start + bar);
        self.add(
            Kind::Query(self.plain.verbatim(range.start + 2..end).trim().into(), default),
            range,
        )
    }

    pub fn call(&mut self, name: Range<usize>, arguments: Vec<Id>, end: usize) -> Id {
        self.add(Kind::Call(self.plain.text[name.clone()].into(), arguments), name.start..end)
    }

    pub fn signed(&mut self, at: usize, sign: Op, inner: Id) -> Id {
        self.push(Kind::Signed(sign, inner), self.plain.span(at..at).to(self.span(inner)))
    }

    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.push(Kind::Binary(op, left, right), self.span(left).to(self.span(right)))
    }

    pub fn modified(&mut self, inner: Id, head: Head, amount: Option<Id>) -> Id {
        self.push(
            Kind::Modified(inner, Modifier { head, amount }),
            self.span(inner).to(amount.map_or(head.span, |amount| self.span(amount))),
        )
    }

    pub fn labelled(&mut self, inner: Id, label: Range<usize>) -> Id {
        let text = self.plain.verbatim(label.start + 1..label.end - 1).into();
        self.push(Kind::Labelled(inner, text), self.span(inner).to(self.plain.span(label)))
    }
}
