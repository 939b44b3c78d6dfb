//! Any lines as the templates of commands, but for the last, which is rolled.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lambdice_fuzz::commands(text));
