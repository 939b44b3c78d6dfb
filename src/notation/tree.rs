//! Building the syntax tree, as the grammars do.

use std::ops::Range;
use std::sync::Arc;

use super::ast::{Head, Id, Kind, Modifier, Node, Op, Pick, Table, Verb};
use super::game_commands::{CommandId, GameCommands};
use crate::base::error::{Error, Span};
use crate::base::pasted::Plain;
use crate::number::Number;

/// A tree that a grammar is building. Ranges are in the plain text, and spans in the text as given.
pub(crate) struct Tree<'a> {
    pub plain: &'a Plain<'a>,
    /// Whether a modifier is shown in the case that it was written in.
    pub keeps_case: bool,
    pub commands: Option<&'a GameCommands>,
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
        let node = Node::over(&self.nodes, kind, span);
        if node.is_too_deep() {
            self.fault.get_or_insert_with(|| node.too_deep());
        }
        self.nodes.push(node);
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
        self.nodes.push(Node::leaf(kind, span));
        (self.nodes.len() - 1) as Id
    }

    /// One with a sign, a point, an exponent or many digits.
    #[cold]
    fn other_number(&mut self, range: Range<usize>) -> Id {
        let text = &self.plain.text[range.clone()];
        let magnitude = Number::parse(&format!("#e{}", text.trim_start_matches('-')), 10);
        let magnitude = magnitude.unwrap_or_else(|error| {
            self.fault.get_or_insert(error.at(self.plain.span(range.clone())));
            None
        });
        let magnitude = magnitude.unwrap_or(Number::Int(0));
        self.add(
            Kind::Number(if text.starts_with('-') { magnitude.negate() } else { magnitude }),
            range,
        )
    }

    pub fn variable(&mut self, range: Range<usize>) -> Id {
        self.add(Kind::Variable(self.plain.text[range.clone()].into()), range)
    }

    fn name(&self, name: Span) -> Arc<str> {
        self.plain.given[name.range()].trim().into()
    }

    /// A variable with marks around its name, such as `@{name}`.
    pub fn attribute(&mut self, name: Span, range: Range<usize>) -> Id {
        self.add(Kind::Variable(self.name(name)), range)
    }

    /// A query with no default, or with digits for one.
    pub fn query(&mut self, prompt: Span, range: Range<usize>) -> Id {
        let inside = &self.plain.text[range.start..range.end - 1];
        let digits = inside.rsplit_once('|').map_or(0, |(_, default)| default.trim().len());
        let default = (digits > 0).then(|| self.number(range.end - 1 - digits..range.end - 1));
        self.add(Kind::Query(self.name(prompt), default), range)
    }

    /// A roll on a table, whose items the reader fills in.
    pub fn table(&mut self, count: Id, name: Span, range: Range<usize>) -> Id {
        let table = Table { name: self.name(name), items: Vec::new() };
        self.add(Kind::Table(count, Arc::new(table)), range)
    }

    pub fn call(&mut self, name: Range<usize>, arguments: Vec<Id>, end: usize) -> Id {
        arguments.iter().for_each(|&argument| self.read_truth(argument));
        self.add(Kind::Call(self.plain.text[name.clone()].into(), arguments), name.start..end)
    }

    /// As an argument, `true` or `false` is no variable.
    fn read_truth(&mut self, argument: Id) {
        let Node { kind, span, .. } = &mut self.nodes[usize::from(argument)];
        let is = |word: &str| self.plain.given[span.range()].eq_ignore_ascii_case(word);
        if matches!(kind, Kind::Variable(_)) && (is("true") || is("false")) {
            *kind = Kind::Truth(is("true"));
        }
    }

    pub fn text(&mut self, range: Range<usize>) -> Id {
        self.add(Kind::Text(self.plain.verbatim(range.start + 1..range.end - 1).into()), range)
    }

    /// An argument after its `name=`.
    pub fn option(&mut self, head: Range<usize>, value: Id) -> Id {
        self.read_truth(value);
        let name = self.plain.text[head.start..head.end - 1].trim_end().into();
        self.push(Kind::Option(name, value), self.plain.span(head).to(self.span(value)))
    }

    pub fn field(&mut self, inner: Id, range: Range<usize>) -> Id {
        let name = self.plain.text[range.start + 1..range.end].into();
        self.push(Kind::Field(inner, name), self.span(inner).to(self.plain.span(range)))
    }

    pub fn command(&mut self, command: CommandId, holes: Vec<Id>, range: Range<usize>) -> Id {
        let name = self.commands.map(|commands| commands.name(command)).unwrap_or_default();
        self.add(Kind::Call(name, holes), range)
    }

    pub fn signed(&mut self, at: usize, sign: Op, inner: Id) -> Id {
        self.push(Kind::Signed(sign, inner), self.plain.span(at..at).to(self.span(inner)))
    }

    pub fn binary(&mut self, op: Op, left: Id, right: Id) -> Id {
        self.push(Kind::Binary(op, left, right), self.span(left).to(self.span(right)))
    }

    #[inline]
    pub fn head(&self, (verb, pick): (Verb, Pick), range: Range<usize>) -> Head {
        let word = self.plain.text.as_bytes()[range.clone()].iter();
        let word =
            word.map(|&letter| if self.keeps_case { letter } else { letter.to_ascii_lowercase() });
        Head::new(verb, pick, self.plain.span(range), word)
    }

    pub fn modified(&mut self, inner: Id, head: Head, number: Option<Id>) -> Id {
        let (cap, amount) = if head.pick == Pick::Any { (number, None) } else { (None, number) };
        self.push(
            Kind::Modified(inner, Modifier { head, cap, amount }),
            self.span(inner).to(number.map_or(head.span, |number| self.span(number))),
        )
    }

    /// A modifier with two numbers, such as `x2>=9`.
    pub fn capped(&mut self, inner: Id, head: Head, cap: Id, pick: Pick, amount: Id) -> Id {
        let modifier = Modifier { head: head.picking(pick), cap: Some(cap), amount: Some(amount) };
        self.push(Kind::Modified(inner, modifier), self.span(inner).to(self.span(amount)))
    }

    pub fn labelled(&mut self, inner: Id, label: Range<usize>) -> Id {
        let text = self.plain.verbatim(label.start + 1..label.end - 1).into();
        let (term, label) = (self.span(inner), self.plain.span(label));
        let span = if label.start < term.start { label.to(term) } else { term.to(label) };
        self.push(Kind::Labelled(inner, text), span)
    }
}
