//! The size at which each known client cuts a reply itself, so that morsel can page first.

use morsel::ReplyLimit;

/// The start of the name that a client gives, with its tokens, bytes and lines.
///
/// Each is a little under the client's own figure, which leaves room for the estimate's error and for its wrapping.
const CLIENTS: [(&str, Option<usize>, usize, Option<usize>); 9] = [
    ("claude-code", Some(22_000), 49_000, None),
    // Cline counts the reply as a JSON string, with its escapes.
    ("cline", None, 6_800, None),
    // Codex counts a token as four bytes.
    ("codex", Some(9_000), 38_000, None),
    ("copilot-cli", None, 20_000, None),
    ("gemini", None, 39_000, None),
    ("kilo", None, 50_000, Some(1_950)),
    ("opencode", None, 50_000, Some(1_950)),
    ("visual-studio-code", None, 8_000, None),
    ("vscode", None, 8_000, None),
];

pub fn of_client(name: &str) -> ReplyLimit {
    let name = name
        .trim_start_matches('@')
        .to_lowercase()
        .replace([' ', '_'], "-");
    let mut limit = ReplyLimit::default();
    if let Some(&(_, tokens, bytes, lines)) =
        CLIENTS.iter().find(|(start, ..)| name.starts_with(start))
    {
        (limit.tokens, limit.bytes, limit.lines) = (tokens, Some(bytes), lines);
    }
    limit
}
