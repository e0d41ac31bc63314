//! The map of a folder that is too large to outline: its main files, each with its leading definitions.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::catalog::{Catalog, Detail, OutlineRow};
use super::manifests::entry_points;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::outline::{Definition, Language};
use crate::reply::{Body, Page, Pager};
use crate::source::role::{Role, by_role};
use crate::source::{Content, Source, Workspace};

const MAX_FILES: usize = 30;
const NAMED_FOLDERS: usize = 8;
/// The first files show the most.
const DEFINITIONS_BY_RANK: [(usize, usize); 3] = [(5, 7), (12, 5), (MAX_FILES, 3)];

#[derive(Serialize)]
pub(crate) struct FolderMap {
    files: Vec<MappedFile>,
    total_files: usize,
    roles: BTreeMap<Role, usize>,
}

#[derive(Clone, Serialize)]
struct MappedFile {
    path: RelPath,
    language: &'static str,
    definitions: Vec<OutlineRow>,
    /// How many other definitions it has at the top level.
    more: usize,
}

pub(super) fn map<P: Clone>(
    workspace: &Workspace,
    source: &mut Source,
    folder: &RelPath,
    pager: &Pager<P>,
    start: P,
) -> Result<Page<FolderMap>> {
    let (listed, activity) = workspace.with_activity(|| source.files(folder));
    let (paths, _) = listed?;
    let paths: Vec<_> = paths.iter().collect();
    let roles = workspace.roles(&paths);
    let entries = entry_points(workspace, &paths, &roles);
    let mut totals = BTreeMap::new();
    roles
        .iter()
        .for_each(|role| *totals.entry(*role).or_default() += 1);
    let has_outline = |path: &RelPath| {
        Language::detect(path.as_bytes(), b"").is_some() && !workspace.root().is_denied(path)
    };
    let candidates: Vec<_> = paths
        .iter()
        .copied()
        .zip(roles)
        .filter(|(path, _)| has_outline(path))
        .collect();
    let leading = candidates.iter().map(|(_, role)| *role).min();
    let weight = |path: &RelPath| {
        let size = (workspace.root().raw_size(path) as f64 / 1000.0).clamp(0.5, 60.0);
        1.5 * activity.of(path) + size.ln() + f64::from(entries.contains(path))
            - 0.25 * path.and_folders().count() as f64
    };
    let mut ranked: Vec<_> = candidates
        .iter()
        .filter(|(_, role)| Some(*role) == leading)
        .map(|(path, _)| (weight(path), *path))
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let texts = ranked
        .iter()
        .take(MAX_FILES)
        .filter_map(|(_, path)| match source.content(path) {
            Ok(Content::Text(text)) => Some((*path, text)),
            _ => None,
        });
    let texts: Vec<_> = texts.enumerate().collect();
    let mapped = parallel::map(&texts, |(rank, (path, text))| {
        let (language, outline) = workspace.outlines().of_text(path, text).ok()?;
        let most = DEFINITIONS_BY_RANK.iter().find(|(end, _)| rank < end)?.1;
        let (indexes, more) = leading_definitions(outline.definitions(), most);
        let definitions = Catalog::new(outline).list(&indexes, Detail::NAMES);
        (!definitions.is_empty()).then(|| MappedFile {
            path: (*path).clone(),
            language: language.name(),
            definitions,
            more,
        })
    });
    let mapped: Vec<_> = mapped.into_iter().flatten().collect();
    workspace.control.check()?;
    Ok(pager.summary(start, mapped.len(), |shown| {
        let mut files = mapped[..shown].to_vec();
        // Files of one folder stand together, in the place of the first.
        files.sort_by_cached_key(|file| {
            mapped
                .iter()
                .position(|other| other.path.folder_and_name().0 == file.path.folder_and_name().0)
        });
        let shown: HashSet<_> = mapped[..shown].iter().map(|file| &file.path).collect();
        let rest = where_they_lie(
            ranked
                .iter()
                .map(|(_, path)| *path)
                .filter(|path| !shown.contains(path)),
            folder,
        );
        let note = format!(
            "A map of the main {} among {}. read_file takes any name as `symbol`.",
            count(files.len(), "file"),
            by_role(&totals)
        );
        Page::new(FolderMap {
            files,
            total_files: paths.len(),
            roles: totals.clone(),
        })
        .note(note)
        .note(rest)
    }))
}

/// The indexes of the `most` weighty definitions at the top level, in order, and the number of the others.
fn leading_definitions(all: &[Definition], most: usize) -> (Vec<usize>, usize) {
    // A type weighs what its methods do, wherever they stand.
    let mut lines = BTreeMap::<&str, (usize, usize)>::new();
    let is_top = |each: &Definition| {
        each.parent
            .is_none_or(|parent| matches!(all[parent].kind, "namespace" | "package"))
    };
    for (index, each) in all
        .iter()
        .enumerate()
        .filter(|(_, each)| is_top(each) && each.kind != "namespace")
    {
        let entry = lines
            .entry(each.owner.as_deref().unwrap_or(&each.name))
            .or_insert((0, index));
        entry.0 += each.end_line + 1 - each.start_line;
        if each.owner.is_none() && (all[entry.1].owner.is_some() || all[entry.1].kind == "impl") {
            entry.1 = index;
        }
    }
    let weight = |(lines, index): &(usize, usize)| {
        let each = &all[*index];
        let is_public = ["pub", "export"]
            .iter()
            .any(|mark| each.signature.starts_with(mark))
            || each.name.starts_with(char::is_uppercase);
        let is_minor = each.name.starts_with('_')
            || each.name.starts_with("test")
            || matches!(each.kind, "constant" | "variable");
        lines
            * if is_minor {
                1
            } else if is_public {
                12
            } else {
                4
            }
    };
    let mut ranked: Vec<_> = lines.into_values().collect();
    ranked.sort_by_key(|entry| std::cmp::Reverse(weight(entry)));
    let mut indexes: Vec<_> = ranked.iter().take(most).map(|(_, index)| *index).collect();
    indexes.sort_unstable();
    (indexes, ranked.len().saturating_sub(most))
}

/// The folders, two levels down at most, that hold the most of `paths`.
fn where_they_lie<'a>(paths: impl Iterator<Item = &'a RelPath>, top: &RelPath) -> Option<String> {
    let mut counts = BTreeMap::<RelPath, usize>::new();
    let depth = top.and_folders().count() + 2;
    for path in paths {
        *counts
            .entry(
                path.and_folders()
                    .skip(1)
                    .find(|folder| folder.and_folders().count() <= depth)?,
            )
            .or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, files)| std::cmp::Reverse(*files));
    let named: Vec<_> = counts
        .iter()
        .take(NAMED_FOLDERS)
        .map(|(folder, files)| format!("{folder}/ {files}"))
        .collect();
    let more = if counts.len() > NAMED_FOLDERS {
        ", …"
    } else {
        ""
    };
    (!named.is_empty()).then(|| {
        format!(
            "The others lie in {}{more}; give one as `path`.",
            named.join(", ")
        )
    })
}

impl Body for FolderMap {
    fn write(&self, out: &mut String) {
        for files in self
            .files
            .chunk_by(|a, b| a.path.folder_and_name().0 == b.path.folder_and_name().0)
        {
            put!(out, "{}/", RelPath::new(files[0].path.folder_and_name().0));
            for file in files {
                let names: Vec<_> = file
                    .definitions
                    .iter()
                    .map(OutlineRow::short_name)
                    .collect();
                let more = if file.more > 0 {
                    format!(" +{}", file.more)
                } else {
                    String::new()
                };
                put!(
                    out,
                    " {}: {}{more}",
                    RelPath::new(file.path.folder_and_name().1),
                    names.join(", ")
                );
            }
        }
    }
}
