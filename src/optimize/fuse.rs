//! Recognising a [`Chain`] in nested calls.

use smallvec::SmallVec;

use super::chain::Chain;
use super::steps::{End, Operand, Sides, Start, Step, Which};
use crate::base::limits::SIDES;
use crate::base::sorting::Arrange;
use crate::dice::arguments::{self, Pick};
use crate::dice::change::{Change, Verb};
use crate::dice::pool::{Rerolls, Shape};
use crate::dice::selector::{Clause, Comparison, Selector};
use crate::scheme::builtins::Language;
use crate::scheme::ir::Ir;
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::value::Value;
use crate::scheme::word::Word;

/// What must be done about an operand before it can be an argument of the chain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Nothing,
    /// It was the operand of a selector, which would have refused it before any later operand ran.
    Check(Pick),
    /// The chain is right only if it turns out to be a number.
    Number,
    /// The chain is right only if its die is no procedure.
    PlainDie,
}

/// The operands of a chain that are not constants, in the order evaluated.
pub(super) type Operands<'a> = SmallVec<[(&'a mut Ir, Need); 4]>;

const MOST_STEPS: usize = 16;
const MARKING: &str = "%marked-successes";

fn verb(name: &str) -> Option<Verb> {
    Some(match name {
        "keep" => Verb::Keep,
        "drop" => Verb::Drop,
        "reroll" => Verb::Reroll,
        "reroll-once" => Verb::RerollOnce,
        "explode" => Verb::Explode,
        "explode-once" => Verb::ExplodeOnce,
        "compound" => Verb::Compound,
        "penetrate" => Verb::Penetrate,
        "crit-on" => Verb::CritOn,
        "fail-on" => Verb::FailOn,
        _ => return None,
    })
}

fn rank(name: &str) -> Option<(Verb, Pick)> {
    Some(match name {
        "keep-top" => (Verb::Keep, Pick::Highest),
        "keep-bottom" => (Verb::Keep, Pick::Lowest),
        "drop-top" => (Verb::Drop, Pick::Highest),
        "drop-bottom" => (Verb::Drop, Pick::Lowest),
        _ => return None,
    })
}

fn pick(name: &str) -> Option<Pick> {
    Some(match name {
        "highest" => Pick::Highest,
        "lowest" => Pick::Lowest,
        "above" => Pick::Compare(Comparison::Above),
        "below" => Pick::Compare(Comparison::Below),
        "at-least" => Pick::Compare(Comparison::AtLeast),
        "at-most" => Pick::Compare(Comparison::AtMost),
        _ => return None,
    })
}

/// Whether this is a call that changes the pool that is its last operand.
pub(super) fn is_step(language: &Language, ir: &Ir) -> bool {
    let Ir::CallBuiltin(builtin, operands, _) = ir else { return false };
    match (language.name(*builtin), operands.len()) {
        ("sort-up" | "sort-down", 1) | ("clamp" | "with-rerolls", 3) => true,
        (name, 2) => name == "keep-indices" || verb(name).is_some() || rank(name).is_some(),
        _ => false,
    }
}

fn datum(ir: &Ir) -> Option<&Syntax> {
    if let Ir::Const(datum) = ir { Some(datum) } else { None }
}

/// The selector for an operand that is a valid constant.
fn known_pick(pick: Pick, operand: &Ir) -> Option<Selector> {
    let rank = || operand.as_int().and_then(|n| usize::try_from(n).ok());
    Some(Selector::from(match pick {
        Pick::Highest => Clause::Highest(rank()?),
        Pick::Lowest => Clause::Lowest(rank()?),
        Pick::Compare(comparison) => Clause::Compare(comparison, datum(operand)?.number()?.clone()),
    }))
}

pub(super) fn known_selector(language: &Language, ir: &Ir) -> Option<Selector> {
    let Ir::CallBuiltin(builtin, operands, _) = ir else {
        return match datum(ir)?.kind {
            Kind::Bool(false) => Some(Selector::default()),
            _ => known_pick(Pick::Compare(Comparison::Equal), ir),
        };
    };
    match (language.name(*builtin), &operands[..]) {
        ("top-face", []) => Some(Clause::TopFace.into()),
        ("any-of", parts)
            if parts.len() < 64
                && !parts
                    .iter()
                    .any(|part| matches!(part, Ir::CallBuiltin(inner, ..) if inner == builtin)) =>
        {
            parts.iter().try_fold(Selector::default(), |all, part| {
                Some(all.or(&known_selector(language, part)?))
            })
        }
        (name, [operand]) => known_pick(pick(name)?, operand),
        _ => None,
    }
}

/// Whether an expression gives a number whenever it gives anything.
fn is_number(language: &Language, ir: &Ir) -> bool {
    match ir {
        Ir::Tagged(_, form) => is_number(language, form),
        Ir::CallBuiltin(builtin, ..) => matches!(
            language.name(*builtin),
            "+" | "-"
                | "*"
                | "/"
                | "min"
                | "max"
                | "abs"
                | "floor"
                | "ceiling"
                | "round-half-up"
                | "total"
                | "count"
                | MARKING
                | "length"
        ),
        _ => datum(ir).is_some_and(|datum| datum.number().is_some()),
    }
}

fn known_shape(ir: &Ir) -> Option<Shape> {
    if let Some(sides) = ir.as_int() {
        return (1..=SIDES).contains(&sides).then_some(Shape::Sides(sides));
    }
    let faces = datum(ir)?.items().filter(|faces| (1..=1000).contains(&faces.len()))?;
    let plain = |face: &Syntax| {
        face.walk().all(|part| !matches!(part.kind, Kind::Label(..) | Kind::Reference(_)))
    };
    let face =
        |face: &Syntax| arguments::face(Value::of(face.clone())).ok().filter(|_| plain(face));
    Some(arguments::listed(&faces.iter().map(face).collect::<Option<Vec<_>>>()?))
}

struct Reader<'a, 'l> {
    language: &'l Language,
    operands: Operands<'a>,
}

impl<'a> Reader<'a, '_> {
    fn argument(&mut self, ir: &'a mut Ir, need: Need) -> usize {
        let need =
            if need == Need::Number && is_number(self.language, ir) { Need::Nothing } else { need };
        self.operands.push((ir, need));
        self.operands.len() - 1
    }

    fn operand(&mut self, ir: &'a mut Ir) -> Operand {
        match (ir.as_int().and_then(Word::try_int), datum(ir)) {
            (Some(n), _) => Operand::Known(n),
            (_, Some(Syntax { kind: Kind::Bool(false), .. })) => Operand::Known(Word::FALSE),
            _ => Operand::Argument(self.argument(ir, Need::Nothing)),
        }
    }

    fn which(&mut self, ir: &'a mut Ir) -> Option<Which> {
        if let Some(selector) = known_selector(self.language, ir) {
            return Some(Which::Known(selector));
        }
        let equal = Pick::Compare(Comparison::Equal);
        let picked = match &*ir {
            Ir::CallBuiltin(builtin, operands, _) if operands.len() == 1 => {
                pick(self.language.name(*builtin))
            }
            _ => None,
        };
        Some(match (picked, ir) {
            (Some(pick), Ir::CallBuiltin(_, operands, _)) => {
                Which::Computed(pick, self.argument(&mut operands[0], Need::Check(pick)))
            }
            (_, ir @ (Ir::Local(..) | Ir::Variable(..) | Ir::Tagged(..))) => {
                Which::Computed(equal, self.argument(ir, Need::Number))
            }
            (_, ir) if is_number(self.language, ir) => {
                Which::Computed(equal, self.argument(ir, Need::Nothing))
            }
            _ => return None,
        })
    }

    fn step(&mut self, name: &str, operands: &'a mut [Ir]) -> Option<Step> {
        let select = |verb, which| match which {
            Which::Known(selector) => Step::Known(Change::Select(verb, selector)),
            computed => Step::Select(verb, computed),
        };
        Some(match (name, operands) {
            (_, []) => Step::Known(Change::Sort { ascending: name == "sort-up" }),
            ("clamp", [low, high]) => match (self.operand(low), self.operand(high)) {
                (Operand::Known(low), Operand::Known(high)) => Step::Known(Change::Clamp(
                    low.as_int().unwrap_or(i64::MIN),
                    high.as_int().unwrap_or(i64::MAX),
                )),
                (low, high) => Step::Clamp(low, high),
            },
            (_, [always, once]) => match [self.which(always)?, self.which(once)?] {
                [Which::Known(always), Which::Known(once)] => {
                    Step::Known(Change::WithRerolls(Box::new(Rerolls { always, once })))
                }
                both => Step::WithRerolls(Box::new(both)),
            },
            ("keep-indices", [list]) => {
                let place = |item: &Syntax| usize::try_from(Ir::Const(item.clone()).as_int()?).ok();
                let mut places: Vec<usize> =
                    datum(list)?.items()?.iter().map(place).collect::<Option<_>>()?;
                places.arrange_by(Ord::cmp);
                places.dedup();
                Step::Known(Change::Select(Verb::Keep, Clause::Places(places.into()).into()))
            }
            (_, [operand]) => match rank(name) {
                Some((verb, pick)) => select(
                    verb,
                    known_pick(pick, operand).map_or_else(
                        || Which::Computed(pick, self.argument(operand, Need::Nothing)),
                        Which::Known,
                    ),
                ),
                None => select(verb(name)?, self.which(operand)?),
            },
            _ => return None,
        })
    }
}

/// The name and operands of a call to a standard procedure, and the tag on it or 0.
pub(super) fn call<'a>(language: &Language, ir: &'a Ir) -> Option<(&'static str, &'a [Ir], u16)> {
    match ir {
        Ir::CallBuiltin(builtin, operands, _) => Some((language.name(*builtin), operands, 0)),
        Ir::Tagged(tag, form) if !matches!(**form, Ir::Tagged(..)) => {
            call(language, form).map(|(name, operands, _)| (name, operands, *tag))
        }
        _ => None,
    }
}

pub(super) fn operands(ir: &mut Ir) -> &mut [Ir] {
    match ir {
        Ir::CallBuiltin(_, operands, _) => operands,
        Ir::Tagged(_, form) => operands(form),
        _ => &mut [],
    }
}

/// What the steps of a chain start from, if they are all keeps and drops.
pub(super) fn under_keeps<'a>(language: &Language, mut ir: &'a Ir) -> &'a Ir {
    while let Some((name, [_, inner], _)) = call(language, ir)
        && (rank(name).is_some() || matches!(name, "keep" | "drop"))
    {
        ir = inner;
    }
    ir
}

/// The chain that a call is, and its operands.
pub(super) fn chain<'a>(language: &Language, mut ir: &'a mut Ir) -> Option<(Chain, Operands<'a>)> {
    let mut reader = Reader { language, operands: Operands::new() };
    let (name, length) = call(language, ir).map(|(name, operands, _)| (name, operands.len()))?;
    let end = match (name, length) {
        ("total" | "faces", 1) | ("count", 2) | ("successes" | MARKING, 3) => {
            let (inner, selectors) = operands(ir).split_last_mut()?;
            ir = inner;
            match selectors {
                [hit] => {
                    End::Score(Box::new([reader.which(hit)?, Which::Known(Selector::default())]))
                }
                [hit, miss] => End::Score(Box::new([reader.which(hit)?, reader.which(miss)?])),
                _ if name == "faces" => End::Faces,
                _ => End::Total,
            }
        }
        ("roll", 2) => End::Pool,
        _ if is_step(language, ir) => End::Pool,
        _ => return None,
    };
    let makes_pool = matches!(end, End::Pool);
    let is_group =
        !makes_pool && matches!(call(language, under_keeps(language, ir)), Some(("group", _, 0)));
    let (group_tag, mut ir) = match (is_group, ir) {
        (true, Ir::Tagged(tag, form)) => (*tag, &mut **form),
        (_, ir) => (0, ir),
    };
    let mut steps = Vec::new();
    // A pool that the program keeps is changed by one call at a time, since each may wait for faces.
    while steps.len() < if makes_pool { 1 } else { MOST_STEPS } && is_step(language, ir) {
        let name = call(language, ir)?.0;
        let (inner, own) = operands(ir).split_last_mut()?;
        steps.push(reader.step(name, own)?);
        ir = inner;
    }
    steps.reverse();
    let start = match call(language, ir) {
        Some(("roll", [_, sides], tag))
            if !(makes_pool && steps.iter().any(Step::draws))
                && (datum(sides).is_none() || known_shape(sides).is_some()) =>
        {
            let [count, sides] = operands(ir) else { return None };
            let count = reader.operand(count);
            let sides = known_shape(sides).map_or_else(
                || Sides::Argument(reader.argument(sides, Need::Number)),
                Sides::Known,
            );
            Start::Dice { count, sides, tag }
        }
        Some(("group", _, 0)) if is_group => {
            let first = reader.operands.len();
            operands(ir).iter_mut().for_each(|member| _ = reader.argument(member, Need::Nothing));
            Start::Members { first, tag: group_tag }
        }
        _ if group_tag != 0 || (steps.is_empty() && !matches!(end, End::Score(_))) => return None,
        _ => {
            match steps.iter().filter(|step| step.draws()).count() {
                0 => reader.argument(ir, Need::Nothing),
                1 if steps[0].draws() => reader.argument(ir, Need::PlainDie),
                _ => return None,
            };
            Start::Given
        }
    };
    let written_out = reader.operands.len() == usize::from(matches!(start, Start::Given));
    let mut chain = Chain::new(start, steps, end, written_out);
    chain.marks = name == MARKING;
    Some((chain, reader.operands))
}
