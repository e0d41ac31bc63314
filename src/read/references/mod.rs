//! Who uses a definition, and what a text calls.
//!
//! Files are searched for the name, and only those that have it are parsed. `resolve` then follows each use through
//! scopes, imports and types, opening further files through `project` as it needs them.

mod callers;
mod calls;
mod listing;
mod modules;
mod project;
mod resolve;
mod search;

pub(crate) use callers::{Caller, callers};
pub(crate) use calls::{Callee, callees};
pub(crate) use listing::{ReferencesRequest, list};
