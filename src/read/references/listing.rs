//! `find_references`: picks the definition that is meant, and pages its uses.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::caveats::{
    limits_of_search, lines_set_aside, marked_for_framework, unseen_callers, unseen_implementations,
};
use super::chain::find_chain;
use super::findings::{Finding, Findings};
use super::follow::{Quest, follow};
use super::lines::LineReader;
use super::project::Project;
use super::query::{DefinitionQuery, find_definitions, no_definition};
use super::reply::{
    CountedDefinition, ElsewhereRow, ExcludedCounts, Reference, ReferencesReply, UseList,
    UseSection, UseTally,
};
use super::resolve::Resolver;
use super::search::{Outlining, Search};
use super::target::{Namesakes, Target, whole_name};
use super::verdict::{Certainty, Destination, Relation};
use crate::base::error::Result;
use crate::base::message::message;
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, most_common};
use crate::outline::names::UseKind;
use crate::read::definitions::{Located, the_one};
use crate::read::notes::skipped;
use crate::reply::{Described, Entries, Page, Pager};
use crate::source::role::Role;
use crate::source::{Glob, Workspace};

/// Of more definitions of one name, the uses are not counted.
const MAX_COUNTED: usize = 30;
/// Of more uses, the resolved ones come first.
const MAX_MIXED: usize = 40;
/// Of more other things that the name means, the rarest share one row.
const MAX_ELSEWHERE: usize = 50;
const MAX_NAME_CHARS: usize = 120;

pub(crate) struct ReferencesRequest<'a> {
    pub definition: DefinitionQuery<'a>,
    /// Asks for the run of calls that leads from this definition to the other.
    pub from: Option<DefinitionQuery<'a>>,
    pub paths: Vec<RelPath>,
    pub glob: Glob,
    pub no_tests: bool,
    pub offset: usize,
}

/// A finding with the part of the list that it goes in.
struct ListedFinding {
    finding: Finding,
    section: UseSection,
    role: Role,
}

pub(crate) fn list(
    workspace: &Workspace,
    request: &ReferencesRequest,
    pager: &Pager,
) -> Result<Page<ReferencesReply>> {
    let project = Project::new(workspace, None)?;
    let mut search = Search::new(&project, Outlining::Definers);
    let (word, meant) = find_definitions(&mut search, &request.definition)?;
    if meant.is_empty() {
        return list_undefined(&mut search, request, &word, pager);
    }
    let namesakes = Namesakes::new(&search, &word);
    let Some(first) = the_one(&meant) else {
        let targets = meant
            .iter()
            .take(MAX_COUNTED)
            .map(|each| namesakes.target(vec![each.clone()]))
            .collect();
        return list_choice(&mut search, request, &meant, targets, pager);
    };
    let is_overload =
        |each: &Located| each.path == first.path && whole_name(each) == whole_name(first);
    let (chosen, passed): (Vec<_>, Vec<_>) = meant.iter().cloned().partition(is_overload);
    let target = namesakes.target(chosen);
    if let Some(from) = &request.from {
        let (_, starts) = find_definitions(&mut search, from)?;
        if starts.is_empty() {
            return Err(no_definition(workspace, from));
        }
        return find_chain(workspace, &starts, &target, request.offset, pager);
    }
    let passed: Vec<_> = passed.into_iter().map(|each| each.path).collect();
    list_uses(
        &mut search,
        request,
        target,
        skipped("other definition", &passed),
        pager,
    )
}

/// What may be uses of a name whose definition is out of sight. With none, the name is unknown.
fn list_undefined(
    search: &mut Search,
    request: &ReferencesRequest,
    word: &str,
    pager: &Pager,
) -> Result<Page<ReferencesReply>> {
    let quest = Quest::new(Target::undefined(word), None);
    let findings = Findings::of(search, &Resolver::new(search.project), &quest)?;
    if findings.listed.is_empty() || request.from.is_some() {
        return Err(no_definition(search.project.workspace, &request.definition));
    }
    let note = "It may be made by a macro or a generator, or lie outside the root.";
    list_uses(search, request, quest.target, Some(note.to_owned()), pager)
}

impl ReferencesRequest<'_> {
    fn path_filter(&self) -> impl Fn(&Finding) -> bool {
        let within = PathSet::new(&self.paths);
        move |finding| {
            within.has(&finding.path) && self.glob.picks(&finding.path, &RelPath::default())
        }
    }
}

/// The definitions to choose from. `targets` are the first of them, whose uses are counted.
fn list_choice(
    search: &mut Search,
    request: &ReferencesRequest,
    meant: &[Located],
    targets: Vec<Target>,
    pager: &Pager,
) -> Result<Page<ReferencesReply>> {
    let mut quests: Vec<_> = targets
        .into_iter()
        .map(|target| Quest::new(target, None))
        .collect();
    let resolver = follow(search, &mut quests)?;
    let is_wanted = request.path_filter();
    let mut rows: Vec<_> = meant.iter().map(uncounted).collect();
    for (row, quest) in rows.iter_mut().zip(&quests) {
        let mut uses = Findings::of(search, &resolver, quest)?.listed;
        uses.retain(|finding| finding.is_use() && is_wanted(finding));
        let resolved = uses
            .iter()
            .filter(|each| each.certainty == Certainty::Resolved)
            .count();
        row.resolved = Some(resolved);
        row.possible = Some(uses.len() - resolved);
    }
    let pager = pager.within(pager.brief().unwrap_or(pager.budget));
    pager.paged(Entries::new("Definitions", request.offset, rows.len()), |range| {
        let choice = UseList {
            definitions: rows[range].to_vec(),
            is_choice: true,
            ..UseList::default()
        };
        Page::new(ReferencesReply::Uses(choice))
            .note(message!("Several definitions have this name. Choose one by its whole name, or by `path` and `line`."))
    })
}

fn uncounted(located: &Located) -> CountedDefinition {
    CountedDefinition {
        row: located.row(),
        resolved: None,
        possible: None,
    }
}

fn list_uses(
    search: &mut Search,
    request: &ReferencesRequest,
    target: Target,
    note_on_definition: Option<String>,
    pager: &Pager,
) -> Result<Page<ReferencesReply>> {
    let mut quests = [Quest::new(target, None)];
    let resolver = follow(search, &mut quests)?;
    let [quest] = &quests;
    let mut findings = Findings::of(search, &resolver, quest)?;

    let mut notes = Vec::new();
    if !findings.listed.iter().any(Finding::is_use) {
        let home = quest.target.shown().map(|own| &own.path);
        notes.push(lines_set_aside(&findings, home));
        notes.extend(
            quest
                .target
                .shown()
                .map(|own| marked_for_framework(search.project, own)),
        );
        notes.push(unseen_callers(&quest.judge(&resolver)));
    }
    notes.push(unseen_implementations(&quest.judge(&resolver)));
    notes.extend(limits_of_search(search, &quest.target.word, &findings));
    notes.push(note_on_definition);
    let entries = narrow(
        search.project,
        request,
        std::mem::take(&mut findings.listed),
        &mut notes,
    );

    let uses = entries
        .iter()
        .map(|entry| &entry.finding)
        .filter(|finding| finding.is_use());
    let tally = UseTally {
        uses: uses.clone().count(),
        possible_uses: uses
            .filter(|each| each.certainty == Certainty::Possible)
            .count(),
        implementations: entries
            .iter()
            .filter(|entry| entry.section == UseSection::Implementations)
            .count(),
    };
    let resolved = entries
        .iter()
        .filter(|entry| entry.finding.certainty == Certainty::Resolved)
        .count();
    let elsewhere = elsewhere_rows(&findings.elsewhere);
    let excluded = ExcludedCounts {
        comments: findings.in_comments,
        strings: findings.in_strings,
        elsewhere: findings.elsewhere.values().sum(),
    };
    let is_member = quest.judge(&resolver).own_scopes().next().is_none();
    let lines = LineReader::new(search.project);
    let described = Described::new(&entries, |entries| describe(&lines, entries, is_member));
    let show = |range: Range<usize>| {
        let list = UseList {
            definitions: Vec::from_iter(quest.target.shown().map(uncounted)),
            word: quest.target.word.clone(),
            total: entries.len(),
            resolved,
            references: described.rows(range),
            elsewhere: elsewhere.clone(),
            excluded,
            tally,
            is_choice: false,
        };
        Page::new(ReferencesReply::Uses(list)).notes(notes.clone())
    };
    pager.paged_or_summary(
        Entries::new("Uses", request.offset, entries.len()),
        show,
        || {
            let paths = entries.iter().map(|entry| entry.finding.path.to_string());
            format!("Most uses are in {}.", most_common(paths))
        },
    )
}

/// The findings that the request wants, in the order of the list. It adds notes that count the others.
fn narrow(
    project: &Project,
    request: &ReferencesRequest,
    findings: Vec<Finding>,
    notes: &mut Vec<Option<String>>,
) -> Vec<ListedFinding> {
    let (wanted, in_other_files): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(request.path_filter());
    let mut paths: Vec<_> = wanted.iter().map(|finding| &finding.path).collect();
    paths.dedup();
    let roles = project.workspace.roles(&paths);
    let roles: BTreeMap<_, _> = paths.into_iter().cloned().zip(roles).collect();
    let role_of = |finding: &Finding| {
        if finding.is_in_test_module {
            Role::Test
        } else {
            roles[&finding.path]
        }
    };
    let (in_tests, wanted): (Vec<_>, Vec<_>) = wanted
        .into_iter()
        .partition(|finding| request.no_tests && role_of(finding) == Role::Test);
    for (left_out, place) in [
        (in_other_files.len(), "other files"),
        (in_tests.len(), "tests"),
    ] {
        if left_out > 0 {
            notes.push(Some(format!("{} in {place}.", count(left_out, "more use"))));
        }
    }
    let is_long = wanted.len() > MAX_MIXED;
    let mut entries = Vec::new();
    for finding in wanted {
        let role = role_of(&finding);
        let is_set_apart = is_long && finding.certainty == Certainty::Possible;
        let section = match finding.relation {
            Some(Relation::Implementation) => UseSection::Implementations,
            Some(Relation::Base) => UseSection::Bases,
            None if finding.kind == UseKind::Declaration => UseSection::Declarations,
            None if is_set_apart && role == Role::Test => UseSection::PossibleInTests,
            None if is_set_apart => UseSection::Possible,
            None if role == Role::Test => UseSection::UsesInTests,
            None => UseSection::Uses,
        };
        entries.push(ListedFinding {
            finding,
            section,
            role,
        });
    }
    entries.sort_by_key(|entry| (entry.section, entry.role));
    entries
}

/// The commonest first.
fn elsewhere_rows(counts: &BTreeMap<Destination, usize>) -> Vec<ElsewhereRow> {
    let mut rows = Vec::new();
    for (destination, count) in counts {
        let mut row = ElsewhereRow {
            count: *count,
            ..ElsewhereRow::default()
        };
        match destination {
            Destination::Definition { path, line } => {
                row.path = Some(path.clone());
                row.line = Some(*line);
            }
            Destination::Package(package) => {
                row.package = Some(clip(package, MAX_NAME_CHARS).into_owned())
            }
            Destination::Local => row.local = true,
        }
        rows.push(row);
    }
    rows.sort_by_key(|row| Reverse(row.count));
    if rows.len() > MAX_ELSEWHERE {
        let rest = rows.split_off(MAX_ELSEWHERE - 1);
        rows.push(ElsewhereRow {
            others: Some(rest.len()),
            count: rest.iter().map(|row| row.count).sum(),
            ..ElsewhereRow::default()
        });
    }
    rows
}

fn describe(lines: &LineReader, entries: &[ListedFinding], is_member: bool) -> Vec<Reference> {
    lines.prepare(entries.iter().map(|entry| &entry.finding.path));
    let describe_one = |ListedFinding {
                            finding,
                            section,
                            role,
                        }: &ListedFinding| Reference {
        path: finding.path.clone(),
        line: finding.line,
        text: lines.shown(&finding.path, finding.line),
        symbol: lines
            .enclosing(&finding.path, finding.line)
            .map(|name| clip(&name, MAX_NAME_CHARS).into_owned()),
        kind: finding.kind,
        certainty: finding.certainty,
        via: finding.via.clone(),
        relation: finding.relation,
        redefines: is_member && finding.relation.is_some(),
        count: (finding.count > 1).then_some(finding.count),
        in_test: *role == Role::Test,
        section: *section,
    };
    entries.iter().map(describe_one).collect()
}
