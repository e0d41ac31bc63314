//! Whether a function that is passed as a value still suits whoever takes it. Nothing shows who that is, so the change
//! itself has to tell: a taker that follows has to spell the new parameters in a type.

use std::cell::LazyCell;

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

/// A changed line that may lie in the type of a function.
struct FunctionTypeLine<'a> {
    text: &'a str,
    /// The first and the last line of its list of parameters. That may be the line itself.
    ends: Vec<&'a str>,
}

/// Sets `breaks_as_value` of each function that a compiler would now refuse where it took it as a value. `files` are all
/// those of the change.
pub(super) fn mark_broken_values(
    redeclared: &mut [(&EditedFile, Redeclared)],
    files: &[EditedFile],
) {
    let type_lines = LazyCell::new(|| Vec::from_iter(files.iter().flat_map(function_type_lines)));
    let is_respelt = |types: &[&str], name: &str| {
        type_lines.iter().any(|line| {
            let is_own_head = line
                .ends
                .iter()
                .any(|end| whole_words(end, name).next().is_some());
            !is_own_head && types.iter().any(|each| line.text.contains(each))
        })
    };
    for index in 0..redeclared.len() {
        let (file, function) = &redeclared[index];
        redeclared[index].1.breaks_as_value =
            breaks_as_value(function, file, redeclared, is_respelt);
    }
}

/// `is_respelt` says whether the change edits the type of a function that has one of some types, other than the head of
/// the function with some name.
fn breaks_as_value(
    function: &Redeclared,
    file: &EditedFile,
    redeclared: &[(&EditedFile, Redeclared)],
    is_respelt: impl Fn(&[&str], &str) -> bool,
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
        || !takes_other_arguments(heads, language)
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
    !is_respelt(&gained_or_lost_types(heads), &function.name)
}

/// TypeScript lets a function ignore arguments. The other languages ask for their exact number.
fn takes_other_arguments(heads: &Change<FunctionHead>, language: Language) -> bool {
    let counts = heads.as_ref().map(|head| head.parameters.len());
    if counts.before == counts.after {
        let mut both = heads.before.parameters.iter().zip(&heads.after.parameters);
        return both.any(|(old, new)| old.r#type != new.r#type);
    }
    let required = heads
        .after
        .parameters
        .iter()
        .filter(|each| is_required(each));
    !language.naming().is_dynamic || required.count() > counts.before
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

fn function_type_lines(file: &EditedFile) -> Vec<FunctionTypeLine<'_>> {
    let changed = file.changed_lines();
    let mut found = Vec::new();
    for (text, changed) in [
        (&file.texts.before, changed.before),
        (&file.texts.after, changed.after),
    ] {
        let lines = Vec::from_iter(text.lines());
        for (number, text) in changed {
            let ends = ends_of_list(&lines, number - 1);
            if ends
                .iter()
                .any(|end| FUNCTION_TYPE_MARKS.iter().any(|mark| end.contains(mark)))
            {
                found.push(FunctionTypeLine { text, ends });
            }
        }
    }
    found
}

/// The first and the last line of a list of parameters that spans lines are indented less than the one at `index`.
fn ends_of_list<'a>(lines: &[&'a str], index: usize) -> Vec<&'a str> {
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
    ends
}
