//! The result tree: each term of a roll with its place, its value and its dice.
//!
//! It is made on demand from the syntax tree and the record. Values are those that the roll itself noted.

use std::ops::Range;

use smallvec::SmallVec;

use super::dice::{Pool, pools};
use super::terms::{self, Term};
use crate::base::error::Span;
use crate::base::limits::deeper;
use crate::dice::pool::Mark;
use crate::dice::record::{Record, Seen};
use crate::notation::ast::{Ast, Id, Kind, Modifier, Op, Pick, Sides};
use crate::notation::game_commands::template_of;
use crate::number::Number;
use crate::scheme::value::Value;

/// What a [`Node`] is, and so what its children are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum NodeKind {
    /// A number as written.
    Number,
    /// A variable, or a query with any default as its child.
    Variable,
    /// A variable that holds a roll, with that roll as its child.
    Named,
    /// Dice. Their children are any count and size that are written, and then their modifiers.
    Dice,
    /// A roll on a table, with the count as its child.
    Table,
    /// A set or group. Its children are its members, and then its modifiers.
    Group,
    /// Anything else with modifiers: that, and then the modifiers.
    Modified,
    /// A modifier such as `kh3`, with its numbers as children.
    Modifier,
    /// A call, with its arguments as children.
    Call,
    /// A game's command, named by its template, with the number or roll in each hole as its children.
    Command,
    /// An argument that is `true`, `false` or a quoted text.
    Constant,
    /// An argument that is given by name, as its child.
    Option,
    /// A field of the result of its child.
    Field,
    /// A term with labels, as its child.
    Label,
    /// Operands joined by operators of one level, from left to right, or one operand with signs.
    Operator,
    /// A roll in parentheses or quotes.
    Brackets,
    /// A roll in `[[…]]`.
    Inline,
    /// A list of faces or places.
    List,
    /// Scheme, which has pools and no children.
    Script,
}

impl NodeKind {
    /// The name used in JSON, such as `"dice"`.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether it stands where a number could, so that a [rewrite](crate::Roll::rewrite) can replace it.
    pub fn is_term(self) -> bool {
        !matches!(self, NodeKind::Modifier | NodeKind::List)
    }
}

/// One term of an [`Outcome`](crate::Outcome::tree) or a [`Roll`](crate::Roll::tree).
/// `Display` gives its notation, without dice.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    kind: NodeKind,
    span: Span,
    value: Option<Value>,
    /// What the root came to before its dialect made a total of that, as by cutting off a fraction.
    pub(super) unrounded: Option<Value>,
    /// Its name, its labels or its operators.
    pub(super) words: SmallVec<[&'a str; 2]>,
    pub(super) children: Vec<Node<'a>>,
    pub(super) pools: Vec<Pool<'a>>,
    pub(super) is_struck: bool,
    counts: bool,
    pub(super) mark: Mark,
    /// The node of the syntax tree that it is, and that node without its modifiers.
    pub(crate) id: Id,
    pub(super) syntax: &'a Kind,
    /// Whether it is a call that rolls its dice itself, and not by a script.
    pub(super) rolls_dice: bool,
}

impl<'a> Node<'a> {
    /// What it is.
    pub fn kind(&self) -> NodeKind {
        self.kind
    }

    /// Its bytes in the roll's text. A node from inside a variable has those of the variable's name. Scheme has none.
    pub fn span(&self) -> Option<Range<usize>> {
        (self.span != Span::NONE).then(|| self.span.range())
    }

    /// What it came to; at the root, the total. A modifier, a list, and a term that was not reached have no value.
    pub fn value(&self) -> Option<&Value> {
        self.value.as_ref()
    }

    /// Its parts, in written order.
    pub fn children(&self) -> &[Node<'a>] {
        &self.children
    }

    /// The name of a variable, function, option, field or table, a template, the word of a modifier, or the first label.
    pub fn name(&self) -> Option<&'a str> {
        self.words.first().filter(|_| self.kind != NodeKind::Operator).map(|word| word.trim())
    }

    /// The operator before each child but the first, or the signs of an only child.
    pub fn operators(&self) -> &[&'a str] {
        if self.kind == NodeKind::Operator { &self.words } else { &[] }
    }

    /// The count of dice, if it is written.
    pub fn count(&self) -> Option<&Node<'a>> {
        self.children.first().filter(|_| matches!(self.syntax, Kind::Dice(Some(_), _)))
    }

    /// The size of dice or their list of faces, unless they are `d%`, Fate dice or coins.
    pub fn sides(&self) -> Option<&Node<'a>> {
        let Kind::Dice(count, Sides::Number(_) | Sides::Faces(_)) = self.syntax else {
            return None;
        };
        self.children.get(usize::from(count.is_some()))
    }

    /// The pools that it rolled itself, or that a script which it calls did.
    pub fn pools(&self) -> &[Pool<'a>] {
        &self.pools
    }

    /// Whether it counts. It does not if it is, or is inside, a dropped member of a set or group.
    pub fn kept(&self) -> bool {
        self.counts
    }

    /// Whether it is a member of a group that counted it as a success.
    pub fn success(&self) -> bool {
        self.mark.success
    }

    /// Whether it is a member of a group that counted it as a failure.
    pub fn failure(&self) -> bool {
        self.mark.failure
    }

    /// This node and every node inside it, parents first and in written order.
    pub fn walk(&self) -> impl Iterator<Item = &Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|node| pending.extend(node.children.iter().rev()))
        })
    }

    #[inline]
    fn new(kind: NodeKind, span: Span) -> Node<'a> {
        let (words, children, pools, mark) = Default::default();
        let syntax = &Kind::Nothing;
        Node {
            kind,
            span,
            value: None,
            unrounded: None,
            words,
            children,
            pools,
            is_struck: false,
            counts: true,
            mark,
            id: 0,
            syntax,
            rolls_dice: false,
        }
    }

    /// A node for the pools that no term of the text accounts for.
    pub(super) fn script(pools: Vec<Pool<'a>>, value: Option<Value>) -> Node<'a> {
        Node { pools, value, ..Node::new(NodeKind::Script, Span::NONE) }
    }
}

/// The tree of dice text, and the pools that belong to none of its nodes.
#[inline]
pub(super) fn build<'a>(
    ast: &'a Ast,
    record: &'a Record,
    total: Option<&Value>,
) -> (Node<'a>, Vec<Pool<'a>>) {
    let terms = terms::of(ast, record);
    let (mut owned, mut loose) = (Vec::with_capacity(record.entries.len().min(16)), Vec::new());
    for (owner, pool) in pools(Some(ast), record, &terms) {
        match owner {
            Some(owner) => owned.push((owner, pool)),
            None => loose.push(pool),
        }
    }
    owned.sort_by_key(|&(owner, _)| owner);
    let builder = Builder { ast, terms: &terms, pools: &owned, root: ast.bare(ast.root), total };
    let mut root = Node::new(NodeKind::Modified, Span::NONE);
    builder.term(&mut root, ast.root, 1);
    (root, loose)
}

struct Builder<'a, 'b> {
    ast: &'a Ast,
    terms: &'b [Term<'a>],
    pools: &'b [(Id, Pool<'a>)],
    root: Id,
    total: Option<&'b Value>,
}

impl<'a> Builder<'a, '_> {
    /// Makes the node of a term in its place at the end of some others, since a node is large to move.
    #[inline]
    fn add(&self, others: &mut Vec<Node<'a>>, id: Id, depth: usize) {
        others.push(Node::new(NodeKind::Modified, Span::NONE));
        let Some(node) = others.last_mut() else { return };
        if depth % 8 == 7 {
            deeper(|| self.term(node, id, depth + 1));
        } else {
            self.term(node, id, depth + 1);
        }
    }

    #[inline]
    fn term(&self, node: &mut Node<'a>, id: Id, depth: usize) {
        let (ast, term) = (self.ast, &self.terms[usize::from(id)]);
        let mut base = id;
        while let Kind::Modified(inner, _) = ast[base].kind {
            base = inner;
        }
        node.span = ast[id].span;
        if base == id || matches!(ast[base].kind, Kind::Dice(..) | Kind::Set(_) | Kind::Group(_)) {
            self.fill(node, base, depth);
        } else {
            self.add(&mut node.children, base, depth);
        }
        (node.id, node.is_struck, node.counts, node.mark) =
            (id, term.is_struck, term.counts, term.mark);
        node.value =
            match (self.total.filter(|_| id == self.root), term.value.and_then(Seen::number)) {
                (Some(total), noted) => {
                    node.unrounded = noted.map(Value::of_number);
                    Some(total.clone())
                }
                (_, Some(n)) => Some(Value::of_number(n)),
                _ => self.plain_value(node, id),
            };
        let (first, mut link) = (node.children.len(), id);
        while let Kind::Modified(inner, modifier) = &ast[link].kind {
            node.children.push(self.modifier(link, modifier, depth));
            link = *inner;
        }
        node.children[first..].reverse();
    }

    /// The value of a node that the roll did not note, because nothing was computed for it.
    #[inline]
    fn plain_value(&self, node: &Node<'a>, id: Id) -> Option<Value> {
        let is_counted = || {
            matches!(self.ast[id].kind, Kind::Modified(..))
                && (self.ast.rules().meaning.is_number)(self.ast.view(), id)
        };
        let inner = || node.children.first()?.value.clone();
        match (node.syntax, &node.pools[..]) {
            (Kind::Number(n), _) => Some(Value::of_number(n.clone())),
            (Kind::Truth(is_true), _) => Some((*is_true).into()),
            (Kind::Text(text), _) => Some((&**text).into()),
            _ if is_counted() => None,
            _ if node.kind == NodeKind::Modified => inner(),
            (Kind::Nothing, _) => Some(0.into()),
            (Kind::Signed(..), _) => match self.ast.literal(id) {
                Some(n) => Some(n.into()),
                None => inner()
                    .filter(|_| node.words.iter().filter(|sign| **sign == "-").count() % 2 == 0),
            },
            (Kind::Dice(..) | Kind::Call(..), [pool])
                if pool.is_dice() && (node.kind == NodeKind::Dice || node.rolls_dice) =>
            {
                Some(Value::of_number(Number::from(pool.pool.total())))
            }
            (Kind::Call(_, arguments), _)
                if arguments.len() == 1 && matches!(node.children[0].syntax, Kind::Quoted(_)) =>
            {
                inner()
            }
            (
                Kind::Round(_)
                | Kind::Inline(_)
                | Kind::Quoted(_)
                | Kind::Named(..)
                | Kind::Option(..)
                | Kind::Labelled(..),
                _,
            ) => inner(),
            _ => None,
        }
    }

    /// Gives a node the kind, words, children and pools of a term without modifiers.
    #[inline]
    fn fill(&self, node: &mut Node<'a>, id: Id, depth: usize) {
        let (ast, syntax) = (self.ast, &self.ast[id].kind);
        // Where several nodes of the syntax are one here, these are its children.
        let mut merged = SmallVec::<[Id; 4]>::new();
        let mut named = |name: &'a str, kind| {
            node.words.push(name);
            kind
        };
        node.kind = match syntax {
            Kind::Number(_) | Kind::Nothing => NodeKind::Number,
            Kind::Variable(name) | Kind::Query(name, _) => named(name, NodeKind::Variable),
            Kind::Named(name, _) => named(name, NodeKind::Named),
            Kind::Call(name, _) => match template_of(name) {
                Some(template) => named(template, NodeKind::Command),
                None => named(name, NodeKind::Call),
            },
            Kind::Truth(_) | Kind::Text(_) => NodeKind::Constant,
            Kind::Option(name, _) => named(name, NodeKind::Option),
            Kind::Field(_, name) => named(name, NodeKind::Field),
            Kind::Table(_, table) => named(&table.name, NodeKind::Table),
            Kind::Dice(..) => NodeKind::Dice,
            Kind::Modified(..) => NodeKind::Modified,
            Kind::Round(_) | Kind::Quoted(_) => NodeKind::Brackets,
            Kind::Inline(_) => NodeKind::Inline,
            Kind::Set(_) | Kind::Group(_) => NodeKind::Group,
            Kind::List(_) | Kind::Places(_) => NodeKind::List,
            Kind::Labelled(..) => {
                let (inner, labels) = ast.labels(id);
                merged.push(inner);
                node.words = labels.into_iter().collect();
                NodeKind::Label
            }
            Kind::Signed(..) => {
                let (inner, signs) = ast.signs(id);
                merged.push(inner);
                node.words = signs.iter().rev().map(|&sign| symbol(sign, ast)).collect();
                NodeKind::Operator
            }
            Kind::Binary(op, ..) => {
                let (first, links) = ast.chain(id, *op);
                merged.push(first);
                for &(op, right) in &links {
                    merged.push(right);
                    node.words.push(symbol(op, ast));
                }
                NodeKind::Operator
            }
        };
        if merged.is_empty() {
            syntax.each_child(|child| merged.push(child));
        }
        node.children.reserve_exact(merged.len());
        merged.iter().for_each(|&child| self.add(&mut node.children, child, depth));
        node.syntax = syntax;
        node.rolls_dice = node.kind == NodeKind::Call && ast.view().dice_call(id).is_some();
        let own = &self.pools[self.pools.partition_point(|&(owner, _)| owner < id)..];
        for (_, pool) in own.iter().take_while(|(owner, _)| *owner == id) {
            node.pools.push(*pool);
        }
    }

    #[inline]
    fn modifier(&self, id: Id, modifier: &'a Modifier, depth: usize) -> Node<'a> {
        let span = self.ast.span_of(modifier);
        let mut node = Node {
            id,
            counts: self.terms[usize::from(id)].counts,
            ..Node::new(NodeKind::Modifier, span)
        };
        node.words.push(modifier.head.word());
        node.words.push(match modifier.head.pick {
            Pick::Above => ">",
            Pick::Below => "<",
            Pick::AtLeast => ">=",
            Pick::AtMost => "<=",
            _ => "=",
        });
        modifier.numbers().for_each(|number| self.add(&mut node.children, number, depth));
        node
    }
}

fn symbol(op: Op, ast: &Ast) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Subtract => "-",
        Op::Multiply => "*",
        Op::Divide => "/",
        Op::FloorDivide => "//",
        Op::Modulo => "%",
        Op::Power => ast.rules().power,
        Op::Equal => "==",
        Op::NotEqual => "!=",
        Op::Less => "<",
        Op::Greater => ">",
        Op::AtMost => "<=",
        Op::AtLeast => ">=",
        Op::And => "&&",
        Op::Or => "||",
        Op::Floor => "t",
        Op::Ceiling => "T",
    }
}
