//! Who may see a roll or a line of a message.

use std::fmt;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::text::excerpt;

/// Who may see a roll, or a line of a message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Audience {
    /// Everyone.
    #[default]
    All,
    /// The roller and the GM.
    Gm,
    /// The GM alone.
    Blind,
    /// The roller alone. Its name is `self`.
    #[strum(serialize = "self")]
    Roller,
    /// The roller, and whoever is named. Commas separate several names, and one name that has a comma is in double quotes.
    Whisper(Arc<str>),
    /// No one at the table. Its name is `none`.
    #[strum(serialize = "none")]
    Nobody,
}

impl Audience {
    /// The audience of this [`name`](Audience::name). A whisper needs `to`, and no other has it.
    pub fn named(name: &str, to: Option<&str>) -> Result<Audience> {
        let whisper = Audience::Whisper(to.unwrap_or_default().into());
        let all = [Self::All, Self::Gm, Self::Blind, Self::Roller, whisper, Self::Nobody];
        match all.into_iter().find(|audience| audience.name() == name) {
            Some(audience) if audience.to() == to => Ok(audience),
            Some(_) => Err(Error::value("`to` goes with the audience `whisper`, which needs it")),
            None => Err(Error::value(format!("there is no audience `{}`", excerpt(name)))
                .with_hint("the audiences are all, gm, blind, self, whisper and none")),
        }
    }

    /// The name used in JSON: `"all"`, `"gm"`, `"blind"`, `"self"`, `"whisper"` or `"none"`.
    pub fn name(&self) -> &'static str {
        self.into()
    }

    /// Whom a whisper is for.
    pub fn to(&self) -> Option<&str> {
        if let Audience::Whisper(to) = self { Some(to) } else { None }
    }

    /// Whether all of this audience may see what is meant for `other`. A whisper stands for those it
    /// names, and [`Nobody`](Audience::Nobody) for a host's own log, which may hold anything.
    pub fn may_see(&self, other: &Audience) -> bool {
        let is_among = |name: &str, names: &str| {
            let name = name.trim().to_lowercase();
            let is_it = |own: &str| own.trim().to_lowercase() == name;
            let quoted = names.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            !name.is_empty() && quoted.map_or_else(|| names.split(',').any(is_it), is_it)
        };
        match (self, other) {
            (Audience::Nobody, _) | (_, Audience::All) => true,
            _ if self == other => true,
            (Audience::Blind | Audience::Roller, Audience::Gm) => true,
            (Audience::Roller, Audience::Whisper(_)) => true,
            (Audience::Gm | Audience::Blind, Audience::Whisper(to)) => is_among("gm", to),
            (Audience::Whisper(names), Audience::Whisper(to)) => {
                is_among(names, to) || names.split(',').all(|name| is_among(name, to))
            }
            _ => false,
        }
    }

    /// What marks a secret where it is shown, such as `(secret: gm)`. What all may see has no mark.
    pub fn mark(&self) -> Option<String> {
        (*self != Audience::All).then(|| format!("(secret: {self})"))
    }

    /// This audience if it is a secret one, or else the other.
    pub(crate) fn or<'a>(&'a self, other: &'a Audience) -> &'a Audience {
        if *self == Audience::All { other } else { self }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to().filter(|to| !to.is_empty()) {
            Some(to) => write!(f, "whisper to {}", excerpt(to)),
            None => f.write_str(self.name()),
        }
    }
}
