//! Files in the middle of an edit.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::{SAMPLES, outline, sample, spans};

/// Each of `broken` stands between two sound definitions, which must keep their names and spans.
#[track_caller]
fn survives(extension: &str, (open, close): (&str, &str), sound: &str, broken: &[&str]) {
    for middle in broken {
        let above = format!("{open}{}\n{middle}\n", sound.replace("NAME", "before"));
        let text = format!("{above}{}{close}", sound.replace("NAME", "after"));
        let outline = outline(extension, &text);
        for (name, first) in [
            ("before", open.lines().count() + 1),
            ("after", above.lines().count() + 1),
        ] {
            let found: Vec<_> = outline
                .find(name)
                .iter()
                .map(|each| (each.start_line, each.end_line))
                .collect();
            assert_eq!(
                found,
                [(first, first + sound.lines().count() - 1)],
                "{name} in\n{text}"
            );
        }
    }
}

/// The usual slips in a language with braces, for a function that begins with `head`.
#[track_caller]
fn survives_slips(extension: &str, around: (&str, &str), head: &str) {
    let indent = if around.1.is_empty() { "" } else { "  " };
    let indented = |text: &str| {
        text.lines()
            .map(|line| format!("{indent}{line}\n"))
            .collect::<String>()
    };
    let slips = [
        "HEAD() {\n  call(1;\n}",
        "HEAD() {\n  if (a) {\n    call();\n}",
        "HEAD() {\n  call();",
        "HEAD() {\n  call();\n  }\n}",
        "HEAD( {\n  call();\n}",
        "HEAD() {\n  call(\"open);\n}",
        "HEAD() {\n  a = = ) ] ;\n}",
        "HEAD(",
    ];
    let slips = slips.map(|slip| indented(&slip.replace("HEAD", &format!("{head}broken"))));
    survives(
        extension,
        around,
        &indented(&format!("{head}NAME() {{\n  call();\n}}")),
        &slips.each_ref().map(|slip| &**slip),
    );
}

#[test]
fn a_slip_in_a_brace_language_spares_its_neighbours() {
    let class = ("class Outer {\n", "}\n");
    for (extension, head) in [
        ("c", "int "),
        ("cpp", "int "),
        ("js", "function "),
        ("ts", "export function "),
        ("rs", "fn "),
        ("kt", "fun "),
        ("scala", "def "),
        ("swift", "func "),
    ] {
        survives_slips(extension, ("", ""), head);
    }
    survives_slips("go", ("package p\n", ""), "func ");
    survives_slips("php", ("<?php\n", ""), "function ");
    survives_slips("rs", ("impl Outer {\n", "}\n"), "fn ");
    for (extension, head) in [
        ("java", "void "),
        ("cs", "void "),
        ("cpp", "void "),
        ("ts", ""),
        ("js", ""),
    ] {
        survives_slips(extension, class, head);
    }
}

#[test]
fn a_slip_in_another_language_spares_its_neighbours() {
    let bare = ("", "");
    let python = [
        "def broken(:\n    pass\n",
        "def broken():\n    x = (1,\n",
        "x = 'open\n",
        "class\n",
        ")\n",
    ];
    survives("py", bare, "@mark\ndef NAME():\n    pass\n", &python);
    survives(
        "rb",
        bare,
        "def NAME\n  1\nend\n",
        &[
            "def broken(\n  1\nend\n",
            "def broken\n  if a\nend\n",
            "end\n",
        ],
    );
    survives(
        "lua",
        bare,
        "function NAME()\n  a()\nend\n",
        &[
            "function broken(\nend\n",
            "function broken()\n  if a then\nend\n",
        ],
    );
    survives(
        "sh",
        bare,
        "NAME() {\n  a\n}\n",
        &[
            "broken() {\n  if a; then\n}\n",
            "broken() {\n  echo \"open\n}\n",
        ],
    );
    survives(
        "ex",
        bare,
        "defmodule M.NAME do\n  1\nend\n",
        &["defmodule Broken do\n  def a do\nend\n"],
    );
    survives(
        "css",
        bare,
        "NAME {\n  top: 0;\n}\n",
        &["broken {\n  top: 0;\n", "broken {\n  top: (;\n}\n"],
    );
    survives(
        "sql",
        bare,
        "CREATE TABLE NAME (\n  a INT\n);\n",
        &["CREATE TABLE broken (a INT,;\n", "SELEC (;\n"],
    );
    survives(
        "toml",
        bare,
        "[NAME]\na = 1\n",
        &["[broken]\na = [1,\n", "[broken]\na = \"open\n"],
    );
    survives(
        "yaml",
        bare,
        "NAME:\n  a: 1\n",
        &["broken: [1,\n", "broken: \"open\n"],
    );
}

#[test]
fn a_type_without_its_semicolon_spares_the_next() {
    let text = "struct a {\n}\nstruct b {\n}\n\nint c() {\n}\n";
    assert_eq!(spans("c", text), ["a 1-2", "b 3-4", "c 6-7"]);
}

#[test]
fn conditionals_that_unbalance_braces_spare_the_next_function() {
    let text = "int a() {\n#if X\n  if (x) {\n#endif\n#if !X\n  if (y) {\n#endif\nout:\n  }\n}\nint b() {\n}\n";
    assert_eq!(spans("c", text), ["a 1-10", "b 11-12"]);
}

#[test]
fn a_merge_conflict_stays_inside_its_definition() {
    let conflict = |ours: &str, theirs: &str| {
        format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> it's (side\n")
    };
    let python = format!(
        "class A:\n  def f():\n{}  def g():\n    pass\n",
        conflict("    return 1", "    return 2")
    );
    assert_eq!(spans("py", &python), ["A 1-9", "A.f 2-7", "A.g 8-9"]);
    let ruby = format!("def f\n{}end\ndef g\nend\n", conflict("  1", "  2"));
    assert_eq!(spans("rb", &ruby), ["f 1-7", "g 8-9"]);
    assert_eq!(
        spans(
            "yaml",
            &format!("a:\n{}c: 3\n", conflict("  b: 1", "  b: 2"))
        ),
        ["a 1-6", "a.b 3-3", "a.b 5-5", "c 7-7"]
    );
    assert_eq!(
        spans(
            "md",
            &format!("Title\n=======\n{}", conflict("ours", "theirs"))
        ),
        ["Title 1-7"]
    );
}

#[test]
fn a_slip_in_json_spares_its_neighbours() {
    let slips = [
        "  \"a\": 1\n",
        "  \"a\": [1,\n",
        "  \"a\": {\n    \"b\": 1,\n",
        "  \"a\": \"open,\n",
    ];
    survives(
        "json",
        ("{\n", "}\n"),
        "  \"NAME\": {\n    \"x\": 1\n  },\n",
        &slips,
    );
    assert_eq!(spans("json", "{\n\"a\": 1,\n\"b\": [2"), ["a 2-2", "b 3-3"]);
}

const SCRAPS: &[&str] = &[
    "",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    "<",
    ">",
    "\"",
    "'",
    "`",
    "\\",
    "/*",
    "*/",
    "//",
    "#",
    "\n",
    "\r",
    "\t",
    ";",
    ":",
    "::",
    "=",
    "!",
    "~",
    "-",
    "- ",
    "é",
    "\u{a0}",
    "\u{3000}",
    "\0",
    "\u{1b}",
    "${",
    "\"\"\"",
    "\n#if 0\n",
    "\n#else\n",
    "\n#define ",
    " struct ",
    " typedef ",
    " operator",
    " template<",
    " class ",
    " namespace ",
    "<<<",
    "r#\"",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edit_leaves_a_well_formed_outline(
        (extension, _) in select(SAMPLES),
        edits in prop::collection::vec((any::<Index>(), 0..30usize, select(SCRAPS)), 1..8),
    ) {
        let mut text = sample(extension).0.to_owned();
        for (at, length, scrap) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), scrap);
        }
        outline(extension, &text);
    }
}

#[test]
fn constructs_that_derail_a_grammar_cost_no_other_definition() {
    let cases: [(&str, &str, &[&str]); 6] = [
        (
            "kt",
            "@RestController\n@RequestMapping(\"/x\")\nclass Api {\n    fun a() {}\n}\n\nclass B\n",
            &["Api 1-5", "a 4-4", "B 7-7"],
        ),
        (
            "sh",
            "a() {\n  cat <<END\nENDING it\nEND\n}\n\nb() {\n  :\n}\n",
            &["a 1-5", "b 7-9"],
        ),
        (
            "rb",
            "BODY = <<~TEXT\n  x\nTEXT\n\ndef f\nend\n",
            &["BODY 1-3", "f 5-6"],
        ),
        ("md", "# A\n\n$$\nx\n=\ny\n$$\n", &["A 1-7"]),
        (
            "c",
            "extern int a(int), *b(int, int), c(int);\n",
            &["a 1-1", "b 1-1", "c 1-1"],
        ),
        (
            "ts",
            "export { a } from './a'\nexport { b as c, type D } from './b'\n",
            &["a 1-1", "c 2-2", "D 2-2"],
        ),
    ];
    let listed = |extension, text| {
        let read = super::outline(extension, text);
        let spans = read
            .definitions()
            .iter()
            .map(|each| format!("{} {}-{}", each.name, each.start_line, each.end_line));
        (spans.collect::<Vec<_>>(), read.doubt())
    };
    for (extension, text, expected) in cases {
        assert_eq!(
            listed(extension, text),
            (
                expected.iter().map(|each| (*each).to_owned()).collect(),
                None
            )
        );
    }
    let (found, doubt) = listed(
        "kt",
        "class A {\n    val p = suspend { true }\n    fun a() {}\n}\n",
    );
    assert!(
        ["A 1-4", "a 3-3"]
            .iter()
            .all(|each| found.iter().any(|name| name == each)),
        "{found:?}"
    );
    assert!(doubt.unwrap().contains("line 2"));
    assert_eq!(
        crate::outline::Language::detect(b"a.h", b"@interface A\n@property int x;\n@end\n"),
        None
    );
}
