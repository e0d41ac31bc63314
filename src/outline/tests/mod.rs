//! Each file in `samples/` is a source text, a line of tildes, and its outline. A row of that is
//! `FIRST-LAST@LINE_OF_NAME KIND QUALIFIED_NAME | SIGNATURE`.

mod damage;
mod idle;
mod limits;
mod lookup;

use std::fmt::Write;

use super::entry::OutlineReader;
use super::languages::ALL;
use super::limits::{MAX_DEPTH, MAX_LABEL};
use super::{Language, Outline, parses_cleanly};

macro_rules! samples {
    ($($extension:ident)*) => {
        const SAMPLES: &[(&str, &str)] =
            &[$((stringify!($extension), include_str!(concat!("samples/", stringify!($extension), ".txt")))),*];

        mod sample {
            $(#[test]
            fn $extension() {
                let (source, expected) = super::sample(stringify!($extension));
                assert_eq!(super::render(&super::outline(stringify!($extension), source)), expected);
            })*
        }
    };
}

samples!(c cpp cs css ex flow go html java json jsx kt lua md php py rb rs rst scala sh sql svelte swift toml ts tsx vue yaml);

fn sample(extension: &str) -> (&'static str, &'static str) {
    SAMPLES
        .iter()
        .find(|(each, _)| *each == extension)
        .unwrap()
        .1
        .split_once("~~~~\n")
        .unwrap()
}

fn sources() -> impl Iterator<Item = (&'static str, &'static str)> {
    SAMPLES
        .iter()
        .map(|(extension, _)| (*extension, sample(extension).0))
}

fn language(extension: &str) -> Language {
    Language::detect(format!("a.{extension}").as_bytes(), b"").unwrap()
}

/// The outline, checked for what must hold of every one.
#[track_caller]
fn outline(extension: &str, text: &str) -> Outline {
    let outline = Outline::of(language(extension), text).unwrap();
    check(&outline, text);
    outline
}

#[track_caller]
fn check(outline: &Outline, text: &str) {
    let (definitions, lines) = (outline.definitions(), text.lines().count());
    assert!(
        definitions.is_sorted_by_key(|each| each.start_line),
        "{text}"
    );
    for (index, each) in definitions.iter().enumerate() {
        assert!(
            [1, each.start_line, each.line, each.end_line, lines].is_sorted(),
            "{each:?} in {text}"
        );
        assert!(
            each.depth < MAX_DEPTH && each.signature.contains(&each.name),
            "{each:?}"
        );
        for label in [&each.name, &each.signature] {
            assert!(
                (1..=MAX_LABEL).contains(&label.chars().count())
                    && !label.contains(char::is_control),
                "{each:?}"
            );
        }
        let parent = each.parent.map(|parent| &definitions[..index][parent]);
        assert_eq!(each.depth, parent.map_or(0, |parent| parent.depth + 1));
        assert!(
            parent.is_none_or(|parent| each.end_line <= parent.end_line),
            "{each:?} in {text}"
        );
    }
}

fn render(outline: &Outline) -> String {
    let mut text = String::new();
    for each in outline.definitions() {
        let (indent, name) = ("  ".repeat(each.depth), outline.qualified_name(each));
        let (start, end) = (each.start_line, each.end_line);
        writeln!(
            text,
            "{indent}{start}-{end}@{} {} {name} | {}",
            each.line, each.kind, each.signature
        )
        .unwrap();
    }
    text
}

/// `name first-last` for each definition.
#[track_caller]
fn spans(extension: &str, text: &str) -> Vec<String> {
    let outline = outline(extension, text);
    let span = |each| {
        format!(
            "{} {}-{}",
            outline.qualified_name(each),
            each.start_line,
            each.end_line
        )
    };
    outline.definitions().iter().map(span).collect()
}

#[test]
fn every_language_has_a_sample() {
    for entry in ALL {
        assert!(
            sources().any(|(extension, _)| language(extension).name() == entry.name),
            "{}",
            entry.name
        );
    }
}

#[test]
fn tree_sitter_accepts_every_query() {
    for entry in ALL {
        if let OutlineReader::Query { sources, .. } = entry.reader {
            let query = tree_sitter::Query::new(&entry.grammar.unwrap()(), &sources.concat());
            assert!(query.is_ok(), "{}: {query:?}", entry.name);
        }
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    for (extension, source) in sources() {
        let expected = sample(extension).1;
        assert_eq!(
            render(&outline(extension, &source.replace('\n', "\r\n"))),
            expected,
            "{extension}"
        );
        assert_eq!(
            render(&outline(extension, &format!("\u{feff}{source}"))),
            expected,
            "{extension}"
        );
        assert_eq!(
            render(&outline(extension, source.trim_end())),
            expected,
            "{extension}"
        );
    }
}

#[test]
fn an_empty_file_has_no_definitions() {
    for (extension, _) in sources() {
        assert_eq!(spans(extension, ""), [""; 0]);
    }
}

#[test]
fn a_definition_on_the_first_line_is_found_after_a_byte_order_mark() {
    assert_eq!(
        spans("py", "\u{feff}def first():\n    pass\n"),
        ["first 1-2"]
    );
}

#[test]
fn a_decorated_method_starts_at_its_decorator() {
    let text = "class A:\n    # note\n    @property\n    def size(self):\n        return 1\n";
    assert_eq!(spans("py", text), ["A 1-5", "A.size 3-5"]);
}

#[test]
fn c_functions_that_return_pointers_or_sit_under_if_have_their_names() {
    let text =
        "#ifdef A\nchar **one(void) {\n}\n#else\nconst struct b *\ntwo(void)\n{\n}\n#endif\n";
    assert_eq!(spans("c", text), ["one 2-3", "two 5-8"]);
}

#[test]
fn a_constraint_is_not_taken_for_a_body() {
    let text = "template <class T> requires requires { T::size; }\nstruct Sized<T> {\n};\n";
    assert_eq!(spans("cpp", text), ["Sized 1-3"]);
}

#[test]
fn a_minified_bundle_is_read_through_its_closure() {
    let text =
        "!function(e){var t=1;function a(n){return n/2}class B{c(){}}e.d=()=>{if(t){t=0}}}(this);";
    assert_eq!(spans("js", text), ["a 1-1", "B 1-1", "B.c 1-1", "e.d 1-1"]);
}

#[test]
fn json_may_hold_what_its_dialects_add() {
    let text = "{\n\"a\": NaN,\nb: -Infinity,\n\"c\": {'d': Infinity},\n\"e\": 2,\n}\n";
    assert_eq!(
        spans("json", text),
        ["a 2-2", "b 3-3", "c 4-4", "c.d 4-4", "e 5-5"]
    );
}

#[test]
fn a_procedure_runs_to_the_end_of_its_batch() {
    let text = "CREATE PROC dbo.q AS\nSELECT 1;\nCREATE TABLE #t (a INT);\nGO\nCREATE OR ALTER PROCEDURE r\nAS\nSELECT 1;\nSELECT 2;\n";
    assert_eq!(spans("sql", text), ["dbo.q 1-3", "r 5-8"]);
}

#[test]
fn tests_over_rows_routes_and_callbacks_are_listed() {
    let tests = "describe.each([1])('d', () => {\n  it.only.each([[1]])('w', (n) => {\n    f()\n  })\n  test.each`a`('t', () => {})\n})\n";
    let routes = "app.get('/x', auth, (req, res) => {\n  cache.get('k', () => {})\n})\nfunction f() {\n  r.post('/y', function () {})\n}\n";
    for extension in ["js", "ts"] {
        assert_eq!(spans(extension, tests), ["d 1-6", "d.w 2-4", "d.t 5-5"]);
        assert_eq!(spans(extension, routes), ["/x 1-3", "f 4-6", "f./y 5-5"]);
    }
    let behaviour = "defmodule M do\n  @doc \"Starts.\"\n  @callback init(term) :: :ok\nend\n";
    assert_eq!(spans("ex", behaviour), ["M 1-4", "M.init 2-3"]);
}

#[test]
fn extended_globs_do_not_hide_a_shell_function() {
    let text = "f() {\n  [[ $c == @(*/|[.~])* ]] || x\n}\ng() {\n  case $p in\n    -!(-*)@([sD]|[hV]*))\n      return ;;\n  esac\n}\n";
    assert_eq!(spans("sh", text), ["f 1-3", "g 4-9"]);
}

#[test]
fn dynamic_is_an_ordinary_name_in_kotlin() {
    let text =
        "class A(private val dynamic: B) {\n  fun f() = dynamic.g()\n  fun dynamic() {}\n}\n";
    assert_eq!(spans("kt", text), ["A 1-4", "A.f 2-2", "A.dynamic 3-3"]);
}

#[test]
fn the_language_comes_from_the_name_or_the_shebang() {
    let detect = |path: &str, head: &str| {
        Language::detect(path.as_bytes(), head.as_bytes()).map(Language::name)
    };
    for (path, head, expected) in [
        ("src/x.mts", "", Some("typescript")),
        ("README.MD", "", Some("markdown")),
        ("a/Rakefile", "", Some("ruby")),
        ("a.py/notes", "", None),
        ("x.svg", "<svg>", None),
        ("de.ts", "<?xml version", None),
        ("a.h", "#include <stdio.h>\n", Some("c")),
        ("a.js", "// @flow\n", Some("flow")),
        ("a.h", "#include <vector>\n", Some("cpp")),
        (
            "run",
            "#!/usr/bin/env -S A=1 python3.11 -u\r\n",
            Some("python"),
        ),
        ("run.cgi", "#! /bin/sh\n", Some("bash")),
        ("run", "#!/usr/bin/perl\n", None),
        ("run.rb", "#!/bin/sh\n", Some("ruby")),
        ("", "#!", None),
    ] {
        assert_eq!(detect(path, head), expected, "{path} {head}");
    }
}

#[test]
fn a_clean_parse_is_told_from_a_broken_one() {
    for (extension, clean, broken) in [
        (
            "py",
            "def f():\n    return (1)\n",
            "def f():\n    return (1\n",
        ),
        ("rs", "fn f() { 1; }\n", "fn f() { let = ; }\n"),
        (
            "c",
            "int f(void) { return 1; }\n",
            "int f(void) { return 1;\n",
        ),
        ("json", "{\"a\": 1, \"b\": 2}\n", "{\"a\": 1 \"b\": 2}\n"),
        ("yaml", "a: [1]\n", "a: [1\n"),
    ] {
        assert_eq!(
            parses_cleanly(language(extension), clean),
            Some(true),
            "{clean}"
        );
        assert_eq!(
            parses_cleanly(language(extension), broken),
            Some(false),
            "{broken}"
        );
    }
    assert_eq!(
        parses_cleanly(language("md"), "# Any text is Markdown\n"),
        None
    );
}
