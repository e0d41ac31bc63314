//! Ranks definitions by a query, with no index.
//!
//! 1. `query` turns the caller's words into terms, and a stack trace into frames.
//! 2. One pass counts the terms in every file, and `score` gives each file its promise.
//! 3. Only the most promising files are outlined, and `passages` divides them into their definitions.
//! 4. `score` measures the `signals` of each passage, and `weights` make a score of them.
//! 5. `results` shows the best, and `code` adds their lines.

mod code;
mod passages;
mod query;
mod results;
mod score;
mod signals;
mod terms;
mod weights;

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use self::passages::{Passage, PassageSplitter};
use self::query::{Query, Term, TermKind};
use self::results::{RankedPassage, RankedPassages};
use self::score::{CandidateFile, FileCounts, FileScorer, PassageScorer, SplitFile, role_of};
use self::terms::{TermCounts, Worth};
use self::weights::WEIGHTS;
use super::definitions::last_word;
use super::notes::passed_over;
use super::search::matches::EVERY_LINE;
use crate::base::error::Result;
use crate::base::matcher::{MatchOptions, Matcher};
use crate::base::message::{Message, message};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count};
use crate::reply::{Entries, Page, Pager};
use crate::source::{Content, Declares, FileText, Scope, Survey, Workspace};

pub(crate) const USUAL_COUNT: usize = 10;

/// So many files are outlined, and one more for each result past the usual number.
const OUTLINED_FILES: usize = 16;
/// For a query that is a name, so many more are outlined because they seem to declare it.
const DECLARING_FILES: usize = 8;
/// So many definitions of that name come before all other results.
const MAX_NAMED_FIRST: usize = 3;
/// A larger file is data, or was generated.
const MAX_FILE_BYTES: usize = 4 << 20;
/// A file may give so many results that have none of the words themselves.
const GUESSES_IN_FILE: usize = 3;

pub(crate) struct FindRequest<'a> {
    pub query: &'a str,
    pub scope: Scope<'a>,
    pub glob: Option<&'a str>,
    pub count: usize,
    pub offset: usize,
    /// Whether the best results come with their code. By default they do in a brief reply.
    pub with_code: Option<bool>,
    pub has_own_budget: bool,
}

struct Finder<'a, 's> {
    workspace: &'a Workspace,
    request: &'a FindRequest<'s>,
    query: Query,
    /// For a query that is a name, its last word.
    declared_word: Option<Matcher>,
    /// Of all the text files that were searched.
    total_files: AtomicUsize,
    total_bytes: AtomicUsize,
}

struct ScoredPassage<'a> {
    file: &'a CandidateFile<'a>,
    passage: &'a Passage,
    score: f64,
}

pub(crate) fn find(
    workspace: &Workspace,
    request: &FindRequest,
    pager: &Pager,
) -> Result<Page<RankedPassages>> {
    let finder = Finder::new(workspace, request)?;
    let (survey, activity) = workspace.with_activity(|| {
        request
            .scope
            .survey(|_| true, |path, content| finder.count_terms(path, content))
    });
    let survey = survey?;

    let total_files = finder.total_files.load(Ordering::Relaxed);
    let usual_bytes = finder.total_bytes.load(Ordering::Relaxed) as f64 / total_files as f64;
    let counts: Vec<_> = survey.found.iter().map(|(_, file)| &file.counts).collect();
    let worth = Worth::by_rarity(
        finder.query.terms.iter().map(Term::weight),
        &counts,
        total_files,
    );
    let scorer = FileScorer::new(&finder.query, &worth, &activity, usual_bytes);
    let files = finder.split(finder.most_promising(&survey, &scorer), &worth)?;
    let mut results = finder.best_passages(&files, &worth);

    let notes = finder.notes(&survey, results.is_empty());
    let page_of = |results: &[RankedPassage]| {
        Page::new(RankedPassages {
            results: results.to_vec(),
        })
        .note(notes.clone())
    };
    if request.with_code.unwrap_or(pager.brief().is_some()) {
        let mut budget = pager.brief().unwrap_or(pager.budget);
        if !request.has_own_budget {
            budget = budget.at_most(code::CODE_TOKENS);
        }
        let offset = request.offset.min(results.len());
        code::add(&request.scope, &mut results[offset..], budget, |results| {
            budget.fits(&page_of(results).text())
        });
    }
    let entries = Entries::new("Results", request.offset, results.len())
        .called(count(results.len(), "best result"));
    pager.paged(entries, |range| page_of(&results[range]))
}

impl<'a, 's> Finder<'a, 's> {
    fn new(workspace: &'a Workspace, request: &'a FindRequest<'s>) -> Result<Self> {
        let query = Query::parse(request.query)?;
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
            request,
            query,
            declared_word: declared_word.transpose()?,
            total_files: AtomicUsize::new(0),
            total_bytes: AtomicUsize::new(0),
        })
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
        for hit in self
            .query
            .hits(whole.as_bytes())
            .chain(self.query.hits(path.as_bytes()))
        {
            counts.add(hit.term);
        }
        if counts == TermCounts::default() && self.query.traced_lines(path).is_empty() {
            return Ok(None);
        }
        let mut declares = Declares::No;
        if let Some(word) = &self.declared_word
            && (0..self.query.terms.len()).all(|term| counts.has(term))
        {
            text.search(word, &EVERY_LINE, &self.workspace.control, |hit| {
                declares = declares.max(hit.declares)
            })?;
        }
        Ok(Some(FileCounts {
            counts,
            bytes: whole.len(),
            declares,
        }))
    }

    fn wanted(&self) -> usize {
        self.request.offset + self.request.count
    }

    fn most_promising<'p>(
        &self,
        survey: &'p Survey<FileCounts>,
        scorer: &FileScorer,
    ) -> Vec<CandidateFile<'p>> {
        let paths: Vec<_> = survey.found.iter().map(|(path, _)| path).collect();
        let with_roles = survey.found.iter().zip(self.workspace.roles(&paths));
        let mut files: Vec<_> = with_roles
            .map(|((path, file), role)| scorer.candidate(path, file, role))
            .collect();
        files.sort_by(|a, b| b.promise.total_cmp(&a.promise));
        let outlined = OUTLINED_FILES + self.wanted().saturating_sub(USUAL_COUNT);
        // Hundreds of files may use a name more often than the one that defines it does.
        let mut declaring = files.split_off(outlined.min(files.len()));
        declaring.retain(|file| file.declares != Declares::No);
        declaring.sort_by_key(|file| (Reverse(file.declares), file.role));
        files.extend(declaring.into_iter().take(DECLARING_FILES));
        files
    }

    /// `None` for a file that has changed since it was counted.
    fn text_of(&self, path: &RelPath) -> Option<FileText> {
        self.request.scope.content(path).ok()?.text(path).ok()
    }

    fn split<'p>(
        &self,
        files: Vec<CandidateFile<'p>>,
        worth: &Worth,
    ) -> Result<Vec<SplitFile<'p>>> {
        let passages = parallel::map(&files, |file| {
            let text = self.text_of(file.path)?;
            let outline = self.workspace.outlines().of_text(file.path, &text);
            let outline = outline.map(|(_, outline)| outline).unwrap_or_default();
            Some(
                PassageSplitter::new(&self.query, worth, file.path).split(text.as_str()?, &outline),
            )
        });
        self.workspace.control.check()?;
        let split = files.into_iter().zip(passages);
        Ok(split
            .map(|(file, passages)| SplitFile {
                file,
                passages: passages.unwrap_or_default(),
            })
            .collect())
    }

    fn best_passages(&self, files: &[SplitFile], worth: &Worth) -> Vec<RankedPassage> {
        let scorer = PassageScorer::new(&self.query, worth, files);
        let best_first = |a: &ScoredPassage, b: &ScoredPassage| b.score.total_cmp(&a.score);
        let mut ranked = Vec::new();
        for SplitFile { file, passages } in files {
            let mut guesses = Vec::new();
            for passage in passages {
                let signals = scorer.signals(file, passage);
                // `benches/fit_ranking.py` reads these lines.
                log::trace!(
                    "signals {}",
                    json!({"path": file.path, "start_line": passage.start_line, "signals": signals})
                );
                let scored = ScoredPassage {
                    file,
                    passage,
                    score: signals.score(&WEIGHTS),
                };
                if passage.matching_lines > 0 {
                    ranked.push(scored);
                } else {
                    guesses.push(scored);
                }
            }
            guesses.sort_by(best_first);
            ranked.extend(guesses.into_iter().take(GUESSES_IN_FILE));
        }
        ranked.sort_by(best_first);
        put_named_first(&mut ranked);
        ranked.truncate(self.wanted());
        ranked
            .iter()
            .map(|each| RankedPassage::new(&self.query, each.file.path, each.passage))
            .collect()
    }

    fn notes(&self, survey: &Survey<FileCounts>, found_nothing: bool) -> Message {
        if found_nothing {
            let mut notes =
                message!("No file has these words. Try others, or <grep_files> for exact text.");
            for note in passed_over(
                self.workspace,
                &self.request.scope,
                survey,
                self.request.glob,
                true,
            ) {
                notes.push_sentence(note);
            }
            notes.push_sentence("Files above 4 MiB are not ranked.");
            return notes;
        }
        let mut unknown = Vec::new();
        for (index, term) in self.query.terms.iter().enumerate() {
            if term.kind == TermKind::Word
                && !survey.found.iter().any(|(_, file)| file.counts.has(index))
            {
                unknown.push(clip(&term.word, 40));
            }
        }
        unknown.truncate(5);
        if unknown.is_empty() {
            return Message::default();
        }
        message!("In no file: {}.", unknown.join(", "))
    }
}

/// Moves the definitions that the query names to the front: source before tests, and a type before its constructor.
fn put_named_first(ranked: &mut [ScoredPassage]) {
    let standing = |each: &ScoredPassage| {
        let name = each
            .passage
            .name
            .as_ref()
            .filter(|name| name.is_the_query)?;
        Some((role_of(each.file, each.passage), name.is_callable))
    };
    let mut role_of_first = None;
    for place in 0..MAX_NAMED_FIRST {
        let named =
            (place..ranked.len()).filter_map(|index| Some((standing(&ranked[index])?, index)));
        let Some(((role, _), index)) = named.min() else {
            return;
        };
        // Namesakes in tests or examples keep their places, if source has the name too.
        if *role_of_first.get_or_insert(role) != role {
            return;
        }
        ranked[place..=index].rotate_right(1);
    }
}
