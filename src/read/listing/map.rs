//! The map of a folder that is too large to outline: its main files, each with its chief definitions. Where the folder
//! has several packages, the map goes by package.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::catalog::{Catalog, Detail, OutlineRow};
use super::chief::{WordSpread, chief_definitions, repeats_name};
use super::packages::{PackageListing, PackageTable, readme};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::git::Activity;
use crate::outline::Language;
use crate::read::manifests::{entry_points, write_entry_points};
use crate::reply::{Body, Page, Pager};
use crate::source::role::{Role, by_role, tally_roles};
use crate::source::{Content, Source, Workspace};

const MAX_FILES: usize = 30;
const NAMED_FOLDERS: usize = 8;

/// So many packages have their files shown, and so many more are named.
const MAIN_PACKAGES: usize = 6;
const NAMED_PACKAGES: usize = 24;

#[derive(Serialize)]
pub(crate) struct FolderMap {
    files: Vec<MappedFile>,
    total_files: usize,
    roles: BTreeMap<Role, usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    entry_points: Vec<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    readme: Option<RelPath>,
    #[serde(flatten)]
    packages: Option<PackageListing>,
}

#[derive(Clone, Serialize)]
struct MappedFile {
    path: RelPath,
    language: &'static str,
    definitions: Vec<OutlineRow>,
    /// How many other definitions it has at their level.
    more: usize,
    /// The index of its package, where the map goes by package.
    #[serde(skip)]
    package: Option<usize>,
}

pub(super) struct MapRequest<'a> {
    pub files: &'a [RelPath],
    pub folder: &'a RelPath,
    pub activity: Activity,
}

/// The files that have an outline. The map shows only those of the leading role, which is source if there is any.
struct MapCandidates<'a> {
    leading: Vec<&'a RelPath>,
    others: Vec<&'a RelPath>,
}

pub(super) fn map<P: Clone>(
    workspace: &Workspace,
    source: &mut Source,
    request: &MapRequest,
    pager: &Pager<P>,
    start: P,
) -> Result<Page<FolderMap>> {
    let paths: Vec<_> = request.files.iter().collect();
    let roles = workspace.roles(&paths);
    let entry_points = entry_points(workspace, &paths, &roles);
    let packages = PackageTable::of(workspace, &paths, &roles);
    let mut candidates = MapCandidates::among(workspace, &paths, &roles);
    candidates.rank(workspace, &request.activity, &entry_points);
    let chosen = match &packages {
        Some(packages) => in_turns(&candidates.leading, packages),
        None => candidates.leading.iter().copied().take(MAX_FILES).collect(),
    };
    let mut mapped = outlined(workspace, source, &chosen)?;
    for file in &mut mapped {
        file.package = packages
            .as_ref()
            .and_then(|packages| packages.index_of(&file.path));
    }
    let totals = tally_roles(roles.iter().copied());
    let readme = readme(&paths, request.folder);
    Ok(pager.summary(start, mapped.len(), |shown| {
        let main = &mapped[..shown];
        let described = main
            .iter()
            .filter_map(|file| file.package)
            .max()
            .map_or(0, |last| last + 1);
        let page = Page::new(FolderMap {
            files: grouped(main, request.folder),
            total_files: paths.len(),
            roles: totals.clone(),
            entry_points: entry_points.clone(),
            readme: readme.clone(),
            packages: packages
                .as_ref()
                .map(|packages| packages.listing(described, NAMED_PACKAGES.min(shown * 2))),
        });
        let page = page.note(format!(
            "A map of the main {} among {}.",
            count(shown, "file"),
            by_role(&totals)
        ));
        if packages.is_some() {
            return page.note("Give a package's folder for its own map.");
        }
        page.notes(candidates.where_the_rest_lie(main, request.folder))
    }))
}

impl<'a> MapCandidates<'a> {
    fn among(workspace: &Workspace, paths: &[&'a RelPath], roles: &[Role]) -> Self {
        let has_outline = |path: &RelPath| {
            Language::detect(path.as_bytes(), b"").is_some()
                && !workspace.root().hides_content(path)
        };
        let outlined: Vec<_> = paths
            .iter()
            .copied()
            .zip(roles)
            .filter(|(path, _)| has_outline(path))
            .collect();
        let leading_role = outlined.iter().map(|(_, role)| *role).min();
        let mut candidates = Self {
            leading: Vec::new(),
            others: Vec::new(),
        };
        for (path, role) in outlined {
            if Some(role) == leading_role {
                candidates.leading.push(path);
            } else {
                candidates.others.push(path);
            }
        }
        candidates
    }

    /// Puts first the leading files that are busy, large, near the top, or entry points.
    fn rank(&mut self, workspace: &Workspace, activity: &Activity, entry_points: &[RelPath]) {
        let weight = |path: &RelPath| {
            let kilobytes = (workspace.root().raw_size(path) as f64 / 1000.0).clamp(0.5, 60.0);
            let depth = path.and_folders().count() as f64;
            1.5 * activity.of(path) + kilobytes.ln() + f64::from(entry_points.contains(path))
                - 0.25 * depth
        };
        let mut weighed: Vec<_> = self
            .leading
            .iter()
            .map(|path| (weight(path), *path))
            .collect();
        weighed.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        self.leading = weighed.into_iter().map(|(_, path)| path).collect();
    }

    /// A sentence on the folders of the leading files that are not `shown`, and one on those that have no such file.
    fn where_the_rest_lie(&self, shown: &[MappedFile], top: &RelPath) -> Vec<String> {
        let unshown = self
            .leading
            .iter()
            .copied()
            .filter(|path| shown.iter().all(|file| file.path != **path));
        let with_leading: HashSet<_> = self
            .leading
            .iter()
            .flat_map(|path| path.and_folders())
            .collect();
        let lies_apart = |path: &&RelPath| {
            path.and_folders()
                .all(|above| top.is_within(&above) || !with_leading.contains(&above))
        };
        let mut sentences = Vec::new();
        if let Some(folders) = fullest_folders(unshown, top, 2) {
            sentences.push(format!("The others lie in {folders}."));
        }
        if let Some(folders) =
            fullest_folders(self.others.iter().copied().filter(lies_apart), top, 1)
        {
            sentences.push(format!("Tests, docs and the like lie in {folders}."));
        }
        sentences
    }
}

/// The best file of each main package, then the second best of each, and so on, so that any cut is fair to all.
fn in_turns<'a>(ranked: &[&'a RelPath], packages: &PackageTable) -> Vec<&'a RelPath> {
    let mut taken = [0; MAIN_PACKAGES];
    let mut turns = Vec::new();
    for path in ranked {
        if let Some(package @ ..MAIN_PACKAGES) = packages.index_of(path) {
            turns.push((taken[package], package, *path));
            taken[package] += 1;
        }
    }
    turns.sort();
    turns
        .into_iter()
        .take(MAX_FILES)
        .map(|(_, _, path)| path)
        .collect()
}

/// Those of `paths` that have definitions worth naming, in the same order. The first files name the most.
fn outlined(
    workspace: &Workspace,
    source: &mut Source,
    paths: &[&RelPath],
) -> Result<Vec<MappedFile>> {
    let mut texts = Vec::new();
    for path in paths {
        if let Ok(Content::Text(text)) = source.content(path) {
            texts.push((texts.len(), *path, text));
        }
    }
    let spread = WordSpread::of(texts.iter().filter_map(|(_, _, text)| text.as_str()));
    let mapped = parallel::map(&texts, |(rank, path, text)| {
        let (language, outline) = workspace.outlines().of_text(path, text).ok()?;
        let most = match rank {
            0..5 => 6,
            5..12 => 4,
            _ => 2,
        };
        let chief = chief_definitions(path, outline.definitions(), most, &spread);
        if chief.indexes.is_empty() {
            return None;
        }
        Some(MappedFile {
            path: (*path).clone(),
            language: language.name(),
            definitions: Catalog::new(outline).list(&chief.indexes, Detail::NAMES),
            more: chief.more,
            package: None,
        })
    });
    workspace.control.check()?;
    Ok(mapped.into_iter().flatten().collect())
}

/// The files in the order of a reply. Those of one package, of one folder right below `top`, and of one innermost
/// folder stand together, in the place of the best of them.
fn grouped(ranked: &[MappedFile], top: &RelPath) -> Vec<MappedFile> {
    let below_top = |file: &MappedFile| {
        file.path
            .and_folders()
            .skip(1)
            .take_while(|above| above != top)
            .last()
    };
    let mut files = ranked.to_vec();
    files.sort_by_cached_key(|file| {
        let in_top_folder = ranked
            .iter()
            .position(|other| below_top(other) == below_top(file));
        let in_own_folder = ranked
            .iter()
            .position(|other| other.folder() == file.folder());
        (file.package, in_top_folder, in_own_folder)
    });
    files
}

/// `src/ 40, lib/ 12`: the folders, at most `levels` below `top`, that hold the most of `paths`.
fn fullest_folders<'a>(
    paths: impl Iterator<Item = &'a RelPath>,
    top: &RelPath,
    levels: usize,
) -> Option<String> {
    let deepest = top.and_folders().count() + levels;
    let mut counts = BTreeMap::<RelPath, usize>::new();
    for path in paths {
        let folder = path
            .and_folders()
            .skip(1)
            .find(|folder| folder.and_folders().count() <= deepest)?;
        let is_hidden = folder.as_bytes().starts_with(b".");
        if !is_hidden && (levels > 1 || folder != *top) {
            *counts.entry(folder).or_default() += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, files)| Reverse(*files));
    let mut named: Vec<_> = counts
        .iter()
        .take(NAMED_FOLDERS)
        .map(|(folder, files)| format!("{folder}/ {files}"))
        .collect();
    if counts.len() > NAMED_FOLDERS {
        named.push("…".to_owned());
    }
    (!named.is_empty()).then(|| named.join(", "))
}

impl MappedFile {
    fn folder(&self) -> &[u8] {
        self.path.folder_and_name().0
    }

    /// ` db.py: Pool, connect +3`, with `shown_path` for the file.
    fn write(&self, out: &mut String, shown_path: &RelPath) {
        let names = self
            .definitions
            .iter()
            .map(|row| row.short_name(|owner| repeats_name(&self.path, owner)));
        let more = if self.more > 0 {
            format!(" +{}", self.more)
        } else {
            String::new()
        };
        put!(
            out,
            " {shown_path}: {}{more}",
            names.collect::<Vec<_>>().join(", ")
        );
    }
}

impl Body for FolderMap {
    fn write(&self, out: &mut String) {
        if let Some(listing) = &self.packages {
            for (index, package) in listing.packages.iter().enumerate() {
                package.write(out);
                for file in self.files.iter().filter(|file| file.package == Some(index)) {
                    file.write(out, &package.relative(&file.path));
                }
            }
            listing.write_others(out);
        } else {
            for in_folder in self.files.chunk_by(|a, b| a.folder() == b.folder()) {
                put!(out, "{}/", RelPath::new(in_folder[0].folder()));
                for file in in_folder {
                    file.write(out, &RelPath::new(file.path.folder_and_name().1));
                }
            }
            write_entry_points(out, &self.entry_points);
        }
        if let Some(readme) = &self.readme {
            put!(out, "readme: {readme}");
        }
    }
}
