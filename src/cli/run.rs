//! `lambdice run`: a Scheme file, whose printing, outputs and last value go to standard output.

use std::path::PathBuf;

use lambdice::{Source, printable};

use crate::input;
use crate::options::{self, Draws, Setup};
use crate::output::Console;
use crate::problem::{self, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The Scheme or `.anydice` file, or `-` for standard input
    file: PathBuf,
    #[command(flatten)]
    draws: Draws,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<()> {
    let file = input::read(&args.file)?;
    let mut engine = args.setup.engine(options::generous())?;
    args.draws.apply(&mut engine);
    let console = Console::attach(&mut engine);
    let result = args.setup.load(&mut engine).and_then(|()| {
        let (value, outputs) = Source::program(&file.name, &file.text).run(&mut engine)?;
        for output in &outputs {
            problem::warn(output.roll().warnings());
            let result = engine.total(output.roll())?.to_string();
            console.line(&format!("{}: {}", printable(output.name()), printable(&result)))?;
        }
        args.draws.finish(&mut engine)?;
        Ok(value)
    });
    match result {
        Ok(value) => Ok(console.value(&value)?),
        Err(failure) => {
            // A failed write is the cause of the script's error, if there was one.
            console.fresh_line()?;
            Err(failure)
        }
    }
}
