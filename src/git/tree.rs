//! Looks up any number of paths in one commit, through one process.

use std::collections::{BTreeMap, HashMap};

use bstr::ByteSlice;

use super::objects::Objects;
use super::oid::{Mode, Oid, TreeEntry};
use super::repo::Repo;
use crate::base::error::Result;
use crate::base::path::RelPath;

type EntriesByName = BTreeMap<Vec<u8>, TreeEntry>;

/// The root's files as a commit has them.
pub(crate) struct TreeReader {
    pub objects: Objects,
    /// None if the commit does not have the root's folder.
    top: Option<TreeEntry>,
    folders: HashMap<Oid, EntriesByName>,
}

impl Repo {
    pub fn tree(&self, commit: &Oid) -> Result<TreeReader> {
        let mut objects = self.objects()?;
        let tree = objects.commit(commit)?.tree;
        self.read_tree(objects, tree)
    }

    /// The same for HEAD. Before the first commit it has no files.
    pub fn files_of_head(&self) -> Result<TreeReader> {
        let mut objects = self.objects()?;
        let tree = match objects.head()? {
            Some(head) => objects.commit(&head)?.tree,
            None => self.empty_tree(),
        };
        self.read_tree(objects, tree)
    }

    /// The same for a tree that no commit need have.
    pub fn bare_tree(&self, tree: &Oid) -> Result<TreeReader> {
        self.read_tree(self.objects()?, tree.clone())
    }

    fn read_tree(&self, objects: Objects, oid: Oid) -> Result<TreeReader> {
        let mode = Mode::Tree;
        let mut reader = TreeReader {
            top: Some(TreeEntry { mode, oid }),
            objects,
            folders: HashMap::new(),
        };
        reader.top = reader.entry(&RelPath::new(self.prefix()))?;
        Ok(reader)
    }
}

impl Objects {
    /// The entries of one tree object, without those of its subtrees.
    pub(super) fn folder(&mut self, tree: &Oid) -> Result<EntriesByName> {
        Ok(parse(&self.read(tree)?, tree.as_str().len() / 2))
    }
}

impl TreeReader {
    /// What is at `path`. A symlink is not followed.
    pub fn entry(&mut self, path: &RelPath) -> Result<Option<TreeEntry>> {
        let mut entry = self.top.clone();
        for name in path
            .as_bytes()
            .split_str("/")
            .filter(|name| !name.is_empty())
        {
            let Some(TreeEntry {
                mode: Mode::Tree,
                oid,
            }) = entry
            else {
                return Ok(None);
            };
            entry = self.folder(oid)?.get(name).cloned();
        }
        Ok(entry)
    }

    /// What another tree has at `path`, which counts from its top. The folders that trees share are read once.
    pub fn entry_in(&mut self, oid: Oid, path: &RelPath) -> Result<Option<TreeEntry>> {
        let mode = Mode::Tree;
        let own_top = self.top.replace(TreeEntry { mode, oid });
        let entry = self.entry(path);
        self.top = own_top;
        entry
    }

    /// Everything below `folder` but the folders, in the order of the paths.
    pub fn files(&mut self, folder: &RelPath) -> Result<Vec<(RelPath, TreeEntry)>> {
        let mut pending: Vec<_> = self
            .entry(folder)?
            .map(|entry| (folder.clone(), entry))
            .into_iter()
            .collect();
        let mut files = Vec::new();
        while let Some((path, entry)) = pending.pop() {
            if entry.mode != Mode::Tree {
                files.push((path, entry));
                continue;
            }
            let separator: &[u8] = if path.is_root() { b"" } else { b"/" };
            let below = |name: &[u8]| RelPath::new([path.as_bytes(), separator, name].concat());
            pending.extend(
                self.folder(entry.oid)?
                    .iter()
                    .map(|(name, entry)| (below(name), entry.clone())),
            );
        }
        files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(files)
    }

    fn folder(&mut self, oid: Oid) -> Result<&EntriesByName> {
        if !self.folders.contains_key(&oid) {
            let folder = self.objects.folder(&oid)?;
            self.folders.insert(oid.clone(), folder);
        }
        Ok(&self.folders[&oid])
    }
}

/// A tree object is a row of `MODE NAME\0ID`, with the ID in binary.
fn parse(mut object: &[u8], id_bytes: usize) -> EntriesByName {
    let mut folder = EntriesByName::new();
    while let Some((head, rest)) = object.split_once_str("\0")
        && let Some((mode, name)) = head.split_once_str(" ")
        && let Some((id, rest)) = rest.split_at_checked(id_bytes)
    {
        if let Some(mode) = Mode::parse(mode) {
            let oid = Oid::of_bytes(id);
            folder.insert(name.to_vec(), TreeEntry { mode, oid });
        }
        object = rest;
    }
    folder
}
