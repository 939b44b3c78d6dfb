//! `syntax-rules`: patterns, templates, and the renaming that makes them hygienic.
//!
//! Each use of a macro gives every name in its template a fresh alias that
//! remembers where the macro was defined. What the template adds takes the span
//! of the use, so errors point at text that the user wrote.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::signature::{Callee, Signature};
use super::syntax::{Alias, Ident, Kind, Place, Syntax};
use crate::base::error::{Error, Result, Span};
use crate::base::limits::{EXPANSION_DEPTH, FILE_DEPTH, deeper, too_deep};
use crate::base::sorting::Arrange;

/// What a macro needs from the expander.
pub(crate) trait Context {
    /// Pays for visiting or making this many nodes.
    fn spend(&mut self, nodes: usize) -> Result<()>;
    /// Whether a name in the use means what a literal meant where the macro was defined.
    fn same(&mut self, used: &Ident, literal: &Ident, place: Place) -> bool;
}

pub(crate) struct Macro {
    rules: Vec<Rule>,
    place: Place,
    pub bytes: usize,
    /// The operands of its first rule, and the string that may come before its rules.
    pub signature: Signature,
}

struct Rule {
    /// The pattern as written, for a use that matches none.
    written: Syntax,
    pattern: Pattern,
    template: Template,
    variables: usize,
    introduced: Vec<Ident>,
}

enum Pattern {
    Any,
    Variable(usize),
    Literal(Ident),
    Datum(Syntax),
    Sequence {
        vector: bool,
        items: Vec<Pattern>,
        /// Which item an ellipsis follows, and the variables within it.
        repeat: Option<(usize, Range<usize>)>,
        tail: Option<Box<Pattern>>,
    },
}

enum Template {
    Variable(usize),
    Introduced(usize),
    Datum(Syntax),
    /// An item before an ellipsis, and the variables that it steps through.
    Repeat(Box<Template>, Vec<usize>),
    Sequence {
        vector: bool,
        items: Vec<Template>,
        tail: Option<Box<Template>>,
    },
}

#[derive(Clone)]
enum Match {
    One(Syntax),
    Many(Arc<[Match]>),
}

/// The items of a list or vector, whether it is a vector, and an improper tail.
fn sequence(form: &Syntax) -> Option<(&[Syntax], bool, Option<&Syntax>)> {
    match &form.kind {
        Kind::Vector(items) => Some((items, true, None)),
        Kind::List(_) | Kind::Dotted(_) => {
            Some((form.items_and_tail().0, false, form.items_and_tail().1))
        }
        _ => None,
    }
}

struct Parser<'a> {
    context: &'a mut dyn Context,
    ellipsis: Option<&'a Ident>,
    literals: &'a HashSet<&'a Ident>,
    /// Each pattern variable's number, and how many ellipses it is under.
    variables: HashMap<Ident, (usize, usize)>,
    introduced: Vec<Ident>,
    numbers: HashMap<Ident, usize>,
    /// For each ellipsis that is open in the template, the variables that it steps through.
    open: Vec<Vec<usize>>,
    nodes: usize,
}

impl Parser<'_> {
    fn is_ellipsis(&self, form: &Syntax) -> bool {
        form.ident().is_some_and(|ident| {
            !self.literals.contains(ident)
                && self.ellipsis.map_or(ident.name() == "...", |own| own == ident)
        })
    }

    fn pattern(&mut self, form: &Syntax, depth: usize) -> Result<Pattern> {
        self.context.spend(1)?;
        self.nodes += 1;
        match (form.ident(), sequence(form)) {
            _ if self.is_ellipsis(form) => Err(Error::syntax(
                "an ellipsis must follow a pattern, once in each list",
                form.span,
            )),
            (Some(ident), _) if self.literals.contains(ident) => {
                Ok(Pattern::Literal(ident.clone()))
            }
            (Some(ident), _) if ident.name() == "_" => Ok(Pattern::Any),
            (Some(ident), _) => {
                let number = self.variables.len();
                match self.variables.insert(ident.clone(), (number, depth)) {
                    Some(_) => {
                        Err(Error::syntax(format!("`{form}` is in this pattern twice"), form.span))
                    }
                    None => Ok(Pattern::Variable(number)),
                }
            }
            (_, Some((forms, vector, tail))) => {
                deeper(|| self.patterns(forms, vector, tail, depth))
            }
            _ => Ok(Pattern::Datum(form.clone())),
        }
    }

    fn patterns(
        &mut self,
        forms: &[Syntax],
        vector: bool,
        tail: Option<&Syntax>,
        depth: usize,
    ) -> Result<Pattern> {
        let (mut items, mut repeat, mut forms) = (Vec::new(), None, forms.iter().peekable());
        while let Some(form) = forms.next() {
            let repeats =
                repeat.is_none() && forms.next_if(|next| self.is_ellipsis(next)).is_some();
            let first = self.variables.len();
            items.push(self.pattern(form, depth + usize::from(repeats))?);
            if repeats {
                repeat = Some((items.len() - 1, first..self.variables.len()));
            }
        }
        let tail = tail.map(|tail| self.pattern(tail, depth).map(Box::new)).transpose()?;
        Ok(Pattern::Sequence { vector, items, repeat, tail })
    }

    fn template(&mut self, form: &Syntax, escaped: bool) -> Result<Template> {
        self.context.spend(1 + self.open.len())?;
        self.nodes += 1;
        if let Some(ident) = form.ident() {
            return self.name(ident, form, escaped);
        }
        let Some((forms, vector, tail)) = sequence(form) else {
            return Ok(Template::Datum(form.clone()));
        };
        if let ([first, inner], false, None) = (forms, escaped || vector, tail)
            && self.is_ellipsis(first)
        {
            return self.template(inner, true);
        }
        let (mut items, mut forms) = (Vec::new(), forms.iter().peekable());
        while let Some(form) = forms.next() {
            let outer = self.open.len();
            while forms.next_if(|next| !escaped && self.is_ellipsis(next)).is_some() {
                self.open.push(Vec::new());
            }
            let mut item = deeper(|| self.template(form, escaped))?;
            for mut stepped in self.open.split_off(outer).into_iter().rev() {
                if stepped.is_empty() {
                    return Err(Error::syntax(
                        "nothing in this template repeats as often as its ellipses say",
                        form.span,
                    ));
                }
                stepped.arrange_by(Ord::cmp);
                stepped.dedup();
                item = Template::Repeat(Box::new(item), stepped);
            }
            items.push(item);
        }
        let tail = tail.map(|tail| self.template(tail, escaped).map(Box::new)).transpose()?;
        Ok(Template::Sequence { vector, items, tail })
    }

    fn name(&mut self, ident: &Ident, form: &Syntax, escaped: bool) -> Result<Template> {
        if let Some(&(number, depth)) = self.variables.get(ident) {
            let Some(first) = self.open.len().checked_sub(depth) else {
                return Err(Error::syntax(
                    format!("`{form}` needs as many ellipses here as in the pattern"),
                    form.span,
                ));
            };
            self.open[first..].iter_mut().for_each(|stepped| stepped.push(number));
            return Ok(Template::Variable(number));
        }
        if !escaped && self.is_ellipsis(form) {
            return Err(Error::syntax("an ellipsis must follow a template", form.span));
        }
        Ok(Template::Introduced(*self.numbers.entry(ident.clone()).or_insert_with(|| {
            self.introduced.push(ident.clone());
            self.introduced.len() - 1
        })))
    }
}

impl Macro {
    /// Compiles what follows `syntax-rules`.
    pub fn new(
        spec: &[Syntax],
        span: Span,
        place: Place,
        context: &mut dyn Context,
    ) -> Result<Macro> {
        let malformed = |span| {
            Error::syntax("expected (syntax-rules (literal ...) (pattern template) ...)", span)
        };
        let ellipsis = spec.first().and_then(Syntax::ident);
        let (literals, forms) =
            spec[usize::from(ellipsis.is_some())..].split_first().ok_or_else(|| malformed(span))?;
        #[allow(clippy::mutable_key_type, reason = "an alias is hashed by its address")]
        let literals: HashSet<_> = literals
            .items()
            .and_then(|items| items.iter().map(Syntax::ident).collect())
            .ok_or_else(|| malformed(span))?;
        context.spend(literals.len())?;
        let (mut rules, mut bytes) = (Vec::<Rule>::new(), 0);
        let help = forms.first().filter(|first| matches!(first.kind, Kind::String(_)));
        let forms = &forms[usize::from(help.is_some())..];
        for form in forms {
            let Some([pattern, template]) = form.items() else { return Err(malformed(form.span)) };
            let ([_, operands @ ..], tail) = pattern.items_and_tail() else {
                return Err(malformed(form.span));
            };
            let (variables, numbers, introduced, open) = Default::default();
            let mut parser = Parser {
                context,
                ellipsis,
                literals: &literals,
                variables,
                introduced,
                numbers,
                open,
                nodes: 0,
            };
            let written = pattern.clone();
            let pattern = parser.patterns(operands, false, tail, 0)?;
            let template = parser.template(template, false)?;
            bytes += parser.nodes * (size_of::<Pattern>() + size_of::<Syntax>());
            rules.push(Rule {
                written,
                pattern,
                template,
                variables: parser.variables.len(),
                introduced: parser.introduced,
            });
        }
        let operands = rules.first().map_or(&[][..], |rule| &rule.written.children()[1..]);
        let signature =
            Signature::new(Callee::Macro, &Syntax::list(operands.iter().cloned(), span), help);
        Ok(Macro { rules, place, bytes: bytes + signature.bytes(), signature })
    }

    /// What one use of the macro stands for.
    pub fn apply(&self, form: &Syntax, context: &mut dyn Context) -> Result<Syntax> {
        let (items, tail) = form.items_and_tail();
        for rule in &self.rules {
            context.spend(1 + rule.variables)?;
            let matches = vec![Match::One(Kind::Unspecified.into()); rule.variables];
            let mut usage =
                Use { context, place: self.place, span: form.span, matches, aliases: Vec::new() };
            if !usage.sequence(&rule.pattern, &items[1..], false, tail)? {
                continue;
            }
            usage.aliases = rule
                .introduced
                .iter()
                .map(|original| self.alias(original))
                .collect::<Result<_>>()?;
            usage.context.spend(2 * rule.introduced.len())?;
            return usage.single(&rule.template);
        }
        let name = &items[0];
        let shape = |rule: &Rule| {
            let (operands, tail) = rule.written.items_and_tail();
            let words = std::iter::once(name).chain(&operands[1..]).cloned().collect();
            let written = Syntax::dotted(
                words,
                tail.cloned().unwrap_or(Syntax::list([], Span::NONE)),
                Span::NONE,
            );
            crate::base::text::excerpt(&written.to_string()).into_owned()
        };
        let shapes: Vec<String> = self.rules.iter().take(3).map(shape).collect();
        let error = Error::syntax(format!("this does not match any form of `{name}`"), form.span);
        Err(if shapes.is_empty() {
            error
        } else {
            error.with_hint(format!("write {}", shapes.join(" or ")))
        })
    }

    fn alias(&self, original: &Ident) -> Result<Ident> {
        let height = if let Ident::Alias(alias) = original { alias.height + 1 } else { 0 };
        if height > FILE_DEPTH {
            return Err(too_deep(FILE_DEPTH));
        }
        Ok(Ident::Alias(Arc::new(Alias {
            original: original.clone(),
            place: self.place,
            height,
            defined: OnceLock::new(),
        })))
    }
}

/// One use of one rule.
struct Use<'a> {
    context: &'a mut dyn Context,
    place: Place,
    span: Span,
    matches: Vec<Match>,
    aliases: Vec<Ident>,
}

impl Use<'_> {
    fn matches(&mut self, pattern: &Pattern, form: &Syntax) -> Result<bool> {
        self.context.spend(1)?;
        Ok(match pattern {
            Pattern::Any => true,
            Pattern::Variable(number) => {
                self.matches[*number] = Match::One(form.clone());
                true
            }
            Pattern::Literal(literal) => {
                form.ident().is_some_and(|used| self.context.same(used, literal, self.place))
            }
            Pattern::Datum(datum) => match (&datum.kind, &form.kind) {
                (Kind::Number(a), Kind::Number(b)) => a == b,
                (Kind::Bool(a), Kind::Bool(b)) => a == b,
                (Kind::Char(a), Kind::Char(b)) => a == b,
                (Kind::String(a), Kind::String(b)) => a == b,
                (Kind::Bytes(a), Kind::Bytes(b)) => a == b,
                _ => false,
            },
            Pattern::Sequence { vector, .. } => {
                let (forms, is_vector, tail) = sequence(form)
                    .filter(|found| found.1 == *vector)
                    .unwrap_or((&[], false, Some(form)));
                deeper(|| self.sequence(pattern, forms, is_vector, tail))?
            }
        })
    }

    fn sequence(
        &mut self,
        pattern: &Pattern,
        mut forms: &[Syntax],
        is_vector: bool,
        end: Option<&Syntax>,
    ) -> Result<bool> {
        let Pattern::Sequence { vector, items, repeat, tail } = pattern else { return Ok(false) };
        let Some(spare) = forms.len().checked_sub(items.len() - usize::from(repeat.is_some()))
        else {
            return Ok(false);
        };
        if *vector != is_vector
            || (tail.is_none() && (end.is_some() || (spare > 0 && repeat.is_none())))
        {
            return Ok(false);
        }
        for (index, item) in items.iter().enumerate() {
            let repeated = repeat
                .as_ref()
                .filter(|(at, _)| *at == index)
                .map(|(_, variables)| variables.clone());
            let (taken, rest) = forms.split_at(if repeated.is_some() { spare } else { 1 });
            let variables = repeated.unwrap_or_default();
            let mut columns = vec![Vec::new(); variables.len()];
            for form in taken {
                if !self.matches(item, form)? {
                    return Ok(false);
                }
                self.context.spend(variables.len() / 4)?;
                columns
                    .iter_mut()
                    .zip(&self.matches[variables.clone()])
                    .for_each(|(column, found)| column.push(found.clone()));
            }
            variables
                .zip(columns)
                .for_each(|(number, column)| self.matches[number] = Match::Many(column.into()));
            forms = rest;
        }
        let Some(tail) = tail else { return Ok(true) };
        self.context.spend(forms.len())?;
        let end = end.cloned().unwrap_or_else(|| Syntax::list([], self.span));
        self.matches(tail, &Syntax::dotted(forms.to_vec(), end, self.span))
    }

    fn single(&mut self, template: &Template) -> Result<Syntax> {
        let mut made = Vec::with_capacity(1);
        self.fill(template, &mut made)?;
        Ok(made.pop().unwrap_or_else(|| Kind::Unspecified.into()))
    }

    fn fill(&mut self, template: &Template, out: &mut Vec<Syntax>) -> Result<()> {
        self.context.spend(1)?;
        match template {
            Template::Variable(number) => {
                if let Match::One(form) = &self.matches[*number] {
                    out.push(form.clone());
                }
            }
            Template::Introduced(number) => {
                out.push(Syntax::new(Kind::Ident(self.aliases[*number].clone()), self.span))
            }
            Template::Datum(datum) => out.push(Syntax { span: self.span, ..datum.clone() }),
            Template::Repeat(item, variables) => deeper(|| self.repeat(item, variables, out))?,
            Template::Sequence { vector, items, tail } => {
                let mut made = Vec::with_capacity(items.len());
                deeper(|| items.iter().try_for_each(|item| self.fill(item, &mut made)))?;
                let form = match tail {
                    Some(tail) => {
                        let tail = self.single(tail)?;
                        self.context.spend(tail.children().len())?;
                        Syntax::dotted(made, tail, self.span)
                    }
                    None if *vector => Syntax::new(Kind::Vector(made.into()), self.span),
                    None => Syntax::list(made, self.span),
                };
                if usize::from(form.depth) > EXPANSION_DEPTH {
                    return Err(too_deep(EXPANSION_DEPTH));
                }
                out.push(form);
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        item: &Template,
        variables: &[usize],
        out: &mut Vec<Syntax>,
    ) -> Result<()> {
        self.context.spend(variables.len())?;
        let column = |&number: &usize| {
            if let Match::Many(column) = &self.matches[number] {
                Some((number, column.clone()))
            } else {
                None
            }
        };
        let columns: Vec<_> = variables.iter().filter_map(column).collect();
        let rounds = columns.first().map_or(0, |(_, column)| column.len());
        if columns.iter().any(|(_, column)| column.len() != rounds) {
            return Err(Error::syntax(
                "the parts of this macro use that repeat together differ in length",
                self.span,
            ));
        }
        for round in 0..rounds {
            columns
                .iter()
                .for_each(|(number, column)| self.matches[*number] = column[round].clone());
            self.fill(item, out)?;
        }
        columns.into_iter().for_each(|(number, column)| self.matches[number] = Match::Many(column));
        Ok(())
    }
}
