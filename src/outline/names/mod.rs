//! What one file says of its names: its scopes, what is bound in each, and where the wanted names occur.
//!
//! `idle` cuts the code that cannot matter.
//! `read` walks a syntax tree and shows each node to the language's [`Naming`], which notes scopes and bindings through a
//! [`Builder`]. `occurrences` then finds every wanted word in the text and says what it is there. Nothing here follows a
//! name into another file: `read/references/` does that, and asks the [`Naming`] where an import leads.

mod builder;
mod expr;
mod idle;
mod model;
mod naming;
mod occurrences;
mod read;
mod shallow;
mod syntax;
mod wanted;

pub(crate) use builder::Builder;
pub(crate) use expr::{Argument, Expr, Namespaces, ScopeId, Word};
pub(crate) use idle::{IdleRules, Statement};
pub(crate) use model::{
    Binding, BindingId, DEFAULT_EXPORT, ImplicitCall, Lambda, LexicalScope, Meaning, Names,
    Occurrence, Parameter, Reach, ScopeKind, Signature, UseKind, WHOLE_EXPORT,
};
pub(crate) use naming::{
    Conformance, Extensions, Files, Importer, InString, MemberLookup, NO_NAMING, Naming, Origin,
    Rebinding, Spelling,
};
pub(crate) use read::parse_what_matters;
pub(crate) use syntax::{NodeExt, WordList};
pub(crate) use wanted::WantedWords;
