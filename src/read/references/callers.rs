//! The calls of several definitions at once, for a review of their signatures.

use serde::Serialize;

use super::trace::{Subject, Trace, trace};
use super::verdict::Certainty;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::UseKind;
use crate::source::Workspace;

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
    let subjects: Vec<_> = targets
        .iter()
        .map(|(path, symbol)| Subject::new(path.clone(), symbol.clone()))
        .collect();
    let calls = |mut trace: Trace| {
        trace.uses.retain(|usage| usage.kind == UseKind::Call);
        trace.uses.sort_by_key(|usage| usage.certainty);
        let callers = trace.uses.into_iter().map(|usage| Caller {
            path: usage.path,
            line: usage.line,
            certainty: usage.certainty,
            call: usage.text,
        });
        callers.collect()
    };
    Ok(trace(workspace, revision, &subjects)?
        .into_iter()
        .map(|traced| traced.map(calls))
        .collect())
}
