//! The subcommands of the toolset `stage`.

use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "patches",
        about: "List changes as patches, each with an ID",
        tool: "git_list_patches",
        words: Words::Selection,
        examples: &[
            "morsel patches src # the unstaged patches below src",
            "morsel patches --staged # the staged ones",
            "morsel patches 3f2a9c1 # one long patch, whole",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "stage",
        about: "Stage patches, or some of their lines",
        tool: "git_stage_patch",
        variant: Some(("git_stage_patch_lines", &["patch_id", "lines", "text"])),
        words: Words::Selection,
        examples: &[
            "morsel stage 3f2a9c1 b07d5e4:0,2-4 # one patch, and some lines of another",
            "morsel stage src --excluding debug # a folder, but for the lines that match",
            "morsel stage 3f2a9c1 --text 'retries = 2' # a state between the index and the work tree",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "unstage",
        about: "Take patches out of the index",
        tool: "git_unstage",
        words: Words::Selection,
        examples: &[
            "morsel unstage 3f2a9c1 # one patch",
            "morsel unstage src/app.py # a whole file",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "discard",
        about: "Take patches out of the work tree; `undo` brings them back",
        tool: "git_discard",
        words: Words::Selection,
        examples: &["morsel discard . --matching 'dbg!' --dry-run # see what would go"],
        ..PLAIN
    },
    Subcommand {
        name: "commit",
        about: "Commit a selection, what is staged, or a plan of several commits",
        tool: "git_commit",
        words: Words::Selection,
        examples: &[
            "morsel commit 3f2a9c1 b07d5e4 -m 'Fix the parser' # just these; the rest of the index stays staged",
            r#"morsel commit --commits '[{"message":"A","ids":["3f2a9c1"]},{"message":"B","paths":["docs"]}]' # two commits, or none"#,
        ],
        ..PLAIN
    },
    Subcommand {
        name: "checkpoint",
        about: "Record the work tree, so that --since can tell later changes from earlier ones",
        tool: "git_checkpoint",
        words: Words::Only("name"),
        examples: &[
            "morsel checkpoint # take `start`, before you edit",
            "morsel commit --since start -m 'Fix it' # only what changed after it",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "undo",
        about: "Take back the last write, or any other",
        tool: "git_undo",
        words: Words::Only("operation"),
        examples: &[
            "morsel undo # one more step back",
            "morsel undo --list # what can be undone",
        ],
        ..PLAIN
    },
];
