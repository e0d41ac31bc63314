//! `read_file`: its arguments, and the three kinds of reply.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::path::RelPath;
use crate::base::wording::put;
use crate::read::file_set::{self, Bookmark, FileSet};
use crate::read::page::FilePage;
use crate::read::reading::{FileReader, ReadRequest};
use crate::reply::{Body, Image, LineRange, Page, Position, first_column, write_info};
use crate::source::Source;
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Reads a file: all of it, a range of lines, one definition, or the lines that match a regex.
///
/// With no range, a file of more than `--max-read-lines` lines gives that many and its outline. With `start_line` or
/// `end_line` the reply is exactly those lines, whatever their size, unless the call also passes `max_tokens`.
/// `symbol` and `pattern` work within the range, and `pattern` within `symbol`.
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
        description: "Read a file or image, or several `paths`. A long file gives its first lines and an outline. \
            Narrow with `symbol` (one definition), `pattern` (regex) or start_line/end_line (1-based, inclusive).",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let pattern = self
            .pattern
            .as_deref()
            .map(|pattern| Matcher::new("pattern", pattern))
            .transpose()?;
        let request = ReadRequest {
            range: LineRange::new(self.start_line, self.end_line)?,
            column: first_column(self.start_column)?,
            symbol: self.symbol.as_deref(),
            pattern: pattern.as_ref(),
            context: self.context.unwrap_or(3),
            line_numbers: self.line_numbers,
        };
        let budget = if request.range.is_explicit() {
            cx.range_budget(self.max_tokens)
        } else {
            Some(cx.budget(self.max_tokens))
        };
        // Without it, the `start_line` of the next call would make that an unbudgeted window.
        let max_tokens = self.max_tokens.or(Some(cx.options().max_tokens));
        let mut source =
            Source::new(cx, self.revision.as_deref())?.with_encoding(self.encoding.as_deref())?;
        if !self.paths.is_empty() {
            let paths = self.path.iter().chain(&self.paths).cloned().collect();
            let pager = cx.pager(self.max_tokens, |left: Vec<Bookmark>| Self {
                path: None,
                resume: file_set::resume(&left),
                paths: left.into_iter().map(|(path, _)| path).collect(),
                max_tokens,
                ..self.clone()
            });
            let bookmarks = file_set::bookmarks(paths, &self.resume)?;
            let page = file_set::read(cx, &mut source, request, &bookmarks, budget, &pager)?;
            return Ok(page.map(Read::Several));
        }
        let given = self.path.as_ref().ok_or_else(|| {
            Error::invalid(
                "read_file needs `path`.",
                "Give `path`, or `paths` for several files.",
            )
        })?;
        let path = source.resolve(given)?;
        let mut content = source.content(&path)?;
        if let Some((name, mime_type, bytes)) = content.image(&path)? {
            return Ok(Page::new(Read::Image(Picture {
                path,
                mime_type,
                size: bytes.len(),
                name,
                image: Image { mime_type, bytes },
            })));
        }
        let pager = cx.pager(self.max_tokens, |rest: Position| Self {
            start_line: Some(rest.line),
            start_column: rest.start_column(),
            max_tokens,
            ..self.clone()
        });
        let reading = FileReader {
            workspace: cx,
            request,
            path: &path,
            text: &content.text(&path)?,
            budget,
            pager: Some(&pager),
        };
        Ok(reading.page()?.map(Read::One))
    }
}

impl Body for Read {
    fn write(&self, out: &mut String) {
        self.write_with_info(out, "");
    }

    fn write_with_info(&self, out: &mut String, info: &str) {
        match self {
            Self::One(page) => return page.write_with_info(out, info),
            Self::Several(files) => files.write(out),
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
