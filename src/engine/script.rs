//! Loading, checking and calling Scheme.

use std::sync::Arc;

use foldhash::HashSet;

use super::{Engine, Function};
use crate::base::error::{Error, NamedText, Result, Span};
use crate::dice::operate::result;
use crate::dice::table::Mode;
use crate::emit::Script;
use crate::language::{GAMES, language};
use crate::notation::lower::NAMES;
use crate::roll::totalled;
use crate::scheme::code::Unit;
use crate::scheme::expand::{self, Expansion};
use crate::scheme::ir::{Ir, Key, key_name};
use crate::scheme::reader::{is_unfinished, read_all};
use crate::scheme::runtime::HostFunction;
use crate::scheme::scope::{Binding, Scopes, USER_PREFIX};
use crate::scheme::syntax::{Kind, Syntax};
use crate::scheme::value::Value;
use crate::scheme::{self, compile, sexp};

/// The most faults that checking one script reports by setting the faulty form aside and starting again.
const FAULTS: usize = 100;
/// The most bytes that it reads again for that, so that a long script with many faults is not slow.
const REREAD: usize = 8 << 20;

fn defined_keys(body: &Ir) -> impl Iterator<Item = &Key> {
    body.walk().filter_map(|ir| if let Ir::Define(key, _) = ir { Some(key) } else { None })
}

impl Engine {
    /// The games that [`load_game`](Engine::load_game) knows.
    pub fn games() -> impl Iterator<Item = &'static str> {
        GAMES.iter().map(|(name, _)| *name)
    }

    /// Whether Scheme text stops in the middle of a form, so that a prompt should ask for more.
    pub fn is_unfinished(scheme: &str) -> bool {
        read_all(scheme).is_err_and(|error| is_unfinished(&error))
    }

    /// Runs a script, whose definitions dice text and later scripts can then
    /// use. Gives the value of its last form, with a pool totalled. If it
    /// fails, its definitions are undone. `name` is for error messages.
    pub fn load(&mut self, name: &str, source: &str) -> Result<Value> {
        self.load_script(Script::text(Some(name), source), false)
    }

    /// Loads one of the [`games`](Engine::games).
    pub fn load_game(&mut self, name: &str) -> Result<()> {
        self.load_script(Script::Game(name.to_owned()), false).map(drop)
    }

    /// As [`load`](Engine::load), for text that is not from a file.
    pub fn eval(&mut self, source: &str) -> Result<Value> {
        self.load_script(Script::text(None, source), false)
    }

    /// As [`load`](Engine::load), for an emitted file: the names that lowering
    /// emits have their standard meaning, whatever earlier scripts have defined.
    pub fn run(&mut self, name: &str, source: &str) -> Result<Value> {
        self.load_script(Script::text(Some(name), source), true)
    }

    /// The scopes that an emitted file is read in.
    fn standard_scopes(&self) -> Scopes {
        let mut scopes = self.vm.scopes.clone();
        scopes.uncover(NAMES.split_whitespace().map(|name| (name, language().known(name))));
        // As in dice text, a variable of the host's comes before a definition of the same name.
        for (variable, _) in self.vm.rt.variables.iter() {
            for spelling in [variable.to_owned(), format!("{USER_PREFIX}{variable}")] {
                if matches!(scopes.get(0).names.get(&*spelling), Some(Binding::Global(_))) {
                    scopes.get_mut(0).bind(
                        spelling.into(),
                        Binding::Global(format!("{variable}\0variable").into()),
                    );
                }
            }
        }
        scopes
    }

    /// As [`eval`](Engine::eval), for one form.
    pub fn eval_sexp(&mut self, form: &lexpr::Value) -> Result<Value> {
        self.wake();
        let form = sexp::from_lexpr(form)?;
        let (value, lasts) = self.forms(
            std::slice::from_ref(&form),
            form.walk().count(),
            (self.vm.scopes.clone(), None),
            None,
        )?;
        if lasts {
            self.history.add(Script::text(None, &form.to_string()));
        }
        Ok(value)
    }

    /// Calls a procedure by name. A pool as its result is totalled.
    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value> {
        self.wake();
        self.begin(Mode::Plain)?;
        if self.vm.overfull {
            self.vm.check_memory()?;
        }
        let program =
            expand::expression(&Syntax::symbol(name), &self.vm.scopes, self.vm.options())?;
        let procedure = match &program.body {
            Ir::Global(key, _) => {
                self.vm.global(key).ok_or_else(|| self.suggest_name(Error::unbound(name)))?
            }
            _ => {
                let entry =
                    self.vm.link_once(Arc::new(compile::program(&program, language(), None)?))?;
                let stop = self.vm.start(entry);
                self.drive(stop)?.done()?
            }
        };
        let arguments = arguments
            .iter()
            .map(|argument| self.vm.rt.heap.import(&argument.datum()))
            .collect::<Result<Vec<_>>>()?;
        let stop = self.vm.call(procedure, &arguments);
        let value = self.drive(stop)?.done()?;
        let value = result(&mut self.vm.rt, value).map_err(|signal| signal.into_error())?;
        Value::export(&mut self.vm.rt, value)
    }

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
        self.register_typed(name, function, false);
    }

    /// As [`register`](Engine::register), for a closure whose result depends only on its arguments.
    pub fn register_pure<Arguments>(&mut self, name: &str, function: impl Function<Arguments>) {
        self.register_typed(name, function, true);
    }

    /// As [`register`](Engine::register), for a closure that takes any number of arguments, and is `pure` or not.
    pub fn register_variadic(
        &mut self,
        name: &str,
        pure: bool,
        function: impl Fn(&[Value]) -> Result<Value> + Send + Sync + 'static,
    ) {
        let body = Box::new(move |arguments: Vec<Syntax>| {
            Ok(function(&arguments.into_iter().map(Value::of).collect::<Vec<_>>())?.datum())
        });
        self.define_function(Arc::new(HostFunction {
            name: name.to_owned(),
            arity: None,
            pure,
            body,
        }));
    }

    fn register_typed<Arguments, F: Function<Arguments>>(
        &mut self,
        name: &str,
        function: F,
        pure: bool,
    ) {
        let body = Box::new(move |arguments: Vec<Syntax>| {
            Ok(function.invoke(&mut arguments.into_iter().map(Value::of))?.datum())
        });
        self.define_function(Arc::new(HostFunction {
            name: name.to_owned(),
            arity: Some(F::ARITY),
            pure,
            body,
        }));
    }

    pub(super) fn define_function(&mut self, function: Arc<HostFunction>) {
        self.history.add_function(function.clone());
        let (host, hidden) = (
            self.vm.rt.heap.foreign(function.clone()),
            Key::from(format!("{}\0host", function.name)),
        );
        self.vm.scopes.get_mut(0).bind(hidden.clone(), Binding::Global(hidden.clone()));
        self.vm.set_global(&hidden, host);
        // Pools are totalled by Scheme on their way in, since odds may need to pause for that.
        let list = |items: Vec<Syntax>| Syntax::list(items, Span::NONE);
        let (name, host, result) =
            (Syntax::symbol(&function.name), Syntax::symbol(&hidden), Syntax::builtin("result"));
        let params: Vec<Syntax> = (0..function.arity.unwrap_or(1))
            .map(|index| Syntax::symbol(&index.to_string()))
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
        let limits = std::mem::replace(
            &mut self.vm.rt.limits,
            crate::Limits::default().with_memory(u64::MAX),
        );
        let interrupt = std::mem::take(&mut self.vm.rt.interrupt);
        // Nothing can make this fail, with those out of the way.
        let _ = self.forms(
            &[list(vec![Syntax::builtin("define"), header, call])],
            0,
            (self.vm.scopes.clone(), None),
            None,
        );
        self.vm.rt.interrupt = interrupt;
        self.set_limits(limits);
    }

    pub(super) fn load_script(&mut self, script: Script, is_emitted: bool) -> Result<Value> {
        self.wake();
        let source = script.source()?;
        crate::base::limits::check_file_size(&source.text)?;
        let scopes = if is_emitted { self.standard_scopes() } else { self.vm.scopes.clone() };
        self.outputs.loading = Some(false);
        let result = read_all(&source.text).and_then(|forms| {
            self.forms(&forms, source.text.len(), (scopes, None), Some(source.clone()))
        });
        if self.outputs.loading.take() == Some(true) && result.is_err() {
            self.outputs.forget();
        }
        let (value, lasts) = result.map_err(|error| self.suggest_name(error.within(&source)))?;
        if lasts || (script.name().is_some() && !is_emitted) {
            self.history.add(script);
        }
        Ok(value)
    }

    /// Runs forms, after the code of a `library` that is in the scopes but has not run. Gives their value,
    /// and whether they define or assign anything.
    pub(super) fn forms(
        &mut self,
        forms: &[Syntax],
        size: usize,
        (scopes, library): (Scopes, Option<&Arc<Unit>>),
        source: Option<Arc<NamedText>>,
    ) -> Result<(Value, bool)> {
        self.begin(Mode::Plain)?;
        self.vm.rt.interrupt.check()?;
        let Expansion { program, scopes, .. } =
            expand::program(forms, &scopes, self.vm.options().for_text(size))?;
        let program = totalled(program);
        let unit = Arc::new(compile::program(&program, language(), source)?);
        let keys: Vec<&Key> = defined_keys(&program.body).collect();
        self.outputs.assigned.retain(|key| !keys.contains(&key));
        self.vm.kept = keys
            .iter()
            .map(|key| self.vm.global(key).unwrap_or(scheme::word::Word::UNBOUND))
            .collect();
        let earlier = std::mem::replace(&mut self.vm.scopes, scopes);
        let stop = self.vm.link_once(unit).and_then(|entry| {
            if let Some(library) = library {
                self.vm.kept.push(scheme::word::Word::code(entry, 0));
                let stop =
                    self.vm.link_once(library.clone()).and_then(|entry| self.vm.start(entry));
                self.finish(stop)?;
            }
            self.vm.start(entry)
        });
        let mut result = self.finish(stop);
        let lasts = !keys.is_empty() || !self.vm.scopes.same(&earlier);
        // A full engine must still take a script that adds nothing, or that frees memory by defining a name anew.
        if result.is_ok() && (self.vm.overfull || lasts) {
            // A copy of the machine is without the old values.
            result = self.vm.check_memory().or_else(|_| self.vm.fork().check_memory()).and(result);
        }
        let old_values = std::mem::take(&mut self.vm.kept);
        self.vm.assigned.retain(|key| !keys.contains(&key));
        if self.outputs.loading == Some(true) {
            self.outputs.assigned.append(&mut self.vm.assigned);
            self.outputs.steps = self.limits().steps().min(1 << 62) - self.vm.rt.steps_left();
        }
        if result.is_err() {
            self.vm.scopes = earlier;
            keys.iter().zip(old_values).for_each(|(key, old)| self.vm.set_global(key, old));
        }
        Ok((result?, lasts || program.body.walk().any(|ir| matches!(ir, Ir::SetGlobal(..)))))
    }

    /// Finds a script's faults of syntax and its unbound names, in order, without running it.
    /// The script is Scheme, unless the engine's dialect is [one of programs](crate::Dialect::is_program).
    pub fn check_script(&mut self, name: &str, source: &str) -> Vec<Error> {
        self.vm.rt.interrupt.clear();
        let mut problems = Vec::new();
        let read = |source| match self.dialect().is_program() {
            true => crate::programs::anydice::read(source)
                .map(|program| (program.script(), [program.missing, program.warnings].concat())),
            false => read_all(source).map(|forms| (forms, Vec::new())),
        };
        match read(source) {
            Ok((forms, missing)) => {
                problems.extend(missing);
                self.check_forms(forms, source.len(), &mut problems);
            }
            Err(error) => problems.push(error),
        }
        problems.sort_by_key(|problem| problem.span().map(|span| span.start));
        problems.dedup_by(|a, b| a.span() == b.span() && a.message() == b.message());
        let source = NamedText::new(Some(name), source);
        problems.into_iter().map(|problem| problem.at(Span::new(0, 0)).within(&source)).collect()
    }

    fn check_forms(&mut self, mut forms: Vec<Syntax>, size: usize, problems: &mut Vec<Error>) {
        let mut set_aside = HashSet::default();
        let expansion = loop {
            let error = match expand::program(
                &forms,
                &self.vm.scopes,
                expand::Options { optimize: false, ..self.vm.options().for_text(size) },
            ) {
                Ok(expansion) => break expansion,
                Err(error) => error,
            };
            let at = error.span().filter(|_| error.kind().is_catchable());
            problems.push(error);
            if let Some(at) =
                at.clone().filter(|_| problems.len() > (REREAD / size.max(1)).clamp(1, FAULTS))
            {
                return problems.push(
                    Error::limit("there are too many faults to check the rest of this script")
                        .at(at.into()),
                );
            }
            let Some(faulty) = at
                .and_then(|at| forms.iter_mut().find(|form| form.span.range().contains(&at.start)))
            else {
                return;
            };
            // It may have been meant to define any name in it.
            set_aside.extend(faulty.walk().filter_map(Syntax::name).map(str::to_owned));
            *faulty = Kind::Bool(false).into();
        };
        problems.extend(expansion.doubts);
        let defined: HashSet<&Key> = defined_keys(&expansion.program.body).collect();
        for ir in expansion.program.body.walk() {
            if let Ir::Global(key, span) | Ir::Variable(key, span) | Ir::SetGlobal(key, _, span) =
                ir
                && !defined.contains(key)
                && !set_aside.contains(key_name(key))
                && self.vm.global(key).is_none()
                && !matches!(self.vm.rt.variable(key_name(key)), Ok(Some(_)))
            {
                let error = Error::unbound(key_name(key)).at(*span);
                problems.push(if problems.len() < FAULTS {
                    self.suggest_name(error)
                } else {
                    error
                });
            }
        }
    }
}
