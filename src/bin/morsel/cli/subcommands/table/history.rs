//! The subcommands of the toolset `history`.

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::{Value, json};
use std::path::Path;

use super::staging::{take_resolutions, with_texts};
use crate::cli::subcommands::flags::switch;
use crate::cli::subcommands::request::{Request, is_id, text};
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
        flags: |command| with_texts(command).arg(switch("interactive", "").short('i').hide(true)),
        about: "Put the branch on another commit, with its uncommitted work, or list the conflicts",
        tool: "git_rewrite",
        words: Words::Own(
            "ONTO ID=SIDE",
            "The revision to build on, then resolutions as for `resolve`",
        ),
        prepare: |request, matches| {
            let squashes = request.arguments.contains_key("autosquash");
            if matches.get_flag("interactive") && !squashes {
                return Err(Failure::usage(
                    "morsel opens no editor: `morsel reword`, `squash`, `split` and `move` make one edit, and `morsel rewrite --commits` takes a whole plan",
                ));
            }
            // As in git, the word beside `--onto` is the base.
            let name = if request.arguments.contains_key("onto") {
                "base"
            } else {
                "onto"
            };
            match request
                .words
                .first()
                .filter(|word| !word.to_string_lossy().contains('='))
            {
                Some(_) => request.take_word(name)?,
                None if name == "onto" && !squashes => {
                    return Err(Failure::usage("give the revision to build on"));
                }
                None => {}
            }
            take_resolutions(request, matches)
        },
        examples: &[
            "morsel rebase main --stack # with the branches inside this one",
            "morsel rebase main 41c07be=incoming # again, with a conflict settled",
            "morsel rebase --autosquash HEAD~5 # fold in the commits of `commit --fixup`",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "pick",
        aliases: &["cherry-pick"],
        flags: with_texts,
        about: "Copy commits from elsewhere onto this branch",
        tool: "git_rewrite",
        words: Words::Own(
            "COMMIT ID=SIDE",
            "The commits, the oldest first, then resolutions as for `resolve`",
        ),
        prepare: |request, matches| {
            let entries = take_names(request)?
                .into_iter()
                .map(|commit| json!({"from": [commit]}))
                .collect();
            plan_partly(request, entries)?;
            take_resolutions(request, matches)
        },
        examples: &["morsel pick fix~1 fix # two commits of another branch"],
        ..PLAIN
    },
    Subcommand {
        name: "reword",
        about: "Give a commit another message",
        tool: "git_rewrite",
        words: Words::Own("COMMIT", "The commit"),
        flags: |command| command.arg(message().required(true)),
        prepare: |request, matches| match request.words.len() {
            1 => one_entry(request, matches),
            _ => Err(Failure::usage("give one commit")),
        },
        examples: &["morsel reword HEAD~2 -m 'Add retries' # the others stay as they are"],
        ..PLAIN
    },
    Subcommand {
        name: "squash",
        about: "Make one commit of several, in the place of the first",
        tool: "git_rewrite",
        words: Words::Own("COMMIT", "Two commits or more"),
        flags: |command| command.arg(message()),
        prepare: |request, matches| match request.words.len() {
            2.. => one_entry(request, matches),
            _ => Err(Failure::usage("give two commits or more")),
        },
        examples: &["morsel squash HEAD~2 HEAD # with both messages"],
        ..PLAIN
    },
    Subcommand {
        name: "split",
        about: "Make a commit of some patches, before the one that has them",
        tool: "git_rewrite",
        words: Words::Own(
            "ID|COMMIT PATH",
            "Patches from `morsel patches -r COMMIT`; or a commit, and then some of its files",
        ),
        flags: |command| command.arg(message().required(true)),
        prepare: take_split,
        examples: &["morsel split 91c0e7a -m 'Rename it' # one patch"],
        ..PLAIN
    },
    Subcommand {
        name: "move",
        about: "Move a commit to another place, or patches into another commit",
        tool: "git_rewrite",
        words: Words::Own(
            "COMMIT|ID",
            "Commits; or with --into, patches from `morsel patches -r COMMIT`",
        ),
        flags: |command| {
            let place = |name: &'static str, help| {
                Arg::new(name)
                    .long(name)
                    .value_name("COMMIT")
                    .group("place")
                    .help(help)
            };
            command.args([
                place("before", "Put the commits before this one"),
                place("after", "Put the commits after this one"),
                place("into", "Put the patches into this commit").alias("to"),
            ])
        },
        prepare: take_move,
        examples: &[
            "morsel move HEAD --before HEAD~2 # reorder",
            "morsel move 91c0e7a --into HEAD~2 # one patch of a later commit",
        ],
        ..PLAIN
    },
];

fn message() -> Arg {
    Arg::new("message")
        .short('m')
        .long("message")
        .value_name("MESSAGE")
        .action(ArgAction::Append)
        .allow_hyphen_values(true)
        .help("The new commit's message")
}

/// The words that are no resolutions.
fn take_names<'a>(request: &mut Request<'a>) -> Result<Vec<&'a str>, Failure> {
    let names = request
        .words
        .extract_if(.., |word| !word.to_string_lossy().contains('='));
    let names = names.map(text).collect::<Result<Vec<_>, _>>()?;
    if names.is_empty() {
        Err(Failure::usage("give a commit, or for `split` a patch ID"))
    } else {
        Ok(names)
    }
}

fn one_entry(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let entry = json!({"from": take_names(request)?});
    plan_with_message(request, matches, entry)
}

fn take_split(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let mut names = take_names(request)?;
    if names.iter().all(|name| is_id(name)) {
        return plan_with_message(request, matches, json!({"ids": names}));
    }
    let revision = if names.len() > 1 && !request.folder.has(Path::new(names[0])) {
        names.remove(0)
    } else {
        "HEAD"
    };
    let files: Vec<_> = names
        .iter()
        .map(|name| request.folder.argument(Path::new(name)))
        .collect();
    let (mut call, mut ids) = (
        Some(json!({"revision": revision, "files": files, "context": 0})),
        Vec::new(),
    );
    while let Some(arguments) = call {
        let page = request.toolbox.call("git_list_patches", arguments)?;
        ids.extend(
            page.json()["patches"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|patch| patch["id"].clone()),
        );
        call = page.next().map(|(_, arguments)| arguments.clone());
    }
    if ids.is_empty() {
        return Err(Failure::usage(format!(
            "{revision} does not change those files"
        )));
    }
    plan_with_message(request, matches, json!({"ids": ids}))
}

fn plan_with_message(
    request: &mut Request,
    matches: &ArgMatches,
    mut entry: Value,
) -> Result<(), Failure> {
    if let Some(paragraphs) = matches.get_many::<String>("message") {
        entry["message"] = paragraphs.cloned().collect::<Vec<_>>().join("\n\n").into();
    }
    plan_partly(request, vec![entry])?;
    take_resolutions(request, matches)
}

fn take_move(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let mut names = take_names(request)?;
    let given = |flag| Some((flag, matches.get_one::<String>(flag)?.as_str()));
    // With no flag, the last word is the commit, as in `mv`.
    let last = || {
        names
            .pop()
            .filter(|_| !names.is_empty())
            .map(|commit| ("into", commit))
    };
    let entries = match ["before", "after", "into"]
        .into_iter()
        .find_map(given)
        .or_else(last)
    {
        Some(("into", commit)) => vec![json!({"from": [commit], "ids": names})],
        Some((side, commit)) => names
            .iter()
            .map(|name| json!({"from": [name], side: commit}))
            .collect(),
        None => {
            return Err(Failure::usage(
                "say where: --before, --after or --into a commit",
            ));
        }
    };
    plan_partly(request, entries)?;
    take_resolutions(request, matches)
}

fn plan_partly(request: &mut Request, entries: Vec<Value>) -> Result<(), Failure> {
    request.arguments.insert("partial".into(), true.into());
    match request.arguments.insert("commits".into(), entries.into()) {
        Some(_) => Err(Failure::usage("--commits goes with `rewrite`")),
        None => Ok(()),
    }
}
