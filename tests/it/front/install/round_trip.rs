//! `uninstall` gives back each byte of a file that `install` edited.

use super::{morsel, tree};
use crate::support::Scratch;

/// The text as editors and systems save it.
fn variants(text: &str) -> [String; 5] {
    [
        text.into(),
        text.trim_end().into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.trim_end().replace('\n', "\r\n"),
        text.replacen('\n', "\r\n", 1),
    ]
}

/// `is_sound` judges the file while morsel is in it.
fn round_trips(client: &str, file: &str, texts: &[&str], is_sound: impl Fn(&str) -> bool) {
    let scratch = Scratch::folder();
    for text in texts.iter().flat_map(|text| variants(text)) {
        scratch.write(file, &text);
        let before = tree(&scratch.root);
        morsel(
            &scratch,
            &format!("install {client} --instructions --hooks"),
        )
        .ok();
        let installed = scratch.read(file);
        let mut added = installed.chars();
        assert!(
            text.chars().all(|old| added.any(|new| new == old)),
            "{text:?} became {installed:?}"
        );
        assert!(
            is_sound(installed.trim_start_matches('\u{feff}')),
            "{text:?} became {installed:?}"
        );
        morsel(&scratch, &format!("install {client}")).ok();
        assert_eq!(scratch.read(file), installed);
        morsel(&scratch, &format!("uninstall {client}")).ok();
        let after = std::fs::read_to_string(scratch.root.join(file)).ok();
        assert_eq!(after, Some(text), "from {installed:?}");
        assert_eq!(tree(&scratch.root), before);
    }
}

fn json(text: &str) -> serde_json::Value {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    parsed.unwrap().value.unwrap().into()
}

#[test]
fn json_with_a_server_and_a_hook() {
    let texts = [
        "",
        "\n",
        "{}\n",
        "{\n}\n",
        "{ }\n\n",
        "// only a comment\n",
        "// above\n{}\n// below\n",
        "{ /* inside */ }\n",
        "{\n  // inside\n}\n",
        "{\"a\":1}\n",
        "{ \"a\": 1, }\n",
        "{\n  \"url\": \"http://x\" }\n",
        "{\"mcpServers\":{},\"hooks\":{\"SessionStart\":[]}}\n",
        "{\n    \"mcpServers\": {\n    },\n    \"hooks\": {}\n}\n",
        "{\n\n  \"a\": 1 // why\n\n}\n",
        "{\n  \"hooks\": {\n    \"SessionStart\": [\n      {\"hooks\": [{\"command\": \"x\"}]}\n      // last\n    ]\n  }\n}\n",
        "// mine\n{\n\t\"mcpServers\": {\n\t\t/* keep */\n\t\t\"other\": { \"command\": \"é\" }, // why\n\t},\n\t\"n\": 1.50\n}\n",
    ];
    round_trips("gemini", ".gemini/settings.json", &texts, |text| {
        let settings = json(text);
        let hooks = settings["hooks"]["SessionStart"].to_string();
        settings["mcpServers"]["morsel"]["command"] == "morsel" && hooks.contains("session-start")
    });
}

#[test]
fn json_with_a_version() {
    let texts = [
        "{}\n",
        "{\n  \"version\": 1\n}\n",
        "{\"hooks\": {}, \"version\": 1}\n",
    ];
    round_trips("cursor", ".cursor/hooks.json", &texts, |text| {
        json(text)["version"] == 1 && json(text)["hooks"]["sessionStart"][0]["command"].is_string()
    });
}

#[test]
fn toml() {
    let texts = [
        "",
        "\n",
        "# only a comment\n",
        "a = '''\ntwo\nlines'''\n\n\n",
        "a = 1\n# last\n",
        "[mcp_servers]\n",
        "mcp_servers.other.command = 'x'\n",
        "mcp_servers = { other = { command = 'x' } }\n",
        "# mine\nmodel = 'x' # why\n\n[mcp_servers.other]\ncommand = \"x\"\n\n# last\n[tui]\nn = 1_000\n",
    ];
    round_trips("codex", ".codex/config.toml", &texts, |text| {
        let document: toml_edit::DocumentMut = text.parse().unwrap();
        document["mcp_servers"]["morsel"]["command"].as_str() == Some("morsel")
    });
}

#[test]
fn markdown() {
    let texts = ["", "\n", "# Rules\n\nBe kind.\n", "a\n\n\n", "a  \n \n"];
    round_trips("codex", "AGENTS.md", &texts, |text| {
        text.lines().any(|line| line == "## morsel")
    });
}

#[test]
fn what_the_user_added_after_the_entry_stays_sound() {
    let entry = r#""morsel": {"command": "morsel", "args": ["mcp"]}"#;
    for (servers, left) in [
        ("{ENTRY, \"b\": 2}", "{\"b\": 2}"),
        (
            "{\n  \"a\": 1,\n  ENTRY,\n  // b\n  \"b\": 2\n}",
            "{\n  \"a\": 1,\n  // b\n  \"b\": 2\n}",
        ),
        ("{\"a\": 1, // a\nENTRY}", "{\"a\": 1 // a\n}"),
        ("{\n  ENTRY // why\n}", "{ // why\n}"),
    ] {
        let scratch = Scratch::folder();
        let file =
            |servers: &str| format!("{{\"mcpServers\": {}}}", servers.replace("ENTRY", entry));
        scratch.write(".mcp.json", file(servers));
        morsel(&scratch, "uninstall claude-code").ok();
        assert_eq!(scratch.read(".mcp.json"), file(left));
    }
}
