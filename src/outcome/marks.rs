//! Which dice were successes or failures. This is for showing only: the count itself is the roll's.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::terms::Counter;
use crate::dice::pool::Pool;
use crate::dice::record::Record;
use crate::language::tag;
use crate::notation::ast::{Ast, Id, Kind, Modifier, Pick, Verb};
use crate::number::Number;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub success: bool,
    pub failure: bool,
}

/// A run of modifiers that counts, and the roll that it was in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marker<'a> {
    pub ast: &'a Ast,
    pub record: &'a Record,
    pub counter: Counter,
}

impl<'a> Marker<'a> {
    fn notes(self, id: Id) -> impl Iterator<Item = Number> {
        let observations =
            self.record.observations.iter().filter(move |observation| observation.tag == tag(id));
        observations.filter_map(|observation| observation.seen.number())
    }

    /// What a modifier's number came to.
    fn value(self, id: Id) -> Option<Number> {
        let (ast, id) = (self.ast, self.ast.bare(id));
        let known = ast.literal(id).map(Number::Int).or_else(|| self.notes(id).last());
        known.or_else(|| match ast[id].kind {
            Kind::Number(ref n) => Some(n.clone()),
            Kind::Inline(inner) | Kind::Modified(inner, _) | Kind::Signed(_, inner) => {
                self.value(inner)
            }
            _ => self
                .record
                .entries
                .iter()
                .find(|entry| entry.tag == tag(id))
                .map(|entry| entry.pool.total().into()),
        })
    }

    /// The mark of each die of a pool.
    pub fn dice(self, pool: &Pool) -> Vec<Mark> {
        let mut values: Vec<_> =
            pool.dice.iter().map(|die| die.kept.then_some(Number::Int(die.value))).collect();
        if let Some(arithmetic) = self.counter.through {
            // It was done for each kept die, lowest first.
            let mut order: Vec<usize> =
                (0..values.len()).filter(|&at| pool.dice[at].kept).collect();
            order.sort_by_key(|&at| pool.dice[at].value);
            let mut results = self.notes(arithmetic);
            order.into_iter().for_each(|at| values[at] = results.next());
        }
        self.values(&values, pool.shape.top())
    }

    /// The mark of each value that still counts.
    pub fn values(self, values: &[Option<Number>], top: Option<i64>) -> Vec<Mark> {
        let (view, (base, modifiers)) = (self.ast.view(), self.ast.modifiers(self.counter.run));
        let target = |modifier: &Modifier| match modifier.amount {
            Some(amount) => self.value(amount),
            None => view.implied(base, modifier.head.verb).or(top).map(Number::Int),
        };
        let mut marks = vec![Mark::default(); values.len()];
        for test in view.tests(&modifiers) {
            let (target, pick) = (target(&test.modifier), test.modifier.head.pick);
            for (mark, value) in marks.iter_mut().zip(values) {
                if value
                    .as_ref()
                    .is_some_and(|value| passes(pick, value, target.as_ref()) != test.inverted)
                {
                    let success = test.verb == Verb::Success;
                    *mark = Mark {
                        success: success || (mark.success && !view.meaning.counts_recast),
                        failure: !success,
                    };
                }
            }
        }
        if let Some(matching) = modifiers
            .iter()
            .find(|own| matches!(own.head.verb, Verb::ShowMatches | Verb::CountMatches))
            && view.tests(&modifiers).is_empty()
        {
            let (size, target) = (
                matching.cap.and_then(|cap| self.value(cap)).unwrap_or(Number::Int(2)),
                target(matching),
            );
            let mut counts = HashMap::<&Number, i64>::default();
            values.iter().flatten().for_each(|value| *counts.entry(value).or_default() += 1);
            for (mark, value) in marks.iter_mut().zip(values) {
                mark.success = value.as_ref().is_some_and(|value| {
                    passes(Pick::AtLeast, &Number::Int(counts[value]), Some(&size))
                        && passes(matching.head.pick, value, target.as_ref())
                });
            }
        }
        marks
    }
}

fn passes(pick: Pick, value: &Number, target: Option<&Number>) -> bool {
    let is = |test: fn(Ordering) -> bool| {
        target.and_then(|target| value.compare(target)).is_some_and(test)
    };
    match pick {
        Pick::Any => true,
        Pick::Even | Pick::Odd => {
            matches!(value, Number::Int(n) if (n % 2 == 0) == (pick == Pick::Even))
        }
        Pick::Above => is(Ordering::is_gt),
        Pick::Below => is(Ordering::is_lt),
        Pick::AtLeast => is(Ordering::is_ge),
        Pick::AtMost => is(Ordering::is_le),
        Pick::Equal | Pick::Highest | Pick::Lowest => is(Ordering::is_eq),
    }
}
