//! One pass over a diff: numbers its lines, hides denied files, maps the files and takes the snapshot.

use std::io;

use bstr::ByteSlice;
use encoding_rs::UTF_8;
use sha1::{Digest, Sha1};

use super::map::MapEntry;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::git::{Comparison, Repo, Stream};
use crate::patch::{DiffLine, DiffReader, FileDiff, LinePlace, NEW};
use crate::source::{Charset, Content, Root, Workspace};

const PLACEHOLDER: &[u8] = b"[content hidden: this file is on the deny list]\n";

pub(crate) struct DiffScan<'a> {
    reader: DiffReader<Stream>,
    repo: &'a Repo,
    root: &'a Root,
    hasher: Sha1,
    files: Vec<MapEntry>,
    one_sided: Vec<usize>,
    without_lines: Vec<RelPath>,
    number: usize,
    denied: bool,
    /// Set from the placeholder to the end of the hunks that it stands for.
    hiding: bool,
    /// The encodings of the present file's old and new text, once a line has needed them.
    charsets: [Option<Charset>; 2],
    in_work_tree: bool,
}

/// What is known of a diff once it has been read to its end.
pub(crate) struct Summary {
    pub files: Vec<MapEntry>,
    /// The indexes of the files that are new or deleted.
    pub one_sided: Vec<usize>,
    /// The files whose lines are not in the diff: binary or denied.
    pub without_lines: Vec<RelPath>,
    pub total_lines: usize,
    pub snapshot: String,
}

impl<'a> DiffScan<'a> {
    pub fn start(
        workspace: &'a Workspace,
        repo: &'a Repo,
        comparison: &Comparison,
        paths: &[RelPath],
        unified: Option<usize>,
    ) -> Result<Self> {
        let reader = DiffReader::new(repo.default_diff(comparison, paths, unified)?);
        let (hasher, files, one_sided) = Default::default();
        Ok(Self {
            reader,
            repo,
            root: workspace.root(),
            hasher,
            files,
            one_sided,
            without_lines: Vec::new(),
            number: 0,
            denied: false,
            hiding: false,
            charsets: [None; 2],
            in_work_tree: *comparison == Comparison::Unstaged,
        })
    }

    /// Moves to the next line. All the hunks of a denied file are one [`DiffLine::Remark`].
    pub fn next_line(&mut self) -> Result<Option<DiffLine>> {
        loop {
            while self.read_piece()? {}
            let Some(mut line) = self.reader.next_line().map_err(lost)? else {
                return Ok(None);
            };
            self.hasher.update(self.reader.text());
            match (line, self.files.last_mut()) {
                (DiffLine::FileStart, _) => self.begin_file(),
                (DiffLine::Content(place), Some(file)) => {
                    file.added += usize::from(place.is_added());
                    file.removed += usize::from(place.is_removed());
                }
                _ => {}
            }
            if self.hiding {
                continue;
            }
            if self.denied && !matches!(line, DiffLine::FileStart | DiffLine::FileHeader) {
                (line, self.hiding) = (DiffLine::Remark, true);
            }
            self.number += 1;
            if let Some(file) = self.files.last_mut() {
                file.end_line = self.number;
            }
            return Ok(Some(line));
        }
    }

    /// Moves to the next piece of a very long line, if it has one.
    pub fn next_piece(&mut self) -> Result<bool> {
        Ok(!self.hiding && self.read_piece()?)
    }

    fn read_piece(&mut self) -> Result<bool> {
        let more = self.reader.next_piece().map_err(lost)?;
        if more {
            self.hasher.update(self.reader.text());
        }
        Ok(more)
    }

    fn begin_file(&mut self) {
        let header = self.reader.header();
        // Git leaves the name in a combined diff relative to the top, whatever it is asked.
        let from_top = self.repo.root_path(header.path.as_bytes());
        let path = from_top.filter(|_| self.reader.is_combined());
        let path = path.unwrap_or_else(|| header.path.clone());
        let is_denied = |path| self.root.is_denied(path);
        self.denied = is_denied(&path) || header.renamed_from().is_some_and(is_denied);
        self.without_lines
            .extend((self.denied || header.edits.is_none()).then(|| path.clone()));
        self.hiding = false;
        self.charsets = [None; 2];
        // A change of type comes as two patches.
        if self.files.last().is_none_or(|last| last.path != path) {
            self.one_sided
                .extend((header.is_created() || header.is_deleted()).then_some(self.files.len()));
            self.files.push(MapEntry {
                path,
                start_line: self.number + 1,
                ..MapEntry::default()
            });
        }
    }

    pub fn text(&self) -> &[u8] {
        if self.hiding {
            PLACEHOLDER
        } else {
            self.reader.text()
        }
    }

    /// The present line of content in UTF-8. Alone it is too short to tell its encoding, so its file is asked.
    pub fn decoded_text(&mut self, place: LinePlace) -> Result<Vec<u8>> {
        if self.text().is_utf8() {
            return Ok(self.text().to_vec());
        }
        let side = usize::from(place.on[NEW]);
        if self.charsets[side].is_none() {
            self.charsets[side] = self.content(side)?.map(|content| Charset::of(&content));
        }
        let charset = *self.charsets[side].get_or_insert_with(|| Charset::of(self.reader.text()));
        Ok(
            match charset.encoding.is_ascii_compatible() && charset.encoding != UTF_8 {
                true => charset.decode_line(self.text()).as_bytes().to_vec(),
                false => self.text().to_vec(),
            },
        )
    }

    /// The old or the new side of the present file, unless it is too large to hold.
    fn content(&self, side: usize) -> Result<Option<Vec<u8>>> {
        if side == 1 && self.in_work_tree {
            let most = Content::MAX_HELD_BYTES as usize;
            return Ok(self
                .files
                .last()
                .and_then(|file| self.root.read_bytes(&file.path, most)));
        }
        let Some(blob) = self.header().blobs()[side] else {
            return Ok(None);
        };
        let mut objects = self.repo.objects()?;
        let fits = objects.size(blob)? <= Content::MAX_HELD_BYTES;
        fits.then(|| objects.read(blob)).transpose()
    }

    /// The number of the present line in the whole diff.
    pub fn number(&self) -> usize {
        self.number
    }

    pub fn header(&self) -> &FileDiff {
        self.reader.header()
    }

    pub fn is_combined(&self) -> bool {
        self.reader.is_combined()
    }

    pub fn is_denied(&self) -> bool {
        self.denied
    }

    /// The files so far; the last is the present one.
    pub fn files(&self) -> &[MapEntry] {
        &self.files
    }

    /// Reads the rest, and fails as `stale` unless the diff is the one that `snapshot` names.
    pub fn finish(mut self, snapshot: Option<&str>) -> Result<Summary> {
        while self.next_line()?.is_some() {}
        self.reader.into_inner().finish()?;
        let present: String = self.hasher.finalize()[..6]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        if snapshot.is_some_and(|given| given != present) {
            let hint = "Its line numbers have moved: start again, without `snapshot`.";
            return Err(ErrorKind::Stale.error("The diff has changed since that snapshot.", hint));
        }
        Ok(Summary {
            files: self.files,
            one_sided: self.one_sided,
            without_lines: self.without_lines,
            total_lines: self.number,
            snapshot: present,
        })
    }
}

fn lost(cause: io::Error) -> Error {
    Error::io("read the diff from git", &cause)
}
