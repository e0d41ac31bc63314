//! `install --instructions`.

use super::{morsel, tree};
use crate::support::{Scratch, tokens};

#[test]
fn the_block_goes_in_the_file_that_the_client_reads() {
    let renamed = r#"{"context": {"fileName": ["../out.md", "AGENTS.md"]}}"#;
    for (client, existing, text, chosen) in [
        ("claude-code", "README.md", "", "CLAUDE.md"),
        ("claude-code", "AGENTS.md", "", "AGENTS.md"),
        ("codex", "CLAUDE.md", "", "AGENTS.md"),
        ("opencode", "CLAUDE.md", "", "CLAUDE.md"),
        ("gemini", "AGENTS.md", "", "GEMINI.md"),
        ("gemini", ".gemini/settings.json", renamed, "AGENTS.md"),
        ("zed", ".clinerules/a.md", "", "AGENTS.md"),
        ("zed", ".cursorrules", "", ".cursorrules"),
    ] {
        let scratch = Scratch::folder();
        scratch.write(existing, text);
        let before = tree(&scratch.root);
        morsel(&scratch, &format!("install {client} --instructions")).ok();
        let block = scratch.read(chosen);
        assert!(
            block.contains("git_rewrite") && tokens(&block) < 260,
            "{block}"
        );
        morsel(&scratch, &format!("uninstall {client}")).ok();
        assert_eq!(tree(&scratch.root), before, "{client} {existing}");
    }
}

#[test]
fn the_block_follows_the_entry_and_goes_with_its_last_client() {
    let scratch = Scratch::folder();
    morsel(&scratch, "install codex").ok();
    assert!(!scratch.root.join("AGENTS.md").exists());
    morsel(&scratch, "install cursor --instructions").ok();
    scratch.write(
        "AGENTS.md",
        format!("Above.\n{}Below.\n", scratch.read("AGENTS.md")),
    );
    morsel(&scratch, "install cursor --read-only").ok();
    morsel(&scratch, "install cursor").ok();
    assert!(
        morsel(&scratch, "uninstall cursor")
            .ok()
            .contains("AGENTS.md (another client")
    );
    let text = scratch.read("AGENTS.md");
    assert!(
        text.contains("git_diff") && !text.contains("git_commit"),
        "{text}"
    );
    morsel(&scratch, "uninstall codex --instructions").ok();
    assert_eq!(scratch.read("AGENTS.md"), "Above.\nBelow.\n");
    assert!(scratch.root.join(".codex/config.toml").exists());
}

#[test]
fn an_edited_or_broken_block_is_left_alone() {
    let scratch = Scratch::folder();
    morsel(&scratch, "install codex --instructions").ok();
    let block = scratch.read("AGENTS.md");
    let edited = block.replace("## morsel", "## Our tools");
    scratch.write("AGENTS.md", &edited);
    for line in ["install codex --instructions", "uninstall codex"] {
        assert!(morsel(&scratch, line).ok().contains("kept      AGENTS.md"));
        assert_eq!(scratch.read("AGENTS.md"), edited);
    }
    morsel(&scratch, "install codex --force").ok();
    assert_eq!(scratch.read("AGENTS.md"), block);

    for broken in [block.repeat(2), "<!-- morsel: begin -->\nMine.\n".into()] {
        scratch.write("AGENTS.md", &broken);
        let before = tree(&scratch.root);
        assert!(
            morsel(&scratch, "uninstall codex --force")
                .fails(1)
                .contains("AGENTS.md cannot be edited")
        );
        assert_eq!(tree(&scratch.root), before);
    }
}

#[test]
fn a_file_that_was_not_asked_for_fails_nothing() {
    let scratch = Scratch::folder();
    scratch.write("AGENTS.md", b"caf\xe9\n");
    scratch.write(".codex/hooks.json", "{ broken");
    let before = tree(&scratch.root);
    assert!(
        morsel(&scratch, "install codex --instructions")
            .fails(1)
            .contains("AGENTS.md")
    );
    assert!(
        morsel(&scratch, "install codex --hooks")
            .fails(1)
            .contains("hooks.json")
    );
    assert_eq!(tree(&scratch.root), before);
    morsel(&scratch, "install codex").ok();
    morsel(&scratch, "uninstall codex").ok();
    assert_eq!(tree(&scratch.root), before);
}

#[cfg(unix)]
#[test]
fn two_names_of_one_file_share_a_block() {
    let scratch = Scratch::folder();
    scratch.write("AGENTS.md", "Rules.\n");
    std::os::unix::fs::symlink("AGENTS.md", scratch.root.join("CLAUDE.md")).unwrap();
    for (line, blocks) in [
        ("install codex --instructions", 1),
        ("install claude-code --instructions", 1),
        ("uninstall codex", 1),
        ("uninstall claude-code", 0),
    ] {
        morsel(&scratch, line).ok();
        assert_eq!(
            scratch.read("CLAUDE.md").matches("## morsel").count(),
            blocks,
            "{line}"
        );
    }
    assert!(scratch.root.join("CLAUDE.md").is_symlink());
}
