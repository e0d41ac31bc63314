//! Looks at both versions of each file, to say what changed in it.

use std::sync::{Arc, Mutex, PoisonError};

use bstr::ByteSlice;

use super::collect::Collected;
use super::hunks::Hunks;
use super::lockfile::{LockFormat, PackageChange};
use super::noise::{self, LinguistAttributes, Noise};
use super::symbols::{self, ChangedName, TouchedOutline};
use super::versions::{ComparedFile, FileVersions, LineRuns};
use crate::base::error::Result;
use crate::base::parallel;
use crate::git::Mode;
use crate::outline::{Language, LayoutProof, Leeway, Outline};
use crate::patch::Change;
use crate::review::map::MapEntry;
use crate::source::role::Role;
use crate::source::{ChangedFileReader, Workspace, decode};

/// Larger files are not looked into.
const MAX_FILE_BYTES: usize = 1 << 20;
/// The same for a file that was asked for alone, and for lock files, which need no syntax tree.
const MAX_LARGE_FILE_BYTES: usize = 16 << 20;

/// A file of the overview, and all that is known of it.
pub(super) struct ReviewedFile<'a> {
    pub entry: &'a MapEntry,
    pub diff: &'a Collected,
    pub role: Role,
    attributes: Change<LinguistAttributes>,
    pub findings: Inspection,
}

/// What the content of a file shows.
#[derive(Default)]
pub(super) struct Inspection {
    pub noise: Option<Noise>,
    pub symbols: Vec<ChangedName>,
    /// The first changed line inside a definition. Those above it tend to be imports.
    pub first_in_definition: Change<usize>,
    /// For a lock file that could be read.
    pub packages: Option<Vec<PackageChange>>,
    /// For a new file.
    pub outline: Option<Arc<Outline>>,
    pub too_large: bool,
    /// Whether it is proven that only white space changed, and none that the language reads.
    pub is_layout_only: bool,
    /// Whether the two versions have the same lines, apart from a CR at their ends.
    pub is_line_ends_only: bool,
    /// For text that can be compared line by line.
    pub versions: Option<FileVersions>,
    /// What stands in for the file's hunks in a brief reply.
    pub residue: Option<Hunks>,
}

impl Inspection {
    /// Names the definitions that hold the `touched` lines.
    pub fn name_symbols(&mut self, outlines: Change<Option<&Outline>>, touched: &Change<LineRuns>) {
        let before = TouchedOutline {
            outline: outlines.before,
            touched: &touched.before,
        };
        let after = TouchedOutline {
            outline: outlines.after,
            touched: &touched.after,
        };
        self.symbols = symbols::changed(&before, &after);
        self.first_in_definition = Change {
            before: before.first_in_definition().unwrap_or(usize::MAX),
            after: after.first_in_definition().unwrap_or(usize::MAX),
        };
    }

    /// A file has symbols or packages, never both.
    pub fn name_count(&self) -> usize {
        self.symbols.len() + self.packages.as_ref().map_or(0, Vec::len)
    }
}

impl<'a> ReviewedFile<'a> {
    /// With the findings that need no content.
    pub fn new(
        entry: &'a MapEntry,
        diff: &'a Collected,
        attributes: Change<LinguistAttributes>,
    ) -> Self {
        Self {
            entry,
            diff,
            role: Role::of(&entry.path, attributes.before),
            attributes,
            findings: Inspection {
                noise: Noise::at_a_glance(&entry.path, attributes, diff),
                ..Inspection::default()
            },
        }
    }

    /// What a reply would show of it, given room.
    pub fn hunks(&self) -> &Hunks {
        self.findings.residue.as_ref().unwrap_or(&self.diff.hunks)
    }

    fn is_worth_reading(&self) -> bool {
        let mut modes = self.diff.header.modes().into_iter().flatten();
        self.diff.hunks.changed_lines > 0
            && modes.all(Mode::is_regular)
            && matches!(self.findings.noise, None | Some(Noise::LockFile))
    }

    fn look_into(&self, workspace: &Workspace, contents: &Change<Vec<u8>>) -> Inspection {
        let Change { before, after } = contents;
        let header = &self.diff.header;
        let path = &self.entry.path;
        let mut findings = Inspection {
            noise: self.findings.noise,
            ..Inspection::default()
        };
        if findings.noise == Some(Noise::LockFile) {
            findings.packages = LockFormat::of(path)
                .and_then(|format| format.changes(&decode(before)?, &decode(after)?));
            return findings;
        }
        if self.is_marked_generated(contents) {
            findings.noise = Some(Noise::Generated);
            return findings;
        }
        if self.diff.may_be_layout_only() {
            findings.is_layout_only = self.differs_in_white_space_only(contents);
            findings.is_line_ends_only =
                before.lines().eq(after.lines()) && before.last() == after.last();
        }

        let mut outlines = Change::<Option<Arc<Outline>>>::default();
        if self.diff.touched.before.run_count() > 0 {
            outlines.before = workspace.outlines().of_bytes(&header.old_path, before);
        }
        if !after.is_empty() {
            outlines.after = workspace.outlines().of_bytes(path, after);
        }
        findings.name_symbols(outlines.as_ref().map(Option::as_deref), &self.diff.touched);
        if header.is_created() {
            findings.outline = outlines.after.clone();
            findings
                .outline
                .take_if(|outline| outline.definitions().is_empty());
        }

        // Line endings that git converts would make every line differ.
        let ends_alike = before.is_empty()
            || after.is_empty()
            || before.contains(&b'\r') == after.contains(&b'\r');
        if ends_alike
            && !header.unmerged
            && let Ok(old_text) = before.to_str()
            && let Ok(new_text) = after.to_str()
        {
            findings.versions = Some(Change {
                before: ComparedFile {
                    path: header.old_path.clone(),
                    text: old_text.to_owned(),
                    outline: outlines.before,
                    touched: self.diff.touched.before.clone(),
                },
                after: ComparedFile {
                    path: path.clone(),
                    text: new_text.to_owned(),
                    outline: outlines.after,
                    touched: self.diff.touched.after.clone(),
                },
            });
        }
        findings
    }

    /// Whether each version that exists says that it is generated.
    fn is_marked_generated(&self, contents: &Change<Vec<u8>>) -> bool {
        let header = &self.diff.header;
        noise::may_guess(self.attributes.after)
            && !header.unmerged
            && (header.is_created() || noise::says_it_is_generated(&contents.before))
            && (header.is_deleted() || noise::says_it_is_generated(&contents.after))
    }

    fn differs_in_white_space_only(&self, contents: &Change<Vec<u8>>) -> bool {
        let (Some(old), Some(new)) = (decode(&contents.before), decode(&contents.after)) else {
            return false;
        };
        Language::detect(self.entry.path.as_bytes(), new.as_bytes())
            .and_then(|language| LayoutProof::new(language, &new))
            .is_some_and(|proof| proof.holds_for(&old, Leeway::WhiteSpace))
    }
}

/// Fills in the findings of `files`. They are read in order, so that the limit on all of them together always falls on
/// the same ones, and are parsed side by side.
pub(super) fn inspect(
    workspace: &Workspace,
    reader: &mut ChangedFileReader,
    files: &mut [ReviewedFile],
) -> Result<()> {
    let wanted: Vec<usize> = (0..files.len())
        .filter(|index| files[*index].is_worth_reading())
        .collect();
    let queue = Mutex::new((reader, wanted.iter()));
    // Each turn takes the next file under the lock, whichever item it was given.
    let take_turn = |_: &usize| -> Result<(usize, Option<Inspection>)> {
        workspace.control.check()?;
        let mut guard = queue.lock().unwrap_or_else(PoisonError::into_inner);
        let (reader, indexes) = &mut *guard;
        let index = *indexes.next().expect("there is a file for each turn");
        let file = &files[index];
        let max_bytes = if file.findings.noise.is_some() || files.len() == 1 {
            MAX_LARGE_FILE_BYTES
        } else {
            MAX_FILE_BYTES
        };
        let contents = reader.read(&file.diff.header, max_bytes)?;
        drop(guard);
        match contents {
            Some(contents) if !file.diff.overflowed => {
                Ok((index, Some(file.look_into(workspace, &contents))))
            }
            _ => Ok((index, None)),
        }
    };
    for turn in parallel::map(&wanted, take_turn) {
        match turn? {
            (index, Some(findings)) => files[index].findings = findings,
            (index, None) => files[index].findings.too_large = true,
        }
    }
    Ok(())
}
