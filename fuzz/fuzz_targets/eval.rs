//! Any text as a script that is run.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lambdice_fuzz::eval(text));
