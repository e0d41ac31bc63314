//! Walks the history as it comes, whatever the user's configuration.

use std::fmt;
use std::io::{self, BufRead};
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use jiff::Timestamp;
use jiff::tz::Offset;
use serde::Serialize;

use super::command::Git;
use super::comparison::SETTINGS;
use super::{Oid, Repo, Stream};
use crate::base::error::{Error, Result};
use crate::base::path::{RelPath, os_string};
use crate::base::wording::clip;
use crate::patch::{FileDiff, read_field, read_records};

/// `git log` has no plumbing twin that searches content or follows lines, so each setting is overruled by its flag.
const LOG: &str = "-c mailmap.file= -c log.follow=false -c log.showRoot=true log -z --no-show-signature --no-notes \
    --no-decorate --no-color --no-ext-diff --no-textconv --no-relative --encoding=UTF-8 --use-mailmap -M -O/dev/null \
    --indent-heuristic --diff-algorithm=myers";
const MAX_AUTHOR_CHARS: usize = 80;

#[derive(Clone, Serialize)]
pub(crate) struct Commit {
    pub sha: Oid,
    pub author: String,
    /// The author's date in ISO 8601.
    pub date: String,
    pub subject: String,
}

impl Commit {
    pub fn new(sha: Oid, author: &[u8], date: String, subject: &[u8]) -> Self {
        let author = clip(&author.to_str_lossy(), MAX_AUTHOR_CHARS).into_owned();
        Self {
            sha,
            author,
            date,
            subject: subject.to_str_lossy().into_owned(),
        }
    }

    /// The date and the author, for text.
    pub fn byline(&self) -> String {
        format!(
            "{} {}",
            self.date.split('T').next().unwrap_or_default(),
            self.author
        )
    }
}

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}: {}",
            self.sha.short(),
            self.byline(),
            self.subject
        )
    }
}

/// The commits that `tip` has; with a base, less those of `A..B` or `A...B`.
pub(crate) struct Walk {
    pub tip: Oid,
    base: Option<(Oid, &'static str)>,
}

impl Walk {
    /// A revision that names these same commits after branches have moved.
    pub fn pinned(&self) -> String {
        self.spelled(Oid::short)
    }

    pub fn with_tip(&self, tip: Oid) -> Self {
        Self {
            tip,
            base: self.base.clone(),
        }
    }

    pub fn is_range(&self) -> bool {
        self.base.is_some()
    }

    fn spelled(&self, name: fn(&Oid) -> &str) -> String {
        self.base
            .iter()
            .flat_map(|(base, dots)| [name(base), dots])
            .chain([name(&self.tip)])
            .collect()
    }
}

/// Every text is taken literally.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filter<'a> {
    pub paths: &'a [RelPath],
    pub message: Option<&'a str>,
    pub author: Option<&'a str>,
    pub content: Option<&'a str>,
    /// In seconds since 1970.
    pub since: Option<u64>,
    /// Only merges, or none.
    pub merges: Option<bool>,
    /// Whether to go on under the earlier names of the one file in `paths`.
    pub follow: bool,
    /// Whether each commit comes with its files.
    pub with_files: bool,
    /// Lines of the one file in `paths`, as the tip has it.
    pub lines: &'a [RangeInclusive<usize>],
}

/// What one commit did to some lines.
#[derive(Clone)]
pub(crate) struct LineChange {
    pub commit: Commit,
    /// The names that their file had before and after.
    pub paths: Vec<RelPath>,
    /// Hunks, without the file's header.
    pub patch: String,
}

impl LineChange {
    /// Whether none of the lines was there before.
    pub fn is_birth(&self) -> bool {
        !self.patch.is_empty()
            && self
                .patch
                .lines()
                .all(|line| line.starts_with(['+', '@', '\\']))
    }
}

/// A running `git log`.
pub(crate) struct Log<'a> {
    repo: &'a Repo,
    stream: Stream,
}

impl Repo {
    pub fn walk(&self, revision: &str) -> Result<Walk> {
        let range = ["...", ".."]
            .into_iter()
            .find_map(|dots| Some((revision.split_once(dots)?, dots)));
        let end = |name: &str| self.commit(if name.is_empty() { "HEAD" } else { name });
        match range {
            // After `:/` comes a text to search for, which may have dots.
            Some(((base, tip), dots)) if !revision.starts_with(":/") => Ok(Walk {
                base: Some((end(base)?, dots)),
                tip: end(tip)?,
            }),
            _ => Ok(Walk {
                tip: self.commit(revision)?,
                base: None,
            }),
        }
    }

    fn filtered_log(&self, walk: &Walk, filter: &Filter, format: &str) -> Git {
        let mut git = self.log_command().args([format, "--extended-regexp"]);
        git = git.args(
            filter
                .message
                .map(|text| format!("--grep={}", in_any_case(text))),
        );
        git = git.args(
            filter
                .author
                .map(|text| format!("--author={}", in_any_case(text))),
        );
        git = git.args(filter.since.map(|time| format!("--max-age={time}")));
        git = git.args(
            filter
                .content
                .into_iter()
                .flat_map(|text| [format!("-S{text}"), "--raw".into()]),
        );
        git = git.args(
            filter
                .merges
                .map(|only| if only { "--merges" } else { "--no-merges" }),
        );
        git = git
            .args(filter.follow.then_some("--follow"))
            .args((filter.with_files || filter.follow).then_some("--raw"));
        git = git.arg(walk.spelled(Oid::as_str));
        match (filter.lines, filter.paths) {
            ([_, ..], [path]) => git.args(filter.lines.iter().map(|span| {
                os_string(
                    &[
                        format!("-L{},{}:", span.start(), span.end()).into_bytes(),
                        self.git_path(path),
                    ]
                    .concat(),
                )
            })),
            _ => git.args(self.pathspecs(filter.paths)),
        }
    }

    pub fn log(&self, walk: &Walk, filter: &Filter) -> Result<Log<'_>> {
        let stream = self
            .filtered_log(walk, filter, "--format=%H%x00%aN%x00%aI%x00%s")
            .stream()?;
        Ok(Log { repo: self, stream })
    }

    /// At most `most` commits that changed the lines of `filter`.
    pub fn line_history(
        &self,
        walk: &Walk,
        filter: &Filter,
        most: usize,
    ) -> Result<Vec<LineChange>> {
        let git = self.filtered_log(walk, filter, "--format=%x00%H%x00%aN%x00%aI%x00%s");
        let limit = format!("--max-count={}", most.min(i32::MAX as usize));
        let output = git
            .args(["--src-prefix=a/", "--dst-prefix=b/", &limit])
            .output()?;
        let fields: Vec<_> = output.split_str("\0").skip(1).collect();
        let change = |[sha, author, date, subject, diff]: &[&[u8]; 5]| {
            let (header, patch) = diff.split_at(diff.find("\n@@ ").map_or(diff.len(), |at| at + 1));
            let names = ByteSlice::lines(header)
                .filter_map(|line| line.strip_prefix(b"--- ").or(line.strip_prefix(b"+++ ")));
            let paths = names
                .filter_map(|name| {
                    self.root_path(name.trim_with(|c| c == '"' || c == '\t').get(2..)?)
                })
                .collect();
            let commit = Commit::new(Oid::new(sha), author, date.to_str_lossy().into(), subject);
            LineChange {
                commit,
                paths,
                patch: patch.to_str_lossy().into_owned(),
            }
        };
        Ok(fields.as_chunks().0.iter().map(change).collect())
    }

    /// The commit, its parents and its whole message.
    pub fn describe(&self, sha: &Oid) -> Result<(Commit, Vec<Oid>, String)> {
        let format = "--format=%aN%x00%aI%x00%s%x00%P%x00%B";
        let output = self
            .log_command()
            .args(["-1", format, sha.as_str(), "--"])
            .output()?;
        let mut fields = output.split_str("\0");
        let [author, date, subject, parents, message] =
            [(); 5].map(|()| fields.next().unwrap_or_default());
        let commit = Commit::new(sha.clone(), author, date.to_str_lossy().into(), subject);
        Ok((
            commit,
            parents.fields().map(Oid::new).collect(),
            message.trim_end().to_str_lossy().into_owned(),
        ))
    }

    /// The time that git reads in `text`, in seconds since 1970. None where git would fall back to the present.
    pub fn parse_time(&self, text: &str) -> Result<Option<u64>> {
        let answers = self
            .git(["rev-parse", &format!("--since={text}"), "--since=now"])
            .line()?;
        let mut times = answers
            .lines()
            .filter_map(|line| line.strip_prefix("--max-age=")?.parse::<u64>().ok());
        Ok(times
            .next()
            .filter(|time| times.next().is_some_and(|now| now.abs_diff(*time) > 1)))
    }

    pub(super) fn log_command(&self) -> Git {
        self.git([])
            .args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]))
            .args(LOG.split_whitespace())
    }
}

/// A regex for `text`. Git's own flag to ignore case would reach the search of content too, and depends on the locale.
fn in_any_case(text: &str) -> String {
    let either = |c: char| match (c.to_lowercase().to_string(), c.to_uppercase().to_string()) {
        (lower, upper) if lower != upper => format!("({lower}|{upper})"),
        _ if r"\.[(){*+?|^$".contains(c) => format!(r"\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(either).collect()
}

impl Log<'_> {
    /// The next commit, and in a search of content the files that matched, by their paths in the root.
    pub fn next_commit(&mut self) -> Result<Option<(Commit, Vec<FileDiff>)>> {
        self.read_commit()
            .map_err(|cause| Error::io("read the log from git", &cause))
    }

    fn read_commit(&mut self) -> io::Result<Option<(Commit, Vec<FileDiff>)>> {
        let mut field = || read_field(&mut self.stream);
        let (sha, author, date, subject) = (field()?, field()?, field()?, field()?);
        if sha.is_empty() {
            return Ok(None);
        }
        if self.stream.fill_buf()?.starts_with(b"\n") {
            self.stream.consume(1);
        }
        let in_root = |file: FileDiff| {
            let path = self.repo.root_path(file.path.as_bytes())?;
            let old_path = self.repo.root_path(file.old_path.as_bytes());
            let old_path = old_path.unwrap_or_else(|| path.clone());
            Some(FileDiff {
                path,
                old_path,
                ..file
            })
        };
        let files = read_records(&mut self.stream)?
            .into_iter()
            .filter_map(in_root);
        let commit = Commit::new(Oid::new(sha), &author, date.to_str_lossy().into(), &subject);
        Ok(Some((commit, files.collect())))
    }

    /// Fails if git did. For a walk that was read to its end.
    pub fn finish(self) -> Result<()> {
        self.stream.finish()
    }
}

/// Seconds since 1970 and a zone such as `+0530`, as `git log` prints them with `%aI`.
pub(crate) fn iso_date(seconds: &str, zone: &str) -> Option<String> {
    let zone = zone.parse::<i32>().ok()?;
    let offset = Offset::from_seconds(zone / 100 * 3600 + zone % 100 * 60).ok()?;
    let time = Timestamp::from_second(seconds.parse().ok()?).ok()?;
    Some(time.display_with_offset(offset).to_string())
}

#[cfg(test)]
mod tests {
    use super::iso_date;

    #[test]
    fn dates_are_in_the_authors_zone() {
        assert_eq!(
            iso_date("951868799", "+0000").unwrap(),
            "2000-02-29T23:59:59+00:00"
        );
        assert_eq!(
            iso_date("1704067200", "-0330").unwrap(),
            "2023-12-31T20:30:00-03:30"
        );
        assert_eq!(iso_date("0", "-0100").unwrap(), "1969-12-31T23:00:00-01:00");
    }
}
