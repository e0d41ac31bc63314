//! The calls of some definitions, from the references engine.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::UseKind;
use crate::read::references::{Caller, callers};
use crate::source::Workspace;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Certainty {
    Resolved,
    Possible,
}

#[allow(dead_code)]
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Relation {
    Implementation,
    Base,
}

pub(super) struct Usage {
    pub path: RelPath,
    pub line: usize,
    pub kind: UseKind,
    pub certainty: Certainty,
    pub relation: Option<Relation>,
    pub symbol: Option<String>,
}

pub(super) struct Subject {
    pub path: RelPath,
    pub symbol: String,
    pub line: Option<usize>,
    pub removed_from: Option<String>,
    pub wants_tests: bool,
}

impl Subject {
    pub fn new(path: RelPath, symbol: String) -> Self {
        Self {
            path,
            symbol,
            line: None,
            removed_from: None,
            wants_tests: false,
        }
    }
}

#[derive(Default)]
pub(super) struct Trace {
    pub uses: Vec<Usage>,
    pub tests: Vec<Usage>,
    pub is_partial: bool,
}

pub(super) fn trace(
    workspace: &Workspace,
    revision: Option<&str>,
    subjects: &[Subject],
) -> Result<Vec<Option<Trace>>> {
    let is_called = |subject: &&Subject| {
        subject.removed_from.is_none() && !subject.wants_tests && subject.line.is_some()
    };
    let target = |subject: &Subject| {
        let symbol = subject
            .symbol
            .trim_end_matches(".__init__")
            .trim_end_matches(".constructor");
        (subject.path.clone(), symbol.to_owned())
    };
    let targets: Vec<_> = subjects.iter().filter(is_called).map(target).collect();
    let mut found = callers(workspace, revision, &targets)?.into_iter();
    let mut traces = Vec::new();
    for subject in subjects {
        let mut trace = Trace::default();
        if is_called(&subject) {
            for caller in found.next().flatten().unwrap_or_default() {
                trace.uses.push(Usage {
                    certainty: if Caller::is_resolved(&caller) {
                        Certainty::Resolved
                    } else {
                        Certainty::Possible
                    },
                    kind: if caller.call.is_empty() {
                        UseKind::Other
                    } else {
                        UseKind::Call
                    },
                    path: caller.path,
                    line: caller.line,
                    relation: None,
                    symbol: None,
                });
            }
        }
        traces.push(Some(trace));
    }
    Ok(traces)
}
