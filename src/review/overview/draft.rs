//! Makes the overview: reads the diff once, then finds the most detail that fits.

use super::claims::Claims;
use super::collect::{Collected, collect};
use super::file::OverviewFile;
use super::inspect::{ReviewedFile, inspect};
use super::noise::LinguistAttributes;
use super::refactoring;
use super::reply::{CommitHeading, Overview, SkippedFiles};
use super::resolutions::{self, MergeResolution};
use super::shares::Shares;
use crate::base::error::Result;
use crate::base::message::{Message, argument, message};
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::git::comparison::Ends;
use crate::git::{Comparison, Repo};
use crate::patch::Change;
use crate::reply::{Budget, Page, Pager, check_offset};
use crate::review::map::MapEntry;
use crate::review::notes::{LEAST_ROOM, not_utf8, why_empty, why_one_sided};
use crate::review::scan::{DiffScan, Summary};
use crate::review::sides::DiffSides;
use crate::review::to_do::{LeftToDo, ToDoRequest, Tracing};
use crate::source::role::{self, Role};
use crate::source::{ChangedFileReader, Workspace};

/// A smaller change keeps git's own hunks, with all their context, unless something is folded out of them.
const SMALL_CHANGE_BYTES: usize = 1200;
/// No file's line costs less.
const LEAST_TOKENS_PER_LINE: usize = 5;

/// It goes on from the index of a file, in the diff that has a snapshot.
type OverviewPager<'a> = Pager<'a, (usize, String)>;

pub(crate) struct OverviewRequest<'a> {
    pub sides: &'a DiffSides,
    pub paths: Vec<RelPath>,
    pub with_hunks: bool,
    /// Whether to leave out tests and docs.
    pub no_tests: bool,
    pub offset: usize,
    pub snapshot: Option<&'a str>,
    /// The call that pages this same diff, for notes.
    pub diff_call: Message,
}

impl OverviewRequest<'_> {
    /// The role for which `no_tests` leaves a file out, if it does.
    fn skipped_role(&self, path: &RelPath) -> Option<Role> {
        if !self.no_tests {
            return None;
        }
        let role = Role::of(path, [Some(false); 2]);
        matches!(role, Role::Test | Role::Docs).then_some(role)
    }
}

pub(crate) fn overview(
    workspace: &Workspace,
    request: &OverviewRequest,
    pager: &OverviewPager,
) -> Result<Page<Overview>> {
    let DiffSides {
        repo, comparison, ..
    } = request.sides;
    let budget = pager.budget;
    let mut scan = DiffScan::start(workspace, repo, comparison, &request.paths, None)?;
    let is_listed = |path: &RelPath| request.skipped_role(path).is_none();
    let wanted = request.offset..request.offset + budget.room() / LEAST_TOKENS_PER_LINE + 1;
    let hunk_bytes = if request.with_hunks {
        2 * budget.most_bytes()
    } else {
        0
    };
    let collected = collect(&mut scan, is_listed, wanted, hunk_bytes)?;
    let summary = scan.finish(request.snapshot)?;
    let listed: Vec<&MapEntry> = summary
        .files
        .iter()
        .filter(|entry| is_listed(&entry.path))
        .collect();
    check_offset(request.offset, listed.len())?;

    let entries = &listed[request.offset..][..collected.len()];
    let attributes = attributes(repo, comparison, entries, &collected)?;
    let mut files = Vec::new();
    for (index, diff) in collected.iter().enumerate() {
        files.push(ReviewedFile::new(entries[index], diff, attributes[index]));
    }
    let mut draft = OverviewDraft {
        workspace,
        request,
        pager,
        summary: &summary,
        listed: &listed,
        left_out: skipped_files(request, &summary),
        files,
        is_inspected: false,
        claims: Claims::default(),
        to_do: LeftToDo::default(),
        resolutions: Vec::new(),
        commit: None,
        untracked: Vec::new(),
        notes: Vec::new(),
    };
    if request.offset == 0 {
        draft.introduce()?;
    }
    let bare = budget.fill(draft.files.len(), |files| {
        draft.page(files, Shares::default())
    });
    if bare.next.is_some() || draft.files.is_empty() || !budget.fits(&bare.text()) {
        return Ok(bare);
    }
    let mut reader =
        ChangedFileReader::new(workspace, repo, comparison, comparison.ends_in_work_tree())?;
    inspect(workspace, &mut reader, &mut draft.files)?;
    draft.is_inspected = true;
    // To search a commit of a partial clone, git would fetch its files one by one.
    let may_search =
        request.with_hunks && (request.sides.new_commit().is_none() || !repo.is_partial_clone()?);
    draft.find_what_is_left_to_do(reader, may_search)?;
    draft.fold_refactorings(may_search)?;
    Ok(draft.fill())
}

/// The attributes of each file before and after the change. Git is asked for the old ones only where they could differ
/// in a way that matters: some file that is not new is marked now.
fn attributes(
    repo: &Repo,
    comparison: &Comparison,
    entries: &[&MapEntry],
    collected: &[Collected],
) -> Result<Vec<Change<LinguistAttributes>>> {
    let now = repo.flags(role::ATTRIBUTES, entries.iter().map(|entry| &entry.path))?;
    let mut files = now.iter().zip(collected);
    let old = if files.any(|(flags, file)| flags.contains(&Some(true)) && !file.header.is_created())
    {
        let old_paths = collected.iter().map(|file| &file.header.old_path);
        repo.flags_before(comparison, role::ATTRIBUTES, old_paths)?
    } else {
        now.clone()
    };
    let both = old.into_iter().zip(now);
    Ok(both
        .map(|(before, after)| Change { before, after })
        .collect())
}

fn skipped_files(request: &OverviewRequest, summary: &Summary) -> Option<SkippedFiles> {
    let mut skipped = None;
    for role in summary
        .files
        .iter()
        .filter_map(|entry| request.skipped_role(&entry.path))
    {
        let counts: &mut SkippedFiles = skipped.get_or_insert_default();
        if role == Role::Test {
            counts.tests += 1;
        } else {
            counts.docs += 1;
        }
    }
    skipped
}

/// All that is known, from which replies of any size are made.
struct OverviewDraft<'a> {
    workspace: &'a Workspace,
    request: &'a OverviewRequest<'a>,
    pager: &'a OverviewPager<'a>,
    summary: &'a Summary,
    /// The files of all pages.
    listed: &'a [&'a MapEntry],
    left_out: Option<SkippedFiles>,
    /// The files that this page could have.
    files: Vec<ReviewedFile<'a>>,
    /// False where the list of files alone fills the page.
    is_inspected: bool,
    claims: Claims,
    to_do: LeftToDo,
    resolutions: Vec<MergeResolution>,
    commit: Option<CommitHeading>,
    untracked: Vec<RelPath>,
    notes: Vec<Message>,
}

impl OverviewDraft<'_> {
    /// Adds what only the first page has.
    fn introduce(&mut self) -> Result<()> {
        let OverviewRequest { sides, paths, .. } = self.request;
        let DiffSides {
            repo, comparison, ..
        } = sides;
        let budget = self.pager.budget;
        let room = budget.at_most(budget.room() / if budget.room() < 400 { 12 } else { 4 });
        if let Some(revision) = &sides.revision {
            self.add_commit(revision, room)?;
            self.add_resolutions()?;
        } else if !matches!(comparison, Comparison::Trees { .. }) {
            // A diff between trees, as `since` gives, has the untracked files in it.
            self.add_untracked(room)?;
        }
        let why = why_one_sided(repo, comparison, paths, self.summary, Some(budget))?;
        self.notes.extend(why);
        let is_empty = self.summary.files.is_empty() && self.untracked.is_empty();
        if is_empty || budget.room() >= LEAST_ROOM {
            self.notes.extend(sides.left_out(paths, is_empty)?);
        }
        if is_empty {
            self.notes
                .push(why_empty(self.workspace, repo, comparison, paths)?);
        }
        if let Some(SkippedFiles { tests, docs }) = self.left_out {
            let [tests, docs] = [count(tests, "test file"), count(docs, "doc file")];
            self.notes
                .push(message!("`no_tests` left out {} and {}.", tests, docs));
        }
        Ok(())
    }

    fn add_untracked(&mut self, room: Budget) -> Result<()> {
        let mut all = self.request.sides.repo.untracked(&self.request.paths)?;
        let named = room.largest(all.len(), |count| {
            all[..count]
                .iter()
                .map(|path| format!("{path}, "))
                .collect()
        });
        if named < all.len() {
            self.notes
                .push(message!("<git_status> lists all {} untracked.", all.len()));
        }
        all.truncate(named);
        self.untracked = all;
        Ok(())
    }

    /// Adds the heading and the message, if `revision` is one commit.
    fn add_commit(&mut self, revision: &str, room: Budget) -> Result<()> {
        let sides = self.request.sides;
        let (None, Comparison::Trees { new: sha, .. }) = (Ends::of(revision), &sides.comparison)
        else {
            return Ok(());
        };
        let (commit, parents, mut message) = sides.repo.describe(sha)?;
        let kept = room.largest(message.len(), |bytes| {
            message[..message.floor_char_boundary(bytes)].to_owned()
        });
        if kept < message.len() {
            message.truncate(message.floor_char_boundary(kept));
            message.push('…');
            self.notes.push(message!(
                "<git_log> with {} has the whole message.",
                argument("count").set_to(1)
            ));
        }
        self.commit = Some(CommitHeading {
            sha: sha.clone(),
            byline: commit.byline(),
            author: commit.author,
            date: commit.date,
            parents,
            message,
        });
        Ok(())
    }

    /// Adds what the author of a merge did, in at most a third of the budget. They are hunks, so a call that wants none
    /// gets none of these.
    fn add_resolutions(&mut self) -> Result<()> {
        let budget = self.pager.budget;
        let Some(merge) = &self.commit else {
            return Ok(());
        };
        if merge.parents.len() < 2 || !self.request.with_hunks || budget.room() < LEAST_ROOM {
            return Ok(());
        }
        let found = resolutions::of_merge(
            self.workspace,
            &self.request.sides.repo,
            &merge.sha,
            &merge.parents,
            &self.request.paths,
            budget.at_most(budget.room() / 3),
        )?;
        self.resolutions = found.shown;
        self.notes.push(found.note);
        Ok(())
    }

    /// The room that the bare list of files leaves.
    fn free(&self) -> Budget {
        let budget = self.pager.budget;
        budget.less(budget.cost(&self.page(self.files.len(), Shares::default()).text()))
    }

    /// Adds the places that the change left behind, in at most a third of what is free.
    fn find_what_is_left_to_do(
        &mut self,
        reader: ChangedFileReader,
        may_search: bool,
    ) -> Result<()> {
        let request = self.request;
        let wants_uses = request.with_hunks && request.offset == 0;
        if wants_uses && !may_search && self.pager.budget.room() >= LEAST_ROOM {
            self.notes.push("Uses elsewhere were not looked for, since this partial clone would have to fetch them.".into());
        }
        let tracing = if wants_uses && may_search {
            Tracing::Uses
        } else {
            Tracing::Nothing
        };
        let to_do = ToDoRequest {
            workspace: self.workspace,
            sides: request.sides,
            paths: &request.paths,
            summary: self.summary,
            tracing,
        };
        let to_do = to_do.find(Some(reader))?;
        let free = self.free();
        self.to_do = to_do.within(free.at_most(free.room() / 3));
        Ok(())
    }

    /// Finds the refactorings, and folds them out of the hunks where replies are brief. Their list may take half of what
    /// is free; a longer one is dropped, and nothing is folded.
    fn fold_refactorings(&mut self, may_search: bool) -> Result<()> {
        let budget = self.pager.budget;
        let mut indexes = Vec::new();
        let mut versions = Vec::new();
        for (index, file) in self.files.iter_mut().enumerate() {
            if let Some(both) = file.findings.versions.take() {
                indexes.push(index);
                versions.push(both);
            }
        }
        let (mut claims, residues) = refactoring::fold(&versions, 2 * budget.most_bytes());
        if may_search {
            let revision = self.request.sides.new_commit();
            claims.count_left(self.workspace, revision)?;
            claims.compare_packages(self.workspace, revision)?;
        }
        claims.folded = self.is_brief() && !claims.is_empty();
        let free = self.free().room();
        if budget.cost(&claims.text()) * 2 > free {
            if budget.room() >= LEAST_ROOM && free > LEAST_ROOM / 4 {
                self.notes.push(message!(
                    "Refactorings are not listed; more `max_tokens` give them."
                ));
            }
            return Ok(());
        }
        let bytes: usize = self.files.iter().map(|file| file.diff.hunks.bytes).sum();
        if claims.folded || (self.is_brief() && bytes > SMALL_CHANGE_BYTES) {
            for ((index, both), residue) in indexes.into_iter().zip(&versions).zip(residues) {
                let file = &mut self.files[index];
                if residue.hunks.changed_lines < file.diff.hunks.changed_lines {
                    let outlines = both.as_ref().map(|version| version.outline.as_deref());
                    file.findings.name_symbols(outlines, &residue.touched);
                    file.findings.outline = None;
                }
                file.findings.residue = Some(residue.hunks);
            }
        }
        self.claims = claims;
        Ok(())
    }

    fn is_brief(&self) -> bool {
        self.pager.brief().is_some() && self.request.with_hunks
    }

    /// The most detail that fits.
    fn fill(&self) -> Page<Overview> {
        let budget = self.pager.budget;
        let with_hunks = self.request.with_hunks;
        let page = |shares| self.page(self.files.len(), shares);
        if with_hunks
            && let Some(whole) = budget.first_fitting([page(Shares::ALL)])
            && whole.body.files.iter().all(|file| !file.cut)
        {
            return whole;
        }
        if !budget.fits(&page(Shares::default()).text()) {
            return budget.fill(self.files.len(), |files| {
                self.page(files, Shares::default())
            });
        }
        page(Shares::largest(budget, &self.files, with_hunks, |shares| {
            page(shares).text()
        }))
    }

    /// The reply with the first `count` files.
    fn page(&self, count: usize, shares: Shares) -> Page<Overview> {
        let files = &self.files[..count];
        let show = |file| OverviewFile::new(file, shares.of(file));
        let shown: Vec<OverviewFile> = files.iter().map(show).collect();
        let mut notes = self.notes.clone();
        let end = self.request.offset + count;
        let mut rest = None;
        if end < self.listed.len() {
            rest = Some((end, self.summary.snapshot.clone()));
            let first = self.request.offset + 1;
            notes.push(message!(
                "Files {}-{} of {}.",
                first,
                end,
                self.listed.len()
            ));
        }
        notes.extend(self.to_do.way_on());
        notes.extend(self.missing_names(&shown));
        notes.extend(self.missing_hunks(&shown));
        let mut both = files.iter().zip(&shown);
        if both.any(|(file, shown)| file.diff.has_invalid && shown.shows_content()) {
            notes.push(not_utf8());
        }
        let overview = Overview {
            commit: self.commit.clone(),
            compared: self.request.sides.compared.clone(),
            total_files: self.listed.len(),
            added: self.listed.iter().map(|file| file.added).sum(),
            removed: self.listed.iter().map(|file| file.removed).sum(),
            total_lines: self.summary.total_lines,
            snapshot: self.summary.snapshot.clone(),
            is_whole: self.is_brief() && self.is_inspected && shown.iter().all(|file| !file.cut),
            files: shown,
            left_out: self.left_out,
            claims: self.claims.clone(),
            to_do: self.to_do.clone(),
            resolutions: self.resolutions.clone(),
            untracked: self.untracked.clone(),
        };
        self.pager.page(overview, rest).notes(notes)
    }

    fn missing_names(&self, shown: &[OverviewFile]) -> Option<Message> {
        if !self.is_inspected && !shown.is_empty() {
            return Some(message!("Fewer `paths` give definitions and hunks."));
        }
        let both = shown.iter().zip(&self.files);
        let lacking = both.filter(|(shown, file)| shown.more_names > 0 || file.findings.too_large);
        match lacking.count() {
            0 => None,
            _ if shown.len() == 1 => Some("Not all changed names are listed.".into()),
            some => Some(message!(
                "Names are left out in {}; fewer `paths` give more.",
                count(some, "file")
            )),
        }
    }

    fn missing_hunks(&self, shown: &[OverviewFile]) -> Option<Message> {
        let call = &self.request.diff_call;
        match shown
            .iter()
            .filter(|file| file.cut || file.hides_noise)
            .count()
        {
            0 => None,
            _ if !self.request.with_hunks => Some(message!("{} has the hunks.", call)),
            _ if !self.is_inspected => None,
            some => Some(message!(
                "Hunks are left out in {}: read them with {}, by `paths` or by #lines as `start_line`/`end_line`.",
                count(some, "file"),
                call
            )),
        }
    }
}
