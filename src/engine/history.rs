//! The history of what an engine has loaded, from which it can be built again or exported.

use std::sync::Arc;

use super::Engine;
use crate::base::error::{Error, Result};
use crate::base::limits::FILE_BYTES;
use crate::emit::{Export, Script};
use crate::programs::outputs::Mentions;
use crate::scheme::ir::Ir;
use crate::scheme::runtime::HostFunction;

const WARNINGS: usize = 10;

/// All that it takes to build an engine's definitions again.
#[derive(Clone, Default)]
pub(super) struct History {
    scripts: Arc<Vec<Script>>,
    /// Each function, and how many scripts came before it.
    functions: Arc<Vec<(usize, Arc<HostFunction>)>>,
    /// The size of the scripts, those included that there was no room to keep.
    bytes: usize,
    pub mentions: Mentions,
    /// The warnings about the first few scripts that drew dice as they were loaded.
    warnings: Vec<Error>,
}

impl History {
    pub fn add_warning(&mut self, warning: Option<Error>) {
        let is_new = |new: &Error| self.warnings.iter().all(|old| old.message() != new.message());
        let warning = warning.filter(|new| self.warnings.len() < WARNINGS && is_new(new));
        self.warnings.extend(warning);
    }

    /// Adds a script that has run, and that came to this code.
    pub fn add(&mut self, script: Script, code: &Ir) {
        self.mentions.add(code);
        self.bytes = self.bytes.saturating_add(script.size());
        if self.bytes <= FILE_BYTES {
            Arc::make_mut(&mut self.scripts).push(script);
        }
    }

    pub fn add_function(&mut self, function: Arc<HostFunction>) {
        let (functions, place) = (Arc::make_mut(&mut self.functions), self.scripts.len());
        functions.retain(|(own_place, own)| *own_place != place || own.name != function.name);
        functions.push((place, function));
    }

    fn scripts(&self) -> Result<Arc<Vec<Script>>> {
        if self.bytes > FILE_BYTES {
            return Err(Error::limit(
                "over the limit of 16 MiB for the text of the scripts that an engine keeps",
            ));
        }
        Ok(self.scripts.clone())
    }
}

impl Engine {
    /// Puts new text in the place of the script of this name, or after the others if there is none.
    ///
    /// Every script runs again, so what they had stored starts afresh. A [`Roll`](crate::Roll) that was
    /// compiled before gets the new macros. If any script fails, nothing changes.
    pub fn replace(&mut self, name: &str, source: &str) -> Result<()> {
        let old = self.history.scripts()?;
        let mut new = Some(Script::text(Some(name), source));
        let kept =
            |own: &Script| if own.name() == Some(name) { new.take() } else { Some(own.clone()) };
        let mut scripts: Vec<_> = old.iter().map(kept).collect();
        scripts.push(new);
        self.rebuild(&scripts)
    }

    /// Builds the definitions from nothing, with these scripts in the places of those in the history.
    fn rebuild(&mut self, scripts: &[Option<Script>]) -> Result<()> {
        let (mut new, edition) = (Engine::new(), super::sheet::new_stamp());
        new.set_limits(self.limits());
        new.vm.set_variables(&self.vm.rt.variables);
        new.vm.scopes.get_mut(0).edition = edition;
        new.vm.rt.interrupt = self.interrupt();
        self.swap_surroundings(&mut new);
        let mut functions = self.history.functions.iter().peekable();
        let loaded = scripts.iter().chain([&None]).enumerate().try_for_each(|(place, script)| {
            while let Some((_, function)) = functions.next_if(|(before, _)| *before <= place) {
                new.define_function(function.clone());
            }
            script.iter().try_for_each(|script| new.load_script(script.clone()).map(drop))
        });
        if loaded.is_ok() {
            self.sheet.set_edition(edition);
            (self.vm, self.history, self.outputs, self.hands) =
                (new.vm, new.history, new.outputs, new.hands);
        } else {
            self.swap_surroundings(&mut new);
        }
        loaded
    }

    /// Does work that must not take a server down. After a panic the engine is built again from its scripts.
    #[cfg(feature = "serde")]
    pub(crate) fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut Engine) -> T,
    ) -> std::thread::Result<T> {
        let scopes = self.vm.scopes.clone();
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(self))).inspect_err(|_| {
            (self.shares_budget, self.outputs.named) = (false, None);
            let all =
                |scripts: Arc<Vec<Script>>| scripts.iter().cloned().map(Some).collect::<Vec<_>>();
            if self.history.scripts().and_then(|scripts| self.rebuild(&all(scripts))).is_err() {
                self.vm.scopes = scopes;
            }
        })
    }

    /// The warnings that odds need, about scripts which drew dice as they were loaded.
    #[cfg(feature = "report")]
    pub(crate) fn load_warnings(&self) -> &[Error] {
        &self.history.warnings
    }

    /// An export that has this engine's scripts and variables.
    pub fn export(&self) -> Export {
        let variables = self.all_held().into_iter();
        let variables = variables.filter_map(|(name, held)| Some((name, held.value()?.clone())));
        Export::of_engine(self.history.scripts(), variables.collect())
    }
}
