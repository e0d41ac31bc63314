//! Folds a long list of paths into folders, and opens as many of them as there is room for.

use std::collections::BinaryHeap;

use bstr::ByteSlice;

use crate::base::path::RelPath;

pub(crate) trait HasPath {
    fn path(&self) -> &RelPath;
}

/// One entry, or the run of entries that lie below one folder.
pub(crate) struct Fold<'a, T> {
    pub entries: &'a [T],
    /// With its final `/`, and empty for the root. None for an entry by itself.
    pub folder: Option<&'a [u8]>,
    /// 0 for the fold that all the others are in.
    pub level: usize,
}

impl<'a, T: HasPath> Fold<'a, T> {
    pub fn new(folder: &'a [u8], entries: &'a [T]) -> Self {
        Self {
            entries,
            folder: Some(folder),
            level: 0,
        }
    }

    /// The `folder` for [`Self::new`]: the path with a final `/`, or nothing for the root.
    pub fn prefix_of(folder: &RelPath) -> Vec<u8> {
        if folder.is_root() {
            return Vec::new();
        }
        [folder.as_bytes(), b"/"].concat()
    }

    /// The folder's own entries and its subfolders.
    pub fn children(&self) -> Vec<Self> {
        let Some(folder) = self.folder else {
            return Vec::new();
        };
        let subfolder = |entry: &'a T| {
            let path = entry.path().as_bytes();
            Some(&path[..=folder.len() + path[folder.len()..].find_byte(b'/')?])
        };
        let mut children = Vec::new();
        let mut rest = self.entries;
        while let Some(first) = rest.first() {
            let folder = subfolder(first);
            let length = match folder {
                Some(folder) => rest
                    .iter()
                    .take_while(|entry| entry.path().as_bytes().starts_with(folder))
                    .count(),
                None => 1,
            };
            children.push(Self {
                entries: &rest[..length],
                folder,
                level: self.level + 1,
            });
            rest = &rest[length..];
        }
        children
    }
}

/// Opens the folders among `folds`, and then those inside them, the highest `priority` first and each if its `cost`
/// is still within `room`. Both are asked of a folder and its children. A folder with no priority stays closed.
pub(crate) fn unfold<'a, T: HasPath, K: Ord>(
    folds: Vec<Fold<'a, T>>,
    mut room: usize,
    priority: impl Fn(&Fold<T>, &[Fold<T>]) -> Option<K>,
    cost: impl Fn(&Fold<T>, &[Fold<T>]) -> usize,
) -> Vec<Fold<'a, T>> {
    // A folder that has been opened leaves `None` here, so that the indexes in the queue stay true.
    let mut listed = Vec::new();
    let mut queue = BinaryHeap::new();
    let mut arrived = folds;
    loop {
        for fold in arrived.drain(..) {
            if fold.folder.is_some()
                && let Some(rank) = priority(&fold, &fold.children())
            {
                queue.push((rank, listed.len()));
            }
            listed.push(Some(fold));
        }
        let Some((_, index)) = queue.pop() else { break };
        let fold = listed[index].as_ref().expect("a folder is queued once");
        let children = fold.children();
        if let Some(left) = room.checked_sub(cost(fold, &children)) {
            listed[index] = None;
            room = left;
            arrived = children;
        }
    }
    let mut listed: Vec<_> = listed.into_iter().flatten().collect();
    // All are parts of one slice, so their addresses give its order.
    listed.sort_by_key(|fold| fold.entries.as_ptr());
    listed
}
