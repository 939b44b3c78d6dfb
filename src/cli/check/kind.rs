//! The kinds of file that can be checked, each known by its ending.

use std::path::Path;

use lambdice::Dialect;

use crate::source::program_dialect;

#[derive(Clone, Copy)]
pub enum Kind {
    Yaml,
    Json,
    Script,
    /// In the dialect that the ending names.
    Program(Dialect),
    Rolls,
    Archive,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Kind> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "yaml" | "yml" => Some(Kind::Yaml),
            "json" => Some(Kind::Json),
            "scm" => Some(Kind::Script),
            "dice" => Some(Kind::Rolls),
            "zip" => Some(Kind::Archive),
            _ => program_dialect(path).map(Kind::Program),
        }
    }
}
