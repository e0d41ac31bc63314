//! `find_references`: picks the definition that is meant, and pages its uses.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::caveats::{limits_of_search, lines_set_aside, unseen_callers, unseen_implementations};
use super::chain::find_chain;
use super::findings::{Finding, Findings};
use super::follow::{Quest, follow};
use super::lines::LineReader;
use super::project::Project;
use super::reply::{
    CountedDefinition, ElsewhereRow, ExcludedCounts, Reference, ReferencesReply, UseList,
    UseSection, UseTally,
};
use super::resolve::Resolver;
use super::search::{InFile, Lookout, Lookouts, Outlining, Search};
use super::target::{Namesakes, Target, is_named_after_another, whole_name};
use super::verdict::{Certainty, Destination, Relation};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::{PathSet, RelPath};
use crate::base::wording::{clip, count, most_common};
use crate::outline::Definition;
use crate::outline::names::{Reach, UseKind};
use crate::read::definitions::{Located, last_word, the_one, unknown};
use crate::read::notes::skipped;
use crate::reply::{Described, Entries, Page, Pager};
use crate::source::role::Role;
use crate::source::{Glob, Scope, Source, Workspace};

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

/// How a caller names a definition.
pub(crate) struct DefinitionQuery<'a> {
    pub symbol: Option<&'a str>,
    pub path: Option<RelPath>,
    pub line: Option<usize>,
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

/// The word that a query's definitions have, and those definitions. There are none if nothing is seen to define
/// the word, or the line that the query gives has it and does not define it.
fn find_definitions(
    search: &mut Search,
    query: &DefinitionQuery,
) -> Result<(String, Vec<Located>)> {
    let workspace = search.project.workspace;
    let pointed = match (&query.path, query.line) {
        (Some(path), Some(line)) => definition_at(workspace, path, line, query.symbol)?,
        (None, Some(_)) => {
            return Err(Error::invalid(
                message!("`line` needs a `path`."),
                "Give the file of the definition.",
            ));
        }
        _ => None,
    };
    let field = match (&pointed, query.line) {
        (Some(around), Some(line)) if around.definition.line != line => {
            field_at(search.project, around, line)
        }
        _ => None,
    };
    let symbol = query
        .symbol
        .or(field.as_deref())
        .or(pointed.as_ref().map(|each| each.definition.name.as_str()));
    let Some(symbol) = symbol else {
        return Err(match (&query.path, query.line) {
            (Some(path), Some(line)) => no_definition_at(path, line),
            _ => Error::invalid(
                message!("<find_references> needs `symbol`."),
                message!("Give a name, or the `path` and `line` of a definition."),
            ),
        });
    };
    let word = last_word(symbol).to_owned();
    let mut lookouts = Lookouts::default();
    lookouts.add(Lookout::Word(word.clone()), None);
    search.widen(lookouts)?;
    let namesakes = Namesakes::new(search, &word);
    if let (Some(path), Some(line)) = (&query.path, query.line) {
        let is_named_there = pointed
            .as_ref()
            .is_some_and(|each| each.definition.line == line);
        let unlisted = if is_named_there {
            None
        } else {
            namesakes.unlisted_at(path, line)
        };
        let found = Vec::from_iter(unlisted.or(pointed));
        let is_on_line = |(file, indices): &InFile| {
            file.path == *path
                && indices
                    .iter()
                    .any(|index| file.names.occurrences[*index].line == line)
        };
        if found.is_empty() && !search.occurrences_of(&word).iter().any(is_on_line) {
            return Err(no_definition_at(path, line));
        }
        return Ok((word, found));
    }
    let meant = namesakes.named(symbol, &query.path.clone().unwrap_or_default());
    // A syntax error may hide the definition in the file that was named.
    let may_hide_it =
        |(file, _): &InFile| Some(&file.path) == query.path.as_ref() && file.names.has_errors;
    if meant.is_empty()
        && namesakes.are_any()
        && !search.occurrences_of(&word).iter().any(may_hide_it)
    {
        return Err(no_definition(workspace, query));
    }
    Ok((word, meant))
}

fn no_definition(workspace: &Workspace, query: &DefinitionQuery) -> Error {
    if let (Some(path), Some(line)) = (&query.path, query.line) {
        return no_definition_at(path, line);
    }
    let within = Vec::from_iter(query.path.as_ref().map(RelPath::to_argument));
    match Scope::new(workspace, None, &within) {
        Ok(scope) => unknown(workspace, &scope, query.symbol.unwrap_or_default()),
        Err(error) => error,
    }
}

/// The definition in a file's outline that is named on this line, or else the innermost around it.
fn definition_at(
    workspace: &Workspace,
    path: &RelPath,
    line: usize,
    symbol: Option<&str>,
) -> Result<Option<Located>> {
    let text = Source::new(workspace, None)?.content(path)?.text(path)?;
    let outline = match workspace.outlines().of_text(path, &text) {
        Ok((_, outline)) => outline,
        Err(reason) => {
            let what = format!("{path}:{line} has no outline: {reason}.");
            return Err(ErrorKind::NotFound
                .error(what, message!("Give the definition's name as `symbol`.")));
        }
    };
    let holds = |each: &&Definition| {
        (each.start_line..=each.end_line).contains(&line)
            && symbol.is_none_or(|symbol| last_word(symbol) == last_word(&each.name))
    };
    let all = outline.definitions();
    let found = all
        .iter()
        .filter(holds)
        .find(|each| each.line == line && !is_named_after_another(each))
        .or_else(|| all.iter().rfind(holds));
    Ok(found.cloned().map(|definition| Located {
        path: path.clone(),
        role: Role::Source,
        outline: Arc::clone(&outline),
        definition,
    }))
}

/// The name of a field that the type `around` declares on this line. Outlines leave fields out.
fn field_at(project: &Project, around: &Located, line: usize) -> Option<String> {
    let file = project.file(&around.path)?;
    let mut bindings = file.names.binding_ids().map(|id| &file.names[id]);
    let field = bindings.find(|binding| {
        binding.line == line
            && binding.reach == Reach::Member
            && file.names[binding.scope].name == around.definition.name
            && binding.name.starts_with(|c: char| !c.is_ascii_digit())
    })?;
    Some(field.name.clone())
}

fn no_definition_at(path: &RelPath, line: usize) -> Error {
    ErrorKind::NotFound.error(
        format!("{path}:{line} is in no such definition."),
        message!("Give the line of the definition, or only its name as `symbol`."),
    )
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
