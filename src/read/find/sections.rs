//! Tells the parts of a query apart. A query may be a whole issue, in which the title says most, and the template's
//! headings and the list of installed versions say nothing.

use std::sync::LazyLock;

use regex::Regex;

use crate::read::frames::{has_python_frame, without_frames};

/// What surrounds the words that the reporter wrote: an HTML comment or a URL, and as whole lines a heading, a check box
/// and a version such as `numpy: 1.26.4`.
static BOILERPLATE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"<!--(?s:.*?)-->",
        r"(?-u:https?://[!-~]+)",
        r"^(?:#{2,6} |- \[).*",
        r"^\*\*.*\*\*[ \r]*$",
        r"(?-u:^[-* ]*[\w.() -]{1,30}[:= ] *(?:v?\d+\.\d[!-~]*|None)(?: +[!-~]+)?[ \r]*$)",
    ];
    Regex::new(&format!("(?m){}", patterns.join("|"))).expect("the regex is valid")
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    /// The first line, and so all of a short query.
    Title,
    Prose,
    /// An example, a program's output or a stack trace.
    Code,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct QueryLine {
    pub section: Section,
    /// Without the paths and line numbers of frames.
    pub text: String,
}

/// The lines that say something, with the title first.
pub(super) fn lines_of(query: &str, has_frames: bool) -> Vec<QueryLine> {
    let (title, body) = title_and_body(query.trim());
    let line_of = |section: Section, text: &str| QueryLine {
        section,
        text: if has_frames {
            without_frames(text).into_owned()
        } else {
            text.to_owned()
        },
    };
    let mut lines = vec![line_of(Section::Title, title)];
    // Most queries have no body, and this spares them compiling the regex.
    if body.is_empty() {
        return lines;
    }
    let mut is_fenced = false;
    for text in BOILERPLATE.replace_all(body, "").lines() {
        if text.trim_start().starts_with("```") {
            is_fenced = !is_fenced;
        } else if !text.trim().is_empty() {
            let mut line = line_of(Section::Prose, text);
            let is_frame = line.text != text;
            let is_indented = ["\t", "    ", ">>>"]
                .iter()
                .any(|start| text.starts_with(start));
            if is_fenced || is_frame || is_indented {
                line.section = Section::Code;
            }
            lines.push(line);
        }
    }
    lines
}

/// The title of a Python traceback is its message, which comes last.
fn title_and_body(query: &str) -> (&str, &str) {
    if query.starts_with("Traceback")
        && has_python_frame(query)
        && let Some((_, trace)) = query.split_once('\n')
        && let Some((frames, message)) = trace.rsplit_once('\n')
    {
        return (message, frames);
    }
    query.split_once('\n').unwrap_or((query, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sections(query: &str) -> Vec<String> {
        let lines = lines_of(query, true).into_iter();
        lines
            .map(|line| format!("{:?}: {}", line.section, line.text.trim()))
            .collect()
    }

    #[test]
    fn an_issue_loses_its_template_and_its_versions() {
        let issue = "Pool hangs\r\n<!-- Please search\r\nfirst -->\r\n### What happened\r\n- [x] I read the docs\r\n\
            It waits, see https://example.com/log\r\n```py\r\npool.get()\r\n```\r\n**Versions**\r\nnumpy: 1.26.4\r\nscipy: None\r\n";
        assert_eq!(
            sections(issue),
            [
                "Title: Pool hangs",
                "Prose: It waits, see",
                "Code: pool.get()"
            ]
        );
    }

    #[test]
    fn the_message_of_a_traceback_is_its_title() {
        let trace =
            "Traceback (most recent call last):\n  File \"db.py\", line 3, in get\nBusy: no slot";
        assert_eq!(
            sections(trace),
            ["Title: Busy: no slot", "Code: File \" , in get"]
        );
    }
}
