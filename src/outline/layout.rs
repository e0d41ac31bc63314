//! Proves that two texts differ only in white space that their language does not read.

use tree_sitter::Node;

use super::grammar::syntax_tree;
use super::language::Language;

/// White space is content in a node whose kind has one of these.
const LITERALS: [&str; 9] = [
    "string", "template", "heredoc", "text", "char", "regex", "scalar", "sigil", "raw",
];

/// One step of a walk through a syntax tree.
#[derive(PartialEq)]
enum Step<'a> {
    Open(u16),
    Text(&'a str),
    Close,
}

/// In a text of no known language, only the white space that ends a line counts as layout.
pub(crate) fn same_but_for_layout(language: Option<Language>, old: &str, new: &str) -> bool {
    match language {
        // Markup may show its white space, as `<pre>` does.
        Some(language) if language.name() != "html" => {
            let old = steps(language, old);
            old.is_some() && old == steps(language, new)
        }
        Some(_) => old.lines().eq(new.lines()),
        None => old
            .lines()
            .map(without_padding)
            .eq(new.lines().map(without_padding)),
    }
}

/// After a backslash, a space decides whether the line goes on.
fn without_padding(line: &str) -> &str {
    Some(line.trim_end())
        .filter(|bare| !bare.ends_with('\\'))
        .unwrap_or(line)
}

/// The tree's shape, which holds what indentation means, and its tokens.
fn steps(language: Language, text: &str) -> Option<Vec<Step<'_>>> {
    let tree = syntax_tree(language, text).ok()??;
    if tree.root_node().has_error() {
        return None;
    }
    let (mut steps, mut cursor, mut copied) = (Vec::new(), tree.walk(), 0);
    loop {
        let node = cursor.node();
        // A grammar may hide tokens, which then lie between its nodes.
        steps.extend(
            text.get(copied..node.start_byte())?
                .split_whitespace()
                .map(Step::Text),
        );
        steps.push(Step::Open(node.kind_id()));
        copied = node.start_byte();
        if !is_literal(node) && cursor.goto_first_child() {
            continue;
        }
        let token = text.get(node.byte_range())?;
        match node.kind().contains("comment") || (token.trim().is_empty() && !is_literal(node)) {
            true => steps.extend(token.split_whitespace().map(Step::Text)),
            false => steps.push(Step::Text(token)),
        }
        copied = node.end_byte();
        steps.push(Step::Close);
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(steps);
            }
            let end = cursor.node().end_byte().max(copied);
            steps.extend(text.get(copied..end)?.split_whitespace().map(Step::Text));
            steps.push(Step::Close);
            copied = end;
        }
    }
}

fn is_literal(node: Node) -> bool {
    // A C++ template is code.
    let is_code = ["template_declaration", "template_body"].contains(&node.kind());
    !is_code && node.kind().split('_').any(|word| LITERALS.contains(&word))
}
