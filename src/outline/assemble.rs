//! Turns what a reader found into definitions, with lines, nesting and signatures.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::definition::Definition;
use super::found::{Found, Listed};
use super::label;
use super::lex::Syntax;
use super::limits::MAX_DEPTH;
use super::lines::LineCounter;

/// A function directly inside one of these is a method.
const TYPES: [&str; 11] = [
    "class",
    "enum",
    "extension",
    "given",
    "impl",
    "interface",
    "object",
    "protocol",
    "record",
    "struct",
    "trait",
];

/// `found` may be in any order. The definitions are in source order, each after the one that holds it.
pub(super) fn assemble(text: &str, syntax: Syntax, mut found: Vec<Found>) -> Vec<Definition> {
    found.retain(|each| !text[each.name.clone()].trim().is_empty());
    for each in &mut found {
        let trimmed_end = each.span.start + text[each.span.clone()].trim_end().len();
        each.span.end = trimmed_end.max(each.name.end);
    }
    found.sort_by_key(|each| (each.span.start, Reverse(each.span.end)));
    drop_unlisted(text, &mut found);

    let mut lines = LineCounter::new(text);
    let mut definitions: Vec<Definition> = Vec::with_capacity(found.len());
    // For each depth, where the last sibling ended or else the parent began: no doc comment reaches above that.
    let mut floors = vec![0];
    let mut latest_start = 0;
    for (each, parent) in found.iter().zip(parents(&found)) {
        let outer = parent.map(|index| &definitions[index]);
        let is_method =
            each.kind == "function" && outer.is_some_and(|outer| TYPES.contains(&outer.kind));
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        let floor = floors[depth].min(each.span.start);
        let start = doc_comment_start(text, syntax, floor, each.span.start).max(latest_start);
        let name = label::name(text, syntax, each);
        definitions.push(Definition {
            kind: if is_method { "method" } else { each.kind },
            start_line: lines.at(start),
            line: lines.at(each.name.start),
            end_line: lines.peek(each.span.end - 1),
            parent,
            depth,
            signature: label::signature(text, syntax, each, &name),
            owner: each
                .owner
                .clone()
                .and_then(|owner| label::owner(&text[owner], syntax)),
            name,
        });
        latest_start = start;
        floors.truncate(depth);
        floors.extend([each.span.end, each.span.start]);
    }
    definitions
}

/// The index of the innermost span around each one. Equal spans are siblings.
fn parents(found: &[Found]) -> Vec<Option<usize>> {
    let mut parents = Vec::with_capacity(found.len());
    // The spans around the present one, the outermost first.
    let mut open: Vec<usize> = Vec::new();
    for (index, each) in found.iter().enumerate() {
        while let Some(&outer) = open.last()
            && (found[outer].span.end < each.span.end || found[outer].span == each.span)
        {
            open.pop();
        }
        parents.push(open.last().copied());
        open.push(index);
    }
    parents
}

/// What makes a prototype and a definition the same thing.
#[derive(PartialEq, Eq, Hash)]
struct DefinitionKey<'a> {
    parent: Option<usize>,
    name: &'a str,
    /// In C, `struct stat` and the function `stat` are different things.
    is_callable: bool,
}

/// Removes what is nested too deeply, and what its [`Listed`] rules out.
fn drop_unlisted(text: &str, found: &mut Vec<Found>) {
    let parents = parents(found);
    let identity = |index: usize| DefinitionKey {
        parent: parents[index],
        name: &text[found[index].name.clone()],
        is_callable: matches!(found[index].kind, "function" | "method" | "constructor"),
    };
    let mut defined = HashSet::new();
    if found
        .iter()
        .any(|each| each.listed == Listed::UnlessDefined)
    {
        for (index, each) in found.iter().enumerate() {
            if each.listed == Listed::Always && each.kind != "macro" {
                defined.insert(identity(index));
            }
        }
    }
    let mut depths = vec![0; found.len()];
    for (index, parent) in parents.iter().enumerate() {
        depths[index] = parent.map_or(0, |parent| depths[parent] + 1);
    }
    // Backwards, so that whether a span holds anything that is kept is known by the time that it is reached.
    let mut holds_kept = vec![false; found.len()];
    let mut kept = vec![false; found.len()];
    for (index, each) in found.iter().enumerate().rev() {
        let is_wanted = match each.listed {
            Listed::Always => true,
            Listed::UnlessDefined => !defined.contains(&identity(index)),
            Listed::IfHolder => holds_kept[index],
        };
        kept[index] = is_wanted && depths[index] < MAX_DEPTH;
        if kept[index]
            && let Some(parent) = parents[index]
        {
            holds_kept[parent] = true;
        }
    }
    let mut kept = kept.into_iter();
    found.retain(|_| kept.next() == Some(true));
}

/// Where the comments directly above `start` begin, not looking above `floor`.
fn doc_comment_start(text: &str, syntax: Syntax, floor: usize, start: usize) -> usize {
    if syntax.has_docstrings() || syntax == Syntax::Markup {
        return start;
    }
    // A comment on the floor's own line belongs to what ends there.
    let floor = match text[floor..start].find('\n') {
        _ if floor == 0 => 0,
        Some(line_end) => floor + line_end + 1,
        None => start,
    };
    let Some(above) = text[floor..start]
        .trim_end_matches([' ', '\t'])
        .strip_suffix('\n')
    else {
        return start;
    };
    let mut top = start;
    let mut line_start = floor + above.len() + 1;
    // The lines are read upwards, so a block comment is entered at its `*/`.
    let mut in_block = false;
    for whole in above.rsplit('\n') {
        line_start -= whole.len() + 1;
        let line = whole.trim();
        let ends_block = syntax.has_block_comments() && line.ends_with("*/");
        let is_about_file =
            line.starts_with("#!") || (syntax == Syntax::Rust && line.starts_with("//!"));
        if is_about_file || (in_block && ends_block) {
            break;
        }
        let is_line_comment = syntax
            .line_comment()
            .is_some_and(|mark| line.starts_with(mark));
        if is_line_comment && !in_block {
            top = line_start;
        } else if (in_block || ends_block) && line.starts_with("/*") {
            top = line_start;
            in_block = false;
        } else if in_block || (ends_block && !line.contains("/*")) {
            in_block = true;
        } else {
            break;
        }
    }
    top
}
