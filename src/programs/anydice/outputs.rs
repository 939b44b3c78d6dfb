//! Makes [ordinary](super::ordinary) dice of each output that can be, by following the variables of the top level.
//!
//! A program of nothing else needs no library at all.

use foldhash::{HashMap, HashSet};

use super::ordinary::{Context, Ordinary};
use crate::base::error::Span;
use crate::base::limits::deeper;
use crate::scheme::syntax::{Kind, Syntax};

/// The most variables whose values are followed.
const VARIABLES: usize = 200;

fn parts(form: &Syntax) -> (&str, &[Syntax]) {
    form.children()
        .split_first()
        .map_or(("", &[]), |(head, rest)| (head.name().unwrap_or_default(), rest))
}

fn text(form: &Syntax) -> Option<&str> {
    if let Kind::String(text) = &form.kind { Some(text) } else { None }
}

fn list(items: impl IntoIterator<Item = Syntax>, span: Span) -> Syntax {
    Syntax::list(items.into_iter().collect::<Vec<_>>(), span)
}

/// The variables of AnyDice's in some ordinary code, each once.
fn variables(code: &Syntax) -> Vec<&Syntax> {
    let mut seen = HashSet::default();
    let is_variable = |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_');
    code.walk()
        .filter(|own| own.name().is_some_and(|name| is_variable(name) && seen.insert(name)))
        .collect()
}

/// A form in which these variables keep the values that they have now.
fn holding(variables: Vec<&Syntax>, form: Syntax) -> Syntax {
    if variables.is_empty() {
        return form;
    }
    let (span, bindings) =
        (form.span, variables.into_iter().map(|own| list([own.clone(), own.clone()], own.span)));
    list([Syntax::builtin("let"), list(bindings, span), form], span)
}

impl Context<'_> {
    /// Takes in an assignment or a setting, and says whether its value is known.
    fn learn(&mut self, statement: &Syntax) -> bool {
        let (kind, [name, value]) = parts(statement) else { return false };
        let known = self.of(value);
        self.forget(statement);
        match (kind, text(name), known) {
            ("set!", _, Some(own)) if self.values.len() < VARIABLES => {
                let is_circular = variables(&own.sum).iter().any(|own| own.name() == name.name());
                let own = if own.is_number() {
                    Some(own.named(name))
                } else {
                    (own.is_small() && !is_circular).then_some(own)
                };
                own.map(|own| self.values.insert(name.to_string(), own)).is_some()
            }
            ("configure", Some("explode depth"), known) => {
                self.explode_depth = known
                    .filter(Ordinary::is_number)
                    .and_then(|own| own.value())
                    .filter(|&depth| depth >= 0);
                self.explode_depth.is_some()
            }
            ("configure", Some("position order"), _) => {
                let orders = ["lowest first", "highest first"];
                self.is_highest_first =
                    orders.iter().position(|&own| text(value) == Some(own)).map(|at| at == 1);
                self.is_highest_first.is_some()
            }
            _ => false,
        }
    }

    /// Forgets all that a statement may change. What a function sets lasts only until it returns.
    fn forget(&mut self, statement: &Syntax) {
        match parts(statement) {
            ("configure", [name, _]) if text(name) == Some("explode depth") => {
                self.explode_depth = None
            }
            ("configure", [name, _]) if text(name) == Some("position order") => {
                self.is_highest_first = None
            }
            (kind @ ("set!" | "loop"), [name, rest @ ..]) => {
                let uses = |code: &Syntax| code.walk().any(|own| own.name() == name.name());
                self.values.retain(|own, value| Some(&**own) != name.name() && !uses(&value.sum));
                rest.last().filter(|_| kind == "loop").inspect(|body| self.forget(body));
            }
            ("if" | "begin", inner) => inner.iter().for_each(|own| deeper(|| self.forget(own))),
            _ => {}
        }
    }

    /// Each statement of a top level with its ordinary outputs made so, or `None` if only those used the dice that it sets.
    pub fn statements(&mut self, written: &[Syntax]) -> Vec<Option<Syntax>> {
        let (mut forms, mut mentions) = (Vec::new(), HashMap::<String, usize>::default());
        for own in written {
            let (form, (kind, operands)) = (self.statement(own), parts(own));
            let sets = operands.first().filter(|_| kind == "set!").map(Syntax::to_string);
            form.walk()
                .filter_map(Syntax::name)
                .for_each(|name| *mentions.entry(name.to_owned()).or_default() += 1);
            forms.push((
                form,
                sets.filter(|name| self.values.get(name).is_some_and(|own| !own.is_number())),
            ));
        }
        let kept = forms.into_iter().rev().map(|(form, sets)| {
            if sets.is_none_or(|name| mentions[&name] > 1) {
                return Some(form);
            }
            form.walk()
                .filter_map(Syntax::name)
                .for_each(|name| *mentions.entry(name.to_owned()).or_default() -= 1);
            None
        });
        kept.collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// A statement with each ordinary output as a procedure that rolls it.
    fn statement(&mut self, form: &Syntax) -> Syntax {
        let (kind, operands) = parts(form);
        let operands: Vec<Syntax> = match (kind, operands) {
            ("ask", [name, value]) => {
                let Some(code) =
                    self.of(value).and_then(|own| own.rolled(value.span)).filter(is_rolled)
                else {
                    return form.clone();
                };
                let thunk =
                    list([Syntax::builtin("lambda"), list([], code.span), code.clone()], code.span);
                vec![name.clone(), holding(variables(&code), thunk)]
            }
            ("begin", all) => all.iter().map(|own| deeper(|| self.statement(own))).collect(),
            ("if", [test, branches @ ..]) => {
                let branches: Vec<_> =
                    branches.iter().map(|own| deeper(|| self.clone().statement(own))).collect();
                self.forget(form);
                [test.clone()].into_iter().chain(branches).collect()
            }
            ("loop", [name, items, body]) => {
                let least = match parts(items) {
                    ("from-to", [first, _]) => self.of(first).and_then(|own| own.value()),
                    _ => self.of(items).and_then(|own| own.items()?.into_iter().min()),
                };
                self.forget(form);
                let mut inner = self.clone();
                inner.values.insert(name.to_string(), Ordinary::number(name.clone(), least));
                vec![name.clone(), items.clone(), deeper(|| inner.statement(body))]
            }
            _ => {
                self.learn(form);
                return form.clone();
            }
        };
        list(form.children()[..1].iter().cloned().chain(operands), form.span)
    }

    /// The whole program in ordinary Scheme, and the same as one roll, if it only sets variables once and names outputs.
    pub fn program(mut self, statements: &[Syntax]) -> Option<(Vec<Syntax>, Vec<Syntax>)> {
        let (mut definitions, mut outputs, mut rolls, mut set) =
            (Vec::new(), Vec::new(), Vec::new(), HashSet::default());
        for statement in statements {
            let (span, (kind, [name, value])) = (statement.span, parts(statement)) else {
                return None;
            };
            if kind == "ask" {
                let code = self.of(value)?.rolled(value.span)?;
                let unnamed = matches!(name.kind, Kind::Bool(_))
                    .then(|| format!("output {}", outputs.len() + 1));
                let name = Syntax::string(unnamed.as_deref().or(text(name))?);
                let of_host = variables(&code)
                    .into_iter()
                    .filter(|own| !(self.is_own)(own.name().unwrap_or_default()));
                outputs.push(holding(
                    of_host.collect(),
                    list([Syntax::builtin("output"), name, code.clone()], span),
                ));
                rolls.push(code);
                continue;
            }
            let number = self.of(value).filter(|own| own.is_number() && kind == "set!");
            definitions.extend(
                number.map(|own| list([Syntax::builtin("define"), name.clone(), own.sum], span)),
            );
            if !self.learn(statement) || (kind == "set!" && !set.insert(name.name()?)) {
                return None;
            }
        }
        let roll = if rolls.len() > 1 {
            list([Syntax::builtin("list")].into_iter().chain(rolls), Span::NONE)
        } else {
            rolls.pop()?
        };
        Some(([&definitions[..], &outputs].concat(), [definitions, vec![roll]].concat()))
    }
}

fn is_rolled(code: &Syntax) -> bool {
    code.walk().any(|own| own.name().is_some_and(|name| name.starts_with("roll")))
}
