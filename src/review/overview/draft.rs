//! Makes the overview: reads the diff once, then finds the most detail that fits.

use super::collect::collect;
use super::inspect::{Findings, Subject, inspect};
use super::refactoring::{self, Refactoring};
use super::reply::{CommitHeading, FileDetail, Overview, OverviewFile};
use super::resolutions::{self, Resolution};
use super::signatures;
use crate::base::error::Result;
use crate::base::message::{Message, argument, message};
use crate::base::path::RelPath;
use crate::base::wording::count;
use crate::git::{Comparison, Repo};
use crate::reply::{Budget, Page, Pager, check_offset};
use crate::review::notes::{LEAST_ROOM, not_utf8, why_empty, why_one_sided};
use crate::review::scan::{DiffScan, Summary};
use crate::review::sides::Sides;
use crate::source::{Workspace, role};

/// A smaller share holds no more than a hunk header and a line or two.
const SMALL_SHARE_BYTES: usize = 280;
/// A smaller change keeps git's own hunks, with all their context, unless something is folded out of them.
const SMALL_CHANGE_BYTES: usize = 1200;

/// It goes on from a file of the diff that has a snapshot.
type FilePager<'a> = Pager<'a, (usize, String)>;

pub(crate) struct OverviewRequest<'a> {
    pub sides: &'a Sides,
    pub paths: Vec<RelPath>,
    pub with_hunks: bool,
    pub offset: usize,
    pub snapshot: Option<&'a str>,
    /// The call that pages this same diff, for notes.
    pub diff_call: Message,
}

pub(crate) fn overview(
    workspace: &Workspace,
    request: &OverviewRequest,
    pager: &FilePager,
) -> Result<Page<Overview>> {
    let (repo, comparison, paths) = (
        &request.sides.repo,
        &request.sides.comparison,
        &request.paths,
    );
    let (offset, budget) = (request.offset, pager.budget);
    let mut scan = DiffScan::start(workspace, repo, comparison, paths, None)?;
    // No file's line costs less than five tokens.
    let wanted = offset..offset + budget.room() / 5 + 1;
    let hunk_bytes = 2 * budget.most_bytes() * usize::from(request.with_hunks);
    let collected = collect(&mut scan, wanted, hunk_bytes)?;
    let summary = scan.finish(request.snapshot)?;
    check_offset(offset, summary.files.len())?;
    let entries = &summary.files[offset..][..collected.len()];
    let attributes = repo.flags(role::ATTRIBUTES, entries.iter().map(|entry| &entry.path))?;
    let subjects = entries.iter().zip(&collected).zip(attributes);
    let subjects: Vec<_> = subjects
        .map(|((entry, file), attributes)| Subject {
            entry,
            file,
            attributes,
        })
        .collect();

    let mut draft = Draft {
        request,
        pager,
        summary: &summary,
        findings: subjects.iter().map(Subject::at_a_glance).collect(),
        subjects: &subjects,
        inspected: false,
        refactoring: Refactoring::default(),
        resolutions: Vec::new(),
        commit: None,
        untracked: Vec::new(),
        notes: Vec::new(),
    };
    if offset == 0 {
        draft.introduce(repo, budget)?;
        draft.resolve_merge(workspace, budget)?;
        let why = why_one_sided(repo, comparison, paths, &summary, Some(budget))?;
        draft.notes.extend(why);
        let is_empty = summary.files.is_empty() && draft.untracked.is_empty();
        if is_empty || budget.room() >= LEAST_ROOM {
            draft.notes.extend(request.sides.left_out(paths, is_empty)?);
        }
    }
    if summary.files.is_empty() && draft.untracked.is_empty() {
        draft
            .notes
            .push(why_empty(workspace, repo, comparison, paths)?);
    }
    let bare = budget.fill(subjects.len(), |files| {
        draft.page(files, FileDetail::default())
    });
    if bare.next.is_some() || subjects.is_empty() || !budget.fits(&bare.text()) {
        return Ok(bare);
    }
    draft.findings = inspect(workspace, repo, comparison.ends_in_work_tree(), &subjects)?;
    draft.inspected = true;
    draft.see_through(workspace, budget)?;
    Ok(draft.fill(budget))
}

/// All that is known, from which replies of any size are made.
struct Draft<'a> {
    request: &'a OverviewRequest<'a>,
    pager: &'a FilePager<'a>,
    summary: &'a Summary,
    subjects: &'a [Subject<'a>],
    findings: Vec<Findings>,
    /// False where the list of files alone fills the page.
    inspected: bool,
    refactoring: Refactoring,
    resolutions: Vec<Resolution>,
    commit: Option<CommitHeading>,
    untracked: Vec<RelPath>,
    notes: Vec<Message>,
}

impl Draft<'_> {
    /// Adds the commit's message or the untracked files, in at most a quarter of the budget.
    fn introduce(&mut self, repo: &Repo, budget: Budget) -> Result<()> {
        let quarter = budget.at_most(budget.room() / if budget.room() < 400 { 12 } else { 4 });
        let Some(revision) = &self.request.sides.revision else {
            // With `since`, they are in the diff.
            if matches!(self.request.sides.comparison, Comparison::Trees { .. }) {
                return Ok(());
            }
            let mut all = repo.untracked(&self.request.paths)?;
            let named = quarter.largest(all.len(), |n| {
                all[..n].iter().map(|path| format!("{path}, ")).collect()
            });
            if named < all.len() {
                self.notes
                    .push(message!("<git_status> lists all {} untracked.", all.len()));
            }
            all.truncate(named);
            self.untracked = all;
            return Ok(());
        };
        let Some(sha) = repo.walk(revision)?.single() else {
            return Ok(());
        };
        let (commit, parents, mut message) = repo.describe(&sha)?;
        let kept = quarter.largest(message.len(), |bytes| {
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
        let byline = commit.byline();
        self.commit = Some(CommitHeading {
            sha,
            byline,
            author: commit.author,
            date: commit.date,
            parents,
            message,
        });
        Ok(())
    }

    /// Adds what the author of a merge did, in at most a third of the budget.
    fn resolve_merge(&mut self, workspace: &Workspace, budget: Budget) -> Result<()> {
        let Some(merge) = self
            .commit
            .as_ref()
            .filter(|commit| commit.parents.len() > 1 && budget.room() >= LEAST_ROOM)
        else {
            return Ok(());
        };
        let (repo, third) = (&self.request.sides.repo, budget.at_most(budget.room() / 3));
        let (resolutions, note) = resolutions::of_merge(
            workspace,
            repo,
            &merge.sha,
            &merge.parents,
            &self.request.paths,
            third,
        )?;
        self.resolutions = resolutions;
        self.notes.extend(note.map(Message::from));
        Ok(())
    }

    /// Finds the refactorings, and folds them out of the hunks where replies are brief. Their list may take half of what
    /// is free; a longer one is dropped, and nothing is folded.
    fn see_through(&mut self, workspace: &Workspace, budget: Budget) -> Result<()> {
        let (sides, is_whole) = (
            self.request.sides,
            self.request.paths.is_empty() && self.request.offset == 0,
        );
        let taken = self
            .findings
            .iter_mut()
            .enumerate()
            .filter_map(|(index, findings)| Some((index, findings.versions.take()?)));
        let (indexes, files): (Vec<_>, Vec<_>) = taken.unzip();
        let files: Vec<_> = files.iter().collect();

        let (mut found, residues) = refactoring::fold(&files, 2 * budget.most_bytes());
        let revision = match (&sides.comparison, &sides.revision) {
            (Comparison::Trees { new, .. }, Some(_)) => Some(new.as_str()),
            _ => None,
        };
        found.count_left(workspace, revision)?;
        found.signatures = signatures::changed(workspace, &files, revision, is_whole)?;
        found.folded = found.has_claims();
        let free = budget.room().saturating_sub(
            budget.cost(&self.page(self.subjects.len(), FileDetail::default()).text()),
        );
        if budget.cost(&found.text()) * 2 > free {
            let is_worth_saying =
                !found.text().is_empty() && budget.room() >= LEAST_ROOM && free > LEAST_ROOM / 4;
            self.notes
                .extend(is_worth_saying.then(|| {
                    message!("Refactorings are not listed; more `max_tokens` give them.")
                }));
            return Ok(());
        }
        let bytes: usize = self
            .subjects
            .iter()
            .map(|subject| subject.file.hunks.bytes)
            .sum();
        let is_brief = self.is_brief() && (found.folded || bytes > SMALL_CHANGE_BYTES);
        found.folded &= is_brief;
        for ((index, file), residue) in indexes
            .into_iter()
            .zip(files)
            .zip(residues)
            .filter(|_| is_brief)
        {
            let findings = &mut self.findings[index];
            if residue.hunks.changed_lines < self.subjects[index].file.hunks.changed_lines {
                findings.name_symbols(&file.outlines, &residue.touched);
                findings.outline = None;
            }
            findings.residue = Some(residue.hunks);
        }
        self.refactoring = found;
        Ok(())
    }

    fn is_brief(&self) -> bool {
        self.pager.brief().is_some() && self.request.with_hunks
    }

    /// The most detail that fits.
    fn fill(&self, budget: Budget) -> Page<Overview> {
        let (files, with_hunks) = (self.subjects.len(), self.request.with_hunks);
        let page = |names, share| self.page(files, FileDetail { names, share });
        if with_hunks
            && let Some(whole) = budget.first_fitting([page(usize::MAX, usize::MAX)])
            && whole.body.files.iter().all(|file| !file.cut)
        {
            return whole;
        }
        let Some(free) = budget.room().checked_sub(budget.cost(&page(0, 0).text())) else {
            return budget.fill(files, |files| self.page(files, FileDetail::default()));
        };
        let sources = self.subjects.iter().zip(&self.findings);
        let sources = sources.filter(|(_, findings)| with_hunks && findings.kind.is_none());
        let sources: Vec<_> = sources
            .map(|(subject, findings)| findings.residue.as_ref().unwrap_or(&subject.file.hunks))
            .collect();

        // Names leave a quarter of what is free to the hunks, unless that is too little to be of use.
        let is_of_use = !sources.is_empty() && free / 4 > 40 * sources.len();
        let for_names = budget.less(if is_of_use { free / 4 } else { 0 });
        let most_names = self.findings.iter().map(Findings::name_count).max();
        let names = for_names.largest(most_names.unwrap_or(0), |names| page(names, 0).text());
        let most_bytes = sources.iter().map(|hunks| hunks.bytes).max();
        let share = budget.largest(most_bytes.unwrap_or(0), |share| page(names, share).text());

        // A share that only stray short lines fit into is no fair one.
        let shared = page(names, share);
        let showing = shared.body.files.iter().filter(|file| file.shows_content());
        let having = sources.iter().filter(|hunks| hunks.lines > 0);
        if share < SMALL_SHARE_BYTES && showing.count() * 2 < having.count() {
            return page(names, 0);
        }
        shared
    }

    fn page(&self, files: usize, detail: FileDetail) -> Page<Overview> {
        let (all, snapshot) = (&self.summary.files, &self.summary.snapshot);
        let shown = self.subjects.iter().zip(&self.findings).take(files);
        let shown: Vec<_> = shown
            .map(|(subject, findings)| OverviewFile::new(subject, findings, detail))
            .collect();
        let (first, end) = (self.request.offset + 1, self.request.offset + files);
        let rest = (end < all.len()).then(|| (end, snapshot.clone()));
        let mut with_subjects = shown.iter().zip(self.subjects);
        let has_invalid =
            with_subjects.any(|(file, subject)| subject.file.has_invalid && file.shows_content());
        let notes = [
            (end < all.len()).then(|| message!("Files {}-{} of {}.", first, end, all.len())),
            self.missing_names(&shown),
            self.missing_hunks(&shown),
            has_invalid.then(not_utf8),
        ];
        let overview = Overview {
            commit: self.commit.clone(),
            compared: self.request.sides.compared.clone(),
            total_files: all.len(),
            added: all.iter().map(|file| file.added).sum(),
            removed: all.iter().map(|file| file.removed).sum(),
            total_lines: self.summary.total_lines,
            snapshot: snapshot.clone(),
            is_whole: self.is_brief() && self.inspected && shown.iter().all(|file| !file.cut),
            files: shown,
            refactoring: self.refactoring.clone(),
            resolutions: self.resolutions.clone(),
            untracked: self.untracked.clone(),
        };
        self.pager
            .page(overview, rest)
            .notes(self.notes.clone())
            .notes(notes)
    }

    fn missing_names(&self, shown: &[OverviewFile]) -> Option<Message> {
        let lacking = shown.iter().zip(&self.findings);
        let lacking = lacking.filter(|(file, findings)| file.more_names > 0 || findings.too_large);
        Some(match (lacking.count(), shown.len()) {
            (_, 1..) if !self.inspected => message!("Fewer `paths` give definitions and hunks."),
            (0, _) => return None,
            (_, 1) => "Not all changed names are listed.".into(),
            (some, _) => message!(
                "Names are left out in {}; fewer `paths` give more.",
                count(some, "file")
            ),
        })
    }

    fn missing_hunks(&self, shown: &[OverviewFile]) -> Option<Message> {
        let call = &self.request.diff_call;
        match shown
            .iter()
            .filter(|file| file.cut || file.is_noise)
            .count()
        {
            1.. if !self.request.with_hunks => Some(message!("{} has the hunks.", call)),
            some @ 1.. if self.inspected => Some(message!(
                "Hunks are left out in {}: read them with {}, by `paths` or by #lines as `start_line`/`end_line`.",
                count(some, "file"),
                call
            )),
            _ => None,
        }
    }
}
