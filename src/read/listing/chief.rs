//! Picks the few definitions that tell what a file is about, for its line of the map.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::base::path::RelPath;
use crate::outline::Definition;
use crate::read::words::words;

/// A definition is named if it weighs this much of its file's weightiest.
const LEAST_SHARE: f64 = 0.2;

/// In how many of the map's files each word occurs. A name that many of them use matters more.
pub(super) struct WordSpread<'a>(HashMap<&'a str, usize>);

impl<'a> WordSpread<'a> {
    pub fn of(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        for text in texts {
            let words: HashSet<_> = text
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .collect();
            for word in words {
                *counts.entry(word).or_default() += 1;
            }
        }
        Self(counts)
    }
}

pub(super) struct ChiefDefinitions {
    /// In the outline, in source order.
    pub indexes: Vec<usize>,
    /// How many others there are at their level.
    pub more: usize,
}

/// A name and all that belongs to it, such as a type with its methods, wherever they stand.
struct NamedWhole {
    lines: usize,
    /// The definition that stands for it.
    index: usize,
}

/// At most `most` of the weightiest definitions in a file. They tell more than its path does: what only wraps the file
/// is looked into, and a lone class that is called what the file is comes with its members.
pub(super) fn chief_definitions(
    path: &RelPath,
    all: &[Definition],
    most: usize,
    spread: &WordSpread,
) -> ChiefDefinitions {
    let wrappers = wrappers(all);
    let is_outermost = |index: &usize| {
        !wrappers[*index] && all[*index].parent.is_none_or(|parent| wrappers[parent])
    };
    let outermost = (0..all.len()).filter(is_outermost);
    let chief = weightiest(
        all,
        outermost,
        |each| each.owner.as_deref().unwrap_or(&each.name),
        most,
        spread,
    );
    let class = match chief.indexes[..] {
        [index] if repeats_name(path, &all[index].name) => index,
        _ => return chief,
    };
    let lone = &all[class].name;
    let is_member = |index: &usize| {
        let each = &all[*index];
        let holder = each
            .owner
            .as_ref()
            .or(each.parent.map(|parent| &all[parent].name));
        holder == Some(lone) && each.name != *lone
    };
    let members = (0..all.len()).filter(is_member);
    let mut chief = weightiest(
        all,
        members,
        |each| &each.name,
        most.saturating_sub(1),
        spread,
    );
    // The path does not tell how the class is spelt, nor that it is one.
    chief.indexes.push(class);
    chief.indexes.sort_unstable();
    chief
}

/// Whether `name` is the file's own name, give or take case and marks: `HttpClient` in `http_client.rb`.
pub(super) fn repeats_name(path: &RelPath, name: &str) -> bool {
    let file = String::from_utf8_lossy(path.folder_and_name().1);
    let stem = file.split('.').next().unwrap_or_default();
    words(stem).concat() == words(name).concat()
}

/// For each definition, whether it only wraps others: a namespace, or a module that is most of what holds it.
fn wrappers(all: &[Definition]) -> Vec<bool> {
    let last_line = all.iter().map(|each| each.end_line).max().unwrap_or(0);
    let mut wrappers = vec![false; all.len()];
    for (index, each) in all.iter().enumerate() {
        let has_members = all
            .get(index + 1)
            .is_some_and(|next| next.parent == Some(index));
        let is_most_of_file = each.line_count() * 2 > last_line && !each.name.starts_with("test");
        let wraps = matches!(each.kind, "namespace" | "package")
            || (each.kind == "module" && has_members && is_most_of_file);
        wrappers[index] = wraps && each.parent.is_none_or(|parent| wrappers[parent]);
    }
    wrappers
}

/// `whole_name` gives the name that a definition's lines count towards.
fn weightiest<'a>(
    all: &'a [Definition],
    candidates: impl Iterator<Item = usize>,
    whole_name: impl Fn(&'a Definition) -> &'a str,
    most: usize,
    spread: &WordSpread,
) -> ChiefDefinitions {
    let mut wholes = BTreeMap::<&str, NamedWhole>::new();
    for index in candidates {
        let each = &all[index];
        if each.name.starts_with("test") || each.name.starts_with("__") {
            continue;
        }
        let whole = wholes
            .entry(whole_name(each))
            .or_insert(NamedWhole { lines: 0, index });
        whole.lines += each.line_count();
        if claim_to_stand_for_whole(each) > claim_to_stand_for_whole(&all[whole.index]) {
            whole.index = index;
        }
    }
    let mut ranked = Vec::new();
    for (name, whole) in &wholes {
        let files = spread.0.get(name).copied().unwrap_or(1) as f64;
        let weight =
            standing(name, &all[whole.index]) * (whole.lines as f64).sqrt() * (0.3 + files.ln());
        ranked.push((weight, whole.index));
    }
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let least = ranked
        .first()
        .map_or(0.0, |(weight, _)| LEAST_SHARE * weight);
    let chief = ranked
        .iter()
        .take(most)
        .take_while(|(weight, _)| *weight >= least);
    let mut indexes: Vec<_> = chief.map(|(_, index)| *index).collect();
    indexes.sort_unstable();
    ChiefDefinitions {
        more: ranked.len() - indexes.len(),
        indexes,
    }
}

/// A type is named by its declaration, or else by an `impl` block, or else by its longest method.
fn claim_to_stand_for_whole(definition: &Definition) -> usize {
    match (&definition.owner, definition.kind) {
        (Some(_), _) => definition.line_count(),
        (None, "impl") => usize::MAX - 1,
        (None, _) => usize::MAX,
    }
}

/// How much a definition is likely to matter to other files.
fn standing(name: &str, definition: &Definition) -> f64 {
    let is_minor = name.starts_with('_')
        || matches!(
            definition.kind,
            "constant" | "variable" | "test" | "impl" | "module"
        );
    let is_marked_public = ["pub", "export"]
        .iter()
        .any(|mark| definition.signature.starts_with(mark));
    if is_minor {
        0.1
    } else if is_marked_public || name.starts_with(char::is_uppercase) {
        1.0
    } else {
        0.35
    }
}
