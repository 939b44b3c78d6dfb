//! Making unread lists, whose fields `stdlib/unread.scm` describes.
//!
//! The faces of a pool are one. So is a list of like rolls that is used more than once, on a guess that its order will
//! not be needed.

use std::rc::Rc;
use std::sync::Arc;

use super::Explorer;
use super::choices::{SYMBOLS, choice};
use super::guesses::{Guess, guess};
use crate::base::error::Result;
use crate::dice::handle::View;
use crate::dice::inquiry::Inquiry;
use crate::dice::shape::Shape;
use crate::odds::exact::pools::unrolled::{Block, Blocks, UnrolledPool};
use crate::odds::exact::pools::views::Subject;
use crate::odds::exact::unread::catalog::Amount;
use crate::odds::exact::unread::form::Form;
use crate::odds::exact::unread::settle::untied;
use crate::scheme::heap::Heap;
use crate::scheme::unread::spine;
use crate::scheme::word::{Class, Word};

/// Lists of like rolls that can be in no more orders than this are left as they are.
const MOST_ORDERS: f64 = 200.0;
/// A list of more like rolls than this becomes a pool even if it is used only once.
const MOST_APART: usize = 64;
/// A pool that can fall in no more ways than this is listed as soon as its faces are used.
const FEW_WAYS: f64 = 60.0;
/// The same, in a program that has been seen to count the same dice again.
const FEW_WAYS_TO_RECOUNT: f64 = 500.0;

pub(super) struct UnreadList {
    pub pool: Word,
    pub order: Word,
    pub legend: Word,
    pub after: Word,
    pub has_an_item: bool,
    pub summary: Word,
}

impl UnreadList {
    pub fn of(heap: &Heap, list: Word) -> Option<UnreadList> {
        let &[pool, order, legend, after, has_an_item, summary] =
            heap.fields(list, Class::Unread)?
        else {
            return None;
        };
        Some(UnreadList {
            pool,
            order,
            legend,
            after,
            has_an_item: has_an_item == Word::TRUE,
            summary,
        })
    }

    pub fn new(pool: Word, order: Word) -> UnreadList {
        let (legend, summary) = (Word::FALSE, Word::FALSE);
        UnreadList { pool, order, legend, after: Word::NIL, has_an_item: false, summary }
    }

    /// The unread list for so many items whose order a guess has left out.
    pub fn in_no_order(heap: &mut Heap, guess: Word, items: Word, length: usize) -> Word {
        let (legend, summary) = (Word::count(length), heap.cons(Word::TRUE, items));
        let list = UnreadList::new(Word::FALSE, guess);
        UnreadList { legend, has_an_item: true, summary, ..list }.make(heap)
    }

    pub fn make(self, heap: &mut Heap) -> Word {
        let has_an_item = Word::bool(self.has_an_item);
        heap.unread(&[self.pool, self.order, self.legend, self.after, has_an_item, self.summary])
    }
}

/// The faces of a pool.
pub(super) fn unread_faces(heap: &mut Heap, pool: Word, is_dealt: bool) -> Word {
    // A join of one hand has its cards, and need not remember what the deal left.
    let pool = if is_dealt { View::Joined.of(heap, &[pool]) } else { pool };
    UnreadList::new(pool, heap.symbol("up")).make(heap)
}

impl Explorer<'_> {
    /// A pool with a die for each of some whole numbers, none of which has ties.
    pub(super) fn pooled(&mut self, numbers: &[Word]) -> Result<Word> {
        let amount = |&number: &Word| match Form::of(&self.vm.rt.heap, number)? {
            Form::Sure(value) => Some(Amount::Sure(value)),
            Form::Free(spread) => Some(Amount::Spread(spread)),
            _ => None,
        };
        match numbers.iter().map(amount).collect::<Option<Vec<_>>>() {
            Some(dice) => self.pool_of(&dice).map(|(pool, _)| pool),
            None => Ok(Word::FALSE),
        }
    }

    /// A pool with these dice, and the values that they can have.
    fn pool_of(&mut self, dice: &[Amount]) -> Result<(Word, Vec<i64>)> {
        let mut blocks = Blocks::default();
        for same in dice.chunk_by(Amount::eq) {
            let die = match same[0] {
                Amount::Sure(value) => Blocks::sure_die(value),
                Amount::Spread(spread) => Arc::new((**self.known.catalog.spread(spread)).clone()),
            };
            self.known.budget().spend(4 + blocks.0.len() + die.items.len())?;
            blocks = blocks.with(same.len(), &die);
        }
        self.pool_of_blocks(blocks)
    }

    pub(super) fn pool_of_blocks(&mut self, blocks: Blocks) -> Result<(Word, Vec<i64>)> {
        let (replier, pool) = (&mut self.known.replier, UnrolledPool::new(Shape::Mixed, blocks));
        let support = pool.support();
        let pool = replier.registry.number(pool, &mut replier.solver.budget)?;
        Ok((self.vm.rt.heap.foreign(replier.registry.object(pool)), support))
    }

    /// Whether a settled run, which is about to go through a list, holds it for another use; and the same for any rest of it.
    fn is_shared(&self, list: Word) -> [bool; 2] {
        let (heap, census) = (&self.vm.rt.heap, &self.census);
        let rests = std::iter::successors(Some(list), |&rest| Some(heap.pair(rest)?.1));
        // The question and the call that waits on it both hold the list.
        [census.holders(list) > 2, rests.skip(1).any(|rest| census.holders(rest) > 1)]
    }

    /// The choice that a list of a settled run ends in, if that will be used again.
    pub(super) fn shared_choice(&mut self, list: Word) -> Option<Word> {
        let end = spine(&mut self.vm.rt.heap, list).1;
        (self.vm.rt.heap.is_choice(end) && self.is_shared(list).contains(&true)).then_some(end)
    }

    /// Makes a pool of a list in a settled run, if that is long or will be used again, and is of rolls that only it
    /// holds. Those must be symbols, or numbers that are alike.
    pub(super) fn pool_like_rolls(&mut self, list: Word) -> Result<()> {
        let (items, Word::NIL) = spine(&mut self.vm.rt.heap, list) else { return Ok(()) };
        let [is_shared, false] = self.is_shared(list) else { return Ok(()) };
        if items.first().is_some_and(|&first| self.vm.rt.heap.is_card(first)) {
            return self.pool_cards(list, &items);
        }
        let has_symbols = items.iter().all(|&item| Form::of(&self.vm.rt.heap, item).is_none());
        let (mut dice, mut orders, mut kinds) = (Vec::new(), 1.0, Vec::new());
        for &item in &items {
            let heap = &self.vm.rt.heap;
            let spread = match (Form::of(heap, item), choice(heap, item)) {
                (Some(Form::Sure(value)), _) if !has_symbols => {
                    dice.push(Amount::Sure(value));
                    continue;
                }
                (Some(_), _) if !has_symbols => untied(heap, &self.census, item),
                (_, Some((SYMBOLS, spread))) if has_symbols => {
                    (self.census.holders(item) == 1).then_some(spread)
                }
                _ if has_symbols && heap.as_symbol(item).is_some() => {
                    dice.push(Amount::Sure(self.number_symbol(item)?.into()));
                    continue;
                }
                _ => None,
            };
            let Some(spread) = spread else { return Ok(()) };
            orders *= self.known.catalog.spread(spread).items.len() as f64;
            dice.push(Amount::Spread(spread));
            kinds.extend((kinds.last() != Some(&spread)).then_some(spread));
        }
        if (is_shared || items.len() > MOST_APART)
            && (has_symbols || kinds.len() == 1)
            && orders > self.few(MOST_ORDERS)
            && let Some(guess) =
                self.known.guesses.make(&self.vm, guess(self.vm.written_place(), Guess::LikeRolls))
        {
            let (pool, support) = self.pool_of(&dice)?;
            let mut pooled = UnreadList::new(pool, guess);
            if has_symbols {
                pooled.legend = support.into_iter().fold(Word::NIL, |legend, number| {
                    let (symbol, heap) = (self.chosen(number.into()), &mut self.vm.rt.heap);
                    let entry = heap.cons(Word::int(number), symbol);
                    heap.cons(entry, legend)
                });
            }
            let pooled = pooled.make(&mut self.vm.rt.heap);
            self.vm.replace(list, pooled);
        }
        Ok(())
    }

    /// Whether an unread list is quicker to list than to hand to a deputy, or than to open a value at a time.
    /// One that is `appended` may last, and is listed only if it is a few faces that were picked from a small pool.
    pub(super) fn is_small(
        &mut self,
        list: Word,
        is_opening: bool,
        is_appended: bool,
    ) -> Result<bool> {
        let list = UnreadList::of(&self.vm.rt.heap, list).filter(|list| list.pool != Word::FALSE);
        let Some(UnreadList { pool, .. }) = list else { return Ok(false) };
        let (subjects, leaves) = self.pools(&Inquiry::Listed, pool)?;
        let is_counted = !(is_opening || is_appended) && self.known.replier.solver.has_recounted();
        let few = self.few(if is_counted { FEW_WAYS_TO_RECOUNT } else { FEW_WAYS });
        let replier = &mut self.known.replier;
        let faces = is_appended.then(|| replier.support(&subjects[0], &leaves)).transpose()?;
        let pools = || leaves.iter().map(|&leaf| replier.registry.get(leaf));
        if pools().any(|pool| !pool.forgotten.is_empty()) {
            return Ok(false);
        }
        if let Some((faces, _)) = faces {
            let dice: usize = pools()
                .map(|pool| pool.recipe.blocks().map(|block| block.count).sum::<usize>())
                .sum();
            let picks = (1..=faces.len()).fold(1.0, |ways, k| ways * (dice + k) as f64 / k as f64);
            let ways: f64 = pools().map(|pool| pool.recipe.multisets()).product();
            return Ok(picks <= few && ways <= few * few);
        }
        let is_pair = replier
            .size(&subjects[0], &leaves)
            .is_some_and(|size| size <= if is_opening { 1 } else { 2 })
            && matches!(
                &subjects[0].walk().collect::<Vec<_>>()[..],
                [_] | [Subject::View(View::Joined, _), _]
            );
        // A pool that has been split is one of many, and listing each would lose what they have in common.
        let ways = |pool: Rc<UnrolledPool>| {
            let is_narrowed = |block: &Block| matches!(pool.shape, Shape::Sides(sides) if block.die.items.len() as i64 != sides);
            let is_split = (pool.shape != Shape::Mixed && pool.recipe.blocks().nth(1).is_some())
                || pool.recipe.blocks().any(is_narrowed);
            pool.recipe.multisets().powi(if is_split { 2 } else { 1 })
        };
        let ways: f64 = pools().map(ways).product();
        Ok(ways <= few || (is_pair && few > 0.0))
    }
}
