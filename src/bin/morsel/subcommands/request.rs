//! Turns a subcommand's flags and words into a tool's name and arguments.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use serde_json::{Map, Value};

use super::flags::{AFTER_DASHES, ON_BY_DEFAULT, RANGE, Range, STAGED, WORDS, holds_objects};
use super::folder::Folder;
use super::table::{Subcommand, Words};
use super::{PATH_ARGUMENTS, flag_name};
use crate::call::read_json;
use crate::definitions;
use crate::failure::Failure;

type Arguments = Map<String, Value>;

pub fn read(
    subcommand: &Subcommand,
    matches: &ArgMatches,
    folder: &Folder,
    max_tokens: Option<usize>,
) -> Result<(&'static str, Arguments), Failure> {
    let mut request = Request {
        folder,
        arguments: Map::new(),
        paths: Vec::new(),
    };
    for (name, schema) in subcommand.properties() {
        request.flag(name, schema, matches)?;
    }
    request.words(
        subcommand,
        paths_in(matches, WORDS),
        paths_in(matches, AFTER_DASHES),
    )?;

    let Request {
        mut arguments,
        paths,
        ..
    } = request;
    let variant = subcommand
        .variant
        .filter(|(_, signs)| signs.iter().any(|sign| arguments.contains_key(*sign)));
    let tool = variant.map_or(subcommand.tool, |(tool, _)| tool);
    let schema = definitions::find(tool)
        .expect("the table names tools that exist")
        .input_schema();
    let takes = |name: &str| schema["properties"].get(name).is_some();

    if takes("patch_id") && !arguments.contains_key("patch_id") {
        match arguments.remove("ids") {
            Some(Value::Array(mut ids)) if ids.len() == 1 => {
                arguments.insert("patch_id".into(), ids.remove(0))
            }
            _ => {
                return Err(Failure::usage(
                    "--lines and --text take exactly one patch ID",
                ));
            }
        };
    }
    let list = ["paths", "files"].into_iter().find(|name| takes(name));
    match (paths.len(), list) {
        (0, _) => {}
        // The list of one keeps a name such as `[1]` from being read as JSON.
        (1, _) if takes("path") => _ = arguments.insert("path".into(), paths.into()),
        (_, Some(list)) => _ = arguments.insert(list.into(), paths.into()),
        (_, None) => return Err(Failure::usage("give one path")),
    }
    if let Some(max_tokens) = max_tokens.filter(|_| takes("max_tokens")) {
        arguments.insert("max_tokens".into(), max_tokens.into());
    }
    if let Some(stray) = arguments.keys().find(|name| !takes(name)) {
        let signs = variant
            .iter()
            .flat_map(|(_, signs)| *signs)
            .rfind(|sign| arguments.contains_key(**sign));
        let sign = flag_name(signs.unwrap_or(&tool));
        return Err(Failure::usage(format!(
            "--{} cannot be used with --{sign}",
            flag_name(stray)
        )));
    }
    let mut required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    match required.find(|name| !arguments.contains_key(*name)) {
        Some(name) => Err(Failure::usage(format!("--{} is required", flag_name(name)))),
        None => Ok((tool, arguments)),
    }
}

fn paths_in<'a>(matches: &'a ArgMatches, id: &str) -> Vec<&'a Path> {
    matches
        .try_get_many::<PathBuf>(id)
        .ok()
        .flatten()
        .into_iter()
        .flatten()
        .map(PathBuf::as_path)
        .collect()
}

struct Request<'a> {
    folder: &'a Folder,
    arguments: Arguments,
    paths: Vec<String>,
}

impl Request<'_> {
    fn flag(&mut self, name: &str, schema: &Value, matches: &ArgMatches) -> Result<(), Failure> {
        if PATH_ARGUMENTS.contains(&name) {
            self.add_paths(&paths_in(matches, name));
            return Ok(());
        }
        let texts = || {
            matches
                .get_many::<String>(name)
                .map(|texts| texts.map(String::as_str).collect::<Vec<_>>())
        };
        let number = || matches.get_one::<u64>(name).copied();
        let range = || matches.get_one::<Range>(RANGE).copied().unwrap_or_default();
        let value: Option<Value> = match (name, schema["type"].as_str()) {
            ("max_tokens", _) => None,
            ("status", _) if matches.get_flag(STAGED) => Some("staged".into()),
            ("start_line", _) => number().or(range().0).map(Value::from),
            ("end_line", _) => number().or(range().1).map(Value::from),
            ("lines", _) => {
                texts().map(|lists| lists.iter().flat_map(|list| list.split(',')).collect())
            }
            (_, Some("boolean")) => matches
                .get_flag(name)
                .then(|| (name != ON_BY_DEFAULT).into()),
            (_, Some("integer")) => number().map(Value::from),
            _ if holds_objects(schema) => texts()
                .map(|json| self.objects(name, json[0]))
                .transpose()?,
            (_, Some("array")) => texts().map(Value::from),
            // Several `-m` are paragraphs, as in git.
            _ => texts().map(|texts| texts.join("\n\n").into()),
        };
        self.arguments
            .extend(value.map(|value| (name.to_owned(), value)));
        Ok(())
    }

    fn objects(&self, name: &str, word: &str) -> Result<Value, Failure> {
        let mut value = read_json(word)?;
        if !value.is_array() && !value.is_object() {
            return Err(Failure::usage(format!(
                "--{} takes a JSON list of objects",
                flag_name(name)
            )));
        }
        self.root_paths(&mut value, false);
        Ok(value)
    }

    /// Paths inside JSON are relative to the current folder too.
    fn root_paths(&self, value: &mut Value, is_path: bool) {
        match value {
            Value::String(path) if is_path && !path.is_empty() => {
                *path = self.folder.argument(Path::new(path))
            }
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.root_paths(item, is_path)),
            Value::Object(fields) => {
                fields.iter_mut().for_each(|(name, field)| {
                    self.root_paths(field, PATH_ARGUMENTS.contains(&&**name))
                });
            }
            _ => {}
        }
    }

    fn words(
        &mut self,
        subcommand: &Subcommand,
        mut words: Vec<&Path>,
        paths: Vec<&Path>,
    ) -> Result<(), Failure> {
        match subcommand.words {
            Words::Only(name) if !words.is_empty() => self.set(name, text(words.remove(0))?)?,
            Words::Files if words.is_empty() && self.paths.is_empty() => {
                return Err(Failure::usage("give a path"));
            }
            Words::PatternAndPaths
                if !self.arguments.contains_key("pattern") && !words.is_empty() =>
            {
                self.set("pattern", text(words.remove(0))?)?;
            }
            Words::RevisionAndPaths if !self.arguments.contains_key("revision") => {
                self.take_revision(subcommand, &mut words, !paths.is_empty())?;
            }
            Words::Selection => self.take_ids(&mut words)?,
            _ => {}
        }
        self.add_paths(&words);
        self.add_paths(&paths);
        if self.paths.is_empty()
            && matches!(subcommand.words, Words::Folder | Words::PatternAndPaths)
        {
            self.paths.extend(self.folder.here());
        }
        Ok(())
    }

    /// As in git: before `--` all words are revisions, and with no `--` those that name no file.
    fn take_revision(
        &mut self,
        subcommand: &Subcommand,
        words: &mut Vec<&Path>,
        dashes: bool,
    ) -> Result<(), Failure> {
        let is_path = |word: &Path| {
            ["/", ".", ".."].iter().any(|start| word.starts_with(start)) || self.folder.has(word)
        };
        let count = words
            .iter()
            .take_while(|word| dashes || !is_path(word))
            .count();
        let revisions = words
            .drain(..count)
            .map(text)
            .collect::<Result<Vec<_>, _>>()?;
        match revisions[..] {
            [] => Ok(()),
            [revision] => self.set("revision", revision),
            [old, new] if subcommand.name == "diff" => {
                self.set("revision", &format!("{old}..{new}"))
            }
            [.., last] => Err(Failure::usage(format!(
                "{last} is no file; give one revision, and gone paths after --"
            ))),
        }
    }

    fn take_ids(&mut self, words: &mut Vec<&Path>) -> Result<(), Failure> {
        for word in words.extract_if(.., |word| word.to_str().is_some_and(is_id)) {
            let id = text(word)?;
            if self.folder.has(word) {
                return Err(Failure::usage(format!(
                    "{id} could be a patch or a file; write --ids {id} or ./{id}"
                )));
            }
            if let Value::Array(ids) = self
                .arguments
                .entry("ids")
                .or_insert(Value::Array(Vec::new()))
            {
                ids.push(id.into());
            }
        }
        Ok(())
    }

    fn add_paths(&mut self, paths: &[&Path]) {
        self.paths
            .extend(paths.iter().map(|path| self.folder.argument(path)));
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Failure> {
        match self.arguments.insert(name.into(), value.into()) {
            Some(_) => Err(Failure::usage(format!("{value} would be a second {name}"))),
            None => Ok(()),
        }
    }
}

fn text(word: &Path) -> Result<&str, Failure> {
    word.to_str()
        .ok_or_else(|| Failure::usage(format!("{word:?} is not UTF-8")))
}

/// Whether a word has the shape of `ID` or `ID:0,2-4`.
pub fn is_id(word: &str) -> bool {
    let id = word.split_once(':').map_or(word, |(id, _)| id);
    (7..=12).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}
