//! Turns a caller's revision into an object ID, so that no other command ever sees the caller's text.

use std::fs;

use bstr::ByteSlice;

use super::objects::Objects;
use super::oid::Oid;
use super::repo::Repo;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{call, message};
use crate::base::wording::clip;

pub(crate) const SHALLOW: &str =
    "This clone is shallow; `git fetch --unshallow` gets the earlier history.";
const MAX_REVISION_BYTES: usize = 1024;

impl Repo {
    /// The commit that HEAD is at; none before the first commit.
    pub fn head(&self) -> Result<Option<Oid>> {
        self.find_commit("HEAD")
    }

    /// The same without another process, or `not_found` before the first commit.
    pub fn existing_head(&self, objects: &mut Objects) -> Result<Oid> {
        objects.head()?.ok_or_else(|| self.unknown_revision("HEAD"))
    }

    /// The commit that `revision` names, if any.
    pub fn find_commit(&self, revision: &str) -> Result<Option<Oid>> {
        if revision.starts_with(['-', '^'])
            || revision.contains(['\0', '\n'])
            || revision.len() > MAX_REVISION_BYTES
        {
            return Ok(None);
        }
        let verify = |name: &str| -> Result<Option<Oid>> {
            let answer = self
                .git(["rev-parse", "--verify", "--quiet", "--end-of-options", name])
                .finish()?;
            Ok(answer.succeeded().then(|| Oid::new(answer.stdout)))
        };
        // A suffix would become part of the text that `:/text` searches for.
        let name = if revision.starts_with(":/") {
            revision.to_owned()
        } else {
            format!("{revision}^{{commit}}")
        };
        verify(&name)
    }

    /// The commit that `revision` names, or `not_found` with near names.
    pub fn commit(&self, revision: &str) -> Result<Oid> {
        self.find_commit(revision)?
            .ok_or_else(|| self.unknown_revision(revision))
    }

    /// The first parent; none for a root commit.
    pub fn parent(&self, commit: &Oid) -> Result<Option<Oid>> {
        self.find_commit(&format!("{commit}^"))
    }

    /// The commits whose parents a shallow clone lacks, and which git therefore takes for root commits.
    pub fn shallow_commits(&self) -> Vec<Oid> {
        let list = fs::read(self.common_dir().join("shallow"));
        list.unwrap_or_default().lines().map(Oid::new).collect()
    }

    /// The objects for which `git replace` shows another.
    pub fn replaced_objects(&self) -> Result<Vec<Oid>> {
        let list = self.git(["replace", "--list", "--format=short"]).output()?;
        Ok(list.lines().map(Oid::new).collect())
    }

    pub fn merge_base(&self, one: &Oid, other: &Oid) -> Result<Option<Oid>> {
        let answer = self
            .git(["merge-base", one.as_str(), other.as_str()])
            .finish()?;
        if answer.code == Some(1) {
            Ok(None)
        } else {
            answer.ok().map(|base| Some(Oid::new(base)))
        }
    }

    fn unknown_revision(&self, revision: &str) -> Error {
        let revision = clip(revision, 100);
        let names = self
            .git(["for-each-ref", "--format=%(refname:short)"])
            .output()
            .unwrap_or_default();
        let scored = names
            .lines()
            .map(|name| name.to_str_lossy())
            .chain(["HEAD".into()])
            .map(|name| {
                let score = strsim::normalized_damerau_levenshtein(
                    &revision.to_lowercase(),
                    &name.to_lowercase(),
                );
                (score, name)
            });
        let mut near: Vec<_> = scored
            .filter(|(score, name)| *score >= 0.5 && *name != revision)
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<_> = near.into_iter().take(3).map(|(_, name)| name).collect();
        let hint = match near.as_slice() {
            _ if matches!(self.head(), Ok(None)) => "This branch has no commit yet.".into(),
            _ if revision.contains(['~', '^']) && !self.shallow_commits().is_empty() => SHALLOW.into(),
            _ if ["@{u}", "@{upstream}", "@{push}"].iter().any(|name| revision.contains(name)) => {
                "The branch has no upstream, or that is gone; `git push -u` sets one. Give a branch, a tag or a SHA.".into()
            }
            _ if [":0", "index", "staged"].contains(&&*revision) => {
                message!("{} shows what is staged.", call("git_diff_file").with("status", "staged"))
            }
            [] if revision.contains(['/', '.']) => {
                message!("Give a branch, a tag or a SHA. A file goes among the `paths`.")
            }
            [] => message!("Give a branch, a tag or a SHA; <git_log> lists commits."),
            names => format!("Did you mean {}?", names.join(" or ")).into(),
        };
        ErrorKind::NotFound.error(format!("There is no commit {revision:?}."), hint)
    }
}
