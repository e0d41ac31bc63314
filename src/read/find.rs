//! Ranks definitions by a query, with no index: one pass counts its words in every file, and only the best files are
//! outlined. Both steps score by BM25, with names, paths, roles and recent change on top.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use super::catalog::span;
use super::notes::passed_over;
use super::query::{Frame, MAX_TERMS, Query, words};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::outline::Definition;
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::role::Role;
use crate::source::{Content, Scope, Workspace};

/// So many files are outlined, and one more for each result past the usual number.
const OUTLINED_FILES: usize = 16;
pub(crate) const USUAL_COUNT: usize = 10;
/// A larger file is data, or was generated.
const MAX_FILE_BYTES: usize = 4 << 20;
/// Outside any definition, so many lines make one result.
const RUN_LINES: usize = 20;
const LINE_CHARS: usize = 90;
const USUAL_DEFINITION_LINES: f64 = 40.0;

/// How much its length counts against a file, and against a definition. These weights were fitted on real histories.
const FILE_LENGTH_DAMPING: f64 = 0.4;
const DEFINITION_LENGTH_DAMPING: f64 = 0.1;
const PATH_WEIGHT: f64 = 0.9;
const NAME_WEIGHT: f64 = 1.3;
const OWNER_WEIGHT: f64 = 0.8;
const BEST_LINE_WEIGHT: f64 = 0.4;
const FILE_WEIGHT: f64 = 0.8;
const ACTIVITY_WEIGHT: f64 = 0.15;
const SIZE_WEIGHT: f64 = 0.13;
/// What a test, an example, a document or a setting scores, beside source that is as good a match.
const BESIDE_SOURCE: f64 = 0.35;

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
    #[serde(skip)]
    score: f64,
    /// Whether `line` is the one that has its name.
    #[serde(skip)]
    is_declaration: bool,
}

/// How often a text has each term.
type Counts = [u16; MAX_TERMS];

struct Ranker<'a> {
    workspace: &'a Workspace,
    query: Query,
    /// What each term is worth: the rarer, the more.
    worth: Vec<f64>,
}

/// A definition, or a run of lines, with the terms in it.
#[derive(Default)]
struct Passage {
    counts: Counts,
    /// The worth of the terms on its best line, and that line's number and offset.
    best: (f64, usize, usize),
    frame: f64,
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
            (counts != Counts::default() || frames_in(&query, path).next().is_some())
                .then_some((counts, text.len())),
        )
    };
    let (survey, activity) = workspace.with_activity(|| request.scope.survey(|_| true, tally));
    let (survey, files) = (survey?, files.into_inner() as f64);
    let worth = query.terms.iter().enumerate().map(|(index, term)| {
        let having = survey
            .found
            .iter()
            .filter(|(_, (counts, _))| counts[index] > 0)
            .count() as f64;
        term.weight * ((files - having + 0.5) / (having + 0.5)).ln_1p()
    });
    let ranker = Ranker {
        workspace,
        worth: worth.collect(),
        query,
    };
    let usual_bytes = bytes.into_inner() as f64 / files;
    let roles = workspace.roles(
        &survey
            .found
            .iter()
            .map(|(path, _)| path)
            .collect::<Vec<_>>(),
    );
    let scored = survey
        .found
        .iter()
        .zip(roles)
        .map(|((path, (counts, size)), role)| {
            let text = ranker.bm25(counts, *size as f64 / usual_bytes, FILE_LENGTH_DAMPING);
            let by_path = ranker.worth_of(ranker.query.terms_in(path.as_bytes()))
                + ranker.worth_of(ranker.query.terms_in(path.folder_and_name().1));
            let frame = frames_in(&ranker.query, path)
                .map(|(frame, fit)| frame.weight * fit)
                .fold(0.0, f64::max);
            let prior = ranker.role_factor(role) * (1.0 + ACTIVITY_WEIGHT * activity.of(path));
            (path, text + PATH_WEIGHT * by_path + 30.0 * frame, prior)
        });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| (b.1 * b.2).total_cmp(&(a.1 * a.2)));
    scored.truncate(OUTLINED_FILES + (request.offset + request.count).saturating_sub(USUAL_COUNT));
    let found = parallel::map(&scored, |(path, score, prior)| {
        ranker
            .passages(&request.scope, path, *score, *prior)
            .unwrap_or_default()
    });
    workspace.control.check()?;
    let mut results: Vec<_> = found.into_iter().flatten().collect();
    results.sort_by(|a, b| b.score.total_cmp(&a.score));
    results.truncate(request.offset + request.count);

    let unknown = ranker
        .query
        .terms
        .iter()
        .enumerate()
        .filter(|(index, term)| {
            term.weight == 1.0
                && survey
                    .found
                    .iter()
                    .all(|(_, (counts, _))| counts[*index] == 0)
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
    let entries = Entries {
        noun: "Results",
        offset: request.offset,
        total: results.len(),
        whole: count(results.len(), "best result"),
    };
    pager.list(entries, &[()], |range, ()| {
        Page::new(Findings {
            results: results[range].to_vec(),
        })
        .notes(notes.clone())
    })
}

/// The frames that may be in the file, each with how well its path fits: the trace may come from another machine.
fn frames_in<'a>(query: &'a Query, path: &'a RelPath) -> impl Iterator<Item = (&'a Frame, f64)> {
    query.frames.iter().filter_map(|frame| {
        let parts = frame
            .path
            .as_bytes()
            .rsplit(|byte| *byte == b'/')
            .zip(path.as_bytes().rsplit(|byte| *byte == b'/'));
        let shared = parts.clone().take_while(|(a, b)| a == b).count();
        (shared > 0).then(|| {
            (
                frame,
                if shared > 1 || shared == parts.count() {
                    1.0
                } else {
                    0.2
                },
            )
        })
    })
}

impl Ranker<'_> {
    /// `length` is the text's, over the usual one. `damping` says how much that counts against it.
    fn bm25(&self, counts: &Counts, length: f64, damping: f64) -> f64 {
        let saturation = 1.2 * (1.0 - damping + damping * length);
        self.worth
            .iter()
            .zip(counts)
            .map(|(worth, count)| {
                worth * 2.2 * f64::from(*count) / (f64::from(*count) + saturation)
            })
            .sum()
    }

    fn worth_of(&self, terms: u32) -> f64 {
        self.worth
            .iter()
            .enumerate()
            .filter(|(index, _)| terms >> index & 1 == 1)
            .map(|(_, worth)| worth)
            .sum()
    }

    /// Source comes first, unless the query asks for something else.
    fn role_factor(&self, role: Role) -> f64 {
        let is_asked_for = self
            .query
            .terms
            .iter()
            .any(|term| term.word.trim_end_matches('s') == role.name().trim_end_matches('s'));
        match role {
            Role::Source => 1.0,
            Role::Test | Role::Example | Role::Docs if is_asked_for => 0.9,
            Role::Test | Role::Example | Role::Docs | Role::Config => BESIDE_SOURCE,
            Role::Generated | Role::Vendored => 0.25,
        }
    }

    fn passages(
        &self,
        scope: &Scope,
        path: &RelPath,
        file_score: f64,
        prior: f64,
    ) -> Result<Vec<Finding>> {
        let content = scope.content(path)?.text(path)?;
        let text = content.as_str().unwrap_or_default();
        let outline = self
            .workspace
            .outlines()
            .of_text(path, &content)
            .map(|(_, outline)| outline)
            .unwrap_or_default();
        let all = outline.definitions();
        // The index of a line's definition, or else of its run.
        let holder = |line: usize| {
            outline
                .sole_enclosing(line)
                .and_then(|each| all.element_offset(each))
                .ok_or((line - 1) / RUN_LINES)
        };
        let (mut passages, mut offset, mut total_lines) = (BTreeMap::<_, Passage>::new(), 0, 0);
        let frames: Vec<_> = frames_in(&self.query, path).collect();
        let mut hits = self.query.hits(text.as_bytes()).peekable();
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let terms: Vec<_> =
                std::iter::from_fn(|| hits.next_if(|(_, at)| *at < offset + line.len()))
                    .map(|(term, _)| term)
                    .collect();
            let frame = frames
                .iter()
                .filter(|(frame, _)| frame.line == number)
                .map(|(frame, fit)| frame.weight * fit)
                .fold(0.0, f64::max);
            if !terms.is_empty() || frame > 0.0 {
                let passage = passages.entry(holder(number)).or_default();
                terms.iter().for_each(|term| {
                    passage.counts[*term] = passage.counts[*term].saturating_add(1)
                });
                let worth = self.worth_of(terms.iter().fold(0, |set, term| set | 1 << term))
                    + 100.0 * frame;
                if worth > passage.best.0 {
                    passage.best = (worth, number, offset);
                }
                passage.frame = passage.frame.max(frame);
            }
            (offset, total_lines) = (offset + line.len(), number);
        }
        // Where only its path has the words, or they are spread thin, a file's longest definitions are the best guess.
        let mut longest: Vec<_> = (0..all.len())
            .filter(|index| {
                all.get(index + 1)
                    .is_none_or(|next| next.parent != Some(*index))
            })
            .collect();
        longest
            .sort_by_key(|index| std::cmp::Reverse(all[*index].end_line - all[*index].start_line));
        longest
            .iter()
            .take(2)
            .for_each(|index| _ = passages.entry(Ok(*index)).or_default());
        let mut own_lines: Vec<_> = all
            .iter()
            .map(|each| each.end_line + 1 - each.start_line)
            .collect();
        for each in all.iter().filter(|each| each.parent.is_some()) {
            let outer = &mut own_lines[each.parent.unwrap_or_default()];
            *outer = outer
                .saturating_sub(each.end_line + 1 - each.start_line)
                .max(1);
        }
        let findings = passages.into_iter().map(|(place, passage)| {
            let definition = place.ok().map(|index| &all[index]);
            let (start_line, end_line, lines) = match place {
                Ok(index) => (all[index].start_line, all[index].end_line, own_lines[index]),
                Err(run) => (
                    run * RUN_LINES + 1,
                    total_lines.min((run + 1) * RUN_LINES),
                    RUN_LINES,
                ),
            };
            let symbol = definition.map(|each| outline.qualified_name(each));
            let score = self.bm25(
                &passage.counts,
                lines as f64 / USUAL_DEFINITION_LINES,
                DEFINITION_LENGTH_DAMPING,
            ) + BEST_LINE_WEIGHT * passage.best.0.min(40.0)
                + definition
                    .zip(symbol.as_ref())
                    .map_or(0.0, |(each, symbol)| self.by_name(each, symbol))
                + FILE_WEIGHT * file_score
                + 60.0 * passage.frame;
            let shape = match definition {
                Some(_) => 1.0 + SIZE_WEIGHT * (lines as f64).ln(),
                None if all.is_empty() => 1.0,
                None => 0.7,
            };
            let (line, best) = match passage.best {
                (_, 0, _) => (
                    definition.map_or(start_line, |each| each.line),
                    definition.map_or("", |each| &each.signature),
                ),
                (_, line, offset) => (line, text[offset..].lines().next().unwrap_or_default()),
            };
            let symbol = symbol.map(|symbol| clip(&symbol, LINE_CHARS).into_owned());
            Finding {
                path: path.clone(),
                symbol,
                start_line,
                end_line,
                line,
                text: self.excerpt(best.trim()),
                score: score * shape * prior,
                is_declaration: definition.is_some_and(|each| each.line == line),
            }
        });
        Ok(findings.collect())
    }

    /// A name counts for the terms in it, and more the less else it has.
    fn by_name(&self, definition: &Definition, symbol: &str) -> f64 {
        let terms = self.query.terms_in(definition.name.as_bytes());
        let share =
            (f64::from(terms.count_ones()) / words(&definition.name).len().max(1) as f64).min(1.0);
        let is_named = self
            .query
            .terms
            .iter()
            .any(|term| term.is_identifier && term.word.eq_ignore_ascii_case(&definition.name));
        let owner = self.worth_of(self.query.terms_in(symbol.as_bytes()) & !terms);
        NAME_WEIGHT * self.worth_of(terms) * (0.5 + 0.5 * share + f64::from(is_named))
            + OWNER_WEIGHT * owner
    }

    /// The line, cut around its first term.
    fn excerpt(&self, line: &str) -> String {
        let first = self
            .query
            .hits(line.as_bytes())
            .next()
            .map_or(0, |(_, at)| at);
        match line.floor_char_boundary(first.saturating_sub(LINE_CHARS / 3)) {
            start if first > LINE_CHARS * 2 / 3 => format!("…{}", clip(&line[start..], LINE_CHARS)),
            _ => clip(line, LINE_CHARS).into_owned(),
        }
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
