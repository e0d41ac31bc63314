//! `git_blame`: the commit that last changed each run of lines.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{clip, end_line, put};
use crate::git::Oid;
use crate::git::blame::Blame;
use crate::git::log::Commit;
use crate::git::revision::SHALLOW;
use crate::read::symbol;
use crate::reply::{LineRange, MAX_REPLY_BYTES, Next, Reply};
use crate::review::page::too_large;
use crate::review::window::{columns_before, is_well_used, last_cut};
use crate::source::{Source, Span, Window};
use crate::tools::spec::{Context, Effect, Info, Tool};

const MAX_SUBJECT_CHARS: usize = 100;

/// Shows which commit last changed each line of a file, in runs of lines, with each commit described once.
///
/// With no range it gives as many lines as `read_file` would. Lines that are not committed have a SHA of zeros.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GitBlame {
    /// The file.
    path: String,
    /// The first line. 1 by default.
    start_line: Option<usize>,
    /// The last line. By default, the file's last.
    end_line: Option<usize>,
    /// A definition to keep to, such as `Class.method`.
    symbol: Option<String>,
    /// The commit whose version of the file is meant. By default, the work tree's.
    revision: Option<String>,
    /// The character at which to go on in a line that passed the budget, as `next` gives it.
    start_column: Option<usize>,
    /// The budget of the reply. By default the setting, or none for a range.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
struct Run {
    sha: Oid,
    start_line: usize,
    end_line: usize,
    content: String,
}

#[derive(Serialize)]
pub(super) struct BlameReply {
    path: RelPath,
    total_lines: usize,
    ranges: Vec<Run>,
    /// In the order of their first runs.
    commits: Vec<Commit>,
    #[serde(skip_serializing_if = "String::is_empty")]
    info: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
}

impl Tool for GitBlame {
    const INFO: Info = Info {
        name: "git_blame",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "The commit that last changed each line of a file, range or symbol.",
    };
    type Reply = BlameReply;

    fn run(self, cx: &Context) -> Result<BlameReply> {
        let range = LineRange::new(self.start_line, self.end_line)?;
        let column = columns_before(self.start_column.unwrap_or(1))? + 1;
        let repo = cx.repo()?;
        let commit = self
            .revision
            .as_deref()
            .map(|revision| repo.commit(revision))
            .transpose()?;
        let mut source = Source::new(cx, commit.as_ref().map(Oid::as_str))?;
        let path = source.resolve(&self.path)?;
        let elsewhere = |error| cx.root().check_own_repository(&path).err().unwrap_or(error);
        let text = source.content(&path).map_err(elsewhere)?.text(&path)?;
        let spans = match &self.symbol {
            Some(name) => symbol::find(cx, &path, &text, name, range)?.spans,
            None => vec![range.start()..=range.end()],
        };
        let budget = if range.is_explicit() {
            cx.range_budget(self.max_tokens)
        } else {
            Some(cx.budget(self.max_tokens))
        };
        let max_bytes = budget.map_or(MAX_REPLY_BYTES, |budget| budget.most_bytes());
        let window = text.window(&spans, column, max_bytes, &cx.control)?;
        range.within(window.total_lines)?;
        let last = spans
            .last()
            .map_or(0, |span| *span.end())
            .min(window.total_lines);
        let mut lines = numbered_lines(&window);
        if !range.is_explicit() && self.symbol.is_none() {
            lines.truncate(cx.options().max_read_lines);
        }
        // Git is asked about no more lines than a page could hold.
        lines.truncate(budget.map_or(usize::MAX, |budget| budget.room() + 1));
        let blamed = lines
            .chunk_by(|a, b| a.0 + 1 == b.0)
            .map(|run| run[0].0..=run[run.len() - 1].0);
        let blamed: Vec<Span> = blamed.collect();
        let blame = if lines.is_empty() {
            Blame::default()
        } else {
            repo.blame(commit.as_ref(), &path, &blamed)
                .map_err(elsewhere)?
        };
        let cut_off = repo.shallow_commits();

        let page = |lines: &[(usize, &str)], next_column: Option<usize>, subject_chars: usize| {
            let (ranges, mut commits) = runs(lines, &blame);
            let is_clipped = commits
                .iter()
                .any(|commit| commit.subject.chars().nth(subject_chars).is_some());
            commits.iter_mut().for_each(|commit| {
                commit.subject = clip(&commit.subject, subject_chars).into_owned()
            });
            let end = lines.last().map_or(last, |(number, _)| *number);
            let next = (end < last || next_column.is_some()).then(|| {
                cx.next(json!({
                    "start_line": end + usize::from(next_column.is_none()),
                    "start_column": next_column,
                    "revision": commit.as_ref().map(Oid::short),
                    "max_tokens": self.max_tokens.unwrap_or(cx.options().max_tokens),
                }))
            });
            let within = next_column
                .map(|column| format!(", to column {}", column - 1))
                .unwrap_or_default();
            let notes = [
                next.is_some()
                    .then(|| format!("Up to line {end} of {last}{within}.")),
                is_clipped
                    .then(|| "git_show has the whole of a subject that ends in ….".to_owned()),
                commits
                    .iter()
                    .find(|commit| cut_off.contains(&commit.sha))
                    .map(|commit| {
                        format!("Lines of {} may be older. {SHALLOW}", commit.sha.short())
                    }),
                (window.total_lines == 0).then(|| "The file is empty.".to_owned()),
            ];
            let info = notes.into_iter().flatten().collect::<Vec<_>>().join(" ");
            BlameReply {
                path: path.clone(),
                total_lines: window.total_lines,
                ranges,
                commits,
                info,
                next,
            }
        };
        let Some(budget) = budget else {
            return if window.overflowed {
                Err(too_large())
            } else {
                Ok(page(&lines, None, MAX_SUBJECT_CHARS))
            };
        };
        let whole = lines
            .iter()
            .take_while(|(_, text)| !window.overflowed || text.ends_with('\n'))
            .count();
        let count = budget.largest(whole, |count| {
            page(&lines[..count], None, MAX_SUBJECT_CHARS).text()
        });
        if count > 0 || lines.is_empty() {
            let of_lines = page(&lines[..count], None, MAX_SUBJECT_CHARS);
            let Some((number, line)) = lines
                .get(count)
                .filter(|_| !is_well_used(budget, &of_lines))
            else {
                return Ok(of_lines);
            };
            let cut = |bytes: usize| {
                let part = &line[..line.ceil_char_boundary(bytes)];
                page(
                    &[&lines[..count], &[(*number, part)]].concat(),
                    Some(1 + part.chars().count()),
                    MAX_SUBJECT_CHARS,
                )
            };
            return Ok(
                match budget.largest(last_cut(line), |bytes| cut(bytes).text()) {
                    0 => of_lines,
                    bytes => cut(bytes),
                },
            );
        }
        let (number, line) = &lines[0];
        // One line passes the budget, so the subject gives way first.
        let chars = MAX_SUBJECT_CHARS.min(budget.room() / 20);
        let most = last_cut(line);
        if whole > 0 && (most == 0 || budget.fits(&page(&lines[..1], None, chars).text())) {
            return Ok(page(&lines[..1], None, chars));
        }
        Ok(budget.page(most, |bytes| {
            let part = &line[..line.ceil_char_boundary(bytes)];
            page(
                &[(*number, part)],
                Some(column + part.chars().count()),
                chars,
            )
        }))
    }
}

fn numbered_lines(window: &Window) -> Vec<(usize, &str)> {
    let ends = window
        .starts
        .iter()
        .skip(1)
        .map(|(_, start)| *start)
        .chain([window.text.len()]);
    let spans = window.starts.iter().zip(ends);
    spans
        .flat_map(|((first, start), end)| {
            (*first..).zip(window.text[*start..end].split_inclusive('\n'))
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

impl Reply for BlameReply {
    fn write(&self, out: &mut String) {
        let mut commits = self.commits.iter().peekable();
        for Run {
            sha,
            start_line,
            end_line: last,
            content,
        } in &self.ranges
        {
            let lines = if start_line == last {
                last.to_string()
            } else {
                format!("{start_line}-{last}")
            };
            match commits.next_if(|commit| commit.sha == *sha) {
                Some(commit) => put!(
                    out,
                    "@{lines} {} {}: {}",
                    sha.short(),
                    commit.byline(),
                    commit.subject
                ),
                None => put!(
                    out,
                    "@{lines} {}",
                    if sha.is_null() {
                        "uncommitted"
                    } else {
                        sha.short()
                    }
                ),
            }
            out.push_str(content);
            end_line(out);
        }
        if !self.info.is_empty() {
            put!(out, "{}", self.info);
        }
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
