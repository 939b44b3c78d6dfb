//! Questions about many rolls at once, and their answers as tables and charts. This needs the feature `report`.
//!
//! A [`Question`] is solved or simulated into a [`Report`]. A [`View`] says what to show of that, and the [`Page`]
//! that results is text, CSV or SVG. Every format accounts for all of the probability: outcomes, errors and what is
//! unresolved.
//!
//! ```
//! use lambdice::report::{Question, View};
//!
//! let question = Question::roll("1d20 + bonus").sweep("bonus=0..2".parse()?);
//! let report = question.solve(&mut lambdice::Engine::new(), &Default::default(), |_| {})?;
//! let page = report.view(View::default().with_at_least(15))?;
//! assert!(page.text().contains("40.00%"));
//! assert_eq!(page.csv().to_string().lines().count(), 4);
//! # Ok::<(), lambdice::Error>(())
//! ```

mod bins;
mod cell;
pub(crate) mod chance;
mod condition;
pub(crate) mod contest;
mod csv;
mod describe;
pub(crate) mod distribution;
pub(crate) mod figures;
mod order;
mod page;
mod panels;
pub(crate) mod places;
pub(crate) mod plot;
mod question;
#[cfg(feature = "serde")]
mod stored;
mod summary;
mod svg;
mod sweep;
#[cfg(feature = "serde")]
pub(crate) mod tables;
mod text;
mod totals;
mod view;

use std::fmt;

pub use self::chance::Chance;
pub use self::condition::Condition;
pub use self::distribution::Distribution;
pub use self::page::{Page, Report};
pub use self::question::Question;
pub use self::sweep::Sweep;
pub use self::view::{Chart, View};
use crate::base::error::Result;
pub use crate::engine::Failure;

impl Page<'_> {
    /// Tables and bar charts for a terminal.
    pub fn text(&self) -> String {
        text::render(self)
    }

    /// Comma-separated values, which are made as they are written, since there may be millions.
    pub fn csv(&self) -> impl fmt::Display {
        struct Csv<'a>(&'a Page<'a>);

        impl fmt::Display for Csv<'_> {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                csv::write(self.0, out)
            }
        }
        Csv(self)
    }

    /// A chart. It fails if the view asks for one that cannot show these rolls.
    pub fn svg(&self) -> Result<String> {
        Ok(svg::render(self.drawing()?, &self.view.hidden))
    }
}
