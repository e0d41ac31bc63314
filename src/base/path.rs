//! Paths below the root: bytes inside, and quoted as git does where they cannot be shown as they are.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt::{self, Write};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use serde::{Serialize, Serializer};

/// A path relative to the root, with `/` between its parts and no `.` or `..`. The empty path is the root.
/// Only in a folder that `--also-read` opens is it absolute.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RelPath(Vec<u8>);

impl RelPath {
    /// Takes bytes that are already in that form, as git prints them.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into())
    }

    /// Takes a path of the system that has no `.` or `..`.
    pub fn from_os(path: &Path) -> Self {
        let parts = path.iter().map(Vec::from_os_str_lossy);
        Self(bstr::join(
            "/",
            parts.map(|part| {
                if *part == *b"/" {
                    Vec::new()
                } else {
                    part.into_owned()
                }
            }),
        ))
    }

    pub fn is_outside(&self) -> bool {
        self.0.starts_with(b"/")
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The path for the system, relative to the root.
    pub fn to_os(&self) -> PathBuf {
        if self.is_root() {
            ".".into()
        } else {
            os_string(&self.0).into()
        }
    }

    /// The path of `inner`, which counts from this folder.
    pub fn join(&self, inner: &Self) -> Self {
        let separator: &[u8] = if self.is_root() || inner.is_root() {
            b""
        } else {
            b"/"
        };
        Self([&self.0, separator, &inner.0].concat())
    }

    /// Whether this is `other`, or lies below it.
    pub fn is_within(&self, other: &Self) -> bool {
        other.is_root()
            || self
                .0
                .strip_prefix(other.as_bytes())
                .is_some_and(|rest| matches!(rest, [] | [b'/', ..]))
    }

    /// The folder that holds this path, and its name there.
    pub fn folder_and_name(&self) -> (&[u8], &[u8]) {
        self.0.rsplit_once_str("/").unwrap_or((b"", &self.0))
    }

    /// The folder that holds this path. The root holds itself.
    pub fn folder(&self) -> Self {
        Self::new(self.folder_and_name().0)
    }

    /// Where `relative`, which may have `.` and `..`, leads from this folder. It never leads above the root.
    pub fn reach(&self, relative: &str) -> Self {
        relative
            .split('/')
            .fold(self.clone(), |path, part| match part {
                "" | "." => path,
                ".." => path.folder(),
                name => path.join(&Self::new(name)),
            })
    }

    /// This path and each folder above it, the root last.
    pub fn and_folders(&self) -> impl Iterator<Item = Self> {
        let ends = [self.0.len()]
            .into_iter()
            .chain(self.0.rfind_iter("/"))
            .chain((!self.is_root()).then_some(0));
        ends.map(|end| Self::new(&self.0[..end]))
    }

    /// The form that names this path in JSON and in arguments: as it is, or quoted if it is not UTF-8.
    pub fn to_argument(&self) -> String {
        match self.0.to_str() {
            _ if self.is_root() => ".".to_owned(),
            Ok(text) => text.to_owned(),
            Err(_) => quote(&self.0),
        }
    }
}

/// The form for text: also quoted if it holds a control character that could break a line or steer a terminal.
impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self.to_argument();
        if shown.contains(|c: char| c.is_control() && c != '\t') {
            f.pad(&quote(&self.0))
        } else {
            f.pad(&shown)
        }
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&quote(&self.0))
    }
}

impl Serialize for RelPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_argument())
    }
}

/// Bytes as an argument or a path of the system. Exact on Unix; elsewhere git's paths are UTF-8.
pub(crate) fn os_string(bytes: &[u8]) -> OsString {
    bytes.to_os_str_lossy().into_owned()
}

/// Quotes as C and git do. Unlike `gix_quote`, it leaves printable UTF-8 alone, so that a name stays readable.
pub(crate) fn quote(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for (start, end, c) in bytes.char_indices() {
        let raw = &bytes[start..end];
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if c.is_control() || !raw.is_utf8() => {
                for byte in raw {
                    _ = write!(out, "\\{byte:03o}");
                }
            }
            _ => out.push(c),
        }
    }
    out + "\""
}

/// Reads a quoted string at the start of `text`, and gives it with what follows.
pub(crate) fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (bytes, length) = gix_quote::ansi_c::undo(text.as_bstr()).ok()?;
    text.starts_with(b"\"")
        .then(|| (bytes.to_vec(), &text[length..]))
}

/// Some files and folders. With none, everything.
pub(crate) struct PathSet(HashSet<RelPath>);

impl PathSet {
    pub fn new(paths: &[RelPath]) -> Self {
        Self(paths.iter().cloned().collect())
    }

    pub fn has(&self, path: &RelPath) -> bool {
        self.0.is_empty() || path.and_folders().any(|path| self.0.contains(&path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoting_round_trips_every_byte() {
        let bytes: Vec<u8> = (0..=255).chain("é\u{fffd}\u{9b}".bytes()).collect();
        let quoted = quote(&bytes);
        assert!(!quoted.contains(char::is_control));
        assert_eq!(unquote(quoted.as_bytes()), Some((bytes, &b""[..])));
    }

    #[test]
    fn only_names_that_need_it_are_quoted() {
        assert_eq!(RelPath::new("a \"b\"\té").to_string(), "a \"b\"\té");
        assert_eq!(RelPath::new("a\nb").to_string(), r#""a\nb""#);
        assert_eq!(RelPath::new("a\nb").to_argument(), "a\nb");
        assert_eq!(RelPath::new(*b"caf\xe9").to_argument(), r#""caf\351""#);
    }

    #[test]
    fn a_folder_holds_what_is_below_it_only() {
        let within = |a: &str, b: &str| RelPath::new(a).is_within(&RelPath::new(b));
        assert!(within("src/a", "src") && within("src", "src") && within("src", ""));
        assert!(!within("src2/a", "src") && !within("src", "src/a"));
    }
}
