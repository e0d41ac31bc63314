//! Some grammars save their state in a buffer of 1,024 bytes, and abort the process when they overrun it. A language
//! guards against that with its entry's `can_take`. The guard here is one that several of them need.

/// Whether no line is indented by 120 columns or more, for the grammars that save each level of indentation. YAML's
/// `-`, `?` and `:` open levels too.
pub(in crate::outline) fn has_shallow_indentation(text: &str) -> bool {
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
