//! The subcommands of the toolset `stage`.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use serde_json::json;

use crate::cli::subcommands::flags::{AFTER_DASHES, switch, without_short_dry_run};
use crate::cli::subcommands::request::{Request, is_id, text};
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::cli::subcommands::views::QUIET;
use crate::common::failure::Failure;
use crate::common::json::read_text;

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
        aliases: &["add"],
        flags: |command| command.arg(switch("all", "Every change, in the whole root").short('A')),
        prepare: take_all,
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
        name: "restore",
        about: "Discard changes to tracked files, unstage them, or put files back from a --source",
        tool: "git_discard",
        variant: Some(("git_restore", &["source"])),
        words: Words::Selection,
        flags: |command| {
            let worktree = switch("worktree", "")
                .short('W')
                .hide(true)
                .conflicts_with("staged");
            command
                .args([
                    switch("staged", "Take them out of the index instead")
                        .short('S')
                        .conflicts_with("source"),
                    worktree,
                ])
                .mut_arg("tracked", |flag| flag.hide(true))
                .mut_arg("source", |flag| flag.short('s'))
        },
        prepare: |request, matches| {
            if matches.get_flag("staged") {
                request.tool = Some("git_unstage");
            } else if !request.arguments.contains_key("source") {
                request.arguments.insert("tracked".into(), true.into());
            }
            Ok(())
        },
        examples: &[
            "morsel restore --source start src # the files below src, as they were at a checkpoint",
            "morsel restore --staged src/app.py # the same as `unstage`",
        ],
        ..PLAIN
    },
    Subcommand {
        name: "commit",
        flags: |command| {
            let file = Arg::new("file")
                .short('F')
                .long("file")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .conflicts_with("message");
            without_short_dry_run(command).args([
                switch("all", "Every change to a tracked file, in the whole root").short('a'),
                QUIET.arg().short('q').hide(true),
                file.help("Take the message from this file, or - for standard input"),
            ])
        },
        prepare: take_commit,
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
        name: "conflicts",
        about: "List the conflicts of a merge, a rebase or a pick, each with an ID",
        tool: "git_list_conflicts",
        words: Words::Selection,
        examples: &["morsel conflicts # what each side did to the base"],
        ..PLAIN
    },
    Subcommand {
        name: "resolve",
        about: "Settle conflicts, and continue, skip or abort",
        tool: "git_resolve",
        words: Words::Own(
            "ID=SIDE|PATH=SIDE",
            "A conflict, a file or a folder, and current, incoming, both, base or worktree",
        ),
        flags: |command| {
            with_texts(command)
                .args(STEPS.map(|step| switch(step, "").hide(true).conflicts_with("then")))
        },
        prepare: |request, matches| {
            for step in STEPS.into_iter().filter(|step| matches.get_flag(step)) {
                request.set("then", step)?;
            }
            take_resolutions(request, matches)
        },
        examples: &[
            "morsel resolve 41c07be=incoming Cargo.lock=current --then continue # settle a merge and commit it",
            "morsel resolve --then abort # give it up",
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

pub fn with_texts(command: Command) -> Command {
    let help = "Lines of your own in the place of one conflict";
    command.arg(
        Arg::new("own-text")
            .long("text")
            .value_name("ID=LINES")
            .action(ArgAction::Append)
            .help(help),
    )
}

pub fn take_resolutions(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let mut resolutions = Vec::new();
    for word in std::mem::take(&mut request.words) {
        let word = text(word)?;
        let (of, take) = word
            .rsplit_once('=')
            .filter(|(of, _)| !of.is_empty())
            .ok_or_else(|| Failure::usage(format!("{word} needs a side, as in {word}=incoming")))?;
        if matches!(take, "ours" | "theirs") {
            return Err(Failure::usage(
                "ours and theirs are not taken, since they swap in a rebase: say current for what is being built on, or incoming for what is brought in",
            ));
        }
        resolutions.push(if is_id(of) && !request.folder.has(Path::new(of)) {
            json!({"id": of, "take": take})
        } else {
            json!({"path": request.folder.argument(Path::new(of)), "take": take})
        });
    }
    for given in matches
        .try_get_many::<String>("own-text")
        .ok()
        .flatten()
        .into_iter()
        .flatten()
    {
        let (id, lines) = given
            .split_once('=')
            .ok_or_else(|| Failure::usage("--text takes ID=LINES"))?;
        resolutions.push(json!({"id": id, "text": lines}));
    }
    if resolutions.is_empty() {
        return Ok(());
    }
    let all = request
        .arguments
        .entry("resolutions")
        .or_insert(json!([]))
        .as_array_mut();
    all.map(|all| all.extend(resolutions))
        .ok_or_else(|| Failure::usage("--resolutions takes a JSON list of objects"))
}

const STEPS: [&str; 3] = ["continue", "skip", "abort"];

/// As in git, `-A` and `-u` with no path mean the whole root, from any folder.
fn take_all(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    let names_none = request.words.is_empty()
        && request.paths.is_empty()
        && !matches.contains_id(AFTER_DASHES)
        && !request.arguments.contains_key("ids");
    if names_none && (matches.get_flag("all") || matches.get_flag("tracked")) {
        request.paths.push(".".to_owned());
    }
    Ok(())
}

fn take_commit(request: &mut Request, matches: &ArgMatches) -> Result<(), Failure> {
    if matches.get_flag("all") {
        request.arguments.insert("tracked".into(), true.into());
    }
    take_all(request, matches)?;
    if let Some(file) = matches.get_one::<PathBuf>("file") {
        request.set("message", &read_text(file)?)?;
    }
    Ok(())
}
