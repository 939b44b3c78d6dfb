//! Distributions as an SVG bar chart with a legend, axes and notes.
//!
//! The image has its own background and no styles or scripts, so it looks the same on any forum. All text goes
//! through `escaped`.

use unicode_width::UnicodeWidthStr;

use super::bins::Table;
use super::{Distribution, Report, decimal, percent};
use crate::problem::Problem;
use crate::terminal::fitted;

const WIDTH: f64 = 800.0;
const LEFT: f64 = 72.0;
const PLOT_WIDTH: f64 = WIDTH - LEFT - 24.0;
const PLOT_HEIGHT: f64 = 280.0;
const LINE: f64 = 20.0;
/// A generous width for one column of 13-pixel text.
const COLUMN: f64 = 7.6;
const INK: &str = "#222222";
const MUTED: &str = "#555555";
/// Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
const COLOURS: [&str; 8] =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000"];

/// The elements so far, and how far down they reach.
struct Canvas {
    elements: Vec<String>,
    y: f64,
}

pub fn render(report: &Report<'_>) -> Result<String, Problem> {
    if report.all.len() > COLOURS.len() {
        let message =
            format!("an SVG chart holds at most {} rolls, not {}", COLOURS.len(), report.all.len());
        return Err(
            Problem::new("limit", message).with_hint("chart fewer at a time, or use --format csv")
        );
    }
    let table =
        Table::new(report.all, report.rows.unwrap_or((120 / report.all.len().max(1)).max(20)));
    let titles: Vec<_> =
        report.all.iter().map(|distribution| fitted(distribution.title(), 60)).collect();
    let title = escaped(&fitted(&titles.join(" vs "), 64));

    let mut canvas = Canvas { elements: Vec::new(), y: 32.0 };
    canvas.elements.push(format!(
        r#"<text x="{LEFT}" y="32" font-size="18" font-weight="bold">{title}</text>"#
    ));
    canvas.y += 6.0;
    for (distribution, colour) in report.all.iter().zip(COLOURS) {
        canvas.legend(report, distribution, colour);
    }
    canvas.plot(&table, report.all);
    let contests = report.contests.iter().map(|contest| contest.describe(report.all, 24));
    for note in table.note.iter().cloned().chain(contests.flatten()) {
        canvas.note(LEFT, &note);
    }

    let height = canvas.y + LINE;
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
         role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"{INK}\">\n\
         <title>The chance of each result of {title}</title>\n\
         <rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#ffffff\"/>\n{}\n</svg>\n",
        canvas.elements.join("\n")
    ))
}

impl Canvas {
    fn text(&mut self, (x, y): (f64, f64), anchor: &str, fill: &str, text: &str) {
        let text = escaped(text);
        self.elements.push(format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{fill}">{text}</text>"#
        ));
    }

    fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), stroke: &str) {
        self.elements
            .push(format!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{stroke}"/>"#));
    }

    fn note(&mut self, x: f64, note: &str) {
        self.y += LINE;
        self.text((x, self.y), "start", MUTED, &fitted(note, 100));
    }

    fn legend(&mut self, report: &Report<'_>, distribution: &Distribution, colour: &str) {
        self.y += LINE;
        self.elements.push(format!(
            r#"<rect x="{LEFT}" y="{}" width="12" height="12" fill="{colour}"/>"#,
            self.y - 11.0
        ));
        let (x, title, figures) =
            (LEFT + 18.0, fitted(distribution.title(), 80), distribution.figures().join(", "));
        if figures.is_empty() || title.width() + figures.width() > 90 {
            self.text((x, self.y), "start", INK, &title);
            Some(figures)
                .iter()
                .filter(|figures| !figures.is_empty())
                .for_each(|figures| self.note(x, figures));
        } else {
            self.text((x, self.y), "start", INK, &format!("{title}: {figures}"));
        }
        let answer = report
            .at_least
            .map(|n| format!("at least {n}: {}", distribution.at_least(n).describe()));
        for note in
            answer.into_iter().chain(distribution.confidence()).chain(distribution.caveats())
        {
            self.note(x, &note);
        }
    }

    fn plot(&mut self, table: &Table, all: &[Distribution]) {
        let top = self.y + LINE;
        let base = top + PLOT_HEIGHT;
        let peak = table.peak().max(1e-4);
        let step = round_step(peak / 6.0);
        let ticks = (peak / step - 1e-9).ceil();
        let height = |p: f64| PLOT_HEIGHT * p / (ticks * step);
        for tick in 0..=ticks as u32 {
            let p = f64::from(tick) * step;
            let y = base - height(p);
            self.rule((LEFT, y), (LEFT + PLOT_WIDTH, y), "#e3e3e3");
            self.text((LEFT - 8.0, y + 4.0), "end", MUTED, &format!("{}%", decimal(100.0 * p)));
        }
        let middle = top + PLOT_HEIGHT / 2.0;
        self.elements.push(format!(r#"<text transform="translate(20 {middle}) rotate(-90)" text-anchor="middle">chance</text>"#));

        let slot = PLOT_WIDTH / table.rows.len().max(1) as f64;
        let bar = (0.8 * slot / all.len() as f64).min(80.0);
        let widest =
            table.rows.iter().map(|row| row.label.width()).max().unwrap_or(0) as f64 * COLUMN;
        // Numbers can be read off every few bars, but each name needs its own label, so those slant instead.
        let slanted = !table.ordered && widest > slot;
        let stride = (if slanted { 14.0 } else { widest + 10.0 } / slot).ceil().max(1.0) as usize;
        for (at, row) in table.rows.iter().enumerate() {
            let centre = LEFT + (at as f64 + 0.5) * slot;
            for (index, &p) in row.chances.iter().enumerate().filter(|(_, p)| **p > 0.0) {
                let x = centre + (index as f64 - all.len() as f64 / 2.0) * bar;
                let tip = escaped(&format!(
                    "{}, {}: {}",
                    fitted(all[index].title(), 40),
                    row.label,
                    percent(p)
                ));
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
                    let (place, label) =
                        (format!("{centre:.1} {}", base + 14.0), escaped(&row.label));
                    self.elements.push(format!(
                        r#"<text transform="translate({place}) rotate(-60)" text-anchor="end" fill="{MUTED}">{label}</text>"#
                    ));
                } else {
                    self.text((centre, base + 18.0), "middle", MUTED, &row.label);
                }
            }
        }
        self.rule((LEFT, top), (LEFT, base), MUTED);
        self.rule((LEFT, base), (LEFT + PLOT_WIDTH, base), MUTED);
        self.y = base + 2.0 * LINE + if slanted { (0.8 * widest).round() } else { 0.0 };
        self.text(
            (LEFT + PLOT_WIDTH / 2.0, self.y),
            "middle",
            INK,
            if table.ordered { "total" } else { "result" },
        );
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

fn escaped(text: &str) -> String {
    lambdice::printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
