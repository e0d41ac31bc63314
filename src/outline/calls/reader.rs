//! A parsed text, and the way from a name on a line to its node.

use std::borrow::Cow;

use tree_sitter::{Node, Tree};

use crate::outline::language::Language;
use crate::outline::names::{WantedWords, parse_what_matters};

/// A function's name is at most this many nodes below the one that has its parameters. The same goes for a call.
pub(super) const MAX_CLIMB: usize = 4;

/// A parsed text, in which functions and calls are looked up by their name and its line.
pub(crate) struct CallReader<'a> {
    pub(super) language: Language,
    pub(super) text: Cow<'a, str>,
    line_starts: Vec<usize>,
    tree: Tree,
}

impl<'a> CallReader<'a> {
    /// Code that has none of the `wanted` words may be left unparsed.
    pub fn new(language: Language, text: &'a str, wanted: &WantedWords) -> Option<Self> {
        let (text, tree) = parse_what_matters(language, text, wanted)?;
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Some(Self {
            language,
            line_starts: [0].into_iter().chain(line_ends).collect(),
            tree,
            text,
        })
    }

    /// The tokens on `line` that are `name`.
    pub(super) fn words<'s>(
        &'s self,
        name: &'s str,
        line: usize,
    ) -> impl Iterator<Item = Node<'s>> {
        let offset = |index: usize| {
            self.line_starts
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        let start = offset(line.saturating_sub(1));
        let found = self.text[start..offset(line)].match_indices(name);
        found.filter_map(move |(column, _)| {
            let range = start + column..start + column + name.len();
            let node = self
                .tree
                .root_node()
                .descendant_for_byte_range(range.start, range.end)?;
            (node.byte_range() == range).then_some(node)
        })
    }

    pub(super) fn text_of(&self, node: Node) -> &str {
        &self.text[node.byte_range()]
    }

    pub(super) fn type_text(&self, node: Node) -> String {
        let words: Vec<&str> = self
            .text_of(node)
            .trim_start_matches(':')
            .split_whitespace()
            .collect();
        words.join(" ")
    }
}
