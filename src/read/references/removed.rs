//! What still uses a definition that a change has removed.

use std::collections::{BTreeMap, HashSet};

use super::findings::Finding;
use super::lines::LineReader;
use super::project::Project;
use super::resolve::Resolver;
use super::search::{Lookout, Lookouts, Outlining, Search};
use super::subject::{Subject, Trace, Traced, Usage, trace_in};
use super::verdict::Certainty;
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
    let traces = trace_in(&mut earlier_search, subjects, Subject::limit)?;
    let mut aliases = Lookouts::default();
    for (subject, traced) in subjects.iter().zip(&traces) {
        for word in traced.iter().flat_map(|traced| &traced.words) {
            aliases.add(Lookout::Word(word.clone()), Some(subject.limit()));
        }
    }
    search.widen(aliases)?;
    let earlier_lines = LineReader::new(earlier);
    let resolver = Resolver::new(search.project);
    let lines = LineReader::new(search.project);
    let mut all = Vec::new();
    for (subject, traced) in subjects.iter().zip(traces) {
        all.push(traced.map(|traced| {
            let dangling = dangling(search, &resolver, subject, &traced);
            still_used(earlier, &earlier_lines, &lines, &traced, &dangling)
        }));
    }
    Ok(all)
}

/// An occurrence of a removed definition's name that now leads nowhere known.
struct Dangling {
    finding: Finding,
    /// Whether it is the definition's own name, with no receiver.
    is_bare: bool,
}

fn dangling(
    search: &Search,
    resolver: &Resolver,
    subject: &Subject,
    traced: &Traced,
) -> Vec<Dangling> {
    let own_word = last_word(&subject.symbol);
    let mut found = Vec::new();
    for word in &traced.words {
        for (file, indices) in search.occurrences_of(word) {
            for index in indices {
                let occurrence = &file.names.occurrences[*index];
                let leads_nowhere = resolver
                    .occurrence(file, *index)
                    .iter()
                    .any(|leads| leads.values.iter().all(|value| value.is_unknown()));
                if leads_nowhere {
                    let is_name = occurrence
                        .refers_to
                        .iter()
                        .any(|expr| matches!(expr, Expr::Name(_)));
                    found.push(Dangling {
                        finding: Finding::at(file, occurrence),
                        is_bare: is_name && word == own_word && file.naming.resolves,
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
        let mut usage = Usage::of(earlier_lines, finding, traced.is_likely);
        if earlier.overlay.contains_key(&usage.path) {
            usage.name_caller(earlier_lines);
            in_changed_files.push(usage);
        } else {
            uses.push(usage);
        }
    }
    let places: HashSet<_> = dangling
        .iter()
        .map(|each| (&each.finding.path, each.finding.line))
        .collect();
    uses.retain(|usage| usage.relation.is_some() || places.contains(&(&usage.path, usage.line)));

    // The lines of the files that changed have moved. One that was a use and is still there keeps its certainty.
    for Dangling { finding, is_bare } in dangling
        .iter()
        .filter(|each| earlier.overlay.contains_key(&each.finding.path))
    {
        let mut usage = Usage::of(lines, finding, false);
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
            usage.certainty = before.certainty;
            usage.is_likely = before.is_likely;
        } else if *is_bare
            && !traced.is_member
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
