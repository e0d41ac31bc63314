//! Overwrites what would derail a reader with harmless text of the same length, so that offsets stay true.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::definition::Definition;
use super::lines::lines;

/// A pattern is followed no further than this.
const MAX_PATTERN_BYTES: usize = 256;
const MAX_ANNOTATION_BYTES: usize = 4096;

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

pub(super) fn shell(text: &str) -> Cow<'_, str> {
    match false_end_words(text) {
        Cow::Borrowed(text) => extended_globs(text),
        Cow::Owned(text) => extended_globs(&text).into_owned().into(),
    }
}

/// The text without the start of each line of a here-document that only begins with its end word.
fn false_end_words(text: &str) -> Cow<'_, str> {
    let (mut initials, mut pending, mut end_word) = (Vec::new(), Vec::new(), None);
    for (start, line) in lines(text) {
        let bare = line.trim_start();
        match end_word {
            Some(word) if bare == word => {
                end_word = None;
                initials.append(&mut pending);
            }
            Some(word) => pending.extend(
                bare.starts_with(word)
                    .then(|| start + line.len() - bare.len())
                    .map(|at| at..at + 1),
            ),
            None => {
                let after = line
                    .split_once("<<")
                    .map(|(_, after)| after.trim_start_matches(['-', ' ', '"', '\'', '\\']));
                let word = after.and_then(|after| {
                    after
                        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .next()
                });
                end_word = word.filter(|word| {
                    word.starts_with(char::is_alphabetic)
                        && !line.contains("((")
                        && !bare.starts_with('#')
                });
            }
        }
    }
    overwritten(text, &initials, '.')
}

/// The text without Bash's extended patterns, such as `@(a|b)`, most of which its grammar does not know.
fn extended_globs(text: &str) -> Cow<'_, str> {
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

/// The text without two things that mislead Kotlin's grammar: `dynamic`, an ordinary name that it takes for a keyword,
/// and annotations at the top level, after two of which it takes a declaration for an expression. Each of those
/// becomes a modifier, so that the declaration still begins there.
pub(super) fn kotlin(text: &str) -> Cow<'_, str> {
    const MODIFIER: &str = "open";
    let mut annotations = Vec::<Range<usize>>::new();
    for (start, line) in
        lines(text).filter(|(_, line)| line.starts_with('@') && !line.starts_with("@file"))
    {
        let rest = line[1..].trim_start_matches(|c: char| c.is_alphanumeric() || "_.:".contains(c));
        let (open, mut depth, mut in_string) = (start + line.len() - rest.len(), 0, false);
        let is_closed = |byte| {
            in_string ^= byte == b'"';
            depth += i32::from(byte == b'(' && !in_string) - i32::from(byte == b')' && !in_string);
            depth == 0
        };
        let end = match rest.starts_with('(') {
            true => text[open..]
                .bytes()
                .take(MAX_ANNOTATION_BYTES)
                .position(is_closed)
                .map(|close| open + close + 1),
            false => Some(open),
        };
        let is_new = annotations.last().is_none_or(|last| last.end <= start);
        annotations.extend(
            end.filter(|end| is_new && end - start >= MODIFIER.len())
                .map(|end| start..end),
        );
    }
    let initials: Vec<_> = text
        .match_indices("dynamic")
        .map(|(start, _)| start..start + 1)
        .collect();
    let mut masked =
        overwritten(&overwritten(text, &initials, 'x'), &annotations, ' ').into_owned();
    annotations
        .iter()
        .for_each(|each| masked.replace_range(each.start..each.start + MODIFIER.len(), MODIFIER));
    masked.into()
}

/// Of a Vue or Svelte component, only what its `<script>` elements hold.
pub(super) fn scripts(text: &str) -> Cow<'_, str> {
    let (mut markup, mut from) = (Vec::new(), 0);
    for (start, _) in lines(text).filter(|(_, line)| line.trim_start().starts_with("<script")) {
        let mut in_string = false;
        let is_tag_end = |byte| {
            in_string ^= byte == b'"';
            byte == b'>' && !in_string
        };
        if let Some(open) = text[start..]
            .bytes()
            .position(is_tag_end)
            .filter(|_| start >= from)
        {
            markup.push(from..start + open + 1);
            from = text[start + open..]
                .find("</script")
                .map_or(text.len(), |close| start + open + close);
        }
    }
    markup.push(from..text.len());
    overwritten(text, &markup, '\n')
}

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
