//! The definitions in the root that some lines call or read.

use std::collections::HashSet;

use serde::Serialize;

use super::project::{Parse, Project};
use super::resolve::{Resolver, Symbol};
use crate::base::path::RelPath;
use crate::outline::names::{Namespaces, Occurrence, ScopeKind, UseKind, WantedWords};
use crate::source::{FileText, Span, Workspace};

#[derive(Clone, Serialize)]
pub(crate) struct Callee {
    pub name: String,
    pub path: RelPath,
    pub line: usize,
}

/// What the lines call: each definition once, in the order of the first calls. Also the names of the calls whose target
/// nothing shows. `None` if the file has no syntax tree.
pub(crate) fn callees(
    workspace: &Workspace,
    path: &RelPath,
    text: &FileText,
    spans: &[Span],
) -> Option<(Vec<Callee>, Vec<String>)> {
    let is_callee = |symbol: &Symbol| !symbol.binding().is_variable() || is_outer(symbol);
    used_by(
        workspace,
        path,
        text,
        spans,
        |each| each.kind == UseKind::Call,
        is_callee,
    )
}

/// The constants and other variables outside any function or instance that the lines read.
pub(crate) fn constants(
    workspace: &Workspace,
    path: &RelPath,
    text: &FileText,
    spans: &[Span],
) -> Option<Vec<Callee>> {
    let is_constant = |symbol: &Symbol| {
        let binding = symbol.binding();
        let is_static = symbol.place().kind() == ScopeKind::Module
            || (symbol.is_member() && !binding.name.contains(char::is_lowercase));
        binding.is_variable() && binding.namespaces != Namespaces::TYPE && is_static
    };
    let (found, _) = used_by(
        workspace,
        path,
        text,
        spans,
        |each| each.kind == UseKind::Other,
        is_constant,
    )?;
    Some(found)
}

fn is_outer(symbol: &Symbol) -> bool {
    symbol.is_member() || symbol.place().kind() == ScopeKind::Module
}

fn used_by(
    workspace: &Workspace,
    path: &RelPath,
    text: &FileText,
    spans: &[Span],
    is_wanted_use: fn(&Occurrence) -> bool,
    is_wanted_symbol: fn(&Symbol) -> bool,
) -> Option<(Vec<Callee>, Vec<String>)> {
    let project = Project::new(workspace, None).ok()?;
    let file = project.add(
        path.clone(),
        Parse::of(path, text.as_str()?, &WantedWords::All)?,
    );
    let resolver = Resolver::new(&project);
    let outline = workspace
        .outlines()
        .of_text(path, text)
        .ok()
        .map(|(_, outline)| outline);
    let is_in_spans = |line: usize| spans.iter().any(|span| span.contains(&line));
    let mut found = Vec::new();
    let mut unsure = Vec::new();
    for (index, occurrence) in file.names.occurrences.iter().enumerate() {
        if !is_in_spans(occurrence.line) || !is_wanted_use(occurrence) {
            continue;
        }
        for leads in resolver.occurrence(&file, index) {
            for symbol in leads.symbols().filter(|symbol| is_wanted_symbol(symbol)) {
                found.push(Callee {
                    name: symbol.whole_name(),
                    path: symbol.file.path.clone(),
                    line: symbol.binding().line,
                });
            }
            if !leads.has_unknown() || leads.symbols().next().is_some() {
                continue;
            }
            // Where names are not resolved, a definition of the name in the same file is the likely one.
            let is_fitting = |kind| {
                occurrence.kind == UseKind::Call
                    || matches!(kind, "constant" | "variable" | "macro")
            };
            let in_file = match &outline {
                Some(outline) if !file.naming.resolves => outline.find(&occurrence.name).pop(),
                _ => None,
            };
            match in_file {
                Some(definition) if is_fitting(definition.kind) => found.push(Callee {
                    name: occurrence.name.clone(),
                    path: path.clone(),
                    line: definition.line,
                }),
                _ => unsure.push(occurrence.name.clone()),
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|callee| {
        !(callee.path == *path && is_in_spans(callee.line))
            && seen.insert((callee.path.clone(), callee.line))
    });
    let mut seen = HashSet::new();
    unsure.retain(|name| seen.insert(name.clone()));
    Some((found, unsure))
}
