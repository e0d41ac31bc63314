//! Lines and the changes between them. Pure: bytes in, bytes out.

mod diff;
mod file_diff;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod id;
mod markers;
pub(crate) mod oid;
mod pair;
mod parse;
mod select;
mod text;
mod weave;

pub(crate) use diff::{Diff, Edits, Hunk};
pub(crate) use file_diff::{FileDiff, read_field, read_records};
pub(crate) use id::{Anchor, Id, hex_digest};
pub(crate) use markers::{MarkedRegion, MarkedText, MergeSide, adds_markers};
pub(crate) use oid::{Mode, Oid, TreeEntry};
pub(crate) use parse::{
    DiffLine, DiffReader, LinePlace, NEW, OLD, THEIRS, hunk_heading, hunk_ranges,
};
pub(crate) use select::{LineFilter, LineSet, PatchRef};
pub(crate) use text::{Text, without_ending};
pub(crate) use weave::{Mark, Moment, Placement, Time, Weave};
