//! Measures how well each file answers a query, before any is outlined.

use std::collections::HashSet;

use super::mentions::{Mention, ModulePath, Trace};
use super::query::Query;
use super::signals::FileSignals;
use super::terms::{Bm25, PairSet, TermCounts, Worth, relative_to_best};
use super::weights::WEIGHTS;
use crate::base::path::RelPath;
use crate::git::{Activity, Churn};
use crate::source::Declares;
use crate::source::role::Role;

const BY_PRESENCE: Bm25 = Bm25 {
    saturation: 1.2,
    damping: 0.4,
};
const BY_DENSITY: Bm25 = Bm25 {
    saturation: 12.0,
    damping: 0.8,
};
/// Where no candidate has phrases of this worth, even the best of them is weak evidence.
pub(super) const LEAST_BEST_PHRASES: f64 = 0.1;
const SMALL_FILE_BYTES: usize = 500;
const INTERNAL_FOLDERS: [&str; 7] = [
    "internal",
    "_internal",
    "detail",
    "impl",
    "compat",
    "legacy",
    "deprecated",
];
/// How much being a test, an example or a doc still counts against a file, when the query asks for such.
const WHEN_ASKED_FOR: f64 = 0.25;

/// After so many commits, a change counts half.
const JUST_NOW_HALF_LIFE: f64 = 1.5;
const ALIKE_HALF_LIFE: f64 = 200.0;

/// What the first pass learns of a file that has a term or a frame.
pub(super) struct FileCounts {
    pub counts: TermCounts,
    pub phrases: PairSet,
    pub bytes: usize,
    /// For a query that is a name: how much any line looks like its declaration.
    pub declares: Declares,
}

/// A file that may have the answer.
pub(super) struct CandidateFile<'a> {
    pub path: &'a RelPath,
    pub role: Role,
    pub declares: Declares,
    pub signals: FileSignals,
    /// The files with the most are outlined.
    pub promise: f64,
}

pub(super) struct FileMeasurer<'a> {
    pub query: &'a Query,
    pub worth: &'a Worth,
    pub trace: &'a Trace,
    pub activity: &'a Activity,
    pub usual_bytes: f64,
}

impl FileMeasurer<'_> {
    /// The most promising first.
    pub fn candidates<'p>(
        &self,
        found: &'p [(RelPath, FileCounts)],
        roles: &[Role],
    ) -> Vec<CandidateFile<'p>> {
        let just_now = self.activity.churn(JUST_NOW_HALF_LIFE, |_| 1.0);
        let alike = self.churn_of_like_commits();
        let paths: HashSet<_> = found.iter().map(|(path, _)| path.as_bytes()).collect();
        let mut files = Vec::new();
        for ((path, file), role) in found.iter().zip(roles) {
            let length = file.bytes as f64 / self.usual_bytes;
            let mut signals = FileSignals {
                words: self.worth.bm25(&file.counts, length, BY_PRESENCE),
                density: self.worth.bm25(&file.counts, length, BY_DENSITY),
                phrases: self
                    .worth
                    .of_phrases(&self.query.vocabulary.pairs, file.phrases),
                frame: self.trace.weight_of(path),
                size: (file.bytes.max(SMALL_FILE_BYTES) as f64).log10(),
                declarations_only: f64::from(only_declares(path.as_bytes(), &paths)),
                changed_lately: self.activity.of(path),
                changed_just_now: just_now.of(path),
                changed_alike: alike.of(path),
                ..self.path_signals(path)
            };
            set_role(&mut signals, self.query, *role);
            files.push(CandidateFile {
                path,
                role: *role,
                declares: file.declares,
                signals,
                promise: 0.0,
            });
        }
        relative_to_best(files.iter_mut().map(|file| &mut file.signals.words), 0.0);
        relative_to_best(files.iter_mut().map(|file| &mut file.signals.density), 0.0);
        relative_to_best(
            files.iter_mut().map(|file| &mut file.signals.phrases),
            LEAST_BEST_PHRASES,
        );
        for file in &mut files {
            file.promise = file.signals.score(&WEIGHTS.promise);
        }
        files.sort_by(|a, b| b.promise.total_cmp(&a.promise));
        files
    }

    fn path_signals(&self, path: &RelPath) -> FileSignals {
        let module = ModulePath::of(path);
        let in_name = self.query.terms_in(module.name.as_bytes());
        let folders = module.folders.join("/");
        let in_folders = self
            .query
            .terms_in(folders.as_bytes())
            .union(self.query.terms_akin_to(&folders))
            .without(in_name);
        let mention = self.query.mentions.mention_of(&module);
        let is_internal = module.folders.iter().any(|folder| {
            INTERNAL_FOLDERS
                .iter()
                .any(|name| name.eq_ignore_ascii_case(folder))
        });
        FileSignals {
            name: self.worth.of(in_name),
            best_in_name: self.worth.of_best(in_name),
            best_akin_to_name: self
                .worth
                .of_best(self.query.terms_akin_to(&module.name).without(in_name)),
            whole_name: f64::from(
                !in_name.is_empty() && self.query.coverage_of(&module.name) >= 1.0,
            ),
            folders: self.worth.of(in_folders),
            best_in_folders: self.worth.of_best(in_folders),
            named_as_module: f64::from(mention == Mention::AsModule),
            named_as_file: f64::from(mention == Mention::AsFile),
            depth: module.folders.len() as f64,
            internal: f64::from(is_internal),
            ..FileSignals::default()
        }
    }

    fn churn_of_like_commits(&self) -> Churn {
        let subjects: Vec<_> = self
            .activity
            .subjects()
            .map(|subject| self.query.terms_in(subject))
            .collect();
        let terms = self.query.terms();
        let worth = Worth::among(subjects.iter().copied(), subjects.len(), |term, rarity| {
            terms[term].weight() * rarity
        });
        // Squared, so that a subject with several of the terms counts far more than several subjects with one each.
        self.activity.churn(ALIKE_HALF_LIFE, |age| {
            (3.0 * worth.of(subjects[age])).powi(2)
        })
    }
}

/// Source comes first, unless the query asks for tests, examples or docs. An issue that speaks of them does not.
pub(super) fn set_role(signals: &mut FileSignals, query: &Query, role: Role) {
    let singular = role.name().trim_end_matches('s');
    let is_asked_for = query.is_short
        && query
            .terms()
            .iter()
            .any(|term| term.word.trim_end_matches('s') == singular);
    let unasked = if is_asked_for { WHEN_ASKED_FOR } else { 1.0 };
    match role {
        Role::Source => {}
        Role::Test => signals.test = unasked,
        Role::Example | Role::Docs => signals.not_source = unasked,
        Role::Config => signals.not_source = 1.0,
        Role::Generated | Role::Vendored => signals.not_source = 1.5,
    }
}

/// A C++ header is not such a file, since it has the templates and the docs.
fn only_declares(path: &[u8], others: &HashSet<&[u8]>) -> bool {
    match path.strip_suffix(b".h") {
        Some(stem) => others.contains([stem, b".c"].concat().as_slice()),
        None => path.ends_with(b".d.ts") || path.ends_with(b".pyi"),
    }
}
