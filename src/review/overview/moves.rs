//! Pairs the definitions that left one place with those that came to another.

use std::collections::HashMap;

use serde::Serialize;

use super::bindings::NameFate;
use super::move_candidates::{MAX_NAME_CHARS, MoveCandidate, SearchedVersion, candidates};
use super::rebound::{defined_in_both_places, names_whose_fate_is, relative_places};
use super::stretch::{NumberedLine, Stretch};
use super::versions::FileVersions;
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::outline::Encloser;
use crate::patch::{Change, Hunk};

/// Of the definitions with one name, only so many are compared with each that came, after those with the same text.
const MAX_COMPARED: usize = 8;

#[derive(Clone, Serialize)]
pub(super) struct MovedDefinition {
    pub symbol: String,
    pub from: RelPath,
    pub to: RelPath,
    pub edited: bool,
    /// Its whole name before, if it now belongs to something else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_symbol: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reindented: bool,
    /// The conditions, blocks and visibilities that it is no longer under, such as `#ifdef DEBUG`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub was_under: Vec<String>,
    /// Those that it is under only now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub now_under: Vec<String>,
    /// The names and relative paths in it that mean something else in its new file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rebound: Vec<String>,
    /// The names in it that its old package may define, and its new one too.
    #[serde(skip)]
    pub package_names: Vec<String>,
    /// For a move within a file: the definition that it now follows. Order can matter, as between two routes.
    #[serde(skip)]
    pub now_below: Option<String>,
    /// Whether replacements account for all of its edits.
    #[serde(skip)]
    pub is_only_replaced: bool,
}

/// For each file, which of its lines belong to a move already.
struct TakenLines(Vec<Vec<bool>>);

impl TakenLines {
    fn none_of(versions: &[SearchedVersion]) -> Self {
        Self(
            versions
                .iter()
                .map(|each| vec![false; each.lines.len()])
                .collect(),
        )
    }

    fn has_any_of(&self, candidate: &MoveCandidate) -> bool {
        self.0[candidate.file][candidate.span()].contains(&true)
    }

    fn take(&mut self, candidate: &MoveCandidate) {
        self.0[candidate.file][candidate.span()].fill(true);
    }
}

/// Each move, with its two versions compared. `lines` has those of each of `files`. An outer definition is paired before
/// those that it holds.
pub(super) fn find<'a>(
    files: &'a [FileVersions],
    lines: &'a [Change<Vec<NumberedLine<'a>>>],
) -> Vec<(MovedDefinition, Stretch<'a>)> {
    let mut old_versions = Vec::new();
    let mut new_versions = Vec::new();
    for (file, lines) in files.iter().zip(lines) {
        old_versions.push(SearchedVersion::new(&file.before, &lines.before));
        new_versions.push(SearchedVersion::new(&file.after, &lines.after));
    }
    let mut gone = Vec::new();
    let mut came = Vec::new();
    for (index, file) in files.iter().enumerate() {
        gone.extend(candidates(index, &old_versions[index], &file.after));
        came.extend(candidates(index, &new_versions[index], &file.before));
    }
    // Each list is in reverse, so that it gives up its first at its end.
    let mut by_name: HashMap<&str, Vec<&MoveCandidate>> = HashMap::new();
    let mut by_wording: HashMap<Vec<String>, Vec<&MoveCandidate>> = HashMap::new();
    for old in gone.iter().rev() {
        by_name.entry(old.bare_name()).or_default().push(old);
        by_wording.entry(old.wording()).or_default().push(old);
    }

    let mut taken_old = TakenLines::none_of(&old_versions);
    let mut taken_new = TakenLines::none_of(&new_versions);
    let mut moves = Vec::new();
    for new in &came {
        if taken_new.has_any_of(new) {
            continue;
        }
        // One that was only renamed where it stood has not come from a look-alike in another file.
        let mut alike = by_wording
            .get(&new.wording())
            .into_iter()
            .flatten()
            .rev()
            .take(MAX_COMPARED);
        if alike.any(|old| old.file == new.file && !old.stays && old.neighbour() == new.neighbour())
        {
            continue;
        }
        let mut olds: Vec<&MoveCandidate> = Vec::new();
        let lists = [
            by_wording.get_mut(&new.wording()),
            by_name.get_mut(new.bare_name()),
        ];
        for list in lists.into_iter().flatten() {
            while list.pop_if(|old| taken_old.has_any_of(old)).is_some() {}
            olds.extend(list.iter().rev().take(MAX_COMPARED));
        }
        olds.retain(|old| !taken_old.has_any_of(old) && old.may_have_become(new));
        let compared = olds.into_iter().map(|old| (old, compare(old, new)));
        let Some((old, stretch)) = compared.min_by_key(|(_, stretch)| changed_lines(stretch))
        else {
            continue;
        };
        if changed_lines(&stretch) * 2 <= old.span().len() + new.span().len() {
            taken_old.take(old);
            taken_new.take(new);
            moves.push((describe(old, new, &stretch), stretch));
        }
    }
    moves
}

fn changed_lines(stretch: &Stretch) -> usize {
    stretch.hunks.iter().map(Hunk::size).sum()
}

fn compare<'a>(old: &MoveCandidate<'_, 'a>, new: &MoveCandidate<'_, 'a>) -> Stretch<'a> {
    let lines = aligned(
        old.lines(),
        new.lines(),
        |number| old.home.is_inside_literal(number),
        |number| new.home.is_inside_literal(number),
    );
    let files = Change {
        before: old.file,
        after: new.file,
    };
    let mut stretch = Stretch::new(lines, files);
    stretch.heading = Some(format!("{}, moved", clip(&new.definition.name, 60)));
    stretch
}

/// Two versions of a definition. If each has one indentation throughout and the two differ, that is not compared.
fn aligned<'a>(
    old: &[NumberedLine<'a>],
    new: &[NumberedLine<'a>],
    is_inside_old_literal: impl Fn(usize) -> bool,
    is_inside_new_literal: impl Fn(usize) -> bool,
) -> Change<Vec<NumberedLine<'a>>> {
    if old.first().map(NumberedLine::indentation) != new.first().map(NumberedLine::indentation)
        && let Some(before) = unindented(old, is_inside_old_literal)
        && let Some(after) = unindented(new, is_inside_new_literal)
    {
        return Change { before, after };
    }
    Change {
        before: old.to_vec(),
        after: new.to_vec(),
    }
}

/// The lines, to be compared without the indentation of the first. `None` if one of them lacks it.
fn unindented<'a>(
    lines: &[NumberedLine<'a>],
    is_inside_literal: impl Fn(usize) -> bool,
) -> Option<Vec<NumberedLine<'a>>> {
    let indentation = lines.first()?.indentation();
    let mut lines = lines.to_vec();
    for line in &mut lines {
        if is_inside_literal(line.number) {
            continue;
        }
        match line.text.strip_prefix(indentation) {
            Some(rest) => line.compared = rest,
            None if line.is_blank() => {}
            None => return None,
        }
    }
    Some(lines)
}

fn describe<'a>(
    old: &MoveCandidate<'_, 'a>,
    new: &MoveCandidate<'_, 'a>,
    stretch: &Stretch,
) -> MovedDefinition {
    let mut old_enclosers = old.enclosers();
    let mut new_enclosers = new.enclosers();
    // The two qualified names already tell of a move to another class.
    if old.owner() != new.owner() {
        old_enclosers.retain(|each| !each.is_definition);
        new_enclosers.retain(|each| !each.is_definition);
    }
    let only_in = |these: &[Encloser], those: &[Encloser]| {
        let own = these.iter().filter(|each| !those.contains(each));
        own.map(|each| clip(&each.text, MAX_NAME_CHARS).into_owned())
            .collect()
    };
    let is_renamed = old.qualified != new.qualified;
    let mut lines = stretch.lines.before.iter().chain(&stretch.lines.after);
    MovedDefinition {
        symbol: clip(&new.qualified, MAX_NAME_CHARS).into_owned(),
        from: old.home.version.path.clone(),
        to: new.home.version.path.clone(),
        edited: !stretch.hunks.is_empty(),
        old_symbol: is_renamed.then(|| clip(&old.qualified, MAX_NAME_CHARS).into_owned()),
        reindented: lines.any(|line| line.compared != line.text),
        was_under: only_in(&old_enclosers, &new_enclosers),
        now_under: only_in(&new_enclosers, &old_enclosers),
        rebound: [
            names_whose_fate_is(NameFate::Rebound, old, new),
            defined_in_both_places(old, new),
            relative_places(old, new),
        ]
        .concat(),
        package_names: names_whose_fate_is(NameFate::ReboundIfInBothPackages, old, new),
        now_below: new
            .neighbour()
            .map(|name| clip(name, MAX_NAME_CHARS).into_owned()),
        is_only_replaced: false,
    }
}

/// The lines in which two versions of a moved definition differ, apart from its indentation.
pub(crate) fn edits_of(old: &[&str], new: &[&str]) -> String {
    let old_text = old.join("\n") + "\n";
    let new_text = new.join("\n") + "\n";
    let old_lines = NumberedLine::all_of(&old_text);
    let new_lines = NumberedLine::all_of(&new_text);
    let lines = aligned(&old_lines, &new_lines, |_| false, |_| false);
    let stretch = Stretch::new(lines, Change::default());
    let mut edits = String::new();
    for hunk in &stretch.hunks {
        for line in stretch.removed(hunk) {
            put!(edits, "-{}", line.text.trim_end_matches('\n'));
        }
        for line in stretch.added(hunk) {
            put!(edits, "+{}", line.text.trim_end_matches('\n'));
        }
    }
    edits
}
