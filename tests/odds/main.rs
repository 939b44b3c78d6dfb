//! Exact odds and simulation.

#[path = "../common/mod.rs"]
mod common;
mod decks;
mod exact;
mod mechanics;
#[path = "../common/replay.rs"]
mod replay;
mod unread;
