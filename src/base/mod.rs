//! What every layer uses: errors, paths, settings, cancellation and small pieces of wording.

pub(crate) mod control;
pub(crate) mod conversation;
pub(crate) mod error;
pub(crate) mod exact_keys;
mod guard;
pub(crate) mod labels;
pub(crate) mod matcher;
pub(crate) mod message;
pub(crate) mod options;
pub(crate) mod parallel;
pub(crate) mod path;
pub(crate) mod wording;
