//! Rolls that wait for the host's dice.
//!
//! The newest waits in the engine itself, so that what its scripts store is kept. If another request comes first,
//! the roll is set aside with that engine, and a fork serves from then on.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::answer::Answer;
use super::guard::within;
use super::op::invalid;
use super::request::Request;
use super::roll::Rolled;
use crate::base::error::{Error, ErrorKind, Result};
use crate::engine::{Engine, Loan, Turn, Wanted};

/// The most rolls that wait at once.
const WAITING: usize = 1000;

struct Waiting {
    ticket: u64,
    wanted: Wanted,
    loan: Option<Arc<Loan>>,
    /// Its engine, once it has been set aside.
    engine: Option<Box<Engine>>,
}

#[derive(Default)]
pub(super) struct Turns {
    /// The one that waits in the engine itself.
    present: Option<Waiting>,
    /// The others, oldest first.
    aside: VecDeque<Waiting>,
    tickets: u64,
}

impl fmt::Debug for Turns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Turns").finish_non_exhaustive()
    }
}

impl Turns {
    /// Frees an engine for other work.
    #[inline]
    pub fn set_aside(&mut self, engine: &mut Engine) {
        if let Some(waiting) = self.present.take() {
            self.keep(Waiting { engine: Some(Box::new(engine.set_aside())), ..waiting });
        }
    }

    /// Gives up the oldest, while they are too many or take more than one engine's memory together.
    fn keep(&mut self, waiting: Waiting) {
        let room = waiting.engine.as_ref().map_or(0, |engine| engine.limits().memory_bytes());
        let size = |own: &Waiting| own.engine.as_ref().map_or(0, |engine| engine.bytes());
        let mut bytes = size(&waiting) + self.aside.iter().map(size).sum::<usize>();
        while (self.aside.len() >= WAITING || bytes > room)
            && let Some(oldest) = self.aside.pop_front()
        {
            bytes -= size(&oldest);
        }
        self.aside.push_back(waiting);
    }

    /// The answer to a turn that was taken in `engine`, or else in the responder's own.
    pub fn answer(
        &mut self,
        turn: Turn,
        loan: Option<Arc<Loan>>,
        engine: Option<Box<Engine>>,
    ) -> Answer {
        match turn {
            Turn::Done(outcome) => {
                let found = loan.map(|loan| loan.found.clone());
                Answer::Roll(Rolled::new(outcome, found))
            }
            Turn::Wants(wanted) => {
                self.tickets += 1;
                self.wait(Waiting { ticket: self.tickets, wanted: wanted.clone(), loan, engine });
                Answer::Wants(self.tickets, wanted)
            }
        }
    }

    fn wait(&mut self, waiting: Waiting) {
        match waiting.engine {
            Some(_) => self.keep(waiting),
            None => self.present = Some(waiting),
        }
    }

    pub fn resume(
        &mut self,
        own: &mut Engine,
        request: &Request,
        timeout: Option<Duration>,
    ) -> Result<Answer> {
        let (ticket, faces) = (request.ticket.zip(request.dice.as_ref()))
            .ok_or_else(|| invalid("`resume` needs a `ticket` and `dice`"))?;
        let place = self.aside.iter().position(|waiting| waiting.ticket == ticket);
        let waiting = self.present.take_if(|waiting| waiting.ticket == ticket);
        let mut waiting = waiting.or_else(|| self.aside.remove(place?)).ok_or_else(|| {
            Error::new(ErrorKind::Replay, "no roll is waiting for these dice").with_hint(
                "they were given already, or the roll was given up as the oldest of too many",
            )
        })?;
        if let Err(error) = waiting.wanted.check(faces) {
            self.wait(waiting);
            return Err(error);
        }
        let engine = waiting.engine.as_deref_mut().unwrap_or(own);
        let faces = faces.iter().copied();
        let turn = within(engine, waiting.loan.clone(), timeout, |engine| engine.resume(faces));
        let printed = engine.take_output();
        own.set_output(printed);
        Ok(self.answer(turn?, waiting.loan, waiting.engine))
    }
}
