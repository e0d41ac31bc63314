//! Colours for the text of replies and errors, line by line. Taking them out gives the text back.

use anstyle::{AnsiColor, Style};

const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const PLACE: Style = AnsiColor::Cyan.on_default();
const ID: Style = AnsiColor::Yellow.on_default();
const HEADING: Style = Style::new().bold();

/// The styles of the labels that open a line.
const LABELS: [(&str, Style); 4] = [
    ("next:", PLACE.bold()),
    ("info:", PLACE.bold()),
    ("hint:", PLACE.bold()),
    ("warning:", ID.bold()),
];

pub fn reply(tool: &str, text: &str) -> String {
    let is_diff = tool.starts_with("git_diff") || tool == "git_show";
    let is_git = tool.starts_with("git_");
    lines(text, |line| {
        let by_tool = if is_diff {
            diff_line(line)
        } else {
            is_git.then(|| patch_line(line)).flatten()
        };
        label(line)
            .or(by_tool)
            .or_else(|| is_git.then(|| leading_id(line)).flatten())
    })
}

pub fn error(text: &str) -> String {
    lines(text, |line| match line.split_once(':') {
        Some((kind, _)) if kind.starts_with("error (") => Some((REMOVED.bold(), kind.len() + 1)),
        _ => label(line),
    })
}

/// A style, and how many bytes at the start of the line take it.
type StyledSpan = Option<(Style, usize)>;

fn lines(text: &str, span_of: impl Fn(&str) -> StyledSpan) -> String {
    let paint = |line: &str| match span_of(line.trim_end_matches(['\r', '\n'])) {
        Some((style, end)) => format!("{style}{}{style:#}{}", &line[..end], &line[end..]),
        None => line.to_owned(),
    };
    text.split_inclusive('\n').map(paint).collect()
}

fn label(line: &str) -> StyledSpan {
    LABELS
        .iter()
        .find(|(label, _)| line.starts_with(label))
        .map(|(label, style)| (*style, label.len()))
}

fn diff_line(line: &str) -> StyledSpan {
    let is_header = [
        "diff --git ",
        "--- a/",
        "+++ b/",
        "--- /dev/null",
        "+++ /dev/null",
    ];
    let style = match line.as_bytes().first()? {
        _ if is_header.iter().any(|start| line.starts_with(start)) => HEADING,
        b'+' => ADDED,
        b'-' => REMOVED,
        b'@' => PLACE,
        _ => return None,
    };
    Some((style, line.len()))
}

/// A changed line of a listing of patches, which opens with `[index]`.
fn patch_line(line: &str) -> StyledSpan {
    let (index, change) = line.strip_prefix('[')?.split_once(']')?;
    index.parse::<usize>().ok()?;
    diff_line(change.trim_start().get(..1)?).map(|(style, _)| (style, line.len()))
}

/// A patch ID or a commit.
fn leading_id(line: &str) -> StyledSpan {
    let word = line.split(' ').next()?;
    (word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .then_some((ID, word.len()))
}
