//! A condition on a roll's results, such as `hits>=3`, so that chances can be asked for given that it holds.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use super::distribution::Basis;
use super::figures::{bare, counted, fitted};
use super::order::Order;
use super::places::items;
use crate::base::error::{Error, Result};
use crate::language::declarations::Orders;
use crate::scheme::fields::described;
use crate::scheme::value::Value;

/// Each sign, and whether it takes a part that is less than its target, equal to it, and greater.
const SIGNS: [(&str, [bool; 3]); 7] = [
    (">=", [false, true, true]),
    ("<=", [true, true, false]),
    ("!=", [true, false, true]),
    ("==", [false, true, false]),
    ("=", [false, true, false]),
    (">", [false, false, true]),
    ("<", [true, false, false]),
];

/// A test of a result, of one of its fields, or of one place in its list: `>=10`, `hits>2`, `with=hope`, `2<5` or `glitch`.
///
/// A name alone holds if that part is neither false nor 0.
#[derive(Clone, Debug)]
pub struct Condition {
    text: String,
    /// Empty for the whole result.
    part: String,
    test: Option<([bool; 3], Value)>,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Condition> {
        let text = text.trim();
        let (part, rest) = text.split_at(text.find(['<', '>', '=', '!']).unwrap_or(text.len()));
        let sign =
            SIGNS.iter().find_map(|(sign, takes)| Some((*takes, rest.strip_prefix(sign)?.trim())));
        let is_word = |word: &str| {
            word.starts_with(char::is_alphabetic) && !word.contains(['<', '>', '=', ','])
        };
        let test = sign.and_then(|(takes, target)| {
            Some((takes, if is_word(target) { target.into() } else { Value::number(target).ok()? }))
        });
        if text.is_empty() || (test.is_none() && !rest.is_empty()) {
            return Err(Error::value(format!("`{}` is not a condition", fitted(text, 40)))
                .with_hint("write one such as >=10, hits>2, with=hope or glitch"));
        }
        Ok(Condition { text: text.to_owned(), part: part.trim().to_owned(), test })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl Condition {
    fn part_of(&self, result: &Value) -> Option<Value> {
        match self.part.parse::<usize>() {
            _ if self.part.is_empty() => Some(result.clone()),
            Ok(place) if result.as_fields().is_none() => {
                items(result).get(place.checked_sub(1)?).cloned()
            }
            _ => result.field(&self.part),
        }
    }

    /// Whether it holds of a part of a result, unless that cannot be compared with its target.
    fn holds(&self, result: &Value, part: &Value, order: &Order) -> Option<bool> {
        let Some((takes, target)) = &self.test else {
            return part.as_bool().or_else(|| part.as_f64().map(|number| number != 0.0));
        };
        // No number is a word, so a word beside one is the name of another field.
        let other = part.as_number().and(target.as_word()).and_then(|name| result.field(name));
        let target = other.as_ref().unwrap_or(target);
        let word = part.as_bool().map_or_else(|| bare(part), |truth| truth.to_string());
        let side = match (part.as_number(), target.as_number()) {
            (Some(part), Some(target)) => part.compare(&target)?,
            (None, None) if word == bare(target) => Ordering::Equal,
            _ if takes[0] == takes[2] => Ordering::Less,
            _ => order.place(part)?.cmp(&order.place(target)?),
        };
        Some(takes[(side as i8 + 1) as usize])
    }

    /// The chances among the results that it holds of, if there are any. Errors are not among them.
    /// If it names no part, and the results have fields, it is about the `field` that was asked about.
    pub(super) fn applied(
        &self,
        basis: &Basis,
        (subject, field, orders): (&str, Option<&str>, &Orders),
    ) -> Result<Option<Basis>> {
        let names = basis.field_names();
        if let Some(field) = field.filter(|_| self.part.is_empty() && !names.is_empty()) {
            let own = Condition { part: field.to_owned(), ..self.clone() };
            return own.applied(basis, (subject, None, orders));
        }
        let (subject, text) = (fitted(subject, 60), fitted(&self.text, 40));
        let parts: Vec<Value> = basis.outcomes().filter_map(|(own, _)| self.part_of(own)).collect();
        let order = match parts.iter().all(|part| part.as_bool().is_some()) {
            true => Order::of_truths(),
            false => Order::default().or_declared(orders, parts.iter()),
        };
        if parts.is_empty() || (self.part.is_empty() && !names.is_empty()) {
            let has = match basis.outcomes().map(|(own, _)| items(own).len()).max() {
                _ if !names.is_empty() => described(names.into_iter()),
                Some(places @ 1..) => counted(places as u64, "place"),
                _ => "no fields".into(),
            };
            return Err(Error::value(format!("`{text}` names no part of `{subject}`, which has {has}"))
                .with_hint("name a field, as in hits>2, or a place in a list, as in 1>2; for the whole result, write >2 or =hit"));
        }
        // Words in an order are known, so any other is misspelt.
        if let Some((_, target)) = &self.test
            && order.has(&parts[0])
            && !order.has(target)
        {
            let target = fitted(&bare(target), 40);
            return Err(Error::value(format!("`{target}` is not a word that `{subject}` gives")));
        }
        let untested =
            |own| self.part_of(own).filter(|part| self.holds(own, part, &order).is_none());
        if let Some(part) = basis.outcomes().find_map(|(own, _)| untested(own)) {
            let part = fitted(&part.to_string(), 40);
            return Err(Error::value(format!("`{text}` cannot be tested of {part}, which `{subject}` gives"))
                .with_hint("a number is compared with a number or another field, and a word with = or !=; < and > need the words in a `define-order`"));
        }
        let is_true = |own: &Value| {
            self.part_of(own).and_then(|part| self.holds(own, &part, &order)) == Some(true)
        };
        Ok(match basis {
            Basis::Exact(odds) => odds.given(is_true).map(Basis::Exact),
            Basis::Sampled { estimate, .. } if estimate.bin_width() > 1 => {
                return Err(Error::value(format!(
                    "`{subject}` has too many totals to test `{text}` of each"
                )));
            }
            Basis::Sampled { estimate, interrupted } => estimate
                .given(is_true)
                .map(|estimate| Basis::Sampled { estimate, interrupted: *interrupted }),
        })
    }
}
