//! One view of exact odds and of a simulation's estimate, so that each format is written once.

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexSet;

use super::chance::Chance;
use super::figures::{bare, fitted, is_number};
use super::order::Order;
use crate::base::error::{Error, Result};
use crate::base::sorting::Arrange;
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
    /// What these are the chances given.
    pub(crate) conditions: Vec<String>,
    /// What a table calls this roll. It is the user's text, unescaped.
    pub(super) subject: String,
    pub(super) orders: Orders,
    /// By message.
    pub(super) failures: Vec<Failure>,
    /// If its results are the rows of a random table, the place and the text of each. Their order is then the only one in `orders`.
    pub(super) rows: Option<Vec<(Vec<Value>, String)>>,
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

/// The least, median and most of ascending results, if all are numbers. An end that is only where an endless roll
/// was cut off, leaving so much `unresolved`, is left out.
pub(crate) fn range<'a>(
    mut results: Shares<'a, Value>,
    median: Option<&'a Value>,
    unresolved: f64,
) -> [Option<&'a Value>; 3] {
    let Some((least, first)) = results.next().map(|(value, share)| (value, share.p())) else {
        return [None; 3];
    };
    let (most, last) = results.last().map_or((least, first), |(value, share)| (value, share.p()));
    // Numbers sort before everything else.
    if !is_number(most) {
        return [None; 3];
    }
    // The last total before a cut is hardly likelier than all that lies past it. So is the least of many dice, which is no cut.
    let [is_low_cut, is_high_cut] = [first, last].map(|chance| chance < 1e4 * unresolved);
    let is_low_cut = is_low_cut && (!is_high_cut || least.as_f64() < Some(0.0));
    [(!is_low_cut).then_some(least), median, (!is_high_cut).then_some(most)]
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

    pub(super) fn order_with(&self, target: &Value, asked: &Order) -> Order {
        let results = || self.outcomes().map(|(result, _)| result);
        if asked.0.is_empty() && results().all(|result| result.as_bool().is_some()) {
            return Order::of_truths();
        }
        asked.or_declared(&self.orders, results().chain([target]))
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

    /// The distribution of the text of rows, from results that have the `place` and the `row`. Rows that read alike are one.
    pub(super) fn by_row(self) -> Distribution {
        let row = |(result, _): (&Value, _)| {
            Some((result.field("place")?.as_list()?, result.field("row")?.text().into_owned()))
        };
        let mut rows: Vec<_> = self.outcomes().filter_map(row).collect();
        rows.arrange_by(Ord::cmp);
        let order = Arc::new(rows.iter().map(|(_, text)| text.clone()).collect());
        Distribution {
            basis: self.basis.field("row"),
            orders: [order].into(),
            rows: Some(rows),
            ..self
        }
    }

    pub(super) fn has_rows(&self) -> bool {
        self.rows.is_some()
    }

    /// Where the error with this message arises, and dice that make it happen.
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

    pub(super) fn range(&self) -> [Option<&Value>; 3] {
        let median = match &self.basis {
            Basis::Exact(odds) => odds.median(),
            Basis::Sampled { estimate, .. } => sampled_quantile(estimate, 0.5),
        };
        range(self.outcomes(), median, self.odds().map_or(0.0, Odds::unresolved))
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
}
