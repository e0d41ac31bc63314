//! Finds the words that a change exchanges for others throughout, and the lines that differ in nothing else.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::versions::{Stretch, differences};
use crate::patch::Hunk;

const MIN_COUNT: usize = 3;
const MAX_WORD_BYTES: usize = 80;
/// To exchange one of these changes what a program does, so the reader needs to see where.
const NEVER_FOLDED: &str = "true false True False None null nil undefined and or not in is if else while break continue return";

#[derive(Clone, Serialize)]
pub(crate) struct Replacement {
    pub old: String,
    pub new: String,
    pub count: usize,
    /// How often `old` is still in the root.
    pub left: usize,
}

type Exchange<'a> = (&'a str, &'a str);

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_letter(c))
        .filter(|word| !word.is_empty())
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The line with one letter in the place of each word.
fn shape(line: &str) -> Cow<'_, str> {
    let mut marks: Vec<_> = line
        .chars()
        .map(|c| if is_letter(c) { 'w' } else { c })
        .collect();
    marks.dedup_by(|a, b| *a == 'w' && *b == 'w');
    marks.into_iter().collect()
}

/// The indexes of each old line and new line of a hunk that differ only in words, with those words.
fn pairs<'a>(stretch: &Stretch<'a>, hunk: &Hunk) -> Vec<([usize; 2], Vec<Exchange<'a>>)> {
    let lines = stretch.lines(hunk);
    let mut unlike = differences(lines.map(|side| side.iter().map(|line| shape(line.compared))));
    unlike.push(Hunk {
        old: lines[0].len()..0,
        new: lines[1].len()..0,
    });
    let (mut found, mut reached) = (Vec::new(), [0, 0]);
    for run in unlike {
        for (old, new) in (reached[0]..run.old.start).zip(reached[1]..) {
            let exchanges = words(lines[0][old].compared)
                .zip(words(lines[1][new].compared))
                .filter(|(old, new)| old != new);
            found.push((
                [hunk.old.start + old, hunk.new.start + new],
                exchanges.collect(),
            ));
        }
        reached = [run.old.end, run.new.end];
    }
    found
}

fn is_name(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES
        && !word.starts_with(char::is_numeric)
        && !NEVER_FOLDED.split(' ').any(|kept| kept == word)
}

/// Takes the lines that replacements account for out of the hunks. Gives the replacements, the commonest first.
pub(super) fn fold<'a>(stretches: &mut [&mut Stretch<'a>]) -> Vec<Replacement> {
    let paired: Vec<Vec<_>> = stretches
        .iter()
        .map(|stretch| {
            stretch
                .hunks
                .iter()
                .map(|hunk| pairs(stretch, hunk))
                .collect()
        })
        .collect();
    let mut counts = BTreeMap::<Exchange, usize>::new();
    for exchange in paired
        .iter()
        .flatten()
        .flatten()
        .flat_map(|(_, exchanges)| exchanges)
    {
        *counts.entry(*exchange).or_default() += 1;
    }
    counts.retain(|(old, new), count| *count >= MIN_COUNT && is_name(old) && is_name(new));

    let mut used = HashMap::new();
    for (stretch, paired) in stretches.iter_mut().zip(paired) {
        let mut rest = Vec::new();
        for (hunk, pairs) in stretch.hunks.iter().zip(paired) {
            let mut reached = [hunk.old.start, hunk.new.start];
            let is_accounted = |exchanges: &[Exchange]| {
                !exchanges.is_empty() && exchanges.iter().all(|each| counts.contains_key(each))
            };
            let mut accounted: Vec<_> = pairs
                .into_iter()
                .filter(|(_, exchanges)| is_accounted(exchanges))
                .collect();
            // A run that is mostly another edit would read wrongly with lines missing from it.
            if accounted.len() * 3 < hunk.size() {
                accounted.clear();
            }
            for ([old, new], exchanges) in accounted {
                rest.push(Hunk {
                    old: reached[0]..old,
                    new: reached[1]..new,
                });
                reached = [old + 1, new + 1];
                used.extend(exchanges.into_iter().map(|each| (each, counts[&each])));
            }
            rest.push(Hunk {
                old: reached[0]..hunk.old.end,
                new: reached[1]..hunk.new.end,
            });
        }
        rest.retain(|hunk| hunk.size() > 0);
        stretch.hunks = rest;
    }
    let mut used: Vec<_> = used.into_iter().collect();
    used.sort_by_key(|(exchange, count)| (std::cmp::Reverse(*count), *exchange));
    let entry = |((old, new), count): (Exchange, usize)| Replacement {
        old: old.to_owned(),
        new: new.to_owned(),
        count,
        left: 0,
    };
    used.into_iter().map(entry).collect()
}
