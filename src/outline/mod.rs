//! Outlines: the definitions in a text, with their spans and nesting.
//!
//! It is pure: the same text always gives the same answer, and nothing here reads a file or the clock.
//!
//! Each language has one file in `languages/`. It names the language's reader, which is a query for a tree-sitter
//! grammar (run by `grammar/`) or a scanner (built on `lex/`). Both give byte ranges (`found`), which `assemble` turns
//! into definitions, and `lookup` searches.

// The languages share their machinery, so a build with only some of them leaves parts of it unused.
#![cfg_attr(not(feature = "languages"), allow(dead_code, unused_imports))]

mod assemble;
mod calls;
mod conditions;
mod definition;
mod docs;
mod entry;
mod found;
mod grammar;
mod label;
mod language;
mod languages;
mod layout;
mod lex;
mod limits;
mod lines;
mod lookup;
mod manifest;
mod mask;
pub(crate) mod names;
mod parse;
mod surroundings;
#[cfg(all(test, feature = "languages"))]
mod tests;
mod visibility;

pub(crate) use calls::{
    CallArgument, CallReader, CallSite, DeclaredParameter, EvidentType, FunctionHead,
    ImplicitConstructor, MemberPresence, Passing, ResultUse, ValueDestination,
};
pub(crate) use definition::Definition;
pub(crate) use docs::doc_spans;
pub(crate) use language::Language;
pub(crate) use layout::{LayoutProof, Leeway};
pub(crate) use limits::{MAX_BYTES, Skipped};
pub(crate) use manifest::Manifest;
pub(crate) use parse::{Outline, parses_cleanly};
pub(crate) use surroundings::{Encloser, Surroundings, WordKind};
pub(crate) use visibility::Visibility;
