//! YAML: the keys of mappings, and the items of lists that have a `name`. Templates and broken lines are passed over.

use std::ops::Range;

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::grammar::has_shallow_indentation;
use crate::outline::lex::Syntax;
use crate::outline::limits::MAX_DEFINITIONS;
use crate::outline::lines::lines;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "yaml",
    extensions: &["yaml", "yml"],
    file_names: &[".clang-format", ".clang-tidy", "CITATION.cff"],
    syntax: Syntax::Hash,
    grammar: Some(|| tree_sitter_yaml::LANGUAGE.into()),
    can_take: is_short_and_shallow,
    reader: OutlineReader::Scanner(scan),
    is_code: false,
    ..PLAIN
};

/// Whether the grammar can take the text. Beside the levels of indentation, it keeps a line number in 16 bits.
fn is_short_and_shallow(text: &str) -> bool {
    text.lines().count() < 32_000 && has_shallow_indentation(text)
}

/// A key or a list item that has not ended.
struct OpenKey {
    /// Twice the column, plus one for a dash: a list may stand in the column of its key.
    rank: usize,
    /// Keys inside a list repeat for every item, so they are not listed.
    index: Option<usize>,
    in_list: bool,
}

#[derive(Default)]
struct YamlScanner {
    found: Vec<Found>,
    open: Vec<OpenKey>,
    last_end: usize,
    /// Lines beyond this column continue a value.
    value_column: Option<usize>,
}

fn scan(text: &str) -> Vec<Found> {
    let mut scanner = YamlScanner::default();
    for (start, line) in lines(text) {
        if scanner.found.len() > MAX_DEFINITIONS {
            break;
        }
        let content = line.trim_start_matches([' ', '\t']);
        let column = line.len() - content.len();
        if content.is_empty() {
            continue;
        }
        if scanner.value_column.is_some_and(|outer| column > outer) {
            scanner.last_end = start + line.len();
        } else if matches!(line.split(' ').next(), Some("---" | "...")) {
            scanner.close_to(0);
        } else if !content.starts_with('#') && !content.starts_with("{{") {
            scanner.entry(start, line, column);
            scanner.last_end = start + line.len();
        }
    }
    scanner.close_to(0);
    scanner.found
}

impl YamlScanner {
    /// Ends the keys and items of that rank or deeper.
    fn close_to(&mut self, rank: usize) {
        self.value_column = None;
        while let Some(ended) = self.open.pop_if(|open| open.rank >= rank) {
            if let Some(index) = ended.index {
                self.found[index].span.end = self.last_end;
            }
        }
    }

    /// Takes a line that has a key, a dash, or both. `start` is its offset, and `column` its indentation.
    fn entry(&mut self, start: usize, line: &str, mut column: usize) {
        let mut dash = None;
        while line[column..].starts_with("- ") || &line[column..] == "-" {
            // Only the last dash of a line can have a name.
            if dash.is_none() {
                self.close_to(2 * column + 1);
            }
            dash = Some(column);
            column = line.len() - line[column + 1..].trim_start_matches(' ').len();
        }
        if let Some(dash) = dash {
            self.open.push(OpenKey {
                rank: 2 * dash + 1,
                index: Some(self.found.len()),
                in_list: true,
            });
            self.found.push(Found {
                kind: "item",
                span: start + dash..start + line.len(),
                ..Found::default()
            });
        }
        let Some((key, value)) = split_pair(&line[column..]) else {
            self.value_column = if is_absent(&line[column..]) {
                None
            } else {
                dash
            };
            return;
        };
        self.close_to(2 * column);
        let at = start + column;
        let outer = self.open.last();
        let in_list = outer.is_some_and(|outer| outer.in_list);
        let written = &line[column..][value.clone()];
        let names_item = in_list && key == "name" && !written.starts_with(['|', '>']);
        if names_item && let Some(index) = outer.and_then(|outer| outer.index) {
            let item = &mut self.found[index];
            item.name = at + value.start..at + value.end;
            item.head = at..item.name.end;
        }
        self.open.push(OpenKey {
            rank: 2 * column,
            index: (!in_list).then_some(self.found.len()),
            in_list,
        });
        if !in_list {
            let name = at..at + key.len();
            self.found.push(Found {
                kind: "key",
                span: name.clone(),
                head: name.clone(),
                name,
                ..Found::default()
            });
        }
        self.value_column = (!is_absent(written)).then_some(column);
    }
}

/// Whether the value has yet to begin: there is at most an anchor, a tag or a comment.
fn is_absent(value: &str) -> bool {
    value
        .split_whitespace()
        .take_while(|word| !word.starts_with('#'))
        .all(|word| word.starts_with(['&', '!']))
}

/// The key of `key: value`, and where the value is.
fn split_pair(content: &str) -> Option<(&str, Range<usize>)> {
    let past_quotes = |text: &str| match text.chars().next() {
        Some(quote @ ('"' | '\'')) => text[1..].find(quote).map_or(text.len(), |end| end + 2),
        _ => 0,
    };
    if content.starts_with(['[', '{', '#', '|', '>', '%']) {
        return None;
    }
    let from = past_quotes(content);
    let ends_key =
        |colon: &usize| matches!(content.as_bytes().get(colon + 1), None | Some(b' ' | b'\t'));
    let colon = content[from..]
        .match_indices(':')
        .map(|(offset, _)| from + offset)
        .find(ends_key)?;
    if content[from..colon].contains(" #") {
        return None;
    }
    let value = content[colon + 1..].trim_start();
    let quoted = past_quotes(value);
    let length = value[quoted..]
        .find(" #")
        .map_or(value.len(), |comment| quoted + comment);
    let start = content.len() - value.len();
    Some((
        content[..colon].trim_end(),
        start..start + value[..length].trim_end().len(),
    ))
}
