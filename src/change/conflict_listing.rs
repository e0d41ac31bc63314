//! Conflicts as a reply has them: what each side did to the base.

use std::collections::HashMap;
use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;

use super::conflict_text::{Block, blocks, changes, compare, readable};
use super::list::authors::SideHistory;
use super::list::conflicts::{ConflictKind, ConflictedFile};
use super::list::stopped::{Merge, SideName};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, end_line, put, some_of};
use crate::git::Oid;
use crate::patch::{Diff, Id, MarkedRegion, MergeSide, Text};
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::Workspace;
use crate::source::role::Role;

/// The characters of each side that a listing shows: all, or else fewer where that does not fit.
const DETAIL: [usize; 3] = [usize::MAX, 4000, 600];

#[derive(Serialize)]
pub(crate) struct Conflicts {
    pub in_progress: Option<String>,
    current: SideName,
    incoming: SideName,
    pub total: usize,
    conflicts: Vec<Conflict>,
    /// Unmerged files whose markers were all edited away.
    ready: Vec<RelPath>,
}

#[derive(Clone, Serialize)]
struct Conflict {
    id: Id,
    path: RelPath,
    kind: ConflictKind,
    symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(flatten)]
    sides: Option<SideTexts>,
    #[serde(skip)]
    shown: Vec<Block>,
    /// The commit behind the current side and the incoming side, where a side has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    current_commit: Option<Behind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    incoming_commit: Option<Behind>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cut: bool,
}

#[derive(Clone, Serialize)]
struct Behind {
    sha: Oid,
    subject: String,
}

#[derive(Clone, Serialize)]
struct SideTexts {
    base: String,
    current: String,
    incoming: String,
}

impl Conflict {
    fn clipped(&self, chars: usize) -> Self {
        let mut copy = self.clone();
        let sides = copy
            .sides
            .iter_mut()
            .flat_map(|sides| [&mut sides.base, &mut sides.current, &mut sides.incoming]);
        for text in sides
            .chain(copy.shown.iter_mut().map(|block| &mut block.lines))
            .filter(|text| text.chars().nth(chars).is_some())
        {
            (*text, copy.cut) = (clip(text, chars).into_owned(), true);
        }
        copy
    }
}

fn rows(
    workspace: &Workspace,
    file: &ConflictedFile,
    role: Role,
    histories: &[SideHistory; 2],
) -> Vec<Conflict> {
    let behind = |side: usize, diff: Option<&Diff>| {
        let commit = histories[side].behind(&file.path, diff)?;
        Some(Behind {
            sha: commit.oid.clone(),
            subject: clip(&commit.subject(), 50).into_owned(),
        })
    };
    let whole = Conflict {
        id: file.id.clone(),
        path: file.displaced_from.as_ref().unwrap_or(&file.path).clone(),
        kind: file.kind,
        symbol: None,
        commit: file.commit.clone(),
        line: None,
        note: file.note.clone(),
        sides: None,
        shown: Vec::new(),
        current_commit: None,
        incoming_commit: None,
        cut: false,
    };
    let hidden = match role {
        _ if workspace.root().is_denied(&file.path) => Some("denied"),
        Role::Generated => Some("generated: take a side, then make it again"),
        _ => None,
    };
    match (&file.text, hidden) {
        _ if file.is_ready => Vec::new(),
        (_, Some(why)) => vec![Conflict {
            note: Some(
                whole
                    .note
                    .iter()
                    .map(String::as_str)
                    .chain([why])
                    .collect::<Vec<_>>()
                    .join("; "),
            ),
            ..whole
        }],
        (Some(text), None) if !text.regions.is_empty() => {
            let (merged, places) = text.taking(MergeSide::Current);
            let outline = workspace.outlines().of_bytes(&file.path, merged.bytes());
            let row = |((region, id), place): ((&MarkedRegion, &Id), Range<usize>)| {
                let symbol = outline.as_ref().and_then(|outline| {
                    Some(outline.qualified_name(outline.enclosing(place.start + 1)?))
                });
                let [base, current, incoming] =
                    region.sides.each_ref().map(|side| readable(side.bytes()));
                let diffs = [1, 2].map(|side| compare(&region.sides[0], &region.sides[side]));
                let (sides, line) = (
                    Some(SideTexts {
                        base,
                        current,
                        incoming,
                    }),
                    file.commit.is_none().then_some(region.lines.start + 1),
                );
                Conflict {
                    id: id.clone(),
                    symbol: symbol.map(|name| clip(&name, 120).into_owned()),
                    line,
                    sides,
                    shown: blocks(&diffs),
                    current_commit: behind(0, Some(&diffs[0])),
                    incoming_commit: behind(1, Some(&diffs[1])),
                    ..whole.clone()
                }
            };
            text.regions
                .iter()
                .zip(&file.region_ids)
                .zip(places)
                .map(row)
                .filter(|row| !file.settled.contains(&row.id))
                .collect()
        }
        _ => {
            let side = usize::from(file.stage(MergeSide::Current).is_none());
            let kept = |[base, kept]: &[Text; 2]| Block {
                heading: ["current", "incoming"][side],
                side: Some(side),
                lines: changes(&compare(base, kept)),
            };
            vec![Conflict {
                shown: file.survivor.iter().map(kept).collect(),
                current_commit: behind(0, None),
                incoming_commit: behind(1, None),
                ..whole
            }]
        }
    }
}

/// Which conflicts to list.
#[derive(Default)]
pub(crate) struct Wanted<'a> {
    pub paths: &'a [RelPath],
    pub ids: &'a [String],
    pub offset: usize,
}

pub(crate) fn list_conflicts(
    workspace: &Workspace,
    merge: &Merge,
    wanted: &Wanted,
    pager: &Pager,
) -> Result<Page<Conflicts>> {
    let within = PathSet::new(wanted.paths);
    let files: Vec<_> = merge
        .files
        .iter()
        .filter(|file| within.has(&file.path))
        .collect();
    let roles = workspace.roles(&files.iter().map(|file| &file.path).collect::<Vec<_>>());
    let with_rows = files
        .iter()
        .zip(&roles)
        .filter(|(_, role)| **role != Role::Generated);
    let paths: Vec<_> = with_rows.map(|(file, _)| file.path.clone()).collect();
    let history = |side: usize| match &merge.commits {
        // A change that is replayed is named already.
        Some(commits) if !paths.is_empty() && (side == 1 || merge.is_of_branches()) => {
            SideHistory::read(&workspace.repo()?, [&commits[0], &commits[side]], &paths)
        }
        _ => Ok(SideHistory::default()),
    };
    let histories = [history(1)?, history(2)?];
    let mut all: Vec<_> = files
        .iter()
        .zip(roles)
        .flat_map(|(file, role)| rows(workspace, file, role, &histories))
        .collect();
    let is_named = |row: &Conflict, id: &String| row.id.as_str().starts_with(id.as_str());
    if let Some(id) = wanted
        .ids
        .iter()
        .find(|id| !all.iter().any(|row| is_named(row, id)))
    {
        return Err(ErrorKind::Stale.error(
            format!("No conflict is {}.", clip(id, 40)),
            "List them again, without `ids`.",
        ));
    }
    all.retain(|row| wanted.ids.is_empty() || wanted.ids.iter().any(|id| is_named(row, id)));
    let ready: Vec<_> = files
        .iter()
        .filter(|file| file.is_ready)
        .map(|file| file.path.clone())
        .collect();
    let entries = Entries {
        noun: "Conflicts",
        offset: wanted.offset,
        total: all.len(),
        whole: all.len().to_string(),
    };
    // The least detail must let any one conflict fit.
    let levels = DETAIL.map(|chars| {
        if chars == DETAIL[2] {
            chars.min(pager.budget.room() / 6)
        } else {
            chars
        }
    });
    pager.list(entries, &levels, |range, chars| {
        let conflicts: Vec<_> = all[range].iter().map(|row| row.clipped(chars)).collect();
        let notes = [
            conflicts.iter().any(|row| row.cut).then(|| {
                format!(
                    "Some sides are cut; {}.",
                    if merge.is_in_memory() {
                        "`read_file` with `revision` has them whole"
                    } else {
                        "`ids` shows one whole"
                    }
                )
            }),
            (merge.outside > 0).then(|| {
                format!(
                    "Outside the root: {}.",
                    count(merge.outside, "unmerged file")
                )
            }),
            (files.len() < merge.files.len()).then(|| {
                format!(
                    "Outside `paths`: {}.",
                    count(merge.files.len() - files.len(), "unmerged file")
                )
            }),
            merge
                .stopped
                .as_ref()
                .and_then(|stopped| stopped.autostash.as_ref())
                .map(|stash| format!("Uncommitted work waits in the autostash {}.", stash.short())),
        ];
        let (current, incoming) = (merge.current.clone(), merge.incoming.clone());
        Page::new(Conflicts {
            in_progress: merge.in_progress(),
            current,
            incoming,
            total: all.len(),
            conflicts,
            ready: ready.clone(),
        })
        .notes(notes)
    })
}

impl Body for Conflicts {
    fn write(&self, out: &mut String) {
        let operation = self
            .in_progress
            .as_ref()
            .map(|operation| format!("{operation}: "))
            .unwrap_or_default();
        put!(out, "{operation}{}", count(self.total, "conflict"));
        // The subject at a branch's tip says little of the branch.
        let is_merge = self.in_progress.as_deref() == Some("merge");
        let sides = [("current", &self.current), ("incoming", &self.incoming)];
        for (role, SideName { name, sha, subject }) in sides.into_iter().filter(|_| self.total > 0)
        {
            let sha = sha
                .as_ref()
                .map(|sha| sha.short())
                .filter(|sha| sha != name)
                .map(|sha| format!(" ({sha})"));
            let subject = subject
                .as_ref()
                .filter(|_| !is_merge)
                .map(|subject| format!(" {}", clip(subject, 60)));
            put!(
                out,
                "{role} is {}{}{}",
                clip(name, 60),
                sha.unwrap_or_default(),
                subject.unwrap_or_default()
            );
        }
        let (mut named, mut firsts, mut last_path) = (HashSet::new(), HashMap::new(), None);
        for conflict in &self.conflicts {
            let Conflict {
                id,
                path,
                line,
                symbol,
                note,
                commit,
                ..
            } = conflict;
            let place = match (line, last_path.replace(path) == Some(path)) {
                (Some(line), true) => format!("L{line}"),
                (Some(line), false) => format!("{path}:{line}"),
                (None, _) => path.to_string(),
            };
            let words = symbol
                .iter()
                .cloned()
                .chain(note.iter().map(|note| format!("({note})")))
                .chain(commit.iter().map(|commit| format!("in {commit}")));
            put!(
                out,
                "{id} {place}{}",
                words.map(|word| format!(" {word}")).collect::<String>()
            );
            let lines: Vec<_> = conflict.shown.iter().map(|block| &block.lines).collect();
            if let Some(first) = firsts.get(&lines).filter(|_| !lines.is_empty()) {
                put!(out, "the same as {first}");
                continue;
            }
            firsts.insert(lines, id);
            for Block {
                heading,
                side,
                lines,
            } in &conflict.shown
            {
                let behind = side.and_then(|side| {
                    [&conflict.current_commit, &conflict.incoming_commit][side].as_ref()
                });
                let behind = behind.map(|Behind { sha, subject }| match named.insert(sha) {
                    true => format!(" ({} {subject})", sha.short()),
                    false => format!(" ({})", sha.short()),
                });
                put!(
                    out,
                    "{heading}{}:{}",
                    behind.unwrap_or_default(),
                    if lines.is_empty() { " none" } else { "" }
                );
                out.push_str(lines);
                end_line(out);
            }
        }
        if !self.ready.is_empty() {
            put!(
                out,
                "Ready, to take as `worktree`: {}.",
                some_of(self.ready.iter())
            );
        }
    }
}
