//! The map of a folder that is too large to outline: its main files, each with its leading definitions.

use std::collections::HashMap;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::catalog::{Catalog, Detail, OutlineRow};
use super::manifests::{entry_points, write_entry_points};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::git::Activity;
use crate::outline::{Definition, Language};
use crate::reply::{Body, Page, Pager};
use crate::source::role::{Role, by_role};
use crate::source::{Content, Source, Workspace};

const MAX_FILES: usize = 30;
/// A definition is named if it weighs this much of its file's weightiest.
const LEAST_SHARE: f64 = 0.2;
const NAMED_FOLDERS: usize = 8;
/// The first files show the most.
const DEFINITIONS_BY_RANK: [(usize, usize); 3] = [(5, 6), (12, 4), (MAX_FILES, 2)];

#[derive(Serialize)]
pub(crate) struct FolderMap {
    files: Vec<MappedFile>,
    total_files: usize,
    roles: BTreeMap<Role, usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entry_points: Vec<RelPath>,
}

#[derive(Clone, Serialize)]
struct MappedFile {
    path: RelPath,
    language: &'static str,
    definitions: Vec<OutlineRow>,
    /// How many other definitions it has at the top level.
    more: usize,
}

pub(super) struct Mapped<'a> {
    pub files: &'a [RelPath],
    pub folder: &'a RelPath,
    pub activity: Activity,
}

pub(super) fn map<P: Clone>(
    workspace: &Workspace,
    source: &mut Source,
    Mapped {
        files,
        folder,
        activity,
    }: &Mapped,
    pager: &Pager<P>,
    start: P,
) -> Result<Page<FolderMap>> {
    let paths: Vec<_> = files.iter().collect();
    let roles = workspace.roles(&paths);
    let entries = entry_points(workspace, &paths, &roles);
    let mut totals = BTreeMap::new();
    roles
        .iter()
        .for_each(|role| *totals.entry(*role).or_default() += 1);
    let has_outline = |path: &RelPath| {
        Language::detect(path.as_bytes(), b"").is_some() && !workspace.root().hides_content(path)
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
    let uses = files_by_word(texts.iter().filter_map(|(_, (_, text))| text.as_str()));
    let mapped = parallel::map(&texts, |(rank, (path, text))| {
        let (language, outline) = workspace.outlines().of_text(path, text).ok()?;
        let most = DEFINITIONS_BY_RANK.iter().find(|(end, _)| rank < end)?.1;
        let (indexes, more) = leading_definitions(outline.definitions(), most, &uses);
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
    let with_source: HashSet<_> = ranked
        .iter()
        .flat_map(|(_, path)| path.and_folders())
        .collect();
    Ok(pager.summary(start, mapped.len(), |shown| {
        let mut files = mapped[..shown].to_vec();
        // What lies in one folder stands together, in the place of the first, at the top and at the bottom.
        let top = |path: &RelPath| {
            let above = path.and_folders().skip(1);
            above.take_while(|above| above != *folder).last()
        };
        files.sort_by_cached_key(|file| {
            let first = |is_beside: &dyn Fn(&RelPath) -> bool| {
                mapped.iter().position(|other| is_beside(&other.path))
            };
            (
                first(&|other| top(other) == top(&file.path)),
                first(&|other| other.folder_and_name().0 == file.path.folder_and_name().0),
            )
        });
        let shown: HashSet<_> = mapped[..shown].iter().map(|file| &file.path).collect();
        let is_apart = |path: &RelPath| {
            path.and_folders()
                .all(|above| folder.is_within(&above) || !with_source.contains(&above))
        };
        let others = || {
            candidates.iter().filter(|(path, role)| {
                !shown.contains(path) && (Some(*role) == leading || is_apart(path))
            })
        };
        let with_role = |is_leading| {
            others()
                .filter(move |(_, role)| (Some(*role) == leading) == is_leading)
                .map(|(path, _)| *path)
        };
        let rest = [
            ("The others lie in", with_role(true), 2),
            ("Tests, docs and the like lie in", with_role(false), 1),
        ];
        let rest = rest.map(|(title, paths, levels)| {
            where_they_lie(paths, folder, levels).map(|folders| format!("{title} {folders}."))
        });
        let note = format!(
            "A map of the main {} among {}.",
            count(files.len(), "file"),
            by_role(&totals)
        );
        Page::new(FolderMap {
            files,
            total_files: paths.len(),
            roles: totals.clone(),
            entry_points: entries.clone(),
        })
        .note(note)
        .notes(rest)
    }))
}

/// The indexes of the weightiest definitions at the top level, `most` at most, and the number of the others. `uses` says in
/// how many of the main files a name occurs.
fn leading_definitions(
    all: &[Definition],
    most: usize,
    uses: &HashMap<&str, usize>,
) -> (Vec<usize>, usize) {
    // A type weighs what its methods do, wherever they stand.
    let mut lines = BTreeMap::<&str, (usize, usize)>::new();
    let is_top = |each: &Definition| {
        each.parent
            .is_none_or(|parent| matches!(all[parent].kind, "namespace" | "package"))
    };
    for (index, each) in all.iter().enumerate().filter(|(_, each)| {
        is_top(each)
            && each.kind != "namespace"
            && !["test", "__"]
                .iter()
                .any(|start| each.name.starts_with(start))
    }) {
        let entry = lines
            .entry(each.owner.as_deref().unwrap_or(&each.name))
            .or_insert((0, index));
        entry.0 += each.end_line + 1 - each.start_line;
        // It is named by its declaration, or else by its longest method.
        let rank = |each: &Definition| match each.owner {
            Some(_) => (0, each.end_line - each.start_line),
            None => (1 + usize::from(each.kind != "impl"), 0),
        };
        if rank(each) > rank(&all[entry.1]) {
            entry.1 = index;
        }
    }
    let weight = |(name, (lines, index)): (&&str, &(usize, usize))| {
        let each = &all[*index];
        let is_public = ["pub", "export"]
            .iter()
            .any(|mark| each.signature.starts_with(mark))
            || name.starts_with(char::is_uppercase);
        let is_minor = name.starts_with('_')
            || matches!(
                each.kind,
                "constant" | "variable" | "test" | "impl" | "module"
            );
        let standing = if is_minor {
            0.1
        } else if is_public {
            1.0
        } else {
            0.35
        };
        let files = uses.get(name).copied().unwrap_or(1) as f64;
        (
            standing * (*lines as f64).sqrt() * (0.3 + files.ln()),
            *index,
        )
    };
    let mut ranked: Vec<_> = lines.iter().map(weight).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let leading = ranked
        .iter()
        .take(most)
        .take_while(|(weight, _)| *weight >= LEAST_SHARE * ranked[0].0);
    let mut indexes: Vec<_> = leading.map(|(_, index)| *index).collect();
    indexes.sort_unstable();
    let more = ranked.len() - indexes.len();
    (indexes, more)
}

/// In how many of the texts each word occurs.
fn files_by_word<'a>(texts: impl Iterator<Item = &'a str>) -> HashMap<&'a str, usize> {
    let mut counts = HashMap::new();
    for text in texts {
        let words: HashSet<_> = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        words
            .into_iter()
            .for_each(|word| *counts.entry(word).or_default() += 1);
    }
    counts
}

/// The folders, so many `levels` down at most, that hold the most of `paths`.
fn where_they_lie<'a>(
    paths: impl Iterator<Item = &'a RelPath>,
    top: &RelPath,
    levels: usize,
) -> Option<String> {
    let mut counts = BTreeMap::<RelPath, usize>::new();
    let depth = top.and_folders().count() + levels;
    for path in paths {
        *counts
            .entry(
                path.and_folders()
                    .skip(1)
                    .find(|folder| folder.and_folders().count() <= depth)?,
            )
            .or_default() += 1;
    }
    let mut counts: Vec<_> = counts
        .into_iter()
        .filter(|(folder, _)| !folder.as_bytes().starts_with(b".") && (levels > 1 || folder != top))
        .collect();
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
    (!named.is_empty()).then(|| format!("{}{more}", named.join(", ")))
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
        write_entry_points(out, &self.entry_points);
    }
}
