//! What is said of a distribution in words: its figures, its caveats, and why a question makes no sense of it.

use super::chance::interval;
use super::distribution::{Basis, Distribution, Share};
use super::figures::{bare, counted, decimal, fitted, is_number, precise_percent};
use super::order::Order;
use crate::base::error::{Error, Remedy, Result};
use crate::base::sorting::Arrange;
use crate::base::text::grouped;
use crate::engine::Failure;
use crate::scheme::fields::described;
use crate::scheme::value::Value;
use crate::source::UNNAMED;

impl Distribution {
    /// The error for a question that its results are not of the `wanted` kind for.
    fn refusal(&self, example: &Value, wanted: &str, hint: &str) -> Error {
        let (title, names) = (fitted(&self.title(), 60), self.basis.field_names());
        let Some(first) = names.first() else {
            let hint = example.as_bool().map_or(hint, |_| "ask for at least `true`");
            let example = fitted(&example.to_string(), 60);
            return Error::value(format!("`{title}` gives results such as {example}, {wanted}"))
                .with_hint(hint);
        };
        Error::value(format!("`{title}` gives results with {}", described(names.iter().copied())))
            .with_hint("ask about one of them")
            .with_remedy(Remedy::Field((*first).to_owned()))
    }

    /// Fails if asking about totals makes no sense.
    pub(super) fn check_has_totals(&self) -> Result<()> {
        match self.outcomes().next() {
            Some((least, _)) if !is_number(least) => Err(self.refusal(
                least,
                "not totals",
                match self.has_rows() {
                    true => "these are a table's rows; for its numbers, ask about a field, amount_of(…) or table(…)+0",
                    false => "ask for no total or percentile, to see the chance of each result",
                },
            )),
            _ => Ok(()),
        }
    }

    /// Fails unless an order has this word and some of the results.
    pub(super) fn check_has_order(&self, word: &Value, asked: &Order) -> Result<()> {
        let (order, own) = (self.order_with(word, asked), self.order(asked));
        let has_any = |order: &Order| self.outcomes().any(|(result, _)| order.has(result));
        match self.outcomes().next() {
            Some(_) if order.has(word) && has_any(&order) => Ok(()),
            Some(_) if has_any(&own) => {
                let words: Vec<_> = own.0.iter().take(30).map(|word| fitted(word, 30)).collect();
                Err(Error::value(format!("no result is called `{}`", fitted(&bare(word), 40)))
                    .with_hint(format!("from worst to best, they are {}", words.join(", "))))
            }
            Some((example, _)) => Err(self.refusal(
                example,
                &format!("which are in no order with `{}`", fitted(&bare(word), 40)),
                "give a total, or the order of the words from worst to best",
            )),
            None => Ok(()),
        }
    }

    /// "mean 10.5", "deviation 2.958" and so on, as far as they apply.
    pub(super) fn figures(&self) -> Vec<String> {
        let mut figures = Vec::new();
        figures.extend(self.mean().map(|mean| format!("mean {}", decimal(mean))));
        figures
            .extend(self.deviation().map(|deviation| format!("deviation {}", decimal(deviation))));
        for (name, value) in ["least", "median", "most"].into_iter().zip(self.range()) {
            figures.extend(value.map(|value| format!("{name} {}", fitted(&value.to_string(), 24))));
        }
        figures
    }

    /// What the outcomes leave out or blur: errors, the unresolved rest, and a simulation's bins.
    pub(super) fn caveats(&self) -> Vec<String> {
        const SHOWN: usize = 5;
        let mut errors: Vec<_> = self.errors().collect();
        errors.arrange_by(|a, b| b.1.p().total_cmp(&a.1.p()));
        let describe = |(message, p): &(&str, Share<'_>)| {
            let example = self.failure(message).map(example).unwrap_or_default();
            format!("error {}: {}{example}", precise_percent(p.p()), fitted(message, 200))
        };
        let mut caveats: Vec<_> = errors.iter().take(SHOWN).map(describe).collect();
        if let Some(rest) = errors.get(SHOWN..).filter(|rest| !rest.is_empty()) {
            let p = precise_percent(rest.iter().map(|(_, p)| p.p()).sum());
            caveats.push(format!("error {p}: {}", counted(rest.len() as u64, "other message")));
        }
        match &self.basis {
            Basis::Exact(odds) if odds.unresolved() > 0.0 => {
                caveats.push(format!(
                    "unresolved {:.1e}: longer runs of dice were not followed",
                    odds.unresolved()
                ));
            }
            Basis::Exact(odds) if odds.is_rounded() => {
                caveats.push("rounded: the weights grew too large to keep exact".to_owned())
            }
            Basis::Sampled { estimate, .. } if estimate.bin_width() > 1 => caveats.push(format!(
                "totals were counted in bins of {}, each known by its low end",
                grouped(estimate.bin_width())
            )),
            _ => {}
        }
        caveats
    }

    /// How far a simulation can be trusted.
    pub(super) fn confidence(&self) -> Option<String> {
        let Basis::Sampled { estimate, .. } = &self.basis else { return None };
        let (low, high) = interval(0.5, estimate.trials());
        let mean = estimate
            .mean_ci95()
            .map(|(low, high)| format!("mean {} to {}, ", decimal(low), decimal(high)));
        Some(format!(
            "{}; 95% intervals: {}chances within ±{}",
            counted(estimate.trials(), "trial"),
            mean.unwrap_or_default(),
            precise_percent((high - low) / 2.0)
        ))
    }
}

/// " (at house.scm:3:5, with the dice 1,6)"
fn example(failure: &Failure) -> String {
    let (error, draws) = (failure.error(), failure.draws().unwrap_or_default());
    let file = error.file().filter(|&file| file != UNNAMED);
    let place = match (file.zip(error.position()), error.text().zip(error.span())) {
        (Some((file, (line, column))), _) => {
            Some(format!("at {}:{line}:{column}", fitted(file, 60)))
        }
        (_, Some((text, span))) => text.get(span).map(|own| format!("in `{}`", fitted(own, 30))),
        _ => None,
    };
    // A line may break between two groups.
    let group = |some: &[i64]| some.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    let groups: Vec<_> = draws.chunks(16).take(8).map(group).collect();
    let more = if draws.len() > 8 * 16 { " and more" } else { "" };
    let dice = (!draws.is_empty()).then(|| format!("with the dice {}{more}", groups.join(", ")));
    let said: Vec<_> = place.into_iter().chain(dice).collect();
    if said.is_empty() { String::new() } else { format!(" ({})", said.join(", ")) }
}
