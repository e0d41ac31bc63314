//! Divides a file into what can be a result, and notes where the terms of a query stand in each.

use std::collections::BTreeMap;

use super::worth::{Counts, Worth};
use crate::base::path::RelPath;
use crate::outline::Outline;
use crate::read::query::{MAX_TERMS, Query};
use crate::source::role::is_test_name;

/// Outside any definition, so many lines make one result.
const RUN_LINES: usize = 20;
const COMMENT_STARTS: [&str; 4] = ["#", "*", "//", "/*"];
/// Words with at most so many bytes between them, as an ending or ", ", follow each other.
const PHRASE_GAP: usize = 3;

/// A definition without those inside it, or a run of lines.
#[derive(Default)]
pub(super) struct Passage {
    pub names: Option<Names>,
    pub is_between_definitions: bool,
    /// Whether it is in a module of tests, as Rust keeps them in the source.
    pub is_in_tests: bool,
    pub start_line: usize,
    pub end_line: usize,
    pub own_lines: usize,
    pub matching_lines: usize,
    pub counts: Counts,
    pub counts_in_code: Counts,
    /// The terms that follow the one before them in the query, as bits.
    pub phrases: u32,
    /// The weight of the innermost frame of a trace that it holds.
    pub frame: f64,
    pub best: BestLine,
}

pub(super) struct Names {
    pub own: String,
    pub qualified: String,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct BestLine {
    pub number: usize,
    pub text: String,
    pub terms: u32,
}

pub(super) struct Passages<'a> {
    query: &'a Query,
    worth: &'a Worth,
    /// Lines of this file that a trace names, with their weights.
    frames: Vec<(usize, f64)>,
}

impl<'a> Passages<'a> {
    pub fn new(query: &'a Query, worth: &'a Worth, path: &RelPath) -> Self {
        Self {
            query,
            worth,
            frames: query.frames_in(path).collect(),
        }
    }

    /// Every definition, and the runs of other lines that have a term.
    pub fn split(&self, text: &str, outline: &Outline) -> Vec<Passage> {
        let mut definitions = definitions(outline);
        let mut runs = BTreeMap::<usize, Passage>::new();
        let (mut end, mut total_lines) = (0, 0);
        let mut hits = self.query.hits(text.as_bytes()).peekable();
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            (end, total_lines) = (end + line.len(), number);
            let in_line: Vec<_> =
                std::iter::from_fn(|| hits.next_if(|(_, at)| *at < end)).collect();
            let frames = self.frames.iter().filter(|(line, _)| *line == number);
            let frame = frames.map(|(_, weight)| *weight).fold(0.0, f64::max);
            if in_line.is_empty() && frame == 0.0 {
                continue;
            }
            let holder = outline.sole_enclosing(number);
            let passage = match holder.and_then(|each| outline.definitions().element_offset(each)) {
                Some(index) => &mut definitions[index],
                None => runs.entry((number - 1) / RUN_LINES).or_default(),
            };
            self.note(passage, number, line.trim(), &in_line, frame);
        }
        let is_between_definitions = !definitions.is_empty();
        let runs = runs.into_iter().map(|(run, passage)| Passage {
            is_between_definitions,
            start_line: run * RUN_LINES + 1,
            end_line: total_lines.min((run + 1) * RUN_LINES),
            own_lines: RUN_LINES,
            ..passage
        });
        definitions.into_iter().chain(runs).collect()
    }

    fn note(
        &self,
        passage: &mut Passage,
        number: usize,
        line: &str,
        hits: &[(usize, usize)],
        frame: f64,
    ) {
        let is_code = !COMMENT_STARTS.iter().any(|start| line.starts_with(start));
        let (mut terms, mut starts) = (0, [None; MAX_TERMS]);
        for &(term, at) in hits {
            terms |= 1 << term;
            passage.counts[term] = passage.counts[term].saturating_add(1);
            passage.counts_in_code[term] =
                passage.counts_in_code[term].saturating_add(is_code.into());
            let follows = term.checked_sub(1).is_some_and(|before| {
                let reach = self.query.terms[before].word.len() + PHRASE_GAP;
                starts[before].is_some_and(|start| (start + 1..=start + reach).contains(&at))
            });
            passage.phrases |= u32::from(follows) << term;
            starts[term] = Some(at);
        }
        passage.matching_lines += 1;
        if (frame, self.worth.of(terms)) > (passage.frame, self.worth.of(passage.best.terms)) {
            let text = line.to_owned();
            (passage.frame, passage.best) = (
                frame,
                BestLine {
                    number,
                    text,
                    terms,
                },
            );
        }
    }
}

fn definitions(outline: &Outline) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    for each in outline.definitions() {
        let own_lines = each.end_line + 1 - each.start_line;
        if let Some(outer) = each.parent.map(|index| &mut passages[index]) {
            outer.own_lines = outer.own_lines.saturating_sub(own_lines).max(1);
        }
        let is_in_tests = each.parent.is_some_and(|index| passages[index].is_in_tests)
            || (each.kind == "module" && is_test_name(each.name.as_bytes()));
        passages.push(Passage {
            is_in_tests,
            names: Some(Names {
                own: each.name.to_string(),
                qualified: outline.qualified_name(each),
                line: each.line,
            }),
            start_line: each.start_line,
            end_line: each.end_line,
            own_lines,
            best: BestLine {
                number: each.line,
                text: each.signature.to_string(),
                terms: 0,
            },
            ..Passage::default()
        });
    }
    passages
}
