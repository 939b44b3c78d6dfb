//! Foundry VTT's formulas. How they are written is here, and what their modifiers do is in `meaning`.

mod meaning;
pub(super) mod writing;

use logos::Logos;

pub(super) use self::meaning::Foundry;
use self::meaning::is_number;
use crate::notation::ast::Pick::{
    self, Above, AtLeast, AtMost, Below, Equal, Even, Highest, Lowest, Odd,
};
use crate::notation::ast::Verb;
use crate::notation::audience::Audience::{All, Blind, Gm, Roller};
use crate::notation::lex::lexicon::{Hints, Lexicon, Mark, Takes, Word, first};
use crate::notation::lowering::meaning::{Function, Meaning, Percent, Quantities, Total};
use crate::notation::rules::{Chat, Rules};
use crate::notation::splice::{Reference, References};
use crate::notation::token::{Bracket, Token};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, missing_docs)]
    grammar,
    "/foundry.rs"
);

pub(super) static RULES: Rules = Rules {
    lexicon: Lexicon {
        name: "foundry",
        check: |_| Ok(()),
        commands: &[
            ("r", All),
            ("roll", All),
            ("pr", All),
            ("publicroll", All),
            ("gmr", Gm),
            ("gmroll", Gm),
            ("br", Blind),
            ("broll", Blind),
            ("blindroll", Blind),
            ("sr", Roller),
            ("selfroll", Roller),
        ],
        options: &[],
        modifier: |text| first(text).map(|(Words::Word(word), length)| (word, length)),
        selector: |text| first(text).map(|(Comparison::Pick(pick), length)| (pick, length)),
        keeps_case: false,
        negative_faces: true,
        amount_openers: &["(", "@"],
        term_openers: &["{"],
        punctuation,
        comment_marks: b"#",
        macros: false,
        names: true,
        game_commands: true,
        coins: true,
        exponents: false,
        slash_keeps: false,
        hints: Hints {
            modifiers: "dice take kh3 (keep), dl1 (drop), r1 or rr1 (reroll), x or xo (explode), min2 or max5 (clamp) and cs>4 (count), without a space",
            compares: false,
            counting: Some("to count successes, write 3d6cs>4 or {1d20+5}cs>10, without spaces"),
            minus_one: "=-1",
            strays: &[
                ("^", "for a power, write pow(2, 3)"),
                ("$@", "write a variable like @abilities.dex.mod"),
            ],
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
        functions: MATH,
        forms: &[],
        dice_call: |_, _| None,
        is_number,
        groups_reach_dice: false,
        lone_modifiers_are_plain: false,
        counts_recast: true,
        implies_lowest_face: true,
        without_dice: "a pool in braces can only keep, drop and count",
    },
    references: Some(References { marks: b"@", read: path, any_case: false, has_macros: false }),
    name_marks: &[],
    surprises: meaning::uncounted_dice,
    power: "^",
    keeps: ["kh", "kl"],
    chat: Chat { whispers_go_on: true, lists_names: true, has_enrichers: true },
};

macro_rules! math {
    ($($name:literal)*; $($other:expr),*) => {
        &[$(Function::new($name, concat!("math-", $name), 1),)* $($other),*]
    };
}

/// JavaScript's `Math`, as far as other dialects do not have it, and Foundry's `clamp`.
const MATH: &[Function] = math!(
    "sqrt" "cbrt" "log" "log2" "log10" "log1p" "expm1" "asin" "acos" "sinh" "cosh" "tanh" "asinh" "acosh" "atanh"
    "fround" "clz32" "sign";
    Function::new("trunc", "math-trunc", 1).whole(),
    Function::new("exp", "exp", 1),
    Function::new("sin", "sin", 1),
    Function::new("cos", "cos", 1),
    Function::new("tan", "tan", 1),
    Function::new("atan", "atan", 1),
    Function::new("atan2", "math-atan2", 2),
    Function::new("imul", "math-imul", 2).whole(),
    Function::new("hypot", "math-hypot", 1).or_more(),
    Function::new("clamp", "math-clamp", 3).whole(),
    Function::new("random", "math-random", 0)
);

#[derive(Logos)]
enum Words {
    #[regex("(?i-u)r", |_| Word(Verb::RerollOnce, Equal, Takes::CapAndSelector))]
    #[regex("(?i-u)rr", |_| Word(Verb::Reroll, Equal, Takes::CapAndSelector))]
    #[regex("(?i-u)x", |_| Word(Verb::Explode, Equal, Takes::CapAndSelector))]
    #[regex("(?i-u)xo", |_| Word(Verb::ExplodeEach, Equal, Takes::CapAndSelector))]
    #[regex("(?i-u)kh?", |_| Word(Verb::Keep, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)kl", |_| Word(Verb::Keep, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)dl?", |_| Word(Verb::Drop, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)dh", |_| Word(Verb::Drop, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)min", |_| Word(Verb::Minimum, Equal, Takes::Number))]
    #[regex("(?i-u)max", |_| Word(Verb::Maximum, Equal, Takes::Number))]
    #[regex("(?i-u)even", |_| Word(Verb::Success, Even, Takes::Nothing))]
    #[regex("(?i-u)odd", |_| Word(Verb::Success, Odd, Takes::Nothing))]
    #[regex("(?i-u)c", |_| Word(Verb::Success, Equal, Takes::Number))]
    #[regex("(?i-u)cs", |_| Word(Verb::Success, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)cf", |_| Word(Verb::CountFailures, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)df", |_| Word(Verb::Failure, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)sf", |_| Word(Verb::SubtractFailures, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)ms", |_| Word(Verb::Margin, Equal, Takes::Selector))]
    Word(Word),
}

#[derive(Logos)]
enum Comparison {
    #[token(">", |_| Above)]
    #[token("<", |_| Below)]
    #[token(">=", |_| AtLeast)]
    #[token("<=", |_| AtMost)]
    #[token("=", |_| Equal)]
    Pick(Pick),
}

/// The `@data.path` or `@{data.path}` that a text starts with.
fn path(text: &str) -> Option<Reference> {
    let rest = text.strip_prefix('@')?;
    let inside = rest.strip_prefix('{').unwrap_or(rest);
    let end = inside
        .find(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_' | '-'))
        .unwrap_or(inside.len());
    let (start, braces) = (text.len() - inside.len(), usize::from(inside.len() < rest.len()));
    let name = start..start + inside[..end].trim_end_matches(['.', '-']).len();
    let is_whole = !name.is_empty() && (braces == 0 || text[name.end..].starts_with('}'));
    let length = name.end + braces;
    is_whole.then_some(Reference { length, name, is_required: true, is_term: true })
}

fn punctuation(text: &str, _: bool) -> Option<Mark> {
    Some(match text.as_bytes().first()? {
        b'{' => Mark::Open(Bracket::Curly, 1),
        b'}' => Mark::Close(Bracket::Curly, 1),
        b'[' => Mark::label(text),
        _ => path(text).map(|path| Mark::Named(Token::Attribute, path.name, path.length))?,
    })
}
