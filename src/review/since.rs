//! The two trees of a diff with `since`. The newer is the work tree, with its untracked files.

use crate::base::conversation::ConversationId;
use crate::base::error::{ErrorKind, Result};
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::clip;
use crate::conversation::{Author, Authorship, by_time_note, is_recorded, left_alone_note};
use crate::git::{Oid, Repo};
use crate::source::Workspace;
use crate::source::checkpoint::{Checkpoint, Since};
use crate::source::snapshot::{SnapshotTrees, TreeRules};

pub(super) struct SinceTrees {
    /// A view of the repository that has both trees.
    pub repo: Repo,
    pub old: Oid,
    pub new: Oid,
    /// What the old tree is, for the reply.
    pub old_name: String,
    /// The changed files that the new tree does not hold.
    pub unrecorded: Vec<RelPath>,
    pub caveats: SinceCaveats,
}

/// What such a diff leaves out, or has, that a caller may not expect.
#[derive(Default)]
pub(super) struct SinceCaveats {
    /// With steps: the caller, and the uncommitted changes that are not surely its own.
    others: Option<(ConversationId, Vec<(RelPath, Author)>)>,
    notes: Vec<&'static str>,
}

impl SinceTrees {
    pub fn find(workspace: &Workspace, given: &str) -> Result<Self> {
        if Since::is_start(given) && is_recorded(workspace) {
            return Self::of_own_lines(workspace, given);
        }
        match Since::find(workspace, given)? {
            Since::Checkpoint(checkpoint) => Self::of_checkpoint(workspace, &checkpoint),
            Since::Revision(commit) => Self::of_merge_base(workspace, &commit, given),
        }
    }

    fn of_own_lines(workspace: &Workspace, given: &str) -> Result<Self> {
        let mut authorship = Authorship::since(workspace, given)?;
        let old = authorship.tree_without_own_changes()?;
        let dirty = workspace.repo()?.uncommitted_files()?.into_keys();
        let others = authorship.others_in(dirty);
        let mut unrecorded = authorship.now.left_out.clone();
        unrecorded.retain(|path| authorship.has_changed(path));
        Ok(Self {
            repo: authorship.overlay.repo,
            old,
            new: authorship.now.work_tree,
            old_name: "without this conversation's lines".to_owned(),
            unrecorded,
            caveats: SinceCaveats {
                others: Some((authorship.asker, others)),
                notes: Vec::new(),
            },
        })
    }

    fn of_checkpoint(workspace: &Workspace, checkpoint: &Checkpoint) -> Result<Self> {
        let repo = workspace.repo()?;
        let overlay = repo.overlay()?;
        let now = checkpoint.comparable_trees(workspace.root(), &overlay)?;
        let mut notes = Vec::from_iter(by_time_note(workspace, checkpoint));
        if repo.head_tree()? != checkpoint.head {
            notes.push(
                "HEAD has moved since, so this includes what was committed, pulled or switched to.",
            );
        }
        Ok(Self {
            repo: overlay.repo,
            old: checkpoint.work_tree.clone(),
            new: now.work_tree,
            old_name: format!("checkpoint {}", checkpoint.shown_name()),
            unrecorded: now.left_out,
            caveats: SinceCaveats {
                others: None,
                notes,
            },
        })
    }

    fn of_merge_base(workspace: &Workspace, commit: &Oid, given: &str) -> Result<Self> {
        let repo = workspace.repo()?;
        let Some(base) = repo.merge_base(commit, &repo.commit("HEAD")?)? else {
            return Err(ErrorKind::NotFound.error(
                format!("{} and HEAD have no merge base.", clip(given, 60)),
                "Compare the commits with A..B. In a shallow clone, fetch more history.",
            ));
        };
        let overlay = repo.overlay()?;
        let rules = TreeRules {
            leaves_out: &|_| false,
            leaves_out_huge_folders: false,
            sees_overlooked_edits: false,
        };
        let now = SnapshotTrees::take(workspace.root(), &overlay, &rules)?;
        Ok(Self {
            repo: overlay.repo,
            old_name: base.short().to_owned(),
            old: base,
            new: now.work_tree,
            unrecorded: now.left_out,
            caveats: SinceCaveats::default(),
        })
    }
}

impl SinceCaveats {
    /// The sentences for a diff of the `wanted` paths.
    pub fn sentences(&self, wanted: &PathSet) -> Vec<String> {
        let mut sentences: Vec<_> = self.notes.iter().map(|note| (*note).to_owned()).collect();
        if let Some((asker, others)) = &self.others {
            let mut others = others.clone();
            others.retain(|(path, _)| wanted.has(path));
            sentences.extend(left_alone_note(asker, others));
        }
        sentences
    }
}
