//! One conflict as a reply has it: where it is, what each side did, and in which commit.

use serde::Serialize;

use super::conflict_sides::{SideBlock, blocks, changes, compare, readable};
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::change::list::authors::SideHistory;
use crate::change::list::conflict_groups::ConflictKind;
use crate::change::list::conflicts::ConflictedFile;
use crate::change::plan::syntax::MAX_PARSED_BYTES;
use crate::git::Oid;
use crate::patch::{Diff, Id, MarkedText, Merge, MergeSide};
use crate::source::Workspace;
use crate::source::role::Role;

#[derive(Clone, Serialize)]
pub(super) struct ConflictRow {
    pub id: Id,
    pub path: RelPath,
    kind: ConflictKind,
    pub symbol: Option<String>,
    /// In a merge in memory, the change that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The line of its first marker in the work tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    sides: Option<SideTexts>,
    /// What the text form has in place of `sides`.
    #[serde(skip)]
    pub shown: Vec<SideBlock>,
    /// The commit behind each side, where a side has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    current_commit: Option<SideCommit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    incoming_commit: Option<SideCommit>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct SideCommit {
    pub sha: Oid,
    pub subject: String,
}

#[derive(Clone, Serialize)]
struct SideTexts {
    base: Option<String>,
    current: String,
    incoming: String,
}

impl ConflictRow {
    pub fn commit_behind(&self, side: MergeSide) -> Option<&SideCommit> {
        match side {
            MergeSide::Base => None,
            MergeSide::Current => self.current_commit.as_ref(),
            MergeSide::Incoming => self.incoming_commit.as_ref(),
        }
    }

    /// The same with at most `chars` characters of each side.
    pub fn clipped(&self, chars: usize) -> Self {
        let mut copy = self.clone();
        let mut texts: Vec<_> = copy
            .shown
            .iter_mut()
            .map(|block| &mut block.lines)
            .collect();
        if let Some(sides) = &mut copy.sides {
            texts.extend(
                sides
                    .base
                    .iter_mut()
                    .chain([&mut sides.current, &mut sides.incoming]),
            );
        }
        for text in texts {
            if text.chars().nth(chars).is_some() {
                *text = clip(text, chars).into_owned();
                copy.cut = true;
            }
        }
        copy
    }

    fn add_note(&mut self, words: &str) {
        self.note = Some(match &self.note {
            Some(earlier) => format!("{earlier}; {words}"),
            None => words.to_owned(),
        });
    }
}

/// Whether the sides conflict only because their edits touch. `both` would then keep each old line beside its new one.
fn edit_different_lines(diffs: &Merge<Diff>) -> bool {
    let mut edits: Vec<_> = diffs
        .iter()
        .flat_map(|diff| &diff.hunks)
        .map(|hunk| &hunk.old)
        .collect();
    edits.sort_by_key(|lines| (lines.start, lines.end));
    let are_apart = edits
        .windows(2)
        .all(|pair| pair[0].end <= pair[1].start && pair[0] != pair[1]);
    are_apart && !diffs.current.hunks.is_empty() && !diffs.incoming.hunks.is_empty()
}

/// Whether a file is too large to be parsed and to have its history read, which would only give names to its conflicts.
pub(super) fn is_large(file: &ConflictedFile) -> bool {
    let text = file.text.as_ref();
    text.is_some_and(|text| text.as_written().len() > MAX_PARSED_BYTES)
}

/// Describes the conflicts of one file.
pub(super) struct FileRows<'a> {
    pub workspace: &'a Workspace,
    pub file: &'a ConflictedFile,
    pub role: Role,
    pub histories: &'a Merge<SideHistory>,
    /// A text of this many bytes fits in no reply, so nothing after them is needed.
    pub most_bytes: usize,
}

impl FileRows<'_> {
    pub fn rows(&self) -> Vec<ConflictRow> {
        let file = self.file;
        if file.is_ready {
            return Vec::new();
        }
        let mut whole = self.bare_row();
        // Content stays hidden under any name that a side gave it.
        if file
            .names()
            .any(|name| self.workspace.root().hides_content(name))
        {
            whole.add_note("denied");
            return vec![whole];
        }
        if self.role == Role::Generated {
            whole.add_note("generated: take a side, then make it again");
            return vec![whole];
        }
        if let Some(text) = file.text.as_ref().filter(|text| !text.regions.is_empty()) {
            return self.region_rows(text);
        }
        if let Some(survivor) = &file.survivor {
            let lines = changes(&compare(&survivor.before, &survivor.after), self.most_bytes);
            whole.shown.push(SideBlock::new(file.keeper(), lines));
        }
        whole.current_commit = self.commit_behind(MergeSide::Current, None);
        whole.incoming_commit = self.commit_behind(MergeSide::Incoming, None);
        vec![whole]
    }

    /// The row for all of the file, with none of its content.
    fn bare_row(&self) -> ConflictRow {
        ConflictRow {
            id: self.file.id.clone(),
            path: self.file.shown_path().clone(),
            kind: self.file.kind,
            symbol: None,
            commit: self.file.commit.clone(),
            line: None,
            note: self.file.note.clone(),
            sides: None,
            shown: Vec::new(),
            current_commit: None,
            incoming_commit: None,
            cut: false,
        }
    }

    fn region_rows(&self, text: &MarkedText) -> Vec<ConflictRow> {
        let (merged, places) = text.taking(MergeSide::Current);
        let mut outline = None;
        if !is_large(self.file) {
            outline = self
                .workspace
                .outlines()
                .of_bytes(&self.file.path, merged.bytes());
        }
        let mut rows = Vec::new();
        for ((region, id), place) in text.regions.iter().zip(&self.file.region_ids).zip(places) {
            if self.file.settled.contains(id) {
                continue;
            }
            let mut row = ConflictRow {
                id: id.clone(),
                ..self.bare_row()
            };
            if !self.file.is_in_memory {
                row.line = Some(region.line_as_written + 1);
            }
            let first_marked_line = place.start + region.first_marker - region.lines.start + 1;
            if let Some(outline) = &outline
                && let Some(definition) = outline.enclosing(first_marked_line)
            {
                row.symbol = Some(clip(&outline.qualified_name(definition), 120).into_owned());
            }
            let Merge {
                base,
                current,
                incoming,
            } = region
                .sides
                .as_ref()
                .map(|side| readable(side.bytes(), self.most_bytes));
            row.cut = region
                .sides
                .iter()
                .any(|side| side.bytes().len() > self.most_bytes);
            row.sides = Some(SideTexts {
                base: region.is_base_known.then_some(base),
                current,
                incoming,
            });
            if region.is_base_known {
                let diffs = region
                    .sides
                    .as_ref()
                    .map(|side| compare(&region.sides.base, side));
                row.shown = blocks(&diffs, self.most_bytes);
                if edit_different_lines(&diffs) {
                    row.add_note("the sides edit neighbouring lines; to keep both edits, give text for all of them");
                }
                row.current_commit = self.commit_behind(MergeSide::Current, Some(&diffs.current));
                row.incoming_commit =
                    self.commit_behind(MergeSide::Incoming, Some(&diffs.incoming));
            } else {
                row.shown = MergeSide::CHANGED
                    .map(|side| SideBlock::whole(side, &region.sides[side], self.most_bytes))
                    .to_vec();
                row.add_note("its base cannot be told");
            }
            rows.push(row);
        }
        rows
    }

    fn commit_behind(&self, side: MergeSide, diff: Option<&Diff>) -> Option<SideCommit> {
        let commit = self.histories[side].behind(&self.file.path, diff)?;
        Some(SideCommit {
            sha: commit.oid.clone(),
            subject: clip(&commit.subject(), 50).into_owned(),
        })
    }
}
