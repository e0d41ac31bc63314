//! Puts the passages of the outlined files in one order.
//!
//! The best passage of each file has that file's score. Its other passages are set back, so that ten results show
//! several files when the query leaves the file in doubt, and several passages of one file when it does not.

use serde_json::{Value, json};

use super::file_signals::{CandidateFile, set_role};
use super::passage_signals::{MeasuredFile, MeasuredPassage};
use super::passages::Passage;
use super::query::Query;
use super::signals::{FileSignals, OutlineSignals, PassageSignals};
use super::weights::WEIGHTS;
use crate::source::role::Role;

/// What a passage loses for not being its file's best, for each better one there, and for each point that it is behind.
const NOT_THE_BEST: f64 = 2.0;
const FOR_EACH_BETTER: f64 = 0.1;
const FOR_EACH_POINT: f64 = 0.5;
/// A file may give so many results that have none of the words themselves.
const GUESSES_IN_FILE: usize = 3;
/// So many definitions that the query names come before all other results.
const MAX_NAMED_FIRST: usize = 3;

pub(super) struct ScoredPassage<'a> {
    pub file: &'a CandidateFile<'a>,
    pub passage: &'a Passage,
    role: Role,
    score: f64,
}

pub(super) fn best_first<'a>(query: &Query, files: &[MeasuredFile<'a>]) -> Vec<ScoredPassage<'a>> {
    let mut ranked = Vec::new();
    for file in files {
        // The tests that stand in a source file rank as a file of their own.
        let (own, tests) = file
            .passages
            .iter()
            .partition(|each| each.role == file.file.role);
        ranked.extend(score_in_file(query, file, own));
        ranked.extend(score_in_file(query, file, tests));
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));
    if query.is_bare_trace {
        ranked.sort_by(|a, b| b.passage.frame.total_cmp(&a.passage.frame));
    }
    put_named_first(&mut ranked);
    ranked
}

/// `passages` all have one role.
fn score_in_file<'a>(
    query: &Query,
    file: &MeasuredFile<'a>,
    mut passages: Vec<&MeasuredPassage<'a>>,
) -> Vec<ScoredPassage<'a>> {
    passages.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut guesses = 0;
    passages.retain(|each| {
        let is_guess = each.passage.matching_lines == 0;
        guesses += usize::from(is_guess);
        !is_guess || guesses <= GUESSES_IN_FILE
    });
    let Some(best) = passages.first() else {
        return Vec::new();
    };
    let mut signals = file.file.signals;
    set_role(&mut signals, query, best.role);
    let file_score = signals.score(&WEIGHTS.file) + file.outline.score(&WEIGHTS.outline);
    let mut scored = Vec::new();
    for (better, each) in passages.iter().enumerate() {
        let mut score = file_score;
        if better > 0 {
            score -= NOT_THE_BEST
                + FOR_EACH_BETTER * better as f64
                + FOR_EACH_POINT * (best.score - each.score);
        }
        scored.push(ScoredPassage {
            file: file.file,
            passage: each.passage,
            role: each.role,
            score,
        });
    }
    scored
}

/// Moves the definitions that the query names to the front: source before tests, and a type before its constructor.
fn put_named_first(ranked: &mut [ScoredPassage]) {
    let standing = |each: &ScoredPassage| {
        let name = each.passage.name.as_ref()?;
        // An outline may not know the package, as in `http.Client`, so the last part of the query is the next best.
        let is_partial = !name.is_the_query;
        let group = (each.role, is_partial);
        (name.is_the_query || name.ends_the_query).then_some((group, !name.is_type))
    };
    let mut group_of_first = None;
    for place in 0..MAX_NAMED_FIRST {
        let named =
            (place..ranked.len()).filter_map(|index| Some((standing(&ranked[index])?, index)));
        let Some(((group, _), index)) = named.min() else {
            return;
        };
        // Namesakes in tests or examples keep their places, if source has the name too.
        if *group_of_first.get_or_insert(group) != group {
            return;
        }
        ranked[place..=index].rotate_right(1);
    }
}

/// All that the order rests on, for `benches/fit_ranking.py`. `others` are the best files that were not outlined.
pub(super) fn signals_as_json(files: &[MeasuredFile], others: &[CandidateFile]) -> Value {
    let mut rows = Vec::new();
    for each in files {
        let passages = each
            .passages
            .iter()
            .filter(|passage| passage.role == each.file.role);
        let passages = passages.map(|each| json!([each.passage.start_line, each.signals.values()]));
        rows.push(json!({
            "path": each.file.path,
            "file": each.file.signals.values(),
            "outline": each.outline.values(),
            "passages": passages.collect::<Vec<_>>(),
        }));
    }
    for file in others {
        rows.push(json!({"path": file.path, "file": file.signals.values()}));
    }
    let names = json!({"file": FileSignals::NAMES, "outline": OutlineSignals::NAMES, "passage": PassageSignals::NAMES});
    json!({"names": names, "files": rows})
}
