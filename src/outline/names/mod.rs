//! What one file says of its names: scopes, what is bound in each, and where a name is used.
//!
//! `rules` has what is particular to each language as data, and `imports` its import statements. Following a name into
//! other files is left to the caller.

mod collect;
mod expression;
mod imports;
mod model;
mod rules;

pub(crate) use model::{Binding, Expr, Family, Meaning, Names, ScopeKind, Use, UseKind};
