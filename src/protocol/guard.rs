//! What is put around the work of every request: its variables, its deadline, and a net for panics.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use crate::base::error::{Error, ErrorKind, Result};
use crate::engine::{Engine, Loan};

pub(super) fn within<T>(
    engine: &mut Engine,
    loan: Option<Arc<Loan>>,
    timeout: Option<Duration>,
    work: impl FnOnce(&mut Engine) -> Result<T>,
) -> Result<T> {
    let is_lent = loan.is_some();
    if is_lent {
        engine.lend(loan);
    }
    timeout.inspect(|_| engine.set_deadline(timeout));
    let result = engine.guarded(work);
    timeout.inspect(|_| engine.set_deadline(None));
    if is_lent {
        engine.lend(None);
    }
    result.unwrap_or_else(|panic| Err(internal(&*panic)))
}

pub(super) fn internal(panic: &(dyn Any + Send)) -> Error {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
    Error::new(ErrorKind::Internal, format!("internal error: {cause}"))
        .with_hint("this is a fault in lambdice or in a host function, not in the request")
}
