//! The subtotal of each label: what its terms add to the total.
//!
//! The run records each labelled term's own value. The tree says how much of that reaches the total.

use std::sync::Arc;

use super::tree::{Node, NodeKind};
use crate::notation::ast::{Ast, Kind, Op};
use crate::number::Number;
use crate::scheme::value::Value;

/// What a term's value is multiplied by on its way to the total. It is `None` inside a term that
/// does not add its parts, such as a comparison or a count of dice, where a label has its own value.
type Weight = Option<Number>;

const ONE: Number = Number::Int(1);

/// Whether every labelled term is sure to add just the value that was recorded for it.
pub(super) fn are_as_recorded(ast: &Ast) -> bool {
    ast.nodes.iter().all(|node| match node.kind {
        Kind::Binary(op, ..) => op == Op::Add,
        Kind::Modified(inner, _) => matches!(ast[inner].kind, Kind::Dice(..) | Kind::Modified(..)),
        Kind::Signed(..) | Kind::Call(..) => false,
        _ => true,
    })
}

pub(super) fn subtotals(
    ast: &Ast,
    root: &Node<'_>,
    recorded: &[(Arc<str>, Value)],
) -> Vec<(Arc<str>, Value)> {
    // For each label: what its terms add, their own values, and whether all of those are known.
    let mut sums = foldhash::HashMap::<&str, (Number, Number, bool)>::default();
    let (mut pending, mut around) = (vec![(root, Some(ONE), 0)], Vec::new());
    while let Some((node, weight, outer)) = pending.pop() {
        around.truncate(outer);
        for name in node.words.iter().map(|name| name.trim()).filter(|_| is_label(node)) {
            // A term within one of the same label is in its subtotal already.
            if around.contains(&name) {
                continue;
            }
            around.push(name);
            let (added, own, is_known) =
                sums.entry(name).or_insert((Number::Int(0), Number::Int(0), true));
            // The root's value is the total, which its dialect may have rounded.
            let Some(value) = number(node).filter(|_| ast.bare(node.id) != ast.bare(ast.root))
            else {
                *is_known = false;
                continue;
            };
            *own = own.add(&value);
            if node.kept() {
                *added = added.add(&value.mul(weight.as_ref().unwrap_or(&ONE)));
            }
        }
        let mut factors = factors(ast, node).into_iter();
        for child in node.children() {
            let weight = weight.as_ref().zip(factors.next().flatten()).map(|(a, b)| a.mul(&b));
            pending.push((child, weight, around.len()));
        }
    }
    // A script that the roll calls may add to the same label, and so does a defence.
    let has_scripts = !ast.defended.is_empty() || ast.ids().any(|id| ast.view().is_users_call(id));
    let subtotal = |(name, recorded): &(Arc<str>, Value)| {
        let sum = match (sums.get(&**name), recorded.as_number()) {
            (Some((added, _, true)), _) if !has_scripts => added.clone(),
            (Some((added, own, _)), Some(recorded)) => recorded.sub(own).add(added),
            _ => return (name.clone(), recorded.clone()),
        };
        (name.clone(), Value::of_number(sum))
    };
    recorded.iter().map(subtotal).collect()
}

fn is_label(node: &Node<'_>) -> bool {
    node.kind() == NodeKind::Label
}

fn number(node: &Node<'_>) -> Option<Number> {
    node.value()?.as_number()
}

/// What a node multiplies each of its first children by. It does not add the others.
fn factors(ast: &Ast, node: &Node<'_>) -> Vec<Weight> {
    let sign = |is_minus: bool| Some(Number::Int(if is_minus { -1 } else { 1 }));
    let parts = node.children();
    let is_count = matches!(ast[node.id].kind, Kind::Modified(..))
        && !ast.view().tests(&ast.modifiers(node.id).1).is_empty();
    match node.syntax {
        _ if is_count => Vec::new(),
        Kind::Signed(..) => {
            vec![sign(node.words.iter().filter(|sign| **sign == "-").count() % 2 == 1)]
        }
        Kind::Binary(Op::Add | Op::Subtract, ..) => {
            ["+"].iter().chain(&node.words).map(|op| sign(*op == "-")).collect()
        }
        Kind::Binary(Op::Multiply | Op::Divide | Op::FloorDivide, ..)
            if !node.words.contains(&"%") =>
        {
            product_factors(node)
        }
        Kind::Call(name, _) => {
            match ast.rules().meaning.function(name).map(|function| function.name) {
                Some("floor" | "ceil" | "round" | "trunc" | "abs") => {
                    vec![share(node, &parts[0]).or(Some(ONE))]
                }
                Some("min" | "max") => {
                    let chosen = parts.iter().position(|part| part.value() == node.value());
                    (0..parts.len())
                        .map(|at| chosen.map(|chosen| Number::Int((at == chosen).into())))
                        .collect()
                }
                _ => Vec::new(),
            }
        }
        Kind::Dice(..) | Kind::Table(..) | Kind::Binary(..) => Vec::new(),
        _ if node.kind() == NodeKind::Modifier => Vec::new(),
        _ => parts.iter().map(|part| (part.kind() != NodeKind::Modifier).then_some(ONE)).collect(),
    }
}

/// For a part that has one label throughout: the node's value divided by the part's, so that rounding counts.
fn share(node: &Node<'_>, part: &Node<'_>) -> Weight {
    let (mut pending, mut label) = (vec![part], None);
    while let Some(inner) = pending.pop() {
        match inner.kind() {
            NodeKind::Label if *label.get_or_insert(&inner.words) == &inner.words => {}
            _ if matches!(inner.syntax, Kind::Binary(Op::Add | Op::Subtract, ..)) => {
                pending.extend(inner.children());
            }
            NodeKind::Brackets | NodeKind::Inline | NodeKind::Named | NodeKind::Operator => {
                pending.push(inner.children().iter().find(|child| child.walk().any(is_label))?);
            }
            _ => return None,
        }
    }
    number(node)?.div(&number(part)?).ok()
}

/// Each factor scales the others, unless it is labelled dice, which are a term in their own right.
fn product_factors(node: &Node<'_>) -> Vec<Weight> {
    let parts = node.children();
    let is_divisor = |at: usize| at > 0 && node.words[at - 1] != "*";
    let is_term = |part: &Node<'_>| {
        part.walk().any(is_label) && part.walk().any(|inner| !inner.pools().is_empty())
    };
    let terms = parts.iter().filter(|part| is_term(part)).count();
    let is_zero = |at: &usize| number(&parts[*at]) == Some(Number::Int(0));
    let zeros: Vec<usize> = (0..parts.len()).filter(is_zero).collect();
    let without_zeros = (0..parts.len()).filter(|at| !is_zero(at)).try_fold(ONE, |product, at| {
        let value = number(&parts[at])?;
        if is_divisor(at) { product.div(&value).ok() } else { Some(product.mul(&value)) }
    });
    let factor = |(at, part): (usize, &Node<'_>)| match zeros[..] {
        _ if is_divisor(at) || terms > usize::from(is_term(part)) => None,
        [] => share(node, part).or_else(|| without_zeros.as_ref()?.div(&number(part)?).ok()),
        [zero] if zero == at => without_zeros.clone(),
        _ => Some(Number::Int(0)),
    };
    parts.iter().enumerate().map(factor).collect()
}
