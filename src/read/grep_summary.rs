//! A search with too many matches to list: the totals, the definitions of the name, and the best lines of the source.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use super::matches::{self, EVERY_LINE, Fetch, Match};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::reply::{Body, Page, Pager};
use crate::source::role::{Role, by_role};
use crate::source::{Around, Clip, Hit, Scope, Workspace};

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
    pub declares: u8,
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
    #[serde(skip)]
    definitions: usize,
}

/// What one file gives, best first.
#[derive(Default)]
struct Picks {
    definitions: Vec<Match>,
    lines: Vec<Match>,
}

pub(super) fn summary(
    workspace: &Workspace,
    scope: &Scope,
    regex: &Matcher,
    files: &[MatchingFile],
    pager: &Pager,
    notes: &[Option<String>],
) -> Result<Page<GrepSummary>> {
    let (roles, activity) = workspace.with_activity(|| {
        workspace.roles(&files.iter().map(|file| &file.path).collect::<Vec<_>>())
    });
    let weight = |file: &MatchingFile| {
        let is_named = regex.is_match(file.path.folder_and_name().1);
        (file.matches as f64).ln()
            + activity.of(&file.path)
            + f64::from(file.declares / 2)
            + 2.0 * f64::from(is_named)
    };
    let mut ranked: Vec<_> = files
        .iter()
        .zip(roles)
        .map(|(file, role)| (role, weight(file), file))
        .collect();
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let mut by_role = BTreeMap::new();
    ranked
        .iter()
        .for_each(|(role, _, file)| *by_role.entry(*role).or_default() += file.matches);
    let leading = ranked
        .iter()
        .take_while(|(role, ..)| *role == ranked[0].0)
        .count();
    let ranked: Vec<_> = ranked.into_iter().map(|(.., file)| file).collect();

    let with_lines = leading.min(FILES_WITH_LINES);
    let mut declaring: Vec<_> = ranked[with_lines..leading]
        .iter()
        .filter(|file| file.declares > 0)
        .collect();
    declaring.sort_by_key(|file| std::cmp::Reverse(file.declares));
    let looked_into: Vec<_> = ranked[..with_lines]
        .iter()
        .chain(declaring.into_iter().take(FILES_WITH_DEFINITIONS))
        .collect();
    let fetch = Fetch::new(workspace, pager.budget, Around::default()).narrowed(LINE_CHARS);
    let picks = parallel::map(&looked_into, |file| {
        pick(workspace, scope, regex, &fetch, &file.path)
    });
    let picks = picks.into_iter().collect::<Result<Vec<_>>>()?;
    let definitions: Vec<_> = picks
        .iter()
        .flat_map(|picks| &picks.definitions)
        .take(LINES / 2)
        .collect();
    // Each file's best line, then each one's second best, and so on.
    let rounds = (0..LINES).flat_map(|round| {
        picks[..with_lines]
            .iter()
            .enumerate()
            .filter_map(move |(rank, picks)| Some((rank, picks.lines.get(round)?)))
    });
    let lines: Vec<_> = rounds.take(LINES).collect();

    let total = files.iter().map(|file| file.matches).sum();
    Ok(pager.summary(0, definitions.len() + lines.len(), |shown| {
        let definitions = &definitions[..definitions.len().min(shown)];
        let mut lines = lines[..shown - definitions.len()].to_vec();
        lines.sort_by_key(|(rank, each)| (*rank, each.line));
        let matches = definitions.iter().copied().chain(lines.iter().map(|(_, each)| *each)).cloned().collect();
        let named = &ranked[..ranked.len().min(NAMED_FILES).min(shown + 1)];
        let summary = GrepSummary {
            total,
            total_files: files.len(),
            roles: by_role.clone(),
            matches,
            files: named.iter().map(|file| (*file).clone()).collect(),
            definitions: definitions.len(),
        };
        let note = format!("A summary, with {shown} of the lines. Narrow with `paths`, `glob` or `word`; `files_only` names every file.");
        Page::new(summary).note(note).notes(notes.to_vec())
    }))
}

fn pick(
    workspace: &Workspace,
    scope: &Scope,
    regex: &Matcher,
    fetch: &Fetch,
    path: &RelPath,
) -> Result<Picks> {
    let (text, control) = (scope.content(path)?.text(path)?, &workspace.control);
    let mut hits = Vec::new();
    text.search(regex, &EVERY_LINE, control, |hit| {
        hits.extend((hits.len() < MAX_COMPARED).then_some(hit))
    })?;
    let outline = workspace.outlines().of_text(path, &text).ok();
    let is_whole_name = |name: &str| {
        regex
            .find_in_piece(name.as_bytes(), 0)
            .is_some_and(|found| found.len() == name.len())
    };
    let all = outline
        .iter()
        .flat_map(|(_, outline)| outline.definitions());
    let named: Vec<_> = all
        .filter(|each| each.kind != "impl" && is_whole_name(&each.name))
        .map(|each| each.line)
        .collect();
    let mut definitions = Vec::new();
    // For each shape of line: its first match, how many have it, and whether it only mentions the name.
    let mut shapes = HashMap::<String, (Hit, usize, bool)>::new();
    let mut clip = Clip::new(LINE_CHARS, usize::MAX, usize::MAX).without_long_lines();
    for (hit, row) in
        hits.iter()
            .zip(text.rows(&hits, Around::default(), &[EVERY_LINE], &mut clip, control)?)
    {
        let line = row
            .short
            .map(|(_, text)| text)
            .or(row.whole)
            .unwrap_or_default();
        match named.contains(&hit.line) {
            true => definitions.push(*hit),
            false => {
                shapes
                    .entry(shape(&line))
                    .or_insert((*hit, 0, is_mention(&line)))
                    .1 += 1
            }
        }
    }
    let mut best: Vec<_> = shapes.into_values().collect();
    best.sort_by_key(|(hit, times, is_mention)| {
        (
            *is_mention,
            hit.declares < 2,
            std::cmp::Reverse(*times),
            hit.line,
        )
    });
    best.truncate(LINES);
    let fetched = |mut hits: Vec<Hit>| -> Result<Vec<Match>> {
        hits.sort_by_key(|hit| hit.line);
        let rows = fetch.found(path, &text, &hits, &[EVERY_LINE])?;
        Ok(rows.iter().map(|rows| rows.view(true)).collect())
    };
    let shown = fetched(best.iter().map(|(hit, ..)| *hit).collect())?;
    let lines = best.iter().filter_map(|(hit, times, _)| {
        let mut each = shown.iter().find(|each| each.line == hit.line)?.clone();
        each.similar = (*times > 1 && hits.len() < MAX_COMPARED).then_some(*times);
        Some(each)
    });
    Ok(Picks {
        lines: lines.collect(),
        definitions: fetched(definitions)?,
    })
}

/// The line with each number or ID in it made the same.
fn shape(line: &str) -> String {
    let words = line.trim().split_inclusive(|c: char| !c.is_alphanumeric());
    words
        .map(|word| {
            if word.contains(|c: char| c.is_ascii_digit()) {
                "0"
            } else {
                word
            }
        })
        .collect()
}

/// Whether the line is an import, a comment, or one name of a list.
fn is_mention(line: &str) -> bool {
    let line = line.trim();
    let starts = [
        "import ", "from ", "use ", "using ", "export {", "//", "#", "*", "/*", "--", ":",
    ];
    starts.iter().any(|start| line.starts_with(start)) || !line.contains([' ', '(', '.'])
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
        let mut others = Vec::new();
        for file in &self.files {
            let own: Vec<_> = lines
                .iter()
                .filter(|each| each.path == file.path)
                .map(Match::unindented)
                .collect();
            match own.is_empty() {
                true => others.push(format!("{} ({})", file.path, file.matches)),
                false => put!(out, "{} ({})", file.path, file.matches),
            }
            matches::write(out, &own, Around::default());
        }
        others.extend(
            (self.total_files > self.files.len())
                .then(|| count(self.total_files - self.files.len(), "more file")),
        );
        if !others.is_empty() {
            put!(out, "also in: {}", others.join(", "));
        }
    }
}
