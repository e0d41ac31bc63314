//! The uses and the tests of many definitions at once, also of ones that a change has removed.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::call_operator::calls_of_instances;
use super::findings::Finding;
use super::lines::LineReader;
use super::lost_imports::takers;
use super::project::Project;
use super::removed::{old_texts, trace_removed};
use super::search::{FileLimit, Lookouts, Outlining, Search};
use super::subject::{
    MAX_CALLERS, Subject, SubjectKind, Trace, Traced, Usage, is_in_test, trace_in,
};
use super::verdict::Certainty;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::UseKind;
use crate::source::Workspace;

/// Where the tests of so many files use a definition directly, those of its callers are not looked for.
const AMPLE_TEST_FILES: usize = 8;
/// About so many files of tests are parsed for all callers together, and each caller gets at least so many.
const FILES_FOR_CALLERS: usize = 16;
const LEAST_FILES_PER_CALLER: usize = 2;

/// For each subject its trace at `revision`, or else in the work tree. It is `None` if there is no such definition.
pub(crate) fn trace(
    workspace: &Workspace,
    revision: Option<&str>,
    subjects: &[Subject],
) -> Result<Vec<Option<Trace>>> {
    if subjects.is_empty() {
        return Ok(Vec::new());
    }
    let project = Project::new(workspace, revision)?;
    let mut search = Search::new(&project, Outlining::Unresolved);
    let mut lookouts = Lookouts::default();
    for subject in subjects {
        if !matches!(subject.kind, SubjectKind::File { .. }) {
            lookouts.add(subject.lookout(), Some(subject.limit()));
        }
    }
    search.widen(lookouts)?;
    let (removed, present): (Vec<_>, Vec<_>) = subjects
        .iter()
        .partition(|subject| subject.removed_from.is_some());
    let of_present = trace_in(&mut search, &present, Subject::limit)?;
    let earlier = project.with_overlay(old_texts(&removed));
    let mut of_removed = trace_removed(&mut search, &earlier, &removed)?.into_iter();
    let mut of_present = with_tests(&project, &present, of_present)?;
    for (subject, trace) in present.iter().zip(&mut of_present) {
        let unnamed = match subject.kind {
            SubjectKind::CallOperator => calls_of_instances(workspace, revision, subject)?,
            SubjectKind::ReExport => takers(&search, subject),
            _ => continue,
        };
        trace.get_or_insert_default().uses.extend(unnamed);
    }
    let mut of_present = of_present.into_iter();
    let in_order = subjects.iter().map(|subject| match subject.removed_from {
        Some(_) => of_removed.next().flatten(),
        None => of_present.next().flatten(),
    });
    Ok(in_order.collect())
}

fn is_resolved_use(finding: &Finding) -> bool {
    finding.certainty == Certainty::Resolved && finding.is_use() && finding.kind != UseKind::Import
}

fn files_of_tests(traced: &Traced) -> usize {
    let tests = traced
        .findings
        .iter()
        .filter(|finding| is_resolved_use(finding) && is_in_test(finding));
    tests
        .map(|finding| &finding.path)
        .collect::<HashSet<_>>()
        .len()
}

/// The first few definitions outside tests that use the subject.
fn callers_of(lines: &LineReader, subject: &Subject, traced: &Traced) -> Vec<(RelPath, String)> {
    let mut callers = Vec::new();
    for finding in &traced.findings {
        if callers.len() == MAX_CALLERS {
            break;
        }
        if is_resolved_use(finding)
            && !is_in_test(finding)
            && let Some(symbol) = lines.enclosing(&finding.path, finding.line)
            && symbol != subject.symbol
        {
            let caller = (finding.path.clone(), symbol);
            if !callers.contains(&caller) {
                callers.push(caller);
            }
        }
    }
    callers
}

/// What the tests have of each caller. Only files that may hold tests are searched.
fn trace_callers<'a>(
    project: &'a Project<'a>,
    callers: &BTreeSet<(RelPath, String)>,
) -> Result<Vec<Option<Traced>>> {
    let mut search = Search::new(project, Outlining::Unresolved);
    let mut subjects = Vec::new();
    for (path, symbol) in callers {
        // Its own file tells under which other names it is exported.
        if let Some(file) = project.file(path) {
            search.files.insert(path.clone(), file);
        }
        subjects.push(Subject::new(path.clone(), symbol.clone()));
    }
    let max_files = LEAST_FILES_PER_CALLER.max(FILES_FOR_CALLERS / callers.len().max(1));
    let limit_of = |caller: &Subject| FileLimit {
        near: vec![caller.path.clone()],
        max_files,
        max_files_if_cut: max_files,
        max_files_together: 0,
        max_without_tests: 0,
    };
    trace_in(&mut search, &Vec::from_iter(&subjects), limit_of)
}

/// The traces of the subjects that are still defined, with their tests where those are wanted.
fn with_tests<'a>(
    project: &'a Project<'a>,
    subjects: &[&Subject],
    found: Vec<Option<Traced>>,
) -> Result<Vec<Option<Trace>>> {
    let lines = LineReader::new(project);
    let mut callers_by_subject = Vec::new();
    for (subject, traced) in subjects.iter().zip(&found) {
        callers_by_subject.push(match traced {
            Some(traced) if subject.wants_tests && files_of_tests(traced) < AMPLE_TEST_FILES => {
                callers_of(&lines, subject, traced)
            }
            _ => Vec::new(),
        });
    }
    let callers: BTreeSet<_> = callers_by_subject.iter().flatten().cloned().collect();
    let of_callers: BTreeMap<_, _> = callers
        .iter()
        .zip(trace_callers(project, &callers)?)
        .collect();

    let mut traces = Vec::new();
    for ((subject, traced), own_callers) in subjects.iter().zip(found).zip(callers_by_subject) {
        let Some(traced) = traced else {
            traces.push(None);
            continue;
        };
        let mut trace = Trace {
            is_partial: traced.is_partial,
            ..Trace::default()
        };
        if subject.wants_uses {
            let describe = |finding| Usage::of(&lines, finding);
            trace.uses = traced.findings.iter().map(describe).collect();
        }
        if subject.wants_tests {
            let through_callers = own_callers.iter().flat_map(|caller| &of_callers[caller]);
            let mut seen = HashSet::new();
            for finding in [&traced]
                .into_iter()
                .chain(through_callers)
                .flat_map(|each| &each.findings)
            {
                if is_resolved_use(finding)
                    && is_in_test(finding)
                    && seen.insert((&finding.path, finding.line))
                {
                    trace.tests.push(Usage::of(&lines, finding));
                }
            }
            lines.prepare(
                trace
                    .uses
                    .iter()
                    .chain(&trace.tests)
                    .map(|usage| &usage.path),
            );
            for usage in trace.uses.iter_mut().chain(&mut trace.tests) {
                usage.name_caller(&lines);
            }
        }
        traces.push(Some(trace));
    }
    Ok(traces)
}
