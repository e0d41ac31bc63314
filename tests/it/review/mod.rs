//! The tools for reviewing changes and history.

mod candour;
mod diff;
mod diff_search;
mod folds;
mod left_to_do;
mod left_to_do_kinds;
mod left_to_do_proofs;
mod left_to_do_reach;
mod left_to_do_successors;
mod left_to_do_types;
mod log;
mod notes;
mod overview;
mod overview_budget;
mod overview_noise;
mod previous;
mod refactoring;
mod replacements;
mod status;
mod unreadable;
