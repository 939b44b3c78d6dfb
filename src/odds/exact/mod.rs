//! Exact odds, by running the machine down every branch.
//!
//! Each module uses only those before it here. Arithmetic: `budget`, `weights`, `sums`, `ranks`. Pools
//! whose faces are unknown: `unrolled`, `lattice`, `pools`, `draws`, `changes`, `facts`, `subject`, and
//! `replies` with its part `revealing`.
//! Programs: `lifting`, `cycles`, `chain`, `graph`, `blame`, `fold`, `explore`, and `entry`, which starts it all.

mod blame;
mod budget;
mod chain;
mod changes;
mod cycles;
mod draws;
mod entry;
mod explore;
mod facts;
mod fold;
mod graph;
mod lattice;
mod lifting;
mod pools;
mod ranks;
mod replies;
mod revealing;
mod subject;
mod sums;
mod unrolled;
mod weights;

#[cfg(feature = "report")]
pub(super) use self::budget::words;
pub(crate) use self::budget::{Budget, Progress};
pub(crate) use self::entry::serve;
pub(super) use self::entry::{EPSILON, solve};
pub(super) use self::weights::ratio;
