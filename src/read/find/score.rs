//! Measures how well a file, and then a passage, answers a query.
//!
//! The constants here were set by judgement. The weights of the passages' signals are fitted, and are in `weights.rs`.

use super::passages::{Passage, PassageName};
use super::query::{Query, Term};
use super::signals::Signals;
use super::terms::{MAX_TERMS, TermCounts, Worth, rarity};
use crate::base::path::RelPath;
use crate::git::{Activity, Churn};
use crate::read::words::words;
use crate::source::Declares;
use crate::source::role::Role;

/// What a file's promise gains for the terms in its path, for a frame of a trace, and for recent changes.
const PATH_IN_PROMISE: f64 = 0.9;
const FRAME_IN_PROMISE: f64 = 30.0;
const CHANGES_IN_PROMISE: f64 = 0.15;

/// How much of its evidence a run of lines keeps, in a file that has definitions.
const BESIDE_DEFINITIONS: f64 = 0.7;

/// BM25's `b`: how much being longer than usual counts against a text.
const FILE_DAMPING: f64 = 0.4;
const PASSAGE_DAMPING: f64 = 0.3;
const USUAL_DEFINITION_LINES: f64 = 40.0;
const SMALL_FILE_BYTES: usize = 2000;

/// After so many commits, a change counts half.
const JUST_NOW_HALF_LIFE: f64 = 1.5;
const ALIKE_HALF_LIFE: f64 = 200.0;

/// What the first pass learns of a file that has a term or a frame.
pub(super) struct FileCounts {
    pub counts: TermCounts,
    pub bytes: usize,
    /// For a query that is a name: how much any line looks like its declaration.
    pub declares: Declares,
}

/// A file that may have the answer.
pub(super) struct CandidateFile<'a> {
    pub path: &'a RelPath,
    pub role: Role,
    pub declares: Declares,
    /// The files with the most are outlined.
    pub promise: f64,
    by_words: f64,
    /// Those that are the same for all its passages.
    signals: Signals,
}

pub(super) struct FileScorer<'a> {
    query: &'a Query,
    worth: &'a Worth,
    usual_bytes: f64,
    activity: &'a Activity,
    just_now: Churn,
    /// By the commits whose subjects are like the query.
    alike: Churn,
}

impl<'a> FileScorer<'a> {
    pub fn new(
        query: &'a Query,
        worth: &'a Worth,
        activity: &'a Activity,
        usual_bytes: f64,
    ) -> Self {
        let subjects: Vec<_> = activity
            .subjects()
            .map(|subject| query.terms_in(subject))
            .collect();
        let rarities: [_; MAX_TERMS] = std::array::from_fn(|term| {
            rarity(
                subjects
                    .iter()
                    .filter(|subject| subject.contains(term))
                    .count(),
                subjects.len(),
            )
        });
        // Squared, so that a subject with several of the terms counts far more than several subjects with one each.
        let likeness = |age: usize| {
            let shared = (0..MAX_TERMS).filter(|term| subjects[age].contains(*term));
            (shared.map(|term| rarities[term]).sum::<f64>() / 5.0).powi(2)
        };
        Self {
            query,
            worth,
            usual_bytes,
            activity,
            just_now: activity.churn(JUST_NOW_HALF_LIFE, |_| 1.0),
            alike: activity.churn(ALIKE_HALF_LIFE, likeness),
        }
    }

    pub fn candidate<'p>(
        &self,
        path: &'p RelPath,
        file: &FileCounts,
        role: Role,
    ) -> CandidateFile<'p> {
        let worth_in = |text: &[u8]| self.worth.of(self.query.terms_in(text));
        // A term in the file's own name counts twice.
        let in_path = worth_in(path.as_bytes()) + worth_in(path.folder_and_name().1);
        let frame = self
            .query
            .traced_lines(path)
            .iter()
            .map(|traced| traced.weight)
            .fold(0.0, f64::max);
        let in_text = self.worth.bm25(
            &file.counts,
            file.bytes as f64 / self.usual_bytes,
            FILE_DAMPING,
        );
        let by_words = in_text + PATH_IN_PROMISE * in_path + FRAME_IN_PROMISE * frame;
        let changed_lately = self.activity.of(path);
        CandidateFile {
            path,
            role,
            declares: file.declares,
            promise: by_words
                * role_factor(self.query, role)
                * (1.0 + CHANGES_IN_PROMISE * changed_lately),
            by_words,
            signals: Signals {
                changed_lately,
                changed_just_now: self.just_now.of(path),
                changed_alike: self.alike.of(path),
                file_size: (file.bytes.max(SMALL_FILE_BYTES) as f64).ln(),
                ..Signals::default()
            },
        }
    }
}

/// A file among the best, divided into passages.
pub(super) struct SplitFile<'a> {
    pub file: CandidateFile<'a>,
    pub passages: Vec<Passage>,
}

pub(super) struct PassageScorer<'a> {
    query: &'a Query,
    among_files: Worth,
    /// A word that few files have may still be all over those files, and then tells their definitions apart badly.
    among_passages: Worth,
    best_by_words: f64,
}

impl<'a> PassageScorer<'a> {
    pub fn new(query: &'a Query, worth: &Worth, files: &[SplitFile]) -> Self {
        let passages = files.iter().flat_map(|each| &each.passages);
        let counts: Vec<_> = passages.map(|passage| &passage.counts).collect();
        let weights = query.terms.iter().map(Term::weight);
        Self {
            query,
            among_files: worth.as_shares(),
            among_passages: Worth::by_rarity(weights, &counts, counts.len()).as_shares(),
            best_by_words: files
                .iter()
                .map(|each| each.file.by_words)
                .fold(f64::MIN_POSITIVE, f64::max),
        }
    }

    pub fn signals(&self, file: &CandidateFile, passage: &Passage) -> Signals {
        let length = passage.own_lines as f64 / USUAL_DEFINITION_LINES;
        let mut evidence = Signals {
            code: self
                .among_passages
                .bm25(&passage.counts_in_code, length, PASSAGE_DAMPING),
            best_line: self.among_files.of(passage.best.terms),
            phrases: self.among_passages.of(passage.phrases)
                + self.among_passages.of(passage.phrases.predecessors()),
            matching_lines: (passage.matching_lines as f64).ln_1p(),
            frame: passage.frame,
            file: file.by_words / self.best_by_words,
            path: self
                .among_files
                .of(self.query.terms_in(file.path.as_bytes())),
            ..file.signals
        };
        let mut own_lines = passage.own_lines;
        if let Some(name) = &passage.name {
            self.measure_name(name, &mut evidence);
            // A comment above the name makes a definition no likelier to be the one.
            own_lines = own_lines.saturating_sub(name.line.saturating_sub(passage.start_line));
        }
        let mut factor = role_factor(self.query, role_of(file, passage));
        if passage.is_between_definitions {
            factor *= BESIDE_DEFINITIONS;
        }
        // Size is no evidence of the query, so being a test does not lessen it.
        Signals {
            size: (own_lines.max(1) as f64).ln(),
            file_size: file.signals.file_size,
            ..evidence.scaled(factor)
        }
    }

    fn measure_name(&self, name: &PassageName, signals: &mut Signals) {
        let terms = self.query.terms_in(name.own.as_bytes());
        signals.name = self.among_passages.of(terms);
        signals.name_coverage =
            (terms.len() as f64 / words(&name.own).len().max(1) as f64).min(1.0);
        signals.name_spelt = f64::from(self.query.spells(&name.own));
        signals.owner = self.among_files.of(self
            .query
            .terms_in(name.qualified.as_bytes())
            .without(terms));
    }
}

/// The role of the file, unless the passage is among tests that stand in a source file.
pub(super) fn role_of(file: &CandidateFile, passage: &Passage) -> Role {
    if passage.is_in_tests {
        file.role.max(Role::Test)
    } else {
        file.role
    }
}

/// How much of its evidence a file keeps. Source comes first, unless the query asks for tests, examples or docs.
fn role_factor(query: &Query, role: Role) -> f64 {
    let singular = role.name().trim_end_matches('s');
    let is_asked_for = query
        .terms
        .iter()
        .any(|term| term.word.trim_end_matches('s') == singular);
    match role {
        Role::Source => 1.0,
        Role::Test | Role::Example | Role::Docs if is_asked_for => 0.8,
        Role::Test | Role::Example | Role::Docs | Role::Config => 0.4,
        Role::Generated | Role::Vendored => 0.25,
    }
}
