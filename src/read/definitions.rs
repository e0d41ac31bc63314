//! Finds the definitions of a name anywhere in the root. Only the files that have the word are parsed.

use std::cmp::Reverse;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::Serialize;

use super::notes::passed_over;
use super::symbol::{MAX_NAME_CHARS, near_names};
use super::words::words;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::{Definition, Language, Outline};
use crate::read::listing::catalog::span;
use crate::source::role::Role;
use crate::source::{Content, Scope, Survey, Workspace, did_you_mean};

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
    pub signature: String,
}

impl DefinitionRow {
    /// Its lines, as `12-40`.
    pub fn span(&self) -> String {
        span(self.start_line, self.end_line)
    }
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
    let call = symbol
        .trim()
        .strip_suffix(')')
        .and_then(|call| call.rsplit_once('('));
    let bare = call.map_or(symbol, |(name, _parameters)| name);
    // A private member of JavaScript keeps its `#`.
    let member = bare.rsplit('.').next().unwrap_or(bare);
    if member.starts_with('#') && !member.contains(' ') {
        return member;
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
    let named = |name: &str, module: &str| {
        let mut found = Vec::new();
        for ((path, outline), role) in outlined.iter().zip(&roles) {
            if !module.is_empty() && !is_in_module(path, module) {
                continue;
            }
            for definition in outline.find(name) {
                found.push(Located {
                    path: path.clone(),
                    role: *role,
                    outline: Arc::clone(outline),
                    definition: definition.clone(),
                });
            }
        }
        found
    };
    let mut found = named(symbol, "");
    for (at, _) in symbol.match_indices(['.', ':']) {
        if found.is_empty() {
            let (module, name) = symbol.split_at(at);
            found = named(name.trim_start_matches(['.', ':']), last_word(module));
        }
    }
    if !found.iter().all(|each| each.definition.borrows_its_name()) {
        found.retain(|each| !each.definition.borrows_its_name());
    }
    found.sort_by_key(|each| each.role);
    found
}

/// Whether a folder of `path`, or its file without the extension, is called `module`.
fn is_in_module(path: &RelPath, module: &str) -> bool {
    let mut parts = path.as_bytes().split(|byte| b"/.".contains(byte));
    parts.any(|part| part == module.as_bytes())
}

/// The file to read for `found`: the only one, or the only one that is source.
pub(crate) fn the_one(found: &[Located]) -> Option<&Located> {
    let first = found.first()?;
    let is_beside_source = |each: &Located| first.role == Role::Source && each.role != Role::Source;
    let name = |each: &Located| each.outline.qualified_name(each.definition());
    // Overloads of one name in one file are read together.
    let is_overload = |each: &Located| each.path == first.path && name(each) == name(first);
    let is_only_one = found
        .iter()
        .all(|each| is_beside_source(each) || is_overload(each));
    is_only_one.then_some(first)
}

/// The outlines of the files in `scope` whose text is `wanted`.
fn outlines(
    workspace: &Workspace,
    scope: &Scope,
    wanted: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<(RelPath, Arc<Outline>)>> {
    let outline = |path: &RelPath, content| {
        let Content::Text(text) = content else {
            return Ok(None);
        };
        if !text.as_str().is_some_and(&wanted) {
            return Ok(None);
        }
        let outlined = workspace.outlines().of_text(path, &text);
        Ok(outlined.ok().map(|(_, outline)| outline))
    };
    Ok(scope.survey(may_have_grammar, outline)?.found)
}

/// A name without an extension may be a script, which only its shebang tells.
pub(crate) fn may_have_grammar(path: &RelPath) -> bool {
    path.to_os().extension().is_none() || Language::detect(path.as_bytes(), b"").is_some()
}

/// The error for a name that nothing defines, with the nearest that something does.
pub(crate) fn unknown(workspace: &Workspace, scope: &Scope, symbol: &str) -> Error {
    let mut notes = Message::default();
    let mut outlines = Vec::new();
    if let Ok(mut survey) = files_with_parts_of(scope, last_word(symbol)) {
        for note in passed_over(workspace, scope, &survey, None, true) {
            notes.push_sentence(note);
        }
        survey
            .found
            .sort_by_cached_key(|(path, parts)| (Reverse(*parts), Role::of(path, [None; 2])));
        for (path, _) in survey.found.iter().take(MAX_NEAR_FILES) {
            if let Ok(text) = scope.content(path).and_then(|content| content.text(path))
                && let Ok((_, outline)) = workspace.outlines().of_text(path, &text)
            {
                outlines.push(outline);
            }
        }
    }
    let shown = clip(symbol, MAX_NAME_CHARS);
    let hint = match did_you_mean(&near_names(outlines.iter().map(Arc::as_ref), &shown)) {
        Some(question) => question.into(),
        None => message!("<find_code> takes plain words, and <grep_files> exact text."),
    };
    let error = ErrorKind::NotFound.error(
        format!("No file that was searched defines {shown:?}."),
        hint,
    );
    if notes.is_empty() {
        return error;
    }
    error.with_notes([notes])
}

/// The files that have some of the words or halves of `name`, each with how many. A typo spoils only one of them.
fn files_with_parts_of(scope: &Scope, name: &str) -> Result<Survey<usize>> {
    let lower = name.to_lowercase();
    let (first_half, second_half) = lower.split_at(lower.floor_char_boundary(lower.len() / 2));
    let mut parts = words(name);
    parts.extend([first_half.to_owned(), second_half.to_owned()]);
    parts.retain(|part| part.len() > 1);
    scope.survey(may_have_grammar, |_, content| {
        let Content::Text(text) = content else {
            return Ok(None);
        };
        let text = text.as_str().unwrap_or_default().to_lowercase();
        let count = parts.iter().filter(|part| text.contains(*part)).count();
        Ok((count > 0).then_some(count))
    })
}

impl std::fmt::Display for DefinitionRow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{} {}", self.path, self.line, self.name)
    }
}
