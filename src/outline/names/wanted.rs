//! The words whose occurrences a caller wants, and where they stand in a text.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, packed};

const MAX_PACKED_WORDS: usize = 32;

pub(crate) enum WantedWords {
    /// Only the file's declarations are wanted.
    None,
    All,
    Some {
        words: BTreeSet<String>,
        finder: WordFinder,
    },
}

pub(crate) enum WordFinder {
    /// Several times faster, but only for a few words, and it finds no matches that overlap.
    Packed(Box<packed::Searcher>),
    Automaton(AhoCorasick),
}

pub(super) fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

impl WantedWords {
    pub fn of(words: impl IntoIterator<Item = String>) -> Self {
        let words: BTreeSet<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        // Whole words that have only letters cannot overlap.
        if words.len() <= MAX_PACKED_WORDS && words.iter().all(|word| word.chars().all(is_letter)) {
            let mut builder = packed::Config::new()
                .match_kind(packed::MatchKind::LeftmostLongest)
                .builder();
            if let Some(searcher) = builder.extend(&words).build() {
                let finder = WordFinder::Packed(Box::new(searcher));
                return Self::Some { words, finder };
            }
        }
        match AhoCorasick::new(&words) {
            Ok(automaton) => Self::Some {
                words,
                finder: WordFinder::Automaton(automaton),
            },
            // Too many words for one automaton. All words include them.
            Err(_) => Self::All,
        }
    }

    pub fn has(&self, word: &str) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::Some { words, .. } => words.contains(word),
        }
    }

    /// The wanted words that a text has.
    pub fn present_in(&self, text: &str) -> BTreeSet<String> {
        let present: BTreeSet<_> = self.find_in(text).map(|range| &text[range]).collect();
        present.into_iter().map(str::to_owned).collect()
    }

    /// The bytes of each whole word that is wanted, in order.
    pub fn find_in<'a>(&'a self, text: &'a str) -> Box<dyn Iterator<Item = Range<usize>> + 'a> {
        match self {
            Self::None => Box::new(std::iter::empty()),
            Self::All => {
                let words = text
                    .split(|c| !is_letter(c))
                    .filter(|word| !word.is_empty());
                Box::new(words.map(|word| {
                    let start = word.as_ptr().addr() - text.as_ptr().addr();
                    start..start + word.len()
                }))
            }
            Self::Some { finder, .. } => {
                let is_whole = |range: &Range<usize>| {
                    !text[..range.start].ends_with(is_letter)
                        && !text[range.end..].starts_with(is_letter)
                };
                match finder {
                    WordFinder::Packed(searcher) => Box::new(
                        searcher
                            .find_iter(text)
                            .map(|found| found.range())
                            .filter(is_whole),
                    ),
                    WordFinder::Automaton(automaton) => {
                        let matches = automaton.find_overlapping_iter(text);
                        Box::new(matches.map(|found| found.range()).filter(is_whole))
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_found() {
        let wanted = WantedWords::of(["load".to_owned(), "load_all".to_owned()]);
        let found: Vec<_> = wanted.find_in("load éload load_all(x.load)").collect();
        assert_eq!(found, [0..4, 12..20, 23..27]);
    }

    #[test]
    fn all_words_are_found_with_their_offsets() {
        let found: Vec<_> = WantedWords::All.find_in("é = a.b1").collect();
        assert_eq!(found, [0..2, 5..6, 7..9]);
    }
}
