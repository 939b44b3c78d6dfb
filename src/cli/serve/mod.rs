//! `lambdice serve`: one JSON request a line, one flushed reply for each.
//!
//! Every setting is put back before each request, so only loaded definitions outlive one. A request can name no file.

mod request;

use std::io::{self, Write};

use lambdice::{Engine, Limits, Roll, Style};
use serde_json::{Value as Json, json};

use crate::input::{self, FILE_BYTES, Source};
use crate::options::{self, Named, Script, Setup};
use crate::problem::{Problem, Result};
use crate::report::{Distribution, Report};
use crate::{json, odds};
use request::{LINE_BYTES, Op, Request};

/// What a kept script costs beyond its text, so that a stream of empty ones is bounded too.
const SCRIPT_OVERHEAD: usize = 256;

#[derive(clap::Args)]
pub struct Args {
    /// Make the whole conversation repeatable: requests without a seed or dice get seeds derived from this
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    setup: Setup,
}

struct Server<'a> {
    setup: &'a Setup,
    engine: Engine,
    next_seed: Option<u64>,
    /// What has been loaded, for `compile` to include; `None` once there is too much to keep.
    scripts: Option<Vec<Script>>,
    script_bytes: usize,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(Limits::default());
    if let Some(seed) = args.seed {
        engine.set_seed(seed);
    }
    let scripts = Some(args.setup.load(&mut engine)?);
    let mut server =
        Server { setup: &args.setup, engine, next_seed: args.seed, scripts, script_bytes: 0 };
    let (mut requests, mut replies) = (io::stdin().lock(), io::stdout().lock());
    while let Some(line) = input::line(&mut requests, LINE_BYTES)? {
        if !line.too_long && line.bytes.trim_ascii().is_empty() {
            continue;
        }
        let (id, request) = request::read(&line);
        let answer = request
            .and_then(|request| server.answer(request))
            .unwrap_or_else(|problem| json::error(&problem));
        let mut reply = json!({ "id": id });
        if let (Json::Object(reply), Json::Object(answer)) = (&mut reply, answer) {
            reply.extend(answer);
        }
        json::add_output(&mut reply, server.engine.take_output());
        json::write(&mut replies, &reply)?;
        replies.flush()?;
    }
    Ok(())
}

impl Server<'_> {
    fn answer(&mut self, request: Request) -> Result<Json, Problem> {
        self.prepare(&request);
        match request.op {
            Op::Roll => self.roll(&request),
            Op::Compile => self.compile(&request),
            Op::Odds => self.odds(&request),
            Op::Load => self.load(request),
        }
    }

    fn prepare(&mut self, request: &Request) {
        let (engine, setup) = (&mut self.engine, self.setup);
        engine.set_dialect(request.dialect.unwrap_or(setup.dialect));
        engine.set_comments(request.comments.unwrap_or(setup.comments));
        engine.set_lenient(request.lenient.unwrap_or(setup.lenient));
        options::bind(engine, setup.vars.iter().chain(&request.vars));
        match (&request.dice, request.seed, &mut self.next_seed) {
            (Some(faces), ..) => engine.set_faces(faces.clone()),
            (_, Some(seed), _) => engine.set_seed(seed),
            (_, _, Some(seed)) => {
                engine.set_seed(*seed);
                // A long stride, so that servers with neighbouring seeds do not repeat each other's rolls.
                *seed = seed
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1_442_695_040_888_963_407);
            }
            (None, None, None) => engine.set_random(),
        }
    }

    fn roll(&mut self, request: &Request) -> Result<Json, Problem> {
        let outcome = self.engine.roll(request.expr.as_str())?;
        if request.dice.is_some() {
            self.engine.check_faces_used()?;
        }
        let style = if request.markdown { Style::Markdown } else { Style::Plain };
        let text = match request.max_length {
            Some(length) => outcome.render_within(style, length),
            None => outcome.render(style),
        };
        Ok(json::outcome(&outcome, text))
    }

    fn compile(&mut self, request: &Request) -> Result<Json, Problem> {
        let roll = self.engine.compile(&request.expr)?;
        let scripts = match &self.scripts {
            Some(scripts) => scripts.as_slice(),
            None if request.standalone => {
                let message = "the scripts loaded so far are over the limit of 16 MiB that is kept for standalone output";
                return Err(Problem::new("limit", message)
                    .with_hint("start a new server, and load only what is needed"));
            }
            None => &[],
        };
        let export =
            options::export(scripts, self.setup.vars.iter().chain(&request.vars), request.seed);
        let scheme = export.standalone(request.standalone).roll(&roll)?;
        Ok(self.warned(json!({ "scheme": scheme.trim_end() }), request, &roll))
    }

    fn odds(&mut self, request: &Request) -> Result<Json, Problem> {
        let named = Named { name: None, roll: self.engine.compile(&request.expr)? };
        let odds = self.engine.odds(&named.roll, &odds::budget(self.setup, request.epsilon))?;
        let solved = [Distribution::exact(&named, odds)];
        let reply = Report::new(&solved, 1, request.at_least.as_ref())?.objects().swap_remove(0);
        Ok(self.warned(reply, request, &named.roll))
    }

    /// Adds lenient mode's warning to a reply that has no outcome to carry it.
    fn warned(&self, mut reply: Json, request: &Request, roll: &Roll) -> Json {
        if let Some(warning) =
            roll.warnings().first().filter(|_| request.lenient.unwrap_or(self.setup.lenient))
        {
            reply["warning"] = json::details(&warning.into());
        }
        reply
    }

    fn load(&mut self, request: Request) -> Result<Json, Problem> {
        let name = request.name.unwrap_or_else(|| "<load>".to_owned());
        let bytes = request.expr.len() + name.len() + SCRIPT_OVERHEAD;
        let script =
            request.game.map_or(Script::Text(Source { name, text: request.expr }), Script::Game);
        script.load(&mut self.engine)?;
        self.script_bytes = self.script_bytes.saturating_add(bytes);
        match &mut self.scripts {
            Some(scripts) if self.script_bytes <= FILE_BYTES => scripts.push(script),
            kept => *kept = None,
        }
        Ok(json!({ "ok": true }))
    }
}
