//! A page of patches. Over budget it drops context, then shortens long patches, then pages.

use std::collections::HashSet;

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::message::{Message, argument, message};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put, some_of};
use crate::change::list::cursor::PatchCursor;
use crate::change::list::file::{Age, FilePatches};
use crate::change::list::loader::PatchLoader;
use crate::change::list::sides::Sides;
use crate::change::list::since::{divide_all, left_alone};
use crate::change::list::view::{self, PatchDetail, PatchView, Shown};
use crate::change::plan::lookup::{find_all, look_up};
use crate::change::plan::selection::SelectedId;
use crate::conversation::Authorship;
use crate::git::{Comparison, LargeFiles, Status};
use crate::reply::Budget;
use crate::reply::{Body, Page, Pager};
use crate::source::Workspace;

/// About the most that the text adds to a patch, and to each of its lines.
const MAX_HEADING_BYTES: usize = 100;
const MAX_LINE_MARK_BYTES: usize = 8;
const USUAL_CONTEXT: usize = 3;
/// In a brief reply: the tokens up to which each patch has so many lines of context.
const BRIEF_CONTEXT: [(usize, usize); 2] = [(250, USUAL_CONTEXT), (400, 1)];

pub(crate) struct ListRequest<'a> {
    pub status: Status,
    pub revision: Option<&'a str>,
    pub since: Option<&'a str>,
    pub paths: Vec<RelPath>,
    pub pattern: Option<Matcher>,
    pub ids: Vec<SelectedId>,
    pub context: Option<usize>,
    pub cursor: PatchCursor,
}

#[derive(Serialize)]
pub(crate) struct PatchList {
    #[serde(skip)]
    noun: &'static str,
    total: usize,
    patches: Vec<PatchView>,
}

/// The patches from the cursor on, as many as could be on the page and one more, and the count of all.
struct PatchListing<'a> {
    workspace: &'a Workspace,
    request: ListRequest<'a>,
    pager: &'a Pager<'a, PatchCursor>,
    noun: &'static str,
    by_id: bool,
    files: Vec<Shown>,
    /// For each patch, the index of its file and its own.
    patches: Vec<(usize, usize)>,
    skipped: usize,
    total: usize,
    conflicted: Vec<RelPath>,
    /// The files in which `pattern` was not tried.
    unsearched: Vec<RelPath>,
    /// What `since` passed over.
    since_note: Option<String>,
}

pub(crate) fn list_patches(
    workspace: &Workspace,
    request: ListRequest,
    pager: &Pager<PatchCursor>,
) -> Result<Page<PatchList>> {
    let (repo, root) = (workspace.repo()?, workspace.root());
    let (comparison, sides, noun) = match (request.revision, request.status) {
        (Some(_), Status::Staged) => {
            let message = message!("`revision` and `status` name two sides.");
            return Err(Error::invalid(message, "Give one of them."));
        }
        (Some(revision), _) => (repo.compare_revision(revision)?, Sides::Commits, "patch"),
        (None, staged @ Status::Staged) => {
            (repo.compare_status(staged)?, Sides::Staged, "staged patch")
        }
        (None, Status::Unstaged) => (Comparison::Unstaged, Sides::Unstaged, "unstaged patch"),
    };
    let mut loader = PatchLoader::new(&repo, root);
    let mut listing = PatchListing {
        workspace,
        by_id: !request.ids.is_empty(),
        request,
        pager,
        noun,
        files: Vec::new(),
        patches: Vec::new(),
        skipped: 0,
        total: 0,
        conflicted: Vec::new(),
        unsearched: Vec::new(),
        since_note: None,
    };
    if let Some(since) = listing.request.since {
        listing.divide(&mut loader, &comparison, sides, since)?;
    } else if listing.by_id {
        listing.look_up(&mut loader, &comparison, sides)?;
    } else {
        loader.large_files = LargeFiles::Named;
        listing.scan(&mut loader, &comparison)?;
    }
    let paths = &listing.request.paths;
    if let Some(missing) = paths.iter().find(|path| !root.has(path))
        && listing.total == 0
        && !repo.has_any(&comparison, paths).unwrap_or(true)
    {
        return Err(root.not_found(missing));
    }
    let mut page = listing.fit();
    if listing.total == 0 && sides == Sides::Unstaged {
        let staged = repo.swaps(&repo.compare_status(Status::Staged)?)?.len();
        if staged > 0 {
            let verb = if staged == 1 { "is" } else { "are" };
            let side = argument("status").set_to("staged");
            page = page.note(message!(
                "{} {} listed with {}.",
                count(staged, "file"),
                verb,
                side
            ));
        }
    }
    if sides != Sides::Commits && !workspace.options().read_only {
        let by_file = page.body.patches.chunk_by(|a, b| a.path == b.path);
        loader.hint(
            by_file.map(|views| (&views[0].path, views.iter().map(|view| &view.id).collect())),
        );
    }
    Ok(page)
}

impl PatchListing<'_> {
    fn look_up(
        &mut self,
        loader: &mut PatchLoader,
        comparison: &Comparison,
        sides: Sides,
    ) -> Result<()> {
        let (files, places) = look_up(
            loader,
            comparison,
            sides,
            std::mem::take(&mut self.request.ids),
        )?;
        self.keep(files, places);
        Ok(())
    }

    /// Finds the patches that `since` means.
    fn divide(
        &mut self,
        loader: &mut PatchLoader,
        comparison: &Comparison,
        sides: Sides,
        since: &str,
    ) -> Result<()> {
        if sides == Sides::Commits {
            return Err(Error::invalid(
                message!("`since` does not go with `revision`."),
                "Give one of them.",
            ));
        }
        let mut scan = loader.scan(comparison, &self.request.paths);
        let mut authorship = Authorship::since(self.workspace, since)?;
        let files = divide_all(
            &mut authorship,
            self.workspace.root(),
            loader.finish(&mut scan)?,
        )?;
        self.since_note = left_alone(&authorship, &files, |_| true, &[Age::Earlier]);
        let mut places = Vec::new();
        if self.by_id {
            places = find_all(&files, sides, &Vec::from_iter(&self.request.ids), &[])?;
        } else {
            for (at, file) in files.iter().enumerate() {
                places.extend((0..file.patches.len()).map(|index| (at, index)));
            }
        }
        places.retain(|(at, index)| files[*at].patches[*index].age != Age::Earlier);
        places.sort_unstable();
        self.conflicted = scan.conflicted;
        self.keep(files, places);
        Ok(())
    }

    /// Takes those of `places` that the pattern and the cursor leave.
    fn keep(&mut self, files: Vec<FilePatches>, mut places: Vec<(usize, usize)>) {
        let ListRequest {
            pattern, cursor, ..
        } = &self.request;
        let matching: Vec<_> = files
            .iter()
            .map(|file| file.matching_parts(pattern.as_ref()))
            .collect();
        places.retain(|(at, index)| matching[*at].binary_search(index).is_ok());
        self.total = places.len();
        places.retain(|(at, index)| {
            cursor.is_reached(&files[*at].change, files[*at].patches[*index].part)
        });
        self.skipped = self.total - places.len();
        self.patches = places;
        self.files = files.into_iter().map(Shown::new).collect();
        Shown::find_symbols(self.workspace, &mut self.files, &self.patches);
    }

    /// Counts every patch, but loads and parses only the files that the page can reach, while git is still at work.
    fn scan(&mut self, loader: &mut PatchLoader, comparison: &Comparison) -> Result<()> {
        let (request, budget) = (&self.request, self.pager.budget);
        let (mut scan, mut spent, mut is_full) =
            (loader.scan(comparison, &request.paths), 0, false);
        let (mut bytes, mut named) = (0, 0);
        while let Some(change) = loader.next(&mut scan)? {
            let parts: Vec<_> = change.parts().collect();
            let mut due = loader.matching_parts(&change, request.pattern.as_ref())?;
            if request.pattern.is_some()
                && change.edits.hunks.is_empty()
                && (change.large || change.binary || change.denied)
            {
                self.unsearched.push(change.path.clone());
            }
            let matching = due.len();
            due.retain(|index| request.cursor.is_reached(&change, parts[*index]));
            self.total += matching;
            self.skipped += matching - due.len();
            if due.is_empty() || is_full {
                continue;
            }
            let shown = Shown::new(loader.load(change)?);
            for index in due {
                self.patches.push((self.files.len(), index));
                is_full = spent > budget.room();
                if is_full {
                    break;
                }
                // What fits even at a token a byte needs no estimate.
                let lines = shown.file.lines(&shown.file.patches[index]);
                bytes += MAX_HEADING_BYTES;
                if let Some((diff, hunk)) = lines {
                    bytes += diff
                        .lines(hunk)
                        .map(|line| line.len() + MAX_LINE_MARK_BYTES)
                        .sum::<usize>();
                }
                if bytes > budget.room() {
                    let mut text = String::new();
                    shown
                        .view(index, PatchDetail::SHORT, false)
                        .write(&mut text);
                    spent += budget.cost(&text);
                }
            }
            self.files.push(shown);
            if is_full || self.files.len().is_multiple_of(parallel::batch()) {
                Shown::find_symbols(self.workspace, &mut self.files, &self.patches[named..]);
                named = self.patches.len();
            }
        }
        Shown::find_symbols(self.workspace, &mut self.files, &self.patches[named..]);
        self.conflicted = scan.conflicted;
        Ok(())
    }

    /// None where the caller has said what to show.
    fn brief(&self) -> Option<Budget> {
        if self.request.context.is_some() || self.by_id {
            return None;
        }
        self.pager.brief()
    }

    /// The lines of context that the caller can expect.
    fn context(&self) -> usize {
        self.request.context.unwrap_or(if self.brief().is_some() {
            0
        } else {
            USUAL_CONTEXT
        })
    }

    /// All the patches, with the less around their lines the more of them there are.
    fn briefly(&self, brief: Budget) -> Option<Page<PatchList>> {
        let page = |context| {
            let detail = PatchDetail {
                context,
                ..PatchDetail::WHOLE
            };
            self.page(self.views(detail), detail, None)
        };
        let mut bare = page(0);
        if !brief.fits(&bare.text()) {
            bare.body
                .patches
                .iter_mut()
                .for_each(|view| view.indexed = false);
            return self.pager.budget.first_fitting([
                bare.note(message!("`ids` shows a patch with the index of each line."))
            ]);
        }
        BRIEF_CONTEXT
            .into_iter()
            .find_map(|(tokens, context)| brief.at_most(tokens).first_fitting([page(context)]))
            .or(Some(bare))
    }

    fn fit(&self) -> Page<PatchList> {
        let (budget, cursor) = (self.pager.budget, &self.request.cursor);
        let with_context = PatchDetail {
            context: self.context(),
            ..PatchDetail::WHOLE
        };
        let levels = [
            with_context,
            PatchDetail::WHOLE,
            PatchDetail::LONG,
            PatchDetail::SHORT,
        ];
        let levels = &levels[..if self.by_id { 2 } else { 4 }];
        let Some(first) = self.cursor_at(0) else {
            return self.page(Vec::new(), with_context, None);
        };
        if self.by_id && cursor.line > 0 && (&first.path, first.rank) == (&cursor.path, cursor.rank)
        {
            return self.lines_of_first(first, cursor.line);
        }
        let has_all = self.skipped + self.patches.len() == self.total;
        if has_all
            && let Some(brief) = self.brief()
            && let Some(page) = self.briefly(brief)
        {
            return page;
        }
        let whole = levels
            .iter()
            .map(|detail| self.page(self.views(*detail), *detail, None));
        if has_all && let Some(page) = budget.first_fitting(whole) {
            return page;
        }
        // The last patch that was found tells where the next page begins.
        let most = self.patches.len() - usize::from(!has_all);
        let least = levels[levels.len() - 1];
        let views = self.views(least);
        match budget.fill(most, |count| {
            self.page(views[..count].to_vec(), least, self.cursor_at(count))
        }) {
            page if budget.fits(&page.text()) => page,
            _ if self.by_id => self.lines_of_first(first, 0),
            _ => {
                let heading = self.views(PatchDetail::LEAST)[..1].to_vec();
                self.page(heading, PatchDetail::LEAST, self.cursor_at(1))
            }
        }
    }

    /// A page of the lines of one patch that is too long for a reply.
    fn lines_of_first(&self, first: PatchCursor, start: usize) -> Page<PatchList> {
        let (budget, (at, index)) = (self.pager.budget, self.patches[0]);
        let shown = &self.files[at];
        let lines = shown.file.lines(&shown.file.patches[index]);
        let size = lines.map_or(0, |(_, hunk)| hunk.size());
        let start = start.min(size);
        let page_of = |count: usize, chars: usize| {
            let rest = match start + count {
                line if line < size => Some(PatchCursor {
                    line,
                    ..first.clone()
                }),
                _ => self.cursor_at(1),
            };
            let view = shown.view_of_lines(index, start..start + count, chars);
            self.page(
                vec![view],
                PatchDetail {
                    chars,
                    ..PatchDetail::WHOLE
                },
                rest,
            )
        };
        let page = budget.fill(size - start, |count| page_of(count, usize::MAX));
        if budget.fits(&page.text()) || start == size {
            return page;
        }
        budget.fill(budget.most_bytes(), |chars| page_of(1, chars))
    }

    fn views(&self, detail: PatchDetail) -> Vec<PatchView> {
        let shown: HashSet<_> = self.patches.iter().collect();
        let view = |&(at, index): &(usize, usize)| {
            let follows = index > 0 && shown.contains(&(at, index - 1));
            self.files[at].view(index, detail, follows)
        };
        self.patches.iter().map(view).collect()
    }

    fn cursor_at(&self, position: usize) -> Option<PatchCursor> {
        let (at, index) = *self.patches.get(position)?;
        let file = &self.files[at].file;
        Some(PatchCursor::at(&file.change, file.patches[index].part))
    }

    fn page(
        &self,
        patches: Vec<PatchView>,
        detail: PatchDetail,
        rest: Option<PatchCursor>,
    ) -> Page<PatchList> {
        let (noun, total) = (self.noun, self.total);
        let mut notes: Vec<Message> = Vec::new();
        if patches.len() < total && !patches.is_empty() {
            let last = self.skipped + patches.len();
            notes.push(format!("Showing {} to {last}.", self.skipped + 1).into());
        }
        if detail.context < self.context() {
            notes.push(message!(
                "Context is left out to fit; `files` or `ids` brings it back."
            ));
        }
        match patches.iter().filter(|view| view.shortened).count() {
            0 => {}
            _ if self.by_id && detail.chars < usize::MAX => {
                notes.push(message!(
                    "A line is cut; <git_diff_file> or <read_file> shows all of it."
                ));
            }
            _ if self.by_id => notes.push("The patch's lines are paged.".into()),
            cut => notes.push(message!(
                "{} shortened; `ids` shows one whole.",
                count(cut, "patch")
            )),
        }
        match self.conflicted.as_slice() {
            [] => {}
            [only] => notes.push(format!("Not listed, for a merge conflict: {only}.").into()),
            [first, others @ ..] => notes.push(message!(
                "Not listed, for a merge conflict: {} and {} more (see <git_list_conflicts>).",
                first,
                others.len()
            )),
        }
        if total == 0 && !self.unsearched.is_empty() {
            let files = some_of(self.unsearched.iter());
            notes.push(format!("Not searched, as binary, denied or large: {files}.").into());
        }
        let list = PatchList {
            noun,
            total,
            patches,
        };
        let mut page = self.pager.page(list, rest).notes(notes);
        if self.request.since.is_some() && total > 0 {
            page = page.note(message!("Select with the same `since`."));
        }
        page.note(self.since_note.clone())
    }
}

impl Body for PatchList {
    fn write(&self, out: &mut String) {
        view::write(&self.patches, out);
    }

    fn write_with_info(&self, out: &mut String, info: &str) {
        let heading = format!("{}. {info}", count(self.total, self.noun));
        put!(out, "{}", heading.trim_end());
        self.write(out);
    }
}
