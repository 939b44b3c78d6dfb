//! The tokens that the grammars read.

use super::ast::{Head, Op, Sides};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Number,
    Name,
    /// A `d` with no count before it.
    D,
    /// A `d` that touches its count.
    CountedD,
    /// The `%` or `F` after a `d`.
    Sides(Sides),
    /// A modifier whose number comes next.
    Modifier(Head),
    BareModifier(Head),
    /// The comma of `|1,4`.
    AndPlace,
    /// The `t` or `T` of `t10`.
    Bound(Op),
    Operator(Op),
    Compare(Op),
    Comma,
    Label,
    Attribute,
    Query,
    Open(Bracket),
    Close(Bracket),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bracket {
    Round,
    Square,
    Inline,
    Curly,
    Quote,
    /// Around the default of a query.
    Query,
}

impl Token {
    /// Whether an operator could come next.
    pub fn ends_operand(self) -> bool {
        matches!(
            self,
            Token::Number
                | Token::Name
                | Token::Sides(_)
                | Token::BareModifier(_)
                | Token::Label
                | Token::Attribute
                | Token::Query
                | Token::Close(_)
        )
    }
}
