//! How well a file, and then a passage, answers a query. The weights were fitted on real histories, as
//! `docs/benchmarks.md` says under "Ranking".

use super::passages::{Names, Passage};
use super::worth::{Counts, Worth, rarity};
use crate::base::path::RelPath;
use crate::git::{Activity, Churn};
use crate::read::query::{MAX_TERMS, Query, words};
use crate::source::role::Role;

/// What a test, an example, a document or a setting scores, beside source that is as good a match.
const BESIDE_SOURCE: f64 = 0.4;
/// The same for lines outside the definitions of a file that has some.
const BESIDE_DEFINITIONS: f64 = 0.7;
const USUAL_DEFINITION_LINES: f64 = 40.0;
const SMALL_FILE_BYTES: usize = 2000;

/// A file that has a term or a frame.
pub(super) struct Candidate<'a> {
    pub path: &'a RelPath,
    /// The files with the most are outlined.
    pub promise: f64,
    by_words: f64,
    by_history: f64,
    /// In a small file a passage has few rivals.
    by_smallness: f64,
    role: Role,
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
        let has = |terms: u32, term: usize| terms >> term & 1 == 1;
        let rarities: [_; MAX_TERMS] = std::array::from_fn(|term| {
            let having = subjects.iter().filter(|terms| has(**terms, term));
            rarity(having.count(), subjects.len())
        });
        let likeness = |age: usize| {
            let shared = (0..MAX_TERMS).filter(|term| has(subjects[age], *term));
            (shared.map(|term| rarities[term]).sum::<f64>() / 5.0).powi(2)
        };
        Self {
            query,
            worth,
            usual_bytes,
            activity,
            just_now: activity.churn(1.5, |_| 1.0),
            alike: activity.churn(200.0, likeness),
        }
    }

    pub fn candidate<'p>(
        &self,
        path: &'p RelPath,
        counts: &Counts,
        bytes: usize,
        role: Role,
    ) -> Candidate<'p> {
        let worth_in = |text: &[u8]| self.worth.of(self.query.terms_in(text));
        let by_path = worth_in(path.as_bytes()) + worth_in(path.folder_and_name().1);
        let frames = self.query.frames_in(path).map(|(_, weight)| weight);
        let by_words = self
            .worth
            .bm25(counts, bytes as f64 / self.usual_bytes, 0.4)
            + 0.9 * by_path
            + 30.0 * frames.fold(0.0, f64::max);
        let lately = self.activity.of(path);
        Candidate {
            path,
            promise: by_words * role_factor(self.query, role) * (1.0 + 0.15 * lately),
            by_words,
            by_history: 0.33 * lately + 1.19 * self.just_now.of(path) + 0.82 * self.alike.of(path),
            by_smallness: -0.52 * (bytes.max(SMALL_FILE_BYTES) as f64).ln(),
            role,
        }
    }
}

pub(super) struct DefinitionScorer<'a> {
    query: &'a Query,
    among_files: Worth,
    /// A word that few files have may still be all over those files, and then tells their definitions apart badly.
    among_passages: Worth,
    best_file: f64,
}

impl<'a> DefinitionScorer<'a> {
    pub fn new(query: &'a Query, worth: &Worth, outlined: &[(Candidate, Vec<Passage>)]) -> Self {
        let passages = outlined.iter().flat_map(|(_, passages)| passages);
        let counts = passages.map(|passage| &passage.counts);
        let by_words = outlined.iter().map(|(file, _)| file.by_words);
        Self {
            query,
            among_files: worth.as_shares(),
            among_passages: Worth::by_rarity(query, counts.clone(), counts.count()).as_shares(),
            best_file: by_words.fold(f64::MIN_POSITIVE, f64::max),
        }
    }

    pub fn score(&self, file: &Candidate, passage: &Passage) -> f64 {
        let length = passage.own_lines as f64 / USUAL_DEFINITION_LINES;
        let by_text = 3.26
            * self
                .among_passages
                .bm25(&passage.counts_in_code, length, 0.3)
            + 3.44 * self.among_files.of(passage.best.terms)
            + 1.84
                * (self.among_passages.of(passage.phrases)
                    + self.among_passages.of(passage.phrases >> 1))
            + 0.39 * (passage.matching_lines as f64).ln_1p();
        let by_file = 2.26 * file.by_words / self.best_file
            + 5.42
                * self
                    .among_files
                    .of(self.query.terms_in(file.path.as_bytes()))
            + file.by_history;
        // A comment above the name makes a definition no likelier to be the one.
        let preamble = (passage.names.as_ref())
            .map_or(0, |names| names.line.saturating_sub(passage.start_line));
        let by_size = 0.64 * (passage.own_lines.saturating_sub(preamble).max(1) as f64).ln();
        let by_name = (passage.names.as_ref()).map_or(0.0, |names| self.by_name(names));
        let shape = if passage.is_between_definitions {
            BESIDE_DEFINITIONS
        } else {
            1.0
        };
        let evidence = by_text + by_file + by_name + 100.0 * passage.frame;
        let role = if passage.is_in_tests {
            file.role.max(Role::Test)
        } else {
            file.role
        };
        evidence * shape * role_factor(self.query, role) + by_size + file.by_smallness
    }

    /// A name counts for the terms in it, and more the less else it has.
    fn by_name(&self, names: &Names) -> f64 {
        let terms = self.query.terms_in(names.own.as_bytes());
        let share = f64::from(terms.count_ones()) / words(&names.own).len().max(1) as f64;
        let in_owner = self.query.terms_in(names.qualified.as_bytes()) & !terms;
        2.62 * self.among_passages.of(terms)
            + 1.18 * share.min(1.0)
            + 1.54 * f64::from(self.query.spells(&names.own))
            + 7.68 * self.among_files.of(in_owner)
    }
}

/// Source comes first, unless the query asks for something else.
fn role_factor(query: &Query, role: Role) -> f64 {
    let mut asked = query
        .terms
        .iter()
        .map(|term| term.word.trim_end_matches('s'));
    let is_asked_for = asked.any(|word| word == role.name().trim_end_matches('s'));
    match role {
        Role::Source => 1.0,
        Role::Test | Role::Example | Role::Docs if is_asked_for => 0.8,
        Role::Test | Role::Example | Role::Docs | Role::Config => BESIDE_SOURCE,
        Role::Generated | Role::Vendored => 0.25,
    }
}
