//! The subcommands of the toolset `read`.

use std::path::{Path, PathBuf};

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::cli::subcommands::flags::{WORDS, switch};
use crate::cli::subcommands::request::{Request, text};
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::cli::subcommands::views::{FILES_WITH_MATCHES, NO_HEADING};
use crate::common::failure::Failure;
use crate::common::json::read_text;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "read",
        about: "Read files: whole, a range, a definition, or the lines that match",
        tool: "read_file",
        words: Words::Paths,
        flags: |command| repeating(command, &["symbol"]),
        prepare: take_symbols,
        examples: &[
            "morsel read src/app.py # the first page, with an outline if the file is long",
            "morsel read -s Flask.run -s Flask.wsgi_app # definitions, wherever they are",
            "morsel read src/app.py:888 # the definition around a line",
            "morsel read src/app.py:Flask.run src/cli.py:40-90 --no-docs # several places, without docstrings",
            "morsel read -s Flask.run --related # with its callers, tests and constants",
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
        flags: |command| with_types(repeating(command, &["glob"])),
        prepare: |request, matches| {
            take_query(request)?;
            take_globs(request, matches, Vec::new(), false)
        },
        examples: &[
            "morsel find retry when the pool is exhausted # the ten best definitions, the first with their code",
            "morsel find - -- src < trace.txt # a stack trace, within src",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "refs",
        aliases: &["callers", "references"],
        about: "List the uses of a definition",
        tool: "find_references",
        words: Words::Own(
            "NAME|PATH:LINE",
            "A definition by its name or its place; then the paths to look in",
        ),
        flags: |command| with_types(repeating(command, &["glob"])),
        prepare: take_definition,
        examples: &[
            "morsel refs Pool.acquire # all that must follow a change to it",
            "morsel refs src/db.py:120 tests # by its place, within tests",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "outline",
        about: "List the definitions of files or folders",
        tool: "list_code_definition_names",
        words: Words::Folder,
        flags: |command| with_types(repeating(command, &["glob"])),
        prepare: |request, matches| take_globs(request, matches, Vec::new(), false),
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
        flags: |command| {
            // To a hand that knows grep, `-r` is "recursive".
            with_types(repeating(command, &["pattern", "glob"]))
                .mut_arg("revision", |flag| flag.short(None))
                // Unlike a path, the pattern may be empty.
                .mut_arg(WORDS, |words| {
                    words.value_parser(OsStringValueParser::new().map(PathBuf::from))
                })
                .mut_arg("function_context", |flag| flag.short('W'))
                .mut_arg("max_count", |flag| flag.short('m'))
                .mut_arg("invert_match", |flag| flag.short('v'))
                .mut_arg("only_matching", |flag| flag.short('o'))
                .args([
                    FILES_WITH_MATCHES.arg().short('l'),
                    NO_HEADING.arg().conflicts_with("function_context"),
                    switch("smart-case", "Ignore case unless the pattern has a capital").short('S'),
                ])
        },
        prepare: take_search,
        examples: &[
            "morsel grep -i 'time.?out' src -g '*.py' # a regex, in some files",
            "morsel grep -W 'retry|backoff' # with the functions that hold the best matches",
            "morsel grep -F -C 2 -e --force # plain text that opens with a dash",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "ls",
        about: "List files, following ignore files",
        tool: "list_files",
        words: Words::Folder,
        flags: |command| with_types(repeating(command, &["glob"])),
        prepare: |request, matches| take_globs(request, matches, Vec::new(), false),
        examples: &[
            "morsel ls src -d 2 # two levels",
            "morsel ls -g '*.md' # by name",
        ],
        ..PLAIN
    },
];

fn take_query(request: &mut Request) -> Result<(), Failure> {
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

/// `-s` may be repeated, and `PATH:10-20` is a range.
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
    if let [word] = request.words[..]
        && symbols.is_empty()
        && !request.folder.has(word)
        && let Some((path, lines)) = word.to_str().and_then(|word| word.rsplit_once(':'))
        && let Some((Ok(start), Ok(end))) = lines
            .split_once(['-', ','])
            .map(|(start, end)| (start.parse::<u64>(), end.parse::<u64>()))
    {
        request.words = vec![Path::new(path)];
        request.arguments.extend([
            ("start_line".to_owned(), start.into()),
            ("end_line".to_owned(), end.into()),
        ]);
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
    take_globs(request, matches, Vec::new(), false)
}

fn with_types(command: Command) -> Command {
    let types = |name: &'static str, short, help| {
        Arg::new(name)
            .long(name)
            .short(short)
            .value_name("TYPE")
            .action(ArgAction::Append)
            .help(help)
    };
    command.args([
        types(
            "type",
            't',
            "Only files of this type, as ripgrep names them: py, rust, ts",
        ),
        types("type-not", 'T', "No files of this type"),
    ])
}

fn repeating(command: Command, flags: &[&str]) -> Command {
    flags.iter().fold(command, |command, name| {
        command.mut_arg(name, |flag| flag.action(ArgAction::Append))
    })
}

fn all_of(matches: &ArgMatches, flag: &str) -> Vec<String> {
    matches
        .try_get_many::<String>(flag)
        .ok()
        .flatten()
        .into_iter()
        .flatten()
        .cloned()
        .collect()
}

fn take_search(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let mut patterns = all_of(matches, "pattern");
    if patterns.is_empty() && !request.words.is_empty() {
        patterns.push(text(request.words.remove(0))?.to_owned());
    }
    take_patterns(request, &patterns);
    let has_capital = patterns.concat().contains(char::is_uppercase);
    if matches.get_flag("smart-case") && !has_capital {
        request.arguments.insert("ignore_case".into(), true.into());
    }
    if matches.get_flag(FILES_WITH_MATCHES.flag) {
        request.arguments.insert("files_only".into(), true.into());
    }
    // As for `git grep`, a path with a star is a glob. One with git's magic, such as `:!*.md`, is not just that.
    let mut globs = Vec::new();
    for word in std::mem::take(&mut request.words) {
        let name = word.to_string_lossy();
        if name.contains('*') && !name.starts_with(':') && !request.folder.has(word) {
            globs.push(name.into_owned());
        } else {
            request.words.push(word);
        }
    }
    take_globs(request, matches, globs, true)
}

/// Makes the one `pattern` that matches where any of `patterns` does.
fn take_patterns(request: &mut Request, patterns: &[String]) {
    let arguments = &mut request.arguments;
    let pattern = match patterns {
        [] => return,
        // An empty pattern matches every line. To a tool, an empty argument is an absent one.
        [only] if only.is_empty() => {
            arguments.remove("literal");
            arguments.remove("word");
            "^".to_owned()
        }
        [only] => only.clone(),
        several => {
            let is_literal = arguments.remove("literal").is_some();
            let mut choices = Vec::new();
            for pattern in several {
                if is_literal {
                    choices.push(regex::escape(pattern));
                } else {
                    choices.push(format!("(?:{pattern})"));
                }
            }
            choices.join("|")
        }
    };
    arguments.insert("pattern".into(), pattern.into());
}

/// Makes one `glob` of several, and of types. As in ripgrep, a glob that picks files overrules a type.
fn take_globs(
    request: &mut Request,
    matches: &ArgMatches,
    more: Vec<String>,
    takes_exclude: bool,
) -> Result<(), Failure> {
    let (negated, mut picked): (Vec<_>, Vec<_>) = all_of(matches, "glob")
        .into_iter()
        .chain(more)
        .partition(|glob| glob.starts_with('!'));
    if picked.is_empty() {
        picked = globs_of_types(&all_of(matches, "type"))?;
    }
    let negated = negated.iter().map(|glob| glob[1..].to_owned());
    let excluded: Vec<_> = negated
        .chain(all_of(matches, "exclude"))
        .chain(globs_of_types(&all_of(matches, "type-not"))?)
        .collect();
    // In braces, a glob with no slash would no longer match at any depth.
    let anywhere = |glob: &String| {
        if glob.contains('/') {
            glob.trim_start_matches("./").to_owned()
        } else {
            format!("**/{glob}")
        }
    };
    let either = |globs: &[String]| match globs {
        [one] => one.clone(),
        _ if globs.iter().all(|glob| !glob.contains('/')) => format!("{{{}}}", globs.join(",")),
        _ => format!(
            "{{{}}}",
            globs.iter().map(anywhere).collect::<Vec<_>>().join(",")
        ),
    };
    let arguments = &mut request.arguments;
    arguments.remove("glob");
    if !picked.is_empty() {
        arguments.insert("glob".into(), either(&picked).into());
    }
    if excluded.is_empty() {
        return Ok(());
    }
    if takes_exclude {
        arguments.insert("exclude".into(), excluded.into());
    } else if picked.is_empty() {
        arguments.insert("glob".into(), format!("!{}", either(&excluded)).into());
    } else {
        return Err(Failure::usage(
            "give globs that pick files, or globs with ! that leave them out",
        ));
    }
    Ok(())
}

fn globs_of_types(names: &[String]) -> Result<Vec<String>, Failure> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let known = ignore::types::TypesBuilder::new()
        .add_defaults()
        .definitions();
    let mut globs = Vec::new();
    for name in names {
        let found = known.iter().find(|known| known.name() == name);
        let found = found.ok_or_else(|| {
            Failure::usage(format!(
                "{name} is not one of ripgrep's types; try -g '*.{name}'"
            ))
        })?;
        globs.extend_from_slice(found.globs());
    }
    Ok(globs)
}
