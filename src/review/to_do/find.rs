//! Finds what a change leaves to do. All the definitions that it concerns are traced in one search of the root.

use std::collections::{HashMap, HashSet};

use super::concerned::{Concerned, MAX_TESTED, MAX_TRACED};
use super::edited::{self, EditedFile};
use super::report::{AffectedPlace, AffectedPlaces, LeftToDo, UsedDefinition};
use super::signatures::{self, SignatureJudge, TracedSignature};
use super::still_used;
use crate::base::error::Result;
use crate::base::message::{Message, call_with, message};
use crate::base::path::RelPath;
use crate::git::Comparison;
use crate::outline::names::WantedWords;
use crate::read::references::{Subject, Trace, Usage, trace};
use crate::review::scan::Summary;
use crate::review::sides::DiffSides;
use crate::source::{ChangedFileReader, Workspace};

/// Longer paths are not repeated in the call that lists every place.
const MAX_REPEATED_BYTES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tracing {
    /// Only the changed signatures are listed, and no other file is read.
    Nothing,
    Uses,
}

/// A diff that was read with `paths` and gave `summary`. The uses of what it changes may be anywhere in the root.
pub(crate) struct ToDoRequest<'a> {
    pub workspace: &'a Workspace,
    pub sides: &'a DiffSides,
    pub paths: &'a [RelPath],
    pub summary: &'a Summary,
    pub tracing: Tracing,
}

impl ToDoRequest<'_> {
    /// `reader` is one of this diff, if the caller has one running.
    pub fn find(&self, reader: Option<ChangedFileReader>) -> Result<LeftToDo> {
        if self.summary.code.count == 0 {
            return Ok(LeftToDo::default());
        }
        let found = self.read_and_trace(reader);
        self.workspace.control.check()?;
        // The diff itself was read, so it is shown even if some other file cannot be, as in a partial clone.
        Ok(found.unwrap_or_else(|error| {
            log::debug!("uses are not traced: {}", error.text());
            LeftToDo {
                untraced_files: self.summary.code.count,
                ..LeftToDo::default()
            }
        }))
    }

    fn read_and_trace(&self, reader: Option<ChangedFileReader>) -> Result<LeftToDo> {
        let DiffSides {
            repo, comparison, ..
        } = self.sides;
        // Uses are those of the work tree, so for a staged change an edit that is not staged yet counts too.
        let from_work_tree = self.sides.new_commit().is_none();
        let mut reader = match reader {
            Some(running) => running.renewed(from_work_tree),
            None => ChangedFileReader::new(self.workspace, repo, comparison, from_work_tree)?,
        };
        let mut headers = self.summary.code.headers.clone();
        // A patch names no blob for a file that was only renamed, or only got another mode.
        headers.retain(|header| header.blobs() != [None, None] || header.renamed_from().is_some());
        let unchanged = self.summary.code.headers.len() - headers.len();
        if headers.iter().any(|header| header.blobs() == [None, None]) {
            let wanted = headers.iter().map(|header| &header.path).collect();
            headers = edited::headers_of(repo, comparison, self.paths, &wanted)?;
        }
        let files = edited::read_all(self.workspace, &mut reader, &headers)?;
        let passed_over = (self.summary.code.count - unchanged).saturating_sub(files.len());
        let mut concerned = Concerned::in_files(self.workspace, &files);
        let mut untracked = Vec::new();
        if from_work_tree && self.tracing == Tracing::Uses && !concerned.removed.is_empty() {
            let names = concerned.removed.iter().map(|(_, each)| each.name.clone());
            untracked = edited::untracked_with(self.workspace, repo, &WantedWords::of(names))?;
            untracked.retain(|new| files.iter().all(|file| file.paths.after != new.paths.after));
        }
        concerned.compare_with_successors(self.workspace, &untracked);
        concerned.mark_broken_values(&files);

        let mut to_do = LeftToDo {
            listing_call: self.listing_call(),
            ..LeftToDo::default()
        };
        let mut subjects = Vec::new();
        if self.tracing == Tracing::Uses {
            to_do.untraced_files = passed_over;
            to_do.untraced = concerned.untraced();
            to_do.untraced_for_tests = concerned.edited.len().saturating_sub(MAX_TESTED);
            subjects = concerned.subjects();
        }
        let traces = trace(self.workspace, self.sides.new_commit(), &subjects)?;
        for (subject, trace) in subjects.iter().zip(&traces) {
            match trace {
                Some(trace) if subject.wants_tests => {
                    to_do.tests.extend(tests(subject, &trace.tests))
                }
                Some(trace) if trace.is_partial => to_do.untraced += 1,
                _ => {}
            }
        }

        // The traces are in the order of the subjects.
        let mut traces = traces.iter();
        let mut next_uses = || traces.next().and_then(uses_of);
        for (file, definition) in concerned.removed.iter().take(MAX_TRACED) {
            let is_moved =
                definition.renamed_to.is_none() && concerned.added.contains_key(&definition.name);
            let uses = next_uses().unwrap_or_default();
            to_do.still_used.extend(still_used::of_removed(
                file, definition, uses, is_moved, &files,
            ));
        }
        for (file, definition) in concerned.narrowed.iter().take(MAX_TRACED) {
            let uses = next_uses().unwrap_or_default();
            to_do
                .still_used
                .extend(still_used::of_narrowed(file, definition, uses));
        }
        let mut traced = Vec::new();
        for (index, (file, function)) in concerned.redeclared.iter().enumerate() {
            traced.push(TracedSignature {
                path: &file.paths.after,
                function,
                uses: if index < MAX_TRACED {
                    next_uses()
                } else {
                    None
                },
            });
        }

        let mut unlinked = Vec::new();
        for subject in &concerned.unlinked {
            unlinked.push((subject, next_uses().unwrap_or_default()));
        }
        still_used::add_unlinked(&mut to_do.still_used, &unlinked);

        let mut using_paths =
            Vec::from_iter(signatures::uses_by_file(&traced).into_keys().cloned());
        let mut edits: HashMap<&RelPath, &EditedFile> =
            files.iter().map(|file| (&file.paths.after, file)).collect();
        using_paths.retain(|path| !edits.contains_key(path));
        let further_edits = self.further_edits(&mut reader, &using_paths, passed_over)?;
        for file in &further_edits {
            edits.entry(&file.paths.after).or_insert(file);
        }
        let removed = concerned.removed.iter();
        let judge = SignatureJudge {
            workspace: self.workspace,
            revision: self.sides.new_commit(),
            edits,
            removed_names: &removed.map(|(_, each)| each.name.clone()).collect(),
        };
        to_do.signatures = judge.judge(&traced)?;
        to_do.untraced += traced
            .iter()
            .filter(|each| each.uses.is_some() && each.function.has_implicit_callers())
            .count();
        to_do.drop_repeated_places();
        Ok(to_do)
    }

    fn listing_call(&self) -> Message {
        let mut arguments = self.sides.arguments.clone();
        arguments.insert("left_to_do".to_owned(), true.into());
        let paths = Vec::from_iter(self.paths.iter().map(RelPath::to_argument));
        // Without them it lists more, and never less.
        if !paths.is_empty() && paths.concat().len() <= MAX_REPEATED_BYTES {
            arguments.insert("paths".to_owned(), paths.into());
        }
        message!("{}", call_with("git_diff", arguments))
    }

    /// What the change did to these files, which were not read with the diff. They may lie outside the call's `paths`, or
    /// their edits may not be staged yet.
    fn further_edits(
        &self,
        reader: &mut ChangedFileReader,
        paths: &[RelPath],
        passed_over: usize,
    ) -> Result<Vec<EditedFile>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let DiffSides {
            repo, comparison, ..
        } = self.sides;
        let wanted: HashSet<&RelPath> = paths.iter().collect();
        let mut headers = Vec::new();
        if !self.paths.is_empty() || repo.diff_filter.has_globs() || passed_over > 0 {
            headers = edited::headers_of(repo, comparison, paths, &wanted)?;
        }
        if matches!(comparison, Comparison::Staged { .. }) {
            headers.extend(edited::headers_of(
                repo,
                &Comparison::Unstaged,
                paths,
                &wanted,
            )?);
        }
        edited::read_all(self.workspace, reader, &headers)
    }
}

fn uses_of(trace: &Option<Trace>) -> Option<&[Usage]> {
    Some(&trace.as_ref()?.uses)
}

fn tests(subject: &Subject, uses: &[Usage]) -> Option<UsedDefinition> {
    if uses.is_empty() {
        return None;
    }
    let place = |usage: &Usage| AffectedPlace {
        symbol: usage.symbol.clone(),
        ..AffectedPlace::of(usage)
    };
    Some(UsedDefinition {
        symbol: subject.symbol.clone(),
        path: subject.path.clone(),
        renamed_to: None,
        narrowed: false,
        places: AffectedPlaces::new(uses.iter().map(place).collect()),
        more_places: 0,
    })
}
