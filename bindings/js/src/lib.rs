//! The WebAssembly half of the JavaScript package. `lib/*.ts` gives it options and JavaScript's own types.
//!
//! Results cross as JSON. A value is in a list of one, so that it is parsed like any other field.

mod host;
mod pack;

use std::sync::Arc;
use std::time::Duration;

use lambdice::internal::{self, Call, Request, Responder, Totals};
use lambdice::report::Distribution;
use lambdice::{Dialect, Engine, Error, ErrorKind, Roll, Value};
use wasm_bindgen::prelude::*;

use crate::host::{Callback, Failure, Lent, settled};
use crate::pack::packed;

type Result<T> = std::result::Result<T, Failure>;

#[wasm_bindgen]
pub fn names(of: &str) -> Vec<String> {
    match of {
        "games" => Engine::games().map(str::to_owned).collect(),
        _ => Dialect::ALL.iter().map(Dialect::to_string).collect(),
    }
}

fn listed(value: Option<&Value>) -> String {
    serde_json::to_string(&[value]).unwrap_or_default()
}

#[wasm_bindgen]
pub fn render_error(text: &str, fields: &str) -> Result<String> {
    Ok(Request::options(fields)?.detail().text_of_error(&Error::new(ErrorKind::Value, text)))
}

fn floats(totals: Totals) -> lambdice::Result<JsValue> {
    let is_exact = |n: &i64| n.unsigned_abs() < 1 << 53;
    let all = match totals {
        Totals::Real(all) => all,
        Totals::Whole(all) if all.iter().all(is_exact) => {
            all.into_iter().map(|n| n as f64).collect()
        }
        Totals::Whole(_) => {
            let message = "an array of numbers cannot hold a total past 2^53";
            return Err(Error::new(ErrorKind::Value, message).with_hint("use rolls()"));
        }
    };
    Ok(js_sys::Float64Array::from(&all[..]).into())
}

/// Outcomes are packed, a small total is itself, and an [`Answer`] is only for what must stay in the module. All else
/// is JSON, which for wanted dice is in an array so that it can be told from an outcome.
fn crossing(answer: internal::Answer, request: &Request, given: &str) -> lambdice::Result<JsValue> {
    use internal::Answer::*;
    Ok(match answer {
        Roll(rolled) => packed(&[rolled], request, given)?.into(),
        Rolls(all, _) => packed(&all, request, given)?.into(),
        Total(value) | Loaded(value) => match value.as_i64().map(i32::try_from) {
            Some(Ok(small)) => small.into(),
            _ => listed(Some(&value)).into(),
        },
        Totals(totals) => floats(totals)?,
        Message(..) | Report(_) | Inspected(_) | Saved(_) => Answer(answer).into(),
        Wants(..) => js_sys::Array::of1(&answer.to_json(request)?.into()).into(),
        other => other.to_json(request)?.into(),
    })
}

#[wasm_bindgen]
pub struct Core(Responder);

impl Core {
    fn around(mut responder: Responder) -> Core {
        responder.engine().on_poll(host::has_thrown);
        Core(responder)
    }

    fn ask(
        &mut self,
        fields: &str,
        (text, compiled): (&str, Option<&Roll>),
        vars: Option<Lent>,
        progress: Option<js_sys::Function>,
    ) -> Result<JsValue> {
        let request = Request::options(fields)?;
        let vars = vars.map(|vars| Arc::new(vars) as _);
        let progress = progress.map(Callback::new);
        let progress = progress.map(|progress| Arc::new(move |share| progress.tell(share)) as _);
        let call = Call { compiled, vars, progress, ..Call::new(&request, text) };
        Ok(crossing(settled(self.0.run(&call))?, &request, text)?)
    }
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn create() -> Core {
        Core::around(Responder::new(Engine::new()))
    }

    pub fn run(
        &mut self,
        fields: &str,
        text: &str,
        vars: Option<Lent>,
        progress: Option<js_sys::Function>,
    ) -> Result<JsValue> {
        self.ask(fields, (text, None), vars, progress)
    }

    pub fn run_compiled(
        &mut self,
        fields: &str,
        compiled: &Answer,
        vars: Option<Lent>,
        progress: Option<js_sys::Function>,
    ) -> Result<JsValue> {
        let roll = compiled.0.only_roll()?;
        self.ask(fields, (roll.text(), Some(roll)), vars, progress)
    }

    pub fn call(&mut self, name: &str, values: Vec<JsValue>, vars: Option<Lent>) -> Result<String> {
        let arguments = values.iter().map(host::from_js).collect::<lambdice::Result<Vec<_>>>()?;
        let vars = vars.map(|vars| Arc::new(vars) as _);
        let value =
            self.0.with_engine(vars, Duration::ZERO, |engine| engine.call(name, &arguments));
        Ok(listed(Some(&settled(value)?)))
    }

    pub fn register(&mut self, name: &str, body: js_sys::Function, pure: bool) {
        let body = Callback::new(body);
        self.0.engine().register_variadic(name, pure, move |values| body.invoke(values));
    }

    /// Requests that would give a new engine its settings and variables.
    pub fn settings(&mut self) -> Vec<String> {
        self.0.settings()
    }

    pub fn take_output(&mut self) -> String {
        self.0.take_output()
    }

    pub fn copy(&mut self) -> Core {
        Core::around(self.0.fork())
    }
}

/// What a request came to.
#[wasm_bindgen]
pub struct Answer(internal::Answer);

impl Answer {
    fn distribution(&self) -> Result<&Distribution> {
        match &self.0 {
            internal::Answer::Report(report) => Ok(&report.distributions()[0]),
            _ => Err(Error::new(ErrorKind::Request, "this is another kind of answer").into()),
        }
    }
}

#[wasm_bindgen]
impl Answer {
    pub fn json(&self, fields: &str) -> Result<String> {
        Ok(self.0.to_json(&*Request::options(fields)?)?)
    }

    pub fn draw(&self, fields: &str) -> Result<String> {
        Ok(self.0.to_text(&*Request::options(fields)?)?)
    }

    /// The outcomes of a message.
    pub fn rolls(&self, fields: &str) -> Result<String> {
        Ok(packed(&self.0.rolls(), &*Request::options(fields)?, "")?)
    }

    /// The text that an outcome's spans point into.
    pub fn expr(&self) -> Option<String> {
        self.0.expr().map(str::to_owned)
    }

    pub fn edited(&self, fields: &str) -> Result<Answer> {
        Ok(Answer(self.0.edited(&Request::parse(fields)?)?))
    }

    pub fn warnings(&self) -> Vec<Failure> {
        self.0.warnings().into_iter().map(Failure::from).collect()
    }

    /// Each distribution of a report.
    pub fn parts(&self) -> Vec<Answer> {
        self.0.parts().into_iter().map(Answer).collect()
    }

    /// The distribution of each field, in the order of the object's `fields`.
    pub fn fields(&self) -> Vec<Answer> {
        self.0.fields().into_iter().map(|(_, own)| Answer(own)).collect()
    }

    pub fn chance(&self, fields: &str) -> Result<String> {
        Ok(serde_json::to_string(&self.0.chance(&Request::parse(fields)?)?).unwrap_or_default())
    }

    pub fn percentile(&self, percent: f64) -> Result<String> {
        Ok(listed(self.distribution()?.percentile(percent)))
    }
}
