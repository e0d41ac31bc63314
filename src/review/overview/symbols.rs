//! Which definitions a file's changed lines add, remove or change.

use std::collections::HashSet;

use super::versions::LineRuns;
use crate::base::wording::clip;
use crate::outline::{Definition, Outline};

const MAX_NAME_CHARS: usize = 120;
/// These only group other definitions, so their members are named even when they come or go whole.
const GROUPS: [&str; 2] = ["impl", "namespace"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SymbolChange {
    Added,
    Removed,
    Changed,
}

/// A definition that a change concerns.
#[derive(Clone)]
pub(super) struct ChangedName {
    /// What the qualified name has before `name`, such as `Class.`.
    owner: String,
    name: String,
    pub change: SymbolChange,
}

impl ChangedName {
    fn new(outline: &Outline, definition: &Definition, change: SymbolChange) -> Self {
        let qualified = outline.qualified_name(definition);
        let owner = qualified.strip_suffix(&definition.name).unwrap_or_default();
        Self {
            owner: clip(owner, MAX_NAME_CHARS).into_owned(),
            name: clip(&qualified[owner.len()..], MAX_NAME_CHARS).into_owned(),
            change,
        }
    }

    pub fn qualified(&self) -> String {
        format!("{}{}", self.owner, self.name)
    }

    fn sign(&self) -> &'static str {
        match self.change {
            SymbolChange::Added => "+",
            SymbolChange::Removed => "-",
            SymbolChange::Changed => "",
        }
    }
}

/// The names for text. Three or more in a row with one owner name it once: `Class.{a, +b, c}`.
pub(super) fn listing(symbols: &[ChangedName]) -> Vec<String> {
    let mut listed = Vec::new();
    for run in symbols.chunk_by(|a, b| !a.owner.is_empty() && a.owner == b.owner) {
        if run.len() < 3 {
            for symbol in run {
                listed.push(format!("{}{}", symbol.sign(), symbol.qualified()));
            }
            continue;
        }
        let signed = |symbol: &ChangedName| format!("{}{}", symbol.sign(), symbol.name);
        let names: Vec<String> = run.iter().map(signed).collect();
        listed.push(format!("{}{{{}}}", run[0].owner, names.join(", ")));
    }
    listed
}

/// One version of a file, and its changed lines. A version with no changed lines needs no outline.
pub(super) struct TouchedOutline<'a> {
    pub outline: Option<&'a Outline>,
    pub touched: &'a LineRuns,
}

impl TouchedOutline<'_> {
    pub fn first_in_definition(&self) -> Option<usize> {
        let outline = self.outline?;
        self.touched
            .numbers()
            .find(|line| outline.enclosing(*line).is_some())
    }

    /// The definitions around the changed lines. One that `other` lacks is marked as `only_here`, and stands for all
    /// that it holds, except for new methods.
    fn changes(&self, other: &Self, only_here: SymbolChange) -> Vec<ChangedName> {
        let Some(outline) = self.outline else {
            return Vec::new();
        };
        let other_names = qualified_names(other.outline);
        let is_only_here = |each: &Definition| {
            self.touched.contains(each.line) && !other_names.contains(&outline.qualified_name(each))
        };
        let is_group = |each: &Definition| GROUPS.contains(&each.kind);

        let lines = self.touched.numbers();
        let mut innermost: Vec<_> = lines.filter_map(|line| outline.enclosing(line)).collect();
        innermost.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let mut changes = Vec::new();
        for mut definition in innermost {
            let is_whole = self.touched.contains(definition.line)
                && self.touched.contains(definition.end_line);
            if is_group(definition) && is_whole {
                continue;
            }
            while let Some(parent) = definition.parent {
                let outer = &outline.definitions()[parent];
                let is_new_method = only_here == SymbolChange::Added && definition.kind == "method";
                if is_new_method || is_group(outer) || !is_only_here(outer) {
                    break;
                }
                definition = outer;
            }
            let change = if is_only_here(definition) {
                only_here
            } else {
                SymbolChange::Changed
            };
            changes.push(ChangedName::new(outline, definition, change));
        }
        changes
    }
}

pub(super) fn qualified_names(outline: Option<&Outline>) -> HashSet<String> {
    let Some(outline) = outline else {
        return HashSet::new();
    };
    let definitions = outline.definitions().iter();
    definitions
        .map(|each| outline.qualified_name(each))
        .collect()
}

/// Each name once: those of the new version in order, then the rest.
pub(super) fn changed(before: &TouchedOutline, after: &TouchedOutline) -> Vec<ChangedName> {
    let mut all = after.changes(before, SymbolChange::Added);
    all.extend(before.changes(after, SymbolChange::Removed));
    let mut seen = HashSet::new();
    all.retain(|symbol| seen.insert(symbol.qualified()));
    all
}
