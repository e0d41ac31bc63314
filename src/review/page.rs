//! One page of a diff, for both diff tools: the limits, the map, `next`, and last the markers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::map::{self, MapEntry};
use super::notes::{other_tool, why_empty, why_one_sided};
use super::scan::{Scan, Summary};
use super::search::Search;
use super::window::Window;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::wording::{end_line, put};
use crate::git::{Comparison, Repo};
use crate::reply::{Budget, LineRange, MAX_REPLY_BYTES, Next, Reply};
use crate::tools::spec::Context;

// The arguments that both diff tools share. A doc comment here would join their help.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Request {
    /// Files or folders to keep to. By default, all.
    #[serde(default)]
    paths: Vec<String>,
    /// A regex. Shows only the matching lines of the window, with their context, under true headers.
    #[schemars(extend("hint" = "regex"))]
    pattern: Option<String>,
    /// Lines to show on each side of a match. 3 by default.
    context: Option<usize>,
    /// The first line of the window, counted in the diff's own lines.
    start_line: Option<usize>,
    /// The last line of the window.
    end_line: Option<usize>,
    /// The character at which to go on in a line that passed the budget, as `next` gives it.
    start_column: Option<usize>,
    /// The `snapshot` of an earlier reply. If the diff has changed since, the call fails as `stale`.
    snapshot: Option<String>,
    /// The budget of the reply. By default the setting, or none for a window.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Page {
    diff: String,
    start_line: usize,
    end_line: usize,
    total_lines: usize,
    snapshot: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<MapEntry>,
    #[serde(skip_serializing_if = "String::is_empty")]
    info: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
}

impl Reply for Page {
    fn write(&self, out: &mut String) {
        if self.start_line > 1 {
            put!(out, "... (starting from line #{}) ...", self.start_line);
        }
        out.push_str(&self.diff);
        end_line(out);
        if self.end_line < self.total_lines {
            put!(out, "... (truncated after line #{}) ...", self.end_line);
        }
        if !self.info.is_empty() {
            put!(out, "{}", self.info);
        }
        self.files.iter().for_each(|file| put!(out, "{file}"));
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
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

pub(crate) fn too_large() -> Error {
    let hint = "Ask for a smaller range, or pass `max_tokens` and follow `next`.";
    ErrorKind::TooLarge.error("These lines pass the limit of 16 MiB for one reply.", hint)
}

/// Some of a window's text, and how far it reaches.
pub(crate) struct Part {
    pub diff: String,
    pub end_line: usize,
    /// Where `end_line` goes on, if it was cut.
    pub next_column: Option<usize>,
    pub notes: Vec<String>,
}

/// Makes a [`Page`] of a [`Part`].
pub(crate) struct Framer<'a> {
    cx: &'a Context,
    summary: &'a Summary,
    pub limits: Limits,
    /// The last line of the window.
    pub last: usize,
    max_tokens: usize,
    map: Vec<MapEntry>,
    /// Notes on the whole diff.
    cautions: Vec<String>,
}

impl Framer<'_> {
    pub fn page(&self, part: Part) -> Page {
        let Part {
            diff,
            end_line,
            next_column,
            mut notes,
        } = part;
        let (start_line, total_lines) = (self.limits.range.start(), self.summary.total_lines);
        let snapshot = self.summary.snapshot.clone();
        let is_cut = end_line < self.last || next_column.is_some();
        let next = is_cut.then(|| {
            let line = end_line + usize::from(next_column.is_none());
            let max_tokens = self.max_tokens;
            self.cx.next(
                json!({"start_line": line, "start_column": next_column, "snapshot": snapshot, "max_tokens": max_tokens}),
            )
        });
        if is_cut {
            let mut note = format!("Lines {start_line}-{end_line} of {total_lines}");
            note.extend(next_column.map(|column| format!(", to column {}", column - 1)));
            note.push_str(". Search with `pattern`, or read on with `start_line`/`end_line`.");
            notes.insert(0, note);
        }
        notes.extend(self.cautions.iter().cloned());
        let files = if is_cut { self.map.clone() } else { Vec::new() };
        match files.len() {
            0 => {}
            all if all == self.summary.files.len() => notes.push("Files and their #lines:".into()),
            _ => notes.push(format!(
                "{} files by folder (git_diff names each):",
                self.summary.files.len()
            )),
        }
        Page {
            diff,
            start_line,
            end_line,
            total_lines,
            snapshot,
            files,
            info: notes.join(" "),
            next,
        }
    }

    /// The file that line `number` belongs to, if the line is not its first.
    pub fn file_around(&self, number: usize) -> Option<&MapEntry> {
        let files = &self.summary.files;
        files
            .get(files.partition_point(|file| file.end_line < number))
            .filter(|file| file.start_line < number)
    }
}

/// Picks the page from what was collected, once the whole diff is known.
type Selector = Box<dyn Fn(&Framer) -> Result<Page>>;

impl Request {
    pub fn run(self, cx: &Context, repo: &Repo, comparison: &Comparison) -> Result<Page> {
        let range = LineRange::new(self.start_line, self.end_line)?;
        let limits = match range.is_explicit() {
            true => Limits {
                range,
                budget: cx.range_budget(self.max_tokens),
                lines: usize::MAX,
            },
            false => Limits {
                range,
                budget: Some(cx.budget(self.max_tokens)),
                lines: cx.options().max_diff_lines,
            },
        };
        if self.start_column.is_some() && self.pattern.is_some() {
            return Err(Error::invalid(
                "`start_column` does not go with `pattern`.",
                "Leave one of them out.",
            ));
        }
        let paths = cx.root().resolve_all(&self.paths)?;
        let mut scan = Scan::start(cx, repo, comparison, &paths)?;
        let select: Selector = match &self.pattern {
            Some(pattern) => {
                let search =
                    Search::collect(&mut scan, pattern, self.context.unwrap_or(3), limits)?;
                Box::new(move |framer| search.select(framer))
            }
            None => {
                let window = Window::collect(&mut scan, self.start_column.unwrap_or(1), limits)?;
                Box::new(move |framer| window.select(framer))
            }
        };
        let summary = scan.finish(self.snapshot.as_deref())?;
        let last = *range.within(summary.total_lines)?.end();
        let max_tokens = self.max_tokens.unwrap_or(cx.options().max_tokens);
        let mut cautions = Vec::from_iter(other_tool(cx));
        // A page that passes the snapshot back follows one that said so.
        if self.snapshot.is_none() {
            cautions.extend(why_one_sided(
                repo,
                comparison,
                &paths,
                &summary,
                limits.budget,
            )?);
        }
        let mut framer = Framer {
            cx,
            summary: &summary,
            limits,
            last,
            max_tokens,
            map: Vec::new(),
            cautions,
        };
        if summary.total_lines == 0 {
            let notes = vec![why_empty(cx, repo, comparison, &paths)?];
            return Ok(framer.page(Part {
                diff: String::new(),
                end_line: 0,
                next_column: None,
                notes,
            }));
        }
        if let Some(budget) = limits.budget.filter(|_| !range.is_explicit()) {
            framer.map = map::fit(&summary.files, budget, budget.room() / 4);
            let page = select(&framer)?;
            if budget.fits(&page.text()) {
                return Ok(page);
            }
            // In the smallest budgets, lines come before the map.
            framer.map.clear();
        }
        select(&framer)
    }
}
