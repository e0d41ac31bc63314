//! What a read gives of one file, and its text form.

use std::collections::HashSet;

use serde::Serialize;

use super::catalog::{self, OutlineRow};
use super::references::Callee;
use crate::base::path::RelPath;
use crate::base::wording::{count, end_line, put};
use crate::reply::{Body, Position, write_info};

/// Up to this length a fence is longer than any in the content; past it, it only differs from each.
const MAX_OUTER_FENCE: usize = 8;

#[derive(Clone, Default, Serialize)]
pub(crate) struct FilePage {
    pub path: RelPath,
    pub start_line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_column: Option<usize>,
    pub end_line: usize,
    pub total_lines: usize,
    pub content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<&'static str>,
    /// Whether only statistics speak for `encoding`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub encoding_guessed: bool,
    /// With `pattern`, the matching lines from `start_line` on, whether shown or not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_matches: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definitions: Option<Vec<OutlineRow>>,
    /// The definitions in the root that `content` calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<Callee>>,
    /// Where the read goes on.
    #[serde(skip)]
    pub rest: Option<Position>,
    /// The parts of `content`, each of which the text form sets apart.
    #[serde(skip)]
    pub sections: Vec<PagePart>,
    /// Whether the sections' own headings name all of `definitions`.
    #[serde(skip)]
    pub headings_suffice: bool,
}

#[derive(Clone)]
pub(crate) struct PagePart {
    /// Its definition, unless that is just what the call named.
    pub symbol: Option<String>,
    pub start_line: usize,
    pub end_line: usize,
    /// Its length in `content`.
    pub bytes: usize,
}

impl FilePage {
    fn encoding_remark(&self) -> Option<String> {
        let doubt = if self.encoding_guessed {
            " (a guess; `encoding` overrides it)"
        } else {
            ""
        };
        self.encoding.map(|name| format!("{name}{doubt}"))
    }

    fn heading(&self, section: &PagePart, text: &str, is_first: bool) -> String {
        let symbol = section
            .symbol
            .as_ref()
            .map(|symbol| format!(" {symbol}"))
            .unwrap_or_default();
        let lines = match (section.start_line, section.end_line) {
            (1, end) if end == self.total_lines && self.rest.is_none() => count(end, "line"),
            (start, end) if start == end => format!("line {start} of {}", self.total_lines),
            (start, end) => format!("lines {start}-{end} of {}", self.total_lines),
        };
        let is_cut = self.rest.is_some_and(|rest| rest.line == section.end_line);
        // What a reader cannot see in the lines, yet needs in order to edit them.
        let remarks = [
            self.start_column
                .filter(|_| is_first)
                .map(|column| format!("from column {column}")),
            self.encoding_remark().filter(|_| is_first),
            text.split_once('\n')
                .is_some_and(|(line, _)| line.ends_with('\r'))
                .then(|| "CRLF".to_owned()),
            (!text.is_empty() && !text.ends_with('\n') && !is_cut)
                .then(|| "no final newline".to_owned()),
        ];
        remarks
            .into_iter()
            .flatten()
            .fold(format!("{}{symbol}, {lines}", self.path), |all, one| {
                all + ", " + &one
            })
    }
}

impl Body for FilePage {
    fn has_fenced_content(&self) -> bool {
        true
    }

    fn write(&self, out: &mut String) {
        self.write_with_info(out, "");
    }

    fn write_with_info(&self, out: &mut String, info: &str) {
        if let Some(matches) = self.total_matches {
            let encoding = self
                .encoding_remark()
                .map(|name| format!(", {name}"))
                .unwrap_or_default();
            put!(
                out,
                "{}, {}, {}{encoding}",
                self.path,
                count(self.total_lines, "line"),
                count(matches, "match")
            );
            out.push_str(&self.content);
        }
        let mut rest = self.content.as_str();
        for (index, section) in self.sections.iter().enumerate() {
            let text;
            (text, rest) = rest.split_at(section.bytes);
            put!(out, "{}", self.heading(section, text, index == 0));
            if !text.is_empty() {
                let fence = fence(text);
                put!(out, "{fence}");
                out.push_str(text);
                end_line(out);
                put!(out, "{fence}");
            }
        }
        for calls in self
            .calls
            .iter()
            .flat_map(|calls| calls.chunk_by(|a, b| a.path == b.path))
        {
            let names: Vec<_> = calls
                .iter()
                .map(|each| format!("{} {}", each.name, each.line))
                .collect();
            put!(out, "calls in {}: {}", calls[0].path, names.join(", "));
        }
        write_info(out, info);
        if !self.headings_suffice {
            catalog::write(out, self.definitions.as_deref().unwrap_or_default());
        }
    }
}

/// A row of backticks that no line of `text` can be taken for.
fn fence(text: &str) -> String {
    let mut runs = HashSet::new();
    let mut rest = text;
    while let Some(start) = memchr::memmem::find(rest.as_bytes(), b"```") {
        let after = rest[start..].trim_start_matches('`');
        runs.insert(rest.len() - start - after.len());
        rest = after;
    }
    let least = runs
        .iter()
        .max()
        .map_or(3, |longest| MAX_OUTER_FENCE.min(longest + 1));
    "`".repeat(
        (least..)
            .find(|length| !runs.contains(length))
            .unwrap_or(least),
    )
}
