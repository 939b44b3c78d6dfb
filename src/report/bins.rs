//! Folds the outcomes of several distributions into the few rows that a chart has room for.
//!
//! Every outcome lands in exactly one row, and whatever was done to make them fit is said in a note.

use smallvec::SmallVec;

use super::figures::{counted, fitted, is_number, label};
use super::order::Order;
use crate::base::sorting::Arrange;
use crate::language::declarations::Words;
use crate::scheme::value::Value;

/// A tail that holds less than this of every distribution would draw no bar, so it may share one row.
const TAIL: f64 = 0.000_5;

/// One line of a chart: a roll, or one place of the lists that a roll gives.
pub struct Series<'a> {
    pub title: String,
    /// Ascending, numbers first.
    pub outcomes: Vec<(&'a Value, f64)>,
    /// If those are the rows of a random table, their order.
    pub rows: Option<&'a Words>,
}

/// Whether these give nothing but numbers.
pub fn are_numeric(all: &[Series<'_>]) -> bool {
    all.iter().all(|series| series.outcomes.last().is_none_or(|(most, _)| is_number(most)))
}

pub struct Table {
    pub rows: Vec<Row>,
    /// Whether the rows are numbers.
    pub numeric: bool,
    /// Whether they run from worst to best, so that "at least" means something.
    pub ordered: bool,
    pub note: Option<String>,
}

pub struct Row {
    pub label: String,
    /// One for each series.
    pub chances: Vec<f64>,
    /// Its result at more length, if that is no number.
    words: Option<String>,
}

impl Row {
    fn of(result: &Value, chances: &[f64]) -> Row {
        let truth = result.as_bool().map(|truth| truth.to_string());
        let words = truth.or_else(|| (!is_number(result)).then(|| fitted(&result.text(), 500)));
        Row { label: label(result), chances: chances.to_vec(), words }
    }

    /// Its label, for where there is room.
    pub fn text(&self) -> &str {
        self.words.as_deref().unwrap_or(&self.label)
    }
}

/// A total, and its chance in each series.
type Entry<'a> = (&'a Value, SmallVec<[f64; 2]>);

fn merged<'a>(all: &[Series<'a>]) -> Vec<Entry<'a>> {
    let mut rest: Vec<_> = all.iter().map(|series| series.outcomes.iter().peekable()).collect();
    let mut entries =
        Vec::with_capacity(all.iter().map(|series| series.outcomes.len()).max().unwrap_or(0));
    while let Some(least) = rest.iter_mut().filter_map(|rest| Some(rest.peek()?.0)).min() {
        let chances = rest
            .iter_mut()
            .map(|rest| rest.next_if(|(value, _)| *value == least).map_or(0.0, |(_, p)| *p));
        entries.push((least, chances.collect()));
    }
    entries
}

impl Table {
    /// A table of at most `room` rows, which must be five or more.
    pub fn new(all: &[Series<'_>], order: &Order, room: usize) -> Table {
        let mut entries = merged(all);
        let numeric = entries.iter().all(|(value, _)| is_number(value));
        if !numeric {
            // By their text, (10 hits) would come before (2 hits).
            entries.arrange_by_key(|(value, _)| (order.rank(value), value.as_list()));
        }
        let fits = entries.len() <= room;
        let ordered = numeric || (fits && entries.iter().all(|(value, _)| order.has(value)));
        let (rows, note) = match fits {
            true => (singly(&entries, room), None),
            false if numeric => binned(&entries, room),
            false => likeliest(entries, room),
        };
        Table { rows, numeric, ordered, note }
    }

    /// The chance of each row in one series.
    pub fn chances(&self, series: usize) -> Vec<f64> {
        self.rows.iter().map(|row| row.chances[series]).collect()
    }

    /// The greatest chance in any row.
    pub fn peak(&self) -> f64 {
        self.rows
            .iter()
            .flat_map(|row| &row.chances)
            .fold(f64::MIN_POSITIVE, |peak, &p| peak.max(p))
    }
}

fn row(label: String, entries: &[Entry<'_>]) -> Row {
    let series = entries.first().map_or(0, |(_, chances)| chances.len());
    Row {
        label,
        words: None,
        chances: (0..series)
            .map(|index| entries.iter().map(|(_, chances)| chances[index]).sum())
            .collect(),
    }
}

/// A row for each total. A few gaps among whole numbers get empty rows, so that the chart keeps its true shape.
fn singly(entries: &[Entry<'_>], room: usize) -> Vec<Row> {
    let whole = |value: &Value| value.as_i64().filter(|_| value.is_integer());
    let wholes: Option<Vec<i64>> = entries.iter().map(|(value, _)| whole(value)).collect();
    let most = room.min(entries.len() * 3 / 2) as u64;
    let wholes = wholes.filter(|all| {
        all.first().zip(all.last()).is_some_and(|(low, high)| high.abs_diff(*low) < most)
    });
    let mut rows = Vec::new();
    for (at, (value, chances)) in entries.iter().enumerate() {
        if let Some(wholes) = wholes.as_ref().filter(|_| at > 0) {
            let gap = (wholes[at - 1]..wholes[at]).skip(1);
            rows.extend(gap.map(|total| Row::of(&total.into(), &vec![0.0; chances.len()])));
        }
        rows.push(Row::of(value, chances));
    }
    rows
}

fn likeliest(mut entries: Vec<Entry<'_>>, room: usize) -> (Vec<Row>, Option<String>) {
    let weight = |(_, chances): &Entry<'_>| chances.iter().sum::<f64>();
    entries.arrange_by(|a, b| weight(b).total_cmp(&weight(a)));
    let (shown, rest) = entries.split_at(room - 1);
    let mut rows: Vec<_> = shown.iter().map(|(value, chances)| Row::of(value, chances)).collect();
    rows.push(row("others".to_owned(), rest));
    (
        rows,
        Some(format!(
            "Binned: the {} least likely are shown together.",
            counted(rest.len() as u64, "result")
        )),
    )
}

/// How many entries, from this end, make up a tail too thin to draw.
fn tail<'a>(entries: impl Iterator<Item = &'a Entry<'a>>) -> usize {
    let mut sums = Vec::new();
    let thin = |(_, chances): &&Entry<'_>| {
        sums.resize(chances.len(), 0.0);
        sums.iter_mut().zip(chances).for_each(|(sum, p)| *sum += p);
        sums.iter().all(|&sum| sum < TAIL)
    };
    match entries.take_while(thin).count() {
        1 => 0,
        count => count,
    }
}

/// How many results these have between their thin tails, and how many in all.
pub fn visible(all: &[Series<'_>]) -> (usize, usize) {
    let entries = merged(all);
    (entries.len().saturating_sub(tail(entries.iter()) + tail(entries.iter().rev())), entries.len())
}

fn binned(entries: &[Entry<'_>], room: usize) -> (Vec<Row>, Option<String>) {
    let (mut start, mut end) = (tail(entries.iter()), entries.len() - tail(entries.iter().rev()));
    // An even spread over many totals has thin ends too, but folding those gains nothing.
    if start >= end || (end - start > room && (end - start) * 10 > entries.len() * 9) {
        (start, end) = (0, entries.len());
    }
    let tails = usize::from(start > 0) + usize::from(end < entries.len());
    let room = room - tails;

    let (middle, mut notes) = if end - start <= room {
        (singly(&entries[start..end], room), Vec::new())
    } else {
        let (keys, how) = keys(entries, start..end, room);
        // Widen the middle to whole bins, lest the first and last look less likely than they are.
        (start, end) = (
            keys.partition_point(|key| *key < keys[start]),
            keys.partition_point(|key| *key <= keys[end - 1]),
        );
        let mut rest = &entries[start..end];
        let bin = |same: &[i128]| {
            let members;
            (members, rest) = rest.split_at(same.len());
            match members {
                [(low, _), .., (high, _)] => {
                    row(format!("{}..{}", label(low), label(high)), members)
                }
                _ => row(label(members[0].0), members),
            }
        };
        (keys[start..end].chunk_by(|a, b| a == b).map(bin).collect(), vec![how])
    };

    let low =
        (start > 0).then(|| row(format!("≤{}", label(entries[start - 1].0)), &entries[..start]));
    let high =
        (end < entries.len()).then(|| row(format!("≥{}", label(entries[end].0)), &entries[end..]));
    if low.is_some() || high.is_some() {
        notes.push("each thin tail is gathered into one".to_owned());
    }
    (
        low.into_iter().chain(middle).chain(high).collect(),
        Some(format!("Binned: {}.", notes.join("; "))),
    )
}

/// A bin number for every entry, never falling, such that `middle` takes at most `room` bins; and how they were cut.
fn keys(entries: &[Entry<'_>], middle: std::ops::Range<usize>, room: usize) -> (Vec<i128>, String) {
    let numbers: Vec<f64> =
        entries.iter().map(|(value, _)| value.as_f64().unwrap_or(f64::INFINITY)).collect();
    let (low, high) = (numbers[middle.start], numbers[middle.end - 1]);
    let whole = entries.iter().all(|(value, _)| value.is_integer());
    let least_width = (high - low) / room as f64;
    // Floats cannot tell apart totals that are huge and close together.
    if least_width.is_normal() && least_width > low.abs().max(high.abs()) * 1e-12 {
        // Dice count from 1, so 1d100 is cut as 1..5, 6..10.
        let origin = if whole && numbers[0] == 1.0 { 1.0 } else { 0.0 };
        let power = least_width.log10().floor() as i32;
        for (digit, power) in
            [(1, power), (2, power), (5, power), (1, power + 1), (2, power + 1), (5, power + 1)]
        {
            let width = f64::from(digit) * 10_f64.powi(power);
            let key = |number: f64| ((number - origin) / width).floor() as i128;
            if key(high).saturating_sub(key(low)) < room as i128 {
                let shown = match power {
                    -9..=15 => format!("{width:.*}", power.min(0).unsigned_abs() as usize),
                    _ => format!("{digit}e{power}"),
                };
                return (
                    numbers.into_iter().map(key).collect(),
                    format!("totals are grouped in steps of {shown}"),
                );
            }
        }
    }
    let size = middle.len().div_ceil(room) as i128;
    let key = |at: usize| (at as i128 - middle.start as i128).div_euclid(size);
    ((0..entries.len()).map(key).collect(), format!("totals are grouped {size} at a time"))
}
