//! The order of results that are words.

use std::sync::Arc;

use super::figures::bare;
use crate::language::declarations::{Orders, Words};
use crate::scheme::value::Value;

/// The names of results, from worst to best.
#[derive(Clone, Debug, Default)]
pub(crate) struct Order(pub Arc<Words>);

impl Order {
    /// False is worse than true.
    pub fn of_truths() -> Order {
        Order(Arc::new([false, true].iter().map(bool::to_string).collect()))
    }

    /// This order if it names anything, and else the latest of the scripts' that has every word among these results.
    pub fn or_declared<'a>(
        &self,
        declared: &Orders,
        results: impl Iterator<Item = &'a Value>,
    ) -> Order {
        if !self.0.is_empty() || declared.is_empty() {
            return self.clone();
        }
        let words: Vec<&str> = results.filter_map(Value::as_word).collect();
        let fits = |own: &&Arc<Words>| !words.is_empty() && words.iter().all(|w| own.contains(*w));
        declared.iter().find(fits).cloned().map(Order).unwrap_or_default()
    }

    /// Results that are not named come last.
    pub fn rank(&self, result: &Value) -> usize {
        self.place(result).unwrap_or(self.0.len())
    }

    pub fn place(&self, result: &Value) -> Option<usize> {
        let as_truth = || self.0.get_index_of(&result.as_bool()?.to_string());
        if self.0.is_empty() { None } else { self.0.get_index_of(&bare(result)).or_else(as_truth) }
    }

    pub fn has(&self, result: &Value) -> bool {
        self.place(result).is_some()
    }
}
