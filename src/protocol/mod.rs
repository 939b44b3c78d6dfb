//! Results as JSON, and a server that answers JSON requests. This needs the feature `serde`.
//!
//! [`Outcome`](crate::Outcome), [`Odds`](crate::Odds), [`Estimate`](crate::Estimate), [`Value`](crate::Value) and
//! [`Error`](crate::Error) implement `Serialize` with the fields of `docs/reference/protocol.md`, which are a contract. Nothing
//! builds a tree first, so an object takes no memory beyond its text.
//!
//! ```
//! let mut server = lambdice::protocol::Server::new(lambdice::Engine::new());
//! let mut reply = Vec::new();
//! server.answer(br#"{"id": 1, "op": "compile", "expr": "3d6"}"#, &mut reply)?;
//! assert_eq!(reply, b"{\"id\":1,\"scheme\":\"(total (roll 3 6))\"}\n");
//! # Ok::<(), std::io::Error>(())
//! ```

pub(crate) mod answer;
mod forms;
mod guard;
pub(crate) mod json;
pub(crate) mod members;
mod odds;
mod op;
mod reply;
pub(crate) mod request;
pub(crate) mod responder;
pub(crate) mod roll;
mod saved;
mod server;
mod settings;
mod slot;
pub(crate) mod totals;
mod turns;

pub use self::server::Server;
