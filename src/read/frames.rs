//! The places that a stack trace or a compiler's message names, such as `File "app.py", line 12` and `src/db.rs:40:9`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)([\w@~./\\-]+\.[A-Za-z]\w*)(?:", line |:line |#L|:)(\d+)"#)
        .expect("the regex is valid")
});

/// A line of a file, as another program printed it. The path may be from another machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Frame {
    /// With `/` between its parts.
    pub path: String,
    pub line: usize,
}

/// The frames in `text`, in the order in which they are printed.
pub(super) fn frames_in(text: &str) -> Vec<Frame> {
    let mut frames = Vec::new();
    // Most texts have none, and this spares them compiling the regex.
    if !text.contains(|c: char| c.is_ascii_digit()) || !text.contains([':', '"', '#']) {
        return frames;
    }
    for found in PLACE.captures_iter(text) {
        if let Ok(line) = found[2].parse() {
            frames.push(Frame {
                path: found[1].replace('\\', "/"),
                line,
            });
        }
    }
    frames
}

/// The text with a space for each frame.
pub(super) fn without_frames(text: &str) -> Cow<'_, str> {
    PLACE.replace_all(text, " ")
}

/// Whether `text` has a frame as Python prints it. Unlike most languages, Python puts the innermost frame and the
/// message last.
pub(super) fn has_python_frame(text: &str) -> bool {
    text.contains("\", line ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_s_way_of_naming_a_line_is_read() {
        for (text, path) in [
            (
                r#"  File "/srv/app/db.py", line 12, in run"#,
                "/srv/app/db.py",
            ),
            ("    at run (app/db.js:12:5)", "app/db.js"),
            ("\tat app.Db.run(Db.java:12)", "Db.java"),
            (r"   at Db.Run() in app\Db.cs:line 12", "app/Db.cs"),
            ("see app/db.rb#L12", "app/db.rb"),
        ] {
            assert_eq!(
                frames_in(text),
                [Frame {
                    path: path.to_owned(),
                    line: 12
                }]
            );
        }
        assert_eq!(frames_in("started at 10:30:12"), []);
    }
}
