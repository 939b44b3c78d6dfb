//! The one place where files and piped lines become text.
//!
//! However a file was saved, the rest of the command sees UTF-8 with `\n` line endings and no byte order mark.
//! Nothing is read past a limit.

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::problem::Problem;

/// The size of the largest script, roll file or campaign file.
pub const FILE_BYTES: usize = 16 << 20;
/// How deep a campaign file may nest.
pub const FILE_DEPTH: usize = 1_000;

/// A decoded file, and the name that messages give it.
pub struct Source {
    pub name: String,
    pub text: String,
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".to_owned() } else { path.to_string_lossy().into_owned() }
}

/// Reads a file, or standard input for `-`.
pub fn read(path: &Path) -> Result<Source, Problem> {
    let name = name_of(path);
    let mut bytes = Vec::new();
    let mut fill = |from: &mut dyn Read| from.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    let filled = if path == Path::new("-") {
        fill(&mut io::stdin())
    } else {
        File::open(path).and_then(|mut f| fill(&mut f))
    };
    filled.map_err(|error| Problem::io("read", &name, &error))?;
    if bytes.len() > FILE_BYTES {
        return Err(Problem::new(
            "limit",
            format!("{name} is over the limit of 16 MiB for a script or file"),
        ));
    }
    Ok(Source { text: decode(&name, &bytes)?, name })
}

pub fn decode(name: &str, bytes: &[u8]) -> Result<String, Problem> {
    let refuse = |why: &str| {
        Problem::new("io", format!("cannot read {name}: {why}")).with_hint("save it as UTF-8 text")
    };
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(refuse("it is UTF-32"));
    }
    let (encoding, mark) =
        Encoding::for_bom(bytes).unwrap_or_else(|| (unmarked_encoding(bytes), 0));
    let text =
        encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]).ok_or_else(
            || refuse(&format!("it starts as {} but does not go on so", encoding.name())),
        )?;
    // Tools that add a mark do not always look for one first, and DOS editors end a file with Ctrl-Z.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
    Ok(if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    })
}

fn unmarked_encoding(bytes: &[u8]) -> &'static Encoding {
    // All our formats are mostly ASCII, which UTF-16 writes with a zero in every other byte.
    let head = &bytes[..bytes.len().min(4096)];
    let zeros = |parity| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let dominates = |these: usize, those: usize| these > 4 * those && 8 * these >= head.len();
    match (zeros(0), zeros(1)) {
        (even, odd) if dominates(odd, even) => UTF_16LE,
        (even, odd) if dominates(even, odd) => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

/// A line without its ending. One that was too long holds only its start.
pub struct Line {
    pub bytes: Vec<u8>,
    pub too_long: bool,
}

/// Reads the next line, skipping whatever of it lies past `limit` bytes.
pub fn line(from: &mut impl BufRead, limit: usize) -> Result<Option<Line>, Problem> {
    let unreadable = |error| Problem::io("read", "standard input", &error);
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
