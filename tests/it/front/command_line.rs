//! `morsel call`, the settings, and what reaches a pipe or a terminal.

use std::io::Read;
use std::process::Stdio;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{morsel, run, run_with};
use crate::support::{Scratch, numbered};

const READ: [&str; 4] = ["call", "read_file", r#"{"path": "a.txt"}"#, "--json"];

fn with_lines(count: usize) -> Scratch {
    let scratch = Scratch::folder();
    scratch.write("a.txt", numbered(count));
    scratch
}

#[test]
fn call_prints_the_librarys_reply() {
    let scratch = with_lines(1200);
    let output = scratch.call("read_file", json!({"path": "a.txt"}));
    assert_eq!(morsel(&scratch, &READ[..3]).ok(), output.text());
    assert_eq!(&morsel(&scratch, &READ).json(), output.json());
    let from_stdin = run_with(
        scratch.morsel().args(["call", "read_file", "-"]),
        format!("\u{feff}{}\r\n", READ[2]).as_bytes(),
    );
    assert_eq!(from_stdin.ok(), output.text());
}

#[test]
fn an_error_exits_1_and_a_wrong_command_line_2() {
    let scratch = Scratch::folder();
    let error = scratch.error("read_file", json!({"path": "a.txt"}));
    assert_eq!(morsel(&scratch, &READ[..3]).fails(1), error.text());
    let as_json = morsel(&scratch, &READ);
    assert_eq!(
        (
            as_json.code,
            serde_json::from_str::<Value>(&as_json.stdout).unwrap()
        ),
        (Some(1), error.json())
    );

    assert_snapshot!(scratch.stable(&morsel(&scratch, &["call", "read_file", "{path: 1}"])
            .fails(1)), @"
    error (invalid_argument): The JSON does not parse: key must be a string at line 1 column 2.
    hint: Give JSON in UTF-8, with its keys and strings in double quotes.
    ");
    let flood = run_with(
        scratch.morsel().args(["call", "read_file", "-"]),
        &vec![b' '; 17 << 20],
    );
    assert!(flood.fails(1).starts_with("error (too_large)"));
    let wrong: [&[&str]; 8] = [
        &[],
        &["call"],
        &["read"],
        &["grep"],
        &["read", ""],
        &["read", "a", "--start-line", "x"],
        &["status", "--toolsets", "reed"],
        &["--max-read-lines", "0", "status"],
    ];
    wrong.iter().for_each(|words| {
        assert!(
            morsel(&scratch, words).fails(2).contains("--help"),
            "{words:?}"
        )
    });
    assert_snapshot!(scratch.stable(&run(scratch.morsel().args(READ).env("MORSEL_READ_ONLY", "maybe"))
            .fails(2)), @r#"
    error: MORSEL_READ_ONLY must be true or false, not "maybe"

    Usage: morsel call [OPTIONS] <TOOL> [JSON]

    For more information, try '--help'.
    "#);
}

#[test]
fn a_flag_on_either_side_beats_the_variables() {
    let scratch = with_lines(1200);
    let end = |before: &[&str], after: &[&str], variables: &[(&str, &str)]| {
        run(scratch
            .morsel()
            .args(before)
            .args(READ)
            .args(after)
            .envs(variables.iter().copied()))
        .json()["end_line"]
            .clone()
    };
    let (flag, both) = (
        ["--max-read-lines", "7"],
        [("MAX_READ_LINES", "9"), ("MORSEL_MAX_READ_LINES", "8")],
    );
    assert_eq!(end(&[], &[], &[("MORSEL_MAX_READ_LINES", "")]), 1000);
    assert_eq!(end(&[], &[], &both[..1]), 9);
    assert_eq!(end(&[], &[], &both), 8);
    assert_eq!(end(&flag, &[], &both), 7);
    assert_eq!(end(&["--max-read-lines", "6"], &flag, &both), 7);
    assert!(
        end(&[], &[], &[("MORSEL_MAX_TOKENS", "500")])
            .as_u64()
            .unwrap()
            < 200
    );
}

#[test]
fn denials_add_up_wherever_they_are_given() {
    let scratch = Scratch::folder();
    for (name, denied) in [
        ("a", true),
        ("b", true),
        ("c.x", true),
        ("d", true),
        (".env", false),
        ("e", false),
    ] {
        scratch.write(name, "text\n");
        let mut command = scratch.morsel();
        command.args(["--deny", "a", "read", name, "--deny", "b"]);
        let ran = run(command
            .env("MORSEL_DENY", "*.{x,y}, d")
            .env("MORSEL_ALLOW", ".env"));
        assert_eq!(
            ran.stderr.starts_with("error (denied)"),
            denied,
            "{name}: {ran:?}"
        );
    }
}

#[test]
fn only_the_subcommands_budget_cuts_a_range() {
    let scratch = with_lines(1200);
    let range = [
        "call",
        "read_file",
        r#"{"path": "a.txt", "start_line": 1}"#,
        "--json",
        "--max-tokens",
        "500",
    ];
    assert_eq!(morsel(&scratch, &range).json()["end_line"], 1200);
    assert_ne!(
        run(scratch
            .morsel()
            .args(range)
            .env("MORSEL_BUDGET_RANGES", "1"))
        .json()["end_line"],
        1200
    );
    assert_ne!(
        morsel(
            &scratch,
            &["read", "a.txt", "-L1,", "--json", "--max-tokens", "500"]
        )
        .json()["end_line"],
        1200
    );
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    let scratch = with_lines(100_000);
    let mut command = scratch.morsel();
    let mut child = command
        .args(["read", "a.txt", "-L1,"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdout
        .take()
        .unwrap()
        .read_exact(&mut [0; 10])
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn completions_and_manual_pages_know_the_tools_flags() {
    let scratch = Scratch::folder();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            morsel(&scratch, &["completions", shell])
                .ok()
                .contains("start-column"),
            "{shell}"
        );
    }
    assert!(morsel(&scratch, &["man"]).ok().contains(".TH morsel 1"));
    morsel(&scratch, &["man", "pages"]).ok();
    let page = scratch.read("pages/morsel-read.1");
    assert!(
        page.contains(r"\-\-start\-line") && page.contains("Examples") && !page.contains('\x1b'),
        "{page}"
    );
}

/// `script` of util-linux gives the command a terminal.
#[cfg(target_os = "linux")]
mod on_a_terminal {
    use super::*;
    use crate::front::shell;

    const HOSTILE: &str = "title \x1b]0;x\x07 wipe\rline \u{9b}2J \u{202e}\n";

    fn screen(scratch: &Scratch, line: &str) -> String {
        let mut command = shell(scratch, r#"exec script -qec "$LINE" /dev/null"#);
        run(command
            .env("LINE", line)
            .env("TERM", "xterm")
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR"))
        .stdout
    }

    #[test]
    fn control_characters_are_spelt_out_but_a_pipe_gets_the_bytes() {
        let scratch = Scratch::with(&[("a.txt", "old\n")]);
        scratch.write("a.txt", format!("{}{HOSTILE}", numbered(30)));
        for words in [
            "read a.txt",
            "diff",
            "diff --json",
            "call git_diff_file",
            "grep wipe",
            "read \"$(tail -1 a.txt)\"",
        ] {
            let shown =
                screen(&scratch, &format!("NO_COLOR=1 morsel {words} 2>&1")).replace("\r\n", "\n");
            assert!(
                shown.contains("wipe") && !shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
                "{shown:?}"
            );
            assert!(!shown.contains("wipe\r"), "{shown:?}");
        }
        assert!(morsel(&scratch, &["read", "a.txt"]).ok().contains(HOSTILE));
    }

    #[test]
    fn colour_is_for_a_terminal_only() {
        let scratch = Scratch::with(&[("a.txt", "old\n")]);
        scratch.write("a.txt", "new\n");
        let green = "\x1b[32m+new\x1b[0m";
        assert!(screen(&scratch, "morsel diff").contains(green));
        assert!(screen(&scratch, "morsel diff --color always | cat").contains(green));
        for line in [
            "morsel diff | cat",
            "NO_COLOR=1 morsel diff",
            "morsel --color never diff",
        ] {
            assert!(screen(&scratch, line).contains("\n+new\r\n"), "{line}");
        }
    }

    #[test]
    fn a_slow_call_shows_progress_and_wipes_it() {
        let scratch = Scratch::with(&[("a.txt", "old\n")]);
        scratch.write(".git/info/attributes", "a.txt filter=slow\n");
        // The filter holds git until the progress line is on the screen.
        scratch.git(&[
            "config",
            "filter.slow.clean",
            r"timeout 60 sh -c 'until grep -q ^.[-/\|].. ../screen; do sleep 0.05; done'; cat",
        ]);
        scratch.write("a.txt", "new\n");
        run(shell(&scratch, "exec script -qfec 'morsel diff' ../screen")
            .env("TERM", "xterm")
            .env("NO_COLOR", "1"));
        let shown = scratch.read("../screen");
        assert!(
            shown.contains(&format!("\r{}\rdiff --git", " ".repeat(50))),
            "{shown:?}"
        );
    }
}

#[test]
fn the_log_has_gits_commands_and_no_content() {
    let scratch = Scratch::with(&[(".env", "hunter1\n"), ("a", "one\n")]);
    scratch.write(".env", "hunter2\n");
    scratch.write("a", "hunter3\n");
    let logged = run(scratch.morsel().arg("diff").env("MORSEL_LOG", "1"));
    assert_eq!(logged.stdout, morsel(&scratch, &["diff"]).ok());
    let timed_diff =
        regex::Regex::new(r"(?m)^\[morsel::git\S*\] [\d.]+\S?s git .* diff-files ").unwrap();
    assert!(
        timed_diff.is_match(&logged.stderr) && !logged.stderr.contains("hunter"),
        "{logged:?}"
    );
}
