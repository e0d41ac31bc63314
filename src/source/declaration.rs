//! The encoding that a file declares for itself. Only a declaration that its language or format defines counts: a
//! comment that merely mentions a `charset` says nothing about the file.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

/// The files whose language reads a `coding:` comment. A script may also have no extension.
const CODING_COMMENT_EXTENSIONS: [&str; 9] = [
    "py", "pyi", "pyw", "pyx", "pxd", "rb", "rake", "gemspec", "ru",
];

/// HTML's own rule for how far in a `<meta>` may stand.
const HEAD_BYTES: usize = 1024;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the regex is valid")
}

/// The declarations of XML and CSS, which must be the first bytes of the file.
static AT_START: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?-u)\A(?:<\?xml\s[^>]*?\bencoding\s*=\s*["']|@charset ")([\w.-]+)"#)
});

/// Python's and Ruby's: a comment on the first line, or on the second below another comment.
static CODING_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?-u)\A(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([\w.-]+)")
});

/// In HTML, a comment or a `<meta>` that names an encoding. Only the second captures.
static COMMENT_OR_META: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?is-u)<!--.*?(?:-->|\z)|<meta\s[^>]*?charset\s*=\s*["']?([\w.-]+)"#)
});

/// The name of the encoding that `bytes` declare, in lower case. `name` is the file's, or empty if that is not known.
pub(super) fn declared_label(name: &[u8], bytes: &[u8]) -> Option<Vec<u8>> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let first_label = |regex: &Regex| regex.captures_iter(head).find_map(|found| found.get(1));
    let is_markup = head.trim_ascii_start().starts_with(b"<") && !head.starts_with(b"<?php");
    let mut label = first_label(&AT_START);
    if label.is_none() && is_markup {
        label = first_label(&COMMENT_OR_META);
    }
    if label.is_none() && reads_coding_comment(name) {
        label = first_label(&CODING_COMMENT);
    }
    Some(label?.as_bytes().to_ascii_lowercase())
}

fn reads_coding_comment(name: &[u8]) -> bool {
    match name.rsplit_once_str(".") {
        Some((_, extension)) => CODING_COMMENT_EXTENSIONS
            .iter()
            .any(|known| known.as_bytes() == extension),
        None => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn declares(name: &str, text: &str) -> bool {
        declared_label(name.as_bytes(), text.as_bytes()).as_deref() == Some(b"koi8-r")
    }

    #[test]
    fn a_declaration_counts_where_its_format_defines_it() {
        assert!(declares(
            "a.py",
            "#!/usr/bin/python\r\n# -*- coding: koi8-r -*-\n"
        ));
        assert!(declares("a.rb", "# encoding: KOI8-R\n"));
        assert!(declares("a.svg", "<?xml version='1.0' encoding='koi8-r'?>"));
        assert!(declares("a.css", "@charset \"koi8-r\";"));
        assert!(declares("a.html", "<!doctype html>\n<META charset=koi8-r>"));
        assert!(declares(
            "a.html",
            "<meta http-equiv=\"Content-Type\" content=\"text/html; charset=koi8-r\">"
        ));
    }

    #[test]
    fn a_mere_mention_does_not() {
        assert!(!declares("a.c", "// Sends charset=koi8-r\n"));
        assert!(!declares("a.py", "# Sends charset=koi8-r\n"));
        assert!(!declares("a.py", "import os\n# coding: koi8-r\n"));
        assert!(!declares("a.sh", "# encoding: koi8-r\n"));
        assert!(!declares("a.js", "page = '<meta charset=koi8-r>'\n"));
        assert!(!declares("a.html", "<!-- <meta charset=koi8-r> -->"));
    }
}
