//! [`Syntax`] to and from `lexpr::Value`, the type that hosts exchange.

use super::syntax::{Kind, Syntax};
use crate::base::error::{Error, Result, Span};
use crate::base::limits::{FILE_DEPTH, deeper, too_deep};
use crate::base::text::excerpt;
use crate::number::Number;

/// lexpr drops a list by recursing along it, so a longer one could overflow the host's stack.
const CELLS: usize = 10_000;

pub(crate) fn from_lexpr(value: &lexpr::Value) -> Result<Syntax> {
    convert(value, 0)
}

fn convert(value: &lexpr::Value, depth: usize) -> Result<Syntax> {
    use lexpr::Value as V;
    let inner = |item: &V| {
        if depth < FILE_DEPTH {
            deeper(|| convert(item, depth + 1))
        } else {
            Err(too_deep(FILE_DEPTH))
        }
    };
    Ok(Syntax::from(match value {
        V::Nil => Kind::Unspecified,
        V::Null => Kind::List([].into()),
        V::Bool(b) => Kind::Bool(*b),
        V::Number(n) => Kind::Number(match (n.as_i64(), n.as_u64()) {
            (Some(n), _) => Number::Int(n),
            (_, Some(n)) => i128::from(n).into(),
            _ => Number::Float(n.as_f64().unwrap_or(f64::NAN)),
        }),
        V::Char(c) => Kind::Char(*c),
        V::String(text) => Kind::String((**text).into()),
        V::Symbol(name) => return Ok(Syntax::symbol(name)),
        V::Keyword(name) => {
            return Err(Error::value(format!(
                "Scheme has no keywords such as `{}`",
                excerpt(name)
            )));
        }
        V::Bytes(bytes) => Kind::Bytes((**bytes).into()),
        V::Vector(items) => Kind::Vector(items.iter().map(inner).collect::<Result<_>>()?),
        V::Cons(_) => {
            let (mut items, mut rest) = (Vec::new(), value);
            while let V::Cons(cell) = rest {
                items.push(inner(cell.car())?);
                rest = cell.cdr();
            }
            return Ok(Syntax::dotted(items, inner(rest)?, Span::NONE));
        }
    }))
}

/// Fails for what lexpr cannot hold exactly: big integers, fractions, cycles and procedures.
pub(crate) fn to_lexpr(datum: &Syntax) -> Result<lexpr::Value> {
    export(datum, 0)
}

fn export(datum: &Syntax, cells: usize) -> Result<lexpr::Value> {
    use lexpr::Value as V;
    if cells > CELLS {
        return Err(Error::limit("over the limit of 10,000 items for a list in a lexpr value"));
    }
    let all = |items: &[Syntax], step: usize| -> Result<Vec<V>> {
        deeper(|| {
            items
                .iter()
                .enumerate()
                .map(|(index, item)| export(item, cells + index * step + 1))
                .collect()
        })
    };
    let impossible =
        || Error::value(format!("a lexpr value cannot hold {}", excerpt(&datum.to_string())));
    Ok(match &datum.kind {
        Kind::Unspecified => V::Nil,
        Kind::Bool(b) => V::Bool(*b),
        Kind::Number(Number::Int(n)) => V::from(*n),
        Kind::Number(Number::Big(n)) => V::from(u64::try_from(&**n).map_err(|_| impossible())?),
        Kind::Number(Number::Float(n)) => V::from(*n),
        Kind::Char(c) => V::Char(*c),
        Kind::String(text) => V::string(&**text),
        Kind::Bytes(bytes) => V::bytes(&**bytes),
        Kind::Ident(ident) => V::symbol(ident.name()),
        Kind::List(items) => V::list(all(items, 1)?),
        Kind::Dotted(items) => {
            let mut items = all(items, 1)?;
            let tail = items.pop().unwrap_or(V::Null);
            V::append(items, tail)
        }
        Kind::Vector(items) => V::vector(all(items, 0)?),
        Kind::Number(Number::Ratio(_)) | Kind::Label(..) | Kind::Reference(_) | Kind::Opaque(_) => {
            return Err(impossible());
        }
    })
}
