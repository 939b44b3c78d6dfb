//! The tables under one header: which columns are totals, and which results go with them.
//!
//! Tables may stand side by side. One table may be folded, or have two dice.

use std::ops::Range;

use super::die::{Extent, Header};
use super::grid::{Block, Cell};
use super::layout::{CELLS, Layout};
use super::slots::{BLANK, Row, Slot, is_remark, runs_on};
use crate::base::error::Span;
use crate::base::sorting::Arrange;
use crate::language::tables::Totals;

/// A header, and the rows under it.
pub(super) struct Section<'a> {
    header: Row<'a>,
    body: &'a [Row<'a>],
    block: &'a Block,
    title: Option<&'a Slot<'a>>,
    /// What each header says, and whether its column is mostly totals.
    columns: Vec<(Header, bool)>,
}

/// A column of totals, and the columns of its results.
struct Strip {
    key: usize,
    results: Vec<usize>,
}

impl<'a> Section<'a> {
    pub fn new(
        rows: &'a [Row<'a>],
        own: Range<usize>,
        block: &'a Block,
        title: Option<&'a Slot<'a>>,
    ) -> Section<'a> {
        let (first, body) = (&rows[own.start], &rows[own.start + 1..own.end]);
        let section = Section::with(first.clone(), body, block, title);
        match (0..first.len()).find(|&at| section.has_totals(at)) {
            Some(at) if first[at].totals.is_some() => {
                Section::with(vec![&BLANK; first.len()], &rows[own], block, title)
            }
            _ => section,
        }
    }

    fn with(
        header: Row<'a>,
        body: &'a [Row<'a>],
        block: &'a Block,
        title: Option<&'a Slot<'a>>,
    ) -> Section<'a> {
        let section = Section { header, body, block, title, columns: Vec::new() };
        let column = |at: usize| {
            let found = section.column(at).count();
            // Under dice, `2-Jan` was a range until a spreadsheet saw it.
            let is_spoilt = |row: &Row<'_>| {
                row[0].text.len() < 12
                    && row[0].text.starts_with(|c: char| c.is_ascii_digit())
                    && row[0].text.contains(['-', '/'])
            };
            let has_any = found > 0 || (at == 0 && section.rows().any(is_spoilt));
            let says = if has_any { Header::of(section.header[at].text) } else { Header::Other };
            let filled = || section.rows().filter(|row| !row[at].is_void()).count();
            let has_totals = (at == 0 && matches!(says, Header::Dice(_))) || 2 * found > filled();
            (says, has_totals)
        };
        Section { columns: (0..section.header.len()).map(column).collect(), ..section }
    }

    fn rows(&self) -> impl Iterator<Item = &'a Row<'a>> + Clone + use<'a> {
        self.body.iter().filter(|row| !is_remark(row))
    }

    fn column(&self, at: usize) -> impl Iterator<Item = &'a Totals> + Clone + use<'a> {
        self.rows().filter_map(move |row| row[at].totals.as_ref())
    }

    fn says(&self, at: usize) -> &Header {
        &self.columns[at].0
    }

    fn has_totals(&self, at: usize) -> bool {
        self.columns[at].1
    }

    fn title(&self) -> &str {
        self.title.map_or(self.block.title(), |title| title.text)
    }

    /// The dice of a table with this header and these totals. It is `None` if that is no random table.
    fn dice(&self, header: &Header, extent: &Extent, is_first: bool) -> Option<Option<String>> {
        let unnamed = || extent.unnamed(self.title(), &self.block.prose);
        match header {
            Header::Dice(named) => Some(extent.among(named)),
            Header::Roll => Some(unnamed()),
            Header::Level => None,
            _ if extent.is_percentile() => Some(Some("1d100".to_owned())),
            _ if !is_first => None,
            Header::Blank if !self.block.is_list && !extent.counts_down => unnamed().map(Some),
            _ if self.block.is_list => {
                let found =
                    extent.by_title(self.title()).or_else(|| extent.by_prose(&self.block.prose));
                found.or_else(|| self.block.id.as_ref().and_then(|_| unnamed())).map(Some)
            }
            _ => extent.by_title(self.title()).map(Some),
        }
    }

    /// Whether a column has totals that are rolled, as far as can be told from that column alone.
    fn is_key(&self, at: usize) -> bool {
        // Away from the edge, a header with dice in it may be about damage or counts.
        let is_rolled = |extent| match self.dice(self.says(at), &extent, false) {
            Some(Some(dice)) => at == 0 || extent.has_half_of(&dice),
            found => at == 0 && found.is_some(),
        };
        self.has_totals(at) && Extent::of(self.column(at)).is_some_and(is_rolled)
    }

    /// Whether a column's totals go on from those of another, downward or across.
    fn goes_on(&self, from: usize, at: usize) -> bool {
        let first = |at| self.column(at).next().map(|totals| totals[0]);
        let extent = |at| Extent::of(self.column(at));
        let (Some(before), Some(own)) = (extent(from), extent(at)) else { return false };
        let is_across =
            first(from).zip(first(at)).is_some_and(|(a, b)| a.1.checked_add(1) == Some(b.0));
        // The totals of a d66 leap from 36 to 41, and a row may have been lost.
        let leaps =
            (1..=5).contains(&(own.low - before.high)) && (own.has_no_gap() || before.low > 10);
        let ascends = || self.column(at).map(|totals| totals[0].0).is_sorted();
        (own.low == before.high + 1 || leaps || (is_across && self.column(from).nth(1).is_some()))
            && ascends()
    }

    fn starts_afresh(&self, from: usize, at: usize) -> bool {
        let low = |at| self.column(at).next().map(|totals| totals[0].0);
        low(from) == low(at) && runs_on([&BLANK].into_iter().chain(self.rows().map(|row| row[at])))
    }

    /// Whether a column has the header of an earlier one, or none.
    fn repeats_header(&self, earlier: usize, at: usize) -> bool {
        [self.header[earlier].text, ""].contains(&self.header[at].text)
    }

    /// The columns of totals.
    fn keys(&self) -> Vec<usize> {
        let width = self.header.len();
        let is_first = |&at: &usize| {
            let may_be = at == 0 && !matches!(self.says(0), Header::Level | Header::Other);
            (may_be && self.has_totals(at)) || self.is_key(at)
        };
        let first = (0..width).find(is_first).or(self.has_totals(0).then_some(0));
        let mut keys = Vec::from_iter(first);
        for at in first.map_or(width, |first| first + 1)..width {
            let last = keys[keys.len() - 1];
            let is_named = matches!(self.says(at), Header::Dice(_));
            let is_next = self.repeats_header(keys[0], at)
                && self.has_totals(at)
                && at > last + 1
                && (is_named
                    || (at + 1 < width
                        && (self.goes_on(last, at) || self.starts_afresh(last, at))));
            if is_next
                || self.is_key(at)
                || (at == last + 1 && at + 1 < width && self.is_second_die(last))
            {
                keys.push(at);
            }
        }
        keys
    }

    /// Whether the column after this one starts again for each of its totals.
    fn is_second_die(&self, first: usize) -> bool {
        let mut outer = None;
        let starts = self.rows().map(|row| {
            let own = row[first].totals.as_ref().or(outer);
            (std::mem::replace(&mut outer, own) != own, row[first + 1].low())
        });
        let starts: Vec<_> = starts.collect();
        starts.iter().filter(|(is_new, _)| *is_new).nth(1).is_some()
            && starts.iter().any(|(is_new, _)| !is_new)
            && starts.iter().all(|&(is_new, low)| low.is_some() && is_new == (low == Some(1)))
    }

    pub fn tables(&self) -> Vec<Layout> {
        if let Some(table) = self.crossed() {
            return vec![table];
        }
        let (keys, width) = (self.keys(), self.header.len());
        let is_result = |at: &usize| !keys.contains(at);
        let (Some(&first), Some(&last)) = (keys.first(), keys.last()) else { return Vec::new() };
        let strip = |&key: &usize| {
            let results = if last + 1 == width && first > 0 {
                let before = (0..key).rev().skip_while(|at| !is_result(at)).take_while(is_result);
                before.collect::<Vec<_>>().into_iter().rev().collect()
            } else {
                let after = (key..width).skip_while(|at| !is_result(at)).take_while(is_result);
                (0..first).chain(after).collect()
            };
            Strip { key, results }
        };
        let strips: Vec<Strip> =
            keys.iter().map(strip).filter(|own| !own.results.is_empty()).collect();
        if strips.iter().map(|strip| strip.results.len() * self.body.len()).sum::<usize>() > CELLS {
            return vec![Layout::too_large(self.block.span)];
        }
        if let [outer, inner] = &strips[..]
            && inner.key == outer.key + 1
            && self.is_second_die(outer.key)
        {
            return Vec::from_iter(self.of_two_dice(outer.key, &inner.results));
        }
        let is_fold = |a: &Strip, b: &Strip| {
            a.results != b.results
                && self.repeats_header(a.key, b.key)
                && !self.starts_afresh(a.key, b.key)
        };
        let is_shared =
            |own: &Strip| strips.iter().filter(|other| other.results == own.results).count() > 1;
        let table = |folds: &[Strip]| self.unfolded(folds, is_shared(&folds[0]));
        strips.chunk_by(is_fold).filter_map(table).collect()
    }

    fn layout(&self, results: &[usize]) -> Layout {
        let headers = results.iter().map(|&at| self.header[at].cell).collect();
        Layout { headers, title: self.title.map(|title| title.cell), ..Layout::default() }
    }

    /// The one table of some strips. If other totals share its results, a row may have none of its own.
    fn unfolded(&self, folds: &[Strip], is_shared: bool) -> Option<Layout> {
        let widest = folds.iter().rev().max_by_key(|own| own.results.len())?;
        let (mut layout, key) = (self.layout(&widest.results), self.header[folds[0].key]);
        let mut all: Vec<_> =
            folds.iter().flat_map(|strip| self.rows().map(move |row| (strip, row))).collect();
        if folds.len() > 1 && all.iter().all(|(strip, row)| row[strip.key].totals.is_some()) {
            all.arrange_by_key(|(strip, row)| row[strip.key].low());
        }
        for (strip, row) in all {
            let (slot, width) = (row[strip.key], layout.headers.len());
            let results =
                strip.results.iter().map(|&at| row[at]).chain([&BLANK].repeat(width)).take(width);
            if !slot.is_void() {
                layout.totals.push((slot.totals.clone().ok_or(slot.cell), slot.cell.span));
                layout.cells.extend(results.map(|own| own.cell));
            } else if let Some(start) = layout.cells.len().checked_sub(width)
                && slot.text.is_empty()
                && !is_shared
            {
                let filled = results.enumerate().filter(|(_, own)| !own.text.is_empty());
                layout.continued.extend(filled.map(|(at, own)| (start + at, own.cell)));
            }
        }
        layout.start_from_zero();
        let totals = layout.totals.iter().filter_map(|(totals, _)| totals.as_ref().ok());
        let Some(extent) = Extent::of(totals) else {
            return matches!(self.says(folds[0].key), Header::Dice(_))
                .then_some(layout)
                .filter(|own| !own.totals.is_empty());
        };
        layout.dice = self.dice(
            self.says(folds[0].key),
            &extent,
            folds[0].key == 0 || key.text == self.header[0].text,
        )?;
        if extent.ends_with_zero && extent.high == 9 {
            layout.totals.last_mut()?.0 = Ok(Totals::merged([(10, 10)]));
            layout.dice = Some("1d10".to_owned());
        }
        layout.continued.arrange_by_key(|&(at, _)| at);
        Some(Layout { variant: is_shared.then_some(key.cell), ..layout })
    }

    /// A table whose rows are picked by two dice, each with its own column.
    fn of_two_dice(&self, first: usize, results: &[usize]) -> Option<Layout> {
        let (mut layout, mut outer, mut pairs) = (self.layout(results), None, Vec::new());
        for row in self.rows() {
            outer = row[first].totals.as_ref().or(outer);
            pairs.push((outer?, row[first + 1].totals.as_ref()?, row[first + 1].cell.span));
            layout.cells.extend(results.iter().map(|&at| row[at].cell));
        }
        self.paired(layout, &pairs, [self.header[first].text, self.header[first + 1].text])
    }

    /// A table with one die down its side and another across its top.
    fn crossed(&self) -> Option<Layout> {
        let (corner, across) = self.header.split_first().filter(|own| own.1[0].low() == Some(1))?;
        let names_two = match Header::of(corner.text) {
            Header::Dice(named) => {
                named.len() > 1 || ["2d6", "1d66", "1d36", "1d44", "1d88"].contains(&&*named[0])
            }
            other => other == Header::Blank,
        };
        let is_crossed = names_two
            && runs_on(self.header.iter().copied())
            && self.rows().next()?[0].low() == Some(1);
        let (mut layout, mut pairs) = (self.layout(&[]), Vec::new());
        for row in self.rows().filter(|_| is_crossed) {
            for (top, slot) in across.iter().zip(&row[1..]) {
                pairs.push((row[0].totals.as_ref()?, top.totals.as_ref()?, slot.cell.span));
                layout.cells.push(slot.cell);
            }
        }
        self.paired(Layout { headers: vec![Cell::BLANK], ..layout }, &pairs, ["", ""])
    }

    /// Gives rows the totals that have the first die as their tens, or as their hundreds if the second needs that.
    fn paired(
        &self,
        layout: Layout,
        pairs: &[(&Totals, &Totals, Span)],
        headers: [&str; 2],
    ) -> Option<Layout> {
        let extents = [
            Extent::of(pairs.iter().map(|own| own.0))?,
            Extent::of(pairs.iter().map(|own| own.1))?,
        ];
        let die = |at: usize| match Header::of(headers[at]) {
            Header::Dice(named) => extents[at].among(&named),
            Header::Level | Header::Other => None,
            _ => extents[at].unnamed("", ""),
        };
        // Two dice of at most 100 sides fall in no more ways than this.
        let (first, second) = (die(0).filter(|_| pairs.len() <= 10_000)?, die(1)?);
        let bounds = |extent: &Extent| {
            (extent.low >= 0 && extent.high <= 100).then_some((extent.low, extent.high))
        };
        let (outer, inner) = (bounds(&extents[0])?, bounds(&extents[1])?);
        let scale = 10_i64.pow(inner.1.max(1).ilog10() + 1);
        let within =
            |(low, high): (i64, i64), ends: (i64, i64)| (low.max(ends.0), high.min(ends.1));
        let totals = |&(tens, units, span): &(&Totals, &Totals, Span)| {
            let tens =
                tens.iter().map(|&run| within(run, outer)).flat_map(|(low, high)| low..=high);
            let runs = tens.flat_map(|ten| {
                units
                    .iter()
                    .map(move |&run| within(run, inner))
                    .map(move |run| (ten * scale + run.0, ten * scale + run.1))
            });
            (Ok(Totals::merged(runs)), span)
        };
        let dice = match (&*first, &*second) {
            ("1d6", "1d6") => "d66".to_owned(),
            _ if first.contains(['+', '-']) => format!("({first})*{scale}+{second}"),
            _ => format!("{first}*{scale}+{second}"),
        };
        Some(Layout { dice: Some(dice), totals: pairs.iter().map(totals).collect(), ..layout })
    }
}
