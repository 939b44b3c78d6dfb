//! Text to a tree with the host's variables in it: spliced, parsed, and each named roll opened.
//!
//! Every span of the tree is in the text as given. What came from a variable has the span of its mention.

use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::ast::{Ast, Id, Item, Kind, Table};
use super::dialect::ReadOptions;
use super::dialects::rules;
use super::game_commands::Scripts;
use super::lex::Atom;
use super::names::{Lookup, inside};
use super::parse::{check_size, parse};
use super::query::{Query, decode};
use super::splice::{Part, References, Role, splice};
use super::{lower, warnings};
use crate::base::error::{Error, Result, Span};
use crate::base::limits::deeper;
use crate::number::Number;

/// An item is shown for each die that picks it, so its size multiplies.
const ITEM_BYTES: usize = 500;

/// A variable that holds text, and where a roll uses it.
#[derive(Clone, Debug)]
pub(crate) struct Mention {
    pub span: Span,
    pub name: Arc<str>,
    pub text: Arc<str>,
}

/// A tree, and what else reading found.
#[derive(Clone, Debug)]
pub(crate) struct Read {
    pub ast: Ast,
    pub warnings: Vec<Error>,
    pub queries: Vec<Query>,
    pub mentions: Vec<Mention>,
}

impl From<Ast> for Read {
    fn from(ast: Ast) -> Read {
        Read { ast, warnings: Vec::new(), queries: Vec::new(), mentions: Vec::new() }
    }
}

pub(crate) struct Reader<'a> {
    pub options: ReadOptions,
    pub lookup: Lookup<'a>,
    scripts: Option<&'a dyn Scripts>,
    /// Whether the error on its way out has been said to be in a variable. Only the innermost is named.
    blamed: bool,
    /// Whether each query's default is one term, because its answer is not known until the roll is made.
    pub whole_defaults: bool,
    /// Whether the tree will be lowered before anything is rolled, which finds the same faults as checking it.
    pub is_lowered_next: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        options: ReadOptions,
        lookup: Lookup<'a>,
        scripts: Option<&'a dyn Scripts>,
    ) -> Reader<'a> {
        let (blamed, whole_defaults, is_lowered_next) = Default::default();
        Reader { options, lookup, scripts, blamed, whole_defaults, is_lowered_next }
    }

    /// Parses a text with the commands of the scripts. A name that has a meaning comes before those.
    fn parse(&mut self, text: &str, options: ReadOptions, atoms: &[Atom]) -> Result<Ast> {
        let Some((scripts, commands)) = self.scripts.and_then(|own| Some((own, own.commands()?)))
        else {
            return parse(text, options, atoms, None);
        };
        let (lookup, rules) = (RefCell::new(&mut self.lookup), rules(options.dialect, false));
        let is_taken = |name: &str, called: bool| match called {
            _ if scripts.defines(name, called) => true,
            true => rules.is_some_and(|rules| !rules.meaning.is_users(name)),
            false => lookup.borrow_mut().is_bound(name),
        };
        parse(text, options, atoms, Some((commands, &is_taken)))
    }

    /// Whether a text is a roll that has a game's command in it.
    pub fn has_command(&mut self, text: &str) -> bool {
        self.scripts.is_some_and(|scripts| scripts.commands().is_some())
            && self.parse(text, self.options, &[]).is_ok_and(|ast| ast.has_command())
    }

    /// The tree of a roll that needs nothing spliced in, if the text is one and is right.
    pub(super) fn quickly(&mut self, text: &str) -> Option<Ast> {
        let (options, names) = (self.options, self.lookup.names);
        let rules = rules(options.dialect, options.markers)?;
        let marks = rules.references.as_ref().map_or(0, |references| references.count(text));
        if check_size(text).is_err()
            || (options.markers && !rules.name_marks.is_empty())
            || (marks > 0 && text.contains('&'))
        {
            return None;
        }
        let ast = self.parse(text, options, &[]).ok()?;
        let Some(references) = &rules.references else { return Some(ast) };
        let mut is_spelt_right = |name: &str| {
            !references.any_case || names.knows(name) || self.lookup.other_case(name).is_none()
        };
        let (mut marked, mut prompts) = (0, SmallVec::<[&str; 4]>::new());
        for node in &ast.nodes {
            match &node.kind {
                Kind::Table(..) => return None,
                Kind::Variable(name)
                    if text[node.span.range()].starts_with('@') && is_spelt_right(name) =>
                {
                    marked += 1
                }
                // The mentions of one prompt share a default, which takes the splicer.
                Kind::Query(prompt, _)
                    if prompts.len() < prompts.inline_size() && !prompts.contains(&&**prompt) =>
                {
                    prompts.push(prompt);
                    marked += text[node.span.range()].matches('?').count();
                }
                _ => {}
            }
        }
        drop(prompts);
        (marked == marks).then_some(ast)
    }

    fn references(&self) -> Option<&'static References> {
        rules(self.options.dialect, self.options.markers)?.references.as_ref()
    }

    /// Reads a roll.
    pub fn read(&mut self, text: &str) -> Result<Read> {
        check_size(text)?;
        if !self.lookup.names.has_texts()
            && !text.bytes().any(|byte| byte == b'?')
            && let Some(ast) = self.quickly(text)
        {
            self.lookup.spend(text.len())?;
            if !self.is_lowered_next {
                lower::check(&ast)?;
            }
            return Ok(Read { warnings: warnings::of(&ast, text), ..ast.into() });
        }
        let Some(references) = self.references().filter(|references| references.count(text) > 0)
        else {
            self.lookup.spend(text.len())?;
            return self.read_spliced(text, &[]);
        };
        let spliced = splice(text, references, &mut self.lookup, false)?;
        let parts: Vec<_> = spliced.parts(0..spliced.text.len()).collect();
        let mut read =
            self.read_spliced(&spliced.text, &parts).map_err(|error| spliced.locate(error))?;
        read.ast.place(|span| spliced.given(span));
        if read.ast.comment_span != Span::NONE {
            read.ast.comment_span = spliced.given(read.ast.comment_span);
        }
        read.warnings = read.warnings.into_iter().map(|warning| spliced.locate(warning)).collect();
        if read.warnings.is_empty() && read.ast.comment_span != Span::NONE {
            read.warnings.extend(warnings::swallowed(&spliced, read.ast.comment_span, text));
        }
        read.warnings.extend(warnings::assumed(&spliced));
        read.mentions.iter_mut().for_each(|mention| mention.span = spliced.given(mention.span));
        let mention = |(span, part): (Span, &Part)| Mention {
            span,
            name: part.name.clone(),
            text: part.text.clone(),
        };
        read.mentions.extend(spliced.mentions().map(mention));
        read.queries.splice(0..0, spliced.queries);
        Ok(read)
    }

    /// Reads a roll of a message, which may have had its variables put in, and may have a label after it.
    pub fn read_in_message(
        &mut self,
        text: &str,
        parts: Option<&[(Span, &Part)]>,
        label: Option<&str>,
    ) -> Result<Read> {
        let read = match parts {
            Some(parts) => self.read_spliced(text, parts),
            None => self.read(text),
        };
        let mut read = read.map_err(warnings::within_message)?;
        read.warnings = read.warnings.into_iter().map(warnings::within_message).collect();
        label.into_iter().try_for_each(|label| read.ast.label(label)).map(|()| read)
    }

    /// Reads a roll whose variables have been put in, at the places of `parts`.
    pub fn read_spliced(&mut self, text: &str, parts: &[(Span, &Part)]) -> Result<Read> {
        // A fault inside a variable must be found here, to be said to be in that variable.
        let is_lowered_next = std::mem::take(&mut self.is_lowered_next) && parts.is_empty();
        let terms = self.terms(text, parts)?;
        let atoms: Vec<_> =
            terms.iter().map(|term| Atom { span: term.span, is_dice: false }).collect();
        let ast = self
            .parse(text, self.options, &atoms)
            .map_err(|error| warnings::explain_failure(error, text, parts))?;
        let mut read = Read { warnings: warnings::of(&ast, text), ..ast.into() };
        let (ids, mut terms) = (read.ast.ids(), terms.into_iter().map(Some).collect::<Vec<_>>());
        for id in ids.clone() {
            let span = read.ast[id].span;
            match &read.ast[id].kind {
                Kind::Number(_) => {
                    let at = atoms.binary_search_by_key(&(span.start, span.end), |atom| {
                        (atom.span.start, atom.span.end)
                    });
                    if let Some(term) = at.ok().and_then(|at| terms[at].take()) {
                        self.restore(&mut read.ast, id, term)?;
                    }
                }
                Kind::Variable(name) => {
                    self.open(name.clone(), &mut read, id).map_err(|error| error.at(span))?
                }
                Kind::Table(count, table) => {
                    let (count, table) =
                        (*count, self.table(&table.name).map_err(|error| error.at(span))?);
                    let is_loaded =
                        table.items.is_empty() && self.scripts.is_some_and(Scripts::has_tables);
                    read.ast[id].kind = match is_loaded {
                        true => call_of_table(&mut read.ast, count, table.name, span)?,
                        false => Kind::Table(count, Arc::new(table)),
                    };
                }
                _ => {}
            }
        }
        if read.ast.ids() != ids {
            read.ast.settle()?;
        }
        if !is_lowered_next || read.ast.ids() != ids {
            lower::check(&read.ast)?;
        }
        Ok(read)
    }

    /// The parts that stay variables if they turn out to be whole terms.
    fn terms<'p>(&mut self, text: &str, parts: &[(Span, &'p Part)]) -> Result<Vec<Term<'p>>> {
        let mut terms = Vec::new();
        let modified = |pair: &[u8]| {
            b")}".contains(&pair[0])
                && (pair[1].is_ascii_alphabetic() || b"<>=!".contains(&pair[1]))
        };
        let last_group = text.as_bytes().windows(2).rposition(modified);
        for &(span, part) in parts {
            let default = match &part.role {
                Role::Number | Role::Query { default: None } => None,
                Role::Query { default: Some(default) } => {
                    let in_group = last_group.is_some_and(|at| at >= span.end as usize);
                    let ast = self.default(default)?.filter(|ast| {
                        self.whole_defaults || stands_alone(ast, text, span, in_group)
                    });
                    let number = || Number::parse_decimal(part.text.trim_start_matches('-'));
                    if ast.is_none() && !matches!(number(), Ok(Some(_))) {
                        continue;
                    }
                    ast
                }
                _ => continue,
            };
            terms.push(Term { span, part, default });
        }
        Ok(terms)
    }

    /// The tree of a query's default, if that is a roll by itself.
    fn default(&mut self, default: &str) -> Result<Option<Ast>> {
        let text = decode(default);
        self.lookup.spend(text.len())?;
        let ast = self.parse(&text, ReadOptions { comments: false, ..self.options }, &[]).ok();
        let needs_reading = |kind: &Kind| match kind {
            Kind::Variable(name) => self.lookup.names.text(name).is_some(),
            kind => matches!(kind, Kind::Query(..) | Kind::Table(..)),
        };
        Ok(ast.filter(|ast| {
            ast.comment_span == Span::NONE
                && lower::check(ast).is_ok()
                && !ast.nodes.iter().any(|node| needs_reading(&node.kind))
        }))
    }

    /// Makes a number node the variable or the query that it came from.
    fn restore(&mut self, ast: &mut Ast, id: Id, term: Term<'_>) -> Result<()> {
        let Term { span, part, default } = term;
        ast[id].kind = match (&part.role, default) {
            (Role::Number, _) => Kind::Variable(part.name.clone()),
            (_, Some(default)) => Kind::Query(part.name.clone(), Some(ast.graft(default, span)?)),
            (Role::Query { default: None }, None) => Kind::Query(part.name.clone(), None),
            // Without its answer, this one's default would be spliced in, so the tree depends on that.
            _ => {
                if self.lookup.names.value(&part.name).is_some() {
                    ast[id].kind = Kind::Query(part.name.clone(), None);
                }
                return Ok(());
            }
        };
        self.lookup.release(&part.name);
        Ok(())
    }

    /// Puts the roll that a variable holds in its place, if it holds one.
    fn open(&mut self, mut name: Arc<str>, read: &mut Read, id: Id) -> Result<()> {
        if let Some(bare) = name.strip_prefix(read.ast.rules().name_marks)
            && !self.lookup.is_bound(&name)
        {
            name = bare.into();
            read.ast[id].kind = Kind::Variable(name.clone());
        }
        let has_text = self.lookup.names.has_texts();
        let Some(text) = has_text.then(|| self.lookup.text(&name)).flatten() else { return Ok(()) };
        let span = read.ast[id].span;
        self.lookup.enter(&name).inspect_err(|_| self.blamed = true)?;
        let inner = deeper(|| self.read(&text)).map_err(|error| {
            let is_blamed =
                std::mem::replace(&mut self.blamed, true) || !error.kind().is_catchable();
            if is_blamed { error } else { inside(error, &name, &text) }.moved(span)
        })?;
        self.lookup.leave();
        let warning = inner.warnings.into_iter().next();
        read.warnings.extend(warning.map(|warning| inside(warning, &name, &text).moved(span)));
        read.queries.extend(inner.queries);
        read.ast.audience = read.ast.audience.or(inner.ast.audience);
        read.ast[id].kind = Kind::Named(name.clone(), read.ast.graft(inner.ast, span)?);
        read.mentions.push(Mention { span, name, text });
        Ok(())
    }

    /// A table from the variable of its name: items between bars or on lines, each with any weight after a comma.
    fn table(&mut self, name: &Arc<str>) -> Result<Table> {
        let text = self
            .lookup
            .text(name)
            .or_else(|| self.lookup.value(name).map(|value| value.text.into()));
        let text = text
            .or_else(|| self.lookup.other_case(name).and_then(|other| self.lookup.text(other)))
            .unwrap_or_default();
        self.lookup.spend(text.len())?;
        let item = |row: &str| {
            let weighted = row
                .rsplit_once(',')
                .and_then(|(text, weight)| Some((text.trim(), weight.trim().parse().ok()?)));
            let (text, weight) = weighted.unwrap_or((row, 1));
            let digits = text.trim_start_matches(['-', '+']);
            let is_decimal = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
            let value = is_decimal
                .then(|| Number::parse(&format!("#e{text}"), 10).ok().flatten())
                .flatten();
            Item { text: decode(text).into(), weight, value }
        };
        let rows = text.split(['|', '\n', '\r']).map(str::trim).filter(|row| !row.is_empty());
        if rows.clone().any(|row| row.len() > ITEM_BYTES) {
            return Err(Error::limit(format!(
                "over the limit of {ITEM_BYTES} bytes for an item of a table"
            )));
        }
        Ok(Table { name: name.clone(), items: rows.map(item).collect() })
    }
}

/// The call that `2t[name]` stands for where no variable has that name. As in Roll20, rows that are numbers add up.
fn call_of_table(ast: &mut Ast, count: Id, name: Arc<str>, span: Span) -> Result<Kind> {
    let mut arguments = vec![ast.add(Kind::Text(name), span)?];
    if ast.literal(count) != Some(1) {
        let yes = ast.add(Kind::Truth(true), span)?;
        arguments.push(ast.add(Kind::Option("times".into(), count), span)?);
        arguments.push(ast.add(Kind::Option("sum".into(), yes), span)?);
    }
    Ok(Kind::Call("table".into(), arguments))
}

struct Term<'a> {
    span: Span,
    part: &'a Part,
    default: Option<Ast>,
}

/// Whether a roll means the same at this place in a text with brackets around it or without.
fn stands_alone(ast: &Ast, text: &str, span: Span, in_group: bool) -> bool {
    if matches!(ast[ast.signs(ast.root).0].kind, Kind::Number(_)) {
        return true;
    }
    let (before, after) =
        (text[..span.start as usize].trim_end(), text[span.end as usize..].trim_start());
    let (opens, closes) = match ast[ast.root].kind {
        Kind::Binary(..) | Kind::Signed(..) => ("+([{,", "+-)]},#"),
        _ => ("+-*/%([{,", "+-*/%)]},#["),
    };
    !in_group
        && before
            .chars()
            .next_back()
            .is_none_or(|c| opens.contains(c) || before.starts_with('/') && !before.contains(' '))
        && after.chars().next().is_none_or(|c| closes.contains(c))
}
