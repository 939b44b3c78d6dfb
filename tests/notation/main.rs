//! Dice text, messages and AnyDice programs.

mod anydice;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod corpora;
mod errors;
mod messages;
mod sheets;
