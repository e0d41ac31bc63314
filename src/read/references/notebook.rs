//! The code cells of a Jupyter notebook as one Python text, with the line of the file that each line comes from.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::base::path::RelPath;

#[derive(Deserialize)]
struct RawNotebook<'a> {
    #[serde(borrow)]
    cells: Vec<RawCell<'a>>,
}

#[derive(Deserialize)]
struct RawCell<'a> {
    cell_type: String,
    /// One string, or a list of them.
    #[serde(borrow)]
    source: &'a RawValue,
}

#[derive(Default)]
pub(super) struct NotebookCode {
    pub text: String,
    /// For each line of `text`, its line in the notebook's JSON.
    lines: Vec<usize>,
}

pub(super) fn is_notebook(path: &RelPath) -> bool {
    path.as_bytes().ends_with(b".ipynb")
}

impl NotebookCode {
    /// `None` if the JSON is no notebook.
    pub fn of(json: &str) -> Option<Self> {
        let notebook: RawNotebook = serde_json::from_str(json).ok()?;
        let mut code = Self::default();
        let mut line = 1;
        let mut counted_to = 0;
        for cell in notebook
            .cells
            .iter()
            .filter(|cell| cell.cell_type == "code")
        {
            let pieces =
                serde_json::from_str(cell.source.get()).unwrap_or_else(|_| vec![cell.source]);
            for piece in pieces {
                // A raw value is a slice of the JSON, so its address gives its offset.
                let offset = piece.get().as_ptr().addr() - json.as_ptr().addr();
                line += json[counted_to..offset].matches('\n').count();
                counted_to = offset;
                for text in serde_json::from_str::<String>(piece.get()).ok()?.lines() {
                    code.text += &without_magic(text);
                    code.text.push('\n');
                    code.lines.push(line);
                }
            }
        }
        Some(code)
    }

    pub fn line_in_file(&self, line: usize) -> usize {
        self.lines.get(line - 1).copied().unwrap_or(1)
    }
}

/// `%time load()` runs `load()`. A shell command or another magic is no Python.
fn without_magic(line: &str) -> String {
    let code = line.trim_start();
    let indent = &line[..line.len() - code.len()];
    match code.split_once(' ') {
        Some(("%time" | "%timeit" | "%prun", statement)) => format!("{indent}{statement}"),
        _ if code.starts_with(['%', '!']) && !code.starts_with("% ") && !code.starts_with("!=") => {
            format!("{indent}pass # {code}")
        }
        _ => line.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_lead_back_to_the_json() {
        let json = r#"{"cells": [
            {"cell_type": "markdown", "source": ["load"]},
            {"cell_type": "code", "source": [
                "!ls\n",
                "%time load()"]},
            {"cell_type": "code", "source": "a\nb"}]}"#;
        let code = NotebookCode::of(json).unwrap();
        assert_eq!(code.text, "pass # !ls\nload()\na\nb\n");
        assert_eq!(code.lines, [4, 5, 6, 6]);
    }
}
