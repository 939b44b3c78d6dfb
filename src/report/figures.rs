//! How a report writes a chance, a mean or a stranger's text.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::base::sorting::Arrange;
use crate::base::text::{grouped, printable};
use crate::scheme::value::Value;

/// A chance as a percentage that tells "never" and "always" from chances that only round to them.
pub(super) fn percent(chance: f64) -> String {
    match chance {
        0.0 => "0%".to_owned(),
        ..0.000_05 => "<0.01%".to_owned(),
        ..0.999_95 => format!("{:.2}%", 100.0 * chance),
        // A sum of a million floats may fall short of 1 by this much.
        ..0.999_999_999_9 => ">99.99%".to_owned(),
        _ => "100%".to_owned(),
    }
}

/// A chance that stands alone, with its leading digits however small it is.
pub(super) fn precise_percent(chance: f64) -> String {
    if chance > 0.0 && chance < 0.000_05 {
        format!("{:.2e}%", 100.0 * chance)
    } else {
        percent(chance)
    }
}

/// A mean or deviation, to four decimals at most.
pub(super) fn decimal(number: f64) -> String {
    if number.abs() >= 1e15 {
        return format!("{number:.4e}");
    }
    let text = format!("{number:.4}");
    match text.trim_end_matches('0').trim_end_matches('.') {
        "-0" => "0".to_owned(),
        short => short.to_owned(),
    }
}

/// For each chance in ascending order of total: itself, the chance of at least that total, and of at most.
pub(super) fn cumulative(chances: &[f64]) -> Vec<[f64; 3]> {
    let mut columns: Vec<_> = chances.iter().map(|&p| [p; 3]).collect();
    // Each is summed from its own end, so that a thin tail is not lost in a subtraction from 1.
    let sum = |a: f64, b: f64| if a + b > 1.0 - f64::EPSILON { 1.0 } else { a + b };
    for at in 1..columns.len() {
        columns[at][2] = sum(columns[at][2], columns[at - 1][2]);
        let mirror = columns.len() - 1 - at;
        columns[mirror][1] = sum(columns[mirror][1], columns[mirror + 1][1]);
    }
    columns
}

/// `text` made printable and cut to at most `columns`, with an ellipsis if some is lost.
pub fn fitted(text: &str, columns: usize) -> String {
    // Characters of no width must not make the result arbitrarily long.
    let head = text.char_indices().nth(4 * columns).map_or(text, |(end, _)| &text[..end]);
    let safe = printable(head);
    if head.len() == text.len() && safe.width() <= columns {
        return safe.into_owned();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < columns
    };
    safe.chars().take_while(fits).chain(['…']).collect()
}

/// Each text on one line, and cut to about `columns` in such a way that what differs between them is kept.
/// Equal texts under different numbers are numbered.
pub(super) fn told_apart(all: &[(usize, &str)], columns: usize) -> Vec<String> {
    let mut places: Vec<usize> = (0..all.len()).collect();
    places.arrange_by(|&a, &b| (all[a].1, all[a].0).cmp(&(all[b].1, all[b].0)));
    let groups: Vec<_> = places.chunk_by(|&a, &b| all[a].1 == all[b].1).collect();
    let one_line = |group: &&[usize]| {
        all[group[0]].1.split_whitespace().collect::<Vec<_>>().join(" ").chars().collect()
    };
    let texts: Vec<Vec<char>> = groups.iter().map(one_line).collect();
    let (mut names, mut seen) = (vec![String::new(); all.len()], foldhash::HashMap::default());
    for (at, (text, group)) in texts.iter().zip(groups).enumerate() {
        // In this order, the texts that start most like it are those on either side.
        let others = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| texts.get(at));
        let shared = |other: &Vec<char>| other.iter().zip(text).take_while(|(a, b)| a == b).count();
        let (third, differs) = (columns / 3, others.map(shared).max().unwrap_or(0));
        let piece = |range: std::ops::Range<usize>| String::from_iter(&text[range]);
        let short = match text.len() {
            length if length <= columns => piece(0..length),
            length if differs + third / 2 < 2 * third => {
                format!("{}…{}", piece(0..2 * third - 1), piece(length - third..length))
            }
            length => {
                let from = (differs - third / 2).min(length + 1 - 2 * third);
                let rest = fitted(&piece(from..length), 2 * third);
                format!("{}…{rest}", piece(0..third - 1))
            }
        };
        for same in group.chunk_by(|&a, &b| all[a].0 == all[b].0) {
            let count: &mut usize = seen.entry(short.clone()).or_default();
            *count += 1;
            let name = if *count > 1 { format!("{short} ({count})") } else { short.clone() };
            same.iter().for_each(|&at| names[at] = printable(&name).into_owned());
        }
    }
    names
}

/// "1 trial" or "3,000 trials".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// A result as a row, a column or a tick is labelled.
pub(super) fn label(value: &Value) -> String {
    fitted(&value.text(), if value.as_str().is_some() { 60 } else { 20 })
}

/// A value as it would be typed, so a string has no quotes.
pub(super) fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(super) fn is_number(value: &Value) -> bool {
    value.as_f64().is_some_and(|number| !number.is_nan())
}
