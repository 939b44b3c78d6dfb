//! PCGen's compact notation and its formulas. It rerolls before it keeps, and never keeps more dice than it has.

pub(super) mod writing;

use crate::base::error::{Error, Result, Span};
use crate::base::sorting::Arrange;
use crate::base::text::dice;
use crate::notation::ast::{Ast, Id, Kind, Modifier, Op, Pick, Sides, Verb};
use crate::notation::lex::lexicon::{Hints, Lexicon, Mark, Takes, Word};
use crate::notation::lowering::meaning::{DiceCall, Function, Meaning, Percent, Quantities, Total};
use crate::notation::lowering::{Forms, Lower, Lowering, Step, Steps};
use crate::notation::rules::{Chat, Rules};
use crate::notation::token::{Bracket, Token};

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused, missing_docs)]
    grammar,
    "/pcgen.rs"
);

pub(super) static RULES: Rules = Rules {
    lexicon: Lexicon {
        name: "pcgen",
        check: |_| Ok(()),
        commands: &[],
        options: &[],
        modifier,
        selector: |_| None,
        keeps_case: true,
        negative_faces: false,
        amount_openers: &[],
        term_openers: &["&&", "||"],
        punctuation,
        comment_marks: b"#",
        macros: false,
        names: true,
        game_commands: false,
        coins: false,
        exponents: false,
        slash_keeps: true,
        hints: Hints {
            modifiers: "dice take /3 or \\3 (keep highest or lowest), |1,2 (keep places) and m2 or M5 (reroll), without a space",
            compares: true,
            counting: None,
            minus_one: "<0",
            strays: &[
                ("=", "to compare, write ==, >= or <="),
                ("$@", "write a variable by its name alone, as in 1d20+dex"),
            ],
        },
    },
    grammar: |tree, lexer| grammar::RollParser::new().parse(tree, lexer),
    meaning: Meaning {
        total: Total::Truncated,
        subtract: "-",
        divide: "/",
        modulo: "truncate-mod",
        percent: Percent::Hundred,
        quantities: Quantities::Rounded,
        functions: &[Function::new("sqrt", "math-sqrt", 1)],
        forms: &["roll", "top", "reroll", "if"],
        dice_call,
        is_number: |_, _| false,
        groups_reach_dice: false,
        lone_modifiers_are_plain: false,
        counts_recast: false,
        implies_lowest_face: false,
        without_dice: "numbers and sets can only be kept or dropped",
    },
    references: None,
    name_marks: &[],
    surprises: |_, _| Vec::new(),
    power: "^",
    keeps: ["/", "\\"],
    chat: Chat::PLAIN,
};

fn modifier(text: &str) -> Option<(Word, usize)> {
    let (verb, pick) = match text.as_bytes() {
        [b'/', ..] => (Verb::Keep, Pick::Highest),
        [b'\\', ..] => (Verb::Keep, Pick::Lowest),
        [b'|', b'|', ..] => return None,
        [b'|', ..] => (Verb::KeepPlaces, Pick::Equal),
        [b'm', ..] => (Verb::Reroll, Pick::Below),
        [b'M', ..] => (Verb::Reroll, Pick::Above),
        _ => return None,
    };
    Some((Word(verb, pick, Takes::Number), 1))
}

fn punctuation(text: &str, operand_ended: bool) -> Option<Mark> {
    Some(match text.as_bytes() {
        [b'^', ..] => Mark::Token(Token::Operator(Op::Power), 1),
        [b'&', b'&', ..] => Mark::Token(Token::Operator(Op::And), 2),
        [b'|', b'|', ..] => Mark::Token(Token::Operator(Op::Or), 2),
        [letter @ (b't' | b'T'), b'0'..=b'9', ..]
        | [letter @ (b't' | b'T'), b'-', b'0'..=b'9', ..]
            if operand_ended =>
        {
            Mark::Bound(if *letter == b't' { Op::Floor } else { Op::Ceiling })
        }
        [b'"' | b'\'', ..] => Mark::Quote,
        [b'[', ..] => Mark::Open(Bracket::Square, 1),
        [b']', ..] => Mark::Close(Bracket::Square, 1),
        [b'v' | b'V', b'a' | b'A', b'r' | b'R', b'(', ..] => return variable(text),
        _ => return None,
    })
}

/// `var("NAME")`, whose name may hold anything but its quote.
fn variable(text: &str) -> Option<Mark> {
    let quoted = text["var(".len()..].trim_start();
    let quote = quoted.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let start = text.len() - quoted.len() + 1;
    let closed = text[start..]
        .split_once(quote)
        .and_then(|(name, rest)| Some((name, rest.trim_start().strip_prefix(')')?)));
    Some(match closed {
        Some((name, rest)) if name.trim().is_empty() => {
            Mark::refused("this variable has no name", text.len() - rest.len())
        }
        Some((name, rest)) => {
            Mark::Named(Token::Attribute, start..start + name.len(), text.len() - rest.len())
        }
        None => Mark::refused("expected a name in quotes and `)`, as in var(\"STR\")", start),
    })
}

fn is_call(ast: &Ast, id: Id, function: &str) -> bool {
    matches!(&ast[id].kind, Kind::Call(name, _) if name.eq_ignore_ascii_case(function))
}

/// The one argument of a call to `top` or `reroll`.
fn option(ast: &Ast, id: Id, function: &str) -> Option<Id> {
    let Kind::Call(_, arguments) = &ast[id].kind else { return None };
    (arguments.len() == 1 && is_call(ast, id, function)).then(|| arguments[0])
}

/// Whether a list of places might name one twice, which no pool can express.
fn may_repeat(ast: &Ast, keep: Id) -> bool {
    let Kind::List(places) = &ast[keep].kind else { return false };
    let mut known: smallvec::SmallVec<[_; 8]> =
        places.iter().map(|&place| ast.literal(place)).collect();
    known.arrange_by(Ord::cmp);
    known.windows(2).any(|pair| pair[0].is_none() || pair[0] == pair[1])
}

fn dice_call(ast: &Ast, id: Id) -> Option<DiceCall> {
    let Kind::Call(_, arguments) = &ast[id].kind else { return None };
    let &[count, sides, ref rest @ ..] = &arguments[..] else { return None };
    if !is_call(ast, id, "roll") || matches!(ast[count].kind, Kind::Quoted(_)) || rest.len() > 3 {
        return None;
    }
    let keeps = |&own: &Id| {
        option(ast, own, "top").or(matches!(ast[own].kind, Kind::List(_)).then_some(own))
    };
    let keep = if rest.len() == 3 { Some(rest[0]) } else { rest.iter().find_map(keeps) };
    let is_pool = rest.len() < 3 && !keep.is_some_and(|keep| may_repeat(ast, keep));
    Some(DiceCall { count, sides, keep, is_pool })
}

const FORMS: &str = "write roll(\"3d6\"), roll(4, 6), roll(4, 6, [2,3,4]), roll(4, 6, top(3), reroll(1)) or roll(4, 6, 3, 1, 0)";

pub(super) struct Pcgen;

impl<F: Forms> Lower<F> for Pcgen {
    fn steps(
        &self,
        lowering: &mut Lowering<'_, F>,
        base: Id,
        modifiers: &[Modifier],
    ) -> Result<Steps<F>> {
        lowering.pcgen_steps(base, modifiers)
    }

    fn number(&self, lowering: &mut Lowering<'_, F>, id: Id) -> Option<Result<F::Form>> {
        let (ast, view) = (lowering.ast, lowering.view());
        let Kind::Call(name, arguments) = &ast[id].kind else { return None };
        let is_own = view.meaning.function(name).is_none() && !view.meaning.is_users(name);
        (is_own && !view.is_pool(id)).then(|| lowering.pcgen_call(id, name, arguments))
    }

    fn pool(&self, lowering: &mut Lowering<'_, F>, id: Id) -> Option<Result<F::Form>> {
        lowering
            .view()
            .is_pool(id)
            .then(|| lowering.pcgen_pool(id, &lowering.ast[id].kind.children()))
    }
}

impl<F: Forms> Lowering<'_, F> {
    /// Keeps `amount` dice out of `size`, which is then how many there are, if that is known.
    fn keep_exactly(
        &mut self,
        pick: Pick,
        amount: Id,
        size: &mut Option<i64>,
        span: Span,
    ) -> Result<Step<F::Form>> {
        let (value, wanted) = (self.quantity(amount)?, self.ast.literal(amount));
        match (wanted, std::mem::replace(size, wanted)) {
            (Some(wanted), Some(size @ 0..)) if wanted > size => {
                Err(Error::value(format!("cannot keep {} out of {size}", dice(wanted as usize)))
                    .at(span))
            }
            (Some(_), Some(_)) => Ok(Step::new(
                if pick == Pick::Highest { "keep-top" } else { "keep-bottom" },
                [value],
                span,
            )),
            _ => Ok(Step::new(
                "keep-exactly",
                [
                    self.forms.builtin(if pick == Pick::Highest { "highest" } else { "lowest" }),
                    value,
                ],
                span,
            )),
        }
    }

    fn keep_places(
        &mut self,
        list: Id,
        size: &mut Option<i64>,
        span: Span,
    ) -> Result<Step<F::Form>> {
        let ast = self.ast;
        let places = if let Kind::List(places) | Kind::Places(places) = &ast[list].kind {
            places
        } else {
            std::slice::from_ref(&list)
        };
        for &place in places {
            match (ast.literal(place), *size) {
                (Some(..=0), _) => {
                    return Err(
                        Error::value("places count from 1, lowest die first").at(ast[place].span)
                    );
                }
                (Some(n), Some(size)) if n > size => {
                    return Err(Error::value(format!("cannot keep die number {n} out of {size}"))
                        .at(ast[place].span));
                }
                _ => {}
            }
        }
        *size = None;
        let name = if may_repeat(ast, list) { "total-at-indices" } else { "keep-indices" };
        Ok(Step::new(name, [self.list(list, -1, Self::quantity)?], span))
    }

    fn pcgen_steps(&mut self, base: Id, modifiers: &[Modifier]) -> Result<Steps<F>> {
        let ast = self.ast;
        let (rerolls, keeps): (Vec<Modifier>, Vec<Modifier>) =
            modifiers.iter().partition(|modifier| modifier.head.verb == Verb::Reroll);
        let mut steps = Steps::<F>::new();
        if !rerolls.is_empty() {
            steps.push(self.step(base, &rerolls)?);
        }
        let mut size = if let Kind::Dice(count, _) = ast[base].kind {
            count.map_or(Some(1), |count| ast.literal(count))
        } else {
            None
        };
        for (keep, amount) in keeps.iter().filter_map(|keep| Some((keep, keep.amount?))) {
            let span = self.ast.span_of(keep);
            let step = match keep.head.verb {
                Verb::KeepPlaces => self.keep_places(amount, &mut size, span),
                _ => self.keep_exactly(keep.head.pick, amount, &mut size, span),
            };
            steps.push(step.map_err(|error| match (&ast[base].kind, keep.head.pick, ast.literal(amount)) {
                (&Kind::Dice(count, Sides::Number(sides)), Pick::Highest, Some(divisor)) => {
                    let written = |id| ast.literal(id).map_or("N".to_owned(), |n| n.to_string());
                    let dice = format!("{}d{}", count.map(written).unwrap_or_default(), written(sides));
                    error.with_hint(format!("in pcgen, `/` after dice keeps the highest; to divide, write ({dice})/{divisor}"))
                }
                _ => error,
            })?);
        }
        Ok(steps)
    }

    /// A call to one of PCGen's functions that gives a number and no pool.
    fn pcgen_call(&mut self, id: Id, name: &str, arguments: &[Id]) -> Result<F::Form> {
        let span = self.ast[id].span;
        let value = match *arguments {
            [test, yes, no] if name.eq_ignore_ascii_case("if") => {
                let branches = [self.test(test)?, self.number(yes)?, self.number(no)?];
                self.call("if", branches, span)
            }
            _ if name.eq_ignore_ascii_case("if") => {
                return Err(Error::syntax(format!("`{name}` takes three numbers"), span)
                    .with_hint("write if(level>4, 2, 1)"));
            }
            _ if !name.eq_ignore_ascii_case("roll") => {
                return Err(Error::syntax(format!("`{name}` belongs inside roll(…)"), span)
                    .with_hint(FORMS));
            }
            [only] if matches!(self.ast[only].kind, Kind::Quoted(_)) => {
                let outer = std::mem::replace(&mut self.fractional, false);
                let value = self.number(self.ast[only].kind.children()[0])?;
                if !std::mem::replace(&mut self.fractional, outer) {
                    return Ok(value);
                }
                self.call("whole", [value], span)
            }
            [count, sides, keep, reroll, modifier] => {
                let pool = self.pcgen_roll(id, count, sides, Some(keep), Some(reroll))?;
                let modifier = self.number(modifier)?;
                self.call("+", [self.call("total", [pool], span), modifier], span)
            }
            _ if dice_call(self.ast, id).is_some() => self.pcgen_pool(id, arguments)?,
            _ => {
                return Err(
                    Error::syntax("`roll` does not take these arguments", span).with_hint(FORMS)
                );
            }
        };
        Ok(self.shown(value, id))
    }

    fn pcgen_pool(&mut self, id: Id, arguments: &[Id]) -> Result<F::Form> {
        let (ast, mut keep, mut reroll) = (self.ast, None, None);
        for &own in &arguments[2..] {
            let refused = |message: &str| Error::syntax(message, ast[own].span).with_hint(FORMS);
            let (slot, value) = match (option(ast, own, "top"), option(ast, own, "reroll")) {
                (Some(top), _) => (&mut keep, top),
                (_, Some(limit)) => (&mut reroll, limit),
                _ if matches!(ast[own].kind, Kind::List(_)) => (&mut keep, own),
                _ => return Err(refused("expected [places], top(k) or reroll(r)")),
            };
            if slot.replace(value).is_some() {
                return Err(refused("`roll` keeps once and rerolls once"));
            }
        }
        self.pcgen_roll(id, arguments[0], arguments[1], keep, reroll)
    }

    fn pcgen_roll(
        &mut self,
        id: Id,
        count: Id,
        sides: Id,
        keep: Option<Id>,
        reroll: Option<Id>,
    ) -> Result<F::Form> {
        let (ast, span) = (self.ast, self.ast[id].span);
        let mut size = ast.literal(count);
        let count = self.quantity(count)?;
        let sides = if let Kind::List(_) = ast[sides].kind {
            let sizes = self.list(sides, 0, Self::quantity)?;
            self.call(
                "total",
                [self.forms.watched(self.call("roll", [self.int(1), sizes], span), sides)],
                span,
            )
        } else {
            self.quantity(sides)?
        };
        let mut steps = Steps::<F>::new();
        if let Some(reroll) = reroll {
            let limit = self.quantity(reroll)?;
            steps.push(Step::new(
                "reroll",
                [self.pick(Pick::AtMost, limit, span)],
                ast[reroll].span,
            ));
        }
        if let Some(keep) = keep {
            steps.push(match ast[keep].kind {
                Kind::List(_) => self.keep_places(keep, &mut size, ast[keep].span),
                _ => self.keep_exactly(Pick::Highest, keep, &mut size, ast[keep].span),
            }?);
        }
        let pool = self.forms.watched(self.call("roll", [count, sides], span), id);
        Ok(self.pipeline(
            pool,
            steps.into_iter(),
            keep.into_iter().chain(reroll).any(|amount| ast[amount].draws),
            span,
        ))
    }
}
