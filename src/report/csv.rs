//! Distributions as CSV: a row for each outcome, error and unresolved rest of each roll, or a summary of each roll.
//!
//! A user's text stays text: it is quoted, and gets an apostrophe where a spreadsheet would read a formula or a date.
//! A fraction that it would read as a date is a decimal if it is a result, and text if it is a chance.

use std::fmt::{self, Formatter};

use csv::{QuoteStyle, WriterBuilder};

use super::cell::Cell;
use super::chance::interval;
use super::distribution::{Distribution, Share};
use super::figures::cumulative;
use super::page::Page;
use super::places::Place;
use super::summary::Summary;
use crate::base::text::printable;
use crate::scheme::value::Value;

pub fn write(page: &Page<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let view = &page.view;
    let exact = page.all.iter().all(|one| one.odds().is_some());
    let vars: String =
        page.all[0].vars.iter().map(|(name, _)| format!(",{}", heading(name))).collect();
    let (field, target) = match (&view.at_least, &view.at_most) {
        _ if page.has_summary() || !view.percentiles.is_empty() => return summary(page, out),
        (Some(_), Some(_)) => return summary(page, out),
        (Some(target), None) => ("at_least", target),
        (None, Some(target)) => ("at_most", target),
        (None, None) => {
            let support = if exact { "weight,denominator" } else { "count,trials,p_low,p_high" };
            writeln!(out, "value,p,at_least,at_most,{support},kind,roll{vars}")?;
            return page.all.iter().try_for_each(|one| outcomes(page, one, out));
        }
    };
    writeln!(out, "{field},p,{},roll{vars}", if exact { "fraction" } else { "p_low,p_high" })?;
    for one in page.all {
        for (_, chance) in view.answers(one) {
            let interval = chance.ci95().map(|(low, high)| format!("{low:?},{high:?}"));
            let support = chance.fraction().map(fraction).or(interval).unwrap_or_default();
            writeln!(
                out,
                "{},{:?},{support},{}",
                target.as_str().map_or_else(|| value(target), text),
                chance.to_f64(),
                owner(one)
            )?;
        }
    }
    Ok(())
}

/// The cells that say which roll and point a row belongs to.
fn owner(one: &Distribution) -> String {
    let vars = one.vars.iter().map(|(_, set)| set.as_str().map_or_else(|| value(set), text));
    [text(one.subject())].into_iter().chain(vars).collect::<Vec<_>>().join(",")
}

fn summary(page: &Page<'_>, out: &mut Formatter<'_>) -> fmt::Result {
    let summary = Summary::new(page);
    let columns = summary.vars.iter().chain(&summary.figures);
    let headings: String = columns.map(|column| format!(",{}", heading(&column.field))).collect();
    writeln!(out, "roll{headings}")?;
    for (at, one) in page.all.iter().enumerate() {
        out.write_str(&owner(one))?;
        for column in &summary.figures {
            match &column.cells[at] {
                Cell::Empty => out.write_str(",")?,
                Cell::Number(number) | Cell::Chance(number) => write!(out, ",{number:?}")?,
                Cell::Value(total) => write!(out, ",{}", value(total))?,
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn outcomes(page: &Page<'_>, one: &Distribution, out: &mut Formatter<'_>) -> fmt::Result {
    let (owner, order) = (owner(one), one.order(&page.view.order));
    let denominator = one.odds().map(|odds| odds.denominator()).unwrap_or_default();
    let support = |share: &Share<'_>| match share {
        Share::Weight(probability) if probability.is_rounded => ",".to_owned(),
        Share::Weight(probability) => format!("{},{denominator}", probability.weight()),
        Share::Count { count, trials } => {
            let (low, high) = interval(share.p(), *trials);
            format!("{count},{trials},{low:?},{high:?}")
        }
    };
    let ordered = one.is_numeric() || one.outcomes().all(|(result, _)| order.has(result));
    let chances: Vec<f64> = page.outcomes(one, &one.basis).map(|(_, share)| share.p()).collect();
    for ((total, share), [p, at_least, at_most]) in
        page.outcomes(one, &one.basis).zip(cumulative(&chances))
    {
        let sums = if ordered { format!("{at_least:?},{at_most:?}") } else { ",".to_owned() };
        writeln!(out, "{},{p:?},{sums},{},outcome,{owner}", value(total), support(&share))?;
    }
    for (message, share) in one.errors() {
        writeln!(out, "{},{:?},,,{},error,{owner}", text(message), share.p(), support(&share))?;
    }
    if let Some(rest) = one.odds().map(|odds| odds.unresolved()).filter(|&rest| rest > 0.0) {
        writeln!(out, ",{rest:?},,,,,unresolved,{owner}")?;
    }
    // Unless they are asked for, the rows of one roll add up to 1.
    if page.view.summary == Some(false) {
        let blanks = if one.odds().is_some() { ",,,," } else { ",,,,,," };
        for place in Place::all(one) {
            let kind =
                place.field.as_ref().map_or(place.title(), |name| text(&format!("field {name}")));
            for (item, p) in &place.outcomes {
                writeln!(out, "{},{p:?}{blanks},{kind},{owner}", value(item))?;
            }
        }
    }
    Ok(())
}

fn heading(name: &str) -> String {
    let plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    if plain { name.to_owned() } else { text(name) }
}

fn value(value: &Value) -> String {
    let shown = value.text().into_owned();
    match value.as_f64().filter(|number| number.is_finite()) {
        Some(number) if shown.contains('/') => format!("{number:?}"),
        None if !value.is_integer() => text(&shown),
        _ => shown,
    }
}

fn fraction(fraction: &str) -> String {
    if is_date(fraction) { text(fraction) } else { fraction.to_owned() }
}

/// Whether a spreadsheet could read a text as a month with a day or a year, such as `1/6` or `3-5`.
fn is_date(text: &str) -> bool {
    let parts: Option<Vec<u16>> =
        text.trim().split(['/', '-']).map(|part| part.parse().ok()).collect();
    parts.is_some_and(|parts| {
        (2..=3).contains(&parts.len())
            && parts.iter().any(|part| (1..=12).contains(part))
            && parts.iter().all(|part| matches!(part, 0..100 | 1900..10_000))
    })
}

fn text(text: &str) -> String {
    let text = printable(text);
    let formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let cell = [if formula || is_date(&text) { "'" } else { "" }, &text].concat();
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .buffer_capacity(256)
        .from_writer(Vec::new());
    // A vector takes whatever is written to it.
    let _ = writer.write_record([cell]);
    String::from_utf8_lossy(writer.into_inner().unwrap_or_default().trim_ascii_end()).into_owned()
}
