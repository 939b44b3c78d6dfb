//! The examples in a script's comments: `; dice:`, `; =>` and `; roll:`.

use std::sync::Arc;

use crate::base::error::{Error, NamedText, Result, Span};
use crate::base::text::excerpt;
use crate::engine::Engine;
use crate::programs::table_file;
use crate::scheme::reader::read_with_comments;
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;

/// What an example expects, or a roll or faces that it gives, and where that is written.
#[derive(Clone, Copy)]
struct Said<'a>(&'a str, Span);

enum Step<'a> {
    Dice(Said<'a>),
    /// A form, and what it should give.
    Form(Syntax, Option<Said<'a>>),
    /// Dice text, an arrow, and what it should give.
    Roll(Said<'a>),
    /// An example that cannot be run, which must not pass in silence.
    Stray(Error),
}

/// A script, as the steps of testing it.
struct Examples<'a> {
    text: &'a Arc<NamedText>,
    steps: Vec<Step<'a>>,
}

/// Whether a form gives a name a meaning or a value.
pub(super) fn is_definition(form: &Syntax) -> bool {
    let head = form.items().and_then(|items| items.first()?.name());
    head.is_some_and(|head| head.starts_with("define") || matches!(head, "import" | "set!"))
}

/// A script as it is loaded. One that cannot be read is left for loading to report, and a file of tables has no examples.
pub(crate) fn without_examples(script: &Arc<NamedText>) -> String {
    let is_tables = script.name.as_deref().and_then(table_file).is_some();
    let has_any = !is_tables && script.text.contains("=>");
    let examples = has_any.then(|| Examples::read(script).ok()).flatten();
    examples.map_or_else(|| script.text.to_string(), |examples| examples.left_out())
}

/// The verdict on each example of a script, in a fork of an engine that has loaded it. If that failed, and no example
/// says why, the error is one more verdict.
pub(super) fn verdicts(
    script: &Arc<NamedText>,
    failure: Option<Error>,
    engine: &Engine,
) -> Vec<Result<()>> {
    let examples = Examples::read(script).ok().filter(|examples| !examples.is_empty());
    let mut verdicts = examples.map(|own| own.run(&mut engine.fork())).unwrap_or_default();
    let has_passed = verdicts.iter().all(Result::is_ok);
    verdicts.extend(failure.filter(|_| has_passed).map(Err));
    verdicts
}

/// The verdict on each example of one script, as a [`Project`](super::Project) of it alone would give them.
/// It spares the packages the code that puts a project's scripts in order.
#[cfg(feature = "serde")]
pub(crate) fn test_script(script: &Arc<NamedText>, engine: &Engine) -> Vec<Result<()>> {
    let mut whole = engine.fork();
    whole.set_seed(0);
    let loaded = whole.load(script.name.as_deref().unwrap_or_default(), &without_examples(script));
    verdicts(script, loaded.err(), &whole)
}

impl<'a> Examples<'a> {
    fn read(script: &'a Arc<NamedText>) -> Result<Examples<'a>> {
        let text = &*script.text;
        let (forms, comments) = read_with_comments(text).map_err(|error| error.within(script))?;
        let (mut forms, mut steps, mut last) = (forms.into_iter().peekable(), Vec::new(), 0..0);
        for span in comments {
            while let Some(form) = forms.next_if(|form| form.span.start < span.start) {
                last = form.span.range();
                steps.push(Step::Form(form, None));
            }
            let comment = text[span.range()].trim_start_matches(';').trim();
            let after = |opening: &str| {
                let (start, rest) = comment.split_at_checked(opening.len())?;
                start.eq_ignore_ascii_case(opening).then(|| Said(rest.trim(), span))
            };
            if let Some(expected) = after("=>") {
                let between = text.get(last.end..span.start as usize).map(str::trim);
                match steps.last_mut() {
                    Some(Step::Form(_, slot)) if between == Some("") => *slot = Some(expected),
                    _ if between.is_some_and(|between| between.contains("#;")) => {}
                    _ => {
                        let message = "this `; =>` does not come straight after a whole form";
                        let hint = "put the example at the top level, outside any other form";
                        steps.push(Step::Stray(Error::syntax(message, span).with_hint(hint)));
                    }
                }
            }
            // Prose may open with the same words.
            let is_list = |said: &Said<'_>| !said.0.contains(char::is_alphabetic);
            steps.extend(after("dice:").filter(is_list).map(Step::Dice));
            steps.extend(after("roll:").and_then(|said| {
                let stray = || Error::syntax("expected `=>` between the roll and its result", span);
                let has_other_arrow = [" = ", "->"].iter().any(|arrow| said.0.contains(arrow));
                (said.0.contains("=>").then_some(Step::Roll(said)))
                    .or(has_other_arrow.then(|| Step::Stray(stray())))
            }));
        }
        steps.extend(forms.map(|form| Step::Form(form, None)));
        Ok(Examples { text: script, steps })
    }

    /// The script with spaces in the place of each example that needs its own dice or expects an error.
    fn left_out(&self) -> String {
        let (text, mut has_dice) = (&*self.text.text, false);
        let mut kept = String::with_capacity(text.len());
        for step in &self.steps {
            match step {
                Step::Dice(_) => has_dice = true,
                Step::Form(form, Some(Said(expected, _))) => {
                    if expected.starts_with("error:") || (has_dice && !is_definition(form)) {
                        kept.push_str(&text[kept.len()..form.span.start as usize]);
                        let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
                        kept.extend(text[form.span.range()].bytes().map(blank));
                    }
                    has_dice = false;
                }
                Step::Roll(_) => has_dice = false,
                Step::Form(_, None) | Step::Stray(_) => {}
            }
        }
        kept.push_str(&text[kept.len()..]);
        kept
    }

    fn is_empty(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Form(_, None) | Step::Dice(_)))
    }

    /// Runs the script form by form, and gives the verdict on each example. It stops where another form fails.
    fn run(&self, engine: &mut Engine) -> Vec<Result<()>> {
        let mut verdicts = Vec::new();
        engine.set_seed(0);
        for step in &self.steps {
            let verdict = match step {
                Step::Dice(Said(list, span)) => {
                    let faces = list.split([' ', '\t', ',']).filter(|face| !face.is_empty());
                    match faces.map(str::parse).collect::<Result<Vec<i64>, _>>() {
                        Ok(faces) => {
                            engine.set_faces(faces);
                            continue;
                        }
                        Err(_) => {
                            Err(Error::syntax("expected whole numbers, such as 3 5 1", *span))
                        }
                    }
                }
                Step::Form(form, None) => match engine.eval_form(form, self.text) {
                    Ok(_) => continue,
                    Err(error) => return verdicts.into_iter().chain([Err(error)]).collect(),
                },
                Step::Form(form, Some(expected)) => {
                    let got = engine.eval_form(form, self.text).map(|value| (value, None));
                    judge(got, *expected, engine)
                }
                Step::Roll(Said(line, span)) => {
                    let (roll, expected) = line.split_once("=>").unwrap_or_default();
                    let got = engine.roll(roll.trim());
                    let got = got.map(|own| (own.total().clone(), Some(own.to_string())));
                    judge(got, Said(expected.trim(), *span), engine)
                }
                Step::Stray(error) => Err(error.clone()),
            };
            verdicts.push(verdict.map_err(|error| error.within(self.text)));
            engine.set_seed(0);
        }
        verdicts
    }
}

/// Compares a result, and any breakdown of it, with what is expected.
fn judge(
    got: Result<(Value, Option<String>)>,
    Said(expected, span): Said<'_>,
    engine: &mut Engine,
) -> Result<()> {
    let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (expected, short) =
        (tidy(expected), |text: &str| text.chars().take(500).collect::<String>());
    let (actual, hint) = match got {
        Ok((value, breakdown)) => {
            let (shown, breakdown) = (tidy(&value.to_string()), breakdown.map(|own| tidy(&own)));
            let is_equal = Value::number(&expected).is_ok_and(|number| number == value)
                || (breakdown.is_some() && tidy(&value.text()) == expected)
                || value.as_bool().is_some_and(|truth| truth.to_string() == expected);
            if is_equal || shown == expected || breakdown.as_ref() == Some(&expected) {
                return engine.check_faces_used().map_err(|error| error.at(span));
            }
            (shown, breakdown.map(|breakdown| format!("the breakdown is {}", short(&breakdown))))
        }
        Err(error) => {
            let message = tidy(error.message());
            if expected.strip_prefix("error:").is_some_and(|part| message.contains(part.trim())) {
                return Ok(());
            }
            let place = error.file().zip(error.position());
            let place =
                place.map(|(file, (line, _))| format!("it arose at {}:{line}", excerpt(file)));
            (format!("error: {message}"), error.hint().map(str::to_owned).or(place))
        }
    };
    let error = Error::value(format!("expected `{}`, got `{}`", short(&expected), short(&actual)));
    Err(hint.into_iter().fold(error.at(span), Error::with_hint))
}
