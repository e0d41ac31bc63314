//! Searches the history, and pages the commits that are found.

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;

use super::lineage::{self, Step};
use super::scan::DiffScan;
use crate::base::error::{Error, Result};
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, most_common, put};
use crate::git::log::{Commit, Filter, Walk, iso_date};
use crate::git::revision::SHALLOW;
use crate::git::{RefNames, Repo};
use crate::patch::FileDiff;
use crate::read::symbol;
use crate::reply::Budget;
use crate::reply::{Body, LineRange, Page, Pager, check_offset};
use crate::source::{Source, Span, Workspace};

const DEFAULT_COUNT: usize = 20;
const MAX_SUBJECT_CHARS: usize = 200;
/// Of the files that a search matched, and of those that were asked for.
const MAX_NAMED_FILES: usize = 3;
const MAX_LISTED_FILES: usize = 30;
/// Of the branches and tags at one commit, in the text.
const MAX_NAMED_REFS: usize = 5;

pub(crate) struct LogRequest<'a> {
    pub walk: &'a Walk,
    pub filter: Filter<'a>,
    /// The definition whose lines the filter has, and whether to show what each commit did to it.
    pub symbol: Option<&'a str>,
    pub with_patch: bool,
    pub offset: usize,
    pub count: Option<usize>,
    /// Where to begin in the message of a single commit.
    pub column: usize,
}

/// Where a page of the log stopped.
#[derive(Clone)]
pub(crate) enum LogRest {
    /// After so many of its commits.
    Commits(usize),
    /// At this column of its one message.
    Message(usize),
}

#[derive(Clone, Serialize)]
struct ListedCommit {
    #[serde(flatten)]
    commit: Commit,
    #[serde(flatten)]
    refs: RefNames,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_files: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_from: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
    /// What a followed file was called before and after the commit.
    #[serde(skip)]
    names_then: Vec<RelPath>,
}

impl ListedCommit {
    /// The subject keeps one character more than is ever shown, so that a page can tell that it was cut.
    fn new(mut commit: Commit) -> Self {
        commit.subject = clip(&commit.subject, MAX_SUBJECT_CHARS + 1).into_owned();
        Self {
            commit,
            refs: RefNames::default(),
            message: None,
            files: Vec::new(),
            more_files: None,
            moved_from: None,
            patch: None,
            names_then: Vec::new(),
        }
    }

    /// The day on which it was authored.
    fn day(&self) -> &str {
        self.commit.date.split('T').next().unwrap_or_default()
    }

    /// " (main, tag: v1.0)", as git has it.
    fn refs_in_words(&self) -> String {
        let tags = self.refs.tags.iter().map(|tag| format!("tag: {tag}"));
        let mut names: Vec<_> = self.refs.branches.iter().cloned().chain(tags).collect();
        if names.len() > MAX_NAMED_REFS {
            let more = names.split_off(MAX_NAMED_REFS - 1).len();
            names.push(format!("{more} more"));
        }
        if names.is_empty() {
            String::new()
        } else {
            format!(" ({})", names.join(", "))
        }
    }

    /// " [a.rs, b.rs, 3 more]".
    fn files_in_words(&self) -> String {
        let mut names: Vec<_> = self.files.iter().map(ToString::to_string).collect();
        names.extend(
            self.moved_from
                .iter()
                .map(|path| format!("moved from {path}")),
        );
        names.extend(self.more_files.map(|more| format!("{more} more")));
        if names.is_empty() {
            String::new()
        } else {
            format!(" [{}]", names.join(", "))
        }
    }

    /// Its subject takes at most `chars`, and its files and refs only go with a subject of full width.
    fn narrowed(&self, chars: usize) -> Self {
        let mut entry = self.clone();
        entry.commit.subject = clip(&self.commit.subject, chars).into_owned();
        if chars < MAX_SUBJECT_CHARS {
            entry.files.clear();
            entry.more_files = None;
            entry.refs = RefNames::default();
            entry.patch = entry
                .patch
                .map(|_| "(The patch passes the budget; ask for this commit's diff.)\n".to_owned());
        }
        entry
    }
}

#[derive(Default, Serialize)]
pub(crate) struct LogReply {
    commits: Vec<ListedCommit>,
    /// Whether the text gives a day and an author only where they change.
    #[serde(skip)]
    is_brief: bool,
}

pub(crate) fn log(
    workspace: &Workspace,
    repo: &Repo,
    request: &LogRequest,
    pager: &Pager<LogRest>,
) -> Result<Page<LogReply>> {
    let offset = request.offset;
    // With no `count`, a page is a few commits and no listing, so it is only held to the size of a brief reply.
    let budget = match pager.brief() {
        Some(brief) if request.count.is_none() => brief,
        _ => pager.budget,
    };
    // Pages grow, since each one walks past all the commits before it. No commit's line costs under 10 tokens.
    let wanted = request.count.unwrap_or(offset.max(DEFAULT_COUNT));
    let wanted = wanted.min(budget.room() / 10 + 1);
    let most = wanted + usize::from(request.count != Some(wanted));
    let mut entries = read(
        workspace,
        repo,
        request,
        offset..offset.saturating_add(most),
    )?;
    add_refs(repo, &mut entries)?;
    if request.with_patch && request.symbol.is_none() {
        add_patches(workspace, repo, request.filter.paths, &mut entries, budget)?;
    }
    let ends_early =
        entries.len() < most && !request.walk.is_range() && !repo.shallow_commits().is_empty();
    let shallow = ends_early.then(|| SHALLOW.to_owned());
    let Some(first) = entries.first() else {
        let why = why_none(workspace, request)?;
        return Ok(Page::new(LogReply::default()).note(why).note(shallow));
    };
    if request.count == Some(1) && offset == 0 && !request.with_patch {
        return whole_message(repo, first, request.column, pager);
    }
    let reply = |count: usize, chars: usize| LogReply {
        commits: entries[..count]
            .iter()
            .map(|entry| entry.narrowed(chars))
            .collect(),
        is_brief: pager.brief().is_some(),
    };
    let page = |count: usize, chars: usize| {
        let mut page = if count < entries.len() {
            let note = format!("Commits {}-{}; more follow.", offset + 1, offset + count);
            pager
                .page(reply(count, chars), Some(LogRest::Commits(count)))
                .note(note)
        } else {
            pager.page(reply(count, chars), None).note(shallow.clone())
        };
        if entries[..count]
            .iter()
            .any(|entry| entry.commit.subject.chars().nth(chars).is_some())
        {
            page = page.note(message!(
                "<git_log> with a SHA and `count` 1 has a whole message."
            ));
        }
        page
    };
    let found = &entries[..entries.len().min(wanted)];
    let full = budget.fill(found.len(), |count| page(count, MAX_SUBJECT_CHARS));
    if !pager.needs_no_summary(&full) && request.count.is_some() && !request.with_patch {
        let overview = overview(found, entries.len() > wanted);
        return Ok(pager.summary(LogRest::Commits(0), found.len(), |count| {
            Page::new(reply(count, MAX_SUBJECT_CHARS))
                .notes([overview.clone(), format!("The latest {count} are shown.")])
        }));
    }
    let narrowed = || budget.fill(MAX_SUBJECT_CHARS - 1, |chars| page(1, chars));
    Ok(budget.first_fitting([full]).unwrap_or_else(narrowed))
}

/// "40 commits, from DAY to DAY, by AUTHORS." `found` is never empty, and has the newest first.
fn overview(found: &[ListedCommit], has_more: bool) -> String {
    let at_least = if has_more { "More than " } else { "" };
    let authors = most_common(found.iter().map(|entry| entry.commit.author.clone()));
    let oldest = found.last().map_or("", ListedCommit::day);
    let newest = found.first().map_or("", ListedCommit::day);
    format!(
        "{at_least}{} commits, from {oldest} to {newest}, by {authors}.",
        found.len()
    )
}

/// Gives each entry the branches and tags that are at it.
fn add_refs(repo: &Repo, entries: &mut [ListedCommit]) -> Result<()> {
    let commits: HashSet<_> = entries.iter().map(|entry| &entry.commit.sha).collect();
    let mut names = repo.names_at(&commits)?;
    for entry in entries {
        entry.refs = names.remove(&entry.commit.sha).unwrap_or_default();
    }
    Ok(())
}

/// Gives the first entries their diffs, until they pass the budget. A merge has none, as in git.
fn add_patches(
    workspace: &Workspace,
    repo: &Repo,
    paths: &[RelPath],
    entries: &mut [ListedCommit],
    budget: Budget,
) -> Result<()> {
    let mut spent = 0;
    let mut objects = repo.objects()?;
    for entry in entries {
        let parents = objects.commit(&entry.commit.sha)?.parents;
        if parents.len() > 1 {
            continue;
        }
        let comparison = repo.compare_revision(entry.commit.sha.as_str())?;
        let paths = [paths, &entry.names_then].concat();
        let mut scan = DiffScan::start(workspace, repo, &comparison, &paths, None)?;
        let mut patch = Vec::new();
        while patch.len() <= budget.most_bytes() {
            if !scan.next_piece()? && scan.next_line()?.is_none() {
                scan.finish(None)?;
                break;
            }
            patch.extend_from_slice(scan.text());
        }
        spent += budget.cost(
            entry
                .patch
                .insert(String::from_utf8_lossy(&patch).into_owned()),
        );
        if spent > budget.room() {
            break;
        }
    }
    Ok(())
}

/// What to say where no commit was found; `not_found` if that is because a path does not exist.
fn why_none(
    workspace: &Workspace,
    LogRequest { walk, filter, .. }: &LogRequest,
) -> Result<Message> {
    let texts = filter.message.or(filter.author).or(filter.content);
    if let (Some(path), None, None) = (filter.paths.first(), texts, filter.since)
        && !walk.is_range()
    {
        workspace.root().check_exists(path)?;
    }
    for path in filter.paths {
        workspace.root().check_own_repository(path)?;
    }
    // Git reads a time into almost any words, so the caller is shown which.
    if let Some(time) = filter
        .since
        .and_then(|time| iso_date(&time.to_string(), "+0000"))
    {
        return Ok(message!("No commit matches since {}.", time));
    }
    if filter.content.is_some_and(|text| !text.is_ascii()) {
        return Ok(message!(
            "No commit matches. Git looks for `content` as UTF-8, in any file."
        ));
    }
    Ok(message!("No commit matches."))
}

/// The file `path`, and the lines of the definition `name` in it, as the tip has them. `revision` is for messages.
pub(crate) fn locate(
    workspace: &Workspace,
    walk: &Walk,
    revision: &str,
    path: &str,
    name: &str,
) -> Result<(RelPath, Vec<Span>)> {
    let mut source = Source::new(workspace, Some(walk.tip.as_str()))?;
    let path = source.resolve(path)?;
    let elsewhere = |error| {
        workspace
            .root()
            .check_own_repository(&path)
            .err()
            .unwrap_or(error)
    };
    let text = source.content(&path).map_err(elsewhere)?.text(&path)?;
    let found = symbol::find(workspace, &path, &text, name, LineRange::new(None, None)?);
    let found = found.map_err(|mut error| {
        error.message = message!("At {}, {}", clip(revision, 60), error.message);
        error.hint += message!(" For one that was removed, give its name as `content`.");
        error
    })?;
    Ok((path, found.spans))
}

/// The commits at the places `wanted`. A match in a denied file does not count.
fn read(
    workspace: &Workspace,
    repo: &Repo,
    request: &LogRequest,
    wanted: Range<usize>,
) -> Result<Vec<ListedCommit>> {
    if request.symbol.is_some() {
        let steps = lineage::trace(workspace, repo, request.walk, &request.filter, wanted.end)?;
        if steps.len() < wanted.end {
            check_offset(wanted.start, steps.len())?;
        }
        let entry = |Step { change, moved_from }| ListedCommit {
            moved_from,
            patch: request.with_patch.then_some(change.patch),
            ..ListedCommit::new(change.commit)
        };
        return Ok(steps.into_iter().skip(wanted.start).map(entry).collect());
    }
    let mut log = repo.log(request.walk, &request.filter)?;
    let mut entries = Vec::new();
    let mut seen = 0;
    let root = workspace.root();
    // That a search matched tells of a file's content, and that a commit changed it does not.
    let may_name = |path: &RelPath| match request.filter.content {
        Some(_) => !root.hides_content(path),
        None => !root.is_denied(path),
    };
    let is_allowed = |file: &FileDiff| may_name(&file.path) && may_name(&file.old_path);
    while seen < wanted.end {
        let Some((commit, mut files)) = log.next_commit()? else {
            log.finish()?;
            check_offset(wanted.start, seen)?;
            break;
        };
        files.retain(is_allowed);
        if request.filter.content.is_some() && files.is_empty() {
            continue;
        }
        seen += 1;
        if seen > wanted.start {
            entries.push(entry_with_files(commit, files, &request.filter));
        }
    }
    Ok(entries)
}

fn entry_with_files(commit: Commit, mut files: Vec<FileDiff>, filter: &Filter) -> ListedCommit {
    let mut entry = ListedCommit::new(commit);
    if filter.follow {
        entry.names_then = files
            .iter()
            .flat_map(|file| [file.old_path.clone(), file.path.clone()])
            .collect();
    }
    if !filter.with_files && filter.content.is_none() {
        // A followed file is named only where it had another name.
        files.retain(|file| !filter.paths.contains(&file.path));
    }
    let most = if filter.with_files {
        MAX_LISTED_FILES
    } else {
        MAX_NAMED_FILES
    };
    if files.len() > most {
        entry.more_files = Some(files.len() - most);
    }
    entry.files = files.into_iter().take(most).map(|file| file.path).collect();
    entry
}

/// The one commit of `entry` with its message from the character `column` on.
fn whole_message(
    repo: &Repo,
    entry: &ListedCommit,
    column: usize,
    pager: &Pager<LogRest>,
) -> Result<Page<LogReply>> {
    let (.., message) = repo.describe(&entry.commit.sha)?;
    let start = message.char_indices().nth(column - 1);
    let rest = start.map_or("", |(start, _)| &message[start..]);
    let total = message.chars().count();
    Ok(pager.budget.fill(rest.len(), |bytes| {
        let part = &rest[..rest.ceil_char_boundary(bytes)];
        let end = column - 1 + part.chars().count();
        let mut entry = entry.narrowed(MAX_SUBJECT_CHARS);
        entry.message = Some(part.to_owned());
        let commits = vec![entry];
        let page = pager.page(
            LogReply {
                commits,
                is_brief: pager.brief().is_some(),
            },
            (end < total).then_some(LogRest::Message(end + 1)),
        );
        page.note(
            (end < total).then(|| format!("Characters {column}-{end} of {total} in the message.")),
        )
    }))
}

/// The time that a caller's `since` means, in seconds since 1970.
pub(crate) fn parse_since(repo: &Repo, text: &str) -> Result<u64> {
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
    match repo.parse_time(&spelled)? {
        Some(time) if !is_impossible_date(&spelled) => Ok(time),
        _ => Err(Error::invalid(
            message!(
                "`since` {} is no time in the past.",
                format!("{:?}", clip(text, 60))
            ),
            "Write 2025-01-31 or 2 weeks ago.",
        )),
    }
}

/// Whether `text` begins as `2025-13-45` does. Git would read some other date into it.
fn is_impossible_date(text: &str) -> bool {
    let parts = text.split(['-', ' ', 'T']).take(3);
    let numbers: Vec<i16> = parts.map_while(|part| part.parse().ok()).collect();
    let [year @ 1000..=9999, month, day] = numbers[..] else {
        return false;
    };
    jiff::civil::Date::new(year, month.min(99) as i8, day.min(99) as i8).is_err()
}

impl Body for LogReply {
    fn write(&self, out: &mut String) {
        let mut last_byline = String::new();
        for entry in &self.commits {
            let name = format!("{}{}", entry.commit.sha.short(), entry.refs_in_words());
            let files = entry.files_in_words();
            let byline = entry.commit.byline();
            let subject = &entry.commit.subject;
            match &entry.message {
                Some(message) => put!(out, "{name} {byline}{files}\n{message}"),
                None if self.is_brief && byline == last_byline => {
                    put!(out, "{name} {subject}{files}")
                }
                None => put!(out, "{name} {byline}: {subject}{files}"),
            }
            last_byline = byline;
            out.push_str(entry.patch.as_deref().unwrap_or_default());
        }
    }
}
