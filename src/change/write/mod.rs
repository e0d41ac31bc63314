//! Carries a plan out: journals it, changes the index, refs and work tree, and recovers a write that was cut short.

pub(crate) mod journal;
pub(crate) mod landing;
pub(crate) mod operation;
pub(crate) mod transaction;
