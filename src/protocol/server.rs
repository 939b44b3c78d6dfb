//! Answers requests with one engine.
//!
//! Every setting is put back after each request, so only loaded definitions outlive one. A request can name no file.

use std::any::Any;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;

use super::answer::Answer;
use super::json::{fields, write_line};
use super::reply::Bounded;
use super::request::{Op, Request};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::platform::Instant;
use crate::dice::supply::Supply;
use crate::emit::Export;
use crate::engine::Engine;
use crate::odds::{OddsOptions, SimOptions};
use crate::source::Rolls;

/// The bytes that a reply may take however little memory is left.
const LEAST_REPLY: usize = 4 << 20;
/// The most rolls in one reply.
const ROLLS: usize = 10_000;

/// Answers the requests of `docs/reference/protocol.md`. Its engine's settings are their defaults.
#[derive(Debug)]
pub struct Server {
    engine: Engine,
    odds: OddsOptions,
    timeout: Option<Duration>,
    next_seed: Option<u64>,
}

#[derive(Serialize)]
struct Reply<'a, Body> {
    id: Option<&'a RawValue>,
    #[serde(flatten)]
    body: Body,
    #[serde(skip_serializing_if = "str::is_empty")]
    output: &'a str,
}

#[derive(Serialize)]
struct Failed {
    error: Error,
}

impl Server {
    /// A server with this engine's settings, limits and scripts.
    pub fn new(engine: Engine) -> Server {
        Server { engine, odds: OddsOptions::default(), timeout: None, next_seed: None }
    }

    /// Gives each request that has no `seed` or `dice` a seed derived from this one, and not the engine's own dice.
    pub fn set_seed(&mut self, seed: u64) {
        self.next_seed = Some(seed);
    }

    /// Sets the time that a request without `timeout_ms` may take.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    /// Changes those of the engine's limits that are given. Steps and memory also replace the budget of exact odds.
    pub fn set_limits(&mut self, dice: Option<u64>, steps: Option<u64>, memory: Option<u64>) {
        let old = self.engine.limits();
        let limits =
            old.with_dice(dice.unwrap_or(old.dice())).with_steps(steps.unwrap_or(old.steps()));
        self.engine.set_limits(limits.with_memory(memory.unwrap_or(old.memory())));
        self.odds = steps.into_iter().fold(self.odds, OddsOptions::with_steps);
        self.odds = memory.into_iter().fold(self.odds, OddsOptions::with_memory);
    }

    /// Makes a request's dialect, variables, sheet, switches, seed and timeout the defaults.
    #[doc(hidden)]
    pub fn configure(&mut self, request: &Request) -> Result<()> {
        request.seed.inspect(|&seed| self.engine.set_seed(seed));
        self.timeout = request.timeout().or(self.timeout);
        settle(&mut self.engine, request)
    }

    /// The engine, through which the defaults can be changed and host functions registered.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.engine
    }

    /// Works with the engine as a request would: within the timeout, and with a panic as an error.
    #[doc(hidden)]
    pub fn with_engine<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T>) -> Result<T> {
        within(&mut self.engine, self.timeout, work)
    }

    /// A server like this one, with a [fork](Engine::fork) of its engine.
    pub fn fork(&self) -> Server {
        Server { engine: self.engine.fork(), next_seed: None, ..*self }
    }

    /// Writes the one line that answers this one, whatever it holds. Only writing can fail.
    /// The request's time and memory cover making its reply, which is written only once it is whole.
    pub fn answer(&mut self, line: &[u8], mut out: impl Write) -> io::Result<()> {
        let began = Instant::now();
        let (id, request) = Request::read(line);
        let answered = request.and_then(|request| {
            let timeout = request.timeout().or(self.timeout);
            let deadline = timeout.and_then(|timeout| began.checked_add(timeout));
            let left = timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
            Ok((self.run_within(left, &request, |_| {})?, request, deadline))
        });
        let (id, output) = (id.as_deref(), &*self.engine.take_output());
        let write = || {
            let (answer, request, deadline) = answered?;
            let reply =
                Bounded::new(self.room_for_reply(&answer), deadline, self.engine.interrupt());
            reply.line(&Reply { id, body: answer.body(&request)?, output })
        };
        match catch_unwind(AssertUnwindSafe(write)).unwrap_or_else(|panic| Err(internal(&*panic))) {
            Ok(reply) => out.write_all(&reply),
            Err(error) => {
                write_line(out, &Reply { id, body: Failed { error: with_fields(error) }, output })
            }
        }
    }

    /// The bytes that an answer has left of the limit on memory.
    fn room_for_reply(&self, answer: &Answer) -> usize {
        let limit = self.engine.limits().memory_bytes();
        let (limit, held) = match answer {
            Answer::Report(report) => {
                (usize::try_from(self.odds.memory()).unwrap_or(usize::MAX), report.cost.1)
            }
            _ => (limit, answer.outcomes().map(|outcome| outcome.bytes()).sum()),
        };
        limit.saturating_sub(held + self.engine.bytes()).max(limit / 4).max(LEAST_REPLY)
    }

    /// Does what a request asks. `progress` is told what share of `odds` or `sim` is done.
    /// A panic is an error of kind [`Internal`](ErrorKind::Internal), and loaded scripts outlive it.
    #[doc(hidden)]
    pub fn run(
        &mut self,
        request: &Request,
        progress: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<Answer> {
        self.run_within(request.timeout().or(self.timeout), request, progress)
    }

    fn run_within(
        &mut self,
        timeout: Option<Duration>,
        request: &Request,
        progress: impl Fn(f64) + Send + Sync + 'static,
    ) -> Result<Answer> {
        let op = request.op()?;
        let seed = if request.dice.is_some() {
            None
        } else {
            request.seed.or_else(|| self.derived_seed())
        };
        let settings = self.engine.settings();
        let has_dice = seed.is_some() || request.dice.is_some();
        let supply = has_dice.then(|| self.engine.swap_supply(Supply::Unseeded));
        seed.inspect(|&seed| self.engine.set_seed(seed));
        request.dice.iter().for_each(|faces| self.engine.set_faces(faces.clone()));

        let odds = self.odds;
        let answer = within(&mut self.engine, timeout, |engine| {
            settle(engine, request)?;
            let answer = match op {
                Op::Roll => roll(engine, request)?,
                Op::Message => Answer::Message(engine.message(request.expr())?),
                Op::Compile => compile(engine, request)?,
                Op::Inspect => Answer::Inspected(request.source().inspect(engine)?),
                Op::Odds => {
                    let options = request.epsilon.into_iter().fold(odds, OddsOptions::with_epsilon);
                    Answer::Report(request.question()?.solve(engine, &options, progress)?)
                }
                Op::Sim => simulate(engine, request, seed, progress)?,
                Op::Load => Answer::Loaded(match &request.game {
                    Some(game) => engine.load_game(game)?.into(),
                    None => {
                        engine.load(request.name.as_deref().unwrap_or("<load>"), request.expr())?
                    }
                }),
            };
            if request.dice.is_some() {
                engine.check_faces_used()?;
            }
            Ok(answer)
        });
        self.engine.set_settings(settings);
        if let Some(supply) = supply {
            self.engine.swap_supply(supply);
        }
        answer
    }

    fn derived_seed(&mut self) -> Option<u64> {
        // A long stride, so that servers with neighbouring seeds do not repeat each other's rolls.
        let next = self.next_seed?.wrapping_mul(6_364_136_223_846_793_005);
        self.next_seed.replace(next.wrapping_add(1_442_695_040_888_963_407))
    }
}

fn within<T>(
    engine: &mut Engine,
    timeout: Option<Duration>,
    work: impl FnOnce(&mut Engine) -> Result<T>,
) -> Result<T> {
    timeout.inspect(|_| engine.set_deadline(timeout));
    let result = engine.guarded(work);
    timeout.inspect(|_| engine.set_deadline(None));
    result.unwrap_or_else(|panic| Err(internal(&*panic)))
}

/// Applies the request's settings. Its variables win over its sheet.
fn settle(engine: &mut Engine, request: &Request) -> Result<()> {
    request.dialect()?.inspect(|&dialect| engine.set_dialect(dialect));
    request.comments.inspect(|&comments| engine.set_comments(comments));
    request.lenient.inspect(|&lenient| engine.set_lenient(lenient));
    request.markers.inspect(|&markers| engine.set_markers(markers));
    request.sheet.iter().try_for_each(|sheet| engine.load_sheet("<sheet>", sheet))?;
    request.vars()?.iter().for_each(|(name, value)| engine.bind(name, value));
    Ok(())
}

fn roll(engine: &mut Engine, request: &Request) -> Result<Answer> {
    let times = request.times.unwrap_or(1);
    request.source().open(engine, |engine, Rolls { all, are_parts, warnings, .. }| {
        if request.times.is_none() && request.kinds() == 0 && !are_parts {
            return engine.roll(&all[0].roll).map(Answer::Roll);
        }
        if all.len().saturating_mul(times) > ROLLS {
            return Err(Error::limit("over the limit of 10,000 rolls in one request"));
        }
        let rolls = (0..times).flat_map(|_| &all);
        let outcomes = engine.roll_each(rolls.clone().map(|named| &named.roll))?;
        Ok(Answer::Rolls(rolls.map(|named| named.name.clone()).zip(outcomes).collect(), warnings))
    })
}

fn compile(engine: &mut Engine, request: &Request) -> Result<Answer> {
    let export = if request.standalone { engine.export().standalone(true) } else { Export::new() };
    let export = request.seed.into_iter().fold(export, Export::seed);
    let (scheme, warnings) = request.source().export(engine, &export)?;
    Ok(Answer::Scheme(scheme, warnings))
}

fn simulate(
    engine: &mut Engine,
    request: &Request,

    seed: Option<u64>,
    progress: impl Fn(f64) + Send + Sync + 'static,
) -> Result<Answer> {
    // An engine with a seeded stream repeats its estimates too.
    let seed = seed.or(engine.save_stream().map(|state| (state >> 64) as u64));
    let options = seed.into_iter().fold(SimOptions::default(), SimOptions::with_seed);
    let options =
        request.trials.iter().fold(options, |options, trials| options.with_trials(trials.get()));
    match request.question()?.simulate(engine, &options, progress)? {
        report if report.is_interrupted() => {
            Err(Error::new(ErrorKind::Interrupted, "stopped before all the trials were made")
                .with_hint("ask for fewer trials, or allow more time"))
        }
        report => Ok(Answer::Report(report)),
    }
}

/// Adds to an error's hint the fields that would mend it.
fn with_fields(error: Error) -> Error {
    let fields: Vec<_> =
        error.remedies().iter().filter_map(|remedy| Some(fields(remedy)?.to_string())).collect();
    if fields.is_empty() {
        return error;
    }
    let said = error.hint().map(|hint| format!("{hint}; ")).unwrap_or_default();
    error.with_hint(format!("{said}send {}", fields.join(" or ")))
}

fn internal(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    Error::new(ErrorKind::Internal, format!("internal error: {cause}"))
        .with_hint("this is a fault in lambdice or in a host function, not in the request")
}
