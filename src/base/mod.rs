//! What every other module builds on: errors, limits, stopping, the platform, and helpers for text.

pub(crate) mod error;
pub(crate) mod interrupt;
pub(crate) mod limits;
pub(crate) mod pasted;
pub(crate) mod platform;
pub(crate) mod sorting;
pub(crate) mod text;
