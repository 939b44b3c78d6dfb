//! A source in another dialect. Of a roll file or a sheet, all but the rolls stays as it is.

use super::lines::{self, Line};
use super::{Source, SourceKind};
use crate::base::error::{Error, Remedy, Result};
use crate::base::text::{excerpt, listed};
use crate::engine::Engine;
use crate::message;
use crate::notation::convert::{Converted, Target, unsupported};
use crate::notation::names::Names;
use crate::notation::read::Mention;
use crate::notation::sense::raising::Known;
use crate::notation::{self, Dialect};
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
            let converted = source.convert_lines(engine, to);
            engine.set_settings(settings);
            converted?
        } else if source.kind == Some(SourceKind::Message) && self.pick.is_none() {
            with_target(engine, to, &|_| false, |target, known| {
                message::convert(&self.text, engine.context(), &self.edits, target, known)
            })?
        } else {
            let rolls = source.read(engine)?;
            let roll = &rolls.all[0].roll;
            with_target(engine, to, &|_| false, |target, known| converted(roll, target, known))?
        };
        let target = Target { dialect: to, scripts: None, is_line: &|_| false };
        if target.is_natural() && !converted.names.is_empty() && !engine.context().reading.markers {
            let warning = unsupported(format!("{to} has variables only in its later manual"));
            converted.warnings.push(warning.with_remedy(Remedy::Markers));
        }
        Ok((converted.text, converted.warnings))
    }

    /// Its lines are read as a sheet's are, with each name bound to its text, unless that name has a value already.
    fn convert_lines(&self, engine: &mut Engine, to: Dialect) -> Result<Converted> {
        let alone = lines::read(self.title(), &self.text, engine)?;
        for line in &alone {
            if let Some(name) = line.name.as_ref().filter(|name| !engine.knows(name)) {
                engine.set_text(name, &self.text[line.range.clone()]);
            }
        }
        // In a roll file, a line may use a variable that has its own name.
        let either = |(bound, alone): (Line, Line)| {
            if bound.roll.is_err() && alone.roll.is_ok() { alone } else { bound }
        };
        let lines: Vec<_> = lines::read(self.title(), &self.text, engine)?
            .into_iter()
            .zip(alone)
            .map(either)
            .collect();
        let named: foldhash::HashMap<_, _> =
            lines.iter().filter_map(|line| Some((line.name.as_deref()?, line))).collect();
        let is_spliced =
            notation::rules(engine.dialect(), false).is_some_and(|own| own.references.is_some());
        let (mut all, mut texts, mut faults) = (Converted::default(), Vec::new(), Vec::new());
        with_target(engine, to, &|name| named.contains_key(name), |target, known| {
            // A mention stays one if its line can be put in its place.
            let line_of = |mention: &Mention| {
                let line = named.get(&*mention.name).filter(|line| {
                    self.text[line.range.clone()] == *mention.text && self.edits.is_empty()
                })?;
                let roll = line.roll.as_ref().ok().filter(|roll| {
                    roll.ast().is_some_and(|ast| ast.comment.is_none())
                        && !roll.text().starts_with('/')
                })?;
                let (_, meant) = roll.senses(known).ok()?.pop()?;
                (meant.shared.is_empty() && meant.total.applying("math-trunc").is_none())
                    .then(|| (mention.span, mention.name.clone(), meant.total))
            };
            for line in &lines {
                engine.interrupt().check()?;
                let text = &self.text[line.range.clone()];
                let own = match &line.roll {
                    // Where variables are put in as text, a line may be words or a piece of a roll.
                    Ok(roll) if is_spliced && roll.variables() == [text] && !engine.knows(text) => {
                        Ok(Converted { text: text.to_owned(), ..Converted::default() })
                    }
                    Err(error)
                        if is_spliced && line.name.is_some() && error.kind().is_catchable() =>
                    {
                        let message = format!(
                            "this is no roll by itself, so it is left as it is: {}",
                            error.message()
                        );
                        Ok(Converted {
                            text: text.to_owned(),
                            warnings: vec![error.clone().with_message(message).without_remedies()],
                            names: Vec::new(),
                        })
                    }
                    Err(error) => Err(error.clone()),
                    Ok(roll) => roll.clone().with_edits(&self.edits).and_then(|roll| {
                        let lines: Vec<_> = roll.mentions().iter().filter_map(line_of).collect();
                        converted(&roll, target, &Known { lines: &lines, ..*known })
                    }),
                };
                match own {
                    Ok(own) => {
                        texts.push(own.text);
                        all.warnings.extend(
                            own.warnings
                                .into_iter()
                                .take(1000usize.saturating_sub(all.warnings.len())),
                        );
                        all.names.extend(own.names);
                    }
                    Err(error) => faults.push(error),
                }
            }
            Ok(())
        })?;
        if let Some((first, others)) = faults.split_first() {
            let numbers: Vec<_> = others
                .iter()
                .filter_map(|own| Some(own.position()?.0.to_string()))
                .take(20)
                .collect();
            let more = format!("also at fault: line {}", listed(&numbers, "and"));
            let hint = first.hint().map_or(more.clone(), |hint| format!("{hint}; {more}"));
            return Err(if numbers.is_empty() {
                first.clone()
            } else {
                first.clone().with_hint(hint)
            });
        }
        let renamed: foldhash::HashMap<&str, &str> =
            all.names.iter().map(|(old, new)| (&**old, &**new)).collect();
        let (mut taken, mut copied) = (foldhash::HashMap::default(), 0);
        for (&old, &new) in &renamed {
            if taken.insert(new, old).is_some() || (old != new && named.contains_key(new)) {
                return Err(unsupported(format!(
                    "two names would both be `{}` in {to}",
                    excerpt(new)
                ))
                .with_hint("rename one of them"));
            }
        }
        for (line, text) in lines.iter().zip(texts) {
            let name = line.name.as_deref().unwrap_or_default();
            let new = renamed.get(name).copied().unwrap_or(name);
            all.text.extend([
                &self.text[copied..line.start],
                new,
                &self.text[line.start + name.len()..line.range.start],
                &text,
            ]);
            copied = line.range.end;
        }
        all.text += self.text[copied..].trim_end();
        Ok(all)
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
fn converted(roll: &Roll, target: &Target<'_>, known: &Known<'_>) -> Result<Converted> {
    let mut own = roll.convert(target, known)?;
    own.warnings.splice(0..0, roll.warnings().iter().cloned());
    Ok(own)
}
