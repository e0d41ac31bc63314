//! The subcommands of the toolset `stage`.

use std::path::Path;

use clap::ArgMatches;
use serde_json::{Value, json};

use crate::cli::subcommands::request::{Request, is_id, text};
use crate::cli::subcommands::subcommand::{PLAIN, Subcommand, Words};
use crate::common::failure::Failure;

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
        name: "commit",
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
        prepare: take_resolutions,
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

pub fn take_resolutions(request: &mut Request, _: &ArgMatches) -> Result<(), Failure> {
    for word in std::mem::take(&mut request.words) {
        let word = text(word)?;
        let (of, take) = word
            .rsplit_once('=')
            .filter(|(of, _)| !of.is_empty())
            .ok_or_else(|| Failure::usage(format!("{word} needs a side, as in {word}=incoming")))?;
        let resolution = match is_id(of) && !request.folder.has(Path::new(of)) {
            true => json!({"id": of, "take": take}),
            false => json!({"path": request.folder.argument(Path::new(of)), "take": take}),
        };
        match request.arguments.entry("resolutions").or_insert(json!([])) {
            Value::Array(all) => all.push(resolution),
            _ => return Err(Failure::usage("--resolutions takes a JSON list of objects")),
        }
    }
    Ok(())
}
