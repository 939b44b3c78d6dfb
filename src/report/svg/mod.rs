//! Draws a chart as SVG.

mod bars;
mod boxes;
mod canvas;
mod lines;

use self::canvas::{Canvas, INK, LEFT, LINE};
use super::figures::fitted;
use super::plot::{Drawing, Shape};

/// The lines of the `hidden` labels are left out.
pub fn render(mut drawing: Drawing, hidden: &[String]) -> String {
    let shown = drawing.title.split(" vs ").filter(|own| !hidden.iter().any(|label| label == own));
    let mut canvas = Canvas::new(&shown.collect::<Vec<_>>().join(" vs "));
    let are_several = drawing.plots.len() > 1;
    for plot in &mut drawing.plots {
        plot.lines.retain(|line| !hidden.contains(&line.label));
        if are_several && !plot.title.is_empty() && plot.shape != Shape::Bars {
            canvas.y += LINE;
            canvas.text((LEFT, canvas.y), "start", INK, &fitted(&plot.title, 90));
        }
        match plot.shape {
            Shape::Bars => canvas.bars(plot),
            Shape::Lines => canvas.lines(plot),
            Shape::Boxes => canvas.boxes(plot),
        }
        plot.notes.iter().for_each(|note| canvas.note(LEFT, note));
    }
    drawing.notes.iter().for_each(|note| canvas.note(LEFT, note));
    drawing.pairs.iter().for_each(|grid| canvas.grid(grid));
    canvas.finish(&match drawing.plots.first() {
        Some(plot) if plot.shape == Shape::Lines => {
            format!("For each {}, the {}", plot.across, plot.up)
        }
        Some(plot) if plot.shape == Shape::Boxes => "The spread".to_owned(),
        _ => "The chance of each result".to_owned(),
    })
}
