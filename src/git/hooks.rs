//! Runs the user's hooks for commits that are made in memory, where no git command would run them.

use std::ffi::OsStr;
use std::fs;

use bstr::ByteSlice;

use super::command::Git;
use super::oid::Oid;
use super::writer::{Writer, write_scratch};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::os_string;

/// A hook that is given the file of a commit's message, and may edit it.
#[derive(Clone, Copy)]
pub(crate) enum MessageHook {
    /// `prepare-commit-msg`, with git's word for where the message came from: `message` or `merge`.
    Prepare(&'static str),
    /// `commit-msg`.
    Check,
}

impl Writer {
    /// Runs a hook if there is one, and fails as `hook_failed` if it refuses.
    pub fn run_hook(&self, name: &str, arguments: &[&OsStr]) -> Result<()> {
        self.run_hook_with(self.git([]), name, arguments)
    }

    fn run_hook_with(&self, git: Git, name: &str, arguments: &[&OsStr]) -> Result<()> {
        let git = git.args(["hook", "run", "--ignore-missing", name, "--"]);
        let answer = self.run(git.args(arguments).env("GIT_EDITOR", ":"))?;
        self.control().check()?;
        if !answer.succeeded() {
            return Err(answer.refusal_by(name));
        }
        Ok(())
    }

    /// Runs `pre-commit` or `pre-merge-commit` on an index that holds `tree`. Fails if the hook stages anything else,
    /// since the commits were planned without it.
    pub fn run_hook_on_tree(&self, name: &str, tree: &Oid) -> Result<()> {
        let index = self.copy_of_index()?;
        index.reset(tree)?;
        self.run_hook_with(index.git_with_hooks(), name, &[])?;
        if index.write_tree()? != *tree {
            return Err(ErrorKind::HookFailed.error(
                format!("The {name} hook staged changes of its own, as a formatter does."),
                "No commit was changed. What the hook wrote is in the work tree: look it over, then call again.",
            ));
        }
        Ok(())
    }

    /// A new message without stray white space, as `hooks` leave it one after the other.
    pub fn message_after_hooks(&self, message: &[u8], hooks: &[MessageHook]) -> Result<Vec<u8>> {
        let folder = self.scratch_folder()?;
        let path = folder.path().join("COMMIT_EDITMSG");
        write_scratch(&path, &self.git(["stripspace"]).input(message).output()?)?;
        for hook in hooks {
            match hook {
                MessageHook::Prepare(source) => {
                    self.run_hook("prepare-commit-msg", &[path.as_ref(), source.as_ref()])?
                }
                MessageHook::Check => self.run_hook("commit-msg", &[path.as_ref()])?,
            }
        }
        fs::read(&path).map_err(|cause| Error::io("read the commit message", &cause))
    }

    /// Runs `post-merge`, which looks for the commit before the merge in `ORIG_HEAD`. As in git, it cannot refuse.
    pub fn announce_merge(&self, old_head: &Oid) {
        _ = self.run(self.git(["update-ref", "--no-deref", "ORIG_HEAD", old_head.as_str()]));
        _ = self.run_hook("post-merge", &["0".as_ref()]);
    }

    /// Copies notes from each old commit to its new one and runs `post-rewrite`, as a rebase does. It cannot refuse.
    pub fn announce_rewrite(&self, pairs: &[(Oid, Oid)]) {
        let pairs: String = pairs
            .iter()
            .map(|(old, new)| format!("{old} {new}\n"))
            .collect();
        let globs = self.globs_of_copied_notes("rebase");
        if !globs.is_ok_and(|globs| globs.is_empty()) {
            let copy_notes = self.git(["notes", "copy", "--for-rewrite=rebase"]);
            _ = self.run(copy_notes.input(pairs.as_str()));
        }
        _ = self.run_post_rewrite(pairs);
    }

    fn run_post_rewrite(&self, pairs: String) -> Result<()> {
        let folder = self.scratch_folder()?;
        let input = folder.path().join("rewritten");
        write_scratch(&input, pairs.as_bytes())?;
        let git = self.git(["hook", "run", "--ignore-missing", "--to-stdin"]);
        let answer = self.run(git.arg(&input).args(["post-rewrite", "--", "rebase"]))?;
        // Before git 2.40, `git hook run` takes no input, and a hook can only be a file.
        if answer.code == Some(129) && answer.stderr.contains("to-stdin") {
            let path = self.git(["rev-parse", "--git-path", "hooks/post-rewrite"]);
            let hook = self.hook(&self.top().join(os_string(path.output()?.trim_end())));
            self.run(hook.arg("rebase").input(pairs))?;
        }
        Ok(())
    }
}
