//! The reply of every writing tool. The write has happened, so it always fits: what is left out is counted.

use std::borrow::Cow;

use serde::Serialize;

use super::list_patches::ListPatches;
use super::preview;
use crate::base::message::Message;
use crate::base::path::RelPath;
use crate::base::wording::{self, clip, count, put};
use crate::change::list::view::{self, PatchDetail, PatchView, Shown};
use crate::change::{ListedPatches, Outcome};
use crate::git::{Oid, Status};
use crate::patch::Id;
use crate::reply::{Body, Next, Page};
use crate::tools::spec::Context;

/// Past this many, files are counted and not named, unless the caller did not choose them.
const MAX_NAMED_FILES: usize = 3;
const MAX_WARNING_CHARS: usize = 600;
const MAX_SUBJECT_CHARS: usize = 100;

/// How a tool speaks of its work.
pub(crate) struct Wording {
    /// Such as "Staged" and "stage".
    pub did: &'static str,
    pub would: &'static str,
    pub dry_run: bool,
}

impl Wording {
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

/// Everything that could be shown.
struct Material {
    outcome: Outcome,
    wording: Wording,
    /// The rows of the write's own preview, and then of each commit's.
    previews: Vec<Vec<String>>,
}

impl Report {
    pub fn page(cx: &Context, mut outcome: Outcome, wording: Wording) -> Page<Self> {
        let lists = [&mut outcome.remaining, &mut outcome.merged]
            .map(|listed| shown(cx, std::mem::take(listed)));
        let previews = [&outcome.preview]
            .into_iter()
            .chain(outcome.commits.iter().map(|commit| &commit.preview));
        let material = Material {
            previews: previews.map(|files| preview::rows(files)).collect(),
            outcome,
            wording,
        };
        let budget = cx.budget(None);
        let views = |detail: PatchDetail| {
            lists.each_ref().map(|(files, patches)| {
                let views = patches.iter().map(|(at, index)| {
                    let mut view = files[*at].view(*index, detail, false);
                    view.status = Some(if files[*at].file.change.is_staged() {
                        Status::Staged
                    } else {
                        Status::Unstaged
                    });
                    view
                });
                views.collect::<Vec<_>>()
            })
        };
        let whole = material.report(&views(PatchDetail::LONG), usize::MAX);
        if budget.fits(&whole.text()) {
            return whole;
        }
        let short = views(PatchDetail::SHORT);
        let most = budget.largest(budget.room(), |most| material.report(&short, most).text());
        material.report(&short, most)
    }
}

fn shown(cx: &Context, listed: Vec<ListedPatches>) -> (Vec<Shown>, Vec<(usize, usize)>) {
    let patches: Vec<_> = listed
        .iter()
        .enumerate()
        .flat_map(|(at, file)| file.patches.iter().map(move |index| (at, *index)))
        .collect();
    let mut files: Vec<_> = listed
        .into_iter()
        .map(|listed| Shown::new(listed.file))
        .collect();
    // No more than these can fit, at ten tokens a heading.
    Shown::find_symbols(
        cx,
        &mut files,
        &patches[..patches.len().min(cx.budget(None).room() / 10)],
    );
    (files, patches)
}

impl Material {
    /// With at most `most` entries in each list.
    fn report(&self, [remaining, merged]: &[Vec<PatchView>; 2], most: usize) -> Page<Report> {
        let (outcome, mut notes) = (&self.outcome, self.outcome.notes.clone());
        let mut note = |all: usize, noun: &str, way_on: &str| {
            notes.extend(
                (all > most).then(|| format!("{} not shown{way_on}.", count(all - most, noun))),
            );
        };
        note(remaining.len().max(merged.len()), "patch", "");
        note(outcome.commits.len(), "commit", "; git_log lists them");
        note(outcome.stayed.len(), "unmoved patch", "");
        note(outcome.warnings.len(), "warning", "");
        note(
            self.previews.iter().map(Vec::len).max().unwrap_or(0),
            "diff line",
            "; try a smaller selection",
        );
        let first = |views: &[PatchView]| views[..views.len().min(most)].to_vec();
        let cut = remaining.get(most).or(merged.get(most));
        if remaining
            .iter()
            .chain(merged)
            .take(most)
            .any(|view| view.shortened)
        {
            notes.push("git_list_patches with `ids` shows a shortened patch whole.".to_owned());
        }
        let diff = |rows: &[String]| {
            rows.iter()
                .take(most)
                .flat_map(|row| [row, "\n"])
                .collect::<String>()
        };
        let commits = outcome
            .commits
            .iter()
            .zip(&self.previews[1..])
            .take(most)
            .map(|(commit, rows)| {
                let name = commit
                    .sha
                    .as_ref()
                    .or(commit.was.as_ref())
                    .map_or("(new)", Oid::short);
                let subject = clip(&commit.subject, MAX_SUBJECT_CHARS).into_owned();
                let detail = match (&commit.was, commit.absorbed.as_slice()) {
                    (None, _) if commit.paths.is_empty() || commit.is_replayed => String::new(),
                    (None, _) => format!(" ({})", self.files(&commit.paths, most)),
                    (Some(_), []) => String::new(),
                    (Some(_), ids)
                        if outcome.applied.len() > MAX_NAMED_FILES && !self.wording.dry_run =>
                    {
                        format!(" (gets {})", count(ids.len(), "patch"))
                    }
                    (Some(_), ids) => format!(" (gets {})", named(ids, most, "patch")),
                };
                let headline = format!("{name} {subject}{detail}");
                let (files, absorbed) = (commit.paths.clone(), commit.absorbed.clone());
                CommitView {
                    headline,
                    sha: commit.sha.clone(),
                    was: commit.was.clone(),
                    subject,
                    files,
                    absorbed,
                    diff: diff(rows),
                }
            });
        let stayed = outcome
            .stayed
            .iter()
            .take(most)
            .map(|(id, path, reason)| Stayed {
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
            diff: diff(&self.previews[0]),
            remaining: first(remaining),
            merged: first(merged),
            warnings: outcome.warnings.iter().take(most).map(clipped).collect(),
        };
        let mut page = Page::new(report).notes(notes);
        page.next = cut.map(|view| Next::of(&ListPatches::starting_at(view)));
        page
    }

    fn headline(&self, most: usize) -> String {
        let Outcome {
            operation,
            undone,
            applied,
            paths,
            commits,
            place,
            ..
        } = &self.outcome;
        let what = match undone {
            Some((number, summary)) => {
                format!("operation {number}: {}", clip(summary, MAX_SUBJECT_CHARS))
            }
            None if applied.is_empty() && commits.is_empty() && paths.is_empty() => {
                "nothing".to_owned()
            }
            None if !applied.is_empty() && commits.is_empty() => {
                format!(
                    "{} in {}",
                    count(applied.len(), "patch"),
                    self.files(paths, most)
                )
            }
            None if !applied.is_empty() => count(applied.len(), "patch"),
            None if commits.is_empty() => self.files(paths, most),
            None => count(commits.len(), "commit"),
        };
        let what = self.outcome.object.clone().unwrap_or(what);
        let what = place.as_ref().map_or_else(
            || what.clone(),
            |place| format!("{what} on {}", clip(place, MAX_SUBJECT_CHARS)),
        );
        match operation {
            Some(number) => format!("{} {what} (operation {number}).", self.wording.did),
            None if self.wording.dry_run => {
                format!("Dry run: would {} {what}.", self.wording.would)
            }
            None => "Nothing was changed.".to_owned(),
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

/// The first `most` by name, and the rest as a count.
fn named(items: &[impl ToString], most: usize, noun: &str) -> String {
    let rest = (items.len() > most).then(|| {
        count(
            items.len() - most,
            &format!("{}{noun}", if most > 0 { "more " } else { "" }),
        )
    });
    items
        .iter()
        .take(most)
        .map(ToString::to_string)
        .chain(rest)
        .collect::<Vec<_>>()
        .join(", ")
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
        self.stayed
            .iter()
            .for_each(|Stayed { id, path, reason }| put!(out, "{id} in {path} stays: {reason}."));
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
