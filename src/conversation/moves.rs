//! Finds uncommitted lines that one hand moved, within a file or between files, so that they stay whose they were. Pure.
//!
//! Moving committed lines is the mover's own change, as any other edit is.

use std::collections::{BTreeMap, HashMap};

use super::lines::{
    DISTINCTIVE_CHARS, FileLines, Hand, LineEvent, LineId, MoveSource, distinctive_chars,
};
use crate::base::path::RelPath;
use crate::patch::without_ending;

/// Of a line that its mover wrote more often than this, only the first copies are tried.
const MAX_CANDIDATES: usize = 16;

/// The lines of other hands that one hunk removed.
struct Cut {
    interval: u64,
    mover: Hand,
    file: usize,
    lines: Vec<LineId>,
}

/// Lines of a cut, and the consecutive lines of some file that are the same but for white space.
struct Pasted {
    lines: Vec<LineId>,
    file: usize,
    first: LineId,
    chars: usize,
}

/// Each line by its writer and its trimmed text, as its file and its ID.
type Written = HashMap<(Hand, Vec<u8>), Vec<(usize, LineId)>>;

/// Sets each moved line's `source`, and marks that source `was_moved`.
pub(super) fn find_moves(files: &mut [(&RelPath, &mut FileLines)]) {
    let cuts = cuts(files);
    if cuts.is_empty() {
        return;
    }
    let mut written = Written::new();
    for (file, (_, lines)) in files.iter().enumerate() {
        for (id, line) in lines.lines.iter().enumerate() {
            let first = line.events[0];
            if first.interval > 0 && distinctive_chars(&line.text) > 0 {
                let key = (first.hand, line.text.trim_ascii().to_vec());
                written.entry(key).or_default().push((file, id));
            }
        }
    }
    for cut in cuts {
        let runs = pasted_runs(files, &cut, &written);
        let chars_of = |id: &LineId| distinctive_chars(&files[cut.file].1.lines[*id].text);
        let cut_chars: usize = cut.lines.iter().map(chars_of).sum();
        let is_mostly_pasted = 2 * runs.iter().map(|run| run.chars).sum::<usize>() >= cut_chars;
        for run in runs {
            if is_mostly_pasted || run.chars >= DISTINCTIVE_CHARS {
                link(files, cut.file, &run);
            }
        }
    }
}

/// In the order in which they were made, so that a line that is moved twice keeps its first owner.
fn cuts(files: &[(&RelPath, &mut FileLines)]) -> Vec<Cut> {
    let mut by_hunk: BTreeMap<_, Cut> = BTreeMap::new();
    for (file, (_, lines)) in files.iter().enumerate() {
        for id in lines.those(|line| line.is_lost() && !line.was_moved) {
            let Some(removal) = lines.lines[id].removal() else {
                continue;
            };
            let key = (removal.interval, file, removal.hunk, removal.hand);
            let cut = by_hunk.entry(key).or_insert_with(|| Cut {
                interval: removal.interval,
                mover: removal.hand,
                file,
                lines: Vec::new(),
            });
            cut.lines.push(id);
        }
    }
    by_hunk.into_values().collect()
}

fn pasted_runs(files: &[(&RelPath, &mut FileLines)], cut: &Cut, written: &Written) -> Vec<Pasted> {
    let sources = &files[cut.file].1.lines;
    let mut lines = cut.lines.clone();
    lines.retain(|id| sources[*id].owner() != cut.mover);
    let is_copy = |source: LineId, file: usize, id: LineId| {
        let source = &sources[source];
        files[file].1.lines.get(id).is_some_and(|copy| {
            // It may be pasted before it is cut, but not before it was written, nor be gone again by the cut.
            let is_gone = |removal: LineEvent| removal.interval <= cut.interval;
            copy.events[0].hand == cut.mover
                && copy.events[0].interval > source.events[0].interval
                && (copy.is_present() || !copy.removal().is_some_and(is_gone))
                && copy.source.is_none()
                && copy.text.trim_ascii() == source.text.trim_ascii()
        })
    };
    let mut runs: Vec<Pasted> = Vec::new();
    let mut next = 0;
    let mut matched_until = 0;
    while let Some(id) = lines.get(next) {
        let key = (cut.mover, sources[*id].text.trim_ascii().to_vec());
        let candidates = written.get(&key).into_iter().flatten();
        let length_at = |(file, first): &(usize, LineId)| {
            let pairs = lines[next..].iter().zip(*first..);
            pairs
                .take_while(|(id, copy)| is_copy(**id, *file, *copy))
                .count()
        };
        let candidates = candidates.filter(|(file, copy)| is_copy(*id, *file, *copy));
        let Some(best) = candidates
            .take(MAX_CANDIDATES)
            .max_by_key(|at| length_at(at))
        else {
            next += 1;
            continue;
        };
        let end = next + length_at(best);
        // Blank lines and brackets just above belong to the run too.
        let (file, mut first) = *best;
        while next > matched_until && first > 0 && is_copy(lines[next - 1], file, first - 1) {
            next -= 1;
            first -= 1;
        }
        let run = lines[next..end].to_vec();
        let chars = run.iter().map(|id| distinctive_chars(&sources[*id].text));
        runs.push(Pasted {
            chars: chars.sum(),
            lines: run,
            file,
            first,
        });
        next = end;
        matched_until = end;
    }
    runs
}

fn link(files: &mut [(&RelPath, &mut FileLines)], source_file: usize, run: &Pasted) {
    let path = files[source_file].0.clone();
    for (id, copy) in run.lines.iter().zip(run.first..) {
        let source = &mut files[source_file].1.lines[*id];
        source.was_moved = true;
        let (owner, text) = (source.owner(), source.text.clone());
        let copy = &mut files[run.file].1.lines[copy];
        copy.source = Some(MoveSource {
            path: path.clone(),
            line: *id,
            owner,
            is_exact: without_ending(&copy.text) == without_ending(&text),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::super::applying::tests::history;
    use super::*;

    /// The owners of the second file's present lines.
    fn owners(mut from: FileLines, mut to: FileLines) -> Vec<usize> {
        let path = RelPath::new("f");
        find_moves(&mut [(&path, &mut from), (&path, &mut to)]);
        let present = to.those(|line| line.is_present());
        present.iter().map(|id| to.lines[*id].owner().0).collect()
    }

    #[test]
    fn a_moved_line_keeps_its_owner_unless_it_was_committed() {
        let to = || history("", &[(0, ""), (2, "own note }")]);
        assert_eq!(
            owners(history("", &[(1, "note }"), (2, "")]), to()),
            [2, 1, 1]
        );
        assert_eq!(owners(history("note }", &[(2, "")]), to()), [2, 2, 2]);
    }

    #[test]
    fn one_short_line_of_a_long_removal_is_chance() {
        let from = history("", &[(1, "first second end third"), (2, "")]);
        assert_eq!(
            owners(from, history("", &[(0, ""), (2, "own end")])),
            [2, 2]
        );
    }
}
