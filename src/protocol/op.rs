//! The operations of the protocol, and the fields that go with each.

use serde::Deserialize;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::listed;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr, strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub(super) enum Op {
    Roll,
    Total,
    Totals,
    Message,
    Start,
    Resume,
    Compile,
    Convert,
    Explain,
    Inspect,
    Odds,
    Sim,
    Load,
    Replace,
    Help,
    Test,
    Restore,
    Audit,
    Configure,
    Stream,
    Drop,
    Version,
}

use Op::*;

const OF_A_ROLL: &[Op] =
    &[Roll, Total, Totals, Start, Compile, Convert, Explain, Inspect, Odds, Sim];

/// The fields that would change a result, and the operations that they go with.
const FIELDS: &[(&str, &[Op])] = &[
    ("script lines message any pick", OF_A_ROLL),
    ("advantage disadvantage critical fixed rewrite edits", OF_A_ROLL),
    ("spread_labels resist immune vulnerable", OF_A_ROLL),
    ("dice", &[Roll, Total, Totals, Message, Resume]),
    ("times", &[Roll, Totals]),
    ("sweep versus field nested given", &[Odds, Sim]),
    ("audience", &[Message]),
    ("to", &[Message, Convert]),
    ("game", &[Load]),
    ("save", &[Roll, Message, Start, Resume]),
    ("saved", &[Restore, Audit]),
    ("ticket", &[Resume]),
    ("stream max_dice max_steps max_memory unset", &[Configure]),
];

/// What an engine keeps.
pub(super) const SETTINGS: &str = "dialect comments lenient markers vars sheet seed stream timeout_ms max_dice max_steps max_memory";

pub(super) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Request, message)
}

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|own| own == name)
}

fn either(ops: &[Op]) -> String {
    listed(&ops.iter().map(|&op| format!("`{}`", <&str>::from(op))).collect::<Vec<_>>(), "or")
}

impl Op {
    pub fn missing() -> Error {
        invalid(format!("`op` is missing: give {}", either(<Op as strum::VariantArray>::VARIANTS)))
    }

    pub fn solves(self) -> bool {
        matches!(self, Odds | Sim)
    }

    pub fn needs_expr(self) -> bool {
        OF_A_ROLL.contains(&self) || matches!(self, Message | Load | Replace | Test)
    }

    /// Fails if any of these fields would be ignored.
    pub fn check<'a>(self, mut fields: impl Iterator<Item = &'a str>) -> Result<()> {
        fields.try_for_each(|field| {
            if self == Configure && !has(SETTINGS, field) && !has("id op engine unset", field) {
                return Err(invalid(format!("`{field}` is not a setting of an engine"))
                    .with_hint("give it with each roll that it is for"));
            }
            match FIELDS.iter().find(|(names, _)| has(names, field)) {
                Some((_, ops)) if !ops.contains(&self) => {
                    Err(invalid(format!("`{field}` goes with {}", either(ops))))
                }
                _ => Ok(()),
            }
        })
    }
}
