//! The `start` checkpoint that a client's hook takes for a conversation. It is no operation, and undo does not see it.

use std::fs;

use super::checkpoint::prune;
use crate::base::error::{Error, Result};
use crate::conversation::{IDLE_LIMIT, MAX_CONVERSATIONS, Registry, age};
use crate::git::Writer;
use crate::source::Workspace;
use crate::source::checkpoint::{Checkpoint, START, TakenBy};

/// Whether the workspace's conversation has a `start` of its own in this work tree.
pub(crate) fn has_own_start(workspace: &Workspace) -> bool {
    let name = Checkpoint::stored_name(workspace, START);
    let is_stored = |repo| Checkpoint::path(&repo, &name).exists();
    workspace.conversation().is_some() && workspace.repo().is_ok_and(is_stored)
}

pub(crate) fn remove_start(workspace: &Workspace) -> Result<()> {
    let name = Checkpoint::stored_name(workspace, START);
    _ = fs::remove_file(Checkpoint::path(&workspace.repo()?, &name));
    Ok(())
}

pub(crate) fn take_start(workspace: &Workspace, writer: &Writer) -> Result<()> {
    let name = Checkpoint::stored_name(workspace, START);
    let path = Checkpoint::path(writer, &name);
    remove_expired_starts(writer);
    let (checkpoint, _) = Checkpoint::make(workspace, writer, &name, TakenBy::Hook)?;
    let store = || writer.put_own_file(&path, &serde_json::to_vec(&checkpoint)?);
    store().map_err(|cause| Error::io("store the checkpoint", &cause))?;
    prune(writer);
    Ok(())
}

/// Removes the `start` of each conversation that has long been idle, and makes room for one more.
fn remove_expired_starts(writer: &Writer) {
    let registry = Registry::read(writer);
    let mut starts = Vec::new();
    for start in Checkpoint::starts(writer) {
        if let Some(conversation) = start.conversation() {
            let last_seen = registry.last_seen(&conversation).unwrap_or_default();
            starts.push((age(last_seen.max(start.exact_time())), start.name));
        }
    }
    starts.sort();
    for (position, (idle, name)) in starts.iter().enumerate() {
        if *idle > IDLE_LIMIT || position + 1 >= MAX_CONVERSATIONS {
            _ = fs::remove_file(Checkpoint::path(writer, name));
        }
    }
}
