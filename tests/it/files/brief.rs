//! Past the brief size, a listing gives way to a summary that has true totals and leads to the whole.

use insta::assert_snapshot;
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
    assert_snapshot!(text, @r#"
    docs/ (300 docs)
    examples/ (300 example)
    pyproject.toml
    tests/ (300 test)
    zsrc/
     app/
      handlers.py
      net.py
    entry points: zsrc/app/net.py
    A summary of 905 files: 2 source, 300 test, 300 example, 300 docs, 2 config, 1 generated. Give a folder as `path` to list it. Not listed: 2 more files and folders beside these.
    next: {"tool":"list_files","arguments":{"max_tokens":20000}}
    "#);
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
    assert_snapshot!(shape, @r#"
    a.json, 80911 bytes
    top: object (2 keys)
     version: 3
     items: list[2000] of object (up to 3 keys)
      id: number, as 0
      tags: list[1] of string, as "a/b"
      note: null or string, as "text"
    This is its shape. For a part, give `pointer`, such as /key/0, or `pattern`.
    next: {"tool":"read_file","arguments":{"path":"a.json","start_line":1,"max_tokens":20000}}
    "#);
    assert_snapshot!(read_briefly("a.json", &whole, json!({"pointer": "/items/1999"})), @r#"
    a.json, 80911 bytes
    {"id":1999,"tags":["a/b"],"note":"text"}
    "#);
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
    assert_snapshot!(read_briefly("a.jsonl", &lines, json!({})), @r#"
    a.jsonl, 82888 bytes
    2000 records: object (up to 3 keys)
     id: number, as 0
     tags: list[1] of string, as "a/b"
     note: null or string, as "text"
    1:{"id":0,"tags":["a/b"],"note":null}
    2000:{"id":1999,"tags":["a/b"],"note":"text"}
    This is its shape. For a part, give `start_line` and `end_line`, or `pattern`.
    next: {"tool":"read_file","arguments":{"path":"a.jsonl","start_line":1,"max_tokens":20000}}
    "#);
    let rows: String = (0..2000)
        .map(|id| format!("{id};\"two\nlines\"\r\n"))
        .collect();
    assert_snapshot!(read_briefly("a.csv", &format!("\u{feff}id;name\r\n{rows}"), json!({})), @r#"
    a.csv, 34899 bytes
    2000 rows, 2 columns: id (number), name (text)
    some quoted fields span lines, the first in row 1
    1:id;name
    2:0;"two
    3:lines"
    4:1;"two
    3998:1998;"two
    3999:lines"
    4000:1999;"two
    4001:lines"
    This is its shape. For a part, give `start_line` and `end_line`, or `pattern`.
    next: {"tool":"read_file","arguments":{"path":"a.csv","start_line":1,"max_tokens":20000}}
    "#);
    let log = read_briefly("a.log.1", &format!("{lines}ERROR at last"), json!({}));
    assert_snapshot!(log, @r#"
    a.log.1, 82901 bytes
    2001 lines
    (?i)error|fatal|panic|exception|fail matches 1 line, from line 2001 to 2001
    1 distinct error:
    2001:ERROR at last
    its first and last lines:
    1:{"id":0,"tags":["a/b"],"note":null}
    2:{"id":1,"tags":["a/b"],"note":"text"}
    3:{"id":2,"tags":["a/b"],"note":"text"}
    4:{"id":3,"tags":["a/b"],"note":"text"}
    5:{"id":4,"tags":["a/b"],"note":"text"}
    6:{"id":5,"tags":["a/b"],"note":"text"}
    7:{"id":6,"tags":["a/b"],"note":"text"}
    8:{"id":7,"tags":["a/b"],"note":"text"}
    9:{"id":8,"tags":["a/b"],"note":"text"}
    10:{"id":9,"tags":["a/b"],"note":"text"}
    1992:{"id":1991,"tags":["a/b"],"note":"text"}
    1993:{"id":1992,"tags":["a/b"],"note":"text"}
    1994:{"id":1993,"tags":["a/b"],"note":"text"}
    1995:{"id":1994,"tags":["a/b"],"note":"text"}
    1996:{"id":1995,"tags":["a/b"],"note":"text"}
    1997:{"id":1996,"tags":["a/b"],"note":"text"}
    1998:{"id":1997,"tags":["a/b"],"note":"text"}
    1999:{"id":1998,"tags":["a/b"],"note":"text"}
    2000:{"id":1999,"tags":["a/b"],"note":"text"}
    2001:ERROR at last
    This is its shape. For a part, give `start_line` and `end_line`, or `pattern`.
    next: {"tool":"read_file","arguments":{"path":"a.log.1","start_line":1,"max_tokens":20000}}
    "#);
}

#[test]
fn a_notebook_gives_its_cells() {
    let outputs = json!([{"text": ["x".repeat(9000)]}, {"data": {"image/png": "A".repeat(9000)}}]);
    let cells = json!([{"cell_type": "markdown", "source": "# Title"}, {"cell_type": "code", "source": ["a = 1\n", "plot(a)"], "outputs": outputs}]);
    let text = read_briefly("a.ipynb", &json!({"cells": cells}).to_string(), json!({}));
    assert_snapshot!(text.replace(&"x".repeat(200), "x…x"), @"
    a.ipynb, a notebook of 2 cells
    # %% cell 1, markdown
    # Title
    # %% cell 2, code
    a = 1
    plot(a)
    # out: x…x[… 8600 characters cut …]x…x
    # out: [image/png]
    Outputs are shortened. `start_line` or `pattern` gives the file's own JSON.
    ");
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
    assert_snapshot!(text, @r#"
    a.py, lines 1-2 of 842
    ```
    class Big:
        "Does much."
    ```
    It is long, so this is its head, and 40 of its 40 members. Read one as `symbol`.
    1-842 class Big
     3-23 def step_0(self)
     24-44 def step_1(self)
     45-65 def step_2(self)
     66-86 def step_3(self)
     87-107 def step_4(self)
     108-128 def step_5(self)
     129-149 def step_6(self)
     150-170 def step_7(self)
     171-191 def step_8(self)
     192-212 def step_9(self)
     213-233 def step_10(self)
     234-254 def step_11(self)
     255-275 def step_12(self)
     276-296 def step_13(self)
     297-317 def step_14(self)
     318-338 def step_15(self)
     339-359 def step_16(self)
     360-380 def step_17(self)
     381-401 def step_18(self)
     402-422 def step_19(self)
     423-443 def step_20(self)
     444-464 def step_21(self)
     465-485 def step_22(self)
     486-506 def step_23(self)
     507-527 def step_24(self)
     528-548 def step_25(self)
     549-569 def step_26(self)
     570-590 def step_27(self)
     591-611 def step_28(self)
     612-632 def step_29(self)
     633-653 def step_30(self)
     654-674 def step_31(self)
     675-695 def step_32(self)
     696-716 def step_33(self)
     717-737 def step_34(self)
     738-758 def step_35(self)
     759-779 def step_36(self)
     780-800 def step_37(self)
     801-821 def step_38(self)
     822-842 def step_39(self)
    next: {"tool":"read_file","arguments":{"path":"a.py","start_line":1,"symbol":"Big","max_tokens":20000}}
    "#);
}
