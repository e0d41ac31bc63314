//! Proves that two texts differ only in what their language does not read.

use std::collections::HashSet;
use tree_sitter::Node;

use super::grammar::syntax_tree;
use super::language::Language;
use crate::base::path::RelPath;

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

/// What may differ.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Leeway {
    WhiteSpace,
    /// Also a last comma in a list, and in Python and JavaScript the kind of quotes, the brackets that only group, and
    /// the semicolons that end statements.
    Formatting,
}

pub(crate) fn same_but_for(leeway: Leeway, path: &RelPath, old: &str, new: &str) -> bool {
    match Language::detect(path.as_bytes(), new.as_bytes()) {
        // Markup may show its white space, as `<pre>` does, and cgo reads the comment just above its import.
        Some(language) if language.name() != "html" && !new.contains("import \"C\"") => {
            let old = steps(language, old, leeway);
            old.is_some() && old == steps(language, new, leeway)
        }
        // In a table or a makefile, even the white space that ends a line is content.
        None if path.as_bytes().ends_with(b".txt") => old
            .lines()
            .map(without_padding)
            .eq(new.lines().map(without_padding)),
        _ => old.lines().eq(new.lines()),
    }
}

/// The numbers of the lines that begin inside a literal, whose indentation is therefore content. A docstring's is not.
pub(crate) fn lines_inside_literals(language: Language, text: &str) -> HashSet<usize> {
    let (mut lines, tree) = (HashSet::new(), syntax_tree(language, text).ok().flatten());
    let mut pending: Vec<_> = tree.iter().map(|tree| tree.root_node()).collect();
    while let Some(node) = pending.pop() {
        let (first, last) = (node.start_position().row + 1, node.end_position().row + 1);
        let is_docstring = || {
            language.name() == "python"
                && node
                    .parent()
                    .is_some_and(|parent| parent.kind() == "expression_statement")
        };
        match (first < last, is_literal(node)) {
            (true, true) if !is_docstring() => lines.extend(first + 1..=last),
            (true, false) => pending.extend(node.children(&mut node.walk())),
            _ => {}
        }
    }
    lines
}

/// Whether a formatter may add or remove the node's own marks. The tree's shape already holds what they would say.
fn is_optional(language: Language, node: Node, parent: Option<&Node>, text: &str) -> bool {
    let (is_python, is_script) = (language.name() == "python", is_script(language));
    // In JavaScript, brackets end an optional chain.
    let only_groups = |node: &Node| {
        node.kind() == "parenthesized_expression"
            && (is_python || (is_script && !text[node.byte_range()].contains("?.")))
    };
    let Some(parent) = parent else { return false };
    match node.kind() {
        "(" | ")" => only_groups(parent) || (is_python && parent.kind() == "import_from_statement"),
        ";" => is_script && parent.kind() != "for_statement" && parent.kind() != "empty_statement",
        "," => {
            let (before, after) = (
                text[..node.start_byte()].trim_end(),
                text[node.end_byte()..].trim_start(),
            );
            // A lone comma may make a tuple, and two in a row leave a hole.
            let may_be_tuple = ["tuple_pattern", "tuple_type"].contains(&parent.kind())
                && parent.named_child_count() < 2;
            after.starts_with([')', ']', '}'])
                && !before.ends_with([',', '[', '('])
                && !may_be_tuple
                && !["subscript", "token_tree", "token_tree_pattern"].contains(&parent.kind())
        }
        _ => only_groups(&node),
    }
}

fn is_script(language: Language) -> bool {
    ["javascript", "typescript", "tsx"].contains(&language.name())
}

/// A plain string's prefix and content, whichever quotes it has.
fn unquoted(literal: &str) -> Option<[&str; 2]> {
    let (prefix, rest) = literal.split_at(literal.find(['"', '\''])?);
    let content = rest[1..]
        .strip_suffix(&rest[..1])
        .filter(|content| !content.contains(['"', '\'']))?;
    Some([prefix, content])
}

/// After a backslash, a space decides whether the line goes on.
fn without_padding(line: &str) -> &str {
    Some(line.trim_end())
        .filter(|bare| !bare.ends_with('\\'))
        .unwrap_or(line)
}

/// The tree's shape, which holds what indentation means, and its tokens.
fn steps(language: Language, text: &str, leeway: Leeway) -> Option<Vec<Step<'_>>> {
    let tree = syntax_tree(language, text).ok()??;
    if tree.root_node().has_error() {
        return None;
    }
    let is_formatting = leeway == Leeway::Formatting;
    let has_two_quotes = is_formatting && (language.name() == "python" || is_script(language));
    let (mut steps, mut cursor, mut copied) = (Vec::new(), tree.walk(), 0);
    // The nodes that the walk is in, and whether each counts.
    let mut above: Vec<(Node, bool)> = Vec::new();
    loop {
        let node = cursor.node();
        let counts = !is_formatting
            || !is_optional(language, node, above.last().map(|(parent, _)| parent), text);
        // A grammar may hide tokens, which then lie between its nodes.
        steps.extend(
            text.get(copied..node.start_byte())?
                .split_whitespace()
                .map(Step::Text),
        );
        steps.extend(counts.then(|| Step::Open(node.kind_id())));
        copied = node.start_byte();
        if !is_literal(node) && cursor.goto_first_child() {
            above.push((node, counts));
            continue;
        }
        let token = text.get(node.byte_range())?;
        match unquoted(token).filter(|_| has_two_quotes && node.kind() == "string") {
            _ if !counts => {}
            Some(parts) => steps.extend(parts.map(Step::Text)),
            None if node.kind().contains("comment")
                || (token.trim().is_empty() && !is_literal(node)) =>
            {
                steps.extend(token.split_whitespace().map(Step::Text))
            }
            None => steps.push(Step::Text(token)),
        }
        copied = node.end_byte();
        steps.extend(counts.then_some(Step::Close));
        while !cursor.goto_next_sibling() {
            let (true, Some((parent, counts))) = (cursor.goto_parent(), above.pop()) else {
                return Some(steps);
            };
            let end = parent.end_byte().max(copied);
            steps.extend(text.get(copied..end)?.split_whitespace().map(Step::Text));
            steps.extend(counts.then_some(Step::Close));
            copied = end;
        }
    }
}

fn is_literal(node: Node) -> bool {
    // A C++ template is code.
    let is_code = ["template_declaration", "template_body"].contains(&node.kind());
    !is_code && node.kind().split('_').any(|word| LITERALS.contains(&word))
}
