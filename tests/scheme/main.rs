//! The interpreter, the standard library and the Scheme that is written out.

#[path = "../common/mod.rs"]
mod common;
mod games;
mod language;
mod names;
mod properties;
mod slips;
mod standalone;
