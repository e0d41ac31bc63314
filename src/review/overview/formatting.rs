//! Takes out the hunks that provably change only layout, or the order of the names in one import.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::versions::{Line, Stretch, Versions};
use crate::base::path::RelPath;
use crate::outline::{Language, same_but_for_layout};
use crate::patch::Hunk;

/// So many parses may go into telling the hunks that are layout from those that only look so.
const MAX_PROOFS: usize = 12;

/// The start of an import, its names, and the rest of its last line.
static IMPORT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"\A((?:pub )?use [\w:]+\{|import (?:type )?\{|from [\w.]+ import \(?)((?:[\w ,]|[,({]\s*\n\s*)*?)\s*([)}][^\n]*)?\r?\n\z").ok()
});

#[derive(Clone, Serialize)]
pub(crate) struct Formatting {
    pub path: RelPath,
    /// How many runs of lines only change layout, and how many only reorder the names in an import.
    pub layout: usize,
    pub import_order: usize,
}

fn joined(lines: &[Line]) -> String {
    lines.iter().map(|line| line.text).collect()
}

fn import_parts(statement: &str) -> Option<(&str, Vec<&str>, &str)> {
    let parts = IMPORT.as_ref()?.captures(statement)?;
    let part = |index| parts.get(index).map_or("", |found| found.as_str());
    let mut names: Vec<_> = part(2)
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .collect();
    names.sort_unstable();
    Some((part(1), names, part(3)))
}

fn reorders_an_import(lines: [&[Line]; 2]) -> bool {
    let opens = |side: &[Line]| {
        side.first().is_some_and(|line| {
            ["use ", "pub use ", "import ", "from "]
                .iter()
                .any(|word| line.text.starts_with(word))
        })
    };
    lines.into_iter().all(opens) && {
        let [old, new] = lines.map(joined);
        import_parts(&old).is_some_and(|old| Some(old) == import_parts(&new))
    }
}

/// The new version with the old lines of `hunks` put back.
fn reverted(versions: &Versions, stretch: &Stretch, hunks: &[&Hunk]) -> String {
    let (mut dropped, mut restored, whole) = (HashSet::new(), HashMap::new(), versions.lines(1));
    for hunk in hunks {
        let [old, new] = stretch.lines(hunk);
        dropped.extend(new.iter().map(|line| line.number));
        let before = stretch.sides[1]
            .get(hunk.new.start)
            .map_or(whole.len() + 1, |line| line.number);
        restored.insert(before, joined(old));
    }
    let mut text = String::new();
    for number in 1..=whole.len() + 1 {
        text += restored.get(&number).map_or("", String::as_str);
        text += whole
            .get(number - 1)
            .filter(|_| !dropped.contains(&number))
            .map_or("", |line| line.text);
    }
    text
}

/// `stretch` is the file's own, less what moved.
pub(super) fn fold(versions: &Versions, stretch: &mut Stretch) -> Option<Formatting> {
    let (path, new) = (&versions.paths[1], &versions.texts[1]);
    let language = Language::detect(path.as_bytes(), new.as_bytes());
    let looks_so = |hunk: &&Hunk| {
        let [old, new] = stretch.lines(hunk).map(|lines| {
            lines
                .iter()
                .flat_map(|line| line.text.chars())
                .filter(|c| !c.is_whitespace())
        });
        old.eq(new)
    };
    let candidates: Vec<_> = stretch.hunks.iter().filter(looks_so).collect();
    let (mut proven, mut doubtful) = (Vec::new(), VecDeque::from([&candidates[..]]));
    for _ in 0..MAX_PROOFS {
        let Some(some) = doubtful.pop_front().filter(|some| !some.is_empty()) else {
            break;
        };
        let together = [&proven[..], some].concat();
        if same_but_for_layout(language, &reverted(versions, stretch, &together), new) {
            proven = together;
        } else if some.len() > 1 {
            doubtful.extend(<[_; 2]>::from(some.split_at(some.len() / 2)));
        }
    }
    let mut starts: Vec<_> = proven
        .iter()
        .map(|hunk| (hunk.old.start, hunk.new.start))
        .collect();
    starts.sort_unstable();
    let mut hunks = std::mem::take(&mut stretch.hunks);
    hunks.retain(|hunk| {
        starts
            .binary_search(&(hunk.old.start, hunk.new.start))
            .is_err()
    });
    let before = hunks.len();
    hunks.retain(|hunk| language.is_none() || !reorders_an_import(stretch.lines(hunk)));
    let (layout, import_order) = (starts.len(), before - hunks.len());
    stretch.hunks = hunks;
    (layout + import_order > 0).then(|| Formatting {
        path: path.clone(),
        layout,
        import_order,
    })
}
