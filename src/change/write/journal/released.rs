//! Reads the second line of versions 1 and 2 of the journal, which had a field for each kind of step.

use std::collections::HashSet;

use serde::Deserialize;

use super::stored::{StepsLine, StoredFileSwap, StoredStages, StoredStep, StoredSwap};
use crate::base::path::quote;
use crate::change::write::operation::{Committing, OpenEnd};
use crate::change::write::step::{BranchMove, HeadMove};
use crate::git::Oid;

#[derive(Deserialize)]
pub(super) struct FieldsLine {
    index: Vec<StoredSwap>,
    intents: HashSet<String>,
    head: Option<Oid>,
    files: Vec<StoredFileSwap>,
    #[serde(default)]
    conflicts: Vec<StoredStages>,
    branch: Option<BranchField>,
    #[serde(default)]
    others: Vec<BranchMove>,
    switch: Option<SwitchField>,
    #[serde(default)]
    sparse: HashSet<String>,
    merge: Vec<MergeField>,
    pack_length: usize,
}

#[derive(Deserialize)]
struct BranchField {
    #[serde(flatten)]
    step: BranchMove,
    committing: Option<Committing>,
}

#[derive(Deserialize)]
struct SwitchField {
    from: String,
    at: Oid,
    to: String,
    /// Whether the operation goes from `to` to `from`.
    back: bool,
}

#[derive(Deserialize)]
struct MergeField {
    name: String,
    before: Option<String>,
    after: Option<String>,
}

impl From<FieldsLine> for StepsLine {
    fn from(line: FieldsLine) -> Self {
        let mut steps = Vec::new();
        for entry in line.index {
            steps.push(StoredStep::Entry {
                intent_to_add: line.intents.contains(&entry.path),
                sparse: line.sparse.contains(&entry.path),
                path: entry.path,
                before: entry.before,
                after: entry.after,
            });
        }
        steps.extend(line.conflicts.into_iter().map(StoredStep::Stages));
        steps.extend(line.files.into_iter().map(StoredStep::File));
        let mut open_end = None;
        if let Some(branch) = line.branch {
            open_end = branch.committing.map(OpenEnd::Commits);
            steps.push(StoredStep::Branch(branch.step));
        }
        steps.extend(line.others.into_iter().map(StoredStep::Branch));
        if let Some(switch) = line.switch {
            let mut step = HeadMove::onto(switch.from, switch.at, switch.to);
            if switch.back {
                std::mem::swap(&mut step.before, &mut step.after);
            }
            steps.push(StoredStep::Head(step));
        }
        for file in line.merge {
            steps.push(StoredStep::StopFile {
                name: file.name,
                before: file.before.map(|text| quote(text.as_bytes())),
                after: file.after.map(|text| quote(text.as_bytes())),
            });
        }
        Self {
            steps,
            clean_files: Vec::new(),
            staged_against: line.head,
            open_end,
            unpushed: None,
            pack_length: line.pack_length,
        }
    }
}
