//! Runs a language's query on the skeleton of a text, and gets past what its grammar cannot parse.

use std::ops::Range;
use std::sync::OnceLock;

use super::keep::Keep;
use super::parser::BoundedParser;
use super::query::Query;
use super::skeleton::Skeleton;
use super::walk;
use crate::outline::found::Found;
use crate::outline::language::Language;
use crate::outline::lex::Repair;
use crate::outline::limits::{MAX_BYTES, Skipped};
use crate::outline::lines::lines;
use crate::outline::table::TABLE;

/// A larger text is parsed once, whatever its errors.
const MAX_RETRY_BYTES: usize = 2 << 20;

static QUERIES: [OnceLock<Query>; TABLE.len()] = [const { OnceLock::new() }; TABLE.len()];

struct ParsedPart {
    found: Vec<Found>,
    /// Where the first top-level node with an error starts, in the skeleton.
    first_error: Option<usize>,
}

struct QueryRunner<'a> {
    parser: BoundedParser,
    query: &'a Query,
}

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
    let query = QUERIES[language.0].get_or_init(|| Query::new(&grammar, sources));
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
    entry
        .grammar
        .map(|load| BoundedParser::new(&load(), entry.can_take).parse(text))
        .transpose()
}

impl QueryRunner<'_> {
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

    /// An error can swallow all that follows it. So the rest is also parsed block by block, and the richer result wins.
    fn recovering(&mut self, skeleton: &Skeleton<'_>) -> Result<Vec<Found>, Skipped> {
        let ParsedPart {
            mut found,
            first_error,
        } = self.part(skeleton, 0..skeleton.text.len())?;
        let Some(from) = first_error.filter(|_| skeleton.text.len() <= MAX_RETRY_BYTES) else {
            return Ok(found);
        };
        let blocks = blocks(&skeleton.text, from);
        if blocks.len() < 2 {
            return Ok(found);
        }
        let mut again = Vec::new();
        for block in blocks {
            let Ok(reading) = self.part(skeleton, block) else {
                return Ok(found);
            };
            again.extend(reading.found);
        }
        let sound = found.partition_point(|each| each.name.start < skeleton.start_in_source(from));
        if again.len() >= found.len() - sound {
            found.truncate(sound);
            found.extend(again);
        }
        Ok(found)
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
