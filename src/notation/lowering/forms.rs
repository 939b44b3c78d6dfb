//! What lowering builds with.
//!
//! There is one lowering. It builds S-expressions, or builds nothing and only checks a tree.

use crate::base::error::Span;
use crate::notation::ast::Id;
use crate::number::Number;
use crate::scheme::syntax::{Ident, Kind, Syntax};

pub(crate) trait Forms {
    type Form: Clone;

    fn number(&self, n: &Number) -> Self::Form;
    fn truth(&self, is_true: bool) -> Self::Form;
    fn string(&self, text: &str) -> Self::Form;
    /// A symbol that is data.
    fn symbol(&self, name: &str) -> Self::Form;
    /// A standard name, or a variable of lowering's own.
    fn builtin(&self, name: &'static str) -> Self::Form;
    /// A procedure or macro of the user's.
    fn defined(&self, name: &str, span: Span) -> Self::Form;
    fn variable(&self, name: &str, span: Span) -> Self::Form;
    fn list(&self, items: impl IntoIterator<Item = Self::Form>, span: Span) -> Self::Form;

    fn no(&self) -> Self::Form {
        self.truth(false)
    }

    /// Marks a form whose value the breakdown of this node shows.
    fn watched(&self, form: Self::Form, _node: Id) -> Self::Form {
        form
    }

    /// Whether the code is for a breakdown of this tree. Counts then mark their dice, and labels leave them to the tree.
    fn is_for_breakdown(&self) -> bool {
        false
    }

    /// Whether anything could ever read the subtotals of labels.
    fn keeps_labels(&self) -> bool {
        true
    }

    /// Whether queries are variables like any other, with no default.
    fn answers_queries(&self) -> bool {
        false
    }
}

/// Builds the expander's own syntax, in which each name says where it is to be looked up.
#[derive(Clone, Copy, Default)]
pub(crate) struct Direct {
    /// Tag the forms that a breakdown shows.
    pub recorded: bool,
    /// Leave out labels, for code that is never run with a record.
    pub unlabelled: bool,
    /// The span of every form, for a roll that is inside a script.
    pub everywhere: Option<Span>,
    /// Make variables plain names, for a roll that is the body of a procedure.
    pub in_procedure: bool,
}

impl Direct {
    fn form(&self, kind: Kind, span: Span) -> Syntax {
        Syntax::new(kind, self.everywhere.unwrap_or(span))
    }
}

/// The tag that a node's value is reported under.
pub(crate) fn tag(node: Id) -> u16 {
    node + 1
}

impl Forms for Direct {
    type Form = Syntax;

    fn number(&self, n: &Number) -> Syntax {
        Kind::Number(n.clone()).into()
    }

    fn truth(&self, is_true: bool) -> Syntax {
        Kind::Bool(is_true).into()
    }

    fn symbol(&self, name: &str) -> Syntax {
        Syntax::symbol(name)
    }

    fn string(&self, text: &str) -> Syntax {
        Syntax::string(text)
    }

    fn builtin(&self, name: &'static str) -> Syntax {
        Syntax::builtin(name)
    }

    fn defined(&self, name: &str, span: Span) -> Syntax {
        self.form(Kind::Ident(Ident::Defined(name.into())), span)
    }

    fn variable(&self, name: &str, span: Span) -> Syntax {
        self.form(Kind::Ident(Ident::Variable(name.into())), span)
    }

    fn list(&self, items: impl IntoIterator<Item = Syntax>, span: Span) -> Syntax {
        self.form(Kind::List(items.into_iter().collect()), span)
    }

    fn watched(&self, form: Syntax, node: Id) -> Syntax {
        if self.recorded { Syntax { tag: tag(node), ..form } } else { form }
    }

    fn is_for_breakdown(&self) -> bool {
        self.recorded
    }

    fn keeps_labels(&self) -> bool {
        !self.unlabelled
    }

    fn answers_queries(&self) -> bool {
        self.in_procedure
    }
}

/// Builds nothing, for finding out whether a tree can be lowered.
pub(crate) struct Nothing;

impl Forms for Nothing {
    type Form = ();

    fn number(&self, _: &Number) {}
    fn truth(&self, _: bool) {}
    fn symbol(&self, _: &str) {}
    fn string(&self, _: &str) {}
    fn builtin(&self, _: &'static str) {}
    fn defined(&self, _: &str, _: Span) {}
    fn variable(&self, _: &str, _: Span) {}
    fn list(&self, _: impl IntoIterator<Item = ()>, _: Span) {}
}
