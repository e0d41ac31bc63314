//! What a query of `find_code` asks for, and where a text has it.

use std::collections::HashSet;

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;

const MAX_QUERY_BYTES: usize = 64 << 10;
/// A set of terms fits one word.
pub(super) const MAX_TERMS: usize = 32;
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

pub(super) struct Term {
    /// In lower case. An identifier of several words is a term too, as it is spelt.
    pub word: String,
    stem: String,
    pub weight: f64,
}

/// A place that a stack trace names.
struct Frame {
    path: String,
    line: usize,
    /// 1 for the innermost, and less further out.
    weight: f64,
}

pub(super) struct Query {
    pub terms: Vec<Term>,
    frames: Vec<Frame>,
    /// Its words and identifiers, as they are spelt.
    tokens: HashSet<String>,
    stems: AhoCorasick,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(ErrorKind::TooLarge.error(
                "`query` passes the limit of 64 KiB.",
                "Give the end of the trace, or a few words.",
            ));
        }
        let (frames, rest) = frames(text);
        let stemmer = Stemmer::create(Algorithm::English);
        let is_among = |words: &str, word: &str| words.split_whitespace().any(|each| each == word);
        let mut terms: Vec<Term> = Vec::new();
        let tokens = rest.split(|c: char| !c.is_alphanumeric() && c != '_');
        for token in tokens.clone() {
            let parts = words(token);
            let whole = (parts.len() > 1).then(|| (token.to_ascii_lowercase(), true));
            for (word, is_identifier) in whole
                .into_iter()
                .chain(parts.into_iter().map(|part| (part, false)))
            {
                let stemmed = stemmer.stem(&word);
                let shared = word
                    .chars()
                    .zip(stemmed.chars())
                    .take_while(|(a, b)| a == b)
                    .map(|(c, _)| c);
                let stem = Some(shared.collect::<String>())
                    .filter(|stem| !is_identifier && stem.len() > 2)
                    .unwrap_or(word.clone());
                let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
                if word.len() > 1
                    && !is_among(STOP_WORDS, &word)
                    && terms.iter().all(|term| term.stem != stem)
                {
                    let weight = if is_number || is_among(WEAK_WORDS, &word) {
                        0.25
                    } else {
                        1.0
                    };
                    terms.push(Term { word, stem, weight });
                }
            }
        }
        terms.truncate(MAX_TERMS);
        if terms.is_empty() && frames.is_empty() {
            return Err(Error::invalid(
                "`query` has no word to look for.",
                "Say what the code does or prints. grep_files finds exact text.",
            ));
        }
        let mut builder = AhoCorasick::builder();
        let stems = builder
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::Standard)
            .kind(Some(aho_corasick::AhoCorasickKind::DFA))
            .build(terms.iter().map(|term| &term.stem));
        let stems = stems.map_err(|cause| {
            Error::invalid(
                format!("`query` cannot be searched for: {cause}."),
                "Give fewer words.",
            )
        })?;
        Ok(Self {
            terms,
            frames,
            tokens: tokens.map(str::to_owned).collect(),
            stems,
        })
    }

    /// Each place where a word of `text`, or of an identifier in it, is a term: the term's index, and the offset.
    pub fn hits<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = (usize, usize)> + 'a {
        self.stems
            .find_overlapping_iter(text)
            .filter_map(move |found| {
                let (index, start) = (found.pattern().as_usize(), found.start());
                if !starts_word(text, start) {
                    return None;
                }
                let end = (found.end()..text.len())
                    .find(|at| !text[*at].is_ascii_alphabetic() || starts_word(text, *at))
                    .unwrap_or(text.len());
                let (ending, term) = (&text[found.end()..end], &self.terms[index]);
                // A consonant may double, as in "stopped".
                let single = ending
                    .strip_prefix(&text[found.end() - 1..found.end()])
                    .filter(|rest| rest.len() > 1)
                    .unwrap_or(ending);
                let means_the_same = ENDINGS.iter().any(|usual| {
                    usual.as_bytes().eq_ignore_ascii_case(ending) || usual.as_bytes() == single
                });
                (means_the_same || text[start..end].eq_ignore_ascii_case(term.word.as_bytes()))
                    .then_some((index, start))
            })
    }

    /// The terms that `text` has, as bits.
    pub fn terms_in(&self, text: &[u8]) -> u32 {
        self.hits(text).fold(0, |set, (index, _)| set | 1 << index)
    }

    pub fn spells(&self, name: &str) -> bool {
        !name.is_empty() && self.tokens.contains(name)
    }

    /// The line and weight of each frame that may be in the file. The trace may come from another machine, so the end
    /// of a path is enough, and a name alone counts for little.
    pub fn frames_in<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = (usize, f64)> + 'a {
        let from_end = |path: &'a [u8]| path.rsplit(|byte| *byte == b'/');
        self.frames.iter().filter_map(move |frame| {
            let parts = from_end(frame.path.as_bytes()).zip(from_end(path.as_bytes()));
            let shared = parts.clone().take_while(|(a, b)| a == b).count();
            let is_sure = shared > 1 || shared == parts.count();
            (shared > 0).then_some((frame.line, frame.weight * if is_sure { 1.0 } else { 0.2 }))
        })
    }
}

/// Whether a word begins at `at`, as "Server" does in `HTTPServer` and `my_server`.
fn starts_word(text: &[u8], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|before| text[before]) else {
        return true;
    };
    let goes_on_small = text.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    !before.is_ascii_alphabetic()
        || (text[at].is_ascii_uppercase() && (before.is_ascii_lowercase() || goes_on_small))
}

/// The words of an identifier, in lower case.
pub(super) fn words(identifier: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut is_open = false;
    for (at, character) in identifier.char_indices() {
        let begins = character.is_ascii_uppercase() && starts_word(identifier.as_bytes(), at);
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if is_open && !begins => word.push(character.to_ascii_lowercase()),
            _ => words.push(character.to_ascii_lowercase().into()),
        }
        is_open = character.is_alphanumeric();
    }
    words
}

/// The places that `text` names, and the text without them. After a trace, its message comes first.
fn frames(text: &str) -> (Vec<Frame>, String) {
    if !text.contains(|c: char| c.is_ascii_digit()) || !text.contains([':', '"']) {
        return (Vec::new(), text.to_owned());
    }
    let place = Regex::new(r#"(?-u)([\w@~./\\-]+\.[A-Za-z]\w*)(?:", line |:line |:)(\d+)"#)
        .expect("the regex is valid");
    let mut places: Vec<_> = place
        .captures_iter(text)
        .filter_map(|found| Some((found[1].replace('\\', "/"), found[2].parse().ok()?)))
        .collect();
    let mut lines: Vec<_> = text
        .lines()
        .map(|line| place.replace_all(line, " "))
        .collect();
    // Python prints the innermost frame, and the message, last.
    if text.contains("\", line ") {
        places.reverse();
        lines.reverse();
    }
    let frames = places
        .into_iter()
        .take(MAX_FRAMES)
        .enumerate()
        .map(|(depth, (path, line))| Frame {
            path,
            line,
            weight: 4.0 / (4.0 + depth as f64),
        });
    (frames.collect(), lines.join("\n"))
}
