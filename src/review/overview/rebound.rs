//! Finds what means something else in a moved definition, though its text is the same.

use std::collections::{BTreeSet, HashSet};

use super::bindings::NameFate;
use super::move_candidates::{MAX_NAME_CHARS, MoveCandidate};
use crate::base::wording::clip;
use crate::outline::names::MemberLookup;
use crate::review::words::words_with_offsets;

/// The relative paths in a definition that moved to another folder, and the names by which it asks for its own file.
pub(super) fn relative_places(old: &MoveCandidate, new: &MoveCandidate) -> Vec<String> {
    let (from, to) = (&old.home.version.path, &new.home.version.path);
    let mut marks: Vec<&str> = Vec::new();
    if from != to {
        marks.extend([
            "__file__",
            "__filename",
            "import.meta.url",
            "__FILE__",
            "file!",
            "super::",
            "self::",
        ]);
    }
    if from.folder() != to.folder() {
        marks.extend([
            "__dirname",
            "__DIR__",
            "include_str!",
            "include_bytes!",
            "require_relative",
        ]);
    }
    let old_lines: HashSet<&str> = old.lines().iter().map(|line| line.text.trim()).collect();
    let mut found = Vec::new();
    for line in new.lines() {
        // A line that was edited on the way is shown.
        if !old_lines.contains(line.text.trim()) {
            continue;
        }
        found.extend(
            marks
                .iter()
                .copied()
                .filter(|mark| line.text.contains(mark)),
        );
        if from.folder() != to.folder() {
            let quoted = line.text.split(['"', '\'']).skip(1).step_by(2);
            found.extend(quoted.filter(|text| text.starts_with("./") || text.starts_with("../")));
            if let Some(rest) = line.text.trim_start().strip_prefix("from ")
                && rest.starts_with('.')
            {
                found.extend(rest.split(' ').next());
            }
        }
    }
    found.sort_unstable();
    found.dedup();
    found
        .into_iter()
        .map(|text| clip(text, MAX_NAME_CHARS).into_owned())
        .collect()
}

/// Of the globals that both versions of a moved definition use.
pub(super) fn names_whose_fate_is<'a>(
    fate: NameFate,
    old: &MoveCandidate<'_, 'a>,
    new: &MoveCandidate<'_, 'a>,
) -> Vec<String> {
    if old.file == new.file {
        return Vec::new();
    }
    let (Some(old_bindings), Some(new_bindings)) = (old.home.bindings(), new.home.bindings())
    else {
        return Vec::new();
    };
    let old_globals = old_bindings.globals_in(old.definition.start_line..=old.definition.end_line);
    let new_globals = new_bindings.globals_in(new.definition.start_line..=new.definition.end_line);
    let mut names = Vec::new();
    for name in old_globals.intersection(&new_globals) {
        if old_bindings.fate(new_bindings, name) == fate {
            names.push(clip(name, MAX_NAME_CHARS).into_owned());
        }
    }
    names
}

/// The bare words of a moved definition that both of its places define, each in its own way. The outlines tell what the
/// bindings of globals do not: all in a language without those, such as a macro of C, and the other members of a class.
pub(super) fn defined_in_both_places(old: &MoveCandidate, new: &MoveCandidate) -> Vec<String> {
    let Some(naming) = new
        .home
        .version
        .language()
        .map(|language| language.naming())
    else {
        return Vec::new();
    };
    if old.file == new.file || (naming.resolves && naming.member_lookup != MemberLookup::Inside) {
        return Vec::new();
    }
    let mut bare_words = BTreeSet::new();
    for line in new.lines() {
        for (offset, word) in words_with_offsets(line.text) {
            if !line.text[..offset].ends_with(['.', '>', ':']) {
                bare_words.insert(word);
            }
        }
    }
    let mut names = Vec::new();
    for word in bare_words {
        if let (Some(one), Some(other)) =
            (text_of_bystander(old, word), text_of_bystander(new, word))
            && one != other
        {
            names.push(clip(word, MAX_NAME_CHARS).into_owned());
        }
    }
    names
}

/// The lines of the definition `name`, which is beside `moved` or at the top level.
fn text_of_bystander<'a>(moved: &MoveCandidate<'_, 'a>, name: &str) -> Option<Vec<&'a str>> {
    let all = moved.home.bystanders();
    let found = all
        .get(&(moved.definition.parent, name))
        .or(all.get(&(None, name)))?;
    let lines = moved.home.lines.get(found.line - 1..found.end_line)?;
    Some(lines.iter().map(|line| line.text.trim()).collect())
}
