//! `list_code_definition_names`: the outline of a file, or of the files in a folder.

use regex::bytes::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::error::{ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::base::{parallel, pattern};
use crate::outline::Language;
use crate::read::catalog::levels;
use crate::read::catalog::{self, Catalog, Detail, Listed, may_fit, most_levels};
use crate::read::notes::info;
use crate::read::notes::skipped;
use crate::reply::check_offset;
use crate::reply::{Budget, Next, Reply};
use crate::source::{Content, NoOutline, Source};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists the definitions in a file, or in each file below a folder, with the lines that they span.
///
/// A span covers the definition's decorators, attributes and doc comment. Over budget, the reply drops signatures, then
/// members that repeat an earlier definition's, then the deepest levels, and only then pages. With `depth` or `pattern`
/// it drops signatures and then pages, so that every definition asked for comes.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListDefinitions {
    /// A file or a folder. The root by default.
    path: Option<String>,
    /// How many levels of nesting to list; 1 is the top level. All by default.
    depth: Option<usize>,
    /// A regex: only the definitions whose names match.
    #[schemars(extend("hint" = "regex on names"))]
    pattern: Option<String>,
    /// Reads the files as they were at this commit.
    revision: Option<String>,
    /// In a folder, begins at this file. Set by `next`.
    from: Option<String>,
    /// Skips this many definitions of the first file. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Definitions {
    #[serde(flatten)]
    listing: Listing,
    #[serde(skip_serializing_if = "Option::is_none")]
    info: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Listing {
    File(FileListing),
    Folder { files: Vec<FileListing> },
}

#[derive(Serialize)]
struct FileListing {
    path: RelPath,
    language: Option<&'static str>,
    definitions: Vec<Listed>,
}

struct Outlined {
    path: RelPath,
    language: Language,
    catalog: Catalog,
    /// How many of its definitions an earlier page gave.
    offset: usize,
}

/// The files that have been outlined: all, or enough to fill a page.
struct Survey<'a> {
    cx: &'a Context,
    budget: Budget,
    pattern: Option<Regex>,
    levels: usize,
    /// Whether the caller chose the definitions, so that none may be dropped.
    keeps_all: bool,
    is_folder: bool,
    files: Vec<Outlined>,
    /// The files that were not reached.
    rest: Vec<RelPath>,
    notes: Option<String>,
}

impl Tool for ListDefinitions {
    const INFO: Info = Info {
        name: "list_code_definition_names",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "Outline a file or folder: each definition with its line span.",
    };
    type Reply = Definitions;

    fn run(self, cx: &Context) -> Result<Definitions> {
        let mut source = Source::new(cx, self.revision.as_deref())?;
        let given = self.path.as_deref().unwrap_or(".");
        let path = source.resolve(given)?;
        let mut survey = Survey {
            cx,
            budget: cx.budget(self.max_tokens),
            pattern: self
                .pattern
                .as_deref()
                .map(|pattern| pattern::compile("pattern", pattern))
                .transpose()?,
            levels: levels(self.depth)?,
            keeps_all: self.depth.is_some() || self.pattern.is_some() || self.offset > 0,
            is_folder: source.is_folder(&path)?,
            files: Vec::new(),
            rest: Vec::new(),
            notes: None,
        };
        if survey.is_folder {
            let from = self
                .from
                .as_deref()
                .map(|from| cx.root().resolve(from))
                .transpose()?;
            survey.add_folder(&mut source, &path, from, self.offset)?;
            return Ok(survey.fit());
        }
        let text = source.content(&path)?.text(&path)?;
        match cx.outlines().of_text(&path, &text) {
            Ok((language, outline)) => {
                let file = Outlined {
                    path,
                    language,
                    catalog: Catalog::new(outline),
                    offset: 0,
                };
                check_offset(self.offset, survey.select(&file, Detail::FULL).len())?;
                survey.files.push(Outlined {
                    offset: self.offset,
                    ..file
                });
                Ok(survey.fit())
            }
            Err(reason) => Ok(Definitions {
                listing: Listing::File(FileListing {
                    path,
                    language: None,
                    definitions: Vec::new(),
                }),
                info: Some(format!(
                    "No outline: {reason}. read_file with `pattern` finds lines in it."
                )),
                next: None,
            }),
        }
    }
}

impl Survey<'_> {
    fn add_folder(
        &mut self,
        source: &mut Source,
        folder: &RelPath,
        from: Option<RelPath>,
        offset: usize,
    ) -> Result<()> {
        let (mut paths, unreadable_folders) = source.files(folder)?;
        paths
            .retain(|path| may_have_grammar(path) && from.as_ref().is_none_or(|from| path >= from));
        let (mut denied, mut failed, mut spent, mut reached) = (Vec::new(), Vec::new(), 0, 0);
        let (root, outlines) = (self.cx.root(), self.cx.outlines());
        for batch in paths.chunks(parallel::batch()) {
            if spent > self.budget.room() {
                break;
            }
            self.cx.control.check()?;
            self.cx.control.report(&format!(
                "outlining file {} of {}",
                reached + 1,
                paths.len()
            ));
            reached += batch.len();
            let mut texts = Vec::new();
            for path in batch {
                match root.check_allowed(path).and_then(|()| source.content(path)) {
                    Ok(Content::Text(text)) => texts.push((path, text)),
                    Ok(Content::Binary { .. }) => {}
                    Err(error) if error.kind() == ErrorKind::Denied => denied.push(path.clone()),
                    Err(_) => failed.push(path.clone()),
                }
            }
            for (path, parsed) in parallel::map(&texts, |(path, text)| {
                ((*path).clone(), outlines.of_text(path, text))
            }) {
                match parsed {
                    Ok((language, outline)) => {
                        let offset = if from.as_ref() == Some(&path) {
                            offset
                        } else {
                            0
                        };
                        let file = Outlined {
                            path,
                            language,
                            catalog: Catalog::new(outline),
                            offset,
                        };
                        spent += self.least_cost(&file);
                        self.files
                            .extend((!self.select(&file, Detail::FULL).is_empty()).then_some(file));
                    }
                    Err(NoOutline::NoGrammar) => {}
                    Err(NoOutline::Skipped(_)) => failed.push(path),
                }
            }
        }
        self.rest = paths.split_off(reached);
        self.notes = info([
            skipped("denied file", &denied),
            skipped("unreadable or oversized file", &failed),
            skipped("unreadable folder", &unreadable_folders),
        ]);
        Ok(())
    }

    fn least_detail(&self) -> Detail {
        Detail {
            levels: if self.keeps_all { self.levels } else { 1 },
            ..Detail::NAMES
        }
    }

    fn least_cost(&self, file: &Outlined) -> usize {
        match &self.select(file, self.least_detail())[..] {
            [] => 0,
            indexes if !may_fit(indexes.len(), self.budget) => self.budget.room() + 1,
            indexes => self.budget.cost(&catalog::text(
                &file.catalog.list(indexes, self.least_detail()),
            )),
        }
    }

    fn select(&self, file: &Outlined, detail: Detail) -> Vec<usize> {
        let indexes = file.catalog.select(Detail {
            levels: detail.levels.min(self.levels),
            ..detail
        });
        let name = |index: usize| file.catalog.definitions()[index].name.as_bytes();
        let matches = |index: &usize| {
            self.pattern
                .as_ref()
                .is_none_or(|pattern| pattern.is_match(name(*index)))
        };
        indexes
            .into_iter()
            .filter(matches)
            .skip(file.offset)
            .collect()
    }

    fn select_all(&self, detail: Detail) -> Vec<Vec<usize>> {
        self.files
            .iter()
            .map(|file| self.select(file, detail))
            .collect()
    }

    fn fit(&self) -> Definitions {
        let total = self.select_all(Detail::FULL).iter().map(Vec::len).sum();
        let whole = |detail| {
            let chosen = self.select_all(detail);
            let shown = chosen.iter().map(Vec::len).sum();
            let reply = || {
                self.reply(
                    &chosen,
                    shown,
                    detail,
                    self.shedding(detail, shown, total),
                    None,
                )
            };
            (self.rest.is_empty() && may_fit(shown, self.budget))
                .then(reply)
                .filter(|all| self.budget.fits(&all.text()))
        };
        let shed = || {
            let levels = self.files.iter().map(|file| file.catalog.levels()).max()?;
            let most = most_levels(levels + 1, |levels| {
                whole(Detail::collapsed(levels)).is_some()
            });
            (most > 0).then(|| whole(Detail::collapsed(most)))?
        };
        let whole = whole(Detail::FULL).or_else(|| whole(Detail::NAMES));
        whole
            .or_else(|| (!self.keeps_all).then(shed)?)
            .unwrap_or_else(|| self.page(total))
    }

    /// Says what a reply that needs no paging leaves out, and how to get it.
    fn shedding(&self, detail: Detail, shown: usize, total: usize) -> Option<String> {
        let part = if self.is_folder {
            "a narrower `path`"
        } else {
            "`pattern`"
        };
        match detail {
            _ if total == 0 && self.pattern.is_some() => {
                Some("No definition's name matches.".into())
            }
            _ if total == 0 => Some("No definitions were found.".into()),
            Detail::FULL => None,
            _ if shown == total => Some(format!(
                "Signatures are left out to fit; {part} gives them."
            )),
            _ => {
                let deepest = self
                    .files
                    .iter()
                    .map(|file| file.catalog.levels())
                    .max()
                    .unwrap_or(1);
                let total = count(total, "definition");
                Some(format!(
                    "Showing {shown} of {total}, without signatures. Use {part}, or `depth` {deepest} to page all."
                ))
            }
        }
    }

    fn page(&self, total: usize) -> Definitions {
        let detail = self.least_detail();
        let chosen = self.select_all(detail);
        let most = chosen.iter().map(Vec::len).sum();
        let scope = match most < total {
            true => "top-level names; a larger `depth` gives nested ones",
            false => "names, without signatures",
        };
        self.budget.page(most, |shown| {
            let mut before = 0;
            let unfinished = chosen.iter().position(|indexes| {
                before += indexes.len();
                before > shown
            });
            let (from, offset, files_left) = match unfinished {
                Some(at) => {
                    let file = &self.files[at];
                    (
                        Some(&file.path),
                        file.offset + chosen[at].len() + shown - before,
                        self.files.len() - at,
                    )
                }
                None => (self.rest.first(), 0, 0),
            };
            let left = if self.is_folder {
                count(files_left + self.rest.len(), "file")
            } else {
                (most - shown).to_string()
            };
            let next = from.map(|from| {
                let (from, depth) = (
                    self.is_folder.then_some(from),
                    (detail.levels < usize::MAX).then_some(detail.levels),
                );
                self.cx.next(
                    json!({"depth": depth, "from": from, "offset": (offset > 0).then_some(offset)}),
                )
            });
            self.reply(
                &chosen,
                shown,
                detail,
                Some(format!("Showing {shown} {scope}. {left} to go.")),
                next,
            )
        })
    }

    /// The reply with the first `shown` of the `chosen` definitions.
    fn reply(
        &self,
        chosen: &[Vec<usize>],
        mut shown: usize,
        detail: Detail,
        note: Option<String>,
        next: Option<Next>,
    ) -> Definitions {
        let mut files = Vec::new();
        for (file, indexes) in self.files.iter().zip(chosen) {
            let indexes = &indexes[..indexes.len().min(shown)];
            shown -= indexes.len();
            if !indexes.is_empty() || !self.is_folder {
                let definitions = file.catalog.list(indexes, detail);
                files.push(FileListing {
                    path: file.path.clone(),
                    language: Some(file.language.name()),
                    definitions,
                });
            }
        }
        let listing = files
            .pop_if(|_| !self.is_folder)
            .map(Listing::File)
            .unwrap_or(Listing::Folder { files });
        Definitions {
            listing,
            info: info([note, self.notes.clone()]),
            next,
        }
    }
}

/// A name without an extension may be a script, which only its shebang tells.
fn may_have_grammar(path: &RelPath) -> bool {
    path.to_os().extension().is_none() || Language::detect(path.as_bytes(), b"").is_some()
}

impl Reply for Definitions {
    fn write(&self, out: &mut String) {
        let files = match &self.listing {
            Listing::File(file) => std::slice::from_ref(file),
            Listing::Folder { files } => files,
        };
        for file in files {
            put!(out, "{}", file.path);
            catalog::write(out, &file.definitions);
        }
        out.extend(self.info.as_deref());
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
