//! Keeps the repository's text from passing for morsel's own.
//!
//! An agent acts on a line that opens with `next:`, `hint:` or `warning:`. A commit message, a blamed line, a file's
//! name or a hook's output can hold such a line too, so every reply and error goes through [`quote_impostors`].

const LABELS: [&str; 3] = ["next:", "hint:", "warning:"];

/// Goes before a line that only looks like morsel's, as before a quotation in a mail.
const QUOTE: &str = "> ";

/// What a terminal or a language's "split into lines" may take for the end of a line.
const LINE_BREAKS: [char; 10] = [
    '\n', '\r', '\u{b}', '\u{c}', '\u{1c}', '\u{1d}', '\u{1e}', '\u{85}', '\u{2028}', '\u{2029}',
];

/// `text` with `> ` before each line that opens with one of morsel's labels, unless it `is_exempt`.
///
/// `is_exempt` sees every line, in order and with its line break.
pub(crate) fn quote_impostors(text: &str, mut is_exempt: impl FnMut(&str) -> bool) -> String {
    let mut quoted = String::with_capacity(text.len());
    for line in text.split_inclusive(LINE_BREAKS) {
        if !is_exempt(line) && LABELS.iter().any(|label| line.starts_with(label)) {
            quoted.push_str(QUOTE);
        }
        quoted.push_str(line);
    }
    quoted
}

/// Follows the fences of backticks between which a reply has a file's content, byte for byte.
#[derive(Default)]
pub(crate) struct Fences {
    /// The length of the fence that is open.
    open: Option<usize>,
}

impl Fences {
    /// Takes the next line, and says whether a fence is open after it.
    pub fn encloses(&mut self, line: &str) -> bool {
        let backticks = line.len() - line.trim_start_matches('`').len();
        if backticks >= 3 && &line[backticks..] == "\n" {
            if self.open.is_none() {
                self.open = Some(backticks);
            } else if self.open == Some(backticks) {
                self.open = None;
            }
        }
        self.open.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_label_that_opens_a_line_is_quoted() {
        let text = "next: a\nsee next: b\rhint: c\u{2028}warning: d\n+next: e";
        assert_eq!(
            quote_impostors(text, |_| false),
            "> next: a\nsee next: b\r> hint: c\u{2028}> warning: d\n+next: e"
        );
    }

    #[test]
    fn fenced_content_stays_exact() {
        let mut fences = Fences::default();
        let text = "next: name\n````\n```\nnext: content\n````\nnext: name\n";
        assert_eq!(
            quote_impostors(text, |line| fences.encloses(line)),
            "> next: name\n````\n```\nnext: content\n````\n> next: name\n"
        );
    }
}
