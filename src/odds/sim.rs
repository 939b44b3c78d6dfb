//! Estimating odds by rolling.
//!
//! Trials come in batches, each with a stream of its own, and each trial starts
//! from the same state. Counts are whole numbers, so the result does not depend
//! on which thread took which batch.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use dashu_int::IBig;
use dashu_ratio::RBig;
use foldhash::HashMap;
use rand::Rng;

use super::exact::serve;
use super::result::lacks_field;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::platform;
use crate::base::sorting::Arrange;
use crate::dice::supply::Supply;
use crate::dice::table::{Mode, Table};
use crate::language::drive::{Machine, drive};
use crate::scheme::value::Value;

const BATCH: u64 = 1024;
/// The most distinct results that are counted, which is what bounds memory.
const DISTINCT: usize = 100_000;
/// The most that one thread's distinct results may take.
const BYTES: usize = 64 << 20;

/// How [`Engine::simulate`](crate::Engine::simulate) rolls.
#[derive(Clone, Copy, Debug)]
pub struct SimOptions {
    trials: u64,
    threads: usize,
    seed: Option<u64>,
}

impl Default for SimOptions {
    fn default() -> SimOptions {
        SimOptions { trials: 1_000_000, threads: 0, seed: None }
    }
}

impl SimOptions {
    /// How many times it rolls.
    pub fn trials(&self) -> u64 {
        self.trials
    }

    /// How many times to roll: a million by default.
    #[must_use]
    pub fn with_trials(self, trials: u64) -> SimOptions {
        SimOptions { trials, ..self }
    }

    /// How many threads to roll on, 256 at most. The default, 0, is one for each core.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> SimOptions {
        SimOptions { threads, ..self }
    }

    /// Makes the result the same on every run, with any number of threads.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> SimOptions {
        SimOptions { seed: Some(seed), ..self }
    }
}

#[derive(Default)]
struct Counts {
    /// Integers, shifted right by `shift`.
    integers: HashMap<i64, u64>,
    shift: u32,
    /// The sum of the integers and of their squares, as far as they have been binned.
    moments: (IBig, IBig),
    others: HashMap<Value, u64>,
    /// The size of those.
    bytes: usize,
    errors: HashMap<String, u64>,
    /// For each error, the first batch that has it, and the state of the stream before that trial.
    starts: HashMap<String, (u64, u128)>,
}

impl Counts {
    fn add_moments(&mut self, n: i64, times: u64) {
        let sum = IBig::from(n) * times;
        self.moments.1 += &sum * n;
        self.moments.0 += sum;
    }

    /// Makes the bins at least this wide, and wide enough that there are not too many.
    fn widen(&mut self, least: u32) {
        while self.shift < least || self.integers.len() > DISTINCT {
            for (bin, count) in std::mem::take(&mut self.integers) {
                if self.shift == 0 {
                    self.add_moments(bin, count);
                }
                *self.integers.entry(bin >> 1).or_default() += count;
            }
            self.shift += 1;
        }
    }

    #[inline]
    fn record(&mut self, result: Result<Value>, start: (u64, u128)) -> Result<()> {
        match result {
            Ok(value) => match value.as_i64() {
                Some(n) => {
                    *self.integers.entry(n >> self.shift).or_default() += 1;
                    if self.shift > 0 {
                        self.add_moments(n, 1);
                    }
                    return Ok(());
                }
                None => {
                    let (value, bytes) = (value.comparable()?, &mut self.bytes);
                    *self.others.entry(value).or_insert_with_key(|value| {
                        *bytes += value.size();
                        0
                    }) += 1
                }
            },
            Err(error) if error.kind() == ErrorKind::Value => {
                *self.errors.entry(error.message().to_owned()).or_insert_with_key(|message| {
                    self.starts.insert(message.clone(), start);
                    0
                }) += 1
            }
            Err(error) => return Err(error),
        }
        self.check()
    }

    fn check(&self) -> Result<()> {
        if self.bytes > BYTES {
            Err(Error::limit("over the limit of 64 MiB for the different results of a simulation"))
        } else if self.others.len() + self.errors.len() > DISTINCT {
            Err(Error::limit(
                "over the limit of 100,000 different results that are not whole numbers",
            ))
        } else {
            Ok(())
        }
    }

    fn merge(mut self, mut other: Counts) -> Result<Counts> {
        self.widen(other.shift);
        other.widen(self.shift);
        self.widen(other.shift);
        add_counts(other.integers, &mut self.integers);
        add_counts(other.others, &mut self.others);
        add_counts(other.errors, &mut self.errors);
        for (message, start) in other.starts {
            self.starts.entry(message).and_modify(|own| *own = start.min(*own)).or_insert(start);
        }
        self.moments = (self.moments.0 + other.moments.0, self.moments.1 + other.moments.1);
        self.widen(0);
        self.check().map(|()| self)
    }
}

fn add_counts<K: Eq + std::hash::Hash>(from: HashMap<K, u64>, to: &mut HashMap<K, u64>) {
    from.into_iter().for_each(|(key, count)| *to.entry(key).or_default() += count);
}

/// Rolls once, from the state in which the machine was frozen.
#[inline(always)]
pub(super) fn trial(vm: &mut Machine, entry: usize) -> Result<Value> {
    vm.rewind();
    vm.rt.refuel();
    Table::begin(&mut vm.rt, Mode::Plain);
    let stop = vm.start(entry);
    let halt = drive(vm, stop, serve)?;
    Value::export(&mut vm.rt, halt.done()?)
}

/// The work that the threads share.
struct Job<'a> {
    entry: usize,
    trials: u64,
    seed: u64,
    next_batch: AtomicU64,
    done: AtomicU64,
    failed: AtomicBool,
    progress: &'a (dyn Fn(u64) + Sync),
}

impl Job<'_> {
    fn work(&self, mut vm: Machine) -> Result<Counts> {
        let mut counts = Counts::default();
        vm.freeze(false);
        while vm.rt.interrupt.check().is_ok() && !self.failed.load(Ordering::Relaxed) {
            let batch = self.next_batch.fetch_add(1, Ordering::Relaxed);
            let Some(left @ 1..) = self.trials.checked_sub(batch.saturating_mul(BATCH)) else {
                break;
            };
            vm.rt.host.dealer.supply = Supply::seeded(self.seed, batch + 1);
            for _ in 0..left.min(BATCH) {
                let start = vm.rt.host.dealer.supply.stream().unwrap_or_default();
                match counts.record(trial(&mut vm, self.entry), (batch, start)) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(counts),
                    other => other.inspect_err(|_| self.failed.store(true, Ordering::Relaxed))?,
                }
            }
            counts.widen(0);
            (self.progress)(
                self.done.fetch_add(left.min(BATCH), Ordering::Relaxed) + left.min(BATCH),
            );
        }
        Ok(counts)
    }
}

pub(crate) fn simulate(
    vm: Machine,
    entry: usize,
    options: &SimOptions,
    progress: &(dyn Fn(u64) + Sync),
) -> Result<Estimate> {
    let seed = options
        .seed
        .map_or_else(|| platform::secure_generator().map(|mut rng| rng.next_u64()), Ok)?;
    let threads = if options.threads == 0 { platform::cores() } else { options.threads };
    let (next_batch, done, failed) = Default::default();
    let job = Job { entry, trials: options.trials, seed, next_batch, done, failed, progress };
    let others = (1..(threads.min(256) as u64).min(options.trials.div_ceil(BATCH)))
        .map(|_| vm.fork())
        .collect();
    let parts = platform::in_parallel(vm, others, |vm| job.work(vm));
    parts.into_iter().try_fold(Counts::default(), |all, part| all.merge(part?)).map(Estimate::new)
}

/// How often each result came up.
#[derive(Clone, Debug)]
pub struct Estimate {
    pub(crate) outcomes: Vec<(Value, u64)>,
    pub(crate) errors: BTreeMap<String, u64>,
    pub(crate) starts: HashMap<String, (u64, u128)>,
    pub(crate) shift: u32,
    /// The mean and the deviation, if every result is a number.
    pub(crate) moments: (Option<f64>, Option<f64>),
}

impl Estimate {
    fn new(mut counts: Counts) -> Estimate {
        counts.widen(0);
        let integers = std::mem::take(&mut counts.integers);
        if counts.shift == 0 {
            integers.iter().for_each(|(&n, &count)| counts.add_moments(n, count));
        }
        let mut others: Vec<(Value, u64)> = counts.others.into_iter().collect();
        others.arrange_by(Ord::cmp);
        let whole: u64 = integers.values().sum();
        let results = whole + others.iter().map(|(_, count)| count).sum::<u64>();
        let share = |(value, count): &(Value, u64)| {
            Some((value.as_number()?, *count as f64 / results as f64))
        };
        let mut shares = others.iter().map(share).collect::<Option<Vec<_>>>();
        let (sum, squares) = counts.moments;
        let over = |top: IBig| RBig::from_parts(top, whole.max(1).into());
        // The integers count as their mean, and their own spread is added to that of the rest.
        let spread = over(squares * whole - &sum * &sum);
        let within = (spread.to_f64().value() / (results.max(2) - 1) as f64).sqrt();
        if let Some(shares) = shares.as_mut().filter(|_| whole > 0) {
            shares.push((over(sum).into(), whole as f64 / results as f64));
        }
        let (mean, between) = super::moments::moments(&shares.unwrap_or_default());
        let sample = (results as f64 / (results.max(2) - 1) as f64).sqrt();
        let moments = (mean, between.map(|between| within.hypot(between * sample)));
        let binned =
            integers.into_iter().map(|(bin, count)| (Value::from(bin << counts.shift), count));
        let mut outcomes: Vec<_> = binned.chain(others).collect();
        outcomes.arrange_by(Ord::cmp);
        Estimate {
            outcomes,
            errors: counts.errors.into_iter().collect(),
            starts: counts.starts,
            shift: counts.shift,
            moments,
        }
    }

    /// The estimate of one [field](Value::field) of its results. A result that lacks the field counts as an error.
    pub fn field(&self, name: &str) -> Estimate {
        let errors = self.errors.clone().into_iter().collect();
        let mut counts = Counts { errors, starts: self.starts.clone(), ..Counts::default() };
        for (result, count) in &self.outcomes {
            *match result.field(name).map(|part| (part.as_i64(), part)) {
                Some((Some(n), _)) => counts.integers.entry(n).or_default(),
                Some((None, part)) => counts.others.entry(part).or_default(),
                None => counts.errors.entry(lacks_field(name)).or_default(),
            } += count;
        }
        Estimate::new(counts)
    }

    /// The estimate from the trials whose results pass a test, unless none does. A [bin](Estimate::bin_width) is tested by its low end.
    pub fn given(&self, test: impl Fn(&Value) -> bool) -> Option<Estimate> {
        let mut counts = Counts::default();
        for (result, count) in self.outcomes.iter().filter(|(result, _)| test(result)) {
            match result.as_i64() {
                Some(n) => counts.integers.insert(n, *count),
                None => counts.others.insert(result.clone(), *count),
            };
        }
        Some(Estimate::new(counts)).filter(|estimate| estimate.trials() > 0)
    }

    /// The dice of the first trial that raised this error.
    #[cfg(feature = "report")]
    pub(crate) fn supply_of(&self, message: &str) -> Option<Supply> {
        let &(_, state) = self.starts.get(message)?;
        Some(Supply::Seeded(rand_pcg::Pcg64Mcg::new(state)))
    }

    /// How many trials were made, which is fewer than asked for if the engine was interrupted.
    pub fn trials(&self) -> u64 {
        self.results() + self.errors.values().sum::<u64>()
    }

    fn results(&self) -> u64 {
        self.outcomes.iter().map(|(_, count)| count).sum()
    }

    /// Each result and how often it came up, ascending.
    pub fn outcomes(&self) -> impl Iterator<Item = (&Value, u64)> {
        self.outcomes.iter().map(|(value, count)| (value, *count))
    }

    /// The message of each error and how often it was raised.
    pub fn errors(&self) -> impl Iterator<Item = (&str, u64)> {
        self.errors.iter().map(|(message, count)| (&**message, *count))
    }

    /// 1, unless over 100,000 different integers came up. Then each integer outcome stands for this many, from itself up.
    pub fn bin_width(&self) -> u64 {
        1 << self.shift
    }

    /// The mean of the results, if all are numbers. Binning does not affect it.
    pub fn mean(&self) -> Option<f64> {
        self.moments.0
    }

    /// The sample standard deviation of the results.
    pub fn deviation(&self) -> Option<f64> {
        self.moments.1
    }

    /// The 95% confidence interval of the mean, by the normal approximation. One result has none.
    pub fn mean_ci95(&self) -> Option<(f64, f64)> {
        let margin = 1.959_964 * self.deviation()? / (self.results() as f64).sqrt();
        self.mean().filter(|_| self.results() > 1).map(|mean| (mean - margin, mean + margin))
    }
}
