//! What surrounds a definition: who calls it, what implements it, which tests reach it, the constants that it reads, and
//! the code of the short helpers that it calls.
//! An agent that is about to change a definition would otherwise ask for each of these in a turn of its own.

use std::sync::Arc;

use serde::Serialize;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::outline::Outline;
use crate::outline::names::UseKind;
use crate::read::code::{Code, InFile};
use crate::read::references::{Callee, Certainty, Relation, Subject, Usage, constants, trace};
use crate::read::symbol::NamedSpans;
use crate::reply::Budget;
use crate::source::{FileText, Source, Workspace};

/// No list is longer than this.
pub(super) const MOST_LISTED: usize = 12;

const LINE_CHARS: usize = 120;

/// So many lines of a constant's value are joined into one.
const VALUE_LINES: usize = 6;

/// What a definition calls comes with its code if it has at most so many lines, up to so many tokens in all.
const HELPER_LINES: usize = 30;
const HELPER_TOKENS: usize = 800;

/// Of the tests, which are wanted only in order to be run, the text names so many.
const TESTS_IN_TEXT: usize = 4;

#[derive(Clone, Default, Serialize)]
pub(crate) struct Related {
    helpers: Vec<Code>,
    callers: RelatedList,
    implementations: RelatedList,
    tests: RelatedList,
    constants: RelatedList,
    /// Whether some files that have the name were not looked at, since there are very many.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_partial: bool,
}

#[derive(Clone, Default, Serialize)]
struct RelatedList {
    total: usize,
    places: Vec<RelatedPlace>,
}

#[derive(Clone, Serialize)]
struct RelatedPlace {
    path: RelPath,
    line: usize,
    /// The definition that the line is in, or for a constant its name.
    symbol: Option<String>,
    text: String,
    certainty: Certainty,
}

impl Related {
    /// Of the first of the `named` definitions in the file at `path`, and of its overloads.
    pub(super) fn of(
        workspace: &Workspace,
        path: &RelPath,
        text: &FileText,
        named: &NamedSpans,
    ) -> Result<Option<Self>> {
        let definition = &named.outline.definitions()[named.indexes[0]];
        let mut subject = Subject::new(path.clone(), named.outline.qualified_name(definition));
        subject.wants_tests = true;
        if named.total == 1 {
            subject.line = Some(definition.line);
        }
        let Some(mut traced) = trace(workspace, None, &[subject])?.pop().flatten() else {
            return Ok(None);
        };
        traced.uses.sort_by_key(|usage| usage.certainty);
        let mut related = Self {
            is_partial: traced.is_partial,
            ..Self::default()
        };
        for usage in &traced.uses {
            let is_use = usage.relation.is_none()
                && !matches!(usage.kind, UseKind::Import | UseKind::Declaration);
            if usage.relation == Some(Relation::Implementation) {
                related.implementations.add(usage.into());
            } else if is_use && !usage.in_test {
                related.callers.add(usage.into());
            } else if is_use && usage.certainty == Certainty::Possible {
                traced.tests.push(usage.clone());
            }
        }
        traced.tests.retain(|usage| usage.kind != UseKind::Import);
        // A test that uses it several times is named once.
        traced
            .tests
            .dedup_by(|a, b| a.path == b.path && a.symbol.is_some() && a.symbol == b.symbol);
        for usage in &traced.tests {
            related.tests.add(usage.into());
        }
        for constant in constants(workspace, path, text, &named.spans).unwrap_or_default() {
            let value = if related.constants.total < MOST_LISTED {
                declaration(workspace, &constant)
            } else {
                None
            };
            related.constants.add(RelatedPlace {
                text: value.unwrap_or_else(|| constant.name.clone()),
                path: constant.path,
                line: constant.line,
                symbol: Some(constant.name),
                certainty: Certainty::Resolved,
            });
        }
        Ok(Some(related))
    }

    /// Adds the code of those `callees` that are short, and in the folder of the file at `path`: those of that file first.
    pub(super) fn add_helpers(
        &mut self,
        workspace: &Workspace,
        path: &RelPath,
        callees: &[Callee],
    ) {
        let mut near: Vec<_> = callees
            .iter()
            .filter(|callee| callee.path.folder_and_name().0 == path.folder_and_name().0)
            .collect();
        near.sort_by_key(|callee| callee.path != *path);
        let budget = Budget::unlimited().at_most(HELPER_TOKENS);
        for callee in near.into_iter().take(MOST_LISTED) {
            let Some(code) = helper(workspace, callee) else {
                continue;
            };
            self.helpers.push(code);
            let mut text = String::new();
            Code::write_all(&mut text, &self.helpers);
            if !budget.fits(&text) {
                self.helpers.pop();
            }
        }
        Code::group_by_file(&mut self.helpers);
    }

    /// The same totals, with at most `most` places in each list.
    pub(super) fn shortened(&self, most: usize) -> Self {
        let mut short = self.clone();
        short.helpers.truncate(most);
        for list in [
            &mut short.callers,
            &mut short.implementations,
            &mut short.tests,
            &mut short.constants,
        ] {
            list.places.truncate(most);
        }
        short
    }

    pub(super) fn write(&self, out: &mut String) {
        let with_symbol = |place: &RelatedPlace| match &place.symbol {
            Some(symbol) => format!("{symbol}: {}", place.text),
            None => place.text.clone(),
        };
        let symbol_alone =
            |place: &RelatedPlace| place.symbol.as_ref().unwrap_or(&place.text).clone();
        if !self.helpers.is_empty() {
            put!(out, "helpers:");
            Code::write_all(out, &self.helpers);
        }
        self.constants
            .write(out, "constants", |place| place.text.clone());
        self.implementations
            .write(out, "implementations", symbol_alone);
        self.callers.write(out, "callers", with_symbol);
        let mut tests = self.tests.clone();
        tests.places.truncate(TESTS_IN_TEXT);
        tests.write(out, "tests", symbol_alone);
        if self.callers.total == 0 {
            put!(out, "callers: none found outside tests");
        }
    }
}

impl RelatedList {
    fn add(&mut self, place: RelatedPlace) {
        self.total += 1;
        if self.places.len() < MOST_LISTED {
            self.places.push(place);
        }
    }

    /// As in `find_references`, `?` marks a place that may be about something else of the same name.
    fn write(&self, out: &mut String, title: &str, describe: impl Fn(&RelatedPlace) -> String) {
        match self.places.len() {
            _ if self.total == 0 => return,
            shown if shown < self.total => put!(out, "{title}, {shown} of {}:", self.total),
            _ => put!(out, "{title}:"),
        }
        for place in &self.places {
            let doubt = if place.certainty == Certainty::Possible {
                "?"
            } else {
                ""
            };
            put!(
                out,
                " {}:{}{doubt} {}",
                place.path,
                place.line,
                describe(place)
            );
        }
    }
}

impl From<&Usage> for RelatedPlace {
    fn from(usage: &Usage) -> Self {
        Self {
            path: usage.path.clone(),
            line: usage.line,
            symbol: usage.symbol.as_deref().map(on_one_line),
            text: on_one_line(&usage.text),
            certainty: usage.certainty,
        }
    }
}

fn outlined(workspace: &Workspace, path: &RelPath) -> Option<(FileText, Arc<Outline>)> {
    let mut source = Source::new(workspace, None).ok()?;
    let path = source.resolve(&path.to_argument()).ok()?;
    let text = source.content(&path).ok()?.text(&path).ok()?;
    let (_, outline) = workspace.outlines().of_text(&path, &text).ok()?;
    Some((text, outline))
}

/// The code of what is called, if that is short.
fn helper(workspace: &Workspace, callee: &Callee) -> Option<Code> {
    let (text, outline) = outlined(workspace, &callee.path)?;
    let definition = outline.enclosing(callee.line)?;
    if definition.line != callee.line || definition.line_count() > HELPER_LINES {
        return None;
    }
    let found = InFile {
        path: &callee.path,
        text: text.as_str()?,
        outline: &outline,
        definition,
    };
    Some(Code::new(&found, &[], HELPER_LINES))
}

/// The lines that give a constant its value, as one.
fn declaration(workspace: &Workspace, constant: &Callee) -> Option<String> {
    let (text, outline) = outlined(workspace, &constant.path)?;
    let end_line = match outline.enclosing(constant.line) {
        Some(definition) if definition.line == constant.line => definition.end_line,
        _ => constant.line,
    };
    let lines = constant.line..=end_line.min(constant.line + VALUE_LINES - 1);
    let is_cut = *lines.end() < end_line;
    let window = text
        .window(&[lines], 1, 8 * LINE_CHARS, &workspace.control)
        .ok()?;
    Some(on_one_line(&(window.text + if is_cut { "…" } else { "" })))
}

fn on_one_line(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    clip(&lines.join(" "), LINE_CHARS).into_owned()
}
