//! What still uses a definition that a change has removed.

use std::collections::{BTreeMap, HashMap};

use super::findings::Finding;
use super::lines::LineReader;
use super::lost_imports;
use super::lost_members::{
    is_left_behind, is_stray_in_impl, is_stray_key, lacking, may_be_inherited, related_members,
};
use super::project::Project;
use super::resolve::{Resolver, Symbol, Value};
use super::search::{Lookout, Lookouts, Outlining, Search};
use super::subject::{Subject, SubjectKind, Trace, Traced, Usage, trace_in};
use super::verdict::{Certainty, Relation};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::Expr;
use crate::read::definitions::last_word;

/// The texts that the subjects' files had while the subjects were there.
pub(super) fn old_texts(subjects: &[&Subject]) -> BTreeMap<RelPath, String> {
    let mut texts = BTreeMap::new();
    for subject in subjects {
        if let Some(text) = &subject.removed_from {
            texts
                .entry(subject.path.clone())
                .or_insert_with(|| text.clone());
        }
    }
    texts
}

/// Traces the subjects in the files as they would be had their own files not changed. What is found there, and leads
/// nowhere in the files as they are, still uses them.
pub(super) fn trace_removed<'a>(
    search: &mut Search,
    earlier: &'a Project<'a>,
    subjects: &[&Subject],
) -> Result<Vec<Option<Trace>>> {
    let mut earlier_search = Search::new(earlier, Outlining::Unresolved);
    let mut definitions = subjects.to_vec();
    definitions.retain(|subject| {
        matches!(
            subject.kind,
            SubjectKind::Definition | SubjectKind::Interface { .. }
        )
    });
    let traces = trace_in(&mut earlier_search, &definitions, Subject::limit)?;
    let mut aliases = Lookouts::default();
    for (subject, traced) in definitions.iter().zip(&traces) {
        for word in traced.iter().flat_map(|traced| &traced.words) {
            aliases.add(Lookout::Word(word.clone()), Some(subject.limit()));
        }
    }
    search.widen(aliases)?;
    let earlier_lines = LineReader::new(earlier);
    let resolver = Resolver::new(search.project);
    let lines = LineReader::new(search.project);
    let modules = lost_imports::search_for_modules(search.project, earlier, subjects)?;
    let mut traces = traces.into_iter();
    let mut all = Vec::new();
    for subject in subjects {
        let findings = match &subject.kind {
            SubjectKind::Definition => {
                all.push(traces.next().flatten().map(|traced| {
                    let dangling = dangling(search, &resolver, subject, &traced);
                    let mut trace = still_used(earlier, &earlier_lines, &lines, &traced, &dangling);
                    if subject.renamed_to.is_none() && may_be_inherited(&resolver, &traced) {
                        for usage in &mut trace.uses {
                            usage.certainty = Certainty::Possible;
                        }
                    }
                    trace.uses.extend(related_members(
                        earlier, &resolver, &lines, subject, &traced,
                    ));
                    trace.uses.sort_by(|one, other| {
                        (&one.path, one.line).cmp(&(&other.path, other.line))
                    });
                    trace
                }));
                continue;
            }
            SubjectKind::Interface { new_member } => match traces.next().flatten() {
                Some(traced) => lacking(earlier, &resolver, subject, &traced, new_member),
                None => Vec::new(),
            },
            SubjectKind::CallOperator | SubjectKind::ReExport => Vec::new(),
            SubjectKind::Import => {
                lost_imports::of_name(search, &resolver, &mut earlier_search, subject)?
            }
            SubjectKind::File { moved_to } => {
                lost_imports::of_file(&modules, earlier, &subject.path, moved_to.as_ref())?
            }
        };
        let describe = |finding| Usage::of(&lines, finding);
        all.push(Some(Trace {
            uses: findings.iter().map(describe).collect(),
            ..Trace::default()
        }));
    }
    Ok(all)
}

/// An occurrence of a removed definition's name that now leads nowhere known.
struct Dangling {
    finding: Finding,
    /// Whether it is the definition's own name, with no receiver.
    is_bare: bool,
    /// Whether it leads to an implementation that its trait has lost, which proves whose use it was.
    is_proven: bool,
}

fn dangling(
    search: &Search,
    resolver: &Resolver,
    subject: &Subject,
    traced: &Traced,
) -> Vec<Dangling> {
    let own_word = last_word(&subject.symbol);
    // The calls of a renamed override now lead to its base, which may well have no body.
    let is_base_left_behind = |value: &Value| {
        let is_at = |finding: &Finding, symbol: &Symbol| {
            finding.path == symbol.file.path && finding.line == symbol.binding().line
        };
        let mut bases = traced
            .findings
            .iter()
            .filter(|each| each.relation == Some(Relation::Base));
        value.symbol().is_some_and(|symbol| {
            is_left_behind(subject, symbol) && bases.any(|base| is_at(base, symbol))
        })
    };
    // A parameter that asked for a fixture still declares its name.
    let mut signatures = traced
        .symbols
        .iter()
        .filter_map(|own| own.binding().signature());
    let was_injected = signatures.any(|signature| signature.is_injected);
    let mut found = Vec::new();
    for word in &traced.words {
        for (file, indices) in search.occurrences_of(word) {
            for index in indices {
                let occurrence = &file.names.occurrences[*index];
                // A receiver that may have several types may now lack the member as only one of them.
                let all_leads = resolver.occurrence(file, *index);
                let is_proven = all_leads.iter().any(|leads| {
                    let is_stray = |value: &Value| {
                        value
                            .symbol()
                            .is_some_and(|found| is_stray_in_impl(resolver, found))
                    };
                    !leads.is_empty() && leads.values.iter().all(is_stray)
                });
                let leads_nowhere = all_leads.iter().any(|leads| {
                    (leads.is_split && leads.has_unknown())
                        || leads
                            .values
                            .iter()
                            .all(|value| value.is_unknown() || is_base_left_behind(value))
                });
                let is_stray = |id| {
                    let declared = Symbol::new(file, id);
                    is_stray_key(resolver, &declared)
                        || (was_injected && declared.binding().is_variable())
                };
                if is_proven || leads_nowhere || occurrence.declares.is_some_and(is_stray) {
                    let is_name = occurrence
                        .refers_to
                        .iter()
                        .any(|expr| matches!(expr, Expr::Name(_)));
                    found.push(Dangling {
                        finding: Finding::at(file, occurrence),
                        is_bare: is_name && word == own_word && file.naming.resolves,
                        is_proven,
                    });
                }
            }
        }
    }
    found
}

fn still_used(
    earlier: &Project,
    earlier_lines: &LineReader,
    lines: &LineReader,
    traced: &Traced,
    dangling: &[Dangling],
) -> Trace {
    let mut in_changed_files = Vec::new();
    let mut uses = Vec::new();
    for finding in &traced.findings {
        let mut usage = Usage::of(earlier_lines, finding);
        if earlier.overlay.contains_key(&usage.path) {
            usage.name_caller(earlier_lines);
            in_changed_files.push(usage);
        } else {
            uses.push(usage);
        }
    }
    let mut proven_by_place = HashMap::<_, bool>::new();
    for each in dangling {
        *proven_by_place
            .entry((each.finding.path.clone(), each.finding.line))
            .or_default() |= each.is_proven;
    }
    uses.retain_mut(|usage| {
        let is_proven = proven_by_place.get(&(usage.path.clone(), usage.line));
        if is_proven == Some(&true) {
            usage.certainty = Certainty::Resolved;
        }
        usage.relation.is_none() && is_proven.is_some()
    });

    // The lines of the files that changed have moved. One that was a use and is still there keeps its certainty.
    for Dangling {
        finding,
        is_bare,
        is_proven,
    } in dangling
        .iter()
        .filter(|each| earlier.overlay.contains_key(&each.finding.path))
    {
        let mut usage = Usage::of(lines, finding);
        usage.name_caller(lines);
        let in_file = in_changed_files
            .iter()
            .filter(|before| before.path == usage.path && before.relation.is_none());
        let same_text = in_file.clone().filter(|before| {
            before.text.lines().next().map(str::trim) == usage.text.lines().next().map(str::trim)
        });
        let same_caller = in_file
            .clone()
            .filter(|before| before.symbol.is_some() && before.symbol == usage.symbol);
        let was = same_text
            .min_by_key(|before| before.certainty)
            .or(same_caller.max_by_key(|before| before.certainty));
        if let Some(before) = was {
            usage.certainty = before.certainty.min(Certainty::proven_if(*is_proven));
        } else if *is_bare
            && !traced.symbols.iter().any(Symbol::is_member)
            && in_file
                .clone()
                .any(|before| before.certainty == Certainty::Resolved)
        {
            usage.certainty = Certainty::Resolved;
        }
        uses.push(usage);
    }
    uses.sort_by(|one, other| {
        (&one.path, one.line, one.certainty).cmp(&(&other.path, other.line, other.certainty))
    });
    uses.dedup_by(|later, kept| later.path == kept.path && later.line == kept.line);
    Trace {
        uses,
        tests: Vec::new(),
        is_partial: traced.is_partial,
    }
}
