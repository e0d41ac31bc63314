//! The one meaning of a caller's regex, in every tool: it sees one line at a time, as UTF-8 and without its line end.

use std::ops::Range;
use std::sync::OnceLock;

use grep_matcher::Matcher as _;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use regex::bytes::{Regex, RegexBuilder};

use super::error::{Error, Result};
use super::message::{argument, message};

/// How a pattern is read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MatchOptions {
    pub literal: bool,
    pub ignore_case: bool,
    /// No letter, digit or `_` may touch a match.
    pub word: bool,
    /// The pattern sees a whole text, with LF for each line end.
    pub multiline: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Matcher {
    regex: Regex,
    options: MatchOptions,
    candidates: OnceLock<RegexMatcher>,
}

impl Matcher {
    /// Compiles the regex that came as the argument `name`.
    pub fn new(name: &str, pattern: &str) -> Result<Self> {
        Self::with(name, pattern, MatchOptions::default())
    }

    pub fn optional(name: &str, pattern: &Option<String>) -> Result<Option<Self>> {
        let pattern = pattern.as_deref();
        pattern.map(|text| Self::new(name, text)).transpose()
    }

    pub fn with(name: &str, pattern: &str, options: MatchOptions) -> Result<Self> {
        let pattern = if options.literal {
            &regex::escape(pattern)
        } else {
            pattern
        };
        let build = |pattern: &str| {
            RegexBuilder::new(pattern)
                .case_insensitive(options.ignore_case)
                .multi_line(options.multiline)
                .build()
        };
        let mut regex = build(pattern);
        if options.word {
            regex =
                regex.and_then(|_| build(&format!(r"\b{{start-half}}(?:{pattern})\b{{end-half}}")));
        }
        Ok(Self {
            regex: regex.map_err(|cause| invalid_regex(name, &cause))?,
            options,
            candidates: OnceLock::new(),
        })
    }

    pub fn is_match(&self, line: &[u8]) -> bool {
        self.find(line).is_some()
    }

    /// Where the first match in `line` begins. Its LF or CRLF, and a BOM before it, are no part of it.
    pub fn find(&self, line: &[u8]) -> Option<usize> {
        let line = without_line_end(line);
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        Some(line.len() - text.len() + self.regex.find(text)?.start())
    }

    /// Each match in a whole text.
    pub fn across_lines<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex.find_iter(text).map(|found| found.range())
    }

    pub fn is_multiline(&self) -> bool {
        self.options.multiline
    }

    /// How many times `line` matches.
    pub fn count(&self, line: &[u8]) -> usize {
        self.regex
            .find_iter(without_line_end(line))
            .filter(|found| !found.is_empty())
            .count()
    }

    /// The first match from `start` on, in a piece of a line that is too long to hold.
    pub fn find_in_piece(&self, piece: &[u8], start: usize) -> Option<Range<usize>> {
        Some(self.regex.find_at(piece, start.min(piece.len()))?.range())
    }

    /// For a search of many lines at once: it picks every line that matches, and a few more for `find` to reject.
    pub fn candidates(&self) -> &RegexMatcher {
        self.candidates.get_or_init(|| {
            let mut builder = RegexMatcherBuilder::new();
            builder
                .case_insensitive(self.options.ignore_case)
                .multi_line(true)
                .crlf(true)
                .dot_matches_new_line(true)
                .dfa_size_limit(10 << 20)
                .line_terminator(Some(b'\n'));
            // With `\A`, `\z` or `\n` in the pattern, every line is a candidate.
            let quick = builder.build(self.regex.as_str()).ok();
            quick
                .filter(|quick| quick.line_terminator().is_some())
                .unwrap_or_else(|| builder.build("").expect("the empty regex is valid"))
        })
    }
}

pub(crate) fn without_line_end(line: &[u8]) -> &[u8] {
    match line {
        [text @ .., b'\r', b'\n'] | [text @ .., b'\n'] | text => text,
    }
}

fn invalid_regex(name: &str, cause: &regex::Error) -> Error {
    let cause = cause.to_string();
    // The lines before the last repeat the pattern and point into it.
    let reason = cause.lines().last().unwrap_or_default();
    let reason = reason.trim_start_matches("error: ").trim_end_matches('.');
    Error::invalid(
        message!("{} is not a valid regex: {}.", argument(name), reason),
        message!(
            r"Put \ before any of ( ) [ ] { } . * + ? | ^ $ that is plain text, or set `literal` in a search of files. There is no look-around."
        ),
    )
}
