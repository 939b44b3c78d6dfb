//! AnyDice as Scheme, built as the grammar reads it.
//!
//! Each variable is a global, which a function saves and puts back: that is AnyDice's
//! dynamic scope. Inside a function, a statement that may give the result is `#f` if it does not.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::ordinary::Context;
use crate::base::error::{Error, ErrorKind, Remedy, Result, Span};
use crate::base::limits::{FILE_DEPTH, too_deep};
use crate::base::text::{excerpt, nearest};
use crate::number::Number;
use crate::scheme::syntax::{Kind, Syntax};

/// The functions that `stdlib/anydice.scm` has.
const BUILT_IN: [&str; 16] = [
    "[absolute ?]",
    "[? contains ?]",
    "[count ? in ?]",
    "[explode ?]",
    "[highest ? of ?]",
    "[lowest ? of ?]",
    "[middle ? of ?]",
    "[highest of ? and ?]",
    "[lowest of ? and ?]",
    "[highest ? of ? and ?]",
    "[lowest ? of ? and ?]",
    "[highest ? of ? and ? and ?]",
    "[lowest ? of ? and ? and ?]",
    "[maximum of ?]",
    "[reverse ?]",
    "[sort ?]",
];

const SETTINGS: [&str; 3] = ["position order", "maximum function depth", "explode depth"];

/// A piece of a function's name.
pub(crate) enum Part<'a, T> {
    Word(&'a str),
    Slot(T),
}

pub(crate) struct Statement {
    form: Syntax,
    may_give_result: bool,
    /// The function that it defines.
    defines: Option<String>,
}

#[derive(Default)]
struct Function {
    definitions: usize,
    first_call: Option<Span>,
}

#[derive(Default)]
pub(crate) struct Lowering<'a> {
    variables: BTreeSet<&'a str>,
    /// The variables that are read, in order.
    read: Vec<&'a str>,
    /// The variables that the function being read sets, if one is.
    locals: Option<BTreeSet<&'a str>>,
    functions: BTreeMap<String, Function>,
    /// The first fault found, which is reported once parsing ends.
    pub(super) fault: Option<Error>,
}

fn symbol(name: &str, span: Span) -> Syntax {
    Syntax { span, ..Syntax::symbol(if name == "_" { "_." } else { name }) }
}

/// Hints are for the first few faults, and come from the first thousand short names, since each takes a search.
fn with_nearest<'a>(
    error: Error,
    index: usize,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Error {
    let known = known.take(1000).filter(|own| own.len() < 80).map(str::to_owned);
    let hint =
        (index < 10 && (3..64).contains(&name.len())).then(|| nearest(name, known)).flatten();
    hint.into_iter().fold(error, Error::with_hint)
}

fn no() -> Syntax {
    Kind::Bool(false).into()
}

fn name_of<T>(parts: Vec<Part<'_, T>>) -> (String, Vec<T>) {
    let mut slots = Vec::new();
    let word = |part| match part {
        Part::Word(word) => word,
        Part::Slot(slot) => {
            slots.push(slot);
            "?"
        }
    };
    let words: Vec<&str> = parts.into_iter().map(word).collect();
    (format!("[{}]", words.join(" ")), slots)
}

impl<'a> Lowering<'a> {
    fn refuse(&mut self, error: Error) {
        self.fault.get_or_insert(error);
    }

    fn list(&mut self, items: impl IntoIterator<Item = Syntax>, span: Span) -> Syntax {
        let list = Syntax::list(items, span);
        // The forms that go around a program need some room too.
        if usize::from(list.depth) + 10 > FILE_DEPTH {
            self.refuse(too_deep(FILE_DEPTH).at(span));
            return no();
        }
        list
    }

    pub fn call(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Syntax>,
        range: Range<usize>,
    ) -> Syntax {
        let span = Span::from(range);
        self.list([symbol(name, span)].into_iter().chain(arguments), span)
    }

    pub fn sequence(&mut self, mut items: Vec<Syntax>, range: Range<usize>) -> Syntax {
        let is_list = |item: &Syntax| matches!(item.head(), Some("from-to" | "repeated"));
        match &items[..] {
            [only] if is_list(only) => Syntax { span: range.into(), ..items.remove(0) },
            _ if items.iter().all(|item| item.number().is_some()) => {
                let list = self.list(items, range.clone().into());
                self.call("quote", [list], range)
            }
            _ => self.call("sequence", items, range),
        }
    }

    pub fn number(&mut self, digits: &str, range: Range<usize>) -> Syntax {
        let n = Number::parse(digits, 10).unwrap_or_else(|error| {
            self.refuse(error.at(range.clone().into()));
            None
        });
        Syntax::new(Kind::Number(n.unwrap_or(Number::Int(0))), range.into())
    }

    pub fn variable(&mut self, name: &'a str, range: Range<usize>) -> Syntax {
        self.read.push(name);
        symbol(name, range.into())
    }

    /// A string, with the value of each `[VARIABLE]` in it.
    pub fn text(&mut self, mut text: &str, range: Range<usize>) -> Syntax {
        let (mut pieces, mut literal) = (Vec::new(), String::new());
        while let Some((before, after)) = text.split_once('[') {
            literal.push_str(before);
            let name = &after[..after
                .find(|c: char| !c.is_ascii_uppercase() && c != '_')
                .unwrap_or(after.len())];
            text = after;
            // Brackets around anything but a variable that has been set are just text.
            match after[name.len()..].strip_prefix(']').filter(|_| self.variables.contains(name)) {
                Some(rest) => {
                    pieces.extend([
                        Syntax::string(&std::mem::take(&mut literal)),
                        symbol(name, range.clone().into()),
                    ]);
                    text = rest;
                }
                None => literal.push('['),
            }
        }
        pieces.push(Syntax::string(&(literal + text)));
        if pieces.len() == 1 { pieces.remove(0) } else { self.call("text", pieces, range) }
    }

    pub fn invoke(&mut self, parts: Vec<Part<'a, Syntax>>, range: Range<usize>) -> Syntax {
        let (name, arguments) = name_of(parts);
        let call = self.call(&name, arguments, range.clone());
        self.functions.entry(name).or_default().first_call.get_or_insert(range.into());
        call
    }

    fn statement(
        &mut self,
        name: &str,
        parts: impl IntoIterator<Item = Syntax>,
        range: Range<usize>,
    ) -> Statement {
        Statement { form: self.call(name, parts, range), may_give_result: false, defines: None }
    }

    /// A value that is passed on as it is, and so would not be checked by any operator.
    fn checked(&mut self, value: Syntax) -> Syntax {
        let range = value.span.range();
        if value.name().is_some() { self.call("known", [value], range) } else { value }
    }

    fn outside_functions(&mut self, what: &str, range: &Range<usize>) {
        if self.locals.is_some() {
            self.refuse(Error::syntax(
                format!("`{what}` cannot be inside a function"),
                range.start..range.start + what.len(),
            ));
        }
    }

    fn sets(&mut self, name: &'a str, range: &Range<usize>) -> Syntax {
        self.variables.insert(name);
        self.locals.iter_mut().for_each(|locals| locals.extend([name]));
        symbol(name, range.clone().into())
    }

    pub fn assign(&mut self, name: &'a str, value: Syntax, range: Range<usize>) -> Statement {
        let parts = [self.sets(name, &range), self.checked(value)];
        self.statement("set!", parts, range)
    }

    /// Notes a loop's variable before its body is read.
    pub fn declare(&mut self, name: &'a str) -> &'a str {
        self.variables.insert(name);
        name
    }

    pub fn output(
        &mut self,
        value: Syntax,
        name: Option<Syntax>,
        range: Range<usize>,
    ) -> Statement {
        self.outside_functions("output", &range);
        self.statement("ask", [name.unwrap_or_else(no), value], range)
    }

    pub fn set(&mut self, name: &str, value: Syntax, range: Range<usize>) -> Statement {
        self.outside_functions("set", &range);
        if !SETTINGS.contains(&name) {
            let error =
                Error::syntax(format!("there is no setting \"{}\"", excerpt(name)), range.clone());
            self.refuse(
                error.with_hint(format!("the settings are \"{}\"", SETTINGS.join("\", \""))),
            );
        }
        self.statement("configure", [Syntax::string(name), value], range)
    }

    pub fn result(&mut self, value: Syntax, range: Range<usize>) -> Statement {
        if self.locals.is_none() {
            self.refuse(
                Error::syntax("`result` belongs inside a function", range)
                    .with_hint("to show a value, write `output`"),
            );
        }
        Statement { form: self.checked(value), may_give_result: true, defines: None }
    }

    /// Statements in order. If they are to `give_result`, as the first result that any gives, or `#f`.
    fn block(
        &mut self,
        statements: Vec<Statement>,
        give_result: bool,
        range: Range<usize>,
    ) -> Syntax {
        let (mut tries, mut run) = (Vec::new(), Vec::new());
        let mut sequence = |this: &mut Self, mut forms: Vec<Syntax>| {
            tries.push(if forms.len() == 1 {
                forms.remove(0)
            } else {
                this.call("begin", forms, range.clone())
            });
        };
        let ends_open = statements.last().is_none_or(|last| !last.may_give_result);
        for Statement { form, may_give_result, .. } in statements {
            run.push(form);
            if may_give_result {
                sequence(self, std::mem::take(&mut run));
            }
        }
        if ends_open {
            run.extend((give_result || run.is_empty()).then(no));
            sequence(self, run);
        }
        if tries.len() == 1 { tries.remove(0) } else { self.call("or", tries, range) }
    }

    pub fn condition(
        &mut self,
        test: Syntax,
        yes: Vec<Statement>,
        otherwise: Option<Vec<Statement>>,
        range: Range<usize>,
    ) -> Statement {
        let may_give_result =
            yes.iter().chain(otherwise.iter().flatten()).any(|own| own.may_give_result);
        let mut parts = vec![
            self.call("holds?", [test], range.clone()),
            self.block(yes, may_give_result, range.clone()),
        ];
        if otherwise.is_some() || may_give_result {
            parts.push(self.block(otherwise.unwrap_or_default(), may_give_result, range.clone()));
        }
        Statement { may_give_result, ..self.statement("if", parts, range) }
    }

    pub fn repeat(
        &mut self,
        name: &'a str,
        items: Syntax,
        body: Vec<Statement>,
        range: Range<usize>,
    ) -> Statement {
        let (may_give_result, head) = (
            body.iter().any(|own| own.may_give_result),
            range.start..items.span.range().end.min(range.end),
        );
        let parts = [self.sets(name, &range), items, self.block(body, may_give_result, range)];
        Statement {
            may_give_result,
            ..self.statement(if may_give_result { "search" } else { "loop" }, parts, head)
        }
    }

    /// Starts on the body of a function.
    pub fn enter(&mut self, range: Range<usize>) {
        self.outside_functions("function", &range);
        self.locals = Some(BTreeSet::new());
    }

    pub fn function(
        &mut self,
        parts: Vec<Part<'a, (&'a str, Option<&'a str>)>>,
        body: Vec<Statement>,
        range: Range<usize>,
    ) -> Statement {
        let ((name, slots), mut locals) = (name_of(parts), self.locals.take().unwrap_or_default());
        let (span, mut parameters) = (Span::from(range.clone()), Vec::new());
        for (parameter, kind) in slots {
            let kind = match kind {
                Some("n") => "number",
                Some("s") => "sequence",
                Some("d") => "dice",
                Some("?") | None => "anything",
                Some(other) => {
                    let error = Error::syntax(
                        format!("`{}` is no type for `{parameter}`", excerpt(other)),
                        range.clone(),
                    );
                    self.refuse(
                        error.with_hint("the types are n (number), s (sequence) and d (dice)"),
                    );
                    "anything"
                }
            };
            locals.remove(parameter);
            parameters.push(Syntax::list([self.sets(parameter, &range), symbol(kind, span)], span));
        }
        let locals = Syntax::list(locals.into_iter().map(|local| symbol(local, span)), span);
        let parts = [Syntax::list(parameters, span), locals, self.block(body, true, range.clone())];
        let parts = [symbol(&name, span), self.call("function", parts, range.clone())];
        self.functions.entry(name.clone()).or_default().definitions += 1;
        Statement { defines: Some(name), ..self.statement("set!", parts, range) }
    }

    /// The calls of functions that are neither built in nor defined anywhere.
    pub(super) fn missing(&self) -> Vec<Error> {
        let missing = self
            .functions
            .iter()
            .filter(|(name, function)| function.definitions == 0 && !BUILT_IN.contains(&&***name));
        let defined = self.functions.iter().filter(|(_, function)| function.definitions > 0);
        let known = defined.map(|(name, _)| &**name).chain(BUILT_IN);
        let error = |(index, (name, function)): (usize, (&String, &Function))| {
            let message = format!("there is no function {}", excerpt(name));
            let error = Error::new(ErrorKind::Unbound, message).at(function.first_call?);
            Some(with_nearest(error, index, name, known.clone()))
        };
        missing.enumerate().filter_map(error).collect()
    }

    /// The variables that are read and never set, in order, each with the error for the host not giving it.
    pub(super) fn unset(&self) -> Vec<(String, Error)> {
        let mut seen = BTreeSet::new();
        let unset =
            self.read.iter().filter(|name| !self.variables.contains(*name) && seen.insert(**name));
        let error = |(index, &name): (usize, &&str)| {
            let error = Error::unbound(name).with_remedy(Remedy::Variable(name.to_owned()));
            (name.to_owned(), with_nearest(error, index, name, self.variables.iter().copied()))
        };
        unset.enumerate().map(error).collect()
    }

    /// The forms of a whole program, and those of the same as one roll.
    pub(super) fn program(
        mut self,
        mut statements: Vec<Statement>,
    ) -> Result<(Vec<Syntax>, Vec<Syntax>)> {
        self.fault.take().map_or(Ok(()), Err)?;
        let is_own = |name: &str| {
            self.variables.contains(name.strip_suffix('.').unwrap_or(name))
                || self.functions.get(name).is_some_and(|own| own.definitions > 0)
        };
        let mut context = Context {
            values: Default::default(),
            explode_depth: Some(2),
            is_highest_first: Some(true),
            is_own: &is_own,
        };
        let written: Vec<_> = statements.iter().map(|own| own.form.clone()).collect();
        if let Some(ordinary) = context.clone().program(&written) {
            return Ok(ordinary);
        }
        let mut forms = context.statements(&written).into_iter();
        statements.retain_mut(|own| forms.next().flatten().map(|form| own.form = form).is_some());
        let used: BTreeSet<&str> =
            statements.iter().flat_map(|own| own.form.walk()).filter_map(Syntax::name).collect();
        self.functions.retain(|name, _| used.contains(&**name));
        let form = |parts: &[Syntax]| Syntax::list(parts.iter().cloned(), Span::NONE);
        let word = |name: &str| symbol(name, Span::NONE);
        let mut body = Vec::new();
        for Statement { form: own, defines, .. } in statements {
            // A function that is defined once, and in no block, needs no place kept for it.
            let is_plain = |name: &String| {
                !BUILT_IN.contains(&&**name) && self.functions[name].definitions == 1
            };
            body.push(match defines.filter(is_plain) {
                Some(name) => {
                    self.functions.remove(&name);
                    Syntax::list(
                        [word("define")].into_iter().chain(own.children().iter().skip(1).cloned()),
                        own.span,
                    )
                }
                None => own,
            });
        }
        let mut forms = vec![
            form(&[word("import"), form(&[word("lambdice"), word("anydice")])]),
            form(&[word("start-program")]),
        ];
        forms.extend(self.variables.iter().map(|name| form(&[word("define"), word(name), no()])));
        let built_in = |name: &String| {
            form(&[word("define"), word(name), form(&[word("built-in"), Syntax::string(name)])])
        };
        forms.extend(self.functions.keys().map(built_in).chain(body));
        let ending = |last| [&forms[..], &[form(&[word(last)])]].concat();
        Ok((ending("declare-outputs"), ending("draw-outputs")))
    }
}
