//! The definitions that a change may have moved, each in its version of a file.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::bindings::FileBindings;
use super::stretch::NumberedLine;
use super::symbols::qualified_names;
use super::versions::ComparedFile;
use crate::outline::names::WantedWords;
use crate::outline::{Definition, Encloser, Outline, Surroundings};

/// A shorter definition is as cheap to show as to name.
const MIN_LINES: usize = 3;
/// So many definitions above one are searched for a neighbour that the change left alone.
const MAX_NEIGHBOURS: usize = 64;
pub(super) const MAX_NAME_CHARS: usize = 120;

/// The definitions of one version of a file that the change leaves alone, by their parent and their name.
pub(super) type Bystanders<'a> = HashMap<(Option<usize>, &'a str), &'a Definition>;

/// One version of a file, as the search for moves goes through it.
pub(super) struct SearchedVersion<'a> {
    pub version: &'a ComparedFile,
    pub lines: &'a [NumberedLine<'a>],
    surroundings: OnceCell<Option<Surroundings<'a>>>,
    lines_inside_literals: OnceCell<HashSet<usize>>,
    bindings: OnceCell<Option<FileBindings<'a>>>,
    bystanders: OnceCell<Bystanders<'a>>,
}

impl<'a> SearchedVersion<'a> {
    pub fn new(version: &'a ComparedFile, lines: &'a [NumberedLine<'a>]) -> Self {
        Self {
            version,
            lines,
            surroundings: OnceCell::new(),
            lines_inside_literals: OnceCell::new(),
            bindings: OnceCell::new(),
            bystanders: OnceCell::new(),
        }
    }

    pub fn surroundings(&self) -> Option<&Surroundings<'a>> {
        self.surroundings
            .get_or_init(|| self.version.surroundings())
            .as_ref()
    }

    pub fn bystanders(&self) -> &Bystanders<'a> {
        self.bystanders.get_or_init(|| {
            let all = self
                .version
                .outline
                .iter()
                .flat_map(|outline| outline.definitions());
            let untouched = all.filter(|each| !self.version.touched.contains(each.line));
            untouched
                .map(|each| ((each.parent, each.name.as_str()), each))
                .collect()
        })
    }

    pub fn bindings(&self) -> Option<&FileBindings<'a>> {
        if !self.version.language()?.naming().resolves {
            return None;
        }
        let read = || FileBindings::of(self.version, self.surroundings()?, &WantedWords::All);
        self.bindings.get_or_init(read).as_ref()
    }

    pub fn is_inside_literal(&self, number: usize) -> bool {
        let find = || self.surroundings().map(Surroundings::lines_inside_literals);
        let lines = self
            .lines_inside_literals
            .get_or_init(|| find().unwrap_or_default());
        lines.contains(&number)
    }
}

/// A definition whose name is on a changed line.
pub(super) struct MoveCandidate<'s, 'a> {
    /// The index of its file, and the version of that file.
    pub file: usize,
    pub home: &'s SearchedVersion<'a>,
    outline: &'a Outline,
    pub definition: &'a Definition,
    pub qualified: String,
    /// Whether the other version of its file has it too.
    pub stays: bool,
}

impl<'a> MoveCandidate<'_, 'a> {
    /// The indexes of its lines.
    pub fn span(&self) -> Range<usize> {
        self.definition.start_line - 1..self.definition.end_line
    }

    pub fn lines(&self) -> &'a [NumberedLine<'a>] {
        &self.home.lines[self.span()]
    }

    /// Its name, whether or not underscores make it private.
    pub fn bare_name(&self) -> &'a str {
        self.definition.name.trim_matches('_')
    }

    /// Its lines without their indentation and its name, so that one that was renamed on the way is found too.
    pub fn wording(&self) -> Vec<String> {
        let without_name =
            |line: &NumberedLine| line.text.trim().replace(&self.definition.name, "");
        self.lines().iter().map(without_name).collect()
    }

    /// The nearest definition above it that the change left where it was.
    pub fn neighbour(&self) -> Option<&'a str> {
        let all = self.outline.definitions();
        let above = &all[..all.partition_point(|other| other.start_line <= self.span().start)];
        let mut nearest = above.iter().rev().take(MAX_NEIGHBOURS);
        let kept = nearest.find(|other| !self.home.version.touched.contains(other.line))?;
        Some(&kept.name)
    }

    /// Whether `self`, of the old version, could have moved to where `new` is. With the same neighbour in the same
    /// file, it was only rewritten where it stood.
    pub fn may_have_become(&self, new: &Self) -> bool {
        let stays = self.stays || new.stays;
        if self.file != new.file {
            return !stays;
        }
        (!stays || self.qualified == new.qualified) && self.neighbour() != new.neighbour()
    }

    pub fn enclosers(&self) -> Vec<Encloser> {
        match self.home.surroundings() {
            Some(surroundings) => surroundings.enclosers(self.outline, self.definition),
            None => Vec::new(),
        }
    }

    /// What its qualified name has before its own.
    pub fn owner(&self) -> &str {
        self.qualified
            .strip_suffix(&self.definition.name)
            .unwrap_or_default()
    }
}

/// The definitions of `home` that git takes for removed or added. `other` is the other version of its file.
pub(super) fn candidates<'s, 'a>(
    file: usize,
    home: &'s SearchedVersion<'a>,
    other: &ComparedFile,
) -> Vec<MoveCandidate<'s, 'a>> {
    let Some(outline) = home.version.outline.as_deref() else {
        return Vec::new();
    };
    let touched = &home.version.touched;
    let mut staying = qualified_names(other.outline.as_deref());
    // A version with no changed lines has no outline, but it has all that is untouched in this one.
    for definition in outline.definitions() {
        if other.outline.is_none() && !touched.contains(definition.line) {
            staying.insert(outline.qualified_name(definition));
        }
    }
    // Ruby's `class A::B` may become `B` inside `module A`.
    let dotted = |name: &String| name.replace("::", ".");
    let staying: HashSet<String> = staying.iter().map(dotted).collect();
    let mut found = Vec::new();
    for definition in outline.definitions() {
        let numbers = definition.start_line..definition.end_line + 1;
        let is_within_file = definition.end_line <= home.lines.len();
        if numbers.len() < MIN_LINES || !is_within_file || !touched.contains(definition.line) {
            continue;
        }
        let qualified = outline.qualified_name(definition);
        let stays = staying.contains(&dotted(&qualified));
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
