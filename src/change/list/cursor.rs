//! Where a page of patches begins. A count would skip patches once those of an earlier page are staged.

use super::file::{FileChange, PatchPart};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::{RelPath, unquote};
use crate::patch::Anchor;

/// A place in the listing that staging does not move: a file, a rank in it, and a line of that patch.
#[derive(Clone, Default)]
pub(crate) struct PatchCursor {
    pub path: RelPath,
    pub rank: usize,
    pub line: usize,
}

impl PatchCursor {
    fn rank(change: &FileChange, part: PatchPart) -> usize {
        match (part, change.hunk(part)) {
            (_, Some(hunk)) => {
                3 + if change.anchor() == Anchor::New {
                    hunk.new.start
                } else {
                    hunk.old.start
                }
            }
            (PatchPart::Rename, _) => 0,
            (PatchPart::Mode, _) => 1,
            _ => 2,
        }
    }

    pub fn at(change: &FileChange, part: PatchPart) -> Self {
        Self {
            path: change.path.clone(),
            rank: Self::rank(change, part),
            line: 0,
        }
    }

    pub fn is_reached(&self, change: &FileChange, part: PatchPart) -> bool {
        (&change.path, Self::rank(change, part)) >= (&self.path, self.rank)
    }

    /// `RANK:PATH`, or `RANK+LINE:PATH`.
    pub fn parse(text: &str) -> Result<Self> {
        let parsed = text.split_once(':').and_then(|(place, path)| {
            let (rank, line) = place.split_once('+').unwrap_or((place, "0"));
            let unquoted = unquote(path.as_bytes())
                .map(|(bytes, _)| RelPath::new(bytes))
                .filter(|name| name.to_argument() == path);
            Some(Self {
                path: unquoted.unwrap_or_else(|| RelPath::new(path)),
                rank: rank.parse().ok()?,
                line: line.parse().ok()?,
            })
        });
        parsed.ok_or_else(|| {
            Error::invalid(
                message!("`cursor` is not one that a listing gave."),
                "Leave it out, or send `next` as it is.",
            )
        })
    }

    pub fn text(&self) -> String {
        let line = if self.line > 0 {
            format!("+{}", self.line)
        } else {
            String::new()
        };
        format!("{}{line}:{}", self.rank, self.path.to_argument())
    }
}
