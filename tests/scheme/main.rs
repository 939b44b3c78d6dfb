//! The interpreter, the standard library and the Scheme that is written out.

#[path = "../common/mod.rs"]
mod common;
mod game_forms;
mod games;
mod language;
mod names;
mod properties;
mod slips;
mod standalone;
