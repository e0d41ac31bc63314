//! `read_file`: its arguments. `read::file` does the reading.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::matcher::Matcher;
use crate::base::message::message;
use crate::read::file::{Bookmarks, Part, Place, ReadCall, ReadRequest, ReadRest};
use crate::reply::{Body, LineRange, Page, first_column};
use crate::source::{Around, Source};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Reads a file: all of it, a range of lines, one definition, or the lines that match a regex.
///
/// With no range, a file of more than `--max-read-lines` lines gives that many and its outline. With `start_line` or
/// `end_line` the reply is exactly those lines, whatever their size, unless the call also passes `max_tokens`.
/// `symbol` and `pattern` work within the range, and `pattern` within `symbol`.
///
/// `symbol` with no `path` looks through the root. One definition, or one in source beside others in tests, is read;
/// otherwise `definitions` lists them. A brief reply reads them all if they are few and short. Past its size, JSON, JSON
/// Lines, CSV, logs and lock files give their shape, and a class of more than 6,000 tokens its head and its members. A
/// notebook gives its cells.
///
/// Text in any common encoding comes as UTF-8 with its own line endings. A PNG, JPEG, GIF or WebP file of up to 5 MB
/// comes as an image.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct ReadFile {
    /// The file, or a part of it: `PATH:LINE`, `PATH:A-B` or `PATH:Symbol`.
    path: Option<String>,
    /// Several files or parts of files, which share the budget. The other arguments apply to each.
    #[schemars(extend("hint" = "each PATH, PATH:LINE, PATH:A-B or PATH:Symbol"))]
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
    /// Also lists what a definition calls, its callers, its implementations, its tests, and the values of the constants
    /// that it uses, and gives the code of the short helpers that it calls. Off by default.
    #[serde(default)]
    #[schemars(extend("hint" = "callers, tests, constants"))]
    related: bool,
    /// False cuts each doc comment and docstring to one line. True by default.
    docs: Option<bool>,
    /// Cuts each of Rust's `#[cfg(test)]` modules to one line. Off by default.
    #[serde(default)]
    no_tests: bool,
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
    /// Set where the range came from a path such as `app.py:1-9000`, which is paged like any of `paths`.
    #[serde(skip)]
    is_held_to_budget: bool,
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
        let mut source =
            Source::new(cx, self.revision.as_deref())?.with_encoding(self.encoding.as_deref())?;
        self.spell_out(&mut source);
        self.check()?;
        let pattern = Matcher::optional("pattern", &self.pattern)?;
        let range = LineRange::new(self.start_line, self.end_line)?;
        let call = ReadCall {
            workspace: cx,
            request: ReadRequest {
                range,
                column: first_column(self.start_column)?,
                symbol: self.symbol.as_deref(),
                line: self.line,
                pattern: pattern.as_ref(),
                context: Around::both(self.context.unwrap_or(3)),
                line_numbers: self.line_numbers,
                calls: self.calls,
                related: self.related,
                folds_docs: self.docs == Some(false),
                folds_tests: self.no_tests,
            },
            revision: self.revision.as_deref(),
            pointer: self.pointer.as_deref(),
            cell: self.cell,
            budget: if range.is_explicit() && !self.is_held_to_budget {
                cx.range_budget(self.max_tokens)
            } else {
                Some(cx.budget(self.max_tokens))
            },
            pager: cx.pager(self.max_tokens, |rest| self.going_on(cx, rest)),
        };
        let paths = self.path.iter().chain(&self.paths);
        if !self.symbols.is_empty() {
            let symbols = Bookmarks::new(self.symbol.iter().chain(&self.symbols), &self.resume)?;
            call.symbols(&mut source, symbols, &paths.cloned().collect::<Vec<_>>())
        } else if !self.paths.is_empty() {
            call.places(&mut source, Bookmarks::new(paths, &self.resume)?)
        } else {
            call.one(&mut source, self.path.as_deref())
        }
    }
}

impl ReadFile {
    /// Turns the short ways of naming one thing, such as `app.py:888`, into the arguments that they stand for.
    fn spell_out(&mut self, source: &mut Source) {
        self.join_parts_to_symbols(source);
        if self.symbols.len() == 1 && self.symbol.is_none() && self.resume.is_empty() {
            self.symbol = self.symbols.pop();
        }
        if !self.paths.is_empty() || !self.symbols.is_empty() {
            return;
        }
        let in_symbol = self
            .symbol
            .as_ref()
            .and_then(|symbol| Place::of_part(source, symbol));
        let Some(place) = in_symbol
            .clone()
            .or_else(|| Some(Place::parse(source, self.path.as_ref()?)))
        else {
            return;
        };
        if in_symbol.is_some() {
            self.symbol = None;
        }
        self.path = Some(place.path);
        match place.part {
            Part::Whole => {}
            Part::Line(line) => self.line = self.line.or(Some(line)),
            Part::Symbol(name) => self.symbol = Some(name),
            Part::Lines { start, end } => {
                self.is_held_to_budget = self.start_line.is_none() && self.end_line.is_none();
                self.start_line = self.start_line.or(Some(start));
                self.end_line = self.end_line.or(end);
            }
        }
    }

    /// Beside a symbol, a file or folder says where to look for it. A part of a file, such as `app.py:1-20`, is one more
    /// thing to read, so it goes among the symbols.
    fn join_parts_to_symbols(&mut self, source: &mut Source) {
        if self.symbol.is_none() && self.symbols.is_empty() {
            return;
        }
        let mut is_part = |given: &mut String| Place::of_part(source, given).is_some();
        let mut parts: Vec<_> = self.path.take_if(&mut is_part).into_iter().collect();
        parts.extend(self.paths.extract_if(.., is_part));
        if parts.is_empty() {
            return;
        }
        parts.extend(self.symbol.take());
        parts.append(&mut self.symbols);
        self.symbols = parts;
    }

    fn check(&self) -> Result<()> {
        if (self.calls || self.related) && self.revision.is_some() {
            return Err(Error::invalid(
                message!("`calls` and `related` follow the work tree, so they take no `revision`."),
                "Leave one of them out.",
            ));
        }
        if self.line == Some(0) || self.cell == Some(0) {
            return Err(Error::invalid(
                message!("`line` or `cell` is 0."),
                "They count from 1.",
            ));
        }
        Ok(())
    }

    /// The call that goes on from `rest`.
    fn going_on(&self, cx: &Context, rest: ReadRest) -> Self {
        let mut next = self.clone();
        match rest {
            ReadRest::Cell(cell) => {
                return Self {
                    cell: Some(cell),
                    ..next
                };
            }
            ReadRest::At { position, found } => {
                next.related = false;
                next.start_line = Some(position.line);
                next.start_column = position.start_column();
                if let Some(found) = found {
                    next.path = Some(found.path.to_argument());
                    next.symbol = Some(found.name);
                }
            }
            ReadRest::Paths(left) => {
                next.path = None;
                next.paths = left.names();
                next.resume = left.resume();
            }
            ReadRest::Symbols(left) => {
                next.symbol = None;
                next.symbols = left.names();
                next.resume = left.resume();
            }
        }
        // Without a budget, its `start_line` would make the next call a window of the caller's own.
        next.max_tokens = self.max_tokens.or(Some(cx.options().max_tokens));
        next
    }
}
