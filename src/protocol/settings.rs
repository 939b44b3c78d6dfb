//! What an engine keeps from one request to the next: changing it, and writing it down.

use foldhash::HashSet;
use serde_json::json;

use super::op::{SETTINGS, invalid};
use super::request::Request;
use super::responder::Responder;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::text::{excerpt, listed};
use crate::notation::ReadOptions;
use crate::notation::names::Names;
use crate::odds::OddsOptions;

impl Responder {
    /// Changes those of the limits that are given. Steps and memory also replace the budget of exact odds.
    pub(super) fn set_limits(
        &mut self,
        dice: Option<u64>,
        steps: Option<u64>,
        memory: Option<u64>,
    ) {
        let old = self.engine.limits();
        let limits =
            old.with_dice(dice.unwrap_or(old.dice())).with_steps(steps.unwrap_or(old.steps()));
        self.engine().set_limits(limits.with_memory(memory.unwrap_or(old.memory())));
        self.odds = steps.into_iter().fold(self.odds, OddsOptions::with_steps);
        self.odds = memory.into_iter().fold(self.odds, OddsOptions::with_memory);
    }

    /// Unsets what a request says to, and then sets the rest. If it is wrong, nothing changes.
    pub(super) fn configure(&mut self, request: &Request) -> Result<()> {
        let stream = request.stream.as_deref().map(str::parse).transpose();
        let stream = stream.map_err(|_| invalid("`stream` must be as it was saved"))?;
        let names: Vec<_> = SETTINGS.split(' ').collect();
        if let Some(name) = request.unset.iter().find(|name| !names.contains(&name.as_str())) {
            return Err(invalid(format!("`{}` is not a setting of an engine", excerpt(name)))
                .with_hint(format!("the settings are {}", listed(&names, "and"))));
        }
        request.unset.iter().for_each(|name| self.unset(name));
        let (dice, steps, memory) = (request.max_dice, request.max_steps, request.max_memory);
        if dice.or(steps).or(memory).is_some() {
            self.set_limits(dice, steps, memory);
        }
        self.timeout = request.timeout().or(self.timeout);
        self.next_seed = self.next_seed.filter(|_| request.seed.is_none() && stream.is_none());
        let engine = self.engine();
        request.seed.inspect(|&seed| engine.set_seed(seed));
        stream.inspect(|&state| engine.set_stream(state));
        *engine.reading() = request.reading(*engine.reading());
        let unbound: HashSet<&str> = request.meant.unbound.iter().map(String::as_str).collect();
        if !unbound.is_empty() {
            engine.unset_vars(|name, _| {
                let mut groups = name.match_indices('.').map(|(dot, _)| &name[..dot]);
                unbound.contains(name) || groups.any(|group| unbound.contains(group))
            });
        }
        for (name, (held, is_loaded)) in request.meant.given.iter().flat_map(|own| own.iter()) {
            engine.hold(name, held.clone(), *is_loaded);
        }
        Ok(())
    }

    fn unset(&mut self, name: &str) {
        let (engine, usual, odds) = (self.engine(), Limits::default(), OddsOptions::default());
        let limits = engine.limits();
        match name {
            "dialect" => engine.set_dialect(Default::default()),
            "comments" => engine.set_comments(false),
            "lenient" => engine.set_lenient(false),
            "markers" => engine.set_markers(false),
            "vars" => engine.unset_vars(|_, is_loaded| !is_loaded),
            "sheet" => engine.unset_vars(|_, is_loaded| is_loaded),
            "seed" | "stream" => engine.set_random(),
            "max_dice" => engine.set_limits(limits.with_dice(usual.dice())),
            "max_steps" => {
                engine.set_limits(limits.with_steps(usual.steps()));
                self.odds = self.odds.with_steps(odds.steps());
            }
            "max_memory" => {
                engine.set_limits(limits.with_memory(usual.memory()));
                self.odds = self.odds.with_memory(odds.memory());
            }
            _ => self.timeout = None,
        }
    }

    /// Requests that would give a new responder these settings and variables.
    pub fn settings(&mut self) -> Vec<String> {
        let ReadOptions { dialect, comments, lenient, markers } = *self.engine.reading();
        let (limits, odds) = (self.engine.limits(), OddsOptions::default());
        let settings = json!({
            "op": "configure",
            "dialect": dialect.name(),
            "comments": comments,
            "lenient": lenient,
            "markers": markers,
            "stream": self.stream().map(|state| state.to_string()),
            "timeout_ms": self.timeout.map(|timeout| timeout.as_millis() as u64),
            "max_dice": limits.dice(),
            "max_steps": (self.odds.steps() != odds.steps()).then_some(limits.steps()),
            "max_memory": (self.odds.memory() != odds.memory()).then_some(limits.memory()),
        });
        // One each, since together they might be too long for a field.
        let variable = |(name, is_loaded): (&str, bool)| {
            let text = self.engine.written(name);
            match is_loaded {
                true => json!({ "op": "configure", "sheet": format!("{name}: {text}") }),
                false => json!({ "op": "configure", "vars": { name: text } }),
            }
        };
        let variables = self.engine.all().into_iter().map(variable);
        [settings].into_iter().chain(variables).map(|request| request.to_string()).collect()
    }
}
