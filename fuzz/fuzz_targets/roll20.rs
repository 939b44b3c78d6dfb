//! Any text as a roll in the `roll20` dialect.
#![no_main]

use lambdice::Dialect;

libfuzzer_sys::fuzz_target!(|text: &str| lambdice_fuzz::notation(Dialect::Roll20, text));
