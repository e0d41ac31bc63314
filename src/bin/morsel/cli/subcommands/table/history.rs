//! The subcommands of the toolset `history`.

use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "absorb",
        about: "Fold changes into the commits that own their lines",
        tool: "git_absorb",
        words: Words::Selection,
        examples: &[
            "morsel absorb . --dry-run # see where each patch would go",
            "morsel absorb 3f2a9c1 --into HEAD~2 # into one commit",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "rewrite",
        about: "Reword, squash, reorder and split commits by one plan",
        tool: "git_rewrite",
        words: Words::Only("base"),
        examples: &[
            r#"morsel rewrite HEAD~2 --commits '[{"from": ["HEAD~1", "HEAD"], "message": "Add retries"}]' # squash the last two"#,
        ],
        ..PLAIN
    },
];
