//! Estimates how many o200k tokens a text takes, without the tokenizer or its vocabulary.
//!
//! The tokenizer first splits a text into pieces (a word, three digits, a run of punctuation or of white space), and no
//! token spans two. So each piece counts one. Each later character of a piece adds the chance that a token begins
//! there, which is small in a familiar word and large in a hash. `tokens.bin` has that chance, with a margin, for
//! common runs of up to five characters; the less familiar the text, the shorter the run that is found and the higher
//! the cost. `checks/tokens` fits the table and measures the estimate.

/// The estimate of a text is never less than its bytes divided by this.
pub(super) const MAX_BYTES_PER_TOKEN: usize = 100;

/// Costs are counted in this many parts of a token.
pub(super) const ONE: usize = 240;

/// The table has two entries of 16 bits in each bucket: a tag, and the square root of a cost.
pub(super) const BUCKETS: usize = 1 << 14;
pub(super) const ROOT_BITS: u32 = 5;

/// Past this many letters a piece is words run together, where the table cannot see one end and the next begin.
/// A letter or two repeated is not that.
const LONGEST_WORD: usize = 16;

static TABLE: &[u8; BUCKETS * 4] = include_bytes!("tokens.bin");

/// Lines count apart, but for a discount on blank ones, so texts that are joined at a line end cost no more for it.
pub(super) fn estimate(text: &str) -> usize {
    let mut learned = 0;
    let fixed = split(text, |part| learned += part.cost());
    (fixed + learned)
        .div_ceil(ONE)
        .max(text.len().div_ceil(MAX_BYTES_PER_TOKEN))
}

/// A character or a blank line whose cost the table gives.
pub(super) struct TokenPart<'a> {
    pub bytes: &'a [u8],
    /// The last characters of its piece, 21 bits each and its own lowest, under a mark for the piece's start.
    history: u128,
    least: Least,
}

/// The least that a part costs, whatever the table says.
#[derive(Clone, Copy, Default)]
struct Least {
    always: usize,
    /// Where the table knows no more than its last two characters.
    if_unfamiliar: usize,
}

impl TokenPart<'_> {
    /// How many keys a part has.
    pub const KEYS: usize = 5;

    /// The keys to look it up by, from the last five characters down to its block of Unicode.
    #[inline(always)]
    pub fn key(&self, rank: usize) -> u64 {
        let (low, high) = (self.history as u64, (self.history >> 63) as u64);
        let follows_ascii = u64::from((low >> 21) & 0x1f_ffff <= 0x80) << 21;
        let run = match rank {
            0 => low ^ (high & ((1 << 42) - 1)).wrapping_mul(0xd6e8_feb8_6659_fd93),
            1 => low & ((1 << 63) - 1),
            2 => low & ((1 << 42) - 1),
            3 => low & 0x1f_ffff | follows_ascii,
            _ => (low & 0x1f_ffff).wrapping_sub(1) >> 6 | follows_ascii,
        };
        let mixed = (run ^ (rank as u64) << 60).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    #[inline(always)]
    fn cost(&self) -> usize {
        let most = if self.bytes[0].is_ascii() {
            ONE
        } else {
            self.bytes.len() * ONE
        };
        let mut rank = 0;
        while rank < Self::KEYS {
            if let Some(cost) = look_up(self.key(rank)) {
                let guess = if rank > 1 {
                    self.least.if_unfamiliar
                } else {
                    0
                };
                return cost.max(self.least.always).max(guess).min(most);
            }
            rank += 1;
        }
        most
    }
}

/// The bucket and the tag of a key. No tag is 0, which marks an empty entry.
#[inline(always)]
pub(super) fn place(key: u64) -> (usize, u16) {
    ((key >> 50) as usize, ((key >> 39) as u16 & 0x7ff).max(1))
}

/// The cost that the table has for a key.
#[inline(always)]
fn look_up(key: u64) -> Option<usize> {
    let (bucket, tag) = place(key);
    let entry =
        |at: usize| u16::from_le_bytes([TABLE[4 * bucket + at], TABLE[4 * bucket + at + 1]]);
    let found = if entry(0) >> ROOT_BITS == tag {
        entry(0)
    } else {
        entry(2)
    };
    let root = usize::from(found) & ((1 << ROOT_BITS) - 1);
    if found >> ROOT_BITS == tag {
        Some(root * root)
    } else {
        None
    }
}

/// Reports the parts of `text`, and gives the cost of everything else.
#[inline(always)]
pub(super) fn split<'a>(text: &'a str, mut report: impl FnMut(TokenPart<'a>)) -> usize {
    let mut fixed = 0;
    let mut blank_before = None;
    for line in text.split_inclusive('\n') {
        let is_blank = line.len() <= 17 && line.ends_with('\n') && line.bytes().all(is_space);
        let shape = if is_blank { blank_shape(line) } else { None };
        match (shape, blank_before) {
            // Beyond the characters, so that a blank line has keys of its own.
            (Some(shape), Some(before)) => {
                let history = u128::from(0x18_0000 + before) << 21 | u128::from(0x18_0000 + shape);
                report(TokenPart {
                    bytes: line.as_bytes(),
                    history,
                    least: Least::default(),
                });
            }
            _ => fixed += split_line(line, &mut report),
        }
        blank_before = Some(shape.unwrap_or(0));
    }
    fixed
}

/// A number for a blank line of only spaces or only tabs; other blank lines may take several tokens.
fn blank_shape(line: &str) -> Option<u32> {
    let indent = line.strip_suffix("\r\n").unwrap_or(&line[..line.len() - 1]);
    let tabs = indent.starts_with('\t');
    let shape = (indent.len() << 3 | (line.len() - indent.len()) << 1 | usize::from(tabs)) << 6;
    indent
        .bytes()
        .all(|byte| byte == if tabs { b'\t' } else { b' ' })
        .then_some(shape as u32)
}

/// As [`split`], for one line that is not blank.
#[inline(always)]
fn split_line<'a>(line: &'a str, report: &mut impl FnMut(TokenPart<'a>)) -> usize {
    let bytes = line.as_bytes();
    let mut fixed = 0;
    let mut start = 0;
    while start < bytes.len() {
        let end = piece_end(bytes, start);
        // No character has this number, so it marks the start of a piece.
        let mut history = 0x1f_ffff_u128;
        let mut at = start;
        while at < end {
            let byte = bytes[at];
            let (character, length) = match byte {
                ..0x80 => (u32::from(byte), 1),
                _ => line[at..]
                    .chars()
                    .next()
                    .map_or((0, 1), |character| (character.into(), character.len_utf8())),
            };
            history = history << 21 | u128::from(character + 1);
            if at == start && length == 1 {
                fixed += ONE;
            } else if byte == b' ' && bytes[at - 1] == b' ' {
                fixed += 2;
            } else if !byte.is_ascii_digit() {
                let mut least = if length == 1 {
                    least_in_pattern(&bytes[start..=at], at + 1 == end)
                } else {
                    Least::default()
                };
                least.always = least.always.max(match byte {
                    _ if at == start => ONE,
                    // The `+` of a diff makes one token with a lone letter, but hardly ever with a word.
                    b'a'..=b'z' | b'A'..=b'Z' if at == 1 && bytes[0] == b'+' && end > 2 => ONE,
                    0x80.. if at - start > 9 && opens_drawn_run(history, character) => ONE,
                    0x80.. => usize::from(is_costly_repeat(history, character)) * ONE,
                    _ if at - start > LONGEST_WORD && is_letter(byte) && bytes[at - 2] != byte => {
                        ONE / 5
                    }
                    _ => 0,
                });
                report(TokenPart {
                    bytes: &bytes[at..at + length],
                    history,
                    least,
                });
            }
            at += length;
        }
        start = end;
    }
    fixed
}

/// The least that the last character of `piece` costs in a grid, a ruler or any other pattern of few characters. The
/// table knows each of their short runs as the inside of a token, and cannot see that no token holds them all.
#[inline(always)]
fn least_in_pattern(piece: &[u8], is_whole: bool) -> Least {
    let [.., before, last] = *piece else {
        return Least::default();
    };
    let alternates = |count: usize| {
        piece.len() >= count
            && piece[piece.len() - count..]
                .windows(3)
                .all(|three| three[0] == three[2])
    };
    let has_two_letters = || {
        piece.len() >= 5
            && piece[piece.len() - 5..]
                .iter()
                .all(|byte| [before, last].contains(byte))
    };
    // In hundredths of a token.
    let (always, if_unfamiliar) = match last {
        // Few lengths of a run have a token of their own.
        _ if last == before && (is_mark(last) || last.is_ascii_uppercase()) => {
            match piece
                .iter()
                .rev()
                .take(10)
                .take_while(|byte| **byte == last)
                .count()
            {
                3 => (30, 0),
                5 | 9 => (40, 0),
                _ => (0, 0),
            }
        }
        _ if last == before || is_space(last) => (0, 0),
        _ if is_letter(last) && piece.len() == 2 && is_whole && is_mark(before) => (0, 85),
        _ if is_letter(last) && !has_two_letters() => (0, 0),
        _ if matches!(&[before, last], b"-=" | b"=-" | b"ab" | b"ba") && alternates(8) => (0, 0),
        _ if alternates(4) => (48, if is_mark(last) { 85 } else { 0 }),
        _ if piece.len() > 3 => (90, 0),
        _ if piece.len() == 3 => (0, 80),
        _ => (0, 0),
    };
    Least {
        always: always * ONE / 100,
        if_unfamiliar: if_unfamiliar * ONE / 100,
    }
}

/// Whether `character` draws a box or a block, and is the first or the third of its run.
#[inline(always)]
fn opens_drawn_run(history: u128, character: u32) -> bool {
    let repeats = (history ^ history >> 21).trailing_zeros() / 21;
    matches!(character, 0x2500..=0x25ff) && matches!(repeats, 0 | 2)
}

/// Whether `character` is the third or later of a run that the tokenizer has no token for. Beyond ASCII, only what draws
/// rules or pads has such tokens. `history` holds the latest characters, this one too, in 21 bits each.
#[inline(always)]
fn is_costly_repeat(history: u128, character: u32) -> bool {
    let is_filler = matches!(
        character,
        0xa0 | 0x2014 | 0x2026 | 0x2500..=0x25a1 | 0x3000 | 0xfffd
    );
    (history ^ history >> 21) & ((1 << 42) - 1) == 0 && !is_filler
}

/// Where the tokenizer ends the piece at `start`. Everything beyond ASCII is taken for a lower-case letter.
#[inline(always)]
fn piece_end(line: &[u8], start: usize) -> usize {
    let first = line[start];
    let second = if start + 1 < line.len() {
        line[start + 1]
    } else {
        b'\n'
    };
    if first.is_ascii_digit() {
        return run_end(&line[..line.len().min(start + 3)], start, |byte| {
            byte.is_ascii_digit()
        });
    }
    if is_letter(first) || (is_letter(second) && first != b'\r') {
        let capitals_end = run_end(line, start + usize::from(!is_letter(first)), |byte| {
            byte.is_ascii_uppercase()
        });
        return run_end(
            line,
            capitals_end,
            |byte| matches!(byte, b'a'..=b'z' | 0x80..),
        );
    }
    if is_mark(first) || (first == b' ' && is_mark(second)) {
        return run_end(line, run_end(line, start + 1, is_mark), |byte| {
            matches!(byte, b'\r' | b'\n')
        });
    }
    // The last white space before anything else goes with that, or stands alone.
    let end = run_end(line, start, is_space);
    if end == line.len() {
        end
    } else {
        (end - 1).max(start + 1)
    }
}

#[inline(always)]
fn run_end(line: &[u8], mut at: usize, belongs: impl Fn(u8) -> bool) -> usize {
    while at < line.len() && belongs(line[at]) {
        at += 1;
    }
    at
}

#[inline(always)]
fn is_letter(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | 0x80..)
}

#[inline(always)]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline(always)]
fn is_mark(byte: u8) -> bool {
    !is_letter(byte) && !is_space(byte) && !byte.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn joining_at_a_line_end_adds_no_cost(a in "[ \t\r\naB1;/é語]{0,12}\n", b in "[ \t\r\naB1;/é語]{0,12}") {
            let joined = estimate(&[&a[..], &b[..]].concat());
            prop_assert!(estimate(&a) <= joined && joined <= estimate(&a) + estimate(&b));
        }
    }
}
