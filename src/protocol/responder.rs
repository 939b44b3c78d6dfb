//! Does what requests ask, with one engine.
//!
//! A request's settings and variables end with it, unless it is `configure`. A request can name no file.

use std::sync::Arc;
use std::time::Duration;

use super::answer::Answer;
use super::guard::within;
use super::op::{Op, invalid};
use super::request::Request;
use super::roll::{Program, Rolled};
use super::saved::Saved;
use super::totals::Totals;
use super::turns::Turns;
use crate::base::error::{Error, ErrorKind, NamedText, Result};
use crate::dice::supply::Supply;
use crate::emit::Export;
use crate::engine::{Engine, Found, Loan, Vars};
use crate::odds::{OddsOptions, SimOptions};
use crate::roll::Roll;
use crate::source::examples::{test_script, without_examples};
use crate::source::{Rolls, Source, SourceKind};

/// The most rolls in one reply.
const ROLLS: usize = 10_000;

/// A request, with what a package has in forms that JSON does not.
pub struct Call<'a> {
    /// All but what is given here.
    pub request: &'a Request,
    /// Its `expr`, or its `saved`.
    pub text: &'a str,
    /// The roll of that text, if it is compiled already.
    pub compiled: Option<&'a Roll>,
    /// Variables that come before those of the request.
    pub vars: Option<Arc<dyn Vars>>,
    /// Is told what share of `odds` or `sim` is done.
    pub progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
    /// How much of its time has gone already.
    pub waited: Duration,
}

impl<'a> Call<'a> {
    /// A request about this text, and no more.
    pub fn new(request: &'a Request, text: &'a str) -> Call<'a> {
        Call { request, text, compiled: None, vars: None, progress: None, waited: Duration::ZERO }
    }

    fn source(&self) -> Source {
        self.request.source(self.text, self.compiled)
    }

    fn progress(&self) -> impl Fn(f64) + Send + Sync + 'static {
        let progress = self.progress.clone();
        move |share| progress.iter().for_each(|progress| progress(share))
    }

    /// The roll, if the text is plainly one and so need not be opened as a source.
    #[inline]
    fn plain_roll(&self, engine: &mut Engine) -> Result<Option<Roll>> {
        let (request, edits) = (self.request, &self.request.meant.edits);
        engine.wake();
        Ok(match self.compiled {
            _ if request.pick.is_some() => None,
            Some(roll) => Some(engine.resolve(roll)?.with_edits(edits)?),
            None if request.kinds() > 0 || !engine.is_one_roll(self.text) => None,
            None => Some(engine.read(self.text, edits)?),
        })
    }
}

/// An engine, and what else lasts from one request to the next.
#[derive(Debug)]
pub struct Responder {
    pub(super) engine: Engine,
    pub(super) odds: OddsOptions,
    pub(super) timeout: Option<Duration>,
    /// The seed of the next request that has no dice of its own.
    pub(super) next_seed: Option<u64>,
    pub(super) turns: Turns,
}

impl Responder {
    /// One with this engine's settings, limits and scripts.
    pub fn new(engine: Engine) -> Responder {
        let (odds, timeout, next_seed, turns) = Default::default();
        Responder { engine, odds, timeout, next_seed, turns }
    }

    /// One like this, with a [fork](Engine::fork) of its engine and no roll waiting.
    pub fn fork(&self) -> Responder {
        Responder { odds: self.odds, timeout: self.timeout, ..Responder::new(self.engine.fork()) }
    }

    /// The engine. A roll that waits in it is first set aside.
    pub fn engine(&mut self) -> &mut Engine {
        self.turns.set_aside(&mut self.engine);
        &mut self.engine
    }

    /// The time that a request may take if it does not say.
    pub fn timeout(&self) -> Option<Duration> {
        self.timeout
    }

    /// How far its seeded stream has got.
    pub fn stream(&self) -> Option<u128> {
        self.engine.save_stream()
    }

    /// What scripts printed during the last request.
    pub fn take_output(&mut self) -> String {
        self.engine.take_output()
    }

    /// Works with the engine as a request would: with these variables, within the timeout, and with a panic as an error.
    pub fn with_engine<T>(
        &mut self,
        vars: Option<Arc<dyn Vars>>,
        waited: Duration,
        work: impl FnOnce(&mut Engine) -> Result<T>,
    ) -> Result<T> {
        let (timeout, engine) = (self.timeout.map(|all| all.saturating_sub(waited)), self.engine());
        within(engine, engine.loan(vars, None), timeout, work)
    }

    /// Does what a call asks. A panic is an error of kind [`Internal`](ErrorKind::Internal), and loaded scripts outlive it.
    #[inline]
    pub fn run(&mut self, call: &Call<'_>) -> Result<Answer> {
        let request = call.request;
        let timeout = request.timeout().or(self.timeout).map(|all| all.saturating_sub(call.waited));
        match request.op.ok_or_else(Op::missing)? {
            Op::Resume => self.turns.resume(&mut self.engine, request, timeout),
            Op::Restore => Answer::restore_outcome(call.text),
            Op::Audit => self.audit(call.text, timeout),
            Op::Configure => self.configure(request).map(|()| Answer::Done),
            Op::Stream => Ok(Answer::Stream(self.stream())),
            Op::Version => Ok(Answer::Version),
            Op::Drop => Err(invalid("`drop` needs the name of an `engine`")),
            op => self.evaluate(op, call, timeout),
        }
    }

    #[inline]
    fn evaluate(&mut self, op: Op, call: &Call<'_>, timeout: Option<Duration>) -> Result<Answer> {
        let request = call.request;
        let seed = request.dice.is_none().then(|| request.seed.or_else(|| self.derived_seed()));
        let seed = seed.flatten();
        self.turns.set_aside(&mut self.engine);
        let Responder { engine, odds, turns, .. } = self;
        let has_dice = seed.is_some() || request.dice.is_some();
        let supply = has_dice.then(|| engine.swap_supply(Supply::Unseeded));
        seed.inspect(|&seed| engine.set_seed(seed));
        request.dice.iter().for_each(|faces| engine.set_faces(faces.clone()));
        let usual = *engine.reading();
        *engine.reading() = request.reading(usual);

        let loan = engine.loan(call.vars.clone(), request.meant.given.clone());
        let found = || loan.as_ref().map(|loan| loan.found.clone());
        let answer = within(engine, loan.clone(), timeout, |engine| {
            let is_of_one =
                matches!(op, Op::Total | Op::Totals) || (op == Op::Roll && request.times.is_none());
            let plain = if is_of_one { call.plain_roll(engine)? } else { None };
            let answer = match plain {
                Some(roll) => of_one(op, engine, roll, request, found())?,
                None => other(op, engine, call, seed, odds, turns, loan.clone())?,
            };
            if request.dice.is_some() {
                engine.check_faces_used()?;
            }
            Ok(answer)
        });
        *engine.reading() = usual;
        if let Some(supply) = supply {
            engine.swap_supply(supply);
        }
        answer
    }

    /// It is done in a copy, so that no script of the engine's is any the wiser.
    fn audit(&self, saved: &str, timeout: Option<Duration>) -> Result<Answer> {
        let (saved, mut twin) = (Saved::parse(saved)?, self.engine.twin());
        within(&mut twin, None, timeout, |twin| saved.audit(twin)).map(Answer::Roll)
    }

    fn derived_seed(&mut self) -> Option<u64> {
        // A long stride, so that servers with neighbouring seeds do not repeat each other's rolls.
        let next = self.next_seed?.wrapping_mul(6_364_136_223_846_793_005);
        self.next_seed.replace(next.wrapping_add(1_442_695_040_888_963_407))
    }
}

#[inline]
fn of_one(
    op: Op,
    engine: &mut Engine,
    roll: Roll,
    request: &Request,
    found: Option<Arc<Found>>,
) -> Result<Answer> {
    Ok(match op {
        Op::Total => Answer::Total(engine.total_resolved(&roll)?),
        Op::Totals => Answer::Totals(Totals::roll(engine, &roll, request.times.unwrap_or(1))?),
        _ => Answer::Roll(Rolled::new(engine.roll_resolved(roll)?, found)),
    })
}

fn rolls(engine: &mut Engine, call: &Call<'_>, found: Option<Arc<Found>>) -> Result<Answer> {
    let request = call.request;
    let is_one = request.times.is_none() && request.kinds() == 0;
    let (times, dialect) = (request.times.unwrap_or(1), engine.dialect());
    call.source().open(engine, |engine, Rolls { kind, all, are_parts, warnings, .. }| {
        let program = (kind == SourceKind::Program).then(|| {
            let (name, pick) = (request.name.clone(), request.pick.clone());
            Arc::new(Program { expr: call.text.into(), dialect: dialect.name().into(), name, pick })
        });
        let rolled = |(turn, outcome): (usize, _)| {
            let (place, found, program) = (turn % all.len(), found.clone(), program.clone());
            Rolled { outcome, name: all[place].name.clone(), found, place, program }
        };
        if is_one && !are_parts {
            return Ok(Answer::Roll(Rolled {
                name: None,
                ..rolled((0, engine.keeping_output(|engine| engine.roll(&all[0].roll))?))
            }));
        }
        if all.len().saturating_mul(times) > ROLLS {
            return Err(Error::limit("over the limit of 10,000 rolls in one request"));
        }
        let each = (0..times).flat_map(|_| &all).map(|named| &named.roll);
        let outcomes = engine.keeping_output(|engine| engine.roll_each(each))?;
        Ok(Answer::Rolls(outcomes.into_iter().enumerate().map(rolled).collect(), warnings))
    })
}

/// The operations in which a few microseconds do not count.
fn other(
    op: Op,
    engine: &mut Engine,
    call: &Call<'_>,
    seed: Option<u64>,
    odds: &OddsOptions,
    turns: &mut Turns,
    loan: Option<Arc<Loan>>,
) -> Result<Answer> {
    let found = loan.as_ref().map(|loan| loan.found.clone());
    Ok(match op {
        Op::Roll => rolls(engine, call, found)?,
        Op::Total | Op::Totals => call.source().open(engine, |engine, rolls| {
            let [only] = &rolls.all[..] else {
                return Err(Error::value(format!("this has {} results, not one", rolls.all.len()))
                    .with_hint("pick one of them, or ask for all the rolls"));
            };
            engine
                .resolve(&only.roll)
                .and_then(|roll| of_one(op, engine, roll, call.request, found))
        })?,
        Op::Message => Answer::Message(Box::new(engine.message(call.text)?), found),
        Op::Start => {
            let roll = match call.plain_roll(engine)? {
                Some(roll) => roll,
                None => call.source().inspect(engine)?.only()?.clone(),
            };
            turns.answer(engine.start(&roll)?, loan, None)
        }
        Op::Compile => compile(engine, call)?,
        Op::Convert | Op::Explain => {
            let (text, warnings) = match op {
                Op::Convert => call.source().convert(engine, call.request.target()?)?,
                _ => call.source().explain(engine)?,
            };
            Answer::Text(text, warnings)
        }
        Op::Inspect => Answer::Inspected(Box::new(call.source().inspect(engine)?)),
        Op::Odds => {
            let options = call.request.epsilon.into_iter().fold(*odds, OddsOptions::with_epsilon);
            let question = call.request.question(call.source())?;
            Answer::Report(Box::new(question.solve(engine, &options, call.progress())?))
        }
        Op::Sim => simulate(engine, call, seed)?,
        Op::Help => Answer::Help(engine.help()),
        Op::Test => {
            let name = call.request.name.as_deref().unwrap_or("<test>");
            Answer::Tested(test_script(&NamedText::new(Some(name), call.text), engine))
        }
        _ => load(engine, call)?,
    })
}

fn compile(engine: &mut Engine, call: &Call<'_>) -> Result<Answer> {
    let (request, source) = (call.request, call.source());
    if request.standalone && call.vars.is_some() {
        // The program defines each variable that it uses, and reading it has the host's functions give theirs.
        source.inspect(engine)?.iter().try_for_each(|(_, roll)| engine.resolve(roll).map(drop))?;
    }
    let export = if request.standalone { engine.export().standalone(true) } else { Export::new() };
    let export = request.seed.into_iter().fold(export, Export::seed).program(request.program);
    let (scheme, warnings) = source.export(engine, &export)?;
    Ok(Answer::Scheme(scheme, warnings))
}

fn simulate(engine: &mut Engine, call: &Call<'_>, seed: Option<u64>) -> Result<Answer> {
    let request = call.request;
    // An engine with a seeded stream repeats its estimates too.
    let seed = seed.or(engine.save_stream().map(|state| (state >> 64) as u64));
    let options = seed.into_iter().fold(SimOptions::default(), SimOptions::with_seed);
    let options =
        request.trials.iter().fold(options, |options, trials| options.with_trials(trials.get()));
    match request.question(call.source())?.simulate(engine, &options, call.progress())? {
        report if report.is_interrupted() => {
            Err(Error::new(ErrorKind::Interrupted, "stopped before all the trials were made")
                .with_hint("ask for fewer trials, or allow more time"))
        }
        report => Ok(Answer::Report(Box::new(report))),
    }
}

fn load(engine: &mut Engine, call: &Call<'_>) -> Result<Answer> {
    let (request, name) = (call.request, call.request.name.as_deref());
    let text = without_examples(&NamedText::new(name, call.text));
    Ok(Answer::Loaded(match &request.game {
        Some(game) => engine.load_game(game)?.into(),
        None if request.op == Some(Op::Replace) => {
            let name = name.ok_or_else(|| invalid("`replace` needs the `name` of a script"))?;
            engine.replace(name, &text)?.into()
        }
        None => engine.load(name.unwrap_or("<load>"), &text)?,
    }))
}
