//! What lowering builds with.
//!
//! There is one lowering. It builds `lexpr` values to be printed or handed to a
//! host, and the engine gives it a builder for the expander's own syntax.

use lexpr::Value;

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

/// Builds `lexpr` values.
pub(crate) struct Sexps<'a> {
    /// The symbol that stands for a name of the user's.
    pub rename: &'a dyn Fn(&str) -> String,
    /// Whether a name that is called is a standard one, unless the user defines it.
    pub is_lent: &'a dyn Fn(&str) -> bool,
    pub in_procedure: bool,
}

impl Forms for Sexps<'_> {
    type Form = Value;

    /// lexpr has no fractions and no big integers, so those are computed.
    fn number(&self, n: &Number) -> Value {
        match n {
            Number::Int(n) => Value::from(*n),
            Number::Ratio(n) => Value::list([
                Value::symbol("/"),
                self.number(&n.numerator().clone().into()),
                self.number(&dashu_int::IBig::from(n.denominator().clone()).into()),
            ]),
            _ => Value::list([Value::symbol("string->number"), Value::string(n.to_string())]),
        }
    }

    fn truth(&self, is_true: bool) -> Value {
        Value::Bool(is_true)
    }

    fn symbol(&self, name: &str) -> Value {
        Value::symbol(name)
    }

    fn string(&self, text: &str) -> Value {
        Value::string(text)
    }

    fn builtin(&self, name: &'static str) -> Value {
        Value::symbol(name)
    }

    fn defined(&self, name: &str, span: Span) -> Value {
        if (self.is_lent)(name) { Value::symbol(name) } else { self.variable(name, span) }
    }

    fn variable(&self, name: &str, _: Span) -> Value {
        Value::symbol((self.rename)(name))
    }

    fn list(&self, items: impl IntoIterator<Item = Value>, _: Span) -> Value {
        Value::list(items)
    }

    fn answers_queries(&self) -> bool {
        self.in_procedure
    }
}

/// Builds the expander's own syntax, which saves a roll the trip through `lexpr`.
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
