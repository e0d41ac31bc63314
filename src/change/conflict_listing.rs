//! Conflicts as a reply has them: what each side did to the base.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;

use super::list::conflicts::{ConflictKind, ConflictedFile};
use super::list::stopped::{MergeOnDisk, SideName};
use crate::base::error::{ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, end_line, put, some_of};
use crate::patch::{Diff, Id, MarkedRegion, MergeSide, Text};
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::Workspace;
use crate::source::role::Role;

/// The characters of each side that a listing shows: all, or else fewer where that does not fit.
const DETAIL: [usize; 3] = [usize::MAX, 4000, 600];

#[derive(Serialize)]
pub(crate) struct Conflicts {
    in_progress: Option<String>,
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
    shown: Vec<(&'static str, String)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cut: bool,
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
            .chain(copy.shown.iter_mut().map(|(_, text)| text))
            .filter(|text| text.chars().nth(chars).is_some())
        {
            (*text, copy.cut) = (clip(text, chars).into_owned(), true);
        }
        copy
    }
}

/// The lines that differ, with one line before each run that does not begin the text.
fn changes(old: &Text, new: &Text) -> String {
    let plain = |text: &Text| Arc::new(Text::new(text.bytes().replace("\r\n", "\n")));
    let (diff, mut out) = (Diff::compute(plain(old), plain(new)), String::new());
    for hunk in &diff.hunks {
        let above = diff
            .old
            .lines(hunk.old.start.saturating_sub(1)..hunk.old.start)
            .map(|line| (' ', line));
        for (marker, line) in above
            .chain(diff.old.lines(hunk.old.clone()).map(|line| ('-', line)))
            .chain(diff.new.lines(hunk.new.clone()).map(|line| ('+', line)))
        {
            out += &format!("{marker}{}", line.to_str_lossy());
            end_line(&mut out);
        }
    }
    out
}

fn rows(workspace: &Workspace, file: &ConflictedFile, role: Role) -> Vec<Conflict> {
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
        cut: false,
    };
    let hidden = match role {
        _ if workspace.root().is_denied(&file.path) => Some("denied"),
        Role::Generated => Some("generated or a lock file; take one side and make it again"),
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
                let [base, current, incoming] = region
                    .sides
                    .each_ref()
                    .map(|side| side.bytes().to_str_lossy().into_owned());
                let shown = [("current", 1), ("incoming", 2)]
                    .map(|(name, side)| (name, changes(&region.sides[0], &region.sides[side])));
                let (sides, line) = (
                    Some(SideTexts {
                        base,
                        current,
                        incoming,
                    }),
                    Some(region.lines.start + 1),
                );
                Conflict {
                    id: id.clone(),
                    symbol: symbol.map(|name| clip(&name, 120).into_owned()),
                    line,
                    sides,
                    shown: shown.into(),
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
            let side = if file.stage(MergeSide::Current).is_some() {
                "current"
            } else {
                "incoming"
            };
            vec![Conflict {
                shown: file
                    .survivor
                    .iter()
                    .map(|[base, kept]| (side, changes(base, kept)))
                    .collect(),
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
    merge: &MergeOnDisk,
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
    let mut all: Vec<_> = files
        .iter()
        .zip(roles)
        .flat_map(|(file, role)| rows(workspace, file, role))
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
            conflicts.iter().any(|row| row.cut).then(|| "A side that ends in … is cut: ask for it by `ids`, or read the file at its line.".to_owned()),
            (merge.outside > 0).then(|| format!("Outside the root: {}.", count(merge.outside, "unmerged file"))),
            (files.len() < merge.files.len()).then(|| format!("Outside `paths`: {}.", count(merge.files.len() - files.len(), "unmerged file"))),
            merge.stopped.as_ref().and_then(|stopped| stopped.autostash.as_ref()).map(|stash| format!("Uncommitted work waits in the autostash {}.", stash.short())),
        ];
        let (current, incoming) = (merge.current.clone(), merge.incoming.clone());
        Page::new(Conflicts { in_progress: merge.in_progress(), current, incoming, total: all.len(), conflicts, ready: ready.clone() }).notes(notes)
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
        for (role, SideName { name, sha, subject }) in
            [("current", &self.current), ("incoming", &self.incoming)]
                .into_iter()
                .filter(|_| self.total > 0)
        {
            let sha = sha
                .as_ref()
                .map(|sha| sha.short())
                .filter(|sha| sha != name)
                .map(|sha| format!(" ({sha})"))
                .unwrap_or_default();
            put!(
                out,
                "{role} is {}{sha} {}",
                clip(name, 60),
                clip(subject.as_deref().unwrap_or_default(), 60)
            );
        }
        for Conflict {
            id,
            path,
            line,
            symbol,
            note,
            shown,
            commit,
            ..
        } in &self.conflicts
        {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            let words = symbol
                .iter()
                .cloned()
                .chain(note.iter().map(|note| format!("({note})")))
                .chain(commit.iter().map(|commit| format!("in {commit}")));
            put!(
                out,
                "{id} {path}{line}{}",
                words.map(|word| format!(" {word}")).collect::<String>()
            );
            for (side, changes) in shown {
                put!(
                    out,
                    "{side}:{}",
                    if changes.is_empty() {
                        " as the base"
                    } else {
                        ""
                    }
                );
                out.push_str(changes);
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
