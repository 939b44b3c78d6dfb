//! Chat messages and macros: lines of text with rolls in them.

mod compile;
mod content;
mod convert;
mod outcome;
mod repeats;
mod results;
mod writer;

pub use self::compile::Message;
pub(crate) use self::compile::{mentioned_variables, queries};
pub(crate) use self::convert::convert;
pub use self::outcome::{Line, MessageOutcome};
