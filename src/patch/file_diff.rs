//! One changed file, as git's raw record or the header of its patch describes it.

use std::io::{self, BufRead};

use bstr::ByteSlice;

use super::diff::Edits;
use super::oid::{Mode, Oid, TreeEntry};
use crate::base::path::{RelPath, unquote};

#[derive(Clone, Debug, Default)]
pub(crate) struct FileDiff {
    pub path: RelPath,
    /// The same as `path` but for a rename.
    pub old_path: RelPath,
    /// Its ID is null where git does not print one.
    pub old: Option<TreeEntry>,
    /// For the work tree, its object may not be stored.
    pub new: Option<TreeEntry>,
    /// None where the content has no lines. Empty where the hunks were not kept.
    pub edits: Option<Edits>,
    pub unmerged: bool,
    pub untracked: bool,
    /// Whether it is untracked, and so large that its lines come only when asked for.
    pub large: bool,
}

impl FileDiff {
    pub fn renamed_from(&self) -> Option<&RelPath> {
        (self.old_path != self.path).then_some(&self.old_path)
    }

    pub fn is_created(&self) -> bool {
        self.old.is_none()
    }

    pub fn is_deleted(&self) -> bool {
        self.new.is_none()
    }

    /// The old mode and the new.
    pub fn modes(&self) -> [Option<Mode>; 2] {
        [&self.old, &self.new].map(|side| side.as_ref().map(|entry| entry.mode))
    }

    /// The old blob and the new, where git named them.
    pub fn blobs(&self) -> [Option<&Oid>; 2] {
        [&self.old, &self.new].map(|side| Some(&side.as_ref()?.oid).filter(|oid| !oid.is_null()))
    }

    /// The file that a patch begins with `line`. Until a later line says more, it is a text file on both sides.
    pub(super) fn starting_with(line: &[u8]) -> Option<Self> {
        let after = |prefix: &str| line.strip_prefix(prefix.as_bytes());
        let path = if let Some(names) = after("diff --git ") {
            // Unless a rename says otherwise, the two names are the same, so the second is the second half.
            let second = name(names.get(names.len() / 2 + 1..).unwrap_or_default());
            RelPath::new(second.as_bytes().get(2..).unwrap_or_default())
        } else if let Some(path) = after("diff --cc ") {
            name(path)
        } else {
            RelPath::new(after("* Unmerged path ")?)
        };
        Some(Self {
            old_path: path.clone(),
            path,
            old: entry(b"100644", b""),
            new: entry(b"100644", b""),
            edits: Some(Edits::default()),
            unmerged: after("diff --git ").is_none(),
            untracked: false,
            large: false,
        })
    }

    /// Takes in one more line of the patch's header.
    pub(super) fn learn(&mut self, line: &[u8]) {
        let after = |prefix: &str| line.strip_prefix(prefix.as_bytes());
        if let Some(path) = after("rename from ") {
            self.old_path = name(path);
        } else if let Some(path) = after("rename to ") {
            self.path = name(path);
        } else if let Some(mode) = after("new file mode ") {
            (self.old, self.new) = (None, entry(mode, b""));
        } else if let Some(mode) = after("deleted file mode ") {
            (self.old, self.new) = (entry(mode, b""), None);
        } else if let Some(mode) = after("old mode ") {
            self.old = entry(mode, b"");
        } else if let Some(mode) = after("new mode ") {
            self.new = entry(mode, b"");
        } else if let Some((old, rest)) = after("index ").and_then(|ids| ids.split_once_str("..")) {
            let (new, mode) = rest.split_once_str(" ").unwrap_or((rest, b""));
            for (side, id) in [(&mut self.old, old), (&mut self.new, new)] {
                // A conflict has several old IDs.
                if let (Some(side), true) = (side, id.iter().all(u8::is_ascii_hexdigit)) {
                    side.oid = Oid::new(id);
                    side.mode = Mode::parse(mode).unwrap_or(side.mode);
                }
            }
        } else if after("Binary files ").is_some() {
            self.edits = None;
        }
    }
}

/// Reads the records of `--raw -z`, until something else comes next.
pub(crate) fn read_records(input: &mut impl BufRead) -> io::Result<Vec<FileDiff>> {
    std::iter::from_fn(|| read_record(input).transpose()).collect()
}

fn read_record(input: &mut impl BufRead) -> io::Result<Option<FileDiff>> {
    if !input.fill_buf()?.starts_with(b":") {
        return Ok(None);
    }
    let record = read_field(input)?;
    let [old_mode, new_mode, old_id, new_id, status] = record[1..].fields().collect::<Vec<_>>()[..]
    else {
        return Err(io::Error::other("a record is malformed"));
    };
    let old_path = RelPath::new(read_field(input)?);
    let path = match status[0] {
        b'R' => RelPath::new(read_field(input)?),
        _ => old_path.clone(),
    };
    Ok(Some(FileDiff {
        path,
        old_path,
        old: entry(old_mode, old_id),
        new: entry(new_mode, new_id),
        edits: Some(Edits::default()),
        unmerged: status == b"U",
        untracked: false,
        large: false,
    }))
}

/// What comes before the next NUL.
pub(crate) fn read_field(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    input.read_until(0, &mut field)?;
    field.pop_if(|last| *last == 0);
    Ok(field)
}

fn entry(mode: &[u8], id: &[u8]) -> Option<TreeEntry> {
    let oid = Oid::new(id);
    Mode::parse(mode).map(|mode| TreeEntry { mode, oid })
}

fn name(shown: &[u8]) -> RelPath {
    RelPath::new(unquote(shown).map_or_else(|| shown.to_vec(), |(bytes, _)| bytes))
}
