//! The odds of changing and reading a pool whose faces are not known yet.
//!
//! Each module uses only those before it here: `unrolled`, `lattice`, `solver`, `draws`, `changes`, `facts`,
//! `records`, `views`, `replies`, `bounds`, `revealing`, `peeling`.

pub(super) mod bounds;
mod changes;
mod draws;
mod facts;
pub(super) mod lattice;
mod peeling;
mod records;
pub(super) mod replies;
mod revealing;
pub(super) mod solver;
pub(super) mod unrolled;
pub(super) mod views;
