//! A file's hunks for the overview: whole if they fit its share, or else their first changed lines.

use crate::base::wording::{clip, put};
use crate::patch::{DiffLine, LinePlace, NEW, OLD, THEIRS, hunk_ranges};

const SAMPLE_LINE_CHARS: usize = 120;
/// About what the header of a run takes.
const HEADER_BYTES: usize = 30;

struct SampleRow {
    /// The same for changed lines that follow one another.
    run: usize,
    place: LinePlace,
    text: String,
}

impl SampleRow {
    fn side(&self) -> usize {
        usize::from(self.place.on[NEW])
    }

    fn held(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }
}

#[derive(Default)]
pub(crate) struct Hunks {
    /// The size of all the hunks.
    pub bytes: usize,
    pub lines: usize,
    pub changed_lines: usize,
    /// All of them, for as long as that is `bytes` long.
    whole: String,
    sample: Vec<SampleRow>,
    /// What `sample` holds of removed and of added lines.
    sampled: [usize; 2],
    /// The run in which `sample` first had to pass over a line. No later one is sampled.
    last_run: Option<usize>,
    run: usize,
    combined: bool,
}

impl Hunks {
    pub fn held(&self) -> usize {
        self.whole.len() + self.sampled[0] + self.sampled[1]
    }

    pub fn push(&mut self, line: DiffLine, text: &str, combined: bool, share: usize) {
        if self.whole.len() == self.bytes
            && self.bytes + text.len() <= share
            && text.ends_with('\n')
        {
            self.whole.push_str(text);
        } else {
            self.whole = String::new();
        }
        (self.bytes, self.lines, self.combined) =
            (self.bytes + text.len(), self.lines + 1, combined);
        match line {
            DiffLine::Content(place)
                if !(place.on[OLD] && place.on[NEW] && place.on[THEIRS] == combined) =>
            {
                self.changed_lines += 1;
                let side = usize::from(place.on[NEW]);
                if self.sampled[side] >= share {
                    self.last_run.get_or_insert(self.run);
                } else if self.last_run.is_none_or(|last| last == self.run) {
                    let text = clip(text.trim_end_matches('\n'), SAMPLE_LINE_CHARS).into_owned();
                    let row = SampleRow {
                        run: self.run,
                        place,
                        text,
                    };
                    self.sampled[side] += row.held();
                    self.sample.push(row);
                }
            }
            DiffLine::Remark => {}
            _ => self.run += 1,
        }
    }

    /// Lets go of what a smaller share would not have kept.
    pub fn shrink(&mut self, share: usize) {
        if self.whole.len() > share {
            self.whole = String::new();
        }
        let (mut sampled, mut last_run) = ([0; 2], None);
        self.sample.retain(|row| {
            if sampled[row.side()] >= share {
                last_run.get_or_insert(row.run);
            }
            let keeps = sampled[row.side()] < share && last_run.is_none_or(|last| last == row.run);
            sampled[row.side()] += if keeps { row.held() } else { 0 };
            keeps
        });
        self.sample.shrink_to_fit();
        (self.sampled, self.last_run) = (sampled, last_run.or(self.last_run));
    }

    pub fn whole(&self, share: usize) -> Option<&str> {
        (self.bytes <= share && self.whole.len() == self.bytes).then_some(&self.whole)
    }

    /// Changed lines in about `share` bytes, with no context, and how many they are. They begin with the run that
    /// reaches the old or the new line in `from`, if one does. A run that does not fit shows the start of both sides.
    pub fn sample(&self, share: usize, from: [usize; 2]) -> (String, usize) {
        let (mut out, mut count) = (String::new(), 0);
        let reaches =
            |row: &&SampleRow| row.place.number[[OLD, NEW][row.side()]] >= from[row.side()];
        let first_run = self.sample.iter().find(reaches).map_or(0, |row| row.run);
        for run in self
            .sample
            .chunk_by(|a, b| a.run == b.run)
            .skip_while(|run| run[0].run < first_run)
        {
            let left = share.saturating_sub(out.len() + HEADER_BYTES);
            let size = |side| {
                run.iter()
                    .filter(|row| row.side() == side)
                    .map(|row| row.text.len() + 1)
                    .sum::<usize>()
            };
            let mut rooms = [1, 0].map(|other| Some(left - size(other).min(left / 2)));
            let takes = |row: &&SampleRow| {
                let room = &mut rooms[row.side()];
                *room = room.and_then(|room| room.checked_sub(row.text.len() + 1));
                room.is_some()
            };
            let rows: Vec<&SampleRow> = run.iter().filter(takes).collect();
            // One side alone would read as a plain addition or removal.
            if [0, 1]
                .into_iter()
                .any(|side| size(side) > 0 && rows.iter().all(|row| row.side() != side))
            {
                break;
            }
            put!(
                out,
                "{}",
                hunk_ranges(rows.iter().map(|row| row.place), self.combined)
            );
            rows.iter().for_each(|row| put!(out, "{}", row.text));
            count += rows.len();
            if rows.len() < run.len() {
                break;
            }
        }
        (out, count)
    }
}
