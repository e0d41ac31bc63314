//! Searches by regex. `grep` goes over many files, `matches` lays out the matching lines of any of them, and `summary`
//! stands in for a search that has too many to list. `holders` adds the code around the best matches.

pub(crate) mod grep;
mod holders;
pub(super) mod matches;
mod summary;
