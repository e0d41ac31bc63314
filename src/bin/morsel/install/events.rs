//! The events that clients send to a tool's hooks. Each client's part is one [`ToolHooks`] value.

use std::path::PathBuf;
use std::time::Duration;

use morsel::{ToolEvent, ToolUse, Toolbox};
use serde_json::{Value, json};

use crate::common::settings::inherited_conversation;

/// How a client names its tools, and the events around them.
pub struct ToolHooks {
    pub before: &'static str,
    pub after: &'static str,
    /// The event that takes the place of `after` when the tool fails, if there is one.
    pub after_failure: Option<&'static str>,
    /// Its input has the `command`.
    shell: &'static str,
    /// The field of the shell's input that names the folder to run in, if there is one.
    shell_folder: Option<&'static str>,
    edits: &'static [(&'static str, EditedFiles)],
    /// How the name of an MCP tool begins, and what stands between the server's name and the tool's.
    mcp_prefix: &'static str,
    mcp_separator: &'static str,
}

/// Where an edit's input names its files.
enum EditedFiles {
    /// This field has the path.
    Path(&'static str),
    /// This field has a patch in the format of Codex's `apply_patch`.
    Patch(&'static str),
}

pub const CLAUDE_CODE: ToolHooks = ToolHooks {
    before: "PreToolUse",
    after: "PostToolUse",
    after_failure: Some("PostToolUseFailure"),
    shell: "Bash",
    shell_folder: None,
    edits: &[
        ("Edit", EditedFiles::Path("file_path")),
        ("MultiEdit", EditedFiles::Path("file_path")),
        ("Write", EditedFiles::Path("file_path")),
        ("NotebookEdit", EditedFiles::Path("notebook_path")),
    ],
    mcp_prefix: "mcp__",
    mcp_separator: "__",
};

pub const CODEX: ToolHooks = ToolHooks {
    before: "PreToolUse",
    after: "PostToolUse",
    after_failure: None,
    shell: "Bash",
    shell_folder: None,
    edits: &[("apply_patch", EditedFiles::Patch("command"))],
    mcp_prefix: "mcp__",
    mcp_separator: "__",
};

pub const GEMINI: ToolHooks = ToolHooks {
    before: "BeforeTool",
    after: "AfterTool",
    after_failure: None,
    shell: "run_shell_command",
    shell_folder: Some("dir_path"),
    edits: &[
        ("replace", EditedFiles::Path("file_path")),
        ("write_file", EditedFiles::Path("file_path")),
    ],
    mcp_prefix: "mcp_",
    mcp_separator: "_",
};

/// The lines of an `apply_patch` patch that name a file.
const PATCH_HEADERS: [&str; 4] = [
    "*** Add File: ",
    "*** Update File: ",
    "*** Delete File: ",
    "*** Move to: ",
];

impl ToolHooks {
    /// The events after a tool.
    pub fn after_events(&self) -> impl Iterator<Item = &'static str> {
        [self.after].into_iter().chain(self.after_failure)
    }

    /// The regex of the tools for which the hooks run. A plugin's server is `plugin_morsel_morsel`.
    pub fn matcher(&self) -> String {
        let mut names = vec![self.shell];
        names.extend(self.edits.iter().map(|(name, _)| name));
        let mcp = format!("{}.*morsel{}.*", self.mcp_prefix, self.mcp_separator);
        format!("^({}|{mcp})$", names.join("|"))
    }

    /// `None` for an event that is malformed, or is of a tool that changes no file.
    pub fn parse(&self, event: &Value) -> Option<ToolEvent> {
        let text = |field: &str| event[field].as_str().filter(|text| !text.is_empty());
        let mut conversation = text("session_id")?.to_owned();
        if let Some(subagent) = text("agent_id") {
            conversation = format!("{conversation}/{subagent}");
        }
        let name = text("hook_event_name");
        Some(ToolEvent {
            conversation,
            id: text("tool_use_id").map(String::from),
            folder: text("cwd")?.into(),
            inherited: inherited_conversation(),
            tool: self.tool_use(text("tool_name")?, &event["tool_input"])?,
            has_failed: (name.is_some() && name == self.after_failure)
                || !event["tool_response"]["error"].is_null(),
            duration: event["duration_ms"].as_u64().map(Duration::from_millis),
        })
    }

    fn tool_use(&self, name: &str, input: &Value) -> Option<ToolUse> {
        if name == self.shell {
            let command = input["command"].as_str()?.to_owned();
            let named = self.shell_folder.and_then(|field| input[field].as_str());
            let also_in = named.map(PathBuf::from);
            return Some(ToolUse::Shell { command, also_in });
        }
        if let Some((_, files)) = self.edits.iter().find(|(edit, _)| *edit == name) {
            return Some(ToolUse::Edit(match files {
                EditedFiles::Path(field) => vec![input[field].as_str()?.into()],
                EditedFiles::Patch(field) => files_of_patch(input[field].as_str()?),
            }));
        }
        let server = format!("morsel{}", self.mcp_separator);
        let (_, tool) = name.strip_prefix(self.mcp_prefix)?.rsplit_once(&server)?;
        let is_morsels = Toolbox::all_specs().any(|spec| spec.name() == tool);
        is_morsels.then(|| ToolUse::Morsel {
            tool: tool.to_owned(),
            arguments: input.clone(),
        })
    }

    /// What a hook prints to have `text` shown to the model after the tool's own result.
    pub fn answer(&self, event: &Value, text: &str) -> Value {
        let name = event["hook_event_name"].as_str().unwrap_or(self.after);
        json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})
    }
}

fn files_of_patch(patch: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for line in patch.lines() {
        if let Some(path) = PATCH_HEADERS
            .iter()
            .find_map(|word| line.strip_prefix(word))
        {
            files.push(path.trim().into());
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_names_each_of_its_files_and_no_line_of_their_content() {
        let patch = "*** Begin Patch\n*** Update File: a b\n*** Move to: c\n+*** Add File: x\n*** Delete File: d\n";
        assert_eq!(files_of_patch(patch), ["a b", "c", "d"].map(PathBuf::from));
    }
}
