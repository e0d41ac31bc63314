//! The functions whose signatures changed, and the calls of them that the change left as they were.

use std::collections::HashMap;

use serde::Serialize;

use super::versions::Versions;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::{Definition, Outline};
use crate::read::references::{Caller, callers};
use crate::source::Workspace;

/// Of more signatures, the callers are not looked for.
const MAX_TRACED: usize = 20;
const MAX_CALLERS: usize = 8;

#[derive(Clone, Serialize)]
pub(crate) struct ChangedSignature {
    pub path: RelPath,
    pub symbol: String,
    pub old: String,
    pub new: String,
    /// None where they were not looked for.
    pub callers: Option<Vec<Caller>>,
    pub more_callers: usize,
}

/// Overloads cannot be paired by name, so they have `None`.
fn functions(outline: &Outline) -> HashMap<String, Option<&Definition>> {
    let mut by_name = HashMap::new();
    for each in outline
        .definitions()
        .iter()
        .filter(|each| ["function", "method", "constructor"].contains(&each.kind))
    {
        by_name
            .entry(outline.qualified_name(each))
            .and_modify(|found| *found = None)
            .or_insert(Some(each));
    }
    by_name
}

fn differ(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| {
        // To a caller in Rust, `mut` before a parameter's name is nothing.
        text.replace("(mut ", "(")
            .replace(", mut ", ",")
            .replace("( mut ", "(")
            .replace(char::is_whitespace, "")
            .replace(",)", ")")
            .replace('\'', "\"")
    });
    old != new
}

/// Callers are looked for at `revision`, or else in the work tree, and only where `files` are the whole change.
pub(super) fn changed(
    workspace: &Workspace,
    files: &[&Versions],
    revision: Option<&str>,
    is_whole: bool,
) -> Result<Vec<ChangedSignature>> {
    let (mut found, mut targets) = (Vec::new(), Vec::new());
    for file in files {
        let [Some(before), Some(after)] = &file.outlines else {
            continue;
        };
        let (olds, news) = (functions(before), functions(after));
        for new in after.definitions() {
            let symbol = after.qualified_name(new);
            if let (Some(Some(old)), Some(Some(_))) = (olds.get(&symbol), news.get(&symbol))
                && differ(&old.signature, &new.signature)
            {
                let (path, old, signature) = (
                    file.paths[1].clone(),
                    old.signature.clone(),
                    new.signature.clone(),
                );
                // A constructor is called by the name of its class.
                let is_constructor = new.kind == "constructor"
                    || ["__init__", "constructor"].contains(&new.name.as_str());
                let class = new
                    .parent
                    .filter(|_| is_constructor)
                    .map(|class| after.qualified_name(&after.definitions()[class]));
                targets.push((path.clone(), class.unwrap_or_else(|| symbol.clone())));
                found.push(ChangedSignature {
                    path,
                    symbol,
                    old,
                    new: signature,
                    callers: None,
                    more_callers: 0,
                });
            }
        }
    }
    targets.truncate(if is_whole { MAX_TRACED } else { 0 });
    let old_texts: HashMap<_, _> = files
        .iter()
        .map(|file| (&file.paths[1], &file.texts[0]))
        .collect();
    for (signature, callers) in found
        .iter_mut()
        .zip(callers(workspace, revision, &targets)?)
    {
        let Some(mut callers) = callers else { continue };
        callers.retain(|caller| {
            old_texts
                .get(&caller.path)
                .is_none_or(|old| old.contains(&caller.call))
        });
        signature.more_callers = callers.len().saturating_sub(MAX_CALLERS);
        callers.truncate(MAX_CALLERS);
        signature.callers = Some(callers);
    }
    Ok(found)
}
