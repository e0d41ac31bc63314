//! Puts the names of each import in order, so that texts which differ in that order can be compared.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::rules::LayoutRules;

/// `text` with the names of each import sorted. Every other byte stays where it is among them.
pub(super) fn with_sorted_imports(tree: &Tree, text: &str, rules: &LayoutRules) -> String {
    let mut sorted = String::new();
    let mut copied = 0;
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let children: Vec<Node> = node.children(&mut node.walk()).collect();
        if !rules.import_lists.contains(&node.kind()) {
            pending.extend(children.into_iter().rev());
            continue;
        }
        let places = unordered_names(&children, text);
        let mut names: Vec<&str> = places.iter().map(|place| &text[place.clone()]).collect();
        names.sort_unstable();
        for (place, name) in places.into_iter().zip(names) {
            sorted.push_str(&text[copied..place.start]);
            sorted.push_str(name);
            copied = place.end;
        }
    }
    sorted + &text[copied..]
}

/// Where the names of a list are. There are none if their order matters: a comment may belong to one of them, and in
/// `from m import a as x, b as x` the last one wins.
fn unordered_names(list: &[Node], text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    let mut bound = HashSet::new();
    let opens = |node: &&Node| matches!(node.kind(), "{" | "import");
    for node in list.iter().skip_while(|node| !opens(node)) {
        if node.is_extra() {
            return Vec::new();
        }
        if !node.is_named() {
            continue;
        }
        if !bound.insert(text[node.byte_range()].split_whitespace().last()) {
            return Vec::new();
        }
        places.push(node.byte_range());
    }
    places
}
