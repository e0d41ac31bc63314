//! Parses a text, and walks its syntax tree to collect its names.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::Tree;

use super::builder::Builder;
use super::idle::without_idle_code;
use super::model::Names;
use super::naming::Naming;
use super::occurrences::{note_hidden_words, note_occurrences};
use super::wanted::WantedWords;
use crate::outline::grammar::syntax_tree;
use crate::outline::language::Language;
use crate::outline::limits::MAX_BYTES;

/// A text is reshaped at most so many times, since one macro may hold another.
const MAX_RESHAPES: usize = 3;

impl Names {
    /// `None` where the language has no grammar for the whole text, or the text is past a limit of the parser.
    pub fn of(language: Language, text: &str, wanted: &WantedWords) -> Option<Self> {
        Self::reusing(None, language, text, wanted)
    }

    /// The same, with no second parse if the text's own tree is `known` and nothing can be cut out of it.
    pub fn reusing(
        known: Option<&Tree>,
        language: Language,
        text: &str,
        wanted: &WantedWords,
    ) -> Option<Self> {
        let naming = language.naming();
        let whole = text;
        let (mut text, mut tree) = parse_unless_known(known, language, whole, wanted)?;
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
        let mut names = builder.names;
        names.has_errors = !errors.is_empty();
        // A search holds the names of hundreds of files at once.
        names.bindings.shrink_to_fit();
        names.scopes.shrink_to_fit();
        names.occurrences.shrink_to_fit();
        if wanted.find_in(whole).count() > wanted.find_in(&text).count() {
            note_hidden_words(&mut names, whole, &text, wanted);
        }
        Some(names)
    }
}

/// The tree of a text without its idle code, and that shorter text.
pub(crate) fn parse_what_matters<'a>(
    language: Language,
    text: &'a str,
    wanted: &WantedWords,
) -> Option<(Cow<'a, str>, Tree)> {
    parse_unless_known(None, language, text, wanted)
}

fn parse_unless_known<'a>(
    known: Option<&Tree>,
    language: Language,
    whole: &'a str,
    wanted: &WantedWords,
) -> Option<(Cow<'a, str>, Tree)> {
    let naming = language.naming();
    if whole.len() > MAX_BYTES {
        return None;
    }
    let text = (naming.shorten)(whole, wanted);
    // The cuts go by tokens alone. An error may mean that these misled, so the whole text then decides.
    if let Some(rules) = &naming.idle
        && let Some(shorter) = without_idle_code(&text, rules, wanted)
        && let Ok(Some(tree)) = syntax_tree(language, &shorter)
        && !tree.root_node().has_error()
    {
        log::debug!("parsed {} of {} bytes", shorter.len(), text.len());
        return Some((Cow::Owned(shorter), tree));
    }
    if let Some(tree) = known
        && text == whole
    {
        return Some((text, tree.clone()));
    }
    log::debug!("parsed all {} bytes", text.len());
    let tree = syntax_tree(language, &text).ok()??;
    Some((text, tree))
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
