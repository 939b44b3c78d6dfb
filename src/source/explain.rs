//! What the rolls of a source do, in English.

use super::Source;
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::engine::Engine;
use crate::notation::sense::raising::Known;

impl Source {
    /// What each of its rolls does, in a sentence or in numbered steps, and their warnings.
    ///
    /// ```
    /// let (text, _) = lambdice::Source::roll("4d6kh3 + 2").explain(&mut lambdice::Engine::new())?;
    /// assert_eq!(text, "Roll 4 six-sided dice, keep the highest 3, and add 2.");
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn explain(&self, engine: &mut Engine) -> Result<(String, Vec<Error>)> {
        let source = self.resolved(engine);
        let (rolls, output) = source.read_and_output(engine)?;
        let known = Known { value: &|name| engine.number(name), asks: true, ..Known::NOTHING };
        let all = engine.help();
        let help = |name: &str| {
            let own = all
                .iter()
                .find(|own| own.name() == name || own.name().replace('-', "_") == name)?;
            own.text().map(str::to_owned)
        };
        let mut parts = Vec::new();
        for (name, roll) in rolls.iter() {
            engine.interrupt().check()?;
            let name = name.or((rolls.all.len() > 1 || rolls.are_parts).then(|| roll.text()));
            for (output, text) in roll.explanations(&known, output, &help)? {
                parts.push(match output.as_deref().or(name).map(printable) {
                    Some(name) if text.contains('\n') => {
                        format!("{name}:\n  {}", text.replace('\n', "\n  "))
                    }
                    Some(name) => format!("{name}: {text}"),
                    None => text,
                });
            }
        }
        Ok((parts.join("\n"), rolls.warnings().cloned().collect()))
    }
}
