//! Listing, staging, committing, discarding and undoing.

mod commit;
#[cfg(unix)]
mod conflict_law;
mod conflicts;
mod discard;
mod exactness;
mod failures;
mod faults;
mod guards;
mod ids;
mod kills;
mod kinds;
mod list;
mod model;
mod random_merges;
mod recovery;
mod released;
mod restore;
mod select;
mod since;
#[cfg(unix)]
mod stops;
mod undo;
mod world;
mod writes;

use serde_json::{Value, json};

use crate::support::Scratch;

impl Scratch {
    /// Makes a call that must succeed, and counts the git commands that run for it.
    pub fn processes_of(&mut self, tool: &str, arguments: serde_json::Value) -> usize {
        let trace = tempfile::NamedTempFile::new().unwrap();
        self.options
            .git_env
            .push(("GIT_TRACE".into(), trace.path().into()));
        self.call(tool, arguments);
        self.options.git_env.pop();
        let trace = std::fs::read_to_string(trace).unwrap();
        trace.matches("trace: built-in:").count()
    }

    pub fn patches(&self, mut arguments: Value) -> Vec<Value> {
        arguments["max_tokens"] = json!(1_000_000);
        self.json("git_list_patches", arguments)["patches"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub fn ids_of(&self, arguments: Value) -> Vec<String> {
        self.patches(arguments).iter().map(id).collect()
    }

    /// The unstaged IDs.
    pub fn ids(&self) -> Vec<String> {
        self.ids_of(json!({}))
    }

    pub fn staged_ids(&self) -> Vec<String> {
        self.ids_of(json!({"status": "staged"}))
    }

    /// A file as the index has it.
    pub fn staged(&self, path: &str) -> String {
        self.at("", path)
    }

    pub fn at(&self, revision: &str, path: &str) -> String {
        self.git(&["cat-file", "blob", &format!("{revision}:{path}")])
    }

    pub fn sha(&self, revision: &str) -> String {
        self.git(&["rev-parse", revision]).trim().to_owned()
    }

    pub fn subjects(&self) -> Vec<String> {
        self.git(&["log", "--reverse", "--format=%s"])
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// Replaces one whole line of a work-tree file.
    #[track_caller]
    pub fn edit(&self, path: &str, line: &str, by: &str) {
        let (content, line) = (format!("\n{}", self.read(path)), format!("\n{line}\n"));
        assert!(content.contains(&line), "{path} has no line {line:?}");
        self.write(path, &content.replacen(&line, &format!("\n{by}\n"), 1)[1..]);
    }

    /// The branches, the index, and every byte and mode of the work tree.
    pub fn state(&self) -> String {
        let mut state = self.git(&["for-each-ref"]) + &self.git(&["ls-files", "--stage", "-v"]);
        let mut pending = vec![self.root.clone()];
        while let Some(path) = pending.pop() {
            let metadata = path.symlink_metadata().unwrap();
            if metadata.is_dir() {
                pending.extend(
                    path.read_dir()
                        .unwrap()
                        .map(|entry| entry.unwrap().path())
                        .filter(|path| !path.ends_with(".git")),
                );
                pending.sort();
            } else {
                let content = path.read_link().map_or_else(
                    |_| std::fs::read(&path).unwrap(),
                    |target| target.into_os_string().into_encoded_bytes(),
                );
                state += &format!(
                    "{path:?} {:?} {}\n",
                    metadata.permissions(),
                    content.escape_ascii()
                );
            }
        }
        state
    }

    /// A call that must fail with `kind`, and change nothing. Gives its text.
    #[track_caller]
    pub fn refused(&self, tool: &str, arguments: Value, kind: &str) -> String {
        let before = self.state();
        let error = self.error(tool, arguments);
        assert_eq!(error.kind().as_str(), kind, "{}", error.text());
        assert_eq!(self.state(), before);
        error.text()
    }

    /// Stages every patch by its ID, and checks the index against `git add -A`.
    #[track_caller]
    pub fn check_staging_everything(&self) {
        let copy = self.home.path().join("index-copy");
        let oracle = |arguments: &[&str]| {
            self.command("git")
                .args(arguments)
                .env("GIT_INDEX_FILE", &copy)
                .output()
                .unwrap()
                .stdout
        };
        _ = std::fs::remove_file(&copy);
        _ = std::fs::copy(
            self.root
                .join(self.git(&["rev-parse", "--git-path", "index"]).trim()),
            &copy,
        );
        // The copy is younger than the files, so git would trust entries that were edited within the same second.
        _ = std::fs::File::open(&copy).and_then(|file| {
            file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1))
        });
        oracle(&["add", "-A"]);
        self.call("git_stage_patch", json!({"ids": self.ids()}));
        assert_eq!(
            self.git(&["ls-files", "--stage"]),
            String::from_utf8_lossy(&oracle(&["ls-files", "--stage"]))
        );
        assert_eq!(self.ids(), [""; 0]);
    }

    #[cfg(unix)]
    pub fn chmod(&self, path: &str, mode: u32) {
        std::fs::set_permissions(
            self.root.join(path),
            std::os::unix::fs::PermissionsExt::from_mode(mode),
        )
        .unwrap();
    }

    #[cfg(unix)]
    pub fn hook(&self, name: &str, script: &str) {
        let path = format!(".git/hooks/{name}");
        // Written by another process, so that no thread of this one holds it open when git runs it.
        self.write(".git/hooks/draft", format!("#!/bin/sh\n{script}\n"));
        assert!(
            self.command("cp")
                .args([".git/hooks/draft", &path])
                .status()
                .unwrap()
                .success()
        );
        self.chmod(&path, 0o755);
    }
}

pub fn id(patch: &Value) -> String {
    patch["id"].as_str().unwrap().to_owned()
}

/// Thirty numbered lines in `f`, committed, with each of `lines` then edited to `edit N`.
pub fn edited(lines: &[usize]) -> Scratch {
    let repo = Scratch::with(&[("f", &with_edits(&[]))]);
    repo.write("f", with_edits(lines));
    repo
}

pub fn with_edits(lines: &[usize]) -> String {
    (1..=30)
        .map(|number| {
            format!(
                "{} {number}\n",
                if lines.contains(&number) {
                    "edit"
                } else {
                    "line"
                }
            )
        })
        .collect()
}
