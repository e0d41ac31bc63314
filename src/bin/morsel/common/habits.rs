//! What an agent is told to use each tool for. It keeps to its built-in tools unless it hears what replaces them.

use morsel::Toolbox;

/// Each line with the tools that it names.
const HABITS: [(&[&str], &str); 11] = [
    (
        &["read_file"],
        "Read/cat/sed of long files: read_file by symbol",
    ),
    (&["grep_files"], "Grep/rg: grep_files"),
    (
        &["find_code", "find_references"],
        "Guessing search terms: find_code; grepping for callers: find_references",
    ),
    (
        &["list_files", "list_code_definition_names"],
        "Glob/ls, to explore: list_files, list_code_definition_names",
    ),
    (&["git_diff"], "git diff/show, to review: git_diff"),
    (
        &["git_status", "git_log", "git_blame"],
        "git status/log/blame: git_status, git_log, git_blame",
    ),
    (
        &["git_list_patches", "git_commit"],
        "git add/commit: git_list_patches, then git_commit with IDs",
    ),
    (
        &["git_discard", "git_undo"],
        "git restore/reset: git_discard, git_undo",
    ),
    (
        &["git_checkpoint"],
        "git stash, to tell your edits apart: git_checkpoint first, then since:\"start\"",
    ),
    (
        &["git_list_conflicts", "git_resolve"],
        "Editing conflict markers: git_list_conflicts, git_resolve",
    ),
    (
        &["git_absorb", "git_rewrite"],
        "git rebase/--fixup: git_rewrite, git_absorb",
    ),
];

/// The server's instructions, and the heart of the block that `install --instructions` writes.
pub fn text(toolbox: &Toolbox) -> String {
    let offers = |tool: &&str| toolbox.specs().any(|spec| spec.name() == *tool);
    let lines = HABITS
        .iter()
        .filter(|(tools, _)| tools.iter().all(offers))
        .map(|(_, line)| format!("- {line}\n"));
    format!(
        "Use morsel's tools instead of built-in ones:\n{}\nPaths are project-relative. A cut reply ends with the `next` call.",
        String::from_iter(lines)
    )
}
