//! One example of each kind of write, for the tests that kill writes and make them fail.
#![cfg(unix)]

use std::process::Output;

use serde_json::{Value, json};

use super::{edited, with_edits};
use crate::conversations::Agent;
use crate::support::Scratch;

/// A call that succeeds in the repository that `set_up` makes.
pub struct Write {
    pub set_up: fn() -> Scratch,
    pub tool: &'static str,
    pub arguments: fn(&Scratch) -> Value,
}

pub const STAGE: Write = Write {
    set_up: || edited(&[2, 12]),
    tool: "git_stage_patch",
    arguments: |repo| json!({"ids": repo.ids()[0]}),
};

pub const DISCARD: Write = Write {
    tool: "git_discard",
    ..STAGE
};

pub const PLAN_OF_COMMITS: Write = Write {
    set_up: || edited(&[2, 12]),
    tool: "git_commit",
    arguments: |repo| {
        let ids = repo.ids();
        json!({"commits": [{"message": "one", "ids": ids[0]}, {"message": "two", "ids": ids[1]}]})
    },
};

pub const COMMIT_AND_SWITCH: Write = Write {
    set_up: dirty_and_behind,
    tool: "git_commit",
    arguments: |repo| json!({"ids": repo.ids()[0], "message": "m", "branch": "main", "switch": true}),
};

pub const ABSORB: Write = Write {
    set_up: || {
        let repo = edited(&[2]);
        repo.commit("two");
        repo.edit("f", "edit 2", "mended");
        repo
    },
    tool: "git_absorb",
    arguments: |_| json!({"paths": "f", "base": "HEAD~"}),
};

pub const REBASE: Write = Write {
    set_up: dirty_and_behind,
    tool: "git_rewrite",
    arguments: |_| json!({"onto": "main", "stack": true}),
};

pub const MERGE: Write = Write {
    arguments: |_| json!({"merge": "main"}),
    ..REBASE
};

pub const REVERT: Write = Write {
    arguments: |_| json!({"revert": ["HEAD"]}),
    ..REBASE
};

pub const AMEND_WITH_STACK: Write = Write {
    set_up: dirty_and_behind,
    tool: "git_commit",
    arguments: |repo| json!({"ids": repo.ids()[0], "amend": true, "stack": true}),
};

pub const UNDO_OF_A_SWITCH: Write = Write {
    set_up: || {
        let repo = dirty_and_behind();
        repo.call("git_commit", (COMMIT_AND_SWITCH.arguments)(&repo));
        repo
    },
    tool: "git_undo",
    arguments: |_| json!({}),
};

pub const UNDO_OF_A_LOSS: Write = Write {
    set_up: || {
        let repo = dirty_and_behind();
        Agent::new(&repo, "a").shell("git checkout -f main; git branch -D topic lower");
        repo
    },
    ..UNDO_OF_A_SWITCH
};

pub const RESOLVE: Write = Write {
    set_up: || {
        let repo = dirty_and_behind();
        repo.edit("f", "line 2", "clash");
        repo.commit("clash");
        repo.git_stops(&["merge", "main"]);
        repo
    },
    tool: "git_resolve",
    arguments: |_| json!({"resolutions": [{"path": "f", "take": "incoming"}]}),
};

pub const RESTORE: Write = Write {
    set_up: || {
        let repo = edited(&[2]);
        repo.call("git_checkpoint", json!({"name": "good"}));
        repo.write("f", with_edits(&[12]));
        repo
    },
    tool: "git_restore",
    arguments: |_| json!({"source": "good", "paths": "f"}),
};

pub const ALL: &[Write] = &[
    STAGE,
    DISCARD,
    PLAN_OF_COMMITS,
    COMMIT_AND_SWITCH,
    ABSORB,
    REBASE,
    MERGE,
    REVERT,
    AMEND_WITH_STACK,
    UNDO_OF_A_SWITCH,
    UNDO_OF_A_LOSS,
    RESOLVE,
    RESTORE,
];

/// On `topic`, with `lower` inside it and two edits, while `main` has moved on.
pub fn dirty_and_behind() -> Scratch {
    let repo = edited(&[2]);
    repo.commit("main");
    repo.git(&["switch", "-qc", "topic", "HEAD~"]);
    repo.edit("f", "line 12", "edit 12");
    repo.commit("topic");
    repo.git(&["branch", "lower"]);
    repo.write("f", with_edits(&[12, 20, 28]));
    repo
}

impl Write {
    /// What [`Scratch::contents`] gives once the write has gone through.
    pub fn result(&self) -> String {
        let repo = (self.set_up)();
        repo.call(self.tool, (self.arguments)(&repo));
        repo.contents()
    }
}

impl Scratch {
    /// The branches, the index and the file `f`, in a form that is the same in two repositories that were built alike.
    pub fn contents(&self) -> String {
        let parts = [
            self.git(&["branch", "--format=%(HEAD)%(refname) %(tree)"]),
            self.git(&["log", "--topo-order", "--format=%s"]),
            self.git(&["ls-files", "--stage"]),
            self.read("f"),
        ];
        parts.join("\n")
    }

    /// Has morsel put right an unfinished write. Even a write that then fails does that first. Returns its error.
    pub fn recover(&self) -> String {
        self.shown("git_stage_patch", json!({"paths": "nowhere"}))
    }

    /// Runs a call on the command line. Each time that morsel starts git, the shell code `before_git` runs first.
    pub fn call_with_git_wrapped(&self, before_git: &str, tool: &str, arguments: &Value) -> Output {
        let path = std::env::var("PATH").unwrap();
        self.hook(
            "git",
            &format!("PATH='{path}'\n{before_git}\nexec git \"$@\""),
        );
        let wrapper = self.root.join(".git/hooks");
        let mut morsel = self.morsel();
        morsel.env("PATH", format!("{}:{path}", wrapper.display()));
        let call = morsel.args(["call", tool, &arguments.to_string()]);
        call.output().unwrap()
    }

    /// Runs a subcommand whose hooks and filters can read morsel's process ID from `.git/pid`.
    pub fn run_with_pid(&self, words: &[&str]) -> Output {
        let script = r#"echo $$ > .git/pid; exec "$0" "$@""#;
        let mut shell = self.command("sh");
        let shell = shell.args(["-c", script, env!("CARGO_BIN_EXE_morsel")]);
        shell.args(words).output().unwrap()
    }

    /// Shell code that counts its own runs, from 1, in `$count`.
    pub fn counter(&self) -> String {
        let file = self.home.path().join("count");
        self.write(&file, "");
        format!("printf . >> {file:?}; read -r dots < {file:?}; count=${{#dots}}")
    }
}
