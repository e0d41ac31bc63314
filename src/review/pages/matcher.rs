//! What a pattern matches in a diff, whose lines open with a marker and lie between lines of git's own.

use bstr::ByteSlice;

use crate::base::error::Result;
use crate::base::matcher::Matcher;

/// How the lines begin that git adds to any diff, and the words by which a pattern asks for them. A search for `index`
/// or `a/` would otherwise match in every file.
const FRAME_LINES: [(&str, &[&str]); 5] = [
    ("index ", &["^index", "index "]),
    ("--- ", &["---", "-{3}"]),
    ("+++ ", &["+++", "+{3}"]),
    ("@@", &["@@", "^@", "@{2"]),
    ("\\ ", &["no newline", "end of file"]),
];

pub(super) struct DiffMatcher {
    pub regex: Matcher,
    /// Unless the pattern spells out the `+` or `-`, its `^` or `\A` also matches after that column.
    skips_marker: bool,
    /// The starts of the [`FRAME_LINES`] that the pattern does not ask for.
    unasked: Vec<&'static str>,
}

impl DiffMatcher {
    pub fn new(pattern: &str) -> Result<Self> {
        let anchored = pattern
            .split_once('^')
            .or_else(|| pattern.split_once(r"\A"))
            .map(|(_, rest)| rest.trim_start_matches(['(', '?', ':', '[', '\\']));
        let skips_marker = anchored.is_some_and(|rest| !rest.starts_with(['+', '-', '.']));
        let plain = pattern.replace('\\', "").to_lowercase();
        let unasked = FRAME_LINES
            .iter()
            .filter(|(_, words)| !words.iter().any(|word| plain.contains(word)));
        let unasked = unasked.map(|(start, _)| *start).collect();
        Ok(Self {
            regex: Matcher::new("pattern", pattern)?,
            skips_marker,
            unasked,
        })
    }

    /// How `line` begins, if it is one of git's own that the pattern does not ask for.
    pub fn unasked_start(&self, line: &[u8]) -> Option<&'static str> {
        let start = self
            .unasked
            .iter()
            .find(|start| line.starts_with_str(start))?;
        Some(start.trim_end())
    }

    /// Where the first match in `line` begins.
    pub fn find(&self, line: &[u8], marker_width: usize) -> Option<usize> {
        let from = |skip: usize| Some(self.regex.find(line.get(skip..)?)? + skip);
        from(0).or_else(|| self.skips_marker.then(|| from(marker_width)).flatten())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_looks_past_the_marker_unless_the_pattern_has_one() {
        let find =
            |pattern, line: &str| DiffMatcher::new(pattern).unwrap().find(line.as_bytes(), 1);
        assert_eq!(find("^def", "+def f():\n"), Some(1));
        assert_eq!(find(r"^\+def", "+def f():\n"), Some(0));
        assert_eq!(find("^-", "+-1\n"), None);
    }

    #[test]
    fn gits_own_lines_count_only_if_asked_for() {
        let start = |pattern| {
            DiffMatcher::new(pattern)
                .unwrap()
                .unasked_start(b"@@ -1 +1 @@\n")
        };
        assert_eq!(start("1"), Some("@@"));
        assert_eq!(start("^@@"), None);
    }
}
