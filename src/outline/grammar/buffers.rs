//! Some grammars save their state in a buffer of 1,024 bytes, and abort the process when they overrun it.
//! These tests tell which texts they can be given.

use crate::outline::lex::is_word_byte;

/// Python and YAML save each level of indentation.
pub(in crate::outline) fn shallow_indentation(text: &str) -> bool {
    let width = |byte| if byte == b'\t' { 8 } else { 1 };
    let margin = |line: &str| {
        line.bytes()
            .take_while(|byte| b" \t\x0c-?:".contains(byte))
            .map(width)
            .sum::<usize>()
    };
    let is_rule = |line: &str| line.trim_start().bytes().all(|byte| byte == b'-');
    text.split(['\n', '\r'])
        .all(|line| margin(line) < 120 || is_rule(line))
}

/// YAML also counts its lines in 16 bits.
pub(in crate::outline) fn short_and_shallow(text: &str) -> bool {
    text.lines().count() < 32_000 && shallow_indentation(text)
}

/// Ruby saves each string and here-document that is open, and the length of a label in one byte.
pub(in crate::outline) fn few_open_strings(text: &str) -> bool {
    let mut labels: Vec<&str> = Vec::new();
    let mut braces = 0usize;
    text.lines().all(|line| {
        if let Some(ended) = labels.iter().position(|label| *label == line.trim()) {
            labels.remove(ended);
        }
        let mut deepest = 0;
        for at in memchr::memchr2_iter(b'{', b'}', line.as_bytes()) {
            braces = if line.as_bytes()[at] == b'{' {
                braces + 1
            } else {
                braces.saturating_sub(1)
            };
            deepest = deepest.max(braces);
        }
        let (known, mut before) = (labels.len(), line.split("<<").next().unwrap_or_default());
        let mut shifts = 0;
        for after in line.split("<<").skip(1) {
            // `a<<b` is most likely a shift, so it counts on its own line only.
            match (heredoc_label(after), before.bytes().next_back()) {
                ("", _) => {}
                (label, Some(byte)) if is_word_byte(byte) || byte == b')' => {
                    shifts += label.len() + 4
                }
                (label, _) => labels.push(label),
            }
            before = after;
        }
        let saved = shifts + labels.iter().map(|label| label.len() + 4).sum::<usize>();
        deepest < 100
            && saved < 500
            && shifts < 250
            && labels[known..].iter().all(|label| label.len() < 250)
    })
}

fn heredoc_label(after_angles: &str) -> &str {
    let rest = after_angles
        .strip_prefix(['-', '~'])
        .unwrap_or(after_angles);
    match rest.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => rest[1..].split(quote).next().unwrap_or_default(),
        _ => &rest[..rest.bytes().take_while(|&byte| is_word_byte(byte)).count()],
    }
}
