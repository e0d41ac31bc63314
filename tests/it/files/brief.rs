//! Past the brief size, a listing gives way to a summary that has true totals and leads to the whole.

use serde_json::{Value, json};

use super::{OUTLINE, column, folder_with, python};
use crate::support::{Scratch, tokens};

/// A project whose source comes last in the alphabet.
fn project() -> Scratch {
    let mut repo = Scratch::repo();
    for number in 0..300 {
        repo.write(format!("docs/page_{number}.md"), "# Sending\nsend it\n");
        repo.write(
            format!("examples/demo_{number}/main.py"),
            "def show():\n    send(1)\n",
        );
        repo.write(
            format!("tests/test_case_{number}.py"),
            "def test_it():\n    send(2)\n",
        );
    }
    repo.write("zsrc/app/handlers.py", python(12));
    repo.write(
        "zsrc/app/net.py",
        "def send(request, number):\n    return request\n",
    );
    repo.write("zsrc/app/stubs.py", python(30));
    repo.write(".gitattributes", "stubs.py linguist-generated\n");
    repo.write(
        "pyproject.toml",
        "[project.scripts]\napp = \"zsrc.app.net:send\"\n",
    );
    repo.options.brief_tokens = 2500;
    repo
}

/// The summary, once it is checked that its `next` gives what a call with brief replies off does.
#[track_caller]
fn summary(repo: &mut Scratch, tool: &str, arguments: Value) -> (String, Value) {
    let brief = repo.call(tool, arguments.clone());
    assert!(tokens(brief.text()) <= 2500);
    let (next_tool, next_arguments) = brief.next().unwrap();
    let mut whole = repo.json(next_tool, next_arguments.clone());
    repo.options.brief_tokens = 0;
    let mut plain = repo.json(tool, arguments);
    repo.options.brief_tokens = 2500;
    for reply in [&mut whole, &mut plain] {
        reply
            .as_object_mut()
            .unwrap()
            .retain(|field, _| !["next", "info"].contains(&field.as_str()));
    }
    assert_ne!(brief.json(), &whole);
    assert!(whole.to_string().get(..200) == plain.to_string().get(..200));
    (brief.text().to_owned(), brief.json().clone())
}

#[test]
fn a_go_module_starts_at_the_command_of_its_name_or_else_at_its_library() {
    let repo = project();
    repo.write("go.mod", "module example.com/team/runner/v3\n");
    repo.write("runner.go", "package runner\n");
    repo.write("cmd/release/main.go", "package main\n");
    let starts = |repo: &Scratch| repo.json("list_files", json!({}))["entry_points"].clone();
    assert_eq!(starts(&repo)[0], "runner.go");

    repo.write("cmd/runner/runner.go", "package main\n");
    assert_eq!(
        starts(&repo),
        json!([
            "cmd/runner/runner.go",
            "zsrc/app/net.py",
            "cmd/release/main.go"
        ])
    );
}

#[test]
fn listings_maps_and_searches_lead_with_the_source() {
    let mut repo = project();
    let (text, tree) = summary(&mut repo, "list_files", json!({}));
    assert!(
        column(&tree["entries"], "path").contains(&"zsrc/app/net.py"),
        "{text}"
    );
    assert!(
        text.contains("tests/ (300 test)")
            && text.contains("2 source, 300 test, 300 example, 300 docs, 2 config, 1 generated"),
        "{text}"
    );
    assert_eq!(tree["entry_points"], json!(["zsrc/app/net.py"]));

    let (text, map) = summary(&mut repo, OUTLINE, json!({}));
    assert_eq!(
        column(&map["files"], "path"),
        ["zsrc/app/handlers.py", "zsrc/app/net.py"],
        "{text}"
    );

    assert_eq!(map["entry_points"], tree["entry_points"]);

    let (text, found) = summary(&mut repo, "grep_files", json!({"pattern": "send"}));
    assert_eq!(
        found["total"],
        repo.git(&["grep", "--untracked", "send"]).lines().count()
    );
    assert_eq!(
        (
            &found["matches"][0]["path"],
            &found["matches"][1]["similar"]
        ),
        (&json!("zsrc/app/net.py"), &json!(60)),
        "{text}"
    );
    assert_eq!(
        repo.json("grep_files", json!({"pattern": "send", "files_only": true}))["files"]
            .as_array()
            .unwrap()
            .len(),
        904
    );
}

#[test]
fn status_log_and_blame_give_totals_then_entries() {
    let mut repo = project();
    assert!(
        summary(&mut repo, "git_status", json!({}))
            .0
            .contains("905 untracked, in ")
    );
    repo.commit("Everything");
    assert!(
        summary(&mut repo, "git_blame", json!({"path": "zsrc/app/stubs.py"}))
            .0
            .contains("630 lines from 1 commit")
    );
    repo.options.brief_tokens = 200;
    (0..20).for_each(|number| {
        _ = repo.git(&[
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            &format!("Step {number}"),
        ])
    });
    assert!(
        summary(&mut repo, "git_log", json!({"count": 50}))
            .0
            .contains("21 commits")
    );
}

fn read_briefly(path: &str, content: &str, mut arguments: Value) -> String {
    let mut scratch = folder_with(path, content);
    scratch.options.brief_tokens = 2500;
    arguments["path"] = path.into();
    let text = scratch.text("read_file", arguments);
    assert!(tokens(&text) <= 2500);
    text
}

#[test]
fn data_gives_its_shape_and_a_part_on_request() {
    let records: Vec<_> = (0..2000)
        .map(|id| json!({"id": id, "tags": ["a/b"], "note": (id > 0).then_some("text")}))
        .collect();
    let whole = json!({"version": 3, "items": records}).to_string();
    let shape = read_briefly("a.json", &whole, json!({}));
    assert!(
        [
            "version: 3",
            "items: list[2000] of object",
            "note: null or string"
        ]
        .iter()
        .all(|part| shape.contains(part)),
        "{shape}"
    );
    assert!(
        read_briefly("a.json", &whole, json!({"pointer": "/items/1999"}))
            .contains(&records[1999].to_string())
    );
    assert_eq!(
        folder_with("a.json", &whole)
            .error(
                "read_file",
                json!({"path": "a.json", "pointer": "/items/2000"})
            )
            .kind()
            .as_str(),
        "not_found"
    );
    assert!(
        read_briefly("a.json", &whole[..whole.len() - 1], json!({})).contains("malformed: EOF")
    );

    let lines: String = records
        .iter()
        .map(|record| format!("{record}\r\n"))
        .collect();
    assert!(read_briefly("a.jsonl", &lines, json!({})).contains("2000 records: object"));
    let rows: String = (0..2000)
        .map(|id| format!("{id};\"two\nlines\"\r\n"))
        .collect();
    assert!(
        read_briefly("a.csv", &format!("\u{feff}id;name\r\n{rows}"), json!({}))
            .contains("2000 rows, 2 columns: id (number), name (text)")
    );
    let log = read_briefly("a.log.1", &format!("{lines}ERROR at last"), json!({}));
    assert!(
        log.contains("matches 1 line, from line 2001") && log.contains("2001:ERROR at last"),
        "{log}"
    );
}

#[test]
fn a_notebook_gives_its_cells() {
    let outputs = json!([{"text": ["x".repeat(9000)]}, {"data": {"image/png": "A".repeat(9000)}}]);
    let cells = json!([{"cell_type": "markdown", "source": "# Title"}, {"cell_type": "code", "source": ["a = 1\n", "plot(a)"], "outputs": outputs}]);
    let text = read_briefly("a.ipynb", &json!({"cells": cells}).to_string(), json!({}));
    assert!(
        [
            "# Title",
            "a = 1\nplot(a)\n",
            "8600 characters cut",
            "[image/png]"
        ]
        .iter()
        .all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn a_long_class_gives_its_head_and_its_members() {
    let method = |number| {
        format!(
            "    def step_{number}(self):\n{}",
            "        self.total += compute(self.value, 17)\n".repeat(20)
        )
    };
    let class = format!(
        "class Big:\n    \"Does much.\"\n{}",
        (0..40).map(method).collect::<String>()
    );
    let text = read_briefly("a.py", &class, json!({"symbol": "Big"}));
    assert!(
        text.contains("Does much.")
            && text.contains("def step_39(self)")
            && !text.contains("compute"),
        "{text}"
    );
}
