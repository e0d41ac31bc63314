//! The subcommands of the toolset `review`.

use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "status",
        about: "Show the branch and the changed files",
        tool: "git_status",
        examples: &["morsel status --json # for a script"],
        ..PLAIN
    },
    Subcommand {
        name: "diff",
        about: "Page or search a diff: unstaged, staged, or of a revision",
        tool: "git_diff_file",
        variant: Some(("git_diff_commit", &["revision"])),
        words: Words::RevisionAndPaths,
        examples: &[
            "morsel diff --staged src # what is staged below src",
            "morsel diff HEAD -L 501,900 # a window of the last commit's own diff",
            "morsel diff main...HEAD -e TODO # search a branch's changes",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "show",
        about: "Get an overview of a change, with every file in it",
        tool: "git_diff",
        words: Words::RevisionAndPaths,
        examples: &[
            "morsel show # the unstaged changes",
            "morsel show HEAD --max-tokens 3000 # a commit",
            "morsel show --since main # this branch and the uncommitted work",
            "morsel show main...HEAD --no-hunks # only the files and their changed definitions",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "log",
        about: "List or search commits",
        tool: "git_log",
        words: Words::RevisionAndPaths,
        examples: &[
            "morsel log main..HEAD -n 5 # a branch's last commits",
            "morsel log src/app.py -s Flask.run # the history of one definition",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "blame",
        about: "Show the commit that last changed each line",
        tool: "git_blame",
        words: Words::Files,
        examples: &["morsel blame src/app.py -s Flask.run # one definition"],
        ..PLAIN
    },
];
