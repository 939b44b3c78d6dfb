//! `lambdice odds`: the exact distribution of one roll or several.

use lambdice::{Limits, OddsOptions};

use crate::options::{Setup, Subject};
use crate::problem::Result;
use crate::report::{Distribution, View, place_sure_failure};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    pub view: View,
    /// Follow endless explosions until less than this chance is left [default: 1e-12]
    #[arg(long, value_name = "P", value_parser = epsilon)]
    epsilon: Option<f64>,
    /// Seed the dice that loaded scripts roll as they load
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(Limits::default());
    if let Some(seed) = args.seed {
        engine.set_seed(seed);
    }
    args.setup.load(&mut engine)?;
    let (rolls, subjects) = args.view.rolls(&args.subject, &args.setup, &mut engine)?;
    let budget = budget(&args.setup, args.epsilon);
    let mut solved = Vec::new();
    for named in &rolls {
        let odds = engine.odds(&named.roll, &budget).map_err(|error| named.explain(error))?;
        solved.push(Distribution::exact(named, odds));
    }
    place_sure_failure(engine, &rolls, &solved);
    args.view.show(&solved, subjects)
}

/// Odds have a budget of their own, which the limit flags replace when they are given.
pub fn budget(setup: &Setup, epsilon: Option<f64>) -> OddsOptions {
    let options = epsilon.into_iter().fold(OddsOptions::default(), OddsOptions::with_epsilon);
    let options = setup.max_steps.into_iter().fold(options, OddsOptions::with_steps);
    setup.max_memory.into_iter().fold(options, OddsOptions::with_memory)
}

pub fn epsilon(text: &str) -> Result<f64, String> {
    let chance = text.parse().ok().filter(|chance| *chance > 0.0 && *chance < 1.0);
    chance.ok_or_else(|| "expected a chance above 0 and below 1, such as 1e-9".to_owned())
}
