//! The tools for listing, staging and committing patches.

mod checkpoint;
mod commit;
pub(super) mod conflicts;
mod discard;
mod list_patches;
mod preview;
pub(super) mod report;
mod restore;
pub(super) mod selection;
mod stage;
mod stage_lines;
mod undo;
mod unstage;

pub(super) use commit::message;

use crate::tools::spec::ToolSpec;

pub(super) fn specs() -> Vec<ToolSpec> {
    vec![
        ToolSpec::of::<list_patches::ListPatches>(),
        ToolSpec::of::<stage::StagePatch>(),
        ToolSpec::of::<stage_lines::StagePatchLines>(),
        ToolSpec::of::<unstage::Unstage>(),
        ToolSpec::of::<discard::Discard>(),
        ToolSpec::of::<commit::GitCommit>(),
        ToolSpec::of::<undo::Undo>(),
        ToolSpec::of::<checkpoint::GitCheckpoint>(),
        ToolSpec::of::<restore::Restore>(),
        ToolSpec::of::<conflicts::ListConflicts>(),
        ToolSpec::of::<conflicts::Resolve>(),
    ]
}
