//! What all tools share: the `Tool` trait, reading arguments, schemas, and the context of a call.

pub(crate) mod arguments;
mod context;
mod nested_paths;
pub(crate) mod placement;
mod schema;
mod tool;

pub(crate) use context::Context;
pub(crate) use schema::WORK_TREE;
pub use tool::ToolSpec;
pub(crate) use tool::{Effect, Info, TOOLSETS, Tool};
