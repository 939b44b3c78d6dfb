//! Tabletop dice notation, compiled to Scheme: one definition of a roll that can
//! be rolled, explained, exported and solved for its exact odds.
//!
//! ```
//! let outcome = lambdice::roll("4d6kh3 + 2 [str]")?;
//! println!("{outcome}"); // 4d6kh3 (6, ~1~, 4, 3) + 2 [str] = 15
//! # Ok::<(), lambdice::Error>(())
//! ```
//!
//! An [`Engine`] compiles once and rolls many times, loads scripts, and keeps a
//! stranger's text within [`Limits`]. The library neither prints nor touches files.
//!
//! ```
//! let mut engine = lambdice::Engine::new();
//! engine.load("house.scm", "(define (lucky pool) (reroll-once 1 pool))")?;
//! engine.set_var("dex", 3);
//! let attack = engine.compile("lucky(1d20) + dex")?;
//!
//! engine.set_faces([1, 17]);
//! assert_eq!(engine.total(&attack)?.as_i64(), Some(20));
//!
//! let odds = engine.odds(&attack, &Default::default())?;
//! assert_eq!(odds.chance(|total| total.as_i64() == Some(4)).to_string(), "1/400");
//! # Ok::<(), lambdice::Error>(())
//! ```

mod base;
mod dice;
mod emit;
mod engine;
mod language;
mod message;
mod notation;
mod number;
mod odds;
mod optimize;
mod outcome;
mod programs;
#[cfg(feature = "serde")]
pub mod protocol;
#[cfg(feature = "report")]
pub mod report;
mod roll;
mod scheme;
mod source;
#[cfg(feature = "serde")]
mod stored;

pub use crate::base::error::{Error, ErrorKind, Remedy, Result};
pub use crate::base::limits::{Interrupt, Limits};
pub use crate::base::text::printable;
pub use crate::emit::Export;
pub use crate::engine::{Argument, Engine, Function, Output, Returned, Rollable, Turn, Wanted};
pub use crate::language::help::Help;
pub use crate::message::{Line, Message, MessageOutcome};
pub use crate::notation::{Audience, CriticalRule, Defences, Dialect, Edit, Fixed, Query};
pub use crate::odds::{Estimate, Odds, OddsOptions, Probability, SimOptions};
pub use crate::outcome::{Crit, Die, Node, NodeKind, Outcome, Pool, Style};
pub use crate::roll::Roll;
pub use crate::scheme::value::Value;
pub use crate::source::{Checker, Flaw, Input, Project, Rolls, Source, SourceKind};
pub use {lexpr, rand};

/// What the command and the packages need beyond the API. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::notation::edit::Switches;
    #[cfg(feature = "serde")]
    pub use crate::{
        engine::Vars,
        protocol::answer::{Answer, scheme_object, text_object},
        protocol::responder::{Call, Responder},
        protocol::{json::write_line, members::json_members, request::Request, roll::Detail},
        protocol::{roll::Rolled, totals::Totals},
        report::figures::{counted, fitted},
    };

    /// An exact number as its numerator and its denominator in hexadecimal, which takes no time however long they are.
    pub fn hexadecimal(value: &crate::Value) -> Option<(String, String)> {
        let number = value.as_number().filter(crate::number::Number::is_exact)?;
        let (top, bottom) = number.to_ratio()?.into_parts();
        Some((format!("{top:x}"), format!("{bottom:x}")))
    }

    /// Whether a file's name ends as a program's does.
    pub fn is_program_file(name: &str) -> bool {
        crate::programs::of_file(name).is_some()
    }

    /// Whether a file's name ends as one of Markdown or CSV does.
    pub fn is_table_file(name: &str) -> bool {
        crate::programs::table_file(name).is_some()
    }

    /// What a built-in game is called, which is the comment that its source opens with.
    pub fn title_of_game(name: &str) -> Option<&'static str> {
        let (_, source) = crate::language::games::GAMES.iter().find(|(own, _)| *own == name)?;
        source.lines().next()?.strip_prefix(";; ")
    }

    /// Whether Scheme text stops in the middle of a form, so that a prompt should ask for more.
    pub fn is_unfinished(scheme: &str) -> bool {
        use crate::scheme::reader;
        reader::read_all(scheme).is_err_and(|error| reader::is_unfinished(&error))
    }
}

/// Rolls an expression in the `d20` dialect, with the default limits.
pub fn roll(text: &str) -> Result<Outcome> {
    Engine::new().roll(text)
}

#[cfg(doctest)]
#[doc = include_str!("../docs/guides/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../docs/guides/sheets.md")]
struct Sheets;

#[cfg(doctest)]
#[doc = include_str!("../docs/guides/messages.md")]
struct Messages;

#[cfg(doctest)]
#[doc = include_str!("../docs/reference/results.md")]
struct Results;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
