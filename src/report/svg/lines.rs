//! A line chart with a legend at its side, or under it if the names are long.
//!
//! Ten colours are not enough for twenty lines, nor for every reader, so each line has a mark and a dash as well.

use unicode_width::UnicodeWidthStr;

use super::canvas::{
    COLUMN, Canvas, GRID, INK, LEFT, LINE, MUTED, WIDTH, escaped, extent, round_step, ticks,
};
use crate::report::figures::{decimal, fitted};
use crate::report::plot::{Line, Plot};

const COLOURS: [&str; 10] = [
    "#0072b2", "#e69f00", "#009e73", "#cc4fa0", "#d53e00", "#56b4e9", "#6a3d9a", "#8c6d1f",
    "#000000", "#7fa600",
];
const DASHES: [&str; 5] = ["none", "7 4", "2 3", "10 3 2 3", "14 5"];
/// A circle, a square, a triangle, a diamond and a triangle on its point, each drawn from its centre.
const MARKS: [&str; 5] = [
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "m-2.7-2.7h5.4v5.4h-5.4z",
    "m0-3.8l3.6 6.4h-7.2z",
    "m0-3.8l3.8 3.8l-3.8 3.8l-3.8-3.8z",
    "m0 3.8l3.6-6.4h-7.2z",
];
/// Marks that are closer than this many pixels would hide the line.
const MARK_GAP: f64 = 16.0;
const LEGEND_LINE: f64 = 19.0;
/// The most columns in a name at the side.
const SIDE: usize = 28;

impl Canvas {
    pub fn lines(&mut self, plot: &Plot) {
        let widest = plot.lines.iter().map(|line| line.label.width()).max().unwrap_or(0);
        let is_beside = widest <= SIDE;
        let right = WIDTH - if is_beside { 64.0 + (widest as f64 * 7.2).round() } else { 28.0 };
        let top = self.y + LINE;
        let legend = if is_beside { plot.lines.len() as f64 * LEGEND_LINE } else { 0.0 };
        let base = top + legend.max(340.0);

        let corners = plot.lines.iter().flat_map(|line| &line.path);
        let (low, high) = extent(corners.map(|corner| corner.1).chain([0.0]));
        let step = round_step((high - low) / 8.0);
        let (low, high) = ((low / step + 1e-9).floor() * step, (high / step - 1e-9).ceil() * step);
        let y = |height: f64| base - (base - top) * ((height - low) / (high - low)).clamp(0.0, 1.0);
        for tick in ticks(low, high, step) {
            let text = if plot.chances { decimal(100.0 * tick) + "%" } else { decimal(tick) };
            self.rule((LEFT, y(tick)), (right, y(tick)), GRID);
            self.text((LEFT - 8.0, y(tick) + 4.0), "end", MUTED, &text);
        }
        self.upright((top + base) / 2.0, &plot.up);

        let (first, last) = extent(plot.points.iter().map(|point| point.0));
        let room = right - LEFT - 24.0;
        let x = |at: f64| LEFT + 12.0 + room * ((at - first) / (last - first)).clamp(0.0, 1.0);
        let mut marks: Vec<_> =
            plot.points.iter().map(|(at, own)| (*at, fitted(own, 60))).collect();
        if plot.numeric {
            let whole = plot.points.iter().all(|point| point.0.fract() == 0.0);
            let digits = decimal(first.round()).len().max(decimal(last.round()).len());
            let fit = room / (digits as f64 * COLUMN + if whole { 10.0 } else { 40.0 });
            let step = round_step((last - first) / fit).max(if whole { 1.0 } else { 0.0 });
            marks = ticks(first, last, step).map(|tick| (tick, decimal(tick))).collect();
        }
        let longest = marks.iter().map(|(_, text)| text.width()).max().unwrap_or(0) as f64 * COLUMN;
        let slot = room / marks.len().max(1) as f64;
        let slanted = !plot.numeric && longest > slot;
        for (at, text) in marks.iter().step_by((14.0 / slot).ceil().max(1.0) as usize) {
            self.rule((x(*at), base), (x(*at), base + 4.0), MUTED);
            match slanted {
                true => self.slanted((x(*at), base + 14.0), text),
                false => self.text((x(*at), base + 18.0), "middle", MUTED, text),
            }
        }
        self.rule((LEFT, top), (LEFT, base), MUTED);
        self.rule((LEFT, base), (right, base), MUTED);

        self.y = base + 2.0 * LINE + if slanted { (0.8 * longest).round() } else { 0.0 };
        self.text(((LEFT + right) / 2.0, self.y), "middle", INK, &fitted(&plot.across, 60));
        for (index, Line { label, cells, path, .. }) in plot.lines.iter().enumerate() {
            let placed: Vec<_> = path.iter().map(|&(at, height)| (x(at), y(height))).collect();
            let heights = plot.points.iter().zip(cells).map(|(at, cell)| (at.0, cell.number()));
            let marked = heights.filter_map(|(at, height)| Some((x(at), y(height?))));
            let mut marked: Vec<_> = marked.collect();
            marked.dedup_by(|next, kept| next.0 - kept.0 < MARK_GAP);
            self.stroke(index, &placed, &marked, label);
            let (left, middle) = if is_beside {
                (right + 14.0, top + (index as f64 + 0.4) * LEGEND_LINE)
            } else {
                self.y += LEGEND_LINE;
                (LEFT, self.y - 4.0)
            };
            let ends = [(left, middle), (left + 32.0, middle)];
            self.stroke(index, &ends, &[(left + 16.0, middle)], label);
            self.text((left + 38.0, middle + 4.0), "start", INK, &fitted(label, 100));
        }
    }

    fn stroke(&mut self, index: usize, points: &[(f64, f64)], marked: &[(f64, f64)], label: &str) {
        let round = index / COLOURS.len();
        let (colour, dash) = (COLOURS[index % COLOURS.len()], DASHES[round % DASHES.len()]);
        let mark = MARKS[(index + round) % MARKS.len()];
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        let marks: String = marked.iter().map(|(x, y)| format!("M{x:.1} {y:.1}{mark}")).collect();
        let fill = if round.is_multiple_of(2) { colour } else { "#ffffff" };
        self.elements.push(format!(
            r#"<g stroke="{colour}"><title>{}</title><polyline points="{}" fill="none" stroke-width="1.8" stroke-linejoin="round" stroke-dasharray="{dash}"/><path d="{marks}" fill="{fill}"/></g>"#,
            escaped(&fitted(label, 200)),
            points.join(" ")
        ));
    }
}
