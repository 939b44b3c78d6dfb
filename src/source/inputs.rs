//! What a form must ask before a source can be rolled.

use foldhash::{HashMap, HashSet};

use super::{Rolls, SourceKind};
use crate::engine::Engine;
use crate::notation::Query;
use crate::roll::Roll;

/// A variable or a query of a [`Source`](super::Source).
#[derive(Clone, Debug)]
pub struct Input {
    name: String,
    query: Option<Query>,
    is_defined: bool,
    line: Option<String>,
}

impl Input {
    /// The variable to set.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its default and its choices, if it is a query.
    pub fn query(&self) -> Option<&Query> {
        self.query.as_ref()
    }

    /// The roll of another line that has its name, which is what a form should offer as its value.
    pub fn line(&self) -> Option<&str> {
        self.line.as_deref()
    }

    /// Whether a loaded script defines it. A value would then take the place of that definition.
    pub fn is_defined(&self) -> bool {
        self.is_defined
    }
}

/// The inputs of some rolls, whose text also mentions these variables that hold text.
pub(super) fn of(rolls: &Rolls, holding_text: Vec<String>, engine: &Engine) -> Vec<Input> {
    let queries = rolls.queries.iter().map(|query| (query.prompt(), Some(query)));
    let texts = rolls.iter().flat_map(|(_, roll)| roll.variables_with_text());
    let texts = texts.chain(holding_text.iter().map(String::as_str));
    let variables = rolls.variables().into_iter().chain(texts).map(|name| (name, None));
    let is_own = |name, roll: &Roll| {
        roll.variables().into_iter().chain(roll.variables_with_text()).any(|own| own == name)
    };
    let named = rolls.iter().filter(|_| rolls.kind == SourceKind::Lines);
    let lines: HashMap<_, _> = named
        .filter_map(|(name, roll)| Some((name.filter(|&own| !is_own(own, roll))?, roll.text())))
        .collect();
    let input = |(name, query): (&str, Option<&Query>)| Input {
        name: name.to_owned(),
        query: query.cloned(),
        is_defined: query.is_none() && engine.defines(name),
        line: lines.get(name).map(|&text| text.to_owned()),
    };
    let mut seen = HashSet::default();
    queries.chain(variables).filter(|(name, _)| seen.insert(*name)).map(input).collect()
}
