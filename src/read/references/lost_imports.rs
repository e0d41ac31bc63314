//! What still relies on an import, a re-export or a file that a change has removed. No definition has to be gone for that.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use super::findings::Finding;
use super::lines::LineReader;
use super::project::{ParsedFile, Project};
use super::resolve::{Resolver, Value};
use super::search::{Lookouts, Outlining, Search};
use super::subject::{Subject, SubjectKind, Usage};
use super::verdict::Certainty;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::{Expr, Meaning, Occurrence, Origin, UseKind};

/// Of the files that seem to import a file, so many are looked into, the nearer ones first.
const MAX_IMPORTERS: usize = 200;

/// The occurrences of an imported name that now lead nowhere: in the file that imported it, and in those that took it
/// from there.
pub(super) fn of_name(
    search: &Search,
    resolver: &Resolver,
    earlier: &mut Search,
    subject: &Subject,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let mut unproven = Vec::new();
    let home = search.project.file(&subject.path);
    // A glob may bring the name in as well.
    let has_globs = home.as_ref().is_some_and(|home| {
        home.names
            .scope_ids()
            .any(|id| !home.names[id].globs.is_empty())
    });
    for (file, indices) in search.occurrences_of(&subject.symbol) {
        for index in indices {
            let occurrence = &file.names.occurrences[*index];
            let all_leads = resolver.occurrence(file, *index);
            for (expr, leads) in occurrence.refers_to.iter().zip(all_leads) {
                if !leads.values.iter().all(Value::is_unknown) {
                    continue;
                }
                let mut finding = Finding::at(file, occurrence);
                if file.path == subject.path {
                    if !is_unbound(file, occurrence, expr) {
                        continue;
                    }
                    let may_be_bound = (has_globs && file.naming.globs_bind)
                        || file.naming.possible_globals.has(&occurrence.name);
                    finding.certainty = Certainty::proven_if(!may_be_bound);
                    findings.push(finding);
                } else if is_member_of(resolver, file, expr, &subject.path) {
                    finding.certainty = Certainty::proven_if(!has_globs);
                    findings.push(finding);
                } else {
                    unproven.push(finding);
                }
            }
        }
    }
    if !unproven.is_empty() {
        let known = known_earlier(earlier, subject)?;
        let lines = LineReader::new(search.project);
        for mut finding in unproven {
            if known.contains(&(
                finding.path.clone(),
                lines.shown(&finding.path, finding.line),
            )) {
                finding.certainty = Certainty::Resolved;
                findings.push(finding);
            }
        }
    }
    findings.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
    findings.dedup_by(|later, kept| later.path == kept.path && later.line == kept.line);
    Ok(findings)
}

/// The occurrences, in other files, that take an imported name from the file that imports it.
pub(super) fn takers(search: &Search, subject: &Subject) -> Vec<Usage> {
    let resolver = Resolver::new(search.project);
    let lines = LineReader::new(search.project);
    let mut usages: Vec<Usage> = Vec::new();
    for (file, indices) in search.occurrences_of(&subject.symbol) {
        for occurrence in indices.iter().map(|index| &file.names.occurrences[*index]) {
            let mut scopes = file.names.outwards_from(occurrence.scope);
            let has_glob = scopes.any(|id| {
                let mut globs = file.names[id].globs.iter();
                globs.any(|glob| is_module_at(&resolver, file, glob, &subject.path))
            });
            let takes_it = |expr: &Expr| {
                let is_by_name = expr
                    .last_word()
                    .is_some_and(|word| word.text == subject.symbol);
                (is_by_name && is_member_of(&resolver, file, expr, &subject.path))
                    || (has_glob && is_unbound(file, occurrence, expr))
            };
            if occurrence.refers_to.iter().any(takes_it) {
                let finding = Finding {
                    certainty: Certainty::Resolved,
                    ..Finding::at(file, occurrence)
                };
                usages.push(Usage::of(&lines, &finding));
            }
        }
    }
    usages.dedup_by(|later, kept| later.path == kept.path && later.line == kept.line);
    usages
}

/// Whether it is a bare name that no scope around it binds.
fn is_unbound(file: &ParsedFile, occurrence: &Occurrence, expr: &Expr) -> bool {
    let mut around = file.names.outwards_from(occurrence.scope);
    matches!(expr, Expr::Name(_))
        && around.all(|scope| file.names.bound(scope, &occurrence.name).is_empty())
}

/// Whether it is like `module.name`, or `name` in `from module import name`, where the module is the file at `path`.
fn is_member_of(resolver: &Resolver, file: &Rc<ParsedFile>, expr: &Expr, path: &RelPath) -> bool {
    matches!(expr, Expr::Member(holder, _) if is_module_at(resolver, file, holder, path))
}

fn is_module_at(resolver: &Resolver, file: &Rc<ParsedFile>, holder: &Expr, path: &RelPath) -> bool {
    let holders = resolver.contents(&resolver.resolve(file, holder));
    let is_that_file = |value: &Value| matches!(value, Value::Holder(place) if place.file.path == *path && !place.kind().has_members());
    holders.values.iter().any(is_that_file)
}

/// The lines on which every occurrence of the name led to something known, each by its file and its text, since its
/// number may have changed.
fn known_earlier(earlier: &mut Search, subject: &Subject) -> Result<HashSet<(RelPath, String)>> {
    let mut lookouts = Lookouts::default();
    lookouts.add(subject.lookout(), Some(subject.limit()));
    earlier.widen(lookouts)?;
    let resolver = Resolver::new(earlier.project);
    let lines = LineReader::new(earlier.project);
    let mut known = HashSet::new();
    let mut unknown = HashSet::new();
    for (file, indices) in earlier.occurrences_of(&subject.symbol) {
        for index in indices {
            let line = (
                file.path.clone(),
                lines.shown(&file.path, file.names.occurrences[*index].line),
            );
            let all_leads = resolver.occurrence(file, *index);
            if all_leads.iter().any(|leads| leads.has_unknown()) {
                unknown.insert(line);
            } else if !all_leads.is_empty() {
                known.insert(line);
            }
        }
    }
    Ok(&known - &unknown)
}

/// The imports that led to the file at `path` and now lead nowhere. If it was moved, also its own that no longer hold.
pub(super) fn of_file(
    modules: &Search,
    earlier: &Project,
    path: &RelPath,
    moved_to: Option<&RelPath>,
) -> Result<Vec<Finding>> {
    let now = modules.project;
    let Some(old) = earlier.file(path) else {
        return Ok(Vec::new());
    };
    let leads_nowhere = |file: &ParsedFile, specifier: &str| {
        now.find_module(file, specifier)
            .iter()
            .all(|origin| *origin == Origin::Unknown)
    };
    let mut findings = Vec::new();
    if let Some(moved) = moved_to.and_then(|new_path| now.file(new_path)) {
        let old_specifiers = specifiers(earlier, &old);
        for (line, specifier) in specifiers(now, &moved) {
            if !old_specifiers.iter().any(|(_, old)| *old == specifier) {
                continue;
            }
            let origins = earlier.find_module(&old, &specifier);
            if origins
                .iter()
                .any(|origin| matches!(origin, Origin::File(_)))
                && leads_nowhere(&moved, &specifier)
            {
                findings.push(import_at(&moved.path, line));
            }
        }
    }
    if let Some(word) = (old.naming.module_word)(path) {
        findings.extend(of_module_word(modules, earlier, path, &word));
    }
    let marks = (old.naming.import_marks)(&earlier.importer(&old));
    if marks.is_empty() {
        return Ok(findings);
    }
    let marked_specifiers = |_: &RelPath, text: &str| {
        let has_mark = |text: &str| marks.iter().any(|mark| text.contains(mark));
        if !has_mark(text) {
            return None;
        }
        let mut quoted = quoted_specifiers(text);
        quoted.retain(|(_, specifier)| has_mark(&format!("'{specifier}'")));
        (!quoted.is_empty()).then_some(quoted)
    };
    let mut importers = now.pass(|_| true, marked_specifiers)?;
    importers.sort_by_key(|(importer, _)| !importer.is_within(&path.folder().folder()));
    for (importer, quoted) in importers.into_iter().take(MAX_IMPORTERS) {
        for (line, specifier) in quoted {
            if let Some(file) = now.file(&importer)
                && leads_nowhere(&file, &specifier)
                && earlier
                    .find_module(&file, &specifier)
                    .contains(&Origin::File(path.clone()))
            {
                findings.push(import_at(&importer, line));
            }
        }
    }
    Ok(findings)
}

/// One search for the words by which imports name the files among `subjects`.
pub(super) fn search_for_modules<'a>(
    now: &'a Project<'a>,
    earlier: &Project,
    subjects: &[&Subject],
) -> Result<Search<'a>> {
    let mut lookouts = Lookouts::default();
    for subject in subjects {
        if matches!(subject.kind, SubjectKind::File { .. })
            && let Some(old) = earlier.file(&subject.path)
            && let Some(word) = (old.naming.module_word)(&subject.path)
        {
            let mut module = Subject::new(subject.path.clone(), word);
            module.max_files = MAX_IMPORTERS;
            lookouts.add(module.lookout(), Some(module.limit()));
        }
    }
    let mut search = Search::new(now, Outlining::Unresolved);
    search.widen(lookouts)?;
    Ok(search)
}

/// The imports that name the file at `path` by a word, as `import app.views` and `from . import views` do.
fn of_module_word(modules: &Search, earlier: &Project, path: &RelPath, word: &str) -> Vec<Finding> {
    let resolver = Resolver::new(modules.project);
    let mut findings = Vec::new();
    for (file, indices) in modules.occurrences_of(word) {
        for index in indices {
            let occurrence = &file.names.occurrences[*index];
            let specifier = match occurrence.refers_to.first() {
                Some(Expr::Module(specifier)) => specifier.clone(),
                Some(Expr::Member(holder, name)) => match &**holder {
                    Expr::Module(package) if package.ends_with('.') => {
                        format!("{package}{}", name.text)
                    }
                    Expr::Module(package) => format!("{package}.{}", name.text),
                    _ => continue,
                },
                _ => continue,
            };
            if occurrence.kind == UseKind::Import
                && earlier
                    .find_module(file, &specifier)
                    .contains(&Origin::File(path.clone()))
                && resolver
                    .occurrence(file, *index)
                    .iter()
                    .all(|leads| leads.values.iter().all(Value::is_unknown))
            {
                findings.push(import_at(&file.path, occurrence.line));
            }
        }
    }
    findings
}

fn import_at(path: &RelPath, line: usize) -> Finding {
    Finding {
        kind: UseKind::Import,
        certainty: Certainty::Resolved,
        ..Finding::possible(path, line)
    }
}

/// The modules that a file imports, each with its line.
fn specifiers(project: &Project, file: &ParsedFile) -> BTreeSet<(usize, String)> {
    let mut found = quoted_specifiers(&project.text(&file.path).unwrap_or_default());
    if !found.is_empty() {
        return found;
    }
    for binding in file.names.binding_ids().map(|id| &file.names[id]) {
        if let Meaning::Alias(imported) = &binding.meaning
            && let Expr::Module(specifier) = imported.start()
        {
            found.insert((binding.line, specifier.clone()));
        }
    }
    found
}

/// What stands in quotes after `from`, `import` or `require`. Such an import need not bind any name.
fn quoted_specifiers(text: &str) -> BTreeSet<(usize, String)> {
    let mut found = BTreeSet::new();
    for (number, line) in (1..).zip(text.lines()) {
        let mut pieces = line.split(['"', '\'']);
        let (Some(before), Some(specifier)) = (pieces.next(), pieces.next()) else {
            continue;
        };
        let is_comment = before.trim_start().starts_with(['/', '*', '#']);
        let before = before.trim_end_matches([' ', '(']);
        if !is_comment
            && ["from", "import", "require"]
                .iter()
                .any(|word| before.ends_with(word))
        {
            found.insert((number, specifier.to_owned()));
        }
    }
    found
}
