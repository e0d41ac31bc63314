//! Divides a file into what can be a result, and notes where the terms of a query stand in each.

use std::collections::{BTreeMap, VecDeque};

use super::mentions::TracedLine;
use super::query::{Query, TermHit};
use super::terms::{PairSet, TermCounts, TermSet, Worth};
use crate::outline::Outline;
use crate::read::definitions::last_word;
use crate::source::role::is_in_test_module;

/// Outside any definition, so many lines make one result.
const RUN_LINES: usize = 20;
/// Terms within so many lines belong together.
const WINDOW_LINES: usize = 8;
const COMMENT_STARTS: [&str; 5] = ["#", "*", "//", "/*", "--"];
const DOCSTRING_MARK: &str = "\"\"\"";
const TYPE_KINDS: [&str; 10] = [
    "class",
    "enum",
    "interface",
    "module",
    "object",
    "protocol",
    "record",
    "struct",
    "trait",
    "type",
];

/// A definition without those inside it, or a run of lines.
#[derive(Default)]
pub(super) struct Passage {
    /// `None` for a run of lines.
    pub name: Option<PassageName>,
    /// Whether it is a run of lines in a file that does have definitions.
    pub is_between_definitions: bool,
    /// Whether it is in a module of tests, as Rust keeps them in the source.
    pub is_in_tests: bool,
    pub start_line: usize,
    pub end_line: usize,
    /// Its lines less those of the definitions inside it.
    pub own_lines: usize,
    pub matching_lines: usize,
    pub counts: TermCounts,
    /// The same without the lines that are comments or docstrings.
    pub counts_in_code: TermCounts,
    pub phrases: PairSet,
    /// The highest worth of the terms in [`WINDOW_LINES`] lines in a row.
    pub best_window: f64,
    /// The numbers and terms of the latest matching lines, for `best_window`.
    window: VecDeque<(usize, TermSet)>,
    /// The weight of the innermost frame of a trace that it holds.
    pub frame: f64,
    pub best: BestLine,
}

pub(super) struct PassageName {
    pub own: String,
    pub qualified: String,
    pub line: usize,
    /// Whether the whole query is this definition's name.
    pub is_the_query: bool,
    /// Whether it is the last part of such a name, as `acquire` is of `Pool.acquire`.
    pub ends_the_query: bool,
    pub is_callable: bool,
    pub is_type: bool,
    /// Whether it is the name of something that is defined elsewhere, as in `impl Point`.
    pub is_borrowed: bool,
}

impl PassageName {
    /// `Router` of the module `Web.Router`.
    pub fn last_part(&self) -> &str {
        self.own.rsplit(['.', ':']).next().unwrap_or_default()
    }
}

/// The line that a trace names, or else the one whose terms are worth most, or else the declaration.
#[derive(Default)]
pub(super) struct BestLine {
    pub number: usize,
    pub text: String,
    pub terms: TermSet,
}

pub(super) struct PassageSplitter<'a> {
    pub query: &'a Query,
    pub worth: &'a Worth,
    pub traced: &'a [TracedLine],
}

impl PassageSplitter<'_> {
    /// Every definition, and the runs of other lines that have a term.
    pub fn split(&self, text: &str, outline: &Outline) -> Vec<Passage> {
        let mut passages = self.definitions(outline);
        let mut runs = BTreeMap::<usize, Passage>::new();
        let mut line_end = 0;
        let mut total_lines = 0;
        let mut is_in_docstring = false;
        let mut hits = self.query.hits(text.as_bytes()).peekable();
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            line_end += line.len();
            total_lines = number;
            let docstring_marks = line.matches(DOCSTRING_MARK).count();
            let is_comment = is_in_docstring
                || docstring_marks > 0
                || COMMENT_STARTS
                    .iter()
                    .any(|start| line.trim_start().starts_with(start));
            is_in_docstring ^= docstring_marks % 2 == 1;
            let in_line: Vec<_> =
                std::iter::from_fn(|| hits.next_if(|hit| hit.offset < line_end)).collect();
            let frames = self.traced.iter().filter(|traced| traced.line == number);
            let frame = frames.map(|traced| traced.weight).fold(0.0, f64::max);
            if in_line.is_empty() && frame == 0.0 {
                continue;
            }
            let holder = outline.sole_enclosing(number);
            let passage = match holder.and_then(|each| outline.definitions().element_offset(each)) {
                Some(index) => &mut passages[index],
                None => runs.entry((number - 1) / RUN_LINES).or_default(),
            };
            let terms = self.count(passage, &in_line, is_comment);
            self.slide_window(passage, number, terms);
            if (frame, self.worth.of(terms)) > (passage.frame, self.worth.of(passage.best.terms)) {
                passage.frame = frame;
                passage.best = BestLine {
                    number,
                    text: line.trim().to_owned(),
                    terms,
                };
            }
        }
        let is_between_definitions = !passages.is_empty();
        for (run, passage) in runs {
            passages.push(Passage {
                is_between_definitions,
                start_line: run * RUN_LINES + 1,
                end_line: total_lines.min((run + 1) * RUN_LINES),
                own_lines: RUN_LINES,
                ..passage
            });
        }
        passages
    }

    /// Adds the `hits` of one line to the passage, and returns their terms.
    fn count(&self, passage: &mut Passage, hits: &[TermHit], is_comment: bool) -> TermSet {
        let mut phrases = self.query.phrase_finder();
        for hit in hits {
            passage.counts.add(hit.term);
            if !is_comment {
                passage.counts_in_code.add(hit.term);
            }
            phrases.add(*hit);
        }
        passage.phrases = passage.phrases.union(phrases.found);
        passage.matching_lines += 1;
        hits.iter().map(|hit| hit.term).collect()
    }

    fn slide_window(&self, passage: &mut Passage, number: usize, terms: TermSet) {
        passage
            .window
            .retain(|(earlier, _)| earlier + WINDOW_LINES > number);
        passage.window.push_back((number, terms));
        let in_window = passage
            .window
            .iter()
            .map(|(_, terms)| *terms)
            .fold(terms, TermSet::union);
        passage.best_window = passage.best_window.max(self.worth.of(in_window));
    }

    fn definitions(&self, outline: &Outline) -> Vec<Passage> {
        let mut named_by_query = Vec::new();
        let mut end_of_query = None;
        if let Some(name) = &self.query.name
            && outline.is_of_code()
        {
            end_of_query = Some(last_word(name));
            named_by_query = outline.find(name);
            named_by_query.retain(|each| !each.borrows_its_name());
        }
        let mut passages: Vec<Passage> = Vec::new();
        for each in outline.definitions() {
            if let Some(parent) = each.parent {
                let outer = &mut passages[parent];
                outer.own_lines = outer.own_lines.saturating_sub(each.line_count()).max(1);
            }
            passages.push(Passage {
                is_in_tests: is_in_test_module(outline, each),
                name: Some(PassageName {
                    own: each.name.clone(),
                    qualified: outline.qualified_name(each),
                    line: each.line,
                    is_the_query: named_by_query
                        .iter()
                        .any(|named| std::ptr::eq(*named, each)),
                    ends_the_query: end_of_query == Some(&each.name) && !each.borrows_its_name(),
                    is_callable: each.is_callable(),
                    is_type: TYPE_KINDS.contains(&each.kind),
                    is_borrowed: each.borrows_its_name(),
                }),
                start_line: each.start_line,
                end_line: each.end_line,
                own_lines: each.line_count(),
                best: BestLine {
                    number: each.line,
                    text: each.signature.clone(),
                    terms: TermSet::default(),
                },
                ..Passage::default()
            });
        }
        passages
    }
}
