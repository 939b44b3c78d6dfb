//! Rust closures as Scheme procedures, with typed arguments.

use std::sync::Arc;

use super::Engine;
use super::script::Keep;
use crate::base::error::{Error, NamedText, Result, Span};
use crate::base::limits::Limits;
use crate::base::text::excerpt;
use crate::scheme::ir::Key;
use crate::scheme::runtime::HostFunction;
use crate::scheme::scope::Binding;
use crate::scheme::syntax::Syntax;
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
        fn arity(&self) -> Option<usize>;
        fn invoke(&self, arguments: Vec<Value>) -> Result<Value>;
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
            fn arity(&self) -> Option<usize> { Some($arity) }

            fn invoke(&self, arguments: Vec<Value>) -> Result<Value> {
                let mut _arguments = arguments.into_iter();
                self($($name::from_value(_arguments.next().unwrap_or_else(|| ().into()))?),*).into_value()
            }
        }
    )*};
}

functions! { 0:; 1: A; 2: A B; 3: A B C; 4: A B C D; 5: A B C D E; 6: A B C D E F; }

impl Engine {
    /// Makes a Rust closure callable from dice text and scripts. It takes up
    /// to six [`Argument`](crate::Argument)s, and dice arrive as their total.
    /// [`odds`](Engine::odds) refuses it; see [`register_pure`](Engine::register_pure).
    ///
    /// ```
    /// let mut engine = lambdice::Engine::new();
    /// engine.register("modifier", |score: i64| (score - 10).div_euclid(2));
    /// assert_eq!(engine.total("modifier(17)")?.as_i64(), Some(3));
    /// # Ok::<(), lambdice::Error>(())
    /// ```
    pub fn register<Arguments>(&mut self, name: &str, function: impl Function<Arguments>) {
        self.add_function(name, function.arity(), false, move |values| function.invoke(values));
    }

    /// As [`register`](Engine::register), for a closure whose result depends only on its arguments.
    pub fn register_pure<Arguments>(&mut self, name: &str, function: impl Function<Arguments>) {
        self.add_function(name, function.arity(), true, move |values| function.invoke(values));
    }

    /// As [`register`](Engine::register), for a closure that takes any number of arguments, and is `pure` or not.
    pub fn register_variadic(
        &mut self,
        name: &str,
        pure: bool,
        function: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
    ) {
        self.add_function(name, None, pure, move |values| function(&values));
    }

    fn add_function(
        &mut self,
        name: &str,
        arity: Option<usize>,
        pure: bool,
        function: impl Fn(Vec<Value>) -> Result<Value> + Send + Sync + 'static,
    ) {
        let body = Box::new(move |arguments: Vec<Syntax>| {
            Ok(function(arguments.into_iter().map(Value::of).collect())?.datum())
        });
        self.define_function(Arc::new(HostFunction { name: name.to_owned(), arity, pure, body }));
    }

    pub(super) fn define_function(&mut self, function: Arc<HostFunction>) {
        self.history.add_function(function.clone());
        let host = self.vm.rt.heap.foreign(function.clone());
        let hidden = Key::from(format!("{}\0host", function.name));
        self.vm.scopes.get_mut(0).bind(hidden.clone(), Binding::Global(hidden.clone()));
        self.vm.set_global(&hidden, host);
        // Pools are totalled by Scheme on their way in, since odds may need to pause for that.
        let list = |items: Vec<Syntax>| Syntax::list(items, Span::NONE);
        let (name, host, result) =
            (Syntax::symbol(&function.name), Syntax::symbol(&hidden), Syntax::builtin("result"));
        let params: Vec<Syntax> = (0..function.arity.unwrap_or(1))
            .map(|index| Syntax::symbol(&format!("x{}", index + 1)))
            .collect();
        let (header, call) = if function.arity.is_some() {
            let totals = params.iter().map(|param| list(vec![result.clone(), param.clone()]));
            (
                list([name].into_iter().chain(params.iter().cloned()).collect()),
                list([host].into_iter().chain(totals).collect()),
            )
        } else {
            let totals = list(vec![Syntax::builtin("map"), result, params[0].clone()]);
            (
                Syntax::dotted(vec![name], params[0].clone(), Span::NONE),
                list(vec![Syntax::builtin("apply"), host, totals]),
            )
        };
        let roomy = Limits::default().with_memory(u64::MAX);
        let limits = std::mem::replace(&mut self.vm.rt.limits, roomy);
        let interrupt = std::mem::take(&mut self.vm.rt.interrupt);
        let forms = [list(vec![Syntax::builtin("define"), header, call])];
        let expanded = self.expand(&forms, NamedText::new(None, ""), &self.vm.scopes);
        // Nothing can make this fail, with the limits and the interrupt out of the way.
        let _ = expanded.and_then(|expanded| self.run_script(expanded, Keep::Definitions));
        self.vm.rt.interrupt = interrupt;
        self.set_limits(limits);
    }
}
