//! The rolls that a source gives, and what they ask for.

use super::{Input, SourceKind};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::excerpt;
use crate::engine::Output;
use crate::language::tables::{key, some_of};
use crate::notation::{Edit, Query};
use crate::roll::Roll;

/// The rolls of a [`Source`](super::Source), with the inputs that they need.
#[derive(Clone, Debug)]
pub struct Rolls {
    pub(crate) kind: SourceKind,
    pub(crate) all: Vec<Output>,
    /// Whether they are the outputs of a program or the rolls of a message.
    #[cfg_attr(not(feature = "report"), allow(dead_code))]
    pub(crate) are_parts: bool,
    /// Whether they are the random tables of a file.
    pub(super) are_tables: bool,
    /// The warnings that belong to no one roll.
    pub(crate) warnings: Vec<Error>,
    /// The variables that the text mentions outside its rolls: in words, in choices not taken, or where they decide how it reads.
    pub(super) mentioned: Vec<String>,
    pub(super) queries: Vec<Query>,
    pub(super) inputs: Vec<Input>,
    /// The steps that it took to get them.
    pub(crate) steps: u64,
}

impl Rolls {
    pub(super) fn new(kind: SourceKind, all: Vec<Output>) -> Rolls {
        let (warnings, mentioned, queries, inputs) = Default::default();
        Rolls {
            kind,
            all,
            are_parts: false,
            are_tables: false,
            warnings,
            mentioned,
            queries,
            inputs,
            steps: 0,
        }
    }

    /// Its one roll, if that is a program that ends by defining a table.
    pub(super) fn program_of_tables(&self) -> Option<&Roll> {
        self.all.first().map(|own| &own.roll).filter(|roll| roll.ends_with_table())
    }

    /// Keeps only those of a name. If none has just that spelling, another case will do.
    pub(super) fn pick(&mut self, name: &str) -> Result<()> {
        let (has_it, alike) = (self.iter().any(|(own, _)| own == Some(name)), key(name));
        let is_it = |own: &str| if has_it { own == name } else { key(own) == alike };
        if !self.iter().any(|(own, _)| own.is_some_and(is_it)) {
            let hint = match some_of(self.iter().filter_map(|(own, _)| own.map(str::to_owned)), "and") {
                names if names.is_empty() => "only tables, the named lines of a roll file and outputs that are rolled can be picked".to_owned(),
                names => format!("the names are {names}"),
            };
            let message = format!("there is no roll called `{}`", excerpt(name));
            return Err(Error::new(ErrorKind::Unbound, message).with_hint(hint));
        }
        self.all.retain(|own| own.name.as_deref().is_some_and(is_it));
        Ok(())
    }

    /// Makes some changes to each roll.
    pub(super) fn edit(&mut self, edits: &[Edit]) -> Result<()> {
        let edit = |own: &Output| own.roll.clone().with_edits(edits);
        let edited = self.all.iter().map(edit).collect::<Result<Vec<_>>>()?;
        // Among an attack and its damage, advantage is meant for the one that has a d20.
        let (sides, others): (Vec<_>, Vec<_>) = edits
            .iter()
            .cloned()
            .partition(|own| matches!(own, Edit::Advantage | Edit::Disadvantage));
        let miss = sides.first().and_then(Edit::warning);
        let has_no_d20 = |roll: &Roll| {
            miss.iter()
                .any(|miss| roll.warnings().iter().any(|own| own.message() == miss.message()))
        };
        let is_for_some = !edited.iter().all(has_no_d20);
        for (Output { roll, .. }, edited) in self.all.iter_mut().zip(edited) {
            let is_passed_over = is_for_some && has_no_d20(&edited);
            *roll = if is_passed_over { roll.clone().with_edits(&others)? } else { edited };
        }
        Ok(())
    }

    /// The roll, if there is just one.
    #[cfg(feature = "serde")]
    pub(crate) fn only(&self) -> Result<&Roll> {
        match (&self.all[..], self.warnings.first()) {
            ([only], _) if !self.are_parts => Ok(&only.roll),
            ([], Some(warning)) => Err(warning.clone()),
            _ => Err(Error::value("this is not one roll").with_hint("give its text instead")),
        }
    }

    /// What their source turned out to be.
    pub fn kind(&self) -> SourceKind {
        self.kind
    }

    /// Each roll, and its name if it has one.
    pub fn iter(&self) -> impl Iterator<Item = (Option<&str>, &Roll)> {
        self.all.iter().map(|output| (output.name.as_deref(), &output.roll))
    }

    /// The names of the variables that they use, in order of first use.
    pub fn variables(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let used = self.iter().flat_map(|(_, roll)| roll.variables());
        let names = used.chain(self.mentioned.iter().map(String::as_str));
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// The Roll20 queries that [`Source::inspect`](super::Source::inspect) found.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }

    /// The queries and the variables that [`Source::inspect`](super::Source::inspect) found, each once, whether or not
    /// they have values. A value may bring more, so inspect again when one changes.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The warnings of each roll, and those of the whole.
    pub fn warnings(&self) -> impl Iterator<Item = &Error> {
        self.all.iter().flat_map(|output| output.roll.warnings()).chain(&self.warnings)
    }
}
