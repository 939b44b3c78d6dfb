//! The English for each modifier and operator. Explanations and error messages both take theirs from here.

use crate::notation::ast::{Pick, Verb};

/// The dice that a test picks. With no amount, a test for being equal is for the top face.
pub(crate) fn picked(pick: Pick, amount: Option<&str>) -> String {
    match (pick, amount) {
        (Pick::Even, _) => "even dice".to_owned(),
        (Pick::Odd, _) => "odd dice".to_owned(),
        (Pick::Highest, None | Some("1")) => "the highest".to_owned(),
        (Pick::Lowest, None | Some("1")) => "the lowest".to_owned(),
        (_, None) => "dice that show their top face".to_owned(),
        (Pick::Highest, Some(n)) => format!("the highest {n}"),
        (Pick::Lowest, Some(n)) => format!("the lowest {n}"),
        (Pick::Above, Some(n)) => format!("dice above {n}"),
        (Pick::Below, Some(n)) => format!("dice below {n}"),
        (Pick::AtLeast, Some(n)) => format!("dice of {n} or more"),
        (Pick::AtMost, Some(n)) => format!("dice of {n} or less"),
        (Pick::Equal | Pick::Any, Some(n)) => format!("dice that show {n}"),
    }
}

/// What a modifier does, as a command. `dice` are those that it picks, and `n` is its number.
pub(crate) fn action(verb: Verb, dice: &str, n: &str) -> String {
    let words = match verb {
        Verb::Keep => "keep DICE",
        Verb::Drop => "drop DICE",
        Verb::KeepPlaces => "keep the dice at places N from the lowest",
        Verb::Reroll => "reroll DICE as often as needed",
        Verb::RerollOnce => "reroll DICE once",
        Verb::Explode => "explode DICE",
        Verb::ExplodeEach => "explode DICE once",
        Verb::Compound => "explode DICE into the same die",
        Verb::Penetrate => "explode DICE with 1 off each new die",
        Verb::ExplodeOnce => "add one more die if there are DICE",
        Verb::Minimum => "raise each die to at least N",
        Verb::Maximum => "lower each die to at most N",
        Verb::Success | Verb::CountFailures => "count DICE",
        Verb::Failure => "count DICE as -1",
        Verb::SubtractFailures => "subtract DICE",
        Verb::Margin => "give the margin from N",
        Verb::Crit => "mark DICE as crits",
        Verb::Fumble => "mark DICE as fails",
        Verb::SortUp => "show the dice from the lowest up",
        Verb::SortDown => "show the dice from the highest down",
        Verb::ShowMatches => "mark equal dice",
        Verb::CountMatches => "count sets of equal dice",
    };
    if words.contains("DICE") { words.replacen("DICE", dice, 1) } else { words.replacen('N', n, 1) }
}

/// How a comparison is said, as in "at least 15".
pub(crate) fn relation(name: &str) -> &'static str {
    match name {
        "=" => "exactly",
        "!=" => "not",
        "<" => "less than",
        ">" => "more than",
        "<=" => "at most",
        _ => "at least",
    }
}

/// What a procedure does to the number so far, as a command. `n` is its other operands.
pub(crate) fn operation(name: &str, n: &str) -> String {
    let words = match name {
        "+" => "add N",
        "-" if n.is_empty() => "change the sign",
        "-" => "subtract N",
        "subtract-to-zero" => "subtract N and stop at 0",
        "*" => "multiply by N",
        "/" => "divide by N",
        "floor-divide" => "divide by N and round down",
        "quotient-or-zero" => "divide by N and drop the fraction (or take 0 if that is 0)",
        "floor-mod" | "truncate-mod" => "take the remainder on dividing by N",
        "remainder-or-zero" => "take the remainder on dividing by N (or 0 if that is 0)",
        "pow" => "raise to the power of N",
        "floor" => "round down",
        "ceiling" => "round up",
        "round-half-up" => "round to the nearest whole number",
        "math-trunc" => "drop any fraction",
        "abs" => "drop any minus sign",
        "math-sign" => "take its sign (-1, 0 or 1)",
        "math-sqrt" => "take the square root",
        "math-clamp" => "hold it between N",
        "max" => "take the higher of that and N",
        "min" => "take the lower of that and N",
        "both-nonzero" => "give 1 if neither that nor N is 0 (or else 0)",
        "either-nonzero" => "give 1 unless both that and N are 0 (or else 0)",
        _ if super::is_comparison(name) => {
            return format!("give 1 if that is {} {n} (or else 0)", relation(name));
        }
        _ => {
            let name = name.trim_start_matches("math-");
            return if n.is_empty() {
                format!("take its `{name}`")
            } else {
                format!("take the `{name}` of that and {n}")
            };
        }
    };
    words.replacen('N', n, 1)
}

/// A command as what something does: "keep the highest" as "keeps the highest".
pub(crate) fn does(command: &str) -> String {
    let (verb, rest) = command.split_at(command.find(' ').unwrap_or(command.len()));
    let rest = rest
        .replacen(" and round", " and rounds", 1)
        .replacen(" and stop", " and stops", 1)
        .replacen(" and drop", " and drops", 1);
    verb.strip_suffix('y')
        .map_or_else(|| format!("{verb}s{rest}"), |stem| format!("{stem}ies{rest}"))
}
