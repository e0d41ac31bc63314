//! What two clients have in common goes with the last of them.

use super::{entry, morsel, tree};
use crate::support::Scratch;

#[test]
fn shared_skills_go_with_their_last_client() {
    let scratch = Scratch::folder();
    for (line, has_skills) in [
        ("install codex", true),
        ("install gemini", true),
        ("uninstall codex", true),
        ("uninstall gemini", false),
    ] {
        morsel(&scratch, line).ok();
        assert_eq!(scratch.root.join(".agents").exists(), has_skills, "{line}");
    }
}

#[test]
fn an_entry_that_two_clients_share_goes_with_the_last() {
    for [first, last] in [["copilot", "claude-code"], ["claude-code", "copilot"]] {
        let scratch = Scratch::folder();
        let before = tree(&scratch.root);
        morsel(
            &scratch,
            &format!("install {first} && morsel install {last} && morsel uninstall {first}"),
        )
        .ok();
        assert_eq!(
            entry(&scratch, ".mcp.json", "mcpServers")["command"],
            "morsel"
        );
        morsel(&scratch, &format!("uninstall {last}")).ok();
        assert_eq!(tree(&scratch.root), before, "{first}");
    }
}
