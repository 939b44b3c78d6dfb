//! An error in the style of a breakdown.

use super::Style;
use crate::base::error::Error;

impl Error {
    /// Its message and its hint, for chat. They may quote a player's text, which stays text.
    ///
    /// ```
    /// let error = lambdice::roll("1d20 + _luck_").unwrap_err();
    /// assert!(error.render(lambdice::Style::Markdown).contains(r"\_luck\_"));
    /// ```
    pub fn render(&self, style: Style) -> String {
        style.line(&style.escape(&self.to_string())).into_owned()
    }

    /// The same in at most `max_chars` characters.
    pub fn render_within(&self, style: Style, max_chars: usize) -> String {
        style.within(self.render(style), max_chars)
    }
}
