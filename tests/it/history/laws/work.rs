//! Random uncommitted work, and the law that each of its lines survives.
//!
//! Every edit inserts a line of digits, which no filter changes and no committed file has.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use fastrand::Rng;

use super::history::IGNORED;
use crate::support::Scratch;

/// What is at each path of a work tree: `x` or `-` for a file, or `l` for a symlink, and its bytes.
pub type Disk = BTreeMap<String, (char, Vec<u8>)>;

#[derive(Debug, Default)]
pub struct Work {
    staged: Vec<String>,
    /// In a file that git compares with the index.
    unstaged: Vec<String>,
    /// In a file that is untracked, ignored or marked to be overlooked.
    unseen: Vec<String>,
    deleted: Vec<String>,
}

pub fn disk(repo: &Scratch) -> Disk {
    let mut files = Disk::new();
    let mut pending = vec![repo.root.clone()];
    while let Some(path) = pending.pop() {
        let name = path
            .strip_prefix(&repo.root)
            .unwrap()
            .to_str()
            .unwrap()
            .to_owned();
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_symlink() {
            let target = path.read_link().unwrap().into_os_string();
            files.insert(name, ('l', target.into_encoded_bytes()));
        } else if metadata.is_file() {
            let kind = if metadata.permissions().mode() & 0o100 == 0 {
                '-'
            } else {
                'x'
            };
            files.insert(name, (kind, fs::read(&path).unwrap()));
        } else if name != ".git" {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    files
}

/// A file's text, whichever way the generator's attributes convert it.
fn plain(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes)
        .replace(['\0', '\r'], "")
        .to_lowercase()
}

impl Work {
    pub fn draw(repo: &Scratch, rng: &mut Rng) -> Self {
        let mut work = Self::default();
        let is_text = |path: &str| {
            [".txt", ".cfg", ".md"]
                .iter()
                .any(|ending| path.ends_with(ending))
        };
        let mut paths: Vec<_> = disk(repo)
            .into_iter()
            .filter(|(path, (kind, _))| *kind != 'l' && is_text(path))
            .map(|(path, _)| path)
            .collect();
        rng.shuffle(&mut paths);
        for (number, path) in paths.iter().take(rng.usize(..4)).enumerate() {
            let new = format!("own{number}");
            match rng.usize(..14) {
                0..=3 => work.unstaged.push(insert(repo, rng, path)),
                4..=7 => {
                    work.staged.push(insert(repo, rng, path));
                    repo.git(&["add", "--force", path]);
                    if rng.bool() {
                        work.unstaged.push(insert(repo, rng, path));
                    }
                }
                8 => {
                    work.staged.push(insert(repo, rng, &new));
                    repo.git(&["add", &new]);
                }
                9 => {
                    work.unstaged.push(insert(repo, rng, &new));
                    repo.git(&["add", "-N", &new]);
                }
                10 => {
                    repo.git(&[
                        "update-index",
                        rng.choice(["--skip-worktree", "--assume-unchanged"])
                            .unwrap(),
                        path,
                    ]);
                    // In a sparse checkout, git drops the first mark from a file that is on disk.
                    work.unseen.push(insert(repo, rng, path));
                }
                11 => {
                    fs::remove_file(repo.root.join(path)).unwrap();
                    work.deleted.push(path.clone());
                }
                _ => {
                    let name = rng.choice([IGNORED, "new.txt"]).unwrap();
                    if repo.root.join(name).symlink_metadata().is_err() {
                        work.unseen.push(insert(repo, rng, name));
                    }
                }
            }
        }
        work
    }

    fn lines(&self) -> impl Iterator<Item = &String> {
        self.staged.iter().chain(&self.unstaged).chain(&self.unseen)
    }

    pub fn is_empty(&self) -> bool {
        self.lines().next().is_none() && self.deleted.is_empty()
    }

    fn is_in(&self, bytes: &[u8]) -> bool {
        let text = plain(bytes);
        self.lines().any(|line| text.contains(line))
    }

    /// Each line is on disk, and on its side of the index. Nothing else in its file differs from HEAD.
    pub fn check_survived(&self, repo: &Scratch) {
        let files = disk(repo);
        let everything: String = files.values().map(|(_, bytes)| plain(bytes)).collect();
        for line in self.lines() {
            assert!(everything.contains(line), "{line} is gone");
        }
        let changed_lines = |arguments: &[&str]| {
            let diff = repo.git(&[&["diff", "-U0", "--text", "--no-renames"], arguments].concat());
            let changed = diff.lines().filter(|line| line.starts_with(['+', '-']));
            let mut changed: Vec<_> = changed
                .filter(|line| !line.starts_with("+++ ") && !line.starts_with("--- "))
                .map(str::to_owned)
                .collect();
            changed.sort();
            changed
        };
        let added = |lines: &[String]| {
            let mut added: Vec<_> = lines.iter().map(|line| format!("+{line}")).collect();
            added.sort();
            added
        };
        assert_eq!(changed_lines(&["--cached"]), added(&self.staged));
        let has_seen_work = |text: &String| {
            self.staged
                .iter()
                .chain(&self.unstaged)
                .any(|line| text.contains(line))
        };
        let edited = files
            .iter()
            .filter(|(_, (_, bytes))| has_seen_work(&plain(bytes)));
        let edited: Vec<_> = edited.map(|(path, _)| path.as_str()).collect();
        if !edited.is_empty() {
            assert_eq!(
                changed_lines(&[&["--"], &edited[..]].concat()),
                added(&self.unstaged)
            );
        }
    }

    /// Every file without this work in it has git's bytes and mode.
    pub fn check_the_rest(&self, ours: &Scratch, gits: &Scratch) {
        let mut found = disk(ours);
        let mut wanted = disk(gits);
        // Git lets a driver write in the work tree, and morsel does not.
        wanted.retain(|path, _| !path.ends_with(".beside") && !self.deleted.contains(path));
        found.retain(|path, (_, bytes)| {
            let is_edited = self.is_in(bytes);
            if is_edited {
                wanted.remove(path);
            }
            !is_edited && !self.deleted.contains(path)
        });
        let shown = |files: &Disk| {
            let rows = files
                .iter()
                .map(|(path, (kind, bytes))| format!("{path} {kind} {}", bytes.escape_ascii()));
            rows.collect::<Vec<_>>()
        };
        let (found, wanted) = (shown(&found), shown(&wanted));
        let only_ours: Vec<_> = found.iter().filter(|row| !wanted.contains(row)).collect();
        let only_gits: Vec<_> = wanted.iter().filter(|row| !found.contains(row)).collect();
        assert_eq!(only_ours, only_gits, "on disk, morsel against git");
    }
}

/// Inserts a new line into a file, in the file's own encoding and with its line ending, and returns it.
fn insert(repo: &Scratch, rng: &mut Rng, path: &str) -> String {
    let bytes = fs::read(repo.root.join(path)).unwrap_or_default();
    let is_wide = bytes.contains(&0);
    let narrow: Vec<u8> = bytes.into_iter().filter(|byte| *byte != 0).collect();
    let number = rng.u32(10_000_000..100_000_000).to_string();
    let line = format!(
        "{number}{}",
        if narrow.contains(&b'\r') {
            "\r\n"
        } else {
            "\n"
        }
    );
    let mut lines: Vec<_> = narrow.split_inclusive(|byte| *byte == b'\n').collect();
    lines.insert(rng.usize(..=lines.len()), line.as_bytes());
    let mut edited = lines.concat();
    if is_wide {
        edited = edited.into_iter().flat_map(|byte| [byte, 0]).collect();
    }
    repo.write(path, edited);
    number
}
