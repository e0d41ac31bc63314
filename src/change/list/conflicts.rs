//! The conflicts of a merge, file by file, each with its kind, its texts and its IDs.
//!
//! The same code reads a merge that git left in the work tree and one that was made in memory; [`MergedFiles`] is the
//! difference. It starts the same few processes for any number of files.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use bstr::ByteSlice;

use super::conflict_groups::{ConflictGroup, ConflictKind, ConflictShape, Renames, group};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Objects, Repo, TreeReader, Unmerged};
use crate::patch::{
    Change, Id, MarkedText, Merge, MergeSide, Mode, Oid, Text, Touching, TreeEntry, merge_texts,
};

/// A larger file is one conflict, with no lines to choose among.
const MAX_TEXT_BYTES: u64 = 64 << 20;
/// How much of a file git looks at to call it binary.
const BINARY_PROBE: usize = 8000;
/// How the text begins that git stores in place of a file in Git LFS.
pub(crate) const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

/// One unmerged file, under all of its names.
#[derive(Clone)]
pub(crate) struct ConflictedFile {
    /// Names all of its conflicts at once.
    pub id: Id,
    pub path: RelPath,
    pub kind: ConflictKind,
    /// What the two sides did, where lines do not show it.
    pub note: Option<String>,
    pub shape: ConflictShape,
    /// The first is at `path`.
    pub members: Vec<Unmerged>,
    /// The names that its content had in the base, where a side renamed it.
    pub former_names: Vec<RelPath>,
    /// The merged file, where it is text that git merges by lines.
    pub text: Option<MarkedText>,
    /// One for each conflict in `text`.
    pub region_ids: Vec<Id>,
    /// Of a file that one side deleted: its text in the base, and on the other side.
    pub survivor: Option<Change<Arc<Text>>>,
    /// Where renames collide, git merges the content first and stores that, markers and all, as a side's entry. This
    /// has such a side's content with the markers settled in its favour.
    pub unmarked: Merge<Option<Vec<u8>>>,
    /// Whether its bytes on disk differ from git's in more than their line endings. Then `text` is in git's form.
    pub is_converted: bool,
    /// Whether it has been edited until no conflict is left.
    pub is_ready: bool,
    /// Whether the merge was made in memory, so that the work tree knows nothing of it.
    pub is_in_memory: bool,
    /// In a merge in memory: the change that it is in, and those of its conflicts that have a resolution.
    pub commit: Option<String>,
    pub settled: Vec<Id>,
}

impl ConflictedFile {
    /// What each version has at `path`.
    pub fn stages(&self) -> &Merge<Option<TreeEntry>> {
        &self.members[0].stages
    }

    /// The path that a listing gives it: its own, and not one that git moved it aside to.
    pub fn shown_path(&self) -> &RelPath {
        match &self.shape {
            ConflictShape::Displaced { origin } => origin,
            _ => &self.path,
        }
    }

    /// Every name that its content has or had.
    pub fn names(&self) -> impl Iterator<Item = &RelPath> {
        let members = self.members.iter().map(|member| &member.path);
        members.chain([self.shown_path()]).chain(&self.former_names)
    }

    /// Of a file that only one side has, that side.
    pub fn keeper(&self) -> MergeSide {
        if self.stages().current.is_some() {
            MergeSide::Current
        } else {
            MergeSide::Incoming
        }
    }

    /// Whether one side put it in a folder that the other renamed. Git has moved it along, and only asks about that.
    pub fn is_new_in_renamed_folder(&self) -> bool {
        let stages = self.stages();
        matches!(self.shape, ConflictShape::OnePath)
            && stages.base.is_none()
            && stages.current.is_some() != stages.incoming.is_some()
    }

    /// The mode of `side`, or else that of the side which changed it.
    pub fn mode_for(&self, side: Option<MergeSide>) -> Mode {
        let modes = self.stages().as_ref().map(|entry| {
            entry
                .as_ref()
                .map(|entry| entry.mode)
                .filter(|mode| mode.is_regular())
        });
        let merged = if modes.current == modes.base {
            modes.incoming.or(modes.current)
        } else {
            modes.current.or(modes.incoming)
        };
        side.and_then(|side| modes[side])
            .or(merged)
            .unwrap_or(Mode::File)
    }

    /// The IDs that a listing gives it.
    pub fn ids(&self) -> &[Id] {
        match self.region_ids.as_slice() {
            [] if self.is_ready => &[],
            [] => std::slice::from_ref(&self.id),
            ids => ids,
        }
    }

    /// Makes it one conflict that is not about its lines, which have `merged`. Either side then gives those.
    fn mark_as_only_moved(&mut self, merged: &[u8]) {
        self.kind = ConflictKind::Rename;
        self.note = Some(
            "its lines merged, and git asks about its place; either side keeps it here".to_owned(),
        );
        for side in MergeSide::CHANGED {
            self.unmarked[side] = Some(merged.to_vec());
        }
    }

    /// Makes it one conflict, which is settled by taking a side's whole file.
    fn mark_as_whole_file(&mut self, why: &str) {
        self.kind = ConflictKind::Binary;
        self.note = Some(why.to_owned());
    }
}

/// Where the files of a merge are read from.
pub(super) trait MergedFiles {
    fn is_in_memory(&self) -> bool;

    /// A file as it was merged, with any markers, in the form that git stores; none if nothing is there.
    fn read(&mut self, objects: &mut Objects, path: &RelPath) -> Result<Option<Vec<u8>>>;

    fn has_folder(&mut self, path: &RelPath) -> Result<bool>;

    /// For a file without markers: why it does not count as settled by someone's edit, if it does not.
    fn why_unsettled(&mut self, path: &RelPath, text: &MarkedText) -> Result<Option<&'static str>>;
}

pub(super) const NOT_BY_LINES: &str = "git did not merge it by lines";

impl MergedFiles for TreeReader {
    fn is_in_memory(&self) -> bool {
        true
    }

    fn read(&mut self, objects: &mut Objects, path: &RelPath) -> Result<Option<Vec<u8>>> {
        self.entry(path)?
            .map(|entry| objects.read(&entry.oid))
            .transpose()
    }

    fn has_folder(&mut self, path: &RelPath) -> Result<bool> {
        Ok(self
            .entry(path)?
            .is_some_and(|entry| entry.mode == Mode::Tree))
    }

    fn why_unsettled(&mut self, _: &RelPath, _: &MarkedText) -> Result<Option<&'static str>> {
        Ok(Some(NOT_BY_LINES))
    }
}

/// What tells one merge from another.
pub(crate) struct MergeFacts<'a> {
    pub repo: &'a Repo,
    /// Part of every ID.
    pub scope: &'a [u8],
    /// The trees that were merged, where they are known.
    pub trees: Option<&'a Merge<Oid>>,
}

/// The conflicts of a merge in memory, whose result, markers and all, is the tree `merged`.
pub(crate) fn of_tree(
    facts: &MergeFacts,
    merged: &Oid,
    unmerged: Vec<Unmerged>,
) -> Result<Vec<ConflictedFile>> {
    read(
        facts,
        &mut facts.repo.objects()?,
        &mut facts.repo.bare_tree(merged)?,
        unmerged,
    )
}

pub(super) fn read(
    facts: &MergeFacts,
    objects: &mut Objects,
    merged: &mut dyn MergedFiles,
    unmerged: Vec<Unmerged>,
) -> Result<Vec<ConflictedFile>> {
    let mut reader = ConflictReader {
        facts,
        objects,
        merged,
        trees: Merge::default(),
    };
    let renames = reader.renames(&unmerged)?;
    let mut old_names = HashMap::<&RelPath, Vec<RelPath>>::new();
    for (old, new) in renames.iter().flatten() {
        old_names.entry(new).or_default().push(old.clone());
    }
    let mut files = Vec::new();
    for group in group(unmerged, &renames, |path| reader.merged.has_folder(path))? {
        facts.repo.control().check()?;
        let mut names: Vec<_> = group.members.iter().map(|member| &member.path).collect();
        if let ConflictShape::Displaced { origin } = &group.shape {
            names.push(origin);
        }
        let former_names = names
            .into_iter()
            .filter_map(|name| old_names.get(name))
            .flatten()
            .cloned()
            .collect();
        files.push(reader.file(group, former_names)?);
    }
    Ok(files)
}

struct ConflictReader<'a> {
    facts: &'a MergeFacts<'a>,
    objects: &'a mut Objects,
    merged: &'a mut dyn MergedFiles,
    /// Each is opened when it is first needed.
    trees: Merge<Option<TreeReader>>,
}

impl ConflictReader<'_> {
    /// What a version has at `path`; none also where the versions are not known.
    fn entry_in(&mut self, side: MergeSide, path: &RelPath) -> Result<Option<TreeEntry>> {
        let Some(trees) = self.facts.trees else {
            return Ok(None);
        };
        match &mut self.trees[side] {
            Some(tree) => tree.entry(path),
            closed => closed
                .insert(self.facts.repo.bare_tree(&trees[side])?)
                .entry(path),
        }
    }

    /// Looking for renames is slow in a large tree, so this asks git only where one could be involved.
    fn renames(&mut self, unmerged: &[Unmerged]) -> Result<Renames> {
        let mut may_be_renamed = false;
        for Unmerged { path, stages } in unmerged {
            may_be_renamed |= stages.iter().any(Option::is_none)
                || self.entry_in(MergeSide::Base, path)? != stages.base;
        }
        let mut renames = Renames::default();
        if may_be_renamed && let Some(trees) = self.facts.trees {
            for side in MergeSide::CHANGED {
                let comparison = Comparison::Trees {
                    old: trees.base.clone(),
                    new: trees[side].clone(),
                };
                let found = self.facts.repo.renames(&comparison)?;
                renames[side].extend(found.into_iter().map(|file| (file.old_path, file.path)));
            }
        }
        Ok(renames)
    }

    fn file(&mut self, group: ConflictGroup, former_names: Vec<RelPath>) -> Result<ConflictedFile> {
        let (kind, note) = group.classify(former_names.first());
        let mut file = ConflictedFile {
            id: Id::of(&[]),
            path: group.members[0].path.clone(),
            kind,
            note,
            shape: group.shape,
            members: group.members,
            former_names,
            text: None,
            region_ids: Vec::new(),
            survivor: None,
            unmarked: Merge::default(),
            is_converted: false,
            is_ready: false,
            is_in_memory: self.merged.is_in_memory(),
            commit: None,
            settled: Vec::new(),
        };
        for side in MergeSide::CHANGED {
            file.unmarked[side] = self.unmarked(&file, side)?;
        }
        self.load_text(&mut file)?;
        self.name_link_targets(&mut file)?;

        let scope = [self.facts.scope, b" ", file.shown_path().as_bytes()].concat();
        // The labels of markers that git stored differ from run to run, so the ID of such a blob is left out.
        let content = Merge::from_fn(|side| match (&file.unmarked[side], &file.stages()[side]) {
            (Some(bytes), _) => bytes.as_slice(),
            (None, Some(entry)) => entry.oid.as_str().as_bytes(),
            (None, None) => b"-",
        });
        file.id = Id::of(&[
            &scope,
            &[content.base, content.current, content.incoming].concat(),
        ]);
        if let Some(text) = &file.text {
            file.region_ids = text.ids(&scope);
        }
        Ok(file)
    }

    /// The text of an entry: empty for one that is absent or no file, and none for a binary or very large file.
    fn text_of(&mut self, entry: Option<&TreeEntry>) -> Result<Option<Arc<Text>>> {
        let Some(entry) = entry.filter(|entry| entry.mode.is_regular()) else {
            return Ok(Some(Arc::default()));
        };
        if self.objects.size(&entry.oid)? > MAX_TEXT_BYTES {
            return Ok(None);
        }
        let bytes = self.objects.read(&entry.oid)?;
        if bytes[..bytes.len().min(BINARY_PROBE)].contains(&0) {
            return Ok(None);
        }
        Ok(Some(Arc::new(Text::new(bytes))))
    }

    /// See [`ConflictedFile::unmarked`].
    fn unmarked(&mut self, file: &ConflictedFile, side: MergeSide) -> Result<Option<Vec<u8>>> {
        let member = file
            .members
            .iter()
            .find(|member| member.stages[side].is_some());
        let Some(Unmerged { stages, .. }) = member else {
            return Ok(None);
        };
        let is_renamed =
            !file.former_names.is_empty() || matches!(file.shape, ConflictShape::RenamedApart(_));
        let is_moved_aside = matches!(file.shape, ConflictShape::Displaced { .. });
        if !is_renamed || (stages.base.is_some() && !is_moved_aside) {
            return Ok(None);
        }
        let Some(stored) = self.text_of(stages[side].as_ref())? else {
            return Ok(None);
        };
        // What a version has under any of the file's names is its own, however much it looks like markers.
        let mut versions = Merge::<Arc<Text>>::default();
        for version in MergeSide::ALL {
            let mut own = Text::default();
            for name in file.names().collect::<BTreeSet<_>>() {
                let entry = self.entry_in(version, name)?;
                let text = self.text_of(entry.as_ref())?.unwrap_or_default();
                own.extend(&text, 0..text.len());
            }
            versions[version] = Arc::new(own);
        }
        let marked = MarkedText::new(Text::clone(&stored), versions);
        if marked.regions.is_empty() {
            return Ok(None);
        }
        Ok(Some(marked.taking(side).0.bytes().to_vec()))
    }

    /// Reads the lines that a listing shows, and tells a file that has none to choose among.
    fn load_text(&mut self, file: &mut ConflictedFile) -> Result<()> {
        let stages = file.stages().clone();
        let has_both = stages.current.is_some() && stages.incoming.is_some();
        let by_lines = has_both && matches!(file.kind, ConflictKind::Text | ConflictKind::Added);
        if !by_lines && file.kind != ConflictKind::Deleted {
            return Ok(());
        }
        let texts = stages
            .as_ref()
            .try_map(|entry| self.text_of(entry.as_ref()))?;
        let Ok(versions) = texts.try_map(|text| text.ok_or(())) else {
            if by_lines {
                file.kind = ConflictKind::Binary;
            }
            return Ok(());
        };
        let is_in_lfs = versions
            .iter()
            .any(|text| text.bytes().starts_with(LFS_POINTER));
        if !by_lines {
            let is_file = stages[file.keeper()]
                .as_ref()
                .is_some_and(|entry| entry.mode.is_regular());
            if is_file && !is_in_lfs {
                file.survivor = Some(Change {
                    after: versions[file.keeper()].clone(),
                    before: versions.base,
                });
            }
        } else if is_in_lfs {
            file.mark_as_whole_file("both sides changed this Git LFS file");
        } else if file.unmarked.iter().any(Option::is_some) {
            file.note = Some("a file that both sides edited was renamed to this name, which the other side uses too".to_owned());
        } else {
            self.load_merged_text(file, versions)?;
        }
        Ok(())
    }

    fn load_merged_text(
        &mut self,
        file: &mut ConflictedFile,
        versions: Merge<Arc<Text>>,
    ) -> Result<()> {
        let Some(bytes) = self.merged.read(self.objects, &file.path)? else {
            file.note = Some("it is gone from the work tree".to_owned());
            return Ok(());
        };
        let text = MarkedText::new(Text::new(bytes), versions);
        if let Some(line) = text.stray {
            file.note = Some(format!(
                "line {} has a marker that belongs to no conflict",
                line + 1
            ));
        } else if text.regions.is_empty() {
            if let Some(why) = self.merged.why_unsettled(&file.path, &text)? {
                match self.merged_while_moved(file, &text)? {
                    Some(merged) => file.mark_as_only_moved(merged.bytes()),
                    None => file.mark_as_whole_file(why),
                }
                return Ok(());
            }
            file.is_ready = true;
        }
        file.text = Some(text);
        Ok(())
    }

    /// The merged lines of a file that git has put where neither side has it, as in a folder that one of them renamed.
    fn merged_while_moved(
        &mut self,
        file: &ConflictedFile,
        text: &MarkedText,
    ) -> Result<Option<Arc<Text>>> {
        for side in MergeSide::CHANGED {
            if self.entry_in(side, &file.path)?.is_some() {
                return Ok(None);
            }
        }
        let merged = merge_texts(text.versions.as_ref(), Touching::Conflicts);
        Ok(merged.filter(|merged| merged.bytes().lines().eq(text.text.bytes().lines())))
    }

    /// Adds where each side's symlink leads to the note.
    fn name_link_targets(&mut self, file: &mut ConflictedFile) -> Result<()> {
        for side in MergeSide::CHANGED {
            if let Some(TreeEntry {
                mode: Mode::Symlink,
                oid,
            }) = &file.members[0].stages[side]
                && let Some(note) = &mut file.note
            {
                let target = RelPath::new(self.objects.read(oid)?);
                *note += &format!("; {} leads to {target}", side.name());
            }
        }
        Ok(())
    }
}
