//! Markdown: the headings outside lists and quotes, each spanning its section.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::lines::lines;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "markdown",
    extensions: &["md", "markdown", "mdx", "mdc"],
    separator: " > ",
    reader: OutlineReader::Scanner(scan),
    is_code: false,
    ..PLAIN
};

const MAX_FORMULA_LINES: usize = 30;

fn scan(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    // The level and index of each section that has not ended.
    let mut open = Vec::new();
    let mut depth = 0;
    let body = front_matter_end(text).unwrap_or(0);
    for (event, range) in Parser::new_ext(&text[body..], Options::ENABLE_TABLES).into_offset_iter()
    {
        if let (Event::Start(Tag::Heading { level, .. }), 0) = (&event, depth)
            && !is_in_formula(text, body + range.start..body + range.end)
        {
            let start = body + range.start;
            let title = title(text[start..body + range.end].trim_end());
            while let Some((_, index)) = open.pop_if(|(outer, _)| *outer >= *level) {
                let ended: &mut Found = &mut found[index];
                ended.span.end = start;
            }
            open.push((*level, found.len()));
            found.push(Found {
                kind: "heading",
                span: start..text.len(),
                head: start..start + title.end,
                name: start + title.start..start + title.end,
                ..Found::default()
            });
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    found
}

/// The parser's own option would also take a rule in the middle of a page for the start of front matter.
fn front_matter_end(text: &str) -> Option<usize> {
    let mut lines = lines(text);
    let fence = lines.next()?.1.trim_end();
    if !matches!(fence, "---" | "+++") || lines.clone().next()?.1.trim().is_empty() {
        return None;
    }
    let (start, line) = lines.find(|(_, line)| [fence, "..."].contains(&line.trim_end()))?;
    Some(start + line.len())
}

/// The heading without its underline or its `#` marks.
fn title(heading: &str) -> Range<usize> {
    if let Some((above, _)) = heading.rsplit_once('\n') {
        return 0..above.trim_end().len();
    }
    let rest = heading.trim_start_matches('#');
    let unclosed = rest.trim_end_matches('#');
    let title = if unclosed.ends_with([' ', '\t']) {
        unclosed
    } else {
        rest
    };
    let start = heading.len() - rest.trim_start().len();
    start..start + title.trim().len()
}

/// Whether a `$$` of the same paragraph is open at the last line of `heading`.
fn is_in_formula(text: &str, heading: Range<usize>) -> bool {
    let is_filled = |line: &&str| !line.trim().is_empty();
    let above = text[..heading.end]
        .trim_end()
        .rsplit('\n')
        .skip(1)
        .take(MAX_FORMULA_LINES)
        .take_while(is_filled);
    let is_open = above.map(|line| line.matches("$$").count()).sum::<usize>() % 2 == 1;
    is_open
        && text[heading.end..]
            .lines()
            .take(MAX_FORMULA_LINES)
            .any(|line| line.contains("$$"))
}
