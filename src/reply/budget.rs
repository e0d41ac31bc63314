//! How much a reply may hold, and the search for the most that fits.

use super::tokens;
use crate::base::error::Error;
use crate::base::options::ReplyLimit;
use crate::base::wording;

/// No reply is larger, whatever the call asks for.
pub(crate) const MAX_REPLY_BYTES: usize = 16 << 20;

/// At most so many entries take the room of a `next` and its notes.
const NEXT_ENTRIES: usize = 64;

/// Few texts have more bytes to a token than this.
const ROUGH_BYTES_PER_TOKEN: usize = 8;

/// Room for text, counted in tokens. Limits on bytes and lines are scaled to tokens, so one number serves for all.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// What is left to spend.
    room: usize,
    /// The whole budget, and the client's limits that count as equal to it.
    tokens: usize,
    bytes: usize,
    lines: Option<usize>,
}

/// A number of entries that was tried, and what its text cost.
#[derive(Clone, Copy)]
struct Probe {
    count: usize,
    cost: usize,
}

impl Budget {
    pub fn new(max_tokens: usize, limit: ReplyLimit) -> Self {
        let bytes = limit
            .bytes
            .unwrap_or(MAX_REPLY_BYTES)
            .clamp(1, MAX_REPLY_BYTES);
        let tokens = max_tokens
            .min(limit.tokens.unwrap_or(usize::MAX))
            .clamp(1, MAX_REPLY_BYTES);
        Self {
            room: tokens,
            tokens,
            bytes,
            lines: limit.lines,
        }
    }

    /// The budget of a reply that only the hard limit of 16 MiB bounds.
    pub fn unlimited() -> Self {
        Self::new(usize::MAX, ReplyLimit::default())
    }

    /// The cost that fits.
    pub fn room(&self) -> usize {
        self.room
    }

    /// No longer text fits.
    pub fn most_bytes(&self) -> usize {
        (self.room + 1)
            .saturating_mul(tokens::MAX_BYTES_PER_TOKEN)
            .min(self.bytes)
    }

    /// What `text` takes of the room. The cost of two texts joined is at most the sum of theirs.
    pub fn cost(&self, text: &str) -> usize {
        tokens::estimate(text).max(self.cost_in_limits(text))
    }

    /// What it takes of a client's limits on bytes and lines.
    fn cost_in_limits(&self, text: &str) -> usize {
        let scaled = |used: usize, limit: usize| {
            (used as u64 * self.tokens as u64).div_ceil(limit.max(1) as u64)
        };
        let lines = self.lines.map_or(0, |limit| {
            scaled(memchr::memchr_iter(b'\n', text.as_bytes()).count(), limit)
        });
        scaled(text.len(), self.bytes).max(lines) as usize
    }

    pub fn fits(&self, text: &str) -> bool {
        // No token is shorter than a byte, which spares a vast budget the estimate.
        text.len().max(self.cost_in_limits(text)) <= self.room || self.rough_cost(text) <= self.room
    }

    /// The cost where it fits. Where the start of a long text is already too much, the rest is taken to be alike.
    fn rough_cost(&self, text: &str) -> usize {
        let start = &text[..text.floor_char_boundary(ROUGH_BYTES_PER_TOKEN * (self.room + 8))];
        match self.cost(start) {
            cost if start.len() == text.len() => cost,
            // A cut inside a word can add a token or two.
            cost if cost > self.room + 4 => {
                (cost as u64 * text.len() as u64 / start.len() as u64) as usize
            }
            _ => self.cost(text),
        }
    }

    /// What is left once `cost` is spent.
    pub fn less(self, cost: usize) -> Self {
        Self {
            room: self.room.saturating_sub(cost),
            ..self
        }
    }

    /// The same budget with at most `room` left.
    pub fn at_most(self, room: usize) -> Self {
        self.less(self.room.saturating_sub(room))
    }

    /// The largest `count` up to `most` whose text fits, or 0. Texts must grow with `count`, except that `most` may
    /// be shorter for needing no `next`. The work follows the size of the answer, not `most`.
    pub fn largest(&self, most: usize, mut text_of: impl FnMut(usize) -> String) -> usize {
        let mut probe = |count: usize| Probe {
            count,
            cost: self.rough_cost(&text_of(count)),
        };
        // First grow the count until it is too many.
        let mut fitting = Probe { count: 0, cost: 0 };
        let mut too_many = probe(most.min(16));
        while too_many.cost <= self.room {
            let count = too_many.count;
            if count == most {
                return most;
            }
            let further = self
                .aim(fitting, too_many)
                .clamp(count + count / 8, count.saturating_mul(8));
            fitting = too_many;
            too_many = probe(further.min(most));
        }
        let is_near_end = too_many.count < most && most <= 2 * too_many.count + NEXT_ENTRIES;
        if is_near_end && probe(most).cost <= self.room {
            return most;
        }
        // Then close in from both sides.
        let mut step = 0;
        while too_many.count - fitting.count > 1 {
            step += 1;
            // Halving now and then bounds the steps where costs are uneven.
            let count = if step > 3 && step % 2 == 0 {
                fitting.count.midpoint(too_many.count)
            } else {
                self.aim(fitting, too_many)
            };
            let tried = probe(count.clamp(fitting.count + 1, too_many.count - 1));
            if tried.cost <= self.room {
                fitting = tried;
            } else {
                too_many = tried;
            }
        }
        fitting.count
    }

    /// The count at which the line through two probes passes the room. Entries cost about alike, so a few such steps do.
    fn aim(&self, low: Probe, high: Probe) -> usize {
        let share = (self.room as f64 + 0.5 - low.cost as f64)
            / (high.cost as f64 - low.cost as f64).max(0.5);
        low.count
            .saturating_add((share * (high.count - low.count) as f64) as usize)
    }

    /// Shortens an error that does not fit, such as one with a hook's output. Both ends of its message are kept.
    pub fn fit_error(&self, error: Error) -> Error {
        if self.fits(&error.text()) {
            return error;
        }
        let shortened = |chars: usize| Error {
            kind: error.kind,
            race: None,
            details: error.details.clone(),
            message: wording::clip_middle(&error.message, chars).into(),
            hint: wording::clip_middle(&error.hint, chars).into(),
        };
        match self.largest(error.message.len().max(error.hint.len()), |chars| {
            shortened(chars).text()
        }) {
            // No error fits such a budget, and the caller must still learn why.
            0 => shortened(80),
            chars => shortened(chars),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_agrees_with_trying_every_count() {
        let even = |count: usize| "a b c\n".repeat(count);
        let steep =
            |count: usize| "a\n".repeat(count) + &"1,".repeat(count.saturating_sub(150) * 40);
        let flat = |count: usize| "1,".repeat(count.min(3) * 30 + count / 50);
        for text_of in [even, steep, flat] {
            for room in [1, 50, 185, 400, 3000] {
                let budget = Budget::new(room, ReplyLimit::default());
                let expected = (1..=300)
                    .take_while(|count| budget.fits(&text_of(*count)))
                    .count();
                assert_eq!(budget.largest(300, text_of), expected, "room {room}");
            }
        }
    }

    #[test]
    fn a_last_page_fits_without_its_next() {
        let text_of =
            |count: usize| "a\n".repeat(count) + &"next ".repeat(if count < 40 { 60 } else { 0 });
        assert_eq!(
            Budget::new(80, ReplyLimit::default()).largest(40, text_of),
            40
        );
    }
}
