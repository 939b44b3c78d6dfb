//! The dice primitives. Each that exported code can reach has a portable twin in `stdlib/portable/`.
//!
//! Those named with `%` are private to `stdlib/`, which wraps them in procedures that take predicates.

mod algebra;
mod chances;
mod misuse;
mod pools;
mod recording;
mod rounding;
mod solving;

use crate::scheme::runtime::Native;

pub(crate) const TABLES: &[&[Native]] = &[
    pools::TABLE,
    chances::TABLE,
    algebra::TABLE,
    solving::TABLE,
    recording::TABLE,
    misuse::TABLE,
];
