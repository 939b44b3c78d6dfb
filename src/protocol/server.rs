//! Answers lines of JSON, with an engine for each tenant.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use foldhash::HashMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::answer::Answer;
use super::guard::internal;
use super::json::{fields, write_line};
use super::op::{Op, invalid};
use super::reply::Bounded;
use super::request::{Format, Request};
use super::responder::{Call, Responder};
use crate::base::error::{Error, Result};
use crate::base::platform::Instant;
use crate::base::text::grouped;
use crate::engine::Engine;

/// The bytes that a reply may take however little memory is left.
const LEAST_REPLY: usize = 4 << 20;
/// The bytes in the name of an engine.
const NAME_BYTES: usize = 256;

/// Answers the requests of `docs/reference/protocol.md`. Its engine's settings are their defaults.
#[derive(Debug)]
pub struct Server {
    unnamed: Responder,
    /// What that was before the first request, and so what each tenant starts as.
    template: Option<Responder>,
    tenants: HashMap<String, Responder>,
    most_tenants: usize,
    /// Whether a request may set limits above the template's.
    is_trusting: bool,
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
    error: Shown,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    error: Error,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl Server {
    /// How many named engines there may be, unless [`set_max_engines`](Server::set_max_engines) says otherwise.
    pub const MAX_ENGINES: usize = 1000;

    /// A server with this engine's settings, limits and scripts.
    pub fn new(engine: Engine) -> Server {
        Server::around(Responder::new(engine))
    }

    fn around(unnamed: Responder) -> Server {
        let (template, tenants, is_trusting) = Default::default();
        Server { unnamed, template, tenants, most_tenants: Server::MAX_ENGINES, is_trusting }
    }

    /// Gives each request that has no `seed` or `dice` a seed derived from this one, and not the engine's own dice.
    pub fn set_seed(&mut self, seed: u64) {
        self.unnamed.next_seed = Some(seed);
    }

    /// Sets the time that a request without `timeout_ms` may take.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) {
        self.unnamed.timeout = timeout;
    }

    /// Changes those of the engine's limits that are given. Steps and memory also replace the budget of exact odds.
    pub fn set_limits(&mut self, dice: Option<u64>, steps: Option<u64>, memory: Option<u64>) {
        self.unnamed.set_limits(dice, steps, memory);
    }

    /// Sets how many named engines there may be at once.
    pub fn set_max_engines(&mut self, most: usize) {
        self.most_tenants = most;
    }

    /// Whether `configure` may raise a limit above the server's own. It may not at first.
    pub fn set_trusting(&mut self, is_trusting: bool) {
        self.is_trusting = is_trusting;
    }

    /// The engine of requests that name none, through which the defaults can be changed and host functions registered.
    /// A named engine starts as this one was before the first request.
    pub fn engine(&mut self) -> &mut Engine {
        self.unnamed.engine()
    }

    /// A server like this one, with a [fork](Engine::fork) of its engine and no named ones.
    pub fn fork(&self) -> Server {
        let Server { most_tenants, is_trusting, .. } = *self;
        Server { most_tenants, is_trusting, ..Server::around(self.unnamed.fork()) }
    }

    /// Writes the one line that answers this one, whatever it holds. Only writing can fail.
    /// The request's time and memory cover making its reply, which is written only once it is whole.
    pub fn answer(&mut self, line: &[u8], mut out: impl Write) -> io::Result<()> {
        let began = Instant::now();
        let (id, request) = Request::read(line);
        let (id, mut output) = (id.as_deref(), String::new());
        let reply = request.as_ref().map_err(Error::clone).and_then(|request| {
            catch_unwind(AssertUnwindSafe(|| self.reply(id, request, began, &mut output)))
                .unwrap_or_else(|panic| Err(internal(&*panic)))
        });
        let error = match reply {
            Ok(reply) => return out.write_all(&reply),
            Err(error) => error,
        };
        let is_for_chat = |own: &Request| {
            matches!(own.format, Format::Markdown | Format::Html)
                || own.detail().max_length.is_some()
        };
        let text = request.ok().filter(is_for_chat).map(|own| own.detail().text_of_error(&error));
        let body = Failed { error: Shown { error: with_fields(error), text } };
        write_line(out, &Reply { id, body, output: &output })
    }

    /// The reply to a request that no server could be given.
    #[doc(hidden)]
    pub fn refusal(error: Error) -> Vec<u8> {
        let body = Failed { error: Shown { error, text: None } };
        crate::stored::write(&Reply { id: None, body, output: "" }).into_bytes()
    }

    fn reply(
        &mut self,
        id: Option<&RawValue>,
        request: &Request,
        began: Instant,
        output: &mut String,
    ) -> Result<Vec<u8>> {
        let text = text_of(request)?;
        let dropped = request.engine.as_ref().filter(|_| request.op == Some(Op::Drop));
        let (responder, answer) = if let Some(name) = dropped {
            self.tenants.remove(name);
            (&mut self.unnamed, Ok(Answer::Done))
        } else {
            let responder = self.responder(request)?;
            let answer =
                responder.run(&Call { waited: began.elapsed(), ..Call::new(request, text) });
            (responder, answer)
        };
        *output = responder.take_output();
        let answer = answer?;
        let deadline =
            request.timeout().or(responder.timeout).and_then(|all| began.checked_add(all));
        Bounded::new(room_for_reply(responder, &answer), deadline, responder.engine.interrupt())
            .line(&Reply { id, body: answer.body(request)?, output })
    }

    /// The responder that a request names, if it may do what that asks.
    fn responder(&mut self, request: &Request) -> Result<&mut Responder> {
        let Server { unnamed, template, tenants, .. } = self;
        let template = template
            .get_or_insert_with(|| Responder { next_seed: unnamed.next_seed, ..unnamed.fork() });
        if !self.is_trusting {
            check_limits(request, template)?;
        }
        let Some(name) = &request.engine else { return Ok(unnamed) };
        if name.len() > NAME_BYTES {
            return Err(Error::limit("over the limit of 256 bytes for the name of an engine"));
        }
        if tenants.len() >= self.most_tenants && !tenants.contains_key(name) {
            let most = grouped(self.most_tenants as u64);
            return Err(Error::limit(format!("over the limit of {most} named engines"))
                .with_hint("`drop` one that is no longer needed"));
        }
        Ok(tenants.entry(name.clone()).or_insert_with(|| {
            let mix = |seed: u64, byte: u8| (seed ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            let next_seed =
                template.next_seed.map(|seed| name.bytes().chain([0xff]).fold(seed, mix));
            let mut tenant = Responder { next_seed, ..template.fork() };
            tenant.engine.share_interrupt(unnamed.engine.interrupt());
            tenant
        }))
    }
}

fn text_of(request: &Request) -> Result<&str> {
    let (field, text) = match request.op.ok_or_else(Op::missing)? {
        Op::Restore | Op::Audit => ("saved", &request.saved),
        op if op.needs_expr() && request.game.is_none() => ("expr", &request.expr),
        _ => return Ok(""),
    };
    text.as_deref().ok_or_else(|| invalid(format!("`{field}` is missing")))
}

fn check_limits(request: &Request, template: &Responder) -> Result<()> {
    let own = template.engine.limits();
    let limits = [
        ("max_dice", request.max_dice, own.dice()),
        ("max_steps", request.max_steps, own.steps()),
        ("max_memory", request.max_memory, own.memory()),
    ];
    for (name, asked, most) in limits {
        if asked.is_some_and(|asked| asked > most) || request.unset.iter().any(|own| own == name) {
            let most = grouped(most);
            return Err(invalid(format!(
                "`{name}` must be a number up to the server's own {most}"
            )));
        }
    }
    Ok(())
}

/// The bytes that an answer has left of the limit on memory.
fn room_for_reply(responder: &Responder, answer: &Answer) -> usize {
    let limit = responder.engine.limits().memory_bytes();
    let (limit, held) = match answer {
        Answer::Report(report) => {
            (usize::try_from(responder.odds.memory()).unwrap_or(usize::MAX), report.cost.1)
        }
        _ => (limit, answer.outcomes().map(|outcome| outcome.bytes()).sum()),
    };
    limit.saturating_sub(held + responder.engine.bytes()).max(limit / 4).max(LEAST_REPLY)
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
