//! The rolls of recent texts. A bot sees the same few again and again.
//!
//! A text's roll is kept when the text comes for the second time, so that one which never comes again costs only its hash.

use std::hash::BuildHasher;

use foldhash::HashMap;

use super::Engine;
use crate::base::error::Result;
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
    /// The definitions that they were all compiled with.
    scopes: Option<Scopes>,
}

impl Engine {
    /// The roll of a text, just as if it had been read anew.
    pub(super) fn read(&mut self, text: &str) -> Result<Roll> {
        let Recent { rolls, scopes } = &mut self.recent;
        if !scopes.as_ref().is_some_and(|scopes| scopes.same(&self.vm.scopes)) {
            rolls.clear();
            *scopes = Some(self.vm.scopes.clone());
        }
        let key = rolls.hasher().hash_one((text, self.reading));
        let known = self.recent.rolls.get(&key);
        if let Some(Some(roll)) = known
            && roll.is_roll_of(text, self.context())
            && self.is_current(roll)
        {
            return Ok(roll.clone());
        }
        let is_known = known.is_some();
        let roll =
            Roll::new(text, self.context(), None).map_err(|error| self.suggest_command(error))?;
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
