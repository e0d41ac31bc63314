//! Lines and the changes between them. Pure: bytes in, bytes out.

mod change;
mod diff;
mod exact_markers;
mod file_diff;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod id;
mod marked_region;
mod marked_text;
mod marker_lines;
mod markers;
mod merge;
pub(crate) mod oid;
mod pair;
mod parse;
mod select;
mod text;
mod weave;
mod widening;

pub(crate) use change::Change;
pub(crate) use diff::{Diff, Edits, Hunk};
pub(crate) use file_diff::{FileDiff, read_field, read_records};
pub(crate) use id::{Anchor, Id, hex_digest};
pub(crate) use marked_region::MarkedRegion;
pub(crate) use marked_text::MarkedText;
pub(crate) use markers::{USUAL_MARKER_SIZE, added_markers};
pub(crate) use merge::{Merge, MergeSide, Touching, merge_texts};
pub(crate) use oid::{Mode, Oid, TreeEntry};
pub(crate) use parse::{
    DiffLine, DiffReader, LinePlace, NEW, OLD, THEIRS, hunk_heading, hunk_ranges,
};
pub(crate) use select::{LineFilter, LineSet, PatchRef};
pub(crate) use text::{Text, without_ending};
pub(crate) use weave::{Mark, Moment, Placement, Time, Weave};
