//! Follows an expression to all that it may mean. One resolver serves every language.
//!
//! An answer is a set of [`Value`]s, since a name may have several bindings. Whatever is not understood adds
//! [`Value::Unknown`] to the set, so that the set never claims more than is proven.
//!
//! | File | Answers |
//! |---|---|
//! | `expressions` | what a call, an index or a type gives |
//! | `scopes` | what a bare name means at its place |
//! | `members` | what a module, a package or a type has by a name |
//! | `hierarchy` | what a type extends or implements |

mod expressions;
mod hierarchy;
mod members;
mod resolver;
mod scopes;
mod value;

pub(super) use expressions::fitting;
pub(super) use resolver::Resolver;
pub(super) use value::{BUILT_IN, FileScope, Leads, OutsideKind, Symbol, Value};
