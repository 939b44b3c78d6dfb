//! Clocks, child processes and memory readings.
//!
//! Sides take turns and each keeps its best time, so that a busy moment on the
//! machine costs neither of them.

use std::ffi::OsStr;
use std::hint::black_box;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// Does one side's work once, and gives the seconds that it took.
pub type Side<'a> = Box<dyn FnMut() -> Result<f64> + 'a>;

/// The best time of each side over some rounds.
pub fn race<const N: usize>(rounds: usize, mut sides: [Side<'_>; N]) -> Result<[f64; N]> {
    let mut best = [f64::INFINITY; N];
    for _ in 0..rounds {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            *best = best.min(side()?);
        }
    }
    Ok(best)
}

/// The result of some work, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = black_box(work());
    (result, start.elapsed().as_secs_f64())
}

/// Work too short to time alone, as a side that averages about 10 ms of it.
pub fn batched<'a, T>(mut work: impl FnMut() -> T + 'a) -> Side<'a> {
    let mut batch = move |times: u32| timed(|| (0..times).for_each(|_| drop(black_box(work())))).1;
    let mut times = 1;
    while batch(times) < 0.007 {
        times *= 2;
    }
    Box::new(move || Ok(batch(times) / f64::from(times)))
}

/// What a program prints, trimmed. It must succeed.
pub fn output(program: impl AsRef<OsStr>, args: &[&str]) -> Result<String> {
    let name = program.as_ref().display();
    let result = Command::new(&program).args(args).stderr(Stdio::inherit()).output();
    let result = result.with_context(|| format!("cannot start {name}; use benches/run"))?;
    ensure!(result.status.success(), "{name} {} failed", args.join(" "));
    Ok(String::from_utf8(result.stdout)?.trim().to_string())
}

pub fn python(args: &[&str]) -> Result<String> {
    output(".venv/bin/python", args)
}

/// The two numbers that a new process of this program prints.
pub fn in_new_process(args: &[&str]) -> Result<(f64, f64)> {
    let text = output(std::env::current_exe()?, args)?;
    let (first, second) = text.split_once(' ').context("expected two numbers")?;
    Ok((first.parse()?, second.parse()?))
}

/// The value on the first `name: value` line of a file.
pub fn proc_field(path: &str, name: &str) -> Result<String> {
    let text = std::fs::read_to_string(path)?;
    let found = text.lines().find_map(|line| line.strip_prefix(name)?.trim().strip_prefix(':'));
    Ok(found.with_context(|| format!("{path} has no {name}"))?.trim().to_string())
}

/// One of this process's sizes, such as `VmRSS`, in bytes.
pub fn memory(name: &str) -> Result<f64> {
    Ok(proc_field("/proc/self/status", name)?.trim_end_matches(" kB").parse::<f64>()? * 1024.0)
}
