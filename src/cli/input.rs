//! The one place where files and piped lines become text.
//!
//! However a file was saved, the rest of the command sees UTF-8 with `\n` line endings and no byte order mark.
//! Nothing is read past a limit.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use lambdice::{Error, ErrorKind, Result};

use crate::problem::cannot;

/// The size of the largest script, roll file or campaign file.
pub const FILE_BYTES: usize = 16 << 20;
/// How deep a campaign file may nest.
pub const FILE_DEPTH: usize = 1_000;

/// A decoded file, and the name that messages give it.
#[derive(Clone)]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.to_string_lossy().into_owned() }
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<TextFile> {
    let name = name_of(path);
    if path == Path::new("-") {
        return read_from(name, io::stdin());
    }
    let file = File::open(path).map_err(|error| cannot("read", &name, &error))?;
    read_from(name, file)
}

pub fn read_from(name: String, from: impl Read) -> Result<TextFile> {
    let mut bytes = Vec::new();
    let filled = from.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    filled.map_err(|error| cannot("read", &name, &error))?;
    if bytes.len() > FILE_BYTES {
        let message = format!("{name} is over the limit of 16 MiB for a script or file");
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let text = decode(&name, &bytes)?;
    // Text may hold a stray control character; about one in ten of random bytes is one.
    let noise = text.bytes().filter(|byte| matches!(byte, 0..=8 | 14..=26 | 28..=31)).count();
    if noise > 2 && noise > text.len() / 100 {
        let why = "it is a binary file, UTF-32, or UTF-16 without a byte order mark";
        return Err(unreadable(&name, why));
    }
    Ok(TextFile { name, text })
}

fn unreadable(name: &str, why: &str) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read {name}: {why}"))
        .with_hint("save it as UTF-8 text")
}

/// Reads UTF-8, or UTF-16 that starts with its byte order mark.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let (text, encoding, malformed) = UTF_8.decode(bytes);
    if malformed {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
        let why = format!(
            "line {line} is not {}, so it is in another encoding or is a binary file",
            encoding.name()
        );
        return Err(unreadable(name, &why));
    }
    // Tools that add a mark do not always look for one first, and DOS editors end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// A line without its ending. One that was too long holds only its start.
pub struct Line {
    pub bytes: Vec<u8>,
    pub too_long: bool,
}

/// Reads the next line, skipping whatever of it lies past `limit` bytes.
pub fn line(from: &mut impl BufRead, limit: usize) -> Result<Option<Line>> {
    let unreadable = |error| cannot("read", "standard input", &error);
    let mut bytes = Vec::new();
    if from.by_ref().take(limit as u64 + 2).read_until(b'\n', &mut bytes).map_err(unreadable)? == 0
    {
        return Ok(None);
    }
    if bytes.pop_if(|byte| *byte == b'\n').is_none() && bytes.len() > limit + 1 {
        from.skip_until(b'\n').map_err(unreadable)?;
    }
    bytes.pop_if(|byte| *byte == b'\r');
    Ok(Some(Line { too_long: bytes.len() > limit, bytes }))
}
