//! Exact distributions, and estimates of them by rolling.
//!
//! Both drive the same machine that rolls. `explore` runs it down every branch,
//! `pools` answers for whole pools at once, and `chain` adds up the chances.

mod budget;
mod chain;
mod cloud;
mod draws;
mod explore;
mod graph;
mod pools;
mod ranks;
mod replies;
mod result;
mod sim;
mod sums;
mod weights;

pub(crate) use self::explore::solve;
pub use self::result::{Odds, OddsOptions, Probability};
pub(crate) use self::sim::simulate;
pub use self::sim::{Estimate, SimOptions};
