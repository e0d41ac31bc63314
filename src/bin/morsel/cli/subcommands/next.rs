//! Writes a reply's `next` call as a command line to paste.

use serde_json::Value;

use super::flags::{ON_BY_DEFAULT, holds_objects};
use super::folder::Folder;
use super::request::{PATH_ARGUMENTS, is_id};
use super::spelling::items;
use super::subcommand::{Words, flag_name};
use super::table;
use crate::common::settings::{Settings, flag_words};

/// The subcommand that makes the call under the same settings, or else `morsel call`, which can make any.
pub fn command_line(tool: &str, arguments: &Value, folder: &Folder, settings: &Settings) -> String {
    let mut words = vec!["morsel".to_owned()];
    if settings.root.is_some() {
        words.extend(flag_words("root", &folder.root().to_string_lossy()));
    }
    let call = subcommand_words(tool, arguments, folder)
        .filter(|words| !words.concat().contains(char::is_control));
    let has_budget = call.is_some() && arguments.get("max_tokens").is_some();
    let mut given = settings.words.iter();
    while let Some(word) = given.next() {
        if has_budget && word == "--max-tokens" {
            _ = given.next()
        } else {
            words.push(word.clone())
        }
    }
    words.extend(call.unwrap_or_else(|| vec!["call".into(), tool.into(), arguments.to_string()]));
    words
        .iter()
        .map(|word| quote(word))
        .collect::<Vec<_>>()
        .join(" ")
}

fn subcommand_words(tool: &str, arguments: &Value, folder: &Folder) -> Option<Vec<String>> {
    let subcommand = table::with_tool(tool)?;
    let properties = subcommand.properties();
    let (mut paths, mut flags) = (Vec::new(), Vec::new());
    for (name, value) in arguments.as_object()? {
        let (_, schema) = properties
            .iter()
            .find(|(known, schema)| known == name && !holds_objects(schema))?;
        for item in items(value) {
            match item {
                // Here the words are where to look, so the definition's file needs its flag.
                Value::String(path) if name == "path" && tool == "find_references" => {
                    flags.extend(flag_words(name, &folder.word(path)?))
                }
                Value::String(path) if PATH_ARGUMENTS.contains(&name.as_str()) => {
                    paths.push(folder.word(path)?)
                }
                Value::String(text) => flags.extend(flag_words(&flag_name(name), text)),
                _ if schema["type"] == "boolean" => {
                    let (flips, prefix) = if name == ON_BY_DEFAULT {
                        (false, "no-")
                    } else {
                        (true, "")
                    };
                    flags.extend((item == flips).then(|| format!("--{prefix}{}", flag_name(name))));
                }
                _ => flags.extend(flag_words(&flag_name(name), &item.to_string())),
            }
        }
    }
    if paths.is_empty()
        && matches!(subcommand.words, Words::Folder | Words::PatternAndPaths)
        && folder.here().is_some()
    {
        paths.push(folder.word("")?);
    }
    let needs_dashes = matches!(subcommand.words, Words::RevisionAndPaths | Words::Own(..))
        || paths.iter().any(|p| p.starts_with('-') || is_id(p));
    let name = vec![subcommand.name.to_owned()];
    Some(if needs_dashes && !paths.is_empty() {
        [name, flags, vec!["--".into()], paths].concat()
    } else {
        [name, paths, flags].concat()
    })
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
