//! Edits one table of a TOML file, and leaves every other line as it was.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::lines::{BOM, line_end, without_line_end};

pub struct Toml {
    document: DocumentMut,
    bom: &'static str,
    /// The file as it was, less its byte order mark.
    old: Option<String>,
}

impl Toml {
    pub fn parse(file: Option<&str>) -> Result<Self, String> {
        let old = file.map(|text| text.strip_prefix(BOM).unwrap_or(text));
        let text = old.unwrap_or_default();
        let document = text.parse().map_err(|cause: toml_edit::TomlError| {
            // Its own wording quotes the line, which may hold a secret.
            let before = &text.as_bytes()[..cause.span().map_or(0, |span| span.start)];
            let line = before.split(|byte| *byte == b'\n').count();
            format!("{} on line {line}", cause.message())
        })?;
        Ok(Self {
            document,
            bom: if old == file { "" } else { BOM },
            old: old.map(String::from),
        })
    }

    pub fn has_room(&self, section: &str) -> bool {
        self.document.get(section).is_none_or(Item::is_table_like)
    }

    /// Only its texts, lists and tables.
    pub fn get(&self, section: &str, name: &str) -> Option<Value> {
        self.document.get(section)?.get(name).map(from_toml)
    }

    pub fn set(&mut self, section: &str, name: &str, key: &str, value: &Value) {
        let mut new = Table::new();
        if self.document.is_empty() {
            // The table goes below the file's comments, and a blank line records that the file was there.
            let gap = if self.old.is_some() { "\n" } else { "" };
            let above = self.document.trailing().as_str().unwrap_or_default();
            new.decor_mut().set_prefix(format!("{above}{gap}"));
            self.document.set_trailing("");
        }
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let servers = self.document.entry(section).or_insert(implicit.into());
        if let Some(servers) = servers.as_table_mut() {
            servers.entry(name).or_insert(new.into());
        }
        let field = &mut servers[name][key];
        let mut value = to_toml(value);
        if let Some(old) = field.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *field = value.into();
    }

    pub fn remove(&mut self, section: &str, name: &str) {
        let servers = self.document.get_mut(section);
        let servers = servers.and_then(Item::as_table_like_mut);
        let entry = servers.and_then(|servers| TableLike::remove(servers, name));
        let above = entry
            .as_ref()
            .and_then(|entry| entry.as_table()?.decor().prefix()?.as_str())
            .unwrap_or_default();
        let is_emptied = self.document.to_string().is_empty();
        if is_emptied && above.is_empty() && self.bom.is_empty() {
            self.old = None;
        }
        // The comments above a table count as its own, but may be about anything.
        if is_emptied || above.contains('#') {
            let kept = if is_emptied {
                without_line_end(above).unwrap_or(above)
            } else {
                above
            };
            let below = self.document.trailing().as_str().unwrap_or_default();
            self.document.set_trailing(format!("{kept}{below}"));
        }
    }

    /// The file's text, or `None` where there is to be no file.
    pub fn text(&self) -> Option<String> {
        let new = self.document.to_string();
        match &self.old {
            Some(old) => Some([self.bom, &with_line_ends_of(old, &new)].concat()),
            None => Some(new).filter(|new| !new.is_empty()),
        }
    }
}

/// The editor ends every line with LF. This gives the lines around the edit their own ends back.
fn with_line_ends_of(old: &str, new: &str) -> String {
    let [was, is] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let same = |(one, other): &(&&str, &&str)| one == other;
    let head = was.iter().zip(&is).take_while(same).count();
    let tails = was[head..].iter().rev().zip(is[head..].iter().rev());
    let tail = tails.take_while(same).count();
    let whole = Vec::from_iter(old.split_inclusive('\n'));
    let lines = whole[..head]
        .iter()
        .chain(&is[head..is.len() - tail])
        .chain(&whole[was.len() - tail..]);
    let mut text = String::new();
    for line in lines {
        text += line;
        if !line.ends_with('\n') {
            text += line_end(old);
        }
    }
    if !(old.is_empty() || old.ends_with('\n')) || !new.ends_with('\n') {
        text.truncate(without_line_end(&text).map_or(0, str::len));
    }
    text
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        text => text.as_str().unwrap_or_default().into(),
    }
}

fn from_toml(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => {
            Value::from_iter(table.iter().map(|(key, item)| (key, from_toml(item))))
        }
        (_, Some(items)) => items.iter().map(|item| item.as_str()).collect(),
        _ => item.as_str().into(),
    }
}
