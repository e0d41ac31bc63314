//! Recognises the content of a tracked, denied file under a name that no commit has yet, as after `mv .env conf`.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use bstr::ByteSlice;

use crate::base::path::RelPath;

/// A larger file is not compared.
pub(super) const MAX_COMPARED_BYTES: u64 = 16 << 20;

/// The denied files that the index or HEAD has and the disk lacks.
#[derive(Default)]
pub(super) struct MissingFiles {
    files: Vec<MissingFile>,
    /// For each of their lines, the indexes of the files that have it.
    holders: HashMap<Vec<u8>, Vec<usize>>,
    largest: u64,
    /// The files that the index has and HEAD lacks. Like untracked ones, they may be where a missing file went.
    pub newly_staged: HashSet<RelPath>,
}

struct MissingFile {
    path: RelPath,
    /// The bytes of its distinct lines.
    weight: usize,
}

impl MissingFiles {
    pub fn add(&mut self, path: RelPath, content: &[u8]) {
        let mut weight = 0;
        for line in distinct_lines(content) {
            weight += line.len();
            self.holders
                .entry(line.to_vec())
                .or_default()
                .push(self.files.len());
        }
        self.largest = self.largest.max(content.len() as u64);
        self.files.push(MissingFile { path, weight });
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The missing file of which the one at `absolute` has at least half, as git asks of a rename.
    pub fn origin_of(&self, absolute: &Path) -> Option<&RelPath> {
        let metadata = absolute.symlink_metadata().ok()?;
        // A small file may well have grown tenfold, but what is far larger is another file.
        if !metadata.is_file() || metadata.len() > (2 * self.largest).max(1 << 20) {
            return None;
        }
        self.origin_of_content(&fs::read(absolute).ok()?)
    }

    fn origin_of_content(&self, content: &[u8]) -> Option<&RelPath> {
        let mut shared = HashMap::<usize, usize>::new();
        for line in distinct_lines(content) {
            for index in self.holders.get(line).into_iter().flatten() {
                *shared.entry(*index).or_default() += line.len();
            }
        }
        shared.retain(|index, bytes| 2 * *bytes >= self.files[*index].weight);
        Some(&self.files[shared.into_keys().min()?].path)
    }
}

fn distinct_lines(content: &[u8]) -> HashSet<&[u8]> {
    let lines = content.lines().map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_file_is_its_content_but_its_keys_alone_are_not() {
        let mut missing = MissingFiles::default();
        missing.add(RelPath::new(".env"), b"A=secret one\nB=secret two\n");
        missing.add(RelPath::new(".env.empty"), b"\n");
        let is_moved = |content: &str| missing.origin_of_content(content.as_bytes()).is_some();
        assert!(is_moved("A=secret one\r\nB=changed\r\nC=new\r\n"));
        assert!(!is_moved("A=\nB=\n\n"));
    }
}
