//! `grep_files`: a regex over many files, with each match under the name of its definition.

use regex::bytes::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::read::matches::{self, Fetch, Found, Match, line_regex, most_rows};
use crate::read::notes::info;
use crate::read::notes::skipped;
use crate::reply::check_offset;
use crate::reply::{Next, Reply};
use crate::source::{Content, Glob, Kind, Root, Span, Walked};
use crate::tools::spec::{Context, Effect, Info, Tool};

const EVERY_LINE: Span = 1..=usize::MAX;

/// Searches files for a regex, line by line, and names the definition that holds each match.
///
/// It follows ignore files, searches hidden files and every encoding that `read_file` reads, and passes over binary
/// files and symlinks. A file that `paths` names is searched even if it is ignored. Matches come in the order of their
/// paths.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GrepFiles {
    /// The regex, in the syntax of ripgrep.
    pattern: String,
    /// The files and folders to search. The root by default.
    #[serde(default)]
    paths: Vec<String>,
    /// Only the files that match this glob, such as `*.{c,h}`; or with a leading `!`, only the others.
    glob: Option<String>,
    /// Matches upper and lower case alike. Off by default.
    #[serde(default)]
    ignore_case: bool,
    /// Takes `pattern` as plain text. Off by default.
    #[serde(default)]
    literal: bool,
    /// The lines to show each side of a match. 0 by default.
    #[serde(default)]
    context: usize,
    /// Skips this many matches. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Matches {
    matches: Vec<Match>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    info: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
    #[serde(skip)]
    context: usize,
}

/// What the first pass learns of a file. It keeps no lines, so its memory does not grow with the matches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Matches(usize),
    Denied,
    Unreadable,
}

struct Search<'a> {
    root: &'a Root,
    control: &'a Control,
    regex: Regex,
}

impl Tool for GrepFiles {
    const INFO: Info = Info {
        name: "grep_files",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "Search files by regex. Matches come under [symbol span], which read_file takes.",
    };
    type Reply = Matches;

    fn run(self, cx: &Context) -> Result<Matches> {
        let pattern = if self.literal {
            regex::escape(&self.pattern)
        } else {
            self.pattern
        };
        let spans_lines = pattern.contains('\n') || pattern.replace(r"\\", "").contains(r"\n");
        let search = Search {
            root: cx.root(),
            control: &cx.control,
            regex: line_regex(&pattern, self.ignore_case)?,
        };
        let Walked {
            found: outcomes,
            unreadable: unreadable_folders,
        } = search.survey(&self.paths, &Glob::new(cx.root(), self.glob.as_deref())?)?;
        let with = |wanted| -> Vec<_> {
            outcomes
                .iter()
                .filter(|(_, outcome)| *outcome == wanted)
                .map(|(path, _)| path.clone())
                .collect()
        };
        let skips = info([
            skipped("denied file", &with(Outcome::Denied)),
            skipped("unreadable file", &with(Outcome::Unreadable)),
            skipped("unreadable folder", &unreadable_folders),
        ]);
        // Each file from the offset on, with the number of its matches that earlier pages gave.
        let (mut files, mut total, mut matching_files) = (Vec::new(), 0, 0);
        for (path, outcome) in &outcomes {
            if let Outcome::Matches(matches) = outcome {
                files.extend(
                    (total + matches > self.offset)
                        .then(|| (path, self.offset.saturating_sub(total))),
                );
                (total, matching_files) = (total + matches, matching_files + 1);
            }
        }
        check_offset(self.offset, total)?;

        let fetch = Fetch::new(cx, cx.budget(self.max_tokens), self.context);
        let reply_of = |matches: Vec<Match>, note| {
            let end = self.offset + matches.len();
            // Nothing comes of files that changed after the count, and paging must not stand still on them.
            let next =
                (end < total && !matches.is_empty()).then(|| cx.next(json!({"offset": end})));
            let position = match total {
                0 if spans_lines => Some(
                    r"No matches. A pattern sees one line at a time, without its \n.".to_owned(),
                ),
                0 => Some("No matches.".to_owned()),
                _ if matches.len() == total => None,
                _ => Some(format!(
                    "Matches {}-{end} of {total} in {}.",
                    self.offset + 1,
                    count(matching_files, "file")
                )),
            };
            let skips = skips.clone().filter(|_| self.offset == 0);
            Matches {
                matches,
                total,
                info: info([position, note, skips]),
                next,
                context: self.context,
            }
        };
        fetch.page(
            total - self.offset,
            |fetch| search.fill_page(&files, fetch),
            reply_of,
        )
    }
}

impl Search<'_> {
    /// The files that match or could not be searched, and the folders that could not be read.
    fn survey(&self, paths: &[String], glob: &Glob) -> Result<Walked<Outcome>> {
        let mut starts = paths
            .iter()
            .map(|path| self.root.resolve_readable(path))
            .collect::<Result<Vec<_>>>()?;
        starts.extend(paths.is_empty().then(RelPath::default));
        starts.sort_unstable();
        starts.dedup();
        let (mut outcomes, mut unreadable) = (Vec::new(), Vec::new());
        for start in &starts {
            if self.root.is_folder(start)? {
                let walked = self.root.walk(start, self.control, |visit| {
                    (visit.kind == Kind::File && glob.picks(visit.path, start))
                        .then(|| self.outcome(visit.path))?
                })?;
                outcomes.extend(walked.found);
                unreadable.extend(walked.unreadable);
                continue;
            }
            // One file that is not text is an error; among several it is passed over, as in a folder.
            let is_text = self
                .root
                .content(start)
                .and_then(|content| content.text(start));
            match is_text {
                Err(error) if starts.len() == 1 => return Err(error),
                _ => outcomes.extend(self.outcome(start).map(|outcome| (start.clone(), outcome))),
            }
        }
        self.control.check()?;
        outcomes.sort_by(|a, b| a.0.cmp(&b.0));
        outcomes.dedup_by(|a, b| a.0 == b.0);
        Ok(Walked {
            found: outcomes,
            unreadable,
        })
    }

    fn outcome(&self, path: &RelPath) -> Option<Outcome> {
        if self.root.is_denied(path) {
            return Some(Outcome::Denied);
        }
        let mut matches = 0;
        let searched = self
            .root
            .walked_content(path)
            .and_then(|content| match content {
                Content::Text(text) => {
                    text.search(&self.regex, &EVERY_LINE, self.control, |_| matches += 1)
                }
                Content::Binary { .. } => Ok(0),
            });
        if searched.is_err() {
            Some(Outcome::Unreadable)
        } else {
            (matches > 0).then_some(Outcome::Matches(matches))
        }
    }

    /// The matches of the first `files`: all, or more than fit the budget. Only these files are parsed.
    fn fill_page(&self, files: &[(&RelPath, usize)], fetch: &Fetch) -> Result<Vec<Found>> {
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
    fn found_in(&self, path: &RelPath, given: usize, fetch: &Fetch) -> Result<(Vec<Found>, bool)> {
        let text = self.root.walked_content(path)?.text(path)?;
        let (mut hits, mut seen, most) = (Vec::new(), 0, most_rows(fetch.budget));
        text.search(&self.regex, &EVERY_LINE, self.control, |hit| {
            seen += 1;
            hits.extend((seen > given && hits.len() < most).then_some(hit));
        })?;
        let found = fetch.found(path, &text, &hits, &[EVERY_LINE])?;
        let is_all = given + found.len() >= seen;
        Ok((found, is_all))
    }
}

impl Reply for Matches {
    fn write(&self, out: &mut String) {
        for in_file in self.matches.chunk_by(|a, b| a.path == b.path) {
            put!(out, "{}", in_file[0].path);
            matches::write(out, in_file, self.context);
        }
        out.extend(self.info.as_deref());
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
