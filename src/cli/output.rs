//! Where results go besides plain standard output: files that are replaced whole, and what scripts print.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use atomic_write_file::AtomicWriteFile;
use lambdice::{Engine, Value};

use crate::problem::{Result, cannot};
use crate::terminal::passable;

/// As many symbolic links as Linux follows.
const LINKS: usize = 40;

/// Lets `fill` write to the file, or to standard output for none or `-`. A failure leaves an existing file as it was.
pub fn write(
    path: Option<&Path>,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        fill(&mut out).and_then(|()| out.flush())
    };
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        return Ok(buffered(&mut io::stdout().lock())?);
    };
    replace(path, buffered).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => error.into(),
        _ => cannot("write", &path.to_string_lossy(), &error).into(),
    })
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // Replacing a link would lose it, so find the file it leads to, which may not exist yet.
    let is_descriptor = |path: &Path| path.starts_with("/dev/fd") || path.starts_with("/proc");
    let mut target = path.to_owned();
    for _ in 0..LINKS {
        match fs::read_link(&target) {
            Ok(next) if !is_descriptor(&target) => target = target.with_file_name("").join(next),
            _ => break,
        }
    }
    if target.try_exists()? {
        // Opening it also refuses a read-only file, which a rename would not.
        let mut file = OpenOptions::new().append(true).open(&target)?;
        if !target.is_file() || is_descriptor(&target) {
            return fill(&mut file);
        }
    }
    let mut file = AtomicWriteFile::open(target)?;
    fill(&mut file)?;
    file.commit()
}

/// Shows on standard error what a script printed, for subcommands whose standard output is data.
pub fn show_printed(printed: &str) {
    if !printed.is_empty() {
        crate::terminal::note(&passable(printed.strip_suffix('\n').unwrap_or(printed)));
    }
}

/// Standard output, shared between a running script and the command that prints its value.
#[derive(Clone, Default)]
pub struct Console(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    mid_line: bool,
    /// The engine reports a failed write as an interruption; this is the reason.
    failure: Option<io::Error>,
}

impl Console {
    /// Sends what the engine's scripts print to standard output, as they print it.
    pub fn attach(engine: &mut Engine) -> Console {
        let console = Console::default();
        let shared = console.clone();
        engine.on_output(move |text| {
            let mut state = shared.state();
            if !text.is_empty() {
                state.mid_line = !text.ends_with('\n');
            }
            io::stdout().write_all(passable(text).as_bytes()).map_err(|error| {
                let kind = error.kind();
                state.failure = Some(error);
                kind.into()
            })
        });
        console
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Flushes what scripts have printed, and fails if any of it could not be written.
    pub fn flush(&self) -> io::Result<()> {
        self.state().failure.take().map_or_else(|| io::stdout().flush(), Err)
    }

    /// Ends the line that a script left open, if there is one.
    pub fn fresh_line(&self) -> io::Result<()> {
        self.flush()?;
        if std::mem::take(&mut self.state().mid_line) { writeln!(io::stdout()) } else { Ok(()) }
    }

    /// Prints text that is already safe for a terminal, starting on a line of its own.
    pub fn line(&self, text: &str) -> io::Result<()> {
        self.fresh_line()?;
        writeln!(io::stdout(), "{}", text.trim_end_matches('\n'))
    }

    /// Prints a script's value, unless it is unspecified.
    pub fn value(&self, value: &Value) -> io::Result<()> {
        if value.is_unspecified() { self.flush() } else { self.line(&passable(&value.to_string())) }
    }
}
