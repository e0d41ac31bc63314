//! Old and new lines side by side, with the hunks between them that no claim has accounted for yet.

use std::collections::HashMap;
use std::sync::Arc;

use super::versions::LineRuns;
use crate::patch::{Change, Diff, Hunk, Text};

#[derive(Clone, Copy)]
pub(super) struct NumberedLine<'a> {
    pub number: usize,
    /// With its line end.
    pub text: &'a str,
    /// What is compared: the end of `text`, without the indentation that a move changed.
    pub compared: &'a str,
    /// The offset in its file of the byte after it.
    pub end: usize,
    /// Whether a hunk can do without it, since a claim or a note accounts for it.
    pub is_explained: bool,
}

impl<'a> NumberedLine<'a> {
    pub fn all_of(text: &'a str) -> Vec<Self> {
        let mut lines = Vec::new();
        let mut end = 0;
        for (index, text) in text.split_inclusive('\n').enumerate() {
            end += text.len();
            lines.push(Self {
                number: index + 1,
                text,
                compared: text,
                end,
                is_explained: false,
            });
        }
        lines
    }

    pub fn indentation(&self) -> &'a str {
        &self.text[..self.text.len() - self.text.trim_start_matches([' ', '\t']).len()]
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_ascii().is_empty()
    }
}

/// Some old lines and the new ones that they are compared with: those of a moved definition, or the rest of a file.
pub(super) struct Stretch<'a> {
    pub lines: Change<Vec<NumberedLine<'a>>>,
    /// The file that the old lines are from and the one that the new are in, as indexes into the change's files.
    pub files: Change<usize>,
    /// What is still to be shown. The ranges index `lines`.
    pub hunks: Vec<Hunk>,
    /// The heading of each of its hunks, for a moved definition.
    pub heading: Option<String>,
    /// What to say after a line, by the line's index.
    pub notes: Change<HashMap<usize, String>>,
}

impl<'a> Stretch<'a> {
    pub fn new(lines: Change<Vec<NumberedLine<'a>>>, files: Change<usize>) -> Self {
        // Lines are aligned without their indentation, or a block that was indented would be cut up at each bracket
        // that happens to match.
        let unindented = |line: &NumberedLine<'a>| line.compared.trim_start_matches([' ', '\t']);
        let edits = differences(
            lines.before.iter().map(unindented),
            lines.after.iter().map(unindented),
        );
        let mut hunks = Vec::new();
        let mut reached = Change::<usize>::default();
        for edit in edits {
            hunks.extend(reindented(&lines, reached, edit.old.start));
            reached = Change {
                before: edit.old.end,
                after: edit.new.end,
            };
            hunks.push(edit);
        }
        hunks.extend(reindented(&lines, reached, lines.before.len()));
        Self {
            lines,
            files,
            hunks,
            heading: None,
            notes: Change::default(),
        }
    }

    pub fn removed(&self, hunk: &Hunk) -> &[NumberedLine<'a>] {
        &self.lines.before[hunk.old.clone()]
    }

    pub fn added(&self, hunk: &Hunk) -> &[NumberedLine<'a>] {
        &self.lines.after[hunk.new.clone()]
    }

    /// Drops the hunks whose lines are all explained.
    pub fn drop_explained(&mut self) {
        let mut hunks = std::mem::take(&mut self.hunks);
        hunks.retain(|hunk| {
            let mut lines = self.removed(hunk).iter().chain(self.added(hunk));
            lines.any(|line| !line.is_explained)
        });
        self.hunks = hunks;
    }

    /// The lines of the hunks that are not blank.
    pub fn touched(&self) -> Change<LineRuns> {
        let mut touched = Change::<LineRuns>::default();
        for hunk in &self.hunks {
            for line in self.removed(hunk).iter().filter(|line| !line.is_blank()) {
                touched.before.push(line.number);
            }
            for line in self.added(hunk).iter().filter(|line| !line.is_blank()) {
                touched.after.push(line.number);
            }
        }
        touched
    }
}

/// The runs whose indentation differs, among the aligned lines from `start` up to the old line `old_end`. Blank lines
/// do not end a run.
fn reindented(
    lines: &Change<Vec<NumberedLine>>,
    start: Change<usize>,
    old_end: usize,
) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for (old, new) in (start.before..old_end).zip(start.after..) {
        if lines.before[old].compared == lines.after[new].compared {
            continue;
        }
        if let Some(last) = hunks.last_mut()
            && lines.before[last.old.end..old]
                .iter()
                .all(NumberedLine::is_blank)
        {
            last.old.end = old + 1;
            last.new.end = new + 1;
        } else {
            hunks.push(Hunk {
                old: old..old + 1,
                new: new..new + 1,
            });
        }
    }
    hunks
}

/// The runs in which two lists of lines differ.
pub(super) fn differences<T: AsRef<str>>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<Hunk> {
    Diff::compute(text_of(old), text_of(new)).hunks
}

fn text_of(lines: impl Iterator<Item = impl AsRef<str>>) -> Arc<Text> {
    let mut joined = String::new();
    for line in lines {
        joined.push_str(line.as_ref());
        // A file's last line may lie among others here, and must still differ from the same line with a line end.
        if !line.as_ref().ends_with('\n') {
            joined.push_str("\0\n");
        }
    }
    Arc::new(Text::new(joined))
}
