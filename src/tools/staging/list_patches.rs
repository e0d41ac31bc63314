//! `git_list_patches`.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::selection::named;
use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::change::list::cursor::Cursor;
use crate::change::list::view::{self, Detail, PatchView, Shown};
use crate::change::{self, PatchLoader, Sides};
use crate::git::{Comparison, Status};
use crate::reply::{Budget, Next, Reply};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists changes as patches, each with an ID that names it by its content. A patch is one run of changed lines, or one
/// whole-file change: a binary file, a mode, a symlink, a submodule, a staged rename, an empty file. Untracked and
/// deleted files are patches too.
///
/// Each patch begins with its ID, its line and the definition that it is in. Its changed lines have an `[index]`,
/// removals first, by which `ID:0,2-4` selects them. Over budget, the listing drops context, then shortens long
/// patches, then pages.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListPatches {
    /// Only these files and folders.
    #[serde(default)]
    files: Vec<String>,
    /// Which side to list. `unstaged` by default.
    status: Option<Status>,
    /// List a commit's own patches instead.
    revision: Option<String>,
    /// A regex: only the patches with a changed line that matches.
    pattern: Option<String>,
    /// Only these patches, each whole.
    #[serde(default)]
    ids: Vec<String>,
    /// Unchanged lines around each patch. 3 by default.
    context: Option<usize>,
    /// Where a page begins, as `next` gives it. It holds also after earlier patches were staged.
    cursor: Option<String>,
    /// The budget of the reply.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Listing {
    #[serde(skip)]
    side: &'static str,
    total: usize,
    patches: Vec<PatchView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    info: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
}

/// The patches from the cursor on, as many as could be on the page and one more, and the count of all.
#[derive(Default)]
struct Found {
    files: Vec<Shown>,
    patches: Vec<(usize, usize)>,
    skipped: usize,
    total: usize,
    conflicted: Vec<RelPath>,
}

impl Tool for ListPatches {
    const INFO: Info = Info {
        name: "git_list_patches",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Reads,
        description: "List changes as patches with IDs that stay valid while you stage or commit others. \
            Changed lines have an [index].",
    };
    type Reply = Listing;

    fn run(self, cx: &Context) -> Result<Listing> {
        let (repo, paths) = (cx.repo()?, cx.root().resolve_all(&self.files)?);
        let (side, source, word) = match (&self.revision, self.status.unwrap_or_default()) {
            (Some(_), Status::Staged) => {
                return Err(Error::invalid(
                    "`revision` and `status` name two sides.",
                    "Give one of them.",
                ));
            }
            (Some(revision), _) => (repo.compare_revision(revision)?, Sides::Commits, "patch"),
            (None, Status::Staged) => (
                repo.compare_status(Status::Staged)?,
                Sides::Staged,
                "staged patch",
            ),
            (None, Status::Unstaged) => (Comparison::Unstaged, Sides::Unstaged, "unstaged patch"),
        };
        let cursor = self
            .cursor
            .as_deref()
            .map(Cursor::parse)
            .transpose()?
            .unwrap_or_default();
        let regex = self
            .pattern
            .as_ref()
            .map(|text| Matcher::new("pattern", text))
            .transpose()?;
        let (budget, mut loader) = (
            cx.budget(self.max_tokens),
            PatchLoader::new(&repo, cx.root()),
        );
        let mut found = Found::default();
        if self.ids.is_empty() {
            found.scan(
                cx,
                &mut loader,
                (&side, &paths),
                regex.as_ref(),
                &cursor,
                budget,
            )?;
        } else {
            let (files, mut places) = change::look_up(
                &mut loader,
                &side,
                source,
                named(&self.ids, paths.clone().into())?,
            )?;
            places.retain(|(at, index)| files[*at].matching_parts(regex.as_ref()).contains(index));
            let is_due = |(at, index): &(usize, usize)| {
                cursor.is_reached(&files[*at].change, files[*at].patches[*index].part)
            };
            (found.total, found.patches) = (
                places.len(),
                places.iter().copied().filter(is_due).collect(),
            );
            (found.skipped, found.files) = (
                found.total - found.patches.len(),
                files.into_iter().map(Shown::new).collect(),
            );
            Shown::find_symbols(cx, &mut found.files, &found.patches);
        }
        if let Some(path) = paths
            .iter()
            .find(|path| !cx.root().has(path))
            .filter(|_| found.total == 0 && !repo.has_any(&side, &paths).unwrap_or(true))
        {
            return Err(cx.root().not_found(path));
        }
        let page = Page {
            cx,
            found: &found,
            side: word,
            context: self.context.unwrap_or(3),
            by_id: !self.ids.is_empty(),
        };
        let listing = page.fit(budget, &cursor);
        if source != Sides::Commits && !cx.options().read_only {
            let by_file = listing.patches.chunk_by(|a, b| a.path == b.path);
            loader.hint(
                by_file.map(|views| (&views[0].path, views.iter().map(|view| &view.id).collect())),
            );
        }
        Ok(listing)
    }
}

impl Found {
    /// Counts every patch, but loads and parses only the files that the page can reach, while git is still at work.
    fn scan(
        &mut self,
        cx: &Context,
        loader: &mut PatchLoader,
        (side, paths): (&Comparison, &[RelPath]),
        regex: Option<&Matcher>,
        cursor: &Cursor,
        budget: Budget,
    ) -> Result<()> {
        let (mut scan, mut spent, mut is_full) = (loader.scan(side, paths), 0, false);
        while let Some(change) = loader.next(&mut scan)? {
            let (matching, parts) = (
                loader.matching_parts(&change, regex)?,
                change.parts().collect::<Vec<_>>(),
            );
            let due: Vec<_> = matching
                .iter()
                .copied()
                .filter(|index| cursor.is_reached(&change, parts[*index]))
                .collect();
            self.total += matching.len();
            self.skipped += matching.len() - due.len();
            if due.is_empty() || is_full {
                continue;
            }
            let shown = Shown::new(loader.load(change)?);
            for index in due {
                self.patches.push((self.files.len(), index));
                is_full = spent > budget.room();
                if is_full {
                    break;
                }
                let mut text = String::new();
                shown.view(index, Detail::SHORT, false).write(&mut text);
                spent += budget.cost(&text);
            }
            self.files.push(shown);
            if is_full {
                Shown::find_symbols(cx, &mut self.files, &self.patches);
            }
        }
        if !is_full {
            Shown::find_symbols(cx, &mut self.files, &self.patches);
        }
        self.conflicted = scan.conflicted;
        Ok(())
    }
}

struct Page<'a> {
    cx: &'a Context,
    found: &'a Found,
    side: &'static str,
    context: usize,
    by_id: bool,
}

impl Page<'_> {
    fn fit(&self, budget: Budget, cursor: &Cursor) -> Listing {
        let Found {
            patches,
            skipped,
            total,
            ..
        } = self.found;
        let with_context = Detail {
            context: self.context,
            ..Detail::WHOLE
        };
        let levels: &[_] = if self.by_id {
            &[with_context, Detail::WHOLE]
        } else {
            &[with_context, Detail::WHOLE, Detail::LONG, Detail::SHORT]
        };
        let resumed = patches
            .first()
            .map(|_| self.cursor_at(0))
            .is_some_and(|first| (&first.path, first.rank) == (&cursor.path, cursor.rank));
        if self.by_id && resumed && cursor.line > 0 {
            return self.lines_of_first(budget, cursor.line);
        }
        if skipped + patches.len() == *total {
            let mut whole = levels
                .iter()
                .map(|detail| self.listing(self.views(*detail), *detail, None));
            if let Some(listing) =
                whole.find(|listing| patches.is_empty() || budget.fits(&listing.text()))
            {
                return listing;
            }
        }
        // The last patch that was found tells where the next page begins.
        let most = if skipped + patches.len() == *total {
            patches.len()
        } else {
            patches.len() - 1
        };
        let page = |detail: Detail| {
            let views = self.views(detail);
            budget.page(most, |count| {
                self.listing(
                    views[..count].to_vec(),
                    detail,
                    (count < patches.len()).then(|| self.cursor_at(count)),
                )
            })
        };
        match page(levels[levels.len() - 1]) {
            listing if budget.fits(&listing.text()) => listing,
            _ if self.by_id => self.lines_of_first(budget, 0),
            _ => self.listing(
                self.views(Detail::LEAST)[..1].to_vec(),
                Detail::LEAST,
                (patches.len() > 1).then(|| self.cursor_at(1)),
            ),
        }
    }

    /// A page of the lines of one patch that is too long for a reply.
    fn lines_of_first(&self, budget: Budget, start: usize) -> Listing {
        let (at, index) = self.found.patches[0];
        let shown = &self.found.files[at];
        let size = shown
            .file
            .lines(&shown.file.patches[index])
            .map_or(0, |(_, hunk)| hunk.size());
        let start = start.min(size);
        let listing = |count: usize, chars: usize| {
            let next = match start + count {
                line if line < size => Some(Cursor {
                    line,
                    ..self.cursor_at(0)
                }),
                _ => (self.found.patches.len() > 1).then(|| self.cursor_at(1)),
            };
            self.listing(
                vec![shown.view_of_lines(index, start..start + count, chars)],
                Detail {
                    chars,
                    ..Detail::WHOLE
                },
                next,
            )
        };
        let page = budget.page(size - start, |count| listing(count, usize::MAX));
        if budget.fits(&page.text()) || start == size {
            page
        } else {
            budget.page(budget.most_bytes(), |chars| listing(1, chars))
        }
    }

    fn views(&self, detail: Detail) -> Vec<PatchView> {
        let Found { files, patches, .. } = self.found;
        let shown: HashSet<_> = patches.iter().collect();
        patches
            .iter()
            .map(|(at, index)| {
                files[*at].view(
                    *index,
                    detail,
                    *index > 0 && shown.contains(&(*at, index - 1)),
                )
            })
            .collect()
    }

    fn cursor_at(&self, position: usize) -> Cursor {
        let (at, index) = self.found.patches[position];
        let file = &self.found.files[at].file;
        Cursor::at(&file.change, file.patches[index].part)
    }

    fn listing(&self, patches: Vec<PatchView>, detail: Detail, next: Option<Cursor>) -> Listing {
        let Found {
            skipped,
            total,
            conflicted,
            ..
        } = self.found;
        let mut notes = Vec::new();
        if patches.len() < *total && !patches.is_empty() {
            notes.push(format!(
                "Showing {} to {}.",
                skipped + 1,
                skipped + patches.len()
            ));
        }
        if detail.context < self.context {
            notes.push("Context is left out to fit; `files` or `ids` brings it back.".to_owned());
        }
        match patches.iter().filter(|view| view.shortened).count() {
            0 => {}
            _ if self.by_id && detail.chars < usize::MAX => {
                notes.push("A line is cut; git_diff_file or read_file shows all of it.".to_owned())
            }
            _ if self.by_id => notes.push("The patch's lines are paged.".to_owned()),
            shortened => notes.push(format!(
                "{} shortened; `ids` shows one whole.",
                count(shortened, "patch")
            )),
        }
        if let Some(first) = conflicted.first() {
            let others = if conflicted.len() > 1 {
                format!(" and {} more (see git_status)", conflicted.len() - 1)
            } else {
                String::new()
            };
            notes.push(format!(
                "Not listed, for a merge conflict: {first}{others}."
            ));
        }
        let next = next.map(|cursor| self.cx.next(json!({"cursor": cursor.text()})));
        Listing {
            side: self.side,
            total: *total,
            patches,
            info: (!notes.is_empty()).then(|| notes.join(" ")),
            next,
        }
    }
}

impl Reply for Listing {
    fn write(&self, out: &mut String) {
        put!(
            out,
            "{}.{}",
            count(self.total, self.side),
            self.info
                .as_ref()
                .map(|info| format!(" {info}"))
                .unwrap_or_default()
        );
        view::write(&self.patches, out);
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
