//! Which files the latest commits changed. Work tends to go on where it was.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::repo::Repo;
use crate::base::path::RelPath;

const COMMITS: &str = "-n200";
/// A commit counts half as much as one this many later.
const HALF_LIFE: f64 = 80.0;
/// A commit of more files says little about each.
const FOCUSED_FILES: f64 = 5.0;

#[derive(Default)]
pub(crate) struct Activity(HashMap<RelPath, f64>);

impl Activity {
    /// 0 for a file that no recent commit changed, and about 3 for the busiest.
    pub fn of(&self, path: &RelPath) -> f64 {
        self.0.get(path).map_or(0.0, |changes| changes.ln_1p())
    }
}

impl Repo {
    /// Only a ranking rests on it, so a history that cannot be read is an empty one.
    pub fn activity(&self) -> Activity {
        let git = self.log_command().args([
            COMMITS,
            "--no-merges",
            "--no-renames",
            "--name-only",
            "--format=%x01",
        ]);
        let log = git
            .env("GIT_NO_LAZY_FETCH", "1")
            .output()
            .unwrap_or_default();
        let mut changes = HashMap::new();
        for (age, commit) in log.split_str("\x01").skip(1).enumerate() {
            let names = commit
                .split_str("\0")
                .map(|name| name.strip_prefix(b"\n").unwrap_or(name));
            let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
            let weight =
                (-(age as f64) / HALF_LIFE).exp2() * (FOCUSED_FILES / names.len() as f64).min(1.0);
            for path in names.into_iter().filter_map(|name| self.root_path(name)) {
                *changes.entry(path).or_default() += weight;
            }
        }
        Activity(changes)
    }
}
