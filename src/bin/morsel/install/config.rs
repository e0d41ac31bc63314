//! Edits morsel's entry in a client's JSON or TOML, and leaves every other setting and comment as it was.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, Item, Table, TableLike};

const NAME: &str = "morsel";
const BOM: &str = "\u{feff}";

/// Comments and trailing commas, and none of the other liberties, which no client would read.
const JSON_WITH_COMMENTS: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub struct Config {
    tree: Tree,
    section: &'static str,
    has_bom: bool,
    has_crlf: bool,
}

enum Tree {
    Json(CstRootNode),
    Toml(DocumentMut),
}

impl Config {
    /// Fails, with the reason, unless the text parses and has room for a server.
    pub fn parse(path: &Path, text: &str, section: &'static str) -> Result<Self, String> {
        let bare = text.strip_prefix(BOM).unwrap_or(text);
        let (tree, has_room) = if path
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            let document: DocumentMut = bare.parse().map_err(|cause: toml_edit::TomlError| {
                // Its own wording quotes the line, which may hold a secret.
                let line = bare.as_bytes()[..cause.span().map_or(0, |span| span.start)]
                    .split(|byte| *byte == b'\n');
                format!("{} on line {}", cause.message(), line.count())
            })?;
            let has_room = document.get(section).is_none_or(Item::is_table_like);
            (Tree::Toml(document), has_room)
        } else {
            let root =
                CstRootNode::parse(bare, &JSON_WITH_COMMENTS).map_err(|cause| cause.to_string())?;
            let has_room = root.value().is_none()
                || root
                    .object_value()
                    .is_some_and(|top| has_json_room(&top, section));
            (Tree::Json(root), has_room)
        };
        if !has_room {
            return Err(format!("it has no single table of servers at `{section}`"));
        }
        Ok(Self {
            tree,
            section,
            has_bom: text.starts_with(BOM),
            has_crlf: text.contains("\r\n"),
        })
    }

    /// morsel's entry, if there is one. Of TOML, only its texts and lists.
    pub fn entry(&self) -> Option<Value> {
        match &self.tree {
            Tree::Json(root) => root
                .object_value()?
                .object_value(self.section)?
                .get(NAME)?
                .value()?
                .to_serde_value(),
            Tree::Toml(document) => {
                let fields = document
                    .get(self.section)?
                    .get(NAME)?
                    .as_table_like()
                    .into_iter()
                    .flat_map(TableLike::iter);
                Some(fields.map(|(key, item)| (key, from_toml(item))).collect())
            }
        }
    }

    /// The words of the command that morsel's entry runs, if there is an entry.
    pub fn words(&self) -> Option<Vec<String>> {
        let entry = self.entry()?;
        let fields = [&entry["command"], &entry["args"]];
        let words = fields.into_iter().flat_map(|field| {
            field
                .as_array()
                .map_or(std::slice::from_ref(field), Vec::as_slice)
        });
        Some(words.filter_map(Value::as_str).map(String::from).collect())
    }

    /// Sets these fields of the entry, and makes the entry if there is none.
    pub fn set(&mut self, fields: &Map<String, Value>) {
        match &mut self.tree {
            Tree::Json(root) => {
                let entry = root
                    .object_value_or_set()
                    .object_value_or_set(self.section)
                    .object_value_or_set(NAME);
                set_json(&entry, fields);
            }
            Tree::Toml(document) => {
                let mut implicit = Table::new();
                implicit.set_implicit(true);
                let entry = &mut document.entry(self.section).or_insert(implicit.into());
                if let Some(servers) = entry.as_table_mut() {
                    servers.entry(NAME).or_insert(Table::new().into());
                }
                for (key, value) in fields {
                    let field = &mut entry[NAME][key];
                    let mut value = to_toml(value);
                    *value.decor_mut() = field
                        .as_value()
                        .map(|old| old.decor().clone())
                        .unwrap_or_default();
                    *field = value.into();
                }
            }
        }
    }

    /// Takes out the entry, and the table of servers if nothing else is in it.
    pub fn remove(&mut self) {
        match &mut self.tree {
            Tree::Json(root) => {
                let Some(section) = root.object_value().and_then(|top| top.get(self.section))
                else {
                    return;
                };
                let Some(servers) = section.object_value() else {
                    return;
                };
                servers
                    .get(NAME)
                    .into_iter()
                    .for_each(|entry| entry.remove());
                if is_bare(&servers.to_string()) {
                    section.remove();
                }
            }
            Tree::Toml(document) => {
                let servers = document
                    .get_mut(self.section)
                    .and_then(Item::as_table_like_mut);
                let entry = servers.and_then(|servers| TableLike::remove(servers, NAME));
                // The comments above a table count as its own, but may be about anything.
                let above = entry
                    .as_ref()
                    .and_then(|entry| entry.as_table()?.decor().prefix()?.as_str());
                if let Some(comments) = above.filter(|above| above.contains('#')) {
                    let trailing = format!(
                        "{comments}{}",
                        document.trailing().as_str().unwrap_or_default()
                    );
                    document.set_trailing(trailing);
                }
            }
        }
    }

    /// The file's text, or `None` where nothing is left in it.
    pub fn text(&self) -> Option<String> {
        let text = match &self.tree {
            Tree::Json(root) => root.to_string(),
            Tree::Toml(document) if self.has_crlf => document
                .to_string()
                .replace("\r\n", "\n")
                .replace('\n', "\r\n"),
            Tree::Toml(document) => document.to_string(),
        };
        (!is_bare(&text)).then(|| format!("{}{text}", if self.has_bom { BOM } else { "" }))
    }
}

/// Of a repeated key, a client would read the last and an edit would go to the first.
fn has_json_room(top: &CstObject, section: &str) -> bool {
    let count = top
        .properties()
        .iter()
        .filter(|field| field.decoded_name().as_deref() == Some(section))
        .count();
    count == 0 || (count == 1 && top.object_value(section).is_some())
}

fn is_bare(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_whitespace() || c == '{' || c == '}')
}

fn to_json(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_json).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(k, v)| (k.clone(), to_json(v)))
                .collect(),
        ),
        text => text.as_str().unwrap_or_default().into(),
    }
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        text => text.as_str().unwrap_or_default().into(),
    }
}

fn from_toml(item: &Item) -> Value {
    item.as_array().map_or_else(
        || item.as_str().into(),
        |items| items.iter().map(|item| item.as_str()).collect(),
    )
}

/// An object keeps the fields that it has beside the new ones.
fn set_json(object: &CstObject, fields: &Map<String, Value>) {
    for (key, value) in fields {
        match (object.get(key), object.object_value(key), value.as_object()) {
            (_, Some(inner), Some(fields)) => set_json(&inner, fields),
            (Some(field), ..) => field.set_value(to_json(value)),
            (None, ..) => _ = object.append(key, to_json(value)),
        }
    }
}
