//! The overview's reply, and the order of its parts in text.

use serde::Serialize;

use super::claims::Claims;
use super::file::OverviewFile;
use super::resolutions::MergeResolution;
use crate::base::path::RelPath;
use crate::base::wording::put;
use crate::git::Oid;
use crate::reply::Body;
use crate::review::sides::Compared;
use crate::review::to_do::LeftToDo;

#[derive(Clone, Serialize)]
pub(super) struct CommitHeading {
    pub sha: Oid,
    pub author: String,
    pub date: String,
    #[serde(skip)]
    pub byline: String,
    pub parents: Vec<Oid>,
    pub message: String,
}

/// How many files `no_tests` left out.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct SkippedFiles {
    pub tests: usize,
    pub docs: usize,
}

#[derive(Serialize)]
pub(crate) struct Overview {
    #[serde(flatten)]
    pub(super) commit: Option<CommitHeading>,
    pub(super) compared: Compared,
    pub(super) total_files: usize,
    pub(super) added: usize,
    pub(super) removed: usize,
    pub(super) total_lines: usize,
    pub(super) snapshot: String,
    pub(super) files: Vec<OverviewFile>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) left_out: Option<SkippedFiles>,
    #[serde(flatten)]
    pub(super) claims: Claims,
    #[serde(flatten)]
    pub(super) to_do: LeftToDo,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) resolutions: Vec<MergeResolution>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) untracked: Vec<RelPath>,
    /// Whether all hunks are shown in their brief form. They then name their definitions, and a list of the files would
    /// only repeat them.
    #[serde(skip)]
    pub(super) is_whole: bool,
}

impl Overview {
    fn is_listed(&self, file: &OverviewFile) -> bool {
        !self.is_whole || !file.is_residue
    }

    /// Names the files that have neither a line in the list, nor hunks, nor a claim that says all there is to say.
    fn write_fully_folded(&self, out: &mut String) {
        let mut folded = Vec::new();
        for file in &self.files {
            if self.is_listed(file) || file.shows_content() {
                continue;
            }
            if file.has_own_remarks() || !self.claims.names(&file.entry.path) {
                folded.push(format!("{}{}", file.entry.path, file.remarks()));
            }
        }
        if !folded.is_empty() {
            put!(out, "Nothing else changed in {}", folded.join(", "));
        }
    }
}

impl Body for Overview {
    fn write(&self, out: &mut String) {
        if let Some(commit) = &self.commit {
            let merge = if commit.parents.len() > 1 {
                " (merge, against its first parent)"
            } else {
                ""
            };
            put!(out, "{} {}{merge}", commit.sha.short(), commit.byline);
            put!(out, "{}\n", commit.message);
        }
        for resolution in &self.resolutions {
            out.push_str(&resolution.text());
        }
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
        for file in self.files.iter().filter(|file| self.is_listed(file)) {
            file.write_line(out);
        }
        if !self.untracked.is_empty() {
            let paths: Vec<String> = self.untracked.iter().map(ToString::to_string).collect();
            put!(out, "untracked: {}", paths.join(", "));
        }
        out.push_str(&self.claims.text());
        self.write_fully_folded(out);
        out.push_str(&self.to_do.text());
        for file in self.files.iter().filter(|file| file.shows_content()) {
            file.write_content(out, self.is_listed(file));
        }
    }
}
