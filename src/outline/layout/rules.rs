//! What a language says about its layout. Whatever its rules do not name as free is compared exactly.

use std::ops::RangeInclusive;

use tree_sitter::Node;

/// Which parts of a text a formatter may change in one language.
pub(crate) struct LayoutRules {
    /// The kinds of node that are compared byte for byte, such as strings.
    pub literals: &'static [&'static str],
    /// Whether a node of another kind is compared so too, since the program may read it as text.
    pub is_verbatim: fn(&Site<'_>) -> bool,
    /// The line breaks that the language reads. `None` where it would refuse the text.
    pub line_breaks: fn(&[CodeToken<'_>]) -> Option<Vec<LineBreak>>,
    /// Whether a node can be left out without a change of meaning, as the last comma of a list can. If it is a group
    /// in brackets, what the brackets hold still counts.
    pub is_optional: fn(&Site<'_>) -> bool,
    /// Whether a backslash at the end of a line joins it to the next.
    pub joins_lines: bool,
    /// The kind of the string that means the same in `'` and in `"`.
    pub string_in_either_quote: Option<&'static str>,
    /// How the comments begin in which every space is kept, as in Rust's doc comments and the C code in Go's.
    pub exact_comments: &'static [&'static str],
    /// The kinds of node whose tokens a macro reads, which can tell `=-` from `= -`.
    pub macro_inputs: &'static [&'static str],
    /// The kind of a JSX element, between whose tags white space is text.
    pub markup: Option<&'static str>,
    /// The kinds of node that list the names of one import.
    pub import_lists: &'static [&'static str],
}

impl LayoutRules {
    /// A language in which white space only parts tokens, and every token counts.
    pub const FREE_FORM: Self = Self {
        literals: &[],
        is_verbatim: |_| false,
        line_breaks: |_| Some(Vec::new()),
        is_optional: |_| false,
        joins_lines: false,
        string_in_either_quote: None,
        exact_comments: &[],
        macro_inputs: &[],
        markup: None,
        import_lists: &[],
    };
}

/// A token that is no comment.
pub(crate) struct CodeToken<'a> {
    pub text: &'a str,
    /// The kind of the node that holds it.
    pub parent: &'a str,
    /// Its indentation, if it is the first token of its line.
    pub indentation: Option<&'a str>,
    /// The first and the last line that it lies on, from 0.
    pub rows: RangeInclusive<usize>,
    /// How many tokens before it are not optional. That number is the same in each layout of a text.
    pub position: usize,
}

/// A line break that the language reads.
#[derive(PartialEq)]
pub(crate) struct LineBreak {
    /// The [`CodeToken::position`] of the token after it.
    pub position: usize,
    /// How many blocks are open after it, where indentation opens them.
    pub depth: usize,
}

impl LineBreak {
    /// A break before `token`, in a language that does not read indentation.
    pub fn before(token: &CodeToken<'_>) -> Self {
        Self {
            position: token.position,
            depth: 0,
        }
    }
}

/// A node in its place in the tree.
pub(crate) struct Site<'a> {
    /// The whole text.
    pub source: &'a str,
    pub parent: Node<'a>,
    pub grandparent_kind: &'a str,
    /// All the children of `parent`.
    pub siblings: &'a [Node<'a>],
    /// Which of them is meant.
    pub index: usize,
}

impl<'a> Site<'a> {
    pub fn node(&self) -> Node<'a> {
        self.siblings[self.index]
    }

    pub fn text_of(&self, node: Node<'_>) -> &'a str {
        &self.source[node.byte_range()]
    }

    /// The name of the parent's field that the node is, or `""`.
    pub fn field(&self) -> &'a str {
        let name = self.parent.field_name_for_child(self.index as u32);
        name.unwrap_or_default()
    }

    /// The sibling before the node, comments aside.
    pub fn previous(&self) -> Option<Node<'a>> {
        let earlier = &self.siblings[..self.index];
        earlier.iter().rfind(|node| !node.is_extra()).copied()
    }

    /// The sibling after the node, comments aside.
    pub fn next(&self) -> Option<Node<'a>> {
        let later = &self.siblings[self.index + 1..];
        later.iter().find(|node| !node.is_extra()).copied()
    }

    /// Whether the node is a comma between a list's last item and its closing bracket.
    pub fn is_last_comma(&self) -> bool {
        self.node().kind() == ","
            && self
                .next()
                .is_some_and(|next| matches!(next.kind(), ")" | "]" | "}" | ">"))
            && self.previous().is_some_and(|item| item.is_named())
    }

    /// Whether an earlier sibling is a comma. Without one, a last comma may be what makes a tuple.
    pub fn follows_a_comma(&self) -> bool {
        let earlier = &self.siblings[..self.index];
        earlier.iter().any(|node| node.kind() == ",")
    }

    /// What a group in brackets holds, comments aside.
    pub fn content(&self) -> Option<Node<'a>> {
        let node = self.node();
        let mut cursor = node.walk();
        let mut children = node.named_children(&mut cursor);
        children.find(|child| !child.is_extra())
    }
}
