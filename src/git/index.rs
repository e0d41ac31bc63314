//! Reads the index, and swaps its entries: all of them or none, and only if each is still the expected one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use bstr::ByteSlice;

use super::command::Git;
use super::deltas::MAX_PATHSPECS;
use super::oid::{Mode, Oid, TreeEntry};
use super::repo::{IndexReading, Repo};
use super::writer::{LockOutcome, Writer};
use crate::base::error::Result;
use crate::base::path::{PathSet, RelPath, quote};
use crate::patch::FileDiff;

const SKIP_WORKTREE: &str = "is marked skip-worktree, or is outside the sparse checkout";

#[derive(Clone)]
pub(crate) struct IndexEntry {
    pub entry: TreeEntry,
    /// Why morsel must not replace it, if so.
    pub hold: Option<&'static str>,
    /// Whether git is told not to compare it with its file.
    pub is_trusted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Swap {
    pub path: RelPath,
    pub before: Option<TreeEntry>,
    pub after: Option<TreeEntry>,
}

impl From<FileDiff> for Swap {
    fn from(file: FileDiff) -> Self {
        Self {
            path: file.path,
            before: file.old,
            after: file.new,
        }
    }
}

impl IndexEntry {
    pub fn skips_work_tree(&self) -> bool {
        self.hold == Some(SKIP_WORKTREE)
    }
}

impl Repo {
    /// The entries at and below at least `paths`; with none, all.
    pub fn index_entries(&self, paths: &[RelPath]) -> Result<BTreeMap<RelPath, IndexEntry>> {
        let known = self
            .last_reading()
            .filter(|known| known.covers(paths) && Some(known.stamp) == self.index_stamp());
        match known {
            Some(known) => Ok(self.entries_in(&known.rows, &PathSet::new(paths))),
            None => self.entries_of(self.git([]), paths),
        }
    }

    /// The names, each ended by a NUL, of the untracked files at and below at least `paths`.
    ///
    /// A write will need the index's entries there too. With `for_a_write`, the same process reads and remembers them.
    pub fn untracked_names(&self, paths: &[RelPath], for_a_write: bool) -> Result<Vec<u8>> {
        let git = self.git(["ls-files", "-z", "--others", "--exclude-standard"]);
        let (true, Some(stamp)) = (for_a_write, self.index_stamp()) else {
            return git.args(self.few_pathspecs(paths)).output();
        };
        let rows = git
            .args(["--stage", "-v"])
            .args(self.few_pathspecs(paths))
            .output()?;
        let names = rows
            .split_inclusive(|byte| *byte == 0)
            .filter_map(|row| row.strip_prefix(b"? "))
            .collect::<Vec<_>>()
            .concat();
        self.remember(IndexReading {
            stamp,
            paths: paths.to_vec(),
            rows,
        });
        Ok(names)
    }

    /// The checksum that ends the index, which tells whether it has changed. `None` if git is set to write none.
    fn index_stamp(&self) -> Option<[u8; 20]> {
        let mut file = File::open(self.index_path()).ok()?;
        let mut end = [0; 20];
        file.seek(SeekFrom::End(-20))
            .and_then(|_| file.read_exact(&mut end))
            .ok()?;
        (end != [0; 20]).then_some(end)
    }

    pub(super) fn entries_of(
        &self,
        git: Git,
        paths: &[RelPath],
    ) -> Result<BTreeMap<RelPath, IndexEntry>> {
        let listing = git
            .args(["ls-files", "-z", "--stage", "-v"])
            .args(self.few_pathspecs(paths))
            .output()?;
        Ok(self.entries_in(&listing, &PathSet::new(&[])))
    }

    fn entries_in(&self, listing: &[u8], wanted: &PathSet) -> BTreeMap<RelPath, IndexEntry> {
        let rows = listing
            .split_str("\0")
            .filter(|row| !row.starts_with(b"? "))
            .filter_map(|row| {
                let (fields, path) = row.split_once_str("\t")?;
                let [tag, mode, oid, stage] = fields.fields().collect::<Vec<_>>()[..] else {
                    return None;
                };
                let hold = match tag {
                    _ if stage != b"0" => Some("has a merge conflict"),
                    b"S" | b"s" => Some(SKIP_WORKTREE),
                    b"h" => Some("is marked assume-unchanged"),
                    _ => None,
                };
                Some((
                    self.root_path(path).filter(|path| wanted.has(path))?,
                    IndexEntry {
                        entry: TreeEntry {
                            mode: Mode::parse(mode)?,
                            oid: Oid::new(oid),
                        },
                        hold,
                        is_trusted: hold.is_some() && stage == b"0",
                    },
                ))
            });
        rows.collect()
    }

    /// The files at and below `path` that the index lacks, the ignored ones too.
    pub fn all_untracked(&self, path: &RelPath) -> Result<Vec<RelPath>> {
        self.all_untracked_in(std::slice::from_ref(path))
    }

    pub(super) fn all_untracked_in(&self, paths: &[RelPath]) -> Result<Vec<RelPath>> {
        let names = self
            .git(["ls-files", "-z", "--others"])
            .args(self.pathspecs(paths))
            .output()?;
        Ok(names
            .split_str("\0")
            .filter(|name| !name.is_empty())
            .filter_map(|name| self.root_path(name))
            .collect())
    }

    /// Whether `git add` would refuse one of these new files for lying outside the sparse checkout.
    pub fn any_outside_sparse_checkout(&self, paths: &[RelPath]) -> Result<bool> {
        if paths.is_empty() || !self.git_dir().join("info/sparse-checkout").exists() {
            return Ok(false);
        }
        let add = self.git([
            "-c",
            "advice.updateSparsePath=true",
            "add",
            "--dry-run",
            "--pathspec-from-file=-",
        ]);
        let pathspecs = bstr::join(
            "\0",
            self.pathspecs(paths)[1..]
                .iter()
                .map(|path| path.as_encoded_bytes()),
        );
        let answer = add.arg("--pathspec-file-nul").input(pathspecs).finish()?;
        Ok(answer.stderr.contains("sparse-checkout"))
    }

    /// Whether another process holds the index now.
    pub fn try_index(&self) -> LockOutcome {
        let lock = self.index_path().with_added_extension("lock");
        if lock.exists() {
            LockOutcome::HeldByAnother(lock.display().to_string())
        } else {
            LockOutcome::Done
        }
    }
}

impl Writer {
    /// One `git apply`, which checks every old ID under git's own lock. The new objects must be stored.
    pub fn swap(&self, swaps: &[Swap]) -> Result<LockOutcome> {
        // Removals go first, since a file may take the place of a folder.
        let mut removals = String::new();
        let mut others = String::new();
        for Swap {
            path,
            before,
            after,
        } in swaps
        {
            let (before, after) = (before.as_ref(), after.as_ref());
            if let (Some(old), Some(new)) = (before, after)
                && (old.mode == new.mode || (old.mode.is_regular() && new.mode.is_regular()))
            {
                others += &self.blob_patch(path, before, after);
                continue;
            }
            // A patch cannot change a file into a symlink or a submodule, so that takes two.
            if before.is_some() {
                removals += &self.blob_patch(path, before, None);
            }
            if after.is_some() {
                others += &self.blob_patch(path, None, after);
            }
        }
        let apply = self.git(["-c", "apply.ignoreWhitespace=no", "apply", "--cached"]);
        let apply = apply.arg("--whitespace=nowarn").input(removals + &others);
        self.run(apply.sheltered())?.lock_outcome()
    }

    /// A patch that names two blobs and has no content, so that nothing can be misplaced.
    fn blob_patch(
        &self,
        path: &RelPath,
        old: Option<&TreeEntry>,
        new: Option<&TreeEntry>,
    ) -> String {
        let name = |side: &[u8]| quote(&[side, &self.git_path(path)].concat());
        let id = |side: Option<&TreeEntry>| {
            side.map_or_else(|| self.null_oid(), |entry| entry.oid.clone())
        };
        let mode = |side: Option<&TreeEntry>| side.map(|entry| entry.mode.octal());
        let index = format!("index {}..{}", id(old), id(new));
        let modes = match (mode(old), mode(new)) {
            (Some(old), Some(new)) if old == new => format!("{index} {old}"),
            (Some(old), Some(new)) => format!("old mode {old}\nnew mode {new}\n{index}"),
            (Some(old), None) => format!("deleted file mode {old}\n{index}"),
            (None, new) => format!("new file mode {}\n{index}", new.unwrap_or_default()),
        };
        let header = format!("diff --git {} {}\n{modes}\n", name(b"a/"), name(b"b/"));
        if old
            .or(new)
            .is_none_or(|entry| entry.mode != Mode::Submodule)
        {
            return header + "Binary files a and b differ\n";
        }
        // A submodule has no blob, so its patch is the line of text that `git diff` shows for it.
        let file = |side: Option<&TreeEntry>, prefix| {
            side.map_or("/dev/null".to_owned(), |_| name(prefix))
        };
        let range = |side: Option<&TreeEntry>| if side.is_some() { "1" } else { "0,0" };
        let mut patch = format!(
            "{header}--- {}\n+++ {}\n",
            file(old, b"a/"),
            file(new, b"b/")
        );
        patch += &format!("@@ -{} +{} @@\n", range(old), range(new));
        for (sign, side) in [('-', old), ('+', new)] {
            if let Some(entry) = side {
                patch += &format!("{sign}Subproject commit {}\n", entry.oid);
            }
        }
        patch
    }

    /// Notes which of these files now match the index, so that git need not read them again. It may fail harmlessly.
    pub fn refresh(&self, paths: &[RelPath]) {
        let git = match paths.len() {
            0 => return,
            1..=MAX_PATHSPECS => self.git(["add", "--refresh"]).args(self.pathspecs(paths)),
            _ => self.git([
                "update-index",
                "-q",
                "--ignore-submodules",
                "--unmerged",
                "--refresh",
            ]),
        };
        _ = self.run(git.sheltered());
    }

    /// Marks files as `git add -N` does.
    pub fn intend_to_add(&self, paths: &[RelPath]) {
        for paths in paths.chunks(1000) {
            _ = self.run(
                self.git(["add", "--intent-to-add", "--force"])
                    .args(self.pathspecs(paths))
                    .sheltered(),
            );
        }
    }
}
