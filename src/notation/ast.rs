//! The one syntax tree of all the dialects.
//!
//! Nodes live in a vector, children first. A run of operators, modifiers or
//! labels leans left and is walked by a loop, so only real nesting recurses.

use std::sync::Arc;

use smallvec::SmallVec;

use super::audience::Audience;
use super::dialect::Dialect;
use crate::base::error::{Error, Result, Span};
use crate::base::limits::{ROLL_DEPTH, too_deep};
use crate::number::Number;

/// A roll is at most 32,000 bytes with its variables put in, so it has no more nodes than this can count.
pub(crate) type Id = u16;

#[derive(Clone, Debug)]
pub(crate) struct Ast {
    pub dialect: Dialect,
    /// Whether it was read with markers switched on.
    pub markers: bool,
    pub nodes: Vec<Node>,
    pub root: Id,
    pub comment: Option<Box<str>>,
    /// Where the comment is, with its mark.
    pub comment_span: Span,
    /// That of the command before it.
    pub audience: &'static Audience,
    /// Each label that a target's defences apply to, and the names of those.
    pub defended: Vec<(Arc<str>, Vec<&'static str>)>,
    pub fixed: Option<Fixed>,
}

/// What a roll gives in place of drawing dice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Fixed {
    /// Each die shows its highest face, and sets off nothing more.
    Max,
    /// Each die shows its lowest face, and sets off nothing more.
    Min,
    /// The exact mean, rounded down.
    Average,
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub kind: Kind,
    pub span: Span,
    depth: u16,
    /// Whether evaluating it might draw dice.
    pub draws: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Number(Number),
    /// An operand that is left out, and so is 0.
    Nothing,
    Variable(Arc<str>),
    /// A variable that is asked for, and its default.
    Query(Arc<str>, Option<Id>),
    /// A variable that holds a roll, and that roll.
    Named(Arc<str>, Id),
    /// A game's command is a call to [its procedure](super::game_commands::template_of).
    Call(Arc<str>, Vec<Id>),
    /// These three are only arguments: `true`, `"text"` and `name=a`.
    Truth(bool),
    Text(Arc<str>),
    Option(Arc<str>, Id),
    /// `a.name`
    Field(Id, Arc<str>),
    /// So many rolls on a table.
    Table(Id, Arc<Table>),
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

#[derive(Debug)]
pub(crate) struct Table {
    pub name: Arc<str>,
    pub items: Vec<Item>,
}

/// A row of a table. It takes up as many faces of the table's die as it weighs.
#[derive(Debug)]
pub(crate) struct Item {
    pub text: Box<str>,
    pub weight: u32,
    /// What it adds to a total, if it is a number.
    pub value: Option<Number>,
}

impl Table {
    /// The item that a face of the table's die stands for.
    pub fn item(&self, mut face: i64) -> Option<&Item> {
        self.items.iter().find(|item| {
            face -= i64::from(item.weight);
            face <= 0
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sides {
    Number(Id),
    Faces(Id),
    Percent,
    Fate,
    Coin,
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
    And,
    Or,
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
            Op::And => 4,
            Op::Or => 5,
            _ => 6,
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
    /// Adds one die if any is picked.
    ExplodeOnce,
    /// Adds one die for each that is picked, and stops.
    ExplodeEach,
    Compound,
    Penetrate,
    Minimum,
    Maximum,
    Success,
    /// Each die that is picked counts -1.
    Failure,
    /// Each die that is picked counts 1, as a failure.
    CountFailures,
    /// Each die that is picked counts minus its value.
    SubtractFailures,
    /// The distance of the total from a target.
    Margin,
    ShowMatches,
    CountMatches,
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
    Even,
    Odd,
    /// All of them, so a number after the modifier is its cap.
    Any,
}

/// A modifier up to its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Head {
    pub verb: Verb,
    pub pick: Pick,
    pub span: Span,
    /// As the breakdown writes it, padded with zeros.
    spelling: [u8; 4],
}

impl Head {
    /// `word` is ASCII, and no modifier's is longer than four letters.
    pub fn new(verb: Verb, pick: Pick, span: Span, word: impl Iterator<Item = u8>) -> Head {
        let mut spelling = [0; 4];
        spelling.iter_mut().zip(word).for_each(|(slot, letter)| *slot = letter);
        Head { verb, pick, span, spelling }
    }

    pub fn picking(self, pick: Pick) -> Head {
        Head { pick, ..self }
    }

    pub fn word(&self) -> &str {
        str::from_utf8(&self.spelling).unwrap_or_default().trim_end_matches('\0')
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Modifier {
    pub head: Head,
    /// The 2 of `x2>=9`.
    pub cap: Option<Id>,
    pub amount: Option<Id>,
}

impl Modifier {
    /// Its numbers, as written.
    pub fn numbers(&self) -> impl Iterator<Item = Id> + use<> {
        self.cap.into_iter().chain(self.amount)
    }
}

impl Node {
    #[inline]
    pub fn leaf(kind: Kind, span: Span) -> Node {
        Node { kind, span, depth: 0, draws: false }
    }

    /// A node whose children are among `nodes`.
    #[inline(always)]
    pub fn over(nodes: &[Node], kind: Kind, span: Span) -> Node {
        let mut draws = matches!(kind, Kind::Dice(..) | Kind::Call(..) | Kind::Table(..));
        let mut depth = 0;
        kind.each_child(|child| {
            let child = &nodes[usize::from(child)];
            (depth, draws) = (depth.max(child.depth), draws | child.draws);
        });
        let nests = matches!(
            kind,
            Kind::Round(_)
                | Kind::Named(..)
                | Kind::Inline(_)
                | Kind::Set(_)
                | Kind::Group(_)
                | Kind::Call(..)
                | Kind::Field(..)
                | Kind::List(_)
                | Kind::Query(_, Some(_))
                | Kind::Binary(Op::Power, ..)
        );
        Node { kind, span, depth: depth + u16::from(nests), draws }
    }

    #[inline]
    pub fn is_too_deep(&self) -> bool {
        usize::from(self.depth) > ROLL_DEPTH
    }

    pub fn too_deep(&self) -> Error {
        too_deep(ROLL_DEPTH).at(self.span)
    }
}

impl Kind {
    #[inline(always)]
    pub fn each_child(&self, mut each: impl FnMut(Id)) {
        let (first, second) = match self {
            Kind::Number(_)
            | Kind::Nothing
            | Kind::Variable(_)
            | Kind::Truth(_)
            | Kind::Text(_) => return,
            Kind::Query(_, default) => (*default, None),
            Kind::Dice(count, Sides::Number(sides) | Sides::Faces(sides)) => (*count, Some(*sides)),
            Kind::Dice(count, _) => (*count, None),
            Kind::Modified(inner, modifier) => {
                each(*inner);
                (modifier.cap, modifier.amount)
            }
            Kind::Labelled(inner, _)
            | Kind::Named(_, inner)
            | Kind::Table(inner, _)
            | Kind::Option(_, inner)
            | Kind::Field(inner, _)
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

    /// The same children, in the same order, to be changed.
    pub fn children_mut(&mut self) -> SmallVec<[&mut Id; 4]> {
        match self {
            Kind::Number(_)
            | Kind::Nothing
            | Kind::Variable(_)
            | Kind::Truth(_)
            | Kind::Text(_) => SmallVec::new(),
            Kind::Dice(count, Sides::Number(sides) | Sides::Faces(sides)) => {
                count.iter_mut().chain([sides]).collect()
            }
            Kind::Query(_, only) | Kind::Dice(only, _) => only.iter_mut().collect(),
            Kind::Modified(inner, Modifier { cap, amount, .. }) => {
                [inner].into_iter().chain(cap).chain(amount).collect()
            }
            Kind::Labelled(inner, _)
            | Kind::Named(_, inner)
            | Kind::Table(inner, _)
            | Kind::Option(_, inner)
            | Kind::Field(inner, _)
            | Kind::Signed(_, inner)
            | Kind::Round(inner)
            | Kind::Inline(inner)
            | Kind::Quoted(inner) => [inner].into_iter().collect(),
            Kind::Binary(_, left, right) => [left, right].into_iter().collect(),
            Kind::Call(_, items)
            | Kind::Set(items)
            | Kind::Group(items)
            | Kind::List(items)
            | Kind::Places(items) => items.iter_mut().collect(),
        }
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

impl std::ops::IndexMut<Id> for Ast {
    fn index_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[usize::from(id)]
    }
}

impl Ast {
    /// The roll that lenient mode reads a bad one as.
    pub fn zero(dialect: Dialect) -> Ast {
        let nodes = vec![Node::leaf(Kind::Number(Number::Int(0)), Span::new(0, 0))];
        Ast {
            dialect,
            markers: false,
            nodes,
            root: 0,
            comment: None,
            comment_span: Span::NONE,
            audience: &Audience::All,
            defended: Vec::new(),
            fixed: None,
        }
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.nodes.len() as Id
    }

    /// A node and every node inside it, parents first and in written order.
    pub fn walk(&self, from: Id) -> impl Iterator<Item = Id> {
        let mut pending = vec![from];
        std::iter::from_fn(move || {
            pending.pop().inspect(|&id| pending.extend(self[id].kind.children().into_iter().rev()))
        })
    }

    /// What is inside any parentheses, labels and names.
    #[inline]
    pub fn bare(&self, mut id: Id) -> Id {
        while let Kind::Round(inner) | Kind::Labelled(inner, _) | Kind::Named(_, inner) =
            self[id].kind
        {
            id = inner;
        }
        id
    }

    /// Adds a node to a finished tree, which must then [`settle`](Ast::settle).
    pub fn add(&mut self, kind: Kind, span: Span) -> Result<Id> {
        if self.nodes.len() >= usize::from(Id::MAX - 1) {
            return Err(Error::limit("over the limit of 65,000 terms in a roll").at(span));
        }
        self.nodes.push(Node::leaf(kind, span));
        Ok((self.nodes.len() - 1) as Id)
    }

    /// Adds the nodes of another tree, all placed at `span`, and gives its root.
    pub fn graft(&mut self, mut other: Ast, span: Span) -> Result<Id> {
        other.place(|_| span);
        let start = self.nodes.len() as Id;
        for Node { mut kind, .. } in other.nodes {
            kind.children_mut().into_iter().for_each(|child| *child += start);
            self.add(kind, span)?;
        }
        Ok(start + other.root)
    }

    /// Moves every span.
    pub fn place(&mut self, moved: impl Fn(Span) -> Span) {
        for node in &mut self.nodes {
            node.span = moved(node.span);
            if let Kind::Modified(_, modifier) = &mut node.kind {
                modifier.head.span = moved(modifier.head.span);
            }
        }
    }

    /// Puts a changed tree in order: children first, each node with one parent, and none left over.
    pub fn settle(&mut self) -> Result<()> {
        let old = std::mem::take(&mut self.nodes);
        let (mut pending, mut done) = (vec![(self.root, false)], Vec::new());
        while let Some((id, has_children)) = pending.pop() {
            let Node { kind, span, .. } = &old[usize::from(id)];
            if !has_children {
                pending.push((id, true));
                pending.extend(kind.children().into_iter().rev().map(|child| (child, false)));
                continue;
            }
            let mut kind = kind.clone();
            for child in kind.children_mut().into_iter().rev() {
                *child = done.pop().unwrap_or_default();
            }
            self.root = self.add(Kind::Nothing, *span)?;
            let node = Node::over(&self.nodes, kind, *span);
            if node.is_too_deep() {
                return Err(node.too_deep());
            }
            self.nodes[usize::from(self.root)] = node;
            done.push(self.root);
        }
        Ok(())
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

    /// The place of a modifier with its numbers.
    pub fn span_of(&self, modifier: &Modifier) -> Span {
        let last = modifier.numbers().last();
        last.map_or(modifier.head.span, |last| modifier.head.span.to(self[last].span))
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

    /// The names of the variables, in order of first use.
    pub fn variables(&self) -> Vec<&str> {
        // A roll that is repeated has its place in the tree at one of its mentions.
        let named = |node: &'_ Node| {
            if let Kind::Named(name, _) = &node.kind { Some(name.clone()) } else { None }
        };
        let named: foldhash::HashSet<_> = self.nodes.iter().filter_map(named).collect();
        let mut seen = foldhash::HashSet::default();
        let names = self.walk(self.root).filter_map(|id| match &self[id].kind {
            Kind::Variable(name) | Kind::Query(name, _) => Some(&**name),
            _ => None,
        });
        names.filter(|name| !named.contains(*name) && seen.insert(*name)).collect()
    }
}
