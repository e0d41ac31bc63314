//! Says what each wanted word is at its place: a name in code, or a word in a comment or a string.
//!
//! The words are found in the text, not in the tree, so none can be missed where a grammar or a language's rules fall short.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, Tree, TreeCursor};

use super::builder::Builder;
use super::expr::{Expr, Namespaces, ScopeId, Word};
use super::model::{Names, Occurrence, ScopeKind, UseKind};
use super::naming::{Conformance, InString, Naming};
use super::syntax::WordList;
use super::wanted::WantedWords;

/// The expression that a name ends is looked for so many nodes up: `f`, `a.f`, `a.f::<T>`, `a.f::<T>()`.
const EXPR_LEVELS: usize = 3;
/// The head of a declaration is read so far to either side of its name.
const MAX_HEAD_BYTES: usize = 200;
/// Kinds of node that hold text, besides those with `string` or `heredoc` in their names.
const TEXT_KINDS: WordList =
    WordList("jsx_text regex_pattern text quoted_content line_str_text multi_line_str_text");

#[derive(PartialEq)]
enum OccurrenceContext {
    Code,
    Comment,
    String,
}

pub(super) fn note_occurrences<'a>(
    builder: &mut Builder<'a>,
    naming: &Naming,
    tree: &'a Tree,
    wanted: &WantedWords,
    errors: &[Range<usize>],
) {
    let text = builder.text;
    let bases = bases_by_offset(&builder.names, naming);
    let damaged = damaged_ranges(&builder.names, text, errors);
    let mut cursor = tree.walk();
    let mut line = 1;
    let mut counted_to = 0;
    for mut range in wanted.find_in(text) {
        if range.start > counted_to {
            line += text[counted_to..range.start].matches('\n').count();
            counted_to = range.start;
        }
        let node = descend_to(&mut cursor, &mut builder.around, range.start);
        if naming.resolves && is_identifier(node) {
            // `load` is a whole word of `$load` and `#load`, but those are other names.
            let whole = builder.word(node, Namespaces::ALL);
            if !wanted.has(&whole.text) || whole.offset + whole.text.len() != range.end {
                continue;
            }
            if matches!(wanted, WantedWords::All) {
                range.start = whole.offset;
            } else if whole.offset != range.start {
                continue;
            }
        }
        let name = text[range.clone()].to_owned();
        let is_noted = builder.declarations.contains_key(&range.start)
            || builder.references.contains_key(&range.start);
        let mut occurrence = match surroundings(builder, node, range.start) {
            _ if is_noted => noted(builder, name, range.start),
            OccurrenceContext::Code => in_code(builder, naming, node, name, range.start),
            OccurrenceContext::String => match word_in_string(builder, naming, node, range.start) {
                InString::Text => {
                    builder.names.in_strings.push((name, line));
                    continue;
                }
                meaning => in_string(builder, naming, node, meaning, name, range.start),
            },
            OccurrenceContext::Comment if (naming.is_name_in_comment)(text, range.start) => {
                in_string(builder, naming, node, InString::Name, name, range.start)
            }
            OccurrenceContext::Comment => {
                builder.names.in_comments.push(name);
                continue;
            }
        };
        occurrence.line = line;
        if is_identifier(node) && !occurrence.refers_to.is_empty() {
            occurrence.handed_to = (naming.handed_to)(builder, node);
        }
        occurrence.follows_override = !errors.is_empty() && follows_override(text, &range);
        occurrence.scope = builder.scope_around(node);
        occurrence.base_of = bases.get(&range.start).copied();
        let begun = damaged.partition_point(|each| each.start <= range.start);
        occurrence.is_near_error = damaged[..begun]
            .last()
            .is_some_and(|each| range.start < each.end);
        builder.names.occurrences.push(occurrence);
    }
}

/// Whether the word is the name in a head such as `override fun close(`, `void close() override` or one below `@Override`.
fn follows_override(text: &str, word: &Range<usize>) -> bool {
    let before =
        &text[text.floor_char_boundary(word.start.saturating_sub(MAX_HEAD_BYTES))..word.start];
    let after = &text[word.end..text.floor_char_boundary(word.end + MAX_HEAD_BYTES)];
    let head_start = before
        .rsplit(['(', ')', '{', '}', ';', '=', ':'])
        .next()
        .unwrap_or(before);
    let head_end = after.split(['{', ';', '\n']).next().unwrap_or(after);
    let is_marked = head_start.contains("override ")
        || head_start.contains("@Override")
        || head_end.contains(" override");
    is_marked && after.trim_start().starts_with(['(', '<', ':', '{', '='])
}

/// Adds the wanted words of `whole` that its shortened form lacks. Nothing is known of them.
pub(super) fn note_hidden_words(
    names: &mut Names,
    whole: &str,
    shortened: &str,
    wanted: &WantedWords,
) {
    let lines = whole.lines().zip(shortened.lines());
    for (number, (line, short_line)) in (1..).zip(lines).filter(|(_, (one, other))| one != other) {
        let mut kept: Vec<_> = wanted
            .find_in(short_line)
            .map(|range| &short_line[range])
            .collect();
        for word in wanted.find_in(line).map(|range| &line[range]) {
            match kept.iter().position(|each| *each == word) {
                Some(index) => {
                    kept.swap_remove(index);
                }
                None => names.occurrences.push(Occurrence {
                    line: number,
                    ..occurrence(word.to_owned(), UseKind::Other, vec![Expr::Unknown])
                }),
            }
        }
    }
    names.occurrences.sort_by_key(|each| each.line);
}

/// Moves the cursor to the smallest node that holds `offset`, and keeps `around` at the nodes above it.
fn descend_to<'a>(
    cursor: &mut TreeCursor<'a>,
    around: &mut Vec<Node<'a>>,
    offset: usize,
) -> Node<'a> {
    while !cursor.node().byte_range().contains(&offset) && cursor.goto_parent() {
        around.pop();
    }
    loop {
        let parent = cursor.node();
        if cursor.goto_first_child_for_byte(offset).is_none() {
            return parent;
        }
        while cursor.node().end_byte() <= offset && cursor.goto_next_sibling() {}
        if !cursor.node().byte_range().contains(&offset) {
            cursor.goto_parent();
            return parent;
        }
        around.push(parent);
    }
}

fn is_identifier(node: Node) -> bool {
    node.child_count() == 0 && node.kind().contains("identifier")
}

fn surroundings(builder: &Builder, node: Node, offset: usize) -> OccurrenceContext {
    let nearest = || [node].into_iter().chain(builder.ancestors());
    if nearest()
        .take(3)
        .any(|each| each.is_named() && each.kind().ends_with("comment"))
    {
        return OccurrenceContext::Comment;
    }
    let is_text = |each: Node| {
        let kind = each.kind();
        each.is_named()
            && (kind.contains("string") || kind.contains("heredoc") || TEXT_KINDS.has(kind))
    };
    let is_interpolated =
        builder.text[..offset].ends_with("${") || builder.text[..offset].ends_with("#{");
    if !is_identifier(node) && !is_interpolated && nearest().take(2).any(is_text) {
        OccurrenceContext::String
    } else {
        OccurrenceContext::Code
    }
}

/// Whether a word of a string stands in the `{{ … }}` of a template, as in Go's `{{.Title}}`.
fn is_in_template(text: &str, string: Node, offset: usize) -> bool {
    let from = text
        .floor_char_boundary(offset.saturating_sub(MAX_HEAD_BYTES))
        .max(string.start_byte());
    let opened = text[from..offset].rsplit_once("{{");
    opened.is_some_and(|(_, inside)| !inside.contains(['}', '\n']))
}

/// A quote that was left open turns code into a string, so a string inside a syntax error counts as code.
fn word_in_string<'a>(
    builder: &mut Builder<'a>,
    naming: &Naming,
    node: Node<'a>,
    offset: usize,
) -> InString {
    builder.around.push(node);
    let meaning = if builder.ancestors().take(3).any(|each| each.is_error())
        || is_in_template(builder.text, node, offset)
    {
        InString::AnyName
    } else {
        (naming.word_in_string)(builder, offset)
    };
    builder.around.pop();
    meaning
}

fn occurrence(name: String, kind: UseKind, refers_to: Vec<Expr>) -> Occurrence {
    Occurrence {
        name,
        line: 0,
        scope: ScopeId::FILE,
        kind,
        declares: None,
        refers_to,
        arguments: None,
        handed_to: None,
        base_of: None,
        is_near_error: false,
        follows_override: false,
    }
}

/// A name of which the language has said what it declares or refers to.
fn noted(builder: &mut Builder, name: String, offset: usize) -> Occurrence {
    let mut found = occurrence(name, UseKind::Other, Vec::new());
    found.declares = builder.declarations.get(&offset).copied();
    if let Some(reference) = builder.references.remove(&offset) {
        found.kind = reference.kind;
        found.refers_to = reference.refers_to;
        found.arguments = reference.arguments;
    }
    found
}

fn in_code(
    builder: &Builder,
    naming: &Naming,
    node: Node,
    name: String,
    offset: usize,
) -> Occurrence {
    let mut found = occurrence(name, UseKind::Other, vec![Expr::Unknown]);
    let is_keyword = !node.is_named() && builder.text_of(node) == found.name;
    if is_keyword && naming.resolves {
        found.refers_to = vec![Expr::Local];
        return found;
    }
    // The outermost expression knows best what kind of name it is, and whether it is called.
    for each in [node]
        .into_iter()
        .chain(builder.ancestors().take(EXPR_LEVELS))
    {
        let expr = builder.expr(each);
        if let Some(part) = expr.part_ending_at(offset) {
            let is_type = part
                .expr
                .last_word()
                .is_some_and(|word| word.namespaces == Namespaces::TYPE);
            if part.is_called {
                found.kind = UseKind::Call;
                found.arguments = part.arguments;
            } else if is_type || node.kind() == "type_identifier" {
                found.kind = UseKind::Type;
            }
            found.refers_to = vec![part.expr.clone()];
        } else if matches!(expr, Expr::Local) && each.end_byte() == node.end_byte() {
            found.refers_to = vec![Expr::Local];
        }
    }
    if found.kind == UseKind::Other
        && builder
            .ancestors()
            .take(4)
            .any(|each| each.kind() == "type")
    {
        found.kind = UseKind::Type;
    }
    found
}

/// A name in a string, which the expression around the string may explain, as `pool["close"]` does.
fn in_string(
    builder: &Builder,
    naming: &Naming,
    node: Node,
    meaning: InString,
    name: String,
    offset: usize,
) -> Occurrence {
    if !naming.resolves {
        return occurrence(name, UseKind::Other, vec![Expr::Unknown]);
    }
    let mut found = in_code(builder, naming, node, name, offset);
    let is_bare = meaning == InString::Name && !builder.text[..offset].ends_with(['.', ':']);
    if is_bare && matches!(found.refers_to[..], [Expr::Unknown]) {
        found.refers_to = vec![Expr::Name(Word {
            text: found.name.clone(),
            offset,
            namespaces: Namespaces::ALL,
        })];
    }
    found
}

/// The types that declare a base, by the offset of the base's name.
fn bases_by_offset(names: &Names, naming: &Naming) -> FxHashMap<usize, ScopeId> {
    let mut found = FxHashMap::default();
    for id in names.scope_ids() {
        let declares_bases = match names[id].kind {
            ScopeKind::Object => false,
            // `A & B` is no type of its own.
            ScopeKind::Interface => !names[id].name.is_empty(),
            // A Go struct holds what it embeds, and implements by its methods alone.
            _ => naming.conformance != Conformance::Structural,
        };
        if !declares_bases {
            continue;
        }
        for base in &names[id].bases {
            if let Some(word) = base.head().last_word() {
                found.insert(word.offset, id);
            }
        }
    }
    found
}

/// The bytes in which scopes cannot be trusted: the outermost function around each error, or else its lines.
/// They are in order, and do not overlap.
fn damaged_ranges(names: &Names, text: &str, errors: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut ranges = Vec::<Range<usize>>::new();
    for error in errors {
        if ranges
            .last()
            .is_some_and(|last| last.start <= error.start && error.end <= last.end)
        {
            continue;
        }
        // A missing token has no width, and stands at the very end of what it should close.
        let inside = if error.is_empty() {
            error.start.saturating_sub(1)
        } else {
            error.start
        };
        let functions = names
            .scopes_at(inside)
            .filter(|id| names[*id].kind == ScopeKind::Function);
        let mut range = match functions.last() {
            Some(function) => names[function].range.start..names[function].range.end.max(error.end),
            None => {
                let start = text[..error.start].rfind('\n').unwrap_or(0);
                start
                    ..text[error.end..]
                        .find('\n')
                        .map_or(text.len(), |end| error.end + end)
            }
        };
        while let Some(last) = ranges.pop_if(|last| range.start <= last.end) {
            range = last.start.min(range.start)..last.end.max(range.end);
        }
        ranges.push(range);
    }
    ranges
}
