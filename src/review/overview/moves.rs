//! Pairs the definitions that left one place with those that came to another.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::Serialize;

use super::bindings::{FileBindings, NameFate};
use super::stretch::{NumberedLine, Stretch};
use super::symbols::qualified_names;
use super::versions::{ComparedFile, FileVersions};
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::outline::names::WantedWords;
use crate::outline::{Definition, Encloser, Outline, Surroundings};
use crate::patch::{Change, Hunk};

/// A shorter definition is as cheap to show as to name.
const MIN_LINES: usize = 3;
/// Of the definitions with one name, only so many are compared with each that came, after those with the same text.
const MAX_COMPARED: usize = 8;
/// So many definitions above one are searched for a neighbour that the change left alone.
const MAX_NEIGHBOURS: usize = 64;
const MAX_NAME_CHARS: usize = 120;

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

/// One version of a file, as the search for moves goes through it.
struct SearchedVersion<'a> {
    version: &'a ComparedFile,
    lines: &'a [NumberedLine<'a>],
    surroundings: OnceCell<Option<Surroundings<'a>>>,
    lines_inside_literals: OnceCell<HashSet<usize>>,
    bindings: OnceCell<Option<FileBindings<'a>>>,
}

impl<'a> SearchedVersion<'a> {
    fn new(version: &'a ComparedFile, lines: &'a [NumberedLine<'a>]) -> Self {
        Self {
            version,
            lines,
            surroundings: OnceCell::new(),
            lines_inside_literals: OnceCell::new(),
            bindings: OnceCell::new(),
        }
    }

    fn surroundings(&self) -> Option<&Surroundings<'a>> {
        self.surroundings
            .get_or_init(|| self.version.surroundings())
            .as_ref()
    }

    fn bindings(&self) -> Option<&FileBindings<'a>> {
        if !self.version.language()?.naming().resolves {
            return None;
        }
        let read = || FileBindings::of(self.version, self.surroundings()?, &WantedWords::All);
        self.bindings.get_or_init(read).as_ref()
    }

    fn is_inside_literal(&self, number: usize) -> bool {
        let find = || self.surroundings().map(Surroundings::lines_inside_literals);
        let lines = self
            .lines_inside_literals
            .get_or_init(|| find().unwrap_or_default());
        lines.contains(&number)
    }
}

/// A definition whose name is on a changed line.
struct MoveCandidate<'s, 'a> {
    /// The index of its file, and the version of that file.
    file: usize,
    home: &'s SearchedVersion<'a>,
    outline: &'a Outline,
    definition: &'a Definition,
    qualified: String,
    /// Whether the other version of its file has it too.
    stays: bool,
}

impl<'a> MoveCandidate<'_, 'a> {
    /// The indexes of its lines.
    fn span(&self) -> Range<usize> {
        self.definition.start_line - 1..self.definition.end_line
    }

    fn lines(&self) -> &'a [NumberedLine<'a>] {
        &self.home.lines[self.span()]
    }

    /// Its name, whether or not underscores make it private.
    fn bare_name(&self) -> &'a str {
        self.definition.name.trim_matches('_')
    }

    /// Its lines without their indentation and its name, so that one that was renamed on the way is found too.
    fn wording(&self) -> Vec<String> {
        let without_name =
            |line: &NumberedLine| line.text.trim().replace(&self.definition.name, "");
        self.lines().iter().map(without_name).collect()
    }

    /// The nearest definition above it that the change left where it was.
    fn neighbour(&self) -> Option<&'a str> {
        let all = self.outline.definitions();
        let above = &all[..all.partition_point(|other| other.start_line <= self.span().start)];
        let mut nearest = above.iter().rev().take(MAX_NEIGHBOURS);
        let kept = nearest.find(|other| !self.home.version.touched.contains(other.line))?;
        Some(&kept.name)
    }

    /// Whether `self`, of the old version, could have moved to where `new` is. With the same neighbour in the same
    /// file, it was only rewritten where it stood.
    fn may_have_become(&self, new: &Self) -> bool {
        let stays = self.stays || new.stays;
        if self.file != new.file {
            return !stays;
        }
        (!stays || self.qualified == new.qualified) && self.neighbour() != new.neighbour()
    }

    fn enclosers(&self) -> Vec<Encloser> {
        match self.home.surroundings() {
            Some(surroundings) => surroundings.enclosers(self.outline, self.definition),
            None => Vec::new(),
        }
    }

    /// What its qualified name has before its own.
    fn owner(&self) -> &str {
        self.qualified
            .strip_suffix(&self.definition.name)
            .unwrap_or_default()
    }
}

/// The definitions of `home` that git takes for removed or added. `other` is the other version of its file.
fn candidates<'s, 'a>(
    file: usize,
    home: &'s SearchedVersion<'a>,
    other: &ComparedFile,
) -> Vec<MoveCandidate<'s, 'a>> {
    let Some(outline) = home.version.outline.as_deref() else {
        return Vec::new();
    };
    let touched = &home.version.touched;
    let staying = qualified_names(other.outline.as_deref());
    let mut found = Vec::new();
    for definition in outline.definitions() {
        let numbers = definition.start_line..definition.end_line + 1;
        let is_within_file = definition.end_line <= home.lines.len();
        if numbers.len() < MIN_LINES || !is_within_file || !touched.contains(definition.line) {
            continue;
        }
        let qualified = outline.qualified_name(definition);
        let stays = staying.contains(&qualified);
        // One that stays in its file has moved only if most of its lines are in the diff.
        let changed = numbers.clone().filter(|number| touched.contains(*number));
        if !stays || changed.count() * 3 >= numbers.len() * 2 {
            found.push(MoveCandidate {
                file,
                home,
                outline,
                definition,
                qualified,
                stays,
            });
        }
    }
    found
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

/// The relative paths in a definition that moved to another folder, and the names by which it asks for its own file.
fn relative_places(old: &MoveCandidate, new: &MoveCandidate) -> Vec<String> {
    let (from, to) = (&old.home.version.path, &new.home.version.path);
    let mut marks: Vec<&str> = Vec::new();
    if from != to {
        marks.extend([
            "__file__",
            "__filename",
            "import.meta.url",
            "__FILE__",
            "file!",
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
fn names_whose_fate_is<'a>(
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
