//! What to solve: some rolls, their rivals, and the variables to sweep.
//!
//! The rolls are compiled anew at each point, since a variable may be spliced into their text.

use std::sync::Arc;

use super::condition::Condition;
use super::contest::Contest;
use super::distribution::{Basis, Distribution};
use super::figures::counted;
use super::page::Report;
use super::sweep::Sweep;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::Interrupt;
use crate::base::sorting::Arrange;
use crate::base::text::excerpt;
use crate::engine::{Engine, Failure};
use crate::odds::{Odds, OddsOptions, SimOptions};
use crate::outcome::Outcome;
use crate::roll::Roll;
use crate::scheme::value::Value;
use crate::source::{Rolls, Source};

/// How many outputs of a script are solved in one copy of its engine.
const OUTPUTS_AT_ONCE: usize = 128;

/// The steps that comparing may still take once a simulation has been stopped.
const STEPS_AFTER_STOP: u64 = 1 << 20;

const ASK_LESS: &str =
    "all of a question shares one budget, so ask about fewer rolls or values at a time";

/// Some rolls to solve or simulate together, at each point of any sweeps.
#[derive(Clone, Debug)]
pub struct Question {
    source: Source,
    rivals: Vec<String>,
    sweeps: Vec<Sweep>,
    field: Option<String>,
    conditions: Vec<Condition>,
    nested: bool,
}

type Progress = Arc<dyn Fn(f64) + Send + Sync>;

/// Keeps the results that pass a question's conditions, if any do.
type Sieve<'a> = &'a dyn Fn(Basis) -> Result<Option<Basis>>;

/// Finds the chances of one roll, given the report so far. If no result passes, it says which were tried.
type Work<'a> =
    &'a dyn Fn(&mut Engine, &Roll, &Report, Progress, Sieve<'_>) -> Result<Result<Basis, String>>;

/// An endless roll is followed no further than this in search of a result that passes.
const LEAST_EPSILON: f64 = 1e-60;

/// Exact odds among the results that pass. Dividing by a rare condition enlarges what is unresolved, so the roll is then followed further.
fn solve_given(
    mut solve: impl FnMut(&OddsOptions) -> Result<Odds>,
    mut options: OddsOptions,
    sieve: Sieve<'_>,
) -> Result<Result<Basis, String>> {
    let (wanted, mut odds) = (options.epsilon()?, solve(&options)?);
    loop {
        let (cut, steps) = (odds.unresolved(), odds.cost().0);
        let passed = sieve(Basis::Exact(odds))?;
        let rest = if let Some(Basis::Exact(odds)) = &passed { odds.unresolved() } else { 1.0 };
        let answer = passed.ok_or_else(|| match cut {
            0.0 => "no result".into(),
            _ => format!("no result likelier than {cut:.0e}"),
        });
        if rest <= wanted || cut < LEAST_EPSILON {
            return Ok(answer);
        }
        options = options.after(steps, 0).with_epsilon((cut * wanted / rest / 2.0).max(1e-250));
        odds = match solve(&options) {
            Err(error) if error.kind() == ErrorKind::Limit => return Ok(answer),
            odds => odds?,
        };
    }
}

impl Question {
    /// About each roll of a source.
    pub fn new(source: Source) -> Question {
        let (rivals, sweeps, conditions) = Default::default();
        Question { source, rivals, sweeps, field: None, conditions, nested: false }
    }

    /// About [text in the engine's dialect](Source::roll).
    pub fn roll(text: &str) -> Question {
        Question::new(Source::roll(text))
    }

    /// Adds a rival, which is set against every roll before it.
    #[must_use]
    pub fn versus(mut self, text: &str) -> Question {
        self.rivals.push(text.to_owned());
        self
    }

    /// Asks at each value of a variable. Several sweeps make a grid.
    #[must_use]
    pub fn sweep(mut self, sweep: Sweep) -> Question {
        self.sweeps.push(sweep);
        self
    }

    /// Asks about one field of each roll whose results have fields. Other rolls are taken whole.
    #[must_use]
    pub fn field(self, name: &str) -> Question {
        Question { field: Some(name.to_owned()), ..self }
    }

    /// Asks only about the results that a condition holds of, as if any other were rolled again. Rivals are taken whole.
    #[must_use]
    pub fn given(mut self, condition: Condition) -> Question {
        self.conditions.push(condition);
        self
    }

    /// Where a row of a random table rolls on other tables, asks about their rows too.
    ///
    /// A roll that is only a call of `table` is solved for the chance of each row as it is written, with its dice unrolled.
    #[must_use]
    pub fn nested(self, nested: bool) -> Question {
        Question { nested, ..self }
    }

    /// Finds the exact odds. All its rolls, at all its points, share the one budget of `options`.
    /// `progress` is told what share of the work is done, from 0 to 1.
    pub fn solve(
        &self,
        engine: &mut Engine,
        options: &OddsOptions,
        progress: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<Report> {
        let report =
            self.answer(engine, Arc::new(progress), &|engine, roll, report, progress, sieve| {
                progress(0.0);

                let left = options.after(report.cost.0, report.cost.1);
                let is_shared = !report.all.is_empty() && left.is_mostly_used();
                let solve = |left: &OddsOptions| engine.solve(roll, left, Some(progress.clone()));
                solve_given(solve, left, sieve).map_err(|error| match error.kind() {
                    ErrorKind::Limit if is_shared => error.with_hint(ASK_LESS),
                    _ => error,
                })
            })?;
        compared(report, options, engine.interrupt())
    }

    /// Estimates the odds by rolling. If the engine is interrupted, the report has what was done by then.
    pub fn simulate(
        &self,
        engine: &mut Engine,
        options: &SimOptions,
        progress: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<Report> {
        let trials = options.trials();
        let report =
            self.answer(engine, Arc::new(progress), &|engine, roll, report, progress, sieve| {
                if report.cost.1 > engine.limits().memory_bytes() {
                    return Err(engine.limits().too_much_memory().with_hint(ASK_LESS));
                }
                let estimate =
                    engine.simulate(roll, options, |done| progress(done as f64 / trials as f64))?;
                let none = format!("none of {}", counted(estimate.trials(), "trial"));
                let basis = Basis::Sampled { interrupted: estimate.trials() < trials, estimate };
                Ok(sieve(basis)?.ok_or(none))
            })?;
        let options = OddsOptions::default();
        match report.is_interrupted() {
            true => compared(report, &options.with_steps(STEPS_AFTER_STOP), Interrupt::default()),
            false => compared(report, &options, engine.interrupt()),
        }
    }

    fn answer(&self, engine: &mut Engine, progress: Progress, work: Work<'_>) -> Result<Report> {
        let points = Sweep::points(&self.sweeps)?;
        let mut report = Report::new(self.sweeps.clone());
        engine.load_warnings().iter().for_each(|warning| report.warn(warning.clone()));
        engine.in_a_copy(|engine| {
            for (at, vars) in points.iter().enumerate() {
                vars.iter().for_each(|(name, value)| engine.bind(name, value));
                let (all, progress) = (points.len() as f64, progress.clone());
                let progress = Arc::new(move |share: f64| progress((at as f64 + share) / all));
                let point = |engine: &mut Engine, rolls| {
                    engine.keeping_output(|engine| {
                        self.point(engine, rolls, vars, &mut report, progress, work)
                    })
                };
                match self.source.resolved(engine).open(engine, point) {
                    // A simulation that is stopped between two rolls still has the earlier ones.
                    Err(error) if error.kind() == ErrorKind::Interrupted && report.interrupt() => {}
                    done => done.map_err(|error| at_point(error, vars))?,
                }
                if report.is_interrupted() {
                    return Ok(());
                }
            }
            self.warn_of_idle_sweeps(&mut report);
            Ok(())
        })?;
        if self.nested && !report.all.iter().any(|one| one.has_rows()) {
            let error = Error::value("only a roll that is one random table has nested rows");
            return Err(error.with_hint(
                "ask about a file of tables, or about table(\"Name\") by itself and with no field",
            ));
        }
        let is_whole = |one: &Distribution| one.field.is_none() && one.outcomes().next().is_some();
        match &self.field {
            Some(name) if report.all.iter().all(is_whole) => Err(Error::value(format!(
                "there is no field `{}`, since no result has fields",
                excerpt(name)
            ))),
            _ => Ok(report),
        }
    }

    /// Adds the rolls of one point to the report, rivals last.
    fn point(
        &self,
        engine: &mut Engine,
        rolls: Rolls,
        vars: &[(String, Value)],
        report: &mut Report,
        progress: Progress,
        work: Work<'_>,
    ) -> Result<()> {
        let Rolls { mut all, are_parts: are_outputs, warnings, steps, .. } = rolls;
        report.has_outputs = are_outputs;
        warnings.into_iter().for_each(|warning| report.warn(warning));
        let subjects = all.len();
        for rival in &self.rivals {
            all.push(engine.compile(rival)?.into());
        }

        report.cost.0 += steps;
        let (count, mut rolls) = (all.len(), all.into_iter().enumerate());
        for start in (0..count).step_by(OUTPUTS_AT_ONCE) {
            let mut some = |engine: &mut Engine| {
                for (slot, mut named) in rolls.by_ref().take(OUTPUTS_AT_ONCE) {
                    let progress = progress.clone();
                    let share =
                        Arc::new(move |done: f64| progress((slot as f64 + done) / count as f64));
                    let conditions = if slot < subjects { &self.conditions[..] } else { &[] };
                    let of_rows = match (&self.field, conditions) {
                        (None, []) => {
                            engine.resolve(&named.roll)?.for_rows(self.nested, engine.context())?
                        }
                        _ => None,
                    };
                    let has_rows = of_rows.map(|roll| named.roll = roll).is_some();
                    // A sweep would otherwise give one roll of a message another name at each point.
                    let given = named.roll.text_as_given().filter(|_| !vars.is_empty());
                    let text = given.unwrap_or(&named.text).trim();
                    let subject = named.name.as_deref().unwrap_or(text).to_owned();
                    let orders = engine.orders(&named.roll);
                    let sieve = |basis| {
                        let about = (&*subject, self.field.as_deref(), &orders);
                        conditions.iter().try_fold(Some(basis), |basis, condition| {
                            basis.map_or(Ok(None), |basis| condition.applied(&basis, about))
                        })
                    };
                    let tests: Vec<String> = conditions.iter().map(ToString::to_string).collect();
                    let basis =
                        work(engine, &named.roll, report, share, &sieve)?.map_err(|none| {
                            let (subject, tests) = (excerpt(&subject), tests.join(" and "));
                            Error::value(format!(
                                "{none} of `{subject}` passes `{}`",
                                excerpt(&tests)
                            ))
                        })?;
                    let failures = failures(engine, &named.roll, &basis, &mut report.search_steps);
                    let whole = Distribution {
                        orders,
                        named,
                        vars: vars.to_vec(),
                        slot,
                        is_rival: slot >= subjects,
                        basis,
                        field: None,
                        conditions: tests,
                        subject,
                        failures,
                        rows: None,
                    };
                    let whole = if has_rows { whole.by_row() } else { whole };
                    let mut one = self
                        .field
                        .as_deref()
                        .into_iter()
                        .try_fold(whole, Distribution::narrowed)?;
                    if !one.conditions.is_empty() {
                        one.subject += &format!(" given {}", one.conditions.join(" and "));
                    }
                    let is_first = || !report.all.iter().any(Distribution::always_fails);
                    if one.always_fails()
                        && is_first()
                        && let Some(error) = failure(engine, one.roll())
                    {
                        report.warn(error);
                    }
                    report.add(one);
                    if report.is_interrupted() {
                        break;
                    }
                }
                Ok::<(), Error>(())
            };
            if are_outputs && count > OUTPUTS_AT_ONCE {
                engine.with_outputs(start..start + OUTPUTS_AT_ONCE, some)
            } else {
                some(engine)
            }?;
            if report.is_interrupted() {
                break;
            }
        }
        Ok(())
    }

    /// A misspelt name would otherwise give a table of equal rows in silence.
    fn warn_of_idle_sweeps(&self, report: &mut Report) {
        for (axis, sweep) in self.sweeps.iter().enumerate().filter(|(_, s)| s.values.len() > 1) {
            let is_named = |one: &Distribution| one.expr().contains(&sweep.name);
            let alike = |line: &Vec<usize>| {
                let first = &report.all[line[0]];
                line.iter().all(|&at| report.all[at].chances().eq(first.chances()))
            };
            let is_idle = |line: &Vec<usize>| line.len() == sweep.values.len() && alike(line);
            if !report.all.iter().any(is_named) && report.lines_along(axis).iter().all(is_idle) {
                let message = format!("sweeping `{}` changes nothing", excerpt(&sweep.name));
                report.warn(Error::value(message).with_hint("does the roll use that name?"));
            }
        }
    }
}

/// Compares the rivals of a report, with what its rolls have left of the budget.
fn compared(mut report: Report, options: &OddsOptions, interrupt: Interrupt) -> Result<Report> {
    if report.all.iter().any(|one| one.is_rival) {
        let budget = options.after(report.cost.0, report.cost.1).budget(interrupt);
        let contests = budget.and_then(|mut budget| Contest::among(&report.all, &mut budget));
        report.contests = contests.map_err(|error| match error.kind() {
            ErrorKind::Limit => {
                Error::limit("comparing each of these rolls with every other is over the budget")
                    .with_hint(ASK_LESS)
            }
            _ => error,
        })?;
    }
    Ok(report)
}

/// A failure for each error of a roll, the likeliest first for as long as the steps last, and then sorted by message.
fn failures(engine: &Engine, roll: &Roll, basis: &Basis, steps: &mut u64) -> Vec<Failure> {
    let supplies = match basis {
        Basis::Exact(odds) if *steps > 0 && odds.errors().next().is_some() => {
            // One error that is never found must leave steps for the rolls that follow.
            let mut own = *steps / 2;
            *steps -= own;
            let found = engine.search(roll, odds.errors().map(|(message, _)| message), &mut own);
            *steps += own;
            found.unwrap_or_default()
        }
        Basis::Exact(_) => Vec::new(),
        Basis::Sampled { estimate, .. } => {
            let mut errors: Vec<_> = estimate.errors().collect();
            errors.arrange_by_key(|&(_, count)| std::cmp::Reverse(count));
            errors.iter().filter_map(|(message, _)| estimate.supply_of(message)).collect()
        }
    };
    let replay = |supply| (*steps > 0).then(|| engine.failure(roll, supply, steps))?;
    let mut found: Vec<_> = supplies.into_iter().filter_map(replay).collect();
    if let Basis::Exact(odds) = basis {
        for error in odds.raised() {
            if !found.iter().any(|own| own.error().message() == error.message()) {
                found.push(engine.failure_without_dice(roll, error));
            }
        }
    }
    found.arrange_by(|a, b| a.error().message().cmp(b.error().message()));
    found
}

/// If every run of a roll fails, the fault is likely in a script, and one more run shows where.
fn failure(engine: &Engine, roll: &Roll) -> Option<Error> {
    let mut twin = engine.modest_fork();
    let forgiven = |outcome: Outcome| outcome.forgiven_while_rolling().cloned();
    twin.roll(roll).map_or_else(Some, forgiven).filter(|error| error.kind() == ErrorKind::Value)
}

fn at_point(error: Error, vars: &[(String, Value)]) -> Error {
    if vars.is_empty() || matches!(error.kind(), ErrorKind::Unbound | ErrorKind::Interrupted) {
        return error;
    }
    let message = format!("at {}: {}", excerpt(&Distribution::point(vars)), error.message());
    error.with_message(message)
}
