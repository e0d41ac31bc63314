//! A tool's arguments, while they are gathered from a command line.

use std::path::Path;

use morsel::Toolbox;
use serde_json::{Map, Value, json};

use super::folder::Folder;
use crate::common::failure::Failure;

/// The arguments that hold paths, which the command line takes relative to the current folder.
pub const PATH_ARGUMENTS: [&str; 3] = ["path", "paths", "files"];

pub struct Request<'a> {
    pub folder: &'a Folder,
    pub toolbox: &'a Toolbox,
    /// The tool to call instead of the subcommand's own.
    pub tool: Option<&'static str>,
    pub arguments: Map<String, Value>,
    /// The positional words before `--` that nothing has taken yet.
    pub words: Vec<&'a Path>,
    /// From the root. They become whichever of [`PATH_ARGUMENTS`] the tool has.
    pub paths: Vec<String>,
    /// Whether the command line has a `--`.
    pub has_dashes: bool,
    /// Whether a word was taken for a revision only because no file has that name.
    pub guessed_revision: bool,
}

impl Request<'_> {
    /// Paths inside JSON are relative to the current folder too.
    pub fn root_paths(&self, value: &mut Value, is_path: bool) {
        match value {
            Value::String(path) if is_path && !path.is_empty() => {
                *path = self.folder.argument(Path::new(path))
            }
            Value::Array(items) => {
                for item in items {
                    self.root_paths(item, is_path);
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    self.root_paths(field, PATH_ARGUMENTS.contains(&name.as_str()));
                }
            }
            _ => {}
        }
    }

    /// Takes the words that have the shape of a patch ID.
    pub fn take_ids(&mut self) -> Result<(), Failure> {
        for word in std::mem::take(&mut self.words) {
            match word.to_str() {
                Some(id) if is_id(id) && self.folder.has(word) => {
                    return Err(Failure::usage(format!(
                        "{id} could be a patch or a file; write --ids {id} or ./{id}"
                    )));
                }
                Some(id) if is_id(id) => self.push("ids", id),
                _ => self.words.push(word),
            }
        }
        Ok(())
    }

    /// Makes the first word, which must be there, this argument.
    pub fn take_word(&mut self, name: &str) -> Result<(), Failure> {
        let word = self.words.remove(0);
        self.set(name, text(word)?)
    }

    pub fn add_paths(&mut self, paths: &[&Path]) {
        self.paths
            .extend(paths.iter().map(|path| self.folder.argument(path)));
    }

    /// Adds an item to an argument that is a list.
    pub fn push(&mut self, name: &str, item: impl Into<Value>) {
        let list = self.arguments.entry(name).or_insert(json!([]));
        if let Value::Array(items) = list {
            items.push(item.into());
        }
    }

    /// Sets an argument, which the command line must not have given already.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Failure> {
        match self.arguments.insert(name.into(), value.into()) {
            Some(_) => Err(Failure::usage(format!("{value} would be a second {name}"))),
            None => Ok(()),
        }
    }
}

pub fn text(word: &Path) -> Result<&str, Failure> {
    word.to_str()
        .ok_or_else(|| Failure::usage(format!("{word:?} is not UTF-8")))
}

/// Whether a word has the shape of `ID` or `ID:0,2-4`.
pub fn is_id(word: &str) -> bool {
    let id = word.split_once(':').map_or(word, |(id, _)| id);
    (7..=12).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}
