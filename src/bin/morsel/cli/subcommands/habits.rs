//! The spellings of git, grep and ripgrep: which flag of morsel's each is, or what to do instead.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgAction, Command};

/// Other spellings of a flag: the subcommands, the flag's ID, and the spellings.
const SAME: &[(&str, &str, &str)] = &[
    ("grep", "word", "-w --word-regexp"),
    ("grep", "files_only", "-c --count"),
    ("grep", "after", "-A --after-context"),
    ("grep", "before", "-B --before-context"),
    ("grep", "pattern", "--regexp"),
    ("grep", "literal", "--fixed-strings"),
    ("grep", "glob", "--include"),
    ("grep", "exclude", "--exclude-dir"),
    ("grep", "ignored", "-u --no-ignore"),
    ("grep", "multiline", "-U"),
    ("ls outline", "depth", "-L --max-depth"),
    ("diff", "unified", "-U"),
    ("show", "since", "--merge-base"),
    ("log", "stat", "--name-only"),
    ("commit", "branch", "-b"),
    ("patches", "context", "-U --unified"),
    ("log", "patch", "-p"),
    ("log", "count", "--max-count"),
    ("log", "offset", "--skip"),
    ("log", "since", "--after"),
    ("blame", "follow", "-C -M"),
    ("stage", "tracked", "-u --update"),
    ("commit", "signoff", "-s"),
    ("rebase rewrite absorb commit", "stack", "--update-refs"),
];

/// Flags that ask for what morsel does anyway.
const ALREADY: &[(&str, &str)] = &[
    (
        "grep",
        "-n -r -R -H -I -E --line-number --recursive --with-filename --extended-regexp --hidden --heading",
    ),
    ("ls", "-l -a -A -R -1"),
    ("status", "-u --untracked-files"),
    ("diff show", "-M --no-ext-diff --find-renames"),
    ("stage", "-v"),
    ("commit", "--no-edit"),
    ("rebase", "--autostash"),
    ("merge", "--autostash --no-edit"),
    ("pick revert", "--no-edit"),
];

/// Flags that morsel lacks, and what does their job.
const INSTEAD: &[(&str, &str, &str)] = &[
    (
        "commit",
        "-n --no-verify",
        "morsel never skips hooks. Mend what the hook names; `--dry-run` shows what would be committed",
    ),
    (
        "pick revert",
        "-n --no-commit",
        "morsel always commits the result; `--dry-run` shows what it would do",
    ),
    (
        "commit stage restore discard unstage",
        "-p --patch -i --interactive",
        "`morsel patches` gives each patch an ID; name those to take",
    ),
    (
        "commit",
        "--squash",
        "`morsel absorb PATH… --into COMMIT` folds changes into a commit",
    ),
    (
        "stage",
        "-f --force -N --intent-to-add",
        "use `git add`; morsel takes untracked files as they are, and no ignored one",
    ),
    (
        "restore",
        "-s --source",
        "`morsel discard -r COMMIT PATH…` reverts a commit's patches, and `morsel show COMMIT:PATH` prints a file",
    ),
    (
        "restore",
        "--ours --theirs",
        "`morsel resolve PATH=current` or `PATH=incoming` takes a side",
    ),
    (
        "rebase merge pick revert",
        "--continue --abort --skip",
        "`morsel resolve --then continue`, `skip` or `abort` takes git's step; morsel's own rebase never stops half done",
    ),
    (
        "rebase merge pick revert",
        "-X --strategy-option",
        "add `.=current` or `.=incoming` to take a side of every conflict",
    ),
    (
        "status",
        "--porcelain -z",
        "`morsel status --json` is for programs",
    ),
    (
        "diff show",
        "-w -b --ignore-all-space --ignore-space-change",
        "`morsel show` folds what only changes layout",
    ),
    (
        "show",
        "-U --unified",
        "`morsel diff COMMIT^! -U N` gives the plain diff with that context",
    ),
    (
        "diff show",
        "-W --function-context",
        "`morsel read PATH:LINE` gives the definition around a line",
    ),
    (
        "diff",
        "--diff-filter",
        "`--name-status` gives each file's letter, and `morsel conflicts` the unmerged ones",
    ),
    (
        "undo",
        "-n --dry-run",
        "`morsel undo --list` shows what it would take back; an undo can be undone too",
    ),
    (
        "blame",
        "-w",
        "`--follow` looks through moves, and the commits in .git-blame-ignore-revs",
    ),
    (
        "log",
        "--name-status --numstat",
        "`--stat` names each commit's files, and `morsel show COMMIT` takes this flag",
    ),
    ("grep", "--files", "`morsel ls -g GLOB` lists files"),
    ("log show", "--format --pretty", "`--json` has each field"),
    (
        "find",
        "-n -t -i",
        "`morsel ls -g GLOB` finds files by name; `morsel find` takes plain words",
    ),
];

/// Commands that morsel lacks, and what does their job. For any other of git's, git does.
const COMMANDS: &[(&str, &str)] = &[
    (
        "reset",
        "`morsel unstage PATH…` unstages, `morsel discard PATH…` drops edits, and `morsel undo` takes back morsel's last write; to move a branch, use `git reset`",
    ),
    (
        "checkout",
        "`morsel restore PATH…` drops edits, and `morsel resolve PATH=current` takes a side; to change branches, use `git switch`",
    ),
    (
        "switch branch",
        "`morsel commit … --branch NAME --switch` commits on a new branch, and `morsel status` names this one; otherwise use git",
    ),
    (
        "stash",
        "`morsel discard PATH…` sets work aside and `morsel undo` brings it back; `morsel rebase` needs no stash",
    ),
    (
        "pull",
        "`git fetch`, then `morsel rebase @{upstream}` or `morsel merge @{upstream}`",
    ),
    (
        "mergetool",
        "`morsel conflicts` lists the conflicts, and `morsel resolve` settles them",
    ),
    ("amend", "`morsel commit --amend`"),
    (
        "range-diff",
        "`morsel show --previous COMMIT`, for what changed since that version of the branch",
    ),
    (
        "clean",
        "`morsel discard PATH…` removes untracked files too, and `morsel undo` brings them back",
    ),
    ("rm mv", "remove or move the file, then `morsel add PATH…`"),
    (
        "reflog",
        "`morsel undo --list` has morsel's own writes; otherwise use `git reflog`",
    ),
    (
        "cat head tail sed view cat-file",
        "`morsel read PATH`, with `-L 10,20` for a range, `-s NAME` for a definition, or `-r COMMIT`",
    ),
    (
        "rg search",
        "`morsel grep PATTERN` for exact text, `morsel find WORDS` for what code does",
    ),
    ("tree ls-files ls-tree", "`morsel ls`"),
];

const GIT_ONLY: &str = "am apply archive bisect bundle clone config describe fetch format-patch fsck gc init merge-base notes push \
    remote rev-list rev-parse shortlog sparse-checkout submodule tag worktree";

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

pub fn add(mut command: Command) -> Command {
    let name = command.get_name().to_owned();
    for (_, id, spellings) in SAME.iter().filter(|(names, ..)| has(names, &name)) {
        command = command.mut_arg(id, |flag| spellings.split(' ').fold(flag, spelled));
    }
    for (_, spellings) in ALREADY.iter().filter(|(names, _)| has(names, &name)) {
        let flag = Arg::new("already").action(ArgAction::Count).hide(true);
        command = command.arg(spellings.split(' ').fold(flag, spelled));
    }
    command
}

fn spelled(flag: Arg, spelling: &'static str) -> Arg {
    match (spelling.strip_prefix("--"), spelling.chars().last()) {
        (Some(long), _) if flag.get_long().is_none() => flag.long(long),
        (Some(long), _) => flag.alias(long),
        (None, short) if flag.get_short().is_none() => flag.short(short),
        (None, short) => flag.short_alias(short),
    }
}

/// Gives a refused command or flag a tip that does its job. Clap's own would have the flag searched for as text.
pub fn advise(mut error: clap::Error, subcommand: Option<&str>) -> clap::Error {
    let refused = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let tip = match error.kind() {
        ErrorKind::InvalidSubcommand => for_command(&refused(ContextKind::InvalidSubcommand)),
        ErrorKind::UnknownArgument => for_flag(subcommand, &refused(ContextKind::InvalidArg)),
        _ => return error,
    };
    // Its usage line would show the flag that it guessed.
    error.remove(ContextKind::Usage);
    if tip.as_ref().is_some_and(|tip| tip.is_sure) {
        error.remove(ContextKind::SuggestedSubcommand);
        error.remove(ContextKind::SuggestedArg);
    }
    error.insert(
        ContextKind::Suggested,
        ContextValue::StyledStrs(tip.into_iter().map(|tip| tip.text.into()).collect()),
    );
    error
}

struct Tip {
    text: String,
    /// Whether it knows what was meant, so that clap's guess at a typo is left out.
    is_sure: bool,
}

impl Tip {
    fn sure(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            is_sure: true,
        }
    }
}

fn for_command(name: &str) -> Option<Tip> {
    if let Some((_, tip)) = COMMANDS.iter().find(|(names, _)| has(names, name)) {
        return Some(Tip::sure(*tip));
    }
    has(GIT_ONLY, name).then(|| Tip::sure(format!("use `git {name}`")))
}

fn for_flag(subcommand: Option<&str>, flag: &str) -> Option<Tip> {
    if flag == "-C" && subcommand.is_none() {
        return Some(Tip::sure(
            "`--root DIR` names another folder, and after the subcommand `--work-tree DIR` another work tree",
        ));
    }
    if flag == "--work-tree" && subcommand.is_none() {
        return Some(Tip::sure("`--work-tree DIR` goes after the subcommand"));
    }
    if !flag.starts_with('-') {
        return None;
    }
    let name = subcommand?;
    if let Some((.., tip)) = INSTEAD
        .iter()
        .find(|(names, flags, _)| has(names, name) && has(flags, flag))
    {
        return Some(Tip::sure(*tip));
    }
    let other = match name {
        "grep" => "rg".to_owned(),
        "stage" => "git add".to_owned(),
        "pick" => "git cherry-pick".to_owned(),
        "status" | "diff" | "show" | "log" | "blame" | "commit" | "restore" | "rebase"
        | "merge" | "revert" => {
            format!("git {name}")
        }
        _ => return None,
    };
    Some(Tip {
        text: format!("if you meant a flag of `{other}`, morsel lacks it: use that"),
        is_sure: false,
    })
}
