//! Takes out the hunks that provably change only layout, or the order of the names in one import.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::versions::{Line, Stretch, Versions};
use crate::base::path::RelPath;
use crate::outline::Language;
use crate::outline::{Leeway, same_but_for};
use crate::patch::Hunk;

/// So many parses may go into telling the hunks that are layout from those that only look so.
const MAX_PROOFS: usize = 16;
const MAX_JOINED: usize = 8;
/// So few lines in the midst of an edit are a part of it, as a bracket that it happens to share with the old code.
const MAX_LINES_IN_EDIT: usize = 6;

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

/// The runs of hunks whose sides differ only in what a formatter changes. A diff may cut one wrapped statement into
/// several hunks.
fn likely(stretch: &Stretch) -> Vec<Hunk> {
    let looks_so = |run: &Hunk| {
        let [old, new] = stretch.lines(run).map(|lines| {
            lines
                .iter()
                .flat_map(|line| line.text.chars())
                .filter(|c| !c.is_whitespace() && !",;()'\"".contains(*c))
        });
        old.eq(new)
    };
    let is_unbroken = |run: &Hunk| {
        stretch.lines(run).iter().all(|lines| {
            lines
                .windows(2)
                .all(|pair| pair[0].number + 1 == pair[1].number)
        })
    };
    let (mut found, mut rest) = (Vec::new(), &stretch.hunks[..]);
    while let Some(first) = rest.first() {
        let near = 1 + rest
            .windows(2)
            .take(MAX_JOINED)
            .take_while(|pair| pair[1].old.start <= pair[0].old.end + 2)
            .count();
        let runs = rest[..near].iter().map(|last| Hunk {
            old: first.old.start..last.old.end,
            new: first.new.start..last.new.end,
        });
        // An opening bracket alone looks like layout, and is proven only with the one that closes it.
        let longest = runs
            .enumerate()
            .rfind(|(_, run)| looks_so(run) && is_unbroken(run));
        rest = &rest[longest.as_ref().map_or(1, |(last, _)| last + 1)..];
        found.extend(longest.map(|(_, run)| run));
    }
    let corner = |hunk: &Hunk| {
        [
            (hunk.old.start, hunk.new.start),
            (hunk.old.end, hunk.new.end),
        ]
    };
    let corners = |hunks: &[Hunk], which: usize| -> HashSet<_> {
        hunks.iter().map(|hunk| corner(hunk)[which]).collect()
    };
    let [edit_starts, edit_ends] =
        [0, 1].map(|which| &corners(&stretch.hunks, which) - &corners(&found, which));
    found.retain(|run| {
        let [start, end] = corner(run);
        run.size() > MAX_LINES_IN_EDIT
            || !(edit_ends.contains(&start) && edit_starts.contains(&end))
    });
    // A stray blank line is no reformatting, and costs less to show than to account for.
    if found.iter().map(Hunk::size).sum::<usize>() < 2 {
        Vec::new()
    } else {
        found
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
    let candidates = likely(stretch);
    let candidates: Vec<_> = candidates.iter().collect();
    let (mut proven, mut doubtful) = (Vec::new(), VecDeque::from([&candidates[..]]));
    for _ in 0..MAX_PROOFS {
        let Some(some) = doubtful.pop_front().filter(|some| !some.is_empty()) else {
            break;
        };
        let together = [&proven[..], some].concat();
        if same_but_for(
            Leeway::Formatting,
            path,
            &reverted(versions, stretch, &together),
            new,
        ) {
            proven = together;
        } else if some.len() > 1 {
            doubtful.extend(<[_; 2]>::from(some.split_at(some.len() / 2)));
        }
    }
    proven.sort_unstable_by_key(|hunk| (hunk.old.start, hunk.new.start));
    let mut hunks = std::mem::take(&mut stretch.hunks);
    hunks.retain(|hunk| {
        let run = proven[..proven.partition_point(|run| {
            (run.old.start, run.new.start) <= (hunk.old.start, hunk.new.start)
        })]
            .last();
        run.is_none_or(|run| hunk.old.end > run.old.end || hunk.new.end > run.new.end)
    });
    let before = hunks.len();
    hunks.retain(|hunk| language.is_none() || !reorders_an_import(stretch.lines(hunk)));
    let (layout, import_order) = (proven.len(), before - hunks.len());
    stretch.hunks = hunks;
    (layout + import_order > 0).then(|| Formatting {
        path: path.clone(),
        layout,
        import_order,
    })
}
