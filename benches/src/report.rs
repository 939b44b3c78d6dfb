//! Markdown tables and units.

/// One line of the closing table.
pub struct Summary {
    pub work: &'static str,
    pub beside: &'static str,
    pub measured: String,
}

impl Summary {
    /// The geometric mean of some speed-ups, and the least of them.
    pub fn of_speedups(work: &'static str, beside: &'static str, speedups: &[f64]) -> Summary {
        let mut measured = format!("{} as fast", ratio(geometric_mean(speedups)));
        if speedups.len() > 1 {
            measured += &format!(
                ", least {}",
                ratio(speedups.iter().copied().fold(f64::INFINITY, f64::min))
            );
        }
        Summary { work, beside, measured }
    }

    /// The geometric mean of our times over the other side's, and the greatest.
    pub fn of_costs(work: &'static str, beside: &'static str, costs: &[f64]) -> Summary {
        let (mean, most) = (geometric_mean(costs), costs.iter().copied().fold(0.0, f64::max));
        Summary {
            work,
            beside,
            measured: format!("{} its time, most {}", ratio(mean), ratio(most)),
        }
    }
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

pub fn header(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row<const N: usize>(cells: [&str; N]) {
    println!("| {} |", cells.join(" | "));
}

pub fn ratio(ratio: f64) -> String {
    format!("{}×", three_digits(ratio))
}

pub fn time(seconds: f64) -> String {
    scaled(seconds * 1e9, 1000.0, ["ns", "µs", "ms", "s"])
}

pub fn size(bytes: f64) -> String {
    if bytes < 1024.0 {
        return format!("{bytes:.0} B");
    }
    scaled(bytes / 1024.0, 1024.0, ["KiB", "MiB", "GiB", "TiB"])
}

fn scaled(mut amount: f64, step: f64, units: [&str; 4]) -> String {
    let mut unit = 0;
    while amount >= step && unit + 1 < units.len() {
        amount /= step;
        unit += 1;
    }
    format!("{} {}", three_digits(amount), units[unit])
}

fn three_digits(number: f64) -> String {
    let decimals = [100.0, 10.0, 0.1, 0.01].into_iter().filter(|&bound| number < bound).count();
    format!("{number:.decimals$}")
}
