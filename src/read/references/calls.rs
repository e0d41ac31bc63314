//! The definitions in the root that some lines call.

use std::collections::HashSet;

use serde::Serialize;

use super::project::Project;
use super::resolve::{Resolver, Value};
use crate::base::path::RelPath;
use crate::outline::Language;
use crate::outline::names::{Meaning, Names, UseKind};
use crate::source::{Span, Text, Workspace};

#[derive(Clone, Serialize)]
pub(crate) struct Callee {
    pub name: String,
    pub path: RelPath,
    pub line: usize,
}

/// Each once, in the order of their first calls; and the names of the calls that nothing shows the target of.
pub(crate) fn callees(
    workspace: &Workspace,
    path: &RelPath,
    text: &Text,
    spans: &[Span],
) -> Option<(Vec<Callee>, Vec<String>)> {
    let whole = text.as_str()?;
    let names = Names::of(
        Language::detect(path.as_bytes(), whole.as_bytes())?,
        whole,
        &|_| true,
    )?;
    let project = Project::new(workspace);
    let file = project.add(path.clone(), names);
    let (resolver, outline) = (
        Resolver::new(&project, vec![file.clone()]),
        workspace.outlines().of_text(path, text).ok(),
    );
    let (mut found, mut unsure, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let is_wanted = |line: usize| spans.iter().any(|span| span.contains(&line));
    for each in file
        .names
        .uses
        .iter()
        .filter(|each| each.kind == UseKind::Call && is_wanted(each.line))
    {
        match resolver.resolve(&file, &each.expr, true) {
            Value::Symbol(symbol) => {
                let (binding, home) = (symbol.binding(), &symbol.place.0.path);
                let is_local = home == path && is_wanted(binding.line);
                let is_variable = matches!(binding.meaning, Meaning::Value(_))
                    && symbol.place.1 != 0
                    && !binding.is_member;
                let owner = match resolver.owner(&symbol.place) {
                    Value::Holder(owner) if binding.is_member && !owner.name().is_empty() => {
                        format!("{}.", owner.name())
                    }
                    _ => String::new(),
                };
                if !is_local && !is_variable && seen.insert((home.clone(), binding.line)) {
                    found.push(Callee {
                        name: owner + &symbol.name,
                        path: home.clone(),
                        line: binding.line,
                    });
                }
            }
            Value::Unknown => {
                // With no rules for the language, a definition of the name in the same file is the likely one.
                let own = outline
                    .as_ref()
                    .filter(|_| file.names.family.is_none())
                    .and_then(|(_, outline)| outline.find(&each.name).pop());
                match own {
                    Some(own) if is_wanted(own.line) || !seen.insert((path.clone(), own.line)) => {}
                    Some(own) => found.push(Callee {
                        name: each.name.clone(),
                        path: path.clone(),
                        line: own.line,
                    }),
                    None if unsure.contains(&each.name) => {}
                    None => unsure.push(each.name.clone()),
                }
            }
            _ => {}
        }
    }
    Some((found, unsure))
}
