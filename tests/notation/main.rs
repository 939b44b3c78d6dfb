//! Dice text, messages and AnyDice programs.

mod anydice;
mod cases;
mod corpora;
mod errors;
mod messages;
mod sheets;
