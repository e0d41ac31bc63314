//! Every line that a file has over a series of diffs, each with the time when it comes and the time when it goes.
//!
//! The caller gives each changed line a time, and reads the file as it is at any time. That one function is staging
//! (chosen lines early), discarding (chosen lines late), a plan of commits, and the reordering of history.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Diff, Hunk, Text, pair};

/// 0 is before every change.
pub(crate) type Time = usize;

/// When a change takes effect, and which of the series it belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark {
    pub time: Time,
    pub step: usize,
}

/// A state of the file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Moment {
    /// With the changes up to this time.
    Time(Time),
    /// As it really was after this step.
    Step(usize),
}

impl Moment {
    pub fn has(self, mark: Mark) -> bool {
        match self {
            Self::Time(time) => mark.time <= time,
            Self::Step(step) => mark.step <= step,
        }
    }
}

/// What a change needs before its place is beyond doubt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// For an insertion, one of its two neighbours.
    Loose,
    /// That, and no line between the neighbours, nor among the lines that it removes or stranded by that.
    Unbroken,
    /// That, and both neighbours.
    Strict,
}

#[derive(Clone, Copy)]
struct Strand<'a> {
    line: &'a [u8],
    comes: Mark,
    goes: Option<Mark>,
}

impl Strand<'_> {
    fn is_there(&self, moment: Moment) -> bool {
        moment.has(self.comes) && !self.goes.is_some_and(|goes| moment.has(goes))
    }
}

/// Of the lines that are gone from beside a deletion, the latest to which it is the last neighbour: on the other side
/// is the end of the file, or a line that went later. Brought back alone, such a line would land among strangers.
fn stranded<'s>(outwards: impl Iterator<Item = &'s Strand<'s>>) -> Mark {
    let (mut gone, mut further) = (Vec::new(), usize::MAX);
    for strand in outwards {
        let Some(goes) = strand.goes else {
            further = 0;
            break;
        };
        gone.push(goes);
    }
    let mut is_stranded = |goes: &&Mark| {
        further = further.max(goes.step);
        further > goes.step
    };
    gone.iter()
        .rev()
        .filter(|goes| is_stranded(goes))
        .copied()
        .max()
        .unwrap_or_default()
}

pub(crate) struct Weave<'a> {
    strands: Vec<Strand<'a>>,
    /// The strand of each line of the latest diff's new text.
    latest: Vec<usize>,
    /// The two sides of every hunk that was added.
    hunks: HashSet<(&'a [u8], &'a [u8])>,
}

impl<'a> Weave<'a> {
    pub fn new(text: &'a Text, since: Mark) -> Self {
        let strands = text
            .lines(0..text.len())
            .map(|line| Strand {
                line,
                comes: since,
                goes: None,
            })
            .collect();
        Self {
            strands,
            latest: (0..text.len()).collect(),
            hunks: HashSet::new(),
        }
    }

    /// For each line of a hunk of the next diff, the change that it cannot come before.
    pub fn needs(&self, hunk: &Hunk, placement: Placement) -> Vec<Mark> {
        let removed = &self.latest[hunk.old.clone()];
        let mut needs: Vec<_> = removed
            .iter()
            .map(|strand| self.strands[*strand].comes)
            .collect();
        let last_gone = |strands: &[Strand]| {
            strands
                .iter()
                .filter_map(|strand| strand.goes)
                .max()
                .unwrap_or_default()
        };
        let place = match (removed.first(), removed.last()) {
            (Some(first), Some(last)) => {
                let among = last_gone(&self.strands[*first..*last]);
                if placement != Placement::Loose {
                    let beside = [
                        stranded(self.strands[..*first].iter().rev()),
                        stranded(self.strands[last + 1..].iter()),
                    ];
                    let mut around = among;
                    if hunk.new.is_empty() {
                        around = beside.into_iter().fold(among, Mark::max);
                    }
                    for needed in &mut needs {
                        *needed = around.max(*needed);
                    }
                }
                needs.iter().copied().min().unwrap_or_default().max(among)
            }
            _ => {
                let above = hunk.old.start.checked_sub(1).map(|line| self.latest[line]);
                let below = self.latest.get(hunk.old.start).copied();
                let [upper, lower] = [above, below]
                    .map(|at| at.map(|at| self.strands[at].comes).unwrap_or_default());
                let between = &self.strands
                    [above.map_or(0, |at| at + 1)..below.unwrap_or(self.strands.len())];
                match placement {
                    Placement::Loose => upper.min(lower),
                    Placement::Unbroken => upper.min(lower).max(last_gone(between)),
                    Placement::Strict => upper.max(lower).max(last_gone(between)),
                }
            }
        };
        needs.resize(hunk.size(), place);
        needs
    }

    /// Adds the next diff, which starts from the last one's new text. `times` has a time for each line of each hunk.
    pub fn add(&mut self, diff: &'a Diff, times: &[Vec<Time>], step: usize) {
        let mut strands = Vec::with_capacity(self.strands.len() + diff.hunks.len());
        let mut copied = 0;
        for (hunk, times) in diff.hunks.iter().zip(times) {
            self.hunks.insert((
                diff.old.slice(hunk.old.clone()),
                diff.new.slice(hunk.new.clone()),
            ));
            let mark = |index: usize| Mark {
                time: times[index],
                step,
            };
            let mut copy_up_to = |strands: &mut Vec<_>, end: usize| {
                strands.extend_from_slice(&self.strands[copied..end]);
                copied = end;
            };
            // A hunk may open with an added line, so what lies above it goes first.
            let above = hunk
                .old
                .start
                .checked_sub(1)
                .map_or(0, |line| self.latest[line] + 1);
            copy_up_to(
                &mut strands,
                if hunk.old.is_empty() {
                    above
                } else {
                    self.latest[hunk.old.start]
                },
            );
            // Counterparts matter only where the hunk comes apart.
            let order: Vec<usize> = if times.iter().all(|time| *time == times[0]) {
                (0..hunk.size()).collect()
            } else {
                pair::rows(diff, hunk)
                    .into_iter()
                    .flat_map(|(removed, added)| removed.into_iter().chain(added))
                    .collect()
            };
            for index in order {
                if let Some(added) = index.checked_sub(hunk.old.len()) {
                    strands.push(Strand {
                        line: diff.new.line(hunk.new.start + added),
                        comes: mark(index),
                        goes: None,
                    });
                } else {
                    copy_up_to(&mut strands, self.latest[hunk.old.start + index] + 1);
                    if let Some(strand) = strands.last_mut() {
                        strand.goes = Some(mark(index));
                    }
                }
            }
        }
        strands.extend_from_slice(&self.strands[copied..]);
        self.latest = (0..strands.len())
            .filter(|strand| strands[*strand].goes.is_none())
            .collect();
        // No write may go on from a weave that has misplaced a line.
        assert!(
            self.latest
                .iter()
                .map(|at| strands[*at].line)
                .eq(diff.new.lines(0..diff.new.len()))
        );
        self.strands = strands;
    }

    pub fn text(&self, moment: Moment) -> Text {
        let mut text = Text::default();
        for strand in self.strands.iter().filter(|strand| strand.is_there(moment)) {
            text.push(strand.line);
        }
        text
    }

    /// The diff between two moments. A hunk that lies whole between them, and touches no other, is kept as it was.
    pub fn diff(&self, from: Moment, to: Moment) -> Diff {
        let mut diff = Diff {
            old: Arc::new(self.text(from)),
            new: Arc::new(self.text(to)),
            hunks: Vec::new(),
        };
        // The runs of lines between those that both texts have.
        let mut runs = Vec::new();
        let mut run = Hunk {
            old: 0..0,
            new: 0..0,
        };
        for strand in &self.strands {
            let (in_old, in_new) = (strand.is_there(from), strand.is_there(to));
            let old = run.old.end + usize::from(in_old);
            let new = run.new.end + usize::from(in_new);
            // A last line differs from itself once it has been given an ending.
            if in_old && in_new && diff.old.line(old - 1).len() == diff.new.line(new - 1).len() {
                if run.size() > 0 {
                    runs.push(run);
                }
                run = Hunk {
                    old: old..old,
                    new: new..new,
                };
            } else {
                run.old.end = old;
                run.new.end = new;
            }
        }
        if run.size() > 0 {
            runs.push(run);
        }
        let is_whole = |run: &Hunk| {
            self.hunks.contains(&(
                diff.old.slice(run.old.clone()),
                diff.new.slice(run.new.clone()),
            ))
        };
        diff.hunks = runs
            .into_iter()
            .flat_map(|run| {
                if is_whole(&run) {
                    vec![run]
                } else {
                    diff.refine(&run)
                }
            })
            .collect();
        diff
    }
}

#[cfg(test)]
mod tests {
    use super::super::diff::tests::{diff, text};
    use super::*;

    fn staged(old: &str, new: &str, times: &[Time]) -> String {
        let diff = Diff::compute(Arc::new(Text::new(old)), Arc::new(Text::new(new)));
        let mut weave = Weave::new(&diff.old, Mark::default());
        weave.add(&diff, &[times.to_vec()], 0);
        assert_eq!(
            (&weave.text(Moment::Time(0)), &weave.text(Moment::Time(2))),
            (&*diff.old, &*diff.new)
        );
        for (from, to) in [(0, 1), (1, 2)] {
            let part = weave.diff(Moment::Time(from), Moment::Time(to));
            assert!(part.realigned(part.hunks.clone()).is_some());
        }
        String::from_utf8(weave.text(Moment::Time(1)).bytes().to_vec()).unwrap()
    }

    #[test]
    fn an_addition_goes_where_its_counterpart_was() {
        assert_eq!(
            staged("a=1\nb=2\n", "a=10\nb=20\n", &[1, 2, 1, 2]),
            "a=10\nb=2\n"
        );
        assert_eq!(
            staged("a=1\nb=2\n", "a=10\nb=20\n", &[2, 1, 2, 1]),
            "a=1\nb=20\n"
        );
    }

    #[test]
    fn an_addition_before_the_first_pair_stays_below_the_lines_above() {
        assert_eq!(
            staged("top\nsum=1\n", "top\nlog()\nsum=2\n", &[2, 1, 2]),
            "top\nlog()\nsum=1\n"
        );
    }

    #[test]
    fn lines_are_not_joined_for_want_of_a_newline() {
        assert_eq!(staged("x\ny", "x\nz\n", &[2, 1]), "x\ny\nz\n");
    }

    #[test]
    fn a_later_diff_can_go_first_unless_it_builds_on_the_earlier() {
        let (first, second) = (diff("a b c", "n m a B c"), diff("n m a B c", "n x m a B C"));
        let mut weave = Weave::new(&first.old, Mark::default());
        weave.add(&first, &[vec![2, 2], vec![2, 2]], 1);
        let needs = |hunk: &Hunk| {
            weave
                .needs(hunk, Placement::Strict)
                .iter()
                .map(|mark| mark.time)
                .max()
        };
        assert_eq!(
            second.hunks.iter().map(needs).collect::<Vec<_>>(),
            [Some(2), Some(0)]
        );
        weave.add(&second, &[vec![2], vec![1, 1]], 2);
        assert_eq!(
            (&weave.text(Moment::Time(1)), &weave.text(Moment::Time(2))),
            (&*text("a b C"), &*second.new)
        );
    }
}
