//! Reads commits, and makes them: through `git commit` where hooks must run, and directly when rewriting.

use std::fs;

use bstr::ByteSlice;

use super::command::Git;
use super::objects::Objects;
use super::oid::Oid;
use super::repo::Repo;
use super::scratch::ScratchIndex;
use super::settings::Setting;
use super::writer::{Writer, write_scratch};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::os_string;
use crate::base::wording::clip;

#[derive(Clone, Debug)]
pub(crate) struct CommitObject {
    pub oid: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    /// `Name <email> seconds zone`.
    pub author: Vec<u8>,
    pub encoding: Option<String>,
    pub message: Vec<u8>,
    /// The names of the headers that `commit-tree` cannot write, such as `gpgsig` and `change-id`.
    pub other_headers: Vec<String>,
}

impl CommitObject {
    /// The message as text.
    pub fn text(&self) -> String {
        let encoding = self
            .encoding
            .as_ref()
            .and_then(|name| encoding_rs::Encoding::for_label(name.as_bytes()));
        encoding
            .unwrap_or(encoding_rs::UTF_8)
            .decode_without_bom_handling(&self.message)
            .0
            .into_owned()
    }

    pub fn subject(&self) -> String {
        subject_of(&self.text())
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }
}

/// Git's subject of a message: all of its first paragraph, on one line.
pub(crate) fn subject_of(message: &str) -> String {
    let lines = message.trim_start().lines().map(str::trim_end);
    let paragraph: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    paragraph.join(" ")
}

/// A commit in a sentence: its short SHA, and its subject in quotes.
pub(crate) fn commit_name(commit: &CommitObject) -> String {
    format!("{} {:?}", commit.oid.short(), clip(&commit.subject(), 60))
}

impl Objects {
    pub fn commit(&mut self, oid: &Oid) -> Result<CommitObject> {
        let object = self.read(oid)?;
        let (headers, message) = object.split_once_str("\n\n").unwrap_or((&object, b""));
        let all = |name: &'static str| {
            headers
                .lines()
                .filter_map(move |line| line.strip_prefix(name.as_bytes()))
        };
        let names = headers
            .lines()
            .filter_map(|line| line.split_str(" ").next());
        let usual = |name: &&[u8]| {
            matches!(
                *name,
                b"" | b"tree" | b"parent" | b"author" | b"committer" | b"encoding"
            )
        };
        let other_headers = names
            .filter(|name| !usual(name))
            .map(|name| name.to_str_lossy().into_owned());
        Ok(CommitObject {
            other_headers: other_headers.collect(),
            oid: oid.clone(),
            tree: Oid::new(all("tree ").next().unwrap_or_default()),
            parents: all("parent ").map(Oid::new).collect(),
            author: all("author ").next().unwrap_or_default().to_vec(),
            encoding: all("encoding ")
                .next()
                .map(|name| name.to_str_lossy().into_owned()),
            message: message.to_vec(),
        })
    }
}

impl Repo {
    /// At most `most` of the commits that `tip` has and `base` has not, the oldest first.
    pub fn commits_after(
        &self,
        base: Option<&Oid>,
        tip: &Oid,
        most: usize,
    ) -> Result<Vec<CommitObject>> {
        let list = self.git([
            "rev-list",
            "--topo-order",
            "--reverse",
            &format!("-n{most}"),
            tip.as_str(),
        ]);
        let list = list.args(base.map(|base| format!("^{base}"))).arg("--");
        let mut objects = self.objects()?;
        list.output()?
            .lines()
            .map(|oid| objects.commit(&Oid::new(oid)))
            .collect()
    }

    /// `Name <email> seconds zone` for a new commit. `role` is `AUTHOR` or `COMMITTER`.
    pub fn identity(&self, role: &str) -> Result<Vec<u8>> {
        let line = self.git(["var", &format!("GIT_{role}_IDENT")]).output()?;
        Ok(line.trim_end().to_vec())
    }

    /// A commit by the user, made now, that has no tree, parent or message yet.
    pub fn blank_commit(&self) -> Result<CommitObject> {
        Ok(CommitObject {
            oid: self.null_oid(),
            tree: self.empty_tree(),
            parents: Vec::new(),
            author: self.identity("AUTHOR")?,
            encoding: None,
            message: Vec::new(),
            other_headers: Vec::new(),
        })
    }

    /// What begins a comment in a message.
    pub(super) fn comment_sign(&self) -> Result<String> {
        self.git(["stripspace", "--comment-lines"])
            .input("\n")
            .line()
    }

    pub fn updates_refs(&self) -> Result<bool> {
        Ok(self.switch("rebase.updateRefs")?.unwrap_or(false))
    }

    pub fn signs_commits(&self) -> Result<bool> {
        Ok(self.switch("commit.gpgsign")?.unwrap_or(false))
    }
}

pub(crate) struct CommitRequest<'a> {
    /// None keeps the message of the commit that is amended, or of the merge.
    pub message: Option<&'a str>,
    pub amend: bool,
    /// The commit whose author it has, and without a `message` whose message.
    pub replays: Option<&'a CommitObject>,
    /// A full ref name, for a branch that is not checked out.
    pub other_branch: Option<&'a str>,
    /// Begins the reflog's entry, by which the commit is found again.
    pub marker: &'a str,
    pub credit: &'a Credit,
}

/// Whom a commit names, beside its committer.
#[derive(Default)]
pub(crate) struct Credit {
    /// `Name <email>`.
    pub author: Option<String>,
    pub signoff: bool,
}

impl ScratchIndex<'_> {
    /// Commits this index through `git commit`, so that hooks and signing run.
    pub fn commit(&self, request: &CommitRequest) -> Result<()> {
        let mut git = self
            .git_with_hooks()
            .args(["-c", "core.logAllRefUpdates=true"]);
        if let Some(branch) = request.other_branch {
            git = self.on_branch(git, branch)?;
        }
        let inherited = request
            .replays
            .map(CommitObject::text)
            .or_else(|| self.message_with_hash(request));
        let message = request.message.or(inherited.as_deref());
        git = git.args(
            message
                .iter()
                .flat_map(|_| ["-c", "i18n.commitEncoding=UTF-8"]),
        );
        git = git
            .args(["commit", "--quiet", "--allow-empty"])
            .args(request.amend.then_some("--amend"));
        git = git.env("GIT_REFLOG_ACTION", request.marker);
        let Credit { author, signoff } = request.credit;
        git = git
            .args(author.iter().map(|author| format!("--author={author}")))
            .args(signoff.then_some("--signoff"));
        if let Some(replayed) = request.replays {
            git = as_author(git, &replayed.author);
        }
        git = match message {
            // Under other settings, a line that begins with # would be lost.
            Some(message) => git
                .args(["--cleanup=whitespace", "--file=-"])
                .input(message),
            None if request.amend => git.args(["--no-edit", "--cleanup=verbatim"]),
            // Only after an editor does git take its own comments out of the message that it prepared.
            None => git.args(["--edit", "--no-status"]).env("GIT_EDITOR", ":"),
        };
        let answer = self.writer.run(git)?;
        self.writer.control().check()?;
        if answer.succeeded() {
            return Ok(());
        }
        if answer
            .stderr
            .ends_with("Aborting commit due to empty commit message.")
        {
            return Err(Error::invalid(
                "The commit's message would be empty.",
                message!("Give a `message`."),
            ));
        }
        Err(answer.refusal())
    }

    /// The message that git prepared, less its list of conflicts, where git would take the subject for a comment.
    fn message_with_hash(&self, request: &CommitRequest) -> Option<String> {
        let prepared = self
            .writer
            .operation_file("MERGE_MSG")?
            .to_str_lossy()
            .into_owned();
        if request.amend || !prepared.starts_with('#') || prepared.starts_with("# *** SAY WHY") {
            return None;
        }
        let sign = self.writer.comment_sign().ok()?;
        Some(
            without_git_comments(prepared.as_bytes(), &sign)
                .to_str_lossy()
                .into_owned(),
        )
    }

    /// Runs a command in a git folder like a linked work tree's, whose HEAD is `branch`. Hooks see that branch.
    fn on_branch(&self, git: Git, branch: &str) -> Result<Git> {
        let (repo, folder) = (self.writer, self.folder.path().join("git"));
        let within = |git: Git| git.env("GIT_DIR", &folder).env("GIT_WORK_TREE", repo.top());
        if !folder.exists() {
            fs::create_dir_all(folder.join("reftable"))
                .map_err(|cause| Error::io("make a temporary folder", &cause))?;
            write_scratch(
                &folder.join("commondir"),
                repo.common_dir().as_os_str().as_encoded_bytes(),
            )?;
            write_scratch(&folder.join("HEAD"), b"ref: refs/heads/morsel\n")?;
            _ = fs::copy(
                repo.git_dir().join("config.worktree"),
                folder.join("config.worktree"),
            );
            within(repo.git([
                "-c",
                "core.hooksPath=/dev/null",
                "symbolic-ref",
                "HEAD",
                branch,
            ]))
            .output()?;
        }
        // An `includeIf` on the git folder would miss this one, and the commit would get another identity.
        let mut git = within(git);
        for setting in repo
            .settings()?
            .iter()
            .filter(|setting| is_of_identity(setting))
        {
            git = git.setting(&setting.key, setting.value.as_deref().unwrap_or(b"true"));
        }
        Ok(git)
    }
}

/// Whether a setting says who makes a commit, how it is signed, or which hooks see it.
fn is_of_identity(setting: &Setting) -> bool {
    matches!(
        setting.section(),
        b"user" | b"author" | b"committer" | b"gpg"
    ) || matches!(&setting.key[..], b"commit.gpgsign" | b"core.hookspath")
}

impl Writer {
    /// Stores a commit with the tree, parents, author and message of `like`. No ref moves and no hook runs.
    pub fn commit_tree(&self, like: &CommitObject, sign: bool) -> Result<Oid> {
        let encoding = format!(
            "i18n.commitEncoding={}",
            like.encoding.as_deref().unwrap_or("UTF-8")
        );
        let git = self
            .git(["-c", &encoding, "commit-tree", like.tree.as_str()])
            .args(sign.then_some("-S"));
        let git = git.args(
            like.parents
                .iter()
                .flat_map(|parent| ["-p", parent.as_str()]),
        );
        as_author(git, &like.author)
            .input(like.message.as_slice())
            .line()
            .map(Oid::new)
    }
}

/// `author` is `Name <email> seconds zone`.
pub(super) fn as_author(git: Git, author: &[u8]) -> Git {
    let parts = author
        .split_once_str("<")
        .and_then(|(name, rest)| Some((name, rest.rsplit_once_str(">")?)));
    let Some((name, (email, date))) = parts else {
        return git;
    };
    git.env("GIT_AUTHOR_NAME", os_string(name.trim()))
        .env("GIT_AUTHOR_EMAIL", os_string(email))
        .env("GIT_AUTHOR_DATE", os_string(&[b"@", date.trim()].concat()))
}

/// A message that git prepared, up to the comments that it added. `sign` begins each of those.
pub(super) fn without_git_comments<'a>(prepared: &'a [u8], sign: &str) -> &'a [u8] {
    let openings = [
        format!("\n{sign} ------------------------ >8"),
        format!("\n{sign} Conflicts:\n"),
    ];
    let end = openings
        .iter()
        .filter_map(|opening| prepared.rfind(opening))
        .min();
    &prepared[..end.unwrap_or(prepared.len())]
}
