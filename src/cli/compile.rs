//! `lambdice compile`: a roll, a roll file or a program as Scheme text.
//!
//! The whole text is made before any of it is written, so a failure leaves nothing behind.

use std::path::PathBuf;

use lambdice::{Error, ErrorKind, Export, Limits, Value, internal};

use crate::options::{Setup, TextOrJson};
use crate::output;
use crate::problem::{self, Result};
use crate::source::SourceArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Include every definition that the roll needs, so that any R7RS Scheme runs it
    #[arg(long)]
    standalone: bool,
    /// Make named rolls a standalone program that prints each, in place of procedures to include
    #[arg(long, requires = "standalone")]
    program: bool,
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
    let mut engine = args.setup.engine(Limits::default())?;
    args.setup.load(&mut engine)?;
    let export = args.seed.into_iter().fold(engine.export(), Export::seed);
    let export = export.standalone(args.standalone).program(args.program);
    let (scheme, warnings) =
        args.source.with(&mut engine, |engine, source| Ok(source.export(engine, &export)?))?;
    // Dice text is compiled in where it is mentioned.
    let has_numbers = args.setup.vars.iter().any(|(_, text)| Value::number(text).is_ok());
    if !args.standalone && (args.seed.is_some() || has_numbers) {
        let message = "--seed and --var are compiled in only with --standalone";
        let hint = "add --standalone, or give them to `lambdice run`";
        problem::warn([&Error::new(ErrorKind::Value, message).with_hint(hint)]);
    }
    problem::warn(&warnings);
    output::write(args.output.as_deref(), |out| match args.format {
        TextOrJson::Text => out.write_all(scheme.as_bytes()),
        TextOrJson::Json => internal::write_line(out, &internal::scheme_object(&scheme, &warnings)),
    })
}
