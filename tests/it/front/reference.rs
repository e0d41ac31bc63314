//! The tool definitions, and the documents that are generated. `UPDATE_DOCS=1` rewrites those.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use morsel::{ToolSpec, Toolbox};
use serde_json::{Value, json};

use super::client::{Client, ERAS};
use super::morsel;
use crate::support::{Scratch, tokens};

pub(super) fn document(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

#[track_caller]
pub(super) fn keep_current(name: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(document(name), text).unwrap();
    }
    let stored = std::fs::read_to_string(document(name)).unwrap_or_default();
    assert!(
        stored == text,
        "{name} is out of date: run `UPDATE_DOCS=1 cargo test --test it reference`"
    );
}

#[test]
fn the_tool_reference_is_current() {
    let mut page = String::from("# Tools\n\n");
    page += "<!-- Generated from the argument structs: UPDATE_DOCS=1 cargo test --test it reference -->\n\n";
    page += "Every tool takes these arguments from the [library](library.md), over [MCP](setup.md), and in `morsel call`. \
        The [subcommands](cli.md)\nhave them as flags. Paths are literal, and relative to the root. Every tool also takes [`work_tree`](work-trees.md).\n\n";
    page += "| Tool | Toolset | Writes |\n|---|---|---|\n";
    for spec in Toolbox::all_specs() {
        let writes = if spec.is_read_only() { "no" } else { "yes" };
        _ = writeln!(
            page,
            "| [`{0}`](#{0}) | {1} | {writes} |",
            spec.name(),
            spec.toolset()
        );
    }
    Toolbox::all_specs().for_each(|spec| describe(&mut page, spec));
    keep_current("docs/tools.md", &page);
}

fn describe(page: &mut String, spec: &ToolSpec) {
    assert!(
        !spec.help().is_empty(),
        "{} has no doc comment",
        spec.name()
    );
    _ = writeln!(page, "\n## {}\n\n{}", spec.name(), spec.help());
    for alias in spec.aliases() {
        _ = writeln!(page, "\nIt also answers to `{alias}`.");
    }
    *page += "\n| Argument | Type | Meaning |\n|---|---|---|\n";
    rows(page, "", spec.documented_schema(), &Value::Null);
}

/// A row for each property, but for those that `outer` has described already.
fn rows(page: &mut String, prefix: &str, schema: &Value, outer: &Value) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        if name == "work_tree" {
            continue;
        }
        let kind = |schema: &Value| schema["type"].as_str().unwrap().to_owned();
        let mut kind = property
            .get("items")
            .map_or(kind(property), |items| format!("list of {}s", kind(items)));
        if schema["required"]
            .as_array()
            .is_some_and(|required| required.contains(&json!(name)))
        {
            kind += ", required";
        }
        let meaning = property["description"]
            .as_str()
            .unwrap_or_else(|| panic!("`{name}` has no doc comment"));
        let repeats = outer["properties"][name] == *property;
        let meaning = if repeats {
            format!("As `{name}`.")
        } else {
            meaning.replace('|', r"\|")
        };
        _ = writeln!(page, "| `{prefix}{name}` | {kind} | {meaning} |");
        if !repeats {
            rows(
                page,
                &format!("{prefix}{name}[]."),
                &property["items"],
                schema,
            );
        }
    }
}

#[test]
fn every_schema_is_one_that_all_clients_take() {
    fn check(schema: &Value) {
        let keys = [
            "type",
            "description",
            "enum",
            "items",
            "properties",
            "required",
        ];
        assert!(
            schema
                .as_object()
                .unwrap()
                .keys()
                .all(|key| keys.contains(&key.as_str())),
            "{schema}"
        );
        match schema["type"].as_str() {
            Some("object") => schema["properties"]
                .as_object()
                .unwrap()
                .values()
                .for_each(check),
            Some("array") => check(&schema["items"]),
            kind => assert!(
                matches!(kind, Some("string" | "integer" | "boolean")),
                "{schema}"
            ),
        }
    }
    let tools = morsel(
        &Scratch::folder(),
        &["tools", "--toolsets", "read,review,stage,history"],
    )
    .json();
    assert_eq!(
        tools.as_array().unwrap().len(),
        Toolbox::all_specs().count()
    );
    for tool in tools.as_array().unwrap() {
        check(&tool["inputSchema"]);
        assert!(tool["inputSchema"].to_string().len() < 5000);
        let hints = [
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
        ];
        assert!(
            hints
                .iter()
                .all(|hint| tool["annotations"][hint].is_boolean()),
            "{tool}"
        );
    }
}

#[test]
fn each_format_holds_the_same_definitions() {
    let scratch = Scratch::folder();
    let [mcp, openai, anthropic] =
        ["mcp", "openai", "anthropic"].map(|f| morsel(&scratch, &["tools", "--format", f]).json());
    for (index, tool) in mcp.as_array().unwrap().iter().enumerate() {
        let (name, description, schema) =
            (&tool["name"], &tool["description"], &tool["inputSchema"]);
        let function = json!({"name": name, "description": description, "parameters": schema});
        assert_eq!(
            openai[index],
            json!({"type": "function", "function": function})
        );
        assert_eq!(
            anthropic[index],
            json!({"name": name, "description": description, "input_schema": schema})
        );
    }
}

#[test]
fn all_the_definitions_cost_at_most_4700_tokens() {
    let scratch = Scratch::folder();
    for era in ERAS {
        let list = Client::named(scratch.morsel().arg("mcp"), "test", era)
            .request("tools/list", json!({}));
        assert_eq!(
            list["tools"].as_array().unwrap().len(),
            Toolbox::all_specs().count()
        );
        let cost = tokens(&list.to_string());
        println!("tools/list, {era:?}: {cost} tokens");
        assert!(cost <= 4700, "{cost} tokens");
    }
}
