//! Git's own three-way merge, run by `merge-tree` in a [`Sandbox`], so that it changes no file, index entry or ref.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::command::Git;
use super::oid::{Mode, Oid};
use super::programs::Program;
use super::sandbox::{AttributeFiles, Sandbox};
use super::stages::Unmerged;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{RelPath, os_string};
use crate::patch::Merge;

/// A merge driver that does what git does without one.
const MERGE_BY_LINES: &str =
    "git merge-file --marker-size=%L -L current -L base -L incoming %A %O %B || exit 1";

/// A larger file keeps git's own labels on its conflict markers.
const MAX_LABELLED_BYTES: u64 = 16 << 20;

/// Which merge drivers may decide a file's content. In place of any other, the file is merged by its lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Drivers {
    /// Those that git would run.
    All,
    /// Only those that start no program, such as `union`. A read uses this.
    BuiltIn,
    /// None, since a driver may drop lines, and uncommitted work has no other copy.
    None,
}

pub(crate) struct MergedTree {
    /// With conflict markers in the files that are unmerged.
    pub tree: Oid,
    pub unmerged: Vec<Unmerged>,
    /// The names of the drivers that git would have run, and that were replaced by a merge of lines.
    pub skipped_drivers: Vec<String>,
}

/// What conflict markers call the two sides.
pub(crate) struct SideLabels {
    pub current: &'static str,
    pub incoming: &'static str,
}

/// One run of `merge-tree`.
struct MergeJob<'a> {
    current: &'a Oid,
    incoming: &'a Oid,
    /// The tree that git would have checked out, and so takes attributes and drivers' scripts from.
    checked_out: &'a Oid,
    drivers: Drivers,
}

impl Sandbox {
    /// Merges trees as a cherry-pick does, with the attributes of the tree `checked_out`.
    pub fn merge_trees(
        &mut self,
        trees: Merge<&Oid>,
        checked_out: &Oid,
        drivers: Drivers,
    ) -> Result<MergedTree> {
        let commits = self.stand_ins(trees)?;
        self.merge_commits(&commits.current, &commits.incoming, checked_out, drivers)
    }

    /// The same for a reader, to whom the conflict markers name the sides by `labels`. Git labels them with the IDs of
    /// commits that only stand in for the trees.
    pub fn merge_trees_to_show(
        &mut self,
        trees: Merge<&Oid>,
        labels: SideLabels,
    ) -> Result<MergedTree> {
        let commits = self.stand_ins(trees)?;
        let mut merged = self.merge_commits(
            &commits.current,
            &commits.incoming,
            trees.current,
            Drivers::BuiltIn,
        )?;
        if merged.unmerged.is_empty() {
            return Ok(merged);
        }
        let mut files = self.repo.bare_tree(&merged.tree)?;
        let mut labelled = Vec::new();
        for Unmerged { path, .. } in &merged.unmerged {
            let entry = files.entry_in(merged.tree.clone(), path)?;
            let Some(mut entry) = entry.filter(|entry| entry.mode.is_regular()) else {
                continue;
            };
            let Some(marked) = files
                .objects
                .read_if_small(&entry.oid, MAX_LABELLED_BYTES)?
            else {
                continue;
            };
            let content = marked
                .replace(
                    format!("< {}", commits.current),
                    format!("< {}", labels.current),
                )
                .replace(
                    format!("> {}", commits.incoming),
                    format!("> {}", labels.incoming),
                );
            if content != marked {
                entry.oid = self.builder.blob(&content)?;
                labelled.push((path, entry));
            }
        }
        let entries = labelled.iter().map(|(path, entry)| (*path, Some(entry)));
        merged.tree = self.builder.tree_with(&merged.tree, entries)?;
        Ok(merged)
    }

    /// Commits whose merge is that of the trees.
    fn stand_ins(&mut self, trees: Merge<&Oid>) -> Result<Merge<Oid>> {
        let base = self.builder.stand_in(trees.base, Vec::new())?.oid;
        Ok(Merge {
            current: self.child_of(&base, trees.current)?,
            incoming: self.child_of(&base, trees.incoming)?,
            base,
        })
    }

    /// Git 2.39 merges only commits, and finds their base itself, so each side becomes a child of the base.
    fn child_of(&mut self, base: &Oid, tree: &Oid) -> Result<Oid> {
        Ok(self.builder.stand_in(tree, vec![base.clone()])?.oid)
    }

    /// The results of many merges of trees, through one process, up to the first that has a conflict. There are none if
    /// any needs a driver. Their current sides must all have the same attributes.
    pub fn clean_merges(&mut self, merges: &[Merge<Oid>]) -> Result<Vec<Oid>> {
        let Some(first) = merges.first() else {
            return Ok(Vec::new());
        };
        let attributes = self.attributes_on_disk(&first.current)?;
        self.lay_attributes(&attributes)?;
        let drivers = self.harmless_drivers(Drivers::All)?;
        let run = |sandbox: &mut Self, requests: String| {
            let git = sandbox.merge_tree(Drivers::All, &drivers)?;
            git.arg("--stdin").input(requests).output()
        };
        let mut of_trees = String::new();
        for trees in merges {
            of_trees += &format!("{} -- {} {}\n", trees.base, trees.current, trees.incoming);
        }
        // Git takes trees from 2.45 on. Storing commits to stand for them costs more than the merges do.
        let answers = match run(self, of_trees) {
            Ok(answers) => answers,
            Err(_) => {
                let of_commits = self.requests_with_stand_ins(merges)?;
                run(self, of_commits)?
            }
        };
        if !self.drivers_that_ran(&drivers).is_empty() {
            return Ok(Vec::new());
        }
        let mut trees = Vec::new();
        let mut rest = &answers[..];
        while let Some(clean) = rest.strip_prefix(b"1\0")
            && let Some((tree, after)) = clean.split_once_str("\0\0")
        {
            trees.push(Oid::new(tree));
            rest = after;
        }
        Ok(trees)
    }

    /// The input of `merge-tree --stdin` for a git that merges only commits.
    fn requests_with_stand_ins(&mut self, merges: &[Merge<Oid>]) -> Result<String> {
        let mut requests = String::new();
        // In a series of commits, each one's tree is the base of the next, so one commit can stand for both.
        let mut stand_ins = HashMap::<&Oid, Oid>::new();
        for trees in merges {
            let base = match stand_ins.get(&trees.base) {
                Some(known) => known.clone(),
                None => self.builder.stand_in(&trees.base, Vec::new())?.oid,
            };
            let current = self.child_of(&base, &trees.current)?;
            let incoming = self.child_of(&base, &trees.incoming)?;
            requests += &format!("{current} {incoming}\n");
            stand_ins.insert(&trees.incoming, incoming);
        }
        Ok(requests)
    }

    /// Merges two commits as `git merge` does, from their merge bases. Unrelated ones are merged from nothing.
    pub fn merge_commits(
        &mut self,
        current: &Oid,
        incoming: &Oid,
        checked_out: &Oid,
        drivers: Drivers,
    ) -> Result<MergedTree> {
        self.merge(&MergeJob {
            current,
            incoming,
            checked_out,
            drivers,
        })
    }

    fn merge(&mut self, job: &MergeJob) -> Result<MergedTree> {
        let attributes = self.attributes_on_disk(job.checked_out)?;
        self.lay_attributes(&attributes)?;
        let mut merged = self.merge_without_programs(job)?;
        if self.link_submodules(&merged.unmerged)? {
            merged = self.merge_without_programs(job)?;
        }
        // Most merges need no driver, and are spared the checkout that one does need.
        if job.drivers == Drivers::All && !merged.skipped_drivers.is_empty() {
            let drivers = self.furnish(job.checked_out)?;
            self.lay_attributes(&attributes)?;
            merged = self.run_merge_tree(job, &drivers)?;
        }
        Ok(merged)
    }

    /// A merge reads attributes from the disk alone, where a sparse checkout has only some of them.
    fn attributes_on_disk(&mut self, tree: &Oid) -> Result<AttributeFiles> {
        let mut files = AttributeFiles::clone(&*self.attribute_files(tree)?);
        for path in self.left_out_of_checkout(files.keys().cloned().collect())? {
            files.remove(&path);
        }
        Ok(files)
    }

    fn merge_without_programs(&mut self, job: &MergeJob) -> Result<MergedTree> {
        let drivers = self.harmless_drivers(job.drivers)?;
        let mut merged = self.run_merge_tree(job, &drivers)?;
        merged.skipped_drivers = self.drivers_that_ran(&drivers);
        Ok(merged)
    }

    /// Each external driver, replaced by a merge of lines that leaves a note of having run.
    fn harmless_drivers(&mut self, allowed: Drivers) -> Result<Vec<Program>> {
        let mut drivers = self.surroundings()?.programs.drivers.clone();
        if allowed == Drivers::None {
            // A configured driver overrules the built-in one of its name.
            let key = b"merge.union.driver".to_vec();
            let command = Vec::new();
            drivers.push(Program { key, command });
        } else {
            // The usual `ours` driver is the command `true`, which can touch nothing.
            drivers.retain(|driver| driver.command.trim() != b"true");
        }
        for (number, driver) in drivers.iter_mut().enumerate() {
            driver.command = format!(": > ../driver-{number}; {MERGE_BY_LINES}").into();
        }
        Ok(drivers)
    }

    /// The names of those of the harmless `drivers` that have left a note. It removes the notes.
    fn drivers_that_ran(&self, drivers: &[Program]) -> Vec<String> {
        let mut names = Vec::new();
        for (number, driver) in drivers.iter().enumerate() {
            if fs::remove_file(self.folder.path().join(format!("driver-{number}"))).is_ok() {
                names.push(driver.name());
            }
        }
        names
    }

    /// The command, still without what it is to merge.
    fn merge_tree(&mut self, allowed: Drivers, drivers: &[Program]) -> Result<Git> {
        let mut git = self.git(&self.index())?;
        for driver in drivers {
            git = git.setting(&driver.key, &driver.command);
        }
        if allowed == Drivers::None {
            // A new file stays in the folder where its author put it.
            git = git.args(["-c", "merge.directoryRenames=false"]);
        } else if allowed == Drivers::BuiltIn {
            // What a read shows does not depend on the user's settings.
            git = git.args(["-c", "merge.conflictStyle=merge"]);
        }
        Ok(git
            .args(["merge-tree", "--write-tree", "-z", "--no-messages"])
            .arg("--allow-unrelated-histories"))
    }

    fn run_merge_tree(&mut self, job: &MergeJob, drivers: &[Program]) -> Result<MergedTree> {
        let answer = self
            .merge_tree(job.drivers, drivers)?
            .args([job.current.as_str(), job.incoming.as_str()])
            .finish()?;
        let (Some(0 | 1), Some((tree, rows))) = (answer.code, answer.stdout.split_once_str("\0"))
        else {
            return Err(answer.failure());
        };
        let unmerged = Unmerged::all_in(rows);
        if unmerged.is_empty() && !answer.succeeded() {
            return Err(ErrorKind::Conflict.error(
                "Git cannot tell in which renamed folder a new file belongs.",
                "Nothing was changed. Use git itself, which stops there and asks.",
            ));
        }
        Ok(MergedTree {
            tree: Oid::new(tree),
            unmerged,
            skipped_drivers: Vec::new(),
        })
    }

    fn index(&self) -> PathBuf {
        self.folder.path().join("index")
    }

    /// Shows git the repositories of unmerged submodules, in which it can tell whether one side's commit has the
    /// other's. Returns whether there was any that it had not seen.
    fn link_submodules(&mut self, unmerged: &[Unmerged]) -> Result<bool> {
        let mut any_new = false;
        for Unmerged { path, stages } in unmerged {
            let is_submodule = stages.iter().all(|stage| {
                stage
                    .as_ref()
                    .is_some_and(|own| own.mode == Mode::Submodule)
            });
            let link = path.join(&RelPath::new(".git"));
            if !is_submodule
                || !self.repo.top().join(link.to_os()).exists()
                || self.top().join(link.to_os()).exists()
            {
                continue;
            }
            let Some(folder) = self.repo.root_path(path.as_bytes()) else {
                continue;
            };
            let submodule = self.repo.nested(&folder)?;
            let git_dir = submodule.git_dir().as_os_str().as_encoded_bytes();
            self.put_file(&link, &[b"gitdir: ", git_dir, b"\n"].concat())?;
            any_new = true;
        }
        Ok(any_new)
    }

    /// Checks `tree` out, since a driver's script may be part of it, and returns the drivers as they are to run here.
    fn furnish(&mut self, tree: &Oid) -> Result<Vec<Program>> {
        self.git(&self.index())?
            .env("GIT_LFS_SKIP_SMUDGE", "1")
            .args(["read-tree", "--reset", "-u", "--no-recurse-submodules"])
            .arg(tree.as_str())
            .output()?;
        let mut drivers = self.surroundings()?.programs.drivers.clone();
        let top = self.repo.top().as_os_str().as_encoded_bytes().to_vec();
        for driver in &mut drivers {
            driver.command = redirected(&driver.command, &top);
            for path in named_paths(&driver.command) {
                self.copy_from_work_tree(&path)?;
            }
        }
        Ok(drivers)
    }

    /// Supplies a file that only the user's work tree has, such as `.git/merge.sh` or `node_modules/.bin/driver`.
    fn copy_from_work_tree(&self, path: &RelPath) -> Result<()> {
        let source = self.repo.top().join(path.to_os());
        if !source.is_file() || self.top().join(path.to_os()).exists() {
            return Ok(());
        }
        let copy = self.make_room(path)?;
        let failed = |cause| Error::io(format_args!("copy {path} for a merge driver"), &cause);
        // A package manager's link leads to a program that finds its libraries from its own place.
        #[cfg(unix)]
        if source.is_symlink() {
            return std::os::unix::fs::symlink(&source, &copy).map_err(failed);
        }
        fs::copy(&source, &copy).map(drop).map_err(failed)
    }
}

/// A driver's command with the user's work tree, `top`, replaced by the current folder. Its `.git` stays.
fn redirected(command: &[u8], top: &[u8]) -> Vec<u8> {
    let mut result = Vec::new();
    let mut rest = command;
    while let Some((before, after)) = rest.split_once_str(top) {
        let ends_name = after.first().is_none_or(|next| b"/ '\";".contains(next));
        let is_work_tree = ends_name && !after.starts_with(b"/.git/");
        result.extend(before);
        result.extend(if is_work_tree { b"." } else { top });
        rest = after;
    }
    result.extend(rest);
    result
}

/// The words of a shell command that could be paths below the current folder.
fn named_paths(command: &[u8]) -> HashSet<RelPath> {
    let mut paths = HashSet::new();
    for word in command.split(|byte| b" \t\n'\";&|()<>=".contains(byte)) {
        // `$(git rev-parse --show-toplevel)/merge.sh` leaves the word `/merge.sh`.
        let names: Vec<&[u8]> = word
            .split_str("/")
            .filter(|name| !matches!(*name, b"" | b"."))
            .collect();
        if !names.is_empty() && !names.contains(&&b".."[..]) {
            paths.insert(RelPath::from_os(os_string(&names.join(&b'/')).as_ref()));
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_led_away_from_the_work_tree_but_not_from_its_git_folder() {
        let command = b"cd /repo && /repo/merge.sh %A >/repo/.git/log 2>/repository";
        assert_eq!(
            redirected(command, b"/repo").as_bstr(),
            "cd . && ./merge.sh %A >/repo/.git/log 2>/repository"
        );
    }

    #[test]
    fn the_paths_of_a_command_stay_below_the_folder() {
        let paths = named_paths(b"sh './tools/a.sh' ../b \"$(top)/c\"");
        let mut paths: Vec<_> = paths.iter().map(RelPath::to_string).collect();
        paths.sort();
        assert_eq!(paths, ["$", "c", "sh", "tools/a.sh", "top"]);
    }
}
