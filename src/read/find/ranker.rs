//! Takes a query through the steps of the ranking, which the folder's `mod.rs` lists.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::file_signals::{CandidateFile, FileCounts, FileMeasurer};
use super::mentions::{ModulePath, Trace};
use super::order::{best_first, signals_as_json};
use super::passage_signals::{SplitFile, measure};
use super::passages::PassageSplitter;
use super::query::Query;
use super::results::RankedPassage;
use super::terms::{TermCounts, TermSet, Worth};
use super::vocabulary::TermKind;
use crate::base::error::Result;
use crate::base::matcher::{MatchOptions, Matcher};
use crate::base::message::{Message, message};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{clip, some_of};
use crate::read::definitions::last_word;
use crate::read::notes::{missing_paths, passed_over};
use crate::read::search::matches::EVERY_LINE;
use crate::source::{Content, Declares, FileText, Scope, Survey, Workspace};

/// So many files are outlined, or two more than the results that are wanted.
const OUTLINED_FILES: usize = 12;
/// So many more are outlined because they seem to declare the name that is the query, or hold a frame of its trace.
const EXTRA_FILES: usize = 8;
/// The log has the signals of so many files that were not outlined.
const LOGGED_FILES: usize = 60;
/// A larger file is data, or was generated.
const MAX_FILE_BYTES: usize = 4 << 20;
/// A term that few files have is worth more, but less so than in plain BM25: the rarest words of an issue are the names
/// in its example.
const RARITY_EXPONENT: f64 = 0.6;

pub(super) struct Ranking {
    /// The best first.
    pub results: Vec<RankedPassage>,
    /// What of the query, or of the files, had no part in it.
    pub notes: Message,
}

pub(super) struct Ranker<'a, 's> {
    workspace: &'a Workspace,
    scope: &'a Scope<'s>,
    query: Query,
    /// For a query that is a name, its last word.
    declared_word: Option<Matcher>,
    /// Of all the text files that were searched.
    total_files: AtomicUsize,
    total_bytes: AtomicUsize,
}

impl<'a, 's> Ranker<'a, 's> {
    pub fn new(workspace: &'a Workspace, scope: &'a Scope<'s>, query: &str) -> Result<Self> {
        let query = Query::parse(query)?;
        let whole_word = MatchOptions {
            literal: true,
            word: true,
            ..MatchOptions::default()
        };
        let declared_word = query
            .name
            .as_ref()
            .map(|name| Matcher::with("query", last_word(name), whole_word));
        Ok(Self {
            workspace,
            scope,
            query,
            declared_word: declared_word.transpose()?,
            total_files: AtomicUsize::new(0),
            total_bytes: AtomicUsize::new(0),
        })
    }

    /// `glob` is the one of the scope, as the caller wrote it.
    pub fn rank(&self, wanted: usize, glob: Option<&str>) -> Result<Ranking> {
        let (survey, activity) = self.workspace.with_activity(|| {
            self.scope
                .survey(|_| true, |path, content| self.count_terms(path, content))
        });
        let survey = survey?;
        let paths: Vec<_> = survey.found.iter().map(|(path, _)| path).collect();
        let trace = self.query.mentions.trace_in(paths.iter().copied());
        let total_files = self.total_files.load(Ordering::Relaxed);
        let present = survey.found.iter().map(|(_, file)| file.counts.present);
        let worth = Worth::among(present, total_files, |term, rarity| {
            self.query.terms()[term].weight() * rarity.powf(RARITY_EXPONENT)
        });
        let measurer = FileMeasurer {
            query: &self.query,
            worth: &worth,
            trace: &trace,
            activity: &activity,
            usual_bytes: self.total_bytes.load(Ordering::Relaxed).max(1) as f64
                / total_files as f64,
        };
        let mut others = measurer.candidates(&survey.found, &self.workspace.roles(&paths));
        let chosen = take_most_promising(&mut others, OUTLINED_FILES.max(wanted + 2));
        let files = self.split(chosen, &worth, &trace)?;
        let measured = measure(&self.query, &worth, &files);
        others.truncate(LOGGED_FILES);
        log::trace!("signals {}", signals_as_json(&measured, &others));

        let mut results = Vec::new();
        for each in best_first(&self.query, &measured).iter().take(wanted) {
            results.push(RankedPassage::new(
                &self.query,
                each.file.path,
                each.passage,
            ));
        }
        let notes = if results.is_empty() {
            self.why_nothing(&survey, glob)
        } else {
            self.what_is_left(&survey, &trace)
        };
        Ok(Ranking { results, notes })
    }

    /// `None` for a file that has changed since it was counted.
    fn text_of(&self, path: &RelPath) -> Option<FileText> {
        self.scope.content(path).ok()?.text(path).ok()
    }

    fn count_terms(&self, path: &RelPath, content: Content) -> Result<Option<FileCounts>> {
        let Content::Text(text) = content else {
            return Ok(None);
        };
        let Some(whole) = text.as_str().filter(|whole| whole.len() <= MAX_FILE_BYTES) else {
            return Ok(None);
        };
        self.total_files.fetch_add(1, Ordering::Relaxed);
        self.total_bytes.fetch_add(whole.len(), Ordering::Relaxed);
        let mut counts = TermCounts::default();
        let mut phrases = self.query.phrase_finder();
        for hit in self.query.hits(whole.as_bytes()) {
            counts.add(hit.term);
            phrases.add(hit);
        }
        for hit in self.query.hits(path.as_bytes()) {
            counts.add(hit.term);
        }
        let akin = self.query.terms_akin_to(&ModulePath::of(path).name);
        for term in akin.without(counts.present).iter() {
            counts.add(term);
        }
        if counts.present.is_empty() && !self.query.mentions.may_have_frame_in(path) {
            return Ok(None);
        }
        let mut declares = Declares::No;
        if let Some(word) = &self.declared_word
            && self
                .terms_of_declared_word()
                .without(counts.present)
                .is_empty()
        {
            text.search(word, &EVERY_LINE, &self.workspace.control, |hit| {
                declares = declares.max(hit.declares)
            })?;
        }
        Ok(Some(FileCounts {
            counts,
            phrases: phrases.found,
            bytes: whole.len(),
            declares,
        }))
    }

    fn terms_of_declared_word(&self) -> TermSet {
        let name = self.query.name.as_deref().unwrap_or_default();
        self.query.terms_in(last_word(name).as_bytes())
    }

    fn split<'p>(
        &self,
        files: Vec<CandidateFile<'p>>,
        worth: &Worth,
        trace: &Trace,
    ) -> Result<Vec<SplitFile<'p>>> {
        let parts = parallel::map(&files, |file| {
            let text = self.text_of(file.path)?;
            let outline = self.workspace.outlines().of_text(file.path, &text);
            let outline = outline.map(|(_, outline)| outline).unwrap_or_default();
            let splitter = PassageSplitter {
                query: &self.query,
                worth,
                traced: trace.lines_in(file.path),
            };
            let text = text.as_str()?;
            Some((splitter.split(text, &outline), self.query.quotes_in(text)))
        });
        self.workspace.control.check()?;
        let mut split = Vec::new();
        for (file, parts) in files.into_iter().zip(parts) {
            let (passages, quotes) = parts.unwrap_or_default();
            split.push(SplitFile {
                file,
                passages,
                quotes,
            });
        }
        Ok(split)
    }

    fn why_nothing(&self, survey: &Survey<FileCounts>, glob: Option<&str>) -> Message {
        let mut notes =
            message!("No file has these words. Try others, or <grep_files> for exact text.");
        if !self.query.terms().iter().all(|term| term.word.is_ascii()) {
            notes.push_sentence("Words are not translated: give them in the language of the code.");
        }
        for note in passed_over(self.workspace, self.scope, survey, glob, true) {
            notes.push_sentence(note);
        }
        notes.push_sentence("Files above 4 MiB are not ranked.");
        notes
    }

    fn what_is_left(&self, survey: &Survey<FileCounts>, trace: &Trace) -> Message {
        let mut notes = Message::default();
        notes.push_sentence(missing_paths(self.scope));
        if self.query.is_cut {
            notes.push_sentence("Only the first and last 32 KiB of the query were read.");
        }
        let terms = self.query.terms();
        let left_out = self.query.vocabulary.left_out;
        if left_out > 0 {
            notes.push_sentence(format!(
                "Ranked by the {} chief words of {}.",
                terms.len(),
                terms.len() + left_out
            ));
        }
        let present = survey.found.iter().map(|(_, file)| file.counts.present);
        let present = present.fold(TermSet::default(), TermSet::union);
        // Many pairs of characters straddle two words, so they are named only if the files have none of them.
        let has_any_pair = present
            .iter()
            .any(|term| terms[term].kind == TermKind::CharacterPair);
        let mut unknown = Vec::new();
        for (index, term) in terms.iter().enumerate() {
            let is_telling = match term.kind {
                TermKind::Word | TermKind::Identifier => true,
                TermKind::CharacterPair => !has_any_pair,
                TermKind::Weak => false,
            };
            if is_telling && !present.contains(index) {
                unknown.push(clip(&term.word, 40));
            }
        }
        if !unknown.is_empty() {
            notes.push_sentence(format!("In no file: {}.", some_of(unknown.iter())));
        }
        if !trace.foreign.is_empty() {
            let names = trace
                .foreign
                .iter()
                .map(|path| path.rsplit('/').next().unwrap_or(path));
            notes.push_sentence(format!("Frames in other code: {}.", some_of(names)));
        }
        notes
    }
}

/// Takes the files to outline out of `files`, which are in the order of their promise.
fn take_most_promising<'p>(
    files: &mut Vec<CandidateFile<'p>>,
    count: usize,
) -> Vec<CandidateFile<'p>> {
    let mut chosen: Vec<_> = files.drain(..count.min(files.len())).collect();
    // Hundreds of files may use a name more often than the one that defines it does.
    let mut extra: Vec<_> = files
        .extract_if(.., |file| {
            file.declares != Declares::No || file.signals.frame >= 0.5
        })
        .collect();
    extra.sort_by_key(|file| (Reverse(file.declares), file.role));
    chosen.extend(extra.into_iter().take(EXTRA_FILES));
    chosen
}
