//! Merges in memory, for the writes that take changes from one commit to another.
//!
//! [`Replay`] merges one change after the other, settles conflicts by the caller's resolutions and gathers the rest.
//! [`Carry`] then takes the index and the work tree to the result, with the uncommitted work in them. Neither changes
//! anything: the one makes trees, and the other adds steps to an operation.

mod ahead;
mod blocked;
mod carry;
mod files;
mod filters;
mod replay;

pub(crate) use carry::Carry;
pub(crate) use replay::Replay;
