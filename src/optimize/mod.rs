//! Rewrites of the IR, and the kernels that they call.
//!
//! A rewritten program draws the same dice, gives the same value and fails in the same
//! way as the original, which is what `tests/scheme/properties.rs` holds it to.

mod arithmetic;
mod chain;
mod fuse;
mod independent;
mod kernel;
mod plan;
mod rewriter;
mod second_form;
mod steps;

pub(crate) use self::kernel::Kernel;
pub(crate) use self::rewriter::rewrite;
