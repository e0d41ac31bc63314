//! Hints are data: every sentence of the library that names a tool or an argument says so, for a front end to reword.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use morsel::Toolbox;
use regex::Regex;

/// Finds the sentences in Rust source that name a tool or an argument as plain text, or a tool that does not exist.
struct Checker {
    /// A comment, a character or a string, with what says how a string is used.
    tokens: Regex,
    names: Regex,
    tools: BTreeSet<&'static str>,
    arguments: BTreeSet<&'static str>,
}

impl Checker {
    fn new() -> Self {
        let tokens = r##"(?s)//[^\n]*|'(?:\\.|[^\\'])'|(?<use>message!\(\s*|debug!\(\s*|description:\s*|"hint" = )?(?<text>r#".*?"#|r"[^"]*"|"(?:\\.|[^"\\])*")"##;
        let mut checker = Self {
            tokens: Regex::new(tokens).unwrap(),
            names: Regex::new(r"<(?<tool>[a-z]+_[a-z_]+)>|`(?<argument>\w+)`|\{\w*\}|(?<word>\w+)")
                .unwrap(),
            tools: BTreeSet::new(),
            arguments: BTreeSet::new(),
        };
        for spec in Toolbox::all_specs() {
            checker.tools.insert(spec.name());
            checker.tools.extend(spec.aliases());
            let properties = spec.documented_schema()["properties"].as_object().unwrap();
            checker
                .arguments
                .extend(properties.keys().map(String::as_str));
        }
        checker
    }

    fn faults<'a>(&self, source: &'a str) -> Vec<&'a str> {
        let code = source.split("#[cfg(test)]").next().unwrap();
        let mut faults = Vec::new();
        for token in self.tokens.captures_iter(code) {
            let text = token.name("text").map_or("", |text| text.as_str());
            let used_as = token.name("use").map(|found| found.as_str());
            let is_message = used_as.is_some_and(|start| start.starts_with("message"));
            if !text.contains(' ') || (used_as.is_some() && !is_message) {
                continue;
            }
            let is_wrong = |found: regex::Captures| {
                let part = |name| found.name(name).map(|part| part.as_str());
                part("word").is_some_and(|word| self.tools.contains(word))
                    || part("tool").is_some_and(|tool| is_message != self.tools.contains(tool))
                    || part("argument").is_some_and(|name| {
                        self.tools.contains(name) || (!is_message && self.arguments.contains(name))
                    })
            };
            if self.names.captures_iter(text).any(is_wrong) {
                faults.push(text);
            }
        }
        faults
    }
}

fn library_sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs") {
            found.push(path);
        } else if path.is_dir() && !path.ends_with("bin") && !path.ends_with("tests") {
            library_sources(&path, found);
        }
    }
}

#[test]
fn no_plain_string_names_a_tool_or_an_argument() {
    let mut files = Vec::new();
    library_sources(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        &mut files,
    );
    let checker = Checker::new();
    let mut faults = String::new();
    for path in files {
        for text in checker.faults(&fs::read_to_string(&path).unwrap()) {
            faults += &format!("{}: {text}\n", path.display());
        }
    }
    assert!(
        faults.is_empty(),
        "Write these with `message!` (src/base/message.rs):\n{faults}"
    );
}

#[test]
fn the_check_tells_right_from_wrong() {
    let source = r#"
        // "git_log in a comment"
        f('"', "Give `paths`.", "Use git_log.", "Run `git log`.");
        f(message!("<git_log> takes `paths`."), message!("Use git_log."), message!("Use <git_lag>."));
    "#;
    let wrong = [
        "Give `paths`.",
        "Use git_log.",
        "Use git_log.",
        "Use <git_lag>.",
    ];
    assert_eq!(
        Checker::new().faults(source),
        wrong.map(|text| format!("{text:?}"))
    );
}
