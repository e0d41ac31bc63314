//! Turns the schema derived from an argument struct into the flat form that every client takes.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// The two schemas of a tool, and its struct's doc comment.
pub(crate) struct Schemas {
    /// For models, who pay for each word: only a field's `#[schemars(extend("hint" = …))]` describes it.
    pub wire: Value,
    /// For people: each field's doc comment describes it.
    pub documented: Value,
    pub help: String,
}

impl Schemas {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        let derived = settings
            .into_generator()
            .into_root_schema_for::<T>()
            .to_value();
        Self {
            wire: flatten(&derived, "hint").into(),
            documented: flatten(&derived, "description").into(),
            help: derived["description"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
        }
    }
}

fn flatten(schema: &Value, described_by: &str) -> Map<String, Value> {
    if let Some(cases) = schema["anyOf"].as_array() {
        return cases
            .iter()
            .find(|case| case["type"] != "null")
            .map(|c| flatten(c, described_by))
            .unwrap_or_default();
    }
    let mut flat = Map::new();
    let kind = match &schema["type"] {
        Value::Array(kinds) => kinds
            .iter()
            .find(|kind| *kind != "null")
            .unwrap_or(&Value::Null),
        kind => kind,
    };
    flat.insert("type".into(), kind.clone());
    if let Some(values) = schema["enum"].as_array() {
        flat.insert(
            "enum".into(),
            values
                .iter()
                .filter(|value| !value.is_null())
                .cloned()
                .collect(),
        );
    }
    if let Some(items) = schema.get("items") {
        flat.insert("items".into(), flatten(items, described_by).into());
    }
    if kind == "object" {
        let properties =
            schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, property)| {
                    let mut flat = flatten(property, described_by);
                    if let Some(words) = property[described_by].as_str() {
                        flat.insert("description".into(), words.replace('\n', " ").into());
                    }
                    (name.clone(), Value::Object(flat))
                });
        flat.insert("properties".into(), properties.collect());
    }
    if let Some(required) = schema.get("required") {
        flat.insert("required".into(), required.clone());
    }
    flat
}
