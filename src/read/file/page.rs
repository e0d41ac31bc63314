//! What a read gives of one file, and its text form.

use std::collections::HashSet;

use serde::Serialize;

use super::related::Related;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::{count, end_line, put};
use crate::read::listing::catalog::{self, OutlineRow};
use crate::read::references::Callee;
use crate::reply::{Body, Position, write_info};
use crate::source::{FileText, Span};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related: Option<Box<Related>>,
    /// Where the read goes on.
    #[serde(skip)]
    pub rest: Option<Position>,
    /// The parts of `content`, each of which the text form sets apart.
    #[serde(skip)]
    pub sections: Vec<PageSection>,
    /// Whether the sections' own headings name all of `definitions`.
    #[serde(skip)]
    pub headings_suffice: bool,
    /// What the heading says of the encoding. Empty for plain UTF-8.
    #[serde(skip)]
    pub encoding_remark: Message,
}

/// A run of lines, which the text form gives under a heading and between fences.
#[derive(Clone)]
pub(crate) struct PageSection {
    /// Its definition, unless that is just what the call named.
    pub symbol: Option<String>,
    pub start_line: usize,
    pub end_line: usize,
    /// Its length in `content`.
    pub bytes: usize,
}

impl FilePage {
    /// A page with no lines yet.
    pub fn new(path: &RelPath, text: &FileText) -> Self {
        let encoding_remark = match text.encoding() {
            Some(name) if text.encoding_is_guess() => {
                message!(", {} (a guess; `encoding` overrides it)", name)
            }
            Some(name) => message!(", {}", name),
            None => Message::default(),
        };
        Self {
            path: path.clone(),
            encoding: text.encoding(),
            encoding_guessed: text.encoding_is_guess(),
            encoding_remark,
            ..Self::default()
        }
    }

    /// The lines that it shows.
    pub fn spans(&self) -> Vec<Span> {
        self.sections
            .iter()
            .map(|section| section.start_line..=section.end_line)
            .collect()
    }

    /// `src/db.py Pool, lines 98-240 of 5280, CRLF`. It adds what cannot be seen in `text`, yet is needed to edit it.
    fn heading(&self, section: &PageSection, text: &str, is_first: bool) -> String {
        let mut heading = self.path.to_string();
        if let Some(symbol) = &section.symbol {
            heading += &format!(" {symbol}");
        }
        heading += &match (section.start_line, section.end_line) {
            (1, end) if end == self.total_lines && self.rest.is_none() => {
                format!(", {}", count(end, "line"))
            }
            (start, end) if start == end => format!(", line {start} of {}", self.total_lines),
            (start, end) => format!(", lines {start}-{end} of {}", self.total_lines),
        };
        if is_first {
            if let Some(column) = self.start_column {
                heading += &format!(", from column {column}");
            }
            heading += &self.encoding_remark;
        }
        if text
            .split_once('\n')
            .is_some_and(|(line, _)| line.ends_with('\r'))
        {
            heading += ", CRLF";
        }
        let is_cut = self.rest.is_some_and(|rest| rest.line == section.end_line);
        if !text.is_empty() && !text.ends_with(['\n', '\r']) && !is_cut {
            heading += ", no final newline";
        }
        heading
    }

    fn write_sections(&self, out: &mut String) {
        let mut offset = 0;
        for (index, section) in self.sections.iter().enumerate() {
            let text = &self.content[offset..offset + section.bytes];
            offset += section.bytes;
            put!(out, "{}", self.heading(section, text, index == 0));
            if !text.is_empty() {
                let fence = fence(text);
                put!(out, "{fence}");
                out.push_str(text);
                end_line(out);
                put!(out, "{fence}");
            }
        }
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
            let lines = count(self.total_lines, "line");
            put!(
                out,
                "{}, {lines}, {}{}",
                self.path,
                count(matches, "match"),
                &*self.encoding_remark
            );
            out.push_str(&self.content);
        }
        self.write_sections(out);
        let calls = self.calls.as_deref().unwrap_or_default();
        for in_file in calls.chunk_by(|a, b| a.path == b.path) {
            let names: Vec<_> = in_file
                .iter()
                .map(|each| format!("{} {}", each.name, each.line))
                .collect();
            put!(out, "calls in {}: {}", in_file[0].path, names.join(", "));
        }
        if let Some(related) = &self.related {
            related.write(out);
        }
        write_info(out, info);
        if !self.headings_suffice {
            catalog::write(out, self.definitions.as_deref().unwrap_or_default());
        }
    }

    fn messages(&mut self) -> Vec<&mut Message> {
        vec![&mut self.encoding_remark]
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
