//! What a reply holds of one file, at a given level of detail.

use serde::{Serialize, Serializer};

use super::inspect::ReviewedFile;
use super::lockfile::PackageChange;
use super::noise::Noise;
use super::symbols::{ChangedName, SymbolChange, listing};
use crate::base::path::RelPath;
use crate::base::wording::put;
use crate::git::Mode;
use crate::outline::{Definition, Outline};
use crate::patch::Change;
use crate::review::map::MapEntry;

/// A smaller share could go to imports alone, so its lines begin at the first definition that changed.
const IMPORTS_BYTES: usize = 1000;

/// How much a file may show.
#[derive(Clone, Copy)]
pub(super) struct FileDetail {
    /// How many symbols or packages.
    pub names: usize,
    /// The bytes that its hunks may take.
    pub share: usize,
}

/// A fact about a file that its hunks do not show.
#[derive(Clone, Copy, PartialEq)]
enum FileNote {
    Conflict,
    New,
    Deleted,
    TypeChanged,
    WhitespaceOnly,
    LineEndsOnly,
    Submodule,
    Symlink,
    Executable,
    NowExecutable,
    NoLongerExecutable,
    Noise(Noise),
    NoVersionChanged,
}

impl FileNote {
    fn words(self) -> &'static str {
        match self {
            Self::Conflict => "conflict",
            Self::New => "new",
            Self::Deleted => "deleted",
            Self::TypeChanged => "type changed",
            Self::WhitespaceOnly => "whitespace only",
            Self::LineEndsOnly => "line endings changed",
            Self::Submodule => "submodule",
            Self::Symlink => "symlink",
            Self::Executable => "executable",
            Self::NowExecutable => "now executable",
            Self::NoLongerExecutable => "no longer executable",
            Self::Noise(noise) => noise.name(),
            Self::NoVersionChanged => "no version changed",
        }
    }

    fn of_modes([old, new]: [Option<Mode>; 2]) -> Option<Self> {
        match (old, new) {
            (_, Some(Mode::Submodule)) | (Some(Mode::Submodule), None) => Some(Self::Submodule),
            (_, Some(Mode::Symlink)) | (Some(Mode::Symlink), None) => Some(Self::Symlink),
            (None, Some(Mode::Executable)) => Some(Self::Executable),
            (Some(Mode::File), Some(Mode::Executable)) => Some(Self::NowExecutable),
            (Some(Mode::Executable), Some(Mode::File)) => Some(Self::NoLongerExecutable),
            _ => None,
        }
    }

    fn all_of(file: &ReviewedFile) -> Vec<Self> {
        let header = &file.diff.header;
        let findings = &file.findings;
        let mut notes = Vec::new();
        for (holds, note) in [
            (header.unmerged, Self::Conflict),
            (header.is_created(), Self::New),
            (header.is_deleted(), Self::Deleted),
            (file.diff.type_changed, Self::TypeChanged),
            (findings.is_layout_only, Self::WhitespaceOnly),
            (findings.is_line_ends_only, Self::LineEndsOnly),
        ] {
            if holds {
                notes.push(note);
            }
        }
        notes.extend(Self::of_modes(header.modes()));
        notes.extend(findings.noise.map(Self::Noise));
        if findings.packages.as_ref().is_some_and(Vec::is_empty) {
            notes.push(Self::NoVersionChanged);
        }
        notes
    }
}

impl Serialize for FileNote {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.words())
    }
}

/// A line of the outline that stands in for a long new file.
#[derive(Serialize)]
struct NewDefinition {
    name: String,
    r#type: &'static str,
    line: usize,
    signature: String,
    #[serde(skip)]
    depth: usize,
}

#[derive(Default, Serialize)]
pub(super) struct OverviewFile {
    #[serde(flatten)]
    pub entry: MapEntry,
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_from: Option<RelPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<FileNote>,
    symbols: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    added_symbols: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    removed_symbols: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    packages: Option<Vec<PackageChange>>,
    /// Hunks, without the file's header.
    #[serde(skip_serializing_if = "String::is_empty")]
    diff: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    definitions: Vec<NewDefinition>,
    /// How many symbols or packages are left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub more_names: usize,
    /// Whether `diff` is less than all the hunks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    /// Whether it has hunks that are never shown, being noise.
    #[serde(skip)]
    pub hides_noise: bool,
    /// Whether its hunks are those of a brief reply, which name their definitions.
    #[serde(skip)]
    pub is_residue: bool,
    /// The symbols or packages, as its line gives them.
    #[serde(skip)]
    names: Vec<String>,
    /// What stands in for the hunks, for their title.
    #[serde(skip)]
    extent: String,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl OverviewFile {
    pub fn new(file: &ReviewedFile, detail: FileDetail) -> Self {
        let findings = &file.findings;
        let symbols = &findings.symbols[..detail.names.min(findings.symbols.len())];
        let names_of = |change: SymbolChange| {
            let those = symbols.iter().filter(|symbol| symbol.change == change);
            those.map(ChangedName::qualified).collect()
        };
        let mut shown = Self {
            entry: file.entry.clone(),
            renamed_from: file.diff.header.renamed_from().cloned(),
            notes: FileNote::all_of(file),
            symbols: symbols.iter().map(ChangedName::qualified).collect(),
            added_symbols: names_of(SymbolChange::Added),
            removed_symbols: names_of(SymbolChange::Removed),
            more_names: findings.name_count().saturating_sub(detail.names),
            hides_noise: findings.noise.is_some_and(Noise::has_lines),
            is_residue: findings.residue.is_some(),
            names: listing(symbols),
            ..Self::default()
        };
        if let Some(packages) = &findings.packages {
            let packages = &packages[..detail.names.min(packages.len())];
            shown.names = packages.iter().map(ToString::to_string).collect();
            shown.packages = Some(packages.to_vec());
        }
        if findings.noise.is_none() {
            shown.add_content(file, detail.share);
        }
        shown
    }

    /// Adds the hunks if they fit `share`. Otherwise a new file gets its outline, and an edited one a sample.
    fn add_content(&mut self, file: &ReviewedFile, share: usize) {
        let hunks = file.hunks();
        if let Some(whole) = hunks.whole(share) {
            self.diff = whole.to_owned();
            return;
        }
        self.cut = true;
        if file.diff.header.is_deleted() && !self.is_residue {
            return;
        }
        if let Some(outline) = &file.findings.outline {
            self.definitions = outline_within(outline, share);
            let all = outline.definitions().len();
            self.extent = if self.definitions.len() == all {
                " (outline)".to_owned()
            } else {
                format!(" (outline, {} of {all})", self.definitions.len())
            };
            return;
        }
        let mut sample = hunks.sample(share, Change::default());
        if sample.count < hunks.changed_lines && share < IMPORTS_BYTES {
            sample = hunks.sample(share, file.findings.first_in_definition);
        }
        self.diff = sample.text;
        self.extent = if sample.count == hunks.changed_lines {
            " (no context)".to_owned()
        } else {
            format!(" ({} of {} lines)", sample.count, hunks.changed_lines)
        };
    }

    pub fn shows_content(&self) -> bool {
        !self.diff.is_empty() || !self.definitions.is_empty()
    }

    /// Whether there is more to say of it than a claim would, which names its path.
    pub fn has_own_remarks(&self) -> bool {
        self.renamed_from.is_some()
            || self
                .notes
                .iter()
                .any(|note| *note != FileNote::WhitespaceOnly)
    }

    /// Its notes in brackets, or nothing.
    pub fn remarks(&self) -> String {
        let mut remarks = Vec::new();
        if let Some(source) = &self.renamed_from {
            remarks.push(format!("renamed from {source}"));
        }
        remarks.extend(self.notes.iter().map(|note| note.words().to_owned()));
        if remarks.is_empty() {
            return String::new();
        }
        format!(" ({})", remarks.join(", "))
    }

    /// Its line in the list of files.
    pub fn write_line(&self, out: &mut String) {
        let mut line = format!("{}{}", self.entry, self.remarks());
        if !self.names.is_empty() {
            line += &format!(": {}", self.names.join(", "));
            if self.more_names > 0 {
                line += &format!(" and {} more", self.more_names);
            }
        }
        put!(out, "{line}");
    }

    /// Its hunks under their title. That has its remarks if it has no line in the list of files.
    pub fn write_content(&self, out: &mut String, is_listed: bool) {
        let remarks = if is_listed {
            String::new()
        } else {
            self.remarks()
        };
        put!(out, "=== {}{remarks}{}", self.entry.path, self.extent);
        out.push_str(&self.diff);
        for each in &self.definitions {
            put!(
                out,
                "{} {}{}",
                each.line,
                " ".repeat(each.depth),
                each.signature
            );
        }
    }
}

/// The levels of the outline that fit `room` bytes; or else the start of its top level.
fn outline_within(outline: &Outline, room: usize) -> Vec<NewDefinition> {
    let bytes = |each: &Definition| each.signature.len() + each.depth + 6;
    let down_to = |depth: usize| {
        outline
            .definitions()
            .iter()
            .filter(move |each| each.depth <= depth)
    };
    let fits = |depth: &usize| down_to(*depth).map(bytes).sum::<usize>() <= room;
    let depth = [usize::MAX, 2, 1].into_iter().find(fits).unwrap_or(0);
    let mut shown = Vec::new();
    let mut used = 0;
    for each in down_to(depth) {
        used += bytes(each);
        if used > room {
            break;
        }
        shown.push(NewDefinition {
            name: each.name.clone(),
            r#type: each.kind,
            line: each.line,
            signature: each.signature.clone(),
            depth: each.depth,
        });
    }
    shown
}
