//! Chat messages and macros: lines of text with rolls in them.

mod compile;
mod content;
mod outcome;
mod repeats;
mod results;
mod writer;

pub use self::compile::Message;
pub(crate) use self::compile::queries;
#[cfg(feature = "serde")]
pub(crate) use self::compile::wanted;
pub use self::outcome::{Line, MessageOutcome};
