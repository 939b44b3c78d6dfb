//! Rolling the dice of `rolls.tsv`, beside tyche and xdy.
//!
//! Every side has a seeded non-cryptographic generator, and must first show the roll's
//! true mean. Neither peer can skip its record of the dice. tyche has no variables or labels,
//! so it is given the numbers, and an empty cell is a roll that a peer cannot express.

use std::hint::black_box;

use anyhow::{Context, Result, ensure};
use lambdice::{Dialect, Engine, OddsOptions, Value};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use tyche::Expr;
use tyche::dice::roller::{FastRand, Roller};

use crate::measure::{Side, batched, race};
use crate::report::{Summary, header, ratio, row, time};

const SEED: u64 = 7;
const ROUNDS: usize = 9;
/// Far more texts than an engine remembers, and far fewer.
const NEW_TEXTS: i64 = 10_000;
const RECENT_TEXTS: i64 = 50;
const VARIABLES: [(&str, i32); 2] = [("dex", 3), ("prof", 2)];
const PEERS: &str = "the faster of tyche and xdy";

struct Case {
    dialect: Dialect,
    text: &'static str,
    /// The same dice, only added up.
    bare: &'static str,
    tyche: &'static str,
    xdy: &'static str,
    mean: f64,
}

fn engine(dialect: Dialect) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine.set_seed(SEED);
    engine.set_markers(true);
    VARIABLES.into_iter().for_each(|(name, value)| engine.set_var(name, i64::from(value)));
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
    fn new(dialect: Dialect, text: &'static str) -> Result<Case> {
        let odds = engine(dialect).odds(text, &OddsOptions::default())?;
        let mean = odds.mean().context("a roll needs a mean")?;
        Ok(Case { dialect, text, bare: "", tyche: "", xdy: "", mean })
    }

    fn all() -> Result<Vec<Case>> {
        let case = |line: &'static str| {
            let mut cells = line.split('\t');
            let [dialect, text, bare, tyche, xdy] = [(); 5].map(|()| cells.next().unwrap_or(""));
            Ok(Case { bare, tyche, xdy, ..Case::new(dialect.parse()?, text)? })
        };
        include_str!("../rolls.tsv").lines().skip(1).map(case).collect()
    }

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

    fn total(&self, mut engine: Engine, text: &str) -> Result<Side<'static>> {
        let roll = engine.compile(text)?;
        self.side("lambdice", move || integer(&engine.total(&roll).unwrap()))
    }

    fn recorded(&self, mut engine: Engine, text: &str) -> Result<Side<'static>> {
        let roll = engine.compile(text)?;
        self.side("lambdice", move || integer(black_box(&engine.roll(&roll).unwrap()).total()))
    }

    fn tyche_compiled(&self) -> Result<Side<'static>> {
        if self.tyche.is_empty() {
            return absent();
        }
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

    fn xdy_variables(&self) -> Vec<(&'static str, i32)> {
        VARIABLES.into_iter().filter(|(name, _)| self.xdy.contains(name)).collect()
    }

    fn xdy_compiled(&self) -> Result<Side<'static>> {
        if self.xdy.is_empty() {
            return absent();
        }
        let mut evaluator = xdy::Evaluator::new(xdy::compile(self.xdy)?);
        for (name, value) in self.xdy_variables() {
            evaluator.bind(name, value)?;
        }
        let mut rng = SmallRng::seed_from_u64(SEED);
        self.side("xdy", move || evaluator.evaluate([], &mut rng).unwrap().result.into())
    }

    fn title(&self) -> String {
        format!("`{}` ({})", self.text, self.dialect)
    }
}

fn cell(number: f64, show: fn(f64) -> String) -> String {
    if number.is_finite() { show(number) } else { String::new() }
}

fn finite(ratios: impl Iterator<Item = f64>) -> Vec<f64> {
    ratios.filter(|ratio| ratio.is_finite()).collect()
}

pub fn compiled() -> Result<Vec<Summary>> {
    let columns = ["Roll", "Total", "Recorded", "tyche", "xdy", "Speed-ups", "Against a bare sum"];
    header("A compiled roll", &columns);
    let mut ratios = Vec::new();
    for case in Case::all()? {
        let bare = Case::new(Dialect::D20, case.bare)?;
        let sides = [
            case.total(engine(case.dialect), case.text)?,
            case.recorded(engine(case.dialect), case.text)?,
            case.tyche_compiled()?,
            case.xdy_compiled()?,
            bare.total(engine(bare.dialect), bare.text)?,
        ];
        let times @ [total, recorded, tyche, xdy, bare] = race(ROUNDS, sides)?;
        let own = [tyche.min(xdy) / total, tyche.min(xdy) / recorded, total / bare];
        let both = finite(own[..2].iter().copied()).into_iter().map(ratio).collect::<Vec<_>>();
        let [total, recorded, tyche, xdy, _] = times.map(|seconds| cell(seconds, time));
        row([&case.title(), &total, &recorded, &tyche, &xdy, &both.join(", "), &ratio(own[2])]);
        ratios.push(own);
    }
    let column = |at: usize| finite(ratios.iter().map(|own| own[at]));
    Ok(vec![
        Summary::of_speedups("A compiled roll, total only", PEERS, &column(0)),
        Summary::of_speedups("A compiled roll, every die recorded", PEERS, &column(1)),
        Summary::of_costs("A compiled roll, total only", "a bare sum of its dice", &column(2)),
    ])
}

pub fn named() -> Result<Vec<Summary>> {
    let work = "A roll with a named part";
    header(work, &["Roll", "Total", "Written out", "Recorded", "Written out"]);
    let mut costs = Vec::new();
    for (named, written) in [("weapon + dex", "1d8+2+dex"), ("strike * 2", "(1d8+2+dex+2d6)*2")] {
        let case = Case::new(Dialect::D20, written)?;
        let sheet = || {
            let mut engine = engine(Dialect::D20);
            engine.set_text("weapon", "1d8+2");
            engine.set_text("strike", "weapon+dex+2d6");
            engine
        };
        let [a, b] = [named, written].map(|text| case.total(sheet(), text));
        let [c, d] = [named, written].map(|text| case.recorded(sheet(), text));
        let times = race(ROUNDS, [a?, b?, c?, d?])?;
        costs.extend([times[0] / times[1], times[2] / times[3]]);
        let [a, b, c, d] = times.map(time);
        row([&format!("`{named}`"), &a, &b, &c, &d]);
    }
    Ok(vec![Summary::of_costs(work, "the same roll written out", &costs)])
}

/// Rolls a text with `+0`, `+1` and so on after it, in turn, and takes that number off the total.
fn varied(text: &str, kinds: i64, mut roll: impl FnMut(&str) -> i64) -> impl FnMut() -> i64 {
    let texts: Vec<_> = (0..kinds).map(|added| format!("{text}+{added}")).collect();
    let mut turns = (0..kinds).cycle();
    move || {
        let added = turns.next().unwrap();
        roll(black_box(&texts[added as usize])) - added
    }
}

pub fn text() -> Result<Vec<Summary>> {
    header("From text to total", &["Roll", "New text", "Recent text", "tyche", "xdy", "Speed-ups"]);
    let (mut new, mut recent) = (Vec::new(), Vec::new());
    for case in Case::all()?.into_iter().filter(|case| !case.tyche.is_empty()) {
        let ours = |kinds| {
            let mut engine = engine(case.dialect);
            let roll = move |text: &str| integer(&engine.total(text).unwrap());
            case.side("lambdice", varied(case.text, kinds, roll))
        };

        let mut rng = FastRand::with_seed(SEED);
        let roll = move |text: &str| {
            let expr: Expr = text.parse().unwrap();
            expr.eval(&mut rng).unwrap().calc().unwrap().into()
        };
        let tyche = case.side("tyche", varied(case.tyche, NEW_TEXTS, roll))?;

        // For a single roll, xdy's optimiser costs more than it saves.
        let (mut rng, given) = (SmallRng::seed_from_u64(SEED), case.xdy_variables());
        let roll = move |text: &str| {
            let given = given.iter().copied();
            xdy::evaluate_unoptimized(text, [], given, &mut rng).unwrap().result.into()
        };
        let xdy = match case.xdy {
            "" => absent(),
            text => case.side("xdy", varied(text, NEW_TEXTS, roll)),
        }?;

        let times = race(ROUNDS, [ours(NEW_TEXTS)?, ours(RECENT_TEXTS)?, tyche, xdy])?;
        let speedups = [0, 1].map(|side| times[2].min(times[3]) / times[side]);
        let [first, again, tyche, xdy] = times.map(|seconds| cell(seconds, time));
        row([&case.title(), &first, &again, &tyche, &xdy, &speedups.map(ratio).join(", ")]);
        new.push(speedups[0]);
        recent.push(speedups[1]);
    }
    Ok(vec![
        Summary::of_speedups("From a new text to its total", PEERS, &new),
        Summary::of_speedups("From a recent text to its total", PEERS, &recent),
    ])
}
