//! The WebAssembly half of the JavaScript package. `lib/*.ts` gives it options and JavaScript's own types.
//!
//! Results cross as JSON. A value is in a list of one, so that it is parsed like any other field.

mod host;

use lambdice::internal::{self, Request};
use lambdice::protocol::Server;
use lambdice::report::Distribution;
use lambdice::{Dialect, Engine, Error, ErrorKind, Value};
use wasm_bindgen::prelude::*;

use crate::host::{Callback, Failure};

/// The module's memory never shrinks, and a browser may not grant it all of its 4 GiB.
const MEMORY: u64 = 1 << 30;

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

/// A small integer as itself, which is most totals.
fn total(value: &Value) -> JsValue {
    match value.as_i64().map(i32::try_from) {
        Some(Ok(small)) => small.into(),
        _ => listed(Some(value)).into(),
    }
}

#[wasm_bindgen]
pub struct Core {
    server: Server,
    resolver: Option<Callback>,
    /// Whether the engine has been told to ask for variables, which slows every roll that has some.
    asks: bool,
}

impl Core {
    fn with<T>(
        &mut self,
        resolver: Option<js_sys::Function>,
        work: impl FnOnce(&mut Server) -> lambdice::Result<T>,
    ) -> Result<T> {
        let resolvers: Vec<_> =
            resolver.map(Callback::new).into_iter().chain(self.resolver.clone()).collect();
        if !resolvers.is_empty() && !std::mem::replace(&mut self.asks, true) {
            self.server.engine().on_text(host::resolve);
        }
        host::during(resolvers, || work(&mut self.server))
    }

    fn engine<T>(&mut self, work: impl FnOnce(&mut Engine) -> lambdice::Result<T>) -> Result<T> {
        self.with(None, |server| server.with_engine(work))
    }
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn create() -> Core {
        let mut engine = Engine::new();
        engine.on_poll(host::has_thrown);
        Core { server: Server::new(engine), resolver: None, asks: false }
    }

    pub fn configure(&mut self, fields: &str, resolver: Option<js_sys::Function>) -> Result<()> {
        self.resolver = resolver.map(Callback::new).or(self.resolver.take());
        Ok(self.server.configure(&Request::parse(fields)?)?)
    }

    pub fn set_limits(&mut self, dice: Option<f64>, steps: Option<f64>, memory: Option<f64>) {
        let [dice, steps, memory] = [dice, steps, memory].map(|limit| limit.map(|n| n as u64));
        self.server.set_limits(dice, steps, memory.map(|bytes| bytes.min(MEMORY)));
    }

    pub fn run(
        &mut self,
        fields: &str,
        compiled: Option<Answer>,
        resolver: Option<js_sys::Function>,
        progress: Option<js_sys::Function>,
    ) -> Result<Answer> {
        let progress = progress.map(Callback::new);
        let tell = move |share| progress.iter().for_each(|progress| progress.tell(share));
        self.with(resolver, |server| {
            let compiled = compiled.map(|answer| answer.0.only_roll().cloned()).transpose()?;
            let request = compiled.into_iter().fold(Request::parse(fields)?, Request::with_roll);
            server.run(&request, tell).map(Answer)
        })
    }

    /// Two lines: the fields as far as the breakdown, and then the whole object, which need not be parsed until it is wanted.
    pub fn roll(&mut self, text: &str) -> Result<String> {
        let outcome = self.engine(|engine| engine.roll(text))?;
        let object = serde_json::to_string(&outcome).unwrap_or_default();
        // These fields come first, and inside a string the quotes around this name would be escaped.
        let head = object.split_once(r#","labels":"#).map_or("{", |(head, _)| head);
        Ok([head, "}\n", &object].concat())
    }

    pub fn total(&mut self, text: &str) -> Result<JsValue> {
        Ok(total(&self.engine(|engine| engine.total(text))?))
    }

    pub fn total_of(&mut self, compiled: &Answer) -> Result<JsValue> {
        Ok(total(&self.engine(|engine| engine.total(compiled.0.only_roll()?))?))
    }

    pub fn call(&mut self, name: &str, values: Vec<JsValue>) -> Result<String> {
        let arguments = values.iter().map(host::from_js).collect::<lambdice::Result<Vec<_>>>()?;
        Ok(listed(Some(&self.engine(|engine| engine.call(name, &arguments))?)))
    }

    pub fn register(&mut self, name: &str, body: js_sys::Function, pure: bool) {
        let body = Callback::new(body);
        self.server.engine().register_variadic(name, pure, move |values| body.invoke(values));
    }

    pub fn take_output(&mut self) -> String {
        self.server.engine().take_output()
    }

    pub fn copy(&mut self) -> Core {
        let mut server = self.server.fork();
        server.engine().on_poll(host::has_thrown);
        Core { server, resolver: self.resolver.clone(), asks: self.asks }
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
        Ok(self.0.to_json(&Request::parse(fields)?)?)
    }

    pub fn draw(&self, fields: &str) -> Result<String> {
        Ok(self.0.to_text(&Request::parse(fields)?)?)
    }

    pub fn value(&self) -> String {
        listed(if let internal::Answer::Loaded(value) = &self.0 { Some(value) } else { None })
    }

    /// The text that an outcome's spans point into.
    pub fn text(&self) -> Option<String> {
        if let internal::Answer::Roll(outcome) = &self.0 {
            Some(outcome.roll().text().to_owned())
        } else {
            None
        }
    }

    pub fn warnings(&self) -> Vec<Failure> {
        self.0.warnings().into_iter().map(Failure::from).collect()
    }

    /// Each outcome of several, or each distribution of a report.
    pub fn parts(&self) -> Vec<Answer> {
        self.0.parts().into_iter().map(Answer).collect()
    }

    pub fn copy(&self) -> Answer {
        Answer(self.0.clone())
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
