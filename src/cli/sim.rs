//! `lambdice sim`: chances estimated by rolling, with a progress bar, and a result even after Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};
use lambdice::{Limits, SimOptions};

use crate::options::{self, Setup, Subject};
use crate::problem::{Problem, Result};
use crate::report::{Distribution, View, place_sure_failure};
use crate::terminal::{self, grouped};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// How many times to roll
    #[arg(long, value_name = "N", default_value = "1000000", value_parser = options::positive)]
    trials: u64,
    /// How many threads to roll on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Get the same result every time, on any number of threads
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    pub view: View,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(Limits::default());
    let mut options = SimOptions::default().with_trials(args.trials);
    if let Some(threads) = args.threads {
        options = options.with_threads(threads.into());
    }
    if let Some(seed) = args.seed {
        engine.set_seed(seed);
        options = options.with_seed(seed);
    }
    args.setup.load(&mut engine)?;
    let (rolls, subjects) = args.view.rolls(&args.subject, &args.setup, &mut engine)?;

    let stopped = Arc::new(AtomicBool::new(false));
    let interrupt = engine.interrupt();
    let (flag, stop) = (stopped.clone(), interrupt.clone());
    ctrlc::set_handler(move || {
        flag.store(true, Ordering::Relaxed);
        stop.interrupt();
    })
    .map_err(|error| Problem::new("io", format!("cannot listen for Ctrl-C: {error}")))?;

    let mut estimates = Vec::new();
    for named in &rolls {
        let bar = progress_bar(args.trials);
        let estimate = engine.simulate(&named.roll, &options, |done| {
            bar.set_position(done);
            // An idle engine ignores an interrupt, so one that came just before this roll began is repeated.
            if stopped.load(Ordering::Relaxed) {
                interrupt.interrupt();
            }
        });
        bar.finish_and_clear();
        let estimate = estimate.map_err(|error| named.explain(error))?;
        let done = estimate.trials();
        estimates.push(Distribution::sampled(named, estimate, done < args.trials));
        if done < args.trials {
            terminal::note(&format!(
                "interrupted after {} of {} trials",
                grouped(done),
                grouped(args.trials)
            ));
            break;
        }
    }
    place_sure_failure(engine, &rolls, &estimates);
    args.view.show(&estimates, subjects)
}

/// A bar on standard error, which draws nothing unless that is a terminal.
fn progress_bar(trials: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:24} {percent}% of {human_len} trials, {eta} left");
    ProgressBar::new(trials).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
