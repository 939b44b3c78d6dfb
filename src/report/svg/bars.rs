//! A bar chart of a few rolls, and a shaded grid of pairs.

use unicode_width::UnicodeWidthStr;

use super::canvas::{
    COLUMN, Canvas, GRID, INK, LEFT, LINE, MUTED, PLOT_HEIGHT, PLOT_WIDTH, escaped, round_step,
};
use crate::report::figures::{decimal, fitted, percent};
use crate::report::places::Grid;
use crate::report::plot::{BARS, Plot};

/// Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
pub const COLOURS: [&str; BARS] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000"];

impl Canvas {
    /// A line of the legend.
    fn key(&mut self, colour: &str, title: &str, figures: &str) {
        self.y += LINE;
        self.elements.push(format!(
            r#"<rect x="{LEFT}" y="{}" width="12" height="12" fill="{colour}"/>"#,
            self.y - 11.0
        ));
        let (x, title) = (LEFT + 18.0, fitted(title, 90));
        if figures.is_empty() || title.width() + figures.width() > 90 {
            self.text((x, self.y), "start", INK, &title);
            if !figures.is_empty() {
                self.note(x, figures);
            }
        } else {
            self.text((x, self.y), "start", INK, &format!("{title}: {figures}"));
        }
    }

    pub fn grid(&mut self, grid: &Grid) {
        self.y += LINE / 2.0;
        self.note(LEFT, &grid.title);
        let widest = grid.rows.iter().map(|row| row.width()).max().unwrap_or(0) as f64 * COLUMN;
        let left = LEFT.max(widest + 16.0);
        let width = ((LEFT + PLOT_WIDTH - left) / grid.columns.len() as f64).min(96.0);
        let centre = |column: usize| left + (column as f64 + 0.5) * width;
        let numbers = grid.cells.iter().flatten().filter_map(|cell| cell.number());
        let peak = numbers.fold(f64::MIN_POSITIVE, f64::max);
        self.y += LINE + 4.0;
        for (at, heading) in grid.columns.iter().enumerate() {
            let heading = fitted(heading, ((width / COLUMN) as usize).max(2));
            self.text((centre(at), self.y), "middle", MUTED, &heading);
        }
        for (heading, row) in grid.rows.iter().zip(&grid.cells) {
            self.y += LINE + 4.0;
            self.text((left - 8.0, self.y), "end", MUTED, heading);
            for (at, cell) in row.iter().enumerate() {
                let Some(p) = cell.number() else { continue };
                self.elements.push(format!(
                    r#"<rect x="{:.1}" y="{}" width="{:.1}" height="23" fill="{}" fill-opacity="{:.3}"><title>{}</title></rect>"#,
                    centre(at) - width / 2.0,
                    self.y - 16.0,
                    width - 1.0,
                    COLOURS[0],
                    0.04 + 0.56 * p / peak,
                    escaped(&cell.shown())
                ));
                if width > 52.0 {
                    self.text((centre(at), self.y), "middle", INK, &cell.shown());
                }
            }
        }
    }

    pub fn bars(&mut self, plot: &Plot) {
        let all = &plot.lines;
        for (line, colour) in all.iter().zip(COLOURS) {
            let title = match &plot.title {
                title if title.is_empty() || *title == line.label => line.label.clone(),
                title if all.len() == 1 => title.clone(),
                title => format!("{title} of {}", line.label),
            };
            self.key(colour, &title, &line.figures.join(", "));
            line.notes.iter().for_each(|note| self.note(LEFT + 18.0, note));
        }
        let labels: Vec<_> = plot.points.iter().map(|(_, label)| fitted(label, 60)).collect();
        let chances = all.iter().flat_map(|line| &line.cells).filter_map(|cell| cell.number());
        let top = self.y + LINE;
        let base = top + PLOT_HEIGHT;
        let peak = chances.fold(1e-4, f64::max);
        let step = round_step(peak / 6.0);
        let ticks = (peak / step - 1e-9).ceil();
        let height = |p: f64| PLOT_HEIGHT * p / (ticks * step);
        for tick in 0..=ticks as u32 {
            let p = f64::from(tick) * step;
            let y = base - height(p);
            self.rule((LEFT, y), (LEFT + PLOT_WIDTH, y), GRID);
            self.text((LEFT - 8.0, y + 4.0), "end", MUTED, &format!("{}%", decimal(100.0 * p)));
        }
        self.upright(top + PLOT_HEIGHT / 2.0, "chance");

        let slot = PLOT_WIDTH / labels.len().max(1) as f64;
        let bar = (0.8 * slot / all.len() as f64).min(80.0);
        let widest = labels.iter().map(|label| label.width()).max().unwrap_or(0) as f64 * COLUMN;
        // Numbers can be read off every few bars, but each name needs its own label, so those slant instead.
        let slanted = !plot.numeric && widest > slot;
        let stride = (if slanted { 14.0 } else { widest + 10.0 } / slot).ceil().max(1.0) as usize;
        for (at, label) in labels.iter().enumerate() {
            let centre = LEFT + (at as f64 + 0.5) * slot;
            for (index, line) in all.iter().enumerate() {
                let Some(p) = line.cells[at].number().filter(|&p| p > 0.0) else { continue };
                let x = centre + (index as f64 - all.len() as f64 / 2.0) * bar;
                let tip = escaped(&format!("{}, {label}: {}", fitted(&line.label, 90), percent(p)));
                self.elements.push(format!(
                    r#"<rect x="{x:.2}" y="{:.2}" width="{bar:.2}" height="{:.2}" fill="{}"><title>{tip}</title></rect>"#,
                    base - height(p),
                    height(p),
                    COLOURS[index]
                ));
            }
            if at % stride == 0 {
                self.rule((centre, base), (centre, base + 4.0), MUTED);
                if slanted {
                    self.slanted((centre, base + 14.0), label);
                } else {
                    self.text((centre, base + 18.0), "middle", MUTED, label);
                }
            }
        }
        self.rule((LEFT, top), (LEFT, base), MUTED);
        self.rule((LEFT, base), (LEFT + PLOT_WIDTH, base), MUTED);
        self.y = base + 2.0 * LINE + if slanted { (0.8 * widest).round() } else { 0.0 };
        self.text((LEFT + PLOT_WIDTH / 2.0, self.y), "middle", INK, &plot.across);
    }
}
