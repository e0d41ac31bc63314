//! A search with too many matches to list: the totals, the definitions of the name, and the best lines of the source.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::matches::{self, EVERY_LINE, LongLines, Match, MatchFetcher, without_numbers};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::message::{Message, message};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::reply::{Body, Page, Pager};
use crate::source::role::{Role, by_role};
use crate::source::{Around, Declares, FileText, Hit, RowAllowance, Scope, Workspace};

/// So many of the best files give lines, and so many more are looked into for a definition of the name.
const FILES_WITH_LINES: usize = 10;
const FILES_WITH_DEFINITIONS: usize = 12;
const NAMED_FILES: usize = 20;
const LINES: usize = 24;
const LINE_CHARS: usize = 140;
/// So many matches of one file are compared with each other.
const MAX_COMPARED: usize = 200_000;

#[derive(Clone, Serialize)]
pub(crate) struct MatchingFile {
    pub path: RelPath,
    pub matches: usize,
    /// How much any of its matches looks like a declaration.
    #[serde(skip)]
    pub declares: Declares,
}

#[derive(Serialize)]
pub(crate) struct GrepSummary {
    total: usize,
    total_files: usize,
    /// The matches in each role of file.
    roles: BTreeMap<Role, usize>,
    /// The definitions first.
    matches: Vec<Match>,
    files: Vec<MatchingFile>,
    /// How many of `matches` are definitions.
    #[serde(skip)]
    definitions: usize,
}

struct RankedFile<'a> {
    file: &'a MatchingFile,
    role: Role,
    weight: f64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Lines,
    DefinitionsOnly,
}

/// What one file gives, best first.
struct FilePicks {
    definitions: Vec<Match>,
    lines: Vec<Match>,
}

/// Matching lines of one file that differ only in numbers or IDs.
struct SimilarLines {
    first: Hit,
    count: usize,
    only_mentions: bool,
}

struct LinePicker<'a, 's> {
    workspace: &'a Workspace,
    scope: &'a Scope<'s>,
    regex: &'a Matcher,
    fetcher: MatchFetcher<'a>,
}

pub(super) fn summary(
    workspace: &Workspace,
    scope: &Scope,
    regex: &Matcher,
    files: &[MatchingFile],
    pager: &Pager,
    notes: &Message,
) -> Result<Page<GrepSummary>> {
    let ranked = ranked(workspace, regex, files);
    let mut roles = BTreeMap::new();
    for each in &ranked {
        *roles.entry(each.role).or_default() += each.file.matches;
    }
    let (with_lines, declaring) = leading(&ranked);

    let fetcher =
        MatchFetcher::new(workspace, pager.budget, Around::default()).narrowed(LINE_CHARS);
    let picker = LinePicker {
        workspace,
        scope,
        regex,
        fetcher,
    };
    let mut looked_into: Vec<_> = with_lines
        .iter()
        .map(|each| (&each.file.path, Wanted::Lines))
        .collect();
    looked_into.extend(
        declaring
            .iter()
            .map(|each| (&each.file.path, Wanted::DefinitionsOnly)),
    );
    let picks = parallel::map(&looked_into, |(path, wanted)| picker.pick(path, *wanted));
    let picks = picks.into_iter().collect::<Result<Vec<_>>>()?;
    let definitions: Vec<_> = picks
        .iter()
        .flat_map(|picks| &picks.definitions)
        .take(LINES / 2)
        .collect();
    let lines = in_turns(&picks[..with_lines.len()]);

    Ok(pager.summary(0, definitions.len() + lines.len(), |shown| {
        let definitions = &definitions[..definitions.len().min(shown)];
        let mut lines = lines[..shown - definitions.len()].to_vec();
        lines.sort_by_key(|(rank, each)| (*rank, each.line));
        let matches = definitions.iter().copied().chain(lines.iter().map(|(_, each)| *each));
        let named = ranked.iter().take(NAMED_FILES.min(shown + 1));
        let summary = GrepSummary {
            total: roles.values().sum(),
            total_files: files.len(),
            roles: roles.clone(),
            matches: matches.cloned().collect(),
            files: named.map(|each| each.file.clone()).collect(),
            definitions: definitions.len(),
        };
        let note = message!(
            "A summary, with {} of the lines. Narrow with `paths`, `glob` or `word`; `files_only` names every file.",
            shown
        );
        Page::new(summary).note(note).note(notes.clone())
    }))
}

/// The best files, and the further ones that seem to declare what was searched for. All have the first role: source,
/// unless no source matches.
fn leading<'r, 'a>(
    ranked: &'r [RankedFile<'a>],
) -> (&'r [RankedFile<'a>], Vec<&'r RankedFile<'a>>) {
    let of_first_role = &ranked[..ranked.partition_point(|each| each.role == ranked[0].role)];
    let (best, others) = of_first_role.split_at(of_first_role.len().min(FILES_WITH_LINES));
    let mut declaring: Vec<_> = others
        .iter()
        .filter(|each| each.file.declares != Declares::No)
        .collect();
    declaring.sort_by_key(|each| Reverse(each.file.declares));
    declaring.truncate(FILES_WITH_DEFINITIONS);
    (best, declaring)
}

/// The files that a summary would look into, best first.
pub(super) fn likeliest_files<'a>(
    workspace: &Workspace,
    regex: &Matcher,
    files: &'a [MatchingFile],
) -> Vec<&'a RelPath> {
    let ranked = ranked(workspace, regex, files);
    let (best, declaring) = leading(&ranked);
    best.iter()
        .chain(declaring)
        .map(|each| &each.file.path)
        .collect()
}

/// The files by role, and within one by their matches, their recent changes, and whether they declare or are named so.
fn ranked<'a>(
    workspace: &Workspace,
    regex: &Matcher,
    files: &'a [MatchingFile],
) -> Vec<RankedFile<'a>> {
    let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
    let (roles, activity) = workspace.with_activity(|| workspace.roles(&paths));
    let mut ranked = Vec::new();
    for (file, role) in files.iter().zip(roles) {
        let mut weight = (file.matches as f64).ln() + activity.of(&file.path);
        if file.declares == Declares::Likely {
            weight += 1.0;
        }
        if regex.is_match(file.path.folder_and_name().1) {
            weight += 2.0;
        }
        ranked.push(RankedFile { file, role, weight });
    }
    ranked.sort_by(|a, b| a.role.cmp(&b.role).then(b.weight.total_cmp(&a.weight)));
    ranked
}

/// Each file's best line, then each one's second best, and so on, with the rank of the file.
fn in_turns(picks: &[FilePicks]) -> Vec<(usize, &Match)> {
    let mut lines = Vec::new();
    for round in 0..LINES {
        for (rank, file) in picks.iter().enumerate() {
            if let Some(line) = file.lines.get(round) {
                lines.push((rank, line));
            }
        }
    }
    lines.truncate(LINES);
    lines
}

impl LinePicker<'_, '_> {
    fn pick(&self, path: &RelPath, wanted: Wanted) -> Result<FilePicks> {
        let text = self.scope.content(path)?.text(path)?;
        let mut hits = Vec::new();
        text.search(self.regex, &EVERY_LINE, &self.workspace.control, |hit| {
            if hits.len() < MAX_COMPARED {
                hits.push(hit);
            }
        })?;
        let has_all_hits = hits.len() < MAX_COMPARED;
        let defining = self.lines_that_define(path, &text);
        let (definitions, mut uses): (Vec<_>, Vec<_>) = hits
            .into_iter()
            .partition(|hit| defining.contains(&hit.line));
        if wanted == Wanted::DefinitionsOnly {
            uses.clear();
        }

        let mut best = self.similar_lines(&text, &uses)?;
        best.sort_by_key(|each| {
            (
                each.only_mentions,
                each.first.declares != Declares::Likely,
                Reverse(each.count),
                each.first.line,
            )
        });
        best.truncate(LINES);
        let fetched = self.fetch(path, &text, best.iter().map(|each| each.first).collect())?;
        let mut lines = Vec::new();
        for similar in best {
            if let Some(line) = fetched.iter().find(|line| line.line == similar.first.line) {
                let mut line = line.clone();
                line.similar = (similar.count > 1 && has_all_hits).then_some(similar.count);
                lines.push(line);
            }
        }
        Ok(FilePicks {
            lines,
            definitions: self.fetch(path, &text, definitions)?,
        })
    }

    /// The lines of the definitions whose whole name the pattern matches.
    fn lines_that_define(&self, path: &RelPath, text: &FileText) -> Vec<usize> {
        let Ok((_, outline)) = self.workspace.outlines().of_text(path, text) else {
            return Vec::new();
        };
        let is_whole_match = |name: &str| {
            let found = self.regex.find_in_piece(name.as_bytes(), 0);
            found.is_some_and(|found| found.len() == name.len())
        };
        let named = outline
            .definitions()
            .iter()
            .filter(|each| each.kind != "impl" && is_whole_match(&each.name));
        named.map(|each| each.line).collect()
    }

    fn similar_lines(&self, text: &FileText, hits: &[Hit]) -> Result<Vec<SimilarLines>> {
        let mut allowance =
            RowAllowance::new(LINE_CHARS, usize::MAX, usize::MAX).without_long_lines();
        let rows = text.rows(
            hits,
            Around::default(),
            &[EVERY_LINE],
            &mut allowance,
            &self.workspace.control,
        )?;
        let mut groups = HashMap::new();
        for (hit, row) in hits.iter().zip(&rows) {
            let line = row.shortest_text();
            let new_group = || SimilarLines {
                first: *hit,
                count: 0,
                only_mentions: is_mention(line),
            };
            groups
                .entry(without_numbers(line))
                .or_insert_with(new_group)
                .count += 1;
        }
        Ok(groups.into_values().collect())
    }

    fn fetch(&self, path: &RelPath, text: &FileText, mut hits: Vec<Hit>) -> Result<Vec<Match>> {
        hits.sort_by_key(|hit| hit.line);
        let fetched = self.fetcher.fetch(path, text, &hits, &[EVERY_LINE])?;
        Ok(fetched
            .iter()
            .map(|rows| rows.view(LongLines::Shortened))
            .collect())
    }
}

/// Whether the line is an import, a comment, or one name of a list.
pub(super) fn is_mention(line: &str) -> bool {
    const STARTS: [&str; 11] = [
        "import ", "from ", "use ", "using ", "export {", "//", "#", "*", "/*", "--", ":",
    ];
    let line = line.trim();
    STARTS.iter().any(|start| line.starts_with(start)) || !line.contains([' ', '(', '.'])
}

impl Body for GrepSummary {
    fn write(&self, out: &mut String) {
        put!(
            out,
            "{} in {}: {}.",
            count(self.total, "match"),
            count(self.total_files, "file"),
            by_role(&self.roles)
        );
        let (definitions, lines) = self.matches.split_at(self.definitions);
        for each in definitions {
            put!(
                out,
                "defined at {}:{}: {}",
                each.path,
                each.line,
                each.text.trim()
            );
        }
        let mut without_lines = Vec::new();
        for file in &self.files {
            let heading = format!("{} ({})", file.path, file.matches);
            let own: Vec<_> = lines
                .iter()
                .filter(|each| each.path == file.path)
                .map(Match::unindented)
                .collect();
            if own.is_empty() {
                without_lines.push(heading);
            } else {
                put!(out, "{heading}");
                matches::write(out, &own, Around::default());
            }
        }
        if self.total_files > self.files.len() {
            without_lines.push(count(self.total_files - self.files.len(), "more file"));
        }
        if !without_lines.is_empty() {
            put!(out, "also in: {}", without_lines.join(", "));
        }
    }
}
