//! Finds the dice fields of a campaign written as JSON.
//!
//! Values stay slices of the file, which gives their offsets and keeps a bare number as it was written.

use lambdice::ErrorKind;
use lambdice::internal::json_members;
use serde::de::IgnoredAny;

use super::field::{self, Campaign, DICE_FIELDS, Field};
use crate::problem::Problem;

pub fn read(text: &str) -> Campaign {
    let mut campaign = Campaign::default();
    let offset = |(line, column): (usize, usize)| {
        let before = text.split_inclusive('\n').take(line.saturating_sub(1));
        before.map(str::len).sum::<usize>() + column.saturating_sub(1)
    };
    if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
        campaign.fault = Some((offset((error.line(), error.column())), invalid(&error)));
    }
    let mut reader = Reader { text, campaign };
    // Other JSON, such as a list, is no campaign and has nothing to check.
    if text.trim_start().starts_with('{') {
        for (section, entities) in reader.members(text, "", String::new) {
            if let Some(entity) = field::entity(&section) {
                reader.section(entity, entities);
            }
        }
    }
    reader.campaign
}

fn invalid(error: &serde_json::Error) -> Problem {
    let reason = error.to_string();
    Problem::new(
        ErrorKind::Syntax,
        format!("not valid JSON: {}", reason.split(" at line ").next().unwrap_or_default()),
    )
}

struct Reader<'a> {
    text: &'a str,
    campaign: Campaign,
}

impl<'a> Reader<'a> {
    fn offset(&self, raw: &str) -> usize {
        raw.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn members(
        &mut self,
        raw: &'a str,
        entity: &'static str,
        name: impl Fn() -> String,
    ) -> Vec<(String, &'a str)> {
        let mut members = Vec::new();
        if !raw.trim_start().starts_with('{') {
            self.campaign
                .misshapen
                .extend((raw != "null").then(|| (self.offset(raw), entity, name())));
        } else if let Err(error) = json_members(raw, |key, value| members.push((key, value.get())))
        {
            let offset = self.offset(raw);
            self.campaign.fault.get_or_insert((offset, invalid(&error)));
        }
        members
    }

    fn section(&mut self, entity: &'static str, entities: &'a str) {
        for (key, fields) in self.members(entities, entity, || entity.to_owned()) {
            self.campaign.entities.push((entity, key.clone()));
            let key = field::key(&key);
            for (name, raw) in self.members(fields, entity, || format!("{entity}.{key}")) {
                let Some(&(_, name)) = DICE_FIELDS.iter().find(|known| **known == (entity, &name))
                else {
                    continue;
                };
                let (text, quote) = match raw.as_bytes() {
                    b"null" => (Some("".into()), None),
                    [b'{' | b'[', ..] => (None, None),
                    // Half a surrogate pair cannot be decoded; as written, it is refused at its backslash.
                    [b'"', ..] => {
                        let text = serde_json::from_str(raw)
                            .unwrap_or_else(|_| raw.trim_matches('"').to_owned());
                        (Some(text.into()), Some('"'))
                    }
                    _ => (Some(raw.into()), None),
                };
                let offset = self.offset(raw);
                self.campaign.fields.push(Field {
                    entity,
                    key: key.clone(),
                    name,
                    offset,
                    text,
                    quote,
                    is_bare: quote.is_none(),
                });
            }
        }
    }
}
