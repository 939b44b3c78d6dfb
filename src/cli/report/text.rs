//! The summary and bar chart for a terminal.
//!
//! Lines fit the terminal's width: bars shrink first, then the cumulative columns go, then rolls that do not fit side
//! by side move to a chart of their own.

use unicode_width::UnicodeWidthStr;

use super::bins::Table;
use super::{Distribution, Report, percent};
use crate::terminal::{self, fitted};

/// Columns for a percentage and the gap before it.
const CELL: usize = 9;
const SHORTEST_BAR: usize = 6;
const LONGEST_BAR: usize = 60;
/// ANSI colours for the bars of successive rolls.
const COLOURS: [u8; 5] = [36, 33, 35, 32, 34];

pub fn render(report: &Report<'_>, colour: bool) -> String {
    let (width, height) = terminal::size();
    let width = width.max(30);
    let mut lines = Vec::new();
    for distribution in report.all {
        let title = fitted(distribution.title(), width);
        let mut details = distribution.caveats();
        if let Some(target) = report.at_least {
            let answer = distribution.at_least(target).describe();
            lines.push(format!("{} is at least {target}: {answer}", fitted(&title, width / 2)));
            let others = distribution.other_results().map(super::precise_percent);
            details.extend(
                others.map(|p| format!("{p} of results are not numbers, and do not count")),
            );
        } else {
            lines.push(if colour { format!("\x1b[1m{title}\x1b[0m") } else { title });
            lines.extend(wrapped(&distribution.figures(), "   ", "  ", width));
            details.splice(..0, distribution.confidence());
        }
        lines.extend(details.iter().flat_map(|detail| sentence(detail, "  ", width)));
    }

    let contests: Vec<_> = report
        .contests
        .iter()
        .flat_map(|contest| contest.describe(report.all, width / 4))
        .collect();
    if report.at_least.is_none() {
        // Twenty rows at the least, so that a d20 is never binned.
        let room = report
            .rows
            .unwrap_or(height.saturating_sub(lines.len() + contests.len() + 6).clamp(20, 100));
        let mut rest = report.all;
        while !rest.is_empty() {
            // The lines of a roll file have nothing to do with each other unless they are being compared.
            let mut count =
                if report.contests.is_empty() && rest.len() > 2 { 1 } else { rest.len() };
            let table = loop {
                let table = Table::new(&rest[..count], room);
                if count == 1 || label_width(&table) + count * (CELL + 1 + SHORTEST_BAR) <= width {
                    break table;
                }
                count = (count - 1).min(width / (CELL + 1 + SHORTEST_BAR)).max(1);
            };
            if !table.rows.is_empty() {
                lines.push(String::new());
                lines.extend(chart(&table, &rest[..count], report.all.len() > 1, width, colour));
                lines.extend(table.note.iter().flat_map(|note| sentence(note, "", width)));
            }
            rest = &rest[count..];
        }
    }
    if !contests.is_empty() {
        lines.push(String::new());
        lines.extend(contests.iter().flat_map(|contest| sentence(contest, "", width)));
    }
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn label_width(table: &Table) -> usize {
    table.rows.iter().map(|row| row.label.width()).fold("result".len(), usize::max)
}

fn chart(
    table: &Table,
    shown: &[Distribution],
    titled: bool,
    width: usize,
    colour: bool,
) -> Vec<String> {
    let labels = label_width(table).min(width - CELL - 1 - SHORTEST_BAR);
    let share = (width - labels) / shown.len();
    let cells = ((share - 1 - SHORTEST_BAR) / CELL).clamp(1, if table.ordered { 3 } else { 1 });
    let bar_room = (share - 1 - cells * CELL).min(LONGEST_BAR);
    let share = cells * CELL + 1 + bar_room;
    let right = |text: &str| {
        let text = fitted(text, labels);
        " ".repeat(labels.saturating_sub(text.width())) + &text
    };
    let left = |text: String| format!("{text}{}", " ".repeat(share.saturating_sub(text.width())));

    let mut lines = Vec::new();
    if titled {
        let titles = shown
            .iter()
            .map(|distribution| left(format!("  {}", fitted(distribution.title(), share - 2))));
        lines.push(right("") + &titles.collect::<String>());
    }
    let headings: String =
        ["exactly", "at least", "at most"][..cells].iter().map(|h| format!("{h:>CELL$}")).collect();
    lines.push(
        right(if table.ordered { "total" } else { "result" }) + &left(headings).repeat(shown.len()),
    );

    let mut body: Vec<String> = table.rows.iter().map(|row| right(&row.label)).collect();
    let peak = table.peak();
    for index in 0..shown.len() {
        let chances: Vec<f64> = table.rows.iter().map(|row| row.chances[index]).collect();
        for (line, columns) in body.iter_mut().zip(super::cumulative(&chances)) {
            line.extend(columns[..cells].iter().map(|&p| format!("{:>CELL$}", percent(p))));
            let bar = bar(columns[0] / peak, bar_room);
            let padding = " ".repeat(bar_room - bar.chars().count());
            line.push_str(&match colour {
                true => format!(" \x1b[{}m{bar}\x1b[0m{padding}", COLOURS[index % COLOURS.len()]),
                false => format!(" {bar}{padding}"),
            });
        }
    }
    lines.extend(body);
    lines
}

/// A bar that fills `share` of `room` columns, to the nearest eighth of one.
fn bar(share: f64, room: usize) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share * (8 * room) as f64).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

fn sentence(text: &str, indent: &str, width: usize) -> Vec<String> {
    wrapped(&text.split(' ').collect::<Vec<_>>(), " ", indent, width)
}

/// Joins `items` with `gap`, starting a new line wherever the next would not fit.
fn wrapped(items: &[impl AsRef<str>], gap: &str, indent: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items.iter().map(AsRef::as_ref) {
        match lines.last_mut() {
            Some(line) if line.width() + gap.len() + item.width() <= width => {
                line.extend([gap, item])
            }
            _ => lines.push(format!("{indent}{}", fitted(item, width - indent.len()))),
        }
    }
    lines
}
