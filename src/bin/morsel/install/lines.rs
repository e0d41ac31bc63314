//! A file's line ends and byte order mark, which an edit follows.

pub const BOM: &str = "\u{feff}";

pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// The text less the line end that it ends with.
pub fn without_line_end(text: &str) -> Option<&str> {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n'))
}
