//! The kinds of file that can be checked, each known by its ending.

use std::path::Path;

use lambdice::internal::is_program_file;

#[derive(Clone, Copy)]
pub enum Kind {
    Yaml,
    Json,
    /// A roll file or a program.
    Source,
    Archive,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Kind> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "yaml" | "yml" => Some(Kind::Yaml),
            "json" => Some(Kind::Json),
            "dice" => Some(Kind::Source),
            "zip" => Some(Kind::Archive),
            _ => is_program_file(&path.to_string_lossy()).then_some(Kind::Source),
        }
    }
}
