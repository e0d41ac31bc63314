//! Shortens the runs of lines that a change removes in one place and adds in another, or only indents anew. Both ends of a
//! run stay in its hunk, so that its place shows.

use std::collections::HashMap;

use super::versions::{Line, Stretch};
use crate::base::path::RelPath;
use crate::base::wording::count;

/// A shorter run costs no more to show than to account for.
const MIN_LINES: usize = 5;
/// Of the runs that begin alike, only so many are compared.
const MAX_COMPARED: usize = 8;

/// A changed line: its stretch, and its index there.
type Place = (usize, usize);

/// `paths` has the old and the new file of each stretch.
pub(super) fn shorten(stretches: &mut [&mut Stretch], paths: &[[&RelPath; 2]]) {
    let [gone, came] = [0, 1].map(|side| changed_lines(stretches, side));
    let line = |side: usize, (stretch, index): Place| stretches[stretch].sides[side][index];
    // Lines follow one another only in a file, and without a gap.
    let follows = |side: usize, pair: &[Place]| {
        pair[0].0 == pair[1].0 && line(side, pair[0]).number + 1 == line(side, pair[1]).number
    };
    let opening = |side: usize, run: &[Place]| {
        run[..MIN_LINES]
            .iter()
            .map(|place| line(side, *place).text.trim())
            .collect::<Vec<_>>()
    };
    let mut by_opening = HashMap::<_, Vec<usize>>::new();
    for (start, run) in gone.windows(MIN_LINES).enumerate().rev() {
        by_opening.entry(opening(0, run)).or_default().push(start);
    }
    let (mut is_taken, mut found, mut start) = (vec![false; gone.len()], Vec::new(), 0);
    while start + MIN_LINES <= came.len() {
        let first = line(1, came[start]);
        let starts = by_opening
            .get_mut(&opening(1, &came[start..]))
            .filter(|_| !first.is_blank());
        let starts = starts.into_iter().flat_map(|starts| {
            while starts.pop_if(|from| is_taken[*from]).is_some() {}
            starts.iter().rev().take(MAX_COMPARED).copied()
        });
        let length = |from: usize| {
            let indents = [line(0, gone[from]).indentation(), first.indentation()];
            let goes_on = |on: &usize| {
                let (old, new) = (from + on, start + on);
                old < gone.len()
                    && new < came.len()
                    && !is_taken[old]
                    && (*on == 0 || (follows(0, &gone[old - 1..]) && follows(1, &came[new - 1..])))
                    && is_shifted([line(0, gone[old]), line(1, came[new])], indents)
            };
            (0..).take_while(goes_on).count()
        };
        match starts
            .map(|from| (length(from), from))
            .max()
            .filter(|(length, _)| *length >= MIN_LINES)
        {
            Some((length, from)) => {
                is_taken[from..from + length].fill(true);
                found.push(([gone[from], came[start]], length));
                start += length;
            }
            None => start += 1,
        }
    }
    for (places, length) in found {
        tell(stretches, paths, places, length);
    }
}

fn changed_lines(stretches: &[&mut Stretch], side: usize) -> Vec<Place> {
    let of_stretch = |(at, stretch): (usize, &&mut Stretch)| {
        let indexes = stretch
            .hunks
            .iter()
            .flat_map(|hunk| [&hunk.old, &hunk.new][side].clone());
        indexes.map(|index| (at, index)).collect::<Vec<_>>()
    };
    stretches.iter().enumerate().flat_map(of_stretch).collect()
}

/// Whether the lines differ just as the two `indents` do.
fn is_shifted([old, new]: [Line; 2], [from, to]: [&str; 2]) -> bool {
    match (to.strip_suffix(from), from.strip_suffix(to)) {
        _ if old.is_blank() && old.text == new.text => true,
        (Some(more), _) => new.text.strip_prefix(more) == Some(old.text),
        (_, Some(less)) => old.text.strip_prefix(less) == Some(new.text),
        _ => false,
    }
}

fn tell(
    stretches: &mut [&mut Stretch],
    paths: &[[&RelPath; 2]],
    [(from, old), (to, new)]: [Place; 2],
    length: usize,
) {
    let [before, after] = [stretches[from].sides[0][old], stretches[to].sides[1][new]];
    let [source, target] = [(paths[from][0], before), (paths[to][1], after)].map(|(path, line)| {
        match paths[from][0] == paths[to][1] {
            true => format!("line {}", line.number),
            false => format!("{path}:{}", line.number),
        }
    });
    let shift = match after.text.len() as isize - before.text.len() as isize {
        0 => String::new(),
        by => format!(", indented {by:+}"),
    };
    stretches[from].sides[0][old + 1..old + length]
        .iter_mut()
        .for_each(|line| line.is_told = true);
    stretches[from].notes.insert(
        (0, old),
        format!("and {}, now at {target}", count(length - 1, "more line")),
    );
    stretches[to].sides[1][new + 1..new + length - 1]
        .iter_mut()
        .for_each(|line| line.is_told = true);
    stretches[to].notes.insert(
        (1, new),
        format!(
            "{} as they were after {source}{shift}",
            count(length - 2, "line")
        ),
    );
}
