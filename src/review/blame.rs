//! A page of a file's lines, in runs by the commit that last changed them.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::notes::{LEAST_ROOM, slack, too_large};
use crate::base::error::Result;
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
    let (range, budget) = (request.range, request.budget);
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
    let blamed = lines.chunk_by(|a, b| a.0 + 1 == b.0);
    let blamed: Vec<Span> = blamed.map(|run| run[0].0..=run[run.len() - 1].0).collect();
    // A summary counts all of them.
    let blamed = if may_summarise {
        spans
            .iter()
            .map(|span| *span.start()..=last.min(*span.end()))
            .collect()
    } else {
        blamed
    };
    let blame = match lines.is_empty() {
        true => Blame::default(),
        false => repo
            .blame(request.commit, &path, &blamed, request.follow)
            .map_err(elsewhere)?,
    };
    let cut_off = repo.shallow_commits();
    let dominated = dominance(&blame)
        .filter(|_| !request.follow && budget.is_none_or(|budget| budget.room() >= LEAST_ROOM));
    let text = &window.text[..lines.iter().map(|(_, line)| line.len()).sum()];
    let is_cut = window.overflowed && !text.ends_with('\n');

    let page = |bytes: usize, subject_chars: usize| {
        let shown = first_bytes(&lines, bytes);
        let (ranges, mut commits) = runs(&shown, &blame);
        let is_long = |commit: &Commit| commit.subject.chars().nth(subject_chars).is_some();
        let is_clipped = commits.iter().any(is_long);
        for commit in &mut commits {
            commit.subject = clip(&commit.subject, subject_chars).into_owned();
        }
        let end = shown.last().map_or(last, |(number, _)| *number);
        let start = Position {
            line: end,
            column: request.column,
        };
        let rest = match text[..bytes].ends_with('\n') || (bytes == text.len() && !is_cut) {
            true => Position::line(end + 1),
            false => Position {
                line: end,
                ..start.after(&text[..bytes])
            },
        };
        let within = rest
            .start_column()
            .map(|column| format!(", to column {}", column - 1));
        let oldest = commits.iter().find(|commit| cut_off.contains(&commit.sha));
        let notes = [
            (rest.line <= last)
                .then(|| format!("Up to line {end} of {last}{}.", within.unwrap_or_default())),
            is_clipped.then(|| "git_show has the whole of a subject that ends in ….".to_owned()),
            oldest.map(|commit| format!("Lines of {} may be older. {SHALLOW}", commit.sha.short())),
            (total_lines == 0).then(|| "The file is empty.".to_owned()),
            dominated.clone(),
        ];
        let path = path.clone();
        let reply = BlameReply {
            path,
            total_lines,
            ranges,
            commits,
        };
        pager
            .page(reply, (rest.line <= last).then_some(rest))
            .notes(notes)
    };
    if may_summarise && !pager.needs_no_summary(&page(text.len(), MAX_SUBJECT_CHARS)) {
        let groups = groups(&blame);
        return Ok(
            pager.summary(Position::line(lines[0].0), lines.len(), |shown| {
                let (ranges, mut commits) = runs(&lines[..shown], &blame);
                commits.iter_mut().for_each(|commit| {
                    commit.subject = clip(&commit.subject, MAX_SUBJECT_CHARS).into_owned()
                });
                let note = format!("The first {shown} lines are shown; give `symbol`, or a range.");
                Page::new(BlameReply {
                    path: path.clone(),
                    total_lines,
                    ranges,
                    commits,
                })
                .notes([groups.clone(), note])
                .note(dominated.clone())
            }),
        );
    }
    let Some(budget) = budget else {
        return match window.overflowed {
            true => Err(too_large()),
            false => Ok(page(text.len(), MAX_SUBJECT_CHARS)),
        };
    };
    // Where one line passes the budget, the subject gives way first.
    let first_line = lines.first().map_or(0, |(_, line)| line.len());
    let chars = match budget.fits(&page(first_line, MAX_SUBJECT_CHARS).text()) {
        true => MAX_SUBJECT_CHARS,
        false => MAX_SUBJECT_CHARS.min(budget.room() / 20),
    };
    let slack = slack(budget);
    Ok(budget.fill_lines(
        Lines {
            text,
            is_cut,
            slack,
        },
        |bytes| page(bytes, chars),
    ))
}

/// Says so where one commit has most of the lines, as a move or a reformatting would.
fn dominance(blame: &Blame) -> Option<String> {
    let mut lines = HashMap::<_, usize>::new();
    for (sha, run) in &blame.runs {
        *lines.entry(sha).or_default() += run.clone().count();
    }
    let (total, (sha, most)) = (
        lines.values().sum::<usize>(),
        lines.iter().max_by_key(|(_, lines)| **lines)?,
    );
    let dominates = total >= MIN_DOMINATED_LINES
        && most * 4 >= total * 3
        && !sha.is_null()
        && !blame.roots.contains(*sha);
    dominates.then(|| format!("{} has {most} of {total} lines. If it moved or reformatted them, `follow` looks through it.", sha.short()))
}

/// How many lines and commits there are, and the commits with the most lines.
fn groups(blame: &Blame) -> String {
    let name = |sha: &Oid| match blame.commits.get(sha).filter(|_| !sha.is_null()) {
        Some(commit) => format!(
            "{} {} {:?}",
            sha.short(),
            commit.byline(),
            clip(&commit.subject, 40)
        ),
        None => "uncommitted".to_owned(),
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
    let (mut runs, mut commits, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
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
        commits.extend(
            blame
                .commits
                .get(sha)
                .filter(|_| !sha.is_null() && seen.insert(sha))
                .cloned(),
        );
        rest = after;
    }
    (runs, commits)
}

impl Body for BlameReply {
    fn write(&self, out: &mut String) {
        let mut commits = self.commits.iter().peekable();
        for run in &self.ranges {
            let lines = match run.start_line == run.end_line {
                true => run.end_line.to_string(),
                false => format!("{}-{}", run.start_line, run.end_line),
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
