//! The native half of the Python package. `lambdice/*.py` gives it keyword arguments and Python's own types.

mod answer;
mod convert;
mod engine;
mod host;
mod options;
mod slot;
mod vars;

use lambdice::{Dialect, Engine};
use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module
        .add("DIALECTS", Dialect::ALL.iter().map(|dialect| dialect.name()).collect::<Vec<_>>())?;
    module.add("GAMES", Engine::games().collect::<Vec<_>>())?;
    module.add_class::<answer::Answer>()?;
    module.add_class::<engine::Core>()?;
    module.add_function(wrap_pyfunction!(answer::render_error, module)?)?;
    module.add_function(wrap_pyfunction!(answer::restore_outcome, module)?)?;
    module.add_function(wrap_pyfunction!(answer::restore_report, module)?)?;
    module.add_function(wrap_pyfunction!(convert::to_hexadecimal, module)?)?;
    module.add_function(wrap_pyfunction!(slot::before_fork, module)?)?;
    module.add_function(wrap_pyfunction!(slot::after_fork, module)?)
}
