//! Finds what a change leaves to do. All the definitions that it concerns are traced in one search of the root.

use std::collections::{HashMap, HashSet};

use super::callers::{self, Unfollowed, UsingFile};
use super::definitions::{self, Redeclared, RemovedDefinition};
use super::edited::{EditReader, EditedFile};
use super::members;
use super::report::{
    AffectedPlace, AffectedPlaces, ChangedSignature, Confidence, LeftToDo, UsedDefinition,
};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::git::Comparison;
use crate::outline::{CallReader, Definition, Language};
use crate::read::references::{Certainty, Subject, Trace, Usage, trace};
use crate::review::scan::Summary;
use crate::review::sides::DiffSides;
use crate::review::words::whole_words;
use crate::source::role::Role;
use crate::source::{Content, Scope, Workspace};

/// Of more removed definitions, or more changed signatures, the uses are not looked for. The reply says so.
const MAX_TRACED: usize = 100;
/// The tests of so many edited definitions are looked for.
const MAX_TESTED: usize = 20;
/// About so many files are parsed for the uses of all definitions together, and so many for their tests. Where more
/// have a name, those nearest to its definition are taken.
const FILES_FOR_USES: usize = 1500;
const FILES_FOR_TESTS: usize = 40;
/// Each definition gets at least so many of them.
const LEAST_FILES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tracing {
    /// Only the changed signatures are listed, and no other file is read.
    Nothing,
    Uses,
}

/// The definitions that a change concerns, each with its file. Those in source come before those in tests.
#[derive(Default)]
struct Concerned<'a> {
    removed: Vec<(&'a EditedFile, RemovedDefinition)>,
    redeclared: Vec<(&'a EditedFile, Redeclared)>,
    edited: Vec<Subject>,
    /// By their own names.
    added: HashMap<String, Vec<(&'a EditedFile, Definition)>>,
}

impl<'a> Concerned<'a> {
    fn in_files(workspace: &Workspace, files: &'a [EditedFile]) -> Self {
        let mut files: Vec<(Role, &EditedFile)> = files
            .iter()
            .map(|file| (Role::of(&file.paths.after, [None; 2]), file))
            .collect();
        files.sort_by_key(|(role, _)| *role);
        let all = parallel::map(&files, |(_, file)| {
            let outlines = file.outlines(workspace)?;
            let mut changes =
                definitions::changes(file, outlines.as_ref().map(|outline| &**outline));
            changes
                .removed
                .extend(members::removed(file, &outlines.before));
            Some(changes)
        });
        let mut concerned = Self::default();
        for ((role, file), changes) in files.into_iter().zip(all) {
            let changes = changes.unwrap_or_default();
            concerned
                .removed
                .extend(changes.removed.into_iter().map(|each| (file, each)));
            concerned
                .redeclared
                .extend(changes.redeclared.into_iter().map(|each| (file, each)));
            for definition in changes.added {
                concerned
                    .added
                    .entry(definition.name.clone())
                    .or_default()
                    .push((file, definition));
            }
            if role != Role::Source {
                continue;
            }
            for (symbol, line) in changes.edited {
                concerned.edited.push(Subject {
                    line: Some(line),
                    wants_tests: true,
                    wants_uses: false,
                    ..Subject::new(file.paths.after.clone(), symbol)
                });
            }
        }
        for (from, old) in concerned.removed.iter().take(MAX_TRACED) {
            if let Some([(to, new)]) = concerned.added.get(&old.name).map(Vec::as_slice)
                && let Some(function) = definitions::redeclared_on_the_way(old, from, new, to)
            {
                concerned.redeclared.push((*to, function));
            }
        }
        concerned
    }

    /// What to trace: the removed definitions, then the redeclared, then the edited.
    fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (file, definition) in &self.removed {
            subjects.push(Subject {
                line: Some(definition.line),
                removed_from: Some(file.texts.before.clone()),
                ..Subject::new(file.paths.before.clone(), definition.symbol.clone())
            });
        }
        for (file, function) in &self.redeclared {
            subjects.push(Subject {
                line: Some(function.line),
                ..Subject::new(file.paths.after.clone(), function.symbol.clone())
            });
        }
        let mut edited = self.edited.clone();
        for (group, files) in [
            (&mut subjects, FILES_FOR_USES),
            (&mut edited, FILES_FOR_TESTS),
        ] {
            let each = LEAST_FILES.max(files / group.len().max(1));
            for subject in group {
                subject.max_files = each;
            }
        }
        subjects.append(&mut edited);
        subjects
    }
}

impl LeftToDo {
    /// For the files of a diff, which was read with `paths` and gave `summary`. Their uses may be anywhere in the root.
    pub fn find(
        workspace: &Workspace,
        sides: &DiffSides,
        paths: &[RelPath],
        summary: &Summary,
        tracing: Tracing,
    ) -> Result<Self> {
        let mut wanted: HashSet<&RelPath> = summary.files.iter().map(|file| &file.path).collect();
        for binary_or_denied in &summary.without_lines {
            wanted.remove(binary_or_denied);
        }
        wanted.retain(|path| Role::is_code(path));
        if wanted.is_empty() {
            return Ok(Self::default());
        }
        let from_work_tree = sides.new_commit().is_none();
        let mut reader = EditReader::new(workspace, &sides.repo, from_work_tree);
        let found = reader
            .read(&sides.comparison, paths, &wanted)
            .and_then(|()| Self::of_files(workspace, sides, &reader, tracing));
        // The diff itself was read, so it is shown even if some other file cannot be, as in a partial clone.
        workspace.control.check()?;
        Ok(found.unwrap_or_else(|error| {
            log::debug!("uses are not traced: {}", error.text());
            Self {
                untraced_files: wanted.len(),
                ..Self::default()
            }
        }))
    }

    fn of_files(
        workspace: &Workspace,
        sides: &DiffSides,
        edited: &EditReader,
        tracing: Tracing,
    ) -> Result<Self> {
        let revision = sides.new_commit();
        let mut concerned = Concerned::in_files(workspace, &edited.files);
        let mut to_do = Self::default();
        for (file, function) in &concerned.redeclared {
            to_do
                .signatures
                .push(ChangedSignature::untraced(&file.paths.after, function));
        }
        if tracing == Tracing::Nothing {
            return Ok(to_do);
        }
        to_do.untraced_files = edited.passed_over;
        to_do.untraced = concerned.removed.len().saturating_sub(MAX_TRACED)
            + concerned.redeclared.len().saturating_sub(MAX_TRACED);
        let removed_names = concerned
            .removed
            .iter()
            .map(|(_, each)| each.name.clone())
            .collect();
        concerned.removed.truncate(MAX_TRACED);
        concerned.redeclared.truncate(MAX_TRACED);
        to_do.untraced_for_tests = concerned.edited.len().saturating_sub(MAX_TESTED);
        concerned.edited.truncate(MAX_TESTED);

        let subjects = concerned.subjects();
        let first_edited = subjects.len() - concerned.edited.len();
        if subjects.is_empty() {
            return Ok(to_do);
        }
        let traces = trace(workspace, revision, &subjects)?;
        let (of_changed, of_edited) = traces.split_at(first_edited);
        let (of_removed, of_redeclared) = of_changed.split_at(concerned.removed.len());
        to_do.untraced += of_changed
            .iter()
            .flatten()
            .filter(|trace| trace.is_partial)
            .count();

        for ((file, definition), trace) in concerned.removed.iter().zip(of_removed) {
            let is_moved = concerned.added.contains_key(&definition.name);
            to_do.still_used.extend(still_used(
                file,
                definition,
                uses_of(trace),
                is_moved,
                &edited.files,
            ));
        }
        let judge = SignatureJudge {
            workspace,
            sides,
            removed_names: &removed_names,
        };
        judge.fill_in(&mut to_do.signatures, &concerned.redeclared, of_redeclared)?;
        to_do.drop_repeated_places();
        for (subject, trace) in subjects[first_edited..].iter().zip(of_edited) {
            to_do.tests.extend(
                trace
                    .as_ref()
                    .and_then(|trace| tests(subject, &trace.tests)),
            );
        }
        Ok(to_do)
    }
}

impl ChangedSignature {
    fn untraced(path: &RelPath, function: &Redeclared) -> Self {
        Self {
            path: path.clone(),
            symbol: function.symbol.clone(),
            old: function.signatures.before.clone(),
            new: function.signatures.after.clone(),
            callers: None,
            more_callers: 0,
            implementations: AffectedPlaces::default(),
            more_implementations: 0,
        }
    }
}

fn uses_of(trace: &Option<Trace>) -> &[Usage] {
    trace.as_ref().map_or(&[], |trace| &trace.uses)
}

/// `is_moved` says that the change defines the same name elsewhere. A use that is only possible then most likely means
/// that one.
fn still_used(
    file: &EditedFile,
    definition: &RemovedDefinition,
    uses: &[Usage],
    is_moved: bool,
    edited: &[EditedFile],
) -> Option<UsedDefinition> {
    let mut places = Vec::new();
    for usage in uses {
        // A member may outlive the one that it implemented, or that implemented it. It cannot keep its name alone.
        if usage.relation.is_some() && definition.renamed_to.is_none() {
            continue;
        }
        let mut place = AffectedPlace::of(usage);
        if usage.certainty == Certainty::Possible {
            if is_moved {
                continue;
            }
            if has_lost_its_import(definition, usage, edited) {
                place.certainty = Confidence::Likely;
            }
        }
        places.push(place);
    }
    if places.is_empty() {
        return None;
    }
    Some(UsedDefinition {
        symbol: definition.symbol.clone(),
        path: file.paths.before.clone(),
        renamed_to: definition.renamed_to.clone(),
        places: AffectedPlaces::new(places),
        more_places: 0,
    })
}

/// Whether a use of a top-level definition is in a file from whose other lines the change took the name. That is how
/// a forgotten call looks once its import has been updated, when nothing leads from it to the definition any more.
fn has_lost_its_import(
    definition: &RemovedDefinition,
    usage: &Usage,
    edited: &[EditedFile],
) -> bool {
    let name = &definition.name;
    let is_bare =
        whole_words(&usage.text, name).any(|start| !usage.text[..start].ends_with(['.', ':', '>']));
    let has_fewer = |file: &EditedFile| {
        let counts = file
            .texts
            .as_ref()
            .map(|text| whole_words(text, name).count());
        counts.after < counts.before
    };
    definition.symbol == *name
        && is_bare
        && edited
            .iter()
            .any(|file| file.paths.after == usage.path && has_fewer(file))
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
        places: AffectedPlaces::new(uses.iter().map(place).collect()),
        more_places: 0,
    })
}

/// Reads the files that use the functions whose signatures changed.
struct SignatureJudge<'a> {
    workspace: &'a Workspace,
    sides: &'a DiffSides,
    removed_names: &'a HashSet<String>,
}

impl SignatureJudge<'_> {
    /// Gives each of `signatures` its callers and implementations. `functions` and `traces` are in the same order.
    fn fill_in(
        &self,
        signatures: &mut [ChangedSignature],
        functions: &[(&EditedFile, Redeclared)],
        traces: &[Option<Trace>],
    ) -> Result<()> {
        let by_file = Vec::from_iter(callers::by_file(traces.iter().map(uses_of)));
        let paths: Vec<RelPath> = by_file.iter().map(|(path, _)| (*path).clone()).collect();
        let edits = self.edits_of(&paths)?;
        let scope = Scope::new(self.workspace, self.sides.new_commit(), &[])?;
        let judged = parallel::map(&by_file, |(path, uses)| {
            let content = match scope.content(path) {
                Ok(Content::Text(text)) => Some(text),
                _ => None,
            };
            let text = content
                .as_ref()
                .and_then(|text| text.as_str())
                .unwrap_or_default();
            let language = Language::detect(path.as_bytes(), text.as_bytes());
            let edit = edits.iter().find(|edit| edit.paths.after == **path);
            let outlines = edit.and_then(|edit| edit.outlines(self.workspace));
            let file = UsingFile {
                text,
                language,
                reader: language.and_then(|language| CallReader::new(language, text)),
                outline: outlines.as_ref().map(|outlines| &*outlines.after),
                edit,
                removed_names: self.removed_names,
            };
            let judge = |&(index, usage): &(usize, &Usage)| {
                Some((index, file.judge(&functions[index].1, usage)?))
            };
            uses.iter().filter_map(judge).collect::<Vec<_>>()
        });
        self.workspace.control.check()?;

        let mut calls = vec![Vec::new(); traces.len()];
        let mut implementations = calls.clone();
        for (index, unfollowed) in judged.into_iter().flatten() {
            match unfollowed {
                Unfollowed::Call(place) => calls[index].push(place),
                Unfollowed::Implementation(place) => implementations[index].push(place),
            }
        }
        for (index, (calls, implementations)) in calls.into_iter().zip(implementations).enumerate()
        {
            if traces[index].is_some() {
                signatures[index].callers = Some(AffectedPlaces::new(calls));
                signatures[index].implementations = AffectedPlaces::new(implementations);
            }
        }
        Ok(())
    }

    /// What the change did to these files, whether or not the call's `paths` have them. Uses are those of the work tree,
    /// so for a staged change an edit that is not staged yet counts too.
    fn edits_of(&self, paths: &[RelPath]) -> Result<Vec<EditedFile>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let DiffSides {
            repo, comparison, ..
        } = self.sides;
        let wanted = paths.iter().collect();
        let mut reader = EditReader::new(self.workspace, repo, self.sides.new_commit().is_none());
        reader.read(comparison, paths, &wanted)?;
        if matches!(comparison, Comparison::Staged { .. }) {
            reader.read(&Comparison::Unstaged, paths, &wanted)?;
        }
        Ok(reader.files)
    }
}
