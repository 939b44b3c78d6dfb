//! A box and its whiskers for each roll.

use unicode_width::UnicodeWidthStr;

use super::bars::COLOURS;
use super::canvas::{COLUMN, Canvas, GRID, INK, LINE, MUTED, WIDTH, extent, round_step, ticks};
use crate::report::figures::{decimal, fitted};
use crate::report::plot::Plot;

const ROW: f64 = 26.0;

impl Canvas {
    pub fn boxes(&mut self, plot: &Plot) {
        let widest = plot.lines.iter().map(|line| line.label.width()).max().unwrap_or(0);
        // A long name goes on a line of its own, over its box.
        let (left, row) = match widest {
            ..=28 => (32.0 + widest as f64 * COLUMN, ROW),
            _ => (32.0, ROW + LINE),
        };
        let (right, top) = (WIDTH - 32.0, self.y + LINE);
        let base = top + row * plot.lines.len() as f64;
        let cells = plot.lines.iter().flat_map(|line| &line.cells);
        let (low, high) = extent(cells.filter_map(|cell| cell.number()));
        let x =
            |at: f64| left + (right - 24.0 - left) * ((at - low) / (high - low)).clamp(0.0, 1.0);
        for tick in ticks(low, high, round_step((high - low) / 8.0)) {
            self.rule((x(tick), top), (x(tick), base), GRID);
            self.text((x(tick), base + 18.0), "middle", MUTED, &decimal(tick));
        }
        for (index, line) in plot.lines.iter().enumerate() {
            let y = top + row * (index + 1) as f64 - ROW / 2.0;
            match row == ROW {
                true => self.text((left - 12.0, y + 4.0), "end", INK, &line.label),
                false => self.text((left, y - 15.0), "start", INK, &fitted(&line.label, 100)),
            }
            // An end that is missing is endless, so its whisker runs off the axis.
            let at = |cell: usize, end: f64| line.cells[cell].number().map_or(end, x);
            let [lower, median, upper, mean] = [1, 2, 3, 5].map(|cell| at(cell, left));
            self.elements.push(format!(
                r#"<path d="M{:.1} {y}H{lower:.1}v-8H{upper:.1}v16H{lower:.1}v-8M{upper:.1} {y}H{:.1}M{median:.1} {}v16" fill="none" stroke="{}" stroke-width="2"/><circle cx="{mean:.1}" cy="{y}" r="3"/>"#,
                at(0, left - 8.0),
                at(4, right),
                y - 8.0,
                COLOURS[0]
            ));
        }
        self.y = base + 2.0 * LINE;
        self.text(((left + right) / 2.0, self.y), "middle", INK, &plot.across);
    }
}
