//! Indents a form as a Schemer would: on one line if it fits, and otherwise with its operands under the first.

use crate::base::limits::deeper;
use crate::scheme::syntax::{Kind, Syntax};

const WIDTH: usize = 80;
/// Indenting stops here, so that the size of deep code stays in proportion.
const DEEPEST: usize = 56;

/// The text of a form that starts in this column.
pub(super) fn pretty(form: &Syntax, column: usize) -> String {
    let mut printer = Printer { out: String::new(), column };
    printer.form(form);
    printer.out
}

/// The text of a form on one line, if it fits.
pub(super) fn on_one_line(form: &Syntax) -> Option<String> {
    let mut line = String::new();
    (usize::from(form.depth) < WIDTH).then(|| flat(form, &mut line, WIDTH))?.map(|()| line)
}

/// The forms that have a body after their first operand.
const WITH_BODY: &str = "case define define-record-type define-values do guard lambda let let* let-values letrec letrec* \
    output parameterize unless when";

struct Printer {
    out: String,
    column: usize,
}

fn quoted(form: &Syntax) -> Option<&Syntax> {
    if let Some([quote, datum]) = form.items() {
        (quote.name() == Some("quote")).then_some(datum)
    } else {
        None
    }
}

/// Writes a form on one line, unless that takes more than `room` bytes.
fn flat(form: &Syntax, out: &mut String, room: usize) -> Option<()> {
    match (&form.kind, quoted(form)) {
        (_, Some(datum)) => {
            out.push('\'');
            flat(datum, out, room)?;
        }
        (Kind::List(items), _) => {
            out.push('(');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { " " });
                (out.len() <= room).then(|| flat(item, out, room))??;
            }
            out.push(')');
        }
        _ => out.push_str(&form.to_string()),
    }
    (out.len() <= room).then_some(())
}

impl Printer {
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
        self.column += text.chars().count();
    }

    fn line(&mut self, indent: usize) {
        self.column = indent.min(DEEPEST);
        self.out.push('\n');
        self.out.extend(std::iter::repeat_n(' ', self.column));
    }

    fn form(&mut self, form: &Syntax) {
        let (mut line, start) = (String::new(), self.column);
        // How many operands stay on the first line of a form that has a body.
        let header = match form.items() {
            Some([first, second, ..])
                if first.name() == Some("let") && second.ident().is_some() =>
            {
                Some(2)
            }
            Some([first, _, dice, ..]) if first.name() == Some("define-table") => {
                Some(if dice.depth == 0 { 2 } else { 1 })
            }
            Some([first, ..]) => first
                .name()
                .and_then(|name| WITH_BODY.split_whitespace().any(|own| own == name).then_some(1)),
            _ => None,
        };
        let defines_procedure = matches!(form.items(), Some([first, second, ..]) if first.name() == Some("define") && second.ident().is_none());
        let defines_table = form.head() == Some("define-table");
        if !(defines_procedure || defines_table)
            && usize::from(form.depth) < WIDTH
            && flat(form, &mut line, WIDTH.saturating_sub(start)).is_some()
        {
            return self.put(&line);
        }
        let Some([first, rest @ ..]) = form.items() else { return self.put(&form.to_string()) };
        if let Some(datum) = quoted(form) {
            self.put("'");
            return deeper(|| self.form(datum));
        }
        self.put("(");
        deeper(|| self.form(first));
        let (same_line, indent) = match header {
            Some(operands) => (operands, start + 2),
            None if first.ident().is_some() && self.column < DEEPEST => (1, self.column + 1),
            None => (0, start + 1),
        };
        let mut after_atom = first.depth == 0;
        for (index, item) in rest.iter().enumerate() {
            // A run of numbers or names fills its lines.
            let fills = header.is_none()
                && after_atom
                && item.depth == 0
                && rest.len() > 4
                && self.column + item.to_string().len() < WIDTH;
            if index < same_line || fills {
                self.put(" ")
            } else if index == 1 && first.name() == Some("do") {
                self.line(start + 4)
            } else {
                self.line(indent)
            }
            deeper(|| self.form(item));
            after_atom = item.depth == 0;
        }
        self.put(")");
    }
}
