//! What the overview says in the place of the lines that it folds.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::formatting::Formatting;
use super::moves::MovedDefinition;
use super::replacements::Replacement;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{put, some_of};
use crate::outline::names::WantedWords;
use crate::source::role::Role;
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
        if self.replacements.is_empty() {
            return Ok(());
        }
        let olds = self
            .replacements
            .iter()
            .flat_map(Replacement::old_identifiers);
        let wanted = WantedWords::of(olds.cloned());
        let words_in = |_: &RelPath, content| {
            let Content::Text(content) = content else {
                return Ok(None);
            };
            let text = content.as_str().unwrap_or_default();
            let mut counts: HashMap<&str, usize> = HashMap::new();
            for word in wanted.find_in(text) {
                *counts.entry(&text[word]).or_default() += 1;
            }
            Ok(Some(Vec::from_iter(
                counts
                    .into_iter()
                    .map(|(word, count)| (word.to_owned(), count)),
            )))
        };
        let survey = Scope::new(workspace, revision, &[])?.survey(|_| true, words_in)?;
        let mut left: HashMap<String, usize> = HashMap::new();
        for (word, count) in survey.found.into_iter().flat_map(|(_, counts)| counts) {
            *left.entry(word).or_default() += count;
        }
        for replacement in &mut self.replacements {
            let olds = replacement.old_identifiers().iter();
            replacement.left = Some(olds.filter_map(|old| left.get(old.as_str())).sum());
        }
        Ok(())
    }

    /// Adds to each move's `rebound` the names that its old package and its new one both define, at `revision` or else
    /// in the work tree. Go and Java see those of the other files in a folder with no import.
    pub fn compare_packages(
        &mut self,
        workspace: &Workspace,
        revision: Option<&str>,
    ) -> Result<()> {
        let mut folders = HashSet::new();
        let mut names = HashSet::new();
        for each in self
            .moves
            .iter()
            .filter(|each| !each.package_names.is_empty())
        {
            folders.extend([each.from.folder(), each.to.folder()]);
            names.extend(each.package_names.iter().cloned());
        }
        if names.is_empty() {
            return Ok(());
        }
        let wanted = WantedWords::of(names);
        let defined_in = |path: &RelPath, content: Content| {
            let content = content.text(path)?;
            let text = content.as_str().unwrap_or_default();
            if wanted.find_in(text).next().is_none() {
                return Ok(None);
            }
            Ok(workspace.outlines().of_bytes(path, text.as_bytes()))
        };
        let is_in_packages =
            |path: &RelPath| folders.contains(&path.folder()) && Role::is_code(path);
        let survey = Scope::new(workspace, revision, &[])?.survey(is_in_packages, defined_in)?;
        let mut defined = HashSet::new();
        for (path, outline) in &survey.found {
            for definition in outline.definitions() {
                if definition.parent.is_none() && definition.owner.is_none() {
                    defined.insert((path.folder(), definition.name.as_str()));
                }
            }
        }
        for each in &mut self.moves {
            for name in &each.package_names {
                if [&each.from, &each.to]
                    .iter()
                    .all(|path| defined.contains(&(path.folder(), name.as_str())))
                {
                    each.rebound.push(name.clone());
                }
            }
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
            if each.uses_only {
                line += ", in uses only (not shown to be a rename: the meaning may differ; see the first)";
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
            let mut route = match &each.now_below {
                _ if each.from != each.to => format!("{} → {}", each.from, each.to),
                Some(neighbour) => format!("within {}, to below {neighbour}", each.to),
                None => format!("within {}, to the top", each.to),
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
                    "{} bound differently there",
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
    let (owner, name) = symbol.rsplit_once("::").or(symbol.rsplit_once('.'))?;
    // The dot of a CSS selector follows no owner.
    (!owner.is_empty() && !owner.ends_with(' ')).then_some((owner, name))
}
