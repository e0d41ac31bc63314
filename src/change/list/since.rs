//! Divides uncommitted changes at a checkpoint: each file's change becomes an earlier step and a later one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::file::{Age, FilePatches, PatchPart};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::git::Comparison;
use crate::git::{Oid, Repo, TreeEntry, TreeReader};
use crate::patch::{Diff, Text};
use crate::source::Root;
use crate::source::checkpoint::{Checkpoint, Since};

pub(crate) struct Divider<'a> {
    /// The checkpoint's work tree, its index and its HEAD, and the present HEAD.
    work_tree: TreeReader,
    index: Option<TreeReader>,
    heads: Vec<TreeReader>,
    is_unknown: Box<dyn Fn(&RelPath) -> bool>,
    /// The trees of the checkpoint's HEAD and of its work tree.
    head: Oid,
    tree: Oid,
    /// Holds the temporary folder through which they are read.
    overlay: Repo,
    root: &'a Root,
}

impl<'a> Divider<'a> {
    pub fn open(repo: &Repo, root: &'a Root, since: &str) -> Result<Self> {
        let Since::Checkpoint(checkpoint) = Since::find(repo, since)? else {
            let hint = "git_diff takes a revision as `since`. To select by time, take a git_checkpoint first.";
            return Err(Error::invalid(
                "Here `since` must be a checkpoint, not a revision.",
                hint,
            ));
        };
        let (
            overlay,
            Checkpoint {
                head,
                index,
                work_tree,
                ..
            },
        ) = (repo.overlay()?.repo, &checkpoint);
        let mut heads = vec![overlay.bare_tree(head)?];
        heads.extend(repo.head()?.map(|head| repo.tree(&head)).transpose()?);
        Ok(Self {
            work_tree: overlay.bare_tree(work_tree)?,
            index: index
                .as_ref()
                .map(|index| overlay.bare_tree(index))
                .transpose()?,
            heads,
            is_unknown: Box::new(checkpoint.blind_spots(repo)),
            head: head.clone(),
            tree: work_tree.clone(),
            overlay,
            root,
        })
    }

    /// The same changes, with the age of each patch set.
    pub fn divide_all(&mut self, files: Vec<FilePatches>) -> Result<Vec<FilePatches>> {
        // A file that was renamed since is known to the checkpoint under its old name.
        let renames = self.overlay.renames(&Comparison::Staged {
            head: self.tree.clone(),
        })?;
        let old_names: HashMap<_, _> = renames
            .into_iter()
            .map(|file| (file.path, file.old_path))
            .collect();
        let (mut divided, mut earlier_texts) = (Vec::new(), None);
        for mut file in files {
            let old_path = old_names
                .get(&file.change.old_path)
                .unwrap_or(&file.change.old_path)
                .clone();
            if file.change.old.is_none() && self.work_tree.entry(&file.change.path)?.is_none() {
                let earlier: &Vec<_> = match &mut earlier_texts {
                    Some(texts) => texts,
                    none => none.insert(self.vanished()?),
                };
                if earlier
                    .iter()
                    .any(|(oid, text)| is_made_of(&file, oid, text))
                {
                    file = aged(file, Age::Both(0));
                    divided.push(file);
                    continue;
                }
            }
            divided.extend(self.divide(file, &old_path)?);
        }
        Ok(divided)
    }

    /// The files that had uncommitted work at the checkpoint and are gone now, and so may live on under another name.
    fn vanished(&mut self) -> Result<Vec<(Oid, Arc<Text>)>> {
        let mut found = Vec::new();
        for (path, [_, then]) in self.overlay.differing(&Comparison::Trees {
            old: self.head.clone(),
            new: self.tree.clone(),
        })? {
            let is_gone = self
                .overlay
                .root_path(&path)
                .is_some_and(|path| !self.root.has(&path));
            if let Some(entry) = then
                .as_ref()
                .filter(|entry| is_gone && entry.mode.is_regular())
            {
                found.push((entry.oid.clone(), text(&mut self.work_tree, &then)?));
            }
        }
        Ok(found)
    }

    fn divide(&mut self, mut file: FilePatches, old_path: &RelPath) -> Result<Vec<FilePatches>> {
        let change = &file.change;
        let in_index = self
            .index
            .as_mut()
            .map(|index| index.entry(&change.path))
            .transpose()?
            .flatten();
        let was_staged = change.is_staged() && self.index.is_some() && in_index == change.new;
        if was_staged
            || self.root.is_denied(&change.path)
            || self.root.is_denied(&change.old_path)
            || [&change.path, &change.old_path]
                .into_iter()
                .any(&self.is_unknown)
        {
            return Ok(vec![aged(file, Age::Earlier)]);
        }
        let at_path = self.work_tree.entry(&change.path)?;
        let was_renamed = at_path.is_some();
        let then =
            at_path.map_or_else(|| self.work_tree.entry(old_path), |entry| Ok(Some(entry)))?;
        let oid = |entry: &Option<TreeEntry>| -> Option<Oid> {
            entry.as_ref().map(|entry| entry.oid.clone())
        };
        let content = match oid(&then) {
            // What was only renamed has no content of either age.
            _ if change.is_staged() && oid(&change.old) == oid(&change.new) => Age::Later,
            then if then == oid(&change.new) => Age::Earlier,
            then if then == oid(&change.old) => Age::Later,
            // It has come into the index since.
            None if change.old.is_some() && self.heads[0].entry(old_path)?.is_none() => Age::Later,
            _ => Age::Both(0),
        };
        let mode_is_later =
            then.as_ref().map(|entry| entry.mode) != change.new.as_ref().map(|entry| entry.mode);
        let set_ages = |file: &mut FilePatches| {
            for patch in &mut file.patches {
                match patch.part {
                    PatchPart::Rename => {
                        patch.age = if was_renamed {
                            Age::Earlier
                        } else {
                            Age::Later
                        }
                    }
                    PatchPart::Mode => {
                        patch.age = if mode_is_later {
                            Age::Later
                        } else {
                            Age::Earlier
                        }
                    }
                    _ => {}
                }
            }
        };
        let has_lines = content == Age::Both(0)
            && change.new.is_some()
            && then.as_ref().is_none_or(|then| then.mode.is_regular());
        let Some(diff) = file.diff.as_ref().filter(|_| has_lines) else {
            file = aged(file, content);
            set_ages(&mut file);
            return Ok(vec![file]);
        };
        let then = text(&mut self.work_tree, &then)?;
        let is_unmoved =
            change.is_unstaged() && self.index.is_some() && oid(&in_index) == oid(&change.old);
        let middle = if is_unmoved {
            Arc::clone(&then)
        } else {
            Arc::new(as_it_was(diff, &then))
        };
        let later = Diff::compute(Arc::clone(&middle), Arc::clone(&diff.new));
        let ages = self.ages(old_path, &later, &then)?;
        let [earlier, mut later] = file.split(Diff::compute(Arc::clone(&diff.old), middle), later);
        for patch in &mut later.patches {
            if let PatchPart::Hunk(index) = patch.part {
                patch.age = ages[index];
            }
        }
        let mut steps = vec![aged(earlier, Age::Earlier), later];
        steps.iter_mut().for_each(set_ages);
        steps.retain(|step| !step.patches.is_empty());
        Ok(steps)
    }

    /// A later hunk is of both ages if it replaces a line that was uncommitted at the checkpoint, and still is.
    fn ages(&mut self, path: &RelPath, later: &Diff, then: &Arc<Text>) -> Result<Vec<Age>> {
        let mut uncommitted = vec![true; then.len()];
        for head in &mut self.heads {
            let entry = head.entry(path)?.filter(|entry| entry.mode.is_regular());
            let committed = places_in(then, &text(head, &entry)?);
            committed
                .into_iter()
                .flatten()
                .for_each(|line| uncommitted[line] = false);
        }
        let since = Diff::compute(Arc::clone(then), Arc::clone(&later.new));
        let clashes = since
            .hunks
            .iter()
            .filter(|hunk| hunk.old.clone().any(|line| uncommitted[line]));
        let clashes: Vec<_> = clashes.map(|hunk| &hunk.new).collect();
        let age = |lines: &std::ops::Range<usize>| {
            let near = clashes.get(clashes.partition_point(|clash| clash.end < lines.start));
            if near.is_some_and(|clash| clash.start <= lines.end) {
                Age::Both(lines.start + 1)
            } else {
                Age::Later
            }
        };
        Ok(later.hunks.iter().map(|hunk| age(&hunk.new)).collect())
    }
}

fn aged(mut file: FilePatches, age: Age) -> FilePatches {
    file.patches.iter_mut().for_each(|patch| patch.age = age);
    file
}

fn text(tree: &mut TreeReader, entry: &Option<TreeEntry>) -> Result<Arc<Text>> {
    let bytes = entry
        .as_ref()
        .map(|entry| tree.objects.read(&entry.oid))
        .transpose()?;
    Ok(Arc::new(Text::new(bytes.unwrap_or_default())))
}

/// For each line of `text`, its place in `then`, if it was there.
fn places_in(then: &Arc<Text>, text: &Arc<Text>) -> Vec<Option<usize>> {
    let diff = Diff::compute(Arc::clone(text), Arc::clone(then));
    (0..text.len())
        .map(|line| diff.follow(&(line..line + 1)).map(|place| place.start))
        .collect()
}

/// The old text with just the earlier changes: of each hunk's lines, those that were there `then`, in that order.
fn as_it_was(diff: &Diff, then: &Arc<Text>) -> Text {
    let (old, new) = (places_in(then, &diff.old), places_in(then, &diff.new));
    let (mut middle, mut copied) = (Text::default(), 0);
    for hunk in &diff.hunks {
        middle.extend(&diff.old, copied..hunk.old.start);
        let mut places: Vec<_> = old[hunk.old.clone()]
            .iter()
            .chain(&new[hunk.new.clone()])
            .flatten()
            .collect();
        places.sort_unstable();
        places.dedup();
        places
            .into_iter()
            .for_each(|line| middle.push(then.line(*line)));
        copied = hunk.old.end;
    }
    middle.extend(&diff.old, copied..diff.old.len());
    middle
}

/// The error for a chosen patch that is of both ages.
pub(crate) fn both_ages(path: &RelPath, line: usize) -> Error {
    let what = if line == 0 {
        path.to_string()
    } else {
        format!("{path}:{line}")
    };
    let hint = "Its changes cannot be told apart. Select the others by `ids` or `paths`, and this one without `since`.";
    ErrorKind::Conflict.error(
        format!("{what} was changed both before and after the checkpoint."),
        hint,
    )
}

/// Whether a new file has most of the lines of an earlier one.
fn is_made_of(file: &FilePatches, oid: &Oid, earlier: &Text) -> bool {
    let shares_most = |diff: &Diff| {
        let lines: HashSet<_> = diff.new.lines(0..diff.new.len()).collect();
        earlier
            .lines(0..earlier.len())
            .filter(|line| lines.contains(line))
            .count()
            * 2
            > earlier.len()
    };
    file.change.new.as_ref().is_some_and(|new| new.oid == *oid)
        || file.diff.as_ref().is_some_and(shares_most)
}
