//! Which exchanges of words the overview calls a rename, which it calls a switch of uses, and which it shows.

use insta::assert_snapshot;
use serde_json::json;

use super::folds::{Edit, claims, edited};

#[test]
fn a_replacement_is_one_of_identifiers() {
    let thrice = |line: &str| {
        format!(
            "{}\n",
            [1, 2, 3]
                .map(|n| line.replace('N', &n.to_string()))
                .join("\n")
        )
    };
    for (name, old, new) in [
        ("a.sql", "select N where a and b;", "select N where a or b;"),
        ("a.py", "f('a AnD b', N)", "f('a OR b', N)"),
        ("a.py", "copy(src, dst, N)", "copy(dst, src, N)"),
        ("a.py", "f(src, dst, src, N)", "f(dst, dst, src, N)"),
        ("a.py", "t.assertTrue(N)", "t.assertFalse(N)"),
        ("a.py", "f('alpha', N)", "f('beta', N)"),
        ("a.c", "int aN = TRUE;", "int aN = FALSE;"),
        ("a.c", "int aN = O_READ;", "int aN = O_WRITE;"),
        ("a.c", "int aN;", "long aN;"),
        ("a.js", "let aN = 1", "const aN = 1"),
        ("a.ts", "post(N, { uid })", "post(N, { userId })"),
        ("a.ts", "post({ uid: N })", "post({ userId: N })"),
        ("a.py", "f(N, f'{u.uid=}')", "f(N, f'{u.user=}')"),
        ("a.yaml", "aN: allow", "aN: deny"),
        ("a.unknown", "alpha N", "beta N"),
    ] {
        assert_eq!(claims(&[(name, &thrice(old), &thrice(new))]), "", "{new}");
    }
}

#[test]
fn one_word_inside_many_identifiers_is_one_replacement() {
    let code = "# A Cursor.\nclass ColCursor: pass\nclass CursorEmpty: pass\ncursor_at = ColCursor()\nkey = 'cursor_at'\n";
    let docs = "Use `ColCursor`.\n";
    let renamed = |text: &str| text.replace("Cursor", "Caret").replace("cursor", "caret");
    let repo = edited(&[
        ("a.py", code, &renamed(code)),
        ("a.md", docs, &renamed(docs)),
    ]);
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    2 files +6 -6
    Replaced Cursor → Caret 7 times, in ColCursor, Cursor, CursorEmpty, cursor_at; 0 of the old are left
    Those lines are folded out of the hunks.
    Nothing else changed in 1/a.md
    === 0/a.py
    @@ 5
    -key = 'cursor_at'
    +key = 'caret_at'
    ");
}

#[test]
fn a_global_that_gives_way_to_another_is_shown() {
    let local = "def f():\n    tmp = 1\n    print(tmp)\n    return tmp\n";
    let global = "def g():\n    delete(tmp)\n";
    let imported = "from math import floor\na = floor(1.5)\nb = floor(2.5)\n";
    let field = "package h\ntype U struct {\n\tToken string\n}\nvar a = u.Token\nvar b = v.Token\nvar c = w.Token\n";
    let repo = edited(&[
        ("a.py", local, &local.replace("tmp", "user")),
        ("b.py", global, &global.replace("tmp", "user")),
        ("c.py", imported, &imported.replace("floor", "ceil")),
        ("d.go", field, &field.replace("Token", "token")),
    ]);
    assert_snapshot!(repo.text("git_diff", json!({})), @"
    Compared: index → work tree.
    4 files +11 -11
    Replaced Token → token 4 times; 0 of the old are left
    Replaced tmp → user 3 times; 0 of the old are left
    Those lines are folded out of the hunks.
    Nothing else changed in 0/a.py
    === 1/b.py
    @@ 1 g
     def g():
    -    delete(tmp)
    +    delete(user)
    === 2/c.py
    @@ 1
    -from math import floor
    -a = floor(1.5)
    -b = floor(2.5)
    +from math import ceil
    +a = ceil(1.5)
    +b = ceil(2.5)
    === 3/d.go
    @@ 2 U
     type U struct {
    -	Token string
    +	token string
    ");
}

#[test]
fn uses_that_switch_to_another_member_keyword_or_built_in_are_shown() {
    for (name, frame, line, old, new) in [
        ("a.ts", "LINES", "a(xs.some(ok))\n", "some", "every"),
        ("a.py", "LINES", "get(u, timeout=3)\n", "timeout", "verify"),
        ("a.py", "LINES", "f(sorted(x))\n", "sorted", "reversed"),
        (
            "a.go",
            "package h\nfunc f() {\nLINES}\n",
            "\tg(uint64(x))\n",
            "uint64",
            "uint8",
        ),
    ] {
        let text = frame.replace("LINES", &line.repeat(3));
        assert_eq!(
            claims(&[(name, &text, &text.replace(old, new))]),
            "",
            "{old}"
        );
    }
}

/// For each language: a file's name, a function NAME with the variable VAR, and a function whose body is CALLS of NAME.
const PROGRAMS: [[&str; 4]; 13] = [
    [
        "a.py",
        "def NAME(VAR):\n    return g(VAR, VAR)\n",
        "def f():\nCALLS",
        "    NAME(1)\n",
    ],
    [
        "a.ts",
        "function NAME(VAR) { return g(VAR, VAR) }\n",
        "function f() {\nCALLS}\n",
        "  NAME(1)\n",
    ],
    [
        "a.go",
        "func NAME(VAR int) { g(VAR, VAR) }\n",
        "func f() {\nCALLS}\n",
        "\tNAME(1)\n",
    ],
    [
        "a.rs",
        "fn NAME(VAR: u8) { g(VAR, VAR) }\n",
        "fn f() {\nCALLS}\n",
        "    NAME(1);\n",
    ],
    [
        "A.java",
        "class A { void NAME(int VAR) { g(VAR, VAR); } }\n",
        "class B extends A { void f() {\nCALLS} }\n",
        "  NAME(1);\n",
    ],
    [
        "a.c",
        "void NAME(int VAR) { g(VAR, VAR); }\n",
        "void f(void) {\nCALLS}\n",
        "  NAME(1);\n",
    ],
    [
        "a.cpp",
        "void NAME(int VAR) { g(VAR, VAR); }\n",
        "void f() {\nCALLS}\n",
        "  NAME(1);\n",
    ],
    [
        "a.cs",
        "class A { void NAME(int VAR) { g(VAR, VAR); } }\n",
        "class B : A { void f() {\nCALLS} }\n",
        "  NAME(1);\n",
    ],
    [
        "a.rb",
        "def NAME(VAR)\n  g(VAR, VAR)\nend\n",
        "class B\nCALLSend\n",
        "  NAME :a\n",
    ],
    [
        "a.php",
        "<?php function NAME($VAR) { g($VAR, $VAR); }\n",
        "<?php function f() {\nCALLS}\n",
        "  NAME(1);\n",
    ],
    [
        "a.kt",
        "fun NAME(VAR: Int) { g(VAR, VAR) }\n",
        "fun f() {\nCALLS}\n",
        "  NAME(1)\n",
    ],
    [
        "a.scala",
        "def NAME(VAR: Int) = g(VAR, VAR)\n",
        "def f() = {\nCALLS}\n",
        "  NAME(1)\n",
    ],
    [
        "a.lua",
        "function NAME(VAR) g(VAR, VAR) end\n",
        "function f()\nCALLSend\n",
        "  NAME(1)\n",
    ],
];

#[test]
fn only_a_renamed_declaration_makes_a_rename() {
    let mut table = String::new();
    for [name, definition, caller, call] in PROGRAMS {
        // What is claimed if each of `texts` has `old` in the place of NAME and VAR, and then `new`.
        let claimed = |texts: &[&str], old: [&str; 2], new: [&str; 2]| {
            let filled =
                |text: &str, [name, var]: [&str; 2]| text.replace("NAME", name).replace("VAR", var);
            let versions: Vec<_> = texts
                .iter()
                .map(|text| (filled(text, old), filled(text, new)))
                .collect();
            let edits: Vec<Edit> = versions
                .iter()
                .map(|(old, new)| (name, &old[..], &new[..]))
                .collect();
            match claims(&edits) {
                text if text.is_empty() => "shown",
                text if text.contains("in uses only") => "uses only",
                _ => "rename",
            }
        };
        let few = caller.replace("CALLS", &call.repeat(7));
        let many = caller.replace("CALLS", &call.repeat(8));
        let old = ["before_action", "size"];
        let new = ["after_action", "size"];
        table += &format!(
            "{name}: few uses {}; many {}; with the definition {}; a variable {}\n",
            claimed(&[&few], old, new),
            claimed(&[&many], old, new),
            claimed(&[definition, &few], old, new),
            claimed(&[definition], old, ["before_action", "length"]),
        );
    }
    assert_snapshot!(table, @"
    a.py: few uses shown; many uses only; with the definition rename; a variable rename
    a.ts: few uses shown; many uses only; with the definition rename; a variable rename
    a.go: few uses shown; many uses only; with the definition rename; a variable rename
    a.rs: few uses shown; many uses only; with the definition rename; a variable rename
    A.java: few uses shown; many uses only; with the definition rename; a variable rename
    a.c: few uses shown; many uses only; with the definition rename; a variable rename
    a.cpp: few uses shown; many uses only; with the definition rename; a variable rename
    a.cs: few uses shown; many uses only; with the definition rename; a variable rename
    a.rb: few uses shown; many uses only; with the definition rename; a variable rename
    a.php: few uses shown; many uses only; with the definition rename; a variable shown
    a.kt: few uses shown; many uses only; with the definition rename; a variable rename
    a.scala: few uses shown; many uses only; with the definition rename; a variable rename
    a.lua: few uses shown; many uses only; with the definition rename; a variable rename
    ");
}

#[test]
fn many_uses_that_switch_are_said_apart_from_a_rename_of_the_same_word() {
    let code = format!(
        "def before_all\nend\nbefore_all\nbefore_all\nclass A\n{}end\n",
        "  before_action :a\n".repeat(8)
    );
    let repo = edited(&[("a.rb", &code, &code.replace("before", "after"))]);
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    Replaced before_action → after_action 8 times, in uses only (not shown to be a rename: the meaning may differ; see the first); 0 of the old are left
    Replaced before_all → after_all 3 times; 0 of the old are left
    Those lines are folded out of the hunks.
    === 0/a.rb
    @@ 5 A
     class A
    -  before_action :a
    +  after_action :a
    ");
}

#[test]
fn a_renamed_variable_accounts_for_nothing_but_its_own_uses() {
    let member = "function f(min) {\n  g(min)\n  h(min)\n  return Math.min(min, 1)\n}\n";
    let keyword = "def f(timeout):\n    g(timeout)\n    h(timeout)\n    get(u, timeout=timeout)\n";
    let merged = "def f(count):\n    total = 0\n    total += count\n    return total\n";
    let repo = edited(&[
        ("a.js", member, &member.replace("min", "max")),
        ("b.py", keyword, &keyword.replace("timeout", "verify")),
        ("c.py", merged, &merged.replace("total", "count")),
    ]);
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    3 files +11 -11
    Replaced min → max 4 times; 0 of the old are left
    Replaced timeout → verify 4 times; 0 of the old are left
    Those lines are folded out of the hunks.
    === 0/a.js
    @@ 4 f
    -  return Math.min(min, 1)
    +  return Math.max(max, 1)
    === 1/b.py
    @@ 4 f
    -    get(u, timeout=timeout)
    +    get(u, verify=verify)
    === 2/c.py
    @@ 1 f
     def f(count):
    -    total = 0
    -    total += count
    -    return total
    +    count = 0
    +    count += count
    +    return count
    ");
}

#[test]
fn a_global_variable_of_c_is_renamed_by_its_declarator() {
    let code = "static int a, *hits;\nvoid f(void) { g(hits, hits); }\n";
    let claimed = claims(&[("a.c", code, &code.replace("hits", "calls"))]);
    assert_snapshot!(claimed, @"Replaced hits → calls 3 times; 0 of the old are left");
}

#[test]
fn a_definition_that_gives_way_to_an_existing_one_is_not_renamed() {
    let calls = format!("void f(void) {{\n{}}}\n", "  my_copy(a, b, 1);\n".repeat(3));
    let old = format!("void my_copy(char *a, char *b, int n) {{}}\n{calls}");
    assert_eq!(
        claims(&[("a.c", &old, &calls.replace("my_copy", "strncat"))]),
        ""
    );
}

#[test]
fn a_rename_that_changes_what_a_name_means_is_shown() {
    // Each OLD is exchanged. The old word stays where it is spelt out.
    for (name, text, old, new) in [
        (
            "a.js",
            "let total = 0\nfunction f() {\n  let OLD = 1\n  OLD += 2\n  OLD += 3\n  return total\n}\n",
            "total",
            "sum",
        ),
        (
            "a.js",
            "let total = 0\nfunction f() {\n  let OLD = 1\n  OLD += 2\n  OLD += total\n}\n",
            "total",
            "sum",
        ),
        (
            "A.java",
            "class A {\n int n;\n void set(int OLD) {\n  a(OLD);\n  b(OLD);\n  this.n = n;\n }\n}\n",
            "n",
            "count",
        ),
        (
            "a.py",
            "def OLD(x): ...\nOLD(1)\nOLD(2)\nsum(xs)\n",
            "total",
            "sum",
        ),
        (
            "a.py",
            "def OLD(x): ...\ndef f(size):\n    OLD(1)\n    OLD(2)\n",
            "total",
            "size",
        ),
        (
            "a.py",
            "class A:\n    def OLD(s): ...\n    def store(s): ...\na.OLD()\nb.OLD()\n",
            "save",
            "store",
        ),
        (
            "a.py",
            "def f(OLD=1, **rest):\n    a(OLD, OLD)\nf(wait=5)\n",
            "wait",
            "deadline",
        ),
        (
            "a.py",
            "class A:\n    def __init__(s, OLD=1):\n        a(OLD, OLD)\nA(wait=5)\n",
            "wait",
            "deadline",
        ),
        (
            "a.tsx",
            "function OLD() {}\na = <OLD/>\nb = <OLD/>\n",
            "Button",
            "button",
        ),
        (
            "a.py",
            "class A:\n    def OLD(s): ...\nclass B:\n    def OLD(s): ...\nclass C:\n    def OLD(s): ...\n",
            "setUp",
            "tearDown",
        ),
        (
            "a.py",
            "def OLD_a(): ...\ndef OLD_b(): ...\ndef OLD_c(): ...\n",
            "test",
            "check",
        ),
        (
            "a.py",
            "class A:\n    def OLD(s): ...\na.OLD()\nb.OLD()\n",
            "__eq__",
            "__ne__",
        ),
        (
            "a.py",
            "class A:\n    def OLD(s): ...\na.OLD()\nb.OLD()\n",
            "_tok",
            "__tok",
        ),
        (
            "a.rs",
            "fn f() {\n let OLD = 1;\n a(OLD);\n P { OLD };\n}\n",
            "cnt",
            "size",
        ),
    ] {
        assert_eq!(
            claims(&[(name, &text.replace("OLD", old), &text.replace("OLD", new))]),
            "",
            "{text}"
        );
    }
}

#[test]
fn a_declaration_does_not_speak_for_somebody_elses_name() {
    let texts = [
        (
            "lib.py",
            "def load(p): ...\nload(1)\nclass A:\n    def load(s): ...\n",
        ),
        (
            "own.py",
            "import lib\nfrom lib import load\nlib.load(load(1))\na.load()\n",
        ),
        ("a.py", "import json\njson.load(f)\n"),
        ("b.py", "from pickle import load\nload(f)\n"),
        ("c.js", "connect(process.env.load)\n"),
        ("d.sh", "psql $load\n"),
    ];
    let renamed = texts.map(|(_, text)| text.replace("load", "loads"));
    let edits: Vec<Edit> = texts
        .iter()
        .zip(&renamed)
        .map(|((name, old), new)| (*name, *old, &new[..]))
        .collect();
    assert_snapshot!(edited(&edits).text("git_diff", json!({})), @"
    Compared: index → work tree.
    6 files +11 -11
    Replaced load → loads 7 times; 0 of the old are left
    Those lines are folded out of the hunks.
    Nothing else changed in 0/lib.py, 1/own.py
    === 2/a.py
    @@ 1
     import json
    -json.load(f)
    +json.loads(f)
    === 3/b.py
    @@ 1
    -from pickle import load
    -load(f)
    +from pickle import loads
    +loads(f)
    === 4/c.js
    @@ 1
    -connect(process.env.load)
    +connect(process.env.loads)
    === 5/d.sh
    @@ 1
    -psql $load
    +psql $loads
    ");
}

#[test]
fn an_override_or_a_fixture_is_renamed_only_with_what_it_takes_its_name_from() {
    let thrice = |text: &str| ["A", "B", "C"].map(|each| text.replace('N', each)).concat();
    for (name, text, source) in [
        (
            "a.py",
            "class N(Base):\n    def alpha(self):\n        super().alpha()\n",
            "class Base:\n    def alpha(self): ...\n",
        ),
        (
            "b.py",
            "class N(Base):\n    alpha = [Admin]\n    def check(self):\n        return self.alpha\n",
            "class Base:\n    alpha = []\n",
        ),
        (
            "a.kt",
            "class N : Base() {\n  override fun alpha() { super.alpha() }\n}\n",
            "open class Base {\n  open fun alpha() {}\n}\n",
        ),
        (
            "a.rs",
            "impl Base for N {\n    fn alpha(&self) { self.0.alpha() }\n}\n",
            "trait Base {\n    fn alpha(&self);\n}\n",
        ),
        (
            "test_a.py",
            "def test_N(alpha):\n    assert alpha.ok\n",
            "@fixture\ndef alpha(): ...\n",
        ),
    ] {
        let claims_for = |old: &str| claims(&[(name, old, &old.replace("alpha", "beta"))]);
        assert_eq!(claims_for(&thrice(text)), "", "{name}");
        let with_source = claims_for(&format!("{source}{}", thrice(text)));
        assert!(
            with_source.contains("alpha → beta"),
            "{name}: {with_source}"
        );
    }
}

#[test]
fn a_variable_that_takes_the_name_of_a_field_is_shown() {
    let setter = |field: &str| {
        let old = format!(
            "class A {{\n  int total;\n  void set(int value) {{\n    check(value);\n    {field} = value;\n  }}\n}}\n"
        );
        claims(&[("A.java", &old, &old.replace("value", "total"))])
    };
    assert_eq!(setter("total"), "");
    assert!(setter("this.last").contains("value → total"));
}

#[test]
fn the_declaration_of_a_method_that_a_base_may_have_is_shown() {
    let old = "class A(Base):\n    def stop(self): ...\n\n\n    def f(self):\n        self.stop()\n        self.stop()\n        self.stop()\n";
    let repo = edited(&[("a.py", old, &old.replace("stop", "close"))]);
    let text = repo.shown("git_diff", json!({}));
    assert!(text.contains("Replaced stop → close 4 times"), "{text}");
    assert!(text.contains("\n+    def close(self)"), "{text}");
}
