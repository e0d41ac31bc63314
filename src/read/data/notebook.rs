//! A Jupyter notebook as its cells, with outputs shortened and images named.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Malformed;
use crate::base::error::Result;
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::{clip_middle, count, end_line, put};
use crate::reply::{Body, Budget, Entries, Page, Pager};
use crate::source::{FileText, Workspace};

const OUTPUT_CHARS: usize = 400;
const OUTPUTS_PER_CELL: usize = 5;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<StoredCell>,
}

#[derive(Deserialize)]
struct StoredCell {
    cell_type: String,
    #[serde(default)]
    source: Value,
    #[serde(default)]
    outputs: Vec<ShortOutput>,
}

/// An output is shortened as soon as it is read, so that no more than one image is ever held.
#[derive(Deserialize)]
#[serde(from = "StoredOutput")]
struct ShortOutput {
    text: String,
    is_error: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredOutput {
    text: Value,
    data: BTreeMap<String, Value>,
    /// The type of an exception, and its message.
    ename: Option<String>,
    evalue: Value,
}

impl From<StoredOutput> for ShortOutput {
    fn from(output: StoredOutput) -> Self {
        let mut text = String::new();
        if let Some(exception) = &output.ename {
            text += &format!("{exception}: {}", joined(&output.evalue));
        }
        text += &joined(&output.text);
        if let Some(plain) = output.data.get("text/plain") {
            text += &joined(plain);
        }
        let mut text = clip_middle(text.trim_end(), OUTPUT_CHARS).into_owned();
        for kind in output.data.keys().filter(|kind| *kind != "text/plain") {
            text += &format!(" [{kind}]");
        }
        Self {
            text: text.trim_start().to_owned(),
            is_error: output.ename.is_some(),
        }
    }
}

/// A notebook stores a text whole, or as a list of its lines.
fn joined(text: &Value) -> String {
    match text {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        _ => text.as_str().unwrap_or_default().to_owned(),
    }
}

/// A cell's first outputs and its errors, with a count in the place of those left out.
fn chief_outputs(outputs: &[ShortOutput]) -> Vec<String> {
    let (first, later) = outputs.split_at(outputs.len().min(OUTPUTS_PER_CELL));
    let mut shown: Vec<_> = first.iter().map(|output| output.text.clone()).collect();
    let errors: Vec<_> = later
        .iter()
        .filter(|output| output.is_error)
        .take(OUTPUTS_PER_CELL)
        .collect();
    if later.len() > errors.len() {
        shown.push(format!(
            "[{}]",
            count(later.len() - errors.len(), "more output")
        ));
    }
    shown.extend(errors.into_iter().map(|error| error.text.clone()));
    shown
}

#[derive(Serialize)]
pub(crate) struct Cells {
    path: RelPath,
    total_cells: usize,
    cells: Vec<Cell>,
}

#[derive(Clone, Serialize)]
struct Cell {
    cell: usize,
    #[serde(rename = "type")]
    kind: String,
    source: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outputs: Vec<String>,
}

/// The cells from `offset` on.
pub(crate) fn cells(
    workspace: &Workspace,
    path: &RelPath,
    text: &FileText,
    offset: usize,
    pager: &Pager,
) -> Result<Result<Page<Cells>, Malformed>> {
    let notebook: Notebook = match serde_json::from_reader(text.reader(&workspace.control)?) {
        Ok(notebook) => notebook,
        Err(cause) => return Ok(Err(clip_middle(&cause.to_string(), 200).into_owned())),
    };
    // Every cell must fit a page by itself.
    let half = pager.budget.at_most(pager.budget.room() / 2);
    let mut cells = Vec::new();
    for (number, stored) in (1..).zip(notebook.cells) {
        cells.push(Cell {
            cell: number,
            kind: stored.cell_type,
            source: within(half, joined(&stored.source)),
            outputs: chief_outputs(&stored.outputs),
        });
    }
    let page = pager.paged(Entries::new("Cells", offset, cells.len()), |range| {
        let body = Cells {
            path: path.clone(),
            total_cells: cells.len(),
            cells: cells[range].to_vec(),
        };
        Page::new(body).note(message!(
            "Outputs are shortened. `start_line` or `pattern` gives the file's own JSON."
        ))
    })?;
    Ok(Ok(page))
}

/// The text, or as much of its two ends as fits.
fn within(budget: Budget, text: String) -> String {
    if budget.fits(&text) {
        return text;
    }
    let shortened = |chars| clip_middle(&text, chars).into_owned();
    shortened(budget.largest(text.len(), shortened))
}

impl Body for Cells {
    fn write(&self, out: &mut String) {
        put!(
            out,
            "{}, a notebook of {} cells",
            self.path,
            self.total_cells
        );
        for cell in &self.cells {
            put!(out, "# %% cell {}, {}", cell.cell, cell.kind);
            out.push_str(&cell.source);
            end_line(out);
            for output in &cell.outputs {
                put!(out, "# out: {}", output.replace('\n', "\n# "));
            }
        }
    }
}
