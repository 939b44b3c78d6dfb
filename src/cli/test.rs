//! `lambdice test`: runs the examples in the comments of scripts.

use std::io::{self, Write};
use std::path::PathBuf;

use lambdice::internal::counted;
use lambdice::{Error, ErrorKind, Limits};

use crate::options::Setup;
use crate::problem::{Failure, Problem, Result, Severity};
use crate::{folder, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Scripts, or folders to search for .scm files; they are loaded together
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(args: &Args) -> Result<()> {
    let mut engine = args.setup.engine(Limits::default())?;
    args.setup.load(&mut engine)?;
    let verdicts = folder::project(&args.paths)?.test(&engine);
    if verdicts.is_empty() {
        let error = Error::new(ErrorKind::Value, "there are no examples to run");
        return Err(error.with_hint("write one as a comment after a form: (+ 1 2) ; => 3").into());
    }
    let (mut out, colour) = (io::stdout().lock(), terminal::colours(&io::stdout()));
    let failures: Vec<_> = verdicts.iter().filter_map(|verdict| verdict.as_ref().err()).collect();
    let mut drawn =
        failures.iter().map(|&own| Problem::from(own).draw(Severity::Error, None, colour));
    let (all, failed) = (verdicts.len(), failures.len());
    let written = drawn.try_for_each(|drawn| writeln!(out, "{drawn}\n")).and_then(|()| {
        writeln!(
            out,
            "{}: {} passed, {failed} failed",
            counted(all as u64, "example"),
            all - failed
        )
    });
    // The verdict must not depend on whether anyone is still reading.
    if failed > 0 { Err(Failure::Reported) } else { Ok(written?) }
}
