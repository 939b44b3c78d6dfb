//! Judges the dice fields of an Isometry campaign, and works out their ranges.
//!
//! Findings come in the order of the file, and a value that aliases share is compiled and solved once.

use std::collections::HashSet;
use std::ops::Range;

use lambdice::internal::fitted;
use lambdice::{Engine, Error, ErrorKind, OddsOptions, Remedy, Roll, Value};

use super::field::{Campaign, Field, needs_markers};
use super::finding::{self, Cursor, Extra, Fault, FieldName, Finding};
use crate::input::TextFile;
use crate::problem::{Problem, Severity};

/// A finding, and the bytes of the file that it is about.
type Unplaced = (Range<usize>, Finding);

/// The least and most of a field, or why they are not known.
type Bounds = Result<(Value, Value), String>;

/// With markers, `keys` are the resources and measures of the whole campaign.
pub fn check(
    engine: &mut Engine,
    ranges: Option<&OddsOptions>,
    keys: Option<&HashSet<String>>,
    source: &TextFile,
    mut campaign: Campaign,
) -> Vec<Finding> {
    let mut found: Vec<Unplaced> = Vec::new();
    let applies = |entity| keys.is_some() || !needs_markers(entity);
    campaign.fields.retain(|field| applies(field.entity));
    campaign.misshapen.retain(|(_, entity, _)| applies(entity));
    campaign.fields.sort_by_key(|field| field.offset);
    for same in campaign.fields.chunk_by(|a, b| a.offset == b.offset) {
        let (remarks, bounds) = judge(engine, ranges, keys, &source.text, &same[0]);
        for field in same {
            let range = bounds.as_ref().map(|bounds| range(field, bounds, keys.is_some()));
            let all =
                remarks.iter().cloned().chain(range.map(|own| (field.offset..field.offset, own)));
            found.extend(all.map(|(span, finding)| (span, about(field, finding))));
        }
    }
    for (offset, _, name) in campaign.misshapen {
        let message = format!("{name} is not a mapping, so no dice fields were checked in it");
        let problem = Problem::new(ErrorKind::Syntax, message);
        found.push((offset..offset, Finding::warning("NOT_A_MAPPING", problem)));
    }
    if let Some((offset, mut problem)) = campaign.fault {
        // The parser trips a line after the cause, which cannot be seen.
        let head = source.text.get(..offset).unwrap_or_default();
        if problem.kind == ErrorKind::Syntax
            && head.rsplit('\n').take(2).any(|line| line.contains('\u{a0}'))
        {
            problem = problem.with_hint(
                "this line or the one before has a non-breaking space; retype its spaces",
            );
        }
        found.push((offset..offset, Finding::error(problem)));
    }

    found.sort_by_key(|(span, _)| span.start);
    let mut cursor = Cursor::new(&source.text);
    let place = |(span, finding): Unplaced| Finding {
        problem: finding.problem.at(cursor.place(&source.name, span)),
        ..finding
    };
    found.into_iter().map(place).collect()
}

/// What is wrong or doubtful in a field's value, and its bounds if they are wanted.
fn judge(
    engine: &mut Engine,
    ranges: Option<&OddsOptions>,
    keys: Option<&HashSet<String>>,
    file: &str,
    field: &Field,
) -> (Vec<Unplaced>, Option<Bounds>) {
    let whole = field.offset..field.offset;
    let invalid = |problem| Finding { code: "INVALID_DICE", ..Finding::error(problem) };
    let Some(text) = &field.text else {
        let problem =
            Problem::new(ErrorKind::Syntax, "expected a dice expression, not a list or mapping");
        return (vec![(whole, invalid(problem))], None);
    };
    let span = |error: &Error| match error.span() {
        Some(span) => field.locate(file, span.start)..field.locate(file, span.end),
        None => whole.clone(),
    };
    let roll = match engine.compile(text) {
        Ok(roll) => roll,
        Err(error) => {
            let mut finding =
                if error.kind() == ErrorKind::Limit { Finding::error } else { invalid }(
                    (&error).into(),
                );
            // A campaign has no other dialect to turn to.
            if error.remedies().iter().any(|remedy| matches!(remedy, Remedy::Dialect(_))) {
                finding.problem.hint = error.hint().map(str::to_owned);
            }
            if let Some((head, tail)) =
                error.span().and_then(|span| text.split_at_checked(span.start))
            {
                let (character, position) = (tail.chars().next(), head.chars().count());
                finding.extra.fault = Some(Fault { character, position });
            }
            return (vec![(span(&error), finding)], None);
        }
    };
    let warning = |warning: &Error| (span(warning), Finding::warning("PRECEDENCE", warning.into()));
    let mut remarks: Vec<Unplaced> = roll.warnings().iter().map(warning).collect();
    for key in
        roll.variables().into_iter().filter(|key| keys.is_some_and(|keys| !keys.contains(*key)))
    {
        let is_it = |&(at, _): &(usize, &str)| {
            let after = text[at + 1..].strip_prefix(key);
            after.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_'))
        };
        let at = text.match_indices(['$', '@']).find(is_it).map_or(0, |(at, _)| at);
        let message = format!("the campaign has no resource or measure `{key}`");
        let problem =
            Problem::new(ErrorKind::Unbound, message).with_hint("the engine would read it as 0");
        let span = field.locate(file, at)..field.locate(file, at + 1 + key.len());
        remarks.push((span, Finding::error(problem)));
    }
    if field.is_bare && Value::number(text).is_ok() {
        let message = "Isometry refuses a dice field that is a number and not a string";
        let problem = Problem::new(ErrorKind::Value, message)
            .with_hint(format!("write \"{}\"", fitted(text, 60)));
        let span = field.offset..field.offset + text.len();
        remarks.push((span, Finding::warning("BARE_NUMBER", problem)));
    }
    let bounds = ranges.map(|budget| {
        let (bounds, failures) = solve(engine, &roll, budget);
        let warning =
            |message| Finding::warning("CAN_FAIL", Problem::new(ErrorKind::Value, message));
        remarks.extend(failures.into_iter().map(|message| (whole.clone(), warning(message))));
        bounds
    });
    (remarks, bounds)
}

/// A roll's bounds, and the errors that it can end in.
fn solve(engine: &mut Engine, roll: &Roll, budget: &OddsOptions) -> (Bounds, Vec<String>) {
    if let Some(key) = roll.variables().first() {
        return (Err(format!("it depends on `{key}`")), Vec::new());
    }
    let odds = match engine.odds(roll, budget) {
        Ok(odds) => odds,
        Err(error) => return (Err(error.message().to_owned()), Vec::new()),
    };
    let totals = || odds.outcomes().map(|(total, _)| total);
    let bounds = totals().next().cloned().zip(totals().last().cloned());
    let bounds = bounds.ok_or_else(|| "it always fails".to_owned());
    let failure = |(message, _)| format!("the roll can fail, and then reads as 0: {message}");
    (bounds, odds.errors().take(3).map(failure).collect())
}

fn range(field: &Field, bounds: &Bounds, markers: bool) -> Finding {
    let text = match field.text.as_deref() {
        Some("") | None => "empty".to_owned(),
        Some(text) => fitted(text, 60),
    };
    let (message, bounds) = match bounds {
        Ok((least, most)) => {
            let (show, unit): (fn(&Value) -> String, _) = match field.entity {
                "Sound" => (pitch, " times normal pitch"),
                "Timer" if markers && field.name == "total" => {
                    (Value::to_string, if most.as_i64() == Some(1) { " run" } else { " runs" })
                }
                "Timer" if most.as_i64() == Some(1) => (Value::to_string, " second"),
                "Timer" => (Value::to_string, " seconds"),
                _ => (Value::to_string, ""),
            };
            let span = if least == most {
                show(least)
            } else {
                format!("{} to {}", show(least), show(most))
            };
            (
                format!("{text} is {span}{unit}"),
                Some(finding::Bounds { least: least.clone(), most: most.clone() }),
            )
        }
        Err(reason) => (format!("the range of {text} is not known: {reason}"), None),
    };
    Finding {
        severity: Severity::Info,
        code: "RANGE",
        problem: Problem::new(ErrorKind::Value, message),
        extra: Extra { bounds, ..Extra::default() },
    }
}

/// A sound's scale, which is never negative, divided by 100. Moving the point keeps it exact at any size.
fn pitch(scale: &Value) -> String {
    let mut digits = format!("{:0>3}", scale.to_string());
    digits.insert(digits.len() - 2, '.');
    digits
}

/// Names the field that a finding is about.
fn about(field: &Field, mut finding: Finding) -> Finding {
    // The code is shown beside the message.
    let message = finding.problem.message.trim_start_matches("INVALID_DICE: ");
    let message = message.split("; this roll works in").next().unwrap_or(message);
    finding.problem.message = format!("{}.{}.{}: {message}", field.entity, field.key, field.name);
    finding.extra.field =
        Some(FieldName { entity: field.entity, key: field.key.clone(), field: field.name });
    finding
}
