//! Reads the output of `git diff -U0 --full-index`, a file at a time.

use std::io::{self, BufRead};
use std::ops::Range;

use bstr::ByteSlice;

use super::{Edits, Hunk, Text};
use crate::base::path::unquote;

/// What follows one `diff --git` line.
#[derive(Debug, Default)]
pub(crate) struct Section {
    /// The new path.
    pub path: Vec<u8>,
    /// The ID of the new content, where it changed. For the work tree, git prints it nowhere else.
    pub new_id: Option<Vec<u8>>,
    pub binary: bool,
    pub edits: Edits,
}

pub(crate) struct Sections<R> {
    reader: R,
    /// The line that is next to be understood; empty at the end.
    line: Vec<u8>,
}

impl<R: BufRead> Sections<R> {
    pub fn new(reader: R) -> io::Result<Self> {
        let mut sections = Self {
            reader,
            line: Vec::new(),
        };
        sections.advance()?;
        Ok(sections)
    }

    pub fn next_section(&mut self) -> io::Result<Option<Section>> {
        let mut section: Option<Section> = None;
        while !self.line.is_empty() {
            let line = self.line.strip_suffix(b"\n").unwrap_or(&self.line);
            match (line.strip_prefix(b"diff --git "), &mut section) {
                (Some(_), Some(_)) => break,
                (Some(names), None) => {
                    section = Some(Section {
                        path: shared_name(names),
                        ..Section::default()
                    })
                }
                (None, None) => {}
                (None, Some(section)) if line.starts_with(b"@@ ") => {
                    let hunk = header(line).ok_or_else(malformed)?;
                    self.advance()?;
                    // Lines are taken by count, so content that looks like a header never is one.
                    self.take(b'-', hunk.old.len(), &mut section.edits.removed)?;
                    self.take(b'+', hunk.new.len(), &mut section.edits.added)?;
                    section.edits.hunks.push(hunk);
                    continue;
                }
                (None, Some(section)) => {
                    if let Some(name) = line.strip_prefix(b"rename to ") {
                        section.path =
                            unquote(name).map_or_else(|| name.to_vec(), |(name, _)| name);
                    } else if let Some((_, ids)) = line
                        .strip_prefix(b"index ")
                        .and_then(|ids| ids.split_once_str(".."))
                    {
                        section.new_id = ids.fields().next().map(<[u8]>::to_vec);
                    }
                    section.binary |= line.starts_with(b"Binary files ");
                }
            }
            self.advance()?;
        }
        Ok(section)
    }

    fn take(&mut self, sign: u8, count: usize, into: &mut Text) -> io::Result<()> {
        let expected = into.len() + count;
        for _ in 0..count {
            into.push(
                self.line
                    .strip_prefix(&[sign])
                    .filter(|line| line.ends_with(b"\n"))
                    .ok_or_else(malformed)?,
            );
            self.advance()?;
        }
        if count > 0 && self.line.starts_with(b"\\") {
            into.drop_final_newline();
            self.advance()?;
        }
        if into.len() == expected {
            Ok(())
        } else {
            Err(malformed())
        }
    }

    fn advance(&mut self) -> io::Result<()> {
        self.line.clear();
        self.reader.read_until(b'\n', &mut self.line).map(drop)
    }
}

/// The name in `a/NAME b/NAME`. Where the two differ, a later line names the file.
fn shared_name(names: &[u8]) -> Vec<u8> {
    let first = unquote(names).map_or_else(|| names[..names.len() / 2].to_vec(), |(name, _)| name);
    first.get(2..).unwrap_or_default().to_vec()
}

fn header(line: &[u8]) -> Option<Hunk> {
    let mut fields = line.split_str(" ").skip(1);
    let mut side = |sign: char| -> Option<Range<usize>> {
        let field = fields.next()?.to_str().ok()?.strip_prefix(sign)?;
        let (start, count) = field.split_once(',').unwrap_or((field, "1"));
        let (start, count) = (
            start.parse::<u32>().ok()? as usize,
            count.parse::<u32>().ok()? as usize,
        );
        let start = start.checked_sub(usize::from(count > 0))?;
        Some(start..start.checked_add(count)?)
    };
    Some(Hunk {
        old: side('-')?,
        new: side('+')?,
    })
}

fn malformed() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a hunk is malformed")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(output: &str) -> io::Result<Vec<Section>> {
        let mut sections = Sections::new(output.as_bytes())?;
        std::iter::from_fn(|| sections.next_section().transpose()).collect()
    }

    #[test]
    fn content_that_looks_like_a_header_is_content() {
        let output = "diff --git a/x b/y b/x b/y\nindex 1..2 100644\n--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n--- a/x\n\
            \\ No newline at end of file\n+++ b/x\n+@@ -1 +1 @@\ndiff --git \"a/t\\tb\" \"b/t\\tb\"\nBinary files differ\n";
        let sections = parse(output).unwrap();
        assert_eq!(
            (sections[0].path.as_slice(), sections[1].path.as_slice()),
            (&b"x b/y"[..], &b"t\tb"[..])
        );
        assert_eq!(sections[0].edits.removed, Text::new("-- a/x"));
        assert_eq!(sections[0].edits.added, Text::new("++ b/x\n@@ -1 +1 @@\n"));
        assert!(sections[1].binary);
    }

    #[test]
    fn a_hunk_that_stops_short_is_an_error() {
        assert!(parse("diff --git a/x b/x\n@@ -1,2 +0,0 @@\n-one\n").is_err());
    }
}
