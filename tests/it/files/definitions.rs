//! `list_code_definition_names`: its fields, and how it sheds detail.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{OUTLINE, column, folder_with, items, pages_within, python};
use crate::support::Scratch;

#[test]
fn a_decorated_method_spans_its_decorator() {
    let reply = folder_with(
        "a.py",
        "class A:\n    @cached\n    def f(self, x):\n        pass\n",
    )
    .call(OUTLINE, json!({"path": "a.py"}));
    let method = json!({
        "name": "f", "type": "method", "line": 3, "start_line": 2, "end_line": 4, "parent": "A", "signature": "def f(self, x)",
    });
    assert_eq!(
        (&reply.json()["language"], &reply.json()["definitions"][1]),
        (&json!("python"), &method)
    );
    assert_eq!(reply.text(), "a.py\n1-4 class A\n 2-4 def f(self, x)\n");
}

#[test]
fn c_functions_keep_their_names_behind_pointers_and_conditions() {
    let source = "char **names(void)\n{\n  return 0;\n}\n#if A\nstatic int *one(int x) {\n  return 0;\n}\n#endif\n";
    let reply = folder_with("a.c", source).json(OUTLINE, json!({"path": "a.c"}));
    assert_eq!(column(&reply["definitions"], "name"), ["names", "one"]);
    assert_eq!(
        (
            &reply["definitions"][1]["start_line"],
            &reply["definitions"][1]["end_line"]
        ),
        (&json!(6), &json!(8))
    );
}

#[test]
fn a_syntax_error_spares_the_definitions_around_it() {
    let source = "def before():\n    pass\n\ndef broken(:\n    x = = (\n\ndef after():\n    pass\n";
    let reply = folder_with("a.py", source).json(OUTLINE, json!({"path": "a.py"}));
    assert!(
        ["before", "after"]
            .iter()
            .all(|name| column(&reply["definitions"], "name").contains(name))
    );
}

#[test]
fn a_file_with_no_grammar_says_so() {
    let reply = folder_with("a.xyz", "x\n").json(OUTLINE, json!({"path": "a.xyz"}));
    assert_eq!(reply["definitions"], json!([]));
    assert_snapshot!(reply["info"].as_str().unwrap(), @"No outline: there is no grammar for this kind of file. read_file with `pattern` finds lines in it.");
}

#[test]
fn depth_and_pattern_narrow_the_list() {
    let scratch = folder_with("a.py", python(3));
    let top = scratch.json(OUTLINE, json!({"path": "a.py", "depth": 1}));
    assert_eq!(
        column(&top["definitions"], "name"),
        ["Handler0", "Handler1", "Handler2"]
    );
    let text = scratch.text(OUTLINE, json!({"path": "a.py", "pattern": "^step_1_4$"}));
    assert_eq!(
        text,
        "a.py\n39-41 def step_1_4(self, request, timeout=None) (in Handler1)\n"
    );
}

#[test]
fn over_budget_it_drops_signatures_then_levels_then_pages() {
    let scratch = folder_with("a.py", python(100));
    let shape = |budget| {
        let pages = pages_within(&scratch, OUTLINE, json!({"path": "a.py"}), budget);
        let all = items(&pages, "definitions");
        assert_eq!(
            all.iter().filter(|each| each["type"] == "class").count(),
            100
        );
        (
            all.len(),
            all[0].get("signature").is_some(),
            pages[0].json().get("info").is_some(),
            pages.len() > 1,
        )
    };
    assert_eq!(shape(20_000), (600, true, false, false));
    assert_eq!(shape(9000), (600, false, true, false));
    assert_eq!(shape(2000), (100, false, true, false));
    assert_eq!(shape(200), (100, false, true, true));
    assert_eq!(
        items(
            &pages_within(&scratch, OUTLINE, json!({"path": "a.py", "depth": 2}), 2000),
            "definitions"
        )
        .len(),
        600
    );
}

#[test]
fn repeated_members_are_listed_once() {
    let methods = ["Len", "Less", "Swap", "Push", "Pop"];
    let python = |number| {
        methods
            .iter()
            .fold(format!("class T{number}:\n"), |all, name| {
                all + &format!("    def {name}(self): pass\n")
            })
    };
    let go = |number| {
        methods
            .iter()
            .fold(format!("type T{number} struct{{}}\n"), |all, name| {
                all + &format!("func (t T{number}) {name}() {{}}\n")
            })
    };
    for (path, source) in [
        ("a.py", (0..100).map(python).collect::<String>()),
        ("a.go", (0..100).map(go).collect()),
    ] {
        let pages = pages_within(
            &folder_with(path, source),
            OUTLINE,
            json!({"path": path}),
            2000,
        );
        let all = items(&pages, "definitions");
        assert_eq!((pages.len(), all.len()), (1, 105));
        assert_eq!(
            (&all[104]["name"], &all[104]["same_members_as"]),
            (&json!("T99"), &json!(1))
        );
    }
}

#[test]
fn a_folder_lists_each_definition_once_at_any_budget() {
    let scratch = Scratch::with(&[
        (".gitignore", "skip.py\n"),
        ("src/skip.py", "class No: pass\n"),
        ("src/empty.py", ""),
    ]);
    let mut expected = Vec::new();
    for number in 0..70 {
        let (path, classes) = (
            format!("src/m{number:02}.py"),
            if number == 40 { 90 } else { 2 },
        );
        scratch.write(&path, python(classes));
        expected.extend((0..classes).map(|class| format!("{path} Handler{class}")));
    }
    for budget in [250, 1500, 5000, 100_000] {
        let pages = pages_within(&scratch, OUTLINE, json!({"path": "src"}), budget);
        let classes = |file: &Value| -> Vec<_> {
            let names = column(&file["definitions"], "name")
                .into_iter()
                .filter(|name| name.starts_with("Handler"));
            names
                .map(|name| format!("{} {name}", file["path"].as_str().unwrap()))
                .collect()
        };
        assert_eq!(
            items(&pages, "files")
                .into_iter()
                .flat_map(classes)
                .collect::<Vec<_>>(),
            expected
        );
    }
}
