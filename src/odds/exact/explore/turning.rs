//! Reading a card, by the [kinds](super::kinds) of card that the program tells apart.

use dashu_int::UBig;

use super::Explorer;
use super::cards::{copies, places, spent, undrawn};
use super::guesses::STAND_INS;
use super::kinds::KINDS;
use crate::base::error::Result;
use crate::dice::inquiry::Then;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::markov::cycles::Target;
use crate::odds::exact::markov::graph::{Graph, State};
use crate::scheme::word::Word;

/// The places in a pile of the values of one kind, and the place that a card of that kind is taken from.
type Kind = (Vec<usize>, usize);

impl Explorer<'_> {
    /// Where a state leads that reads a card. One that has not been drawn would show the order of the deck.
    pub(super) fn turn_card(
        &mut self,
        graph: &mut Graph,
        (state, then): (&State, &Then),
        card: Word,
    ) -> Result<(Weights<Target>, u64)> {
        let (heap, guesses) = (&self.vm.rt.heap, &mut self.known.guesses);
        let pile = heap.word(card, 1);
        if let Some(guess) = spent(heap, pile) {
            return Err(guesses.refute(guess, Word::FALSE));
        } else if undrawn(heap, card) > 1 {
            return Err(guesses.refute(STAND_INS, Word::FALSE));
        }
        self.decks.has_turned = true;
        let all: Vec<_> = places(heap, pile).map(|at| (at, copies(heap, pile, at))).collect();
        let mut waiting = match guesses.make(&self.vm, KINDS) {
            Some(_) => self.known.kinds.of_pile(all.iter().map(|&(at, _)| at), all.len()),
            None => all.iter().map(|&(at, _)| vec![at]).collect(),
        };
        let (left, mut found) = (|at: &usize| all[at / 2 - 1].1, Vec::new());
        while let Some(kind) = waiting.pop() {
            let Some(&taken) = kind.iter().find(|at| left(at) > 0) else { continue };
            let (weight, kind) = (UBig::from(kind.iter().map(left).sum::<usize>()), (kind, taken));
            let parts = self.told_apart(graph, (state, then), &kind)?;
            if parts.len() > 1 {
                self.known.kinds.split(&parts, all.len(), &mut self.known.guesses)?;
                waiting.extend(parts);
            } else {
                found.push((kind, weight));
            }
        }
        self.known.kinds.has_mixed |= found.iter().any(|((kind, _), _)| kind.len() > 1);
        let kinds =
            Weights { total: all.iter().map(|(_, n)| n).sum::<usize>().into(), items: found };
        self.each_case(graph, &kinds, |this, graph, &(_, taken)| {
            this.show(graph, (state, then), taken, taken)
        })
    }

    /// The values of a kind, grouped by where the run leads that reads them.
    fn told_apart(
        &mut self,
        graph: &Graph,
        paused: (&State, &Then),
        (places, taken): &Kind,
    ) -> Result<Vec<Vec<usize>>> {
        let (mut trial, mut ways) = (Graph::new(graph.outermost, graph.scope), Vec::new());
        for &place in places.iter().filter(|_| places.len() > 1) {
            ways.push((self.show(&mut trial, paused, place, *taken)?, place));
        }
        self.known.budget().release(trial.states.bytes + trial.bytes);
        ways.sort_unstable();
        let parts = ways.chunk_by(|a, b| a.0 == b.0);
        Ok(parts.map(|same| same.iter().map(|&(_, place)| place).collect()).collect())
    }

    /// Where the run leads if its card has the value in one place of its pile, and is taken from another.
    fn show(
        &mut self,
        graph: &mut Graph,
        (state, then): (&State, &Then),
        shown: usize,
        taken: usize,
    ) -> Result<Target> {
        self.branch(graph, &|this| {
            let about = this.vm.restore(&state.image);
            let heap = &mut this.vm.rt.heap;
            let (card, pile) = (heap.word(about, 0), heap.word(heap.word(about, 0), 1));
            let value = heap.word(pile, shown);
            heap.set_word(pile, taken + 1, Word::count(copies(heap, pile, taken) - 1));
            this.vm.replace(card, value);
            this.go_on(then, about)
        })
    }
}
