//! Where an engine's dice come from: a generator, given faces, or the host's own hands.

use rand_pcg::Pcg64Mcg;

use super::Engine;
use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::dealer::{Shortage, card_place};
use crate::dice::record::Record;
use crate::dice::shape::Shape;
use crate::dice::supply::{Given, Supply};
use crate::dice::table::{Mode, Table};
use crate::language::drive::Halt;
use crate::outcome::Outcome;
use crate::roll::Roll;
use crate::scheme::value::Value;
use crate::scheme::vm::Stop;

/// Dice whose faces the host is asked for. They are all of one kind.
#[derive(Clone, Debug)]
pub struct Wanted(Shortage);

impl Wanted {
    /// How many faces to give. Cards are wanted one at a time.
    pub fn count(&self) -> usize {
        self.0.count
    }

    /// How many faces each die has, or how many cards are left.
    pub fn sides(&self) -> u64 {
        self.0.shape.sides()
    }

    /// The faces, unless they are just 1 to [`sides`](Wanted::sides). If they are all integers, answer with
    /// the faces themselves. Otherwise answer with their places in this list, from 1.
    pub fn faces(&self) -> Option<Vec<Value>> {
        Some(self.0.shape.listed()?.iter().map(|&face| self.0.shape.face(face)).collect())
    }

    pub(crate) fn check(&self, faces: &[i64]) -> Result<()> {
        let Shortage { shape, count } = &self.0;
        let numbered = shape.palette().map(|_| Shape::Sides(shape.sides() as i64));
        let fits = |face| match (&numbered, shape.listed()) {
            (None, Some(cards)) if shape.is_deck() => card_place(cards, face).is_some(),
            _ => numbered.as_ref().unwrap_or(shape).has(face),
        };
        let message = match faces.iter().find(|&&face| !fits(face)) {
            _ if faces.len() != *count => {
                format!("expected {count} of the faces of a {shape}, got {}", faces.len())
            }
            Some(face) => format!("a {shape} cannot show {face}"),
            None => return Ok(()),
        };
        Err(Error::new(ErrorKind::Replay, message))
    }
}

/// How far a roll with the host's dice has got.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Turn {
    /// It is over.
    Done(Outcome),
    /// It waits for [`Engine::resume`] to give the faces of these dice.
    Wants(Wanted),
}

type Ask = Box<dyn FnMut(&Wanted) -> Result<Vec<i64>> + Send>;

/// What an engine has only if the host rolls its dice.
#[derive(Default)]
pub(super) struct Hands {
    ask: Option<Ask>,
    suspended: Option<Suspended>,
}

/// What a waiting roll has taken off the table, so that an engine which abandons it has nothing to clear away.
struct Suspended {
    roll: Roll,
    wanted: Wanted,
    supply: Supply,
    record: Box<Record>,
    draws: Vec<i64>,
}

fn asking() -> Supply {
    Supply::Given(Given { asks: true, ..Given::default() })
}

fn give(supply: &mut Supply, faces: Vec<i64>) {
    if let Supply::Given(given) = supply {
        given.faces.drain(..std::mem::take(&mut given.used));
        given.faces.extend(faces);
    }
}

impl Engine {
    /// Puts in another supply of dice, and gives back the one that was there.
    pub(crate) fn swap_supply(&mut self, supply: Supply) -> Supply {
        std::mem::replace(&mut self.vm.rt.host.dealer.supply, supply)
    }

    /// Draws dice from the stream of this seed, which is the same on every platform and in every release.
    pub fn set_seed(&mut self, seed: u64) {
        self.swap_supply(Supply::seeded(seed, 0));
    }

    /// How far the seeded stream has got, if the dice come from one.
    pub fn save_stream(&self) -> Option<u128> {
        self.vm.rt.host.dealer.supply.stream()
    }

    /// Goes on with a seeded stream from where [`save_stream`](Engine::save_stream) saw it.
    pub fn set_stream(&mut self, state: u128) {
        self.swap_supply(Supply::Seeded(Pcg64Mcg::new(state)));
    }

    /// Draws dice from a generator of the caller's.
    pub fn set_rng(&mut self, rng: impl rand::Rng + Send + 'static) {
        self.swap_supply(Supply::Custom(Box::new(rng)));
    }

    /// Goes back to the generator that a new engine has.
    pub fn set_random(&mut self) {
        self.swap_supply(Supply::Unseeded);
    }

    /// Takes the dice of the next rolls from these faces, in the order drawn.
    /// Running out, or a face that its die does not have, is an error.
    pub fn set_faces(&mut self, faces: impl IntoIterator<Item = i64>) {
        let faces = faces.into_iter().collect();
        self.swap_supply(Supply::Given(Given { faces, used: 0, asks: false }));
    }

    /// Fails if [`set_faces`](Engine::set_faces) gave more faces than have been rolled.
    pub fn check_faces_used(&mut self) -> Result<()> {
        match &self.vm.rt.host.dealer.supply {
            Supply::Given(Given { faces, used, asks: false }) if *used < faces.len() => {
                let message =
                    format!("too many faces were given: {} not rolled", faces.len() - used);
                Err(Error::new(ErrorKind::Replay, message))
            }
            _ => Ok(()),
        }
    }

    /// Asks a callback for the faces of all dice from now on, such as physical ones. Its error ends the roll.
    pub fn on_dice(&mut self, ask: impl FnMut(&Wanted) -> Result<Vec<i64>> + Send + 'static) {
        self.hands.get_or_insert_default().ask = Some(Box::new(ask));
        self.swap_supply(asking());
    }

    pub(super) fn has_hands(&self) -> bool {
        self.hands.as_ref().is_some_and(|hands| hands.ask.is_some())
    }

    pub(super) fn ask_for(&mut self, shortage: &Shortage) -> Result<Stop> {
        let (wanted, supply) = (Wanted(shortage.clone()), &mut self.vm.rt.host.dealer.supply);
        let ask = self.hands.as_mut().and_then(|hands| hands.ask.as_mut());
        let ask = ask.ok_or_else(|| shortage.error())?;
        let faces = ask(&wanted).and_then(|faces| wanted.check(&faces).map(|()| faces));
        let stop = faces
            .map(|faces| give(supply, faces))
            .and_then(|()| self.vm.retry().unwrap_or_else(|| Err(shortage.error())));
        if stop.is_err() {
            // Faces that were for this roll must not be left for the next.
            self.swap_supply(asking());
        }
        stop
    }

    /// Starts a roll whose faces the host will give later. The engine holds one such roll, which any other
    /// roll, load or question abandons; [`fork`](Engine::fork) gives an engine for each.
    pub fn start(&mut self, roll: &(impl super::Rollable + ?Sized)) -> Result<Turn> {
        let roll = self.resolve(roll)?;
        self.begin(Mode::Recorded)?;
        self.turn(roll, asking(), |this, roll| this.compile_and_start(roll, Mode::Recorded))
    }

    /// Goes on with the roll that is waiting. Nothing that it has done is done again. If the faces do not fit, it goes on waiting.
    pub fn resume(&mut self, faces: impl IntoIterator<Item = i64>) -> Result<Turn> {
        let idle = || Error::new(ErrorKind::Replay, "no roll is waiting for dice");
        let (faces, is_waiting) = (faces.into_iter().collect::<Vec<_>>(), self.vm.is_waiting());
        let waiting = &mut self.hands.get_or_insert_default().suspended;
        waiting.as_ref().filter(|_| is_waiting).ok_or_else(idle)?.wanted.check(&faces)?;
        self.vm.rt.interrupt.clear();
        self.vm.rt.interrupt.admit()?;
        let Suspended { roll, mut supply, record, draws, .. } = waiting.take().ok_or_else(idle)?;
        (self.vm.rt.host.record, self.vm.rt.host.dealer.draws) = (record, draws);
        give(&mut supply, faces);
        self.turn(roll, supply, |this, _| this.vm.retry().unwrap_or_else(|| Err(idle())))
    }

    /// Gives up the roll that is waiting, as an engine of its own, and goes on as a fork.
    #[cfg(feature = "serde")]
    pub(crate) fn set_aside(&mut self) -> Engine {
        let suspended = self.hands.as_mut().and_then(|hands| hands.suspended.take());
        let mut twin = self.twin();
        self.swap_surroundings(&mut twin);
        std::mem::swap(&mut self.recent, &mut twin.recent);
        self.hands = Some(Box::new(Hands { ask: None, suspended }));
        std::mem::replace(self, twin)
    }

    fn turn(
        &mut self,
        roll: Roll,
        supply: Supply,
        run: impl FnOnce(&mut Engine, &Roll) -> Result<Stop>,
    ) -> Result<Turn> {
        let (own, hands) = (self.swap_supply(supply), self.hands.take());
        let halt = self.within(&roll, |this| {
            let stop = run(this, &roll);
            this.drive(stop)
        });
        let (supply, hands) = (self.swap_supply(own), self.hands.insert(hands.unwrap_or_default()));
        if let Ok(Halt::Short(shortage)) = &halt {
            let (table, wanted) = (&mut self.vm.rt.host, Wanted(Shortage::clone(shortage)));
            let (record, draws) =
                (std::mem::take(&mut table.record), std::mem::take(&mut table.dealer.draws));
            hands.suspended =
                Some(Suspended { roll, wanted: wanted.clone(), supply, record, draws });
            self.vm.rt.borrowed = 0;
            return Ok(Turn::Wants(wanted));
        }
        let total = halt.and_then(|halt| Value::export(&mut self.vm.rt, halt.done()?));
        let record = Table::take_record(&mut self.vm.rt);
        let total = total.map_err(|error| self.explain(&roll, error))?;
        self.outcome(roll, total, record).map(Turn::Done)
    }
}
