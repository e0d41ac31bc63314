//! Entries that are costly to describe, and so are described only once a page reaches them.

use std::cell::RefCell;
use std::ops::Range;

/// A list whose length is known, and whose rows are made on demand. A row may need its file to be read and parsed, so a
/// search with 50,000 hits describes only the few hundred that the pager tries for its page.
///
/// ```text
/// let uses = Described::new(&hits, |hits| describe(&project, hits));
/// pager.paged(Entries::new("Uses", offset, hits.len()), |range| Page::new(Uses { uses: uses.rows(range) }))
/// ```
pub(crate) struct Described<'a, Source, Row> {
    sources: &'a [Source],
    describe: Box<Describe<'a, Source, Row>>,
    made: RefCell<MadeRows<Row>>,
}

type Describe<'a, Source, Row> = dyn Fn(&[Source]) -> Vec<Row> + 'a;

/// The rows made so far, which are those of the sources from `start` on.
struct MadeRows<Row> {
    start: usize,
    rows: Vec<Row>,
}

impl<'a, Source, Row: Clone> Described<'a, Source, Row> {
    /// `describe` gives one row for each source, in order. It gets them in runs, so that it can work in parallel.
    pub fn new(sources: &'a [Source], describe: impl Fn(&[Source]) -> Vec<Row> + 'a) -> Self {
        Self {
            sources,
            describe: Box::new(describe),
            made: RefCell::new(MadeRows {
                start: 0,
                rows: Vec::new(),
            }),
        }
    }

    /// The rows of `range`. Each is made once, as long as the ranges asked for have one start, as those of a page do.
    pub fn rows(&self, range: Range<usize>) -> Vec<Row> {
        let mut made = self.made.borrow_mut();
        if made.start != range.start {
            *made = MadeRows {
                start: range.start,
                rows: Vec::new(),
            };
        }
        let made_end = made.start + made.rows.len();
        if made_end < range.end {
            let more = (self.describe)(&self.sources[made_end..range.end]);
            made.rows.extend(more);
        }
        made.rows[..range.len()].to_vec()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn only_the_rows_asked_for_are_made_and_each_once() {
        let sources: Vec<usize> = (0..1000).collect();
        let made = Cell::new(0);
        let doubles = Described::new(&sources, |run| {
            made.set(made.get() + run.len());
            run.iter().map(|number| number * 2).collect()
        });
        assert_eq!(doubles.rows(500..502), [1000, 1002]);
        assert_eq!(doubles.rows(500..504), [1000, 1002, 1004, 1006]);
        assert_eq!(doubles.rows(500..501), [1000]);
        assert_eq!(made.get(), 4);
    }
}
