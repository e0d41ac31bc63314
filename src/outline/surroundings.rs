//! What surrounds a place in a text: the literal or comment that it lies in, and the blocks and conditions above it.
//!
//! A review asks this before it folds a change away. A word is renamed only where it is an identifier, and a function
//! that left `#ifdef DEBUG` has not merely moved.

use std::collections::HashSet;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::definition::Definition;
use super::grammar::syntax_tree;
use super::language::Language;
use super::names::{Names, WantedWords};
use super::parse::Outline;

/// White space is content in a node whose kind has one of these words.
const LITERAL_WORDS: [&str; 9] = [
    "string", "template", "heredoc", "text", "char", "regex", "scalar", "sigil", "raw",
];

/// What a word of a text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordKind {
    Identifier,
    /// A word of a comment, of a docstring, or of the path in an import.
    Prose,
    /// A keyword, a word in a string, the key of an object, or one that is not understood.
    Other,
}

/// A line that governs the code below it, such as `if DEBUG:` or `private:`.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Encloser {
    pub text: String,
    /// Whether it opens a definition, so that the qualified names of what it holds already tell of it.
    pub is_definition: bool,
}

/// A text, with its syntax tree if the language has a grammar for it.
pub(crate) struct Surroundings<'a> {
    language: Language,
    text: &'a str,
    lines: Vec<&'a str>,
    tree: Option<Tree>,
    /// The index of each line that is a preprocessor's directive, in order.
    directives: Vec<usize>,
    file_conditions: Vec<&'a str>,
}

impl<'a> Surroundings<'a> {
    pub fn new(language: Language, text: &'a str) -> Self {
        let conditions = &language.entry().conditions;
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let mut directives = Vec::new();
        let mut file_conditions = Vec::new();
        for (index, line) in lines.iter().enumerate() {
            if conditions.has_preprocessor && line.trim_start().starts_with('#') {
                directives.push(index);
            }
            if starts_with_any(line, conditions.of_file) {
                file_conditions.push(*line);
            }
        }
        Self {
            language,
            text,
            lines,
            tree: syntax_tree(language, text).ok().flatten(),
            directives,
            file_conditions,
        }
    }

    /// The scopes and bindings of the text, and where the `wanted` words occur.
    pub fn names(&self, wanted: &WantedWords) -> Option<Names> {
        Names::reusing(self.tree.as_ref(), self.language, self.text, wanted)
    }

    /// Whether the word in this range of bytes is what a declarator names, as `size` is in C's `int *size;`.
    pub fn is_declarator(&self, word: Range<usize>) -> bool {
        let Some(node) = self.node_at(word) else {
            return false;
        };
        node.parent().is_some_and(|parent| {
            let mut cursor = parent.walk();
            let mut declarators = parent.children_by_field_name("declarator", &mut cursor);
            declarators.any(|declarator| declarator == node)
        })
    }

    fn node_at(&self, word: Range<usize>) -> Option<Node<'_>> {
        self.tree
            .as_ref()?
            .root_node()
            .descendant_for_byte_range(word.start, word.end)
    }

    /// What the word in this range of bytes is.
    pub fn word_kind(&self, word: Range<usize>) -> WordKind {
        let Some(node) = self.node_at(word) else {
            return WordKind::Other;
        };
        let kind = node.kind();
        let is_identifier =
            kind.contains("identifier") || self.language.entry().identifier_kinds.contains(&kind);
        // In JSX, `<button>` is a tag of HTML whatever the file defines.
        let is_tag = || {
            kind == "identifier"
                && self.text[node.byte_range()].starts_with(char::is_lowercase)
                && node.parent().is_some_and(|parent| {
                    parent.kind().starts_with("jsx_") && parent.kind().ends_with("_element")
                })
        };
        if is_identifier && (is_also_data(node) || is_tag()) {
            WordKind::Other
        } else if is_identifier && node.is_named() {
            WordKind::Identifier
        } else if kind.contains("comment")
            || node
                .parent()
                .is_some_and(|string| is_docstring(string) || is_module_path(string))
        {
            WordKind::Prose
        } else {
            WordKind::Other
        }
    }

    /// The numbers of the lines that begin inside a literal, whose indentation is therefore content. A docstring's is
    /// not.
    pub fn lines_inside_literals(&self) -> HashSet<usize> {
        let mut lines = HashSet::new();
        let mut pending: Vec<Node> = self.tree.iter().map(Tree::root_node).collect();
        while let Some(node) = pending.pop() {
            let first = node.start_position().row + 1;
            let last = node.end_position().row + 1;
            if first == last {
                continue;
            }
            if !is_literal(node) {
                pending.extend(node.children(&mut node.walk()));
            } else if !is_docstring(node) {
                lines.extend(first + 1..=last);
            }
        }
        lines
    }

    /// The lines that govern a definition of `outline`, which is that of this text.
    pub fn enclosers(&self, outline: &Outline, definition: &Definition) -> Vec<Encloser> {
        let row = definition.start_line - 1;
        let mut conditions: Vec<String> = self.file_conditions.iter().map(one_line).collect();
        conditions.extend(self.open_directives(row));
        conditions.extend(self.visibility(outline, definition));
        conditions.extend(self.annotations_of_owner(outline, definition));
        let mut enclosers: Vec<Encloser> = Vec::new();
        for text in conditions {
            enclosers.push(Encloser {
                text,
                is_definition: false,
            });
        }
        for header in self.block_headers(row) {
            let holder = outline.enclosing(header.start + 1);
            let is_definition = holder.is_some_and(|holder| header.start < holder.line);
            let marks = self.language.entry().conditions.above_block;
            let above = self.lines[..header.start].iter().rev();
            let attributes = above.take_while(|line| line.trim_start().starts_with(['#', '/']));
            for line in attributes.filter(|line| starts_with_any(line, marks)) {
                enclosers.push(Encloser {
                    text: one_line(line),
                    is_definition: false,
                });
            }
            let text = one_line(self.lines[header].concat());
            let text = text.trim_matches(['{', '}', ':', ' ']).to_owned();
            if !text.is_empty() {
                enclosers.push(Encloser {
                    text,
                    is_definition,
                });
            }
        }
        enclosers
    }

    /// The rows that open each block around `row`, with all of its condition, from the outermost in.
    fn block_headers(&self, row: usize) -> Vec<Range<usize>> {
        let (Some(tree), Some(line)) = (&self.tree, self.lines.get(row)) else {
            return Vec::new();
        };
        let offset = line.trim_start().as_ptr().addr() - self.text.as_ptr().addr();
        let mut headers: Vec<Range<usize>> = Vec::new();
        let mut node = tree.root_node();
        while let Some(child) = node.first_child_for_byte(offset) {
            node = child;
            let first = node.start_position().row;
            if first >= row {
                break;
            }
            // A bare list of statements begins with the first of them, which is no header.
            let first_child = node.child(0).filter(Node::is_named);
            let is_bare = first_child.is_some_and(|child| child.end_byte() <= offset)
                && node.child_by_field_name("body").is_none();
            let is_directive = node.kind().starts_with("preproc");
            let is_known = headers.last().is_some_and(|last| first < last.end);
            if is_bare || is_directive || is_known || node.is_error() {
                continue;
            }
            let condition = node.child_by_field_name("condition");
            let last = condition.map_or(first, |condition| condition.end_position().row);
            headers.push(first..last.min(row - 1) + 1);
        }
        headers
    }

    /// Each `#if` that is open at `row`, with the branches that were passed, such as `#ifdef A #else`.
    fn open_directives(&self, row: usize) -> Vec<String> {
        let words = |index: usize| {
            let line = self.lines.get(index).copied().unwrap_or_default();
            one_line(line.trim_start().trim_start_matches('#'))
        };
        let mut open: Vec<String> = Vec::new();
        for &index in self.directives.iter().take_while(|index| **index < row) {
            let directive = words(index);
            if directive.starts_with("if") {
                // A header's guard holds wherever the header is read.
                let is_guard = open.is_empty()
                    && directive.starts_with("ifndef ")
                    && words(index + 1) == directive.replacen("ifndef", "define", 1);
                open.push(if is_guard {
                    String::new()
                } else {
                    format!("#{directive}")
                });
            } else if directive.starts_with("endif") {
                open.pop();
            } else if directive.starts_with("el")
                && let Some(innermost) = open.last_mut()
            {
                *innermost += &format!(" #{directive}");
            }
        }
        open.retain(|condition| !condition.is_empty());
        open
    }

    /// The annotations and decorators of the type that holds a member, such as `@Transactional`.
    fn annotations_of_owner(&self, outline: &Outline, member: &Definition) -> Vec<String> {
        let Some(owner) = member.parent.map(|index| &outline.definitions()[index]) else {
            return Vec::new();
        };
        let head = self
            .lines
            .get(owner.start_line - 1..owner.line - 1)
            .unwrap_or_default();
        // A doc comment has tags that look like annotations.
        let past_docs = head
            .iter()
            .rposition(|line| line.contains("*/"))
            .map_or(0, |last| last + 1);
        head[past_docs..]
            .iter()
            .filter(|line| starts_with_any(line, &["@", "["]))
            .map(one_line)
            .collect()
    }

    /// The last label such as `private:` above a member, in the same class.
    fn visibility(&self, outline: &Outline, member: &Definition) -> Option<String> {
        let labels = self.language.entry().conditions.visibility_labels;
        if labels.is_empty() {
            return None;
        }
        let class = &outline.definitions()[member.parent?];
        for number in (class.line + 1..member.start_line).rev() {
            let line = self.lines.get(number - 1)?;
            let label = line.split([':', '#', '/']).next()?.trim();
            // Ruby's `private :name` concerns that name alone.
            let has_argument = line.trim_start()[label.len()..].starts_with(" :");
            let is_own = || outline.enclosing(number) == Some(class);
            if labels.contains(&label) && !has_argument && is_own() {
                return Some(label.to_owned());
            }
        }
        None
    }
}

fn starts_with_any(line: &str, openings: &[&str]) -> bool {
    let line = line.trim_start();
    openings.iter().any(|opening| line.starts_with(opening))
}

fn one_line(text: impl AsRef<str>) -> String {
    let words: Vec<&str> = text.as_ref().split_whitespace().collect();
    words.join(" ")
}

fn is_literal(node: Node) -> bool {
    // A template of C++ or Scala is code.
    let is_code = matches!(node.kind(), "template_declaration" | "template_body");
    let mut words = node.kind().split('_');
    !is_code && words.any(|word| LITERAL_WORDS.contains(&word))
}

/// Whether the node is a string in triple quotes that stands alone as a statement.
fn is_docstring(node: Node) -> bool {
    node.kind() == "string"
        && node
            .child(0)
            .is_some_and(|quote| quote.byte_range().len() >= 3)
        && node
            .parent()
            .is_some_and(|parent| parent.kind() == "expression_statement")
}

/// Whether the node is the string in an import, as in `import "a/b"`.
fn is_module_path(node: Node) -> bool {
    is_literal(node)
        && node
            .parent()
            .is_some_and(|parent| parent.kind().starts_with("import_"))
}

/// Whether a program can see an identifier's spelling: as the key in `{ uid }` or `{ uid: 1 }`, or in `f"{uid=}"`.
fn is_also_data(node: Node) -> bool {
    let is_key = node.parent().is_some_and(|parent| {
        node.kind() == "property_identifier" && parent.child_by_field_name("key") == Some(node)
    });
    let mut above = std::iter::successors(node.parent(), Node::parent).take(4);
    let is_printed = above.any(|outer| {
        outer.kind() == "interpolation"
            && outer
                .children(&mut outer.walk())
                .any(|child| child.kind() == "=")
    });
    let is_shorthand = node.kind().starts_with("shorthand_")
        || node
            .parent()
            .is_some_and(|parent| parent.kind().starts_with("shorthand_"));
    is_shorthand || is_key || is_printed
}
