//! Picks the terms of a query, and weighs each by where it stands and how often.
//!
//! The constants here were tried one by one on the tuning cases of `benches/ranking.py`.

use std::collections::{HashMap, HashSet};

use rust_stemmers::{Algorithm, Stemmer};

use super::sections::{QueryLine, Section};
use super::terms::{MAX_TERMS, Pairs};
use crate::read::words::words;

/// Each word costs time in every file that has it, and more of them rank no better. The rest of [`MAX_TERMS`] is for
/// other scripts, so that an issue in Chinese does not crowd out the identifiers in it.
const MAX_ASCII_TERMS: usize = 40;

const IN_TITLE: f64 = 3.5;
const IN_CODE_ONLY: f64 = 0.7;
/// For a word that the query has only inside identifiers.
const AS_PART_ONLY: f64 = 0.6;
const WEAK: f64 = 0.4;
/// What a term gains for each `e` times that the query has it.
const FOR_REPEATS: f64 = 0.7;

const STOP_WORDS: &str = "a an the of to in on at by for from with without and or but not no is are was were be been it its \
    this that these those as if when where which what how why who do does don doesn can could should would will we i you \
    my our into than then there so also only some more all any via";
/// Words about a change or a report, which the code in question is no likelier to have.
const WEAK_WORDS: &str = "fix fixes fixed bug feat feature chore refactor perf add adds added use using make update remove \
    improve support allow avoid ensure handle correct correctly instead issue code new file line traceback most recent last call";

/// One thing to look for.
#[derive(Clone)]
pub(super) struct Term {
    /// In lower case.
    pub word: String,
    /// What a text must have, at the start of a word.
    pub stem: String,
    pub kind: TermKind,
    times: usize,
    /// The weightiest section that has it.
    section: Section,
    /// Whether the query has it by itself, and not only as a part of an identifier.
    stands_alone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TermKind {
    Word,
    /// An identifier of several words, as it is spelt. Each of its words is a term too.
    Identifier,
    /// A number, or one of [`WEAK_WORDS`].
    Weak,
    /// Two neighbouring characters of a script that puts no spaces between its words, such as Chinese.
    CharacterPair,
}

impl Term {
    pub fn weight(&self) -> f64 {
        let mut weight = match self.section {
            Section::Title => IN_TITLE,
            Section::Prose => 1.0,
            Section::Code => IN_CODE_ONLY,
        };
        if self.kind == TermKind::Weak {
            weight *= WEAK;
        }
        if !self.stands_alone {
            weight *= AS_PART_ONLY;
        }
        weight * (1.0 + FOR_REPEATS * (self.times as f64).ln())
    }
}

pub(super) struct Vocabulary {
    /// In the order of the query.
    pub terms: Vec<Term>,
    /// How many lighter terms were left out.
    pub left_out: usize,
    pub pairs: Pairs,
    /// The words that are written as code is: in a code span, with a capital inside a sentence, before `(`, and so on.
    pub identifiers: HashSet<String>,
    /// Those of them that the title has.
    pub title_identifiers: HashSet<String>,
}

impl Vocabulary {
    pub fn of(lines: &[QueryLine]) -> Self {
        let mut collector = TermCollector::new();
        let mut identifiers = HashSet::new();
        let mut title_identifiers = HashSet::new();
        for line in lines {
            collector.previous = None;
            for token in tokens(&line.text) {
                collector.add_token(token.text, line.section);
                if token.looks_like_code || line.section == Section::Code {
                    identifiers.insert(token.text.to_owned());
                    if line.section == Section::Title {
                        title_identifiers.insert(token.text.to_owned());
                    }
                }
            }
        }
        let kept = weightiest(&collector.terms);
        let place_of = |term: usize| kept.binary_search(&term).ok();
        let neighbours = collector.neighbours.iter();
        Self {
            left_out: collector.terms.len() - kept.len(),
            pairs: neighbours
                .filter_map(|(first, second)| Some((place_of(*first)?, place_of(*second)?)))
                .collect(),
            terms: kept
                .iter()
                .map(|term| collector.terms[*term].clone())
                .collect(),
            identifiers,
            title_identifiers,
        }
    }
}

/// The indexes of the terms to keep, in order.
fn weightiest(terms: &[Term]) -> Vec<usize> {
    let mut indexes: Vec<_> = (0..terms.len()).collect();
    indexes.sort_by(|a, b| terms[*b].weight().total_cmp(&terms[*a].weight()));
    let (mut kept, others): (Vec<_>, Vec<_>) = indexes
        .into_iter()
        .partition(|index| terms[*index].stem.is_ascii());
    kept.truncate(MAX_ASCII_TERMS);
    kept.extend(others);
    kept.truncate(MAX_TERMS);
    kept.sort_unstable();
    kept
}

/// A run of letters, digits and `_`.
struct Token<'a> {
    text: &'a str,
    looks_like_code: bool,
}

fn tokens(line: &str) -> Vec<Token<'_>> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens = Vec::new();
    let mut is_in_code_span = false;
    let mut start = 0;
    for piece in line.split_inclusive(|c: char| !is_in_word(c)) {
        let text = piece.trim_end_matches(|c: char| !is_in_word(c));
        let before = &line[..start];
        let after = &line[start + text.len()..];
        start += piece.len();
        if !text.is_empty() {
            let is_member = [".", "::", "#", "->"].iter().any(|mark| {
                before
                    .strip_suffix(mark)
                    .is_some_and(|rest| rest.ends_with(is_in_word))
                    || after
                        .strip_prefix(mark)
                        .is_some_and(|rest| rest.starts_with(is_in_word))
            });
            let is_inside_sentence = before.trim_end_matches([' ', ',']).ends_with(is_in_word);
            let last_capital = text.rfind(char::is_uppercase);
            let has_telling_capital = last_capital.is_some_and(|at| at > 0 || is_inside_sentence);
            let looks_like_code = is_in_code_span
                || is_member
                || has_telling_capital
                || text.contains('_')
                || after.starts_with('(')
                || text == line;
            tokens.push(Token {
                text,
                looks_like_code,
            });
        }
        is_in_code_span ^= piece.ends_with('`');
    }
    tokens
}

struct TermCollector {
    stemmer: Stemmer,
    terms: Vec<Term>,
    index_of_stem: HashMap<String, usize>,
    /// Each two words that follow each other, stop words aside.
    neighbours: Vec<(usize, usize)>,
    previous: Option<usize>,
}

impl TermCollector {
    fn new() -> Self {
        Self {
            stemmer: Stemmer::create(Algorithm::English),
            terms: Vec::new(),
            index_of_stem: HashMap::new(),
            neighbours: Vec::new(),
            previous: None,
        }
    }

    fn add_token(&mut self, token: &str, section: Section) {
        let term_of = |word: String, kind: TermKind| Term {
            stem: word.clone(),
            word,
            kind,
            times: 1,
            section,
            stands_alone: true,
        };
        let characters: Vec<_> = token.chars().collect();
        for run in characters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                for pair in run.windows(run.len().min(2)) {
                    self.add(term_of(pair.iter().collect(), TermKind::CharacterPair));
                }
                continue;
            }
            let identifier = String::from_iter(run);
            let parts = words(&identifier);
            let stands_alone = parts.len() == 1;
            if parts.len() > 1 {
                self.add(term_of(identifier.to_lowercase(), TermKind::Identifier));
            }
            for word in parts {
                let is_weak =
                    word.bytes().all(|byte| byte.is_ascii_digit()) || is_among(WEAK_WORDS, &word);
                let kind = if is_weak {
                    TermKind::Weak
                } else {
                    TermKind::Word
                };
                self.add(Term {
                    stem: stem_of(&self.stemmer, &word),
                    stands_alone,
                    ..term_of(word, kind)
                });
            }
        }
    }

    fn add(&mut self, term: Term) {
        if term.word.len() < 2 || is_among(STOP_WORDS, &term.word) {
            return;
        }
        let is_identifier = term.kind == TermKind::Identifier;
        let index = *self
            .index_of_stem
            .entry(term.stem.clone())
            .or_insert(self.terms.len());
        if let Some(known) = self.terms.get_mut(index) {
            known.times += 1;
            known.stands_alone |= term.stands_alone;
            if known.section == Section::Code {
                known.section = term.section;
            }
        } else {
            self.terms.push(term);
        }
        // An identifier stands in the same place as its words, which make the pairs.
        if !is_identifier && let Some(previous) = self.previous.replace(index) {
            self.neighbours.push((previous, index));
        }
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|each| each == word)
}

/// What `word` shares with its stem, since a stemmer may also change letters: `retr` of "retry", whose stem is "retri".
fn stem_of(stemmer: &Stemmer, word: &str) -> String {
    let stemmed = stemmer.stem(word);
    let shared: String = word
        .chars()
        .zip(stemmed.chars())
        .take_while(|(a, b)| a == b)
        .map(|(own, _)| own)
        .collect();
    if shared.len() > 2 {
        shared
    } else {
        word.to_owned()
    }
}

/// Whether a character is of Chinese, Japanese, Thai, Lao, Khmer or Burmese, which have no spaces between words, or of
/// Korean, which joins particles to them.
fn is_unspaced(character: char) -> bool {
    matches!(
        u32::from(character),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3005..=0x30ff | 0x3400..=0x9fff | 0xac00..=0xd7af
            | 0xf900..=0xfaff | 0x2_0000..=0x3_ffff
    )
}

#[cfg(test)]
mod tests {
    use super::super::sections::lines_of;
    use super::*;

    #[test]
    fn only_words_that_are_written_as_code_are_identifiers() {
        let line = "Saving a Pool fails in `close` after db.open, run() or max_size. Then it hangs";
        let tokens = tokens(line)
            .into_iter()
            .filter(|token| token.looks_like_code);
        let found: Vec<_> = tokens.map(|token| token.text).collect();
        assert_eq!(found, ["Pool", "close", "db", "open", "run", "max_size"]);
    }

    #[test]
    fn a_word_that_is_repeated_outlasts_those_before_it() {
        let filler: Vec<_> = (0..100).map(|number| format!("w{number}")).collect();
        let issue = format!(
            "Hang\n{}\nThe semaphore, always the semaphore",
            filler.join(" ")
        );
        let vocabulary = Vocabulary::of(&lines_of(&issue, false));
        let kept: Vec<_> = vocabulary
            .terms
            .iter()
            .map(|term| term.word.as_str())
            .collect();
        assert_eq!((kept[0], kept[MAX_ASCII_TERMS - 1]), ("hang", "semaphore"));
        assert_eq!(vocabulary.left_out, 103 - MAX_ASCII_TERMS);
    }
}
