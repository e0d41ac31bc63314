//! The tools for reviewing changes and history.

mod blame;
mod diff;
mod diff_commit;
mod diff_file;
mod diff_page;
mod log;
mod status;

use crate::tools::spec::ToolSpec;

pub(super) fn specs() -> Vec<ToolSpec> {
    vec![
        ToolSpec::of::<diff_file::DiffFile>(),
        ToolSpec::of::<diff_commit::DiffCommit>(),
        ToolSpec::of::<diff::GitDiff>(),
        ToolSpec::of::<status::GitStatus>(),
        ToolSpec::of::<log::GitLog>(),
        ToolSpec::of::<blame::GitBlame>(),
    ]
}
