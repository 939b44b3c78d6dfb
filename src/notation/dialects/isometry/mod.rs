//! The dice fields of the Isometry engine: whole numbers, and a level of precedence for each operator.
//!
//! Its later manual adds markers, `$key` and `@key`, which are a second set of rules.

pub(super) mod writing;

use crate::base::error::{Error, Remedy, Result};
use crate::notation::ast::{Ast, Kind, Node, Op, Pick, Verb};
use crate::notation::lex::lexicon::{Hints, Lexicon, Mark, Takes, Word};
use crate::notation::lowering::meaning::{Meaning, Percent, Quantities, Total};
use crate::notation::rules::{Chat, Rules};
use crate::notation::token::Token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, missing_docs)]
    grammar,
    "/isometry.rs"
);

pub(super) static RULES: Rules = rules(|text| check_characters(text, false));
pub(super) static WITH_MARKERS: Rules = rules(|text| check_characters(text, true));

const fn rules(check: fn(&str) -> Result<()>) -> Rules {
    Rules {
        lexicon: Lexicon {
            name: "isometry",
            check,
            commands: &[],
            options: &[],
            modifier: |text| match text.as_bytes().first()? {
                b'>' => Some((Word(Verb::Keep, Pick::Highest, Takes::Number), 1)),
                b'<' => Some((Word(Verb::Keep, Pick::Lowest, Takes::Number), 1)),
                _ => None,
            },
            selector: |_| None,
            keeps_case: false,
            negative_faces: false,
            amount_openers: &["(", "$", "@"],
            term_openers: &[],
            punctuation: |text, _| {
                marker(text).map(|end| Mark::Named(Token::Attribute, 0..end, end))
            },
            comment_marks: b"",
            macros: false,
            names: false,
            game_commands: false,
            coins: false,
            exponents: false,
            slash_keeps: false,
            hints: Hints {
                modifiers: "dice take one of >3 (keep highest) and <3 (keep lowest)",
                compares: false,
                counting: None,
                minus_one: "",
                strays: &[],
            },
        },
        grammar: |tree, lexer| grammar::RollParser::new().parse(tree, lexer),
        meaning: Meaning {
            total: Total::Natural,
            subtract: "subtract-to-zero",
            divide: "quotient-or-zero",
            modulo: "remainder-or-zero",
            percent: Percent::Hundred,
            quantities: Quantities::Strict,
            functions: &[],
            forms: &[],
            dice_call: |_, _| None,
            is_number: |_, _| false,
            groups_reach_dice: false,
            lone_modifiers_are_plain: true,
            counts_recast: false,
            implies_lowest_face: false,
            without_dice: "only dice can be kept",
        },
        references: None,
        name_marks: &['$', '@'],
        surprises,
        power: "^",
        keeps: [">", "<"],
        chat: Chat::PLAIN,
    }
}

/// The length of the `$key` or `@key` that a text starts with.
fn marker(text: &str) -> Option<usize> {
    let key = text.strip_prefix(['$', '@'])?;
    let length =
        key.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    (length > 0).then_some(1 + length)
}

const ALLOWED: &str = "0123456789()*%/+-dD<>";

fn check_characters(text: &str, markers: bool) -> Result<()> {
    // All that is allowed is ASCII, so an offset is a position too.
    let mut at = 0;
    let c = loop {
        let Some(c) = text[at..].chars().next() else { return Ok(()) };
        at += match marker(&text[at..]).filter(|_| markers) {
            Some(length) => length,
            None if ALLOWED.contains(c) => 1,
            None => break c,
        };
    };
    let place = at..at + c.len_utf8();
    let shown = crate::base::text::printable(&text[place.clone()]);
    let error =
        Error::syntax(format!("INVALID_DICE: invalid character '{shown}' at position {at}"), place);
    Err(match c {
        '.' => error.with_hint("dice fields hold whole numbers; scale up, as in 50 for half pitch"),
        '$' | '@' if markers => error.with_hint(format!("a key must follow, as in {c}health")),
        '$' | '@' => error
            .with_hint(
                "only campaigns written to Isometry's later manual have markers in dice fields",
            )
            .with_remedy(Remedy::Markers),
        _ if c.is_whitespace() => error.with_hint("spaces are not allowed"),
        _ => error.with_hint(format!("the characters allowed are {ALLOWED}")),
    })
}

/// A warning for each place where reading from left to right would give another answer.
fn surprises(ast: &Ast, text: &str) -> Vec<Error> {
    let surprise = |node: &Node| {
        let Kind::Binary(outer, _, right) = node.kind else { return None };
        let Kind::Binary(inner, ..) = ast[right].kind else { return None };
        matches!(
            (outer, inner),
            (Op::Subtract, Op::Add)
                | (Op::Divide, Op::Multiply)
                | (Op::Modulo, Op::Multiply | Op::Divide)
        )
        .then(|| {
            let excerpt = |range| crate::base::text::excerpt(&text[range]);
            let (head, tail) = (
                excerpt(node.span.start as usize..ast[right].span.start as usize),
                excerpt(ast[right].span.range()),
            );
            Error::syntax(
                format!("Isometry's precedence reads `{head}{tail}` as `{head}({tail})`"),
                node.span,
            )
            .with_hint("add parentheses to say which is meant")
            .with_remedy(Remedy::Parentheses)
        })
    };
    ast.nodes.iter().filter_map(surprise).collect()
}
