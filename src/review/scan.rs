//! One pass over a diff: numbers its lines, hides denied files, maps the files and takes the snapshot.

use std::collections::HashSet;
use std::io;

use bstr::ByteSlice;
use encoding_rs::UTF_8;
use sha1::{Digest, Sha1};

use super::map::MapEntry;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::git::{Comparison, Mode, Repo, Stream};
use crate::patch::{DiffLine, DiffReader, FileDiff, LinePlace, NEW};
use crate::source::role::Role;
use crate::source::{ChangeRules, Charset, Content, Root, Workspace};

const PLACEHOLDER: &[u8] = b"[content hidden: this file is on the deny list]\n";
/// Of a larger change, the rest of the code is only counted.
const MAX_CODE_FILES: usize = 1000;

pub(crate) struct DiffScan<'a> {
    reader: DiffReader<Stream>,
    repo: &'a Repo,
    root: &'a Root,
    rules: ChangeRules<'a>,
    hasher: Sha1,
    files: Vec<MapEntry>,
    one_sided: Vec<usize>,
    without_lines: Vec<RelPath>,
    code: ChangedCode,
    number: usize,
    denied: bool,
    /// Set from the placeholder to the end of the hunks that it stands for.
    hiding: bool,
    /// The encodings of the present file's old and new text, once a line has needed them.
    charsets: [Option<Charset>; 2],
    comparison: Comparison,
    paths: Vec<RelPath>,
    /// The new names of denied files, once a file has needed them.
    renamed_from_hidden: Option<HashSet<RelPath>>,
}

/// What is known of a diff once it has been read to its end.
pub(crate) struct Summary {
    pub files: Vec<MapEntry>,
    /// The indexes of the files that are new or deleted.
    pub one_sided: Vec<usize>,
    /// The files whose lines are not in the diff: binary or denied.
    pub without_lines: Vec<RelPath>,
    pub code: ChangedCode,
    pub total_lines: usize,
    pub snapshot: String,
}

/// The files of code whose lines are in a diff.
#[derive(Default)]
pub(crate) struct ChangedCode {
    /// Those of the first files.
    pub headers: Vec<FileDiff>,
    pub count: usize,
}

pub(super) fn is_regular_text(file: &FileDiff) -> bool {
    file.edits.is_some()
        && !file.unmerged
        && file.modes().into_iter().flatten().all(Mode::is_regular)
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
        // Every unstaged diff needs these, and git works on the diff meanwhile.
        let mut renamed_from_hidden = None;
        if *comparison == Comparison::Unstaged {
            let root = workspace.root();
            renamed_from_hidden = Some(root.renamed_from_hidden(repo, comparison, paths)?);
        }
        Ok(Self {
            reader,
            repo,
            root: workspace.root(),
            rules: workspace.root().rules_for_change(repo, comparison),
            hasher: Sha1::new(),
            files: Vec::new(),
            one_sided: Vec::new(),
            without_lines: Vec::new(),
            code: ChangedCode::default(),
            number: 0,
            denied: false,
            hiding: false,
            charsets: [None; 2],
            comparison: comparison.clone(),
            paths: paths.to_vec(),
            renamed_from_hidden,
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
                (DiffLine::FileStart, _) => self.begin_file()?,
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
                line = DiffLine::Remark;
                self.hiding = true;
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

    fn begin_file(&mut self) -> Result<()> {
        let mut path = self.header().path.clone();
        // Git leaves the name in a combined diff relative to the top, whatever it is asked.
        if self.is_combined()
            && let Some(from_root) = self.repo.root_path(path.as_bytes())
        {
            path = from_root;
        }
        self.denied = self.rules.hides_content(&path) || self.had_hidden_name(&path)?;
        self.hiding = false;
        self.charsets = [None; 2];
        let header = self.reader.header();
        if self.denied || header.edits.is_none() {
            self.without_lines.push(path.clone());
        } else if is_regular_text(header) && Role::is_code(&path) {
            self.code.count += 1;
            if self.code.count <= MAX_CODE_FILES {
                self.code.headers.push(header.clone());
            }
        }
        // A change of type comes as two patches.
        if self.files.last().is_none_or(|last| last.path != path) {
            if header.is_created() || header.is_deleted() {
                self.one_sided.push(self.files.len());
            }
            self.files.push(MapEntry {
                path,
                start_line: self.number + 1,
                ..MapEntry::default()
            });
        }
        Ok(())
    }

    /// Whether the present file, at `path`, was renamed from a name whose content is hidden.
    fn had_hidden_name(&mut self, path: &RelPath) -> Result<bool> {
        let header = self.reader.header();
        if header
            .renamed_from()
            .is_some_and(|old| self.rules.hides_content(old))
        {
            return Ok(true);
        }
        // Git shows a renamed file as new if the old name is outside the diff, and as edited once the rename is staged.
        if !header.is_created() && self.comparison != Comparison::Unstaged {
            return Ok(false);
        }
        if self.renamed_from_hidden.is_none() {
            let names = self
                .root
                .renamed_from_hidden(self.repo, &self.comparison, &self.paths)?;
            self.renamed_from_hidden = Some(names);
        }
        let names = self.renamed_from_hidden.as_ref();
        Ok(names.is_some_and(|names| names.contains(path)))
    }

    /// The present line, or the present piece of a very long one.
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
        if charset.encoding.is_ascii_compatible() && charset.encoding != UTF_8 {
            Ok(charset.decode_line(self.text()).as_bytes().to_vec())
        } else {
            Ok(self.text().to_vec())
        }
    }

    /// The old (0) or the new (1) side of the present file, unless it is too large to hold.
    fn content(&self, side: usize) -> Result<Option<Vec<u8>>> {
        if side == 1 && self.comparison.ends_in_work_tree() {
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
            let hint = message!("Its line numbers have moved: start again, without `snapshot`.");
            return Err(ErrorKind::Stale.error("The diff has changed since that snapshot.", hint));
        }
        Ok(Summary {
            files: self.files,
            one_sided: self.one_sided,
            without_lines: self.without_lines,
            code: self.code,
            total_lines: self.number,
            snapshot: present,
        })
    }
}

fn lost(cause: io::Error) -> Error {
    Error::io("read the diff from git", &cause)
}
