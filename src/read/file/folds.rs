//! The parts of a file that a read cuts to one line each, where the caller asks: docs, and modules of tests.

use crate::outline::{Outline, doc_spans};
use crate::source::Span;

pub(super) struct Fold {
    pub lines: Span,
    kind: FoldKind,
}

enum FoldKind {
    Docs,
    Tests,
}

/// The outermost modules that Rust compiles only for tests, in order. A name proves nothing: `mod test` may well be a
/// program's `test` subcommand.
pub(super) fn tests(outline: &Outline, text: &str) -> Vec<Fold> {
    let lines: Vec<_> = text.lines().collect();
    let mut folds: Vec<Fold> = Vec::new();
    for definition in outline.definitions() {
        let is_folded = folds
            .last()
            .is_some_and(|last| definition.start_line <= *last.lines.end());
        if is_folded || definition.kind != "module" {
            continue;
        }
        let head = lines.get(definition.start_line - 1..definition.line);
        let is_for_tests = |line: &&str| {
            let attribute = line.trim_start();
            attribute.starts_with("#[cfg(test)]") || attribute.starts_with("#[cfg(all(test,")
        };
        if head.unwrap_or_default().iter().any(is_for_tests) {
            folds.push(Fold {
                lines: definition.start_line..=definition.end_line,
                kind: FoldKind::Tests,
            });
        }
    }
    folds
}

/// Adds the doc comments and docstrings that lie outside `folds`, and keeps all in order.
pub(super) fn add_docs(folds: &mut Vec<Fold>, outline: &Outline, text: &str) {
    let mut docs = doc_spans(outline, text);
    docs.retain(|doc| {
        let overlaps =
            |fold: &Fold| fold.lines.start() <= doc.end() && doc.start() <= fold.lines.end();
        !folds.iter().any(overlaps)
    });
    for lines in docs {
        folds.push(Fold {
            lines,
            kind: FoldKind::Docs,
        });
    }
    folds.sort_by_key(|fold| *fold.lines.start());
}

impl Fold {
    /// What stands for `lines`, which are all or some of the fold's: up to the first that has a word, and their number.
    pub fn one_line(&self, lines: &[&str]) -> String {
        let mut line = lines[0].trim_end().to_owned();
        if !line.contains(char::is_alphanumeric)
            && let Some(first) = lines
                .iter()
                .find(|line| line.contains(char::is_alphanumeric))
        {
            line.push(' ');
            line.push_str(first.trim().trim_start_matches(['*', '/', '#', ' ']));
        }
        let what = match self.kind {
            FoldKind::Docs => "docs",
            FoldKind::Tests => "tests",
        };
        format!("{line} … [{} lines of {what}]\n", lines.len())
    }
}
