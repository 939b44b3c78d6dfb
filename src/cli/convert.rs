//! `lambdice convert` and `lambdice explain`: a roll in another notation, or in English.

use std::path::PathBuf;

use lambdice::{Dialect, Engine, Error, Limits, Source, internal};

use crate::options::{self, Setup, TextOrJson};
use crate::output;
use crate::problem::{self, Result};
use crate::source::SourceArgs;

#[derive(clap::Args)]
pub struct ConvertArgs {
    /// The notation to write: d20, pcgen, isometry, roll20 or foundry. With no roll and no --file, the --sheet is converted
    #[arg(long, value_name = "DIALECT", ignore_case = true, hide_possible_values = true, value_parser = options::dialect())]
    to: Dialect,
    #[command(flatten)]
    pub rest: Args,
}

#[derive(clap::Args)]
#[command(mut_arg("words", |words| words.required_unless_present("sheets")))]
pub struct Args {
    #[command(flatten)]
    source: SourceArgs,
    /// Write to this file, which is replaced only on success
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the text as it is, or inside a JSON object
    #[arg(long, value_enum, default_value = "text")]
    pub format: TextOrJson,
    #[command(flatten)]
    setup: Setup,
}

pub fn convert(args: &ConvertArgs) -> Result<()> {
    write(&args.rest, |engine, source| source.convert(engine, args.to))
}

pub fn explain(args: &Args) -> Result<()> {
    write(args, |engine, source| source.explain(engine))
}

fn write(
    args: &Args,
    work: impl Fn(&mut Engine, &Source) -> lambdice::Result<(String, Vec<Error>)>,
) -> Result<()> {
    let mut variables = args.setup.variables()?;
    let mut engine = args.setup.engine_with(Limits::default(), &variables)?;
    args.setup.load(&mut engine)?;
    let source = args.source.or_sheet(variables.sheets.pop());
    let (text, warnings) = source.with(&mut engine, |engine, source| Ok(work(engine, source)?))?;
    problem::warn(&warnings);
    output::write(args.output.as_deref(), |out| match args.format {
        TextOrJson::Text if args.output.is_some() => writeln!(out, "{text}"),
        TextOrJson::Text => writeln!(out, "{}", crate::terminal::passable(&text)),
        TextOrJson::Json => internal::write_line(out, &internal::text_object(&text, &warnings)),
    })
}
