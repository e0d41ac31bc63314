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
        let (folder, level) = (Some(folder), 0);
        Self {
            entries,
            folder,
            level,
        }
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
        let (mut children, mut rest) = (Vec::new(), self.entries);
        while let [first, others @ ..] = rest {
            let (folder, level) = (subfolder(first), self.level + 1);
            let is_inside = |entry: &&T| {
                folder.is_some_and(|folder| entry.path().as_bytes().starts_with(folder))
            };
            let entries;
            (entries, rest) = rest.split_at(1 + others.iter().take_while(is_inside).count());
            children.push(Self {
                entries,
                folder,
                level,
            });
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
    let (mut listed, mut queue, mut arrived) = (Vec::new(), BinaryHeap::new(), folds);
    loop {
        for fold in arrived.drain(..) {
            let rank = fold.folder.and_then(|_| priority(&fold, &fold.children()));
            queue.extend(rank.map(|rank| (rank, listed.len())));
            listed.push(Some(fold));
        }
        let Some((_, index)) = queue.pop() else { break };
        let fold = listed[index].as_ref().expect("a folder is queued once");
        let children = fold.children();
        if let Some(left) = room.checked_sub(cost(fold, &children)) {
            (listed[index], room, arrived) = (None, left, children);
        }
    }
    let mut listed: Vec<_> = listed.into_iter().flatten().collect();
    listed.sort_by_key(|fold| fold.entries.as_ptr());
    listed
}
