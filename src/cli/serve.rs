//! `lambdice serve`: one JSON request a line, and one flushed reply for each.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use lambdice::Limits;
use lambdice::internal::Request;
use lambdice::protocol::Server;

use crate::input;
use crate::options::{self, Setup};
use crate::problem::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Make the whole conversation repeatable: requests without a seed or dice get seeds derived from this
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Answer with an error any request that takes longer, unless it has a `timeout_ms` of its own
    #[arg(long, value_name = "N", value_parser = options::count)]
    timeout_ms: Option<u64>,
    /// The most engines that requests may name at once
    #[arg(long, value_name = "N", default_value_t = Server::MAX_ENGINES)]
    max_engines: usize,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(Limits::default())?;
    args.seed.inspect(|&seed| engine.set_seed(seed));
    args.setup.load(&mut engine)?;
    let mut server = Server::new(engine);
    server.set_limits(None, args.setup.max_steps, args.setup.max_memory);
    server.set_max_engines(args.max_engines);
    server.set_timeout(args.timeout_ms.map(Duration::from_millis));
    args.seed.inspect(|&seed| server.set_seed(seed));

    let (mut requests, mut replies) = (io::stdin().lock(), BufWriter::new(io::stdout().lock()));
    while let Some(line) = input::line(&mut requests, Request::LINE_BYTES)? {
        if line.too_long || !line.bytes.trim_ascii().is_empty() {
            server.answer(&line.bytes, &mut replies)?;
            replies.flush()?;
        }
    }
    Ok(())
}
