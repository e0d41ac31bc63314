//! Streams the changed files of a comparison, each with its hunks as `git diff -U0` has them.
//!
//! The new side of a work-tree file is what `git add` would store. Only git knows that, given line endings and filters,
//! so it is never read from the file: it is the old blob with git's hunks applied.

use std::collections::{HashSet, VecDeque};
use std::fs::Metadata;
use std::io;
use std::io::BufRead;

use bstr::ByteSlice;

use super::checkout::permissions;
use super::command::Git;
use super::scratch::PRIVATE_INDEX;
use super::{Comparison, Mode, Repo, TreeEntry};
use crate::base::error::{Error, Result};
use crate::base::path::{PathSet, RelPath, os_string};
use crate::patch::{DiffReader, FileDiff, Oid, read_field, read_records};

/// Patience anchors on unique lines as histogram does, but stays fast on a file with thousands of hunks.
const FLAGS: &str = "--raw -p -z -U0 --inter-hunk-context=0 --full-index --no-abbrev --diff-algorithm=patience \
    --ignore-submodules=dirty --ita-invisible-in-index --no-rename-empty";

/// Git tries every pathspec on every file, so past this many the caller's own filter is faster.
pub(super) const MAX_PATHSPECS: usize = 64;

/// An untracked file above this size is one patch with no lines, unless they are asked for.
const MAX_UNTRACKED_BYTES: u64 = 8 << 20;

/// Which large untracked files come with their lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LargeFiles {
    None,
    /// Those that a path names, and not just by their folder.
    Named,
    All,
}

/// The untracked files, by how their patches are made.
#[derive(Default)]
struct Untracked {
    /// For `update-index --index-info`: the files that git is to diff, each as an empty blob.
    index_rows: Vec<u8>,
    /// Those of them that are above the size limit.
    large: HashSet<RelPath>,
    /// The large files whose lines were not asked for.
    without_lines: VecDeque<FileDiff>,
}

impl Repo {
    /// Pathspecs for at least `paths`.
    pub(super) fn few_pathspecs(&self, paths: &[RelPath]) -> Vec<std::ffi::OsString> {
        self.pathspecs(if paths.len() > MAX_PATHSPECS {
            &[]
        } else {
            paths
        })
    }

    /// Hands over the tracked files that changed, in the order of their paths, until `take` says to stop. There may
    /// be more than are in `paths`.
    pub fn deltas(
        &self,
        comparison: &Comparison,
        paths: &[RelPath],
        find_renames: bool,
        mut take: impl FnMut(FileDiff) -> bool,
    ) -> Result<()> {
        let git = self
            .diff(comparison)
            .args(FLAGS.split_whitespace())
            .args(find_renames.then_some("-M"))
            .args(self.few_pathspecs(paths));
        let mut unmerged = None;
        read(git, |delta, differs| {
            if delta.unmerged {
                unmerged = Some(delta.path.clone());
                return take(delta);
            }
            // Git also lists files that were only touched.
            !differs || unmerged.as_ref() == Some(&delta.path) || take(delta)
        })
    }

    /// The changed files of each commit, through one process. There may be more than are in `paths`.
    pub fn deltas_of_commits(
        &self,
        commits: &[&Oid],
        paths: &[RelPath],
        mut take: impl FnMut(usize, FileDiff) -> Result<()>,
    ) -> Result<()> {
        // Git echoes a line that names no commit. No line of a diff and no path can be this one.
        const END: &str = "//\n";
        let git = self
            .diff_of_commits()
            .args(FLAGS.split_whitespace())
            .arg("-M")
            .args(self.few_pathspecs(paths));
        let mut stream = git
            .input(
                commits
                    .iter()
                    .map(|commit| format!("{commit}\n{END}"))
                    .collect::<String>(),
            )
            .stream()?;
        let failed = |cause| Error::io("read git's diff", &cause);
        for index in 0..commits.len() {
            let mut text = Vec::new();
            let mut files = Vec::new();
            while stream.read_until(b'\n', &mut text).map_err(failed)? > 0 {
                if text == END.as_bytes() || text.ends_with_str("\n//\n") {
                    text.truncate(text.len() - END.len());
                    break;
                }
            }
            join(&mut &text[..], |file, _| {
                files.push(file);
                true
            })
            .map_err(failed)?;
            for file in files {
                take(index, file)?;
            }
        }
        stream.finish()
    }

    /// The same for the files that are neither tracked nor ignored, whose `names` git gave.
    pub fn untracked_deltas(
        &self,
        paths: &[RelPath],
        names: &[u8],
        with_lines: LargeFiles,
        mut take: impl FnMut(FileDiff) -> bool,
    ) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        // An index and an object store of their own, in which each is an empty file: the repository is not written to.
        let folder =
            tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?;
        let private = |git: Git| {
            git.env("GIT_INDEX_FILE", folder.path().join("index"))
                .env("GIT_OBJECT_DIRECTORY", folder.path())
        };
        private(self.git(["hash-object", "-w", "--stdin"])).output()?;
        let empty = self.empty_blob();
        let Untracked {
            index_rows,
            large,
            mut without_lines,
        } = self.sort_untracked(paths, names, with_lines)?;
        let update = self.git([]).args(PRIVATE_INDEX.split_whitespace()).args([
            "update-index",
            "-z",
            "--index-info",
        ]);
        private(update).input(index_rows).output()?;
        let diff = self
            .diff(&Comparison::Unstaged)
            .args(FLAGS.split_whitespace());
        let mut goes_on = true;
        read(private(diff), |mut delta, _| {
            // The files that git is not shown take their turns in the order of the paths.
            while let Some(earlier) = without_lines.pop_front_if(|file| file.path < delta.path) {
                goes_on = take(earlier);
                if !goes_on {
                    return false;
                }
            }
            // The file has gone since git listed it.
            let Some(new) = &mut delta.new else {
                return true;
            };
            if new.oid.is_null() {
                new.oid = empty.clone();
            }
            delta.old = None;
            delta.untracked = true;
            delta.large = large.contains(&delta.path);
            goes_on = take(delta);
            goes_on
        })?;
        while goes_on && let Some(file) = without_lines.pop_front() {
            goes_on = take(file);
        }
        Ok(())
    }

    fn sort_untracked(
        &self,
        paths: &[RelPath],
        names: &[u8],
        with_lines: LargeFiles,
    ) -> Result<Untracked> {
        let empty = self.empty_blob();
        let wanted = PathSet::new(paths);
        let mut sorted = Untracked::default();
        for name in names.split_str("\0").filter(|name| !name.is_empty()) {
            if let Some(path) = self.root_path(name)
                && let Ok(metadata) = self.top().join(os_string(name)).symlink_metadata()
                && metadata.len() > MAX_UNTRACKED_BYTES
            {
                let has_lines = with_lines == LargeFiles::All
                    || (with_lines == LargeFiles::Named && paths.contains(&path));
                if !has_lines {
                    if wanted.has(&path) {
                        let file = self.without_lines(path, &metadata)?;
                        sorted.without_lines.push_back(file);
                    }
                    continue;
                }
                sorted.large.insert(path);
            }
            // A repository inside this one is listed as a folder.
            let (mode, name) = match name.strip_suffix(b"/") {
                Some(folder) => (Mode::Submodule, folder),
                None => (Mode::File, name),
            };
            let entry = format!("{} {empty}\t", mode.octal());
            let row = [entry.as_bytes(), name, b"\0"];
            sorted.index_rows.extend(row.concat());
        }
        Ok(sorted)
    }

    /// A large untracked file, hashed as a stream.
    fn without_lines(&self, path: RelPath, metadata: &Metadata) -> Result<FileDiff> {
        let git = self.git([
            "-c",
            "core.bigFileThreshold=1m",
            "-c",
            "pack.compression=0",
            "hash-object",
            "--",
        ]);
        let oid = Oid::new(git.arg(os_string(&self.git_path(&path))).line()?);
        let is_executable =
            permissions(metadata) & 0o100 != 0 && self.switch("core.fileMode")? != Some(false);
        let mode = if is_executable {
            Mode::Executable
        } else {
            Mode::File
        };
        Ok(FileDiff {
            old_path: path.clone(),
            path,
            new: Some(TreeEntry { mode, oid }),
            untracked: true,
            large: true,
            ..FileDiff::default()
        })
    }
}

fn read(git: Git, take: impl FnMut(FileDiff, bool) -> bool) -> Result<()> {
    let mut stream = git.stream()?;
    match join(&mut stream, take) {
        Ok(true) => stream.finish(),
        Ok(false) => Ok(()),
        Err(cause) => stream
            .finish()
            .and(Err(Error::io("read git's diff", &cause).perhaps_a_race())),
    }
}

/// Joins the two parts of git's output: a record for each file, and then a section for each that really differs.
/// False if `take` said to stop.
fn join(
    input: &mut impl BufRead,
    mut take: impl FnMut(FileDiff, bool) -> bool,
) -> io::Result<bool> {
    let records = read_records(&mut *input)?;
    // An empty field parts the two.
    read_field(&mut *input)?;
    let mut sections = DiffReader::new(&mut *input);
    let mut next_section = || loop {
        match sections.next_file()? {
            Some(section) if section.unmerged => {}
            section => return io::Result::Ok(section),
        }
    };
    let mut ahead = next_section()?;
    for mut delta in records {
        let mut differs = false;
        // A change of type has two sections.
        while let Some(section) =
            ahead.take_if(|section| !delta.unmerged && section.path == delta.path)
        {
            if let (Some(new), Some(oid)) = (
                &mut delta.new,
                section.blobs()[1].or(delta.old.as_ref().map(|old| &old.oid)),
            ) {
                new.oid = oid.clone();
            }
            delta.edits = section.edits;
            differs = true;
            ahead = next_section()?;
        }
        if !take(delta, differs) {
            return Ok(false);
        }
    }
    ahead.map_or(Ok(true), |_| {
        Err(io::Error::other("it has a file that git did not list"))
    })
}
