//! The lines that a `symbol` stands for.

use std::sync::Arc;

use super::catalog::span;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::Outline;
use crate::reply::LineRange;
use crate::source::{Span, Text, Workspace, did_you_mean};

pub(super) const MAX_NAME_CHARS: usize = 100;
const MAX_SUGGESTIONS: usize = 3;

/// The definitions of one name that reach into the range: at least one, in order, and with no line in two.
pub(crate) struct NamedSpans {
    pub outline: Arc<Outline>,
    pub indexes: Vec<usize>,
    pub spans: Vec<Span>,
    pub names: Vec<String>,
    /// How many there are in the whole file.
    pub total: usize,
}

pub(crate) fn find(
    workspace: &Workspace,
    path: &RelPath,
    text: &Text,
    symbol: &str,
    range: LineRange,
) -> Result<NamedSpans> {
    let shown = clip(symbol, MAX_NAME_CHARS);
    let (_, outline) = workspace.outlines().of_text(path, text).map_err(|reason| {
        let message = format!("{shown:?} cannot be found in {path}: {reason}.");
        ErrorKind::NotFound.error(message, "Use `pattern` to find its lines.")
    })?;
    let found = outline.find(symbol);
    let Some(first) = found.first() else {
        let hint = text
            .line_end_note()
            .or_else(|| did_you_mean(&near_names([&*outline].into_iter(), &shown)));
        let hint = hint.unwrap_or_else(|| {
            "list_code_definition_names shows what it has; grep_files looks elsewhere.".into()
        });
        return Err(ErrorKind::NotFound
            .error(format!("{path} has no definition {shown:?}."), hint)
            .with_notes(outline.doubt()));
    };
    let (mut indexes, mut spans, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let mut free_line = range.start();
    for definition in &found {
        let lines = definition.start_line.max(free_line)..=definition.end_line.min(range.end());
        if !lines.is_empty() {
            free_line = lines.end() + 1;
            indexes.extend(outline.definitions().element_offset(definition));
            names.push(clip(&outline.qualified_name(definition), MAX_NAME_CHARS).into_owned());
            spans.push(lines);
        }
    }
    if spans.is_empty() {
        let message = format!(
            "{shown:?} is outside the range, at lines {}.",
            span(first.start_line, first.end_line)
        );
        return Err(Error::invalid(
            message,
            "Leave out `start_line` and `end_line`.",
        ));
    }
    let total = found.len();
    Ok(NamedSpans {
        outline,
        indexes,
        spans,
        names,
        total,
    })
}

/// The innermost definition around `line`, as far as it lies in the range.
pub(crate) fn around(
    workspace: &Workspace,
    path: &RelPath,
    text: &Text,
    line: usize,
    range: LineRange,
) -> Option<NamedSpans> {
    let (_, outline) = workspace.outlines().of_text(path, text).ok()?;
    let definition = outline.sole_enclosing(line)?;
    let lines = definition.start_line.max(range.start())..=definition.end_line.min(range.end());
    let indexes = vec![outline.definitions().element_offset(definition)?];
    let names = vec![clip(&outline.qualified_name(definition), MAX_NAME_CHARS).into_owned()];
    (!lines.is_empty()).then(|| NamedSpans {
        outline: Arc::clone(&outline),
        indexes,
        spans: vec![lines],
        names,
        total: 1,
    })
}

/// The qualified names most like `symbol`, by their last part.
pub(super) fn near_names<'a>(
    outlines: impl Iterator<Item = &'a Outline>,
    symbol: &str,
) -> Vec<String> {
    let squash = |name: &str| {
        clip(name, MAX_NAME_CHARS)
            .replace(['_', '-'], "")
            .to_lowercase()
    };
    let wanted = squash(
        symbol
            .rsplit(['.', ':', '#'])
            .next()
            .unwrap_or(symbol)
            .trim(),
    );
    let all = outlines.flat_map(|outline| {
        outline
            .definitions()
            .iter()
            .map(move |each| (outline, each))
    });
    let scored = all.filter_map(|(outline, definition)| {
        let name = squash(&definition.name);
        let (shorter, longer) = if name.len() < wanted.len() {
            (&name, &wanted)
        } else {
            (&wanted, &name)
        };
        let is_part = shorter.len() >= 3 && longer.contains(shorter.as_str());
        let is_comparable = is_part || shorter.len() * 2 > longer.len();
        let likeness =
            is_comparable.then(|| strsim::normalized_damerau_levenshtein(&wanted, &name))?;
        (is_part || likeness >= 0.6).then_some((likeness, outline, definition))
    });
    let mut near: Vec<_> = scored.collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut names: Vec<_> = near
        .iter()
        .take(200)
        .map(|(likeness, outline, each)| (*likeness, outline.qualified_name(each)))
        .collect();
    let whole = |name: &str| strsim::osa_distance(&squash(symbol), &squash(name));
    names.sort_by(|a, b| {
        b.0.total_cmp(&a.0)
            .then_with(|| whole(&a.1).cmp(&whole(&b.1)))
    });
    names.dedup();
    names
        .iter()
        .take(MAX_SUGGESTIONS)
        .map(|(_, name)| clip(name, MAX_NAME_CHARS).into_owned())
        .collect()
}
