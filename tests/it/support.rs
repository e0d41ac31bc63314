//! A scratch folder or repository that never sees the user's git configuration.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use morsel::{Error, Options, Output, Toolbox};
use regex::{Captures, Regex};
use serde_json::Value;
use tempfile::TempDir;

pub struct Scratch {
    /// Holds the root, and stands in for the home folder.
    pub home: TempDir,
    pub root: PathBuf,
    /// The settings of every later call.
    pub options: Options,
}

impl Scratch {
    /// An empty folder that is no repository.
    pub fn folder() -> Self {
        let home = TempDir::new().unwrap();
        let base = home.path().canonicalize().unwrap();
        let root = base.join("root");
        fs::create_dir(&root).unwrap();
        let mut options = Options::default();
        options.toolsets.push("history".into());
        let variables: [(&str, OsString); 12] = [
            ("HOME", base.clone().into()),
            ("XDG_CONFIG_HOME", base.join(".config").into()),
            ("GIT_CONFIG_GLOBAL", base.join(".gitconfig").into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_CONFIG_COUNT", "0".into()),
            ("GIT_CEILING_DIRECTORIES", base.into()),
            ("GIT_AUTHOR_NAME", "Author".into()),
            ("GIT_AUTHOR_EMAIL", "author@example.com".into()),
            ("GIT_COMMITTER_NAME", "Committer".into()),
            ("GIT_COMMITTER_EMAIL", "committer@example.com".into()),
            // Cargo's long search path would double the cost of starting git.
            ("LD_LIBRARY_PATH", "".into()),
            ("GIT_TEST_FSYNC", "0".into()),
        ];
        options.git_env = variables.map(|(name, value)| (name.into(), value)).into();
        Self {
            home,
            root,
            options,
        }
    }

    /// A repository on the branch `main`, with no commit.
    pub fn repo() -> Self {
        let scratch = Self::folder();
        scratch.git(&["init", "-q", "-b", "main", "--template="]);
        scratch
    }

    /// A repository with one commit that holds `files`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::repo();
        files
            .iter()
            .for_each(|(path, content)| scratch.write(path, content));
        scratch.commit("base");
        scratch
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// Commits everything, and gives the commit's ID.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&[
            "-c",
            "maintenance.auto=false",
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            message,
        ]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    /// Any program, run in the root with nothing inherited that git or morsel would read.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let prefixes = ["GIT_", "MORSEL_", "MAX_READ_LINES", "CLAUDE_", "CODEX_"];
            if prefixes
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.root)
            .envs(self.options.git_env.iter().cloned());
        command
    }

    /// The binary, with its default settings.
    pub fn morsel(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_morsel"))
    }

    #[track_caller]
    pub fn git_bytes(&self, arguments: &[&str]) -> Vec<u8> {
        let output = self.command("git").args(arguments).output().unwrap();
        assert!(
            output.status.success(),
            "git {arguments:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        output.stdout
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        String::from_utf8_lossy(&self.git_bytes(arguments)).into_owned()
    }

    /// A git command that must stop at a conflict.
    #[track_caller]
    pub fn git_stops(&self, arguments: &[&str]) {
        let output = self.command("git").args(arguments).output().unwrap();
        assert!(!output.status.success(), "git {arguments:?} went through");
    }

    /// A command line that must succeed. Gives its output.
    #[track_caller]
    pub fn run(&self, words: &[&str]) -> String {
        let output = self.morsel().args(words).output().unwrap();
        assert!(
            output.status.success(),
            "{words:?}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn toolbox(&self) -> Toolbox {
        Toolbox::new(&self.root, self.options.clone()).unwrap()
    }

    /// A call that must succeed.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Output {
        match self.toolbox().call(tool, arguments.clone()) {
            Ok(output) => output,
            Err(error) => panic!("{tool} {arguments}: {}", error.text()),
        }
    }

    #[track_caller]
    pub fn json(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).json().clone()
    }

    #[track_caller]
    pub fn text(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).text().to_owned()
    }

    /// A call that must fail.
    #[track_caller]
    pub fn error(&self, tool: &str, arguments: Value) -> Error {
        match self.toolbox().call(tool, arguments.clone()) {
            Ok(output) => panic!("{tool} {arguments} should have failed: {}", output.text()),
            Err(error) => error,
        }
    }

    /// A reply without what differs from run to run, for a snapshot. The scratch folder becomes `[home]`, and SHAs
    /// become `[sha1]`, `[sha2]` and so on, in the order in which they first appear. Patch IDs stay.
    pub fn stable(&self, reply: &str) -> String {
        let home = self.home.path().canonicalize().unwrap();
        let reply = reply.replace(home.to_str().unwrap(), "[home]");
        let sha = Regex::new(r"\b([0-9a-f]{10})(?:[0-9a-f]{30})?\b").unwrap();
        let mut seen: Vec<String> = Vec::new();
        let numbered = sha.replace_all(&reply, |found: &Captures| {
            let short = found[1].to_owned();
            if !seen.contains(&short) {
                seen.push(short.clone());
            }
            let index = seen.iter().position(|other| *other == short).unwrap();
            format!("[sha{}]", index + 1)
        });
        numbered.into_owned()
    }

    /// The text of a call's reply or error, made [stable](Self::stable).
    pub fn shown(&self, tool: &str, arguments: Value) -> String {
        match self.toolbox().call(tool, arguments) {
            Ok(output) => self.stable(output.text()),
            Err(error) => self.stable(&error.text()),
        }
    }

    /// The reply to a call, and to each `next` after it.
    #[track_caller]
    pub fn pages(&self, tool: &str, arguments: Value) -> Vec<Output> {
        let mut pages = vec![self.call(tool, arguments)];
        while let Some((tool, arguments)) = pages.last().and_then(Output::next) {
            assert!(pages.len() < 5000, "paging does not end");
            pages.push(self.call(tool, arguments.clone()));
        }
        pages
    }
}

/// The real o200k count, which is the oracle for the budget.
pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len()
}

/// `line 1\n` to `line {count}\n`.
pub fn numbered(count: usize) -> String {
    (1..=count)
        .map(|number| format!("line {number}\n"))
        .collect()
}

/// The seeds of a property test: `usual` of them, or as `MORSEL_TEST_SEEDS=FIRST..END` says.
pub fn seeds(usual: u64) -> Range<u64> {
    let Ok(range) = std::env::var("MORSEL_TEST_SEEDS") else {
        return 0..usual;
    };
    let (first, end) = range
        .split_once("..")
        .expect("MORSEL_TEST_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}
