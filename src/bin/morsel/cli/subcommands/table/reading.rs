//! The subcommands of the toolset `read`.

use clap::{ArgAction, ArgMatches};

use crate::cli::subcommands::request::{Request, text};
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::common::failure::Failure;
use crate::common::json::read_text;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "read",
        about: "Read files: whole, a range, a definition, or the lines that match",
        tool: "read_file",
        words: Words::Paths,
        flags: |command| command.mut_arg("symbol", |flag| flag.action(ArgAction::Append)),
        prepare: take_symbols,
        examples: &[
            "morsel read src/app.py # the first page, with an outline if the file is long",
            "morsel read -s Flask.run -s Flask.wsgi_app # definitions, wherever they are",
            "morsel read src/app.py:888 # the definition around a line",
            "morsel read src/app.py -L 120,180 -r HEAD~1 # a range, as it was a commit ago",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "find",
        about: "Find the definitions that some words, an error or a stack trace are about",
        tool: "find_code",
        words: Words::Own(
            "WORD",
            "Plain words, identifiers, an error message or a stack trace; - for standard input",
        ),
        prepare: take_query,
        examples: &[
            "morsel find retry when the pool is exhausted # the ten best definitions",
            "morsel find - -- src < trace.txt # a stack trace, within src",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "refs",
        about: "List the uses of a definition, each with how sure it is",
        tool: "find_references",
        words: Words::Own(
            "NAME|PATH:LINE",
            "A definition by its name or its place; then the paths to look in",
        ),
        prepare: take_definition,
        examples: &[
            "morsel refs Pool.acquire # all that must follow a change to it",
            "morsel refs src/db.py:120 tests # by its place, within tests",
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

fn take_query(request: &mut Request, _: &ArgMatches) -> Result<(), Failure> {
    if request.arguments.contains_key("query") {
        return Ok(());
    }
    let words = request
        .words
        .drain(..)
        .map(text)
        .collect::<Result<Vec<_>, _>>()?;
    let query = if words == ["-"] {
        read_text("-".as_ref())?
    } else {
        words.join(" ")
    };
    request.set("query", &query)
}

/// `-s` may be repeated.
fn take_symbols(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let symbols: Vec<_> = ["symbol", "symbols"]
        .iter()
        .filter_map(|name| matches.get_many::<String>(name))
        .flatten()
        .cloned()
        .collect();
    if symbols.is_empty() && request.words.is_empty() && request.paths.is_empty() {
        return Err(Failure::usage("give a path, or a definition with -s"));
    }
    if symbols.len() > 1 {
        request.arguments.remove("symbol");
        request.arguments.insert("symbols".into(), symbols.into());
    }
    Ok(())
}

/// `--path` and the first word say which definition is meant, and the other paths where to look.
fn take_definition(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    if matches.contains_id("path") {
        let path = request.paths.remove(0);
        request.set("path", &path)?;
    }
    if !request.words.is_empty()
        && !["symbol", "line"]
            .iter()
            .any(|name| request.arguments.contains_key(*name))
    {
        let word = request.words.remove(0);
        match text(word)?
            .rsplit_once(':')
            .filter(|(_, line)| line.parse::<u32>().is_ok())
        {
            Some(_) => request.set("path", &request.folder.argument(word))?,
            None => request.set("symbol", text(word)?)?,
        }
    }
    Ok(())
}
