//! Pairs the definitions that left one place with those that came to another.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::Serialize;

use super::versions::{Line, Stretch, Versions};
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::Definition;
use crate::outline::{Language, lines_inside_literals};

/// A shorter definition is as cheap to show as to name.
const MIN_LINES: usize = 3;
/// Of the definitions with one name, only so many are compared with each that came, after those with the same text.
const MAX_COMPARED: usize = 8;

#[derive(Clone, Serialize)]
pub(crate) struct Move {
    pub symbol: String,
    pub from: RelPath,
    pub to: RelPath,
    pub edited: bool,
    /// Its whole name before, if it now belongs to something else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_symbol: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reindented: bool,
    /// Whether replacements account for all of its edits.
    #[serde(skip)]
    pub is_only_replaced: bool,
}

pub(super) struct Moved<'a> {
    pub entry: Move,
    /// The file that it left and the one that it came to.
    pub files: [usize; 2],
    pub stretch: Stretch<'a>,
}

/// A definition whose name is on a changed line.
struct Candidate<'a> {
    file: usize,
    name: &'a str,
    qualified: String,
    /// Indexes of its lines.
    span: Range<usize>,
    /// Whether the other version of its file has it too.
    stays: bool,
}

fn candidates<'a>(file: usize, versions: &'a Versions, side: usize) -> Vec<Candidate<'a>> {
    let Some(outline) = &versions.outlines[side] else {
        return Vec::new();
    };
    let other = versions.outlines[1 - side].iter();
    let staying: HashSet<_> = other
        .flat_map(|outline| {
            outline
                .definitions()
                .iter()
                .map(|each| outline.qualified_name(each))
        })
        .collect();
    let is_touched = |line| versions.touches(side, line);
    let candidate = |each: &'a Definition| {
        let (qualified, span) = (
            outline.qualified_name(each),
            each.start_line - 1..each.end_line,
        );
        let stays = staying.contains(&qualified);
        // One that stays in its file has moved only if git takes it for gone.
        let is_gone = !stays
            || span.clone().filter(|index| is_touched(index + 1)).count() * 3 >= span.len() * 2;
        (span.len() >= MIN_LINES && is_touched(each.line) && is_gone).then_some(Candidate {
            file,
            name: &each.name,
            qualified,
            span,
            stays,
        })
    };
    outline.definitions().iter().filter_map(candidate).collect()
}

/// The two versions, compared without the indentation that all the lines of each have, if that differs.
fn compare<'a>(
    sides: [&[Line<'a>]; 2],
    heading: String,
    is_in_literal: impl Fn(usize, usize) -> bool,
) -> (Stretch<'a>, bool) {
    let indents = sides.map(|lines| lines[0].indentation());
    let is_uniform = |side: usize| {
        sides[side].iter().all(|line| {
            line.text.starts_with(indents[side])
                || line.is_blank()
                || is_in_literal(side, line.number)
        })
    };
    let is_reindented = indents[0] != indents[1] && is_uniform(0) && is_uniform(1);
    let lines = [0, 1].map(|side| {
        let indent = if is_reindented { indents[side] } else { "" };
        sides[side]
            .iter()
            .map(|line| Line {
                compared: line
                    .text
                    .strip_prefix(indent)
                    .filter(|_| is_reindented && !is_in_literal(side, line.number))
                    .unwrap_or(line.text),
                ..*line
            })
            .collect()
    });
    (Stretch::new(lines, Some(heading)), is_reindented)
}

/// `lines` has both sides of each file. An outer definition is paired before those that it holds.
pub(super) fn find<'a>(files: &[&'a Versions], lines: &[[Vec<Line<'a>>; 2]]) -> Vec<Moved<'a>> {
    let [gone, came] = [0, 1].map(|side| {
        let all = files
            .iter()
            .enumerate()
            .flat_map(|(file, versions)| candidates(file, versions, side));
        all.filter(|each| each.span.end <= lines[each.file][side].len())
            .collect::<Vec<_>>()
    });
    let body = |each: &Candidate, side: usize| &lines[each.file][side][each.span.clone()];
    // Without its name, so that one that was renamed on the way is found too.
    let wording = |each: &Candidate, side| {
        body(each, side)
            .iter()
            .map(|line| line.text.trim().replace(each.name, ""))
            .collect::<Vec<_>>()
    };
    let (mut by_name, mut by_text) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    // Reversed, so that each list gives up its first at its end.
    for each in gone.iter().rev() {
        by_name
            .entry(each.name.trim_matches('_'))
            .or_default()
            .push(each);
        by_text.entry(wording(each, 0)).or_default().push(each);
    }
    let mut taken: Vec<_> = lines
        .iter()
        .map(|sides| sides.each_ref().map(|side| vec![false; side.len()]))
        .collect();
    let literals: Vec<[OnceCell<_>; 2]> = files.iter().map(|_| Default::default()).collect();
    let is_in_literal = |file: usize, side: usize, line: usize| {
        let (path, text) = (&files[file].paths[side], &files[file].texts[side]);
        let find = || {
            Language::detect(path.as_bytes(), text.as_bytes())
                .map(|language| lines_inside_literals(language, text))
        };
        literals[file][side]
            .get_or_init(find)
            .as_ref()
            .is_some_and(|lines| lines.contains(&line))
    };
    let mut moves = Vec::new();
    for new in &came {
        let is_free = |each: &Candidate, side: usize| {
            !taken[each.file][side][each.span.clone()].contains(&true)
        };
        if !is_free(new, 1) {
            continue;
        }
        let lists = [
            by_text.get_mut(&wording(new, 1)),
            by_name.get_mut(new.name.trim_matches('_')),
        ]
        .into_iter()
        .flatten();
        let olds = lists.flat_map(|list| {
            while list.pop_if(|old| !is_free(old, 0)).is_some() {}
            list.iter().rev().take(MAX_COMPARED)
        });
        let may_pair = |old: &&&Candidate| {
            let (is_within, stays) = (old.file == new.file, old.stays || new.stays);
            (!stays || (is_within && old.qualified == new.qualified))
                && (!is_within || has_changed_place(files[new.file], old, new))
        };
        let compared = olds
            .filter(may_pair)
            .filter(|old| is_free(old, 0))
            .map(|old| {
                let heading = format!("{}, moved", clip(new.name, 60));
                let (stretch, is_reindented) =
                    compare([body(old, 0), body(new, 1)], heading, |side, line| {
                        is_in_literal([old.file, new.file][side], side, line)
                    });
                (
                    stretch.hunks.iter().map(|hunk| hunk.size()).sum::<usize>(),
                    *old,
                    stretch,
                    is_reindented,
                )
            });
        let alike =
            compared.filter(|(changed, old, ..)| changed * 2 <= old.span.len() + new.span.len());
        let Some((changed, old, stretch, reindented)) = alike.min_by_key(|(changed, ..)| *changed)
        else {
            continue;
        };
        taken[old.file][0][old.span.clone()].fill(true);
        taken[new.file][1][new.span.clone()].fill(true);
        let entry = Move {
            symbol: clip(&new.qualified, 120).into_owned(),
            from: files[old.file].paths[0].clone(),
            to: files[new.file].paths[1].clone(),
            edited: changed > 0,
            old_symbol: (old.qualified != new.qualified)
                .then(|| clip(&old.qualified, 120).into_owned()),
            reindented,
            is_only_replaced: false,
        };
        moves.push(Moved {
            entry,
            files: [old.file, new.file],
            stretch,
        });
    }
    moves
}

/// Whether other definitions lie before it than did. If not, it was only rewritten where it stood.
fn has_changed_place(versions: &Versions, old: &Candidate, new: &Candidate) -> bool {
    let [before, after] = [(0, old), (1, new)].map(|(side, each)| {
        let all = versions.outlines[side].as_ref()?.definitions();
        let own = all.partition_point(|other| other.start_line <= each.span.start);
        let is_kept = |line| !versions.touches(side, line);
        Some(
            all[..own]
                .iter()
                .rev()
                .take(64)
                .find(|other| is_kept(other.line))
                .map(|other| other.name.as_str()),
        )
    });
    before != after
}

/// The lines in which two versions of a moved definition differ, apart from its indentation.
pub(crate) fn edits_of(old: &[&str], new: &[&str]) -> String {
    let texts = [old, new].map(|lines| {
        lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<Vec<_>>()
    });
    let sides = texts.each_ref().map(|lines| {
        (1..)
            .zip(lines)
            .map(|(number, text)| Line {
                number,
                text,
                compared: text,
                is_told: false,
            })
            .collect::<Vec<_>>()
    });
    let (stretch, _) = compare([&sides[0], &sides[1]], String::new(), |_, _| false);
    let marked = |hunk| {
        ['-', '+']
            .into_iter()
            .zip(stretch.lines(hunk))
            .flat_map(|(marker, lines)| {
                lines
                    .iter()
                    .map(move |line| format!("{marker}{}", line.text))
            })
    };
    stretch.hunks.iter().flat_map(marked).collect()
}
