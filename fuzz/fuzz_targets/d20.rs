//! Any text as a roll in the `d20` dialect.
#![no_main]

use lambdice::Dialect;

libfuzzer_sys::fuzz_target!(|text: &str| lambdice_fuzz::notation(Dialect::D20, text));
