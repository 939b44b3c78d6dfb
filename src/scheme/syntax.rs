//! S-expressions outside any heap: program text, constants, and values on their way to the host.
//!
//! Lists are slices, so length costs no recursion, and every node knows its
//! depth, so that no tree deeper than the nesting limits is ever built.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::base::error::Span;
use crate::number::Number;

#[derive(Clone, Debug)]
pub(crate) struct Syntax {
    pub kind: Kind,
    pub span: Span,
    /// If not zero, the value of this form is reported under this number.
    pub tag: u16,
    pub depth: u16,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Number(Number),
    Bool(bool),
    Char(char),
    String(Arc<str>),
    Bytes(Arc<[u8]>),
    Ident(Ident),
    List(Arc<[Syntax]>),
    /// An improper list. The last item is its tail, which is never a list.
    Dotted(Arc<[Syntax]>),
    Vector(Arc<[Syntax]>),
    /// `#0=datum`
    Label(u32, Arc<Syntax>),
    /// `#0#`
    Reference(u32),
    Unspecified,
    /// A procedure, port or the like, which has a description but no syntax.
    Opaque(Arc<str>),
}

/// A name, and where to look it up when no local binding has it.
#[derive(Clone, Debug)]
pub(crate) enum Ident {
    /// As written: the program's definitions, then the standard library.
    Symbol(Arc<str>),
    /// Only the standard library.
    Builtin(&'static str),
    /// Borrowed from another notation: only the program's definitions, under any of the extension's spellings.
    Defined(Arc<str>),
    /// The host's variables, then the program's definitions.
    Variable(Arc<str>),
    /// Introduced by one use of a macro: wherever the macro was defined.
    Alias(Arc<Alias>),
}

#[derive(Debug)]
pub(crate) struct Alias {
    pub original: Ident,
    pub place: Place,
    /// How many aliases lie between this one and a written name.
    pub height: usize,
    /// The name in the top-level table, once the macro's output defines it there.
    pub defined: OnceLock<(Table, Arc<str>)>,
}

/// One of the top-level scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Table {
    Stdlib,
    /// The user's scope is number 0, and each library has the next.
    Program(u32),
}

/// A point in the program: a top-level scope, and how many local scopes were open in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub table: Table,
    pub depth: u32,
}

impl Ident {
    pub fn name(&self) -> &str {
        let mut ident = self;
        loop {
            match ident {
                Ident::Symbol(name) | Ident::Defined(name) | Ident::Variable(name) => return name,
                Ident::Builtin(name) => return name,
                Ident::Alias(alias) => ident = &alias.original,
            }
        }
    }
}

/// Whether binding one would capture the other.
impl PartialEq for Ident {
    fn eq(&self, other: &Ident) -> bool {
        match (self, other) {
            (Ident::Alias(a), Ident::Alias(b)) => Arc::ptr_eq(a, b),
            _ => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
                    && self.name() == other.name()
            }
        }
    }
}

impl Eq for Ident {}

impl Hash for Ident {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Ident::Alias(alias) => Arc::as_ptr(alias).hash(state),
            _ => self.name().hash(state),
        }
    }
}

impl From<Kind> for Syntax {
    fn from(kind: Kind) -> Syntax {
        Syntax::new(kind, Span::NONE)
    }
}

impl Syntax {
    #[inline]
    pub fn new(kind: Kind, span: Span) -> Syntax {
        let depth = match &kind {
            Kind::List(items) | Kind::Dotted(items) | Kind::Vector(items) => {
                items.iter().map(|item| item.depth).max().unwrap_or(0).saturating_add(1)
            }
            Kind::Label(_, datum) => datum.depth.saturating_add(1),
            _ => 0,
        };
        Syntax { kind, span, tag: 0, depth }
    }

    pub fn symbol(name: &str) -> Syntax {
        Kind::Ident(Ident::Symbol(name.into())).into()
    }

    pub fn builtin(name: &'static str) -> Syntax {
        Kind::Ident(Ident::Builtin(name)).into()
    }

    pub fn string(text: &str) -> Syntax {
        Kind::String(text.into()).into()
    }

    pub fn int(n: i64) -> Syntax {
        Kind::Number(Number::Int(n)).into()
    }

    pub fn list(items: impl IntoIterator<Item = Syntax>, span: Span) -> Syntax {
        Syntax::new(Kind::List(items.into_iter().collect()), span)
    }

    /// `(items… . tail)`, which is a proper list if `tail` is one.
    pub fn dotted(mut items: Vec<Syntax>, tail: Syntax, span: Span) -> Syntax {
        match &tail.kind {
            _ if items.is_empty() => return tail,
            Kind::List(rest) => {
                return Syntax::list(items.into_iter().chain(rest.iter().cloned()), span);
            }
            Kind::Dotted(rest) => items.extend_from_slice(rest),
            _ => items.push(tail),
        }
        Syntax::new(Kind::Dotted(items.into()), span)
    }

    /// A copy with no spans, for code that is not in the user's text.
    pub fn unplaced(&self) -> Syntax {
        let inside = || self.children().iter().map(Syntax::unplaced).collect();
        Syntax::from(match &self.kind {
            Kind::List(_) => Kind::List(inside()),
            Kind::Dotted(_) => Kind::Dotted(inside()),
            other => other.clone(),
        })
    }

    pub fn items(&self) -> Option<&[Syntax]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    /// The items of a list, and its tail if it is improper. Anything else is all tail.
    pub fn items_and_tail(&self) -> (&[Syntax], Option<&Syntax>) {
        match &self.kind {
            Kind::List(items) => (items, None),
            Kind::Dotted(items) => (&items[..items.len() - 1], items.last()),
            _ => (&[], Some(self)),
        }
    }

    /// The nodes directly inside this one.
    pub fn children(&self) -> &[Syntax] {
        match &self.kind {
            Kind::List(items) | Kind::Dotted(items) | Kind::Vector(items) => items,
            Kind::Label(_, datum) => std::slice::from_ref(datum),
            _ => &[],
        }
    }

    /// This node and every node inside it, parents first.
    pub fn walk(&self) -> impl Iterator<Item = &Syntax> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|node| pending.extend(node.children().iter().rev()))
        })
    }

    pub fn ident(&self) -> Option<&Ident> {
        if let Kind::Ident(ident) = &self.kind { Some(ident) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        self.ident().map(Ident::name)
    }

    /// The name that a list starts with.
    pub fn head(&self) -> Option<&str> {
        self.children().first()?.name()
    }

    pub fn number(&self) -> Option<&Number> {
        if let Kind::Number(n) = &self.kind { Some(n) } else { None }
    }
}
