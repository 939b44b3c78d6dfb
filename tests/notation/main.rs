//! Dice text, messages and AnyDice programs.

mod anydice;
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod convert;
mod corpora;
mod errors;
mod explain;
mod messages;
mod sheets;
