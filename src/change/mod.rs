//! Lists patches, and writes: the only code that changes the index, a branch or the work tree.
//!
//! Every write goes the same way. A survey reads the files involved, a selection marks their lines, a timeline gives
//! each file's state at each moment, and a transaction journals the difference and then makes it.

pub(crate) mod list;
mod ops;
mod plan;
mod write;

pub(crate) use list::file::{Change, File, Kind, Part, Patch};
pub(crate) use list::inventory::Inventory;
pub(crate) use ops::absorb::{AbsorbRequest, absorb};
pub(crate) use ops::commit::{CommitPlan, PlannedCommit, commit};
pub(crate) use ops::discard::{discard, revert};
pub(crate) use ops::outcome::{FilePreview, Listed, Outcome};
pub(crate) use ops::rewrite::{NewCommit, RewritePlan, rewrite};
pub(crate) use ops::session::Session;
pub(crate) use ops::stage::{stage, stage_text, unstage};
pub(crate) use ops::survey::look_up;
pub(crate) use ops::undo::{Logged, log, undo};
pub(crate) use plan::selection::{Named, Selection};
pub(crate) use plan::source::Source;
