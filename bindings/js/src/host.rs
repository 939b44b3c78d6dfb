//! What an engine calls back into JavaScript for: variables, functions and progress.
//!
//! What a callback throws is kept here, stops the work, and is thrown again as it was.

use std::cell::RefCell;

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

    #[wasm_bindgen(method, catch, js_name = get)]
    fn member(this: &Lent, name: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = names)]
    fn members(this: &Lent) -> Result<Vec<String>, JsValue>;

    #[wasm_bindgen(method, catch, js_name = ask)]
    fn asked(this: &Lent, name: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(method, catch, js_name = fallBack)]
    fn own(this: &Lent, name: &JsValue, is_needed: bool) -> Result<JsValue, JsValue>;
}

/// A name as a string of JavaScript's. Making one takes longer than all the rest of reading a variable, so recent ones are kept.
fn key(name: &str) -> JsValue {
    thread_local! {
        static KEYS: RefCell<[(String, JsValue); 256]> = const { RefCell::new([const { (String::new(), JsValue::NULL) }; 256]) };
    }
    let place = name.bytes().fold(0_u8, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte));
    KEYS.with_borrow_mut(|keys| {
        let kept = &mut keys[usize::from(place)];
        if kept.0 != name || name.is_empty() {
            *kept = (name.into(), name.into());
        }
        kept.1.clone()
    })
}

/// A small integer as itself, and anything else as text.
fn setting(answer: Result<JsValue, JsValue>) -> Option<Value> {
    let answer = answer.map_err(keep).ok()?;
    answer.as_f64().map(|n| Value::from(n as i64)).or_else(|| answer.as_string().map(Value::from))
}

impl Vars for Lent {
    fn get(&self, name: &str) -> Option<Value> {
        setting(self.member(&key(name)))
    }

    fn names(&self) -> Vec<String> {
        self.members().map_err(keep).unwrap_or_default()
    }

    fn ask(&self, name: &str) -> Option<Value> {
        setting(self.asked(&key(name)))
    }

    fn fall_back(&self, name: &str, is_needed: bool) -> Option<Value> {
        setting(self.own(&key(name), is_needed))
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
