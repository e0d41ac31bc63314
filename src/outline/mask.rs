//! Overwrites what would derail a reader with harmless text of the same length, so that offsets stay true.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::definition::Definition;
use super::lines::lines;

/// The text without the marker lines of its merge conflicts, and the lines that each conflict spans.
pub(super) fn conflicts(text: &str) -> (Cow<'_, str>, Vec<RangeInclusive<usize>>) {
    if memchr::memmem::find(text.as_bytes(), b"\n>>>>>>>").is_none() {
        return (text.into(), Vec::new());
    }
    let mut markers = Vec::new();
    let mut conflicts = Vec::new();
    // The marker lines of a conflict count only once it is seen to close.
    let mut open_markers = Vec::new();
    let mut first_line = 0;
    for (number, (start, line)) in (1..).zip(lines(text)) {
        let range = start..start + line.len();
        match line.split(' ').next().unwrap_or_default() {
            "<<<<<<<" => {
                first_line = number;
                open_markers = vec![range];
            }
            "|||||||" | "=======" if !open_markers.is_empty() => open_markers.push(range),
            ">>>>>>>" if open_markers.len() > 1 => {
                markers.append(&mut open_markers);
                markers.push(range);
                conflicts.push(first_line..=number);
            }
            _ => {}
        }
    }
    (overwritten(text, &markers, ' '), conflicts)
}

/// A definition that holds a conflict's opening marker, and ends just before the closing one, takes that in too.
pub(super) fn close_conflicts(definitions: &mut [Definition], conflicts: &[RangeInclusive<usize>]) {
    for each in definitions {
        let next = conflicts.partition_point(|conflict| *conflict.end() < each.end_line);
        if let Some(conflict) = conflicts.get(next)
            && each.start_line < *conflict.start()
            && each.end_line + 1 == *conflict.end()
        {
            each.end_line += 1;
        }
    }
}

/// The text with `filler`, which is ASCII, for each byte of `ranges`. They are in order and do not overlap.
pub(super) fn overwritten<'a>(
    text: &'a str,
    ranges: &[Range<usize>],
    filler: char,
) -> Cow<'a, str> {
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
