//! Compares the forms of texts.

use tree_sitter::Tree;

use super::form::{Form, Leeway};
use super::imports::with_sorted_imports;
use super::rules::LayoutRules;
use crate::outline::grammar::syntax_tree;
use crate::outline::language::Language;

/// A text that is parsed once, for others to be compared with.
pub(crate) struct LayoutProof<'a> {
    language: Language,
    rules: &'static LayoutRules,
    text: &'a str,
    tree: Tree,
}

impl<'a> LayoutProof<'a> {
    /// `None` if nothing can be proven of the text: its language has no rules, or it does not parse.
    pub fn new(language: Language, text: &'a str) -> Option<Self> {
        let rules = language.entry().layout?;
        let tree = syntax_tree(language, text).ok()??;
        if tree.root_node().has_error() {
            return None;
        }
        Some(Self {
            language,
            rules,
            text,
            tree,
        })
    }

    /// Whether `other` is proven to differ from the text in nothing but `leeway`.
    pub fn holds_for(&self, other: &str, leeway: Leeway) -> bool {
        let Some(other) = LayoutProof::new(self.language, other) else {
            return false;
        };
        if leeway == Leeway::ImportOrder {
            let sorted = self.with_sorted_imports();
            return LayoutProof::new(self.language, &sorted).is_some_and(|sorted| {
                sorted.holds_for(&other.with_sorted_imports(), Leeway::Formatting)
            });
        }
        let form = Form::of(&self.tree, self.text, self.rules, leeway);
        form.is_some() && form == Form::of(&other.tree, other.text, self.rules, leeway)
    }

    fn with_sorted_imports(&self) -> String {
        with_sorted_imports(&self.tree, self.text, self.rules)
    }
}
