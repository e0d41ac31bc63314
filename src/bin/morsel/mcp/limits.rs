//! The size at which each known client cuts a reply itself, so that morsel can page first.

use morsel::ReplyLimit;

/// Each limit is a little under the client's own, which leaves room for the estimate's error and for its wrapping.
struct ClientLimit {
    /// The start of the name that the client gives.
    name: &'static str,
    bytes: usize,
    tokens: Option<usize>,
    lines: Option<usize>,
}

const fn in_bytes(name: &'static str, bytes: usize) -> ClientLimit {
    ClientLimit {
        name,
        bytes,
        tokens: None,
        lines: None,
    }
}

const CLIENTS: [ClientLimit; 9] = [
    ClientLimit {
        tokens: Some(22_000),
        ..in_bytes("claude-code", 49_000)
    },
    // Cline counts the reply as a JSON string, with its escapes.
    in_bytes("cline", 6_800),
    // Codex counts a token as four bytes.
    ClientLimit {
        tokens: Some(9_000),
        ..in_bytes("codex", 38_000)
    },
    in_bytes("copilot-cli", 20_000),
    in_bytes("gemini", 39_000),
    ClientLimit {
        lines: Some(1_950),
        ..in_bytes("kilo", 50_000)
    },
    ClientLimit {
        lines: Some(1_950),
        ..in_bytes("opencode", 50_000)
    },
    in_bytes("visual-studio-code", 8_000),
    in_bytes("vscode", 8_000),
];

pub fn of_client(name: &str) -> ReplyLimit {
    let name = name
        .trim_start_matches('@')
        .to_lowercase()
        .replace([' ', '_'], "-");
    let mut limit = ReplyLimit::default();
    if let Some(client) = CLIENTS.iter().find(|client| name.starts_with(client.name)) {
        limit.bytes = Some(client.bytes);
        limit.tokens = client.tokens;
        limit.lines = client.lines;
    }
    limit
}
