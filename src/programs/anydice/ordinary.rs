//! An AnyDice expression as ordinary dice Scheme, if it is only dice, arithmetic and built-in functions.
//!
//! That shows its dice when it is rolled, and needs no distribution to be worked out first. Its odds are the library's.

use foldhash::HashMap;

use crate::base::error::Span;
use crate::base::limits::deeper;
use crate::base::sorting::Arrange;
use crate::number::Number;
use crate::scheme::syntax::Syntax;

/// The most items of a sequence, and the most forms of a variable's roll, that are written out.
const SIZE: usize = 200;

/// A number, a sequence of written numbers, or dice.
#[derive(Clone)]
pub(super) struct Ordinary {
    /// The code for it as a number, which for a sequence or dice is the sum.
    pub sum: Syntax,
    /// A number that this is never below, and the most that it can be, where those are plain.
    least: Option<i64>,
    most: Option<i64>,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    Number,
    Sequence(Vec<i64>),
    /// The code for its pool, and how many dice that has if that is written.
    Pool(Syntax, Option<i64>),
    /// One die, whose faces are the sums.
    Die,
    /// Dice of which only the sum is known.
    Sum,
}

/// What is known at some point of a program's top level.
#[derive(Clone)]
pub(super) struct Context<'a> {
    /// The variables whose values are ordinary. A number is its own name, and any other is the code for it.
    pub values: HashMap<String, Ordinary>,
    pub explode_depth: Option<i64>,
    pub is_highest_first: Option<bool>,
    /// Whether the program sets a variable or defines a function, so that it is neither the host's nor built in.
    pub is_own: &'a dyn Fn(&str) -> bool,
}

fn call(name: &'static str, operands: impl IntoIterator<Item = Syntax>, span: Span) -> Syntax {
    Syntax::list([Syntax::builtin(name)].into_iter().chain(operands).collect::<Vec<_>>(), span)
}

fn quoted(items: &[i64], span: Span) -> Syntax {
    call("quote", [Syntax::list(items.iter().copied().map(Syntax::int), span)], span)
}

/// A test as 1 or 0.
fn truth(test: Syntax) -> Syntax {
    let span = test.span;
    call("if", [test, Syntax::int(1), Syntax::int(0)], span)
}

impl Ordinary {
    pub fn number(sum: Syntax, least: Option<i64>) -> Ordinary {
        Ordinary { sum, least, most: None, shape: Shape::Number }
    }

    fn int(n: i64) -> Ordinary {
        Ordinary { most: Some(n), ..Ordinary::number(Syntax::int(n), Some(n)) }
    }

    fn of_pool(
        pool: Syntax,
        count: Option<i64>,
        least: Option<i64>,
        most: Option<i64>,
    ) -> Ordinary {
        Ordinary {
            sum: call("total", [pool.clone()], pool.span),
            least,
            most,
            shape: Shape::Pool(pool, count),
        }
    }

    fn of_die(sum: Syntax, least: Option<i64>) -> Ordinary {
        Ordinary { shape: Shape::Die, ..Ordinary::number(sum, least) }
    }

    pub fn is_number(&self) -> bool {
        matches!(self.shape, Shape::Number)
    }

    fn is_dice(&self) -> bool {
        matches!(self.shape, Shape::Pool(..) | Shape::Die | Shape::Sum)
    }

    fn may_be_several_dice(&self) -> bool {
        self.is_dice() && !matches!(self.shape, Shape::Pool(_, Some(1)) | Shape::Die)
    }

    pub fn is_small(&self) -> bool {
        self.sum.walk().nth(SIZE).is_none()
    }

    /// The same number, under the name of a variable that holds it.
    pub fn named(&self, name: &Syntax) -> Ordinary {
        Ordinary { sum: name.clone(), ..self.clone() }
    }

    pub fn value(&self) -> Option<i64> {
        self.least.filter(|_| self.least == self.most && !self.is_dice())
    }

    /// Its items, as a number is a sequence of one.
    pub fn items(&self) -> Option<Vec<i64>> {
        if let Shape::Sequence(items) = &self.shape {
            Some(items.clone())
        } else {
            Some(vec![self.value()?])
        }
    }

    fn pool(&self) -> Option<(Syntax, Option<i64>)> {
        if let Shape::Pool(pool, count) = &self.shape { Some((pool.clone(), *count)) } else { None }
    }

    fn as_test(&self) -> Syntax {
        match self.sum.children() {
            [head, test, yes, _]
                if head.name() == Some("if") && yes.number() == Some(&Number::Int(1)) =>
            {
                test.clone()
            }
            _ => call("not", [call("zero?", [self.sum.clone()], self.sum.span)], self.sum.span),
        }
    }

    /// What an output of it rolls. A sequence is the die that has its items as faces.
    pub fn rolled(&self, span: Span) -> Option<Syntax> {
        Some(if self.is_number() {
            self.sum.clone()
        } else {
            dice(&Ordinary::int(1), self, span)?.sum
        })
    }
}

fn dice(count: &Ordinary, faces: &Ordinary, span: Span) -> Option<Ordinary> {
    let (sides, least, most) = match &faces.shape {
        Shape::Number => (
            faces.sum.clone(),
            (faces.least > Some(0)).then_some(1),
            faces.value().filter(|&n| n > 0),
        ),
        Shape::Sequence(items) => {
            (quoted(items, span), items.iter().copied().min(), items.iter().copied().max())
        }
        _ if count.value() == Some(1) => return Some(faces.clone()),
        _ => (
            call("lambda", [Syntax::list([], span), faces.sum.clone()], span),
            faces.least,
            faces.most,
        ),
    };
    // No dice at all are one die that shows 0, which only their sum hides.
    let is_plain =
        count.least >= Some(i64::from(!count.is_dice())) && (least.is_some() || !faces.is_number());
    let pool =
        call(if is_plain { "roll" } else { "roll-signed" }, [count.sum.clone(), sides], span);
    let times =
        |count: Option<i64>, face: Option<i64>| count.filter(|&n| n >= 0)?.checked_mul(face?);
    let least = times(count.least, least.filter(|&n| n >= 0 || count.value().is_some()));
    let own = Ordinary::of_pool(
        pool,
        count.value().filter(|&n| n > 0),
        least,
        times(count.value(), most),
    );
    // One of some dice is those very dice.
    let may_be_faces = faces.may_be_several_dice() && count.least < Some(2);
    Some(match (count.is_dice(), may_be_faces) {
        (true, _) => Ordinary { shape: Shape::Die, ..own },
        (_, true) => Ordinary { shape: Shape::Sum, ..own },
        _ => own,
    })
}

/// The sum of so many dice from one end of a pool, after some are passed over.
fn ranked(
    pool: &Ordinary,
    from_top: bool,
    passed: i64,
    taken: &Ordinary,
    span: Span,
) -> Option<Ordinary> {
    let (mut dice, _) = pool.pool()?;
    if passed > 0 {
        dice = call(
            if from_top { "drop-top" } else { "drop-bottom" },
            [Syntax::int(passed), dice],
            span,
        );
    }
    let count = if taken.least >= Some(0) {
        taken.sum.clone()
    } else {
        call("max", [Syntax::int(0), taken.sum.clone()], span)
    };
    let kept = call(if from_top { "keep-top" } else { "keep-bottom" }, [count, dice], span);
    Some(Ordinary::of_die(call("total", [kept], span), (pool.least >= Some(0)).then_some(0)))
}

/// How many dice of a pool show one of some faces.
fn count(faces: &Ordinary, pool: &Ordinary, span: Span) -> Option<Syntax> {
    let which = match &faces.shape {
        Shape::Number => faces.sum.clone(),
        Shape::Sequence(items) if items.len() == 1 => faces.sum.clone(),
        Shape::Sequence(items)
            if items.is_sorted_by(|a, b| a < b) || items.is_sorted_by(|a, b| a > b) =>
        {
            call("any-of", items.iter().copied().map(Syntax::int), span)
        }
        _ => return None,
    };
    Some(call("count", [which, pool.pool()?.0], span))
}

fn operator(name: &str, a: &Ordinary, b: &Ordinary, span: Span) -> Option<Ordinary> {
    let both = [a.sum.clone(), b.sum.clone()];
    let ends = |each: fn(i64, i64) -> Option<i64>, x: Option<i64>, y: Option<i64>| each(x?, y?);
    let chained = |name| {
        let is_same = a.sum.children().len() > 2 && a.sum.children()[0].name() == Some(name);
        let first = if is_same { &a.sum.children()[1..] } else { std::slice::from_ref(&a.sum) };
        call(name, first.iter().chain([&b.sum]).cloned(), span)
    };
    let are_natural = a.least >= Some(0) && b.least >= Some(0);
    let comparisons = [
        ("equal", "="),
        ("unequal", "="),
        ("less", "<"),
        ("greater", ">"),
        ("no-greater", "<="),
        ("no-less", ">="),
    ];
    let (sum, least, most) = match name {
        "add" => (
            chained("+"),
            ends(i64::checked_add, a.least, b.least),
            ends(i64::checked_add, a.most, b.most),
        ),
        "subtract" => (
            chained("-"),
            ends(i64::checked_sub, a.least, b.most),
            ends(i64::checked_sub, a.most, b.value()),
        ),
        "multiply" if are_natural => (
            chained("*"),
            ends(i64::checked_mul, a.least, b.least),
            ends(i64::checked_mul, a.most, b.most),
        ),
        "multiply" => (chained("*"), None, None),
        "divide" => (
            call(if b.least > Some(0) { "quotient" } else { "quotient-or-zero" }, both, span),
            are_natural.then_some(0),
            None,
        ),
        "power" if b.least >= Some(0) => (call("expt", both, span), are_natural.then_some(0), None),
        "[highest of ? and ?]" => (call("max", both, span), a.least.max(b.least), None),
        "[lowest of ? and ?]" => (call("min", both, span), a.least.min(b.least), None),
        "both" | "either" => (
            truth(call(
                if name == "both" { "and" } else { "or" },
                [a.as_test(), b.as_test()],
                span,
            )),
            Some(0),
            None,
        ),
        // A sequence is compared item by item, except with dice.
        _ if (a.is_number() && b.is_number()) || a.is_dice() || b.is_dice() => {
            let test = call(comparisons.iter().find(|(own, _)| *own == name)?.1, both, span);
            (truth(if name == "unequal" { call("not", [test], span) } else { test }), Some(0), None)
        }
        _ => return None,
    };
    Some(Ordinary {
        sum,
        least,
        most,
        shape: if a.is_dice() || b.is_dice() { Shape::Die } else { Shape::Number },
    })
}

impl Context<'_> {
    pub fn of(&self, form: &Syntax) -> Option<Ordinary> {
        let span = form.span;
        if let Some(name) = form.name() {
            let of_host = || (!(self.is_own)(name)).then(|| Ordinary::number(form.clone(), None));
            return self
                .values
                .get(name)
                .map(|own| if own.is_number() { own.named(form) } else { own.clone() })
                .or_else(of_host);
        }
        let Some((head, operands)) = form.children().split_first() else {
            return if let Number::Int(n) = form.number()? {
                Some(Ordinary::int(*n))
            } else {
                None
            };
        };
        let name = head.name().filter(|name| !(self.is_own)(name))?;
        let operands = if name == "quote" { operands[0].children() } else { operands };
        let all = operands.iter().map(|own| deeper(|| self.of(own))).collect::<Option<Vec<_>>>()?;
        let items: Vec<i64> = match (name, &all[..]) {
            ("quote" | "sequence", _) => {
                all.iter().map(Ordinary::items).collect::<Option<Vec<_>>>()?.concat()
            }
            ("from-to", [first, last]) => (first.value()?..=last.value()?).take(SIZE + 1).collect(),
            ("repeated", [items, times]) => {
                items.items()?.repeat(usize::try_from(times.value()?).ok()?.min(SIZE + 1))
            }
            _ => return self.applied(name, &all, span),
        };
        let sum = items
            .iter()
            .try_fold(0, |sum: i64, item| sum.checked_add(*item))
            .filter(|_| (1..=SIZE).contains(&items.len()))?;
        Some(Ordinary { shape: Shape::Sequence(items), ..Ordinary::int(sum) })
    }

    fn applied(&self, name: &str, all: &[Ordinary], span: Span) -> Option<Ordinary> {
        let like = |x: &Ordinary, sum, least| {
            if x.is_dice() { Ordinary::of_die(sum, least) } else { Ordinary::number(sum, least) }
        };
        Some(match (name, all) {
            ("known", [x]) => x.clone(),
            ("die", [faces]) => dice(&Ordinary::int(1), faces, span)?,
            ("dice", [count, faces]) => dice(count, faces, span)?,
            ("negative", [x]) if x.sum.number().is_some() => {
                Ordinary::int(x.value()?.checked_neg()?)
            }
            ("negative", [x]) => {
                let own =
                    like(x, call("-", [x.sum.clone()], span), x.most.and_then(i64::checked_neg));
                if x.may_be_several_dice() { Ordinary { shape: Shape::Sum, ..own } } else { own }
            }
            ("negation", [x]) => like(x, truth(call("zero?", [x.sum.clone()], span)), Some(0)),
            ("[absolute ?]", [x]) => like(x, call("abs", [x.sum.clone()], span), Some(0)),
            ("size", [x]) => Ordinary::int(x.pool()?.1?),
            ("[maximum of ?]", [x]) => Ordinary::int(x.most.filter(|_| x.pool().is_some())?),
            ("[count ? in ?]", [faces, pool]) => {
                Ordinary::of_die(count(faces, pool, span)?, Some(0))
            }
            ("[? contains ?]", [pool, face]) if face.is_number() => Ordinary::of_die(
                truth(call(">", [count(face, pool, span)?, Syntax::int(0)], span)),
                Some(0),
            ),
            ("[highest ? of ?]" | "[lowest ? of ?]", [n, pool]) => {
                ranked(pool, name.starts_with("[h"), 0, n, span)?
            }
            ("[middle ? of ?]", [n, pool]) => {
                let size = pool.pool()?.1?;
                let n = n.value()?.clamp(0, size);
                ranked(pool, self.is_highest_first?, (size - n) / 2, &Ordinary::int(n), span)?
            }
            ("select", [positions, pool]) => {
                let (mut positions, from_top) = (positions.items()?, self.is_highest_first?);
                positions.arrange_by(Ord::cmp);
                if positions[0] > 0 && positions.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
                    return ranked(
                        pool,
                        from_top,
                        positions[0] - 1,
                        &Ordinary::int(positions.len() as i64),
                        span,
                    );
                }
                let (dice, size) = pool.pool().and_then(|(dice, size)| Some((dice, size?)))?;
                let index = |&position: &i64| {
                    (1..=size)
                        .contains(&position)
                        .then(|| if from_top { size - position } else { position - 1 })
                };
                let indices = positions
                    .iter()
                    .map(index)
                    .collect::<Option<Vec<_>>>()
                    .filter(|_| positions.is_sorted_by(|a, b| a < b))?;
                Ordinary::of_die(
                    call(
                        "total",
                        [call("keep-indices", [quoted(&indices, span), dice], span)],
                        span,
                    ),
                    None,
                )
            }
            ("[explode ?]", [x]) => {
                let (top, (pool, size)) = (Syntax::int(x.most?), x.pool()?);
                let one = if size == Some(1) {
                    pool
                } else {
                    call(
                        "roll",
                        [
                            Syntax::int(1),
                            call("lambda", [Syntax::list([], span), x.sum.clone()], span),
                        ],
                        span,
                    )
                };
                let exploded =
                    call("explode-up-to", [Syntax::int(self.explode_depth?), top, one], span);
                Ordinary::of_die(call("total", [exploded], span), x.least.filter(|&n| n >= 0))
            }
            (_, [n, pools @ ..]) if name.contains("est ? of ? and") => {
                let pools =
                    pools.iter().map(|own| Some(own.pool()?.0)).collect::<Option<Vec<_>>>()?;
                ranked(
                    &Ordinary::of_pool(call("join", pools, span), None, None, None),
                    name.starts_with("[h"),
                    0,
                    n,
                    span,
                )?
            }
            (_, [a, b]) => operator(name, a, b, span)?,
            _ => return None,
        })
    }
}
