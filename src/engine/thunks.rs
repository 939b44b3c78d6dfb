//! Keeping the thunk of each output that a script names, until it is rolled or solved.

use crate::base::error::{Error, Result};
use crate::dice::inquiry::Inquiry;
use crate::language::drive::Machine;
use crate::scheme::ir::Key;
use crate::scheme::value::Value;
use crate::scheme::word::Word;

const MOST_OUTPUTS: usize = 10_000;

/// The name of an output, and its expression.
pub(super) type Named = (Option<String>, String);

/// The outputs of the last script that had any.
#[derive(Clone, Default)]
pub(super) struct Thunks {
    /// While a script's top level runs: its outputs so far.
    pub named: Option<Vec<Named>>,
    /// The variables that hold their thunks.
    pub keys: Vec<Key>,
    /// The host's variables that their script assigned to. The outputs see those values until the host binds anew.
    pub assigned: Vec<Key>,
}

impl Thunks {
    /// Keeps an output, if that is what a top level asks for. `%rest-of-script` asks with only a thunk, which
    /// is kept only if the script has named no output, and is told whether it was.
    pub fn serve(
        &mut self,
        vm: &mut Machine,
        inquiry: &Inquiry,
        about: Word,
    ) -> Result<Option<Word>> {
        let (Inquiry::Output, Some(named)) = (inquiry, &mut self.named) else { return Ok(None) };
        let mut rest = about;
        let next = || vm.rt.heap.pair(rest).map(|(item, others)| (item, rest = others).0);
        let parts: Vec<Word> = std::iter::from_fn(next).collect();
        let (name, text, thunk, answer) = match parts[..] {
            [name, text, thunk] => {
                let (name, text) =
                    (Value::export(&mut vm.rt, name)?, Value::export(&mut vm.rt, text)?);
                vm.rt.afford(16 * (name.size() + text.size()))?;
                let name = name.as_str().map_or_else(|| name.to_string(), str::to_owned);
                (Some(name), text.to_string(), thunk, Word::UNSPECIFIED)
            }
            [thunk] if named.is_empty() => (None, String::new(), thunk, Word::TRUE),
            _ => return Ok(Some(Word::FALSE)),
        };
        if named.is_empty() {
            self.keys.drain(..).for_each(|key| vm.set_global(&key, Word::UNBOUND));
        }
        if named.len() == MOST_OUTPUTS {
            return Err(Error::limit("over the limit of 10,000 outputs in one script"));
        }
        let key = Key::from(format!("output:{}", super::sheet::new_stamp()));
        vm.set_global(&key, thunk);
        self.keys.push(key);
        named.push((name, text));
        Ok(Some(answer))
    }

    /// Frees the thunks of all but these outputs.
    #[cfg(feature = "report")]
    pub fn keep_only(&self, kept: std::ops::Range<usize>, vm: &mut Machine) {
        let others = self.keys.iter().enumerate().filter(|(at, _)| !kept.contains(at));
        others.for_each(|(_, key)| vm.set_global(key, Word::UNBOUND));
    }
}
