//! Parses a text, and walks its syntax tree to collect its names.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::Tree;

use super::builder::Builder;
use super::model::Names;
use super::naming::Naming;
use super::occurrences::note_occurrences;
use super::wanted::WantedWords;
use crate::outline::grammar::syntax_tree;
use crate::outline::language::Language;

/// A text is reshaped at most so many times, since one macro may hold another.
const MAX_RESHAPES: usize = 3;

impl Names {
    /// `None` where the language has no grammar for the whole text, or the text is past a limit of the parser.
    pub fn of(language: Language, text: &str, wanted: &WantedWords) -> Option<Self> {
        let naming = language.naming();
        let mut text = (naming.shorten)(text, wanted);
        let mut tree = syntax_tree(language, &text).ok()??;
        for _ in 0..MAX_RESHAPES {
            let Some(reshaped) = (naming.reshape)(&text, &tree) else {
                break;
            };
            match syntax_tree(language, &reshaped) {
                Ok(Some(better)) if !better.root_node().has_error() => tree = better,
                _ => break,
            }
            text = Cow::Owned(reshaped);
        }
        let mut builder = Builder::new(&text, tree.root_node(), naming.expr);
        let errors = declare_all(&mut builder, naming, &tree);
        note_occurrences(&mut builder, naming, &tree, wanted, &errors);
        Some(builder.names)
    }
}

/// Shows each node to the language, parents first. Returns the bytes of the syntax errors, in the order of their starts.
fn declare_all<'a>(
    builder: &mut Builder<'a>,
    naming: &Naming,
    tree: &'a Tree,
) -> Vec<Range<usize>> {
    let mut errors = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if node.is_error() || node.is_missing() {
            errors.push(node.byte_range());
        }
        if cursor.goto_first_child() {
            if node.is_named() {
                (naming.declare)(builder, node);
            }
            builder.around.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return errors;
            }
            builder.around.pop();
        }
    }
}
