//! reStructuredText: the headings, each spanning its section. Styles of underline rank in the order that they come in.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};
use crate::outline::found::Found;
use crate::outline::lines::lines;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "restructuredtext",
    extensions: &["rst"],
    separator: " > ",
    reader: OutlineReader::Scanner(scan),
    is_code: false,
    ..PLAIN
};

fn scan(text: &str) -> Vec<Found> {
    let all: Vec<_> = lines(text)
        .map(|(start, line)| (start, line.trim_end()))
        .collect();
    let mut found: Vec<Found> = Vec::new();
    // Each style is a mark, and whether it is above the title too. Its index here is its level.
    let mut styles = Vec::new();
    // The level and index of each section that has not ended.
    let mut open = Vec::new();
    for (index, pair) in all.windows(2).enumerate() {
        let [(start, title), (_, underline)] = *pair else {
            continue;
        };
        let above = index.checked_sub(1).map(|above| all[above]);
        let overline = above.filter(|(_, line)| *line == underline);
        let stands_apart = overline.is_some()
            || (above.is_none_or(|(_, line)| line.is_empty() || is_rule(line))
                && !title.starts_with([' ', '\t']));
        if !is_rule(underline)
            || title.is_empty()
            || is_rule(title)
            || !stands_apart
            || underline.len() < title.chars().count().min(4)
        {
            continue;
        }
        // Without a blank line before it, the rule above is the underline of another heading.
        let follows_gap = index < 2 || all[index - 2].1.is_empty();
        let overline = if follows_gap { overline } else { None };
        let style = (underline.as_bytes()[0], overline.is_some());
        if !styles.contains(&style) {
            styles.push(style);
        }
        let level = styles.iter().position(|each| *each == style);
        let top = overline.map_or(start, |(top, _)| top);
        while let Some((_, ended)) = open.pop_if(|(outer, _): &mut (_, usize)| *outer >= level) {
            found[ended].span.end = top;
        }
        open.push((level, found.len()));
        let name = start + title.len() - title.trim_start().len()..start + title.len();
        found.push(Found {
            kind: "heading",
            span: top..text.len(),
            head: name.clone(),
            name,
            ..Found::default()
        });
    }
    found
}

fn is_rule(line: &str) -> bool {
    line.bytes().next().is_some_and(|mark| {
        mark.is_ascii_punctuation()
            && line != "::"
            && line != ".."
            && line.bytes().all(|byte| byte == mark)
    })
}
