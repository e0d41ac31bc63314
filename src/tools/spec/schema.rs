//! Turns the schema derived from an argument struct into the flat form that every client takes.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// The argument that every tool has. The toolbox takes it, so no tool's struct does.
pub(crate) const WORK_TREE: &str = "work_tree";

const ABOUT_WORK_TREE: &str = "The folder of a linked work tree, or of a submodule or repository below the root, to work in \
    instead. Paths then count from there.";

/// The two schemas of a tool, and its struct's doc comment.
pub(crate) struct Schemas {
    /// For models, who pay for each word: only a field's `#[schemars(extend("hint" = …))]` describes it. A field with
    /// `extend("unlisted" = true)` is left out, though a call may have it: that is for what mainly the command line needs.
    pub wire: Value,
    /// For people: each field's doc comment describes it.
    pub documented: Value,
    pub help: String,
}

impl Schemas {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let mut derived = settings
            .into_generator()
            .into_root_schema_for::<T>()
            .to_value();
        derived["properties"][WORK_TREE] =
            json!({"type": "string", "description": ABOUT_WORK_TREE});
        Self {
            wire: flatten(&derived, Audience::Models).into(),
            documented: flatten(&derived, Audience::People).into(),
            help: derived["description"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Models,
    People,
}

/// One `type` for each value, with no null among its types or choices.
fn flatten(schema: &Value, audience: Audience) -> Map<String, Value> {
    if let Some(cases) = schema["anyOf"].as_array() {
        let case = cases.iter().find(|case| case["type"] != "null");
        return case.map(|case| flatten(case, audience)).unwrap_or_default();
    }
    let kind = match &schema["type"] {
        Value::Array(kinds) => kinds.iter().find(|kind| *kind != "null"),
        kind => Some(kind),
    };
    let mut flat = Map::new();
    flat.insert("type".into(), kind.cloned().unwrap_or_default());
    if let Some(choices) = schema["enum"].as_array() {
        let choices = choices.iter().filter(|choice| !choice.is_null());
        flat.insert("enum".into(), choices.cloned().collect());
    }
    if let Some(items) = schema.get("items") {
        flat.insert("items".into(), flatten(items, audience).into());
    }
    if flat["type"] == "object" {
        flat.insert("properties".into(), properties(schema, audience).into());
    }
    if let Some(required) = schema.get("required") {
        flat.insert("required".into(), required.clone());
    }
    flat
}

fn properties(object: &Value, audience: Audience) -> Map<String, Value> {
    let described_by = match audience {
        Audience::Models => "hint",
        Audience::People => "description",
    };
    let mut properties = Map::new();
    for (name, property) in object["properties"].as_object().into_iter().flatten() {
        if audience == Audience::Models && property["unlisted"] == true {
            continue;
        }
        let mut flat = flatten(property, audience);
        if let Some(words) = property[described_by].as_str() {
            flat.insert("description".into(), words.replace('\n', " ").into());
        }
        properties.insert(name.clone(), flat.into());
    }
    properties
}
