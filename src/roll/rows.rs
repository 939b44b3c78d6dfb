//! The question of which row a roll on a random table picks.

use std::sync::Arc;

use super::{Body, Context, Inner, Roll};
use crate::base::error::{Result, Span};
use crate::language::language;
use crate::notation::ast::{self, Table};
use crate::notation::lower::{Direct, lower};
use crate::scheme::builtins::Code;
use crate::scheme::ir::Ir;
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::{compile, expand};

/// The same question of a Roll20 table that is a variable's flat list.
fn of_items(table: &Table) -> Syntax {
    let item = |item: &ast::Item| {
        Syntax::list([Syntax::int(item.weight.into()), Syntax::string(&item.text)], Span::NONE)
    };
    let items = [Syntax::builtin("quote"), Syntax::list(table.items.iter().map(item), Span::NONE)];
    Syntax::list([Syntax::builtin("%listed-row"), Syntax::list(items, Span::NONE)], Span::NONE)
}

impl Roll {
    /// If the whole of it is one roll on a table, a roll for the row that this picks: its `place`, and the `row`
    /// as it is written. If they are `nested`, the rows of other tables stand where it names those.
    pub(crate) fn for_rows(&self, nested: bool, context: Context<'_>) -> Result<Option<Roll>> {
        let form = match self.body() {
            Body::Dice(ast) => match &ast[ast.bare(ast.root)].kind {
                ast::Kind::Call(name, _) if &**name == "table" => {
                    lower(ast, &Direct { unlabelled: true, ..Direct::default() }, false)?
                }
                // With any number among its items, it has a total worth asking about.
                ast::Kind::Table(count, table)
                    if ast.literal(*count) == Some(1)
                        && table.items.iter().all(|item| item.value.is_none()) =>
                {
                    of_items(table)
                }
                _ => return Ok(None),
            },
            Body::Program(own) if own.forms.len() == 1 && own.ends_with("table") => {
                own.forms[0].clone()
            }
            Body::Program(_) => return Ok(None),
        };
        let options =
            expand::Options { optimize: false, ..context.options.for_text(self.text().len()) };
        let mut program = expand::expression(&form, &self.0.scopes, options)?;
        let mut call = &mut program.body;
        loop {
            // It is something else if the program has its own `table`.
            let Ir::CallBuiltin(builtin, operands, _) = call else { return Ok(None) };
            match language().name(*builtin) {
                "whole" | "result" => call = &mut operands[0],
                "table" => {
                    *builtin = language().known("%table-row");
                    break operands.insert(0, Ir::Const(Kind::Bool(nested).into()));
                }
                "%listed-row" => break,
                _ => return Ok(None),
            }
        }
        crate::optimize::rewrite(language(), &mut program, Code::Expression);
        let unit = Arc::new(compile::program(&program, language(), None)?);
        let units = [unit.clone().into(), unit.into()];
        Ok(Some(Roll(Arc::new(Inner { units, ..Inner::clone(&self.0) }))))
    }
}
