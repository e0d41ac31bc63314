//! A data file that is too long to read as text gives its shape, and says how to ask for a part.
//!
//! Each format makes several texts of its shape, from the most detailed to the least, and the reply has the first that
//! fits. Files are streamed, so memory does not grow with their size.

mod ends;
mod json;
mod json_shape;
mod lock;
mod log;
mod malformed;
pub(super) mod notebook;
mod table;

use serde::Serialize;

pub(super) use self::malformed::Malformed;
use super::listing::catalog::{self, Catalog};
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::reply::{Body, Budget, Page, Pager, Position};
use crate::source::{FileText, Workspace};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum DataFormat {
    Json,
    JsonLines,
    Csv,
    Log,
    Notebook,
    Yaml,
    /// A package manager's lock file, unless it is JSON.
    Lock,
}

impl DataFormat {
    pub fn of(path: &RelPath) -> Option<Self> {
        let name = path.folder_and_name().1.to_ascii_lowercase();
        match &name[..] {
            b"composer.lock" | b"flake.lock" | b"pipfile.lock" | b"deno.lock" => {
                return Some(Self::Json);
            }
            b"go.sum" | b"pnpm-lock.yaml" => return Some(Self::Lock),
            _ => {}
        }
        // A rotated log ends in a number.
        let mut parts = name
            .rsplit(|byte| *byte == b'.')
            .skip_while(|part| part.iter().all(u8::is_ascii_digit));
        let extension = parts.next()?;
        let _stem = parts.next()?;
        match extension {
            b"json" | b"geojson" | b"har" => Some(Self::Json),
            b"jsonl" | b"ndjson" => Some(Self::JsonLines),
            b"csv" | b"tsv" => Some(Self::Csv),
            b"log" => Some(Self::Log),
            b"ipynb" => Some(Self::Notebook),
            b"yaml" | b"yml" => Some(Self::Yaml),
            b"lock" => Some(Self::Lock),
            _ => None,
        }
    }

    fn way_to_a_part(self) -> Message {
        match self {
            Self::Json => message!("For a part, give `pointer`, such as /key/0, or `pattern`."),
            Self::Yaml => message!("For a part, give `symbol`, such as key.inner, or `pattern`."),
            Self::Lock => message!("For one package, give its name as `pattern`."),
            _ => message!("For a part, give `start_line` and `end_line`, or `pattern`."),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct DataPage {
    path: RelPath,
    format: DataFormat,
    size: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    shape: String,
    /// The text of the value at a pointer.
    #[serde(skip_serializing_if = "String::is_empty")]
    content: String,
}

pub(super) struct DataReader<'a> {
    pub workspace: &'a Workspace,
    pub path: &'a RelPath,
    pub text: &'a FileText,
    pub pager: &'a Pager<'a, Position>,
}

impl DataReader<'_> {
    pub fn shape(&self, format: DataFormat) -> Result<Result<Page<DataPage>, Malformed>> {
        let control = &self.workspace.control;
        let shapes = match format {
            DataFormat::Json | DataFormat::Notebook => json::shapes(self.text, control)?,
            DataFormat::JsonLines => json::shapes_of_lines(self.text, control)?,
            DataFormat::Csv => table::shapes(self.text, control)?,
            DataFormat::Log => Ok(log::shapes(self.workspace, self.text)?),
            DataFormat::Lock => Ok(lock::shapes(self.text, control)?),
            DataFormat::Yaml => Ok(self.shapes_of_keys()?),
        };
        let page_of = |shape| {
            let page = self
                .page(format, shape)
                .note("This is its shape.")
                .note(format.way_to_a_part());
            self.pager.before_whole(page, Position::line(1))
        };
        Ok(shapes.map(|shapes| richest(self.pager.summary_budget(), shapes, page_of)))
    }

    /// The value at a JSON Pointer, or its shape if it does not fit.
    pub fn part(&self, pointer: &str) -> Result<Page<DataPage>> {
        let budget = self.pager.brief().unwrap_or(self.pager.budget);
        let value = json::value_at(
            self.path,
            self.text,
            pointer,
            budget.most_bytes() / 10,
            &self.workspace.control,
        )?;
        if let Some(text) = value.text {
            let mut page = self.page(DataFormat::Json, String::new());
            page.body.content = text;
            if budget.fits(&page.text()) {
                return Ok(page);
            }
        }
        let note = message!(
            "The value is long, so this is its shape. Give a longer `pointer`, or a larger `max_tokens`."
        );
        let page_of = |shape| self.page(DataFormat::Json, shape).note(note.clone());
        Ok(richest(self.pager.summary_budget(), value.shapes, page_of))
    }

    /// The outline of the keys, in shares of a summary's room; or the first and last lines, where it has no keys.
    fn shapes_of_keys(&self) -> Result<Vec<String>> {
        let ends = ends::FileEnds::of(self.text, &self.workspace.control, |_, _| {})?;
        let lines = count(ends.total_lines, "line");
        let outline = match self.workspace.outlines().of_text(self.path, self.text) {
            Ok((_, outline)) if !outline.definitions().is_empty() => outline,
            _ => {
                return Ok([10, 3, 0]
                    .map(|shown| format!("{lines}\n{}", ends.text(shown)))
                    .into());
            }
        };
        let keys = outline.definitions().len();
        let catalog = Catalog::new(outline);
        let budget = self.pager.summary_budget();
        let within = |percent: usize| {
            let rows = catalog.fit(budget.at_most(budget.room() * percent / 100));
            format!(
                "{lines}, {} of {} shown\n{}",
                rows.len(),
                count(keys, "key"),
                catalog::text(&rows)
            )
        };
        Ok([85, 50, 10].map(within).into())
    }

    fn page(&self, format: DataFormat, shape: String) -> Page<DataPage> {
        Page::new(DataPage {
            path: self.path.clone(),
            format,
            size: self.text.size(),
            shape,
            content: String::new(),
        })
    }
}

/// The page of the first of `shapes` that fits, or else of the last.
fn richest(
    budget: Budget,
    mut shapes: Vec<String>,
    page_of: impl Fn(String) -> Page<DataPage>,
) -> Page<DataPage> {
    let least = shapes.pop().unwrap_or_default();
    budget
        .first_fitting(shapes.into_iter().map(&page_of))
        .unwrap_or_else(|| page_of(least))
}

impl Body for DataPage {
    fn write(&self, out: &mut String) {
        put!(out, "{}, {}", self.path, count(self.size, "byte"));
        out.push_str(&self.shape);
        out.push_str(&self.content);
    }
}
