//! A tree as Scheme, by the rules of its dialect.

use super::ast::{Ast, Kind, Node};
use super::dialects;
use super::game_commands::template_of;
use super::lowering::{self, Nothing};
pub(crate) use super::lowering::{Direct, Forms, LOCALS, tag};
use crate::base::error::{Error, Result};

/// Every standard name that lowering can emit, but for `field`: in a file of version 1, that is a function of the user's.
pub(crate) const NAMES: &str = "
    * + - / < <= = > >= above abs and answer any-of append as-number at-least at-most atan below both-nonzero by-name ceiling clamp compound cond
    cos count count-matches crit-on define drop drop-bottom drop-if-enough drop-top either-nonzero else even? exact-if-whole exp explode
    explode-each explode-once explode-up-to fail-on floor floor-divide floor-mod group highest if join keep
    keep-bottom keep-exactly keep-indices keep-top label lambda lenient let let* list list-ref lowest math-acos
    math-acosh math-asin math-asinh math-atan2 math-atanh math-cbrt math-clamp math-clz32 math-cosh math-expm1
    math-fround math-hypot math-imul math-log math-log10 math-log1p math-log2 math-random math-sign math-sinh
    math-sqrt math-tanh math-trunc max min negative? not odd? or penetrate pow quote quotient-or-zero remainder-or-zero reroll
    reroll-each reroll-once reroll-up-to result roll roll-or-none round-half-up run-command sin sort-down sort-up
    string->number subtract-to-zero successes table-total tan together top-face total total-at-indices total-by
    truncate-mod typed-damage whole whole-mean with-rerolls zero?";

/// The Scheme for a roll. If it is `lenient`, an error while rolling gives a warning and 0.
pub(crate) fn lower<F: Forms>(ast: &Ast, forms: &F, lenient: bool) -> Result<F::Form> {
    let own = dialects::lowering(ast.dialect).ok_or_else(|| not_notation(ast.dialect.name()))?;
    lowering::lower(ast.view(), own, forms, lenient)
}

pub(super) fn not_notation(dialect: &str) -> Error {
    Error::value(format!("expected a dialect of dice notation, got {dialect}"))
}

/// Finds the faults that are in a tree, and not in the dice that it rolls.
pub(crate) fn check(ast: &Ast) -> Result<()> {
    lower(ast, &Nothing, false)
}

/// The variables and functions in a roll that its user must supply.
pub(crate) fn user_names(ast: &Ast) -> impl Iterator<Item = (&str, &Node)> {
    ast.nodes.iter().filter_map(|node| match &node.kind {
        Kind::Variable(name) => Some((&**name, node)),
        Kind::Call(name, _)
            if ast.rules().meaning.is_users(name) && template_of(name).is_none() =>
        {
            Some((&**name, node))
        }
        _ => None,
    })
}
