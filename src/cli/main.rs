//! The `lambdice` command: reads the arguments, runs one subcommand and turns its failure into an exit code.
//!
//! The command uses only what the library exports. Nothing here starts a thread or installs a signal handler, so a
//! single roll pays for neither.

mod args;
mod check;
mod compile;
mod convert;
mod folder;
mod games;
mod input;
mod odds;
mod options;
mod output;
mod problem;
mod repl;
mod roll;
mod run;
mod serve;
mod source;
mod terminal;
mod test;

use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use lambdice::internal;
use problem::{Failure, Result};

const EXAMPLES: &str = "\
Examples:
  lambdice roll '4d6kh3 + 2 [str]'
  lambdice odds 2d20kh1 --vs 1d20+3
  lambdice convert -d roll20 '4d6d1+@{str}' --to foundry
  lambdice compile -d pcgen '4d6/3+2' -o stat.scm
  lambdice run stat.scm

With no command, lambdice opens the prompt, where `help` explains the notation.";

/// Roll dice notation, compile it to Scheme, or work out its odds
#[derive(Parser)]
#[command(name = "lambdice", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Roll an expression and show each die
    Roll(roll::Args),
    /// Make the rolls of a chat message or a macro
    Message(roll::MessageArgs),
    /// Write an expression or a roll file as Scheme
    Compile(compile::Args),
    /// Write a roll, a macro, a roll file or a sheet in another notation
    Convert(convert::ConvertArgs),
    /// Say in plain words what a roll does
    Explain(convert::Args),
    /// Run a Scheme file and print its last value
    Run(run::Args),
    /// Open a prompt for dice and Scheme
    Repl(repl::Args),
    /// Validate campaigns, roll files and scripts without rolling
    Check(check::Args),
    /// Run the examples in the comments of scripts
    Test(test::Args),
    /// List the rolls and commands of each game
    Games(games::Args),
    /// Work out the exact chance of every total
    Odds(odds::OddsArgs),
    /// Estimate the chances by rolling many times
    Sim(odds::SimArgs),
    /// Answer JSON requests, one a line, on standard input and output
    Serve(serve::Args),
}

impl Command {
    fn run(&self) -> Result<()> {
        match self {
            Command::Roll(args) => roll::run(args),
            Command::Compile(args) => compile::run(args),
            Command::Convert(args) => convert::convert(args),
            Command::Explain(args) => convert::explain(args),
            Command::Message(args) => roll::message(args),
            Command::Run(args) => run::run(args),
            Command::Repl(args) => repl::run(args),
            Command::Check(args) => check::run(args),
            Command::Test(args) => test::run(args),
            Command::Games(args) => games::run(args),
            Command::Odds(args) => odds::solve(args),
            Command::Sim(args) => odds::simulate(args),
            Command::Serve(args) => serve::run(args),
        }
    }

    fn speaks_json(&self) -> bool {
        match self {
            Command::Roll(args) => args.shown.format == roll::Format::Json,
            Command::Message(args) => args.shown.format == roll::Format::Json,
            Command::Compile(args) => args.format == options::TextOrJson::Json,
            Command::Convert(args) => args.rest.format == options::TextOrJson::Json,
            Command::Explain(args) => args.format == options::TextOrJson::Json,
            Command::Check(args) => args.format == options::TextOrJson::Json,
            Command::Odds(args) => args.asked.format == odds::Format::Json,
            Command::Sim(args) => args.asked.format == odds::Format::Json,
            Command::Run(_)
            | Command::Repl(_)
            | Command::Test(_)
            | Command::Games(_)
            | Command::Serve(_) => false,
        }
    }
}

fn main() -> ExitCode {
    let definition = Cli::command();
    let arguments = args::arrange(&definition, std::env::args_os());
    let cli = match definition
        .try_get_matches_from(&arguments)
        .and_then(|found| Cli::from_arg_matches(&found))
    {
        Ok(cli) => cli,
        Err(error) => return args::explain(&error, &arguments),
    };
    match cli.command.run() {
        Ok(()) | Err(Failure::Closed) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Errors(errors)) => {
            for error in &errors {
                if cli.command.speaks_json() {
                    // The exit code and standard error still tell of the failure if this cannot be written.
                    let object = BTreeMap::from([("error", problem::with_flags(error))]);
                    let _ = internal::write_line(std::io::stdout(), &object);
                }
                problem::report(error);
            }
            ExitCode::FAILURE
        }
    }
}
