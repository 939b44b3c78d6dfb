//! The notation of Avrae's `d20` library: modifiers are a verb and a selector, and run from left to right.

pub(super) mod writing;

use logos::Logos;

use crate::base::error::Result;
use crate::notation::ast::Pick::{self, Above, AtLeast, AtMost, Below, Equal, Highest, Lowest};
use crate::notation::ast::{Id, Modifier, Verb};
use crate::notation::lex::lexicon::{Hints, Lexicon, Mark, Takes, Word, first};
use crate::notation::lowering::meaning::{Meaning, Percent, Quantities, Total};
use crate::notation::lowering::{Forms, Lower, Lowering, Steps};
use crate::notation::rules::{Chat, Rules};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, missing_docs)]
    grammar,
    "/d20.rs"
);

pub(super) static RULES: Rules = Rules {
    lexicon: Lexicon {
        name: "d20",
        check: |_| Ok(()),
        commands: &[],
        options: &[],
        modifier: |text| first(text).map(|(Words::Word(word), length)| (word, length)),
        selector: |text| first(text).map(|(Selector::Pick(pick), length)| (pick, length)),
        keeps_case: false,
        negative_faces: true,
        amount_openers: &[],
        term_openers: &[],
        punctuation: |text, _| text.starts_with('[').then(|| Mark::label(text)),
        comment_marks: b"#",
        macros: false,
        names: true,
        game_commands: true,
        coins: false,
        exponents: false,
        slash_keeps: false,
        hints: Hints {
            modifiers: "dice take kh3 (keep), pl1 (drop), rr1 or ro1 (reroll), e (explode) and mi2 or ma5 (clamp), without a space",
            compares: true,
            counting: None,
            minus_one: "<0",
            strays: &[
                ("=", "to compare, write ==, >= or <="),
                ("^", "for a power, write pow(2, 3)"),
                ("$@", "write a variable by its name alone, as in 1d20+dex"),
            ],
        },
    },
    grammar: |tree, lexer| grammar::RollParser::new().parse(tree, lexer),
    meaning: Meaning {
        total: Total::Truncated,
        subtract: "-",
        divide: "/",
        modulo: "floor-mod",
        percent: Percent::Tens,
        quantities: Quantities::Strict,
        functions: &[],
        forms: &[],
        dice_call: |_, _| None,
        is_number: |_, _| false,
        groups_reach_dice: false,
        lone_modifiers_are_plain: true,
        counts_recast: false,
        implies_lowest_face: false,
        without_dice: "numbers and sets can only be kept or dropped",
    },
    references: None,
    name_marks: &[],
    surprises: |_, _| Vec::new(),
    power: "^",
    keeps: ["kh", "kl"],
    chat: Chat::PLAIN,
};

#[derive(Logos)]
enum Words {
    #[regex("(?i-u)k", |_| Word(Verb::Keep, Equal, Takes::Selector))]
    #[regex("(?i-u)kh", |_| Word(Verb::Keep, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)kl", |_| Word(Verb::Keep, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)p", |_| Word(Verb::Drop, Equal, Takes::Selector))]
    #[regex("(?i-u)ph", |_| Word(Verb::Drop, Highest, Takes::MaybeNumber))]
    #[regex("(?i-u)pl", |_| Word(Verb::Drop, Lowest, Takes::MaybeNumber))]
    #[regex("(?i-u)rr", |_| Word(Verb::Reroll, Equal, Takes::Selector))]
    #[regex("(?i-u)ro", |_| Word(Verb::RerollOnce, Equal, Takes::Selector))]
    #[regex("(?i-u)ra", |_| Word(Verb::ExplodeOnce, Equal, Takes::Selector))]
    #[regex("(?i-u)e", |_| Word(Verb::Explode, Equal, Takes::MaybeSelector))]
    #[regex("(?i-u)mi", |_| Word(Verb::Minimum, Equal, Takes::Number))]
    #[regex("(?i-u)ma", |_| Word(Verb::Maximum, Equal, Takes::Number))]
    Word(Word),
}

#[derive(Logos)]
enum Selector {
    #[regex("[hH]", |_| Highest)]
    #[regex("[lL]", |_| Lowest)]
    #[token(">", |_| Above)]
    #[token("<", |_| Below)]
    #[token(">=", |_| AtLeast)]
    #[token("<=", |_| AtMost)]
    Pick(Pick),
}

/// Modifiers run in the order written, and there are no functions of the dialect's own. Isometry's are the same.
pub(super) struct InOrder;

impl<F: Forms> Lower<F> for InOrder {
    fn steps(
        &self,
        lowering: &mut Lowering<'_, F>,
        base: Id,
        modifiers: &[Modifier],
    ) -> Result<Steps<F>> {
        lowering.merged_steps(base, modifiers)
    }

    fn number(&self, _: &mut Lowering<'_, F>, _: Id) -> Option<Result<F::Form>> {
        None
    }

    fn pool(&self, _: &mut Lowering<'_, F>, _: Id) -> Option<Result<F::Form>> {
        None
    }
}
