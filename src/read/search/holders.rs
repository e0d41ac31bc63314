//! The definitions that hold a search's best matches, with their code, so that searching and reading take one call.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::matches::EVERY_LINE;
use super::summary::{self, MatchingFile, is_mention};
use crate::base::error::Result;
use crate::base::matcher::Matcher;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::outline::{Definition, Outline};
use crate::read::code::{Code, InFile};
use crate::reply::Budget;
use crate::source::role::is_in_test_module;
use crate::source::{FileText, Scope, Workspace};

/// The size of the code in a reply, unless the call names a budget.
pub(super) const CODE_TOKENS: usize = 3000;

/// A function up to this length comes whole. Of a longer one, or where that does not fit, the lines around its matches do.
const WHOLE_LINES: usize = 120;
const WINDOW_LINES: usize = 30;

/// Where the pattern names a definition, the others are its users, and a few lines show how each uses it.
const USE_LINES: usize = 12;

/// A type or a table up to this length comes whole for a match inside it. In a longer one, the matching line says enough.
const WHOLE_TYPE_LINES: usize = 25;

/// So many matches of one file are looked at.
const MAX_HITS: usize = 2000;

/// Once so many definitions have not fitted, the reply is as good as full.
const MAX_MISFITS: usize = 4;

struct SearchedFile<'a> {
    path: &'a RelPath,
    text: FileText,
    outline: Arc<Outline>,
    holders: Vec<Holder>,
}

/// A definition with a match on one of its own lines.
#[derive(Default)]
struct Holder {
    /// In its file's outline.
    index: usize,
    lines: Vec<usize>,
    /// The different texts that matched. With a pattern such as `retry|backoff`, a function that has both is the likelier.
    matched: HashSet<Vec<u8>>,
    /// Whether the line that declares it matches.
    is_named: bool,
    /// Whether any match is in code, rather than in a comment or an import.
    is_in_code: bool,
}

/// The code of as many as fit in `budget`, chosen best first: those whose declaration matches, then those with the most
/// different matches. Tests give none if source matches.
pub(super) fn best(
    workspace: &Workspace,
    scope: &Scope,
    regex: &Matcher,
    files: &[MatchingFile],
    budget: Budget,
) -> Result<Vec<Code>> {
    let paths = summary::likeliest_files(workspace, regex, files);
    let searched = parallel::map(&paths, |path| search(workspace, scope, regex, path));
    let searched = searched.into_iter().collect::<Result<Vec<_>>>()?;
    let mut ranked = Vec::new();
    for file in searched.iter().flatten() {
        for holder in &file.holders {
            let definition = &file.outline.definitions()[holder.index];
            if is_worth_showing(holder, definition) {
                ranked.push((file, holder, definition));
            }
        }
    }
    if !ranked
        .iter()
        .all(|(file, _, each)| is_in_test_module(&file.outline, each))
    {
        ranked.retain(|(file, _, each)| !is_in_test_module(&file.outline, each));
    }
    ranked.sort_by_key(|(_, holder, _)| {
        Reverse((holder.is_named, holder.is_in_code, holder.matched.len()))
    });

    let names_a_function = ranked
        .iter()
        .any(|(_, holder, definition)| holder.is_named && definition.is_callable());
    let mut chosen: Vec<Code> = Vec::new();
    let mut misfits = 0;
    for (file, holder, definition) in ranked {
        let overlaps = |code: &Code| {
            (definition.start_line..=definition.end_line).any(|line| code.shows(file.path, line))
        };
        if chosen.iter().any(overlaps) {
            continue;
        }
        let found = InFile {
            path: file.path,
            text: file.text.as_str().unwrap_or_default(),
            outline: &file.outline,
            definition,
        };
        let sizes: &[usize] = if names_a_function && !holder.is_named {
            &[USE_LINES]
        } else if definition.line_count() <= WHOLE_LINES {
            &[WHOLE_LINES, WINDOW_LINES]
        } else {
            &[WINDOW_LINES]
        };
        let codes = sizes
            .iter()
            .map(|most| Code::new(&found, &holder.lines, *most));
        if !add_first_that_fits(&mut chosen, codes, budget) {
            misfits += 1;
        }
        if misfits == MAX_MISFITS {
            break;
        }
    }
    Code::group_by_file(&mut chosen);
    Ok(chosen)
}

fn is_worth_showing(holder: &Holder, definition: &Definition) -> bool {
    // The list of matches has all of a definition that is one line.
    if definition.end_line == definition.line {
        return false;
    }
    definition.is_callable() || holder.is_named || definition.line_count() <= WHOLE_TYPE_LINES
}

fn add_first_that_fits(
    chosen: &mut Vec<Code>,
    codes: impl Iterator<Item = Code>,
    budget: Budget,
) -> bool {
    for code in codes {
        chosen.push(code);
        let mut text = String::new();
        Code::write_all(&mut text, chosen);
        if budget.fits(&text) {
            return true;
        }
        chosen.pop();
    }
    false
}

/// `None` for a file that has no outline.
fn search<'a>(
    workspace: &Workspace,
    scope: &Scope,
    regex: &Matcher,
    path: &'a RelPath,
) -> Result<Option<SearchedFile<'a>>> {
    let text = scope.content(path)?.text(path)?;
    let (Ok((_, outline)), Some(whole)) =
        (workspace.outlines().of_text(path, &text), text.as_str())
    else {
        return Ok(None);
    };
    let mut numbers = Vec::new();
    text.search(regex, &EVERY_LINE, &workspace.control, |hit| {
        if numbers.len() < MAX_HITS {
            numbers.push(hit.line);
        }
    })?;
    let lines: Vec<_> = whole.lines().collect();
    let mut holders = BTreeMap::<usize, Holder>::new();
    for number in numbers {
        let Some(definition) = outline.sole_enclosing(number) else {
            continue;
        };
        let (Some(index), Some(line)) = (
            outline.definitions().element_offset(definition),
            lines.get(number - 1),
        ) else {
            continue;
        };
        let holder = holders.entry(index).or_default();
        holder.index = index;
        holder.lines.push(number);
        holder.is_named |= number == definition.line;
        holder.is_in_code |= !is_mention(line);
        if let Some(range) = regex.find_in_piece(line.as_bytes(), 0) {
            holder
                .matched
                .insert(line.as_bytes()[range].to_ascii_lowercase());
        }
    }
    let holders = holders.into_values().collect();
    Ok(Some(SearchedFile {
        path,
        text,
        outline,
        holders,
    }))
}
