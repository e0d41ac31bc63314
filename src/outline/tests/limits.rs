//! Texts that are too large, too deep or too long for anything but a prompt answer.

use super::{check, language, outline, spans};
use crate::outline::limits::{MAX_BYTES, MAX_DEFINITIONS, MAX_DEPTH};
use crate::outline::{Outline, Skipped, parses_cleanly};

#[test]
fn a_text_past_the_size_limit_is_skipped() {
    let text = " ".repeat(MAX_BYTES + 1);
    let skipped = Outline::of(language("py"), &text).unwrap_err();
    assert_eq!(skipped.to_string(), "the file is larger than 32 MiB");
    assert_eq!(parses_cleanly(language("py"), &text), None);
}

#[test]
fn a_flood_of_definitions_is_skipped() {
    assert_eq!(
        Outline::of(language("yaml"), &"a:\n".repeat(MAX_DEFINITIONS + 1)).unwrap_err(),
        Skipped::Crowded
    );
}

#[test]
fn deep_brackets_in_a_body_cost_nothing() {
    let nest = "(".repeat(100_000) + &")".repeat(100_000);
    assert_eq!(
        spans("js", &format!("x = {nest};\nfunction after() {{}}\n"))
            .last()
            .unwrap(),
        "after 2-2"
    );
    assert_eq!(
        spans("rs", &format!("fn a() {{ {nest} }}\nfn after() {{}}\n")),
        ["a 1-1", "after 2-2"]
    );
    assert_eq!(
        spans("py", &format!("x = {nest}\ndef after(): pass\n")),
        ["after 2-2"]
    );
    assert_eq!(
        Outline::of(language("rb"), &nest).unwrap_err(),
        Skipped::TooDeep
    );
}

#[test]
fn endless_type_arguments_are_refused() {
    assert_eq!(
        Outline::of(language("java"), &"a<".repeat(20_000)).unwrap_err(),
        Skipped::TooDeep
    );
}

#[test]
fn deep_nesting_without_brackets_needs_no_stack() {
    let text = format!(
        "function before() end\n{}{}\nfunction after() end\n",
        "do ".repeat(30_000),
        "end ".repeat(30_000)
    );
    assert_eq!(spans("lua", &text), ["before 1-1", "after 3-3"]);
}

#[test]
fn definitions_nest_no_deeper_than_the_limit() {
    let indented = |line: &str| {
        (0..1000)
            .map(|depth| format!("{}{line}\n", " ".repeat(depth)))
            .collect::<String>()
    };
    for (extension, text) in [
        ("json", "{\"a\":".repeat(10_000) + "1" + &"}".repeat(10_000)),
        ("rs", "mod a {".repeat(10_000) + &"}".repeat(10_000)),
        ("cpp", "namespace a {".repeat(10_000) + &"}".repeat(10_000)),
        ("py", indented("def a():")),
        ("yaml", indented("a:")),
    ] {
        assert_eq!(
            outline(extension, &text).definitions().len(),
            MAX_DEPTH,
            "{extension}"
        );
    }
}

#[test]
fn long_names_and_signatures_are_cut() {
    let long = "é".repeat(50_000);
    for (extension, text) in [
        ("py", format!("def {long}(): pass")),
        ("rs", format!("fn f({}) {{}}", "a: u8, ".repeat(5000))),
        ("md", format!("# {long}")),
        ("json", format!("{{\"{long}\": 1}}")),
    ] {
        assert!(
            outline(extension, &text).definitions()[0]
                .signature
                .ends_with('…'),
            "{extension}"
        );
    }
}

/// Texts of these kinds can overrun a buffer if they reach their grammar.
#[test]
fn grammars_are_kept_from_overrunning_their_buffers() {
    let indented = |line: &str| {
        (0..600)
            .map(|depth| format!("{}{line}\n", " ".repeat(depth)))
            .collect::<String>()
    };
    for (extension, text) in [
        ("yaml", indented("a:")),
        ("yaml", "- ".repeat(600)),
        ("py", indented("if 'a':")),
        ("rb", format!("x = {}", "<<ABCDEFG\n#{".repeat(200))),
        ("rb", format!("x = <<{0}\n{0}\n", "A".repeat(300))),
    ] {
        assert_eq!(
            parses_cleanly(language(extension), &text),
            None,
            "{extension}"
        );
        if let Ok(outline) = Outline::of(language(extension), &text) {
            check(&outline, &text);
        }
    }
}
