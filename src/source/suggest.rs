//! The way on from a path that is not where a tool looked: near names, or the repository that has it.

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use super::Root;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;

/// A typo should not cost a walk of a whole disk.
const MAX_CANDIDATES: usize = 50_000;
const MAX_SUGGESTIONS: usize = 3;

impl Root {
    /// Fails as `not_found` unless there is an entry at `path`. A symlink counts, wherever it leads.
    pub fn check_exists(&self, path: &RelPath) -> Result<()> {
        if self.dir.symlink_metadata(path.to_os()).is_ok() {
            Ok(())
        } else {
            self.is_folder(path).map(drop)
        }
    }

    /// Fails as `not_found` if `path` lies in a submodule or another repository below the root.
    pub fn check_own_repository(&self, path: &RelPath) -> Result<()> {
        let whole = path.to_os();
        let folders = whole.ancestors().skip(1).map(RelPath::from_os);
        let mut tops = folders
            .filter(|folder| !folder.is_root() && self.dir.exists(folder.to_os().join(".git")));
        let Some(top) = tops.next() else {
            return Ok(());
        };
        let message = format!(
            "{path} is in {top}, a submodule or another repository with a history of its own."
        );
        Err(ErrorKind::NotFound.error(
            message,
            message!("Give {} as `work_tree`, and the path from there.", top),
        ))
    }

    pub fn not_found(&self, path: &RelPath) -> Error {
        if path.as_bytes().contains(&b'*') {
            let hint = message!("Paths are literal. <grep_files> and <list_files> take a `glob`.");
            return ErrorKind::NotFound.error(format!("There is no {path}."), hint);
        }
        let is_number = |word: &str| word.parse::<usize>().is_ok();
        if path
            .to_string()
            .split_once('-')
            .is_some_and(|(from, to)| is_number(from) && is_number(to))
        {
            let hint = format!("For a range of lines, write FILE:{path}.");
            return ErrorKind::NotFound.error(format!("There is no {path}."), hint);
        }
        let above = path.to_os();
        let above = above
            .ancestors()
            .skip(1)
            .find(|folder| self.dir.is_dir(folder));
        let nearby = self
            .walker(&above.map(RelPath::from_os).unwrap_or_default())
            .max_depth(Some(1))
            .build();
        let everywhere = self.walker(&RelPath::default()).build();
        let entries = nearby
            .take(MAX_CANDIDATES)
            .chain(everywhere.take(MAX_CANDIDATES))
            .flatten();
        let near = near_paths(path, entries.map(|entry| self.relative(entry.path())));
        let hint = did_you_mean(&near)
            .map_or_else(|| message!("<list_files> shows what there is."), Into::into);
        ErrorKind::NotFound.error(format!("There is no {path}."), hint)
    }
}

/// The few `candidates` most like `path`: by their own name first, then by their folders.
pub(crate) fn near_paths(path: &RelPath, candidates: impl Iterator<Item = RelPath>) -> Vec<String> {
    let wanted = PathSpelling::of(path);
    let mut near = Vec::new();
    for candidate in candidates.filter(|candidate| !candidate.is_root()) {
        if let Some(distance) = wanted.distance_to(&PathSpelling::of(&candidate)) {
            near.push((distance, candidate));
        }
    }
    let shared_tail = |other: &RelPath| {
        path.as_bytes()
            .iter()
            .rev()
            .zip(other.as_bytes().iter().rev())
            .take_while(|(a, b)| a == b)
            .count()
    };
    near.sort_by_cached_key(|(score, other)| {
        (*score, usize::MAX - shared_tail(other), other.clone())
    });
    near.dedup();
    near.iter()
        .take(MAX_SUGGESTIONS)
        .map(|(_, path)| path.to_string())
        .collect()
}

/// A path in lower case, and with its accents in one form.
struct PathSpelling {
    folder: String,
    name: String,
    stem: String,
}

impl PathSpelling {
    fn of(path: &RelPath) -> Self {
        let lower = path
            .as_bytes()
            .to_str_lossy()
            .nfc()
            .collect::<String>()
            .to_lowercase();
        let (folder, name) = lower.rsplit_once(['/', '\\']).unwrap_or(("", &lower));
        let stem = match name.rsplit_once('.') {
            Some((stem, _)) if !stem.is_empty() => stem,
            _ => name,
        };
        Self {
            folder: folder.to_owned(),
            name: name.to_owned(),
            stem: stem.to_owned(),
        }
    }

    /// How unlike `other` it is, where the name counts more than the folder. `None` if the names differ by more than a typo.
    fn distance_to(&self, other: &Self) -> Option<usize> {
        let most_edits = (1 + self.stem.len() / 5).min(3);
        // One edit would turn a very short name into any other.
        let may_be_typo =
            self.name.len() >= 3 && self.name.len().abs_diff(other.name.len()) <= most_edits;
        let edits = if self.name == other.name {
            0
        } else if self.stem == other.stem {
            1
        } else if may_be_typo {
            strsim::osa_distance(&self.name, &other.name)
        } else {
            return None;
        };
        (edits <= most_edits)
            .then(|| 2 * edits + strsim::osa_distance(&self.folder, &other.folder).min(3))
    }
}

pub(crate) fn did_you_mean(names: &[String]) -> Option<String> {
    (!names.is_empty()).then(|| format!("Did you mean {}?", names.join(" or ")))
}
