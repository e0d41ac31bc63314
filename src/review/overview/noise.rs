//! Tells the files that no one reviews line by line, by name and by content.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::collect::Collected;
use crate::base::path::RelPath;
use crate::source::role::Role;

const MINIFIED_ENDINGS: &str = ".min.js .min.mjs .min.css";
/// A paragraph may well be one long line.
const PROSE_ENDINGS: &str = ".md .mdx .rst .txt .adoc .tex";
const HEAD_LINES: usize = 10;

/// A comment that opens by saying so, not one that merely speaks of generating.
static GENERATED_MARK: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let comment = r"(?i-u)^\s*(//|#|/\*|\*|--|<!--|;|%)\W*";
    let claim = r"(@generated\b|.*\bgenerated\b.*\bdo not (edit|modify)|(this file (is|was|has been) )?(auto-?|automatically )generated\b)";
    Regex::new(&format!("{comment}{claim}")).ok()
});

fn ends_with_any(path: &RelPath, endings: &str) -> bool {
    endings
        .split(' ')
        .any(|ending| path.as_bytes().ends_with(ending.as_bytes()))
}

/// What can be told without the file's content.
pub(crate) fn by_name(
    path: &RelPath,
    attributes: [Option<bool>; 2],
    file: &Collected,
) -> Option<&'static str> {
    let long_lines_rule = file.long_lines * 4 >= file.hunks.changed_lines.max(1)
        && file.hunks.bytes > file.hunks.lines * 500;
    let is_minified = ends_with_any(path, MINIFIED_ENDINGS)
        || (long_lines_rule && !ends_with_any(path, PROSE_ENDINGS));
    let foreign = Role::of_foreign(path, attributes).map(Role::name);
    foreign.or((is_minified && attributes[0].is_none()).then_some("minified"))
}

pub(crate) fn says_it_is_generated(content: &[u8]) -> bool {
    let mut head = content[..content.len().min(4096)].lines().take(HEAD_LINES);
    head.any(|line| {
        // Few lines have the word, so most calls never compile the regex.
        line.to_ascii_lowercase().contains_str("generated")
            && GENERATED_MARK.iter().any(|mark| mark.is_match(line))
    })
}
