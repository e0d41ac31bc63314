//! The tools for rewriting a branch.

mod absorb;
mod rewrite;

use crate::tools::spec::ToolSpec;

pub(super) fn specs() -> Vec<ToolSpec> {
    vec![
        ToolSpec::of::<absorb::Absorb>(),
        ToolSpec::of::<rewrite::Rewrite>(),
    ]
}
