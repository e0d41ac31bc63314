//! Who uses a definition, and what a text calls.
//!
//! The law is that no occurrence of a name vanishes: it is listed, or it is counted under what it was proven to mean.
//!
//! 1. `search` parses the files that have the name, and `target` picks the definition that is meant.
//! 2. `resolve` follows each occurrence through scopes, imports and types, opening further files through `project`.
//! 3. `judge` says what that makes the occurrence to the target: a use, an implementation, or something else.
//! 4. `findings` gathers the verdicts, and `listing` pages them.
//!
//! `trace` does the same for many definitions at once. `calls` and `chain` go the other way, from a caller to its callees.
//! None of these knows any language: each language's `Naming`, in `outline/languages/`, says all that is particular to it.

mod call_operator;
mod calls;
mod caveats;
mod chain;
mod code_files;
mod constructions;
mod declared;
mod declared_types;
mod findings;
mod follow;
mod judge;
mod lambdas;
mod lines;
mod listing;
mod lost_imports;
mod lost_members;
mod notebook;
mod other_names;
mod project;
mod query;
mod relations;
mod removed;
mod reply;
mod resolve;
mod search;
mod stand_ins;
mod subject;
mod target;
mod trace;
mod type_index;
mod verdict;

pub(crate) use calls::{Callee, callees, constants};
pub(crate) use declared_types::{DeclaredType, DeclaredTypes, declared_types};
pub(crate) use listing::{ReferencesRequest, list};
pub(crate) use query::DefinitionQuery;
pub(crate) use subject::{CalledInstance, Subject, SubjectKind, Trace, Usage};
pub(crate) use trace::trace;
pub(crate) use verdict::{Certainty, Relation};
