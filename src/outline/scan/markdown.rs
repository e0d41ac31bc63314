//! Markdown: headings, each spanning its section.

use std::ops::Range;

use super::lines;
use crate::outline::MAX_DEFINITIONS;
use crate::outline::found::Found;

/// A block in which `#` starts no heading.
enum Verbatim<'a> {
    Fence(&'a str),
    Until(&'static str),
}

pub(crate) fn scan(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut verbatim = None;
    // The lines that an underline would make a heading; nothing inside a list, a quote or a table.
    let mut paragraph: Option<Range<usize>> = None;
    let mut in_other_block = false;
    for (start, line) in lines(text).skip(front_matter_lines(text)) {
        if found.len() > MAX_DEFINITIONS {
            break;
        }
        let content = line.trim();
        if let Some(block) = &verbatim {
            if ends(block, content) {
                verbatim = None;
            }
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        let at = start + indent;
        let is_code = indent > 3 || line.starts_with('\t');
        let heading = match (hashed(content), underline_level(content), paragraph.clone()) {
            _ if is_code => None,
            (Some((level, title)), ..) => Some((level, at + title.start..at + title.end, at)),
            (_, Some(level), Some(title)) => Some((level, title.clone(), title.start)),
            _ => None,
        };
        if let Some((level, name, head_start)) = heading {
            while let Some((_, index)) = open.pop_if(|(outer, _)| *outer >= level) {
                found[index].span.end = head_start;
            }
            open.push((level, found.len()));
            let head = head_start..name.end;
            found.push(Found {
                kind: "heading",
                span: head_start..text.len(),
                head,
                name,
                ..Found::default()
            });
            (paragraph, in_other_block) = (None, false);
            continue;
        }
        verbatim = opens_verbatim(content).filter(|_| !is_code || in_other_block);
        if content.is_empty() || verbatim.is_some() || is_rule(content) {
            (paragraph, in_other_block) = (None, false);
        } else if in_other_block
            || opens_other_block(content)
            || (indent > 1 && paragraph.is_none())
        {
            (paragraph, in_other_block) = (None, true);
        } else {
            paragraph = Some(paragraph.map_or(at, |lines| lines.start)..at + content.len());
        }
    }
    found
}

fn front_matter_lines(text: &str) -> usize {
    let mut lines = text.lines().map(str::trim_end);
    let Some(fence @ ("---" | "+++")) = lines.next() else {
        return 0;
    };
    if lines.clone().next().is_none_or(str::is_empty) {
        return 0;
    }
    lines
        .position(|line| line == fence || line == "...")
        .map_or(0, |index| index + 2)
}

/// The level of a `## Title ##` line, and where its title is.
fn hashed(content: &str) -> Option<(usize, Range<usize>)> {
    let rest = content.trim_start_matches('#');
    let level = content.len() - rest.len();
    if !(1..=6).contains(&level) || !rest.starts_with([' ', '\t']) {
        return None;
    }
    let unclosed = rest.trim_end_matches('#');
    let title = if unclosed.ends_with([' ', '\t']) {
        unclosed.trim()
    } else {
        rest.trim()
    };
    let start = content.len() - rest.trim_start().len();
    Some((level, start..start + title.len()))
}

fn underline_level(content: &str) -> Option<usize> {
    let level = |mark| !content.is_empty() && content.bytes().all(|byte| byte == mark);
    [b'=', b'-']
        .into_iter()
        .position(level)
        .map(|index| index + 1)
}

fn is_rule(content: &str) -> bool {
    content.len() >= 3
        && b"-*_"
            .iter()
            .any(|&mark| content.bytes().all(|byte| byte == mark || byte == b' '))
}

fn after_list_marker(content: &str) -> Option<&str> {
    let numbered = content.trim_start_matches(|each: char| each.is_ascii_digit());
    let marks: &[char] = if numbered.len() < content.len() {
        &['.', ')']
    } else {
        &['-', '*', '+']
    };
    numbered.strip_prefix(marks)?.strip_prefix([' ', '\t'])
}

fn opens_other_block(content: &str) -> bool {
    content.starts_with(['>', '|', '<']) || after_list_marker(content).is_some()
}

fn opens_verbatim(content: &str) -> Option<Verbatim<'_>> {
    let content = after_list_marker(content).map_or(content, str::trim_start);
    for mark in ['`', '~'] {
        let info = content.trim_start_matches(mark);
        let fence = &content[..content.len() - info.len()];
        if fence.len() >= 3 && (mark == '~' || !info.contains('`')) {
            return Some(Verbatim::Fence(fence));
        }
    }
    let tags = [
        ("<!--", "-->"),
        ("<pre", "</pre>"),
        ("<script", "</script>"),
        ("<style", "</style>"),
    ];
    let (_, close) = tags
        .into_iter()
        .find(|(open, close)| content.starts_with(open) && !content.contains(close))?;
    Some(Verbatim::Until(close))
}

fn ends(block: &Verbatim<'_>, content: &str) -> bool {
    match block {
        Verbatim::Fence(fence) => {
            content.starts_with(fence) && content.bytes().all(|byte| byte == fence.as_bytes()[0])
        }
        Verbatim::Until(close) => content.contains(close),
    }
}
