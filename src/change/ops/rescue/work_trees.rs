//! Keeps the uncommitted files of a linked work tree that a shell command removes.
//!
//! The work tree's journal and steps go with its git folder, so this cannot be an operation. Instead the first hook
//! copies the files to the folder that all work trees share. The second drops the copy if the work tree is still there,
//! and otherwise tells the agent where it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::conversation::ConversationId;
use crate::base::error::{Error, Result};
use crate::base::exact_keys;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::conversation::{Authorship, load_stored, save_stored};
use crate::git::{Keepers, Oid, Repo, make_private_folder};
use crate::source::contents::{ContentStore, OnDisk};
use crate::source::snapshot::{EarlierSnapshot, Snapshot};
use crate::source::work_trees::shown;
use crate::source::{RawKind, Workspace};

/// The copies of so many of the latest commands are kept.
const MAX_COMMANDS: usize = 10;

/// What the first hook knows of a work tree. It is stored as `N.json`, beside the folder `N` with the files.
#[derive(Serialize, Deserialize)]
struct DoomedWorkTree {
    root: PathBuf,
    /// The full name of its branch.
    branch: Option<String>,
    head: Option<Oid>,
    /// The uncommitted files that are not the conversation's own, as they were.
    #[serde(with = "exact_keys")]
    foreign: BTreeMap<RelPath, OnDisk>,
}

fn copies_folder(repo: &Repo) -> PathBuf {
    repo.shared_folder().join("removed")
}

/// Copies the uncommitted files of the work trees that the step `key` is about to remove.
pub(crate) fn set_work_trees_aside(
    doomed: &[Workspace],
    conversation: &ConversationId,
    key: &str,
) -> Result<()> {
    for (number, workspace) in doomed.iter().enumerate() {
        let repo = workspace.repo()?;
        let folder = copies_folder(&repo).join(key);
        if number == 0 {
            _ = fs::remove_dir_all(&folder);
            remove_oldest_copies(&repo);
        }
        make_private_folder(&repo.shared_folder())
            .and_then(|()| make_private_folder(&folder))
            .map_err(|cause| Error::io("copy a work tree's changes", &cause))?;
        let copy = folder.join((number + 1).to_string());
        let record = copy_files(workspace, conversation, &copy)?;
        save_stored(&copy.with_extension("json"), &record)?;
    }
    Ok(())
}

fn copy_files(
    workspace: &Workspace,
    conversation: &ConversationId,
    copy: &Path,
) -> Result<DoomedWorkTree> {
    let (repo, root) = (workspace.repo()?, workspace.root());
    let earlier = EarlierSnapshot {
        snapshot: &Snapshot::default(),
        time: 0,
    };
    let mut store = ContentStore::without_saving(&repo);
    let snapshot = Snapshot::take(&repo, root, &mut store, earlier)?;
    let mut authorship = Authorship::read(workspace)?;
    let brought_in = authorship.brought_in_by(conversation);
    let mut record = DoomedWorkTree {
        root: root.path().to_owned(),
        branch: snapshot.branch,
        head: snapshot.head,
        foreign: BTreeMap::new(),
    };
    for (path, file) in snapshot.files {
        if let OnDisk::Stored {
            kind: RawKind::File(_),
            ..
        } = file.disk
        {
            let target = copy.join(path.to_os());
            fs::create_dir_all(target.parent().unwrap_or(copy))
                .and_then(|()| fs::copy(root.path().join(path.to_os()), target))
                .map_err(|cause| Error::io(format_args!("copy {path}"), &cause))?;
        }
        let is_own = authorship.changed_only_by(&path, conversation) && !brought_in.contains(&path);
        if !is_own && file.disk != OnDisk::Absent {
            record.foreign.insert(path, file.disk);
        }
    }
    Ok(record)
}

/// Makes room for the copies of one more command.
fn remove_oldest_copies(repo: &Repo) {
    let entries = fs::read_dir(copies_folder(repo)).into_iter().flatten();
    let mut folders: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    folders.sort_by_cached_key(|folder| fs::metadata(folder).and_then(|it| it.modified()).ok());
    for folder in folders.iter().rev().skip(MAX_COMMANDS - 1) {
        _ = fs::remove_dir_all(folder);
    }
}

/// What to tell the agent of the work trees that the step `key` has removed.
pub(crate) fn removed_work_tree_notices(project: &Workspace, key: &str) -> Result<Vec<String>> {
    let repo = project.repo()?.uninterruptible();
    let folder = copies_folder(&repo).join(key);
    let mut notices = Vec::new();
    for number in 1.. {
        let copy = folder.join(number.to_string());
        let Some(record) = load_stored::<DoomedWorkTree>(&copy.with_extension("json"))? else {
            break;
        };
        _ = fs::remove_file(copy.with_extension("json"));
        if record.root.exists() {
            _ = fs::remove_dir_all(&copy);
        } else {
            notices.extend(notice(project, &repo, &record, &copy)?);
        }
    }
    // Only if it is empty.
    _ = fs::remove_dir(folder);
    Ok(notices)
}

fn notice(
    project: &Workspace,
    repo: &Repo,
    record: &DoomedWorkTree,
    copy: &Path,
) -> Result<Option<String>> {
    // The same command may first have committed, merged or stashed the work, or copied it to the project.
    let mut trees = Vec::new();
    for name in [record.branch.as_deref(), Some("HEAD"), Some("refs/stash")] {
        if let Some(commit) = name.and_then(|name| repo.find_commit(name).ok().flatten()) {
            trees.push(repo.tree(&commit)?);
        }
    }
    let mut copied = Vec::new();
    let mut unkept = Vec::new();
    for path in record.foreign.keys() {
        let Ok(bytes) = fs::read(copy.join(path.to_os())) else {
            unkept.push(path);
            continue;
        };
        let in_project = project.root().raw(path).ok().flatten();
        let mut is_elsewhere = in_project.is_some_and(|file| file.bytes == bytes);
        for tree in &mut trees {
            if let Some(entry) = tree.entry(path)? {
                is_elsewhere |= tree
                    .objects
                    .read(&entry.oid)
                    .is_ok_and(|blob| blob == bytes);
            }
        }
        if !is_elsewhere {
            copied.push(path);
        }
    }

    let mut sentences = Vec::new();
    if !copied.is_empty() {
        let place = copy.canonicalize().unwrap_or(copy.to_owned());
        sentences.push(format!(
            "It had uncommitted work which this conversation did not write: {}. If that was not intended, copy it back from {}.",
            some_of(copied.iter()),
            shown(&place)
        ));
    }
    if !unkept.is_empty() {
        sentences.push(format!(
            "Of its denied or very large files and its symlinks, morsel keeps no copy: {}.",
            some_of(unkept.iter())
        ));
    }
    if let (None, Some(head)) = (&record.branch, &record.head)
        && !repo.is_kept_by(head, Keepers::AllRefs)?
    {
        let head = head.short();
        sentences.push(format!("Its HEAD was at {head}, which is on no branch."));
    }
    if sentences.is_empty() {
        return Ok(None);
    }
    let (root, sentences) = (shown(&record.root), sentences.join(" "));
    Ok(Some(format!(
        "That removed the work tree {root}. {sentences}"
    )))
}
