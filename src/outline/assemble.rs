//! Turns what a reader found into definitions, with lines, nesting and signatures.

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

pub(super) fn assemble(text: &str, syntax: Syntax, mut found: Vec<Found>) -> Vec<Definition> {
    found.retain(|each| !text[each.name.clone()].trim().is_empty());
    for each in &mut found {
        each.span.end =
            (each.span.start + text[each.span.clone()].trim_end().len()).max(each.name.end);
    }
    found.sort_by_key(|each| (each.span.start, usize::MAX - each.span.end));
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
        let definition = Definition {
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
        };
        definitions.push(definition);
        latest_start = start;
        floors.truncate(depth);
        floors.extend([each.span.end, each.span.start]);
    }
    definitions
}

/// The index of the innermost span around each one. Equal spans are siblings.
fn parents(found: &[Found]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent_of = |(index, each): (usize, &Found)| {
        while open
            .pop_if(|outer| {
                found[*outer].span.end < each.span.end || found[*outer].span == each.span
            })
            .is_some()
        {}
        let parent = open.last().copied();
        open.push(index);
        parent
    };
    found.iter().enumerate().map(parent_of).collect()
}

fn drop_unlisted(text: &str, found: &mut Vec<Found>) {
    let parents = parents(found);
    let key = |index: usize| (parents[index], &text[found[index].name.clone()]);
    let mut defined = HashSet::new();
    if found
        .iter()
        .any(|each| each.listed == Listed::UnlessDefined)
    {
        let has_body =
            |index: &usize| found[*index].listed == Listed::Always && found[*index].kind != "macro";
        defined.extend(
            (0..found.len())
                .filter(has_body)
                .map(|index| (key(index), is_callable(&found[index]))),
        );
    }
    let mut depths = vec![0; found.len()];
    for (index, parent) in parents.iter().enumerate() {
        depths[index] = parent.map_or(0, |parent| depths[parent] + 1);
    }
    let mut kept = vec![false; found.len()];
    for (index, each) in found.iter().enumerate().rev() {
        let is_wanted = match each.listed {
            Listed::Always => true,
            Listed::UnlessDefined => !defined.contains(&(key(index), is_callable(each))),
            Listed::IfHolder => kept[index],
        };
        kept[index] = is_wanted && depths[index] < MAX_DEPTH;
        if let Some(parent) = parents[index].filter(|_| kept[index]) {
            kept[parent] = true;
        }
    }
    let mut kept = kept.into_iter();
    found.retain(|_| kept.next() == Some(true));
}

fn is_callable(found: &Found) -> bool {
    matches!(found.kind, "function" | "method" | "constructor")
}

/// Where the comments directly above `start` begin, not looking above `floor`.
fn doc_comment_start(text: &str, syntax: Syntax, floor: usize, start: usize) -> usize {
    // A docstring lies inside the body.
    if matches!(syntax, Syntax::Python | Syntax::Markup) {
        return start;
    }
    // What stands on the line of the floor is not ours.
    let floor = if floor == 0 {
        0
    } else {
        text[floor..start]
            .find('\n')
            .map_or(start, |end| floor + end + 1)
    };
    let above = text[floor..start].trim_end_matches([' ', '\t']);
    let Some(above) = above.strip_suffix('\n') else {
        return start;
    };
    let (mut top, mut line_start) = (start, floor + above.len() + 1);
    let mut in_block = false;
    for whole in above.rsplit('\n') {
        line_start -= whole.len() + 1;
        let line = whole.trim();
        let closes = syntax.has_block_comments() && line.ends_with("*/");
        if line.starts_with("//!") && syntax == Syntax::Rust
            || line.starts_with("#!")
            || (in_block && closes)
        {
            break;
        }
        if !in_block
            && syntax
                .line_comment()
                .is_some_and(|mark| line.starts_with(mark))
        {
            top = line_start;
        } else if (in_block || closes) && line.starts_with("/*") {
            (top, in_block) = (line_start, false);
        } else if in_block || (closes && !line.contains("/*")) {
            in_block = true;
        } else {
            break;
        }
    }
    top
}
