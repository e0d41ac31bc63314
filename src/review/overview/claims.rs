//! What the overview says in the place of the lines that it folds.

use std::collections::{BTreeMap, HashMap};

use aho_corasick::AhoCorasick;
use serde::Serialize;

use super::formatting::Formatting;
use super::moves::MovedDefinition;
use super::replacements::Replacement;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{put, some_of};
use crate::review::words::is_letter;
use crate::source::{Content, Scope, Workspace};

#[derive(Clone, Default, Serialize)]
pub(super) struct Claims {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<MovedDefinition>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replacements: Vec<Replacement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formatting: Vec<Formatting>,
    /// Whether their lines are folded out of the hunks. The text has the claims only then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub folded: bool,
}

impl Claims {
    pub fn is_empty(&self) -> bool {
        self.moves.is_empty() && self.replacements.is_empty() && self.formatting.is_empty()
    }

    /// Counts what is left of each replaced identifier at `revision`, or else in the work tree.
    pub fn count_left(&mut self, workspace: &Workspace, revision: Option<&str>) -> Result<()> {
        let olds = self
            .replacements
            .iter()
            .flat_map(Replacement::old_identifiers);
        let mut olds: Vec<String> = olds.cloned().collect();
        olds.sort_unstable();
        olds.dedup();
        if olds.is_empty() {
            return Ok(());
        }
        let finder = AhoCorasick::new(&olds).expect("the words of one diff fit an automaton");
        let words_in = |_: &RelPath, content| {
            let Content::Text(content) = content else {
                return Ok(None);
            };
            let text = content.as_str().unwrap_or_default();
            let whole = finder.find_overlapping_iter(text).filter(|found| {
                !text[..found.start()].ends_with(is_letter)
                    && !text[found.end()..].starts_with(is_letter)
            });
            Ok(Some(Vec::from_iter(
                whole.map(|found| found.pattern().as_usize()),
            )))
        };
        let survey = Scope::new(workspace, revision, &[])?.survey(|_| true, words_in)?;
        let mut left: HashMap<&str, usize> = HashMap::new();
        for index in survey.found.into_iter().flat_map(|(_, indexes)| indexes) {
            *left.entry(&olds[index]).or_default() += 1;
        }
        for replacement in &mut self.replacements {
            let olds = replacement.old_identifiers().iter();
            replacement.left = Some(olds.filter_map(|old| left.get(old.as_str())).sum());
        }
        Ok(())
    }

    /// Whether a line of their text has the path.
    pub fn names(&self, path: &RelPath) -> bool {
        self.moves
            .iter()
            .any(|each| each.from == *path || each.to == *path)
            || self.formatting.iter().any(|each| each.path == *path)
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        if !self.folded {
            return out;
        }
        self.write_moves(&mut out);
        for each in &self.replacements {
            let mut line = format!("Replaced {} → {} {} times", each.old, each.new, each.count);
            if !each.within.is_empty() {
                line += &format!(", in {}", some_of(each.within.iter()));
            }
            if let Some(left) = each.left {
                line += &format!("; {left} of the old are left");
            }
            put!(out, "{line}");
        }
        self.write_formatted(&mut out, "Layout changed", |each| each.layout > 0);
        self.write_formatted(&mut out, "Names reordered in an import", |each| {
            each.import_order > 0
        });
        put!(out, "Those lines are folded out of the hunks.");
        out
    }

    fn write_formatted(&self, out: &mut String, title: &str, has: fn(&Formatting) -> bool) {
        let files = self.formatting.iter().filter(|each| has(each));
        let paths: Vec<String> = files.map(|each| each.path.to_string()).collect();
        if !paths.is_empty() {
            put!(out, "{title}: {}", paths.join(", "));
        }
    }

    /// One line for each route, with the names that took it.
    fn write_moves(&self, out: &mut String) {
        let mut routes: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for each in &self.moves {
            let mut route = if each.from == each.to {
                format!("within {}", each.to)
            } else {
                format!("{} → {}", each.from, each.to)
            };
            let mut name = each.symbol.clone();
            let mut remarks = Vec::new();
            if let Some(old_symbol) = &each.old_symbol {
                // Members that went from one type to another name the two types once.
                if let Some((old_owner, old_name)) = owner_and_name(old_symbol)
                    && let Some((new_owner, new_name)) = owner_and_name(&each.symbol)
                    && old_name == new_name
                {
                    route += &format!(", {old_owner} → {new_owner}");
                    name = new_name.to_owned();
                } else {
                    remarks.push(format!("was {old_symbol}"));
                }
            }
            for encloser in &each.was_under {
                route += &format!(", out of `{encloser}`");
            }
            for encloser in &each.now_under {
                route += &format!(", into `{encloser}`");
            }
            if !each.rebound.is_empty() {
                remarks.push(format!(
                    "with another {} there",
                    some_of(each.rebound.iter())
                ));
            }
            if each.reindented {
                remarks.push("reindented".to_owned());
            }
            if each.is_only_replaced {
                remarks.push("words replaced".to_owned());
            } else if each.edited {
                remarks.push("edited".to_owned());
            }
            if !remarks.is_empty() {
                name += &format!(" ({})", remarks.join(", "));
            }
            routes.entry(route).or_default().push(name);
        }
        for (route, mut names) in routes {
            names.dedup();
            put!(out, "Moved {route}: {}", names.join(", "));
        }
    }
}

fn owner_and_name(symbol: &str) -> Option<(&str, &str)> {
    symbol.rsplit_once("::").or(symbol.rsplit_once('.'))
}
