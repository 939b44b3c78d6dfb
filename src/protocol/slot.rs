//! How a roll stood in its message, which decides how its text is read and who may see it. None of the rest of the message is in this.

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, Span};
use crate::engine::Engine;
use crate::notation::Audience;
use crate::notation::splice::{Part, Role};
use crate::roll::Roll;

/// The start, the end, the name, the text and the role of a [`Part`].
type Placed = (usize, usize, String, String, Role);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Slot {
    /// Its variables, if the message had those put in.
    parts: Option<Vec<Placed>>,
    /// The label that followed it.
    label: Option<String>,
    line: usize,
    audience: String,
    to: Option<String>,
}

impl Slot {
    pub fn of(roll: &Roll) -> Option<Slot> {
        let (line, audience) = (roll.line()?, roll.audience());
        let part = |(span, Part { name, text, role }): (Span, &Part)| {
            (span.range().start, span.range().end, name.to_string(), text.to_string(), role.clone())
        };
        let parts = roll.spliced_parts().map(|parts| parts.map(part).collect());
        Some(Slot {
            parts,
            label: roll.later_label().map(str::to_owned),
            line,
            audience: audience.name().into(),
            to: audience.to().map(Into::into),
        })
    }

    pub fn read(&self, text: &str, engine: &Engine) -> Result<Roll> {
        let mut parts = Vec::new();
        let mut done = 0;
        for (start, end, name, own, role) in self.parts.iter().flatten().cloned() {
            if text.get(start..end).is_none() || start < std::mem::replace(&mut done, start) {
                return Err(crate::stored::damaged("a saved roll", "its parts are out of place"));
            }
            parts.push((Span::new(start, end), Part { name: name.into(), text: own.into(), role }));
        }
        let parts: Vec<_> = parts.iter().map(|(span, part)| (*span, part)).collect();
        let (context, parts) = (engine.context(), self.parts.as_ref().map(|_| &parts[..]));
        let label = self.label.as_deref();
        let roll = if crate::programs::of_dialect(engine.dialect()).is_some() {
            Roll::new(text, context, None)
        } else {
            Roll::of_read(
                text,
                context.reader().read_in_message(text, parts, label),
                None,
                context,
                None,
            )
        };
        Ok(roll?.sent(self.line, Audience::named(&self.audience, self.to.as_deref())?, label))
    }
}
