//! The notes that say what a list of uses may lack, and why some of it is only possible.

use super::findings::Findings;
use super::judge::Judge;
use super::project::Project;
use super::search::Search;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::names::{Files, ScopeKind, WantedWords};
use crate::read::notes::{passed_over, skipped};
use crate::source::Scope;
use crate::source::role::Role;

const MAX_NOTE_CHARS: usize = 120;

/// For a definition that nothing is seen to use: what may call it without naming it.
pub(super) fn unseen_callers(judge: &Judge) -> Option<String> {
    let own = judge
        .symbols
        .iter()
        .find(|own| own.is_member() && own.binding().signature().is_some())?;
    let place = own.place();
    if own.is_constructor() {
        return Some(
            "A constructor also runs where its class is extended, or passed as a value.".to_owned(),
        );
    }
    if (own.file.naming.is_implicit_member)(&own.binding().name) {
        return Some(
            "The language or its library calls a method of this name by itself.".to_owned(),
        );
    }
    let ancestry = judge.resolver.ancestry(&place);
    let base = ancestry.outside.iter().find(|name| !name.is_empty())?;
    Some(format!(
        "It may be called through {}, which is not in the root.",
        clip(base, MAX_NOTE_CHARS)
    ))
}

/// For the one method of an interface that a lambda can implement.
pub(super) fn unseen_implementations(judge: &Judge) -> Option<String> {
    let own = judge
        .symbols
        .iter()
        .find(|own| own.file.naming.lambdas_implement)?;
    let place = own.place();
    let has_one_name = place.file.names.names_in(place.id).count() == 1;
    let is_functional = has_one_name
        || judge
            .resolver
            .project
            .mentions(&own.file.path, "@FunctionalInterface");
    if place.kind() != ScopeKind::Interface
        || !is_functional
        || own.is_constructor()
        || own.binding().signature().is_none()
    {
        return None;
    }
    let interface = clip(place.name(), MAX_NOTE_CHARS);
    Some(format!(
        "Lambdas and method references that implement it are not listed. The uses of {interface} lead to them."
    ))
}

/// What the search could not read, or could not understand, and what that does to the answer.
pub(super) fn limits_of_search(
    search: &Search,
    word: &str,
    findings: &Findings,
) -> Vec<Option<String>> {
    let project = search.project;
    let mut notes = Vec::new();
    if let Some(code) = project.code_files() {
        notes = passed_over(
            project.workspace,
            &project.scope,
            &code.survey,
            None,
            findings.listed.is_empty(),
        );
    }
    let naming_files = |lead: &str, noun: &str, paths: Vec<RelPath>| {
        skipped(noun, &paths).map(|sentence| sentence.replacen("Skipped", lead, 1))
    };
    let (documents, data) = mentions(project, word)
        .into_iter()
        .partition(|path| Role::of(path, [None; 2]) == Role::Docs);
    notes.push(naming_files("The word is also in", "document", documents));
    notes.push(naming_files("The word is also in", "data file", data));
    let unparsed = search
        .unparsed
        .iter()
        .filter(|(_, words)| !words.is_empty());
    let unparsed = unparsed.map(|(path, _)| path.clone()).collect();
    notes.push(naming_files(
        "Searched as text, for want of a parse,",
        "file",
        unparsed,
    ));
    let damaged = findings.damaged.iter().cloned().collect();
    notes.push(naming_files(
        "Uses near a syntax error are only possible, in",
        "file",
        damaged,
    ));
    let broken = project.broken_manifests();
    if let Some((path, problem)) = broken.first_key_value() {
        let more = if broken.len() > 1 {
            format!(" (and {} more)", broken.len() - 1)
        } else {
            String::new()
        };
        let problem = clip(problem, MAX_NOTE_CHARS);
        notes.push(Some(format!(
            "{path}{more} does not parse, so what it would resolve is only possible: {problem:?}."
        )));
    }
    notes
}

/// The documents and data files that have the word.
fn mentions(project: &Project, word: &str) -> Vec<RelPath> {
    let Some(code) = project.code_files() else {
        return Vec::new();
    };
    let root = project.workspace.root();
    let scope: &Scope = &project.scope;
    let wanted = WantedWords::of([word.to_owned()]);
    let readable = |path: &&RelPath| root.check_allowed(path).is_ok() && !root.hides_content(path);
    let others: Vec<_> = code.others().filter(readable).collect();
    let having = parallel::map(&others, |path| {
        let text = scope.content(path).ok()?.text(path).ok()?;
        wanted.find_in(text.as_str()?).next()?;
        Some((*path).clone())
    });
    having.into_iter().flatten().collect()
}
