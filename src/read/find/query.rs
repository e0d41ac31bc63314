//! What a query of `find_code` asks for, and where a text has it.

use super::mentions::Mentions;
use super::sections::{Section, lines_of};
use super::stems::StemFinder;
use super::terms::{PairSet, TermSet, ratio};
use super::vocabulary::{Term, TermKind, Vocabulary};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::read::words::{starts_word, words};

/// Of a longer query, half as much is read from each end: an issue opens with its title, and a trace ends in its message.
const MAX_QUERY_BYTES: usize = 64 << 10;
/// Words with at most so many bytes between them, as an ending or " is ", follow each other.
const PHRASE_GAP: usize = 6;
/// A file that has so many words of the title in a row is likely to be where that message comes from.
const QUOTE_WORDS: usize = 4;
const MAX_QUOTES: usize = 30;
/// What may follow a stem in a word that means the same.
const ENDINGS: [&str; 24] = [
    "", "s", "e", "es", "ed", "ing", "er", "ers", "or", "y", "ies", "ied", "ion", "ions", "ation",
    "ations", "ate", "ated", "ly", "al", "able", "ment", "ity", "ize",
];

/// A place where a text has a term.
#[derive(Clone, Copy)]
pub(super) struct TermHit {
    /// Its index in the query's terms.
    pub term: usize,
    pub offset: usize,
}

pub(super) struct Query {
    pub vocabulary: Vocabulary,
    pub mentions: Mentions,
    /// The whole query, if it could be a definition's name, such as `Pool.acquire`.
    pub name: Option<String>,
    /// Whether it is a stack trace and its message, with no report around them.
    pub is_bare_trace: bool,
    /// Whether it is one line, and so says only what it asks for.
    pub is_short: bool,
    /// Whether its middle was not read.
    pub is_cut: bool,
    /// Each run of [`QUOTE_WORDS`] words in its title, as it is written.
    quotes: Vec<String>,
    stems: StemFinder,
}

impl Query {
    pub fn parse(whole: &str) -> Result<Self> {
        let is_cut = whole.len() > MAX_QUERY_BYTES;
        let mut text = whole.to_owned();
        if is_cut {
            let head_end = whole.floor_char_boundary(MAX_QUERY_BYTES / 2);
            let tail_start = whole.ceil_char_boundary(whole.len() - MAX_QUERY_BYTES / 2);
            text.replace_range(head_end..tail_start, "\n");
        }
        let mentions = Mentions::of(&text);
        let lines = lines_of(&text, mentions.has_frames());
        let vocabulary = Vocabulary::of(&lines);
        if vocabulary.terms.is_empty() && !mentions.has_frames() {
            return Err(Error::invalid(
                message!("`query` has no word to look for."),
                message!("Say what the code does or prints. <grep_files> finds exact text."),
            ));
        }
        let title: Vec<_> = lines[0].text.split_whitespace().collect();
        let quotes = title.windows(QUOTE_WORDS).take(MAX_QUOTES);
        let name = text.trim().trim_end_matches("()");
        let is_name = !mentions.has_frames()
            && name
                .chars()
                .all(|c| c.is_alphanumeric() || "_$.:#\\".contains(c));
        let has_prose = lines.iter().any(|line| line.section == Section::Prose);
        Ok(Self {
            name: is_name.then(|| name.to_owned()),
            is_bare_trace: mentions.has_frames() && !has_prose,
            is_short: lines.len() == 1,
            is_cut,
            quotes: quotes.map(|words| words.join(" ")).collect(),
            stems: StemFinder::new(&vocabulary.terms),
            vocabulary,
            mentions,
        })
    }

    pub fn terms(&self) -> &[Term] {
        &self.vocabulary.terms
    }

    /// Each place where a word of `text`, or of an identifier in it, is a term.
    pub fn hits<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = TermHit> + 'a {
        self.stems.matches(text).filter_map(move |found| {
            let hit = TermHit {
                term: found.term,
                offset: found.bytes.start,
            };
            self.terms()[found.term]
                .is_word_at(text, found.bytes)
                .then_some(hit)
        })
    }

    /// How many runs of the title's words `text` has exactly.
    pub fn quotes_in(&self, text: &str) -> usize {
        let is_in_text =
            |quote: &&String| memchr::memmem::find(text.as_bytes(), quote.as_bytes()).is_some();
        self.quotes.iter().filter(is_in_text).count()
    }

    pub fn terms_in(&self, text: &[u8]) -> TermSet {
        self.hits(text).map(|hit| hit.term).collect()
    }

    /// The terms that a word of `name` abbreviates or holds, as `auth` does "authentication", and `urlencoded` "encoded".
    pub fn terms_akin_to(&self, name: &str) -> TermSet {
        let mut akin = TermSet::default();
        for word in words(name).iter().filter(|word| word.len() >= 3) {
            for (index, term) in self.terms().iter().enumerate() {
                let abbreviates = term.word.starts_with(word);
                let holds =
                    (4..=word.len()).contains(&term.stem.len()) && word.contains(&term.stem);
                if term.kind != TermKind::Identifier && (abbreviates || holds) {
                    akin.insert(index);
                }
            }
        }
        akin
    }

    /// How many of the words of `name` are terms, from 0 to 1.
    pub fn coverage_of(&self, name: &str) -> f64 {
        let text = name.as_bytes();
        let spans: Vec<_> = self
            .hits(text)
            .map(|hit| hit.offset..hit.offset + self.terms()[hit.term].stem.len())
            .collect();
        let starts =
            (0..text.len()).filter(|at| text[*at].is_ascii_alphabetic() && starts_word(text, *at));
        let covered = starts
            .clone()
            .filter(|at| spans.iter().any(|span| span.contains(at)));
        ratio(covered.count() as f64, starts.count() as f64)
    }

    pub fn phrase_finder(&self) -> PhraseFinder<'_> {
        PhraseFinder {
            query: self,
            previous: None,
            found: PairSet::default(),
        }
    }
}

/// Takes the hits of a text in order, and notes the terms that follow each other there as they do in the query.
pub(super) struct PhraseFinder<'a> {
    query: &'a Query,
    previous: Option<TermHit>,
    pub found: PairSet,
}

impl PhraseFinder<'_> {
    pub fn add(&mut self, hit: TermHit) {
        let terms = self.query.terms();
        if terms[hit.term].kind == TermKind::Identifier {
            return;
        }
        if let Some(previous) = self.previous.replace(hit)
            && hit.offset <= previous.offset + terms[previous.term].word.len() + PHRASE_GAP
            && let Some(pair) = self
                .query
                .vocabulary
                .pairs
                .index_of(previous.term, hit.term)
        {
            self.found.insert(pair);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn found(query: &str, text: &str) -> Vec<String> {
        let query = Query::parse(query).unwrap();
        query
            .hits(text.as_bytes())
            .map(|hit| query.terms()[hit.term].word.clone())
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
