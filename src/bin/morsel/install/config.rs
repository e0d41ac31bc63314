//! morsel's entry in a client's file of servers, whether that is JSON or TOML.

use std::path::Path;

use serde_json::{Map, Value};

use super::clients::Client;
use super::files::FileEdit;
use super::json::Json;
use super::places::InstallScope;
use super::toml::Toml;
use crate::common::failure::Failure;

const NAME: &str = "morsel";

pub struct Config {
    tree: Tree,
    section: &'static str,
}

enum Tree {
    Json(Json),
    Toml(Box<Toml>),
}

impl Config {
    /// The client's file as it is on disk, if it has the entry.
    pub fn installed(client: &Client, scope: &InstallScope) -> Option<Self> {
        let mut paths = client.servers.paths(scope).into_iter();
        paths.find_map(|path| Self::installed_at(&path, client, scope))
    }

    pub fn installed_at(path: &Path, client: &Client, scope: &InstallScope) -> Option<Self> {
        let file = FileEdit::read(path.into(), scope).ok()?;
        let config = Self::of(&file, client, scope).ok()?;
        config.entry().map(|_| config)
    }

    /// Fails unless the text parses and has room for a server.
    pub fn of(file: &FileEdit, client: &Client, scope: &InstallScope) -> Result<Self, Failure> {
        let (text, section) = (file.after.as_deref(), client.section);
        let tree = if file.path.extension().is_some_and(|end| end == "toml") {
            Toml::parse(text).map(|toml| Tree::Toml(toml.into()))
        } else {
            Json::parse(text).map(Tree::Json)
        };
        let tree = tree.map_err(|cause| file.refuse(scope, &cause))?;
        let has_room = match &tree {
            Tree::Json(json) => json.has_room(&[section, NAME]),
            Tree::Toml(toml) => toml.has_room(section),
        };
        if !has_room {
            let cause = format!("it has no single table of servers at `{section}`");
            return Err(file.refuse(scope, &cause));
        }
        Ok(Self { tree, section })
    }

    pub fn entry(&self) -> Option<Value> {
        match &self.tree {
            Tree::Json(json) => json.get(&[self.section, NAME]),
            Tree::Toml(toml) => toml.get(self.section, NAME),
        }
    }

    /// The words of the entry's command: those that start morsel, and the flags after `mcp`.
    pub fn command(&self) -> Option<(Vec<String>, Vec<String>)> {
        let entry = self.entry()?;
        let fields = [&entry["command"], &entry["args"]];
        let words = fields.into_iter().flat_map(|field| {
            field
                .as_array()
                .map_or(std::slice::from_ref(field), Vec::as_slice)
        });
        let words = Vec::from_iter(words.filter_map(Value::as_str).map(String::from));
        let at = words.iter().position(|word| word == "mcp")?;
        Some((words[..at].to_vec(), words[at + 1..].to_vec()))
    }

    /// Sets these fields of the entry, and makes the entry if there is none. An object keeps its other fields.
    pub fn set(&mut self, fields: Map<String, Value>) {
        match &mut self.tree {
            Tree::Json(json) => merge(json, &[self.section, NAME], fields.into()),
            Tree::Toml(toml) => {
                for (key, value) in &fields {
                    toml.set(self.section, NAME, key, value);
                }
            }
        }
    }

    /// Takes a field out of a JSON entry.
    pub fn unset(&mut self, field: &[&str]) {
        if let Tree::Json(json) = &mut self.tree {
            json.remove(&[&[self.section, NAME], field].concat());
        }
    }

    pub fn remove(&mut self) {
        match &mut self.tree {
            Tree::Json(json) => json.remove(&[self.section, NAME]),
            Tree::Toml(toml) => toml.remove(self.section, NAME),
        }
    }

    pub fn store(&self, file: &mut FileEdit) {
        match &self.tree {
            Tree::Json(json) => file.plan(json.text(), "{}\n"),
            Tree::Toml(toml) => file.plan(toml.text(), ""),
        }
    }
}

fn merge(json: &mut Json, path: &[&str], value: Value) {
    match (json.get(path), value) {
        (Some(Value::Object(_)), Value::Object(fields)) => {
            for (key, value) in fields {
                merge(json, &[path, &[&key]].concat(), value);
            }
        }
        (Some(old), value) if old == value => {}
        (_, value) => json.set(path, value),
    }
}
