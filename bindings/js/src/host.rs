//! What an engine calls back into JavaScript for: variables, functions and progress.
//!
//! What a callback throws is kept here, stops the work, and is thrown again as it was.

use std::cell::{Cell, RefCell};

use js_sys::{Array, BigInt, Function, Reflect};
use lambdice::internal::Vars;
use lambdice::{Error, ErrorKind, Value};
use wasm_bindgen::prelude::*;

/// A list that holds itself would otherwise be followed for ever.
const DEPTH: usize = 100;

thread_local! {
    static THROWN: RefCell<Option<JsValue>> = const { RefCell::new(None) };
}

/// An error on its way to JavaScript, or what a callback threw.
#[wasm_bindgen(getter_with_clone)]
pub struct Failure {
    pub json: String,
    pub text: Option<String>,
    pub cause: JsValue,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        let json = serde_json::to_string(&error).unwrap_or_default();
        Failure { json, text: error.text().map(str::to_owned), cause: JsValue::UNDEFINED }
    }
}

/// The result of an engine's work, unless a callback threw during that.
pub fn settled<T>(result: lambdice::Result<T>) -> Result<T, Failure> {
    match THROWN.take() {
        Some(cause) => Err(Failure { cause, ..stopped().into() }),
        None => Ok(result?),
    }
}

/// No script can catch this kind.
fn stopped() -> Error {
    Error::new(ErrorKind::Unsupported, "a function of the host's threw")
}

fn keep(thrown: JsValue) {
    THROWN.with_borrow_mut(|kept| *kept = kept.take().or(Some(thrown)));
}

pub fn has_thrown() -> bool {
    THROWN.with_borrow(Option::is_some)
}

#[wasm_bindgen]
extern "C" {
    /// The class of `lib/vars.ts`.
    pub type Lent;

    /// A safe integer, infinity for nothing, or NaN for what `text` then gives. It does not throw.
    #[wasm_bindgen(method)]
    fn look(this: &Lent, place: u8, name: &JsValue) -> f64;

    #[wasm_bindgen(method, catch)]
    fn text(this: &Lent) -> Result<String, JsValue>;

    #[wasm_bindgen(method, catch, js_name = names)]
    fn members(this: &Lent) -> Result<Vec<String>, JsValue>;
}

/// Where to look for a variable, as `lib/vars.ts` numbers the places.
#[derive(Clone, Copy)]
enum Place {
    Table,
    Resolver,
    OwnNamed,
    OwnAny,
}

impl Lent {
    fn find(&self, place: Place, name: &str) -> Option<Value> {
        thread_local! {
            /// Making a name a string of JavaScript's takes longer than all the rest, so recent ones are kept.
            static KEYS: [Cell<Option<(String, JsValue)>>; 256] = const { [const { Cell::new(None) }; 256] };
        }
        let slot = name.bytes().fold(0_u8, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte));
        let found = KEYS.with(|keys| {
            let kept = &keys[usize::from(slot)];
            let key = kept.take().filter(|(own, _)| own == name);
            let key = key.unwrap_or_else(|| (name.into(), name.into()));
            let found = self.look(place as u8, &key.1);
            kept.set(Some(key));
            found
        });
        match found {
            f64::INFINITY => None,
            _ if found.is_nan() => self.text().map_err(keep).ok().map(Value::from),
            small => Some((small as i64).into()),
        }
    }
}

impl Vars for Lent {
    fn get(&self, name: &str) -> Option<Value> {
        self.find(Place::Table, name)
    }

    fn names(&self) -> Vec<String> {
        self.members().map_err(keep).unwrap_or_default()
    }

    fn ask(&self, name: &str) -> Option<Value> {
        self.find(Place::Resolver, name)
    }

    fn fall_back(&self, name: &str, is_needed: bool) -> Option<Value> {
        self.find(if is_needed { Place::OwnAny } else { Place::OwnNamed }, name)
    }
}

pub struct Callback(Function);

impl Callback {
    pub fn new(function: Function) -> Callback {
        Callback(function)
    }

    pub fn tell(&self, share: f64) {
        self.0.call1(&JsValue::UNDEFINED, &share.into()).map_or_else(keep, drop);
    }

    /// A `DiceError` that it throws is an error of the script's.
    pub fn invoke(&self, values: &[Value]) -> lambdice::Result<Value> {
        let thrown = match self.0.apply(&JsValue::UNDEFINED, &values.iter().map(to_js).collect()) {
            Ok(returned) => return from_js(&returned),
            Err(thrown) => thrown,
        };
        let field = |name: &str| Reflect::get(&thrown, &name.into()).ok()?.as_string();
        if field("name").as_deref() != Some("DiceError") {
            keep(thrown);
            return Err(stopped());
        }
        let error = Error::new(ErrorKind::Value, field("message").unwrap_or_default());
        Err(field("hint").into_iter().fold(error, Error::with_hint))
    }
}

fn digits(number: &JsValue) -> Option<String> {
    match number.dyn_ref::<BigInt>() {
        Some(big) => Some(big.to_string(10).ok()?.into()),
        None => number.as_f64().map(|float| float.to_string()),
    }
}

fn to_js(value: &Value) -> JsValue {
    if let Some(items) = value.as_list() {
        return items.iter().map(to_js).collect::<Array>().into();
    }
    match (value.as_bool(), value.as_str(), value.as_f64()) {
        (Some(truth), ..) => truth.into(),
        (_, Some(text), _) => text.into(),
        (.., Some(n)) if value.is_integer() && n.abs() >= 2_f64.powi(53) => {
            JsValue::bigint_from_str(&value.to_string())
        }
        (.., Some(n)) => n.into(),
        _ if value.is_unspecified() => JsValue::UNDEFINED,
        _ => value.to_string().into(),
    }
}

/// JavaScript has one kind of number, so each is taken as the exact decimal that it prints as.
pub fn from_js(thing: &JsValue) -> lambdice::Result<Value> {
    nested(thing, DEPTH)
}

fn nested(thing: &JsValue, room: usize) -> lambdice::Result<Value> {
    match (thing.as_bool(), thing.as_string(), digits(thing), thing.dyn_ref::<Array>()) {
        (Some(truth), ..) => Ok(truth.into()),
        (_, Some(text), ..) => Ok(text.into()),
        (.., Some(digits), _) => Value::number(&digits),
        (.., Some(items)) if room > 0 => items
            .iter()
            .map(|item| nested(&item, room - 1))
            .collect::<Result<Vec<_>, _>>()
            .map(Value::from),
        _ if thing.is_null() || thing.is_undefined() => Ok(().into()),
        _ => Err(Error::new(ErrorKind::Value, "expected a number, text or an array of them")),
    }
}
