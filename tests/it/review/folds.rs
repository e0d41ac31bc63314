//! A fold is a proof: what the overview calls layout, a move or a replacement, and what it shows instead.

use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::refactoring::briefly;
use crate::support::{Scratch, seeds};

/// A file's name, and its text before and after.
type Edit<'a> = (&'a str, &'a str, &'a str);

/// Each edit is made in a folder of its own, which is named after its index.
fn edited(edits: &[Edit]) -> Scratch {
    let repo = briefly(&[]);
    for (index, (name, old, _)) in edits.iter().enumerate() {
        repo.write(format!("{index}/{name}"), old);
    }
    repo.commit("old");
    for (index, (name, _, new)) in edits.iter().enumerate() {
        repo.write(format!("{index}/{name}"), new);
    }
    repo
}

/// The edits of which the overview says that they are layout, white space or the order in an import.
fn called_layout<'a>(edits: &[Edit<'a>]) -> Vec<Edit<'a>> {
    let reply = edited(edits).json("git_diff", json!({}));
    let list = |field: &str| reply[field].as_array().cloned().unwrap_or_default();
    let mut claims: Vec<Value> = list("files");
    assert_eq!(claims.len(), edits.len());
    claims.retain(|file| file["notes"].to_string().contains("whitespace only"));
    claims.extend(list("formatting"));
    let mut called = Vec::new();
    for (index, edit) in edits.iter().enumerate() {
        if claims
            .iter()
            .any(|claim| claim["path"] == format!("{index}/{}", edit.0))
        {
            called.push(*edit);
        }
    }
    called
}

#[test]
fn what_a_formatter_does_is_layout() {
    let edits = [
        ("a.py", "x = f('a', 1)\n", "x = f(\n    \"a\",\n    1,\n)\n"),
        ("a.py", "x = (a +\n     b) * c\n", "x = ((a + b) * c)\n"),
        ("a.py", "x = a + \\\n  b\n", "x = (\n    a + b\n)\n"),
        (
            "a.py",
            "# Adds.\nif a:\n  b(1,2)\n",
            "# Adds.\nif a:\n    b(1, 2)\n",
        ),
        (
            "a.py",
            "from m import b, a\n",
            "from m import (\n    a,\n    b,\n)\n",
        ),
        ("a.js", "f('a', [1, 2]);\n", "f(\"a\", [1, 2,])\n"),
        (
            "a.ts",
            "import {\n  b,\n  a,\n} from 'm'\n",
            "import {\n  a,\n  b,\n} from 'm'\n",
        ),
        (
            "a.tsx",
            "x = <a><b/>c d</a>\n",
            "x = (\n  <a>\n    <b />\n    c\n    d\n  </a>\n)\n",
        ),
        ("a.rs", "fn f(a: u8) {}\n", "fn f(\n    a: u8,\n) {}\n"),
        (
            "a.rs",
            "#[derive(A,B)]\nstruct S;\n",
            "#[derive(A, B)]\nstruct S;\n",
        ),
        (
            "a.rs",
            "fn f() { assert_eq!(g(a+b),vec![1]) }\n",
            "fn f() { assert_eq!(g(a + b), vec![ 1 ]) }\n",
        ),
        ("a.rs", "use m::{b, a};\n", "use m::{a, b};\n"),
        (
            "a.go",
            "package a\nfunc f() { g(1) }\n",
            "package a\nfunc f() {\n\tg(\n\t\t1,\n\t)\n}\n",
        ),
        (
            "A.java",
            "class A { int[] a={1}; }\n",
            "class A {\n  int[] a = {1,};\n}\n",
        ),
    ];
    let called = called_layout(&edits);
    let shown: Vec<_> = edits.iter().filter(|edit| !called.contains(edit)).collect();
    assert!(shown.is_empty(), "{shown:?}");
}

#[test]
fn what_a_language_or_a_tool_reads_is_no_layout() {
    let edits = [
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = (a)\n", "x = (a,)\n"),
        ("a.py", "x = y[a]\n", "x = y[a,]\n"),
        ("a.py", "x = f\n", "x = f()\n"),
        ("a.py", "x = a + b\n", "x = a +\nb\n"),
        ("a.py", "(a,  # one\n) = b\n", "(a  # one\n) = b\n"),
        ("a.py", "f(a)  # type: ignore\n", "f(a)\n# type: ignore\n"),
        ("a.py", "f(a, b)  # noqa\n", "f(\n    a, b\n)  # noqa\n"),
        (
            "a.py",
            "#!/bin/python\nx = 1\n",
            "\n\n#!/bin/python\nx = 1\n",
        ),
        ("a.py", "\n# coding: latin-1\n", "\n\n\n# coding: latin-1\n"),
        (
            "a.py",
            "x = '''\nfrom m import a, b\n'''\n",
            "x = '''\nfrom m import b, a\n'''\n",
        ),
        (
            "a.py",
            "from m import a as x, b as x\n",
            "from m import b as x, a as x\n",
        ),
        ("a.js", "\"use client\";\n", "(\"use client\");\n"),
        ("a.js", "x = a ?? (b || c)\n", "x = a ?? b || c\n"),
        ("a.js", "x = (a?.b).c\n", "x = a?.b.c\n"),
        (
            "a.ts",
            "type A = {\n  a: 1\n}\n",
            "type A = {;\n  a: 1\n}\n",
        ),
        (
            "a.js",
            "x = /** @type {A} */ (q())\n",
            "x = /** @type {A} */ q()\n",
        ),
        ("a.js", "x = [1,]\n", "x = [1,,]\n"),
        (
            "a.ts",
            "// @ts-ignore\nf(a, b)\n",
            "// @ts-ignore\nf(\n  a, b)\n",
        ),
        ("a.tsx", "x = <a><b/> <b/></a>\n", "x = <a><b/>\n<b/></a>\n"),
        ("a.rs", "fn f() -> u8 { g() }\n", "fn f() -> u8 { g(); }\n"),
        ("a.rs", "fn f() { g((1)) }\n", "fn f() { g((1,)) }\n"),
        ("a.rs", "m!(a, b);\n", "m!(a, b,);\n"),
        (
            "a.go",
            "package a\nvar x = f(1)\n",
            "package a\nvar x = f(1\n)\n",
        ),
        (
            "a.go",
            "package a\n//go:generate x\n",
            "package a\n //go:generate x\n",
        ),
        (
            "a.go",
            "package a\n// int f();\nimport \"C\"\n",
            "package a\n// int f();\n\n\nimport \"C\"\n",
        ),
    ];
    assert_eq!(called_layout(&edits), []);
}

#[test]
fn spacing_that_a_program_can_read_is_no_layout() {
    // Each text is compared with and without a space in the place of GAP.
    let texts = [
        ("a.rs", "const S: &str = stringify!(aGAP+b);\n"),
        ("a.rs", "fn f() { own!(g(aGAP+b)); }\n"),
        ("a.rs", "fn f() { own::format!(aGAP+b); }\n"),
        ("a.rs", "fn f() { println!(\"{}\", stringify!(aGAP+b)); }\n"),
        ("a.rs", "fn f() { vec![own::format!(aGAP+b)]; }\n"),
        (
            "a.rs",
            "macro_rules! m { ($a:tt) => { stringify!($aGAP+b) }; }\n",
        ),
        (
            "a.rs",
            "macro_rules! m { () => { #[own(aGAP+b)] fn f() {} }; }\n",
        ),
        ("a.rs", "#[test_case(aGAP+b)]\nfn f() {}\n"),
        ("a.rs", "#[doc = stringify!(aGAP+b)]\nfn f() {}\n"),
        ("a.rs", "/// One GAP\n/// two\nfn f() {}\n"),
        ("a.py", "y = f'{xGAP=}'\n"),
        ("a.py", "y = f'{x:GAP>3}'\n"),
        ("a.py", "def f():\n    \"\"\"One\n    GAPtwo\"\"\"\n"),
        ("a.js", "y = tag`a\nGAPb`\n"),
        ("a.js", "y = /aGAPb/\n"),
        ("a.ts", "type A = `${B}GAP${C}`\n"),
        ("a.tsx", "y = <a>{b}GAP{c}</a>\n"),
        ("a.tsx", "y = <a>&amp;GAP&amp;</a>\n"),
        ("a.tsx", "y = <>b GAPc</>\n"),
        ("a.tsx", "y = <a b=\"c\nGAPd\" />\n"),
        (
            "A.java",
            "class A { String s = \"\"\"\n  a\n GAP\"\"\"; }\n",
        ),
        ("A.java", "/// One GAP\n/// two\nclass A {}\n"),
        (
            "a.go",
            "package a\ntype T struct {\n\tA int `json:GAP\"a\"`\n}\n",
        ),
        (
            "a.go",
            "package a\n/*\nchar *s = \"a\\\nGAP*b\";\n*/\nimport \"C\"\n",
        ),
        ("a.go", "package a\n//GAPexport f\nfunc f() {}\n"),
    ];
    let versions =
        texts.map(|(name, text)| (name, text.replace("GAP", ""), text.replace("GAP", " ")));
    let edits: Vec<Edit> = versions
        .iter()
        .map(|(name, old, new)| (*name, &old[..], &new[..]))
        .collect();
    assert_eq!(called_layout(&edits), []);
}

#[test]
fn a_language_that_is_not_held_to_its_parser_has_no_layout() {
    let edits = [
        ("a.sh", "[ -f x ]\n", "[ -f x]\n"),
        ("a.sh", "echo a\\\nb\n", "echo a\\\n  b\n"),
        ("a.sh", "echo a\n", "echo a\r\n"),
        ("a.kt", "val x = a +\n    b\n", "val x = a\n    + b\n"),
        ("a.c", "int x=1;\n", "int x = 1;\n"),
        ("a.tsv", "a\tb\t\n", "a\tb\n"),
        ("Makefile", "A = b\n", "A = b \n"),
    ];
    assert_eq!(called_layout(&edits), []);
    assert_snapshot!(edited(&edits[2..3]).shown("git_diff", json!({"hunks": false})), @"
    Compared: index → work tree.
    0/a.sh +1 -1 #1-7 (line endings changed)
    git_diff_file has the hunks.
    ");
}

/// `checks/layout.py` makes the edits. It has the other languages too, whose parsers it must download.
#[test]
fn no_random_edit_that_the_parser_tells_apart_is_folded() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/checks/layout.py");
    let is_installed = |program: &str| Command::new(program).arg("--version").output().is_ok();
    // The published crate does not have the checks.
    if !std::fs::exists(script).unwrap() || !is_installed("python3") {
        return;
    }
    let mut languages = vec!["python"];
    if is_installed("javac") {
        languages.push("java");
    }
    for seed in seeds(1) {
        let output = Scratch::folder()
            .command("python3")
            .args(["-B", script, "--edits", "60", "--seed", &seed.to_string()])
            .args(["--morsel", env!("CARGO_BIN_EXE_morsel")])
            .args(&languages)
            .output()
            .unwrap();
        let report = [output.stdout, output.stderr].concat();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&report)
        );
    }
}

/// The lines in which the overview claims a move or a replacement.
fn claims(edits: &[Edit]) -> String {
    let text = edited(edits).text("git_diff", json!({}));
    let lines = text.split_inclusive('\n');
    lines
        .filter(|line| line.starts_with("Moved") || line.starts_with("Replaced"))
        .collect()
}

#[test]
fn a_move_names_the_conditions_that_it_leaves_and_enters() {
    let mut all = String::new();
    // In each text, MOVED stands for the definition, and KEPT for a longer one that stays.
    for (name, moved, kept, old, new) in [
        (
            "a.c",
            "int f(void) {\n    return 1;\n}\n",
            "int g(void) {\n    a();\n    b();\n    c();\n    return 2;\n}\n",
            "#ifdef DEBUG\nMOVED#endif\nKEPT",
            "#ifdef DEBUG\n#endif\nKEPTMOVED",
        ),
        (
            "a.cpp",
            "  int f() {\n    return 1;\n  }\n",
            "  int g() {\n    a();\n    b();\n    c();\n    return 2;\n  }\n",
            "class A {\npublic:\nMOVEDKEPTprivate:\n};\n",
            "class A {\npublic:\nKEPTprivate:\nMOVED};\n",
        ),
        (
            "a.rb",
            "  def f\n    1\n  end\n",
            "  def g\n    a\n    b\n    c\n    d\n  end\n",
            "class A\nMOVEDKEPT  private\nend\n",
            "class A\nKEPT  private\nMOVEDend\n",
        ),
        (
            "a.py",
            "    def f():\n        a()\n        return 1\n",
            "    def g():\n        b()\n        c()\n        d()\n        e()\n",
            "if DEBUG:\n    x()\nMOVEDelse:\nKEPT",
            "if DEBUG:\n    x()\nelse:\nKEPTMOVED",
        ),
        (
            "a.rs",
            "    fn f() {\n        a();\n    }\n",
            "    fn g() {\n        b();\n        c();\n        d();\n        e();\n    }\n",
            "impl A {\nMOVED}\n#[cfg(test)]\nimpl A {\nKEPT}\n",
            "impl A {\n}\n#[cfg(test)]\nimpl A {\nKEPTMOVED}\n",
        ),
    ] {
        let [old, new] = [old, new].map(|text| text.replace("MOVED", moved).replace("KEPT", kept));
        all += &claims(&[(name, &old, &new)]);
    }
    assert_snapshot!(all, @"
    Moved within 0/a.c, to below g, out of `#ifdef DEBUG`: f
    Moved within 0/a.cpp, to below g, out of `public`, into `private`: A::f
    Moved within 0/a.rb, to below g, into `private`: A.f
    Moved within 0/a.py, to below g, into `else`: f
    Moved within 0/a.rs, to below g, into `#[cfg(test)]`: A::f
    ");
}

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
fn a_move_names_what_is_bound_in_another_way_in_its_new_file() {
    let function = "def f(x):\n    y = helper(x, os.sep)\n    return y + TIMEOUT\n";
    let old_home = "import os\nfrom fast import helper\nTIMEOUT = 1\n";
    let new_home = "import os\nfrom slow import helper\nTIMEOUT = 99\n";
    let claimed = claims(&[
        ("a.py", &format!("{old_home}{function}"), old_home),
        ("b.py", new_home, &format!("{new_home}{function}")),
    ]);
    assert_snapshot!(claimed, @"Moved 0/a.py → 1/b.py: f (TIMEOUT, helper bound differently there)");
}

#[test]
fn a_move_compares_a_definition_with_an_import() {
    let function = "def f(x):\n    y = helper(x, x.limit)\n    return own(y) + open(y)\n";
    let old_home = "from io import open\ndef helper(): ...\ndef own(): ...\nlimit = 1\n";
    let new_home = "from a import own\nfrom slow import helper\nlimit = 2\n";
    let claimed = claims(&[
        ("a.py", &format!("{old_home}{function}"), old_home),
        ("b.py", new_home, &format!("{new_home}{function}")),
    ]);
    assert_snapshot!(claimed, @"Moved 0/a.py → 1/b.py: f (helper, open bound differently there)");
}

#[test]
fn a_move_to_another_package_names_what_both_packages_define() {
    let function = "\nfunc F(x []int) int {\n\tlog.Print(x)\n\treturn helper(len(x))\n}\n";
    let old_home = "package a\n\nimport \"log\"\n";
    let new_home = "package b\n\nimport \"example.com/log\"\n";
    let repo = briefly(&[
        ("a/f.go", &format!("{old_home}{function}")),
        (
            "a/h.go",
            "package a\n\nfunc helper(x int) int { return 1 }\n",
        ),
        ("b/f.go", new_home),
        (
            "b/h.go",
            "package b\n\nfunc helper(x int) int { return 2 }\n",
        ),
    ]);
    repo.write("a/f.go", old_home);
    repo.write("b/f.go", format!("{new_home}{function}"));
    let reply = repo.json("git_diff", json!({}));
    assert_eq!(reply["moves"][0]["rebound"], json!(["log", "helper"]));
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
    Replaced before_action → after_action 8 times, in uses only (no declaration is renamed, so the meaning may differ; see the first); 0 of the old are left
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
fn a_move_to_another_folder_names_its_relative_paths() {
    let function = "export async function load() {\n  const m = await import('./config.js')\n  return [m, import.meta.url]\n}\n";
    let (old_home, new_home) = ("export const a = 1\n", "export const b = 1\n");
    let claimed = claims(&[
        ("p.js", &format!("{old_home}{function}"), old_home),
        ("q.js", new_home, &format!("{new_home}{function}")),
    ]);
    assert_snapshot!(claimed, @"Moved 0/p.js → 1/q.js: load (./config.js, import.meta.url bound differently there)");
}
