//! What every SVG chart is drawn with.
//!
//! The image has its own background and no styles or scripts, so it looks the same on any forum. All text goes
//! through `escaped`.

use crate::outcome::Style;
use crate::report::figures::fitted;

pub const WIDTH: f64 = 800.0;
pub const LEFT: f64 = 72.0;
pub const PLOT_WIDTH: f64 = WIDTH - LEFT - 24.0;
pub const PLOT_HEIGHT: f64 = 280.0;
pub const LINE: f64 = 20.0;
/// A generous width for one column of 13-pixel text.
pub const COLUMN: f64 = 7.6;
pub const INK: &str = "#222222";
pub const MUTED: &str = "#555555";
pub const GRID: &str = "#e3e3e3";

/// The elements so far, and how far down they reach.
pub struct Canvas {
    title: String,
    pub elements: Vec<String>,
    pub y: f64,
}

impl Canvas {
    pub fn new(title: &str) -> Canvas {
        let title = escaped(&fitted(title, 64));
        let heading =
            format!(r#"<text x="{LEFT}" y="32" font-size="18" font-weight="bold">{title}</text>"#);
        Canvas { title, elements: vec![heading], y: 38.0 }
    }

    /// The document. What it shows of the title's subject is said for screen readers.
    pub fn finish(self, shown: &str) -> String {
        let (height, title, shown) = (self.y + LINE, self.title, escaped(shown));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\" \
             role=\"img\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\" fill=\"{INK}\">\n\
             <title>{shown} of {title}</title>\n\
             <rect width=\"{WIDTH}\" height=\"{height}\" fill=\"#ffffff\"/>\n{}\n</svg>\n",
            self.elements.join("\n")
        )
    }

    /// The name of the upright axis.
    pub fn upright(&mut self, middle: f64, text: &str) {
        let text = escaped(&fitted(text, 40));
        self.elements.push(format!(
            r#"<text transform="translate(20 {middle}) rotate(-90)" text-anchor="middle">{text}</text>"#
        ));
    }

    /// A tick's label that is too wide to lie flat.
    pub fn slanted(&mut self, (x, y): (f64, f64), text: &str) {
        let text = escaped(text);
        self.elements.push(format!(
            r#"<text transform="translate({x:.1} {y}) rotate(-60)" text-anchor="end" fill="{MUTED}">{text}</text>"#
        ));
    }

    pub fn text(&mut self, (x, y): (f64, f64), anchor: &str, fill: &str, text: &str) {
        let text = escaped(text);
        self.elements.push(format!(
            r#"<text x="{x:.1}" y="{y:.1}" text-anchor="{anchor}" fill="{fill}">{text}</text>"#
        ));
    }

    pub fn rule(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), stroke: &str) {
        self.elements
            .push(format!(r#"<path d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}" stroke="{stroke}"/>"#));
    }

    pub fn note(&mut self, x: f64, note: &str) {
        self.y += LINE;
        self.text((x, self.y), "start", MUTED, &fitted(note, 110));
    }
}

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    let steps = [power, 2.0 * power, 5.0 * power];
    steps.into_iter().find(|&step| step >= least).unwrap_or(10.0 * power)
}

pub fn escaped(text: &str) -> String {
    Style::Html.escape(text).into_owned()
}

/// The least and the greatest of some numbers, far enough apart to divide by.
pub fn extent(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) =
        numbers.fold((f64::MAX, f64::MIN), |(low, high), n| (low.min(n), high.max(n)));
    let (low, high) = if low > high { (0.0, 1.0) } else { (low.max(-1e300), high.min(1e300)) };
    let margin = (high.abs() * 1e-6).max(1.0);
    if high - low > high.abs() * 1e-9 { (low, high) } else { (low, high + margin) }
}

/// The multiples of `step` from `low` to `high`.
pub fn ticks(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - 1e-9).ceil();
    let all = (0..100).map(move |at| (first + f64::from(at)) * step);
    all.take_while(move |&tick| tick <= high + step * 1e-9)
}
