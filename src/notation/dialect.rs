//! The notations that a roll can be written in.

use std::str::FromStr;

use crate::base::error::Error;
use crate::base::text::excerpt;

/// A notation for rolls. The same text can mean different things in two, so one is always chosen and never guessed.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Dialect {
    /// Avrae's: `4d6kh3`, `2d6ro<3 [fire]`.
    #[default]
    D20,
    /// PCGen's: `4d6/3`, `roll(4, 6, top(3))`.
    Pcgen,
    /// The Isometry engine's: `4d6>3`, in whole numbers.
    Isometry,
    /// Roll20's: `4d6d1`, `10d10!>8f1`.
    Roll20,
    /// Scheme itself. A pool as the result is totalled.
    Scheme,
    /// Foundry VTT's: `4d6kh3`, `5d10x10cs>=8`.
    Foundry,
    /// AnyDice's programs: `output [highest 3 of 4d6]`.
    AnyDice,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: &[Dialect] = strum::VariantArray::VARIANTS;

    /// Its name in lower case, which `parse` takes.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// How text is read as a roll.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub(crate) struct ReadOptions {
    pub dialect: Dialect,
    pub comments: bool,
    pub lenient: bool,
    pub markers: bool,
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Dialect, Error> {
        let all = || Dialect::ALL.iter().copied();
        all().find(|dialect| dialect.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = all().map(Dialect::name).collect();
            Error::value(format!("there is no dialect `{}`", excerpt(name)))
                .with_hint(format!("choose one of {}", names.join(", ")))
        })
    }
}
