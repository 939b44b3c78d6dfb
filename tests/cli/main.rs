//! The command, as a user runs it.
#![cfg(feature = "cli")]

mod check;
mod command;
mod convert;
mod games;
mod memory;
mod messages;
mod odds;
mod questions;
mod repl;
mod roll;
mod serve;
mod stored;
mod tables;
