//! Lists patches, and writes: the only code that changes the index, a branch or the work tree.
//!
//! Every write goes the same way. An operation in `ops` loads the files involved from `list`, and marks the selected
//! lines. A timeline in `plan` then gives each file's state at each moment, and `write` journals the difference and
//! makes it. `history` rewrites whole branches, and `merging` takes changes from one commit to another. Imports run in
//! the order `history`, `ops`, `merging`, `write`, `plan`, `list`.

mod errors;
pub(crate) mod history;
pub(crate) mod list;
mod merging;
mod ops;
mod plan;
mod show;
mod write;

pub(crate) use list::stopped::ConflictSet;
pub(crate) use ops::checkpoint;
pub(crate) use ops::commit_target::{CommitPlan, PlannedCommit};
pub(crate) use ops::discard::{discard, revert};
pub(crate) use ops::outcome::{FilePreview, ListedPatches, MadeCommit, Outcome};
pub(crate) use ops::rescue::record_losses;
pub(crate) use ops::rescue::work_trees::{removed_work_tree_notices, set_work_trees_aside};
pub(crate) use ops::resolve::{ResolveRequest, resolve};
pub(crate) use ops::restore::{RestoreRequest, restore};
pub(crate) use ops::session::Session;
pub(crate) use ops::stage::{stage, unstage};
pub(crate) use ops::start::{has_own_start, remove_start, take_start};
pub(crate) use ops::undo::{UndoRequest, undo};
pub(crate) use plan::resolution::{Choice, ConflictRef, Resolution};
pub(crate) use plan::selection::{SelectedId, Selection};
pub(crate) use show::conflicts::{ConflictListing, WantedConflicts, list_conflicts};
pub(crate) use show::patches::{ListRequest, list_patches};
pub(crate) use write::journal::{EntryState, Journal, LoggedOperation};
