//! Results as JSON, and a server that answers JSON requests. This needs the feature `serde`.
//!
//! [`Outcome`](crate::Outcome), [`Odds`](crate::Odds), [`Estimate`](crate::Estimate), [`Value`](crate::Value) and
//! [`Error`](crate::Error) implement `Serialize` with the fields of `docs/protocol.md`, which are a contract. Nothing
//! builds a tree first, so an object takes no memory beyond its text.
//!
//! ```
//! let mut server = lambdice::protocol::Server::new(lambdice::Engine::new());
//! let mut reply = Vec::new();
//! server.answer(br#"{"id": 1, "op": "compile", "expr": "3d6"}"#, &mut reply)?;
//! assert_eq!(reply, b"{\"id\":1,\"scheme\":\"(total (roll 3 6))\"}\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod answer;
mod json;
mod odds;
mod reply;
mod request;
mod roll;
#[doc(hidden)]
pub mod scan;
mod server;

pub use self::answer::{Answer, scheme_object};
pub use self::json::write_line;
pub use self::request::Request;
pub use self::roll::Detail;
pub use self::server::Server;
