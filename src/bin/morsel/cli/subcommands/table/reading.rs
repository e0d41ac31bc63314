//! The subcommands of the toolset `read`.

use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "read",
        about: "Read files: whole, a range, a definition, or the lines that match",
        tool: "read_file",
        words: Words::Files,
        examples: &[
            "morsel read src/app.py # the first page, with an outline if the file is long",
            "morsel read src/app.py -s Flask.run # one definition",
            "morsel read src/app.py -L 120,180 -r HEAD~1 # a range, as it was a commit ago",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "outline",
        about: "List the definitions of a file or a folder",
        tool: "list_code_definition_names",
        words: Words::Folder,
        examples: &[
            "morsel outline src/app.py # with their lines",
            "morsel outline src -d 1 # top level only",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "grep",
        about: "Search files, and name the definition around each match",
        tool: "grep_files",
        words: Words::PatternAndPaths,
        examples: &[
            "morsel grep -i 'time.?out' src -g '*.py' # a regex, in some files",
            "morsel grep -F -C 2 -e --force # plain text that opens with a dash",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "ls",
        about: "List files, following ignore files",
        tool: "list_files",
        words: Words::Folder,
        examples: &[
            "morsel ls src -d 2 # two levels",
            "morsel ls -g '*.md' # by name",
        ],
        ..PLAIN
    },
];
