//! Which files the latest commits changed. Work tends to go on where it was.

use std::collections::HashMap;

use bstr::ByteSlice;

use super::repo::Repo;
use crate::base::path::RelPath;

const COMMITS: &str = "-n200";
const HALF_LIFE: f64 = 80.0;
/// A commit of more files says little about each.
const FOCUSED_FILES: f64 = 5.0;

#[derive(Default)]
pub(crate) struct Activity {
    /// The latest first.
    commits: Vec<ActivityCommit>,
    lately: Churn,
}

struct ActivityCommit {
    subject: Vec<u8>,
    files: Vec<RelPath>,
}

/// How much some commits changed each file.
#[derive(Default)]
pub(crate) struct Churn(HashMap<RelPath, f64>);

impl Churn {
    /// 0 for a file that none changed, and about 3 for the busiest.
    pub fn of(&self, path: &RelPath) -> f64 {
        self.0.get(path).map_or(0.0, |changes| changes.ln_1p())
    }
}

impl Activity {
    pub fn of(&self, path: &RelPath) -> f64 {
        self.lately.of(path)
    }

    pub fn subjects(&self) -> impl Iterator<Item = &[u8]> {
        self.commits.iter().map(|commit| commit.subject.as_slice())
    }

    /// A commit counts by its `weight`, given its age, and half as much as one `half_life` commits later.
    pub fn churn(&self, half_life: f64, weight: impl Fn(usize) -> f64) -> Churn {
        let mut changes = HashMap::new();
        for (age, ActivityCommit { files, .. }) in self.commits.iter().enumerate() {
            let focus = (FOCUSED_FILES / files.len() as f64).min(1.0);
            let each = weight(age) * focus * (-(age as f64) / half_life).exp2();
            for path in files {
                *changes.entry(path.clone()).or_default() += each;
            }
        }
        Churn(changes)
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
            "--format=%x01%s",
        ]);
        let log = git
            .env("GIT_NO_LAZY_FETCH", "1")
            .output()
            .unwrap_or_default();
        let commits = log.split_str("\x01").skip(1).map(|commit| {
            let (subject, names) = commit.split_once_str("\0\n").unwrap_or_default();
            let names = names.split_str("\0").filter(|name| !name.is_empty());
            ActivityCommit {
                subject: subject.to_vec(),
                files: names.filter_map(|name| self.root_path(name)).collect(),
            }
        });
        let mut activity = Activity {
            commits: commits.collect(),
            lately: Churn::default(),
        };
        activity.lately = activity.churn(HALF_LIFE, |_| 1.0);
        activity
    }
}
