//! Roll20's notation. Attributes, macros and queries are spliced in as text before any of it is parsed.

mod meaning;
pub(super) mod writing;

use logos::Logos;

pub(super) use self::meaning::Roll20;
use crate::base::error::{Error, ErrorKind, Remedy};
use crate::base::text::excerpt;
use crate::notation::ast::Pick::{self, Any, AtLeast, AtMost, Equal, Highest, Lowest};
use crate::notation::ast::{Op, Verb};
use crate::notation::audience::Audience::{All, Blind, Gm};
use crate::notation::lex::lexicon::{Hints, Lexicon, Mark, Takes, Word, first};
use crate::notation::lowering::meaning::{Meaning, Percent, Quantities, Total};
use crate::notation::rules::{Chat, Rules};
use crate::notation::splice::{Reference, References};
use crate::notation::token::{Bracket, Token};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, missing_docs)]
    grammar,
    "/roll20.rs"
);

pub(super) static RULES: Rules = Rules {
    lexicon: Lexicon {
        name: "roll20",
        check: |_| Ok(()),
        commands: &[
            ("r", All),
            ("roll", All),
            ("gr", Gm),
            ("gmroll", Gm),
            ("sr", Blind),
            ("secretroll", Blind),
            ("ssr", Blind),
            ("supersecretroll", Blind),
        ],
        options: &["tracker", "noerror"],
        modifier: |text| first(text).map(|(Words::Word(word), length)| (word, length)),
        selector: |text| first(text).map(|(ComparePoint::Pick(pick), length)| (pick, length)),
        keeps_case: false,
        negative_faces: true,
        amount_openers: &["(", "[[", "@{", "?{", "$[["],
        term_openers: &["@{", "?{", "{"],
        punctuation,
        comment_marks: b"#\\",
        macros: true,
        names: true,
        game_commands: true,
        coins: false,
        exponents: true,
        slash_keeps: false,
        hints: Hints {
            modifiers: "dice take kh3 (keep), dl1 (drop), r1 or ro1 (reroll), !, !! or !p (explode) and >4 (count), without a space",
            compares: false,
            counting: Some("to count successes, write 3d6>4 or {1d20+5}>10, without spaces"),
            minus_one: "=-1",
            strays: &[("^", "for a power, write 2**3"), ("$@", "write a variable like @{dex}")],
        },
    },
    grammar: |tree, lexer| grammar::RollParser::new().parse(tree, lexer),
    meaning: Meaning {
        total: Total::Exact,
        subtract: "-",
        divide: "/",
        modulo: "truncate-mod",
        percent: Percent::Hundred,
        quantities: Quantities::Forgiving,
        functions: &[],
        forms: &[],
        dice_call: |_, _| None,
        is_number: meaning::is_number,
        groups_reach_dice: true,
        lone_modifiers_are_plain: false,
        counts_recast: false,
        implies_lowest_face: false,
        without_dice: "a group can only keep, drop and count",
    },
    references: Some(References {
        marks: b"@%#?",
        read: reference,
        any_case: true,
        has_macros: true,
    }),
    name_marks: &[],
    surprises: |_, _| Vec::new(),
    power: "**",
    keeps: ["kh", "kl"],
    chat: Chat::PLAIN,
};

#[derive(Logos)]
enum Words {
    #[regex("(?i-u)m", |_| Word(Verb::ShowMatches, Any, Takes::CapAndSelector))]
    #[regex("(?i-u)mt", |_| Word(Verb::CountMatches, Any, Takes::CapAndSelector))]
    #[token("!", |_| Word(Verb::Explode, Equal, Takes::MaybeSelector))]
    #[token("!!", |_| Word(Verb::Compound, Equal, Takes::MaybeSelector))]
    #[regex("![pP]", |_| Word(Verb::Penetrate, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)r", |_| Word(Verb::Reroll, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)ro", |_| Word(Verb::RerollOnce, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)k", |_| Word(Verb::Keep, Highest, Takes::Number))]
    #[regex("(?i-u)kh", |_| Word(Verb::Keep, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)kl", |_| Word(Verb::Keep, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)d", |_| Word(Verb::Drop, Lowest, Takes::Number))]
    #[regex("(?i-u)dl", |_| Word(Verb::Drop, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)dh", |_| Word(Verb::Drop, Highest, Takes::MaybeNumber))]
    #[regex(">=?", |_| Word(Verb::Success, AtLeast, Takes::Number))]
    #[regex("<=?", |_| Word(Verb::Success, AtMost, Takes::Number))]
    #[token("=", |_| Word(Verb::Success, Equal, Takes::Number))]
    #[regex("(?i-u)f", |_| Word(Verb::Failure, Equal, Takes::Selector))]
    #[regex("(?i-u)cs", |_| Word(Verb::Crit, Equal, Takes::Selector))]
    #[regex("(?i-u)cf", |_| Word(Verb::Fumble, Equal, Takes::Selector))]
    #[regex("(?i-u)sa?", |_| Word(Verb::SortUp, Equal, Takes::Nothing))]
    #[regex("(?i-u)sd", |_| Word(Verb::SortDown, Equal, Takes::Nothing))]
    Word(Word),
}

#[derive(Logos)]
enum ComparePoint {
    #[regex(">=?", |_| AtLeast)]
    #[regex("<=?", |_| AtMost)]
    #[token("=", |_| Equal)]
    Pick(Pick),
}

/// The `@{attribute}`, `%{ability}` or `#macro` that a text starts with.
fn reference(text: &str) -> Option<Reference> {
    if let Some(name) = text.strip_prefix('#') {
        let is_end = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
        let length = 1 + name.find(is_end).unwrap_or(name.len());
        let found = Reference { name: 1..length, length, is_required: false, is_term: false };
        return (length > 1).then_some(found);
    }
    let inside = text.strip_prefix(['@', '%'])?.strip_prefix('{')?;
    // A name may hold attributes, but none of those holds another.
    let mut end = 0;
    loop {
        end += inside[end..].find(['{', '}'])?;
        let Some(inner) = inside[end..].strip_prefix('{') else { break };
        let length = inner.find(['{', '}']).filter(|&length| inner[length..].starts_with('}'));
        end += 2 + length.filter(|_| inside[..end].ends_with('@'))?;
    }
    end += 2;
    let is_term = text.starts_with('@');
    Some(Reference { name: 2..end, length: end + 1, is_required: true, is_term })
}

fn punctuation(text: &str, operand_ended: bool) -> Option<Mark> {
    Some(match text.as_bytes() {
        [b'*', b'*', ..] => Mark::Token(Token::Operator(Op::Power), 2),
        [b']', b']', ..] => Mark::Close(Bracket::Inline, 2),
        [b'}', ..] => Mark::Close(Bracket::Curly, 1),
        [b'[', b'[', ..] => Mark::Open(Bracket::Inline, 2),
        [b'[', ..] => match Mark::label(text) {
            Mark::Token(_, length) if !operand_ended => Mark::Token(Token::LabelBefore, length),
            mark => mark,
        },
        [b'{', ..] => Mark::Open(Bracket::Curly, 1),
        [b'@' | b'?', b'{', ..] => variable(text),
        [b'$', b'[', b'[', ..] => {
            let end = text.find("]]")? + 2;
            Mark::Named(Token::Attribute, 0..end, end)
        }
        [b'&', b'{', ..] => Mark::refused("a template belongs in a message, and not in a roll", 2),
        [b'#', ..] | [b'%', b'{', ..] if !operand_ended => {
            let Reference { name, length, .. } = reference(text)?;
            let message = format!("`{}` is not defined", excerpt(&text[..length]));
            let hint = "macros and abilities are variables that hold their text";
            let error = Error::new(ErrorKind::Unbound, message).with_hint(hint);
            Mark::Refused(error.with_remedy(Remedy::Variable(text[name].trim().into())), length)
        }
        [b't' | b'T', b'[', ..] if operand_ended => match Mark::label(&text[1..]) {
            Mark::Token(_, length) => Mark::Named(Token::Table, 2..length, length + 1),
            _ => Mark::refused("this `t[` is never closed", 2),
        },
        _ => return None,
    })
}

/// An attribute that has no text, or a query whose default, if it has one, is digits.
fn variable(text: &str) -> Mark {
    let mut depth = 0;
    let closes = |byte: u8| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        byte == b'}' && depth == 0
    };
    let Some(end) = text.bytes().position(closes) else {
        return Mark::refused(format!("this `{}` is never closed", &text[..2]), 2);
    };
    let is_query = text.starts_with('?');
    let name = 2..text[..end].find('|').filter(|_| is_query).unwrap_or(end);
    if text[name.clone()].trim().is_empty() {
        return Mark::refused("this variable has no name", end + 1);
    }
    let default = text[name.end..end].strip_prefix('|').unwrap_or_default();
    if !default.trim().is_empty() && !default.bytes().all(|byte| byte.is_ascii_digit()) {
        return Mark::refused("this query cannot be read; write it like ?{Bonus|0}", end + 1);
    }
    Mark::Named(if is_query { Token::Query } else { Token::Attribute }, name, end + 1)
}
