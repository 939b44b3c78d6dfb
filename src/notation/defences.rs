//! Damage by type. A label is a type, and a defence acts once on all the terms that have it.
//!
//! The terms stay in their written order, so the same dice give the damage to any target.

use std::sync::Arc;

use super::ast::{Ast, Id, Kind, Op};
use crate::base::error::{Error, ErrorKind, Result};

/// The most products of several types that one roll may have multiplied out.
const PRODUCTS: usize = 100;

/// What a target does to damage of some types. A type applies to each label that has all of its words, in any case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Defences {
    /// It takes half of these, rounded down.
    pub resist: Vec<String>,
    /// It takes none of these.
    pub immune: Vec<String>,
    /// It takes twice these, after any halving.
    pub vulnerable: Vec<String>,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-')
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

impl Defences {
    /// Each list, with its name.
    pub(crate) fn lists(&self) -> [(&'static str, &[String]); 3] {
        [("resist", &self.resist), ("immune", &self.immune), ("vulnerable", &self.vulnerable)]
    }

    /// The names of the lists that apply to a label.
    fn against(&self, label: &str) -> Vec<&'static str> {
        let own: Vec<_> = words(label).collect();
        let applies = |name: &String| {
            let is_named =
                words(name).next().is_some() && words(name).all(|word| own.contains(&word));
            is_named || name.trim() == label
        };
        let lists = self.lists().into_iter();
        lists.filter(|(_, names)| names.iter().any(applies)).map(|(way, _)| way).collect()
    }
}

/// Which of a roll's defended labels a node is damage of.
#[derive(Clone, Copy, PartialEq)]
enum Typing {
    Untouched,
    One(usize),
    Mixed,
}

/// One of the terms whose sum is a roll.
pub(super) struct Summand {
    pub id: Id,
    pub is_subtracted: bool,
    /// Its place among the roll's defended labels.
    pub label: Option<usize>,
}

fn is_same_label(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

impl Ast {
    /// Notes the labels that these defences apply to, and says whether there are any.
    pub(super) fn defend(&mut self, defences: &Defences) -> bool {
        let mut has_any = false;
        for node in &mut self.nodes {
            let Kind::Labelled(_, label) = &mut node.kind else { continue };
            let ways = defences.against(label.trim());
            has_any |= !ways.is_empty();
            match self.defended.iter_mut().find(|(own, _)| is_same_label(own, label)) {
                Some((first, own)) => {
                    // One subtotal has one spelling.
                    *label = Arc::from(&**first);
                    own.retain(|way| !ways.contains(way));
                    own.extend(ways);
                }
                None if !ways.is_empty() => self.defended.push((label.trim().into(), ways)),
                None => {}
            }
        }
        has_any
    }

    /// That of each node.
    fn typings(&self) -> Vec<Typing> {
        let mut all: Vec<Typing> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let children = node.kind.children();
            let of = |child: &Id| all[usize::from(*child)];
            let first = children.iter().map(of).find(|own| *own != Typing::Untouched);
            // Beside damage of one type, whether another part only scales it or steers it.
            let is_aside = |child: &Id| match &node.kind {
                Kind::Binary(Op::Multiply | Op::Divide | Op::FloorDivide, ..) => true,
                Kind::Call(..) | Kind::Modified(..) => !self[*child].draws,
                _ => false,
            };
            let agrees = |child: &Id| {
                Some(of(child)) == first || (of(child) == Typing::Untouched && is_aside(child))
            };
            all.push(match (&node.kind, first) {
                (Kind::Labelled(_, label), None) => {
                    let place = self.defended.iter().position(|(own, _)| is_same_label(own, label));
                    place.map_or(Typing::Untouched, Typing::One)
                }
                (_, None) => Typing::Untouched,
                (_, Some(typing)) if children.iter().all(agrees) => typing,
                _ => Typing::Mixed,
            });
        }
        all
    }

    /// The terms of a node in written order, taken apart as far as sums of several types go.
    fn terms_of(&self, id: Id, typings: &[Typing]) -> Vec<(Id, bool)> {
        let (mut pending, mut terms) = (vec![(id, false)], Vec::new());
        while let Some((id, is_minus)) = pending.pop() {
            match self[id].kind {
                _ if typings[usize::from(id)] != Typing::Mixed || self.repeated(id).is_some() => {
                    terms.push((id, is_minus))
                }
                Kind::Binary(op @ (Op::Add | Op::Subtract), left, right) => {
                    pending.extend([(right, is_minus != (op == Op::Subtract)), (left, is_minus)])
                }
                Kind::Signed(op, inner) => pending.push((inner, is_minus != (op == Op::Subtract))),
                Kind::Round(inner) | Kind::Inline(inner) | Kind::Named(_, inner) => {
                    pending.push((inner, is_minus))
                }
                _ => terms.push((id, is_minus)),
            }
        }
        terms
    }

    /// Multiplies out each product of a plain factor and a sum of several types.
    pub(super) fn part_types(&mut self) -> Result<()> {
        for _ in 0..if self.defended.is_empty() { 0 } else { PRODUCTS } {
            let typings = self.typings();
            let is = |id: Id, typing| typings[usize::from(id)] == typing;
            let scales = |sum, factor| {
                is(sum, Typing::Mixed) && is(factor, Typing::Untouched) && !self[factor].draws
            };
            let product = self.ids().find_map(|id| match self[id].kind {
                Kind::Binary(op @ (Op::Multiply | Op::Divide), a, b) if scales(a, b) => {
                    Some((id, op, a, b))
                }
                Kind::Binary(Op::Multiply, a, b) if scales(b, a) => Some((id, Op::Multiply, b, a)),
                _ => None,
            });
            let Some((id, op, sum, factor)) = product else { break };
            let (terms, span) = (self.terms_of(sum, &typings), self[id].span);
            if terms.iter().any(|&(term, _)| is(term, Typing::Mixed)) {
                break;
            }
            let (factor, mut so_far) = (self.as_term(factor)?, None);
            for (term, is_minus) in terms {
                let scaled = Kind::Binary(op, self.as_term(term)?, factor);
                let (scaled, sign) =
                    (self.add(scaled, span)?, if is_minus { Op::Subtract } else { Op::Add });
                so_far = Some(match so_far {
                    Some(left) => self.add(Kind::Binary(sign, left, scaled), span)?,
                    None if is_minus => self.add(Kind::Signed(sign, scaled), span)?,
                    None => scaled,
                });
            }
            self[id].kind = Kind::Round(so_far.unwrap_or(sum));
            self.settle()?;
        }
        Ok(())
    }

    /// The terms that the roll is the sum of, each of one defended label or of none.
    pub(super) fn summands(&self) -> Result<Vec<Summand>> {
        let typings = self.typings();
        let summand = |(id, is_subtracted): (Id, bool)| match typings[usize::from(id)] {
            Typing::Untouched => Ok(Summand { id, is_subtracted, label: None }),
            Typing::One(label) => Ok(Summand { id, is_subtracted, label: Some(label) }),
            Typing::Mixed => Err(Error::new(
                ErrorKind::Unsupported,
                "this mixes types of damage, so it cannot be told how much is of each",
            )
            .at(self[id].span)
            .with_hint("write a term for each type, and add those")),
        };
        self.terms_of(self.root, &typings).into_iter().map(summand).collect()
    }

    /// Gives each term that has no label the first one in its sum, and says whether any got one.
    pub(super) fn spread_labels(&mut self) -> Result<bool> {
        let (mut firsts, mut is_changed) = (Vec::<Option<Arc<str>>>::new(), false);
        for id in self.ids() {
            let inner = |child: Id| firsts[usize::from(child)].clone();
            let first = match self[id].kind.clone() {
                Kind::Labelled(_, label) => Some(label),
                // What counts or steers dice is no damage.
                Kind::Dice(..) | Kind::Table(..) => None,
                Kind::Modified(base, _) => inner(base),
                kind => kind.children().into_iter().find_map(inner),
            };
            firsts.push(first);
        }
        let mut pending = vec![self.root];
        while let Some(id) = pending.pop() {
            let Some(label) = firsts[usize::from(id)].clone() else { continue };
            match self[id].kind.clone() {
                Kind::Binary(op @ (Op::Add | Op::Subtract), ..) => {
                    let (first, links) = self.chain(id, op);
                    for term in [first].into_iter().chain(links.into_iter().map(|(_, term)| term)) {
                        if firsts[usize::from(term)].is_some() {
                            pending.push(term);
                        } else {
                            self.label_term(term, label.clone())?;
                            is_changed = true;
                        }
                    }
                }
                Kind::Labelled(..) => {}
                Kind::Modified(base, _) => pending.push(base),
                kind => pending.extend(kind.children()),
            }
        }
        Ok(is_changed)
    }
}
