//! Reads the files of code that a change edits.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::git::{Comparison, Repo};
use crate::outline::names::WantedWords;
use crate::outline::{Definition, Language, Outline};
use crate::patch::{Change, Diff, FileDiff, Hunk, Text};
use crate::review::scan::is_regular_text;
use crate::source::role::Role;
use crate::source::{ChangedFileReader, Workspace, decode};

const MAX_FILE_BYTES: usize = 1 << 20;
/// More untracked files of code than this are not somebody's edits.
const MAX_UNTRACKED: usize = 100;
pub(super) const FUNCTION_KINDS: [&str; 3] = ["function", "method", "constructor"];

/// The definitions of one version of a file, by their qualified names.
pub(super) type ByName<'a> = HashMap<String, Vec<&'a Definition>>;

/// `Pool` of the qualified name `Pool.close`, whose own name is `close`.
pub(super) fn owner_in<'a>(symbol: &'a str, name: &str) -> &'a str {
    symbol
        .strip_suffix(name)
        .unwrap_or_default()
        .trim_end_matches(['.', ':'])
}

/// A file of code before and after a change.
pub(super) struct EditedFile {
    pub paths: Change<RelPath>,
    /// With LF for each line end. A version in which the file does not exist is empty.
    pub texts: Change<String>,
    /// The runs of lines that differ, indexed from 0.
    pub hunks: Vec<Hunk>,
    is_deleted: bool,
}

impl EditedFile {
    fn new(header: &FileDiff, contents: &Change<Vec<u8>>) -> Option<Self> {
        let texts = Change {
            before: decode(&contents.before)?.replace("\r\n", "\n"),
            after: decode(&contents.after)?.replace("\r\n", "\n"),
        };
        let paths = Change {
            before: header.old_path.clone(),
            after: header.path.clone(),
        };
        Some(Self {
            is_deleted: header.is_deleted(),
            ..Self::of_texts(paths, texts)
        })
    }

    fn of_texts(paths: Change<RelPath>, texts: Change<String>) -> Self {
        let lines = texts.as_ref().map(|text| Arc::new(Text::new(text.clone())));
        Self {
            paths,
            hunks: Diff::compute(lines.before, lines.after).hunks,
            texts,
            is_deleted: false,
        }
    }

    /// Whether its old path has no file any more.
    pub fn is_gone(&self) -> bool {
        self.is_deleted || self.paths.before != self.paths.after
    }

    /// Whether its new version has more than half the lines of `text`, which is how git tells a rename.
    pub fn has_most_lines_of(&self, text: &str) -> bool {
        let own: HashSet<&str> = self.texts.after.lines().collect();
        let lines = Vec::from_iter(
            text.lines()
                .filter(|line| line.contains(char::is_alphanumeric)),
        );
        2 * lines.iter().filter(|line| own.contains(*line)).count() > lines.len()
    }

    pub fn language(&self) -> Option<Language> {
        let text = if self.texts.after.is_empty() {
            &self.texts.before
        } else {
            &self.texts.after
        };
        Language::detect(self.paths.after.as_bytes(), text.as_bytes())
    }

    /// Whether it has annotations that write accessors and constructors.
    pub fn uses_lombok(&self) -> bool {
        let marks = [
            "@Getter",
            "@Setter",
            "@Data",
            "@Value",
            "ArgsConstructor",
            "@lombok.",
        ];
        let text = &self.texts.after;
        text.contains("lombok") && marks.iter().any(|mark| text.contains(mark))
    }

    pub fn outlines(&self, workspace: &Workspace) -> Option<Change<Arc<Outline>>> {
        let outline = |path, text: &str| {
            if text.is_empty() {
                return Some(Arc::default());
            }
            workspace.outlines().of_bytes(path, text.as_bytes())
        };
        Some(Change {
            before: outline(&self.paths.before, &self.texts.before)?,
            after: outline(&self.paths.after, &self.texts.after)?,
        })
    }

    /// The removed lines and the added ones that are not blank, each with its number.
    pub fn changed_lines(&self) -> Change<Vec<(usize, &str)>> {
        let lines = self
            .texts
            .as_ref()
            .map(|text| Vec::from_iter(text.split('\n')));
        let mut changed = Change::<Vec<(usize, &str)>>::default();
        for hunk in &self.hunks {
            changed.before.extend(
                hunk.old
                    .clone()
                    .map(|index| (index + 1, lines.before[index])),
            );
            changed.after.extend(
                hunk.new
                    .clone()
                    .map(|index| (index + 1, lines.after[index])),
            );
        }
        changed.before.retain(|(_, text)| !text.trim().is_empty());
        changed.after.retain(|(_, text)| !text.trim().is_empty());
        changed
    }

    /// The hunks that add to these lines of the new version, or remove from between them.
    pub fn hunks_in(&self, lines: RangeInclusive<usize>) -> &[Hunk] {
        let first = self
            .hunks
            .partition_point(|hunk| hunk.new.end < *lines.start());
        let past = self
            .hunks
            .partition_point(|hunk| hunk.new.start < *lines.end());
        &self.hunks[first..past.max(first)]
    }
}

/// The files that could be read. `headers` are those of regular files of text.
pub(super) fn read_all(
    workspace: &Workspace,
    reader: &mut ChangedFileReader,
    headers: &[FileDiff],
) -> Result<Vec<EditedFile>> {
    let mut contents = Vec::new();
    for header in headers {
        workspace.control.check()?;
        if let Some(both) = reader.read(header, MAX_FILE_BYTES)? {
            contents.push((header, both));
        }
    }
    let files = parallel::map(&contents, |(header, both)| EditedFile::new(header, both));
    Ok(files.into_iter().flatten().collect())
}

/// The untracked files of code that have one of `names`, as new files. No diff has them, but code is often moved to one.
pub(super) fn untracked_with(
    workspace: &Workspace,
    repo: &Repo,
    names: &WantedWords,
) -> Result<Vec<EditedFile>> {
    let mut paths = repo.untracked(&[])?;
    let root = workspace.root();
    paths.retain(|path| Role::is_code(path) && !root.hides_content(path));
    if paths.len() > MAX_UNTRACKED {
        return Ok(Vec::new());
    }
    let files = parallel::map(&paths, |path| {
        let bytes = root.read_bytes(path, MAX_FILE_BYTES)?;
        let text = decode(&bytes)?;
        names.find_in(&text).next()?;
        let paths = Change {
            before: path.clone(),
            after: path.clone(),
        };
        let texts = Change {
            before: String::new(),
            after: text.replace("\r\n", "\n"),
        };
        Some(EditedFile::of_texts(paths, texts))
    });
    Ok(files.into_iter().flatten().collect())
}

/// Asks git which of `wanted` differ in `comparison`. They lie within `paths`.
pub(super) fn headers_of(
    repo: &Repo,
    comparison: &Comparison,
    paths: &[RelPath],
    wanted: &HashSet<&RelPath>,
) -> Result<Vec<FileDiff>> {
    let mut headers = Vec::new();
    repo.deltas(comparison, paths, true, |mut file| {
        if is_regular_text(&file) && wanted.contains(&file.path) {
            file.edits = None;
            headers.push(file);
        }
        true
    })?;
    Ok(headers)
}
