//! Small pieces of wording that replies share.

use std::borrow::Cow;
use std::ops::Deref;

use super::labels::quote_impostors;

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        _ = writeln!($out, $($format)*);
    }};
}
pub(crate) use put;

/// Ends the last line, if it is open.
pub(crate) fn end_line(out: &mut String) {
    if !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
}

/// "1 line", "2 lines", "2 patches".
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// At most the first `chars` characters, and `…` if there were more.
pub(crate) fn clip(text: &str, chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// About `chars` characters from the two ends, and how many were left out between them.
pub(crate) fn clip_middle(text: &str, chars: usize) -> Cow<'_, str> {
    let total = text.chars().count();
    if total <= chars {
        return text.into();
    }
    let offset = |nth: usize| {
        text.char_indices()
            .nth(nth)
            .map_or(text.len(), |(offset, _)| offset)
    };
    let (head, tail) = (
        &text[..offset(chars.div_ceil(2))],
        &text[offset(total - chars / 2)..],
    );
    format!("{head}[… {} characters cut …]{tail}", total - chars).into()
}

/// A `warning:` line for each.
pub(crate) fn warnings(warnings: &[impl Deref<Target = str>]) -> String {
    warnings
        .iter()
        .map(|warning| format!("warning: {}\n", quote_impostors(warning, |_| false)))
        .collect()
}

/// The first few of `items` by name, and the rest as a count.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = impl std::fmt::Display>) -> String {
    const NAMED: usize = 8;
    let more = items.len().saturating_sub(NAMED);
    let names: Vec<_> = items
        .take(NAMED)
        .map(|item| clip_middle(&item.to_string(), 100).into_owned())
        .collect();
    if more > 0 {
        format!("{} and {more} more", names.join(", "))
    } else {
        names.join(", ")
    }
}

/// The commonest of `items`, each with its count.
pub(crate) fn most_common(items: impl Iterator<Item = String>) -> String {
    let mut counts = std::collections::BTreeMap::<String, usize>::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    some_of(
        counts
            .iter()
            .map(|(item, count)| format!("{item} ({count})")),
    )
}
