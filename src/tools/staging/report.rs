//! The reply of every writing tool. The write has happened, so it always fits: what is left out is counted.

use std::borrow::Cow;

use serde::Serialize;

use super::list_patches::ListPatches;
use super::preview;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{self, clip, count, put};
use crate::change::list::view::{self, PatchDetail, PatchView, Shown};
use crate::change::{ListedPatches, MadeCommit, Outcome};
use crate::git::{Oid, Status};
use crate::patch::Id;
use crate::reply::{Body, Next, Page};
use crate::tools::spec::Context;

/// Past this many, files are counted and not named, unless the caller did not choose them.
const MAX_NAMED_FILES: usize = 3;
const MAX_WARNING_CHARS: usize = 600;
const MAX_SUBJECT_CHARS: usize = 100;

/// How a tool speaks of its work.
pub(crate) struct WriteVerbs {
    /// Such as "Staged" and "stage".
    pub did: &'static str,
    pub would: &'static str,
    pub dry_run: bool,
}

impl WriteVerbs {
    pub fn new(did: &'static str, would: &'static str, dry_run: bool) -> Self {
        Self {
            did,
            would,
            dry_run,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Report {
    #[serde(skip)]
    headline: String,
    operation: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    undone: Option<String>,
    applied: Vec<Id>,
    files: Vec<RelPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commits: Vec<CommitView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    stayed: Vec<Stayed>,
    #[serde(skip_serializing_if = "String::is_empty")]
    diff: String,
    remaining: Vec<PatchView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    merged: Vec<PatchView>,
    warnings: Vec<Message>,
}

#[derive(Serialize)]
struct CommitView {
    #[serde(skip)]
    headline: String,
    sha: Option<Oid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<Oid>,
    subject: String,
    files: Vec<RelPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    absorbed: Vec<Id>,
    #[serde(skip_serializing_if = "String::is_empty")]
    diff: String,
}

#[derive(Serialize)]
struct Stayed {
    id: Id,
    path: RelPath,
    reason: &'static str,
}

/// Everything that the reply could show.
struct Material {
    outcome: Outcome,
    wording: WriteVerbs,
    /// The rows of a dry run's diff.
    preview: Vec<String>,
    /// The same for each of the outcome's commits.
    commit_previews: Vec<Vec<String>>,
}

/// Patches whose IDs the write has changed, with the files that they are in.
struct NewPatches {
    files: Vec<Shown>,
    /// For each patch, the index of its file and its index there.
    patches: Vec<(usize, usize)>,
}

/// Those patches at one level of detail.
struct PatchLists {
    remaining: Vec<PatchView>,
    merged: Vec<PatchView>,
}

impl Report {
    /// The whole report if it fits. Otherwise patches are shortened, and every list is cut to one length.
    pub fn page(cx: &Context, mut outcome: Outcome, wording: WriteVerbs) -> Page<Self> {
        let remaining = NewPatches::of(cx, std::mem::take(&mut outcome.remaining));
        let merged = NewPatches::of(cx, std::mem::take(&mut outcome.merged));
        let lists = |detail: PatchDetail| PatchLists {
            remaining: remaining.views(detail),
            merged: merged.views(detail),
        };
        let commits = outcome.commits.iter();
        let material = Material {
            preview: preview::rows(&outcome.preview),
            commit_previews: commits
                .map(|commit| preview::rows(&commit.preview))
                .collect(),
            outcome,
            wording,
        };
        let budget = cx.budget(None);
        let whole = material.report(&lists(PatchDetail::LONG), usize::MAX);
        if budget.fits(&whole.text()) {
            return whole;
        }
        let short = lists(PatchDetail::SHORT);
        let most = budget.largest(budget.room(), |most| material.report(&short, most).text());
        material.report(&short, most)
    }
}

impl NewPatches {
    fn of(cx: &Context, listed: Vec<ListedPatches>) -> Self {
        let mut files = Vec::new();
        let mut patches = Vec::new();
        for file in listed {
            patches.extend(file.patches.iter().map(|index| (files.len(), *index)));
            files.push(Shown::new(file.file));
        }
        // No more than these can fit, at ten tokens a heading.
        let most = patches.len().min(cx.budget(None).room() / 10);
        Shown::find_symbols(cx, &mut files, &patches[..most]);
        Self { files, patches }
    }

    fn views(&self, detail: PatchDetail) -> Vec<PatchView> {
        let mut views = Vec::new();
        for (file, index) in &self.patches {
            let shown = &self.files[*file];
            let mut view = shown.view(*index, detail, false);
            view.status = Some(if shown.file.change.is_staged() {
                Status::Staged
            } else {
                Status::Unstaged
            });
            views.push(view);
        }
        views
    }
}

impl Material {
    /// The report with at most `most` entries in each list.
    fn report(&self, lists: &PatchLists, most: usize) -> Page<Report> {
        let outcome = &self.outcome;
        let commits = outcome.commits.iter().zip(&self.commit_previews).take(most);
        let commits = commits.map(|(commit, rows)| self.commit_view(commit, rows, most));
        let stayed = outcome.stayed.iter().take(most);
        let stayed = stayed.map(|(id, path, reason)| Stayed {
            id: id.clone(),
            path: path.clone(),
            reason,
        });
        let report = Report {
            headline: self.headline(most),
            operation: outcome.operation.map(|number| number.to_string()),
            dry_run: self.wording.dry_run,
            undone: outcome
                .undone
                .as_ref()
                .map(|(number, _)| number.to_string()),
            applied: outcome.applied.clone(),
            files: outcome.paths.clone(),
            commits: commits.collect(),
            stayed: stayed.collect(),
            diff: first_rows(&self.preview, most),
            remaining: lists.remaining.iter().take(most).cloned().collect(),
            merged: lists.merged.iter().take(most).cloned().collect(),
            warnings: outcome.warnings.iter().take(most).map(clipped).collect(),
        };
        let mut page = Page::new(report)
            .notes(outcome.notes.clone())
            .notes(self.omissions(lists, most));
        let first_cut = lists.remaining.get(most).or(lists.merged.get(most));
        page.next = first_cut.map(|view| Next::of(&ListPatches::starting_at(view)));
        page
    }

    /// A note for each thing that a report of `most` entries leaves out.
    fn omissions(&self, lists: &PatchLists, most: usize) -> Vec<Message> {
        let outcome = &self.outcome;
        let previews = self.commit_previews.iter().chain([&self.preview]);
        let longest_diff = previews.map(Vec::len).max().unwrap_or(0);
        let lengths = [
            (
                lists.remaining.len().max(lists.merged.len()),
                "patch",
                Message::default(),
            ),
            (
                outcome.commits.len(),
                "commit",
                message!("; <git_log> lists them"),
            ),
            (outcome.stayed.len(), "unmoved patch", Message::default()),
            (outcome.warnings.len(), "warning", Message::default()),
            (
                longest_diff,
                "diff line",
                "; try a smaller selection".into(),
            ),
        ];
        let mut notes = Vec::new();
        for (length, noun, way_on) in lengths {
            if length > most {
                notes.push(message!(
                    "{} not shown{}.",
                    count(length - most, noun),
                    way_on
                ));
            }
        }
        let mut shown = lists
            .remaining
            .iter()
            .take(most)
            .chain(lists.merged.iter().take(most));
        if shown.any(|view| view.shortened) {
            notes.push(message!(
                "<git_list_patches> with `ids` shows a shortened patch whole."
            ));
        }
        notes
    }

    fn commit_view(&self, commit: &MadeCommit, preview: &[String], most: usize) -> CommitView {
        let name = commit.sha.as_ref().or(commit.was.as_ref());
        let subject = clip(&commit.subject, MAX_SUBJECT_CHARS).into_owned();
        let mut headline = format!("{} {subject}", name.map_or("(new)", Oid::short));
        if commit.was.is_none() {
            if !commit.paths.is_empty() && !commit.is_replayed {
                headline += &format!(" ({})", self.files(&commit.paths, most));
            }
        } else if !commit.absorbed.is_empty() {
            let names_none = self.outcome.applied.len() > MAX_NAMED_FILES && !self.wording.dry_run;
            let most_named = if names_none { 0 } else { most };
            headline += &format!(" (gets {})", named(&commit.absorbed, most_named, "patch"));
        }
        CommitView {
            headline,
            sha: commit.sha.clone(),
            was: commit.was.clone(),
            subject,
            files: commit.paths.clone(),
            absorbed: commit.absorbed.clone(),
            diff: first_rows(preview, most),
        }
    }

    /// "Staged 2 patches in a.rs (operation 3)."
    fn headline(&self, most: usize) -> String {
        let WriteVerbs {
            did,
            would,
            dry_run,
        } = self.wording;
        let mut what = self.object(most);
        if let Some(place) = &self.outcome.place {
            what += &format!(" on {}", clip(place, MAX_SUBJECT_CHARS));
        }
        match self.outcome.operation {
            Some(number) => format!("{did} {what} (operation {number})."),
            None if dry_run => format!("Dry run: would {would} {what}."),
            None => "Nothing was changed.".to_owned(),
        }
    }

    /// What the headline says was staged, committed and so on.
    fn object(&self, most: usize) -> String {
        let Outcome {
            applied,
            paths,
            commits,
            ..
        } = &self.outcome;
        if let Some(object) = &self.outcome.object {
            return object.clone();
        }
        if let Some((number, summary)) = &self.outcome.undone {
            return format!("operation {number}: {}", clip(summary, MAX_SUBJECT_CHARS));
        }
        let patches = count(applied.len(), "patch");
        if !commits.is_empty() && applied.is_empty() {
            count(commits.len(), "commit")
        } else if !commits.is_empty() {
            patches
        } else if !applied.is_empty() {
            format!("{patches} in {}", self.files(paths, most))
        } else if !paths.is_empty() {
            self.files(paths, most)
        } else {
            "nothing".to_owned()
        }
    }

    fn files(&self, paths: &[RelPath], most: usize) -> String {
        match paths.len() {
            0 => "no files".to_owned(),
            all if all > MAX_NAMED_FILES && !self.outcome.names_all_files => count(all, "file"),
            _ => named(paths, most, "file"),
        }
    }
}

fn first_rows(rows: &[String], most: usize) -> String {
    let mut text = String::new();
    for row in rows.iter().take(most) {
        text += row;
        text.push('\n');
    }
    text
}

/// The first `most` by name, and the rest as a count.
fn named(items: &[impl ToString], most: usize, noun: &str) -> String {
    let mut names: Vec<_> = items.iter().take(most).map(ToString::to_string).collect();
    if items.len() > most {
        let more = if most > 0 { "more " } else { "" };
        names.push(count(items.len() - most, &format!("{more}{noun}")));
    }
    names.join(", ")
}

/// A warning that quotes a long text, such as a hook's output, loses its middle.
fn clipped(warning: &Message) -> Message {
    match wording::clip_middle(warning, MAX_WARNING_CHARS) {
        Cow::Borrowed(_) => warning.clone(),
        Cow::Owned(shorter) => shorter.into(),
    }
}

impl Body for Report {
    fn messages(&mut self) -> Vec<&mut Message> {
        self.warnings.iter_mut().collect()
    }

    fn own_warnings(&self) -> String {
        wording::warnings(&self.warnings)
    }

    fn write(&self, out: &mut String) {
        put!(out, "{}", self.headline);
        out.push_str(&self.diff);
        for commit in &self.commits {
            put!(out, "{}", commit.headline);
            out.push_str(&commit.diff);
        }
        for Stayed { id, path, reason } in &self.stayed {
            put!(out, "{id} in {path} stays: {reason}.");
        }
        out.push_str(&wording::warnings(&self.warnings));
        for (title, views) in [
            ("Remaining, with new IDs:", &self.remaining),
            ("Merged on the other side, with new IDs:", &self.merged),
        ] {
            if !views.is_empty() {
                put!(out, "{title}");
                view::write(views, out);
            }
        }
    }
}
