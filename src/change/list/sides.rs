//! The sides that a tool takes IDs from.

use crate::change::list::file::FileChange;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sides {
    Unstaged,
    Staged,
    Either,
    Commits,
}

impl Sides {
    pub fn offers(self, change: &FileChange) -> bool {
        match self {
            Self::Unstaged => change.is_unstaged(),
            Self::Staged => change.is_staged(),
            Self::Either => change.is_unstaged() || change.is_staged(),
            Self::Commits => !change.is_unstaged() && !change.is_staged(),
        }
    }

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Unstaged => "unstaged ",
            Self::Staged => "staged ",
            Self::Either => "",
            Self::Commits => "committed ",
        }
    }
}
