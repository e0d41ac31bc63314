//! The uses and the tests of many definitions at once, also of ones that a change has removed.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::findings::{Finding, Findings};
use super::follow::{Quest, follow};
use super::lines::LineReader;
use super::project::Project;
use super::resolve::Resolver;
use super::search::{FileLimit, Lookout, Search};
use super::target::{Namesakes, is_named_after_another};
use super::verdict::{Certainty, Destination, Relation};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::{Expr, UseKind};
use crate::read::definitions::{Located, last_word};
use crate::read::words::words;
use crate::source::Workspace;
use crate::source::role::Role;

/// Of the files that have a name, so many are parsed by default.
const USUAL_MAX_FILES: usize = 200;
/// The tests of so many of a definition's callers are looked for, each in so many files.
const MAX_CALLERS: usize = 8;
const MAX_FILES_PER_CALLER: usize = 20;

/// A definition to trace.
#[derive(Clone)]
pub(crate) struct Subject {
    pub path: RelPath,
    /// As `Outline::qualified_name` gives it.
    pub symbol: String,
    /// The line of its name, to pick one of several overloads.
    pub line: Option<usize>,
    /// If the definition is gone: the text that its file had while it was there.
    pub removed_from: Option<String>,
    pub wants_tests: bool,
    /// Of more files that have its name, only those nearest to `path` are parsed.
    pub max_files: usize,
}

#[derive(Default)]
pub(crate) struct Trace {
    /// In the order of their paths and lines. For a removed definition, those that now lead to nothing else.
    pub uses: Vec<Usage>,
    /// The resolved uses in tests, of the definition or of a function that uses it.
    pub tests: Vec<Usage>,
    /// Whether some files that have the name were left out for `max_files`.
    pub is_partial: bool,
}

#[derive(Clone)]
pub(crate) struct Usage {
    pub path: RelPath,
    pub line: usize,
    pub kind: UseKind,
    pub certainty: Certainty,
    /// For a possible use: that the name has several words, and that nothing else in the root or outside it is seen to
    /// have it. That is no proof, but such a use is seldom of anything else.
    pub is_likely: bool,
    /// Set where the line declares an implementation or a base.
    pub relation: Option<Relation>,
    /// The qualified name of the definition around it.
    pub symbol: Option<String>,
    pub in_test: bool,
    /// The line, and for a call the further lines that its parentheses reach.
    pub text: String,
}

impl Subject {
    pub fn new(path: RelPath, symbol: String) -> Self {
        Self {
            path,
            symbol,
            line: None,
            removed_from: None,
            wants_tests: false,
            max_files: USUAL_MAX_FILES,
        }
    }

    fn limit(&self) -> FileLimit {
        FileLimit {
            near: self.path.clone(),
            max_files: self.max_files,
        }
    }
}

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
    let mut search = Search::new(&project);
    search.widen(lookouts(subjects.iter()))?;
    let (removed, present): (Vec<_>, Vec<_>) = subjects
        .iter()
        .partition(|subject| subject.removed_from.is_some());
    let mut of_present = trace_in(&mut search, &present)?;
    add_tests(&mut search, &present, &mut of_present)?;
    let of_removed = trace_removed(&mut search, revision, &removed)?;
    let mut of_present = of_present.into_iter();
    let mut of_removed = of_removed.into_iter();
    let in_order = subjects.iter().map(|subject| match subject.removed_from {
        Some(_) => of_removed.next().flatten(),
        None => of_present.next().flatten().map(|traced| traced.trace),
    });
    Ok(in_order.collect())
}

fn lookouts<'s>(
    subjects: impl Iterator<Item = &'s Subject>,
) -> BTreeMap<Lookout, Option<FileLimit>> {
    let mut subjects: Vec<_> = subjects.collect();
    // Where two have one name, the wider limit counts.
    subjects.sort_by_key(|subject| subject.max_files);
    let lookout = |subject: &Subject| {
        (
            Lookout::Word(last_word(&subject.symbol).to_owned()),
            Some(subject.limit()),
        )
    };
    subjects.into_iter().map(lookout).collect()
}

/// A trace, with the words by which the subject is known.
struct Traced {
    trace: Trace,
    words: BTreeSet<String>,
    is_member: bool,
}

/// Traces subjects that the search's files define.
fn trace_in(search: &mut Search, subjects: &[&Subject]) -> Result<Vec<Option<Traced>>> {
    search.widen(lookouts(subjects.iter().copied()))?;
    let mut quests = Vec::new();
    let mut are_defined = Vec::new();
    let mut by_word = HashMap::new();
    for subject in subjects {
        let word = last_word(&subject.symbol);
        let namesakes = by_word
            .entry(word)
            .or_insert_with(|| Namesakes::new(search, word));
        let mut meant = definitions_of(search.project, subject);
        if let Some(line) = subject.line
            && meant.is_empty()
        {
            meant.extend(namesakes.unlisted_at(&subject.path, line));
        }
        are_defined.push(!meant.is_empty());
        if !meant.is_empty() {
            quests.push(Quest::new(namesakes.target(meant), Some(subject.limit())));
        }
    }
    drop(by_word);
    let resolver = follow(search, &mut quests)?;
    let lines = LineReader::new(search.project);
    let mut quests = quests.iter();
    let mut all = Vec::new();
    for is_defined in are_defined {
        let quest = if is_defined { quests.next() } else { None };
        let Some(quest) = quest else {
            all.push(None);
            continue;
        };
        let findings = Findings::of(search, &resolver, quest)?;
        let is_only_meaning = findings
            .elsewhere
            .keys()
            .all(|other| *other == Destination::Local);
        let is_likely = is_only_meaning && words(&quest.target.word).len() > 1;
        let trace = Trace {
            uses: describe(&lines, &findings.listed, is_likely),
            tests: Vec::new(),
            is_partial: quest
                .lookouts()
                .any(|lookout| search.cut_short.contains(&lookout)),
        };
        all.push(Some(Traced {
            trace,
            words: quest.words.clone(),
            is_member: quest
                .judge(&resolver)
                .symbols
                .iter()
                .any(|own| own.is_member()),
        }));
    }
    Ok(all)
}

fn definitions_of(project: &Project, subject: &Subject) -> Vec<Located> {
    let Some(outline) = project.outline(&subject.path) else {
        return Vec::new();
    };
    let word = last_word(&subject.symbol);
    let mut found = Vec::new();
    for definition in outline
        .definitions()
        .iter()
        .filter(|each| each.name.contains(word))
    {
        if !is_named_after_another(definition)
            && subject.line.is_none_or(|line| line == definition.line)
            && outline.qualified_name(definition) == subject.symbol
        {
            found.push(Located {
                path: subject.path.clone(),
                role: Role::Source,
                outline: outline.clone(),
                definition: definition.clone(),
            });
        }
    }
    found
}

fn describe(lines: &LineReader, findings: &[Finding], is_likely: bool) -> Vec<Usage> {
    lines.prepare(findings.iter().map(|finding| &finding.path));
    let describe_one = |finding: &Finding| Usage {
        path: finding.path.clone(),
        line: finding.line,
        kind: finding.kind,
        certainty: finding.certainty,
        is_likely: is_likely && finding.certainty == Certainty::Possible,
        relation: finding.relation,
        symbol: lines.enclosing(&finding.path, finding.line),
        in_test: finding.is_in_test_module || Role::of(&finding.path, [None; 2]) == Role::Test,
        text: lines.call(&finding.path, finding.line),
    };
    findings.iter().map(describe_one).collect()
}

fn is_resolved_use(usage: &Usage) -> bool {
    usage.certainty == Certainty::Resolved
        && usage.relation.is_none()
        && !matches!(usage.kind, UseKind::Import | UseKind::Declaration)
}

fn add_tests(
    search: &mut Search,
    subjects: &[&Subject],
    traces: &mut [Option<Traced>],
) -> Result<()> {
    let mut callers = Vec::<Subject>::new();
    // For each subject, the indices of its callers.
    let mut callers_of = Vec::new();
    for (subject, traced) in subjects.iter().zip(traces.iter()) {
        let mut own = Vec::new();
        let uses = traced.iter().flat_map(|traced| &traced.trace.uses);
        for usage in
            uses.filter(|usage| subject.wants_tests && is_resolved_use(usage) && !usage.in_test)
        {
            let Some(symbol) = usage
                .symbol
                .as_ref()
                .filter(|symbol| **symbol != subject.symbol)
            else {
                continue;
            };
            if own.len() == MAX_CALLERS {
                break;
            }
            let known = callers
                .iter()
                .position(|caller| caller.path == usage.path && caller.symbol == *symbol);
            let index = known.unwrap_or_else(|| {
                let caller = Subject::new(usage.path.clone(), symbol.clone());
                callers.push(Subject {
                    max_files: MAX_FILES_PER_CALLER,
                    ..caller
                });
                callers.len() - 1
            });
            if !own.contains(&index) {
                own.push(index);
            }
        }
        callers_of.push(own);
    }
    search.prefers_tests = true;
    let of_callers = trace_in(search, &callers.iter().collect::<Vec<_>>())?;
    search.prefers_tests = false;

    let tests_in = |trace: &Trace| -> Vec<_> {
        trace
            .uses
            .iter()
            .filter(|usage| usage.in_test && is_resolved_use(usage))
            .cloned()
            .collect()
    };
    for ((subject, traced), own) in subjects.iter().zip(traces).zip(callers_of) {
        let (true, Some(Traced { trace, .. })) = (subject.wants_tests, traced) else {
            continue;
        };
        let mut tests = tests_in(trace);
        for index in own {
            tests.extend(
                of_callers[index]
                    .iter()
                    .flat_map(|caller| tests_in(&caller.trace)),
            );
        }
        let mut seen = HashSet::new();
        tests.retain(|test| seen.insert((test.path.clone(), test.line)));
        trace.tests = tests;
    }
    Ok(())
}

/// Traces the subjects in the files as they would be had their own files not changed. What is found there, and leads
/// nowhere in the files as they are, still uses them.
fn trace_removed(
    search: &mut Search,
    revision: Option<&str>,
    subjects: &[&Subject],
) -> Result<Vec<Option<Trace>>> {
    if subjects.is_empty() {
        return Ok(Vec::new());
    }
    let mut earlier = Project::new(search.project.workspace, revision)?;
    for subject in subjects {
        earlier.overlay.extend(
            subject
                .removed_from
                .clone()
                .map(|text| (subject.path.clone(), text)),
        );
    }
    let traces = trace_in(&mut Search::new(&earlier), subjects)?;
    let mut aliases = BTreeMap::new();
    for (subject, traced) in subjects.iter().zip(&traces) {
        for word in traced.iter().flat_map(|traced| &traced.words) {
            aliases.insert(Lookout::Word(word.clone()), Some(subject.limit()));
        }
    }
    search.widen(aliases)?;
    let resolver = Resolver::new(search.project);
    let lines = LineReader::new(search.project);
    let mut all = Vec::new();
    for (subject, traced) in subjects.iter().zip(traces) {
        all.push(traced.map(|traced| {
            let dangling = dangling(search, &resolver, subject, &traced);
            still_used(&earlier, &lines, traced, &dangling)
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
    lines: &LineReader,
    traced: Traced,
    dangling: &[Dangling],
) -> Trace {
    let Traced {
        mut trace,
        is_member,
        ..
    } = traced;
    let (in_changed_files, mut uses): (Vec<_>, Vec<_>) = trace
        .uses
        .into_iter()
        .partition(|usage| earlier.overlay.contains_key(&usage.path));
    let places: HashSet<_> = dangling
        .iter()
        .map(|each| (&each.finding.path, each.finding.line))
        .collect();
    uses.retain(|usage| {
        usage.relation == Some(Relation::Implementation)
            || places.contains(&(&usage.path, usage.line))
    });

    // The lines of the files that changed have moved. One that was a use and is still there keeps its certainty.
    for Dangling { finding, is_bare } in dangling
        .iter()
        .filter(|each| earlier.overlay.contains_key(&each.finding.path))
    {
        let mut usage = describe(lines, std::slice::from_ref(finding), false).remove(0);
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
            && !is_member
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
    trace.uses = uses;
    trace
}
