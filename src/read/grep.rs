//! A regex over many files. One pass counts the matches, and a second fetches those of the page.

use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use serde::Serialize;

use super::matches::{self, Fetch, Match, MatchRows, most_rows};
use super::notes::{no_file_matches, skipped};
use crate::base::error::Result;
use crate::base::matcher::{MatchOptions, Matcher};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::reply::{Body, Page, Pager, check_offset};
use crate::source::{Content, Glob, Kind, Span, Walked, Workspace};

const EVERY_LINE: Span = 1..=usize::MAX;

pub(crate) struct GrepRequest<'a> {
    pub pattern: &'a str,
    pub paths: &'a [String],
    pub glob: Option<&'a str>,
    pub options: MatchOptions,
    pub context: usize,
    pub offset: usize,
}

#[derive(Serialize)]
pub(crate) struct Matches {
    matches: Vec<Match>,
    total: usize,
    #[serde(skip)]
    context: usize,
}

/// What the first pass learns of a file. It keeps no lines, so its memory does not grow with the matches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tally {
    Matches(usize),
    /// Not text, though its bytes match.
    BinaryMatch,
    Binary,
    Link,
    Denied,
    Unreadable,
}

struct Grep<'a> {
    workspace: &'a Workspace,
    regex: Matcher,
    /// Whether the glob has picked any file.
    picked: AtomicBool,
}

pub(crate) fn search(
    workspace: &Workspace,
    request: &GrepRequest,
    pager: &Pager,
) -> Result<Page<Matches>> {
    let (pattern, offset, context) = (request.pattern, request.offset, request.context);
    let spans_lines = pattern.contains('\n')
        || (!request.options.literal && pattern.replace(r"\\", "").contains(r"\n"));
    let regex = Matcher::with("pattern", pattern, request.options)?;
    let search = Grep {
        workspace,
        regex,
        picked: AtomicBool::new(false),
    };
    let counted = search.count(request.paths, &Glob::new(workspace.root(), request.glob)?)?;
    let with = |wanted| -> Vec<_> {
        let paths = counted.found.iter().filter(|(_, each)| *each == wanted);
        paths.map(|(path, _)| path.clone()).collect()
    };
    let mut skips = vec![
        skipped("matching binary file", &with(Tally::BinaryMatch)),
        skipped("denied file", &with(Tally::Denied)),
        skipped("unreadable file", &with(Tally::Unreadable)),
        skipped("unreadable folder", &counted.unreadable),
    ];
    // Each file from the offset on, with the number of its matches that earlier pages gave.
    let (mut files, mut total, mut matching_files) = (Vec::new(), 0, 0);
    for (path, outcome) in &counted.found {
        if let Tally::Matches(matches) = outcome {
            files.extend((total + matches > offset).then(|| (path, offset.saturating_sub(total))));
            (total, matching_files) = (total + matches, matching_files + 1);
        }
    }
    check_offset(offset, total)?;
    if total == 0 {
        let none_picked = request
            .glob
            .filter(|_| !search.picked.load(Ordering::Relaxed));
        skips.extend([
            none_picked.map(no_file_matches),
            skipped("binary file", &with(Tally::Binary)),
            skipped("symlink", &with(Tally::Link)),
            skipped(
                "ignored path",
                &workspace.ignored(&workspace.root().resolve_all(request.paths)?),
            ),
        ]);
    }
    let page_of = |matches: Vec<Match>| {
        let end = offset + matches.len();
        // Nothing comes of files that changed after the count, and paging must not stand still on them.
        let rest = (end < total && !matches.is_empty()).then_some(end);
        let files = count(matching_files, "file");
        let position = match total {
            0 if spans_lines => {
                r"No matches. A pattern sees one line at a time, without its \n.".to_owned()
            }
            0 => "No matches.".to_owned(),
            _ if matches.len() == total => String::new(),
            _ => format!("Matches {}-{end} of {total} in {files}.", offset + 1),
        };
        let page = pager.page(
            Matches {
                matches,
                total,
                context,
            },
            rest,
        );
        page.note(position)
            .notes(skips.iter().filter(|_| offset == 0).cloned())
    };
    let fetch = Fetch::new(workspace, pager.budget, context);
    fetch.page(
        total - offset,
        |fetch| search.fill_page(&files, fetch),
        page_of,
    )
}

impl Grep<'_> {
    /// The files that match or could not be searched, and the folders that could not be read.
    fn count(&self, paths: &[String], glob: &Glob) -> Result<Walked<Tally>> {
        let (root, control) = (self.workspace.root(), &self.workspace.control);
        let mut starts = paths
            .iter()
            .map(|path| root.resolve_readable(path))
            .collect::<Result<Vec<_>>>()?;
        starts.extend(paths.is_empty().then(RelPath::default));
        starts.sort_unstable();
        starts.dedup();
        let (mut outcomes, mut unreadable) = (Vec::new(), Vec::new());
        for start in &starts {
            if root.is_folder(start)? {
                let walked = self.workspace.walk(start, |visit| match visit.kind {
                    _ if !glob.picks(visit.path, start) => None,
                    Kind::File => self.outcome(visit.path),
                    kind => (kind == Kind::Symlink).then_some(Tally::Link),
                })?;
                outcomes.extend(walked.found);
                unreadable.extend(walked.unreadable);
                continue;
            }
            // One file that is not text is an error; among several it is passed over, as in a folder.
            let is_text = root.content(start).and_then(|content| content.text(start));
            match is_text {
                Err(error) if starts.len() == 1 => return Err(error),
                _ => outcomes.extend(self.outcome(start).map(|outcome| (start.clone(), outcome))),
            }
        }
        control.check()?;
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        outcomes.dedup_by(|a, b| a.0 == b.0);
        Ok(Walked {
            found: outcomes,
            unreadable,
        })
    }

    fn outcome(&self, path: &RelPath) -> Option<Tally> {
        let (root, control) = (self.workspace.root(), &self.workspace.control);
        self.picked.store(true, Ordering::Relaxed);
        if root.is_denied(path) {
            return Some(Tally::Denied);
        }
        let mut matches = 0;
        let tally = root.walked_content(path).and_then(|content| match content {
            Content::Text(text) => {
                text.search(&self.regex, &EVERY_LINE, control, |_| matches += 1)?;
                Ok((matches > 0).then_some(Tally::Matches(matches)))
            }
            binary => {
                let matches = binary
                    .nearly_text()
                    .is_some_and(|bytes| bytes.lines().any(|line| self.regex.is_match(line)));
                Ok(Some(if matches {
                    Tally::BinaryMatch
                } else {
                    Tally::Binary
                }))
            }
        });
        tally.unwrap_or(Some(Tally::Unreadable))
    }

    /// The matches of the first `files`: all, or more than fit the budget. Only these files are parsed.
    fn fill_page(&self, files: &[(&RelPath, usize)], fetch: &Fetch) -> Result<Vec<MatchRows>> {
        let (mut found, mut spent) = (Vec::new(), 0);
        for batch in files.chunks(parallel::batch()) {
            for in_file in parallel::map(batch, |(path, given)| self.found_in(path, *given, fetch))
            {
                let (in_file, is_all) = in_file?;
                spent += fetch.least_cost(&in_file);
                found.extend(in_file);
                if !is_all || spent > fetch.budget.room() {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    /// A file's matches after the first `given`, and whether they are all of them.
    fn found_in(
        &self,
        path: &RelPath,
        given: usize,
        fetch: &Fetch,
    ) -> Result<(Vec<MatchRows>, bool)> {
        let (root, control) = (self.workspace.root(), &self.workspace.control);
        let text = root.walked_content(path)?.text(path)?;
        let (mut hits, mut seen, most) = (Vec::new(), 0, most_rows(fetch.budget));
        text.search(&self.regex, &EVERY_LINE, control, |hit| {
            seen += 1;
            hits.extend((seen > given && hits.len() < most).then_some(hit));
        })?;
        let found = fetch.found(path, &text, &hits, &[EVERY_LINE])?;
        let is_all = given + found.len() >= seen;
        Ok((found, is_all))
    }
}

impl Body for Matches {
    fn write(&self, out: &mut String) {
        for in_file in self.matches.chunk_by(|a, b| a.path == b.path) {
            put!(out, "{}", in_file[0].path);
            matches::write(out, in_file, self.context);
        }
    }
}
