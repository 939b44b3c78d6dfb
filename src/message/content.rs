//! What a line of a message holds once it is compiled.

use std::ops::Range;

use crate::notation::Audience;
use crate::roll::Roll;

#[derive(Debug)]
pub(super) struct Content {
    pub audience: Audience,
    pub command: Option<Box<str>>,
    pub pieces: Vec<Piece>,
    pub template: Option<Box<str>>,
    pub fields: Vec<[Vec<Piece>; 2]>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) enum Piece {
    Text(String),

    /// A roll command, by its number among the rolls.
    Breakdown(usize),
    /// An inline roll, by its number among all of the message's, inner ones included.
    Result(usize),
}

/// A roll as its message makes it, with `$[[n]]` as a variable.
#[derive(Clone, Debug)]
pub(super) struct Placed {
    pub roll: Roll,
    /// Whether it is in `[[…]]`, and not a line's command.
    pub is_inline: bool,
    /// How many inline rolls there are before its line.
    pub line_start: usize,
    /// The numbers of the inline rolls inside it, and then its own.
    pub results: Range<usize>,
}
