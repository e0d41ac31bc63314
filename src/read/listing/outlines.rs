//! The outline of a file, or of the files below a folder, shortened alike for all and then paged.

use serde::Serialize;

use super::catalog::{self, Catalog, Detail, OutlineRow, may_fit};
use super::map::{FolderMap, MapRequest, map};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::message::{Message, argument, message};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::{count, put, some_of};
use crate::outline::Language;
use crate::read::definitions::may_have_grammar;
use crate::read::notes::skipped;
use crate::reply::{Body, Page, Pager, check_offset};
use crate::source::role::Role;
use crate::source::{Content, FileText, FolderFiles, Glob, NoOutline, Source, Workspace};

/// The outlines of more files are taken to pass the size of a brief reply, unread.
const MAX_UNMAPPED_FILES: usize = 500;
/// The room that is kept for the call that begins the whole listing.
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
    fn files(&self, source: &mut Source) -> Result<FolderFiles> {
        let mut files = Vec::new();
        let mut unreadable = Vec::new();
        for path in &self.paths {
            if !source.is_folder(path)? {
                // It fails as it would alone.
                source.content(path)?;
                files.push(path.clone());
                continue;
            }
            let below = source.files_below(path)?;
            files.extend(
                below
                    .files
                    .into_iter()
                    .filter(|file| self.glob.picks(file, path)),
            );
            unreadable.extend(below.unreadable);
        }
        files.sort();
        files.dedup();
        Ok(FolderFiles { files, unreadable })
    }
}

/// Where a listing goes on.
#[derive(Clone)]
pub(crate) struct OutlineRest {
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
    pager: &'a Pager<'a, OutlineRest>,
    is_folder: bool,
    files: Vec<OutlinedFile>,
    /// The files that the page was too full to reach.
    unreached: Vec<RelPath>,
    notes: Message,
}

/// The files of a folder that gave no outline, or a doubtful one.
#[derive(Default)]
struct OutlineGaps {
    doubtful: Vec<RelPath>,
    denied: Vec<RelPath>,
    binary: Vec<RelPath>,
    failed: Vec<RelPath>,
}

pub(crate) fn list(
    workspace: &Workspace,
    source: &mut Source,
    request: &OutlineRequest,
    pager: &Pager<OutlineRest>,
) -> Result<Page<OutlineListing>> {
    let brief = match pager.brief() {
        Some(brief) if request.offset == 0 && request.from.is_none() => brief,
        _ => return page(workspace, source, request, pager),
    };
    let start = OutlineRest {
        depth: (request.levels < usize::MAX).then_some(request.levels),
        file: None,
        offset: 0,
    };
    let mut has_folder = false;
    for path in &request.paths {
        has_folder |= source.is_folder(path)?;
    }
    let may_be_mapped = has_folder && request.pattern.is_none();
    let is_worth_trying = !may_be_mapped || {
        let files = request.files(source)?.files;
        files.iter().filter(|path| may_have_grammar(path)).count() <= MAX_UNMAPPED_FILES
    };
    if is_worth_trying {
        let page = page(
            workspace,
            source,
            request,
            &pager.within(brief.less(NEXT_COST)),
        )?;
        let has_all_files = page.next.is_none();
        if has_all_files && !page.body.lacks_detail() {
            return Ok(page);
        }
        if has_all_files || !may_be_mapped {
            return Ok(pager.before_whole(page, start));
        }
    }
    let (files, activity) = workspace.with_activity(|| request.files(source));
    let mapped = MapRequest {
        files: &files?.files,
        folder: &request.paths[0],
        activity,
    };
    Ok(map(workspace, source, &mapped, pager, start)?.map(OutlineListing::Map))
}

fn page(
    workspace: &Workspace,
    source: &mut Source,
    request: &OutlineRequest,
    pager: &Pager<OutlineRest>,
) -> Result<Page<OutlineListing>> {
    let lone_file = request.lone_file(source)?.cloned();
    let mut outliner = Outliner {
        request,
        pager,
        is_folder: lone_file.is_none(),
        files: Vec::new(),
        unreached: Vec::new(),
        notes: Message::default(),
    };
    let Some(path) = lone_file else {
        outliner.add_folder(workspace, source)?;
        return Ok(outliner.fit());
    };
    let text = source.content(&path)?.text(&path)?;
    let (language, outline) = match workspace.outlines().of_text(&path, &text) {
        Ok(outlined) => outlined,
        Err(reason) => {
            let listing = FileListing {
                path,
                language: None,
                definitions: Vec::new(),
            };
            let note = message!(
                "No outline: {}. <read_file> with `pattern` finds lines in it.",
                reason
            );
            return Ok(Page::new(OutlineListing::File(listing)).note(note));
        }
    };
    outliner.notes.push_sentence(outline.doubt());
    let mut file = OutlinedFile {
        path,
        language,
        catalog: Catalog::new(outline),
        offset: 0,
    };
    check_offset(request.offset, outliner.select(&file, Detail::FULL).len())?;
    file.offset = request.offset;
    outliner.notes.push_sentence(text.line_end_note());
    outliner.files.push(file);
    Ok(outliner.fit())
}

impl Outliner<'_> {
    /// Outlines the request's files in order, until there are more than enough for a page.
    fn add_folder(&mut self, workspace: &Workspace, source: &mut Source) -> Result<()> {
        let FolderFiles {
            files: mut paths,
            unreadable,
        } = self.request.files(source)?;
        let is_none_picked = paths.is_empty();
        let from = self.request.from.as_ref();
        paths.retain(|path| may_have_grammar(path) && from.is_none_or(|from| path >= from));
        let mut gaps = OutlineGaps::default();
        let mut spent = 0;
        let mut reached = 0;
        for batch in paths.chunks(parallel::batch()) {
            if spent > self.pager.budget.room() {
                break;
            }
            workspace.control.check()?;
            workspace.control.report(&format!(
                "outlining file {} of {}",
                reached + 1,
                paths.len()
            ));
            reached += batch.len();
            let texts = texts_of(workspace, source, batch, &mut gaps);
            spent += self.add_files(workspace, &texts, &mut gaps);
        }
        self.unreached = paths.split_off(reached);

        let mut notes = Message::default();
        if !gaps.doubtful.is_empty() {
            notes.push_sentence(format!(
                "Understood only in part: {}.",
                some_of(gaps.doubtful.iter())
            ));
        }
        if is_none_picked {
            notes.push_sentence(message!("There is no file, or none that `glob` picks."));
        }
        notes.push_sentence(self.named_files_without_definitions(source));
        notes.push_sentence(skipped("denied file", &gaps.denied));
        notes.push_sentence(skipped("binary file", &gaps.binary));
        if self.files.is_empty() && from.is_none() {
            notes.push_sentence(skipped(
                "ignored path",
                &workspace.ignored(&self.request.paths),
            ));
        }
        notes.push_sentence(skipped("unreadable or oversized file", &gaps.failed));
        notes.push_sentence(skipped("unreadable folder", &unreadable));
        self.notes = notes;
        Ok(())
    }

    /// Outlines `texts` on all cores, and returns the least that listing them costs.
    fn add_files(
        &mut self,
        workspace: &Workspace,
        texts: &[(RelPath, FileText)],
        gaps: &mut OutlineGaps,
    ) -> usize {
        let outlines = parallel::map(texts, |(path, text)| {
            workspace.outlines().of_text(path, text)
        });
        let mut cost = 0;
        for ((path, _), outlined) in texts.iter().zip(outlines) {
            let (language, outline) = match outlined {
                Ok(outlined) => outlined,
                Err(NoOutline::NoGrammar) => continue,
                Err(NoOutline::Skipped(_)) => {
                    gaps.failed.push(path.clone());
                    continue;
                }
            };
            if outline.doubt().is_some() {
                gaps.doubtful.push(path.clone());
            }
            let is_begun = self.request.from.as_ref() == Some(path);
            let offset = if is_begun { self.request.offset } else { 0 };
            let file = OutlinedFile {
                path: path.clone(),
                language,
                catalog: Catalog::new(outline),
                offset,
            };
            cost += self.least_cost(&file);
            if !self.select(&file, Detail::FULL).is_empty() {
                self.files.push(file);
            }
        }
        cost
    }

    /// A caller who names several files should learn why one of them is not in the reply.
    fn named_files_without_definitions(&self, source: &mut Source) -> Option<String> {
        let request = self.request;
        if request.from.is_some() || request.pattern.is_some() || request.paths.len() == 1 {
            return None;
        }
        let mut without = Vec::new();
        for path in &request.paths {
            let is_listed =
                self.unreached.contains(path) || self.files.iter().any(|file| file.path == *path);
            if !is_listed && source.is_folder(path).is_ok_and(|is_folder| !is_folder) {
                without.push(path);
            }
        }
        (!without.is_empty()).then(|| format!("No definitions in {}.", some_of(without.iter())))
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

    /// All definitions at the richest detail that fits; or else the first page of them at the least.
    fn fit(&self) -> Page<OutlineListing> {
        let budget = self.pager.budget;
        let (_, total) = self.select_all(Detail::FULL);
        if !self.unreached.is_empty() {
            return self.first_page(total);
        }
        let levels_to_shed = if self.request.keeps_all {
            0
        } else {
            self.levels()
        };
        for detail in Detail::steps(levels_to_shed) {
            let (chosen, shown) = self.select_all(detail);
            if may_fit(shown, budget) {
                let page = self
                    .show(&chosen, shown, detail, None)
                    .lead(self.shortening(detail, shown, total));
                if budget.fits(&page.text()) {
                    return page;
                }
            }
        }
        self.first_page(total)
    }

    /// Says what a reply that needs no paging leaves out, and how to get it.
    fn shortening(&self, detail: Detail, shown: usize, total: usize) -> Message {
        let narrower = if self.is_folder {
            message!("a narrower `path`")
        } else {
            message!("`pattern`")
        };
        if total == 0 && self.request.pattern.is_some() {
            message!("No definition's name matches.")
        } else if total == 0 {
            message!("No definitions were found.")
        } else if detail == Detail::FULL {
            Message::default()
        } else if shown == total {
            message!("Signatures are left out to fit; {} gives them.", narrower)
        } else {
            let every_level = argument("depth").set_to(self.levels());
            let all = count(total, "definition");
            message!(
                "Showing {} of {}, without signatures. Use {}, or {} to page all.",
                shown,
                all,
                narrower,
                every_level
            )
        }
    }

    fn first_page(&self, total: usize) -> Page<OutlineListing> {
        let detail = self.least_detail();
        let (chosen, most) = self.select_all(detail);
        let what = if most < total {
            message!("top-level names; a larger `depth` gives nested ones")
        } else {
            message!("names, without signatures")
        };
        let going_on = |path: &RelPath, offset: usize| OutlineRest {
            depth: (detail.levels < usize::MAX).then_some(detail.levels),
            file: self.is_folder.then(|| path.clone()),
            offset,
        };
        self.pager.budget.fill(most, |shown| {
            // The files that the page has whole, and how many definitions it has of the one after them.
            let mut finished = 0;
            let mut of_next = shown;
            while finished < chosen.len() && chosen[finished].len() <= of_next {
                of_next -= chosen[finished].len();
                finished += 1;
            }
            let rest = match self.files.get(finished) {
                Some(file) => Some(going_on(&file.path, file.offset + of_next)),
                None => self.unreached.first().map(|path| going_on(path, 0)),
            };
            let left = if self.is_folder {
                count(self.files.len() - finished + self.unreached.len(), "file")
            } else {
                (most - shown).to_string()
            };
            self.show(&chosen, shown, detail, rest).lead(message!(
                "Showing {} {}. {} to go.",
                shown,
                what,
                left
            ))
        })
    }

    /// The page with the first `shown` of the `chosen` definitions.
    fn show(
        &self,
        chosen: &[Vec<usize>],
        mut shown: usize,
        detail: Detail,
        rest: Option<OutlineRest>,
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
        let listing = if self.is_folder {
            OutlineListing::Folder { files }
        } else {
            OutlineListing::File(files.remove(0))
        };
        self.pager.page(listing, rest).note(self.notes.clone())
    }
}

/// The texts of those of `paths` that have one which may be shown.
fn texts_of(
    workspace: &Workspace,
    source: &mut Source,
    paths: &[RelPath],
    gaps: &mut OutlineGaps,
) -> Vec<(RelPath, FileText)> {
    let mut texts = Vec::new();
    for path in paths.iter().cloned() {
        if workspace.root().hides_content(&path) {
            gaps.denied.push(path);
            continue;
        }
        match source.content(&path) {
            Ok(Content::Text(text)) => texts.push((path, text)),
            Ok(Content::Binary { .. }) if Role::is_code(&path) => gaps.binary.push(path),
            Ok(Content::Binary { .. }) => {}
            Err(_) => gaps.failed.push(path),
        }
    }
    texts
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
