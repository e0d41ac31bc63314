//! The tools, one file each, and their only registry.

mod files;
mod history;
mod review;
mod staging;

use std::sync::LazyLock;

use crate::tool::ToolSpec;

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
