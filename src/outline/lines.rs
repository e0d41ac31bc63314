//! Lines and their offsets.

/// Each line without its ending, with the offset at which it starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len());
        Some((start, line.trim_end_matches(['\r', '\n'])))
    })
}

/// Line numbers for offsets that mostly rise.
pub(super) struct LineCounter<'a> {
    text: &'a str,
    at: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            line: 1,
        }
    }

    /// The line of `offset`, counted from the latest place that [`Self::at`] moved to.
    pub(super) fn peek(&self, offset: usize) -> usize {
        let between = &self.text.as_bytes()[offset.min(self.at)..offset.max(self.at)];
        let breaks = memchr::memchr_iter(b'\n', between).count();
        if offset < self.at {
            self.line - breaks
        } else {
            self.line + breaks
        }
    }

    /// The line of `offset`, from which later lines are then counted.
    pub(super) fn at(&mut self, offset: usize) -> usize {
        self.line = self.peek(offset);
        self.at = offset;
        self.line
    }
}
