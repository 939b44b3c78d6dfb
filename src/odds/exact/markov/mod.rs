//! A program as a Markov chain: its states, and the exact chance of each way that it can end.

pub(super) mod cycles;
pub(super) mod endings;
pub(super) mod graph;
mod lifting;
