//! Sets of totals, such as those of a row, or those that a table's dice can come to.

use std::fmt;

use smallvec::SmallVec;

use crate::base::error::Span;
use crate::base::sorting::Arrange;
use crate::scheme::syntax::Syntax;

/// The lowest and the highest of some totals in a row. An open end is `i64::MIN` or `i64::MAX`.
pub(crate) type Run = (i64, i64);

/// Ascending runs, no two of which touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Totals(SmallVec<[Run; 1]>);

impl std::ops::Deref for Totals {
    type Target = [Run];

    fn deref(&self) -> &[Run] {
        &self.0
    }
}

impl Totals {
    pub fn merged(runs: impl IntoIterator<Item = Run>) -> Totals {
        let mut runs: SmallVec<[Run; 1]> = runs.into_iter().collect();
        runs.arrange_by(Ord::cmp);
        runs.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        Totals(runs)
    }

    /// The totals that are in more than one of these runs.
    pub fn doubled(runs: impl IntoIterator<Item = Run>) -> Totals {
        let mut runs: Vec<Run> = runs.into_iter().collect();
        runs.arrange_by(Ord::cmp);
        let mut reached = None;
        Totals::merged(runs.into_iter().filter_map(|(low, high)| {
            let before = reached.replace(reached.map_or(high, |own: i64| own.max(high)))?;
            (low <= before).then_some((low, high.min(before)))
        }))
    }

    /// Those of these totals that are not among the others.
    pub fn without(&self, others: &Totals) -> Totals {
        let mut left = SmallVec::new();
        for &(low, high) in self.iter() {
            let mut from = Some(low);
            for &(start, end) in others.from(low).iter().take_while(|run| run.0 <= high) {
                left.extend(from.filter(|&from| from < start).map(|from| (from, start - 1)));
                from = end.checked_add(1);
            }
            left.extend(from.filter(|&from| from <= high).map(|from| (from, high)));
        }
        Totals(left)
    }

    /// The runs that end at this total or after it.
    fn from(&self, total: i64) -> &[Run] {
        &self[self.partition_point(|run| run.1 < total)..]
    }

    pub fn meets(&self, others: &Totals) -> bool {
        self.iter().any(|&(low, high)| others.from(low).first().is_some_and(|run| run.0 <= high))
    }

    /// As `define-table` writes them: `3`, `(2 to 5)`, `(10 or more)`, `(13 15)`.
    pub fn form(&self, span: Span) -> Syntax {
        let (number, word) = (Syntax::int, Syntax::symbol);
        let mut items = Vec::with_capacity(3);
        for &run in self.iter() {
            match run {
                (low, high) if low == high => items.push(number(low)),
                (i64::MIN, high) => items.extend([number(high), word("or"), word("less")]),
                (low, i64::MAX) => items.extend([number(low), word("or"), word("more")]),
                (low, high) => items.extend([number(low), word("to"), number(high)]),
            }
        }
        match &items[..] {
            [only] => Syntax { span, ..only.clone() },
            _ => Syntax::list(items, span),
        }
    }

    /// The reverse of [`form`](Totals::form).
    pub fn of_form(form: &Syntax) -> Option<Totals> {
        let number = |form: &Syntax| match form.number()? {
            &crate::number::Number::Int(n) if n.unsigned_abs() < 1 << 62 => Some(n),
            _ => None,
        };
        let (mut rest, mut runs) = (form.items().unwrap_or(std::slice::from_ref(form)), Vec::new());
        while let Some(first) = rest.first() {
            let (first, word) = (number(first)?, |at: usize| rest.get(at).and_then(Syntax::name));
            let (run, used) = match (word(1), word(2)) {
                (Some("to"), _) => ((first, number(rest.get(2)?).filter(|&n| n >= first)?), 3),
                (Some("or"), Some("less")) => ((i64::MIN, first), 3),
                (Some("or"), Some("more")) => ((first, i64::MAX), 3),
                _ => ((first, first), 1),
            };
            runs.push(run);
            rest = &rest[used..];
        }
        (!runs.is_empty()).then(|| Totals::merged(runs))
    }
}

/// "1, 4-6, 10+", with only the first few runs of many.
impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, &run) in self.iter().enumerate().take(13) {
            f.write_str(if index == 0 { "" } else { ", " })?;
            match run {
                _ if index == 12 => f.write_str("…"),
                (low, high) if low == high => low.fmt(f),
                (i64::MIN, i64::MAX) => f.write_str("any total"),
                (i64::MIN, high) => write!(f, "{high} or less"),
                (low, i64::MAX) => write!(f, "{low}+"),
                (low @ ..0, high) => write!(f, "{low} to {high}"),
                (low, high) => write!(f, "{low}-{high}"),
            }?;
        }
        Ok(())
    }
}
