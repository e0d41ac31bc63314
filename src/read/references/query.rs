//! The definitions that a name, or a path and a line, stand for.

use super::project::Project;
use super::search::{InFile, Lookout, Lookouts, Search};
use super::target::{Namesakes, is_named_after_another};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::outline::Definition;
use crate::outline::names::Reach;
use crate::outline::names::ScopeKind;
use crate::read::definitions::{Located, last_word, unknown};
use crate::source::role::Role;
use crate::source::{Scope, Source, Workspace};
use std::sync::Arc;

/// How a caller names a definition.
pub(crate) struct DefinitionQuery<'a> {
    pub symbol: Option<&'a str>,
    pub path: Option<RelPath>,
    pub line: Option<usize>,
}

/// The word that a query's definitions have, and those definitions. There are none if nothing is seen to define
/// the word, or the line that the query gives has it and does not define it.
pub(super) fn find_definitions(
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
    let field = match (&query.path, query.line) {
        (Some(path), Some(line))
            if pointed
                .as_ref()
                .is_none_or(|around| around.definition.line != line) =>
        {
            unlisted_name_at(search.project, path, line)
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

pub(super) fn no_definition(workspace: &Workspace, query: &DefinitionQuery) -> Error {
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

/// The name of a field, a key or a top-level variable that this line is the first to bind. Outlines leave those out.
fn unlisted_name_at(project: &Project, path: &RelPath, line: usize) -> Option<String> {
    let names = &project.file(path)?.names;
    for id in names.binding_ids() {
        let binding = &names[id];
        let is_in_code = || {
            let mut around = names.outwards_from(binding.scope);
            around.any(|scope| matches!(names[scope].kind, ScopeKind::Function | ScopeKind::Block))
        };
        let is_outer = match names[binding.scope].kind {
            ScopeKind::Function | ScopeKind::Block => false,
            ScopeKind::Object => !is_in_code(),
            _ => binding.reach == Reach::Member || binding.is_variable(),
        };
        if binding.line == line
            && is_outer
            && !binding.is_alias()
            && binding.name.starts_with(|c: char| !c.is_ascii_digit())
            && names.bound(binding.scope, &binding.name).first() == Some(&id)
        {
            return Some(binding.name.clone());
        }
    }
    None
}

fn no_definition_at(path: &RelPath, line: usize) -> Error {
    ErrorKind::NotFound.error(
        format!("{path}:{line} is in no such definition."),
        message!("Give the line of the definition, or only its name as `symbol`."),
    )
}
