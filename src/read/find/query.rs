//! What a query of `find_code` asks for, and where a text has it.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rust_stemmers::{Algorithm, Stemmer};

use super::terms::{MAX_TERMS, TermSet};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::read::frames::{Frame, frames_in, has_python_frame, without_frames};
use crate::read::words::{starts_word, words};

const MAX_QUERY_BYTES: usize = 64 << 10;
const MAX_FRAMES: usize = 40;
const STOP_WORDS: &str = "a an the of to in on at by for from with without and or but not no is are was were be been it its \
    this that these those as if when where which what how why who do does don doesn can could should would will we i you \
    my our into than then there so also only some more all any via";
/// Words about a change or a report, which the code in question is no likelier to have.
const WEAK_WORDS: &str = "fix fixes fixed bug feat feature chore refactor perf add adds added use using make update remove \
    improve support allow avoid ensure handle correct correctly instead issue code new file line traceback most recent last call";
/// What may follow a stem in a word that means the same.
const ENDINGS: [&str; 24] = [
    "", "s", "e", "es", "ed", "ing", "er", "ers", "or", "y", "ies", "ied", "ion", "ions", "ation",
    "ations", "ate", "ated", "ly", "al", "able", "ment", "ity", "ize",
];

/// One thing to look for.
pub(super) struct Term {
    /// In lower case.
    pub word: String,
    /// What a text must have, at the start of a word.
    stem: String,
    pub kind: TermKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TermKind {
    /// A word, or an identifier of several words as it is spelt.
    Word,
    /// A number, or one of [`WEAK_WORDS`].
    Weak,
    /// Two neighbouring characters of a script that puts no spaces between its words, such as Chinese.
    CharacterPair,
}

impl Term {
    pub fn weight(&self) -> f64 {
        match self.kind {
            TermKind::Word | TermKind::CharacterPair => 1.0,
            TermKind::Weak => 0.25,
        }
    }
}

/// A place where a text has a term.
#[derive(Clone, Copy)]
pub(super) struct TermHit {
    /// Its index in the query's terms.
    pub term: usize,
    pub offset: usize,
}

/// A line that a stack trace names.
#[derive(Clone, Copy)]
pub(super) struct TracedLine {
    pub line: usize,
    /// 1 for the innermost frame, and less further out.
    pub weight: f64,
}

pub(super) struct Query {
    pub terms: Vec<Term>,
    /// The whole query, if it could be a definition's name, such as `Pool.acquire`.
    pub name: Option<String>,
    /// The innermost first.
    frames: Vec<Frame>,
    /// Its words and identifiers, as they are spelt.
    tokens: HashSet<String>,
    stems: AhoCorasick,
    /// For each pattern of `stems`, the index of its term.
    term_of_pattern: Vec<usize>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(ErrorKind::TooLarge.error(
                message!("`query` passes the limit of 64 KiB."),
                "Give the end of the trace, or a few words.",
            ));
        }
        let mut frames = frames_in(text);
        let mut prose = text.to_owned();
        if !frames.is_empty() {
            let mut lines: Vec<_> = text.lines().map(without_frames).collect();
            // Only the first terms count, so the message and the innermost frame must come first.
            if has_python_frame(text) {
                frames.reverse();
                lines.reverse();
            }
            frames.truncate(MAX_FRAMES);
            prose = lines.join("\n");
        }
        let tokens: Vec<_> = prose
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        let terms = terms_of(&tokens);
        if terms.is_empty() && frames.is_empty() {
            return Err(Error::invalid(
                message!("`query` has no word to look for."),
                message!("Say what the code does or prints. <grep_files> finds exact text."),
            ));
        }
        let (term_of_pattern, patterns): (Vec<_>, Vec<_>) = spellings(&terms).into_iter().unzip();
        let stems = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(patterns);
        let stems = stems.map_err(|cause| {
            Error::invalid(
                message!("`query` cannot be searched for: {}.", cause),
                "Give fewer words.",
            )
        })?;
        let name = text.trim().trim_end_matches("()");
        let is_name = name
            .chars()
            .all(|c| c.is_alphanumeric() || "_$.:#".contains(c))
            && frames.is_empty();
        Ok(Self {
            terms,
            name: is_name.then(|| name.to_owned()),
            frames,
            tokens: tokens.into_iter().map(str::to_owned).collect(),
            stems,
            term_of_pattern,
        })
    }

    /// Each place where a word of `text`, or of an identifier in it, is a term.
    pub fn hits<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = TermHit> + 'a {
        self.stems
            .find_overlapping_iter(text)
            .filter_map(move |found| {
                let term = self.term_of_pattern[found.pattern().as_usize()];
                let is_hit = self.terms[term].is_word_at(text, found.range());
                is_hit.then_some(TermHit {
                    term,
                    offset: found.start(),
                })
            })
    }

    pub fn terms_in(&self, text: &[u8]) -> TermSet {
        self.hits(text).map(|hit| hit.term).collect()
    }

    /// Whether the query has exactly this word, in the same case.
    pub fn spells(&self, name: &str) -> bool {
        !name.is_empty() && self.tokens.contains(name)
    }

    /// The frames that may be in the file. The trace may come from another machine, so the end of a path is enough.
    /// The same name in another folder counts for little.
    pub fn traced_lines(&self, path: &RelPath) -> Vec<TracedLine> {
        let mut lines = Vec::new();
        for (depth, frame) in self.frames.iter().enumerate() {
            let parts = frame
                .path
                .rsplit('/')
                .zip(path.as_bytes().rsplit(|byte| *byte == b'/'));
            let shared = parts
                .clone()
                .take_while(|(traced, own)| traced.as_bytes() == *own)
                .count();
            if shared > 0 {
                let is_sure = shared > 1 || shared == parts.count();
                let weight = 4.0 / (4.0 + depth as f64) * if is_sure { 1.0 } else { 0.2 };
                lines.push(TracedLine {
                    line: frame.line,
                    weight,
                });
            }
        }
        lines
    }
}

impl Term {
    /// Whether the stem at `stem` in `text` is this term: a word that it begins, with a usual ending.
    fn is_word_at(&self, text: &[u8], stem: std::ops::Range<usize>) -> bool {
        if self.kind == TermKind::CharacterPair {
            return true;
        }
        if !starts_word(text, stem.start) {
            return false;
        }
        let ends_word = |at: &usize| !text[*at].is_ascii_alphabetic() || starts_word(text, *at);
        let end = (stem.end..text.len()).find(ends_word).unwrap_or(text.len());
        let ending = &text[stem.end..end];
        // A consonant may double, as in "stopped".
        let undoubled = match ending {
            [first, rest @ ..] if *first == text[stem.end - 1] && rest.len() > 1 => rest,
            _ => ending,
        };
        let is_usual = |usual: &&str| {
            usual.as_bytes().eq_ignore_ascii_case(ending) || usual.as_bytes() == undoubled
        };
        ENDINGS.iter().any(is_usual)
            || text[stem.start..end].eq_ignore_ascii_case(self.word.as_bytes())
    }
}

/// The first [`MAX_TERMS`] distinct terms of a query's words and identifiers.
fn terms_of(tokens: &[&str]) -> Vec<Term> {
    let stemmer = Stemmer::create(Algorithm::English);
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|each| each == word);
    let mut terms: Vec<Term> = Vec::new();
    let mut add = |word: String, stem: String, kind: TermKind| {
        let is_new = terms.iter().all(|term| term.stem != stem);
        if terms.len() < MAX_TERMS && word.len() > 1 && is_new && !is_among(STOP_WORDS, &word) {
            terms.push(Term { word, stem, kind });
        }
    };
    for token in tokens {
        let characters: Vec<_> = token.chars().collect();
        for run in characters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                for pair in run.windows(run.len().min(2)) {
                    add(
                        pair.iter().collect(),
                        pair.iter().collect(),
                        TermKind::CharacterPair,
                    );
                }
                continue;
            }
            let identifier = String::from_iter(run);
            let parts = words(&identifier);
            if parts.len() > 1 {
                add(
                    identifier.to_lowercase(),
                    identifier.to_lowercase(),
                    TermKind::Word,
                );
            }
            for word in parts {
                let is_weak =
                    word.bytes().all(|byte| byte.is_ascii_digit()) || is_among(WEAK_WORDS, &word);
                let stem = stem_of(&stemmer, &word);
                add(
                    word,
                    stem,
                    if is_weak {
                        TermKind::Weak
                    } else {
                        TermKind::Word
                    },
                );
            }
        }
    }
    terms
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

/// Each way to write a stem, with the index of its term. The searcher ignores case in ASCII only, so a stem such as
/// "платеж" is also looked for with a capital.
fn spellings(terms: &[Term]) -> Vec<(usize, String)> {
    let mut spellings = Vec::new();
    for (index, term) in terms.iter().enumerate() {
        spellings.push((index, term.stem.clone()));
        let mut rest = term.stem.chars();
        if let Some(first) = rest.next()
            && !first.is_ascii()
            && first.is_lowercase()
        {
            spellings.push((index, first.to_uppercase().chain(rest).collect()));
        }
    }
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(query: &str, text: &str) -> Vec<String> {
        let query = Query::parse(query).unwrap();
        query
            .hits(text.as_bytes())
            .map(|hit| query.terms[hit.term].word.clone())
            .collect()
    }

    #[test]
    fn a_word_is_found_in_any_inflection_and_inside_identifiers() {
        assert_eq!(
            found("the stopping retry", "hasStopped = max_retries; stopwatch"),
            ["stopping", "retry"]
        );
    }

    #[test]
    fn other_scripts_need_neither_spaces_nor_the_same_case() {
        assert_eq!(
            found("支付失败重试", "API支付失败时自动重试ok"),
            ["支付", "付失", "失败", "重试"]
        );
        assert_eq!(found("платеж", "// Платежи"), ["платеж"]);
    }
}
