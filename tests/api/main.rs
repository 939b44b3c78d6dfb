//! The Rust API, as a host uses it.

mod breakdown;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod engine;
mod hosting;
mod limits;
mod manual;
mod pages;
mod protocol;
mod recent;
mod requests;
mod sources;
mod table_files;
mod tables;
mod tree;
mod types;
