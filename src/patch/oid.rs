//! Object IDs, file modes, and the two together as a tree or the index holds them.

use std::fmt;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

/// A full object ID in hex. It always comes from git, so it is safe as an argument.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Oid(String);

impl Oid {
    pub fn new(hex: impl AsRef<[u8]>) -> Self {
        Self(hex.as_ref().trim().to_str_lossy().into_owned())
    }

    /// From the binary form that a tree object has.
    pub fn of_bytes(bytes: &[u8]) -> Self {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        let mut hex = String::with_capacity(2 * bytes.len());
        for byte in bytes {
            hex.push(DIGITS[usize::from(byte >> 4)].into());
            hex.push(DIGITS[usize::from(byte & 15)].into());
        }
        Self(hex)
    }

    /// Stands in an entry for content that git has not stored yet, as zeros do in git's own diffs.
    pub fn not_stored() -> Self {
        Self::new("0")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it is the row of zeros that git prints for "none" and for "not stored yet".
    pub fn is_null(&self) -> bool {
        self.0.bytes().all(|digit| digit == b'0')
    }

    /// The form for text. Ten digits tell apart the commits of the largest repositories.
    pub fn short(&self) -> &str {
        self.0.get(..10).unwrap_or(&self.0)
    }
}

impl fmt::Display for Oid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
    Tree,
}

impl Mode {
    /// `None` for the zeros of a side that does not exist.
    pub fn parse(octal: &[u8]) -> Option<Self> {
        match octal {
            b"100755" => Some(Self::Executable),
            [b'1', b'0', b'0', ..] => Some(Self::File),
            b"120000" => Some(Self::Symlink),
            b"160000" => Some(Self::Submodule),
            b"040000" | b"40000" => Some(Self::Tree),
            _ => None,
        }
    }

    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
            Self::Tree => "040000",
        }
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}

/// What a tree or the index has at a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct TreeEntry {
    pub mode: Mode,
    pub oid: Oid,
}
