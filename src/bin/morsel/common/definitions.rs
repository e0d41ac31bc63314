//! The tools' definitions in the form that each kind of model API takes.

use morsel::{ToolSpec, Toolbox};
use serde_json::{Value, json};

/// The tool with this name or alias, whatever the settings.
pub fn find(tool: &str) -> Option<&'static ToolSpec> {
    Toolbox::all_specs().find(|spec| spec.name() == tool || spec.aliases().contains(&tool))
}

pub fn mcp(spec: &ToolSpec) -> Value {
    json!({
        "name": spec.name(),
        "description": spec.description(),
        "inputSchema": spec.input_schema(),
        "annotations": {
            "readOnlyHint": spec.is_read_only(),
            "destructiveHint": spec.is_destructive(),
            "idempotentHint": spec.is_read_only(),
            "openWorldHint": false,
        },
    })
}

pub fn openai(spec: &ToolSpec) -> Value {
    let function = json!({"name": spec.name(), "description": spec.description(), "parameters": spec.input_schema()});
    json!({"type": "function", "function": function})
}

pub fn anthropic(spec: &ToolSpec) -> Value {
    json!({"name": spec.name(), "description": spec.description(), "input_schema": spec.input_schema()})
}
