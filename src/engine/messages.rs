//! Many rolls under one budget: messages, macros and repeated rolls.

use super::{Engine, Rollable};
use crate::base::error::{Error, Result};
use crate::message::{self, Message, MessageOutcome};
use crate::notation::Query;
use crate::outcome::Outcome;
use crate::roll::Roll;
use crate::scheme::value::Value;

/// The most times that one call repeats a roll.
const TIMES: usize = 10_000;

impl Engine {
    /// Makes the rolls of a chat message or macro, from left to right and within one evaluation's limits.
    /// A line that starts with `/r` is a roll, and in any other line each `[[…]]` is.
    ///
    /// ```
    /// let mut engine = lambdice::Engine::new();
    /// engine.set_faces([12, 3, 4]);
    /// assert_eq!(engine.message("I hit [[1d20+5]] for [[2d6]]!")?.to_string(), "I hit 17 for 7!");
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn message(&mut self, text: &str) -> Result<MessageOutcome> {
        let message = self.compile_message(text)?;
        self.roll_message(&message)
    }

    /// Compiles a message, to be rolled later or to have its rolls solved or exported.
    pub fn compile_message(&mut self, text: &str) -> Result<Message> {
        self.wake();
        Message::new(text, self.context())
    }

    /// As [`message`](Engine::message), for one that is compiled.
    pub fn roll_message(&mut self, message: &Message) -> Result<MessageOutcome> {
        self.as_one(|engine| message.roll(|roll, earlier| engine.roll_with(roll, earlier)))
    }

    /// Rolls with some more variables bound.
    fn roll_with(&mut self, roll: &Roll, variables: &[(&str, Value)]) -> Result<Outcome> {
        self.begin_roll_of_message();
        if variables.is_empty() {
            return self.roll(roll);
        }
        let settings = self.settings();
        variables.iter().for_each(|(name, value)| self.set_var(name, value.clone()));
        let outcome = self.roll(roll);
        self.set_settings(settings);
        outcome
    }

    /// The queries of a Roll20 roll or macro, in order. Answer one by binding its prompt with
    /// [`set_text`](Engine::set_text). An answer may hold more queries, so ask again after each.
    pub fn queries(&self, text: &str) -> Result<Vec<Query>> {
        message::queries(text, self.context())
    }

    pub(crate) fn mentioned_variables(&self, text: &str) -> (Vec<String>, Vec<String>) {
        message::mentioned_variables(text, self.context())
    }

    /// Rolls up to 10,000 times, all within one evaluation's limits.
    pub fn roll_times(
        &mut self,
        roll: &(impl Rollable + ?Sized),
        times: usize,
    ) -> Result<Vec<Outcome>> {
        if times > TIMES {
            return Err(Error::limit("over the limit of 10,000 repeats of a roll"));
        }
        let roll = self.resolve(roll)?;
        self.roll_each(std::iter::repeat_n(&roll, times))
    }

    /// Makes rolls that share one evaluation's limits. None sees what another assigned to a variable of the host's.
    pub(crate) fn roll_each<'a>(
        &mut self,
        rolls: impl Iterator<Item = &'a Roll>,
    ) -> Result<Vec<Outcome>> {
        self.as_one(|engine| {
            let afresh = |roll| {
                engine.vm.undo_assignments();
                engine.roll(roll)
            };
            rolls.map(afresh).collect()
        })
    }
}
