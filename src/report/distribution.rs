//! One view of exact odds and of a simulation's estimate, so that each format is written once.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::chance::{Chance, interval};
use super::figures::{bare, counted, decimal, fitted, is_number, precise_percent};
use super::order::Order;
use crate::base::error::{Error, Remedy, Result};
use crate::base::text::grouped;
use crate::engine::{Failure, Output};
use crate::language::declarations::Orders;
use crate::odds::{Estimate, Odds, Probability};
use crate::roll::Roll;
use crate::scheme::fields::described;
use crate::scheme::value::Value;

/// The chances of one roll at one point of a sweep, solved or estimated.
#[derive(Clone, Debug)]
pub struct Distribution {
    pub(super) named: Output,
    pub(super) vars: Vec<(String, Value)>,
    /// Its place among the rolls of its point.
    pub(super) slot: usize,
    pub(super) is_rival: bool,
    pub(crate) basis: Basis,
    /// The one field of the roll's results that this is of.
    pub(super) field: Option<String>,
    /// What a table calls this roll. It is the user's text, unescaped.
    pub(super) subject: String,
    pub(super) orders: Orders,
    /// By message.
    pub(super) failures: Vec<Failure>,
}

#[derive(Clone, Debug)]
pub(crate) enum Basis {
    Exact(Odds),
    Sampled { estimate: Estimate, interrupted: bool },
}

impl Basis {
    pub fn field(&self, name: &str) -> Basis {
        match self {
            Basis::Exact(odds) => Basis::Exact(odds.field(name)),
            Basis::Sampled { estimate, interrupted } => {
                Basis::Sampled { estimate: estimate.field(name), interrupted: *interrupted }
            }
        }
    }

    /// Ascending, numbers first.
    pub fn outcomes(&self) -> Shares<'_, Value> {
        match self {
            Basis::Exact(odds) => Share::solved(odds.outcomes()),
            Basis::Sampled { estimate, .. } => {
                Share::sampled(estimate.outcomes(), estimate.trials())
            }
        }
    }

    /// The name of each field that any result has.
    pub fn field_names(&self) -> IndexSet<&str, foldhash::fast::RandomState> {
        let all = self.outcomes().filter_map(|(result, _)| result.as_fields());
        all.flat_map(|fields| fields.iter().map(|(name, _)| name)).collect()
    }
}

/// What the chance of one result or error rests on.
pub(crate) enum Share<'a> {
    Weight(Probability<'a>),
    Count { count: u64, trials: u64 },
}

pub(crate) type Shares<'a, T> = Box<dyn Iterator<Item = (&'a T, Share<'a>)> + 'a>;

impl Share<'_> {
    pub fn p(&self) -> f64 {
        match self {
            Share::Weight(probability) => probability.to_f64(),
            Share::Count { count, trials } => *count as f64 / *trials as f64,
        }
    }

    pub fn solved<'a, T: ?Sized>(
        all: impl Iterator<Item = (&'a T, Probability<'a>)> + 'a,
    ) -> Shares<'a, T> {
        Box::new(all.map(|(what, probability)| (what, Share::Weight(probability))))
    }

    pub fn sampled<'a, T: ?Sized>(
        all: impl Iterator<Item = (&'a T, u64)> + 'a,
        trials: u64,
    ) -> Shares<'a, T> {
        Box::new(all.map(move |(what, count)| (what, Share::Count { count, trials })))
    }
}

/// The least result that this share of the trials with a result is no greater than.
pub(crate) fn sampled_quantile(estimate: &Estimate, share: f64) -> Option<&Value> {
    let results: u64 = estimate.outcomes().map(|(_, count)| count).sum();
    let mut seen = 0;
    let reaches = |(_, count): &(&Value, u64)| {
        seen += count;
        seen as f64 / results as f64 >= share
    };
    estimate.outcomes().find(reaches).map(|(value, _)| value)
}

/// The least, median and most of ascending results, if all are numbers.
pub(crate) fn range<'a>(
    mut results: impl Iterator<Item = &'a Value>,
    median: Option<&'a Value>,
) -> Option<[&'a Value; 3]> {
    let least = results.next()?;
    let most = results.last().unwrap_or(least);
    // Numbers sort before everything else.
    is_number(most).then_some([least, median?, most])
}

impl Distribution {
    /// The name that a roll file or `output` gave the roll.
    pub fn name(&self) -> Option<&str> {
        self.named.name.as_deref()
    }

    /// The roll.
    pub fn roll(&self) -> &Roll {
        &self.named.roll
    }

    /// The roll as it was written.
    pub fn expr(&self) -> &str {
        &self.named.text
    }

    /// The value of each swept variable at this point.
    pub fn vars(&self) -> &[(String, Value)] {
        &self.vars
    }

    /// The odds, if they were solved.
    pub fn odds(&self) -> Option<&Odds> {
        if let Basis::Exact(odds) = &self.basis { Some(odds) } else { None }
    }

    /// The estimate, if the roll was simulated.
    pub fn estimate(&self) -> Option<&Estimate> {
        if let Basis::Sampled { estimate, .. } = &self.basis { Some(estimate) } else { None }
    }

    /// The mean of the results, if there are any and all are numbers.
    pub fn mean(&self) -> Option<f64> {
        match &self.basis {
            Basis::Exact(odds) => odds.mean(),
            Basis::Sampled { estimate, .. } => estimate.mean(),
        }
    }

    /// The standard deviation of the results, if they have a mean.
    pub fn deviation(&self) -> Option<f64> {
        match &self.basis {
            Basis::Exact(odds) => odds.deviation(),
            Basis::Sampled { estimate, .. } => estimate.deviation(),
        }
    }

    /// The least total that this many of a hundred results are no greater than, if all are numbers.
    pub fn percentile(&self, percent: f64) -> Option<&Value> {
        if !self.is_numeric() || !(0.0..=100.0).contains(&percent) {
            return None;
        }
        match &self.basis {
            Basis::Exact(odds) => odds.quantile(percent / 100.0),
            Basis::Sampled { estimate, .. } => sampled_quantile(estimate, percent / 100.0),
        }
    }

    /// The chance of a result that passes a test.
    pub fn chance(&self, test: impl Fn(&Value) -> bool) -> Chance {
        match &self.basis {
            Basis::Exact(odds) => Chance::solved(odds.chance(test), odds.unresolved()),
            Basis::Sampled { estimate, .. } => {
                let hits = estimate.outcomes().filter(|(value, _)| test(value));
                Chance::sampled(hits.map(|(_, count)| count).sum(), estimate.trials())
            }
        }
    }

    /// The chance of this total or more, or of this word or a better one in the order that a script gives them.
    /// Results of another kind do not count.
    pub fn at_least(&self, target: &Value) -> Chance {
        self.reaches(target, Ordering::Less, &Order::default())
    }

    /// The chance of this total or less, or of this word or a worse one.
    pub fn at_most(&self, target: &Value) -> Chance {
        self.reaches(target, Ordering::Greater, &Order::default())
    }

    /// The chance of a result that can be compared with the target, and is not on the `outside` of it.
    pub(super) fn reaches(&self, target: &Value, outside: Ordering, asked: &Order) -> Chance {
        let (number, order) = (target.as_number(), self.order_with(target, asked));
        // By size alone, since `Value`'s own order puts 3 before 3.0.
        let compared = |result: &Value| match &number {
            Some(number) => result.as_number()?.compare(number),
            None => Some(order.place(result)?.cmp(&order.place(target)?)),
        };
        self.chance(|result| compared(result).is_some_and(|side| side != outside))
    }

    fn order_with(&self, target: &Value, asked: &Order) -> Order {
        asked.or_declared(&self.orders, self.outcomes().map(|(result, _)| result).chain([target]))
    }

    /// The order of its results, which is the one asked for if there is one.
    pub(super) fn order(&self, asked: &Order) -> Order {
        asked.or_declared(&self.orders, self.outcomes().map(|(result, _)| result))
    }

    /// The field of the roll's results that these are the chances of, if one was [chosen](super::Question::field).
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// The distribution of one field, if the results have fields.
    pub(super) fn narrowed(self, name: &str) -> Result<Distribution> {
        let (names, basis) = (self.basis.field_names(), self.basis.field(name));
        if names.is_empty() {
            return Ok(self);
        } else if basis.outcomes().next().is_none() {
            let (name, subject) = (fitted(name, 40), fitted(&self.subject, 60));
            let names = described(names.into_iter());
            return Err(Error::value(format!(
                "there is no field `{name}`; `{subject}` has {names}"
            )));
        }
        let subject = format!("{}.{name}", self.subject);
        Ok(Distribution { basis, field: Some(name.to_owned()), subject, ..self })
    }

    /// Where the error with this message arises, and dice that make it happen, if some were found.
    pub fn failure(&self, message: &str) -> Option<&Failure> {
        let at = self.failures.binary_search_by_key(&message, |own| own.error().message());
        self.failures.get(at.ok()?)
    }

    /// Ascending, numbers first.
    pub(crate) fn outcomes(&self) -> Shares<'_, Value> {
        self.basis.outcomes()
    }

    pub(crate) fn errors(&self) -> Shares<'_, str> {
        match &self.basis {
            Basis::Exact(odds) => Share::solved(odds.errors()),
            Basis::Sampled { estimate, .. } => Share::sampled(estimate.errors(), estimate.trials()),
        }
    }

    /// Each result and its chance, ascending.
    pub fn chances(&self) -> impl Iterator<Item = (&Value, f64)> {
        self.outcomes().map(|(value, share)| (value, share.p()))
    }

    pub(super) fn subject(&self) -> &str {
        &self.subject
    }

    /// "ac=15, level=3"
    pub(super) fn point(vars: &[(String, Value)]) -> String {
        let bindings = vars.iter().map(|(name, value)| format!("{name}={}", bare(value)));
        bindings.collect::<Vec<_>>().join(", ")
    }

    /// The subject, and its point if it has one.
    pub(super) fn title(&self) -> String {
        match Distribution::point(&self.vars).as_str() {
            "" => self.subject().to_owned(),
            point => format!("{} ({point})", fitted(self.subject(), 40)),
        }
    }

    /// Whether it gives nothing but errors, or nothing but the 0 that lenient mode makes of them.
    pub(super) fn always_fails(&self) -> bool {
        let is_lenient = self.roll().is_lenient();
        self.outcomes().all(|(value, _)| is_lenient && value.as_i64() == Some(0))
    }

    pub(super) fn is_numeric(&self) -> bool {
        self.outcomes().last().is_none_or(|(most, _)| is_number(most))
    }

    pub(super) fn range(&self) -> Option<[&Value; 3]> {
        let median = match &self.basis {
            Basis::Exact(odds) => odds.median(),
            Basis::Sampled { estimate, .. } => sampled_quantile(estimate, 0.5),
        };
        range(self.outcomes().map(|(value, _)| value), median)
    }

    /// The chance of the results that cannot be compared with a target, if there are any.
    pub(super) fn other_results(&self, target: &Value, asked: &Order) -> Option<f64> {
        let order = self.order_with(target, asked);
        let counts = |result| if is_number(target) { is_number(result) } else { order.has(result) };
        let others = self.outcomes().filter(|(result, _)| !counts(result));
        others.map(|(_, share)| share.p()).reduce(|sum, p| sum + p)
    }

    /// Whether every result has fields, so that there is little to see in the results as wholes.
    pub(super) fn has_only_fields(&self) -> bool {
        self.outcomes().all(|(result, _)| result.as_fields().is_some())
    }

    /// The error for a question that its results are not of the `wanted` kind for.
    fn refusal(&self, example: &Value, wanted: &str, hint: &str) -> Error {
        let (title, names) = (fitted(&self.title(), 60), self.basis.field_names());
        let Some(first) = names.first() else {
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
                "ask for no total or percentile, to see the chance of each result",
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
        let range = ["least", "median", "most"].into_iter().zip(self.range().into_iter().flatten());
        figures.extend(
            range.map(|(name, value)| format!("{name} {}", fitted(&value.to_string(), 24))),
        );
        figures
    }

    /// What the outcomes leave out or blur: errors, the unresolved rest, and a simulation's bins.
    pub(super) fn caveats(&self) -> Vec<String> {
        const SHOWN: usize = 5;
        let mut errors: Vec<_> = self.errors().collect();
        errors.sort_by(|a, b| b.1.p().total_cmp(&a.1.p()));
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
    let (error, draws) = (failure.error(), failure.draws());
    let place = match (error.file().zip(error.position()), error.text().zip(error.span())) {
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
