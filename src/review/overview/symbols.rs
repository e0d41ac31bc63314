//! Which definitions a file's changed lines add, remove or change.

use std::collections::HashSet;
use std::ops::Range;

use crate::base::wording::clip;
use crate::outline::{Definition, Outline};

const MAX_NAME_CHARS: usize = 120;
/// These only group other definitions, so their members are named even when they come or go whole.
const GROUPS: [&str; 2] = ["impl", "namespace"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SymbolChange {
    Added,
    Removed,
    Changed,
}

#[derive(Clone)]
pub(crate) struct Symbol {
    /// What the qualified name has before `name`, such as `Class.`.
    owner: String,
    name: String,
    pub change: SymbolChange,
}

impl Symbol {
    fn new(outline: &Outline, definition: &Definition, change: SymbolChange) -> Self {
        let qualified = outline.qualified_name(definition);
        let owner = qualified.strip_suffix(&definition.name).unwrap_or_default();
        let [owner, name] =
            [owner, &qualified[owner.len()..]].map(|part| clip(part, MAX_NAME_CHARS).into_owned());
        Self {
            owner,
            name,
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
pub(crate) fn listing(symbols: &[Symbol]) -> Vec<String> {
    let runs = symbols
        .chunk_by(|a, b| !a.owner.is_empty() && a.owner == b.owner)
        .flat_map(|run| {
            if run.len() < 3 {
                return run
                    .iter()
                    .map(|symbol| format!("{}{}", symbol.sign(), symbol.qualified()))
                    .collect();
            }
            let names: Vec<_> = run
                .iter()
                .map(|symbol| format!("{}{}", symbol.sign(), symbol.name))
                .collect();
            vec![format!("{}{{{}}}", run[0].owner, names.join(", "))]
        });
    runs.collect()
}

/// One version of a file, and its changed lines. A side with no changed lines needs no outline.
pub(crate) struct Side<'a> {
    pub outline: Option<&'a Outline>,
    pub touched: &'a [Range<usize>],
}

impl Side<'_> {
    pub fn touches(&self, line: usize) -> bool {
        self.touched
            .get(self.touched.partition_point(|run| run.end <= line))
            .is_some_and(|run| run.contains(&line))
    }

    pub fn first_in_definition(&self) -> Option<usize> {
        let outline = self.outline?;
        self.touched
            .iter()
            .cloned()
            .flatten()
            .find(|line| outline.enclosing(*line).is_some())
    }

    fn names(&self) -> HashSet<String> {
        let names = self.outline.map(|outline| {
            outline
                .definitions()
                .iter()
                .map(|each| outline.qualified_name(each))
        });
        names.into_iter().flatten().collect()
    }

    /// The definitions around the changed lines. One that only this side has stands for all that it holds, except
    /// for new methods.
    fn changes(&self, other: &Self, only_here: SymbolChange) -> Vec<Symbol> {
        let Some(outline) = self.outline else {
            return Vec::new();
        };
        let other_names = other.names();
        let is_only_here = |each: &Definition| {
            self.touches(each.line) && !other_names.contains(&outline.qualified_name(each))
        };
        let is_group = |each: &Definition| GROUPS.contains(&each.kind);
        let stand_in = |each: &Definition| {
            let outer = outline.definitions().get(each.parent?)?;
            let is_new_method = only_here == SymbolChange::Added && each.kind == "method";
            (!is_new_method && !is_group(outer) && is_only_here(outer)).then_some(outer)
        };
        let lines = self.touched.iter().cloned().flatten();
        let mut innermost: Vec<_> = lines.filter_map(|line| outline.enclosing(line)).collect();
        innermost.dedup_by(|a, b| std::ptr::eq(*a, *b));
        innermost.retain(|each| {
            !(is_group(each) && self.touches(each.line) && self.touches(each.end_line))
        });
        let changes = innermost.into_iter().map(|mut definition| {
            while let Some(outer) = stand_in(definition) {
                definition = outer;
            }
            Symbol::new(
                outline,
                definition,
                if is_only_here(definition) {
                    only_here
                } else {
                    SymbolChange::Changed
                },
            )
        });
        changes.collect()
    }
}

/// Each name once: those of the new side in order, then the rest.
pub(crate) fn changed(old: &Side, new: &Side) -> Vec<Symbol> {
    let mut seen = HashSet::new();
    let all = new
        .changes(old, SymbolChange::Added)
        .into_iter()
        .chain(old.changes(new, SymbolChange::Removed));
    all.filter(|symbol| seen.insert(symbol.qualified()))
        .collect()
}
