//! The functions of `lambdice.h`, which says what each does. No panic leaves any of them.

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use library::protocol::Server;
use library::{Error, ErrorKind, Interrupt};

pub struct Engine {
    server: Mutex<Server>,
    interrupt: Interrupt,
    /// How many times it has been cancelled.
    cancels: Mutex<u64>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine {
    fn answer(&self, request: &[u8]) -> Vec<u8> {
        let before = *lock(&self.cancels);
        let (mut server, mut reply) = (lock(&self.server), Vec::new());
        let cancels = lock(&self.cancels);
        if *cancels == before {
            self.interrupt.reset();
        } else {
            self.interrupt.cancel();
        }
        drop(cancels);
        // A vector takes whatever is written to it.
        let _ = server.answer(request, &mut reply);
        reply
    }
}

fn refusal(kind: ErrorKind, message: &str) -> Vec<u8> {
    Server::refusal(Error::new(kind, message))
}

#[unsafe(no_mangle)]
pub extern "C" fn lambdice_engine_new() -> Option<Box<Engine>> {
    let new = || {
        let mut server = Server::new(library::Engine::new());
        server.set_trusting(true);
        let interrupt = server.engine().interrupt();
        Box::new(Engine { server: Mutex::new(server), interrupt, cancels: Mutex::new(0) })
    };
    catch_unwind(new).ok()
}

/// # Safety
///
/// `request` is null, or ends in a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lambdice_request(
    engine: Option<&Engine>,
    request: *const c_char,
) -> *mut c_char {
    let mut reply = match engine {
        None => refusal(ErrorKind::Request, "the engine is a null pointer"),
        Some(_) if request.is_null() => {
            refusal(ErrorKind::Request, "the request is a null pointer")
        }
        Some(engine) => {
            // SAFETY: it is not null, and the caller has promised the zero byte.
            let request = unsafe { CStr::from_ptr(request) }.to_bytes();
            catch_unwind(AssertUnwindSafe(|| engine.answer(request)))
                .unwrap_or_else(|_| refusal(ErrorKind::Internal, "internal error: a panic"))
        }
    };
    reply.pop_if(|last| *last == b'\n');
    // JSON has no zero byte in it.
    CString::new(reply).unwrap_or_default().into_raw()
}

#[unsafe(no_mangle)]
pub extern "C" fn lambdice_cancel(engine: Option<&Engine>) {
    if let Some(engine) = engine {
        let mut cancels = lock(&engine.cancels);
        *cancels = cancels.wrapping_add(1);
        engine.interrupt.cancel();
    }
}

/// # Safety
///
/// `reply` is null, or is from `lambdice_request`, unchanged and not yet freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lambdice_reply_free(reply: *mut c_char) {
    if !reply.is_null() {
        // SAFETY: the caller has promised that it is from `into_raw`.
        drop(unsafe { CString::from_raw(reply) });
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn lambdice_engine_free(engine: Option<Box<Engine>>) {
    let _ = catch_unwind(AssertUnwindSafe(|| drop(engine)));
}
