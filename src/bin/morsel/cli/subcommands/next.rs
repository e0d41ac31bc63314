//! Writes a call, such as a reply's `next`, as a command line to paste.

use std::path::Path;

use serde_json::{Map, Value};

use super::flags::{WORK_TREE, holds_objects, is_on_by_default};
use super::folder::Folder;
use super::request::{PATH_ARGUMENTS, is_id};
use super::subcommand::{Words, flag_name};
use super::{pathspecs, table};
use crate::common::settings::{Settings, flag_words};

/// The subcommand that makes the call under the same settings, with `more_flags`; or else `morsel call`, which can
/// make any.
pub fn command_line(
    tool: &str,
    arguments: &Value,
    more_flags: &[String],
    folder: &Folder,
    settings: &Settings,
) -> String {
    let mut words = vec!["morsel".to_owned()];
    if settings.root.is_some() {
        words.extend(flag_words("root", &folder.first_root().to_string_lossy()));
    }
    let call = subcommand_words(tool, arguments, more_flags, folder)
        .filter(|words| !words.concat().contains(char::is_control));
    let has_own_budget = call.is_some() && arguments.get("max_tokens").is_some();
    let mut given = settings.words.iter();
    while let Some(word) = given.next() {
        if has_own_budget && word == "--max-tokens" {
            given.next();
        } else {
            words.push(word.clone());
        }
    }
    words.extend(call.unwrap_or_else(|| vec!["call".into(), tool.into(), arguments.to_string()]));
    let quoted: Vec<_> = words.iter().map(|word| quote(word)).collect();
    quoted.join(" ")
}

/// `None` if no subcommand can say it.
fn subcommand_words(
    tool: &str,
    arguments: &Value,
    more_flags: &[String],
    folder: &Folder,
) -> Option<Vec<String>> {
    let subcommand = table::with_tool(tool)?;
    let arguments = arguments.as_object()?;
    let folder = &match arguments.get(WORK_TREE).and_then(Value::as_str) {
        Some(root) => folder.in_work_tree(Path::new(root)),
        None => folder.clone(),
    };
    let properties = subcommand.properties();
    let mut paths = Vec::new();
    let mut flags = spelt_out_default(tool, arguments);
    for (name, value) in arguments {
        let (_, schema) = properties.iter().find(|(known, _)| known == name)?;
        let long = flag_name(name);
        if holds_objects(schema) {
            let entries = with_paths_as_words(value, false, folder)?;
            flags.extend(flag_words(&long, &entries.to_string()));
            continue;
        }
        for item in items(value) {
            match item {
                // Here the words are where to look, so the definition's file needs its flag.
                Value::String(path) if name == "path" && tool == "find_references" => {
                    flags.extend(flag_words(name, &folder.word(path)?));
                }
                Value::String(path) if PATH_ARGUMENTS.contains(&name.as_str()) => {
                    paths.push(pathspecs::literal(folder.word(path)?));
                }
                Value::String(text) => flags.extend(flag_words(&long, text)),
                Value::Bool(true) if is_on_by_default(name) => {}
                Value::Bool(true) => flags.push(format!("--{long}")),
                Value::Bool(false) if is_on_by_default(name) || name == "merges" => {
                    flags.push(format!("--no-{long}"));
                }
                Value::Bool(false) => {}
                _ => flags.extend(flag_words(&long, &item.to_string())),
            }
        }
    }
    flags.extend_from_slice(more_flags);
    if paths.is_empty() && subcommand.words.default_to_current_folder() && folder.here().is_some() {
        paths.push(folder.word("")?);
    }
    let needs_dashes = matches!(subcommand.words, Words::RevisionAndPaths | Words::Own(..))
        || paths
            .iter()
            .any(|path| path.starts_with('-') || is_id(path));
    // `rebase` is `rewrite` with a target and no plan, and is what the caller typed.
    let is_rebase = arguments.contains_key("onto")
        && !arguments.contains_key("commits")
        && !arguments.contains_key("drop");
    let name = vec![if is_rebase { "rebase" } else { subcommand.name }.to_owned()];
    Some(if needs_dashes && !paths.is_empty() {
        [name, flags, vec!["--".into()], paths].concat()
    } else {
        [name, paths, flags].concat()
    })
}

/// Inside JSON too, the command line takes paths from the current folder.
fn with_paths_as_words(value: &Value, is_path: bool, folder: &Folder) -> Option<Value> {
    match value {
        Value::String(path) if is_path => Some(folder.word(path)?.into()),
        Value::Array(items) => items
            .iter()
            .map(|item| with_paths_as_words(item, is_path, folder))
            .collect(),
        Value::Object(fields) => {
            let mut converted = Map::new();
            for (name, field) in fields {
                let is_path = PATH_ARGUMENTS.contains(&name.as_str());
                converted.insert(name.clone(), with_paths_as_words(field, is_path, folder)?);
            }
            Some(converted.into())
        }
        other => Some(other.clone()),
    }
}

/// The flags that say a tool's default, where its subcommand follows git and has another.
fn spelt_out_default(tool: &str, arguments: &Map<String, Value>) -> Vec<String> {
    let sides = ["revision", "status", "since", "against", "previous"];
    let names_sides = sides.iter().any(|name| arguments.contains_key(*name));
    match tool {
        "git_diff" if !names_sides => flag_words("status", "unstaged"),
        "git_diff_commit" if !names_sides => flag_words("revision", "HEAD"),
        _ => Vec::new(),
    }
}

/// The items of a list, or else the one value.
pub fn items(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// Quotes for a POSIX shell.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,:+@".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
