//! The binary: its command line, its MCP server and its installer.

mod client;
mod command_line;
mod git_words;
mod habits;
mod harmless_reads;
mod hints;
mod http;
mod impostors;
mod install;
mod mcp;
mod readme_reference;
mod reference;
mod subcommands;
mod work_trees;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::Scratch;

/// A process that has ended.
#[derive(Debug)]
pub struct Ran {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.code, self.stderr.as_str()), (Some(0), ""), "{self:?}");
        self.stdout
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Its standard error, once it has failed with `code` and printed nothing else.
    #[track_caller]
    fn fails(self, code: i32) -> String {
        assert_eq!(
            (self.code, self.stdout.as_str()),
            (Some(code), ""),
            "{self:?}"
        );
        self.stderr
    }
}

fn run(command: &mut Command) -> Ran {
    run_with(command, b"")
}

pub fn run_with(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn morsel(scratch: &Scratch, words: &[&str]) -> Ran {
    run(scratch.morsel().args(words))
}

/// A shell that finds the binary as `morsel`.
pub fn shell(scratch: &Scratch, line: &str) -> Command {
    let mut command = scratch.command("sh");
    command.args(["-c", line]).env(
        "PATH",
        path_with(
            std::path::Path::new(env!("CARGO_BIN_EXE_morsel"))
                .parent()
                .unwrap(),
        ),
    );
    command
}

fn path_with(first: &std::path::Path) -> std::ffi::OsString {
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths(
        [first.to_owned()]
            .into_iter()
            .chain(std::env::split_paths(&path)),
    )
    .unwrap()
}
