//! Edits JSON with comments by splicing its text, so that taking a value out is the exact inverse of putting it in.
//!
//! A formatting editor cannot promise that: it lays out the lines around an edit anew.
//!
//! An object or a list goes with its last item, unless it was there, empty, before that item came. A blank line above
//! the item records this, as one at the top of the text does for an empty file.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseResult, parse_to_ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::lines::{BOM, line_end, without_line_end};

/// Comments and trailing commas, and none of the other liberties, which no client would read.
const WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A path is a list of keys. In a list, a key is an index.
pub struct Json {
    bom: &'static str,
    text: String,
    /// Whether the file is there, or is to be.
    exists: bool,
}

/// An object or a list, by its places in the text.
struct Container {
    /// What lies between its brackets.
    inside: Range<usize>,
    items: Vec<Item>,
    is_list: bool,
}

struct Item {
    key: String,
    /// With its key, if it has one.
    whole: Range<usize>,
    value: Range<usize>,
    /// The comma after it.
    comma: Option<usize>,
}

impl Json {
    pub fn parse(file: Option<&str>) -> Result<Self, String> {
        let text = file.unwrap_or_default();
        let json = Self {
            bom: if text.starts_with(BOM) { BOM } else { "" },
            text: text.strip_prefix(BOM).unwrap_or(text).into(),
            exists: file.is_some(),
        };
        parse(&json.text)?;
        Ok(json)
    }

    /// The file's text, or `None` where there is to be no file.
    pub fn text(&self) -> Option<String> {
        self.exists.then(|| [self.bom, &self.text].concat())
    }

    pub fn get(&self, path: &[&str]) -> Option<Value> {
        descend(self.tree().value?, path).map(Value::from)
    }

    /// Whether each step of `path` is missing, or is in an object that has it once. Of a repeated key, a client would
    /// read the last and an edit would go to the first.
    pub fn has_room(&self, path: &[&str]) -> bool {
        (0..path.len()).all(|depth| match self.container(&path[..depth]) {
            Some(Container { items, is_list, .. }) => {
                !is_list && items.iter().filter(|i| i.key == path[depth]).count() <= 1
            }
            None => self.get(&path[..depth]).is_none(),
        })
    }

    /// Puts `value` at `path`, and makes the objects that lead there. An index past a list's end adds to it.
    pub fn set(&mut self, path: &[&str], value: Value) {
        let Some((key, above)) = path.split_last() else {
            return self.set_root(&value);
        };
        let Some(container) = self.container(above) else {
            return self.set(above, Value::from_iter([(*key, value)]));
        };
        match container.items.iter().find(|item| item.key == *key) {
            Some(item) => {
                let indent = self.own_line(item.whole.start);
                let text = self.print(&value, indent);
                self.text.replace_range(item.value.clone(), &text);
            }
            None => self.append(&container, key, &value),
        }
    }

    /// Takes out what is at `path`, with the objects and lists that were made for it.
    pub fn remove(&mut self, path: &[&str]) {
        let Some((key, above)) = path.split_last() else {
            return self.remove_root();
        };
        let Some(Container { inside, items, .. }) = self.container(above) else {
            return;
        };
        let Some(at) = items.iter().position(|item| item.key == *key) else {
            return;
        };
        let Item { whole, comma, .. } = &items[at];
        let lead = self.text[..whole.start].trim_end().len();
        let is_blank = |range: Range<usize>| self.text[range].trim().is_empty();
        if items.len() == 1 && lead == inside.start && is_blank(whole.end..inside.end) {
            let space = self.text[lead..whole.start].trim_end_matches([' ', '\t']);
            match without_line_end(space).and_then(without_line_end) {
                Some(old) => self
                    .text
                    .replace_range(inside.start + old.len()..inside.end, ""),
                None => self.remove(above),
            }
            return;
        }
        let next = items.get(at + 1).map(|next| next.whole.start);
        if let (Some(comma), Some(next)) = (*comma, next)
            && is_blank(whole.end..comma)
            && is_blank(comma + 1..next)
        {
            return self.text.replace_range(whole.start..next, "");
        }
        // A comment on the line above must keep its line end, unless one follows the item.
        let rest = self.text[comma.map_or(whole.end, |comma| comma + 1)..].trim_start_matches(' ');
        let ends_line = rest.starts_with(['\r', '\n']);
        let is_after_comment = !self.text[..lead].ends_with([',', '{', '['])
            || self.text[line_start(&self.text, lead)..lead].contains("//");
        let keeps_lead = !ends_line && is_after_comment && self.own_line(whole.start).is_some();
        let start = if keeps_lead { whole.start } else { lead };
        let comma = comma.or_else(|| items[..at].last()?.comma);
        let mut cuts = Vec::from_iter(comma.map(|at| at..at + 1));
        cuts.push(start..whole.end);
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        cuts.into_iter()
            .for_each(|cut| self.text.replace_range(cut, ""));
    }

    fn append(&mut self, container: &Container, key: &str, value: &Value) {
        let (inside, eol) = (container.inside.clone(), self.line_end());
        let label = if container.is_list {
            String::new()
        } else {
            format!("{}: ", Value::from(key))
        };
        let end = inside.start + self.text[inside.clone()].trim_end().len();
        let outer = self.indent_at(inside.start).to_owned();
        let inner = format!("{outer}{}", self.step());
        if end == inside.start {
            let item = self.print(value, Some(&inner));
            let text = format!("{eol}{eol}{inner}{label}{item}{eol}{outer}");
            return self.text.insert_str(inside.end, &text);
        }
        let last = container.items.last();
        let closes_on_own_line = self.text[end..inside.end].contains('\n');
        let indent = last.and_then(|last| self.own_line(last.whole.start));
        let indent = closes_on_own_line.then_some(indent.unwrap_or(&inner));
        let lead = indent.map_or(" ".into(), |indent| format!("{eol}{indent}"));
        let comma = last.and_then(|last| last.comma).map_or("", |_| ",");
        let text = format!("{lead}{label}{}{comma}", self.print(value, indent));
        self.text.insert_str(end, &text);
        if let Some(last) = last.filter(|last| last.comma.is_none()) {
            self.text.insert(last.whole.end, ',');
        }
    }

    fn set_root(&mut self, value: &Value) {
        let eol = self.line_end();
        let gap = if self.exists { eol } else { "" };
        self.text += &format!("{gap}{}{eol}", self.print(value, Some("")));
        self.exists = true;
    }

    fn remove_root(&mut self) {
        let Some(range) = self.tree().value.map(|root| span(&root)) else {
            return;
        };
        let (before, after) = (&self.text[..range.start], &self.text[range.end..]);
        if after.trim().is_empty() {
            self.exists = !before.is_empty();
            self.text = without_line_end(before).unwrap_or(before).into();
        } else {
            self.text.replace_range(range, "{}");
        }
    }

    fn tree(&self) -> ParseResult<'_> {
        parse(&self.text).expect("it parsed, and an edit keeps it so")
    }

    fn container(&self, path: &[&str]) -> Option<Container> {
        let ParseResult { value, tokens, .. } = self.tree();
        let (node, tokens) = (descend(value?, path)?, tokens?);
        let item = |key: String, whole: Range<usize>, value| {
            let next = &tokens[tokens.partition_point(|token| token.range.start < whole.end)];
            let comma = (next.token == Token::Comma).then_some(next.range.start);
            Item {
                key,
                whole,
                value,
                comma,
            }
        };
        let items =
            match &node {
                Node::Object(object) => Vec::from_iter(object.properties.iter().map(|field| {
                    item(field.name.as_str().into(), span(field), span(&field.value))
                })),
                Node::Array(list) => {
                    let elements = list.elements.iter().enumerate();
                    Vec::from_iter(
                        elements.map(|(at, node)| item(at.to_string(), span(node), span(node))),
                    )
                }
                _ => return None,
            };
        Some(Container {
            inside: node.start() + 1..node.end() - 1,
            items,
            is_list: node.as_array().is_some(),
        })
    }

    /// On lines with this indent, or on one line.
    fn print(&self, value: &Value, indent: Option<&str>) -> String {
        let Some(indent) = indent else {
            return value.to_string();
        };
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(self.step().as_bytes());
        let written = value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter));
        written.expect("a value is JSON");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.line_end()))
    }

    fn line_end(&self) -> &'static str {
        line_end(&self.text)
    }

    /// One level of the file's indentation.
    fn step(&self) -> &str {
        let mut keys = self.text.lines().filter_map(|line| line.split_once('"'));
        let indented = keys.find(|(lead, _)| !lead.is_empty() && lead.trim().is_empty());
        indented.map_or("  ", |(lead, _)| lead)
    }

    fn indent_at(&self, at: usize) -> &str {
        let line = &self.text[line_start(&self.text, at)..at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The indent of what is at `at`, if it starts its line.
    fn own_line(&self, at: usize) -> Option<&str> {
        Some(self.indent_at(at)).filter(|indent| line_start(&self.text, at) + indent.len() == at)
    }
}

fn parse(text: &str) -> Result<ParseResult<'_>, String> {
    let collect = CollectOptions {
        tokens: true,
        ..CollectOptions::default()
    };
    parse_to_ast(text, &collect, &WITH_COMMENTS).map_err(|cause| cause.to_string())
}

fn descend<'a>(root: Node<'a>, path: &[&str]) -> Option<Node<'a>> {
    path.iter().try_fold(root, |node, key| match node {
        Node::Object(mut object) => Some(object.take(key)?.value),
        Node::Array(list) => list.elements.into_iter().nth(key.parse().ok()?),
        _ => None,
    })
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}
