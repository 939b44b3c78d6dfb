//! Which results of a page belong in one chart or one table, and what each is called there.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::bins::Series;
use super::distribution::Distribution;
use super::figures::told_apart;
use super::page::Page;
use super::places::Place;

/// The most places of a list that are set side by side.
const PLACES: usize = 8;
/// The most panels that are drawn.
const PANELS: usize = 40;
/// The columns that a roll's text may take in a name.
const SUBJECT: usize = 60;

/// A roll at one point of a sweep, or one field or place of its results.
pub(super) struct Member<'a> {
    pub label: String,
    pub of: &'a Distribution,
    pub part: Option<Place>,
}

/// Results that can share an axis.
pub(super) struct Panel<'a> {
    /// The name of its field or its random table, if it has one.
    pub title: String,
    pub members: Vec<Member<'a>>,
}

/// What the members of one panel have in common.
#[derive(PartialEq, Eq, Hash)]
enum Kind {
    Field,
    Places,
    Rows,
    Totals,
    Words,
}

impl Member<'_> {
    pub fn series(&self) -> Series<'_> {
        self.part.as_ref().map_or_else(|| self.of.into(), Series::from)
    }
}

impl Panel<'_> {
    pub fn series(&self) -> Vec<Series<'_>> {
        self.members.iter().map(Member::series).collect()
    }
}

impl Page<'_> {
    /// A short name for the roll of each distribution, which keeps what tells it from the others.
    pub(super) fn subjects(&self) -> Vec<String> {
        fn subject(one: &Distribution) -> (usize, &str) {
            let is_whole = one.field.is_none() && one.conditions.is_empty();
            (one.slot, one.roll().caption().filter(|_| is_whole).unwrap_or(one.subject()))
        }
        told_apart(&self.all.iter().map(subject).collect::<Vec<_>>(), SUBJECT)
    }

    /// What tells each distribution from the others, leaving out the sweep that is `moving`.
    pub(super) fn labels(&self, moving: Option<usize>) -> Vec<String> {
        let several = self.all.iter().any(|one| one.slot > 0);
        let label = |(one, subject): (&Distribution, String)| {
            let mut still = one.vars.clone();
            moving.inspect(|&axis| drop(still.remove(axis)));
            match (Distribution::point(&still), several) {
                (point, _) if point.is_empty() => subject,
                (point, true) => format!("{subject}, {point}"),
                (point, false) => point,
            }
        };
        self.all.iter().zip(self.subjects()).map(label).collect()
    }

    /// Totals go together, and so do words. Each field and each random table has a panel of its own.
    /// The note says if some are left out.
    pub(super) fn panels(&self) -> (Vec<Panel<'_>>, Option<String>) {
        let mut all = IndexMap::<(Kind, String), Vec<Member<'_>>, RandomState>::default();
        let mut add = |kind, title: &str, label, of, part| {
            all.entry((kind, title.to_owned())).or_default().push(Member { label, of, part });
        };
        for (one, label) in self.all.iter().zip(self.labels(None)) {
            let has_fields = one.has_only_fields() && one.outcomes().next().is_some();
            let places =
                if has_fields || self.all.len() == 1 { Place::all(one) } else { Vec::new() };
            let has_places = (1..=PLACES).contains(&places.len()) && places[0].field.is_none();
            if has_fields {
                for place in places {
                    add(Kind::Field, &place.title(), label.clone(), one, Some(place));
                }
            } else if has_places {
                places
                    .into_iter()
                    .for_each(|place| add(Kind::Places, "", place.title(), one, Some(place)));
            } else if one.has_rows() {
                add(Kind::Rows, one.subject(), label, one, None);
            } else {
                add(
                    if one.is_numeric() { Kind::Totals } else { Kind::Words },
                    "",
                    label,
                    one,
                    None,
                );
            }
        }
        let note = (all.len() > PANELS)
            .then(|| format!("Only the first {PANELS} of {} tables are shown.", all.len()));
        let panel = |((_, title), members)| Panel { title, members };
        (all.into_iter().take(PANELS).map(panel).collect(), note)
    }
}
