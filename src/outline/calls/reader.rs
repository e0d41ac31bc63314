//! A parsed text, and the way from a name on a line to its node.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::outline::language::Language;
use crate::outline::names::{NodeExt, WantedWords, parse_what_matters};

/// A function's name is at most this many nodes below the one that has its parameters. The same goes for a call.
pub(super) const MAX_CLIMB: usize = 4;

/// A parsed text, in which functions and calls are looked up by their name and its line.
pub(crate) struct CallReader<'a> {
    pub(super) language: Language,
    pub(super) text: Cow<'a, str>,
    line_starts: Vec<usize>,
    tree: Tree,
    /// The bytes of what each type alias stands for.
    aliases: HashMap<String, Range<usize>>,
}

impl<'a> CallReader<'a> {
    /// Code that has none of the `wanted` words may be left unparsed.
    pub fn new(language: Language, text: &'a str, wanted: &WantedWords) -> Option<Self> {
        let (text, tree) = parse_what_matters(language, text, wanted)?;
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Some(Self {
            language,
            line_starts: [0].into_iter().chain(line_ends).collect(),
            aliases: aliases(&text, tree.root_node()),
            tree,
            text,
        })
    }

    /// The tokens on `line` that are `name`.
    pub(super) fn words(&self, name: &str, line: usize) -> impl Iterator<Item = Node<'_>> {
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

    /// A type on one line. An alias that the file declares at its top level gives way to what it stands for.
    pub(super) fn type_text(&self, node: Node) -> String {
        let node = self
            .aliases
            .get(self.text_of(node).trim_start_matches([':', ' ']))
            .and_then(|range| {
                self.tree
                    .root_node()
                    .descendant_for_byte_range(range.start, range.end)
            })
            .unwrap_or(node);
        let words: Vec<&str> = self
            .text_of(node)
            .trim_start_matches(':')
            .split_whitespace()
            .collect();
        words.join(" ")
    }
}

/// Only aliases of a built-in type, such as `type Id = string`. Others may be spelt anew with the same meaning.
fn aliases(text: &str, root: Node) -> HashMap<String, Range<usize>> {
    let mut aliases = HashMap::new();
    for statement in root.parts() {
        let declaration = statement.field("declaration").unwrap_or(statement);
        if matches!(declaration.kind(), "type_alias_declaration" | "type_item")
            && let Some(name) = declaration.field("name")
            && let Some(meant) = declaration.field("value").or(declaration.field("type"))
            && matches!(meant.kind(), "predefined_type" | "primitive_type")
        {
            aliases.insert(text[name.byte_range()].to_owned(), meant.byte_range());
        }
    }
    aliases
}
