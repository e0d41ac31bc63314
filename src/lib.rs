//! Read a repository, review its changes and commit them, in pieces that fit a coding agent's context.
//!
//! A [`Toolbox`] serves one folder. Hand its [`ToolSpec`]s to a model, and its calls to [`Toolbox::call`]:
//!
//! ```
//! use morsel::{Options, Toolbox};
//!
//! let toolbox = Toolbox::new(".", Options::default())?;
//! for spec in toolbox.specs() {
//!     println!("{}: {}", spec.name(), spec.description());
//! }
//! match toolbox.call("read_file", serde_json::json!({"path": "Cargo.toml"})) {
//!     Ok(output) => print!("{}", output.text()),
//!     Err(error) => print!("{}", error.text()),
//! }
//! # Ok::<(), morsel::Error>(())
//! ```

mod base;
mod change;
mod conversation;
mod git;
mod hooks;
mod outline;
mod patch;
mod read;
mod reply;
mod review;
mod source;
mod toolbox;
mod tools;

pub use base::control::Control;
pub use base::conversation::{Caller, Via};
pub use base::error::{Error, ErrorKind};
pub use base::message::{Message, Wording};
pub use base::options::{Options, ReplyLimit};
pub use hooks::{Hooks, ToolEvent, ToolUse};
#[cfg(fuzzing)]
pub use patch::fuzz;
pub use reply::Output;
pub use toolbox::Toolbox;
pub use tools::spec::ToolSpec;
