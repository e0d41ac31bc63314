//! The definitions that a change concerns, gathered from all its files, and how far each is traced.

use std::collections::{HashMap, HashSet};

use super::callbacks::mark_broken_values;
use super::definitions;
use super::edited::{EditedFile, owner_in};
use super::members::{
    AddedDefinition, ImportUsers, LostImport, NarrowedDefinition, RemovedDefinition,
};
use super::redeclared::{self, Redeclared};
use crate::base::parallel;
use crate::patch::Change;
use crate::read::definitions::last_word;
use crate::read::references::{Subject, SubjectKind};
use crate::source::Workspace;
use crate::source::role::Role;

/// Of more removed definitions, or more changed signatures, the uses are not looked for. The reply says so.
pub(super) const MAX_TRACED: usize = 100;
/// The tests of so many edited definitions are looked for.
pub(super) const MAX_TESTED: usize = 20;
/// About so many files are parsed for the uses of all definitions together, and so many for their tests. Where more
/// have a name, those nearest to its definition are taken.
const FILES_FOR_USES: usize = 1500;
const FILES_FOR_TESTS: usize = 16;
/// The names that are in more files than their share get only about so many together.
const FILES_FOR_COMMON_NAMES: usize = 400;
/// Among so few definitions, a common name may take all the files that the others leave. With more, it gets ever fewer of
/// them, since the uses in a file are judged for each definition.
const FEW_SUBJECTS: usize = 12;
/// Each definition gets at least so many of them.
const LEAST_FILES: usize = 8;

/// Each definition with its file. Those in source come before those in tests.
#[derive(Default)]
pub(super) struct Concerned<'a> {
    pub removed: Vec<(&'a EditedFile, RemovedDefinition)>,
    /// The imports that are gone, re-exports first, and then the files. Each has its subject.
    pub unlinked: Vec<Subject>,
    pub narrowed: Vec<(&'a EditedFile, NarrowedDefinition)>,
    pub redeclared: Vec<(&'a EditedFile, Redeclared)>,
    pub edited: Vec<Subject>,
    /// By their own names.
    pub added: HashMap<String, Vec<(&'a EditedFile, AddedDefinition)>>,
}

impl<'a> Concerned<'a> {
    pub fn in_files(workspace: &Workspace, all_files: &'a [EditedFile]) -> Self {
        let mut files: Vec<(Role, &EditedFile)> = all_files
            .iter()
            .map(|file| (Role::of(&file.paths.after, [None; 2]), file))
            .collect();
        files.sort_by_key(|(role, _)| *role);
        let all = parallel::map(&files, |(_, file)| definitions::changes(workspace, file));
        let mut concerned = Self::default();
        let mut lost_imports = Vec::new();
        let mut lost_files = Vec::new();
        for ((role, file), changes) in files.into_iter().zip(all) {
            concerned
                .removed
                .extend(changes.removed.into_iter().map(|each| (file, each)));
            concerned
                .narrowed
                .extend(changes.narrowed.into_iter().map(|each| (file, each)));
            concerned
                .redeclared
                .extend(changes.redeclared.into_iter().map(|each| (file, each)));
            if file.is_gone() {
                lost_files.push(file);
            }
            if !file.is_gone() || file.texts.after.is_empty() {
                lost_imports.extend(changes.lost_imports.into_iter().map(|each| (file, each)));
            }
            concerned.note_added(file, changes.added);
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
        // What a deleted file only used is of no concern.
        lost_imports.retain(|(file, import)| !file.is_gone() || import.users == ImportUsers::Any);
        lost_imports.sort_by_key(|(_, import)| import.users);
        for (file, import) in lost_imports.into_iter().take(MAX_TRACED) {
            concerned.unlinked.push(import_subject(file, import));
        }
        concerned
            .unlinked
            .extend(lost_files.into_iter().take(MAX_TRACED).map(file_subject));
        concerned
    }

    fn note_added(&mut self, file: &'a EditedFile, all: Vec<AddedDefinition>) {
        for added in all {
            let namesakes = self.added.entry(added.definition.name.clone()).or_default();
            namesakes.push((file, added));
        }
    }

    /// `files` are all those of the change.
    pub fn mark_broken_values(&mut self, files: &[EditedFile]) {
        let traced = self.redeclared.len().min(MAX_TRACED);
        mark_broken_values(&mut self.redeclared[..traced], files);
    }

    /// Compares each definition that was moved or renamed with what it became, and a type's members with that one's.
    /// That may be in one of the `untracked` files, as may a whole file after a plain `mv`.
    pub fn compare_with_successors(&mut self, workspace: &Workspace, untracked: &'a [EditedFile]) {
        for file in untracked {
            self.note_added(file, definitions::changes(workspace, file).added);
        }
        self.follow_moved_files(untracked);
        let mut lost_members = Vec::new();
        let mut redeclared = Vec::new();
        let mut compare =
            |old: (&EditedFile, &RemovedDefinition),
             (to, new): (&'a EditedFile, &AddedDefinition)| {
                let found = redeclared::on_the_way(workspace, old, (to, new));
                redeclared.extend(found.into_iter().flatten().map(|each| (to, each)));
            };
        for (from, old) in self.removed.iter_mut().take(MAX_TRACED) {
            let new_name = old.renamed_to.as_ref().unwrap_or(&old.name);
            let mut namesakes = Vec::from_iter(self.added.get(new_name).into_iter().flatten());
            if old.renamed_to.is_some() {
                namesakes.retain(|(to, new)| {
                    std::ptr::eq(*to, *from)
                        && owner_in(&new.symbol, new_name) == owner_in(&old.symbol, &old.name)
                });
            }
            let [(to, new)] = namesakes[..] else {
                continue;
            };
            compare((from, old), (to, new));
            for member in std::mem::take(&mut old.members) {
                let mut alike = Vec::from_iter(self.added.get(&member.name).into_iter().flatten());
                alike.retain(|(_, each)| {
                    last_word(owner_in(&each.symbol, &member.name)) == new.definition.name
                });
                match alike[..] {
                    [] => lost_members.push((*from, member)),
                    [(to, new)] => compare((from, &member), (to, new)),
                    // Overloads cannot be paired by their name.
                    _ => {}
                }
            }
        }
        self.removed.append(&mut lost_members);
        // The two versions of a moved file have been compared already.
        for (file, function) in redeclared {
            let is_same = |(other_file, other): &(&EditedFile, Redeclared)| {
                std::ptr::eq(*other_file, file)
                    && other.line == function.line
                    && other.symbol == function.symbol
            };
            if !self.redeclared.iter().any(is_same) {
                self.redeclared.push((file, function));
            }
        }
    }

    /// Takes a deleted file to have moved to the only untracked one that has most of its lines, and one of its definitions.
    /// Lines alone prove nothing, since those of a licence may be the most.
    fn follow_moved_files(&mut self, untracked: &[EditedFile]) {
        for subject in &mut self.unlinked {
            let (
                SubjectKind::File {
                    moved_to: to @ None,
                },
                Some(text),
            ) = (&mut subject.kind, &subject.removed_from)
            else {
                continue;
            };
            let mut heirs = HashSet::new();
            for (from, old) in &self.removed {
                if from.paths.before == subject.path {
                    let namesakes = self.added.get(&old.name).into_iter().flatten();
                    heirs.extend(namesakes.map(|(file, _)| &file.paths.after));
                }
            }
            let alike = untracked
                .iter()
                .filter(|new| heirs.contains(&new.paths.after) && new.has_most_lines_of(text));
            if let [only] = Vec::from_iter(alike)[..] {
                *to = Some(only.paths.after.clone());
            }
        }
    }

    /// What to trace: the first of the removed definitions, of the narrowed, of the redeclared, of the unlinked,
    /// and of the edited.
    pub fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (file, definition) in self.removed.iter().take(MAX_TRACED) {
            subjects.push(Subject {
                line: (!definition.is_overloaded).then_some(definition.line),
                removed_from: Some(file.texts.before.clone()),
                renamed_to: definition.renamed_to.clone(),
                ..Subject::new(file.paths.before.clone(), definition.symbol.clone())
            });
        }
        for (file, definition) in self.narrowed.iter().take(MAX_TRACED) {
            let mut subject = Subject::new(file.paths.after.clone(), definition.symbol.clone());
            subject.line = Some(definition.line);
            if definition.is_only_passed_on {
                subject.kind = SubjectKind::ReExport;
            }
            subjects.push(subject);
        }
        for (file, function) in self.redeclared.iter().take(MAX_TRACED) {
            subjects.push(function.subject(file));
        }
        share_files(&mut subjects, FILES_FOR_USES);
        subjects.extend(self.unlinked.iter().cloned());
        let mut edited = Vec::from_iter(self.edited.iter().take(MAX_TESTED).cloned());
        share_files(&mut edited, FILES_FOR_TESTS);
        subjects.append(&mut edited);
        subjects
    }

    /// How many of the definitions whose uses matter are not among the subjects.
    pub fn untraced(&self) -> usize {
        let counts = [
            self.removed.len(),
            self.narrowed.len(),
            self.redeclared.len(),
        ];
        counts
            .iter()
            .map(|count| count.saturating_sub(MAX_TRACED))
            .sum()
    }
}

fn import_subject(file: &EditedFile, import: LostImport) -> Subject {
    let mut subject = Subject {
        kind: SubjectKind::Import,
        removed_from: Some(file.texts.before.clone()),
        ..Subject::new(file.paths.before.clone(), import.name)
    };
    match import.users {
        ImportUsers::Any => {}
        ImportUsers::Few => subject.max_files = LEAST_FILES,
        ImportUsers::OwnFile => subject.max_files = 1,
    }
    subject
}

fn file_subject(file: &EditedFile) -> Subject {
    let Change { before, after } = &file.paths;
    Subject {
        kind: SubjectKind::File {
            moved_to: (before != after).then(|| after.clone()),
        },
        removed_from: Some(file.texts.before.clone()),
        ..Subject::new(before.clone(), before.to_string())
    }
}

fn share_files(subjects: &mut [Subject], files: usize) {
    let each = LEAST_FILES.max(files / subjects.len().max(1));
    let if_cut = LEAST_FILES.max(FILES_FOR_COMMON_NAMES / subjects.len().max(1));
    let together = files * FEW_SUBJECTS / subjects.len().max(FEW_SUBJECTS);
    for subject in subjects {
        subject.max_files = each;
        subject.max_files_if_cut = if_cut;
        if subject.wants_uses {
            subject.max_files_together = together;
        }
    }
}
