//! Python's mappings and functions as the variables of a call. Only what a roll asks for is read.

use std::sync::Arc;

use lambdice::Value;
use lambdice::internal::Vars;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyMapping, PyString};

use crate::convert::{exact, helper};
use crate::host::Host;

/// How many mappings deep a dotted name may lead.
const DEPTH: usize = 100;

/// An engine's variables that are functions, by name, and its function for any name.
pub type Functions = (Py<PyDict>, Option<Py<PyAny>>);

struct Lent {
    host: Host,
    mapping: Option<Py<PyAny>>,
    resolver: Option<Py<PyAny>>,
    own: Option<Functions>,
}

fn is_mapping(thing: &Bound<'_, PyAny>) -> bool {
    thing.is_instance_of::<PyDict>() || thing.cast::<PyMapping>().is_ok()
}

pub fn lent(
    py: Python<'_>,
    host: &Host,
    vars: Option<Py<PyAny>>,
    own: Option<Functions>,
) -> PyResult<Option<Arc<dyn Vars>>> {
    let (mapping, resolver) = match vars {
        None if own.is_none() => return Ok(None),
        Some(vars) if is_mapping(vars.bind(py)) => (Some(vars), None),
        Some(vars) if !vars.bind(py).is_callable() => {
            return Err(PyTypeError::new_err("`vars` must be a mapping or a function"));
        }
        resolver => (None, resolver),
    };
    Ok(Some(Arc::new(Lent { host: host.clone(), mapping, resolver, own })))
}

/// A key may be a number, as in `{"slots": {1: 4}}`.
fn item<'py>(mapping: &Bound<'py, PyAny>, key: &str) -> PyResult<Option<Bound<'py, PyAny>>> {
    let get = |key: &Bound<'py, PyAny>| match mapping.cast::<PyDict>() {
        Ok(dict) => dict.get_item(key),
        Err(_) if mapping.contains(key)? => mapping.get_item(key).map(Some),
        Err(_) => Ok(None),
    };
    let found = match (get(&PyString::new(mapping.py(), key))?, key.parse::<i64>()) {
        (None, Ok(n)) => get(&PyInt::new(mapping.py(), n))?,
        (found, _) => found,
    };
    Ok(found.filter(|found| !found.is_none()))
}

/// What a mapping has for a name, each of whose dots may lead into another mapping.
fn find(mapping: &Bound<'_, PyAny>, name: &str, room: usize) -> PyResult<Option<Value>> {
    match item(mapping, name)? {
        Some(found) if found.is_callable() => return setting(name, &found.call0()?),
        Some(found) if found.is_instance_of::<PyInt>() || !is_mapping(&found) => {
            return setting(name, &found);
        }
        _ => {}
    }
    for (dot, _) in name.match_indices('.').take(room) {
        if let Some(inner) = item(mapping, &name[..dot])?.filter(is_mapping)
            && let Some(value) = find(&inner, &name[dot + 1..], room - 1)?
        {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn setting(name: &str, thing: &Bound<'_, PyAny>) -> PyResult<Option<Value>> {
    if thing.is_none() {
        Ok(None)
    } else if thing.is_instance_of::<PyString>() {
        Ok(Some(thing.extract::<String>()?.into()))
    } else if let Ok(n) = thing.extract::<i64>() {
        Ok(Some(n.into()))
    } else if thing.hasattr("as_integer_ratio")? {
        exact(thing).map(Some)
    } else {
        let kind = thing.get_type().name()?;
        Err(PyTypeError::new_err(format!("`{name}` must be a number or dice text, not {kind}")))
    }
}

impl Lent {
    fn resolve(&self, resolver: &Py<PyAny>, name: &str) -> Option<Value> {
        self.host.python(|py| setting(name, &resolver.bind(py).call1((name,))?))?
    }
}

impl Vars for Lent {
    fn get(&self, name: &str) -> Option<Value> {
        let mapping = self.mapping.as_ref()?;
        self.host.python(|py| find(mapping.bind(py), name, DEPTH))?
    }

    fn names(&self) -> Vec<String> {
        let names = |mapping| {
            self.host
                .python(|py| helper(py, "lambdice._values", "names")?.call1((mapping,))?.extract())
        };
        self.mapping.as_ref().and_then(names).unwrap_or_default()
    }

    fn ask(&self, name: &str) -> Option<Value> {
        self.resolve(self.resolver.as_ref()?, name)
    }

    fn fall_back(&self, name: &str, is_needed: bool) -> Option<Value> {
        let (named, resolver) = self.own.as_ref()?;
        let value = self.host.python(|py| find(named.bind(py), name, 0))?;
        value.or_else(|| self.resolve(resolver.as_ref().filter(|_| is_needed)?, name))
    }
}
