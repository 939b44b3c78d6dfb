//! Rust closures as Scheme procedures, with typed arguments.

use crate::base::error::{Error, Result};
use crate::base::text::excerpt;
use crate::scheme::value::Value;

/// A type that a registered closure can take: `i64`, `f64`, `bool`, `String`,
/// [`Value`], `lexpr::Value`, or a `Vec` of one of these for a list.
pub trait Argument: Sized + sealed::Argument {}

/// A type that a registered closure can give: one that converts into [`Value`], a `lexpr::Value`, or a `Result` of either.
pub trait Returned: sealed::Returned {}

/// A closure that can be [registered](crate::Engine::register): up to six [`Argument`]s to a [`Returned`].
pub trait Function<Arguments>: sealed::Function<Arguments> + Send + Sync + 'static {}

pub(super) mod sealed {
    use crate::{Result, Value};

    pub trait Argument: Sized {
        fn from_value(value: Value) -> Result<Self>;
    }

    pub trait Returned {
        fn into_value(self) -> Result<Value>;
    }

    pub trait Function<Arguments> {
        const ARITY: usize;
        fn invoke(&self, arguments: &mut dyn Iterator<Item = Value>) -> Result<Value>;
    }
}

fn expect<T>(found: Option<T>, what: &str, value: &Value) -> Result<T> {
    found.ok_or_else(|| {
        Error::value(format!("expected {what}, got {}", excerpt(&value.to_string())))
    })
}

macro_rules! arguments {
    ($($type:ty => |$value:ident| $convert:expr;)*) => {$(
        impl Argument for $type {}

        impl sealed::Argument for $type {
            fn from_value($value: Value) -> Result<$type> {
                $convert
            }
        }
    )*};
}

arguments! {
    i64 => |value| expect(value.as_i64(), "a whole number of at most 64 bits", &value);
    f64 => |value| expect(value.as_f64(), "a number", &value);
    bool => |value| expect(value.as_bool(), "a boolean", &value);
    String => |value| expect(value.as_str().map(str::to_owned), "a string", &value);
    Value => |value| Ok(value);
    lexpr::Value => |value| value.to_lexpr();
}

impl<T: Argument> Argument for Vec<T> {}

impl<T: Argument> sealed::Argument for Vec<T> {
    fn from_value(value: Value) -> Result<Vec<T>> {
        expect(value.as_list(), "a list", &value)?.into_iter().map(T::from_value).collect()
    }
}

impl<T: sealed::Returned> Returned for T {}

impl<T: Into<Value>> sealed::Returned for T {
    fn into_value(self) -> Result<Value> {
        Ok(self.into())
    }
}

impl sealed::Returned for lexpr::Value {
    fn into_value(self) -> Result<Value> {
        Value::try_from(&self)
    }
}

impl<T: sealed::Returned> sealed::Returned for Result<T> {
    fn into_value(self) -> Result<Value> {
        self?.into_value()
    }
}

macro_rules! functions {
    ($($arity:literal: $($name:ident)*;)*) => {$(
        impl<Body, Out: Returned, $($name: Argument),*> Function<($($name,)*)> for Body where Body: Fn($($name),*) -> Out + Send + Sync + 'static {}

        impl<Body: Fn($($name),*) -> Out, Out: Returned, $($name: Argument),*> sealed::Function<($($name,)*)> for Body {
            const ARITY: usize = $arity;

            fn invoke(&self, _arguments: &mut dyn Iterator<Item = Value>) -> Result<Value> {
                self($($name::from_value(_arguments.next().unwrap_or_else(|| ().into()))?),*).into_value()
            }
        }
    )*};
}

functions! { 0:; 1: A; 2: A B; 3: A B C; 4: A B C D; 5: A B C D E; 6: A B C D E F; }
