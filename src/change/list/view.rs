//! Patches as a caller sees them, at some level of detail.

use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;

use super::cursor::PatchCursor;
use super::file::{Age, FilePatches, Patch, PatchKind, PatchPart};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::conversation::Author;
use crate::git::Status;
use crate::outline::Outline;
use crate::patch::{Hunk, Id, without_ending};
use crate::source::Workspace;

const MAX_SYMBOL_CHARS: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PatchDetail {
    pub context: usize,
    /// The most lines of a patch, and the most characters of a line.
    pub lines: usize,
    pub chars: usize,
}

impl PatchDetail {
    pub const WHOLE: Self = Self {
        context: 0,
        lines: usize::MAX,
        chars: usize::MAX,
    };
    pub const LONG: Self = Self {
        context: 0,
        lines: 60,
        chars: 400,
    };
    pub const SHORT: Self = Self {
        context: 0,
        lines: 12,
        chars: 200,
    };
    pub const LEAST: Self = Self {
        context: 0,
        lines: 0,
        chars: 0,
    };
}

/// A file with what it takes to show its patches.
pub(crate) struct Shown {
    pub file: FilePatches,
    /// Of the old text and of the new, where a patch needs them.
    outlines: [Option<Arc<Outline>>; 2],
}

#[derive(Clone, Serialize)]
pub(crate) struct PatchView {
    #[serde(skip)]
    pub cursor: PatchCursor,
    pub id: Id,
    pub path: RelPath,
    kind: PatchKind,
    /// Given where a list may hold both sides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_path: Option<RelPath>,
    old_start: usize,
    old_lines: usize,
    new_start: usize,
    new_lines: usize,
    symbol: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    context_before: Vec<String>,
    pub lines: Vec<PatchLine>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    context_after: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
    /// Whether the text gives each line its index.
    #[serde(skip)]
    pub indexed: bool,
}

#[derive(Clone, Serialize)]
pub(crate) struct PatchLine {
    index: usize,
    op: char,
    text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    no_newline: bool,
}

impl Shown {
    pub fn new(file: FilePatches) -> Self {
        Self {
            file,
            outlines: [None, None],
        }
    }

    /// Parses the texts that the symbols of some patches lie in. Each patch is its file's index and its own.
    pub fn find_symbols(workspace: &Workspace, files: &mut [Self], patches: &[(usize, usize)]) {
        let sides = patches.iter().filter_map(|(at, index)| {
            Some((
                *at,
                files[*at].symbol_line(&files[*at].file.patches[*index])?.0,
            ))
        });
        let mut sides: Vec<_> = sides.collect();
        sides.sort_unstable();
        sides.dedup();
        let outlines = workspace.outlines();
        let found = parallel::map(&sides, |(at, side)| {
            let FilePatches { change, diff, .. } = &files[*at].file;
            outlines.of_bytes(
                &change.path,
                diff.as_ref()
                    .map(|diff| [&diff.old, &diff.new][*side])?
                    .bytes(),
            )
        });
        sides
            .into_iter()
            .zip(found)
            .for_each(|((at, side), outline)| files[at].outlines[side] = outline);
    }

    /// The side, and the line of it, that tells which definition a patch is in.
    fn symbol_line(&self, patch: &Patch) -> Option<(usize, usize)> {
        if self.file.change.kind(patch.part) != PatchKind::Text {
            return None;
        }
        let (diff, hunk) = self.file.lines(patch)?;
        let (side, text, lines) = if hunk.new.is_empty() {
            (0, &diff.old, &hunk.old)
        } else {
            (1, &diff.new, &hunk.new)
        };
        Some((
            side,
            1 + lines
                .clone()
                .find(|line| !text.line(*line).trim_ascii().is_empty())
                .unwrap_or(lines.start),
        ))
    }

    /// `follows` says that the file's previous patch is shown just above, with its context.
    pub fn view(&self, index: usize, detail: PatchDetail, follows: bool) -> PatchView {
        let mut view = self.heading(index);
        let (Some(diff), PatchPart::Hunk(at)) =
            (self.file.readable(), self.file.patches[index].part)
        else {
            return view;
        };
        let hunk = &diff.hunks[at];
        // Both sides of a long patch get their share, and the longer gets what the other leaves.
        let removed = hunk
            .old
            .len()
            .min((detail.lines / 2).max(detail.lines.saturating_sub(hunk.new.len())));
        let added = hunk.new.len().min(detail.lines - removed);
        self.fill(
            &mut view,
            index,
            (0..removed).chain(hunk.old.len()..hunk.old.len() + added),
            detail.chars,
        );

        let above = at.checked_sub(1).map_or(0, |previous| {
            diff.hunks[previous]
                .new
                .end
                .saturating_add(if follows { detail.context } else { 0 })
        });
        let below = diff
            .hunks
            .get(at + 1)
            .map_or(diff.new.len(), |next| next.new.start);
        let context = |lines| {
            diff.new
                .lines(lines)
                .map(|line| text_of(line).into_owned())
                .collect()
        };
        view.context_before =
            context(above.max(hunk.new.start.saturating_sub(detail.context))..hunk.new.start);
        view.context_after =
            context(hunk.new.end..below.min(hunk.new.end.saturating_add(detail.context)));
        view
    }

    /// A patch with the lines at `indexes` only.
    pub fn view_of_lines(
        &self,
        index: usize,
        indexes: impl Iterator<Item = usize>,
        chars: usize,
    ) -> PatchView {
        let mut view = self.heading(index);
        self.fill(&mut view, index, indexes, chars);
        view
    }

    fn fill(
        &self,
        view: &mut PatchView,
        patch: usize,
        indexes: impl Iterator<Item = usize>,
        chars: usize,
    ) {
        let (Some(diff), Some(hunk)) = (
            self.file.readable(),
            self.file.change.hunk(self.file.patches[patch].part),
        ) else {
            return;
        };
        for index in indexes {
            let (op, line) = match index.checked_sub(hunk.old.len()) {
                None => ('-', diff.old.line(hunk.old.start + index)),
                Some(added) => ('+', diff.new.line(hunk.new.start + added)),
            };
            let whole = text_of(line);
            let text = clip(&whole, chars).into_owned();
            view.shortened |= text != whole;
            view.lines.push(PatchLine {
                index,
                op,
                text,
                no_newline: !line.ends_with(b"\n"),
            });
        }
        view.shortened |= view.lines.len() < hunk.size();
    }

    fn heading(&self, index: usize) -> PatchView {
        let (change, patch) = (&self.file.change, &self.file.patches[index]);
        let hunk = change.hunk(patch.part).cloned().unwrap_or(Hunk {
            old: 0..0,
            new: 0..0,
        });
        let (old_start, new_start) = hunk.header_starts();
        let symbol = self.symbol_line(patch).and_then(|(side, line)| {
            let outline = self.outlines[side].as_ref()?;
            Some(
                clip(
                    &outline.qualified_name(outline.enclosing(line)?),
                    MAX_SYMBOL_CHARS,
                )
                .into_owned(),
            )
        });
        PatchView {
            cursor: PatchCursor::at(change, patch.part),
            id: patch.id.clone(),
            path: change.path.clone(),
            kind: change.kind(patch.part),
            status: None,
            old_path: (change.old_path != change.path).then(|| change.old_path.clone()),
            old_start,
            old_lines: hunk.old.len(),
            new_start,
            new_lines: hunk.new.len(),
            symbol,
            note: self.note(patch),
            context_before: Vec::new(),
            lines: Vec::new(),
            context_after: Vec::new(),
            shortened: false,
            indexed: true,
        }
    }

    /// What neither the kind nor the lines show.
    fn note(&self, patch: &Patch) -> Option<String> {
        let change = &self.file.change;
        match (patch.age, &patch.author) {
            (Age::Both(_), _) => return Some("overlaps work that is not yours".to_owned()),
            (Age::Unsure, Author::Unsure { command, .. }) => {
                return Some(format!("unsure: {command:?} ran"));
            }
            _ => {}
        }
        let note = match (
            patch.part,
            change.kind(patch.part),
            &change.old,
            &change.new,
        ) {
            (PatchPart::Rename, ..) => return Some(format!("from {}", change.old_path)),
            (PatchPart::Mode, _, _, Some(new)) => new.mode.octal(),
            (PatchPart::Hunk(_), ..) => {
                let (diff, hunk) = self.file.lines(patch)?;
                let [old, new] = [
                    diff.old.lines(hunk.old.clone()),
                    diff.new.lines(hunk.new.clone()),
                ];
                old.map(without_ending)
                    .eq(new.map(without_ending))
                    .then_some("only line endings differ")?
            }
            _ if change.denied => "denied: content not shown",
            _ if change.large && !change.binary => "over 8 MiB; name it to see its lines",
            (_, PatchKind::New | PatchKind::Deleted, ..) => "empty",
            (_, _, None, _) => "new",
            (_, _, _, None) => "deleted",
            (_, _, Some(old), Some(new)) => {
                (old.mode.is_regular() != new.mode.is_regular()).then_some("type changed")?
            }
        };
        Some(note.to_owned())
    }
}

fn text_of(line: &[u8]) -> std::borrow::Cow<'_, str> {
    line.strip_suffix(b"\n").unwrap_or(line).to_str_lossy()
}

/// Each file's path, and under it each patch: a heading that begins with its ID, and its lines.
pub(crate) fn write(views: &[PatchView], out: &mut String) {
    let mut place = None;
    for view in views {
        if place.replace((&view.path, view.status)) != Some((&view.path, view.status)) {
            put!(
                out,
                "{}{}:",
                view.path,
                if view.status == Some(Status::Staged) {
                    " (staged)"
                } else {
                    ""
                }
            );
        }
        view.write(out);
    }
}

impl PatchView {
    pub fn write(&self, out: &mut String) {
        let size = self.old_lines + self.new_lines;
        let what = if self.kind == PatchKind::Text && size > 0 {
            format!("L{}", self.new_start)
        } else {
            self.kind.name().to_owned()
        };
        let symbol = self.symbol.iter().map(|symbol| format!(" {symbol}"));
        put!(
            out,
            "{} {what}{}",
            self.id,
            symbol
                .chain(self.note.iter().map(|note| format!(" ({note})")))
                .collect::<String>()
        );
        self.context_before
            .iter()
            .for_each(|line| put!(out, " {line}"));
        let mut expected = 0;
        let gap = |out: &mut String, from: usize, to: usize| {
            if from < to {
                put!(out, "… {} not shown", count(to - from, "line"));
            }
        };
        for line in &self.lines {
            gap(out, expected, line.index);
            let index = if self.indexed {
                format!("[{}]", line.index)
            } else {
                String::new()
            };
            put!(out, "{index}{}{}", line.op, line.text);
            if line.no_newline {
                put!(out, "\\ No newline at end of file");
            }
            expected = line.index + 1;
        }
        gap(out, expected, size);
        self.context_after
            .iter()
            .for_each(|line| put!(out, " {line}"));
    }
}
