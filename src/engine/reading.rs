//! How an engine reads text: its dialect, its variables, and compiling.

use std::sync::Arc;

use super::Engine;
use super::sheet::{Held, Sheet};
use crate::base::error::{Error, Result};
use crate::notation::names::{Names, Written};
use crate::notation::{Dialect, ReadOptions};
use crate::number::Number;
use crate::roll::{Context, Roll};
use crate::scheme::value::Value;
use crate::scheme::variables::{Need, Variables};

/// All that decides how an engine reads text, to be put back after a request has changed it.
#[derive(Clone)]
pub(crate) struct Settings {
    reading: ReadOptions,
    variables: Variables,
    sheet: Sheet,
}

impl Engine {
    /// Chooses the dialect of the text that is compiled from now on.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.reading.dialect = dialect;
    }

    /// The dialect that text is read in.
    pub fn dialect(&self) -> Dialect {
        self.reading.dialect
    }

    /// Whether words after a roll are its comment. Off at first; `# comment` always works.
    pub fn set_comments(&mut self, comments: bool) {
        self.reading.comments = comments;
    }

    /// Whether a bad roll is a warning and 0, as in the Isometry engine. Off at first. Limits are never forgiven.
    pub fn set_lenient(&mut self, lenient: bool) {
        self.reading.lenient = lenient;
    }

    /// Whether the `isometry` dialect has the `$key` and `@key` of that engine's later manual. Off at first.
    pub fn set_markers(&mut self, markers: bool) {
        self.reading.markers = markers;
    }

    /// Binds a variable to a value, or to dice text if that is a string.
    #[cfg(feature = "report")]
    pub(crate) fn bind(&mut self, name: &str, value: &Value) {
        self.hold(name, Held::of(value.clone()), false);
    }

    /// Binds a variable, which may be a line of a sheet.
    pub(crate) fn hold(&mut self, name: &str, held: Held, is_loaded: bool) {
        match held {
            Held::Text(text) => {
                self.vm.rt.variables.unset(name);
                self.sheet.set(name, text);
            }
            Held::Value(value, spelling) => {
                self.set_var(name, value);
                spelling.into_iter().for_each(|spelling| self.sheet.set_spelling(name, spelling));
            }
        }
        if is_loaded {
            self.sheet.set_loaded(name);
        }
    }

    /// What a name holds, if it is bound or lent.
    #[inline]
    pub(super) fn held(&self, name: &str, need: Need) -> Option<Held> {
        let variables = &self.vm.rt.variables;
        match self.loan.as_ref().filter(|_| variables.is_lent(name)) {
            Some(loan) => loan.find(name, need, variables),
            None => self.sheet.held(name, variables.get(name)),
        }
    }

    /// Each variable that is bound or lent, or that a function has given.
    pub(crate) fn all_held(&self) -> Vec<(String, Held)> {
        let held = |(name, _): (&str, _)| Some((name.to_owned(), self.held(name, Need::Any)?));
        let asked = self.loan.as_ref().into_iter().flat_map(|loan| loan.found.all());
        asked.chain(self.all().into_iter().filter_map(held)).collect()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn reading(&mut self) -> &mut ReadOptions {
        &mut self.reading
    }

    pub(crate) fn settings(&self) -> Settings {
        let (variables, sheet) = (self.vm.rt.variables.clone(), self.sheet.clone());
        Settings { reading: self.reading, variables, sheet }
    }

    pub(crate) fn set_settings(&mut self, Settings { reading, variables, sheet }: Settings) {
        self.vm.assigned.append(&mut self.outputs.assigned);
        self.vm.set_variables(&variables);
        let edition = self.sheet.edition();
        (self.reading, self.sheet) = (reading, sheet);
        self.sheet.set_edition(edition);
    }

    /// Binds a variable for dice text, and for scripts that do not define the name themselves.
    pub fn set_var(&mut self, name: &str, value: impl Into<Value>) {
        self.vm.assigned.append(&mut self.outputs.assigned);
        self.sheet.forget(name);
        self.vm.rt.variables.set(name, value.into().datum());
    }

    /// Binds a variable to dice text. In most dialects that is a named roll, as if in parentheses and
    /// rolled anew at each mention. In `roll20` and `foundry` it is spliced in before parsing.
    /// Text that is a number, `true` or `false` binds that value. Nothing is read until a roll uses the name.
    ///
    /// ```
    /// let mut engine = lambdice::Engine::new();
    /// engine.set_text("weapon", "1d8+2");
    /// engine.set_text("stats.dex", "3");
    /// engine.set_faces([5]);
    /// assert_eq!(engine.roll("weapon + stats.dex")?.to_string(), "weapon (1d8 (5) + 2) + stats.dex (3) = 10");
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn set_text(&mut self, name: &str, text: &str) {
        self.hold(name, Held::read(text), false);
    }

    /// Asks a callback for the text of each variable that is not bound, before [`on_var`](Engine::on_var) is asked.
    pub fn on_text(&mut self, resolve: impl Fn(&str) -> Option<String> + Send + Sync + 'static) {
        self.sheet.set_resolver(Arc::new(resolve));
    }

    /// Binds the name of each line of a roll file to its [text](Engine::set_text).
    /// If a line has no name, or repeats one, nothing is bound. `name` is for error messages.
    pub fn load_sheet(&mut self, name: &str, text: &str) -> Result<()> {
        for (name, text) in super::sheet::entries(name, text)? {
            self.hold(name, Held::read(text), true);
        }
        Ok(())
    }

    /// What [`set_var`](Engine::set_var) bound a name to.
    pub fn var(&self, name: &str) -> Option<Value> {
        self.vm.rt.variables.get(name).cloned().map(Value::of)
    }

    /// The number that a variable holds, if it holds one.
    pub(crate) fn number(&self, name: &str) -> Option<Number> {
        Value::number(&Names::value(self, name).filter(|own| own.is_number)?.text).ok()?.as_number()
    }

    /// Forgets a variable, whether it is bound to a value or to text.
    pub fn unset_var(&mut self, name: &str) {
        self.vm.assigned.append(&mut self.outputs.assigned);
        self.sheet.forget(name);
        self.vm.rt.variables.unset(name);
        self.sweep_slots();
    }

    /// Forgets the variables that pass a test of their name and of whether they are from a sheet.
    #[cfg(feature = "serde")]
    pub(crate) fn unset_vars(&mut self, test: impl Fn(&str, bool) -> bool) {
        let names = self.all().into_iter().filter(|&(name, is_loaded)| test(name, is_loaded));
        let names: Vec<String> = names.map(|(name, _)| name.into()).collect();
        names.iter().for_each(|name| self.unset_var(name));
    }

    /// The text that would bind a variable to what it holds.
    #[cfg(feature = "serde")]
    pub(crate) fn written(&self, name: &str) -> String {
        self.held(name, Need::Any).map(|held| held.written()).unwrap_or_default()
    }

    /// Gives up the slots of names that have no value, once they are many.
    pub(super) fn sweep_slots(&mut self) {
        if self.vm.rt.variables.is_littered() {
            self.vm.set_variables(&self.vm.rt.variables.clone());
        }
    }

    /// Forgets every variable that has been bound, to a value or to text.
    pub fn clear_vars(&mut self) {
        self.lend(None);
        self.sheet.clear();
        self.vm.clear_variables();
    }

    /// Asks a callback for each variable that is not bound. During odds or a simulation its answers must not change.
    pub fn on_var(&mut self, resolve: impl Fn(&str) -> Option<Value> + Send + Sync + 'static) {
        self.vm.rt.variables.resolver =
            Some(Arc::new(move |name| resolve(name).map(|value| value.datum())));
    }

    /// Whether a script has given a name a meaning.
    pub(crate) fn defines(&self, name: &str) -> bool {
        let names = &self.vm.scopes.get(0).names;
        [name, &name.replace('_', "-")].iter().any(|name| names.contains_key(*name))
    }

    /// Compiles text in the engine's dialect. What a roll in [`Dialect::Scheme`] defines is its own.
    pub fn compile(&mut self, text: &str) -> Result<Roll> {
        self.vm.rt.interrupt.clear();
        let roll = self.read(text, &[])?;
        roll.compile(false, self.vm.options()).map_err(|error| self.explain(&roll, error))?;
        Ok(roll)
    }

    /// The orders of words that hold for a roll, latest first.
    #[cfg(feature = "report")]
    pub(crate) fn orders(&self, roll: &Roll) -> crate::language::declarations::Orders {
        let declared = roll.private_scopes().unwrap_or(&self.vm.scopes).declared();
        declared.map(crate::language::declarations::Declarations::orders).unwrap_or_default()
    }

    pub(crate) fn context(&self) -> Context<'_> {
        let (scopes, options) = (&self.vm.scopes, self.vm.options());
        Context { reading: self.reading, scopes, options, names: self }
    }

    /// Whether a roll was surely read with the texts that the variables hold now.
    #[inline(always)]
    pub(super) fn is_current(&self, roll: &Roll) -> bool {
        roll.stamp() == self.sheet.stamp || self.still_holds(roll)
    }

    #[inline(never)]
    fn still_holds(&self, roll: &Roll) -> bool {
        // A callback is not asked twice.
        let asks = self.sheet.is_open() || self.vm.rt.variables.resolver.is_some();
        !asks && roll.holds(self, &self.vm.scopes)
    }

    /// A roll as it reads with the variables as they are now.
    #[inline(never)]
    pub(crate) fn current(&self, roll: &Roll) -> Result<Roll> {
        let renewed = roll.for_scripts(self.context())?;
        let roll = renewed.as_ref().unwrap_or(roll);
        Ok(roll.read_again(self, self.vm.options())?.unwrap_or_else(|| roll.clone()))
    }

    #[cold]
    pub(crate) fn explain(&self, roll: &Roll, error: Error) -> Error {
        self.suggest_command(
            self.suggest_name_or_value(roll.explain(self.explain_standard_name(error), self)),
        )
    }
}

impl Names for Engine {
    fn has_texts(&self) -> bool {
        self.sheet.has_texts()
    }

    fn stamp(&self) -> Option<u64> {
        (!self.sheet.is_open() && self.loan.is_none()).then_some(self.sheet.stamp)
    }

    fn text(&self, name: &str) -> Option<Arc<str>> {
        match self.held(name, Need::Variable) {
            Some(Held::Text(text)) => Some(text),
            Some(Held::Value(..)) => None,
            None => self.sheet.ask(name),
        }
    }

    fn value(&self, name: &str) -> Option<Written> {
        let asked = || self.vm.rt.variables.resolver.as_ref()?(name);
        let held = self.held(name, Need::Variable).filter(|held| held.value().is_some());
        let held = held.or_else(|| Some(Held::Value(Value::of(asked()?), None)))?;
        Some(Written { is_number: held.value()?.as_f64().is_some(), text: held.written() })
    }

    fn knows(&self, name: &str) -> bool {
        self.held(name, Need::Any).is_some() || self.defines(name)
    }

    fn all(&self) -> Vec<(&str, bool)> {
        let own = self.vm.rt.variables.iter().map(|(name, _)| name).chain(self.sheet.names());
        let own = own.map(|name| (name, self.sheet.is_loaded(name)));
        let lent = self.loan.as_ref().into_iter().flat_map(|loan| loan.names());
        let mut seen = foldhash::HashSet::default();
        lent.chain(own).filter(|(name, _)| seen.insert(*name)).collect()
    }
}
