//! A regex over many files. One pass counts the matches, and a second fetches those of the page.

use bstr::ByteSlice;
use serde::Serialize;

use super::holders::{self, CODE_TOKENS};
use super::matches::{self, EVERY_LINE, Match, MatchFetcher, MatchRows, most_rows};
use super::summary::{self, GrepSummary, MatchingFile};
use crate::base::error::Result;
use crate::base::matcher::{MatchOptions, Matcher};
use crate::base::message::{Message, Sentence, message};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::read::code::Code;
use crate::read::notes::{passed_over, skipped};
use crate::reply::{Body, Budget, Entries, Page, Pager, check_offset};
use crate::source::role::Role;
use crate::source::{Around, Content, Declares, FileText, Hit, HitTally, Scope, Survey, Workspace};

/// No match is shown in fewer tokens.
const LEAST_MATCH_COST: usize = 4;

pub(crate) struct GrepRequest<'a> {
    pub pattern: &'a str,
    pub scope: Scope<'a>,
    pub glob: Option<&'a str>,
    pub options: MatchOptions,
    pub context: Around,
    pub files_only: bool,
    /// Takes the lines that do not match.
    pub invert: bool,
    pub only_matching: bool,
    /// The most lines to take from one file.
    pub max_count: Option<usize>,
    pub no_tests: bool,
    /// Whether the definitions that hold the best matches come with their code.
    pub with_code: bool,
    pub has_own_budget: bool,
    pub offset: usize,
}

#[derive(Serialize)]
pub(crate) struct GrepReply {
    #[serde(skip_serializing_if = "Option::is_none")]
    definitions: Option<Vec<Code>>,
    #[serde(flatten)]
    listing: MatchListing,
}

#[derive(Serialize)]
#[serde(untagged)]
enum MatchListing {
    Lines {
        matches: Vec<Match>,
        total: usize,
        #[serde(skip)]
        context: Around,
    },
    Files {
        files: Vec<MatchingFile>,
        total: usize,
        total_files: usize,
    },
    Summary(GrepSummary),
}

/// What the first pass learns of a file. It keeps no lines, so its memory does not grow with the matches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileTally {
    Matches {
        lines: usize,
        declares: Declares,
    },
    /// Not text, though its bytes match.
    BinaryMatch,
    Binary,
}

/// The matches that one file gives to a page.
struct FetchedFile {
    matches: Vec<MatchRows>,
    /// False if it has more than a page can hold.
    is_whole: bool,
    least_cost: usize,
}

struct Grep<'a, 's> {
    workspace: &'a Workspace,
    request: &'a GrepRequest<'s>,
    regex: Matcher,
}

pub(crate) fn search(
    workspace: &Workspace,
    request: &GrepRequest,
    pager: &Pager,
) -> Result<Page<GrepReply>> {
    let regex = Matcher::with("pattern", request.pattern, request.options)?;
    let grep = Grep {
        workspace,
        request,
        regex,
    };
    let survey = request
        .scope
        .survey(|_| true, |_, content| grep.tally(content))?;
    let mut files = Vec::new();
    for (path, tally) in &survey.found {
        if let FileTally::Matches { lines, declares } = *tally {
            files.push(MatchingFile {
                path: path.clone(),
                matches: lines,
                declares,
            });
        }
    }
    let mut notes = grep.notes(&survey, files.iter().map(|file| file.matches).sum());
    if request.no_tests {
        notes.push_sentence(leave_out_tests(workspace, &mut files));
    }
    let total = files.iter().map(|file| file.matches).sum();
    if request.files_only {
        return pager.paged(
            Entries::new("Files", request.offset, files.len()),
            |range| {
                let listing = MatchListing::Files {
                    files: files[range].to_vec(),
                    total,
                    total_files: files.len(),
                };
                let definitions = None;
                Page::new(GrepReply {
                    definitions,
                    listing,
                })
                .note(notes.clone())
            },
        );
    }
    check_offset(request.offset, total)?;
    let mut definitions = None;
    let mut code = String::new();
    if request.with_code {
        // A third of the budget is left for the list of the matches.
        let mut budget = pager.budget.less(pager.budget.room() / 3);
        if !request.has_own_budget {
            budget = budget.at_most(CODE_TOKENS);
        }
        let best = holders::best(workspace, &request.scope, &grep.regex, &files, budget)?;
        write_code(&mut code, &best, true);
        definitions = Some(best);
    }
    let rest = pager.within(pager.budget.less(pager.budget.cost(&code)));
    let page = grep.lines_or_summary(&files, &rest, &notes)?;
    Ok(page.map(|listing| GrepReply {
        definitions,
        listing,
    }))
}

impl Grep<'_, '_> {
    fn lines_or_summary(
        &self,
        files: &[MatchingFile],
        pager: &Pager,
        notes: &Message,
    ) -> Result<Page<MatchListing>> {
        let request = self.request;
        let brief = match pager.brief() {
            Some(brief) if request.offset == 0 => brief,
            _ => return self.page(files, pager.budget, pager, notes),
        };
        // A summary picks the best lines with a match, which is not what these callers ask for.
        if request.invert || request.only_matching || request.max_count.is_some() {
            return self.page(files, brief, pager, notes);
        }
        let total: usize = files.iter().map(|file| file.matches).sum();
        if total * LEAST_MATCH_COST <= brief.room() {
            let page = self.page(files, brief, pager, notes)?;
            if page.next.is_none() {
                return Ok(page);
            }
        }
        let scope = &request.scope;
        let summary = summary::summary(self.workspace, scope, &self.regex, files, pager, notes)?;
        Ok(summary.map(MatchListing::Summary))
    }

    /// Reports the lines of `text` that the call takes.
    fn each_hit(&self, text: &FileText, mut report: impl FnMut(Hit)) -> Result<()> {
        let mut left = self.request.max_count.unwrap_or(usize::MAX);
        let limited = |hit| {
            if left > 0 {
                left -= 1;
                report(hit);
            }
        };
        let control = &self.workspace.control;
        if self.request.invert {
            return text.search_inverted(&self.regex, control, limited);
        }
        text.search(&self.regex, &EVERY_LINE, control, limited)?;
        Ok(())
    }

    fn tally(&self, content: Content) -> Result<Option<FileTally>> {
        let Content::Text(text) = content else {
            let has_match = |bytes: Vec<u8>| {
                bytes
                    .lines()
                    .any(|line| self.regex.is_match(line) != self.request.invert)
            };
            let matches = content.nearly_text().is_some_and(has_match);
            return Ok(Some(if matches {
                FileTally::BinaryMatch
            } else {
                FileTally::Binary
            }));
        };
        let mut tally = HitTally::NONE;
        if self.request.invert || self.request.max_count.is_some() {
            self.each_hit(&text, |hit| tally.add(hit))?;
        } else {
            tally = text.tally(&self.regex, &self.workspace.control)?;
        }
        let HitTally { lines, declares } = tally;
        Ok((lines > 0).then_some(FileTally::Matches { lines, declares }))
    }

    /// Why nothing matched, if so, and on the first page what was not searched.
    fn notes(&self, survey: &Survey<FileTally>, total: usize) -> Message {
        let request = self.request;
        let paths_with = |wanted: FileTally| -> Vec<_> {
            let found = survey.found.iter().filter(|(_, tally)| *tally == wanted);
            found.map(|(path, _)| path.clone()).collect()
        };
        let mut notes = if total == 0 {
            why_none(request)
        } else {
            Message::default()
        };
        if request.offset > 0 {
            return notes;
        }
        notes.push_sentence(skipped(
            "matching binary file",
            &paths_with(FileTally::BinaryMatch),
        ));
        for note in passed_over(
            self.workspace,
            &request.scope,
            survey,
            request.glob,
            total == 0,
        ) {
            notes.push_sentence(note);
        }
        if total == 0 {
            notes.push_sentence(skipped("binary file", &paths_with(FileTally::Binary)));
        }
        notes
    }

    /// The page of the matches from the call's offset on.
    fn page(
        &self,
        files: &[MatchingFile],
        budget: Budget,
        pager: &Pager,
        notes: &Message,
    ) -> Result<Page<MatchListing>> {
        let GrepRequest {
            offset, context, ..
        } = *self.request;
        let total: usize = files.iter().map(|file| file.matches).sum();
        let mut fetcher = MatchFetcher::new(self.workspace, budget, context);
        if self.request.only_matching {
            fetcher = fetcher.only_matching(&self.regex);
        }
        let page_of = |matches: Vec<Match>| {
            let shown = matches.len();
            let end = offset + shown;
            // Nothing comes of files that changed after the count, and paging must not stand still on them.
            let rest = (end < total && shown > 0).then_some(end);
            let mut page = pager.page(
                MatchListing::Lines {
                    matches,
                    total,
                    context,
                },
                rest,
            );
            if shown < total {
                page = page.note(format!(
                    "Matches {}-{end} of {total} in {}.",
                    offset + 1,
                    count(files.len(), "file")
                ));
            }
            page.note(notes.clone())
        };
        fetcher.page(
            total - offset,
            |fetcher| self.fetch_page(files, fetcher),
            page_of,
        )
    }

    /// The matches from the offset on: all, or more than fit the budget. Only their files are parsed.
    fn fetch_page(&self, files: &[MatchingFile], fetcher: &MatchFetcher) -> Result<Vec<MatchRows>> {
        // Each file that has matches to come, with how many of its matches earlier pages gave.
        let mut unfinished = Vec::new();
        let mut to_skip = self.request.offset;
        for file in files {
            if to_skip < file.matches {
                unfinished.push((&file.path, to_skip));
            }
            to_skip = to_skip.saturating_sub(file.matches);
        }
        let mut matches = Vec::new();
        let mut spent = 0;
        for batch in unfinished.chunks(parallel::batch()) {
            for file in parallel::map(batch, |(path, given)| {
                self.fetch_file(path, *given, fetcher)
            }) {
                let file = file?;
                spent += file.least_cost;
                matches.extend(file.matches);
                if !file.is_whole || spent > fetcher.budget.room() {
                    return Ok(matches);
                }
            }
        }
        Ok(matches)
    }

    /// A file's matches after the first `given`.
    fn fetch_file(
        &self,
        path: &RelPath,
        given: usize,
        fetcher: &MatchFetcher,
    ) -> Result<FetchedFile> {
        let text = self.request.scope.content(path)?.text(path)?;
        let most = most_rows(fetcher.budget);
        let mut hits = Vec::new();
        let mut seen = 0;
        self.each_hit(&text, |hit| {
            seen += 1;
            if seen > given && hits.len() < most {
                hits.push(hit);
            }
        })?;
        let matches = fetcher.fetch(path, &text, &hits, &[EVERY_LINE])?;
        Ok(FetchedFile {
            is_whole: given + matches.len() >= seen,
            least_cost: fetcher.least_cost(&matches),
            matches,
        })
    }
}

/// Removes the files of tests, and says how many matches they have, if any.
fn leave_out_tests(workspace: &Workspace, files: &mut Vec<MatchingFile>) -> Option<Message> {
    let paths: Vec<_> = files.iter().map(|file| &file.path).collect();
    let roles = workspace.roles(&paths);
    let mut in_tests = 0;
    for (file, role) in std::mem::take(files).into_iter().zip(roles) {
        if role == Role::Test {
            in_tests += file.matches;
        } else {
            files.push(file);
        }
    }
    (in_tests > 0).then(|| message!("`no_tests` left out {}.", count(in_tests, "match")))
}

/// Names the habit from another grep that may be why a pattern matched nothing.
fn why_none(request: &GrepRequest) -> Message {
    let GrepRequest {
        pattern, options, ..
    } = request;
    let has_escaped_newline = !options.literal && pattern.replace(r"\\", "").contains(r"\n");
    if (pattern.contains('\n') || has_escaped_newline) && !options.multiline {
        return message!(
            r"No matches. A pattern sees one line at a time, without its \n, unless `multiline` is set."
        );
    }
    if !options.literal && pattern.contains(r"\|") {
        return r"No matches. Here \| is a plain bar, and | parts alternatives.".into_message();
    }
    "No matches.".into_message()
}

impl Body for MatchListing {
    fn write(&self, out: &mut String) {
        match self {
            Self::Lines {
                matches, context, ..
            } => write_lines(out, matches, *context),
            Self::Files { files, .. } => {
                for file in files {
                    put!(out, "{}:{}", file.path, file.matches);
                }
            }
            Self::Summary(summary) => summary.write(out),
        }
    }
}

impl Body for GrepReply {
    fn write(&self, out: &mut String) {
        let Some(definitions) = &self.definitions else {
            return self.listing.write(out);
        };
        let mut others = String::new();
        self.listing.write_beside(&mut others, definitions);
        write_code(out, definitions, !others.is_empty());
        out.push_str(&others);
    }
}

impl MatchListing {
    /// Writes it without the matches that `definitions` already show, with all their context.
    fn write_beside(&self, out: &mut String, definitions: &[Code]) {
        let Self::Lines {
            matches, context, ..
        } = self
        else {
            return self.write(out);
        };
        let mut others = matches.clone();
        others.retain(|each| {
            let is_shown = |line| definitions.iter().any(|code| code.shows(&each.path, line));
            !(each.first_line()..=each.last_line()).all(is_shown)
        });
        write_lines(out, &others, *context);
    }
}

fn write_lines(out: &mut String, matches: &[Match], context: Around) {
    for in_file in matches.chunk_by(|a, b| a.path == b.path) {
        put!(out, "{}", in_file[0].path);
        matches::write(out, in_file, context);
    }
}

fn write_code(out: &mut String, definitions: &[Code], has_other_matches: bool) {
    Code::write_all(out, definitions);
    if has_other_matches && !definitions.is_empty() {
        put!(out, "other matches:");
    }
}
