//! What an engine has loaded: replacing a script, copying the engine, and exporting from it.

use std::sync::Arc;

use super::Engine;
use crate::base::error::{Error, Result};
use crate::base::limits::{FILE_BYTES, Interrupt, size};
use crate::base::text::nearest;
use crate::dice::supply::Supply;
use crate::emit::{Export, Script};
use crate::scheme::runtime::{Console, HostFunction};
use crate::scheme::value::Value;

/// All that it takes to build an engine's definitions again.
#[derive(Clone, Default)]
pub(super) struct History {
    scripts: Arc<Vec<Script>>,
    /// Each function, and how many scripts came before it.
    functions: Arc<Vec<(usize, Arc<HostFunction>)>>,
    /// The size of the scripts, those included that there was no room to keep.
    bytes: usize,
}

impl History {
    pub fn add(&mut self, script: Script) {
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
            return Err(Error::limit(format!(
                "over the limit of {} for the text of the scripts that an engine keeps",
                size(FILE_BYTES as u64)
            )));
        }
        Ok(self.scripts.clone())
    }
}

impl Engine {
    /// A copy with the same definitions, variables and settings, in which a request can leave no trace.
    /// It has unseeded dice, no deadline and an [`Interrupt`] of its own, and keeps what scripts print.
    pub fn fork(&self) -> Engine {
        let mut vm = self.vm.fork();
        (vm.rt.interrupt, vm.rt.console, vm.rt.borrowed) =
            (Interrupt::default(), Console::Buffer(String::new()), 0);
        let (sheet, history, outputs) =
            (self.sheet.clone(), self.history.clone(), self.outputs.clone());
        Engine { reading: self.reading, sheet, history, outputs, ..Engine::with(vm) }
    }

    /// Makes the engine what it would be if this text had been loaded in place of the script of this name, or after the
    /// others if there is none. Every script runs again, so what they had stored starts afresh. A [`Roll`](crate::Roll)
    /// from before gets the new macros. If any script fails, nothing changes.
    pub fn replace(&mut self, name: &str, source: &str) -> Result<()> {
        let old = self.history.scripts()?;
        let mut new = Some(Script::text(Some(name), source));
        let mut scripts: Vec<Option<Script>> = old
            .iter()
            .map(
                |script| {
                    if script.name() == Some(name) { new.take() } else { Some(script.clone()) }
                },
            )
            .collect();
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
        new.swap_supply(self.swap_supply(Supply::Unseeded));
        std::mem::swap(&mut new.vm.rt.console, &mut self.vm.rt.console);
        std::mem::swap(&mut new.hands, &mut self.hands);
        let mut functions = self.history.functions.iter().peekable();
        let loaded = scripts.iter().chain([&None]).enumerate().try_for_each(|(place, script)| {
            while let Some((_, function)) = functions.next_if(|(before, _)| *before <= place) {
                new.define_function(function.clone());
            }
            script.iter().try_for_each(|script| new.load_script(script.clone(), false).map(drop))
        });
        if loaded.is_ok() {
            self.sheet.set_edition(edition);
            (self.history, self.outputs) = (new.history.clone(), new.outputs.clone());
            std::mem::swap(&mut self.vm, &mut new.vm);
        } else {
            self.swap_supply(new.swap_supply(Supply::Unseeded));
            std::mem::swap(&mut new.vm.rt.console, &mut self.vm.rt.console);
        }
        self.hands = new.hands;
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
            (self.shares_budget, self.outputs.loading) = (false, None);
            let scripts = self
                .history
                .scripts()
                .map(|scripts| scripts.iter().cloned().map(Some).collect::<Vec<_>>());
            if scripts.and_then(|scripts| self.rebuild(&scripts)).is_err() {
                self.vm.scopes = scopes;
            }
        })
    }

    /// An export that has this engine's scripts and variables.
    pub fn export(&self) -> Export {
        let variables = self.vm.rt.variables.iter();
        variables.fold(Export::with_scripts(self.history.scripts()), |export, (name, value)| {
            export.var(name, Value::of(value.clone()))
        })
    }

    /// Says why a script cannot see a variable, if that holds dice text.
    pub(super) fn explain_text(&self, error: Error) -> Error {
        let Some(name) = error.unbound_name().filter(|name| self.sheet.stored(name).is_some())
        else {
            return error;
        };
        let message = format!("`{name}` holds dice text, which a script or program cannot use");
        let hint = "give it a number and build the dice from that, or define them in the script";
        error.with_message(message).without_remedies().with_hint(hint)
    }

    /// Gives the error for an undefined name the nearest defined one as a hint.
    pub(super) fn suggest_name(&self, error: Error) -> Error {
        let error = self.explain_text(error);
        let Some(name) = error
            .unbound_name()
            .filter(|name| error.hint().is_none() && (3..64).contains(&name.len()))
        else {
            return error;
        };
        // In dice text a name has no parenthesis before it and no hyphen in it, and the standard ones are out of reach.
        let in_scheme = error.span().zip(error.text()).is_none_or(|(span, text)| {
            text.trim_start().starts_with(['(', ';'])
                || text.get(span).is_some_and(|own| own.starts_with('('))
        });
        let own = self.vm.scopes.get(0).names.keys().map(|name| &**name);
        let given = self.vm.rt.variables.iter().map(|(name, _)| name).chain(self.sheet.names());
        let standard = self.vm.language.names().filter(|_| in_scheme);
        let spelt = |name: &str| if in_scheme { name.to_owned() } else { name.replace('-', "_") };
        let known = own
            .chain(given)
            .take(10_000)
            .chain(standard.map(|name| name as &str))
            .filter(|own| own.len() < 80 && !own.contains(['\0', '%']));
        let is_writable = |own: &String| {
            in_scheme || own.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
        };
        let known: Vec<String> = known.map(spelt).collect();
        // A name such as `glitch?` cannot be written in dice text, so the hint then lists those that can.
        let nearest = nearest(&spelt(name), known.iter().filter(|own| is_writable(own)).cloned())
            .or_else(|| {
                let is_own = |own: &&str| own.len() < 80 && !own.contains(['\0', '%']);
                let usable = self
                    .vm
                    .scopes
                    .get(0)
                    .names
                    .keys()
                    .map(|name| &**name)
                    .filter(is_own)
                    .map(spelt)
                    .filter(is_writable);
                let mut usable: Vec<_> = usable.take(13).collect();
                usable.sort();
                let is_out_of_reach = nearest(&spelt(name), known.into_iter()).is_some();
                (is_out_of_reach && (1..13).contains(&usable.len()))
                    .then(|| format!("dice text can use {}", usable.join(", ")))
            });
        match nearest {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }
}
