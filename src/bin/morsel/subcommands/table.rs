//! What a subcommand adds to its tool's schema: a name, positional words, short flags and examples.

pub struct Subcommand {
    pub name: &'static str,
    pub about: &'static str,
    pub tool: &'static str,
    /// The tool that takes over when one of these arguments is given.
    pub variant: Option<(&'static str, &'static [&'static str])>,
    pub words: Words,
    pub examples: &'static [(&'static str, &'static str)],
}

/// What the positional words are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    /// Any number of paths.
    Paths,
    /// One word, for this argument.
    Only(&'static str),
    /// One path or more.
    Files,
    /// One path; by default the current folder.
    Folder,
    /// A pattern, then paths; by default the current folder.
    PatternAndPaths,
    /// A revision and paths, each optional.
    RevisionAndPaths,
    /// Patch IDs and paths, in any order.
    Selection,
}

/// An argument has the same letter wherever a subcommand has it.
pub const SHORT_FLAGS: [(&str, char); 13] = [
    ("pattern", 'e'),
    ("context", 'C'),
    ("symbol", 's'),
    ("revision", 'r'),
    ("depth", 'd'),
    ("glob", 'g'),
    ("ignore_case", 'i'),
    ("literal", 'F'),
    ("content", 'S'),
    ("message", 'm'),
    ("line_numbers", 'n'),
    ("count", 'n'),
    ("dry_run", 'n'),
];

const PLAIN: Subcommand = Subcommand {
    name: "",
    about: "",
    tool: "",
    variant: None,
    words: Words::Paths,
    examples: &[],
};

pub const SUBCOMMANDS: [Subcommand; 17] = [
    Subcommand {
        name: "read",
        about: "Read files: whole, a range, a definition, or the lines that match",
        tool: "read_file",
        words: Words::Files,
        examples: &[
            (
                "morsel read src/app.py",
                "the first page, with an outline if the file is long",
            ),
            ("morsel read src/app.py -s Flask.run", "one definition"),
            (
                "morsel read src/app.py -L 120,180 -r HEAD~1",
                "a range, as it was a commit ago",
            ),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "outline",
        about: "List the definitions of a file or a folder",
        tool: "list_code_definition_names",
        words: Words::Folder,
        examples: &[
            ("morsel outline src/app.py", "with their lines"),
            ("morsel outline src -d 1", "top level only"),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "grep",
        about: "Search files, and name the definition around each match",
        tool: "grep_files",
        words: Words::PatternAndPaths,
        examples: &[
            (
                "morsel grep -i 'time.?out' src -g '*.py'",
                "a regex, in some files",
            ),
            (
                "morsel grep -F -C 2 -e --force",
                "plain text that opens with a dash",
            ),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "ls",
        about: "List files, following ignore files",
        tool: "list_files",
        words: Words::Folder,
        examples: &[
            ("morsel ls src -d 2", "two levels"),
            ("morsel ls -g '*.md'", "by name"),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "status",
        about: "Show the branch and the changed files",
        tool: "git_status",
        examples: &[("morsel status --json", "for a script")],
        ..PLAIN
    },
    Subcommand {
        name: "diff",
        about: "Page or search a diff: unstaged, staged, or of a revision",
        tool: "git_diff_file",
        variant: Some(("git_diff_commit", &["revision"])),
        words: Words::RevisionAndPaths,
        examples: &[
            ("morsel diff --staged src", "what is staged below src"),
            (
                "morsel diff HEAD -L 501,900",
                "a window of the last commit's own diff",
            ),
            (
                "morsel diff main...HEAD -e TODO",
                "search a branch's changes",
            ),
        ],
    },
    Subcommand {
        name: "show",
        about: "Get an overview of a change, with every file in it",
        tool: "git_diff",
        words: Words::RevisionAndPaths,
        examples: &[
            ("morsel show", "the unstaged changes"),
            ("morsel show HEAD --max-tokens 3000", "a commit"),
            (
                "morsel show main...HEAD --no-hunks",
                "only the files and their changed definitions",
            ),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "log",
        about: "List or search commits",
        tool: "git_log",
        words: Words::RevisionAndPaths,
        examples: &[
            ("morsel log main..HEAD -n 5", "a branch's last commits"),
            (
                "morsel log src/app.py -s Flask.run",
                "the history of one definition",
            ),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "blame",
        about: "Show the commit that last changed each line",
        tool: "git_blame",
        words: Words::Files,
        examples: &[("morsel blame src/app.py -s Flask.run", "one definition")],
        ..PLAIN
    },
    Subcommand {
        name: "patches",
        about: "List changes as patches, each with an ID",
        tool: "git_list_patches",
        words: Words::Selection,
        examples: &[
            ("morsel patches src", "the unstaged patches below src"),
            ("morsel patches --staged", "the staged ones"),
            ("morsel patches 3f2a9c1", "one long patch, whole"),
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
            (
                "morsel stage 3f2a9c1 b07d5e4:0,2-4",
                "one patch, and some lines of another",
            ),
            (
                "morsel stage src --excluding debug",
                "a folder, but for the lines that match",
            ),
            (
                "morsel stage 3f2a9c1 --text 'retries = 2'",
                "a state between the index and the work tree",
            ),
        ],
    },
    Subcommand {
        name: "unstage",
        about: "Take patches out of the index",
        tool: "git_unstage",
        words: Words::Selection,
        examples: &[
            ("morsel unstage 3f2a9c1", "one patch"),
            ("morsel unstage src/app.py", "a whole file"),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "discard",
        about: "Take patches out of the work tree; `undo` brings them back",
        tool: "git_discard",
        words: Words::Selection,
        examples: &[(
            "morsel discard . --matching 'dbg!' --dry-run",
            "see what would go",
        )],
        ..PLAIN
    },
    Subcommand {
        name: "commit",
        about: "Commit a selection, what is staged, or a plan of several commits",
        tool: "git_commit",
        words: Words::Selection,
        examples: &[
            (
                "morsel commit 3f2a9c1 b07d5e4 -m 'Fix the parser'",
                "just these; the rest of the index stays staged",
            ),
            (
                r#"morsel commit --commits '[{"message":"A","ids":["3f2a9c1"]},{"message":"B","paths":["docs"]}]'"#,
                "two commits, or none",
            ),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "undo",
        about: "Take back the last write, or any other",
        tool: "git_undo",
        words: Words::Only("operation"),
        examples: &[
            ("morsel undo", "one more step back"),
            ("morsel undo --list", "what can be undone"),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "absorb",
        about: "Fold changes into the commits that own their lines",
        tool: "git_absorb",
        words: Words::Selection,
        examples: &[
            ("morsel absorb . --dry-run", "see where each patch would go"),
            ("morsel absorb 3f2a9c1 --into HEAD~2", "into one commit"),
        ],
        ..PLAIN
    },
    Subcommand {
        name: "rewrite",
        about: "Reword, squash, reorder and split commits by one plan",
        tool: "git_rewrite",
        words: Words::Only("base"),
        examples: &[(
            r#"morsel rewrite HEAD~2 --commits '[{"from": ["HEAD~1", "HEAD"], "message": "Add retries"}]'"#,
            "squash the last two",
        )],
        ..PLAIN
    },
];
