//! Rolling, beside the crates tyche and xdy and a loop written for each roll.
//!
//! Every side has a seeded non-cryptographic generator, and must first show the
//! roll's true mean. Neither peer can skip its record of the dice, so both do the
//! same work in the first two tables. xdy has no exploding dice.

use std::hint::black_box;

use anyhow::{Result, ensure};
use fastrand::Rng;
use lambdice::{Engine, Value};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use tyche::Expr;
use tyche::dice::roller::{FastRand, Roller};

use crate::measure::{Side, batched, race};
use crate::report::{Verdict, header, ratio, row, time};

const SEED: u64 = 7;
const ROUNDS: usize = 9;

struct Case {
    text: &'static str,
    tyche: &'static str,
    xdy: Option<&'static str>,
    mean: f64,
    by_hand: fn(&Case) -> Result<Side<'static>>,
}

const CASES: [Case; 6] = [
    Case {
        text: "1d20+5",
        tyche: "1d20+5",
        xdy: Some("1d20+5"),
        mean: 15.5,
        by_hand: |case| case.rust(|rng| die(rng, 20) + 5),
    },
    Case {
        text: "4d6kh3",
        tyche: "4d6kh3",
        xdy: Some("4d6 drop lowest 1"),
        mean: 15869.0 / 1296.0,
        by_hand: |case| {
            case.rust(|rng| {
                let [a, b, c, d] = std::array::from_fn(|_| die(rng, 6));
                a + b + c + d - a.min(b).min(c).min(d)
            })
        },
    },
    Case {
        text: "8d6",
        tyche: "8d6",
        xdy: Some("8d6"),
        mean: 28.0,
        by_hand: |case| case.rust(|rng| (0..8).map(|_| die(rng, 6)).sum()),
    },
    Case {
        text: "100d20",
        tyche: "100d20",
        xdy: Some("100d20"),
        mean: 1050.0,
        by_hand: |case| case.rust(|rng| (0..100).map(|_| die(rng, 20)).sum()),
    },
    Case {
        text: "10d6e6",
        tyche: "10d6x",
        xdy: None,
        mean: 42.0,
        by_hand: |case| {
            case.rust(|rng| {
                let (mut left, mut total) = (10, 0);
                while left > 0 {
                    let face = die(rng, 6);
                    total += face;
                    left -= i32::from(face != 6);
                }
                total
            })
        },
    },
    Case {
        text: "2d20kh1+1d4+7",
        tyche: "2d20kh1+1d4+7",
        xdy: Some("2d20 drop lowest 1 + 1d4 + 7"),
        mean: 23.325,
        by_hand: |case| case.rust(|rng| die(rng, 20).max(die(rng, 20)) + die(rng, 4) + 7),
    },
];

#[inline(always)]
fn die(rng: &mut Rng, sides: u32) -> i64 {
    i64::from(rng.u32(1..=sides))
}

fn engine() -> Engine {
    let mut engine = Engine::new();
    engine.set_seed(SEED);
    engine
}

fn integer(value: &Value) -> i64 {
    value.as_i64().expect("these rolls give integers")
}

/// The place of a peer that cannot express a roll.
fn absent() -> Result<Side<'static>> {
    Ok(Box::new(|| Ok(f64::INFINITY)))
}

impl Case {
    /// Checks that a way of rolling has the right mean, to five standard errors.
    fn side(&self, who: &str, mut roll: impl FnMut() -> i64 + 'static) -> Result<Side<'static>> {
        const TRIALS: usize = 10_000;
        let misses: Vec<f64> = (0..TRIALS).map(|_| roll() as f64 - self.mean).collect();
        let spread = misses.iter().map(|miss| miss * miss).sum::<f64>().sqrt();
        let drift = misses.iter().sum::<f64>();
        let mean = self.mean + drift / TRIALS as f64;
        ensure!(drift.abs() < 5.0 * spread, "{who} rolls {} with a mean of {mean}", self.text);
        Ok(batched(roll))
    }

    fn rust(&self, roll: impl Fn(&mut Rng) -> i64 + 'static) -> Result<Side<'static>> {
        let mut rng = Rng::with_seed(SEED);
        self.side("the loop", move || roll(&mut rng))
    }

    fn tyche_compiled(&self) -> Result<Side<'static>> {
        let mut rng = FastRand::with_seed(SEED);
        match self.tyche.parse()? {
            // Bare dice have a shorter path than an expression.
            Expr::Dice(dice) => self.side("tyche", move || {
                black_box(&rng.roll(black_box(&dice), true).unwrap()).total().unwrap().into()
            }),
            expr => self.side("tyche", move || {
                black_box(&black_box(&expr).eval(&mut rng).unwrap()).calc().unwrap().into()
            }),
        }
    }

    fn xdy_compiled(&self) -> Result<Side<'static>> {
        let Some(text) = self.xdy else { return absent() };
        let mut evaluator = xdy::Evaluator::new(xdy::compile(text)?);
        let mut rng = SmallRng::seed_from_u64(SEED);
        self.side("xdy", move || evaluator.evaluate([], &mut rng).unwrap().result.into())
    }

    /// Times all four sides, prints their row, and gives our speed-up over the faster peer.
    fn compare(&self, [ours, tyche, xdy]: [Side<'_>; 3]) -> Result<f64> {
        let times = race(ROUNDS, [ours, tyche, xdy, (self.by_hand)(self)?])?;
        let speedup = times[1].min(times[2]) / times[0];
        let [ours, tyche, xdy, by_hand] =
            times.map(|seconds| if seconds.is_finite() { time(seconds) } else { "n/a".into() });
        row([&format!("`{}`", self.text), &ours, &tyche, &xdy, &by_hand, &ratio(speedup)]);
        Ok(speedup)
    }
}

fn table(title: &str, sides: impl Fn(&Case) -> Result<[Side<'static>; 3]>) -> Result<Vec<f64>> {
    header(title, &["Roll", "lambdice", "tyche", "xdy", "Rust loop, total only", "Speed-up"]);
    CASES.iter().map(|case| case.compare(sides(case)?)).collect()
}

pub fn total() -> Result<Vec<Verdict>> {
    let work = "A compiled roll, total only";
    let speedups = table(work, |case| {
        let mut engine = engine();
        let roll = engine.compile(case.text)?;
        let ours = case.side("lambdice", move || integer(&engine.total(&roll).unwrap()))?;
        Ok([ours, case.tyche_compiled()?, case.xdy_compiled()?])
    })?;
    let target = "3× as fast as tyche and xdy, none under 1.5×";
    Ok(vec![Verdict::of_speedups(work, target, &speedups, (3.0, 1.5))])
}

pub fn recorded() -> Result<Vec<Verdict>> {
    let work = "A compiled roll, every die recorded";
    let speedups = table(work, |case| {
        let mut engine = engine();
        let roll = engine.compile(case.text)?;
        let ours = move || integer(black_box(&engine.roll(&roll).unwrap()).total());
        Ok([case.side("lambdice", ours)?, case.tyche_compiled()?, case.xdy_compiled()?])
    })?;
    Ok(vec![Verdict::of_speedups(work, "as fast as tyche and xdy", &speedups, (1.0, 0.0))])
}

pub fn text() -> Result<Vec<Verdict>> {
    let work = "Text to total, nothing cached";
    let speedups = table(work, |case| {
        let (mut engine, text) = (engine(), case.text);
        let ours =
            case.side("lambdice", move || integer(&engine.total(black_box(text)).unwrap()))?;

        let (mut rng, text) = (FastRand::with_seed(SEED), case.tyche);
        let tyche = case.side("tyche", move || {
            let expr: Expr = black_box(text).parse().unwrap();
            expr.eval(&mut rng).unwrap().calc().unwrap().into()
        })?;

        // For a single roll, xdy's optimiser costs more than it saves.
        let mut rng = SmallRng::seed_from_u64(SEED);
        let xdy = case.xdy.map_or_else(absent, |text| {
            case.side("xdy", move || {
                xdy::evaluate_unoptimized(black_box(text), [], [], &mut rng).unwrap().result.into()
            })
        })?;
        Ok([ours, tyche, xdy])
    })?;
    Ok(vec![Verdict::of_speedups(work, "as fast as tyche and xdy", &speedups, (1.0, 0.0))])
}
