//! Turns the patches and conflicts that `list` finds into replies that fit the budget.

mod conflict_row;
mod conflict_sides;
pub(super) mod conflicts;
pub(super) mod patches;
