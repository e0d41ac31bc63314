//! A regex over many files. One pass counts the matches, and a second fetches those of the page.

use bstr::ByteSlice;
use serde::Serialize;

use super::grep_summary::{self, GrepSummary, MatchingFile};
use super::matches::{self, EVERY_LINE, Fetch, Match, MatchRows, most_rows};
use super::notes::{passed_over, skipped};
use crate::base::error::Result;
use crate::base::matcher::{MatchOptions, Matcher};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::reply::{Body, Entries, Page, Pager, check_offset};
use crate::source::{Around, Content, Scope, Workspace};

pub(crate) struct GrepRequest<'a> {
    pub pattern: &'a str,
    pub scope: Scope<'a>,
    pub glob: Option<&'a str>,
    pub options: MatchOptions,
    pub context: Around,
    pub files_only: bool,
    pub offset: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum GrepReply {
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
enum Tally {
    Matches {
        lines: usize,
        declares: u8,
    },
    /// Not text, though its bytes match.
    BinaryMatch,
    Binary,
}

struct Grep<'a, 's> {
    workspace: &'a Workspace,
    scope: &'a Scope<'s>,
    regex: Matcher,
}

pub(crate) fn search(
    workspace: &Workspace,
    request: &GrepRequest,
    pager: &Pager,
) -> Result<Page<GrepReply>> {
    let (scope, offset, context) = (&request.scope, request.offset, request.context);
    let grep = Grep {
        workspace,
        scope,
        regex: Matcher::with("pattern", request.pattern, request.options)?,
    };
    let survey = scope.survey(|_| true, |_, content| grep.tally(content))?;
    let with = |wanted| -> Vec<_> {
        survey
            .found
            .iter()
            .filter(|(_, each)| *each == wanted)
            .map(|(path, _)| path.clone())
            .collect()
    };
    let files = survey
        .found
        .iter()
        .filter_map(|(path, tally)| match *tally {
            Tally::Matches { lines, declares } => Some(MatchingFile {
                path: path.clone(),
                matches: lines,
                declares,
            }),
            _ => None,
        });
    let files: Vec<_> = files.collect();
    let total = files.iter().map(|file| file.matches).sum();
    let mut notes = vec![(total == 0).then(|| why_none(request))];
    if offset == 0 {
        notes.push(skipped("matching binary file", &with(Tally::BinaryMatch)));
        notes.extend(passed_over(
            workspace,
            scope,
            &survey,
            request.glob,
            total == 0,
        ));
        notes.push(skipped("binary file", &with(Tally::Binary)).filter(|_| total == 0));
    }
    if request.files_only {
        return pager.paged(Entries::new("Files", offset, files.len()), |range| {
            Page::new(GrepReply::Files {
                files: files[range].to_vec(),
                total,
                total_files: files.len(),
            })
            .notes(notes.clone())
        });
    }
    check_offset(offset, total)?;
    let page_of = |matches: Vec<Match>| {
        let end = offset + matches.len();
        // Nothing comes of files that changed after the count, and paging must not stand still on them.
        let rest = (end < total && !matches.is_empty()).then_some(end);
        let position = format!(
            "Matches {}-{end} of {total} in {}.",
            offset + 1,
            count(files.len(), "file")
        );
        let position = (matches.len() < total).then_some(position);
        pager
            .page(
                GrepReply::Lines {
                    matches,
                    total,
                    context,
                },
                rest,
            )
            .note(position)
            .notes(notes.clone())
    };
    let brief = pager.brief().filter(|_| offset == 0);
    // No match is shown in under four tokens.
    if brief.is_none_or(|brief| total * 4 <= brief.room()) {
        let fetch = Fetch::new(workspace, brief.unwrap_or(pager.budget), context);
        let page = fetch.page(
            total - offset,
            |fetch| grep.fill_page(&files, offset, fetch),
            page_of,
        )?;
        if brief.is_none() || page.next.is_none() {
            return Ok(page);
        }
    }
    Ok(
        grep_summary::summary(workspace, scope, &grep.regex, &files, pager, &notes)?
            .map(GrepReply::Summary),
    )
}

fn why_none(
    GrepRequest {
        pattern, options, ..
    }: &GrepRequest,
) -> String {
    let spans_lines =
        pattern.contains('\n') || (!options.literal && pattern.replace(r"\\", "").contains(r"\n"));
    match spans_lines && !options.multiline {
        true => r"No matches. A pattern sees one line at a time, without its \n, unless `multiline` is set.".to_owned(),
        false if !options.literal && pattern.contains(r"\|") => r"No matches. Here \| is a plain bar, and | parts alternatives.".to_owned(),
false => "No matches.".to_owned(),
    }
}

impl Grep<'_, '_> {
    fn tally(&self, content: Content) -> Result<Option<Tally>> {
        let Content::Text(text) = content else {
            let matches = content
                .nearly_text()
                .is_some_and(|bytes| bytes.lines().any(|line| self.regex.is_match(line)));
            return Ok(Some(if matches {
                Tally::BinaryMatch
            } else {
                Tally::Binary
            }));
        };
        let (mut lines, mut declares) = (0, 0);
        text.search(&self.regex, &EVERY_LINE, &self.workspace.control, |hit| {
            (lines, declares) = (lines + 1, hit.declares.max(declares));
        })?;
        Ok((lines > 0).then_some(Tally::Matches { lines, declares }))
    }

    /// The matches from `offset` on: all, or more than fit the budget. Only their files are parsed.
    fn fill_page(
        &self,
        files: &[MatchingFile],
        mut offset: usize,
        fetch: &Fetch,
    ) -> Result<Vec<MatchRows>> {
        let unfinished = files.iter().filter_map(|file| {
            let given = offset.min(file.matches);
            offset -= given;
            (given < file.matches).then_some((&file.path, given))
        });
        let (mut found, mut spent) = (Vec::new(), 0);
        for batch in unfinished.collect::<Vec<_>>().chunks(parallel::batch()) {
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
        let text = self.scope.content(path)?.text(path)?;
        let (mut hits, mut seen, most) = (Vec::new(), 0, most_rows(fetch.budget));
        text.search(&self.regex, &EVERY_LINE, &self.workspace.control, |hit| {
            seen += 1;
            hits.extend((seen > given && hits.len() < most).then_some(hit));
        })?;
        let found = fetch.found(path, &text, &hits, &[EVERY_LINE])?;
        let is_all = given + found.len() >= seen;
        Ok((found, is_all))
    }
}

impl Body for GrepReply {
    fn write(&self, out: &mut String) {
        match self {
            Self::Lines {
                matches, context, ..
            } => {
                for in_file in matches.chunk_by(|a, b| a.path == b.path) {
                    put!(out, "{}", in_file[0].path);
                    matches::write(out, in_file, *context);
                }
            }
            Self::Files { files, .. } => files
                .iter()
                .for_each(|file| put!(out, "{}:{}", file.path, file.matches)),
            Self::Summary(summary) => summary.write(out),
        }
    }
}
