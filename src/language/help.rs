//! How to call what scripts have defined, from the help in their source.

use std::fmt;
use std::sync::Arc;

use super::declarations::Declarations;
use super::tables::Tables;
use crate::base::sorting::Arrange;
use crate::base::text::printable;
use crate::scheme::scope::Scopes;
use crate::scheme::signature::Signature;
use crate::scheme::syntax::{Kind, Syntax};

/// How to call one roll or command. `Display` gives the usage, and under it the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Help {
    name: String,
    usage: String,
    text: Option<String>,
}

impl Help {
    /// The name as Scheme spells it, or a command's template.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A call with its parameters, such as `duality(bonus, difficulty=12)`, or a command's template.
    pub fn usage(&self) -> &str {
        &self.usage
    }

    /// The string that its body opens with. For a command that has none, this is its body.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }
}

impl fmt::Display for Help {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.usage))?;
        let mut lines = self.text.iter().flat_map(|text| text.lines());
        lines.try_for_each(|line| write!(f, "\n    {}", printable(line.trim())))
    }
}

/// A name as dice text spells it, if it can.
fn spelt(name: &str) -> Option<String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    is_plain.then(|| name.replace('-', "_"))
}

/// An expression as dice text where it is that simple, and otherwise as Scheme.
fn written(form: &Syntax) -> String {
    let call = || {
        let (head, arguments) = form.items()?.split_first()?;
        let (name, arguments): (_, Vec<_>) =
            (head.name()?, arguments.iter().map(written).collect());
        let is_simple = |own: &String| !own.starts_with('(');
        match (name, &arguments[..]) {
            ("quote", [word]) => Some(format!("'{word}")),
            ("roll", [count, sides]) if form.walk().filter_map(Syntax::number).count() == 2 => {
                Some(format!("{count}d{sides}"))
            }
            ("by-name", [name, value]) => {
                Some(format!("{}={value}", name.trim_start_matches('\'')))
            }
            ("-", [only]) => Some(format!("-{only}")),
            ("+", [_, _, ..]) => Some(arguments.join("+")),
            ("roll" | "-", _) => None,
            _ if arguments.iter().all(is_simple) => {
                Some(format!("{}({})", spelt(name)?, arguments.join(", ")))
            }
            _ => None,
        }
    };
    match &form.kind {
        Kind::Bool(truth) => Some(truth.to_string()),
        Kind::List(_) => call(),
        _ => form.name().and_then(spelt),
    }
    .unwrap_or_else(|| form.to_string())
}

fn usage(name: &str, signature: &Signature) -> String {
    let parameter = |(name, default): (&str, Option<&Syntax>)| {
        let default = default.map(|default| format!("={}", written(default)));
        name.replace('-', "_") + &default.unwrap_or_default()
    };
    let rest = signature.rest().map(|rest| format!("{}…", rest.replace('-', "_")));
    let parameters: Vec<_> = signature.parameters().map(parameter).chain(rest).collect();
    match spelt(name) {
        Some(name) => format!("{name}({})", parameters.join(", ")),
        None => format!("({})", [&[name.to_owned()][..], &parameters].concat().join(" ")),
    }
}

/// Each procedure and macro that dice text can see, then each command, and then each random table.
pub(crate) fn all(scopes: &Scopes) -> Vec<Help> {
    let names = scopes.get(0).names.iter().filter(|(name, _)| !name.contains(['\0', ' ']));
    let mut found: Vec<_> =
        names.filter_map(|(name, binding)| Some((name, scopes.signature(binding)?))).collect();
    found.arrange_by_key(|&(name, signature)| (signature.number, name));
    let functions = found.into_iter().map(|(name, signature)| Help {
        name: name.to_string(),
        usage: usage(name, signature),
        text: signature.help.as_deref().map(str::to_owned),
    });
    let commands = scopes.declared().into_iter().flat_map(Declarations::all_commands);
    let commands = commands.map(|(template, command)| {
        let body = || command.body.iter().map(written).collect::<Vec<_>>().join(" ");
        let text = command.help.as_deref().map_or_else(body, str::to_owned);
        Help { name: template.to_owned(), usage: template.to_owned(), text: Some(text) }
    });
    let all = Tables::of(scopes);
    let tables = all.iter().map(|table| {
        let is_enough = all.find(table.title(), "").is_ok_and(|found| Arc::ptr_eq(found, table));
        let name = if is_enough { table.title().to_owned() } else { table.full_name() };
        Help { usage: format!("table(\"{name}\")"), name, text: None }
    });
    functions.chain(commands).chain(tables).collect()
}
