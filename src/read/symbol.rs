//! The lines that a `symbol` stands for.

use std::sync::Arc;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::{Definition, Outline};
use crate::read::listing::catalog::span;
use crate::reply::LineRange;
use crate::source::{FileText, Span, Workspace, did_you_mean};

pub(super) const MAX_NAME_CHARS: usize = 100;
const MAX_SUGGESTIONS: usize = 3;

/// The definitions of one name that reach into the range: at least one, in order, and with no line in two.
pub(crate) struct NamedSpans {
    pub outline: Arc<Outline>,
    /// For each of them: its index in the outline, its lines within the range, and its qualified name.
    pub indexes: Vec<usize>,
    pub spans: Vec<Span>,
    pub names: Vec<String>,
    /// How many there are in the whole file.
    pub total: usize,
}

impl NamedSpans {
    /// Those of `found` that reach into `range`, if any does. `found` is in source order.
    fn within(outline: &Arc<Outline>, found: &[&Definition], range: LineRange) -> Option<Self> {
        let mut named = Self {
            outline: Arc::clone(outline),
            indexes: Vec::new(),
            spans: Vec::new(),
            names: Vec::new(),
            total: found.len(),
        };
        let mut first_free_line = range.start();
        for definition in found {
            let lines =
                definition.start_line.max(first_free_line)..=definition.end_line.min(range.end());
            if !lines.is_empty() {
                first_free_line = lines.end() + 1;
                named
                    .indexes
                    .push(outline.definitions().element_offset(definition)?);
                named
                    .names
                    .push(clip(&outline.qualified_name(definition), MAX_NAME_CHARS).into_owned());
                named.spans.push(lines);
            }
        }
        (!named.spans.is_empty()).then_some(named)
    }
}

/// The definitions of `symbol` in a file, or an error that says why it has none in `range`.
pub(crate) fn find(
    workspace: &Workspace,
    path: &RelPath,
    text: &FileText,
    symbol: &str,
    range: LineRange,
) -> Result<NamedSpans> {
    let shown = clip(symbol, MAX_NAME_CHARS);
    let (_, outline) = workspace.outlines().of_text(path, text).map_err(|reason| {
        let message = format!("{shown:?} cannot be found in {path}: {reason}.");
        ErrorKind::NotFound.error(message, message!("Use `pattern` to find its lines."))
    })?;
    let found = outline.find(symbol);
    let Some(first) = found.first() else {
        let hint = match did_you_mean(&near_names([&*outline].into_iter(), &shown)) {
            Some(hint) => hint.into(),
            None => message!(
                "<list_code_definition_names> shows what it has; <grep_files> looks elsewhere."
            ),
        };
        let error = ErrorKind::NotFound.error(format!("{path} has no definition {shown:?}."), hint);
        return Err(error.with_notes(outline.doubt()));
    };
    NamedSpans::within(&outline, &found, range).ok_or_else(|| {
        Error::invalid(
            format!(
                "{shown:?} is outside the range, at lines {}.",
                span(first.start_line, first.end_line)
            ),
            message!("Leave out `start_line` and `end_line`."),
        )
    })
}

/// The innermost definition around `line`, as far as it lies in the range.
pub(crate) fn around(
    workspace: &Workspace,
    path: &RelPath,
    text: &FileText,
    line: usize,
    range: LineRange,
) -> Option<NamedSpans> {
    let (_, outline) = workspace.outlines().of_text(path, text).ok()?;
    NamedSpans::within(&outline, &[outline.sole_enclosing(line)?], range)
}

/// The qualified names most like `symbol`, by their last part, and among equals by the whole.
pub(super) fn near_names<'a>(
    outlines: impl Iterator<Item = &'a Outline>,
    symbol: &str,
) -> Vec<String> {
    let last_part = squashed(
        symbol
            .rsplit(['.', ':', '#'])
            .next()
            .unwrap_or(symbol)
            .trim(),
    );
    let mut near = Vec::new();
    for outline in outlines {
        for definition in outline.definitions() {
            if let Some(likeness) = likeness(&last_part, &squashed(&definition.name)) {
                near.push((likeness, outline, definition));
            }
        }
    }
    near.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
    near.truncate(200);
    let mut names: Vec<_> = near
        .into_iter()
        .map(|(likeness, outline, each)| (likeness, outline.qualified_name(each)))
        .collect();
    let edits_to_whole = |name: &str| strsim::osa_distance(&squashed(symbol), &squashed(name));
    names.sort_by(|(a, a_name), (b, b_name)| {
        b.total_cmp(a)
            .then_with(|| edits_to_whole(a_name).cmp(&edits_to_whole(b_name)))
    });
    names.dedup();
    names
        .iter()
        .take(MAX_SUGGESTIONS)
        .map(|(_, name)| clip(name, MAX_NAME_CHARS).into_owned())
        .collect()
}

/// One spelling for `readFile`, `read_file` and `read-file`.
fn squashed(name: &str) -> String {
    clip(name, MAX_NAME_CHARS)
        .replace(['_', '-'], "")
        .to_lowercase()
}

/// From 0 to 1, if one name is a part of the other, or they differ by a typo.
fn likeness(a: &str, b: &str) -> Option<f64> {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    let is_part = shorter.len() >= 3 && longer.contains(shorter);
    if !is_part && shorter.len() * 2 <= longer.len() {
        return None;
    }
    let likeness = strsim::normalized_damerau_levenshtein(a, b);
    (is_part || likeness >= 0.6).then_some(likeness)
}
