//! Sees through a refactoring: takes out moves, then layout, then replacements, and shortens the runs that are left.

use std::collections::HashSet;

use super::claims::Claims;
use super::hunks::Hunks;
use super::stretch::{NumberedLine, Stretch};
use super::versions::{FileVersions, LineRuns};
use super::{formatting, moves, replacements, residue, runs};
use crate::base::parallel;
use crate::patch::Change;

/// What is left of a file's hunks.
pub(super) struct Residue {
    pub hunks: Hunks,
    /// Its changed lines, less those in what moved.
    pub touched: Change<LineRuns>,
}

/// The claims, and the residue of each file, which holds about `share` bytes.
pub(super) fn fold(files: &[FileVersions], share: usize) -> (Claims, Vec<Residue>) {
    let lines: Vec<Change<Vec<NumberedLine>>> = files
        .iter()
        .map(|file| {
            file.as_ref()
                .map(|version| NumberedLine::all_of(&version.text))
        })
        .collect();
    let (mut moves, moved): (Vec<_>, Vec<_>) = moves::find(files, &lines).into_iter().unzip();
    let mut moved_lines = vec![Change::<MovedLines>::default(); files.len()];
    for stretch in &moved {
        let Change { before, after } = stretch.files;
        moved_lines[before]
            .before
            .add(&stretch.lines.before, &lines[before].before);
        moved_lines[after]
            .after
            .add(&stretch.lines.after, &lines[after].after);
    }

    let indexes: Vec<usize> = (0..files.len()).collect();
    let unmoved = parallel::map(&indexes, |&index| {
        let Change { before, after } = &lines[index];
        let rest = Change {
            before: moved_lines[index].before.rest_of(before, after),
            after: moved_lines[index].after.rest_of(after, before),
        };
        let same_file = Change {
            before: index,
            after: index,
        };
        let mut stretch = Stretch::new(rest, same_file);
        stretch.drop_explained();
        let formatting = formatting::fold(&files[index].after, &mut stretch);
        (stretch, formatting)
    });
    let (mut stretches, formatting): (Vec<_>, Vec<_>) = unmoved.into_iter().unzip();
    stretches.extend(moved);
    let replacements = replacements::fold(files, &mut stretches);
    runs::shorten(files, &mut stretches);

    let (unmoved, moved) = stretches.split_at(files.len());
    let mut moved_into: Vec<Vec<&Stretch>> = vec![Vec::new(); files.len()];
    for (entry, stretch) in moves.iter_mut().zip(moved) {
        entry.is_only_replaced = entry.edited && stretch.hunks.is_empty();
        moved_into[stretch.files.after].push(stretch);
    }
    let residues = parallel::map(&indexes, |&index| {
        let mut hunks = Hunks::default();
        for stretch in &moved_into[index] {
            residue::write(stretch, &files[index], &mut hunks, share);
        }
        residue::write(&unmoved[index], &files[index], &mut hunks, share);
        let touched = unmoved[index].touched();
        Residue { hunks, touched }
    });
    let claims = Claims {
        moves,
        replacements,
        formatting: formatting.into_iter().flatten().collect(),
        folded: false,
    };
    (claims, residues)
}

/// The numbers of the lines that moves account for in one version of a file.
#[derive(Clone, Default)]
struct MovedLines {
    definitions: HashSet<usize>,
    /// The blank lines around a definition come and go with it.
    blanks: HashSet<usize>,
}

impl MovedLines {
    /// Adds the lines of a definition. `all` are those of its file.
    fn add(&mut self, definition: &[NumberedLine], all: &[NumberedLine]) {
        let is_blank = |line: &&NumberedLine| line.is_blank();
        let first = definition[0].number - 1;
        let above = all[..first].iter().rev().take_while(is_blank);
        let below = all[first + definition.len()..].iter().take_while(is_blank);
        self.blanks
            .extend(above.chain(below).map(|line| line.number));
        self.definitions
            .extend(definition.iter().map(|line| line.number));
    }

    /// The lines of `all` that did not move.
    ///
    /// The blank lines of moved definitions are left out where they make a gap wider than any in the `other` version.
    /// They could match nothing, and thousands of them would make the diff give up on the best alignment.
    fn rest_of<'a>(
        &self,
        all: &[NumberedLine<'a>],
        other: &[NumberedLine],
    ) -> Vec<NumberedLine<'a>> {
        let gaps = other.split(|line| !line.is_blank());
        let widest_gap = gaps.map(<[_]>::len).max().unwrap_or(0);
        let mut gap = 0;
        let mut rest = Vec::new();
        for line in all
            .iter()
            .filter(|line| !self.definitions.contains(&line.number))
        {
            let is_explained = self.blanks.contains(&line.number);
            gap = if line.is_blank() { gap + 1 } else { 0 };
            if gap <= widest_gap || !is_explained {
                rest.push(NumberedLine {
                    is_explained,
                    ..*line
                });
            }
        }
        rest
    }
}
