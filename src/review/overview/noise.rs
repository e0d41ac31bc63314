//! Tells the files that no one reviews line by line.
//!
//! A change cannot hide itself: a file is noise only if it is new, or was noise before the change too.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::collect::Collected;
use super::lockfile::LockFormat;
use crate::base::path::RelPath;
use crate::patch::Change;
use crate::source::role::Role;

const MINIFIED_ENDINGS: [&str; 3] = [".min.js", ".min.mjs", ".min.css"];
/// A paragraph may well be one long line.
const PROSE_ENDINGS: [&str; 6] = [".md", ".mdx", ".rst", ".txt", ".adoc", ".tex"];
const HEAD_LINES: usize = 10;
/// What begins a string of several lines, or a here-document.
const LONG_STRING_OPENINGS: [&str; 5] = ["<<", "\"\"\"", "'''", "`", "r#\""];

/// A comment that opens by saying so, not one that merely speaks of generating.
static GENERATED_MARK: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"(?i-u)^\s*(//|#|/\*|\*|--|<!--|;|%)\W*";
    let subject = r"((warning|note|do not (edit|modify))\W*)?(code |(this )?(source )?(file|code|module) ((is|was|has been) )?)?";
    let automatically = r"(auto-?|auto |automatically |machine[- ])";
    // With another word after it, as in "auto-generated passwords", it describes that.
    let generated = r"generated(\s*$|\s*[^\w\s]|\s+(by|from|with|using|via|file|source|code\W*$|code\W+do|do)\b)";
    let claim = format!(
        r"(@generated\b|{subject}({automatically}{generated}|{generated}.*\bnot (edit|modify)))"
    );
    Regex::new(&format!("{comment}{claim}")).expect("the pattern is valid")
});

/// What `.gitattributes` say of a file, in the order of `role::ATTRIBUTES`.
pub(super) type LinguistAttributes = [Option<bool>; 2];

/// Why a file takes one line of the overview.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Noise {
    Denied,
    Binary,
    LockFile,
    Generated,
    Vendored,
    Minified,
}

impl Noise {
    pub fn name(self) -> &'static str {
        match self {
            Self::Denied => "denied",
            Self::Binary => "binary",
            Self::LockFile => "lock file",
            Self::Generated => "generated",
            Self::Vendored => "vendored",
            Self::Minified => "minified",
        }
    }

    /// Whether the diff has lines of the file, for those who want them.
    pub fn has_lines(self) -> bool {
        !matches!(self, Self::Denied | Self::Binary)
    }

    /// What can be told without the file's content.
    pub fn at_a_glance(
        path: &RelPath,
        attributes: Change<LinguistAttributes>,
        file: &Collected,
    ) -> Option<Self> {
        if file.denied {
            return Some(Self::Denied);
        }
        if file.header.edits.is_none() {
            return Some(Self::Binary);
        }
        if file.header.unmerged {
            return None;
        }
        if !file.header.is_created() {
            let old_path = &file.header.old_path;
            let was_minified = file.long_lines.before > 0 && has_minified_hunks(file);
            Self::by_name(old_path, attributes.before, was_minified)?;
        }
        Self::by_name(path, attributes.after, has_minified_hunks(file))
    }

    fn by_name(
        path: &RelPath,
        attributes: LinguistAttributes,
        looks_minified: bool,
    ) -> Option<Self> {
        if LockFormat::of(path).is_some() {
            return Some(Self::LockFile);
        }
        match Role::of_foreign(path, attributes) {
            // A shop's own code may be about its vendors.
            Some(Role::Vendored) if attributes == [None; 2] && is_among_own_sources(path) => {}
            Some(Role::Vendored) => return Some(Self::Vendored),
            Some(_) => return Some(Self::Generated),
            None => {}
        }
        let is_minified = ends_with_any(path, &MINIFIED_ENDINGS)
            || (looks_minified && !ends_with_any(path, &PROSE_ENDINGS));
        (is_minified && may_guess(attributes)).then_some(Self::Minified)
    }
}

/// Whether it is like `src/vendor/pay.py` or `app/controllers/vendor/orders.rb`.
fn is_among_own_sources(path: &RelPath) -> bool {
    let rooted = [b"/", path.as_bytes()].concat();
    let Some(end) = rooted.find("/vendor/") else {
        return false;
    };
    ["/src/", "/app/", "/apps/"]
        .iter()
        .any(|folder| rooted[..=end].contains_str(folder))
}

/// Whether `linguist-generated` is left open, so that the content decides.
pub(super) fn may_guess([generated, _]: LinguistAttributes) -> bool {
    generated.is_none()
}

/// Whether a good part of the changed lines are very long.
fn has_minified_hunks(file: &Collected) -> bool {
    let long_lines = file.long_lines.before + file.long_lines.after;
    long_lines * 4 >= file.hunks.changed_lines.max(1) && file.hunks.bytes > file.hunks.lines * 500
}

fn ends_with_any(path: &RelPath, endings: &[&str]) -> bool {
    endings
        .iter()
        .any(|ending| path.as_bytes().ends_with_str(ending))
}

pub(super) fn says_it_is_generated(content: &[u8]) -> bool {
    for line in content[..content.len().min(4096)].lines().take(HEAD_LINES) {
        // Few lines have the word, so most calls never compile the regex.
        if line.to_ascii_lowercase().contains_str("generated") && GENERATED_MARK.is_match(line) {
            return true;
        }
        // A generator has the mark too, in the text that it writes.
        let is_code = line
            .trim_ascii_start()
            .first()
            .is_some_and(u8::is_ascii_alphabetic);
        if is_code
            && LONG_STRING_OPENINGS
                .iter()
                .any(|mark| line.contains_str(mark))
        {
            return false;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_comment_that_opens_with_the_claim_marks_a_file() {
        assert!(says_it_is_generated(b"# @generated\n"));
        assert!(says_it_is_generated(
            b"// Code generated by x. DO NOT EDIT.\n"
        ));
        for line in [
            "/* Auto-generated */",
            "// This file is automatically generated.",
            "// Generated code. Do not modify.",
            "# AUTOGENERATED FILE! DO NOT EDIT",
        ] {
            assert!(says_it_is_generated(line.as_bytes()), "{line}");
        }
        for line in [
            " * - Auto-generated sidebar with a scroll spy",
            "# Auto-generated passwords are emailed to new users.",
            "# Generated ids must be unique; do not edit them by hand",
        ] {
            assert!(!says_it_is_generated(line.as_bytes()), "{line}");
        }
        assert!(!says_it_is_generated(b"// IDs are generated here.\n"));
        assert!(says_it_is_generated(
            b"# Generated by protoc.  DO NOT EDIT!\n"
        ));
        assert!(!says_it_is_generated(
            b"# Tokens are auto-generated on login; do not edit them.\n"
        ));
        assert!(!says_it_is_generated(
            b"// It writes \"Code generated by x. DO NOT EDIT.\"\n"
        ));
        assert!(!says_it_is_generated(
            b"cat <<EOF\n// Code generated by x. DO NOT EDIT.\nEOF\n"
        ));
        assert!(!says_it_is_generated(b"HEAD = '''\n# @generated\n'''\n"));
        assert!(!says_it_is_generated(b"mark = '@generated'\n"));
    }
}
