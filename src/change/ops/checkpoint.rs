//! Takes and deletes checkpoints. They live beside git's objects and refs, and change none.

use std::fs;
use std::io::Write;
use std::time::SystemTime;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::{RelPath, quote};
use crate::git::Writer;
use crate::source::Workspace;
use crate::source::checkpoint::{Checkpoint, VERSION, snapshot};

const MAX_CHECKPOINTS: usize = 50;
const MAX_NAME_CHARS: usize = 100;

/// Gives whether it replaces one, and the changed files that it leaves out.
pub(crate) fn take(
    workspace: &Workspace,
    name: &str,
    dry_run: bool,
) -> Result<(bool, Vec<RelPath>)> {
    if name.chars().count() > MAX_NAME_CHARS || name.contains(|c: char| c.is_control() || c == ':')
    {
        return Err(Error::invalid(
            "That cannot name a checkpoint.",
            "Give up to 100 characters, with no colon.",
        ));
    }
    let (repo, root) = (workspace.repo()?, workspace.root());
    let writer = (!dry_run).then(|| repo.writer()).transpose()?;
    let replaces = Checkpoint::path(&repo, name).exists();
    if !replaces && Checkpoint::all(&repo).0.len() >= MAX_CHECKPOINTS {
        return Err(ErrorKind::TooLarge.error(
            "There are 50 checkpoints, which is the limit.",
            "Delete one, or take a name again.",
        ));
    }
    let overlay = writer
        .as_ref()
        .map_or_else(|| repo.overlay(), Writer::overlay)?;
    let (index, work_tree, left_out) = snapshot(root, &overlay, |path| root.is_denied(path))?;
    let Some(writer) = writer else {
        return Ok((replaces, left_out));
    };
    let head = repo.head()?.map_or(Ok(repo.empty_tree()), |head| {
        repo.objects()?.commit(&head).map(|commit| commit.tree)
    })?;
    let trees: Vec<_> = [&head, &work_tree].into_iter().chain(&index).collect();
    let checkpoint = Checkpoint {
        version: VERSION,
        name: name.to_owned(),
        time: SystemTime::UNIX_EPOCH
            .elapsed()
            .map_or(0, |since| since.as_secs()),
        root: quote(repo.prefix()),
        left_out: left_out
            .iter()
            .chain(&repo.ignored(&[])?)
            .map(|path| quote(&repo.git_path(path)))
            .collect(),
        pack: writer.keep_trees(&overlay, &trees)?,
        head,
        index,
        work_tree,
    };
    let store = || {
        let mut file = tempfile::NamedTempFile::new_in(repo.own_folder().join("tmp"))?;
        file.write_all(&serde_json::to_vec(&checkpoint)?)?;
        file.persist(Checkpoint::path(&repo, name))
            .map_err(|failure| failure.error)
    };
    store().map_err(|cause| Error::io("store the checkpoint", &cause))?;
    prune(&writer);
    Ok((replaces, left_out))
}

pub(crate) fn delete(workspace: &Workspace, name: &str, dry_run: bool) -> Result<()> {
    let repo = workspace.repo()?;
    let path = Checkpoint::path(&repo, name);
    if !path.exists() {
        return Err(Checkpoint::unknown(&repo, name, "checkpoint"));
    }
    if !dry_run {
        let writer = repo.writer()?;
        fs::remove_file(path).map_err(|cause| Error::io("delete the checkpoint", &cause))?;
        prune(&writer);
    }
    Ok(())
}

fn prune(writer: &Writer) {
    let (all, unreadable) = Checkpoint::all(writer);
    // Any pack may be the one that such a checkpoint needs.
    if unreadable > 0 {
        return;
    }
    writer.prune_kept_trees(
        &all.iter()
            .map(|each| each.pack.as_str())
            .collect::<Vec<_>>(),
    );
}
