//! The subcommands of the toolset `history`.

use clap::{Arg, ArgMatches, Command};
use serde_json::{Value, json};
use std::path::Path;

use super::staging::{take_resolutions, with_texts};
use crate::cli::subcommands::flags::{switch, without_short_dry_run};
use crate::cli::subcommands::request::{Request, is_id, text};
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::common::failure::Failure;

/// The arguments of `git_rewrite` in the help of a subcommand that makes one edit, and of one that also takes a message.
const FOR_AN_EDIT: &[&str] = &["stack", "force", "accept", "dry_run"];
const FOR_A_NEW_MESSAGE: &[&str] = &["message", "stack", "force", "accept", "dry_run"];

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
        shows: Some(&[
            "base",
            "commits",
            "drop",
            "partial",
            "onto",
            "resolutions",
            "stack",
            "force",
            "accept",
            "dry_run",
        ]),
        examples: &[
            r#"morsel rewrite HEAD~2 --commits '[{"from": ["HEAD~1", "HEAD"], "message": "Add retries"}]' # squash the last two"#,
            "morsel rewrite --drop HEAD~2 HEAD # take two commits off the branch; their changes stay in the work tree",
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
        shows: Some(&["onto", "autosquash", "stack", "force", "accept", "dry_run"]),
        prepare: take_rebase,
        examples: &[
            "morsel rebase main --stack # with the branches inside this one",
            "morsel rebase main 41c07be=incoming # again, with a conflict settled",
            "morsel rebase --autosquash HEAD~5 # fold in the commits of `commit --fixup`",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "merge",
        about: "Merge a revision into the branch, around its uncommitted work, or list the conflicts",
        tool: "git_rewrite",
        words: Words::Own(
            "REVISION ID=SIDE",
            "The revision to merge, then resolutions as for `resolve`",
        ),
        shows: Some(&["message", "accept", "dry_run"]),
        flags: |command| {
            let choices =
                FAST_FORWARD.map(|(flag, _, help)| switch(flag, help).group("fast-forward"));
            without_short_dry_run(with_texts(command)).args(choices)
        },
        prepare: take_merge,
        examples: &[
            "morsel merge main # goes through, or changes nothing and lists the conflicts",
            "morsel merge main 41c07be=both # again, with a conflict settled",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "pick",
        aliases: &["cherry-pick"],
        about: "Copy commits from elsewhere onto this branch",
        tool: "git_rewrite",
        words: Words::Own(
            "COMMIT ID=SIDE",
            "Commits or ranges, the oldest first, then resolutions as for `resolve`",
        ),
        shows: Some(&["record_origin", "mainline", "accept", "dry_run"]),
        flags: |command| {
            without_short_dry_run(with_short_mainline(with_texts(command)))
                .mut_arg("record_origin", |flag| flag.short('x'))
        },
        prepare: |request, matches| {
            let entry = |commit| json!({"from": [commit], "pick": true});
            let entries = take_names(request)?.into_iter().map(entry).collect();
            plan_partly(request, entries)?;
            take_resolutions(request, matches)
        },
        examples: &[
            "morsel pick fix~1 fix # two commits of another branch",
            "morsel pick -x main..fix # all of its own, each naming its original",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "revert",
        about: "Make commits that take others back",
        tool: "git_rewrite",
        words: Words::Own(
            "COMMIT ID=SIDE",
            "Commits or ranges, then resolutions as for `resolve`",
        ),
        shows: Some(&["mainline", "message", "accept", "dry_run"]),
        flags: |command| without_short_dry_run(with_short_mainline(with_texts(command))),
        prepare: |request, matches| {
            for commit in take_names(request)? {
                request.push("revert", commit);
            }
            take_resolutions(request, matches)
        },
        examples: &[
            "morsel revert 5559ef4 # with git's message",
            "morsel revert -m 1 HEAD # all that a merge brought",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "reword",
        about: "Give a commit another message",
        tool: "git_rewrite",
        words: Words::Own("COMMIT", "The commit"),
        shows: Some(FOR_A_NEW_MESSAGE),
        flags: |command| with_message(command, true),
        prepare: |request, matches| match take_names(request)?[..] {
            [commit] => plan_with_message(request, matches, json!({"from": [commit]})),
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
        shows: Some(FOR_A_NEW_MESSAGE),
        flags: |command| with_message(command, false),
        prepare: |request, matches| match take_names(request)? {
            names if names.len() > 1 => plan_with_message(request, matches, json!({"from": names})),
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
        shows: Some(FOR_A_NEW_MESSAGE),
        flags: |command| with_message(command, true),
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
        shows: Some(FOR_AN_EDIT),
        flags: |command| {
            let place = |name: &'static str, help| {
                Arg::new(name)
                    .long(name)
                    .value_name("COMMIT")
                    .group("place")
                    .help(help)
            };
            with_texts(command).args([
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

/// Git's flags for whether a merge may just move the branch, each with its value of `fast_forward`.
const FAST_FORWARD: [(&str, &str, &str); 3] = [
    (
        "ff",
        "allow",
        "Just move the branch if it has no commits of its own",
    ),
    ("no-ff", "never", "Make a merge commit even then"),
    ("ff-only", "only", "Refuse to make a merge commit"),
];

fn with_message(command: Command, is_required: bool) -> Command {
    with_texts(command).mut_arg("message", |flag| {
        flag.help("The new commit's message").required(is_required)
    })
}

/// In git's `cherry-pick` and `revert`, `-m` is the parent of a merge.
fn with_short_mainline(command: Command) -> Command {
    command
        .mut_arg("message", |flag| flag.short(None))
        .mut_arg("mainline", |flag| flag.short('m'))
}

fn take_rebase(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let squashes = request.arguments.contains_key("autosquash");
    if matches.get_flag("interactive") && !squashes {
        return Err(Failure::usage(
            "morsel opens no editor: `morsel reword`, `squash`, `split` and `move` make one edit, and `morsel rewrite --commits` takes a whole plan",
        ));
    }
    let has_onto = request.arguments.contains_key("onto");
    match take_revisions(request)?[..] {
        // As in git, the word beside `--onto` is the base.
        [base] if has_onto => request.set("base", base)?,
        [onto] => request.set("onto", onto)?,
        [] if has_onto || squashes => {}
        [] => return Err(Failure::usage("give the revision to build on")),
        [_, second, ..] => {
            return Err(Failure::usage(format!(
                "morsel rebases the branch that is checked out: switch to {second} first, or if it is a conflict give it a side, as in {second}=incoming"
            )));
        }
    }
    take_resolutions(request, matches)
}

fn take_merge(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    match take_revisions(request)?[..] {
        [revision] => request.set("merge", revision)?,
        [] => return Err(Failure::usage("give the revision to merge")),
        _ => {
            return Err(Failure::usage(
                "morsel makes no octopus merge: merge one revision at a time, or use `git merge`",
            ));
        }
    }
    for (flag, value, _) in FAST_FORWARD {
        if matches.get_flag(flag) {
            request.set("fast_forward", value)?;
        }
    }
    take_resolutions(request, matches)
}

/// Takes the words that are no resolutions.
fn take_revisions<'a>(request: &mut Request<'a>) -> Result<Vec<&'a str>, Failure> {
    let is_name = |word: &mut &Path| !word.to_string_lossy().contains('=');
    request.words.extract_if(.., is_name).map(text).collect()
}

/// The same where there must be one.
fn take_names<'a>(request: &mut Request<'a>) -> Result<Vec<&'a str>, Failure> {
    let names = take_revisions(request)?;
    if names.is_empty() {
        return Err(Failure::usage("give a commit, or for `split` a patch ID"));
    }
    Ok(names)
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
    let mut call = Some(json!({"revision": revision, "files": files, "context": 0}));
    let mut ids = Vec::new();
    while let Some(arguments) = call {
        let page = request.toolbox.call("git_list_patches", arguments)?;
        for patch in page.json()["patches"].as_array().into_iter().flatten() {
            ids.push(patch["id"].clone());
        }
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
    if let Some(message) = request.arguments.remove("message") {
        entry["message"] = message;
    }
    plan_partly(request, vec![entry])?;
    take_resolutions(request, matches)
}

fn take_move(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let mut names = take_names(request)?;
    let given = |flag| Some((flag, matches.get_one::<String>(flag)?.as_str()));
    let mut target = ["before", "after", "into"].into_iter().find_map(given);
    // With no flag, the last word is the commit, as in `mv`.
    if target.is_none() && names.len() > 1 {
        target = names.pop().map(|commit| ("into", commit));
    }
    let entries = match target {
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
