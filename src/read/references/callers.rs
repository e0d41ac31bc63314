//! The calls of several definitions at once, for a review of their signatures.

use std::collections::BTreeSet;

use serde::Serialize;

use super::project::Project;
use super::search::{Certainty, Search, parse};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::UseKind;
use crate::read::definitions::{among, last_word};
use crate::source::{Scope, Workspace};

const MAX_CALL_LINES: usize = 40;

#[derive(Clone, Serialize)]
pub(crate) struct Caller {
    pub path: RelPath,
    pub line: usize,
    certainty: Certainty,
    /// Its lines, as far as its parentheses reach.
    #[serde(skip)]
    pub call: String,
}

impl Caller {
    pub fn is_resolved(&self) -> bool {
        self.certainty == Certainty::Resolved
    }
}

/// For each file and whole name, its calls, the resolved ones first. `None` where no such definition is found.
pub(crate) fn callers(
    workspace: &Workspace,
    revision: Option<&str>,
    targets: &[(RelPath, String)],
) -> Result<Vec<Option<Vec<Caller>>>> {
    if targets.is_empty() {
        return Ok(Vec::new());
    }
    let words: BTreeSet<_> = targets
        .iter()
        .map(|(_, symbol)| last_word(symbol).to_owned())
        .collect();
    let parsed = parse(
        workspace,
        &Scope::new(workspace, revision, &[])?,
        &words,
        None,
    )?
    .found;
    let outlined: Vec<_> = parsed
        .iter()
        .filter_map(|(path, parsed)| Some((path.clone(), parsed.outline.clone()?)))
        .collect();
    let project = Project::at(workspace, revision)?;
    let search = Search::new(&project, parsed);
    let of_one = |(path, symbol): &(RelPath, String)| {
        let word = last_word(symbol);
        let namesakes = among(workspace, &outlined, word);
        let is_meant = namesakes.iter().find(|each| {
            each.path == *path && each.outline.qualified_name(&each.definition) == *symbol
        });
        let Some(target) = is_meant else {
            return Ok(None);
        };
        let (mut hits, _) = search.hits(target, word, &namesakes)?;
        hits.retain(|hit| hit.kind == UseKind::Call);
        hits.sort_by_key(|hit| hit.certainty);
        let callers = hits.into_iter().map(|hit| {
            let call = project
                .text(&hit.path)
                .map(|text| call_at(&text, hit.line))
                .unwrap_or_default();
            Caller {
                path: hit.path,
                line: hit.line,
                certainty: hit.certainty,
                call,
            }
        });
        Ok(Some(callers.collect()))
    };
    targets.iter().map(of_one).collect()
}

fn call_at(text: &str, line: usize) -> String {
    let (mut call, mut open) = (String::new(), 0);
    for line in text
        .split_inclusive('\n')
        .skip(line - 1)
        .take(MAX_CALL_LINES)
    {
        call.push_str(line);
        open = (open + line.matches('(').count()).saturating_sub(line.matches(')').count());
        if open == 0 {
            break;
        }
    }
    call
}
