//! Looks at both versions of each file, through one git process, to say what changed in it.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;

use super::collect::Collected;
use super::hunks::Hunks;
use super::lockfile::{Format, PackageChange};
use super::noise;
use super::symbols::{self, Side, Symbol};
use super::versions::Versions;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::git::{Mode, Objects, Oid, Repo};
use crate::outline::Outline;
use crate::outline::{Leeway, same_but_for};
use crate::review::map::MapEntry;
use crate::source::{Workspace, decode};

/// Larger files are not looked into, and neither are those that follow once a call has read its total.
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_TOTAL_BYTES: usize = 32 << 20;
/// For a file that was asked for alone, and for lock files, which need no syntax tree.
const MAX_LARGE_FILE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Findings {
    /// Why the file takes one line, if it does.
    pub kind: Option<&'static str>,
    pub symbols: Vec<Symbol>,
    /// The first changed line inside a definition, on each side. Those above it tend to be imports.
    pub first_in_definition: [usize; 2],
    /// For a lock file that could be read.
    pub packages: Option<Vec<PackageChange>>,
    /// For a new file.
    pub outline: Option<Arc<Outline>>,
    pub too_large: bool,
    /// Whether it is proven that only white space changed, and none that the language reads.
    pub is_layout_only: bool,
    /// For text that can be compared line by line.
    pub versions: Option<Versions>,
    /// What stands in for the file's hunks, where a refactoring is folded out of them.
    pub residue: Option<Hunks>,
}

impl Findings {
    pub fn name_symbols(
        &mut self,
        outlines: &[Option<Arc<Outline>>; 2],
        touched: &[Vec<Range<usize>>; 2],
    ) {
        let sides = [0, 1].map(|side| Side {
            outline: outlines[side].as_deref(),
            touched: &touched[side],
        });
        self.symbols = symbols::changed(&sides[0], &sides[1]);
        self.first_in_definition =
            sides.map(|side| side.first_in_definition().unwrap_or(usize::MAX));
    }

    /// A file has symbols or packages, never both.
    pub fn name_count(&self) -> usize {
        self.symbols.len() + self.packages.as_ref().map_or(0, Vec::len)
    }
}

/// What needs no content, for a file with these attributes.
fn kind(path: &RelPath, attributes: [Option<bool>; 2], file: &Collected) -> Option<&'static str> {
    match () {
        () if file.denied => Some("denied"),
        () if file.header.edits.is_none() => Some("binary"),
        () if file.header.unmerged => None,
        () if lock_format(path).is_some() => Some("lock file"),
        () => noise::by_name(path, attributes, file),
    }
}

fn lock_format(path: &RelPath) -> Option<Format> {
    Format::of(path.folder_and_name().1.to_str().ok()?)
}

/// The old and the new content; empty where a side does not exist.
type Contents = [Vec<u8>; 2];

struct Loader<'a> {
    workspace: &'a Workspace,
    objects: Objects,
    in_work_tree: bool,
    is_alone: bool,
    bytes_left: usize,
    next: usize,
}

impl Loader<'_> {
    fn blob(&mut self, oid: Option<&Oid>, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let Some(oid) = oid else {
            return Ok(Some(Vec::new()));
        };
        let fits = self.objects.size(oid)? <= max_bytes as u64;
        fits.then(|| self.objects.read(oid)).transpose()
    }

    /// None if they are too large.
    fn versions(
        &mut self,
        path: &RelPath,
        file: &Collected,
        is_lock: bool,
    ) -> Result<Option<Contents>> {
        let header = &file.header;
        let max_bytes = self.bytes_left.min(if is_lock || self.is_alone {
            MAX_LARGE_FILE_BYTES
        } else {
            MAX_FILE_BYTES
        });

        let Some(old) = self.blob(header.blobs()[0], max_bytes)? else {
            return Ok(None);
        };
        let new = match self.in_work_tree && !header.is_deleted() {
            true => self.workspace.root().read_bytes(path, max_bytes),
            false => self.blob(header.blobs()[1], max_bytes)?,
        };
        self.bytes_left = self
            .bytes_left
            .saturating_sub(old.len() + new.as_ref().map_or(0, Vec::len));
        Ok(new.map(|new| [old, new]))
    }
}

pub(crate) struct Subject<'a> {
    pub entry: &'a MapEntry,
    pub file: &'a Collected,
    pub attributes: [Option<bool>; 2],
}

impl Subject<'_> {
    /// The findings that need no content.
    pub fn at_a_glance(&self) -> Findings {
        Findings {
            kind: kind(&self.entry.path, self.attributes, self.file),
            ..Findings::default()
        }
    }

    fn has_text(&self) -> bool {
        let modes = self.file.header.modes();
        self.file.hunks.changed_lines > 0 && modes.into_iter().flatten().all(Mode::is_regular)
    }

    fn look_into(&self, workspace: &Workspace, [old, new]: &Contents, findings: &mut Findings) {
        let (path, file) = (&self.entry.path, self.file);
        if let Some(format) = findings.kind.and(lock_format(path)) {
            findings.packages = format.changes(&old.to_str_lossy(), &new.to_str_lossy());
            return;
        }
        let present = if file.header.is_deleted() { old } else { new };
        if self.attributes[0].is_none()
            && !file.header.unmerged
            && noise::says_it_is_generated(present)
        {
            findings.kind = Some("generated");
            return;
        }
        findings.is_layout_only =
            file.may_be_layout_only() && differ_in_layout_only(path, old, new);
        let outline = |path, content: &[u8]| {
            (!content.is_empty())
                .then(|| workspace.outlines().of_bytes(path, content))
                .flatten()
        };
        let outlines = [
            (!file.touched[0].is_empty())
                .then(|| outline(&file.header.old_path, old))
                .flatten(),
            outline(path, new),
        ];
        findings.name_symbols(&outlines, &file.touched);
        findings.outline = outlines[1]
            .clone()
            .filter(|outline| file.header.is_created() && !outline.definitions().is_empty());
        // Line endings that git converts would make every line differ.
        let ends_alike =
            old.is_empty() || new.is_empty() || old.contains(&b'\r') == new.contains(&b'\r');
        if let (Ok(old), Ok(new), true) = (
            old.to_str(),
            new.to_str(),
            ends_alike && !file.header.unmerged,
        ) {
            let (paths, texts) = (
                [file.header.old_path.clone(), path.clone()],
                [old.to_owned(), new.to_owned()],
            );
            findings.versions = Some(Versions {
                paths,
                texts,
                outlines,
                touched: file.touched.clone(),
            });
        }
    }
}

/// Files are loaded in order, so that the limit always falls on the same ones, and parsed side by side.
pub(crate) fn inspect(
    workspace: &Workspace,
    repo: &Repo,
    in_work_tree: bool,
    subjects: &[Subject],
) -> Result<Vec<Findings>> {
    let loader = Loader {
        workspace,
        objects: repo.objects()?,
        in_work_tree,
        is_alone: subjects.len() == 1,
        bytes_left: MAX_TOTAL_BYTES,
        next: 0,
    };
    let loader = Mutex::new(loader);
    // Each turn takes the next file under the lock, whichever item it was given.
    let take_turn = |_: &Subject| -> Result<(usize, Findings)> {
        workspace.control.check()?;
        let mut loader = loader.lock().unwrap_or_else(PoisonError::into_inner);
        let (index, subject) = (loader.next, &subjects[loader.next]);
        loader.next += 1;
        let mut findings = subject.at_a_glance();
        if subject.has_text() && matches!(findings.kind, None | Some("lock file")) {
            let versions =
                loader.versions(&subject.entry.path, subject.file, findings.kind.is_some())?;
            drop(loader);
            match versions.filter(|_| !subject.file.overflowed) {
                Some(versions) => subject.look_into(workspace, &versions, &mut findings),
                None => findings.too_large = true,
            }
        }
        Ok((index, findings))
    };
    let mut all = parallel::map(subjects, take_turn)
        .into_iter()
        .collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|(index, _)| *index);
    Ok(all.into_iter().map(|(_, findings)| findings).collect())
}

fn differ_in_layout_only(path: &RelPath, old: &[u8], new: &[u8]) -> bool {
    let Some((old, new)) = decode(old).zip(decode(new)) else {
        return false;
    };
    same_but_for(Leeway::WhiteSpace, path, &old, &new)
}
