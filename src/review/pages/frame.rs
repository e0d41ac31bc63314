//! What surrounds the lines on a page of a diff: the markers, the notes, the map and `next`.

use serde::Serialize;

use crate::base::message::{Message, message};
use crate::base::wording::{end_line, put};
use crate::reply::{Body, Budget, LineRange, MAX_REPLY_BYTES, Page, Pager, Position, write_info};
use crate::review::map::MapEntry;
use crate::review::scan::Summary;
use crate::review::sides::Compared;
use crate::review::to_do::LeftToDo;

/// Its `next` names a position, and the snapshot of the diff in which that position holds.
pub(crate) type DiffPager<'a> = Pager<'a, (Position, String)>;

#[derive(Serialize)]
pub(crate) struct DiffPage {
    compared: Compared,
    diff: String,
    start_line: usize,
    end_line: usize,
    total_lines: usize,
    snapshot: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<MapEntry>,
    #[serde(flatten)]
    to_do: LeftToDo,
}

impl Body for DiffPage {
    fn write(&self, out: &mut String) {
        if self.start_line > 1 {
            put!(out, "... (starting from line #{}) ...", self.start_line);
        }
        out.push_str(&self.diff);
        end_line(out);
        if self.end_line < self.total_lines {
            put!(out, "... (truncated after line #{}) ...", self.end_line);
        }
    }

    fn write_with_info(&self, out: &mut String, info: &str) {
        self.write(out);
        // The sentence is for text alone. A map's title must stay next to the map.
        let sides = self.compared.sentence();
        let sentences = if self.files.is_empty() {
            [info, &sides]
        } else {
            [&sides, info]
        };
        write_info(out, sentences.join(" ").trim());
        for file in &self.files {
            put!(out, "{file}");
        }
        out.push_str(&self.to_do.text());
    }
}

/// What a page may hold.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub range: LineRange,
    /// None for the caller's own window.
    pub budget: Option<Budget>,
    pub lines: usize,
}

/// Tells a collector when it has more text than any page could show, at a cost that follows the page's size.
pub(crate) struct Gauge {
    budget: Option<Budget>,
    next_check: usize,
}

impl Gauge {
    pub fn new(budget: Option<Budget>) -> Self {
        Self {
            budget,
            next_check: budget.map_or(MAX_REPLY_BYTES, |budget| budget.room()),
        }
    }

    pub fn is_full(&mut self, text: &str) -> bool {
        if text.len() <= self.next_check {
            return false;
        }
        self.next_check = (text.len() * 2).min(MAX_REPLY_BYTES);
        self.budget.is_none_or(|budget| !budget.fits(text))
    }
}

pub(super) struct PageFrame<'a> {
    pub pager: &'a DiffPager<'a>,
    pub summary: &'a Summary,
    pub compared: &'a Compared,
    pub limits: Limits,
    /// The last line of the window.
    pub last: usize,
    pub map: Vec<MapEntry>,
    /// Notes on the whole diff.
    pub cautions: Vec<Message>,
    pub to_do: LeftToDo,
}

impl PageFrame<'_> {
    /// The page of `diff`, which stops before `end`.
    pub fn page(
        &self,
        diff: String,
        end: Position,
        notes: impl IntoIterator<Item = Option<Message>>,
    ) -> Page<DiffPage> {
        let (start_line, total_lines) = (self.limits.range.start(), self.summary.total_lines);
        let end_line = end.line - usize::from(end.column == 1);
        let is_cut = end.line <= self.last;
        let extent = is_cut.then(|| {
            let within = end.start_column().map(|column| format!(", to column {}", column - 1));
            message!(
                "Lines {}-{} of {}{}. Search with `pattern`, or read on with `start_line`/`end_line`.",
                start_line,
                end_line,
                total_lines,
                within.unwrap_or_default()
            )
        });
        let files = if is_cut { self.map.clone() } else { Vec::new() };
        let all = self.summary.files.len();
        let title = match files.len() {
            0 => None,
            listed if listed == all => Some("Files and their #lines:".into()),
            _ => Some(message!("{} files by folder (<git_diff> names each):", all)),
        };
        let snapshot = self.summary.snapshot.clone();
        let rest = is_cut.then(|| (end, snapshot.clone()));
        let body = DiffPage {
            compared: self.compared.clone(),
            diff,
            start_line,
            end_line,
            total_lines,
            snapshot,
            files,
            to_do: self.to_do.clone(),
        };
        let page = self.pager.page(body, rest).note(extent).notes(notes);
        page.note(self.to_do.way_on())
            .notes(self.cautions.clone())
            .note(title)
    }

    /// The file that line `number` belongs to, if the line is not its first.
    pub fn file_around(&self, number: usize) -> Option<&MapEntry> {
        let files = &self.summary.files;
        files
            .get(files.partition_point(|file| file.end_line < number))
            .filter(|file| file.start_line < number)
    }
}
