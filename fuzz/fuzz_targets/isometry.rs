//! Any text as a roll in the `isometry` dialect.
#![no_main]

use lambdice::Dialect;

libfuzzer_sys::fuzz_target!(|text: &str| lambdice_fuzz::notation(Dialect::Isometry, text));
