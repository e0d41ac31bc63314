//! A Jupyter notebook as its cells, with outputs shortened and images named.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::data::Malformed;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{clip_middle, end_line, put};
use crate::reply::{Body, Entries, Page, Pager};
use crate::source::{Text, Workspace};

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
    outputs: Vec<Shortened>,
}

/// An output is shortened as soon as it is read, so that no more than one image is ever held.
#[derive(Deserialize)]
#[serde(from = "StoredOutput")]
struct Shortened(String);

#[derive(Default, Deserialize)]
#[serde(default)]
struct StoredOutput {
    text: Value,
    data: BTreeMap<String, Value>,
    ename: Option<String>,
    evalue: Value,
}

impl From<StoredOutput> for Shortened {
    fn from(output: StoredOutput) -> Self {
        let mut text = output
            .ename
            .map(|name| format!("{name}: "))
            .unwrap_or_default()
            + &joined(&output.evalue)
            + &joined(&output.text);
        text.extend(output.data.get("text/plain").map(joined));
        let mut text = clip_middle(text.trim_end(), OUTPUT_CHARS).into_owned();
        text.extend(
            output
                .data
                .keys()
                .filter(|kind| *kind != "text/plain")
                .map(|kind| format!(" [{kind}]")),
        );
        Self(text.trim_start().to_owned())
    }
}

/// A notebook stores a text whole, or as a list of its lines.
fn joined(text: &Value) -> String {
    text.as_array()
        .map_or(std::slice::from_ref(text), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
        .collect()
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
    text: &Text,
    offset: usize,
    pager: &Pager,
) -> Result<Result<Page<Cells>, Malformed>> {
    let notebook: Notebook = match serde_json::from_reader(text.reader(&workspace.control)?) {
        Ok(notebook) => notebook,
        Err(cause) => return Ok(Err(clip_middle(&cause.to_string(), 200).into_owned())),
    };
    // Every cell must fit a page by itself, and a character can take several tokens.
    let half = pager.budget.at_most(pager.budget.room() / 2);
    let cells = (1..).zip(notebook.cells).map(|(cell, stored)| {
        let more = stored.outputs.len().saturating_sub(OUTPUTS_PER_CELL);
        let outputs = stored
            .outputs
            .into_iter()
            .take(OUTPUTS_PER_CELL)
            .map(|output| output.0);
        let outputs = outputs
            .chain((more > 0).then(|| format!("[{more} more outputs]")))
            .collect();
        let mut source = joined(&stored.source);
        if !half.fits(&source) {
            let chars = half.largest(source.len(), |chars| {
                clip_middle(&source, chars).into_owned()
            });
            source = clip_middle(&source, chars).into_owned();
        }
        Cell {
            cell,
            kind: stored.cell_type,
            source,
            outputs,
        }
    });
    let cells: Vec<_> = cells.collect();
    let entries = Entries {
        noun: "Cells",
        offset,
        total: cells.len(),
        whole: cells.len().to_string(),
    };
    let page = pager.list(entries, &[()], |range, ()| {
        let body = Cells {
            path: path.clone(),
            total_cells: cells.len(),
            cells: cells[range].to_vec(),
        };
        Page::new(body).note(
            "Outputs are shortened. `start_line` or `pattern` gives the file's own JSON."
                .to_owned(),
        )
    });
    page.map(Ok)
}

impl Body for Cells {
    fn write(&self, out: &mut String) {
        put!(
            out,
            "{}, a notebook of {} cells",
            self.path,
            self.total_cells
        );
        for Cell {
            cell,
            kind,
            source,
            outputs,
        } in &self.cells
        {
            put!(out, "# %% cell {cell}, {kind}");
            out.push_str(source);
            end_line(out);
            outputs
                .iter()
                .for_each(|output| put!(out, "# out: {}", output.replace('\n', "\n# ")));
        }
    }
}
