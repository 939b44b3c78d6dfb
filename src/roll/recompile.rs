//! One roll from another: edited, or read again because a variable or a script has changed.

use std::sync::Arc;

use super::errors::place;
use super::{Body, Context, Inner, Roll};
use crate::base::error::{Error, ErrorKind, Result};
use crate::language::language;
use crate::notation::ast::{Ast, Kind, Node};
use crate::notation::names::{Answering, Assumed, Names, Written};
use crate::notation::{CriticalRule, Edit};
use crate::scheme::expand::Options;
use crate::scheme::scope::Scopes;

impl Roll {
    /// While an engine's texts have this stamp, the roll need not be [read again](Roll::read_again).
    #[inline]
    pub(crate) fn stamp(&self) -> u64 {
        self.0.stamp
    }

    /// Whether it would be read and compiled just as it was, with these variables and these scripts.
    pub(crate) fn holds(&self, names: &dyn Names, scopes: &Scopes) -> bool {
        self.has_macros_of(scopes) && self.reads_the_same(names)
    }

    /// Whether reading this text anew would give this roll, provided that it [holds](Roll::holds).
    pub(crate) fn is_roll_of(&self, text: &str, context: Context<'_>) -> bool {
        // In Roll20, a name that has lost its value may now find one in another case.
        let any_case = |ast: &&Ast| ast.rules().references.as_ref().is_some_and(|own| own.any_case);
        let is_known =
            |node: &Node| !matches!(&node.kind, Kind::Variable(name) if !context.names.knows(name));
        self.text() == text
            && self.0.reading == context.reading
            && !self.0.inputs.as_ref().is_some_and(|inputs| inputs.saw_all_names)
            && self.ast().filter(any_case).is_none_or(|ast| ast.nodes.iter().all(is_known))
    }

    fn has_macros_of(&self, scopes: &Scopes) -> bool {
        let edition = scopes.get(0).edition;
        edition == 0 || edition == self.0.scopes.get(0).edition
    }

    fn reads_the_same(&self, names: &dyn Names) -> bool {
        self.ast().is_none_or(|ast| match &self.0.inputs {
            Some(inputs) => inputs.is_fixed || inputs.assumed.holds(ast, names),
            None => Assumed::default().holds(ast, names),
        })
    }

    /// The roll as it reads with these variables, if that is not as it was read.
    pub(crate) fn read_again(
        &self,
        names: &dyn Names,
        options: Options<'_>,
    ) -> Result<Option<Roll>> {
        if self.reads_the_same(names) {
            return Ok(None);
        }
        if self.is_rewritten() {
            let message =
                "this roll was rewritten when its variables held other dice or other text";
            return Err(Error::value(message).with_hint(
                "compile it with the variables that it is to have, and then rewrite it",
            ));
        }
        let context = Context { reading: self.0.reading, scopes: &self.0.scopes, options, names };
        let roll = Roll::new(self.text(), context, self.0.origin.clone())?;
        let mut edits = self.0.inputs.iter().flat_map(|inputs| &inputs.edits);
        edits.try_fold(roll, |roll, edit| roll.with_tree_edited(edit)).map(Some)
    }

    /// The roll, read again with a number as the answer to each query. Otherwise an export would have
    /// defaults such as `1d4+1` spliced into its text, and could not be given other answers.
    pub(crate) fn answered(&self, answer: impl Fn(&str) -> Option<String>) -> Result<Roll> {
        let Some(inputs) = self
            .0
            .inputs
            .as_deref()
            .filter(|inputs| inputs.assumed.has_values() && !self.is_rewritten())
        else {
            return Ok(self.clone());
        };
        let is_asked = |name: &str| inputs.queries.iter().any(|query| query.prompt() == name);
        let answer = |name: &str| {
            Some(Written { text: is_asked(name).then(|| answer(name))??, is_number: true })
        };
        let names = Answering { assumed: &inputs.assumed, answer: &answer };
        Ok(self.read_again(&names, Options::new(language()))?.unwrap_or_else(|| self.clone()))
    }

    /// This roll with its first single d20 rolled twice, and the better kept.
    /// A d20 that has a keep or a drop is passed over. If there is none, the roll gets a warning.
    pub fn advantage(&self) -> Result<Roll> {
        self.with_tree_edited(&Edit::Advantage)
    }

    /// As [`advantage`](Roll::advantage), keeping the worse.
    pub fn disadvantage(&self) -> Result<Roll> {
        self.with_tree_edited(&Edit::Disadvantage)
    }

    /// This roll as the damage of a critical hit: each pool has twice the dice, and keeps or drops
    /// twice as many. Dice that compute a count or a size stay as they are, and so do a script's own.
    pub fn critical(&self) -> Result<Roll> {
        self.with_tree_edited(&Edit::Critical(CriticalRule::DoubleDice))
    }

    /// The edits that it has had, in order.
    pub(crate) fn edits(&self) -> &[Edit] {
        self.0.inputs.as_ref().map_or(&[], |inputs| &inputs.edits)
    }

    fn is_rewritten(&self) -> bool {
        self.edits().iter().any(|edit| matches!(edit, Edit::Rewrite(_)))
    }

    pub(crate) fn with_tree_edited(&self, edit: &Edit) -> Result<Roll> {
        self.changed(Some(edit), |ast| edit.apply(ast))
    }

    /// A copy with its tree changed. `change` says whether it found anything to do.
    pub(crate) fn changed(
        &self,
        edit: Option<&Edit>,
        change: impl FnOnce(&mut Ast) -> Result<bool>,
    ) -> Result<Roll> {
        let mut inner = Inner::clone(&self.0);
        let Inner { text, body, warnings, origin, inputs, .. } = &mut inner;
        let inputs = inputs.get_or_insert_default();
        let is_changed = match body {
            Body::Dice(ast) => change(ast).map_err(|error| place(error, text, origin.as_ref()))?,
            Body::Program(_) if matches!(edit, Some(Edit::Against(_) | Edit::Fixed(_))) => {
                let message =
                    "defences and fixed results are for dice notation, and not for a program";
                return Err(Error::new(ErrorKind::Unsupported, message)
                    .with_hint("load the script, and call it from a roll"));
            }
            Body::Program(_) => false,
        };
        let hint = "only dice notation can be changed, and not a script or program";
        let hint = matches!(body, Body::Program(_)).then_some(hint);
        let warning = edit.filter(|_| !is_changed).and_then(Edit::warning);
        warnings.extend(warning.map(|warning| hint.into_iter().fold(warning, Error::with_hint)));
        inputs
            .edits
            .extend(edit.filter(|own| is_changed || !matches!(own, Edit::Rewrite(_))).cloned());
        inputs.is_fixed |= edit.is_none() && is_changed;
        if is_changed {
            inner.units = Default::default();
        }
        Ok(Roll(Arc::new(inner)))
    }

    /// If the engine has replaced a script since this roll was compiled, the roll with that engine's macros.
    pub(crate) fn for_scripts(&self, context: Context<'_>) -> Result<Option<Roll>> {
        if self.has_macros_of(context.scopes) {
            return Ok(None);
        }
        if self.ast().is_none() {
            let context = Context { reading: self.0.reading, ..context };
            let roll = Roll::new(self.text(), context, self.0.origin.clone())?;
            return Ok(Some(match self.line() {
                Some(line) => roll.sent(line, self.audience().clone(), None),
                None => roll,
            }));
        }
        let (scopes, units) = (context.scopes.clone(), Default::default());
        Ok(Some(Roll(Arc::new(Inner { scopes, units, ..Inner::clone(&self.0) }))))
    }
}
