//! A page of a file's lines, in runs by the commit that last changed them.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::notes::{LEAST_ROOM, slack, too_large};
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, end_line, most_common, put};
use crate::git::blame::Blame;
use crate::git::log::Commit;
use crate::git::revision::SHALLOW;
use crate::git::{Oid, Repo};
use crate::read::symbol;
use crate::reply::{Body, Budget, LineRange, Lines, MAX_REPLY_BYTES, Page, Pager, Position};
use crate::source::{Source, Span, Window, Workspace};

const MAX_SUBJECT_CHARS: usize = 100;
const MIN_DOMINATED_LINES: usize = 8;

pub(crate) struct BlameRequest<'a> {
    pub path: &'a str,
    /// None for the work tree.
    pub commit: Option<&'a Oid>,
    pub symbol: Option<&'a str>,
    pub range: LineRange,
    pub column: usize,
    pub follow: bool,
    /// None where the range comes back whole.
    pub budget: Option<Budget>,
}

#[derive(Serialize)]
struct Run {
    sha: Oid,
    start_line: usize,
    end_line: usize,
    content: String,
}

#[derive(Serialize)]
pub(crate) struct BlameReply {
    path: RelPath,
    total_lines: usize,
    ranges: Vec<Run>,
    /// In the order of their first runs.
    commits: Vec<Commit>,
}

pub(crate) fn blame(
    workspace: &Workspace,
    repo: &Repo,
    request: &BlameRequest,
    pager: &Pager<Position>,
) -> Result<Page<BlameReply>> {
    let BlameRequest { range, budget, .. } = *request;
    let mut source = Source::new(workspace, request.commit.map(Oid::as_str))?;
    let path = source.resolve(request.path)?;
    let elsewhere = |error| {
        workspace
            .root()
            .check_own_repository(&path)
            .err()
            .unwrap_or(error)
    };
    let text = source.content(&path).map_err(elsewhere)?.text(&path)?;
    let spans = match request.symbol {
        Some(name) => symbol::find(workspace, &path, &text, name, range)?.spans,
        None => vec![range.start()..=range.end()],
    };
    let max_bytes = budget.map_or(MAX_REPLY_BYTES, |budget| budget.most_bytes());
    let window = text.window(&spans, request.column, max_bytes, &workspace.control)?;
    let total_lines = window.total_lines;
    range.within(total_lines)?;
    let last = spans.last().map_or(0, |span| *span.end()).min(total_lines);
    let mut lines = numbered_lines(&window);
    let may_summarise = pager.brief().is_some() && !range.is_explicit() && !lines.is_empty();
    if !range.is_explicit() && request.symbol.is_none() {
        lines.truncate(workspace.options().max_read_lines);
    }
    // Git is asked about no more lines than a page could hold.
    lines.truncate(budget.map_or(usize::MAX, |budget| budget.room() + 1));
    let blamed: Vec<Span> = if may_summarise {
        // A summary counts all of them.
        spans
            .iter()
            .map(|span| *span.start()..=last.min(*span.end()))
            .collect()
    } else {
        let runs = lines.chunk_by(|(above, _), (below, _)| above + 1 == *below);
        runs.map(|run| run[0].0..=run[run.len() - 1].0).collect()
    };
    let mut blame = Blame::default();
    if !lines.is_empty() {
        blame = repo
            .blame(request.commit, &path, &blamed, request.follow)
            .map_err(elsewhere)?;
    }
    let has_room_for_notes = budget.is_none_or(|budget| budget.room() >= LEAST_ROOM);
    let text = &window.text[..lines.iter().map(|(_, line)| line.len()).sum()];
    let pages = BlamePages {
        dominance: if has_room_for_notes && !request.follow {
            dominance(&blame)
        } else {
            None
        },
        shallow_commits: repo.shallow_commits().into_iter().collect(),
        is_cut: window.overflowed && !text.ends_with('\n'),
        column: request.column,
        pager,
        path,
        blame,
        lines,
        text,
        last,
        total_lines,
    };
    if may_summarise && !pager.needs_no_summary(&pages.page(text.len(), MAX_SUBJECT_CHARS)) {
        return Ok(pages.summary());
    }
    match budget {
        Some(budget) => Ok(pages.fitting(budget)),
        None if window.overflowed => Err(too_large()),
        None => Ok(pages.page(text.len(), MAX_SUBJECT_CHARS)),
    }
}

/// Blamed lines, of which a page shows the first so many bytes.
struct BlamePages<'a> {
    pager: &'a Pager<'a, Position>,
    path: RelPath,
    blame: Blame,
    /// Each with its number.
    lines: Vec<(usize, &'a str)>,
    /// The same lines in one piece, and whether the last of them goes on past it.
    text: &'a str,
    is_cut: bool,
    /// The column at which the first line begins.
    column: usize,
    /// The last line that was asked for.
    last: usize,
    total_lines: usize,
    shallow_commits: HashSet<Oid>,
    dominance: Option<Message>,
}

impl BlamePages<'_> {
    fn fitting(&self, budget: Budget) -> Page<BlameReply> {
        // Where one line passes the budget, the subject gives way first.
        let first_line = self.lines.first().map_or(0, |(_, line)| line.len());
        let mut subject_chars = MAX_SUBJECT_CHARS;
        if !budget.fits(&self.page(first_line, subject_chars).text()) {
            subject_chars = subject_chars.min(budget.room() / 20);
        }
        let lines = Lines {
            text: self.text,
            is_cut: self.is_cut,
            slack: slack(budget),
        };
        budget.fill_lines(lines, |bytes| self.page(bytes, subject_chars))
    }

    fn page(&self, bytes: usize, subject_chars: usize) -> Page<BlameReply> {
        let shown = first_bytes(&self.lines, bytes);
        let reply = self.reply(&shown, subject_chars);
        let end = shown.last().map_or(self.last, |(number, _)| *number);
        let shown_text = &self.text[..bytes];
        let rest = if shown_text.ends_with('\n') || (bytes == self.text.len() && !self.is_cut) {
            Position::line(end + 1)
        } else {
            let start = Position {
                line: end,
                column: self.column,
            };
            Position {
                line: end,
                ..start.after(shown_text)
            }
        };
        let has_more = rest.line <= self.last;
        let mut notes = Vec::new();
        if has_more {
            let within = rest
                .start_column()
                .map(|column| format!(", to column {}", column - 1));
            notes.push(message!(
                "Up to line {} of {}{}.",
                end,
                self.last,
                within.unwrap_or_default()
            ));
        }
        let is_clipped = |commit: &Commit| {
            self.blame
                .commits
                .get(&commit.sha)
                .is_some_and(|whole| whole.subject != commit.subject)
        };
        if reply.commits.iter().any(is_clipped) {
            notes.push(message!(
                "<git_log> with a SHA and `count` 1 has the whole of a subject that ends in …."
            ));
        }
        if let Some(oldest) = reply
            .commits
            .iter()
            .find(|commit| self.shallow_commits.contains(&commit.sha))
        {
            notes.push(message!(
                "Lines of {} may be older. {}",
                oldest.sha.short(),
                SHALLOW
            ));
        }
        if self.total_lines == 0 {
            notes.push(message!("The file is empty."));
        }
        notes.extend(self.dominance.clone());
        self.pager
            .page(reply, has_more.then_some(rest))
            .notes(notes)
    }

    fn summary(&self) -> Page<BlameReply> {
        let groups = groups(&self.blame);
        let first = self.lines.first().map_or(1, |(number, _)| *number);
        self.pager
            .summary(Position::line(first), self.lines.len(), |shown| {
                Page::new(self.reply(&self.lines[..shown], MAX_SUBJECT_CHARS))
                    .note(groups.clone())
                    .note(message!(
                        "The first {} lines are shown; give `symbol`, or a range.",
                        shown
                    ))
                    .note(self.dominance.clone())
            })
    }

    fn reply(&self, lines: &[(usize, &str)], subject_chars: usize) -> BlameReply {
        let (ranges, mut commits) = runs(lines, &self.blame);
        for commit in &mut commits {
            commit.subject = clip(&commit.subject, subject_chars).into_owned();
        }
        BlameReply {
            path: self.path.clone(),
            total_lines: self.total_lines,
            ranges,
            commits,
        }
    }
}

/// Says so where one commit has most of the lines, as a move or a reformatting would.
fn dominance(blame: &Blame) -> Option<Message> {
    let mut lines = HashMap::<_, usize>::new();
    for (sha, run) in &blame.runs {
        *lines.entry(sha).or_default() += run.clone().count();
    }
    let total: usize = lines.values().sum();
    let (sha, most) = lines.iter().max_by_key(|(_, lines)| **lines)?;
    let dominates = total >= MIN_DOMINATED_LINES
        && most * 4 >= total * 3
        && !sha.is_null()
        && !blame.roots.contains(*sha);
    dominates.then(|| {
        message!(
            "{} has {} of {} lines. If it moved or reformatted them, `follow` looks through it.",
            sha.short(),
            most,
            total
        )
    })
}

/// How many lines and commits there are, and the commits with the most lines.
fn groups(blame: &Blame) -> String {
    let name = |sha: &Oid| match blame.commits.get(sha) {
        Some(commit) if !sha.is_null() => format!(
            "{} {} {:?}",
            sha.short(),
            commit.byline(),
            clip(&commit.subject, 40)
        ),
        _ => "uncommitted".to_owned(),
    };
    let lines = blame
        .runs
        .iter()
        .flat_map(|(sha, lines)| std::iter::repeat_n(name(sha), lines.clone().count()));
    let total: usize = blame
        .runs
        .iter()
        .map(|(_, lines)| lines.clone().count())
        .sum();
    format!(
        "{total} lines from {}. Most are from {}.",
        count(blame.commits.len(), "commit"),
        most_common(lines)
    )
}

/// The lines that hold the first `bytes`, the last of them cut there.
fn first_bytes<'a>(lines: &[(usize, &'a str)], mut bytes: usize) -> Vec<(usize, &'a str)> {
    let part = |(number, line): &(usize, &'a str)| {
        let part = &line[..bytes.min(line.len())];
        bytes -= part.len();
        (!part.is_empty()).then_some((*number, part))
    };
    lines.iter().map_while(part).collect()
}

fn numbered_lines(window: &Window) -> Vec<(usize, &str)> {
    let ends = window
        .starts
        .iter()
        .skip(1)
        .map(|start| start.offset)
        .chain([window.text.len()]);
    let spans = window.starts.iter().zip(ends);
    spans
        .flat_map(|(start, end)| {
            (start.line..).zip(window.text[start.offset..end].split_inclusive('\n'))
        })
        .collect()
}

/// The runs that `lines` fall into, and their commits.
fn runs(lines: &[(usize, &str)], blame: &Blame) -> (Vec<Run>, Vec<Commit>) {
    let mut runs = Vec::new();
    let mut commits = Vec::new();
    let mut seen = HashSet::new();
    let mut rest = lines;
    for (sha, span) in &blame.runs {
        let (own, after) = rest.split_at(rest.partition_point(|(number, _)| number <= span.end()));
        let Some((end_line, _)) = own.last() else {
            break;
        };
        let content = own.iter().map(|(_, text)| *text).collect();
        runs.push(Run {
            sha: sha.clone(),
            start_line: *span.start(),
            end_line: *end_line,
            content,
        });
        if !sha.is_null() && seen.insert(sha) {
            commits.extend(blame.commits.get(sha).cloned());
        }
        rest = after;
    }
    (runs, commits)
}

impl Body for BlameReply {
    fn write(&self, out: &mut String) {
        let mut commits = self.commits.iter().peekable();
        for run in &self.ranges {
            let lines = if run.start_line == run.end_line {
                run.end_line.to_string()
            } else {
                format!("{}-{}", run.start_line, run.end_line)
            };
            match commits.next_if(|commit| commit.sha == run.sha) {
                Some(commit) => put!(out, "@{lines} {commit}"),
                None if run.sha.is_null() => put!(out, "@{lines} uncommitted"),
                None => put!(out, "@{lines} {}", run.sha.short()),
            }
            out.push_str(&run.content);
            end_line(out);
        }
    }
}
