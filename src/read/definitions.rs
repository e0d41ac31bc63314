//! Finds the definitions of a name anywhere in the root. Only the files that have the word are parsed.

use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;

use super::catalog::span;
use super::notes::passed_over;
use super::query::words;
use super::symbol::{MAX_NAME_CHARS, near_names};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::outline::{Definition, Language, Outline};
use crate::reply::Body;
use crate::source::role::Role;
use crate::source::{Content, Scope, Workspace, did_you_mean};

/// So many files are outlined for the names that a mistyped one may have meant.
const MAX_NEAR_FILES: usize = 40;

/// One definition, and the file that has it.
#[derive(Clone)]
pub(crate) struct Located {
    pub path: RelPath,
    pub role: Role,
    pub outline: Arc<Outline>,
    /// A field or a variant is in no outline, but has its parent there.
    pub definition: Definition,
}

/// The same as a reply has it.
#[derive(Clone, Serialize)]
pub(crate) struct DefinitionRow {
    pub path: RelPath,
    pub name: String,
    #[serde(rename = "type")]
    kind: &'static str,
    pub line: usize,
    start_line: usize,
    end_line: usize,
    signature: String,
}

#[derive(Serialize)]
pub(crate) struct Choices {
    pub definitions: Vec<DefinitionRow>,
    pub total: usize,
}

impl Located {
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    pub fn row(&self) -> DefinitionRow {
        let each = self.definition();
        DefinitionRow {
            path: self.path.clone(),
            name: clip(&self.outline.qualified_name(each), MAX_NAME_CHARS).into_owned(),
            kind: each.kind,
            line: each.line,
            start_line: each.start_line,
            end_line: each.end_line,
            signature: clip(&each.signature, MAX_NAME_CHARS).into_owned(),
        }
    }
}

/// The word that any file with a definition of `symbol` has: `run` of `App.run(self)`.
pub(crate) fn last_word(symbol: &str) -> &str {
    let bare = symbol
        .trim()
        .strip_suffix(')')
        .and_then(|call| call.rsplit_once('('))
        .map_or(symbol, |(name, _)| name);
    // A private member of JavaScript.
    if let Some(private) = bare
        .rsplit('.')
        .next()
        .filter(|name| name.starts_with('#') && !name.contains(' '))
    {
        return private;
    }
    let mut words = bare.rsplit(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
    words.find(|word| !word.is_empty()).unwrap_or(symbol)
}

/// Every definition of `symbol`, those in source first; or `not_found` with near names.
pub(crate) fn locate(workspace: &Workspace, scope: &Scope, symbol: &str) -> Result<Vec<Located>> {
    let word = last_word(symbol);
    let outlined = outlines(workspace, scope, |text| text.as_bytes().contains_str(word))?;
    let found = among(workspace, &outlined, symbol);
    if found.is_empty() {
        Err(unknown(workspace, scope, symbol))
    } else {
        Ok(found)
    }
}

/// The definitions of `symbol` in some outlined files, those in source first. `module.name` finds `name` in `module`.
pub(crate) fn among(
    workspace: &Workspace,
    outlined: &[(RelPath, Arc<Outline>)],
    symbol: &str,
) -> Vec<Located> {
    let roles = workspace.roles(&outlined.iter().map(|(path, _)| path).collect::<Vec<_>>());
    let named = |symbol: &str, module: &str| {
        let is_in_module = |path: &RelPath| {
            module.is_empty()
                || path
                    .as_bytes()
                    .split(|byte| b"/.".contains(byte))
                    .any(|part| part == module.as_bytes())
        };
        let files = outlined
            .iter()
            .zip(&roles)
            .filter(|((path, _), _)| is_in_module(path));
        let found = files.flat_map(|((path, outline), role)| {
            outline.find(symbol).into_iter().map(|each| Located {
                path: path.clone(),
                role: *role,
                outline: Arc::clone(outline),
                definition: each.clone(),
            })
        });
        found.collect::<Vec<_>>()
    };
    let mut found = named(symbol, "");
    for (at, _) in symbol.match_indices(['.', ':']) {
        if found.is_empty() {
            found = named(
                symbol[at..].trim_start_matches(['.', ':']),
                last_word(&symbol[..at]),
            );
        }
    }
    let is_namesake = |each: &Located| {
        matches!(
            each.definition().kind,
            "impl" | "extension" | "test" | "export"
        )
    };
    if !found.iter().all(is_namesake) {
        found.retain(|each| !is_namesake(each));
    }
    found.sort_by_key(|each| each.role);
    found
}

/// The file to read for `found`: the only one, or the only one that is source.
pub(crate) fn the_one(found: &[Located]) -> Option<&Located> {
    let first = found.first()?;
    let is_beside_source = |each: &Located| first.role == Role::Source && each.role != Role::Source;
    let name = |each: &Located| each.outline.qualified_name(each.definition());
    // Overloads of one name in one file are read together.
    found
        .iter()
        .all(|each| {
            is_beside_source(each) || (each.path == first.path && name(each) == name(first))
        })
        .then_some(first)
}

fn outlines(
    workspace: &Workspace,
    scope: &Scope,
    wanted: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<(RelPath, Arc<Outline>)>> {
    let outline = |path: &RelPath, content| {
        let Content::Text(text) = content else {
            return Ok(None);
        };
        let outlined = text
            .as_str()
            .is_some_and(&wanted)
            .then(|| workspace.outlines().of_text(path, &text).ok());
        Ok(outlined.flatten().map(|(_, outline)| outline))
    };
    Ok(scope.survey(may_have_grammar, outline)?.found)
}

/// A name without an extension may be a script, which only its shebang tells.
pub(crate) fn may_have_grammar(path: &RelPath) -> bool {
    path.to_os().extension().is_none() || Language::detect(path.as_bytes(), b"").is_some()
}

/// The error for a name that nothing defines, with the nearest that something does.
pub(crate) fn unknown(workspace: &Workspace, scope: &Scope, symbol: &str) -> Error {
    // A typo spoils one end of a word at most.
    let word = last_word(symbol).to_lowercase();
    let (start, end) = word.split_at(word.floor_char_boundary(word.len() / 2));
    let parts: Vec<_> = words(last_word(symbol))
        .into_iter()
        .chain([start, end].map(str::to_owned))
        .filter(|part| part.len() > 1)
        .collect();
    let count_parts = |_: &RelPath, content| {
        let Content::Text(text) = content else {
            return Ok(None);
        };
        let lower = text.as_str().unwrap_or_default().to_lowercase();
        Ok(
            Some(parts.iter().filter(|part| lower.contains(*part)).count())
                .filter(|count| *count > 0),
        )
    };
    let survey = scope.survey(may_have_grammar, count_parts).ok();
    let notes: Vec<_> = survey
        .iter()
        .flat_map(|survey| passed_over(workspace, scope, survey, None, true))
        .flatten()
        .collect();
    let mut files = survey.map(|survey| survey.found).unwrap_or_default();
    files
        .sort_by_cached_key(|(path, count)| (std::cmp::Reverse(*count), Role::of(path, [None; 2])));
    let outlines = files.iter().take(MAX_NEAR_FILES).filter_map(|(path, _)| {
        Some(
            workspace
                .outlines()
                .of_text(path, &scope.content(path).ok()?.text(path).ok()?)
                .ok()?
                .1,
        )
    });
    let outlines: Vec<_> = outlines.collect();
    let shown = clip(symbol, MAX_NAME_CHARS);
    let hint = did_you_mean(&near_names(
        outlines.iter().map(|outline| &**outline),
        &shown,
    ));
    let hint = hint
        .unwrap_or_else(|| "find_code takes plain words, and grep_files exact text.".to_owned());
    ErrorKind::NotFound
        .error(
            format!("No file that was searched defines {shown:?}."),
            hint,
        )
        .with_notes((!notes.is_empty()).then(|| notes.join(" ")))
}

impl std::fmt::Display for DefinitionRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{} {}", self.path, self.line, self.name)
    }
}

impl Body for Choices {
    fn write(&self, out: &mut String) {
        for each in &self.definitions {
            put!(
                out,
                "{each} ({}): {}",
                span(each.start_line, each.end_line),
                each.signature
            );
        }
    }
}
