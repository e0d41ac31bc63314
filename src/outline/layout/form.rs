//! Reduces a syntax tree and its text to what the language reads.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::comments::{self, PlacedComment, WrittenComment};
use super::rules::{CodeToken, LayoutRules, LineBreak, Site};

/// The pairs of marks that some language reads as one token, or as a part of one, when nothing parts them.
const JOINING_MARKS: &str = "++ -- ** // /* */ << >> <= >= == != += -= *= /= %= &= |= ^= @= := && || -> => <- :: .. .= ?. ?? ?= &^ #! <! <>";

/// What may differ between two texts.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Leeway {
    WhiteSpace,
    /// Also the marks that the language makes optional: a list's last comma, the kind of quotes, brackets that only
    /// group, and semicolons at the ends of lines.
    Formatting,
    /// Also the order of the names in one import.
    ImportOrder,
}

/// All that a language, or a tool that reads its comments, can tell of a text.
#[derive(PartialEq)]
pub(super) struct Form<'a> {
    shape: Vec<ShapePart<'a>>,
    line_breaks: Vec<LineBreak>,
    comments: Vec<PlacedComment<'a>>,
    /// The first line with its line end, if it begins with `#!`.
    shebang: Option<&'a str>,
}

/// One step of a walk through a syntax tree.
#[derive(PartialEq)]
enum ShapePart<'a> {
    Open(u16),
    Close,
    Text(Cow<'a, str>),
    /// The next token touches the last, and a space between them could change how they are read.
    Touch,
}

/// A node that the walk is inside.
struct OpenNode<'a> {
    node: Node<'a>,
    children: Vec<Node<'a>>,
    next_child: usize,
    is_optional: bool,
}

impl<'a> OpenNode<'a> {
    fn new(node: Node<'a>, is_optional: bool) -> Self {
        Self {
            node,
            children: node.children(&mut node.walk()).collect(),
            next_child: 0,
            is_optional,
        }
    }
}

impl<'a> Form<'a> {
    /// `None` for a text that the grammar or the rules refuse.
    pub fn of(tree: &'a Tree, text: &'a str, rules: &LayoutRules, leeway: Leeway) -> Option<Self> {
        if tree.root_node().has_error() {
            return None;
        }
        let mut reader = FormReader {
            text,
            rules,
            leeway,
            shape: Vec::new(),
            tokens: Vec::new(),
            comments: Vec::new(),
            offset: 0,
            row: 0,
            position: 0,
            starts_line: true,
            is_in_markup: false,
        };
        reader.walk(tree.root_node())?;
        reader.read_gap(text.len())?;

        let place = |comment| comments::place(comment, &reader.tokens, reader.position, rules);
        let first_line = text.split_inclusive('\n').next();
        Some(Self {
            line_breaks: (rules.line_breaks)(&reader.tokens)?,
            comments: reader.comments.iter().map(place).collect(),
            shebang: first_line.filter(|line| line.starts_with("#!")),
            shape: reader.shape,
        })
    }
}

/// Goes through a text from its start to its end, along its tree.
struct FormReader<'a, 'r> {
    text: &'a str,
    rules: &'r LayoutRules,
    leeway: Leeway,
    shape: Vec<ShapePart<'a>>,
    tokens: Vec<CodeToken<'a>>,
    comments: Vec<WrittenComment<'a>>,
    /// How far the text is read, in bytes and in lines.
    offset: usize,
    row: usize,
    /// The position of the next token.
    position: usize,
    /// Whether a line has ended since the last token.
    starts_line: bool,
    /// Whether what lies before the next token is the text of a JSX element.
    is_in_markup: bool,
}

impl<'a> FormReader<'a, '_> {
    fn walk(&mut self, root: Node<'a>) -> Option<()> {
        let mut open = vec![OpenNode::new(root, false)];
        while let Some((parent, above)) = open.split_last_mut() {
            let index = parent.next_child;
            parent.next_child += 1;
            let Some(&node) = parent.children.get(index) else {
                if !parent.is_optional {
                    self.shape.push(ShapePart::Close);
                }
                open.pop();
                continue;
            };
            if self.rules.markup == Some(parent.node.kind()) && index > 0 {
                self.is_in_markup = true;
                if node.child_count() == 0 {
                    continue;
                }
            }
            let written = self.text.get(node.byte_range())?;
            if node.kind().ends_with("comment") {
                self.read_comment(node)?;
                continue;
            }
            // Some grammars make a node of a line end, or of the backslash before it.
            if node.child_count() == 0 && self.is_space(written) {
                continue;
            }
            let site = Site {
                source: self.text,
                parent: parent.node,
                grandparent_kind: above.last().map_or("", |each| each.node.kind()),
                siblings: &parent.children,
                index,
            };
            let is_bracket_of_optional = parent.is_optional && !node.is_named();
            let is_optional = self.leeway >= Leeway::Formatting
                && (is_bracket_of_optional || (self.rules.is_optional)(&site));
            let is_token = node.child_count() == 0
                || self.rules.literals.contains(&node.kind())
                || (self.rules.is_verbatim)(&site);
            if is_token {
                self.read_token(node, parent.node.kind(), is_optional)?;
                continue;
            }
            if !is_optional {
                self.shape.push(ShapePart::Open(node.kind_id()));
            }
            open.push(OpenNode::new(node, is_optional));
        }
        Some(())
    }

    /// Whether `text` is nothing but spaces, tabs and line ends. A form feed or a lone CR is not taken for granted.
    fn is_space(&self, text: &str) -> bool {
        text.split_inclusive('\n').all(|line| {
            let mut bare = line;
            if let Some(ended) = line.strip_suffix('\n') {
                bare = ended.strip_suffix('\r').unwrap_or(ended);
                if self.rules.joins_lines {
                    bare = bare.strip_suffix('\\').unwrap_or(bare);
                }
            }
            bare.bytes().all(|byte| byte == b' ' || byte == b'\t')
        })
    }

    /// Moves on to the byte `end`, and gives the text up to there.
    fn advance(&mut self, end: usize) -> Option<&'a str> {
        let passed = self.text.get(self.offset..end)?;
        self.offset = end;
        self.row += passed.matches('\n').count();
        Some(passed)
    }

    /// Reads what lies before a token or a comment that starts at the byte `end`.
    fn read_gap(&mut self, end: usize) -> Option<&'a str> {
        let gap = self.advance(end)?;
        if std::mem::take(&mut self.is_in_markup) {
            self.shape.push(ShapePart::Text(markup_text(gap).into()));
            return Some(gap);
        }
        let joins = gap.matches('\\').count();
        self.starts_line |= gap.matches('\n').count() > joins;
        // A grammar may hide tokens between its nodes. A backslash before a line's first token blurs its indentation.
        if !self.is_space(gap) || (joins > 0 && self.starts_line) {
            self.shape.push(ShapePart::Text(gap.into()));
        }
        Some(gap)
    }

    fn read_comment(&mut self, node: Node<'a>) -> Option<()> {
        self.read_gap(node.start_byte())?;
        let first_row = self.row;
        let whole = self.text.get(node.byte_range())?;
        let text = self.advance(node.start_byte() + whole.trim_end_matches(['\r', '\n']).len())?;
        self.starts_line |= self.row > first_row;
        let next_line = self.text[self.offset..].split_inclusive('\n').nth(1);
        self.comments.push(WrittenComment {
            text,
            rows: first_row..=self.row,
            column: node.start_position().column,
            next_token: self.tokens.len(),
            is_above_blank_line: next_line.is_some_and(|line| line.trim().is_empty()),
        });
        Some(())
    }

    fn read_token(&mut self, node: Node<'a>, parent: &'a str, is_optional: bool) -> Option<()> {
        let range = trimmed(self.text, node.byte_range())?;
        let is_after_markup = self.is_in_markup;
        let gap = self.read_gap(range.start)?;
        let first_row = self.row;
        let text = self.advance(range.end)?;

        if let Some(last) = self.tokens.last()
            && gap.is_empty()
            && !is_after_markup
            && could_join(last.text, text, self.rules.macro_inputs.contains(&parent))
        {
            self.shape.push(ShapePart::Touch);
        }
        let starts_line = std::mem::take(&mut self.starts_line);
        self.tokens.push(CodeToken {
            text,
            parent,
            indentation: starts_line.then(|| gap.rsplit('\n').next().unwrap_or(gap)),
            rows: first_row..=self.row,
            position: self.position,
        });
        if is_optional {
            return Some(());
        }
        self.position += 1;
        self.shape.push(ShapePart::Open(node.kind_id()));
        let has_free_quotes = self.leeway >= Leeway::Formatting
            && self.rules.string_in_either_quote == Some(node.kind());
        self.shape.push(ShapePart::Text(if has_free_quotes {
            in_double_quotes(text)
        } else {
            text.into()
        }));
        Some(())
    }
}

/// A token's range without the white space that some grammars put at its start.
fn trimmed(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let token = text.get(range.clone())?;
    Some(range.end - token.trim_ascii_start().len()..range.end)
}

/// Whether a lexer could read two tokens in another way once they touch, as `1 .real` and `a < -1` are in some.
fn could_join(first: &str, second: &str, is_macro_input: bool) -> bool {
    let (Some(end), Some(start)) = (first.chars().last(), second.chars().next()) else {
        return false;
    };
    let is_letter = |each: char| !each.is_ascii_punctuation() || "_$#'\"\\".contains(each);
    let is_operator = |each: char| each.is_ascii_punctuation() && !"()[]{}_\"".contains(each);
    let is_number = |token: &str| token.starts_with(|each: char| each.is_ascii_digit());
    (is_letter(end) && is_letter(start))
        || (is_number(first) && (start == '.' || (end == '.' && is_letter(start))))
        || (end == '.' && is_number(second))
        || (is_macro_input && is_operator(end) && is_operator(start))
        || (is_operator(end)
            && is_operator(start)
            && JOINING_MARKS.contains(&format!("{end}{start}")))
}

/// `'a'` as `"a"`. A string that holds a quote of either kind stays as it is.
fn in_double_quotes(literal: &str) -> Cow<'_, str> {
    let is_plain = literal.ends_with('\'') && literal.matches('\'').count() == 2;
    if is_plain && !literal.contains('"') {
        literal.replace('\'', "\"").into()
    } else {
        literal.into()
    }
}

/// The text that JSX makes of what lies between two tags: white space around a line end is one space between words,
/// and nothing beside a tag.
fn markup_text(written: &str) -> String {
    let last = written.matches('\n').count();
    let mut lines = Vec::new();
    for (index, mut line) in written.split('\n').enumerate() {
        if index > 0 {
            line = line.trim_start_matches([' ', '\t']);
        }
        if index < last {
            line = line.trim_end_matches([' ', '\t', '\r']);
        }
        if !line.is_empty() {
            lines.push(line);
        }
    }
    lines.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_keeps_the_spaces_within_a_line() {
        assert_eq!(markup_text("\n  Hello\n  you \n"), "Hello you");
        assert_eq!(markup_text(" a  b "), " a  b ");
        assert_eq!(markup_text("\n  "), "");
    }

    #[test]
    fn only_a_string_without_quotes_changes_its_quotes() {
        assert_eq!(in_double_quotes("b'a'"), "b\"a\"");
        assert_eq!(in_double_quotes("'say \"a\"'"), "'say \"a\"'");
        assert_eq!(in_double_quotes("'''a'''"), "'''a'''");
    }
}
