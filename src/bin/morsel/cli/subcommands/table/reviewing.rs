//! The subcommands of the toolset `review`.

use crate::cli::subcommands::flags::AFTER_DASHES;
use crate::cli::subcommands::flags::switch;
use crate::cli::subcommands::request::Request;
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::cli::subcommands::views::{NAME_ONLY, NAME_STATUS, ONELINE, View};
use crate::common::failure::Failure;
use clap::{Arg, ArgAction, ArgMatches, Command};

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
        flags: with_short_forms,
        prepare: take_short_forms,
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
        flags: |command| {
            with_short_forms(command)
                .arg(switch("no-patch", "Only the commit and its whole message").short('s'))
        },
        prepare: |request, matches| {
            if matches.get_flag("no-patch") {
                request.tool = Some("git_log");
                request.arguments.insert("count".into(), 1.into());
            }
            take_short_forms(request, matches)
        },
        examples: &[
            "morsel show # the unstaged changes",
            "morsel show HEAD --max-tokens 3000 # a commit",
            "morsel show v1.2:src/app.py # a file as it was",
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
        flags: |command| {
            let digit = |digit: &'static str| {
                Arg::new(digit)
                    .short(digit.chars().next())
                    .action(ArgAction::Append)
                    .num_args(0)
                    .default_missing_value(digit)
                    .conflicts_with("count")
                    .hide(true)
            };
            command
                .args([
                    ONELINE.arg(),
                    Arg::new("definition")
                        .short('L')
                        .value_name(":NAME:PATH")
                        .help("Short for PATH --symbol NAME --patch"),
                    switch("no-merges", "Leave out merges").conflicts_with("merges"),
                ])
                .args(DIGITS.map(digit))
        },
        prepare: |request, matches| {
            request.arguments.extend(
                matches
                    .get_flag("no-merges")
                    .then(|| ("merges".to_owned(), false.into())),
            );
            take_definition(request, matches)?;
            take_count(request, matches)
        },
        examples: &[
            "morsel log main..HEAD --oneline -5 # a branch's last commits",
            "morsel log src/app.py -s Flask.run # the history of one definition",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "blame",
        about: "Show the commit that last changed each line",
        tool: "git_blame",
        words: Words::Own("[REVISION] PATH", "A file, after the commit to begin at"),
        prepare: |request, matches| match request.words.len()
            + usize::from(matches.contains_id(AFTER_DASHES))
            + request.paths.len()
        {
            0 => Err(Failure::usage("give a path")),
            2.. if !request.words.is_empty() && !request.folder.has(request.words[0]) => {
                request.take_word("revision")
            }
            _ => Ok(()),
        },
        examples: &["morsel blame src/app.py -s Flask.run # one definition"],
        ..PLAIN
    },
];

const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

fn with_short_forms(command: Command) -> Command {
    let stat = switch(
        "stat",
        "Only the files, with their counts of lines and their changed definitions",
    );
    command.args([
        stat.aliases(["numstat", "shortstat"]),
        NAME_ONLY.arg(),
        NAME_STATUS.arg(),
    ])
}

fn take_short_forms(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    if matches.get_flag("stat") || View::asked_for(matches).is_some() {
        request.tool = Some("git_diff");
        request.arguments.insert("hunks".into(), false.into());
    }
    Ok(())
}

fn take_definition(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let Some(given) = matches.get_one::<String>("definition") else {
        return Ok(());
    };
    let parts = given
        .strip_prefix(':')
        .and_then(|rest| rest.rsplit_once(':'));
    let (symbol, path) = parts.ok_or_else(|| {
        Failure::usage("-L takes :NAME:PATH; for a range of lines, use `morsel blame -L` or git")
    })?;
    request.add_paths(&[path.as_ref()]);
    request.arguments.insert("patch".into(), true.into());
    request.set("symbol", symbol)
}

/// `-12` is a flag for each digit.
fn take_count(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let places = |digit| {
        matches
            .indices_of(digit)
            .into_iter()
            .flatten()
            .map(move |at| (at, digit))
    };
    let mut digits: Vec<_> = DIGITS.into_iter().flat_map(places).collect();
    digits.sort_unstable();
    match digits
        .into_iter()
        .map(|(_, digit)| digit)
        .collect::<String>()
    {
        none if none.is_empty() => Ok(()),
        count => request.set("count", &count),
    }
}
