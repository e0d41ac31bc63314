//! The tools, one file each, and their only registry.

mod files;
mod history;
mod review;
pub(crate) mod spec;
mod staging;

use std::sync::LazyLock;

use crate::tools::spec::ToolSpec;

/// In the order that clients list them.
pub(crate) static REGISTRY: LazyLock<Vec<ToolSpec>> = LazyLock::new(|| {
    [
        files::specs(),
        review::specs(),
        staging::specs(),
        history::specs(),
    ]
    .into_iter()
    .flatten()
    .collect()
});
