//! The subcommands of the toolset `review`.

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::cli::subcommands::flags::{AFTER_DASHES, switch};
use crate::cli::subcommands::request::Request;
use crate::cli::subcommands::revisions;
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::cli::subcommands::views::{
    NAME_ONLY, NAME_STATUS, NUMSTAT, ONELINE, SHORT_STATUS, SHORTSTAT, View,
};
use crate::common::failure::Failure;

pub const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        name: "status",
        about: "Show the branch and the changed files",
        tool: "git_status",
        flags: |command| {
            let branch = switch("branch", "With --short, begin with the branch").short('b');
            command.args([SHORT_STATUS.arg().short('s'), branch.hide(true)])
        },
        examples: &["morsel status --json # for a script"],
        ..PLAIN
    },
    Subcommand {
        name: "diff",
        about: "Page or search a diff: unstaged, staged, against a commit, or between two",
        tool: "git_diff_file",
        variant: Some(("git_diff_commit", &["revision", "previous"])),
        words: Words::RevisionAndPaths,
        flags: |command| {
            let merge_base = Arg::new("merge-base")
                .long("merge-base")
                .value_name("COMMIT")
                .help(
                    "Begin at the merge base of this commit and HEAD, or the commit that follows",
                );
            let left_to_do = switch(
                "left-to-do",
                "Only the places that the change leaves to do, possible ones too",
            );
            with_short_forms(command)
                .args([merge_base, left_to_do])
                .mut_arg("revision", |flag| {
                    flag.help("A commit's own change, A..B or A...B")
                })
        },
        prepare: |request, matches| {
            take_short_forms(request, matches);
            if matches.get_flag("left-to-do") {
                request.tool = Some("git_diff");
                request.arguments.insert("left_to_do".into(), true.into());
            }
            let merge_base = matches.get_one::<String>("merge-base");
            revisions::take_for_diff(request, merge_base.map(String::as_str))
        },
        examples: &[
            "morsel diff --staged src # what is staged below src",
            "morsel diff HEAD -- . ':!*.lock' # the work tree against a commit, but for some files",
            "morsel diff 'HEAD^!' -L 501,900 # a window of the last commit's own diff",
            "morsel diff main...HEAD -e TODO # search a branch's changes",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "show",
        about: "Get an overview of a commit or another change, with every file in it",
        tool: "git_diff",
        words: Words::RevisionAndPaths,
        flags: |command| {
            with_short_forms(command)
                .arg(switch("no-patch", "Only the commit and its whole message").short('s'))
                .mut_arg("revision", |flag| {
                    flag.help("A commit, A..B or A...B [default: HEAD]")
                })
                .mut_arg("status", |flag| {
                    flag.help("The uncommitted changes, instead of a commit")
                })
        },
        prepare: |request, matches| {
            if matches.get_flag("no-patch") {
                request.tool = Some("git_log");
                request.arguments.insert("count".into(), 1.into());
            }
            take_short_forms(request, matches);
            revisions::take_for_show(request)
        },
        examples: &[
            "morsel show --max-tokens 3000 # the last commit",
            "morsel show --status unstaged # the unstaged changes",
            "morsel show v1.2:src/app.py # a file as it was",
            "morsel show --since main # this branch and the uncommitted work",
            "morsel show --since-push # what a reviewer has not seen, even after a rebase",
            "morsel show main...HEAD --no-hunks # only the files and their changed definitions",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "log",
        about: "List or search commits",
        tool: "git_log",
        words: Words::RevisionAndPaths,
        flags: with_flags_of_git_log,
        prepare: |request, matches| {
            if matches.get_flag("no-merges") {
                request.arguments.insert("merges".into(), false.into());
            }
            take_grep(request, matches)?;
            take_definition(request, matches)?;
            take_count(request, matches)?;
            revisions::take_one(request)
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
        prepare: take_blamed_revision,
        examples: &["morsel blame src/app.py -s Flask.run # one definition"],
        ..PLAIN
    },
];

const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// Adds the flags that `diff` and `show` share, most of which show less of a diff than its hunks.
fn with_short_forms(command: Command) -> Command {
    let stat = switch(
        "stat",
        "Only the files, with their counts of lines and their changed definitions",
    );
    let views = [NAME_ONLY, NAME_STATUS, NUMSTAT, SHORTSTAT];
    let patch = switch("patch", "").short('p').hide(true);
    let since_push = switch(
        "since-push",
        "Short for --previous @{upstream}: what changed since the version that was pushed",
    );
    command
        .args([stat, patch, since_push.conflicts_with("previous")])
        .args(views.map(|view| view.arg().group("view").conflicts_with("patch")))
}

fn take_short_forms(request: &mut Request, matches: &ArgMatches) {
    if matches.get_flag("since-push") {
        request
            .arguments
            .insert("previous".into(), "@{upstream}".into());
    }
    if matches.get_flag("stat") || View::asked_for(matches).is_some() {
        request.tool = Some("git_diff");
        if !matches.get_flag("patch") {
            request.arguments.insert("hunks".into(), false.into());
        }
    }
}

fn with_flags_of_git_log(command: Command) -> Command {
    let digit = |digit: &'static str| {
        Arg::new(digit)
            .short(digit.chars().next())
            .action(ArgAction::Append)
            .num_args(0)
            .default_missing_value(digit)
            .conflicts_with("count")
            .hide(true)
    };
    let definition = Arg::new("definition")
        .short('L')
        .value_name(":NAME:PATH")
        .help("Short for PATH --symbol NAME --patch");
    let grep = Arg::new("grep").long("grep").allow_hyphen_values(true);
    command.args(DIGITS.map(digit)).args([
        ONELINE.arg(),
        definition,
        switch(
            "decorate",
            "With --oneline, still name the branches and tags",
        ),
        // The full form always has the names.
        switch("no-decorate", "").hide(true).requires("oneline"),
        switch("no-merges", "Leave out merges").conflicts_with("merges"),
        grep.hide(true),
    ])
}

/// To git, `--grep` is a regex. As the plain text of `query`, one would silently match nothing.
fn take_grep(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let Some(text) = matches.get_one::<String>("grep") else {
        return Ok(());
    };
    if text.starts_with('^') || text.ends_with('$') || text.contains(['*', '[', '\\']) {
        return Err(Failure::usage(
            "morsel searches messages for plain text: give that as --query, or use `git log` for a regex",
        ));
    }
    request.set("query", text)
}

/// In `blame REVISION PATH`, the first word is a revision unless a file has that name.
fn take_blamed_revision(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let has_other_path = matches.contains_id(AFTER_DASHES) || !request.paths.is_empty();
    match request.words[..] {
        [] if !has_other_path => Err(Failure::usage("give a path")),
        [first, ..]
            if (has_other_path || request.words.len() > 1) && !request.folder.has(first) =>
        {
            request.take_word("revision")
        }
        _ => Ok(()),
    }
}

/// `-L :NAME:PATH`.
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
    let count: String = digits.into_iter().map(|(_, digit)| digit).collect();
    if count.is_empty() {
        return Ok(());
    }
    request.set("count", &count)
}
