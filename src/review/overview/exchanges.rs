//! Finds the pairs of lines that differ only in words, and the places where one word gave way to another.

use std::collections::{HashMap, HashSet};

use super::stretch::{NumberedLine, Stretch, differences};
use crate::patch::{Change, Hunk};
use crate::review::words::{differing_parts, is_letter, without_style, words_with_offsets};

/// Fewer exchanges cost no more to show than to account for.
pub(super) const MIN_COUNT: usize = 3;

/// One place where a word gave way to another.
pub(super) struct Exchange<'a> {
    pub words: Change<&'a str>,
    /// The offset of each word in its file.
    pub offsets: Change<usize>,
    pub old_line: usize,
    /// The offset of the old word in its line.
    pub old_column: usize,
    pub key: ExchangeKey,
    pub evidence: Evidence,
}

impl<'a> Exchange<'a> {
    /// The old word and the new one.
    pub fn both(&self) -> (&'a str, &'a str) {
        (self.words.before, self.words.after)
    }
}

/// What the exchanges of one replacement share: the words that differ, in any style of writing.
pub(super) type ExchangeKey = (String, String);

/// What is known of an exchange.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    /// It renames a declaration outside any function.
    Declares,
    /// It is a variable, or a use of something else, whose declaration the change renames in the same way.
    Renamed,
    /// It is a use of a name whose declaration is not seen to be renamed. It may follow a library's rename, or call something else.
    Switched,
    /// It is a word of a comment or a document, and is folded if the code's exchanges are.
    Prose,
    /// It is counted with the others of its key, but its line is shown.
    Lacking,
    /// It is an identifier that now means something else. Its line is shown, and it is not counted.
    Against,
}

/// An old line and a new one that differ only in words.
pub(super) struct LinePair<'a> {
    /// The index of their hunk, and their own indexes, in the stretch.
    pub hunk: usize,
    pub indexes: Change<usize>,
    pub exchanges: Vec<Exchange<'a>>,
}

/// The lines of the hunks that differ in some words and in nothing else.
pub(super) fn line_pairs<'a>(stretch: &Stretch<'a>) -> Vec<LinePair<'a>> {
    let mut pairs = Vec::new();
    for (index, hunk) in stretch.hunks.iter().enumerate() {
        let (old, new) = (stretch.removed(hunk), stretch.added(hunk));
        let mut unlike = differences(old.iter().map(shape), new.iter().map(shape));
        unlike.push(Hunk {
            old: old.len()..old.len(),
            new: new.len()..new.len(),
        });
        let mut reached = Change::<usize>::default();
        for run in unlike {
            for (before, after) in (reached.before..run.old.start).zip(reached.after..) {
                pairs.push(LinePair {
                    hunk: index,
                    indexes: Change {
                        before: hunk.old.start + before,
                        after: hunk.new.start + after,
                    },
                    exchanges: exchanges(&old[before], &new[after]),
                });
            }
            reached = Change {
                before: run.old.end,
                after: run.new.end,
            };
        }
    }
    pairs.retain(|pair| !pair.exchanges.is_empty());
    pairs
}

/// The line with one letter in the place of each word.
fn shape(line: &NumberedLine) -> String {
    let mut shape = String::new();
    for each in line.compared.chars() {
        if !is_letter(each) {
            shape.push(each);
        } else if !shape.ends_with('w') {
            shape.push('w');
        }
    }
    shape
}

/// The words in which two lines of one shape differ.
fn exchanges<'a>(old: &NumberedLine<'a>, new: &NumberedLine<'a>) -> Vec<Exchange<'a>> {
    let mut exchanges = Vec::new();
    let aligned = words_with_offsets(old.compared).zip(words_with_offsets(new.compared));
    for ((old_offset, before), (new_offset, after)) in aligned {
        if before == after {
            continue;
        }
        let (old_part, new_part) = differing_parts(before, after);
        let mut key = (without_style(old_part), without_style(new_part));
        if key.0 == key.1 {
            key = (before.to_owned(), after.to_owned());
        }
        exchanges.push(Exchange {
            words: Change { before, after },
            offsets: Change {
                before: old.end - old.compared.len() + old_offset,
                after: new.end - new.compared.len() + new_offset,
            },
            old_line: old.number,
            old_column: old.text.len() - old.compared.len() + old_offset,
            key,
            evidence: Evidence::Lacking,
        });
    }
    exchanges
}

/// The keys that are worth a parse: those that are frequent, and could be a rename by their words alone.
pub(super) fn likely_keys(pairs: &[Vec<LinePair>]) -> HashSet<ExchangeKey> {
    let all = || pairs.iter().flatten().flat_map(|pair| &pair.exchanges);
    let mut counts: HashMap<&ExchangeKey, usize> = HashMap::new();
    for exchange in all() {
        *counts.entry(&exchange.key).or_default() += 1;
    }
    let mut likely = HashSet::new();
    for (&(old, new), &count) in &counts {
        let is_swap = counts.contains_key(&(new.clone(), old.clone()));
        if count >= MIN_COUNT && !is_swap {
            likely.insert((old.clone(), new.clone()));
        }
    }
    let mut successors: HashMap<&str, Vec<&Exchange>> = HashMap::new();
    for exchange in all().filter(|each| likely.contains(&each.key)) {
        successors
            .entry(exchange.words.before)
            .or_default()
            .push(exchange);
    }
    for exchanges in successors.into_values() {
        if exchanges
            .iter()
            .any(|each| each.words != exchanges[0].words)
        {
            for each in exchanges {
                likely.remove(&each.key);
            }
        }
    }
    likely
}
