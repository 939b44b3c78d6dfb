//! Arithmetic on distributions, and the budget that pays for it. Nothing here knows of pools or programs.

pub(super) mod budget;
pub(super) mod explosions;
pub(super) mod numbering;
pub(super) mod ranks;
pub(super) mod sums;
pub(super) mod weights;
