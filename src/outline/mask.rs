//! Overwrites what would derail a reader with harmless text of the same length, so that offsets stay true.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::definition::Definition;
use super::lines::lines;

/// A pattern is followed no further than this.
const MAX_PATTERN_BYTES: usize = 256;

/// The text without the marker lines of its merge conflicts, and the lines that each conflict spans.
pub(super) fn conflicts(text: &str) -> (Cow<'_, str>, Vec<RangeInclusive<usize>>) {
    let (mut markers, mut open, mut conflicts) = (Vec::new(), Vec::new(), Vec::new());
    let has_any = memchr::memmem::find(text.as_bytes(), b"\n>>>>>>>").is_some();
    let mut first = 0;
    for (number, (start, line)) in (1..).zip(lines(if has_any { text } else { "" })) {
        let range = start..start + line.len();
        match line.split(' ').next().unwrap_or_default() {
            "<<<<<<<" => (first, open) = (number, vec![range]),
            "|||||||" | "=======" if !open.is_empty() => open.push(range),
            ">>>>>>>" if open.len() > 1 => {
                markers.extend(open.drain(..).chain([range]));
                conflicts.push(first..=number);
            }
            _ => {}
        }
    }
    (overwritten(text, &markers, ' '), conflicts)
}

/// Takes each definition that ends inside a conflict on to its closing marker, if it holds the opening one.
pub(super) fn close_conflicts(definitions: &mut [Definition], conflicts: &[RangeInclusive<usize>]) {
    for each in definitions {
        let around =
            conflicts.get(conflicts.partition_point(|conflict| *conflict.end() < each.end_line));
        let is_open = |conflict: &&RangeInclusive<usize>| {
            each.start_line < *conflict.start() && each.end_line + 1 == *conflict.end()
        };
        each.end_line += usize::from(around.filter(is_open).is_some());
    }
}

/// The text without Bash's extended patterns, such as `@(a|b)`, most of which its grammar does not know.
pub(super) fn extended_globs(text: &str) -> Cow<'_, str> {
    let (bytes, mut patterns) = (text.as_bytes(), Vec::<Range<usize>>::new());
    for open in memchr::memchr_iter(b'(', bytes) {
        let is_new = patterns.last().is_none_or(|last| last.end < open);
        if !is_new
            || !matches!(bytes[..open], [.., before, b'@' | b'!' | b'?' | b'*' | b'+'] if !b"$\\".contains(&before))
        {
            continue;
        }
        let is_plain = |byte: &&u8| !byte.is_ascii_whitespace() && !b"\"'`\\{}".contains(byte);
        let mut depth = 0;
        let close = bytes[open..]
            .iter()
            .take(MAX_PATTERN_BYTES)
            .take_while(is_plain)
            .position(|byte| {
                depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
                depth == 0
            });
        patterns.extend(
            close
                .filter(|close| *close > 1)
                .map(|close| open - 1..open + close + 1),
        );
    }
    overwritten(text, &patterns, 'x')
}

/// The text without `dynamic`, an ordinary name that Kotlin's grammar always takes for a keyword.
pub(super) fn soft_keyword(text: &str) -> Cow<'_, str> {
    let initials: Vec<_> = text
        .match_indices("dynamic")
        .map(|(start, _)| start..start + 1)
        .collect();
    overwritten(text, &initials, 'x')
}

fn overwritten<'a>(text: &'a str, ranges: &[Range<usize>], filler: char) -> Cow<'a, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for range in ranges {
        out.push_str(&text[out.len()..range.start]);
        out.extend(std::iter::repeat_n(filler, range.len()));
    }
    out.push_str(&text[out.len()..]);
    out.into()
}
