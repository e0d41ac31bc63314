//! The overview's reply, and what it holds of one file at a given level of detail.

use serde::Serialize;

use super::inspect::{Findings, Subject};
use super::lockfile::PackageChange;
use super::refactoring::Refactoring;
use super::resolutions::Resolution;
use super::symbols::{Symbol, SymbolChange, listing};
use crate::base::path::RelPath;
use crate::base::wording::put;
use crate::git::{Mode, Oid};
use crate::outline::{Definition, Outline};
use crate::reply::Body;
use crate::review::map::MapEntry;
use crate::review::sides::Compared;

/// A smaller share could go to imports alone, so its lines begin at the first definition that changed.
const IMPORTS_BYTES: usize = 1000;

#[derive(Clone, Serialize)]
pub(crate) struct CommitHeading {
    pub sha: Oid,
    pub author: String,
    pub date: String,
    #[serde(skip)]
    pub byline: String,
    pub parents: Vec<Oid>,
    pub message: String,
}

#[derive(Serialize)]
pub(crate) struct Overview {
    #[serde(flatten)]
    pub commit: Option<CommitHeading>,
    pub compared: Compared,
    pub total_files: usize,
    pub added: usize,
    pub removed: usize,
    pub total_lines: usize,
    pub snapshot: String,
    pub files: Vec<OverviewFile>,
    #[serde(flatten)]
    pub refactoring: Refactoring,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resolutions: Vec<Resolution>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untracked: Vec<RelPath>,
    /// Whether all hunks are shown, and name their definitions, so that a list of the files would only repeat them.
    #[serde(skip)]
    pub is_whole: bool,
}

/// How much each file may show.
#[derive(Clone, Copy, Default)]
pub(crate) struct FileDetail {
    /// How many symbols or packages.
    pub names: usize,
    /// The bytes up to which hunks are shown whole.
    pub share: usize,
}

#[derive(Serialize)]
struct Signature {
    name: String,
    r#type: &'static str,
    line: usize,
    signature: String,
    #[serde(skip)]
    depth: usize,
}

#[derive(Default, Serialize)]
pub(crate) struct OverviewFile {
    #[serde(flatten)]
    entry: MapEntry,
    #[serde(skip_serializing_if = "Option::is_none")]
    renamed_from: Option<RelPath>,
    /// Such as `new`, `binary` or `now executable`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'static str>,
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
    definitions: Vec<Signature>,
    /// How many symbols or packages are left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub more_names: usize,
    /// Whether `diff` is less than all the hunks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cut: bool,
    #[serde(skip)]
    pub is_noise: bool,
    /// Whether its hunks are those that a refactoring leaves.
    #[serde(skip)]
    is_residue: bool,
    #[serde(skip)]
    names: Vec<String>,
    /// What stands in for the hunks, for its title.
    #[serde(skip)]
    extent: String,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl OverviewFile {
    pub fn new(subject: &Subject, findings: &Findings, detail: FileDetail) -> Self {
        let (header, hunks) = (
            &subject.file.header,
            findings.residue.as_ref().unwrap_or(&subject.file.hunks),
        );
        let mut file = Self {
            entry: subject.entry.clone(),
            renamed_from: header.renamed_from().cloned(),
            notes: notes(subject, findings),
            is_residue: findings.residue.is_some(),
            is_noise: findings
                .kind
                .is_some_and(|kind| !["binary", "denied"].contains(&kind)),
            ..Self::default()
        };
        let symbols = &findings.symbols[..detail.names.min(findings.symbols.len())];
        let names_of = |change| {
            symbols
                .iter()
                .filter(move |symbol| symbol.change == change)
                .map(Symbol::qualified)
        };
        file.symbols = symbols.iter().map(Symbol::qualified).collect();
        file.added_symbols = names_of(SymbolChange::Added).collect();
        file.removed_symbols = names_of(SymbolChange::Removed).collect();
        file.names = listing(symbols);
        file.packages = findings
            .packages
            .as_ref()
            .map(|all| all.iter().take(detail.names).cloned().collect());
        file.names
            .extend(file.packages.iter().flatten().map(ToString::to_string));
        file.more_names = findings.name_count().saturating_sub(detail.names);
        if findings.kind.is_some() {
            return file;
        }
        match (hunks.whole(detail.share), &findings.outline) {
            (Some(whole), _) => file.diff = whole.to_owned(),
            (None, _) if header.is_deleted() && findings.residue.is_none() => file.cut = true,
            (None, Some(outline)) => {
                (file.cut, file.definitions) = (true, signatures(outline, detail.share));
                file.extent = match (file.definitions.len(), outline.definitions().len()) {
                    (shown, all) if shown == all => " (outline)".to_owned(),
                    (shown, all) => format!(" (outline, {shown} of {all})"),
                };
            }
            (None, None) => {
                let (mut diff, mut shown) = hunks.sample(detail.share, [0, 0]);
                if shown < hunks.changed_lines && detail.share < IMPORTS_BYTES {
                    (diff, shown) = hunks.sample(detail.share, findings.first_in_definition);
                }
                (file.cut, file.diff) = (true, diff);
                file.extent = match hunks.changed_lines {
                    all if all == shown => " (no context)".to_owned(),
                    all => format!(" ({shown} of {all} lines)"),
                };
            }
        }
        file
    }

    pub fn shows_content(&self) -> bool {
        !self.diff.is_empty() || !self.definitions.is_empty()
    }

    fn remarks(&self) -> String {
        let source = self
            .renamed_from
            .iter()
            .map(|source| format!("renamed from {source}"));
        let notes: Vec<_> = source
            .chain(self.notes.iter().map(|note| (*note).to_owned()))
            .collect();
        if notes.is_empty() {
            String::new()
        } else {
            format!(" ({})", notes.join(", "))
        }
    }

    fn write_line(&self, out: &mut String) {
        let notes = self.remarks();
        let more = match (self.more_names, self.names.len()) {
            (0, _) | (_, 0) => String::new(),
            (more, _) => format!(" and {more} more"),
        };
        let colon = if self.names.is_empty() { "" } else { ": " };
        put!(
            out,
            "{}{notes}{colon}{}{more}",
            self.entry,
            self.names.join(", ")
        );
    }
}

fn notes(subject: &Subject, findings: &Findings) -> Vec<&'static str> {
    let header = &subject.file.header;
    let mode = match header.modes().into() {
        (_, Some(Mode::Submodule)) | (Some(Mode::Submodule), None) => Some("submodule"),
        (_, Some(Mode::Symlink)) | (Some(Mode::Symlink), None) => Some("symlink"),
        (None, Some(Mode::Executable)) => Some("executable"),
        (Some(Mode::File), Some(Mode::Executable)) => Some("now executable"),
        (Some(Mode::Executable), Some(Mode::File)) => Some("no longer executable"),
        _ => None,
    };
    let facts = [
        (header.unmerged, "conflict"),
        (header.is_created(), "new"),
        (header.is_deleted(), "deleted"),
        (subject.file.type_changed, "type changed"),
        (findings.is_layout_only, "whitespace only"),
    ];
    let unchanged = findings
        .packages
        .as_ref()
        .is_some_and(Vec::is_empty)
        .then_some("no version changed");
    let facts = facts
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, note)| note);
    facts
        .chain(mode)
        .chain(findings.kind)
        .chain(unchanged)
        .collect()
}

impl Signature {
    fn bytes(&self) -> usize {
        self.signature.len() + self.depth + 6
    }
}

/// The levels of the outline that fit `room`; or else the start of its top level.
fn signatures(outline: &Outline, room: usize) -> Vec<Signature> {
    let signature = |each: &Definition| Signature {
        name: each.name.clone(),
        r#type: each.kind,
        line: each.line,
        signature: each.signature.clone(),
        depth: each.depth,
    };
    let down_to = |depth: usize| {
        let mut left = room;
        let all = outline
            .definitions()
            .iter()
            .filter(|each| each.depth <= depth);
        let fitting = all.clone().map(signature).map_while(|each| {
            left = left.checked_sub(each.bytes())?;
            Some(each)
        });
        let fitting: Vec<_> = fitting.collect();
        (depth == 0 || fitting.len() == all.count()).then_some(fitting)
    };
    [usize::MAX, 2, 1, 0]
        .into_iter()
        .find_map(down_to)
        .unwrap_or_default()
}

impl Body for Overview {
    fn write(&self, out: &mut String) {
        if let Some(CommitHeading {
            sha,
            byline,
            parents,
            message,
            ..
        }) = &self.commit
        {
            let merge = if parents.len() > 1 {
                " (merge, against its first parent)"
            } else {
                ""
            };
            put!(out, "{} {byline}{merge}\n{message}\n", sha.short());
        }
        self.resolutions
            .iter()
            .for_each(|each| out.push_str(&each.text()));
        put!(out, "{}", self.compared.sentence());
        if self.total_files > 1 {
            put!(
                out,
                "{} files +{} -{}",
                self.total_files,
                self.added,
                self.removed
            );
        }
        let (brief, listed): (Vec<_>, Vec<_>) = self
            .files
            .iter()
            .partition(|file| self.is_whole && file.is_residue);
        listed.iter().for_each(|file| file.write_line(out));
        if !self.untracked.is_empty() {
            put!(
                out,
                "untracked: {}",
                self.untracked
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            );
        }
        out.push_str(&self.refactoring.text());
        let unnamed = brief.iter().filter(|file| {
            !file.shows_content()
                && (file.notes.iter().any(|note| *note != "whitespace only")
                    || file.renamed_from.is_some()
                    || !self.refactoring.names(&file.entry.path))
        });
        let unnamed: Vec<_> = unnamed
            .map(|file| format!("{}{}", file.entry.path, file.remarks()))
            .collect();
        if !unnamed.is_empty() {
            put!(out, "Nothing else changed in {}", unnamed.join(", "));
        }
        for file in self.files.iter().filter(|file| file.shows_content()) {
            let remarks = if self.is_whole && file.is_residue {
                file.remarks()
            } else {
                String::new()
            };
            put!(out, "=== {}{remarks}{}", file.entry.path, file.extent);
            out.push_str(&file.diff);
            for Signature {
                line,
                signature,
                depth,
                ..
            } in &file.definitions
            {
                put!(out, "{line} {}{signature}", " ".repeat(*depth));
            }
        }
    }
}
