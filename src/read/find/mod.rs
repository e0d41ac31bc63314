//! Ranks definitions by a query, with no index: one pass counts its words in every file, and only the best files are
//! outlined.

mod passages;
mod score;
mod worth;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use self::passages::{Passage, Passages};
use self::score::{Candidate, DefinitionScorer, FileScorer};
use self::worth::{Counts, Worth};
use super::catalog::span;
use super::notes::passed_over;
use super::query::Query;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::{Content, Scope, Workspace};

/// So many files are outlined, and one more for each result past the usual number.
const OUTLINED_FILES: usize = 16;
pub(crate) const USUAL_COUNT: usize = 10;
/// A larger file is data, or was generated.
const MAX_FILE_BYTES: usize = 4 << 20;
/// A file may give so many results that have none of the words themselves.
const GUESSES_IN_FILE: usize = 3;
const LINE_CHARS: usize = 90;

pub(crate) struct FindRequest<'a> {
    pub query: &'a str,
    pub scope: Scope<'a>,
    pub glob: Option<&'a str>,
    pub count: usize,
    pub offset: usize,
}

#[derive(Serialize)]
pub(crate) struct Findings {
    results: Vec<Finding>,
}

#[derive(Clone, Serialize)]
struct Finding {
    path: RelPath,
    symbol: Option<String>,
    start_line: usize,
    end_line: usize,
    line: usize,
    text: String,
    /// Whether `line` is the one that has its name.
    #[serde(skip)]
    is_declaration: bool,
}

pub(crate) fn find(
    workspace: &Workspace,
    request: &FindRequest,
    pager: &Pager,
) -> Result<Page<Findings>> {
    let query = Query::parse(request.query)?;
    let (files, bytes) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let tally = |path: &RelPath, content: Content| {
        let Content::Text(text) = content else {
            return Ok(None);
        };
        let Some(text) = text.as_str().filter(|text| text.len() <= MAX_FILE_BYTES) else {
            return Ok(None);
        };
        files.fetch_add(1, Ordering::Relaxed);
        bytes.fetch_add(text.len(), Ordering::Relaxed);
        let mut counts = Counts::default();
        query
            .hits(text.as_bytes())
            .chain(query.hits(path.as_bytes()))
            .for_each(|(term, _)| counts[term] = counts[term].saturating_add(1));
        Ok(
            (counts != Counts::default() || query.frames_in(path).next().is_some())
                .then_some((counts, text.len())),
        )
    };
    let (survey, activity) = workspace.with_activity(|| request.scope.survey(|_| true, tally));
    let (survey, files) = (survey?, files.into_inner());
    let counts = survey.found.iter().map(|(_, (counts, _))| counts);
    let worth = Worth::by_rarity(&query, counts, files);
    let usual_bytes = bytes.into_inner() as f64 / files as f64;
    let scorer = FileScorer::new(&query, &worth, &activity, usual_bytes);
    let paths: Vec<_> = survey.found.iter().map(|(path, _)| path).collect();
    let with_roles = survey.found.iter().zip(workspace.roles(&paths));
    let mut candidates: Vec<_> = with_roles
        .map(|((path, (counts, bytes)), role)| scorer.candidate(path, counts, *bytes, role))
        .collect();
    candidates.sort_by(|a, b| b.promise.total_cmp(&a.promise));
    let wanted = request.offset + request.count;
    candidates.truncate(OUTLINED_FILES + wanted.saturating_sub(USUAL_COUNT));
    let passages = parallel::map(&candidates, |file| {
        let text = request
            .scope
            .content(file.path)
            .ok()?
            .text(file.path)
            .ok()?;
        let outline = workspace.outlines().of_text(file.path, &text);
        let outline = outline.map(|(_, outline)| outline).unwrap_or_default();
        let reader = Passages::new(&query, &worth, file.path);
        Some(reader.split(text.as_str()?, &outline))
    });
    workspace.control.check()?;
    let passages = passages.into_iter().map(Option::unwrap_or_default);
    let outlined: Vec<_> = candidates.into_iter().zip(passages).collect();
    let results = best(&query, &worth, &outlined, wanted);

    let unknown = query.terms.iter().enumerate().filter(|(index, term)| {
        let mut found = survey.found.iter();
        term.weight == 1.0 && found.all(|(_, (counts, _))| counts[*index] == 0)
    });
    let unknown: Vec<_> = unknown
        .map(|(_, term)| clip(&term.word, 40))
        .take(5)
        .collect();
    let mut notes = vec![match results.is_empty() {
        true => {
            Some("No file has these words. Try others, or grep_files for exact text.".to_owned())
        }
        false => (!unknown.is_empty()).then(|| format!("In no file: {}.", unknown.join(", "))),
    }];
    if results.is_empty() {
        notes.extend(passed_over(
            workspace,
            &request.scope,
            &survey,
            request.glob,
            true,
        ));
        notes.push(Some("Files above 4 MiB are not ranked.".to_owned()));
    }
    let entries = Entries::new("Results", request.offset, results.len())
        .called(count(results.len(), "best result"));
    pager.paged(entries, |range| {
        Page::new(Findings {
            results: results[range].to_vec(),
        })
        .notes(notes.clone())
    })
}

fn best(
    query: &Query,
    worth: &Worth,
    outlined: &[(Candidate, Vec<Passage>)],
    wanted: usize,
) -> Vec<Finding> {
    let scorer = DefinitionScorer::new(query, worth, outlined);
    let mut ranked = Vec::new();
    for (file, passages) in outlined {
        let scored = passages
            .iter()
            .map(|passage| (scorer.score(file, passage), file.path, passage));
        let (mut guesses, matches): (Vec<_>, Vec<_>) =
            scored.partition(|(_, _, passage)| passage.matching_lines == 0);
        guesses.sort_by(|a, b| b.0.total_cmp(&a.0));
        guesses.truncate(GUESSES_IN_FILE);
        ranked.extend(matches.into_iter().chain(guesses));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let findings = ranked.into_iter().map(|(_, path, passage)| Finding {
        path: path.clone(),
        symbol: (passage.names.as_ref())
            .map(|names| clip(&names.qualified, LINE_CHARS).into_owned()),
        start_line: passage.start_line,
        end_line: passage.end_line,
        line: passage.best.number,
        text: excerpt(query, &passage.best.text),
        is_declaration: (passage.names.as_ref())
            .is_some_and(|names| names.line == passage.best.number),
    });
    findings.take(wanted).collect()
}

/// The line, cut around its first term.
fn excerpt(query: &Query, line: &str) -> String {
    let first = query.hits(line.as_bytes()).next().map_or(0, |(_, at)| at);
    match line.floor_char_boundary(first.saturating_sub(LINE_CHARS / 3)) {
        start if first > LINE_CHARS * 2 / 3 => format!("…{}", clip(&line[start..], LINE_CHARS)),
        _ => clip(line, LINE_CHARS).into_owned(),
    }
}

impl Body for Findings {
    fn write(&self, out: &mut String) {
        for in_file in self.results.chunk_by(|a, b| a.path == b.path) {
            put!(out, "{}", in_file[0].path);
            for Finding {
                symbol,
                start_line,
                end_line,
                line,
                text,
                is_declaration,
                ..
            } in in_file
            {
                let symbol = symbol
                    .iter()
                    .map(|symbol| format!(" {symbol}"))
                    .collect::<String>();
                let best = if *is_declaration {
                    String::new()
                } else {
                    format!("  {line}: {text}")
                };
                put!(out, " {}{symbol}{best}", span(*start_line, *end_line));
            }
        }
    }
}
