//! Runs a language's query on the skeleton of a text, and gets past what its grammar cannot parse.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use super::keep::Keep;
use super::parser::BoundedParser;
use super::query::OutlineQuery;
use super::skeleton::Skeleton;
use super::walk;
use crate::outline::found::{Found, NOT_UNDERSTOOD};
use crate::outline::language::Language;
use crate::outline::languages;
use crate::outline::lex::Repair;
use crate::outline::limits::{MAX_BYTES, Skipped};
use crate::outline::lines::lines;
use crate::outline::mask::overwritten;

/// A larger text is parsed once, whatever its errors.
const MAX_RETRY_BYTES: usize = 2 << 20;
/// Past these, the search for what caused an error stops.
const MAX_CULPRITS: usize = 50;
const MAX_HEAD_BYTES: usize = 2000;

/// The compiled query of each language, in the order of `languages::ALL`.
static QUERIES: LazyLock<Vec<OnceLock<OutlineQuery>>> =
    LazyLock::new(|| languages::ALL.iter().map(|_| OnceLock::new()).collect());

struct ParsedPart {
    found: Vec<Found>,
    /// Where the first top-level node with an error starts, in the skeleton.
    first_error: Option<usize>,
}

/// The heads and the closing braces of the blocks around a member, without which it would not parse.
#[derive(Clone, Copy, Default)]
struct EnclosingBlocks<'a> {
    before: &'a str,
    after: &'a str,
}

struct QueryRunner<'a> {
    parser: BoundedParser,
    query: &'a OutlineQuery,
}

/// What the query of `sources` finds in `text`. `keep` says how to cut the text to its skeleton first.
pub(in crate::outline) fn read(
    language: Language,
    sources: &[&'static str],
    keep: Option<&Keep>,
    text: &str,
) -> Result<Vec<Found>, Skipped> {
    let entry = language.entry();
    let Some(grammar) = entry.grammar.map(|load| load()) else {
        return Ok(Vec::new());
    };
    let query = QUERIES[language.0].get_or_init(|| OutlineQuery::new(&grammar, sources));
    let mut reader = QueryRunner {
        parser: BoundedParser::new(&grammar, entry.can_take),
        query,
    };
    let Some(keep) = keep else {
        return reader.recovering(&Skeleton::whole(text));
    };
    let skeleton = Skeleton::new(text, entry.syntax, keep, Repair::No);
    if !skeleton.is_damaged {
        return reader.recovering(&skeleton);
    }
    // Either the file is broken, or it misled the lexer. The grammar knows which.
    if text.len() <= MAX_RETRY_BYTES
        && let Some(tree) = reader.parser.parse_if_clean(text)
    {
        return Ok(walk::definitions(query, &tree, &Skeleton::whole(text), 0));
    }
    let repaired = Skeleton::new(text, entry.syntax, keep, Repair::ByIndentation);
    reader.recovering(&repaired)
}

/// The syntax tree of all of `text`, bodies and errors included, or `None` if the language has no grammar.
pub(crate) fn syntax_tree(
    language: Language,
    text: &str,
) -> Result<Option<tree_sitter::Tree>, Skipped> {
    if text.len() > MAX_BYTES {
        return Err(Skipped::TooLarge);
    }
    let entry = language.entry();
    match entry.grammar {
        Some(load) if !entry.is_embedded => BoundedParser::new(&load(), entry.can_take)
            .parse(text)
            .map(Some),
        _ => Ok(None),
    }
}

impl QueryRunner<'_> {
    /// Parses one range of the skeleton by itself, and runs the query on it.
    fn part(
        &mut self,
        skeleton: &Skeleton<'_>,
        range: Range<usize>,
    ) -> Result<ParsedPart, Skipped> {
        let tree = self.parser.parse(&skeleton.text[range.clone()])?;
        let root = tree.root_node();
        let first_error = root.has_error().then(|| {
            let broken = root
                .children(&mut root.walk())
                .find(|child| child.has_error() && !root.is_error());
            range.start + broken.map_or(0, |child| child.start_byte())
        });
        Ok(ParsedPart {
            found: walk::definitions(self.query, &tree, skeleton, range.start),
            first_error,
        })
    }

    /// The richest reading of the text, with a mark where some of it was not understood.
    fn recovering(&mut self, skeleton: &Skeleton<'_>) -> Result<Vec<Found>, Skipped> {
        let whole = self.part(skeleton, 0..skeleton.text.len())?;
        let Some(from) = whole.first_error else {
            return Ok(whole.found);
        };
        let mut found = self.block_by_block(skeleton, whole.found, from);
        let mut doubt = from;
        // A culprit is a smallest part that does not parse. Without them, the rest may parse as a whole.
        let mut culprits = Vec::new();
        if skeleton.text.len() <= MAX_RETRY_BYTES {
            for block in blocks(&skeleton.text, from) {
                self.culprits(
                    &skeleton.text,
                    EnclosingBlocks::default(),
                    block,
                    &mut culprits,
                );
            }
        }
        if let Some(first) = culprits.first()
            && let Some(tree) =
                self.parser
                    .parse_if_clean(&overwritten(&skeleton.text, &culprits, '\n'))
        {
            doubt = first.start;
            let without = walk::definitions(self.query, &tree, skeleton, 0);
            // What the culprits themselves gave is kept.
            let spans: Vec<_> = culprits
                .iter()
                .map(|range| {
                    skeleton.start_in_source(range.start)..skeleton.end_in_source(range.end)
                })
                .collect();
            let is_inside = |each: &Found| spans.iter().any(|span| span.contains(&each.span.start));
            if without.len() > found.iter().filter(|each| !is_inside(each)).count() {
                found.retain(is_inside);
                found.extend(without);
            }
        }
        let start = skeleton.start_in_source(doubt);
        found.push(Found {
            kind: NOT_UNDERSTOOD,
            span: start..start,
            ..Found::default()
        });
        Ok(found)
    }

    /// Narrows an error in `block` to the members that do not parse by themselves, and adds those to `found`.
    fn culprits(
        &mut self,
        text: &str,
        around: EnclosingBlocks<'_>,
        block: Range<usize>,
        found: &mut Vec<Range<usize>>,
    ) {
        let mut parses = |inner: &str| {
            self.parser
                .parse_if_clean(&[around.before, inner, around.after].concat())
                .is_some()
        };
        if found.len() > MAX_CULPRITS || parses(&text[block.clone()]) {
            return;
        }
        let members = members(text, &block);
        let (Some(first), Some(last)) = (members.first(), members.last()) else {
            return found.push(block);
        };
        let head = &text[block.start..first.start];
        let tail = &text[last.end..block.end];
        // If the block does not parse even when it is empty, the fault is its own.
        if around.before.len() >= MAX_HEAD_BYTES || !parses(&[head, tail].concat()) {
            return found.push(block);
        }
        let inner = EnclosingBlocks {
            before: &[around.before, head].concat(),
            after: &[tail, around.after].concat(),
        };
        for member in members {
            self.culprits(text, inner, member, found);
        }
    }

    /// An error can swallow all that follows it. So the rest is also parsed block by block, and the richer result wins.
    fn block_by_block(
        &mut self,
        skeleton: &Skeleton<'_>,
        mut found: Vec<Found>,
        from: usize,
    ) -> Vec<Found> {
        let blocks = blocks(&skeleton.text, from);
        if blocks.len() < 2 || skeleton.text.len() > MAX_RETRY_BYTES {
            return found;
        }
        let mut again = Vec::new();
        for block in blocks {
            let Ok(reading) = self.part(skeleton, block) else {
                return found;
            };
            again.extend(reading.found);
        }
        let sound = found.partition_point(|each| each.name.start < skeleton.start_in_source(from));
        if again.len() >= found.len() - sound {
            found.truncate(sound);
            found.extend(again);
        }
        found
    }
}

/// The text from `from` on, cut before each unindented line that follows a gap or the end of a statement.
fn blocks(text: &str, from: usize) -> Vec<Range<usize>> {
    let mut starts = vec![from];
    let mut is_between = false;
    for (start, line) in lines(&text[from..]) {
        let word = line
            .split(|each: char| !each.is_alphanumeric())
            .next()
            .unwrap_or_default();
        let closes =
            matches!(word, "end" | "fi" | "done" | "esac") || line.starts_with(['}', ')', ']']);
        let continues = matches!(
            word,
            "else" | "elif" | "rescue" | "ensure" | "where" | "private"
        );
        let is_indented = line.starts_with([' ', '\t']);
        let line = line.trim_end();
        if is_between
            && !line.is_empty()
            && !is_indented
            && !closes
            && !continues
            && !line.starts_with('{')
        {
            starts.push(from + start);
        }
        let ends = line.ends_with([';', '}']) || (closes && !line.ends_with(['{', '(', '[', ',']));
        is_between = line.is_empty() || (ends && !is_indented);
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The statements that stand one level inside `block`, by their indentation.
fn members(text: &str, block: &Range<usize>) -> Vec<Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let filled = lines(&text[block.clone()]).filter(|(_, line)| !line.trim().is_empty());
    let outer = filled.clone().next().map_or(0, |(_, line)| indent(line));
    let inside = filled
        .skip_while(|(_, line)| !line.trim_end().ends_with('{'))
        .skip(1)
        .take_while(|(_, line)| indent(line) > outer);
    let mut members: Vec<Range<usize>> = Vec::new();
    let mut member_indent = None;
    // Whether the line before was an annotation, which belongs to this one.
    let mut goes_on = false;
    for (start, line) in inside {
        let bare = line.trim();
        let range = block.start + start..block.start + start + line.len();
        let is_deeper = indent(line) > *member_indent.get_or_insert(indent(line));
        match members.last_mut() {
            Some(member) if goes_on || is_deeper || bare.starts_with(['}', ')', ']', '{']) => {
                member.end = range.end
            }
            Some(member) => {
                member.end = range.start;
                members.push(range);
            }
            None => members.push(range),
        }
        goes_on = bare.starts_with(['@', '#', '[']) && !bare.ends_with([';', '}']);
    }
    members
}
