//! Any text as a script that is read and expanded, but not run.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| lambdice_fuzz::reader(text));
