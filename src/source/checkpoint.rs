//! Checkpoints: named states of the work tree, stored as git trees, and what a caller's `since` means.
//!
//! Each conversation has its own `start`, which is stored under the name `start:CONVERSATION`. A name that a caller
//! gives has no colon, so the two never meet. `docs/guarantees.md` has the format.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::root::Root;
use super::snapshot::{SnapshotTrees, TreeRules};
use super::workspace::Workspace;
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::exact_keys;
use crate::base::message::message;
use crate::base::path::{PathSet, RelPath, quote, unquote};
use crate::base::wording::{clip, some_of};
use crate::git::{Oid, Overlay, Repo, Writer};
use crate::patch::hex_digest;

pub(crate) const VERSION: u32 = 1;
/// The name of the checkpoint at which a conversation began.
pub(crate) const START: &str = "start";
/// Marks a caller's word as a checkpoint's name, where a revision has the same.
const PREFIX: &str = "checkpoint:";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub version: u32,
    /// As it is stored. See [`Checkpoint::shown_name`].
    pub name: String,
    /// Seconds since 1970.
    pub time: u64,
    /// The nanoseconds after `time`.
    #[serde(default)]
    pub nanoseconds: u32,
    /// The root that it covers, quoted, from the top of the work tree.
    pub root: String,
    /// HEAD's tree.
    pub head: Oid,
    /// The index's tree. An unmerged index has none.
    pub index: Option<Oid>,
    pub work_tree: Oid,
    /// The files and folders of which it has only the names. Quoted, from the top of the work tree.
    pub left_out: Vec<String>,
    pub pack: String,
    /// The permissions of the uncommitted files whose group or others may not read them, which a tree cannot hold. Paths
    /// are from the top of the work tree.
    #[serde(
        default,
        with = "exact_keys",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    pub permissions: BTreeMap<RelPath, u32>,
    /// Whether a client's hook took it, and not a call.
    #[serde(default)]
    pub is_automatic: bool,
}

pub(crate) enum Since {
    Checkpoint(Checkpoint),
    Revision(Oid),
}

/// Who takes a checkpoint.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TakenBy {
    Call,
    /// An agent is waiting, so huge untracked folders are recorded by name, and what HEAD has is left to git to keep.
    Hook,
}

impl Checkpoint {
    pub fn path(repo: &Repo, stored_name: &str) -> PathBuf {
        let file = format!("{}.json", hex_digest(&[stored_name.as_bytes()]));
        repo.checkpoint_folder().join(file)
    }

    /// The name under which the workspace's conversation stores a checkpoint.
    pub fn stored_name(workspace: &Workspace, name: &str) -> String {
        match workspace.conversation() {
            Some(conversation) if name == START => format!("{START}:{conversation}"),
            _ => name.to_owned(),
        }
    }

    /// Its name for callers.
    pub fn shown_name(&self) -> &str {
        self.name.split(':').next().unwrap_or_default()
    }

    /// The conversation whose `start` it is.
    pub fn conversation(&self) -> Option<ConversationId> {
        let (_, conversation) = self.name.split_once(':')?;
        Some(ConversationId::new(conversation))
    }

    /// Nanoseconds since 1970.
    pub fn exact_time(&self) -> u64 {
        let whole_seconds = self.time.saturating_mul(1_000_000_000);
        whole_seconds.saturating_add(self.nanoseconds.into())
    }

    /// When it was taken, by the file system's clock, which lags the system's. Nanoseconds since 1970.
    pub fn file_system_time(&self, repo: &Repo) -> u64 {
        let stored = fs::metadata(Self::path(repo, &self.name)).and_then(|file| file.modified());
        let since_1970 = stored
            .ok()
            .and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        self.exact_time()
            .min(since_1970.unwrap_or_default().as_nanos() as u64)
    }

    /// Records the work tree and stores its objects. The caller stores the checkpoint itself. Also gives the changed
    /// files that it leaves out.
    pub fn make(
        workspace: &Workspace,
        writer: &Writer,
        stored_name: &str,
        taken_by: TakenBy,
    ) -> Result<(Self, Vec<RelPath>)> {
        let root = workspace.root();
        let overlay = writer.overlay()?;
        let rules = TreeRules {
            leaves_out: &|path| root.is_denied(path),
            leaves_out_huge_folders: taken_by == TakenBy::Hook,
            sees_overlooked_edits: true,
        };
        let trees = SnapshotTrees::take(root, &overlay, &rules)?;
        let head = writer.head_tree()?;
        let kept_by_git = match taken_by {
            TakenBy::Call => writer.last_published_commit()?,
            TakenBy::Hook => writer.head()?,
        };
        let mut wanted = vec![&head, &trees.work_tree];
        wanted.extend(&trees.index);
        let pack = writer.keep_trees(&overlay, &wanted, kept_by_git)?;
        let mut left_out = Vec::new();
        for path in trees.left_out.iter().chain(&writer.ignored(&[])?) {
            left_out.push(quote(&writer.git_path(path)));
        }
        let mut permissions = BTreeMap::new();
        for path in &trees.dirty {
            if let Some(bits) = root.permissions(path)
                && bits & 0o044 != 0o044
            {
                permissions.insert(RelPath::new(writer.git_path(path)), bits);
            }
        }
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let checkpoint = Self {
            version: VERSION,
            name: stored_name.to_owned(),
            time: time.as_secs(),
            nanoseconds: time.subsec_nanos(),
            root: quote(writer.prefix()),
            head,
            index: trees.index,
            work_tree: trees.work_tree,
            left_out,
            pack,
            permissions,
            is_automatic: taken_by == TakenBy::Hook,
        };
        Ok((checkpoint, trees.left_out))
    }

    /// The trees of the index and the work tree as they are now, less what this checkpoint could not compare.
    pub fn comparable_trees(&self, root: &Root, overlay: &Overlay) -> Result<SnapshotTrees> {
        let is_unknown = self.blind_spots(&overlay.repo);
        let rules = TreeRules {
            leaves_out: &|path| is_unknown(path) || root.is_denied(path),
            leaves_out_huge_folders: false,
            sees_overlooked_edits: true,
        };
        SnapshotTrees::take(root, overlay, &rules)
    }

    /// The changed files that a checkpoint would leave out. It stores nothing.
    pub fn would_leave_out(workspace: &Workspace) -> Result<Vec<RelPath>> {
        let root = workspace.root();
        let rules = TreeRules {
            leaves_out: &|path| root.is_denied(path),
            leaves_out_huge_folders: false,
            sees_overlooked_edits: true,
        };
        Ok(SnapshotTrees::take(root, &workspace.repo()?.overlay()?, &rules)?.left_out)
    }

    /// The checkpoint that a caller means by `name`.
    ///
    /// `start` is the conversation's own, else its parent's, else the one that belongs to no conversation. For a
    /// caller of no known conversation it is the newest of all.
    pub fn find(workspace: &Workspace, name: &str) -> Result<Option<Self>> {
        let repo = workspace.repo()?;
        if name.contains(':') {
            return Ok(None);
        }
        if name != START {
            return Self::open(&repo, name);
        }
        let mut conversation = workspace.conversation().cloned();
        if conversation.is_none()
            && let Some(newest) = Self::starts(&repo).into_iter().next()
        {
            return Self::open(&repo, &newest.name);
        }
        while let Some(owner) = conversation {
            if let Some(own) = Self::open(&repo, &format!("{START}:{owner}"))? {
                return Ok(Some(own));
            }
            conversation = owner.parent();
        }
        Self::open(&repo, START)
    }

    pub fn open(repo: &Repo, stored_name: &str) -> Result<Option<Self>> {
        let Ok(bytes) = fs::read(Self::path(repo, stored_name)) else {
            return Ok(None);
        };
        let stored: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if stored["version"].as_u64() > Some(VERSION.into()) {
            return Err(ErrorKind::Unsupported.error(
                format!("The checkpoint {stored_name:?} is from a newer morsel."),
                "Upgrade morsel.",
            ));
        }
        let damaged = |cause| {
            ErrorKind::Io.error(
                format!("The checkpoint {stored_name:?} cannot be read: {cause}."),
                "Take it again.",
            )
        };
        Self::deserialize(stored).map(Some).map_err(damaged)
    }

    /// Those that can be read, the newest first; and how many others are damaged, or from a newer morsel.
    pub fn all(repo: &Repo) -> (Vec<Self>, usize) {
        let mut all: Vec<Self> = Vec::new();
        let mut unreadable = 0;
        let entries = fs::read_dir(repo.checkpoint_folder()).into_iter().flatten();
        for file in entries.flatten().map(|entry| entry.path()) {
            if file.extension().is_none_or(|ending| ending != "json") {
                continue;
            }
            match serde_json::from_slice(&fs::read(file).unwrap_or_default()) {
                Ok(checkpoint) => all.push(checkpoint),
                Err(_) => unreadable += 1,
            }
        }
        all.sort_by(|a, b| (b.exact_time(), &a.name).cmp(&(a.exact_time(), &b.name)));
        (all, unreadable)
    }

    /// Every `start` of this work tree, the newest first.
    pub fn starts(repo: &Repo) -> Vec<Self> {
        let (mut all, _) = Self::all(repo);
        all.retain(|checkpoint| checkpoint.shown_name() == START);
        all
    }

    /// As [`Checkpoint::all`], but of all the `start`s only the caller's.
    pub fn visible(workspace: &Workspace) -> Result<(Vec<Self>, usize)> {
        let (mut all, unreadable) = Self::all(&workspace.repo()?);
        let start = Self::find(workspace, START).ok().flatten();
        let start_name = start.map(|start| start.name);
        all.retain(|each| each.shown_name() != START || Some(&each.name) == start_name.as_ref());
        Ok((all, unreadable))
    }

    /// The error for a `name` that is no checkpoint. `what` says what was looked for.
    pub fn unknown(workspace: &Workspace, name: &str, what: &str) -> Error {
        let (all, _) = Self::visible(workspace).unwrap_or_default();
        let hint = if all.is_empty() {
            message!("There are no checkpoints; <git_checkpoint> takes one.")
        } else {
            let names = some_of(all.iter().map(Self::shown_name));
            message!("The checkpoints are {}.", names)
        };
        ErrorKind::NotFound.error(format!("There is no {what} {:?}.", clip(name, 80)), hint)
    }

    /// The files and folders in the root of which it has only the names.
    pub fn names_only(&self, repo: &Repo) -> Vec<RelPath> {
        let names = self.left_out.iter();
        let names = names.filter_map(|name| unquote(name.as_bytes()));
        names
            .filter_map(|(name, _)| repo.root_path(&name))
            .collect()
    }

    /// Returns a predicate that is true for the paths left out of this checkpoint.
    pub fn blind_spots(&self, repo: &Repo) -> impl Fn(&RelPath) -> bool + use<> {
        let mut from_top = Vec::new();
        for name in &self.left_out {
            if let Some((name, _)) = unquote(name.as_bytes()) {
                from_top.push(RelPath::new(name));
            }
        }
        let left_out = PathSet::new(&from_top);
        let repo = repo.clone();
        move |path| !from_top.is_empty() && left_out.has(&RelPath::new(repo.git_path(path)))
    }
}

impl Since {
    /// Whether a caller's `since` is the word for the conversation's start.
    pub fn is_start(given: &str) -> bool {
        given.strip_prefix(PREFIX).unwrap_or(given) == START
    }

    pub fn find(workspace: &Workspace, given: &str) -> Result<Self> {
        let repo = workspace.repo()?;
        let (name, commit) = match given.strip_prefix(PREFIX) {
            Some(name) => (name, None),
            None => (given, repo.find_commit(given)?),
        };
        match (Checkpoint::find(workspace, name)?, commit) {
            (Some(_), Some(_)) => Err(Error::invalid(
                format!("{given:?} is both a checkpoint and a revision."),
                format!("Write {PREFIX}{given} for the one, or {given}^0 for the other."),
            )),
            (Some(checkpoint), None) => {
                let covered = unquote(checkpoint.root.as_bytes()).unwrap_or_default().0;
                if !repo.prefix().starts_with(&covered) {
                    let message =
                        format!("The checkpoint {name:?} covers only {}.", checkpoint.root);
                    let hint = "Run morsel with that as --root, or take it again.";
                    return Err(ErrorKind::OutsideRoot.error(message, hint));
                }
                Ok(Self::Checkpoint(checkpoint))
            }
            (None, Some(commit)) => Ok(Self::Revision(commit)),
            (None, None) => Err(Checkpoint::unknown(
                workspace,
                given,
                "checkpoint or revision",
            )),
        }
    }
}
