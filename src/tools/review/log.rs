//! `git_log`: lists and searches commits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::git::Repo;
use crate::git::log::{Commit, Filter, Touched, Walk, iso_date};
use crate::git::revision::SHALLOW;
use crate::read::symbol;
use crate::reply::check_offset;
use crate::reply::{Budget, LineRange, Next, Reply};
use crate::review::window::columns_before;
use crate::source::{Source, Span};
use crate::tools::spec::{Context, Effect, Info, Tool};

const DEFAULT_COUNT: usize = 20;
const MAX_SUBJECT_CHARS: usize = 200;
const MAX_NAMED_FILES: usize = 3;
const MAX_SEARCH_BYTES: usize = 4096;

/// Lists commits, newest first, or searches them by message, content, author, date or definition.
///
/// All the searches take plain text, and a commit must pass every one. With `count` 1 the commit's whole message is
/// shown.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GitLog {
    /// Where to start: a commit, `A..B` or `A...B`. `HEAD` by default.
    revision: Option<String>,
    /// Only commits that change these files or folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Text in the message, in any case.
    #[schemars(extend("hint" = "in messages"))]
    query: Option<String>,
    /// Exact text that the commit added or removed, as `git log -S` finds it. The files that match are named.
    #[schemars(extend("hint" = "text added or removed"))]
    content: Option<String>,
    /// A definition in the one file of `paths`: only commits that changed its lines, through renames.
    symbol: Option<String>,
    /// Text in the author's name or address, in any case.
    author: Option<String>,
    /// Only commits since then: `2025-01-31` or `2 weeks ago`.
    since: Option<String>,
    /// The most commits to give. By default 20, and `next` goes on from there.
    count: Option<usize>,
    /// How many commits to skip, as `next` gives it. 0 by default.
    #[serde(default)]
    offset: usize,
    /// With `count` 1: the character at which to go on in a message that passed the budget, as `next` gives it.
    start_column: Option<usize>,
    /// The budget of the reply. By default, the setting.
    max_tokens: Option<usize>,
}

#[derive(Clone, Serialize)]
struct Entry {
    #[serde(flatten)]
    commit: Commit,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_files: Option<usize>,
}

impl Entry {
    /// Its subject takes at most `chars`, and its files only go with a subject of full width.
    fn narrowed(&self, chars: usize) -> Self {
        let mut entry = self.clone();
        entry.commit.subject = clip(&self.commit.subject, chars).into_owned();
        if chars < MAX_SUBJECT_CHARS {
            (entry.files, entry.more_files) = (Vec::new(), None);
        }
        entry
    }
}

#[derive(Default, Serialize)]
pub(super) struct LogReply {
    commits: Vec<Entry>,
    #[serde(skip_serializing_if = "String::is_empty")]
    info: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
}

impl Tool for GitLog {
    const INFO: Info = Info {
        name: "git_log",
        aliases: &[],
        toolset: "review",
        effect: Effect::Reads,
        description: "List or search commits. symbol with one path gives that definition's history.",
    };
    type Reply = LogReply;

    fn run(self, cx: &Context) -> Result<LogReply> {
        self.check()?;
        let (repo, budget) = (cx.repo()?, cx.budget(self.max_tokens));
        let walk = match &self.revision {
            None if repo.head()?.is_none() => {
                return Ok(LogReply {
                    info: "This branch has no commit yet.".into(),
                    ..LogReply::default()
                });
            }
            revision => repo.walk(revision.as_deref().unwrap_or("HEAD"))?,
        };
        let (paths, lines) = self.targets(cx, &walk)?;
        let since = self
            .since
            .as_deref()
            .map(|text| parse_since(&repo, text))
            .transpose()?;
        let (message, author, content) = (
            self.query.as_deref(),
            self.author.as_deref(),
            self.content.as_deref(),
        );
        let filter = Filter {
            paths: &paths,
            message,
            author,
            content,
            since,
            lines: &lines,
        };
        // Pages grow, since each one walks past all the commits before it. No commit's line costs under 10 tokens.
        let wanted = self
            .count
            .unwrap_or(self.offset.max(DEFAULT_COUNT))
            .min(budget.room() / 10 + 1);
        let is_last = self.count == Some(wanted);
        let most = wanted + usize::from(!is_last);
        let entries = self.read(cx, &repo, &walk, &filter, most)?;
        let ends_early =
            entries.len() < most && !walk.is_range() && !repo.shallow_commits().is_empty();

        // Branches and the clock move between pages.
        let pinned = |changes: Value| {
            let mut next = cx.next(changes);
            next.arguments
                .insert("revision".into(), walk.pinned().into());
            next.arguments
                .extend(since.map(|time| ("since".into(), format!("@{time} +0000").into())));
            next
        };
        let page = |count: usize, chars: usize| {
            let end = self.offset + count;
            let has_more = count < entries.len();
            let is_clipped = entries[..count]
                .iter()
                .any(|entry| entry.commit.subject.chars().nth(chars).is_some());
            let notes = [
                has_more.then(|| format!("Commits {}-{end}; more follow.", self.offset + 1)),
                (ends_early && !has_more).then(|| SHALLOW.to_owned()),
                is_clipped
                    .then(|| "git_log with a SHA and count 1 has a whole message.".to_owned()),
            ];
            LogReply {
                commits: entries[..count]
                    .iter()
                    .map(|entry| entry.narrowed(chars))
                    .collect(),
                info: notes.into_iter().flatten().collect::<Vec<_>>().join(" "),
                next: has_more.then(|| {
                    pinned(json!({"offset": end, "count": self.count.map(|all| all - count)}))
                }),
            }
        };
        match entries.first() {
            None => {
                let is_unfiltered =
                    [message, author, content].iter().all(Option::is_none) && since.is_none();
                if let (Some(path), true) = (paths.first(), is_unfiltered && !walk.is_range()) {
                    cx.root().check_exists(path)?;
                }
                paths
                    .iter()
                    .try_for_each(|path| cx.root().check_own_repository(path))?;
                // Git reads a time into almost any words, so the caller is shown which.
                let time = since.and_then(|time| iso_date(&time.to_string(), "+0000"));
                let time = time
                    .map(|time| format!(" since {time}"))
                    .unwrap_or_default();
                let shallow = if ends_early {
                    format!(" {SHALLOW}")
                } else {
                    String::new()
                };
                Ok(LogReply {
                    info: format!("No commit matches{time}.{shallow}"),
                    ..LogReply::default()
                })
            }
            Some(only) if self.count == Some(1) && self.offset == 0 => {
                self.whole_message(&repo, only, budget, pinned)
            }
            Some(_) => Ok(
                match budget.largest(entries.len().min(wanted), |n| {
                    page(n, MAX_SUBJECT_CHARS).text()
                }) {
                    0 => budget.page(MAX_SUBJECT_CHARS - 1, |chars| page(1, chars)),
                    count => page(count, MAX_SUBJECT_CHARS),
                },
            ),
        }
    }
}

impl GitLog {
    fn check(&self) -> Result<()> {
        if self.count == Some(0) {
            return Err(Error::invalid(
                "`count` is 0.",
                "Give 1 or more, or leave it out.",
            ));
        }
        if self.symbol.is_some() && (self.paths.len() != 1 || self.content.is_some()) {
            let hint =
                "Give the file that defines it, which grep_files finds, and leave out `content`.";
            return Err(Error::invalid(
                "`symbol` goes with one path, and no `content`.",
                hint,
            ));
        }
        let texts = [
            ("query", &self.query),
            ("author", &self.author),
            ("since", &self.since),
            ("content", &self.content),
        ];
        for (name, text) in texts
            .into_iter()
            .filter_map(|(name, text)| Some((name, text.as_ref()?)))
        {
            if text.len() > MAX_SEARCH_BYTES {
                return Err(ErrorKind::TooLarge.error(
                    format!("`{name}` passes the limit of 4096 bytes."),
                    "Shorten it.",
                ));
            }
            if text.contains('\0') || (name != "content" && text.contains('\n')) {
                return Err(Error::invalid(
                    format!("`{name}` holds a line break or a NUL."),
                    "Give one line of text.",
                ));
            }
        }
        Ok(())
    }

    /// The paths, and the lines of `symbol` at the tip.
    fn targets(&self, cx: &Context, walk: &Walk) -> Result<(Vec<RelPath>, Vec<Span>)> {
        let Some(name) = &self.symbol else {
            return Ok((cx.root().resolve_all(&self.paths)?, Vec::new()));
        };
        let mut source = Source::new(cx, Some(walk.tip.as_str()))?;
        let path = source.resolve(&self.paths[0])?;
        let content = source.content(&path);
        let text = content
            .map_err(|error| cx.root().check_own_repository(&path).err().unwrap_or(error))?
            .text(&path)?;
        let found = symbol::find(cx, &path, &text, name, LineRange::new(None, None)?).map_err(
            |mut error| {
                error.message = format!(
                    "At {}, {}",
                    clip(self.revision.as_deref().unwrap_or("HEAD"), 60),
                    error.message
                );
                error
                    .hint
                    .push_str(" For one that was removed, give its name as `content`.");
                error
            },
        )?;
        Ok((vec![path], found.spans))
    }

    /// At most `most` commits from `offset` on. A match in a denied file does not count.
    fn read(
        &self,
        cx: &Context,
        repo: &Repo,
        walk: &Walk,
        filter: &Filter,
        most: usize,
    ) -> Result<Vec<Entry>> {
        let (mut log, mut entries, mut seen) = (repo.log(walk, filter)?, Vec::new(), 0);
        let is_allowed = |file: &Touched| {
            !file
                .renamed_from
                .iter()
                .chain([&file.path])
                .any(|p| cx.root().is_denied(p))
        };
        while entries.len() < most {
            let Some((mut commit, files)) = log.next_commit()? else {
                log.finish()?;
                check_offset(self.offset, seen)?;
                break;
            };
            let mut files: Vec<_> = files
                .into_iter()
                .filter(is_allowed)
                .map(|file| file.path)
                .collect();
            if filter.content.is_some() && files.is_empty() {
                continue;
            }
            seen += 1;
            if seen > self.offset {
                commit.subject = clip(&commit.subject, MAX_SUBJECT_CHARS + 1).into_owned();
                let more_files = files
                    .len()
                    .checked_sub(MAX_NAMED_FILES)
                    .filter(|more| *more > 0);
                files.truncate(MAX_NAMED_FILES);
                entries.push(Entry {
                    commit,
                    message: None,
                    files,
                    more_files,
                });
            }
        }
        Ok(entries)
    }

    fn whole_message(
        &self,
        repo: &Repo,
        entry: &Entry,
        budget: Budget,
        pinned: impl Fn(Value) -> Next,
    ) -> Result<LogReply> {
        let (.., message) = repo.describe(&entry.commit.sha)?;
        let skipped = columns_before(self.start_column.unwrap_or(1))?;
        let rest = message
            .char_indices()
            .nth(skipped)
            .map_or("", |(start, _)| &message[start..]);
        let total = message.chars().count();
        Ok(budget.page(rest.len(), |bytes| {
            let part = &rest[..rest.ceil_char_boundary(bytes)];
            let end = skipped + part.chars().count();
            let next = (end < total).then(|| pinned(json!({"start_column": end + 1})));
            let info = next.iter().map(|_| {
                format!(
                    "Characters {}-{end} of {total} in the message.",
                    skipped + 1
                )
            });
            let entry = Entry {
                message: Some(part.to_owned()),
                ..entry.narrowed(MAX_SUBJECT_CHARS)
            };
            LogReply {
                commits: vec![entry],
                info: info.collect(),
                next,
            }
        }))
    }
}

fn parse_since(repo: &Repo, text: &str) -> Result<u64> {
    // Git would take a bare day to begin at the present time of day.
    let spelled = match text.trim() {
        "today" => "midnight".to_owned(),
        year if year.len() == 4 && year.bytes().all(|digit| digit.is_ascii_digit()) => {
            format!("{year}-01-01 00:00:00")
        }
        month if month.len() == 7 && month.find('-') == Some(4) => format!("{month}-01 00:00:00"),
        day if day.split('-').count() == 3 && day.len() <= 10 => format!("{day} 00:00:00"),
        other => other.to_owned(),
    };
    repo.parse_time(&spelled)?
        .filter(|_| !is_impossible_date(&spelled))
        .ok_or_else(|| {
            Error::invalid(
                format!("`since` {:?} is no time in the past.", clip(text, 60)),
                "Write 2025-01-31 or 2 weeks ago.",
            )
        })
}

/// Whether `text` begins as `2025-13-45` does. Git would read some other date into it.
fn is_impossible_date(text: &str) -> bool {
    let numbers: Vec<u32> = text
        .split(['-', ' ', 'T'])
        .take(3)
        .map_while(|part| part.parse().ok())
        .collect();
    let [year @ 1000..=9999, month, day] = numbers[..] else {
        return false;
    };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    !(1..=days).contains(&day)
}

impl Reply for LogReply {
    fn write(&self, out: &mut String) {
        for Entry {
            commit,
            message,
            files,
            more_files,
        } in &self.commits
        {
            let names = files
                .iter()
                .map(ToString::to_string)
                .chain(more_files.map(|more| format!("{more} more")));
            let names = names.collect::<Vec<_>>().join(", ");
            let names = if names.is_empty() {
                names
            } else {
                format!(" [{names}]")
            };
            match message {
                Some(message) => put!(
                    out,
                    "{} {}{names}\n{message}",
                    commit.sha.short(),
                    commit.byline()
                ),
                None => put!(
                    out,
                    "{} {}: {}{names}",
                    commit.sha.short(),
                    commit.byline(),
                    commit.subject
                ),
            }
        }
        if !self.info.is_empty() {
            put!(out, "{}", self.info);
        }
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
