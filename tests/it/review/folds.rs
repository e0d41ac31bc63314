//! A fold is a proof: what the overview calls layout or a move, and what it shows instead.

use std::process::Command;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::refactoring::briefly;
use crate::support::{Scratch, seeds};

/// A file's name, and its text before and after.
pub type Edit<'a> = (&'a str, &'a str, &'a str);

/// Each edit is made in a folder of its own, which is named after its index.
pub fn edited(edits: &[Edit]) -> Scratch {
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
pub fn claims(edits: &[Edit]) -> String {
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
fn a_move_to_another_folder_names_its_relative_paths() {
    let function = "export async function load() {\n  const m = await import('./config.js')\n  return [m, import.meta.url]\n}\n";
    let (old_home, new_home) = ("export const a = 1\n", "export const b = 1\n");
    let claimed = claims(&[
        ("p.js", &format!("{old_home}{function}"), old_home),
        ("q.js", new_home, &format!("{new_home}{function}")),
    ]);
    assert_snapshot!(claimed, @"Moved 0/p.js → 1/q.js: load (./config.js, import.meta.url bound differently there)");
}

#[test]
fn a_move_names_what_only_its_surroundings_tell() {
    let python = "def run(x):\n    global count\n    count += parse(x)\n";
    let fallback = |module: &str| {
        format!(
            "try:\n    from {module} import parse\nexcept E:\n    parse = None\ncount = 0\nMOVED"
        )
    };
    let mut all = String::new();
    // MOVED stands for the definition, which goes from the first text to the second.
    for (name, moved, from, to) in [
        (
            "a.c",
            "int run(int x) {\n  int a = LIMIT;\n  return a;\n}\n",
            "#define LIMIT 1\nMOVED",
            "#define LIMIT 99\nMOVED",
        ),
        (
            "a.rs",
            "fn run() {\n    super::load();\n}\n",
            "fn k() {}\nMOVED",
            "fn o() {}\nMOVED",
        ),
        ("a.py", python, &fallback("fast"), &fallback("slow")),
        (
            "a.py",
            python,
            "k = 1\nMOVED",
            "MOVEDo = 1\np = 2\ndef run(x):\n    return 0\n",
        ),
        (
            "a.ts",
            "function run() {\n  go()\n}\n",
            "'use server'\nMOVED",
            "'use client'\nMOVED",
        ),
        (
            "A.java",
            "  int run() {\n    return RATE;\n  }\n",
            "/**\n@since 1 */\n@Transactional\nclass A {\n  static final int RATE = 1;\nMOVED}\n",
            "class B {\n  static final int RATE = 99;\nMOVED}\n",
        ),
    ] {
        all += &claims(&[
            (
                name,
                &from.replace("MOVED", moved),
                &from.replace("MOVED", ""),
            ),
            (name, &to.replace("MOVED", ""), &to.replace("MOVED", moved)),
        ]);
    }
    assert_snapshot!(all, @"
    Moved 0/a.c → 1/a.c: run (LIMIT bound differently there)
    Moved 0/a.rs → 1/a.rs: run (super:: bound differently there)
    Moved 0/a.py → 1/a.py: run (count, parse bound differently there)
    Moved 0/a.ts → 1/a.ts, out of `'use server'`, into `'use client'`: run
    Moved 0/A.java → 1/A.java, A → B, out of `@Transactional`: run (RATE bound differently there)
    ");
}

#[test]
fn indentation_inside_a_string_is_shown_where_a_block_is_indented() {
    for (name, head, opening, body) in [
        (
            "a.py",
            "def f():\n",
            "    with lock:\n",
            "    a()\n    q = '''\nkey: 1\nother: 2\n'''\n    b(q)\n    c()\n",
        ),
        (
            "a.sh",
            "x\n",
            "true &&\n",
            "a\ncat <<EOF\nkey: 1\nother: 2\nEOF\nb\nc\n",
        ),
    ] {
        let indented: String = body.lines().map(|line| format!("    {line}\n")).collect();
        // Only a long change is brief.
        let filler = "some words\n".repeat(200);
        let repo = edited(&[
            (
                name,
                &format!("{head}{body}"),
                &format!("{head}{opening}{indented}"),
            ),
            ("z.txt", "", &filler),
        ]);
        assert!(
            repo.text("git_diff", json!({}))
                .contains("+    key: 1\n+    other: 2\n"),
            "{name}"
        );
    }
}

#[test]
fn a_line_that_leaves_its_if_is_shown_with_that() {
    let method = |body: &str| format!("class A {{\n  void f() {{\n{body}    done();\n  }}\n}}\n");
    let old = method("    if (ready)\n      send();\n");
    let new = method("    prepare();\n    send();\n");
    let text = edited(&[("A.java", &old, &new)]).shown("git_diff", json!({}));
    assert!(text.contains("\n+    send();"), "{text}");
}

#[test]
fn a_foreign_key_and_a_method_that_the_language_calls_are_not_renamed() {
    let own = "package a\nimport \"net/http\"\ntype C struct{ Read int }\nfunc f(c C) int { return c.Read }\nfunc g(c C) int { return c.Read }\n";
    let keyed = format!("{own}var s = http.Server{{Read: 1}}\n");
    let said = claims(&[("a.go", &keyed, &keyed.replace("Read", "Write"))]);
    assert!(!said.contains("4 times"), "{said}");

    let named = "package a\nfunc (e E) String() string { return e.s }\nfunc f(e E) { e.String() }\nfunc g(e E) { e.String() }\n";
    assert_eq!(
        claims(&[("a.go", named, &named.replace("String", "Label"))]),
        ""
    );
    let plain = named.replace("String", "Title");
    assert_ne!(
        claims(&[("a.go", &plain, &plain.replace("Title", "Label"))]),
        ""
    );
}

#[test]
fn an_attribute_of_a_foreign_component_is_not_renamed_with_a_variable() {
    for element in ["Button", "button"] {
        let old = format!(
            "import {{ Button }} from 'ui'\nfunction C() {{\n  const onClick = () => 1\n  log(onClick)\n  log(onClick, 2)\n  return <{element} onClick={{onClick}} />\n}}\n"
        );
        let said = claims(&[("a.tsx", &old, &old.replace("onClick", "handleClick"))]);
        assert!(!said.contains("5 times"), "{element}: {said}");
    }
}
