//! Whether a function that is passed as a value still suits whoever takes it. Nothing shows who that is, so the change
//! itself has to tell: a taker that follows has to spell the new parameters in a type.

use super::binding::is_required;
use super::edited::EditedFile;
use super::redeclared::{Redeclared, RedeclaredKind};
use crate::outline::{DeclaredParameter, FunctionHead, Language};
use crate::patch::Change;
use crate::review::words::whole_words;

/// What the type of a function has in Go, Rust and TypeScript.
const FUNCTION_TYPE_MARKS: [&str; 6] = ["func(", "fn(", "Fn(", "FnMut(", "FnOnce(", "=>"];
/// The ends of a list of parameters are looked for so far from one of them.
const MAX_LIST_LINES: usize = 20;

/// Whether a compiler would now refuse `function` where it took it as a value. `file` is its own, and `files` and
/// `redeclared` are all those of the change.
pub(super) fn breaks_as_value(
    function: &Redeclared,
    file: &EditedFile,
    files: &[EditedFile],
    redeclared: &[(&EditedFile, Redeclared)],
) -> bool {
    let (Some(heads), Some(language)) = (&function.heads, file.language()) else {
        return false;
    };
    let mut parameters = heads
        .before
        .parameters
        .iter()
        .chain(&heads.after.parameters);
    let is_checked = !language.has_type_hints() && parameters.all(|each| !each.r#type.is_empty());
    // Rust's frameworks for the web take an `async` handler with any parameters.
    let is_handler =
        !language.naming().is_dynamic && heads.after.modifiers.iter().any(|word| word == "async");
    if function.kind != RedeclaredKind::Function
        || !is_checked
        || is_handler
        || !breaks_by_count(heads, language)
    {
        return false;
    }
    // The one method of a Java interface is the type of a function too.
    let is_changed_alike = |(_, other): &(&EditedFile, Redeclared)| {
        let counts =
            |heads: &Change<FunctionHead>| heads.as_ref().map(|head| head.parameters.len());
        other.is_abstract
            && other.symbol != function.symbol
            && other.heads.as_ref().map(counts) == Some(counts(heads))
    };
    if language.naming().has_overloads {
        return !redeclared.iter().any(is_changed_alike);
    }
    let types = gained_or_lost_types(heads);
    !files
        .iter()
        .any(|file| respells_function_type(file, &types, &function.name))
}

/// TypeScript lets a function ignore arguments. The other languages ask for their exact number.
fn breaks_by_count(heads: &Change<FunctionHead>, language: Language) -> bool {
    let counts = heads.as_ref().map(|head| head.parameters.len());
    if language.naming().is_dynamic {
        heads
            .after
            .parameters
            .iter()
            .filter(|each| is_required(each))
            .count()
            > counts.before
    } else {
        counts.before != counts.after
    }
}

fn gained_or_lost_types(heads: &Change<FunctionHead>) -> Vec<&str> {
    let mut types = Vec::new();
    for (own, other) in [(&heads.before, &heads.after), (&heads.after, &heads.before)] {
        let is_shared = |one: &DeclaredParameter| other.parameters.contains(one);
        types.extend(
            own.parameters
                .iter()
                .filter(|each| !is_shared(each))
                .map(|each| each.r#type.as_str()),
        );
    }
    types
}

/// Whether a changed line has one of `types` in what may be the type of a function, other than the head of `name`.
fn respells_function_type(file: &EditedFile, types: &[&str], name: &str) -> bool {
    let changed = file.changed_lines();
    let versions = [
        (&file.texts.before, changed.before),
        (&file.texts.after, changed.after),
    ];
    versions.into_iter().any(|(text, changed)| {
        let lines = Vec::from_iter(text.lines());
        changed.into_iter().any(|(number, line)| {
            types.iter().any(|each| line.contains(each))
                && is_in_function_type(&lines, number - 1, name)
        })
    })
}

/// A list of parameters that spans lines has its marks on the first and the last, which are indented less.
fn is_in_function_type(lines: &[&str], index: usize, name: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let own = lines[index];
    let mut ends = vec![own];
    if !own.contains('(') {
        let is_outer = |line: &&&str| !line.trim().is_empty() && indent(line) < indent(own);
        ends.extend(
            lines[..index]
                .iter()
                .rev()
                .take(MAX_LIST_LINES)
                .find(is_outer),
        );
        ends.extend(lines[index..].iter().take(MAX_LIST_LINES).find(is_outer));
    }
    let has_mark = |line: &&str| FUNCTION_TYPE_MARKS.iter().any(|mark| line.contains(mark));
    let is_own_head = |line: &&str| whole_words(line, name).next().is_some();
    ends.iter().any(has_mark) && !ends.iter().any(is_own_head)
}
