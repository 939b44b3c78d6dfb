//! An outcome as text that can be kept: what it came to, how it reads in each style, and how to make it again.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::json::Members;
use super::members::json_members;
use super::roll::{Detail, Program, Rolled};
use super::slot::Slot;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::excerpt;
use crate::engine::Engine;
use crate::notation::{Edit, ReadOptions};
use crate::outcome::{Node, NodeKind, Style};
use crate::roll::Roll;
use crate::scheme::value::Value;
use crate::source::Source;
use crate::stored::{self, StoredError, StoredValue};

const VERSION: u32 = 1;
const WHAT: &str = "a saved outcome";

/// The members of an outcome that its dice decide.
const AUDITED: [&str; 9] =
    ["total", "fields", "crit", "notes", "comment", "labels", "pools", "draws", "text"];

/// The fields of a request that reads a roll's text as that roll.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recipe {
    dialect: String,
    comments: bool,
    lenient: bool,
    markers: bool,
    script: bool,
    name: Option<String>,
    edits: Vec<Edit>,
}

impl Recipe {
    pub fn of(roll: &Roll) -> Recipe {
        let ReadOptions { dialect, comments, lenient, markers } = roll.reading();
        let script = roll.ast().is_none();
        let name = roll.file().filter(|_| script).map(str::to_owned);
        let (dialect, edits) = (dialect.name().into(), roll.edits().to_vec());
        Recipe { dialect, comments, lenient, markers, script, name, edits }
    }
}

/// An outcome that needs no engine and no scripts to be shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    version: u32,
    expr: String,
    recipe: Recipe,
    slot: Option<Slot>,
    /// The program that it is a roll of, and its place there.
    program: Option<(Program, usize)>,
    vars: BTreeMap<String, String>,
    /// The object of a roll, with its tree.
    outcome: Box<RawValue>,
    value: StoredValue,
    warnings: Vec<StoredError>,
    markdown: String,
    html: String,
}

/// Whether HTML has no tags but those of a breakdown.
fn is_only_breakdown(html: &str) -> bool {
    let is_class = |rest: &str| {
        let class = rest.strip_prefix(" class=\"").and_then(|rest| rest.strip_suffix('"'));
        class.is_some_and(|class| class.chars().all(|c| c.is_ascii_lowercase() || " -".contains(c)))
    };
    let is_tag = |tag: &str| {
        let rest =
            ["span", "/span", "del", "/del", "br"].iter().find_map(|own| tag.strip_prefix(own));
        rest.is_some_and(|rest| rest.is_empty() || is_class(rest))
    };
    html.split('<').skip(1).all(|rest| rest.split_once('>').is_some_and(|(tag, _)| is_tag(tag)))
}

fn among<'a>(members: &[(String, &'a RawValue)], name: &str) -> Option<&'a str> {
    members.iter().find(|(own, _)| own == name).map(|(_, raw)| raw.get())
}

impl Saved {
    pub(super) fn of(rolled: &Rolled) -> Result<Saved> {
        let Rolled { outcome, name, found, place, program } = rolled;
        // The tree also has those that no host gave, such as an earlier roll of a message.
        let tree = outcome.tree();
        let shown = tree.walk().filter(|node| node.kind() == NodeKind::Variable);
        let shown = shown.filter(|node| node.children().is_empty()).filter_map(|node| {
            Some((node.name()?.to_owned(), node.value()?.as_number()?.to_decimal()))
        });
        // The other rolls of a message may be secrets, and so may their variables.
        let named = |node: &&Node<'_>| {
            matches!(node.kind(), NodeKind::Variable | NodeKind::Named | NodeKind::Table)
        };
        let own: HashSet<_> =
            tree.walk().filter(named).filter_map(Node::name).map(str::to_lowercase).collect();
        let found = found.iter().flat_map(|found| {
            found.all().into_iter().filter(|(name, _)| {
                outcome.roll().line().is_none()
                    || own.contains(&name.to_lowercase())
                    || found.was_read_by(*place, name)
            })
        });
        let detail = Detail { tree: true, ..Detail::PLAIN };
        let object = serde_json::value::to_raw_value(&detail.roll(outcome, name.as_deref(), ""));
        Ok(Saved {
            version: VERSION,
            expr: outcome.roll().text().into(),
            recipe: Recipe::of(outcome.roll()),
            slot: Slot::of(outcome.roll()),
            program: program.as_deref().map(|program| (program.clone(), *place)),
            vars: shown.chain(found.map(|(name, held)| (name, held.written()))).collect(),
            outcome: object.map_err(|error| Error::new(ErrorKind::Internal, error.to_string()))?,
            value: outcome.total().into(),
            warnings: outcome.warnings().map(Into::into).collect(),
            markdown: outcome.render(Style::Markdown),
            html: outcome.render(Style::Html),
        })
    }

    pub(super) fn parse(text: &str) -> Result<Saved> {
        let saved: Saved = stored::parse(text, WHAT, VERSION)?;
        let has_mention =
            saved.markdown.split('@').skip(1).any(|rest| !rest.starts_with('\u{200b}'));
        let members = saved.members();
        let is_whole =
            AUDITED.iter().all(|name| *name == "fields" || among(&members, name).is_some());
        if has_mention || !is_whole || !is_only_breakdown(&saved.html) {
            return Err(stored::damaged(WHAT, "it has been changed since it was saved"));
        }
        saved.total().map(|_| saved)
    }

    pub(super) fn to_json(&self) -> String {
        stored::write(self)
    }

    pub(super) fn expr(&self) -> &str {
        &self.expr
    }

    pub(super) fn total(&self) -> Result<Value> {
        self.value.value()
    }

    pub(super) fn warnings(&self) -> Vec<Error> {
        self.warnings.iter().map(StoredError::error).collect()
    }

    fn members(&self) -> Vec<(String, &RawValue)> {
        let mut members = Vec::new();
        // What is no object has no members, for which `parse` refuses it.
        let _ = json_members(self.outcome.get(), |name, raw| members.push((name, raw)));
        members
    }

    pub(super) fn member(&self, name: &str) -> Option<&str> {
        among(&self.members(), name)
    }

    /// The object of the roll, with this as its `text`.
    pub(super) fn object<'a>(&'a self, text: &'a RawValue, tree: bool) -> impl Serialize {
        Members(move || {
            let members =
                self.members().into_iter().filter(move |(name, _)| tree || name != "tree");
            members.map(move |(name, raw)| if name == "text" { (name, text) } else { (name, raw) })
        })
    }

    /// The breakdown. To be shortened as the outcome would have been, it must be made again, which needs its scripts.
    pub(super) fn render(&self, detail: Detail) -> String {
        let (style, plain) = (detail.style, self.member("text").unwrap_or_default());
        let whole = match style {
            Style::Markdown => self.markdown.clone(),
            Style::Html => self.html.clone(),
            _ => serde_json::from_str(plain).unwrap_or_default(),
        };
        let Some(room) = detail.max_length.filter(|&room| whole.chars().count() > room) else {
            return whole;
        };
        self.audit(&mut Engine::new())
            .map(|rolled| detail.text_of_roll(&rolled.outcome))
            .unwrap_or_else(|_| {
                let total = self.total().map(|total| total.text().into_owned()).unwrap_or_default();
                let total = style.total_within(&total, room / 2);
                let Some(room) = room.checked_sub(total.chars().count() + 4) else { return total };
                let head = style.line(&style.escape(self.expr.trim())).into_owned();
                format!("{} = {total}", style.within(head, room + 1))
            })
    }

    /// Makes the roll again from its dice, and fails unless that gives all that was saved.
    /// The engine is good for nothing else afterwards.
    pub(super) fn audit(&self, engine: &mut Engine) -> Result<Rolled> {
        let Recipe { dialect, comments, lenient, markers, script, name, edits } =
            self.recipe.clone();
        *engine.reading() = ReadOptions { dialect: dialect.parse()?, comments, lenient, markers };
        engine.clear_vars();
        self.vars.iter().for_each(|(name, text)| engine.set_text(name, text));
        let dice = serde_json::from_str::<Vec<i64>>(self.member("draws").unwrap_or_default());
        engine.set_faces(dice.map_err(|error| stored::damaged(WHAT, error))?);
        let loan = engine.loan(None, None);
        engine.lend(loan.clone());
        let outcome = if let Some((Program { expr, dialect, name, pick }, place)) = &self.program {
            engine.set_dialect(dialect.parse()?);
            let source = Source::program(name.as_deref().unwrap_or("<script>"), expr);
            let source = pick.as_deref().into_iter().fold(source, Source::pick).with_edits(edits);
            source.open(engine, |engine, rolls| {
                let lost = || stored::damaged(WHAT, "its program has no such roll");
                engine.roll(rolls.iter().nth(*place).ok_or_else(lost)?.1)
            })?
        } else {
            let source = match (&self.slot, name.filter(|_| script)) {
                (Some(slot), _) => slot.read(&self.expr, engine)?.into(),
                (_, Some(name)) => Source::program(&name, &self.expr),
                _ => Source::roll(&self.expr),
            };
            engine.begin_roll_of_message();
            let rolls = source.with_edits(edits).inspect(engine)?;
            engine.roll(rolls.only()?)?
        };
        engine.check_faces_used()?;
        let (program, place) =
            self.program.clone().map(|(own, place)| (Arc::new(own), place)).unzip();
        let rolled = Rolled {
            outcome,
            name: self.member("name").and_then(|name| serde_json::from_str(name).ok()),
            found: loan.map(|loan| loan.found.clone()),
            place: place.unwrap_or(0),
            program,
        };
        let again = Saved::of(&rolled)?;
        let differs = |what: &str, saved: &str, made: &str| {
            let (saved, made) = (excerpt(saved), excerpt(made));
            let message = format!("the saved {what} is {saved}, but its dice give {made}");
            Err(Error::new(ErrorKind::Replay, message)
                .with_hint("it has been changed, or this engine has other scripts"))
        };
        let (value, own_value) = (self.total()?, rolled.outcome.total());
        if value.to_string() != own_value.to_string() {
            return differs("total", &value.text(), &own_value.text());
        }
        // A database may have put the members in another order.
        let read = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        let both = [self.members(), again.members()];
        for name in AUDITED.into_iter().chain(["tree", "audience", "to", "line"]) {
            let [saved, made] = both.each_ref().map(|own| among(own, name).unwrap_or("null"));
            if saved != made && read(saved).is_none_or(|saved| Some(saved) != read(made)) {
                return differs(&format!("`{name}`"), saved, made);
            }
        }
        for (saved, made) in [(&self.markdown, &again.markdown), (&self.html, &again.html)] {
            if saved != made {
                return differs("breakdown", saved, made);
            }
        }
        Ok(rolled)
    }
}
