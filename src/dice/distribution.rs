//! Exact chances as a value: what `odds` and `weighted` give a script, and what a host's `Odds` holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::palette::Palette;
use super::shape::{Origin, Shape, Weighted};
use crate::scheme::heap::foreign;
use crate::scheme::value::Value;

/// Whole-number weights over one total. What they fall short of it is unresolved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Distribution {
    /// Ascending, and distinct.
    pub outcomes: Vec<(Value, UBig)>,
    pub errors: BTreeMap<String, UBig>,
    pub total: UBig,
    /// Whether its weights were rounded, or worked out from some that were.
    pub is_rounded: bool,
}

foreign!(
    Distribution,
    "distribution",
    Some("(roll 1 d) draws from it, and (mean d) or (outcomes d) read it")
);

/// Adds up the weights of equal neighbours, and removes what weighs nothing.
pub(crate) fn merge_sorted<T: PartialEq>(items: &mut Vec<(T, UBig)>) {
    items.dedup_by(|later, first| {
        let same = later.0 == first.0;
        if same {
            first.1 += std::mem::take(&mut later.1);
        }
        same
    });
    items.retain(|(_, weight)| !weight.is_zero());
}

impl Distribution {
    pub fn new(
        mut outcomes: Vec<(Value, UBig)>,
        errors: BTreeMap<String, UBig>,
        total: UBig,
    ) -> Distribution {
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        merge_sorted(&mut outcomes);
        Distribution { outcomes, errors, total, is_rounded: false }
    }

    pub fn size(&self) -> usize {
        let weight = 24 + self.total.bit_len() / 8;
        let errors = self.errors.keys().map(|message| 64 + message.len());
        let values = self.outcomes.iter().map(|(value, _)| value.size());
        values.chain(errors).map(|size| size + weight).sum()
    }

    /// The weight of the outcomes.
    pub fn resolved(&self) -> UBig {
        self.outcomes.iter().map(|(_, weight)| weight).sum()
    }

    pub fn unresolved(&self) -> UBig {
        &self.total - self.resolved() - self.errors.values().sum::<UBig>()
    }

    /// A die with its outcomes as faces, whose weights are over `total`.
    pub fn die(&self, total: UBig, origin: impl FnOnce(Arc<Weighted>) -> Origin) -> Shape {
        let faces: Vec<Value> = self.outcomes.iter().map(|(value, _)| value.clone()).collect();
        let (palette, codes) = Palette::encode(&faces);
        let weights = self.outcomes.iter().map(|(_, weight)| weight);
        Shape::special(palette, origin(Arc::new(Weighted::new(codes, weights, total))))
    }
}
