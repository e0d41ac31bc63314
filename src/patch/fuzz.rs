//! What the targets in `fuzz/` run. Each takes any bytes, and panics if a property fails.

use std::collections::HashSet;
use std::sync::Arc;

use bstr::ByteSlice;

use super::parse::{DiffLine, DiffReader, hunk_heading, hunk_ranges};
use crate::base::path::{quote, unquote};
use crate::patch::{Anchor, Diff, Hunk, Id, Mark, Moment, PatchRef, Text, Weave};

/// Reads any bytes as a diff, and panics unless the lines and pieces put together are those bytes again.
pub fn diff_lines(bytes: &[u8]) {
    let (mut reader, mut seen) = (DiffReader::new(bytes), Vec::new());
    while let Some(line) = reader.next_line().expect("a slice always reads") {
        match line {
            DiffLine::HunkHeader => assert!(!hunk_heading(reader.text()).contains(&b'\n')),
            DiffLine::Content(place) => {
                assert!(hunk_ranges([place].into_iter(), reader.is_combined()).ends_with("@@"))
            }
            _ => {}
        }
        seen.extend_from_slice(reader.text());
        while reader.next_piece().expect("a slice always reads") {
            seen.extend_from_slice(reader.text());
        }
    }
    assert!(seen == bytes, "the reader lost or changed bytes");
}

/// An old text, a NUL, and the output of `git diff -U0`. Hunks that apply to the text apply again when read back.
pub fn diff_hunks(bytes: &[u8]) {
    let (old, output) = bytes.split_once_str("\0").unwrap_or((b"", bytes));
    let (old, mut reader) = (Arc::new(Text::new(old)), DiffReader::new(output));
    while let Ok(Some(file)) = reader.next_file() {
        let (path, edits) = (file.path.as_bytes(), file.edits.unwrap_or_default());
        let read_back = unquote(quote(path).as_bytes()).map(|(name, rest)| (name, rest.len()));
        assert_eq!(read_back, Some((path.to_vec(), 0)));
        assert!(
            edits
                .iter()
                .all(|(hunk, lines)| lines.count() == hunk.size())
        );
        if let Some(diff) = edits.apply(Arc::clone(&old)) {
            assert_eq!(diff.new.len(), Text::new(diff.new.bytes()).len());
            assert_eq!(
                diff.edits().apply(Arc::clone(&old)).map(|again| again.new),
                Some(diff.new)
            );
        }
    }
}

/// `ID:LINES`, an old text and a new one, parted by NULs. Choosing those lines of every hunk gives a text with just
/// those changes, from which the rest leads to the new text.
pub fn selection(bytes: &[u8]) {
    let mut parts = bytes.splitn_str(3, "\0");
    let Ok(wanted) = PatchRef::parse(&parts.next().unwrap_or_default().to_str_lossy()) else {
        return;
    };
    let mut text = || Arc::new(Text::new(parts.next().unwrap_or_default()));
    let diff = Diff::compute(text(), text());
    for anchor in [Anchor::Old, Anchor::New] {
        assert_eq!(
            Id::of_hunks(b"", &diff, anchor)
                .iter()
                .collect::<HashSet<_>>()
                .len(),
            diff.hunks.len()
        );
    }

    let mask = |hunk: &Hunk| match &wanted.lines {
        Some(lines) => lines
            .mask(hunk.size())
            .unwrap_or_else(|_| vec![false; hunk.size()]),
        None => vec![true; hunk.size()],
    };
    check_choice(&diff, &diff.hunks.iter().map(mask).collect::<Vec<_>>());
}

fn check_choice(diff: &Diff, masks: &[Vec<bool>]) {
    let times = masks.iter().map(|mask| {
        mask.iter()
            .map(|chosen| if *chosen { 1 } else { 2 })
            .collect()
    });
    let mut weave = Weave::new(&diff.old, Mark::default());
    weave.add(diff, &times.collect::<Vec<_>>(), 0);
    let [old, between, new] = [0, 1, 2].map(Moment::Time);
    assert_eq!(
        (&weave.text(old), &weave.text(new)),
        (&*diff.old, &*diff.new)
    );

    // In each hunk's place are the old lines that stay and the new ones that were chosen, in some order.
    let result = Text::new(weave.text(between).bytes());
    let (mut lines, mut copied) = (result.lines(0..result.len()).map(<[u8]>::trim_ascii_end), 0);
    let end = Hunk {
        old: diff.old.len()..diff.old.len(),
        new: 0..0,
    };
    for (hunk, mask) in diff.hunks.iter().zip(masks).chain([(&end, &Vec::new())]) {
        assert!(
            diff.old
                .lines(copied..hunk.old.start)
                .all(|line| lines.next() == Some(line.trim_ascii_end()))
        );
        let due = diff
            .lines(hunk)
            .enumerate()
            .filter(|(index, _)| mask[*index] == (*index >= hunk.old.len()));
        let mut due: Vec<_> = due.map(|(_, line)| line.trim_ascii_end()).collect();
        let mut found: Vec<_> = lines.by_ref().take(due.len()).collect();
        [&mut due, &mut found]
            .into_iter()
            .for_each(|lines| lines.sort_unstable());
        assert_eq!(found, due);
        copied = hunk.old.end;
    }
    assert_eq!(lines.next(), None);
    for part in [weave.diff(old, between), weave.diff(between, new)] {
        assert!(part.realigned(part.hunks.clone()).is_some());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seeds_pass() {
        let targets = [
            ("diff_lines", diff_lines as fn(&[u8])),
            ("diff_hunks", diff_hunks),
            ("selection", selection),
        ];
        for (name, target) in targets {
            let seeds =
                std::fs::read_dir(format!("{}/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR")))
                    .unwrap();
            assert!(
                seeds
                    .map(|seed| target(&std::fs::read(seed.unwrap().path()).unwrap()))
                    .count()
                    > 0
            );
        }
    }

    #[test]
    fn any_choice_of_lines_stays_in_its_hunk() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut text = || {
                let lines = [
                    "x\n",
                    "y\r\n",
                    "\n",
                    "sum = 1\n",
                    "sum = 2\n",
                    "log(sum)\n",
                    "log(x)\n",
                ];
                let text: String = (0..rng.usize(0..12))
                    .filter_map(|_| rng.choice(lines))
                    .collect();
                Arc::new(Text::new(if rng.bool() { &text } else { text.trim_end() }))
            };
            let diff = Diff::compute(text(), text());
            let masks = diff
                .hunks
                .iter()
                .map(|hunk| (0..hunk.size()).map(|_| rng.bool()).collect());
            check_choice(&diff, &masks.collect::<Vec<_>>());
        }
    }
}
