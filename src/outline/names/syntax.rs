//! Short ways to ask a syntax tree for its parts.

use tree_sitter::Node;

/// Words with spaces between them, such as the names of a standard library's modules.
#[derive(Clone, Copy)]
pub(crate) struct WordList(pub &'static str);

impl WordList {
    pub fn has(self, word: &str) -> bool {
        self.0.contains(word) && self.words().any(|each| each == word)
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }
}

/// A node's parts are its named children, without comments.
pub(crate) trait NodeExt<'t> {
    fn field(self, name: &str) -> Option<Node<'t>>;
    /// All the named children in a field that may repeat.
    fn fields(self, name: &str) -> Vec<Node<'t>>;
    fn parts(self) -> Vec<Node<'t>>;
    fn first_part(self) -> Option<Node<'t>>;
    fn last_part(self) -> Option<Node<'t>>;
    fn part_of_kind(self, kind: &str) -> Option<Node<'t>>;
    /// The parts of the first part of this kind, which are none if there is no such part.
    fn parts_inside(self, kind: &str) -> Vec<Node<'t>>;
    /// Whether a keyword or a mark, such as `static` or `*`, is among its children.
    fn has_token(self, token: &str) -> bool;
}

impl<'t> NodeExt<'t> for Node<'t> {
    fn field(self, name: &str) -> Option<Node<'t>> {
        self.child_by_field_name(name)
    }

    fn fields(self, name: &str) -> Vec<Node<'t>> {
        self.children_by_field_name(name, &mut self.walk())
            .filter(Node::is_named)
            .collect()
    }

    fn parts(self) -> Vec<Node<'t>> {
        self.named_children(&mut self.walk())
            .filter(|child| !child.is_extra())
            .collect()
    }

    fn first_part(self) -> Option<Node<'t>> {
        self.named_children(&mut self.walk())
            .find(|child| !child.is_extra())
    }

    fn last_part(self) -> Option<Node<'t>> {
        self.parts().pop()
    }

    fn part_of_kind(self, kind: &str) -> Option<Node<'t>> {
        self.named_children(&mut self.walk())
            .find(|child| child.kind() == kind)
    }

    fn parts_inside(self, kind: &str) -> Vec<Node<'t>> {
        self.part_of_kind(kind)
            .map(NodeExt::parts)
            .unwrap_or_default()
    }

    fn has_token(self, token: &str) -> bool {
        self.children(&mut self.walk())
            .any(|child| child.kind() == token)
    }
}
