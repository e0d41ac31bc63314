//! What a commit refuses before anything is written: an amend of a pushed commit, which `force` lifts, and doubtful
//! content, which `accept` lifts. Neither flag lifts the other's guard.

use std::sync::Arc;

use bstr::ByteSlice;

use super::commit_target::{CommitPlan, CommitTarget};
use super::outcome::{SyntaxCase, SyntaxCheck};
use super::session::Attempt;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::change::plan::syntax::stops_parsing;
use crate::change::plan::timeline::{Timeline, Track, Transition, Version};
use crate::git::Stopped;
use crate::patch::{Moment, Text, USUAL_MARKER_SIZE, added_markers};

/// A file that git does not diff by lines is searched for markers only up to this size.
const MAX_SEARCHED_BYTES: u64 = 16 << 20;

/// Refuses to amend a pushed commit.
pub(super) fn check_amend(
    attempt: &mut Attempt,
    plan: &CommitPlan,
    target: &CommitTarget,
) -> Result<()> {
    let (true, Some(tip)) = (plan.amend, &target.start) else {
        return Ok(());
    };
    if let Some(pushed) = attempt.repo.pushed(tip, Some(&target.branch.name))? {
        if !plan.force {
            return Err(pushed.refusal(tip.short()));
        }
        attempt.outcome.warnings.push(format!(
            "The amended commit is {pushed}, so a push will be refused."
        ));
    }
    Ok(())
}

/// The moments of a timeline before and after one commit.
pub(crate) struct CommitSpan {
    pub from: Moment,
    pub to: Moment,
    /// What a refusal calls it, such as "commit 2".
    pub name: String,
}

/// Checks the content that enters history with each of some commits.
pub(crate) struct ContentGuards<'a> {
    pub timeline: &'a Timeline<'a>,
    pub commits: Vec<CommitSpan>,
    pub accept: bool,
    /// Whether the caller wrote a state of some file, instead of selecting its lines.
    pub has_own_texts: bool,
    pub stopped: Option<&'a Stopped>,
}

impl ContentGuards<'_> {
    /// Fails at the first file that is refused. What can only be a warning is left to run beside the write.
    pub fn check(&self, attempt: &mut Attempt) -> Result<SyntaxCheck> {
        let mut only_warned = Vec::new();
        for commit in &self.commits {
            let transitions = self.timeline.transitions(commit.from, commit.to);
            for transition in &transitions {
                let Some(after) = transition
                    .after
                    .as_ref()
                    .filter(|after| after.mode.is_regular())
                else {
                    continue;
                };
                if transition
                    .before
                    .as_ref()
                    .is_some_and(|before| before.has_content_of(after))
                {
                    continue;
                }
                self.check_markers(attempt, transition, after, &transitions)?;
                if !self.check_part_parses(attempt, transition.track, after, commit)? {
                    only_warned.extend(SyntaxCase::of(transition, commit.name.clone()));
                }
            }
        }
        Ok(SyntaxCheck::of_cases(only_warned))
    }

    /// Refuses a whole set of conflict markers that is new. `commit` has all the files of the same commit.
    fn check_markers(
        &self,
        attempt: &mut Attempt,
        file: &Transition,
        after: &Version,
        commit: &[Transition],
    ) -> Result<()> {
        let text = content(attempt, file.track, after)?;
        if added_markers(text.bytes(), &[], 1).is_none() {
            return Ok(());
        }
        // Short markers look like prose, and count only where git is set to write them.
        let mut smallest = USUAL_MARKER_SIZE;
        if added_markers(text.bytes(), &[], smallest).is_none() {
            match attempt.repo.marker_size(&after.path)? {
                Some(size) if size < smallest => smallest = size,
                _ => return Ok(()),
            }
        }
        let before = match &file.before {
            Some(before) => content(attempt, file.track, before)?,
            None => Arc::default(),
        };
        let mut earlier = vec![before.clone()];
        // Until it is staged, a rename is a new file and a deleted one.
        for gone in commit.iter().filter(|other| other.after.is_none()) {
            earlier.extend(gone.before.as_ref().and_then(|before| before.text.clone()));
        }
        // A commit that is being merged or replayed may have markers of its own.
        if let Some(incoming) = self.stopped.and_then(Stopped::incoming)
            && let Some(entry) = attempt.repo.tree(incoming)?.entry(&after.path)?
            && entry.mode.is_regular()
        {
            earlier.push(attempt.loader.text(&entry.oid)?);
        }
        let earlier: Vec<_> = earlier.iter().map(|text| text.bytes()).collect();
        let Some(line) = added_markers(text.bytes(), &earlier, smallest) else {
            return Ok(());
        };
        // A file that has a set already, such as a manual or a test of git, may well get another.
        let is_about_markers =
            self.stopped.is_none() && added_markers(before.bytes(), &[], smallest).is_some();
        let path = &after.path;
        if self.accept || is_about_markers {
            attempt
                .outcome
                .warnings
                .push(format!("The commit adds conflict markers to {path}."));
            return Ok(());
        }
        let message = format!(
            "The commit would add conflict markers to {path}, from line {}.",
            line + 1
        );
        Err(ErrorKind::Conflict
            .error(message, "Edit them away. If they belong there,")
            .lifted_by("accept"))
    }

    /// Refuses a part of a file's changes that does not parse, where HEAD's version and the work tree's do. False if that
    /// guard does not apply, so that at most a warning is due.
    fn check_part_parses(
        &self,
        attempt: &Attempt,
        track: &Track,
        after: &Version,
        commit: &CommitSpan,
    ) -> Result<bool> {
        let Some(text) = &after.text else {
            return Ok(false);
        };
        if self.accept || self.has_own_text(track) {
            return Ok(false);
        }
        let Some(on_disk) = attempt.root.raw(latest_path(track, after))? else {
            return Ok(false);
        };
        if on_disk.bytes.lines().eq(text.bytes().lines()) {
            return Ok(false);
        }
        let at_head = track
            .at(self.timeline.old_head)
            .and_then(|version| version.text)
            .unwrap_or_default();
        if !stops_parsing(
            &after.path,
            text.bytes(),
            &[at_head.bytes(), &on_disk.bytes],
        ) {
            return Ok(true);
        }
        let message = format!(
            "{} would not parse in {}, which takes only part of its changes; with all of them it does.",
            after.path, commit.name
        );
        Err(ErrorKind::Conflict
            .error(
                message,
                "Select the lines that are missing too. If it is meant so,",
            )
            .lifted_by("accept"))
    }

    /// Whether the caller wrote a state of this file, which splits its unstaged change in several steps.
    fn has_own_text(&self, track: &Track) -> bool {
        let unstaged_steps = track.steps.iter().filter(|step| step.change.is_unstaged());
        unstaged_steps.count() > 1 && self.has_own_texts
    }
}

/// The name that the file has on disk.
fn latest_path<'a>(track: &Track<'a>, version: &'a Version) -> &'a RelPath {
    track
        .steps
        .last()
        .map_or(&version.path, |step| &step.change.path)
}

/// The text of a version, also of a file that is one whole patch, as under `-diff`. Empty for a binary or very large one.
fn content(attempt: &mut Attempt, track: &Track, version: &Version) -> Result<Arc<Text>> {
    if let Some(text) = &version.text {
        return Ok(text.clone());
    }
    let mut bytes = Vec::new();
    if let Some(oid) = &version.oid
        && version.mode.is_regular()
        && version.stored
    {
        let objects = attempt.loader.objects()?;
        if objects.size(oid)? <= MAX_SEARCHED_BYTES {
            bytes = objects.read(oid)?;
        }
    } else if version.mode.is_regular() {
        let path = latest_path(track, version);
        let metadata = attempt.root.path().join(path.to_os()).symlink_metadata();
        if metadata.is_ok_and(|metadata| metadata.len() <= MAX_SEARCHED_BYTES) {
            bytes = attempt
                .root
                .raw(path)?
                .map(|raw| raw.bytes)
                .unwrap_or_default();
        }
    }
    if bytes.contains(&0) {
        bytes.clear();
    }
    Ok(Arc::new(Text::new(bytes)))
}
