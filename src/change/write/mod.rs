//! Carries a plan out, whole or not at all.
//!
//! A write is an [`operation::Operation`]: a list of [steps](step), each of which names one thing, such as a file or a
//! branch, with its state before and after. A step can be [checked](check) against the repository, [applied](apply)
//! and reversed. [`transaction::Transaction`] stores the operation in the [`journal`] and then applies it. Rolling
//! back and undoing both apply the reversed steps, and [`recovery`] deals with a write that a kill cut short.

mod apply;
pub(crate) mod blobs;
pub(crate) mod check;
pub(crate) mod checkout;
pub(crate) mod commits;
pub(crate) mod journal;
pub(crate) mod merging;
pub(crate) mod operation;
mod recovery;
pub(crate) mod respelling;
pub(crate) mod step;
pub(crate) mod transaction;
pub(crate) mod work_tree;
