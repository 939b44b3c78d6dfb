//! A roll in another dialect, or in English.

use super::{Body, Roll};
use crate::base::error::{Error, Result, Span};
use crate::base::text::{excerpt, printable};
use crate::language::dice_text::binding;
use crate::language::tables::key;
use crate::notation::convert::{Converted, Target, sense_of};
use crate::notation::read::Mention;
use crate::notation::sense::Meant;
use crate::notation::sense::raising::{Known, raise};
use crate::notation::sense::sentences::{HelpOf, explain};
use crate::notation::{Audience, Query};
use crate::scheme::syntax::{Kind, Syntax};

/// The name of a program's output, if it has one, and its sense.
type Named = (Option<String>, Meant);

impl Roll {
    pub(crate) fn mentions(&self) -> &[Mention] {
        self.0.inputs.as_ref().map_or(&[], |inputs| &inputs.mentions)
    }

    fn queries(&self) -> &[Query] {
        self.0.inputs.as_ref().map_or(&[], |inputs| &inputs.queries)
    }

    /// Its sense, or that of each of its outputs if it is a program that only defines numbers and names outputs.
    /// Only the output of the name `pick` is wanted, if that is given.
    pub(crate) fn senses(&self, known: &Known<'_>, pick: Option<&str>) -> Result<Vec<Named>> {
        if let Some(error) = self.warnings().first().filter(|_| self.is_forgiven()) {
            return Err(error.clone());
        }
        let forms = match self.body() {
            Body::Dice(ast) => {
                return Ok(vec![(None, sense_of(ast, known).map_err(|error| self.place(error))?)]);
            }
            Body::Program(program) => &program.forms,
        };
        let known = Known { is_defined: &|name| binding(self.scopes(), name).is_some(), ..*known };
        let is_anydice = self.dialect() == crate::Dialect::AnyDice;
        let (mut bindings, mut all) = (Vec::new(), Vec::new());
        for (at, mut form) in forms.iter().enumerate() {
            // AnyDice reads the host's variables before it names an output.
            if let [_, _, inner] = form.children()
                && form.head() == Some("let")
                && inner.head() == Some("output")
                && is_anydice
            {
                form = inner;
            }
            let (name, code) = match form.children() {
                [_, name, value] if form.head() == Some("define") && name.ident().is_some() => {
                    bindings.push(Syntax::list([name.clone(), value.clone()], form.span));
                    continue;
                }
                [_, Syntax { kind: Kind::String(name), .. }, code]
                    if form.head() == Some("output") =>
                {
                    (Some(name.to_string()), code)
                }
                // Among functions and loops, an output of dice and arithmetic alone needs nothing else.
                [_, Syntax { kind: Kind::String(name), .. }, roll]
                    if is_anydice && pick.is_some() && roll.head() == Some("lambda") =>
                {
                    bindings.clear();
                    (Some(name.to_string()), roll.children().last().unwrap_or(roll))
                }
                _ if is_anydice && pick.is_some() => continue,
                _ => (None, form),
            };
            if pick.zip(name.as_deref()).is_some_and(|(wanted, own)| key(wanted) != key(own)) {
                continue;
            }
            let whole = Syntax::list(
                [Syntax::builtin("let*"), Syntax::list(bindings.clone(), Span::NONE), code.clone()],
                code.span,
            );
            let meant =
                raise(&whole, &known).map_err(|error| match is_anydice && pick.is_none() {
                    true => self
                        .place(error)
                        .with_hint("to take one output of a program, pick it by its name"),
                    false => self.place(error),
                })?;
            all.extend(
                (name.is_some() || (at + 1 == forms.len() && all.is_empty() && pick.is_none()))
                    .then_some((name, meant)),
            );
        }
        match &mut all[..] {
            [] => {
                let wanted = pick.map(|name| {
                    format!(" called `{}` that is only dice and arithmetic", excerpt(name))
                });
                return Err(Error::value(format!(
                    "this program has no roll{}",
                    wanted.unwrap_or_default()
                )));
            }
            [(name, _)] => *name = None,
            _ => {}
        }
        Ok(all)
    }

    /// Its text in another dialect, with its errors and warnings in their places. A program gives a line for each output.
    pub(crate) fn convert(
        &self,
        target: &Target<'_>,
        known: &Known<'_>,
        pick: Option<&str>,
    ) -> Result<Converted> {
        let mut converted = match self.ast().filter(|_| !self.is_forgiven()) {
            Some(ast) if ast.dialect == target.dialect && self.edits().is_empty() => {
                return Ok(Converted {
                    text: self.text().trim().to_owned(),
                    ..Converted::default()
                });
            }
            Some(ast) => target.roll(ast, self.text(), known).map_err(|error| self.place(error))?,
            None => {
                let mut all = Converted::default();
                for (name, meant) in self.senses(known, pick)? {
                    let own =
                        target.write(&meant, [false; 2]).map_err(|error| self.place(error))?;
                    let name = name.map(|name| format!("{}: ", printable(&name).replace(':', ";")));
                    all.text += &format!(
                        "{}{}{}",
                        if all.text.is_empty() { "" } else { "\n" },
                        name.unwrap_or_default(),
                        own.text
                    );
                    all.warnings.extend(own.warnings);
                    all.names.extend(own.names);
                }
                all
            }
        };
        converted.warnings.extend(target.lost_queries(self.queries()));
        converted.warnings =
            converted.warnings.into_iter().map(|warning| self.place(warning)).collect();
        Ok(converted)
    }

    /// What it does, in English, with the name of each output if it has several.
    pub(crate) fn explanations(
        &self,
        known: &Known<'_>,
        pick: Option<&str>,
        help: HelpOf<'_>,
    ) -> Result<Vec<(Option<String>, String)>> {
        let comment = self.ast().and_then(|ast| ast.comment.as_ref());
        let comment = comment.map(|text| format!("\nIts comment is \"{}\".", printable(text)));
        let audience = match self.audience() {
            Audience::All => String::new(),
            Audience::Gm => "\nOnly the roller and the GM see it.".to_owned(),
            Audience::Blind => "\nOnly the GM sees it.".to_owned(),
            Audience::Roller => "\nOnly the roller sees it.".to_owned(),
            Audience::Whisper(to) => format!("\nIt is whispered to {}.", printable(to)),
            Audience::Nobody => "\nNo one at the table sees it.".to_owned(),
        };
        let ending = comment.unwrap_or_default() + &audience;
        Ok(self
            .senses(known, pick)?
            .into_iter()
            .map(|(name, meant)| (name, explain(&meant, help) + &ending))
            .collect())
    }
}
