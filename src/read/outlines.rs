//! The outline of a file, or of the files below a folder, shortened alike for all and then paged.

use serde::Serialize;

use super::catalog::{self, Catalog, Detail, OutlineRow, may_fit};
use super::definitions::may_have_grammar;
use super::map::Mapped;
use super::map::{FolderMap, map};
use super::notes::skipped;
use crate::base::error::{ErrorKind, Result};
use crate::base::matcher::Matcher;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put, some_of};
use crate::outline::Language;
use crate::reply::{Body, Page, Pager, check_offset};
use crate::source::Glob;
use crate::source::role::Role;
use crate::source::{Content, NoOutline, Source, Workspace};

/// The outlines of more files are taken to pass the size of a brief reply, unread.
const MAX_UNMAPPED_FILES: usize = 500;
const NEXT_COST: usize = 60;

pub(crate) struct OutlineRequest {
    /// Files and folders; at least one.
    pub paths: Vec<RelPath>,
    pub glob: Glob,
    pub pattern: Option<Matcher>,
    pub levels: usize,
    /// Whether the caller chose the definitions, so that none may be dropped.
    pub keeps_all: bool,
    pub from: Option<RelPath>,
    pub offset: usize,
}

impl OutlineRequest {
    /// The one file that it names, if that is all.
    fn lone_file(&self, source: &mut Source) -> Result<Option<&RelPath>> {
        Ok(match &self.paths[..] {
            [path] if !source.is_folder(path)? => Some(path),
            _ => None,
        })
    }

    /// Its files in order, and the folders that cannot be read.
    fn files(&self, source: &mut Source) -> Result<(Vec<RelPath>, Vec<RelPath>)> {
        let (mut files, mut unreadable) = (Vec::new(), Vec::new());
        for path in &self.paths {
            if !source.is_folder(path)? {
                // It fails as it would alone.
                source.content(path)?;
                files.push(path.clone());
                continue;
            }
            let (below, failed) = source.files(path)?;
            files.extend(below.into_iter().filter(|file| self.glob.picks(file, path)));
            unreadable.extend(failed);
        }
        files.sort();
        files.dedup();
        Ok((files, unreadable))
    }
}

/// Where a listing goes on.
#[derive(Clone)]
pub(crate) struct Rest {
    pub depth: Option<usize>,
    pub file: Option<RelPath>,
    pub offset: usize,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum OutlineListing {
    File(FileListing),
    Folder { files: Vec<FileListing> },
    Map(FolderMap),
}

#[derive(Serialize)]
pub(crate) struct FileListing {
    path: RelPath,
    language: Option<&'static str>,
    definitions: Vec<OutlineRow>,
}

struct OutlinedFile {
    path: RelPath,
    language: Language,
    catalog: Catalog,
    /// How many of its definitions an earlier page gave.
    offset: usize,
}

/// The files that have been outlined: all, or enough to fill a page.
struct Outliner<'a> {
    request: &'a OutlineRequest,
    pager: &'a Pager<'a, Rest>,
    is_folder: bool,
    files: Vec<OutlinedFile>,
    unreached: Vec<RelPath>,
    notes: Vec<Option<String>>,
}

pub(crate) fn list(
    workspace: &Workspace,
    source: &mut Source,
    request: &OutlineRequest,
    pager: &Pager<Rest>,
) -> Result<Page<OutlineListing>> {
    let Some(brief) = pager
        .brief()
        .filter(|_| request.offset == 0 && request.from.is_none())
    else {
        return page(workspace, source, request, pager);
    };
    let start = Rest {
        depth: (request.levels < usize::MAX).then_some(request.levels),
        file: None,
        offset: 0,
    };
    let mut has_folder = false;
    for path in &request.paths {
        has_folder |= source.is_folder(path)?;
    }
    let may_be_mapped = has_folder && request.pattern.is_none();
    if !may_be_mapped
        || request
            .files(source)?
            .0
            .iter()
            .filter(|path| may_have_grammar(path))
            .count()
            <= MAX_UNMAPPED_FILES
    {
        let page = page(
            workspace,
            source,
            request,
            &pager.within(brief.less(NEXT_COST)),
        )?;
        match (page.next.is_some(), page.body.lacks_detail()) {
            (false, false) => return Ok(page),
            (true, _) if may_be_mapped => {}
            _ => return Ok(pager.before_whole(page, start)),
        }
    }
    let (files, activity) = workspace.with_activity(|| request.files(source));
    let mapped = Mapped {
        files: &files?.0,
        folder: &request.paths[0],
        activity,
    };
    Ok(map(workspace, source, &mapped, pager, start)?.map(OutlineListing::Map))
}

fn page(
    workspace: &Workspace,
    source: &mut Source,
    request: &OutlineRequest,
    pager: &Pager<Rest>,
) -> Result<Page<OutlineListing>> {
    let lone_file = request.lone_file(source)?.cloned();
    let mut outliner = Outliner {
        request,
        pager,
        is_folder: lone_file.is_none(),
        files: Vec::new(),
        unreached: Vec::new(),
        notes: Vec::new(),
    };
    let Some(path) = lone_file else {
        outliner.add_folder(workspace, source)?;
        return Ok(outliner.fit());
    };
    let text = source.content(&path)?.text(&path)?;
    let (language, outline) = match workspace.outlines().of_text(&path, &text) {
        Ok(outlined) => outlined,
        Err(reason) => {
            let (language, definitions) = (None, Vec::new());
            let note = format!("No outline: {reason}. read_file with `pattern` finds lines in it.");
            return Ok(Page::new(OutlineListing::File(FileListing {
                path,
                language,
                definitions,
            }))
            .note(note));
        }
    };
    outliner.notes.push(outline.doubt());
    let (catalog, offset) = (Catalog::new(outline), 0);
    let mut file = OutlinedFile {
        path,
        language,
        catalog,
        offset,
    };
    check_offset(request.offset, outliner.select(&file, Detail::FULL).len())?;
    file.offset = request.offset;
    outliner.notes.push(text.line_end_note());
    outliner.files.push(file);
    Ok(outliner.fit())
}

impl Outliner<'_> {
    fn add_folder(&mut self, workspace: &Workspace, source: &mut Source) -> Result<()> {
        let from = self.request.from.as_ref();
        let (mut paths, unreadable_folders) = self.request.files(source)?;
        let is_none_picked = paths.is_empty();
        paths.retain(|path| may_have_grammar(path) && from.is_none_or(|from| path >= from));
        let (mut denied, mut failed, mut spent, mut reached) = (Vec::new(), Vec::new(), 0, 0);
        let (mut doubtful, mut binary) = (Vec::new(), Vec::new());
        let (root, control) = (workspace.root(), &workspace.control);
        for batch in paths.chunks(parallel::batch()) {
            if spent > self.pager.budget.room() {
                break;
            }
            control.check()?;
            control.report(&format!(
                "outlining file {} of {}",
                reached + 1,
                paths.len()
            ));
            reached += batch.len();
            let mut texts = Vec::new();
            for path in batch {
                match root.check_allowed(path).and_then(|()| source.content(path)) {
                    Ok(Content::Text(text)) => texts.push((path, text)),
                    Ok(Content::Binary { .. }) => {
                        binary.extend(Role::is_code(path).then(|| path.clone()))
                    }
                    Err(error) if error.kind() == ErrorKind::Denied => denied.push(path.clone()),
                    Err(_) => failed.push(path.clone()),
                }
            }
            for (path, parsed) in parallel::map(&texts, |(path, text)| {
                ((*path).clone(), workspace.outlines().of_text(path, text))
            }) {
                match parsed {
                    Ok((language, outline)) => {
                        doubtful.extend(outline.doubt().map(|_| path.clone()));
                        let is_begun = from == Some(&path);
                        let file = OutlinedFile {
                            offset: if is_begun { self.request.offset } else { 0 },
                            path,
                            language,
                            catalog: Catalog::new(outline),
                        };
                        spent += self.least_cost(&file);
                        if !self.select(&file, Detail::FULL).is_empty() {
                            self.files.push(file);
                        }
                    }
                    Err(NoOutline::NoGrammar) => {}
                    Err(NoOutline::Skipped(_)) => failed.push(path),
                }
            }
        }
        self.unreached = paths.split_off(reached);
        let is_without = |path: &&RelPath| {
            from.is_none()
                && self.request.pattern.is_none()
                && self.request.paths.len() > 1
                && !source.is_folder(path).unwrap_or(true)
                && !self.unreached.contains(path)
                && self.files.iter().all(|file| file.path != **path)
        };
        let without: Vec<_> = self
            .request
            .paths
            .iter()
            .filter(is_without)
            .cloned()
            .collect();
        self.notes = vec![
            (!doubtful.is_empty())
                .then(|| format!("Understood only in part: {}.", some_of(doubtful.iter()))),
            is_none_picked.then(|| "There is no file, or none that `glob` picks.".to_owned()),
            (!without.is_empty())
                .then(|| format!("No definitions in {}.", some_of(without.iter()))),
            skipped("denied file", &denied),
            skipped("binary file", &binary),
            (self.files.is_empty() && from.is_none())
                .then(|| skipped("ignored path", &workspace.ignored(&self.request.paths)))
                .flatten(),
            skipped("unreadable or oversized file", &failed),
            skipped("unreadable folder", &unreadable_folders),
        ];
        Ok(())
    }

    fn least_detail(&self) -> Detail {
        let request = self.request;
        Detail {
            levels: if request.keeps_all { request.levels } else { 1 },
            ..Detail::NAMES
        }
    }

    fn least_cost(&self, file: &OutlinedFile) -> usize {
        let (budget, detail) = (self.pager.budget, self.least_detail());
        match &self.select(file, detail)[..] {
            indexes if !may_fit(indexes.len(), budget) => budget.room() + 1,
            indexes => budget.cost(&catalog::text(&file.catalog.list(indexes, detail))),
        }
    }

    fn select(&self, file: &OutlinedFile, detail: Detail) -> Vec<usize> {
        let levels = detail.levels.min(self.request.levels);
        let mut indexes = file.catalog.select(Detail { levels, ..detail });
        if let Some(pattern) = &self.request.pattern {
            indexes.retain(|at| pattern.is_match(file.catalog.definitions()[*at].name.as_bytes()));
        }
        indexes.split_off(file.offset.min(indexes.len()))
    }

    /// The definitions that `detail` keeps of each file, and their number in all.
    fn select_all(&self, detail: Detail) -> (Vec<Vec<usize>>, usize) {
        let select = |file| self.select(file, detail);
        let chosen: Vec<_> = self.files.iter().map(select).collect();
        let total = chosen.iter().map(Vec::len).sum();
        (chosen, total)
    }

    fn levels(&self) -> usize {
        let levels = self.files.iter().map(|file| file.catalog.levels());
        levels.max().unwrap_or(1)
    }

    fn fit(&self) -> Page<OutlineListing> {
        let (budget, (_, total)) = (self.pager.budget, self.select_all(Detail::FULL));
        let steps = Detail::steps(if self.request.keeps_all {
            0
        } else {
            self.levels()
        });
        let wholes = steps
            .filter(|_| self.unreached.is_empty())
            .filter_map(|detail| {
                let (chosen, shown) = self.select_all(detail);
                let page =
                    may_fit(shown, budget).then(|| self.show(&chosen, shown, detail, None))?;
                Some(page.lead(self.shortening(detail, shown, total)))
            });
        let whole = budget.first_fitting(wholes);
        whole.unwrap_or_else(|| self.first_page(total))
    }

    /// Says what a reply that needs no paging leaves out, and how to get it.
    fn shortening(&self, detail: Detail, shown: usize, total: usize) -> String {
        let part = if self.is_folder {
            "a narrower `path`"
        } else {
            "`pattern`"
        };
        let (all, deepest) = (count(total, "definition"), self.levels());
        match detail {
            _ if total == 0 && self.request.pattern.is_some() => {
                "No definition's name matches.".into()
            }
            _ if total == 0 => "No definitions were found.".into(),
            Detail::FULL => String::new(),
            _ if shown == total => format!("Signatures are left out to fit; {part} gives them."),
            _ => format!(
                "Showing {shown} of {all}, without signatures. Use {part}, or `depth` {deepest} to page all."
            ),
        }
    }

    fn first_page(&self, total: usize) -> Page<OutlineListing> {
        let detail = self.least_detail();
        let (chosen, most) = self.select_all(detail);
        let scope = match most < total {
            true => "top-level names; a larger `depth` gives nested ones",
            false => "names, without signatures",
        };
        self.pager.budget.fill(most, |shown| {
            let mut before = 0;
            let unfinished = chosen.iter().position(|indexes| {
                before += indexes.len();
                before > shown
            });
            let (file, offset, files_left) = match unfinished {
                Some(at) => {
                    let offset = self.files[at].offset + chosen[at].len() + shown - before;
                    (Some(&self.files[at].path), offset, self.files.len() - at)
                }
                None => (self.unreached.first(), 0, 0),
            };
            let left = match self.is_folder {
                true => count(files_left + self.unreached.len(), "file"),
                false => (most - shown).to_string(),
            };
            let rest = file.map(|file| Rest {
                depth: (detail.levels < usize::MAX).then_some(detail.levels),
                file: self.is_folder.then(|| file.clone()),
                offset,
            });
            let page = self.show(&chosen, shown, detail, rest);
            page.lead(format!("Showing {shown} {scope}. {left} to go."))
        })
    }

    /// The page with the first `shown` of the `chosen` definitions.
    fn show(
        &self,
        chosen: &[Vec<usize>],
        mut shown: usize,
        detail: Detail,
        rest: Option<Rest>,
    ) -> Page<OutlineListing> {
        let mut files = Vec::new();
        for (file, indexes) in self.files.iter().zip(chosen) {
            let indexes = &indexes[..indexes.len().min(shown)];
            shown -= indexes.len();
            if !indexes.is_empty() || !self.is_folder {
                files.push(FileListing {
                    path: file.path.clone(),
                    language: Some(file.language.name()),
                    definitions: file.catalog.list(indexes, detail),
                });
            }
        }
        let one = files.pop_if(|_| !self.is_folder).map(OutlineListing::File);
        let listing = one.unwrap_or(OutlineListing::Folder { files });
        self.pager.page(listing, rest).notes(self.notes.clone())
    }
}

impl OutlineListing {
    /// Whether it was shortened, which begins with dropping the signatures.
    fn lacks_detail(&self) -> bool {
        let lacks = |file: &FileListing| {
            catalog::shortening(&file.definitions, file.definitions.len()).is_some()
        };
        match self {
            Self::File(file) => lacks(file),
            Self::Folder { files } => !files.is_empty() && files.iter().all(lacks),
            Self::Map(_) => true,
        }
    }
}

impl Body for OutlineListing {
    fn write(&self, out: &mut String) {
        let files = match self {
            Self::File(file) => std::slice::from_ref(file),
            Self::Folder { files } => files,
            Self::Map(map) => return map.write(out),
        };
        for file in files {
            put!(out, "{}", file.path);
            catalog::write(out, &file.definitions);
        }
    }
}
