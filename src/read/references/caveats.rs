//! The notes that say what a list of uses may lack, and why some of it is only possible.

use super::findings::Findings;
use super::judge::Judge;
use super::lambdas::FunctionalInterface;
use super::project::Project;
use super::search::Search;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::names::{WantedWords, WordList};
use crate::read::definitions::Located;
use crate::read::notes::{passed_over, skipped};
use crate::source::Scope;
use crate::source::role::Role;

const MAX_NOTE_CHARS: usize = 120;
/// So many of the lines that were set aside are named.
const NAMED_LINES: usize = 8;
/// Decorators, annotations and attributes that hand a definition to nothing.
const PLAIN_MARKS: WordList = WordList(
    "staticmethod classmethod property cached_property abstractmethod overload override final cache lru_cache dataclass \
    contextmanager Override Deprecated SuppressWarnings Nullable Obsolete interface derive cfg inline allow expect must_use doc deprecated",
);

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

/// For a definition that nothing is seen to use: the lines on which that rests. A reader may delete it on the strength of
/// them, and they were judged by syntax alone.
pub(super) fn lines_set_aside(findings: &Findings, home: Option<&RelPath>) -> Option<String> {
    let mut lines: Vec<_> = findings.set_aside.iter().collect();
    lines.sort_by_key(|(path, _)| Some(path) != home);
    let named = &lines[..lines.len().min(NAMED_LINES)];
    let mut places = Vec::new();
    for in_file in named.chunk_by(|one, other| one.0 == other.0) {
        let numbers: Vec<_> = in_file.iter().map(|(_, line)| line.to_string()).collect();
        places.push(format!("{}:{}", in_file[0].0, numbers.join(",")));
    }
    if places.is_empty() {
        return None;
    }
    let mut places = places.join(", ");
    if lines.len() > named.len() {
        places += &format!(" and {} more", lines.len() - named.len());
    }
    Some(format!(
        "Before you delete it, look at the lines that were left out by syntax alone: {places}."
    ))
}

/// For a definition that nothing is seen to use: a decorator or an attribute by which a framework may find it.
pub(super) fn marked_for_framework(project: &Project, own: &Located) -> Option<String> {
    let text = project.text(&own.path)?;
    let head = text
        .lines()
        .take(own.definition.line)
        .skip(own.definition.start_line.saturating_sub(1));
    for line in head.map(str::trim_start) {
        let Some(rest) = ["@", "#[", "["]
            .iter()
            .find_map(|start| line.strip_prefix(start))
        else {
            continue;
        };
        let name = rest
            .split(|c: char| !c.is_alphanumeric() && !"_.:".contains(c))
            .next()
            .unwrap_or(rest);
        if !name.is_empty() && !PLAIN_MARKS.has(name.rsplit(['.', ':']).next().unwrap_or(name)) {
            return Some(format!(
                "It is marked {:?}, so a framework may use it.",
                clip(name, MAX_NOTE_CHARS)
            ));
        }
    }
    None
}

/// For the one method of an interface that a lambda can implement.
pub(super) fn unseen_implementations(judge: &Judge) -> Option<String> {
    let interface = judge.symbols.iter().find_map(FunctionalInterface::of)?;
    Some(format!(
        "A lambda is listed only where its variable, parameter or result is declared as {}.",
        clip(interface.place.name(), MAX_NOTE_CHARS)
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
