//! Deciding when a number has stayed unread for long enough.
//!
//! States merge only if their unread numbers are alike. A loop that keeps adding to one can therefore have a state for
//! each history, where it would have had one for each value. Such a number is read, so that states merge again.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::choices::choice;
use crate::base::error::Result;
use crate::odds::exact::arithmetic::budget::Budget;
use crate::odds::exact::unread::catalog::{Amount, Catalog};
use crate::odds::exact::unread::form::{Column, Form};
use crate::scheme::heap::Heap;
use crate::scheme::vm::census::{Census, mixed};
use crate::scheme::word::Word;

/// How many different numbers a variable may have, in states that are otherwise alike, before it is read.
const MOST_VARIANTS: usize = 4;
/// A number with no more values than this is quickest to read with a branch for each.
pub(super) const FEW_VALUES: usize = 4;
/// How often the states at one place may come to hold more arithmetic than any before them.
const MOST_GROWTH: usize = 3;

/// How often states that are otherwise alike may come to hold a choice that none has had before.
const MOST_CHOICES: usize = 8;

/// How many different lists a variable may hold in one chain before they are summarised.
const MOST_LISTS: usize = 48;
/// How many are looked at to see whether they differ only in their order.
const MOST_NOTED: usize = 1000;

/// What has been seen of the unread numbers in the states so far.
#[derive(Default)]
pub(super) struct Variety {
    /// By the scope of a graph, the outline of a state and a number's place in it.
    variants: HashMap<(u64, u64, usize), SmallVec<[Word; MOST_VARIANTS]>>,
    /// By the place of a state: the most combined numbers that one has had, and how often that has risen.
    growth: HashMap<u64, (usize, usize)>,
    /// By the scope of a graph and the outline of a state: the newest choice that one has had, and how often that has changed.
    newest: HashMap<(u64, u64), (u32, usize)>,
    /// The first spread that the call being solved has made, or the recursion that it is part of. Those that it was
    /// given cannot grow in number.
    pub oldest: u32,
    /// The instructions whose results have had few values and been too varied, and which now read their operands.
    strict: HashSet<usize>,
    /// By the guess that would summarise a list: the scope that it was last met in, and digests of those met there, in order and in none.
    lists: HashMap<Word, (u64, [HashSet<u64>; 2])>,
    /// For a place, a spread and a mapping that is read there: a finer one to split by, and how often that has changed.
    pub parts: HashMap<(usize, u32, Option<u32>), (u32, usize)>,
    /// The places that have gone on to read every value of a number.
    pub thorough: HashSet<usize>,
    /// The last numbers that the branch in hand has worked out, and the instruction that made each.
    made: Vec<(Word, usize)>,
    /// The free number that it began by reading, and what that left of it.
    pub narrowed: Option<(Word, Amount)>,
    /// That spread and what is to be read of it next, if the branch has stopped for that.
    pub finer: Option<(u32, Option<u32>)>,
}

impl Variety {
    pub fn begin_branch(&mut self) {
        self.made.clear();
        self.narrowed = None;
    }

    pub fn note_made(&mut self, number: Word, place: usize) {
        if self.made.len() == 256 {
            self.made.drain(..128);
        }
        self.made.push((number, place));
    }

    pub fn is_strict(&self, place: usize) -> bool {
        self.strict.contains(&place)
    }

    pub fn forget_states(&mut self) {
        self.variants.clear();
        self.newest.clear();
    }

    pub fn is_varied(&self, guess: Word) -> bool {
        self.lists.get(&guess).is_some_and(|(_, [lists, _])| lists.len() > MOST_LISTS)
    }

    /// Whether enough of those lists differed only in their order for that to be worth forgetting.
    pub fn is_shuffled(&self, guess: Word) -> bool {
        self.lists.get(&guess).is_none_or(|(_, [lists, sets])| 8 * sets.len() <= 7 * lists.len())
    }

    pub fn has_varied_lists(&self) -> bool {
        self.lists.keys().any(|&guess| self.is_varied(guess))
    }

    pub fn note_list(&mut self, guess: Word, scope: u64, items: &[Word]) {
        let (last, digests) = self.lists.entry(guess).or_default();
        if digests[0].len() > MOST_NOTED {
            return;
        } else if std::mem::replace(last, scope) != scope && digests[0].len() <= MOST_LISTS {
            digests.iter_mut().for_each(HashSet::clear);
        }
        let items = || items.iter().map(|item| if item.is_pointer() { 1 } else { item.0 });
        digests[0].insert(items().fold(1, mixed));
        let mut sorted: SmallVec<[u64; 16]> = items().collect();
        sorted.sort_unstable();
        digests[1].insert(sorted.into_iter().fold(1, mixed));
    }

    /// A number or a choice that keeps a settled run from merging with too many others, apart from the one that it is about to read.
    pub fn excess(
        &mut self,
        (heap, census, scope): (&Heap, &Census, u64),
        asked: Option<Word>,
        catalog: &Catalog,
        budget: &mut Budget,
    ) -> Result<Option<Word>> {
        let numbers = || census.numbers.iter().map(|&(number, _)| number);
        let is_combined = |&number: &Word| Form::is_combined(heap, number);
        let combined = numbers().filter(is_combined).count();
        if combined > 0 {
            let (most, rises) = self.growth.entry(census.place).or_default();
            (*most, *rises) = (combined.max(*most), *rises + usize::from(combined > *most));
            if *rises > MOST_GROWTH {
                return Ok(numbers().find(is_combined));
            }
        }
        let held = census.choices.iter().filter(|&&own| Some(own) != asked);
        if let Some((spread, own)) = held.filter_map(|&own| Some((choice(heap, own)?.1, own))).max()
        {
            let (newest, changes) = self.newest.entry((scope, census.outline)).or_default();
            budget.hold(if *changes == 0 { 48 } else { 0 })?;
            let is_new = spread > *newest && spread >= self.oldest;
            (*newest, *changes) = (spread.max(*newest), *changes + usize::from(is_new));
            if is_new && *changes > MOST_CHOICES {
                return Ok(Some(own));
            }
        }
        for (place, &(number, is_item)) in census.numbers.iter().enumerate() {
            let free = Column::of(heap, catalog, number).and_then(Column::free);
            let Some((_, spread)) = free.filter(|_| Some(number) != asked) else { continue };
            if catalog.source(spread) < self.oldest {
                continue;
            }
            let seen = self.variants.entry((scope, census.outline, place)).or_default();
            let variant = heap.word(number, 1);
            budget.spend(1 + seen.len() / 16)?;
            if seen.contains(&variant) {
                continue;
            }
            // Reading the items of a list multiplies its states, so that is put off for longer.
            let values = catalog.spread(spread).items.len();
            if seen.len() >= MOST_VARIANTS + if is_item { 2 * values } else { 0 } {
                let is_few = !is_item && values <= FEW_VALUES;
                let made = self.made.iter().filter(|(own, _)| *own == number && is_few);
                self.strict.extend(made.map(|(_, place)| place));
                return Ok(Some(number));
            }
            budget.hold(if seen.is_empty() { 96 } else { 8 })?;
            seen.push(variant);
        }
        Ok(None)
    }
}
