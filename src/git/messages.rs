//! The messages that git itself gives to a merge, a revert and a recorded pick.

use bstr::ByteSlice;

use super::commits::CommitObject;
use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::Result;

/// How `git merge` speaks of each kind of ref.
const KINDS_OF_REF: [(&str, &str); 3] = [
    ("refs/heads/", "branch"),
    ("refs/remotes/", "remote-tracking branch"),
    ("refs/tags/", "tag"),
];

impl Repo {
    /// The message of `git merge REVISION`, where that names `commit`.
    pub fn merge_message(&self, revision: &str, commit: &Oid) -> Result<Vec<u8>> {
        let line = self.fetch_head_line(revision, commit)?;
        self.git(["fmt-merge-msg"]).input(line).output()
    }

    /// Describes what is merged in the form of `FETCH_HEAD`, which `fmt-merge-msg` reads.
    fn fetch_head_line(&self, revision: &str, commit: &Oid) -> Result<String> {
        if revision == "FETCH_HEAD"
            && let Ok(lines) = std::fs::read_to_string(self.git_dir().join("FETCH_HEAD"))
            && let Some(first) = lines.lines().next()
        {
            return Ok(format!("{first}\n"));
        }
        let full_name = self.full_name(revision)?;
        for (prefix, kind) in KINDS_OF_REF {
            let Some(short) = full_name.strip_prefix(prefix) else {
                continue;
            };
            // Git keeps the caller's spelling, unless it is a shorthand such as `@{upstream}`.
            let name = if revision.contains("@{") {
                short
            } else {
                revision
            };
            // An annotated tag lends its own message.
            let object = self.git(["rev-parse", "--verify", &full_name]).line()?;
            return Ok(format!("{object}\t\t{kind} '{name}' of .\n"));
        }
        let without_steps = revision.trim_end_matches(|c: char| c.is_ascii_digit());
        let branch = match without_steps.strip_suffix('~') {
            Some(branch) => branch,
            None => revision.trim_end_matches('^'),
        };
        if branch != revision && self.find_commit(&format!("refs/heads/{branch}"))?.is_some() {
            return Ok(format!("{commit}\t\tbranch '{branch}' (early part) of .\n"));
        }
        Ok(format!("{commit}\t\tcommit '{revision}'\n"))
    }

    /// The full name of the ref that a valid `revision` is, or nothing if it is none.
    fn full_name(&self, revision: &str) -> Result<String> {
        let git = self.git(["rev-parse", "--verify", "--quiet", "--symbolic-full-name"]);
        let answer = git.args(["--end-of-options", revision]).finish()?;
        Ok(answer.stdout.trim().to_str_lossy().into_owned())
    }

    /// The message of `git revert`. For a merge, `mainline` is the parent whose side is kept.
    pub fn revert_message(&self, commit: &CommitObject, mainline: Option<&Oid>) -> Result<String> {
        let text = commit.text();
        let subject = text.trim_start().lines().next().unwrap_or_default();
        let mut message = match subject.strip_prefix("Revert \"") {
            Some(rest) if !rest.starts_with("Revert \"") && self.says_reapply()? => {
                format!("Reapply \"{rest}")
            }
            _ => format!("Revert \"{subject}\""),
        };
        message += &format!("\n\nThis reverts commit {}", commit.oid);
        if let Some(parent) = mainline {
            message += &format!(", reversing\nchanges made to {parent}");
        }
        Ok(message + ".\n")
    }

    /// Since 2.43, git calls the revert of a revert "Reapply".
    fn says_reapply(&self) -> Result<bool> {
        let version = self.git(["version"]).line()?;
        let numbers = version.split(|c: char| !c.is_ascii_digit());
        let numbers: Vec<u32> = numbers.filter_map(|number| number.parse().ok()).collect();
        Ok(numbers[..] >= [2, 43][..])
    }

    /// The message of `git cherry-pick -x`, in the commit's own encoding.
    pub fn message_with_origin(&self, commit: &CommitObject) -> Result<Vec<u8>> {
        let mut message = commit.message.trim_end().to_vec();
        message.push(b'\n');
        // The line joins a last paragraph of trailers, and otherwise begins one.
        let trailers = self.git(["interpret-trailers", "--parse", "--no-divider"]);
        let ends_in_origin = message
            .rsplit_once_str("\n\n")
            .is_some_and(|(_, last)| last.starts_with(b"(cherry picked from commit "));
        if !ends_in_origin && trailers.input(message.clone()).output()?.is_empty() {
            message.push(b'\n');
        }
        message.extend(format!("(cherry picked from commit {})\n", commit.oid).bytes());
        Ok(message)
    }
}
