//! The tokens that the grammars read.

use super::ast::{Op, Pick, Sides, Verb};
use super::game_commands::CommandId;
use crate::base::error::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Number,
    Name,
    /// A `d` with no count before it.
    D,
    /// A `d` that touches its count.
    CountedD,
    /// The `%`, `F` or `c` after a `d`.
    Sides(Sides),
    /// A modifier whose number comes next.
    Modifier((Verb, Pick)),
    BareModifier((Verb, Pick)),
    /// The `>=` of `x2>=9`.
    Then(Pick),
    /// The comma of `|1,4`.
    AndPlace,
    /// The `t` or `T` of `t10`.
    Bound(Op),
    Operator(Op),
    Compare(Op),
    Comma,
    Label,
    /// A label where a term should start.
    LabelBefore,
    /// Each of these has the place of its name.
    Attribute(Span),
    Query(Span),
    Table(Span),
    /// The `.sum` after a call.
    Field,
    /// The `name=` before an argument.
    Option,
    Text,
    /// A game's command is these three, with the tokens of a number or a roll after each hole.
    Command(CommandId),
    Hole,
    CommandEnd,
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
                | Token::Attribute(_)
                | Token::Query(_)
                | Token::Table(_)
                | Token::Field
                | Token::Text
                | Token::CommandEnd
                | Token::Close(_)
        )
    }
}
