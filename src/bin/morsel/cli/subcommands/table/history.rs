//! The subcommands of the toolset `history`.

use super::staging::take_resolutions;
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::common::failure::Failure;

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
    Subcommand {
        name: "rebase",
        about: "Put the branch on another commit, with its uncommitted work, or list the conflicts",
        tool: "git_rewrite",
        words: Words::Own(
            "ONTO ID=SIDE",
            "The revision to build on, then resolutions as for `resolve`",
        ),
        prepare: |request, matches| {
            if request.words.is_empty() {
                return Err(Failure::usage("give the revision to build on"));
            }
            request.take_word("onto")?;
            take_resolutions(request, matches)
        },
        examples: &[
            "morsel rebase main --stack # with the branches inside this one",
            "morsel rebase main 41c07be=incoming # again, with a conflict settled",
        ],
        ..PLAIN
    },
];
