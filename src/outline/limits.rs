//! The limits of an outline, and the reasons why a text has none.

use std::fmt;

/// Above this size a file gets no outline.
pub(crate) const MAX_BYTES: usize = 32 << 20;

/// A file with more gets no outline, which bounds the memory that one takes.
pub(super) const MAX_DEFINITIONS: usize = 2_000_000;

/// Definitions nest at most this deep; deeper ones count as part of what holds them.
pub(super) const MAX_DEPTH: usize = 32;

/// A name or a signature has at most this many characters.
pub(super) const MAX_LABEL: usize = 200;

/// Why a text has no outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skipped {
    TooLarge,
    Crowded,
    /// The grammar needs far more steps than a text of this size should.
    TooMuchWork,
    /// It would overrun the stack or a buffer of the grammar.
    TooDeep,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => write!(f, "the file is larger than {} MiB", MAX_BYTES >> 20),
            Self::Crowded => write!(f, "the file has more than {MAX_DEFINITIONS} definitions"),
            Self::TooMuchWork => f.write_str("the file takes too much work to parse"),
            Self::TooDeep => f.write_str("the file is nested too deeply to parse"),
        }
    }
}
