//! Tables and bar charts for a terminal.
//!
//! Lines fit the terminal's width: bars shrink first, then the cumulative columns go, then rolls that do not fit side
//! by side move to a chart of their own.

use unicode_width::UnicodeWidthStr;

use super::bins::{Series, Table};
use super::distribution::Distribution;
use super::figures::{
    cumulative, decimal, fitted, is_number, percent, precise_percent, told_apart,
};
use super::page::Page;
use super::places::{Grid, Place};
use super::summary::{Column, Summary};

/// Columns for a percentage and the gap before it.
const CELL: usize = 9;
const SHORTEST_BAR: usize = 6;
const LONGEST_BAR: usize = 60;
/// A random table is shown whole, up to this many rows.
const MOST_ROWS: usize = 1000;
/// ANSI colours for the bars of successive rolls.
const COLOURS: [u8; 5] = [36, 33, 35, 32, 34];

pub fn render(page: &Page<'_>) -> String {
    let mut text = Text { page, width: page.view.size().0.max(30), lines: Vec::new() };
    if page.has_summary() {
        text.summary();
    }
    if page.has_details() {
        text.details();
    }
    text.lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

struct Text<'a> {
    page: &'a Page<'a>,
    width: usize,
    lines: Vec<String>,
}

impl Text<'_> {
    fn gap(&mut self) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
    }

    fn heading(&mut self, title: &str) {
        let title = fitted(title, self.width);
        let bold = self.page.view.colour.then(|| format!("\x1b[1m{title}\x1b[0m"));
        self.lines.push(bold.unwrap_or(title));
    }

    fn sentence(&mut self, text: &str, indent: &str) {
        self.lines.extend(wrapped(&text.split(' ').collect::<Vec<_>>(), " ", indent, self.width));
    }

    fn summary(&mut self) {
        let (all, summary) = (self.page.all, Summary::new(self.page));
        let cells = |column: &Column| {
            let cells = column.cells.iter().map(|cell| cell.shown());
            [fitted(&column.heading, 24)].into_iter().chain(cells).collect::<Vec<_>>()
        };
        let mut keys: Vec<_> = summary.vars.iter().map(cells).collect();
        let titled = keys.is_empty() || all.iter().any(|one| one.subject() != all[0].subject());
        if titled {
            let subjects: Vec<_> = all.iter().map(|one| (one.slot, one.subject())).collect();
            let titles = told_apart(&subjects, self.width * 3 / 8);
            keys.insert(0, ["roll".to_owned()].into_iter().chain(titles).collect());
        } else {
            self.heading(all[0].subject());
            self.gap();
        }
        let figures: Vec<_> = summary.shown().map(cells).collect();
        self.lines.extend(columns(&keys, &figures, titled, self.width));

        for grid in summary.grids(self.page) {
            self.grid(&grid);
        }
        let mut notes: Vec<String> = Vec::new();
        for (message, _) in all.iter().flat_map(|one| one.errors()) {
            let note = format!("error: {}", fitted(message, 200));
            if notes.len() < 5 && !notes.contains(&note) {
                notes.push(note);
            }
        }
        notes.extend(summary.cuts.into_iter().chain(super::summary::note(all)));
        if !notes.is_empty() {
            self.gap();
            notes.iter().for_each(|note| self.sentence(note, ""));
        }
    }

    fn details(&mut self) {
        let page = self.page;
        // Random tables have no figures to set side by side, so each chart goes under its own heading.
        let in_turn = page.contests.is_empty()
            && !page.view.asks_chance()
            && page.all.iter().all(|one| one.has_rows());
        if !page.has_summary() && !in_turn {
            page.all.iter().for_each(|one| self.figures(one));
        }
        let contests = page.contests.iter().map(|own| own.describe(page.all, self.width / 4));
        let contests: Vec<_> = contests.flatten().collect();
        if !page.view.asks_chance() {
            let free = page.view.size().1.saturating_sub(self.lines.len() + contests.len() + 6);
            // Twenty rows at the least, so that a d20 is never binned.
            let room = page.view.rows.unwrap_or(free.clamp(20, 100));
            // The lines of a roll file have nothing to do with each other unless they are being compared.
            let are_apart = page.all.len() > 2 || page.all.iter().any(|one| one.has_rows());
            for some in page.all.chunks(if contests.is_empty() && are_apart { 1 } else { 8 }) {
                let rows =
                    some.iter().filter(|one| one.has_rows()).map(|one| one.outcomes().count());
                let room = page.view.rows.unwrap_or(room.max(rows.sum::<usize>().min(MOST_ROWS)));
                if in_turn && !page.has_summary() {
                    self.gap();
                    self.figures(&some[0]);
                }
                let wholes = some.iter().filter(|one| !one.has_only_fields());
                let series: Vec<_> = wholes.map(Series::from).collect();
                self.charts(&series, page.all.len() > 1 && (!in_turn || page.has_summary()), room);
                some.iter().for_each(|one| self.places(one, room));
            }
        }
        if !contests.is_empty() {
            self.gap();
            contests.iter().for_each(|contest| self.sentence(contest, ""));
        }
    }

    fn figures(&mut self, one: &Distribution) {
        let (view, mut details) = (&self.page.view, one.caveats());
        let percentiles: Vec<_> = view.percentiles_of(one).collect();
        if view.asks_chance() {
            let title = fitted(&one.title(), self.width / 2);
            let unresolved = one.odds().map_or(0.0, |odds| odds.unresolved());
            let answers = view.answers(one).map(|(asked, p)| match p.to_f64() {
                0.0 if unresolved > 0.0 => {
                    (asked, format!("0% to {}", precise_percent(unresolved)))
                }
                _ => (asked, p.describe()),
            });
            self.lines.extend(answers.map(|(asked, p)| format!("{title} is {asked}: {p}")));
            details.extend(view.targets().next().and_then(|(_, target, _)| {
                let p = precise_percent(one.other_results(target, &view.order)?);
                let kind = if is_number(target) { "numbers" } else { "in that order" };
                Some(format!("{p} of results are not {kind}, and do not count"))
            }));
        } else {
            self.heading(&one.title());
            self.lines.extend(wrapped(&one.figures(), "   ", "  ", self.width));
            details.splice(..0, one.confidence());
        }
        self.lines.extend(wrapped(&percentiles, "   ", "  ", self.width));
        details.iter().for_each(|detail| self.sentence(detail, "  "));
    }

    /// As many of the series side by side as fit, and then the rest.
    fn charts(&mut self, mut rest: &[Series<'_>], titled: bool, room: usize) {
        let (view, width) = (&self.page.view, self.width);
        while !rest.is_empty() {
            let mut count = rest.len();
            let table = loop {
                let table = self.page.table(&rest[..count], room);
                if count == 1 || label_width(&table) + count * (CELL + 1 + SHORTEST_BAR) <= width {
                    break table;
                }
                count = (count - 1).min(width / (CELL + 1 + SHORTEST_BAR)).max(1);
            };
            if !table.rows.is_empty() {
                self.gap();
                self.lines.extend(chart(&table, &rest[..count], titled, width, view.colour));
                table.note.iter().for_each(|note| self.sentence(note, ""));
            }
            rest = &rest[count..];
        }
    }

    fn places(&mut self, one: &Distribution, room: usize) {
        let places = Place::all(one);
        if let Some(grid) = Grid::of_pairs(one, &self.page.view.order) {
            self.grid(&grid);
        }
        for place in &places {
            self.gap();
            let truth = place.truth().filter(|_| place.field.is_some());
            let figure = (truth.map(|p| format!(": {}", precise_percent(p))))
                .or_else(|| place.mean().map(|mean| format!(": mean {}", decimal(mean))));
            let owner =
                (self.page.all.len() > 1).then(|| format!(" of {}", fitted(&one.title(), 40)));
            self.heading(
                &[Some(place.title()), owner, figure].into_iter().flatten().collect::<String>(),
            );
            if truth.is_none() {
                self.charts(&[place.into()], false, room);
            }
        }
        let correlations = one.correlations();
        if !correlations.is_empty() {
            self.gap();
        }
        let kind = if places.iter().any(|place| place.field.is_none()) { "places " } else { "" };
        for ([first, second], r) in correlations {
            let [first, second] = [first, second].map(|name| fitted(&name, 30));
            self.sentence(
                &format!("correlation of {kind}{first} and {second}: {}", decimal(r)),
                "",
            );
        }
    }

    fn grid(&mut self, grid: &Grid) {
        self.gap();
        self.sentence(&grid.title, "");
        let keys = [[String::new()].into_iter().chain(grid.rows.iter().cloned()).collect()];
        let column = |(at, heading): (usize, &String)| {
            let cells = grid.cells.iter().map(|row| row[at].shown());
            [heading.clone()].into_iter().chain(cells).collect()
        };
        let figures: Vec<_> = grid.columns.iter().enumerate().map(column).collect();
        self.lines.extend(columns(&keys, &figures, false, self.width));
    }
}

/// Lays columns side by side. Figures that do not fit go below, after the `keys` again.
fn columns(
    keys: &[Vec<String>],
    figures: &[Vec<String>],
    titled: bool,
    width: usize,
) -> Vec<String> {
    let widest = |column: &[String]| column.iter().map(|cell| cell.width()).max().unwrap_or(0);
    let add = |lines: &mut Vec<String>, column: &[String], flush_left: bool| {
        let room = widest(column);
        for (line, cell) in lines.iter_mut().zip(column) {
            let padding = " ".repeat(room - cell.width());
            line.extend(if flush_left { [cell, &padding, ""] } else { ["  ", &padding, cell] });
        }
    };
    let mut start = vec![String::new(); keys.first().map_or(0, Vec::len)];
    for (at, key) in keys.iter().enumerate() {
        add(&mut start, key, titled && at == 0);
    }
    let (mut lines, mut block) = (Vec::new(), start.clone());
    for figure in figures {
        if block[0] != start[0] && block[0].width() + 2 + widest(figure) > width {
            lines.extend(std::mem::replace(&mut block, start.clone()));
            lines.push(String::new());
        }
        add(&mut block, figure, false);
    }
    lines.extend(block);
    lines
}

fn label_width(table: &Table) -> usize {
    table.rows.iter().map(|row| row.label.width()).fold("result".len(), usize::max)
}

fn chart(
    table: &Table,
    shown: &[Series<'_>],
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
        let titles =
            shown.iter().map(|series| left(format!("  {}", fitted(&series.title, share - 2))));
        lines.push(right("") + &titles.collect::<String>());
    }
    let headings: String =
        ["exactly", "at least", "at most"][..cells].iter().map(|h| format!("{h:>CELL$}")).collect();
    lines.push(
        right(if table.numeric { "total" } else { "result" }) + &left(headings).repeat(shown.len()),
    );

    let mut body: Vec<String> = table.rows.iter().map(|row| right(&row.label)).collect();
    let peak = table.peak();
    for index in 0..shown.len() {
        let chances: Vec<f64> = table.rows.iter().map(|row| row.chances[index]).collect();
        for (line, columns) in body.iter_mut().zip(cumulative(&chances)) {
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
