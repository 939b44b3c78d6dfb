//! `lambdice compile`: a roll or a roll file as Scheme text.
//!
//! The whole text is made before any of it is written, so a failure leaves nothing behind.

use std::path::PathBuf;

use lambdice::Limits;
use serde_json::json;

use crate::options::{self, Compiled, Setup, Subject, TextOrJson};
use crate::problem::{Problem, Result};
use crate::{json, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Include every definition that the roll needs, so that any R7RS Scheme runs it
    #[arg(long)]
    standalone: bool,
    /// Make the standalone program roll what `roll --seed N` rolls
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the Scheme as it is, or inside a JSON object
    #[arg(long, value_enum, default_value = "text")]
    pub format: TextOrJson,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(Limits::default());
    let scripts = args.setup.load(&mut engine)?;
    let compiled = args.subject.compile(&mut engine)?;
    compiled.rolls().iter().for_each(|named| args.setup.warn(&named.roll));
    let export = options::export(&scripts, &args.setup.vars, args.seed).standalone(args.standalone);
    let scheme = match &compiled {
        Compiled::One(roll) => export.roll(roll)?,
        Compiled::File(lines) => export.rolls(lines)?,
    };
    if !args.standalone && (args.seed.is_some() || !args.setup.vars.is_empty()) {
        Problem::new("value", "--seed and --var are compiled in only with --standalone")
            .with_hint("add --standalone, or give them to `lambdice run`")
            .warn();
    }
    let text = match args.format {
        TextOrJson::Text => scheme,
        TextOrJson::Json => json::line(&json!({ "scheme": scheme.trim_end() })),
    };
    output::write(args.output.as_deref(), &text)
}
