//! The shape of a log: each distinct error once, with its count and the line of code that it came from, and the log's
//! first and last lines.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::ends::{FileEnds, KEPT_LINES, LINE_CHARS};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::read::frames::{Frame, frames_in, has_python_frame};
use crate::read::search::matches::without_numbers;
use crate::source::{FileText, Kind, Source, Workspace};

/// Errors of further kinds are only counted, which bounds the memory.
const MAX_DISTINCT: usize = 2000;
const MAX_SHOWN: usize = 15;
/// So many frames of one trace are kept, and a trace is looked for in so many lines after its error.
const MAX_FRAMES: usize = 60;

/// Frames below these folders are in other people's code, even where the root has a file of the same name.
const FOREIGN_FOLDERS: [&str; 6] = [
    "node_modules/",
    "site-packages/",
    "/lib/python",
    "/.cargo/",
    "/rustc/",
    "/pkg/mod/",
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the regex is valid")
}

/// The words that the counts at the top of the shape are of. They are given as patterns, to be passed as `pattern`.
const TROUBLE_WORDS: &str = "error|fatal|panic|exception|fail";
const WARNING_WORDS: &str = "warn";
static TROUBLE: LazyLock<Regex> = LazyLock::new(|| regex(&format!("(?i-u){TROUBLE_WORDS}")));
static WARNING: LazyLock<Regex> = LazyLock::new(|| regex(&format!("(?i-u){WARNING_WORDS}")));

/// Of the lines with those words, the ones that report an error: not `test_error_page PASSED` or `errors.py`.
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?-u)(?i:(?:^|[^\w/.-])(?:error|fatal|panic|panicked|exception|fail|failed|failure)(?:$|[^\w/.-]|\.(?:$|\s)))|[a-zA-Z](?:Error|Exception)(?::|$)",
    )
});
/// Errors that have none of those words: levels of loggers, and what shells, linkers and test runners print.
static OTHER_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\b(?:CRITICAL|CRIT|SEVERE|EMERG|ERR|ERRO|FTL)\b|\[(?:crit|emerg|alert)\]|^[EF]\d{4} \d",
        r"Segmentation fault|core dumped|\bSIG(?:SEGV|ABRT|BUS|ILL|FPE)\b|Sanitizer: ",
        r"^(?:Aborted|Killed)\b|[Oo]ut of memory|OOMKilled|[Nn]o space left",
        r"command not found|: not found$|No such file or directory|Permission denied|\*\*\* .*Stop\.",
        r"undefined reference to|[Uu]ndefined symbol|multiple definition of",
        r"^\s*not ok\b|^E +assert ",
    ];
    regex(&format!("(?-u){}", patterns.join("|")))
});
/// The lines of a trace, and reports that all is well.
static NO_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?-u)^\s+(?:at |File "|raise |throw )|above exception|# (?:TODO|SKIP)|\b0 (?:failed|errors?)\b|(?i:error|fail\w*)"?[=:] ?(?:0\b|null|nil|false)"#,
    )
});

/// Lines that differ only in their numbers and IDs, and not in a code such as `E0308` or `HTTP 404`.
struct LoggedError {
    text: String,
    first_line: usize,
    count: usize,
    /// The first of them, for as long as all are exactly that.
    same_line: Option<String>,
    /// Those of its first trace, the innermost first.
    frames: Vec<Frame>,
}

/// How many lines have some word, and where they lie.
#[derive(Default)]
struct LineTally {
    lines: usize,
    first: usize,
    last: usize,
}

#[derive(Default)]
struct LogScan {
    trouble: LineTally,
    warnings: LineTally,
    errors: Vec<LoggedError>,
    index_by_kind: HashMap<String, usize>,
    /// Error lines that found no place among `errors`.
    uncounted: usize,
    /// The frames of a Python traceback whose message is yet to come, the outermost first.
    traceback: Vec<Frame>,
    /// The error whose trace may follow it.
    awaiting_trace: Option<usize>,
}

pub(super) fn shapes(workspace: &Workspace, text: &FileText) -> Result<Vec<String>> {
    let mut scan = LogScan::default();
    let ends = FileEnds::of_log(text, &workspace.control, |number, line| {
        scan.take(number, line)
    })?;
    let mut top = format!("{}\n", count(ends.total_lines, "line"));
    scan.trouble.write(&mut top, TROUBLE_WORDS);
    scan.warnings.write(&mut top, WARNING_WORDS);
    let mut code = CodeFinder {
        workspace,
        files: None,
    };
    let described: Vec<_> = scan
        .errors
        .iter()
        .take(MAX_SHOWN)
        .map(|error| error.describe(&mut code))
        .collect();
    let shape = |errors: usize, lines: usize| {
        let mut out = top.clone();
        if !scan.errors.is_empty() {
            let shown = errors.min(described.len());
            let at_least = if scan.uncounted > 0 { "over " } else { "" };
            let part = if shown < scan.errors.len() {
                format!(", of which the first {shown}")
            } else {
                String::new()
            };
            put!(
                out,
                "{at_least}{}{part}:",
                count(scan.errors.len(), "distinct error")
            );
            out += &described[..shown].concat();
            if lines > 0 {
                put!(out, "its first and last lines:");
            }
        }
        out + &ends.text(lines)
    };
    Ok(vec![
        shape(MAX_SHOWN, KEPT_LINES),
        shape(MAX_SHOWN, 5),
        shape(MAX_SHOWN, 2),
        shape(8, 2),
        shape(3, 0),
        shape(0, 0),
    ])
}

impl LogScan {
    fn take(&mut self, number: usize, line: &[u8]) {
        if WARNING.is_match(line) {
            self.warnings.add(number);
        }
        let mut error = None;
        if TROUBLE.is_match(line) {
            self.trouble.add(number);
            error = ERROR.find(line);
        }
        // In a traceback, an indented line is a line of code, whatever its words.
        let is_code = !self.traceback.is_empty() && line.starts_with(b"    ");
        if !is_code
            && let Some(found) = error.or_else(|| OTHER_ERROR.find(line))
            && !NO_ERROR.is_match(line)
        {
            return self.take_error(number, &String::from_utf8_lossy(line), found.start());
        }
        let may_have_frame =
            self.awaiting_trace.is_some() || memchr::memmem::find(line, b"\", line ").is_some();
        if may_have_frame {
            self.take_frames(number, &String::from_utf8_lossy(line));
        }
        if line.ends_with(b"(most recent call last):") {
            self.traceback.clear();
        }
    }

    /// `offset` is where in `line` the word stands that makes it an error.
    fn take_error(&mut self, number: usize, line: &str, offset: usize) {
        let traceback = std::mem::take(&mut self.traceback);
        self.awaiting_trace = None;
        let kind = without_numbers(line);
        if let Some(index) = self.index_by_kind.get(&kind) {
            let error = &mut self.errors[*index];
            error.count += 1;
            error.same_line.take_if(|first| first.as_str() != line);
            return;
        }
        if self.errors.len() == MAX_DISTINCT {
            self.uncounted += 1;
            return;
        }
        if traceback.is_empty() {
            self.awaiting_trace = Some(self.errors.len());
        }
        let mut frames: Vec<_> = traceback.into_iter().rev().collect();
        frames.extend(frames_in(line));
        self.index_by_kind.insert(kind, self.errors.len());
        self.errors.push(LoggedError {
            text: around(line, offset),
            same_line: Some(line.to_owned()),
            first_line: number,
            count: 1,
            frames,
        });
    }

    fn take_frames(&mut self, number: usize, line: &str) {
        if has_python_frame(line) {
            self.awaiting_trace = None;
            if self.traceback.len() == MAX_FRAMES {
                self.traceback.remove(0);
            }
            self.traceback.extend(frames_in(line).into_iter().next());
            return;
        }
        let Some(index) = self.awaiting_trace else {
            return;
        };
        let error = &mut self.errors[index];
        // A trace is indented. The log's next entry is not, and may name its own place, as `main.go:12: listening` does.
        let is_indented = line.starts_with([' ', '\t']);
        let is_new_entry =
            !is_indented && line.starts_with(|c: char| c.is_ascii_digit() || c == '[');
        if is_new_entry || number > error.first_line + MAX_FRAMES {
            self.awaiting_trace = None;
        } else if is_indented {
            error.frames.extend(frames_in(line));
        }
    }
}

/// The line, cut so that what stands at `offset` shows.
fn around(line: &str, offset: usize) -> String {
    if offset <= LINE_CHARS * 2 / 3 {
        return clip(line.trim(), LINE_CHARS).into_owned();
    }
    let start = line.floor_char_boundary(offset - LINE_CHARS / 3);
    format!("…{}", clip(&line[start..], LINE_CHARS))
}

impl LineTally {
    fn add(&mut self, number: usize) {
        // A long line comes in several pieces.
        if number == self.last {
            return;
        }
        if self.lines == 0 {
            self.first = number;
        }
        self.lines += 1;
        self.last = number;
    }

    fn write(&self, out: &mut String, words: &str) {
        if self.lines > 0 {
            put!(
                out,
                "(?i){words} matches {}, from line {} to {}",
                count(self.lines, "line"),
                self.first,
                self.last
            );
        }
    }
}

impl LoggedError {
    fn describe(&self, code: &mut CodeFinder) -> String {
        let mut out = format!("{}:{}", self.first_line, self.text);
        if self.same_line.is_none() {
            out += &format!(" [{} lines like this]", self.count);
        } else if self.count > 1 {
            out += &format!(" [{} times]", self.count);
        }
        out.push('\n');
        if let Some(line) = self.frames.iter().find_map(|frame| code.line_at(frame)) {
            put!(out, " at {line}");
        }
        out
    }
}

/// Finds the lines of the root that frames name.
struct CodeFinder<'a> {
    workspace: &'a Workspace,
    /// Every file of the root, listed when the first frame needs it.
    files: Option<Vec<RelPath>>,
}

impl CodeFinder<'_> {
    /// `src/db.py:128: raise Busy()`, if the frame is in a file of the root that may be shown.
    fn line_at(&mut self, frame: &Frame) -> Option<String> {
        if frame.line == 0
            || FOREIGN_FOLDERS
                .iter()
                .any(|folder| frame.path.contains(folder))
        {
            return None;
        }
        let given = self
            .file_named(frame.path.trim_start_matches("./"))?
            .to_argument();
        let mut source = Source::new(self.workspace, None).ok()?;
        let path = source.resolve(&given).ok()?;
        let text = source.content(&path).ok()?.text(&path).ok()?;
        let window = text
            .window(
                &[frame.line..=frame.line],
                1,
                4 * LINE_CHARS,
                &self.workspace.control,
            )
            .ok()?;
        let line = window.text.trim();
        (!line.is_empty()).then(|| format!("{path}:{}: {}", frame.line, clip(line, LINE_CHARS)))
    }

    /// The file of the root that `printed` means. A log may come from another machine, so the longest path that ends
    /// it counts. Java prints a bare name, which counts if only one file has it.
    fn file_named(&mut self, printed: &str) -> Option<&RelPath> {
        let files = self.files.get_or_insert_with(|| {
            let walked = self.workspace.walk(&RelPath::default(), |visit| {
                (visit.kind == Kind::File).then_some(())
            });
            walked
                .map(|walked| walked.found.into_iter().map(|(path, ())| path).collect())
                .unwrap_or_default()
        });
        let ends_with =
            |whole: &[u8], end: &[u8]| matches!(whole.strip_suffix(end), Some([] | [.., b'/']));
        let printed = printed.as_bytes();
        let at_its_end = files
            .iter()
            .filter(|path| ends_with(printed, path.as_bytes()));
        if let Some(longest) = at_its_end.max_by_key(|path| path.as_bytes().len()) {
            return Some(longest);
        }
        let mut ending_so = files
            .iter()
            .filter(|path| ends_with(path.as_bytes(), printed));
        let first = ending_so.next()?;
        ending_so.next().is_none().then_some(first)
    }
}
