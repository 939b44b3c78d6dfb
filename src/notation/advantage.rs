//! Advantage and disadvantage: the better or the worse of two tries at a roll's d20.

use super::ast::{Ast, Head, Id, Kind, Modifier, Op, Pick, Sides, Verb};
use crate::base::error::Result;

impl Ast {
    /// The first single d20 that has no keep or drop, and the node that is those dice with their modifiers.
    fn single_d20(&self) -> Option<(Id, Id)> {
        let is = |id: Id, n| self.literal(self.bare(id)) == Some(n);
        let mut pending = vec![(self.root, false)];
        while let Some((term, mut is_kept)) = pending.pop() {
            let (base, modifiers) = self.modifiers(term);
            is_kept |= modifiers
                .iter()
                .any(|own| matches!(own.head.verb, Verb::Keep | Verb::Drop | Verb::KeepPlaces));
            let is_d20 = match self[base].kind {
                Kind::Dice(count, Sides::Number(sides)) => {
                    count.is_none_or(|count| is(count, 1)) && is(sides, 20)
                }
                _ => self.view().dice_call(base).is_some_and(|call| {
                    call.keep.is_none() && is(call.count, 1) && is(call.sides, 20)
                }),
            };
            if is_d20 && !is_kept {
                return Some((base, term));
            }
            let reaches = is_kept && self.bare(base) != base;
            pending
                .extend(self[base].kind.children().into_iter().rev().map(|child| (child, reaches)));
        }
        None
    }

    /// The runs of modifiers and other terms that a node is in, innermost first, each with the one inside it.
    fn around(&self, mut id: Id) -> impl Iterator<Item = (Id, Id)> {
        let mut parents = vec![None; self.nodes.len()];
        for parent in self.ids() {
            for child in self[parent].kind.children() {
                parents[usize::from(child)] = Some(parent);
            }
        }
        std::iter::from_fn(move || {
            let inner = id;
            id = parents[usize::from(id)]?;
            while let Some(outer) = parents[usize::from(id)]
                && matches!((&self[id].kind, &self[outer].kind), (Kind::Modified(..), &Kind::Modified(own, _)) if own == id)
            {
                id = outer;
            }
            Some((id, inner))
        })
    }

    /// The test that must be made twice, because a higher d20 in `term` may not do better in it.
    fn whole_test(&self, term: Id) -> Option<Id> {
        // Whether more of the d20, or of the last test found, gives more of the term that has been reached.
        let (mut test, mut rises) = (None, true);
        for (id, inner) in self.around(term) {
            let (is_test, goes_on_rising) = match self[id].kind {
                Kind::Binary(op, left, _) => match op {
                    Op::Greater | Op::AtLeast => (true, left == inner),
                    Op::Less | Op::AtMost => (true, left != inner),
                    Op::Equal | Op::NotEqual => (true, false),
                    Op::Subtract => (false, left == inner),
                    _ => (false, op == Op::Add),
                },
                Kind::Modified(..) if self.is_count(id) => (true, self.counts_high_rolls(id, term)),
                Kind::Round(_)
                | Kind::Labelled(..)
                | Kind::Named(..)
                | Kind::Inline(_)
                | Kind::Set(_)
                | Kind::Group(_)
                | Kind::Modified(..) => (false, true),
                _ => (false, false),
            };
            rises &= goes_on_rising;
            if is_test && !rises {
                (test, rises) = (Some(id), true);
            }
        }
        test
    }

    fn is_count(&self, run: Id) -> bool {
        let is_counting = |own: &Modifier| {
            matches!(
                own.head.verb,
                Verb::Success
                    | Verb::Failure
                    | Verb::CountFailures
                    | Verb::SubtractFailures
                    | Verb::CountMatches
                    | Verb::Margin
            )
        };
        self.modifiers(run).1.iter().any(is_counting)
    }

    /// Whether a count has no dice but `term`, and only asks that they be high. The higher die is then the better try.
    fn counts_high_rolls(&self, run: Id, term: Id) -> bool {
        let rolls = |from: Id| {
            self.walk(from)
                .filter(|&id| {
                    matches!(self[id].kind, Kind::Dice(..) | Kind::Call(..) | Kind::Table(..))
                })
                .count()
        };
        let rises = |own: &Modifier| {
            matches!(
                (own.head.verb, own.head.pick),
                (Verb::Success, Pick::Above | Pick::AtLeast)
                    | (Verb::Failure, Pick::Below | Pick::AtMost)
            )
        };
        rolls(run) == rolls(term) && self.modifiers(run).1.iter().all(rises)
    }

    /// Whether a node is a count of failures, of which fewer are better.
    fn counts_failures(&self, id: Id) -> bool {
        let tests = self.view().tests(&self.modifiers(id).1);
        tests.split_first().is_some_and(|(count, later)| {
            count.verb == Verb::CountFailures
                && later.iter().all(|test| test.modifier.head != count.modifier.head)
        })
    }

    /// Keeps the `better` of two tries, or the worse. Says whether there is a d20 to try twice.
    pub(super) fn choose_of_two(&mut self, better: bool) -> Result<bool> {
        let Some((dice, term)) = self.single_d20() else { return Ok(false) };
        let term = self.whole_test(term).unwrap_or(term);
        let pick = if better != self.counts_failures(term) { Pick::Highest } else { Pick::Lowest };
        let adds_dice = |own: &Modifier| {
            matches!(
                own.head.verb,
                Verb::Explode | Verb::ExplodeOnce | Verb::ExplodeEach | Verb::Penetrate
            )
        };
        let (two, span) = (self.int(2, dice)?, self[term].span);
        let is_whole_roll = |own: &Modifier| adds_dice(own) || own.cap.is_some();
        let inner = if self.modifiers(term).1.iter().any(is_whole_roll)
            || !self.view().is_pool(term) && term != dice
        {
            // The higher die may not be the higher total, with an explosion or a count, so the choice is between totals.
            let both = vec![self.copy(term)?; 2];
            let has_groups = self.rules().lexicon.term_openers.contains(&"{");
            self.add(if has_groups { Kind::Group(both) } else { Kind::Set(both) }, span)?
        } else {
            match &mut self[dice].kind {
                Kind::Dice(count, _) => *count = Some(two),
                Kind::Call(_, arguments) if arguments.len() > 2 => arguments[0] = two,
                call => *call = Kind::Dice(Some(two), Sides::Number(call.children()[1])),
            }
            self.copy(term)?
        };
        let word = self.rules().keeps[usize::from(pick == Pick::Lowest)];
        let (head, amount) =
            (Head::new(Verb::Keep, pick, span, word.bytes()), Some(self.int(1, term)?));
        self[term].kind = Kind::Modified(inner, Modifier { head, cap: None, amount });
        Ok(true)
    }
}
