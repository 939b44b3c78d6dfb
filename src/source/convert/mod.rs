//! A source in another dialect.

mod sheet;

use super::{Source, SourceKind};
use crate::base::error::{Error, Remedy, Result};
use crate::engine::Engine;
use crate::message;
use crate::notation::Dialect;
use crate::notation::convert::{Converted, Target, unsupported};
use crate::notation::sense::raising::Known;
use crate::roll::Roll;

impl Source {
    /// Its text in another dialect of dice notation, with exactly the same odds, and a warning for all else that is lost.
    /// What that dialect cannot say is an error of kind [`Unsupported`](crate::ErrorKind::Unsupported).
    ///
    /// ```
    /// use lambdice::{Dialect, Engine, Source};
    ///
    /// let (text, _) = Source::roll("2d6ro<3 + str").convert(&mut Engine::new(), Dialect::Roll20)?;
    /// assert_eq!(text, "2d6ro<2 + @{str}");
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn convert(&self, engine: &mut Engine, to: Dialect) -> Result<(String, Vec<Error>)> {
        let source = self.resolved(engine);
        let is_file = source.kind == Some(SourceKind::Lines) && self.pick.is_none();
        let mut converted = if is_file {
            let settings = engine.settings();
            let converted = sheet::convert(&source, engine, to);
            engine.set_settings(settings);
            converted?
        } else if source.kind == Some(SourceKind::Message) && self.pick.is_none() {
            with_target(engine, to, &|_| false, |target, known| {
                message::convert(&self.text, engine.context(), &self.edits, target, known)
            })?
        } else {
            let (rolls, output) = source.read_and_output(engine)?;
            let roll = &rolls.all[0].roll;
            with_target(engine, to, &|_| false, |target, known| {
                converted(roll, target, known, output)
            })?
        };
        let target = Target::new(to);
        if target.is_natural() && !converted.names.is_empty() && !engine.context().reading.markers {
            let warning = unsupported(format!("{to} has variables only in its later manual"));
            converted.warnings.push(warning.with_remedy(Remedy::Markers));
        }
        Ok((converted.text, converted.warnings))
    }
}

fn with_target<T>(
    engine: &Engine,
    dialect: Dialect,
    is_line: &dyn Fn(&str) -> bool,
    work: impl FnOnce(&Target<'_>, &Known<'_>) -> Result<T>,
) -> Result<T> {
    let target = Target { dialect, scripts: Some(engine.context().scopes), is_line };
    target.rules()?;
    let (are_natural, asks) = (target.is_natural(), target.has_macros());
    work(
        &target,
        &Known { value: &|name| engine.number(name), are_natural, asks, ..Known::NOTHING },
    )
}

/// One roll, with its own warnings too.
fn converted(
    roll: &Roll,
    target: &Target<'_>,
    known: &Known<'_>,
    output: Option<&str>,
) -> Result<Converted> {
    let mut own = roll.convert(target, known, output)?;
    own.warnings.splice(0..0, roll.warnings().iter().cloned());
    Ok(own)
}
