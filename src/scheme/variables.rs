//! The values that the embedding program gives to names.
//!
//! Each name that has been bound has a slot, which code finds once and then reads directly. During a loan the slots
//! start empty. Once a run has read more than a few variables, each slot is filled when its name is next read.

use std::sync::Arc;

use foldhash::HashMap;

use super::syntax::Syntax;
use super::word::Word;
use crate::number::Number;

pub(crate) type Resolver = Arc<dyn Fn(&str) -> Option<Syntax> + Send + Sync>;

/// The variables of one call.
pub(crate) trait Lender: Send + Sync {
    /// The value of a name, given what is `bound` otherwise.
    fn value(&self, name: &str, need: Need, bound: &Variables) -> Option<Syntax>;
}

/// Why a name is looked up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// It stands where a variable does.
    Variable,
    /// It may well be something else, so a function that answers for any name is not asked.
    Any,
}

/// What an instruction has in place of a slot until it has found one.
pub(super) const NO_SLOT: u32 = u32::MAX;
/// The most slots that are kept for names without a value, and the longest such name.
const SPARE: usize = 256;
/// Filling a slot pays only if the name is read again.
const FEW_READS: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Variables {
    slots: HashMap<Box<str>, u32>,
    values: Vec<Option<Syntax>>,
    /// The values that are small integers, and so need no heap. It may stop short of the last slots.
    words: Vec<Word>,
    /// How many slots have been left without a value, by loans and by unbinding.
    spare: usize,
    lent: Option<Lent>,
    /// Asked about the names that are not bound.
    pub resolver: Option<Resolver>,
}

#[derive(Clone)]
struct Lent {
    lender: Arc<dyn Lender>,
    /// The names that have been bound since, about which the lender has no say.
    rebound: Vec<Box<str>>,
    own_words: Vec<Word>,
    reads: usize,
}

fn small(value: &Syntax) -> Option<Word> {
    if let Some(&Number::Int(n)) = value.number() { Word::try_int(n) } else { None }
}

fn put(words: &mut Vec<Word>, slot: usize, word: Option<Word>) {
    if words.len() <= slot {
        words.resize(slot + 1, Word::UNBOUND);
    }
    words[slot] = word.unwrap_or(Word::UNBOUND);
}

impl Variables {
    pub fn set(&mut self, name: &str, value: Syntax) {
        let slot = self.slot(name).map_or_else(|| self.add_slot(name), |slot| slot as usize);
        self.put_word(slot, small(&value));
        self.values[slot] = Some(value);
        self.rebind(name);
    }

    fn add_slot(&mut self, name: &str) -> usize {
        self.slots.insert(name.into(), self.values.len() as u32);
        self.values.push(None);
        self.values.len() - 1
    }

    #[inline]
    fn put_word(&mut self, slot: usize, word: Option<Word>) {
        put(&mut self.words, slot, word);
        if let Some(lent) = &mut self.lent {
            put(&mut lent.own_words, slot, word);
        }
    }

    #[inline]
    fn rebind(&mut self, name: &str) {
        if self.is_lent(name) {
            self.lent.iter_mut().for_each(|lent| lent.rebound.push(name.into()));
        }
    }

    /// Has a lender answer for every name, until the next call of this.
    pub fn lend(&mut self, lender: Option<Arc<dyn Lender>>) {
        if let Some(lent) = self.lent.take() {
            self.words = lent.own_words;
        }
        self.lent = lender.map(|lender| {
            let own_words = std::mem::take(&mut self.words);
            Lent { lender, rebound: Vec::new(), own_words, reads: 0 }
        });
    }

    /// Has the lender be asked afresh about each name.
    pub fn empty_lent_slots(&mut self) {
        self.lent.iter().for_each(|_| self.words.clear());
    }

    /// Whether there is a lender who answers for this name.
    #[inline]
    pub fn is_lent(&self, name: &str) -> bool {
        self.lent.as_ref().is_some_and(|lent| lent.rebound.iter().all(|own| **own != *name))
    }

    /// What a name means to code that is running.
    #[inline]
    pub(super) fn read(&mut self, name: &str, need: Need) -> Option<Syntax> {
        let value = match self.lent.as_ref().filter(|_| self.is_lent(name)) {
            Some(lent) => lent.lender.value(name, need, self),
            None => self.get(name).cloned(),
        };
        self.lent.iter_mut().for_each(|lent| lent.reads += 1);
        if self.lent.as_ref().is_some_and(|lent| lent.reads > FEW_READS)
            && let Some(word) = value.as_ref().and_then(small)
            && name.len() <= SPARE
        {
            let slot = self.slot(name).map(|slot| slot as usize).unwrap_or_else(|| {
                self.spare += 1;
                self.add_slot(name)
            });
            put(&mut self.words, slot, Some(word));
        }
        value.or_else(|| self.resolver.as_ref()?(name))
    }

    /// About how many bytes a copy takes.
    #[cfg(feature = "serde")]
    pub fn bytes(&self) -> usize {
        self.values.len() * (size_of::<Option<Syntax>>() + 64)
    }

    /// Whether most of the slots are of no more use.
    pub fn is_littered(&self) -> bool {
        self.spare > SPARE.max(self.values.len() / 2)
    }

    /// Takes the values, the callback and the loan of others, whose slots may differ. It has just been cleared.
    pub(super) fn copy(&mut self, others: &Variables) {
        others.iter().for_each(|(name, value)| self.set(name, value.clone()));
        self.resolver.clone_from(&others.resolver);
        self.lend(others.lent.as_ref().map(|lent| lent.lender.clone()));
        for name in others.lent.iter().flat_map(|lent| &lent.rebound) {
            self.rebind(name);
        }
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<&Syntax> {
        self.values[self.slot(name)? as usize].as_ref()
    }

    pub fn unset(&mut self, name: &str) {
        if let Some(slot) = self.slot(name) {
            self.spare += usize::from(self.values[slot as usize].take().is_some());
            self.put_word(slot as usize, None);
        }
        self.rebind(name);
    }

    /// The names that are bound, and their values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Syntax)> {
        let bound = |&slot: &u32| self.values[slot as usize].as_ref();
        self.slots.iter().filter_map(move |(name, slot)| Some((&**name, bound(slot)?)))
    }

    /// Unbinds every name, and ends any loan. Says whether there were so many that their slots are gone too.
    pub(super) fn clear(&mut self) -> bool {
        self.lend(None);
        let crowded = self.values.len() > SPARE || self.slots.keys().any(|name| name.len() > SPARE);
        if crowded {
            *self = Variables { resolver: self.resolver.take(), ..Variables::default() };
        }
        self.spare = 0;
        self.values.fill(None);
        self.words.fill(Word::UNBOUND);
        crowded
    }

    #[inline]
    fn slot(&self, name: &str) -> Option<u32> {
        self.slots.get(name).copied()
    }

    /// The slot of a name, if a small integer is in it.
    #[inline]
    pub(super) fn small_slot(&self, name: &str) -> Option<u32> {
        self.words.first().and_then(|_| self.slot(name)).filter(|&slot| self.small(slot).is_some())
    }

    /// The value in a slot, if it is a small integer.
    #[inline(always)]
    pub(super) fn small(&self, slot: u32) -> Option<Word> {
        self.words.get(slot as usize).copied().filter(|&word| word != Word::UNBOUND)
    }
}
