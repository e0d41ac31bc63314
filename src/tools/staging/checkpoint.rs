//! `git_checkpoint`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::undo::age;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::wording::{count, put};
use crate::change::{Session, checkpoint};
use crate::reply::{Body, Page};
use crate::source::checkpoint::Checkpoint;
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Records the work tree as it is, untracked files included, so that `since` can later tell the changes made after it
/// from those before. It changes no file, index entry or branch, survives `git gc`, and is never pushed.
///
/// Of denied and ignored files it records only the names, and `since` never selects those.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GitCheckpoint {
    /// `start` by default. Taking a name again replaces it.
    name: Option<String>,
    /// List the checkpoints, and change nothing.
    #[serde(default)]
    list: bool,
    /// Delete the checkpoint `name`.
    #[serde(default)]
    delete: bool,
    /// Say what would be done, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
enum CheckpointReply {
    List {
        checkpoints: Vec<CheckpointRow>,
    },
    Changed {
        name: String,
        replaced: bool,
        deleted: bool,
        dry_run: bool,
        /// Set if a checkpoint was replaced or deleted, which can be undone.
        #[serde(skip_serializing_if = "Option::is_none")]
        operation: Option<String>,
    },
}

#[derive(Serialize)]
struct CheckpointRow {
    name: String,
    /// Seconds since 1970.
    time: u64,
}

impl Tool for GitCheckpoint {
    const INFO: Info = Info {
        name: "git_checkpoint",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Adds,
        description: "Record the work tree before you edit. Then since: \"start\" diffs, commits or discards only later changes.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        if self.list && self.delete {
            return Err(Error::invalid(
                message!("`list` does not go with `delete`."),
                "Give one of them.",
            ));
        }
        if self.list {
            let (all, unreadable) = Checkpoint::visible(cx)?;
            let note = (unreadable > 0).then(|| {
                format!("{unreadable} more cannot be read: damaged, or from a newer morsel.")
            });
            let checkpoints = all
                .into_iter()
                .map(|checkpoint| CheckpointRow {
                    name: checkpoint.shown_name().to_owned(),
                    time: checkpoint.time,
                })
                .collect();
            return Ok(Page::new(CheckpointReply::List { checkpoints }).note(note));
        }
        let name = self.name.unwrap_or_else(|| "start".to_owned());
        let session = Session::new(cx, self.dry_run)?;
        let replaced = !self.delete && checkpoint::exists(&session, &name);
        let outcome = if self.delete {
            checkpoint::delete(&session, &name)?
        } else {
            checkpoint::take(&session, &name)?
        };
        let reply = CheckpointReply::Changed {
            name,
            replaced,
            deleted: self.delete,
            dry_run: self.dry_run,
            operation: outcome.operation.map(|number| number.to_string()),
        };
        Ok(Page::new(reply)
            .notes(outcome.warnings)
            .notes(outcome.notes))
    }
}

impl Body for CheckpointReply {
    fn write(&self, out: &mut String) {
        match self {
            Self::List { checkpoints } => {
                put!(out, "{}.", count(checkpoints.len(), "checkpoint"));
                for row in checkpoints {
                    put!(out, "{} ({})", row.name, age(row.time));
                }
            }
            Self::Changed {
                name,
                replaced,
                deleted,
                dry_run,
                operation,
            } => {
                let verb = match (dry_run, deleted, replaced) {
                    (true, true, _) => "Dry run: would delete",
                    (true, _, true) => "Dry run: would replace",
                    (true, ..) => "Dry run: would take",
                    (_, true, _) => "Deleted",
                    (_, _, true) => "Replaced",
                    _ => "Took",
                };
                match operation {
                    Some(number) => {
                        put!(out, "{verb} the checkpoint {name:?} (operation {number}).")
                    }
                    None => put!(out, "{verb} the checkpoint {name:?}."),
                }
            }
        }
    }
}
