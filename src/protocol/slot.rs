//! How a roll stood in its message, which decides how its text is read. None of the rest of the message is in this.

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, Span};
use crate::engine::Engine;
use crate::notation::splice::{Part, Role};
use crate::roll::Roll;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Slot {
    /// If the message had its variables put in: the start, the end, the name, the text and the role of each.
    parts: Option<Vec<(usize, usize, String, String, Role)>>,
    /// The label that followed it.
    label: Option<String>,
}

impl Slot {
    pub fn of(roll: &Roll) -> Option<Slot> {
        roll.line().and(roll.ast())?;
        let part = |(span, Part { name, text, role }): (Span, &Part)| {
            (span.range().start, span.range().end, name.to_string(), text.to_string(), role.clone())
        };
        let parts = roll.spliced_parts().map(|parts| parts.map(part).collect());
        Some(Slot { parts, label: roll.later_label().map(str::to_owned) })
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
        let read = context.reader().read_in_message(text, parts, self.label.as_deref());
        Roll::of_read(text, read, None, context, None)
    }
}
