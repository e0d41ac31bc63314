//! The MCP server on standard input and output.

use std::process::Command;

use serde_json::{Value, json};

use super::client::{Client, ERAS};
use super::morsel;
use crate::support::{Scratch, numbered, tokens};

fn server(scratch: &Scratch, flags: &[&str]) -> Command {
    let mut command = scratch.morsel();
    command.arg("mcp").args(flags);
    command
}

#[test]
fn both_eras_get_the_command_lines_text() {
    let scratch = Scratch::folder();
    scratch.write("a.txt", numbered(1200));
    for era in ERAS {
        let mut client = Client::named(&mut server(&scratch, &[]), "test", era);
        let mut tools = client.request("tools/list", json!({}))["tools"].take();
        for tool in tools.as_array_mut().unwrap() {
            tool.as_object_mut().unwrap().remove("_meta");
        }
        assert_eq!(tools, morsel(&scratch, &["tools"]).json());
        let (good, bad) = (
            json!({"path": "a.txt", "wait_for_previous": true}),
            json!({"path": "a.txt", "end_line": 0}),
        );
        assert_eq!(
            client.text("fs_read_file", good.clone()),
            morsel(&scratch, &["call", "read_file", &good.to_string()]).ok()
        );
        assert_eq!(
            client.text("read_file", bad.clone()),
            morsel(&scratch, &["call", "read_file", &bad.to_string()]).fails(1)
        );
        assert!(client.call("read_file", good)["structuredContent"].is_null());

        client.send("tools/call", json!({"name": "read_fiel"}));
        let error = &client.receive()["error"];
        assert!(
            error["code"] == -32602 && error["message"].as_str().unwrap().contains("read_file"),
            "{error}"
        );
        client.write("not json");
        assert!(!client.names("tools").is_empty());
        client.stdin = None;
        assert!(client.child.wait().unwrap().success());
    }
}

#[test]
fn every_request_is_answered_however_it_is_written() {
    let scratch = Scratch::folder();
    scratch.write("a", "\u{fffd}😀\\ud83d\n");
    for era in ERAS {
        let mut client = Client::named(&mut server(&scratch, &[]), "test", era);
        assert_eq!(
            client.text("list_files", Value::Null),
            scratch.text("list_files", json!({}))
        );
        assert_eq!(
            client.text("read_file", r#"{"path":"a"}"#.into()),
            scratch.text("read_file", json!({"path": "a"}))
        );
        assert!(
            client
                .text("read_file", json!([1]))
                .starts_with("error (invalid_argument)")
        );
    }
    let mut client = Client::new(&mut server(&scratch, &[]));
    let call = r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"grep_files","arguments":"#;
    client.write(
        &[
            call,
            r#"{"literal":true,"pattern":"\ud83d\ud83d\ude00\\ud83d"}}}"#,
        ]
        .concat(),
    );
    assert_eq!(
        client.receive()["result"]["content"][0]["text"],
        "a\n1:\u{fffd}😀\\ud83d\n"
    );
    for (line, id) in [(call, json!(7)), ("{bad", Value::Null)] {
        client.write(line);
        let answer = client.receive();
        assert_eq!(
            (&answer["error"]["code"], &answer["id"]),
            (&json!(-32700), &id)
        );
    }
}

#[test]
fn json_is_opt_in_and_an_image_is_its_own_block() {
    let scratch = Scratch::folder();
    scratch.write("a.txt", "text\n");
    scratch.write("dot.gif", b"GIF89a\x01\0\x01\0\0\0\0");
    let result = Client::new(&mut server(&scratch, &["--format", "json"]))
        .call("read_file", json!({"path": "a.txt"}));
    assert_eq!(
        result["structuredContent"],
        scratch.json("read_file", json!({"path": "a.txt"}))
    );
    assert_eq!(
        result["content"][0]["text"],
        result["structuredContent"].to_string()
    );
    let result =
        Client::new(&mut server(&scratch, &[])).call("read_file", json!({"path": "dot.gif"}));
    assert_eq!(
        result["content"][1],
        json!({"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAAA=="})
    );
}

#[test]
fn a_client_that_cuts_replies_gets_pages_even_of_a_range() {
    let scratch = Scratch::folder();
    let content = "\"a\"\t\"quoted\\line\"\n".repeat(4000);
    scratch.write("a.txt", &content);
    let clients = [
        ("claude-code", 25_000, 50_000, usize::MAX),
        ("codex-mcp-client", 10_000, 40_000, usize::MAX),
        ("gemini-cli-mcp-client", usize::MAX, 40_000, usize::MAX),
        ("opencode", usize::MAX, 51_200, 2_000),
        ("kilo", usize::MAX, 51_200, 2_000),
        ("copilot-cli", usize::MAX, 20_480, usize::MAX),
        ("@cline/core", usize::MAX, 8_000, usize::MAX),
        (
            "Visual Studio Code - Insiders",
            usize::MAX,
            8_192,
            usize::MAX,
        ),
    ];
    let whole = json!({"path": "a.txt", "start_line": 1, "end_line": 4000});
    for (name, most_tokens, most_bytes, most_lines) in clients {
        for (era, format) in ERAS
            .into_iter()
            .flat_map(|era| [(era, "text"), (era, "json")])
        {
            let mut client = Client::named(&mut server(&scratch, &["--format", format]), name, era);
            let (mut arguments, mut lines) = (whole.clone(), 0);
            while !arguments.is_null() {
                let text = client.text("read_file", arguments);
                assert!(
                    text.len() <= most_bytes && text.lines().count() <= most_lines,
                    "{name} {format} {}",
                    text.len()
                );
                assert!(
                    most_tokens == usize::MAX || tokens(&text) <= most_tokens,
                    "{name} {format} {}",
                    tokens(&text)
                );
                lines += text.matches("quoted").count();
                let last: Value =
                    serde_json::from_str(text.lines().last().unwrap().trim_start_matches("next: "))
                        .unwrap_or_default();
                arguments = last.get("next").unwrap_or(&last)["arguments"].clone();
            }
            assert_eq!(lines, 4000, "{name} {era:?} {format}");
        }
    }
    assert!(
        Client::named(&mut server(&scratch, &[]), "cursor-vscode", ERAS[0])
            .text("read_file", whole)
            .contains(&content)
    );
}

#[test]
fn the_settings_pick_the_tools_and_the_prompts() {
    let scratch = Scratch::repo();
    let offered = |flags: &[&str]| {
        let mut client = Client::new(&mut server(&scratch, flags));
        (
            client.names("tools").len(),
            client.names("prompts").join(" "),
        )
    };
    let every_tool = morsel::Toolbox::all_specs().count();
    assert_eq!(offered(&["--toolsets", "read"]), (6, "git-reading".into()));
    assert_eq!(offered(&["--read-only"]), (14, "git-reading".into()));
    assert_eq!(
        offered(&[]),
        (every_tool, "git-reading git-staging git-history".into())
    );

    let mut client = Client::new(&mut server(&scratch, &["--read-only"]));
    assert!(
        client
            .text("git_discard", json!({"paths": "."}))
            .starts_with("error (denied)")
    );
    let prompt = client.request("prompts/get", json!({"name": "git-reading"}));
    let (skill, text) = (
        include_str!("../../../skills/git-reading/SKILL.md"),
        prompt["messages"][0]["content"]["text"].as_str().unwrap(),
    );
    assert!(skill.ends_with(text) && text.contains("read_file") && !text.contains("description:"));
    assert!(prompt["description"].as_str().unwrap().len() > 20);
}

#[test]
fn the_root_is_named_or_found_and_never_an_unnamed_home() {
    let scratch = Scratch::folder();
    let home = scratch.root.parent().unwrap();
    for folder in [".", "root", "root/flag", "root/project"] {
        scratch.write(home.join(folder).join("where"), format!("in {folder}\n"));
    }
    let read =
        |command: &mut Command| Client::new(command).text("read_file", json!({"path": "where"}));
    let project = ("CLAUDE_PROJECT_DIR", scratch.root.join("project"));
    assert!(
        read(server(&scratch, &["--root", "flag"]).envs([project.clone()]))
            .contains("in root/flag\n")
    );
    assert!(
        read(server(&scratch, &[]).envs([project]).current_dir(home)).contains("in root/project\n")
    );
    assert!(
        read(server(&scratch, &[]).env("MORSEL_ROOT", "${workspaceFolder}")).contains("in root\n")
    );
    assert!(read(server(&scratch, &["--root", "."]).current_dir(home)).contains("in .\n"));
    for folder in [home, home.ancestors().last().unwrap()] {
        let text = read(server(&scratch, &[]).current_dir(folder));
        assert!(
            text.starts_with("error (denied)") && text.contains("--root"),
            "{text}"
        );
    }
    scratch.git(&["init", "-q", ".."]);
    assert!(read(&mut server(&scratch, &[])).contains("in root\n"));
}

#[test]
fn the_instructions_are_short_and_name_only_tools_on_offer() {
    let scratch = Scratch::folder();
    let cases = [
        ("--toolsets=read,review,stage,history", 19),
        ("--toolsets=read,review,stage", 17),
        ("--toolsets=review", 4),
        ("--read-only", 10),
    ];
    for (flag, count) in cases {
        let mut client = Client::new(&mut server(&scratch, &[flag]));
        let offered = client.names("tools");
        let text = client.greeting["instructions"].as_str().unwrap();
        let words = text.split(|c: char| !c.is_alphabetic() && c != '_');
        let named = Vec::from_iter(words.filter(|word| word.contains('_')));
        assert!(
            named.iter().all(|name| offered.contains(&name.to_string())),
            "{text}"
        );
        assert_eq!(named.len(), count, "{text}");
        assert!(tokens(text) < 200, "{} tokens", tokens(text));
    }
}

#[test]
fn the_few_tools_that_every_task_needs_always_load() {
    let list = Client::new(&mut server(&Scratch::folder(), &[])).request("tools/list", json!({}));
    let tools = list["tools"].as_array().unwrap().iter();
    let marked = tools.filter(|tool| tool["_meta"]["anthropic/alwaysLoad"] == true);
    assert_eq!(
        Vec::from_iter(marked.map(|tool| tool["name"].as_str().unwrap())).join(" "),
        "read_file grep_files find_code git_diff git_list_patches git_commit"
    );
}

#[cfg(unix)]
#[test]
fn a_server_started_at_home_asks_for_the_clients_folder() {
    let scratch = Scratch::folder();
    let home = scratch.root.parent().unwrap();
    scratch.write("where", "in root\n");
    scratch.write("é x/where", "in the other\n");
    let uri = |path: &str| json!({"uri": format!("file://{}{path}", home.display())});
    let mut client = Client::with_roots(server(&scratch, &[]).current_dir(home));
    for (roots, expected) in [
        (json!([]), "error (denied)"),
        (
            json!([uri(""), uri("/gone"), {"uri": "vscode-vfs://github/a/b"}]),
            "error (denied)",
        ),
        (json!([uri("/root")]), "in root"),
        (
            json!([uri("/root/%C3%A9%20x"), uri("/root")]),
            "in the other",
        ),
    ] {
        client.send(
            "tools/call",
            json!({"name": "read_file", "arguments": {"path": "where"}}),
        );
        let question = client.receive();
        assert_eq!(question["method"], "roots/list");
        client.write(
            &json!({"jsonrpc": "2.0", "id": question["id"], "result": {"roots": roots}})
                .to_string(),
        );
        let answer = client.receive().to_string();
        assert!(answer.contains(expected), "{answer}");
    }
    let mut in_project = Client::with_roots(&mut server(&scratch, &[]));
    in_project.send(
        "tools/call",
        json!({"name": "read_file", "arguments": {"path": "where"}}),
    );
    assert!(in_project.receive().to_string().contains("in root"));
}

#[cfg(unix)]
mod with_a_git_that_hangs {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Stdio;
    use std::time::{Duration, Instant};

    use super::*;
    use crate::front::client::{Era, PATIENCE};
    use crate::front::path_with;

    /// The client, the ID of a call that has reported progress twice, and the process ID of its git.
    fn start(scratch: &Scratch, era: Era) -> (Client, u64, String) {
        scratch.write("a.txt", "text\n");
        scratch.write(
            "../bin/git",
            "#!/bin/sh\necho $$ > \"$HOME/new\" && mv \"$HOME/new\" \"$HOME/pid\"\nexec sleep 90\n",
        );
        let folder = scratch.root.with_file_name("bin");
        std::fs::set_permissions(folder.join("git"), PermissionsExt::from_mode(0o755)).unwrap();
        let mut client = Client::named(
            server(scratch, &[]).env("PATH", path_with(&folder)),
            "test",
            era,
        );
        let id = client.send(
            "tools/call",
            json!({"name": "git_diff_file", "_meta": {"progressToken": "t"}}),
        );
        for count in [1.0, 2.0] {
            let progress = &client.receive()["params"];
            assert!(
                progress["progressToken"] == "t" && progress["progress"] == count,
                "{progress}"
            );
        }
        wait_until(|| scratch.root.with_file_name("pid").exists());
        (client, id, scratch.read("../pid").trim().to_owned())
    }

    fn signal(name: &str, pid: &str) -> bool {
        Command::new("sh")
            .args(["-c", r#"kill "$0" "$1""#, name, pid])
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .success()
    }

    #[track_caller]
    fn wait_until(done: impl Fn() -> bool) {
        let start = Instant::now();
        while !done() {
            assert!(start.elapsed() < PATIENCE);
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    #[test]
    fn other_calls_go_on_and_cancelling_ends_it() {
        for era in ERAS {
            let scratch = Scratch::repo();
            let (mut client, id, pid) = start(&scratch, era);
            assert!(
                client
                    .text("read_file", json!({"path": "a.txt"}))
                    .contains("text")
            );
            assert!(signal("-0", &pid));
            client.notify("notifications/cancelled", json!({"requestId": id}));
            wait_until(|| !signal("-0", &pid));
            assert!(
                client
                    .text("read_file", json!({"path": "a.txt"}))
                    .contains("text")
            );
        }
    }

    #[test]
    fn it_does_not_outlive_the_server() {
        for by_signal in [true, false] {
            let scratch = Scratch::repo();
            let (mut client, _, pid) = start(&scratch, Era::Handshake);
            if by_signal {
                assert!(signal("-TERM", &client.child.id().to_string()))
            } else {
                client.stdin = None
            }
            wait_until(|| !signal("-0", &pid));
            assert!(client.child.wait().unwrap().success());
        }
    }
}
