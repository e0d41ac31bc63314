//! A file's hunks for the overview: whole if they fit its share of the budget, or else a sample of their changed lines.

use crate::base::wording::{clip, put};
use crate::patch::{Change, DiffLine, LinePlace, NEW, OLD, THEIRS, hunk_ranges};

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
    fn is_added(&self) -> bool {
        self.place.on[NEW]
    }

    /// The count of removed lines or that of added ones, whichever this row belongs to.
    fn count_in<'a, T>(&self, counts: &'a mut Change<T>) -> &'a mut T {
        if self.is_added() {
            &mut counts.after
        } else {
            &mut counts.before
        }
    }

    /// Whether it lies at or after the line that `from` has for its version.
    fn reaches(&self, from: Change<usize>) -> bool {
        if self.is_added() {
            self.place.number[NEW] >= from.after
        } else {
            self.place.number[OLD] >= from.before
        }
    }
}

/// The first changed lines of a file.
#[derive(Default)]
struct Sample {
    rows: Vec<SampleRow>,
    /// The memory that the removed and the added rows take.
    bytes: Change<usize>,
    /// The run in which a line first had to be passed over. No later one is sampled.
    last_run: Option<usize>,
}

impl Sample {
    fn offer(&mut self, row: SampleRow, share: usize) {
        let bytes = row.count_in(&mut self.bytes);
        if *bytes >= share {
            self.last_run.get_or_insert(row.run);
        } else if self.last_run.is_none_or(|last| last == row.run) {
            *bytes += size_of::<SampleRow>() + row.text.len();
            self.rows.push(row);
        }
    }
}

/// Some changed lines, without context.
pub(super) struct SampledLines {
    pub text: String,
    pub count: usize,
}

#[derive(Default)]
pub(super) struct Hunks {
    /// The size of all the hunks.
    pub bytes: usize,
    pub lines: usize,
    pub changed_lines: usize,
    /// Whether they are of an unmerged file, and have a column for each side.
    pub is_combined: bool,
    /// All of them, for as long as that is `bytes` long.
    whole: String,
    sample: Sample,
    run: usize,
}

impl Hunks {
    /// The memory that they take.
    pub fn held(&self) -> usize {
        self.whole.len() + self.sample.bytes.before + self.sample.bytes.after
    }

    /// Adds a line, keeping no more than could be shown in `share` bytes.
    pub fn push(&mut self, line: DiffLine, text: &str, share: usize) {
        let is_whole = self.whole.len() == self.bytes && text.ends_with('\n');
        if is_whole && self.bytes + text.len() <= share {
            self.whole.push_str(text);
        } else {
            self.whole = String::new();
        }
        self.bytes += text.len();
        self.lines += 1;
        match line {
            DiffLine::Content(place) if self.is_change(place) => {
                self.changed_lines += 1;
                if self.sample.last_run.is_none_or(|last| last == self.run) {
                    let text = clip(text.trim_end_matches('\n'), SAMPLE_LINE_CHARS).into_owned();
                    let run = self.run;
                    self.sample.offer(SampleRow { run, place, text }, share);
                }
            }
            DiffLine::Remark => {}
            _ => self.run += 1,
        }
    }

    fn is_change(&self, place: LinePlace) -> bool {
        !place.on[OLD] || !place.on[NEW] || place.on[THEIRS] != self.is_combined
    }

    /// Lets go of what a smaller share would not have kept.
    pub fn shrink(&mut self, share: usize) {
        if self.whole.len() > share {
            self.whole = String::new();
        }
        let larger = std::mem::take(&mut self.sample);
        for row in larger.rows {
            self.sample.offer(row, share);
        }
        self.sample.last_run = self.sample.last_run.or(larger.last_run);
    }

    /// All the hunks, if they fit `share`.
    pub fn whole(&self, share: usize) -> Option<&str> {
        (self.bytes <= share && self.whole.len() == self.bytes).then_some(&self.whole)
    }

    /// Changed lines in about `share` bytes. They begin with the run that reaches the old or the new line in `from`, if
    /// one does. A run that does not fit shows the start of both its sides.
    pub fn sample(&self, share: usize, from: Change<usize>) -> SampledLines {
        let all = &self.sample.rows;
        let first_run = all
            .iter()
            .find(|row| row.reaches(from))
            .map_or(0, |row| row.run);
        let mut text = String::new();
        let mut count = 0;
        for run in all.chunk_by(|a, b| a.run == b.run) {
            if run[0].run < first_run {
                continue;
            }
            let rows = start_of(run, share.saturating_sub(text.len() + HEADER_BYTES));
            if rows.is_empty() {
                break;
            }
            let places = rows.iter().map(|row| row.place);
            put!(text, "{}", hunk_ranges(places, self.is_combined));
            for row in &rows {
                put!(text, "{}", row.text);
            }
            count += rows.len();
            if rows.len() < run.len() {
                break;
            }
        }
        SampledLines { text, count }
    }
}

/// The first removed and the first added rows of a run that fit `room`. There are none if only one of its two sides
/// would show, since that would read as a plain addition or removal.
fn start_of(run: &[SampleRow], room: usize) -> Vec<&SampleRow> {
    let mut sizes = Change::<usize>::default();
    for row in run {
        *row.count_in(&mut sizes) += row.text.len() + 1;
    }
    let mut rooms = Change {
        before: room - sizes.after.min(room / 2),
        after: room - sizes.before.min(room / 2),
    };
    let mut rows = Vec::new();
    for row in run {
        let room = row.count_in(&mut rooms);
        if row.text.len() < *room {
            *room -= row.text.len() + 1;
            rows.push(row);
        } else {
            *room = 0;
        }
    }
    let lacks_removed = sizes.before > 0 && rows.iter().all(|row| row.is_added());
    let lacks_added = sizes.after > 0 && !rows.iter().any(|row| row.is_added());
    if lacks_removed || lacks_added {
        rows.clear();
    }
    rows
}
