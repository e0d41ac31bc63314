//! `read_file`: its arguments, and which kind of reply they get.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::path::RelPath;
use crate::base::wording::{put, some_of};
use crate::read::data::{DataPage, DataReader, Format};
use crate::read::definitions::{Choices, Located, locate, the_one};
use crate::read::file_set::{self, Bookmark, FileSet};
use crate::read::notebook::{self, Cells};
use crate::read::page::FilePage;
use crate::read::reading::{FileReader, ReadRequest};
use crate::reply::{Body, Budget, Image, LineRange, Page, Position, first_column, write_info};
use crate::source::{Around, Scope, Source};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Reads a file: all of it, a range of lines, one definition, or the lines that match a regex.
///
/// With no range, a file of more than `--max-read-lines` lines gives that many and its outline. With `start_line` or
/// `end_line` the reply is exactly those lines, whatever their size, unless the call also passes `max_tokens`.
/// `symbol` and `pattern` work within the range, and `pattern` within `symbol`.
///
/// `symbol` with no `path` looks through the root. One definition, or one in source beside others in tests, is read;
/// otherwise `definitions` lists them. Past the size of a brief reply, JSON, JSON Lines, CSV and logs give their shape,
/// and a class of more than 6,000 tokens its head and its members. A notebook gives its cells.
///
/// Text in any common encoding comes as UTF-8 with its own line endings. A PNG, JPEG, GIF or WebP file of up to 5 MB
/// comes as an image.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct ReadFile {
    /// The file.
    path: Option<String>,
    /// Several files, which share the budget. The other arguments apply to each.
    #[serde(default)]
    paths: Vec<String>,
    /// The first line, counted from 1.
    start_line: Option<usize>,
    /// The last line. The file's last by default.
    end_line: Option<usize>,
    /// A definition to read whole: `name`, `Class.method`, `Type::method` or a Markdown heading.
    #[schemars(extend("hint" = "e.g. Class.method"))]
    symbol: Option<String>,
    /// Several definitions, which share the budget.
    #[serde(default)]
    symbols: Vec<String>,
    /// Reads the innermost definition around this line. `app.py:888` as `path` says the same.
    #[schemars(extend("hint" = "the definition around it"))]
    line: Option<usize>,
    /// Also lists the definitions in the root that the text calls. Off by default.
    #[serde(default)]
    calls: bool,
    /// In a JSON file, the value to read, as a JSON Pointer: `/items/0`.
    pointer: Option<String>,
    /// In a notebook, the first cell to give, counted from 1.
    cell: Option<usize>,
    /// A regex: only the lines that match, numbered, under the names of their definitions.
    pattern: Option<String>,
    /// The lines to show each side of a match. 3 by default.
    context: Option<usize>,
    /// Reads the file as it was at this commit.
    revision: Option<String>,
    /// The file's encoding, such as `windows-1250` or `shift_jis`, in place of the guess.
    encoding: Option<String>,
    /// Puts `N:` before each line. Off by default.
    #[serde(default)]
    line_numbers: bool,
    /// The first character of the first line, counted from 1. For lines that are longer than a page.
    start_column: Option<usize>,
    /// Where each of `paths` goes on, as `LINE` or `LINE:COLUMN`. Set by `next`.
    #[serde(default)]
    resume: Vec<String>,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Read {
    One(FilePage),
    Several(FileSet),
    Image(Picture),
    Choices(Choices),
    Data(DataPage),
    Notebook(Cells),
}

#[derive(Serialize)]
pub(super) struct Picture {
    path: RelPath,
    mime_type: &'static str,
    size: usize,
    #[serde(skip)]
    name: &'static str,
    #[serde(skip)]
    image: Image,
}

impl Tool for ReadFile {
    const INFO: Info = Info {
        name: "read_file",
        aliases: &["fs_read_file"],
        toolset: "read",
        effect: Effect::Reads,
        description: "Read a file or image, several `paths`, or a definition by `symbol` (no path needed) or `line`. \
            A long file gives its first lines and an outline; narrow by `pattern` (regex) or start_line/end_line (1-based, inclusive).",
    };

    fn run(mut self, cx: &Context) -> Result<Page<impl Body>> {
        cx.split_line_off(&mut self.path, &mut self.line);
        if self.calls && self.revision.is_some() {
            return Err(Error::invalid(
                "`calls` follows the work tree, so it takes no `revision`.",
                "Leave one of them out.",
            ));
        }
        if self.symbols.len() == 1 && self.symbol.is_none() && self.resume.is_empty() {
            self.symbol = self.symbols.pop();
        }
        if self.line == Some(0) || self.cell == Some(0) {
            return Err(Error::invalid(
                "`line` or `cell` is 0.",
                "They count from 1.",
            ));
        }
        let pattern = Matcher::optional("pattern", &self.pattern)?;
        let request = ReadRequest {
            range: LineRange::new(self.start_line, self.end_line)?,
            column: first_column(self.start_column)?,
            symbol: self.symbol.as_deref(),
            line: self.line,
            pattern: pattern.as_ref(),
            context: Around::both(self.context.unwrap_or(3)),
            line_numbers: self.line_numbers,
            calls: self.calls,
        };
        let mut source =
            Source::new(cx, self.revision.as_deref())?.with_encoding(self.encoding.as_deref())?;
        if !self.paths.is_empty() || !self.symbols.is_empty() {
            return Ok(self.several(cx, &mut source, request)?.map(Read::Several));
        }
        let named = self
            .path
            .as_ref()
            .map(|given| source.resolve(given))
            .transpose()?;
        let is_folder = self.symbol.is_some()
            && named
                .as_ref()
                .map_or(Ok(false), |path| source.is_folder(path))?;
        match (named.filter(|_| !is_folder), &self.symbol) {
            (Some(path), _) => self.one(cx, &mut source, &path, request),
            (None, Some(symbol)) => self.by_name(cx, &mut source, symbol, request),
            (None, None) => Err(Error::invalid(
                "read_file needs `path`.",
                "Give `path`, `paths` for several files, or `symbol`.",
            )),
        }
    }
}

impl ReadFile {
    fn budget(&self, cx: &Context, request: &ReadRequest) -> Option<Budget> {
        if request.range.is_explicit() {
            cx.range_budget(self.max_tokens)
        } else {
            Some(cx.budget(self.max_tokens))
        }
    }

    /// Without a budget, the `start_line` of the next call would make that a window of the caller's own.
    fn going_on(&self, cx: &Context) -> Self {
        Self {
            max_tokens: self.max_tokens.or(Some(cx.options().max_tokens)),
            ..self.clone()
        }
    }

    fn by_name(
        &self,
        cx: &Context,
        source: &mut Source,
        symbol: &str,
        request: ReadRequest,
    ) -> Result<Page<Read>> {
        let found = locate(
            cx,
            &Scope::new(cx, self.revision.as_deref(), self.path.as_slice())?,
            symbol,
        )?;
        let Some(one) = the_one(&found) else {
            let rows: Vec<_> = found.iter().map(Located::row).collect();
            let budget = cx.pager(self.max_tokens, |()| self.clone());
            let page = budget.brief().unwrap_or(budget.budget).fill(rows.len(), |shown| {
                let note = format!("Showing {shown} of {} definitions. Give one's `path` too, or its whole name.", rows.len());
                Page::new(Choices { definitions: rows[..shown].to_vec(), total: rows.len() }).note(note)
            });
            return Ok(page.map(Read::Choices));
        };
        let name = own_name(one, symbol);
        let exact = Self {
            path: Some(one.path.to_argument()),
            symbol: Some(name.clone()),
            ..self.clone()
        };
        let page = exact.one(
            cx,
            source,
            &one.path,
            ReadRequest {
                symbol: Some(&name),
                ..request
            },
        )?;
        let others: Vec<_> = found
            .iter()
            .filter(|each| each.path != one.path)
            .map(|each| &each.path)
            .collect();
        let note =
            (!others.is_empty()).then(|| format!("Also defined in {}.", some_of(others.iter())));
        let has_room = note.as_ref().is_some_and(|note| {
            cx.budget(self.max_tokens)
                .fits(&(page.text() + note + "\n"))
        });
        Ok(page.note(note.filter(|_| has_room)))
    }

    fn one(
        &self,
        cx: &Context,
        source: &mut Source,
        path: &RelPath,
        request: ReadRequest,
    ) -> Result<Page<Read>> {
        let mut content = source.content(path)?;
        if let Some((name, mime_type, bytes)) = content.image(path)? {
            let picture = Picture {
                path: path.clone(),
                mime_type,
                size: bytes.len(),
                name,
                image: Image { mime_type, bytes },
            };
            return Ok(Page::new(Read::Image(picture)));
        }
        let text = &content.text(path)?;
        let pager = cx.pager(self.max_tokens, |rest: Position| Self {
            start_line: Some(rest.line),
            start_column: rest.start_column(),
            ..self.going_on(cx)
        });
        let data = DataReader {
            workspace: cx,
            path,
            text,
            pager: &pager,
        };
        if let Some(pointer) = &self.pointer {
            return Ok(data.part(pointer)?.map(Read::Data));
        }
        let is_plain = !request.range.is_explicit()
            && request.column == 1
            && self.symbol.is_none()
            && self.pattern.is_none()
            && self.line.is_none();
        let brief = pager.brief().filter(|_| is_plain);
        let as_data = match Format::of(path) {
            Some(Format::Notebook) if brief.is_some() || self.cell.is_some() => {
                let pager = cx.pager(self.max_tokens, |offset| Self {
                    cell: Some(offset + 1),
                    ..self.clone()
                });
                Some(
                    notebook::cells(cx, path, text, self.cell.unwrap_or(1) - 1, &pager)?
                        .map(|page| page.map(Read::Notebook)),
                )
            }
            Some(format)
                if brief
                    .is_some_and(|brief| text.as_str().is_none_or(|text| !brief.fits(text))) =>
            {
                Some(data.shape(format)?.map(|page| page.map(Read::Data)))
            }
            _ => None,
        };
        let (budget, why_text) = match as_data {
            Some(Ok(page)) => return Ok(page),
            Some(Err(cause)) => {
                let (note, budget) = (
                    format!("It is read as text, since it is malformed: {cause}."),
                    brief.unwrap_or(pager.budget),
                );
                (Some(budget.less(budget.cost(&note) + 2)), Some(note))
            }
            None => (self.budget(cx, &request), None),
        };
        let reader = FileReader {
            workspace: cx,
            request,
            path,
            text,
            budget,
            pager: Some(&pager),
        };
        Ok(reader.page()?.lead(why_text).map(Read::One))
    }

    fn several(
        &self,
        cx: &Context,
        source: &mut Source,
        request: ReadRequest,
    ) -> Result<Page<FileSet>> {
        let paths: Vec<_> = self.path.iter().chain(&self.paths).cloned().collect();
        let by_symbol = !self.symbols.is_empty();
        let pager = cx.pager(self.max_tokens, |left: Vec<Bookmark>| {
            let (resume, left) = (
                file_set::resume(&left),
                left.into_iter().map(|(name, _)| name).collect(),
            );
            match by_symbol {
                true => Self {
                    symbol: None,
                    symbols: left,
                    resume,
                    ..self.going_on(cx)
                },
                false => Self {
                    path: None,
                    paths: left,
                    resume,
                    ..self.going_on(cx)
                },
            }
        });
        let budget = self.budget(cx, &request);
        if !by_symbol {
            let bookmarks = file_set::bookmarks(paths, &self.resume)?;
            return file_set::read(
                cx,
                source,
                |source, given| Ok((source.resolve(given)?, request)),
                &bookmarks,
                budget,
                &pager,
            );
        }
        let bookmarks = file_set::bookmarks(
            self.symbol.iter().chain(&self.symbols).cloned().collect(),
            &self.resume,
        )?;
        let scope = Scope::new(cx, self.revision.as_deref(), &paths)?;
        let place = |symbol: &str| {
            let found = locate(cx, &scope, symbol)?;
            the_one(&found)
                .map(|one| (one.path.clone(), own_name(one, symbol)))
                .ok_or_else(|| {
                    let message = format!(
                        "{symbol:?} has several definitions: {}.",
                        some_of(found.iter().map(Located::row))
                    );
                    Error::invalid(message, "Give its whole name, or `paths` to look in.")
                })
        };
        let places: HashMap<_, _> = bookmarks
            .iter()
            .map(|(symbol, _)| (symbol.as_str(), place(symbol)))
            .collect();
        let locate = |_: &mut Source, symbol: &str| {
            let (path, name) = places[symbol].as_ref().map_err(Error::clone)?;
            Ok((
                path.clone(),
                ReadRequest {
                    symbol: Some(name),
                    ..request
                },
            ))
        };
        file_set::read(cx, source, locate, &bookmarks, budget, &pager)
    }
}

/// The name that finds the definition in its own file: `symbol`, unless that also names the module.
fn own_name(one: &Located, symbol: &str) -> String {
    if one.outline.find(symbol).is_empty() {
        one.outline.qualified_name(one.definition())
    } else {
        symbol.to_owned()
    }
}

impl Body for Read {
    fn has_fenced_content(&self) -> bool {
        true
    }

    fn write(&self, out: &mut String) {
        self.write_with_info(out, "");
    }

    fn write_with_info(&self, out: &mut String, info: &str) {
        match self {
            Self::One(page) => return page.write_with_info(out, info),
            Self::Several(files) => files.write(out),
            Self::Choices(choices) => choices.write(out),
            Self::Data(data) => data.write(out),
            Self::Notebook(cells) => cells.write(out),
            Self::Image(Picture {
                path, name, size, ..
            }) => put!(out, "{path} is {name} of {size} bytes."),
        }
        write_info(out, info);
    }

    fn image(&self) -> Option<&Image> {
        if let Self::Image(picture) = self {
            Some(&picture.image)
        } else {
            None
        }
    }
}
