//! The rolls of recent texts. A bot sees the same few again and again.
//!
//! A text's roll is kept when the text comes for the second time, so that one which never comes again costs only its hash.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::Engine;
use crate::base::error::Result;
use crate::notation::Edit;
use crate::roll::Roll;
use crate::scheme::scope::Scopes;

/// The most rolls that are kept. As many more texts may have been seen once.
const ROLLS: usize = 256;
/// The bytes of the longest text, and of the largest code that macros have made of one.
const TEXT_BYTES: usize = 200;
const CODE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Recent {
    /// By the hash of a text and of how it was read.
    rolls: HashMap<u64, Option<Roll>>,
    /// Whether a program is one roll, by the same hash.
    #[cfg(feature = "serde")]
    singles: HashMap<u64, bool>,
    /// The definitions that they were all compiled with.
    scopes: Option<Scopes>,
}

impl Engine {
    #[inline]
    fn key(&mut self, text: &str, edits: &[Edit]) -> u64 {
        if !self.recent.scopes.as_ref().is_some_and(|scopes| scopes.same(&self.vm.scopes)) {
            self.recent = Recent { scopes: Some(self.vm.scopes.clone()), ..Recent::default() };
        }
        self.recent.rolls.hasher().hash_one((text, self.reading, edits))
    }

    /// Whether a text is one roll, and not a program with outputs or tables, or one that cannot be read.
    #[cfg(feature = "serde")]
    pub(crate) fn is_one_roll(&mut self, text: &str) -> bool {
        let Some(front_end) = crate::programs::of_dialect(self.dialect()) else { return true };
        let key = self.key(text, &[]);
        self.recent.singles.get(&key).copied().unwrap_or_else(|| {
            let text = crate::base::error::NamedText::new(None, text);
            let is_one = !front_end.is_self_contained()
                && (self.top_level(front_end, &text, false))
                    .is_ok_and(|own| !own.has_outputs() && !own.has_tables());
            if self.recent.singles.len() >= ROLLS {
                self.recent.singles.clear();
            }
            self.recent.singles.insert(key, is_one);
            is_one
        })
    }

    /// The roll of a text with some edits made, just as if it had been read anew.
    #[inline]
    pub(crate) fn read(&mut self, text: &str, edits: &[Edit]) -> Result<Roll> {
        let key = self.key(text, edits);
        let known = self.recent.rolls.get(&key);
        if let Some(Some(roll)) = known
            && self.is_current(roll)
            && roll.is_roll_of(text, self.context())
            && roll.edits() == edits
        {
            return Ok(roll.clone());
        }
        let is_known = known.is_some();
        let roll =
            Roll::new(text, self.context(), None).map_err(|error| self.suggest_command(error))?;
        let roll = roll.with_edits(edits)?;
        let rolls = &mut self.recent.rolls;
        if rolls.len() >= 2 * ROLLS {
            rolls.retain(|_, roll| roll.is_some());
            if rolls.len() > ROLLS {
                rolls.clear();
            }
        }
        // Macros can make much code of a short text, and only compiling tells.
        let is_small =
            || roll.compile(false, self.vm.options()).is_ok_and(|unit| unit.bytes() <= CODE_BYTES);
        rolls.insert(
            key,
            (is_known && text.len() <= TEXT_BYTES && is_small()).then(|| roll.clone()),
        );
        Ok(roll)
    }
}
