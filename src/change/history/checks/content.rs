//! A reorder or a squash must leave the branch's final content as it is, however its conflicts were settled.

use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::wording::some_of;
use crate::change::history::plan::Plan;
use crate::change::merging::Replay;
use crate::git::{Comparison, Oid};

pub(in crate::change::history) fn check_is_kept(
    replay: &Replay,
    plan: &Plan,
    new_tree: &Oid,
) -> Result<()> {
    if !plan.keeps_content {
        return Ok(());
    }
    let swaps = replay
        .writer
        .swaps(&Comparison::of_trees(&plan.stack.head.tree, new_tree))?;
    if swaps.is_empty() {
        return Ok(());
    }
    Err(ErrorKind::Conflict.error(
        format!(
            "In that order, the branch would end with other content in {}.",
            some_of(swaps.iter().map(|swap| &swap.path))
        ),
        message!("Nothing was changed. Settle the last conflict in each with `text` as the file is now. If the content is meant to change,"),
    ).lifted_by("accept"))
}
