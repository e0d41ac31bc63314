//! Turns a subcommand's flags and words into a tool's name and arguments.

use std::path::{Path, PathBuf};

use clap::ArgMatches;
use morsel::Toolbox;
use serde_json::{Map, Value};

use super::flags::{
    AFTER_DASHES, DROP, RANGE, Range, STAGED, WORDS, WORK_TREE, holds_objects, is_on_by_default,
};
use super::folder::Folder;
use super::pathspecs::{self, Globs};
use super::request::{PATH_ARGUMENTS, Request};
use super::subcommand::{Subcommand, Words, flag_name};
use crate::common::definitions;
use crate::common::failure::Failure;
use crate::common::json::read_json;

type CallArguments = Map<String, Value>;

/// The call that a command line stands for.
pub struct ParsedCall {
    pub tool: &'static str,
    pub arguments: CallArguments,
    /// Whether a word was taken for a revision only because no file has that name.
    pub guessed_revision: bool,
}

pub fn read(
    subcommand: &Subcommand,
    toolbox: &Toolbox,
    matches: &ArgMatches,
    folder: &Folder,
    max_tokens: Option<usize>,
) -> Result<ParsedCall, Failure> {
    let after_dashes = paths_in(matches, AFTER_DASHES);
    // Clap does not report a `--` that nothing follows.
    let ends_with_dashes = std::env::args_os().last().is_some_and(|word| word == "--");
    let mut request = Request {
        folder,
        toolbox,
        tool: None,
        arguments: Map::new(),
        words: paths_in(matches, WORDS),
        paths: Vec::new(),
        has_dashes: ends_with_dashes || !after_dashes.is_empty(),
        guessed_revision: false,
    };
    for (name, schema) in subcommand.properties() {
        take_flag(&mut request, name, schema, matches)?;
    }
    let range = matches.try_get_one::<Range>(RANGE).ok().flatten();
    if let Some(symbol) = range.and_then(|range| range.symbol.as_ref()) {
        request.set("symbol", symbol)?;
    }
    if subcommand.name == "rebase" {
        release_words_after_drop(&mut request, matches);
    }
    (subcommand.prepare)(&mut request, matches)?;
    take_words(&mut request, subcommand, after_dashes)?;

    let variant = subcommand.variant_for(&request.arguments);
    let tool = request
        .tool
        .or(variant.map(|variant| variant.tool))
        .unwrap_or(subcommand.tool);
    let schema = definitions::find(tool)
        .expect("the table names tools that exist")
        .documented_schema();
    let mut arguments = request.arguments;
    place_id(&mut arguments, schema)?;
    place_paths(&mut arguments, request.paths, tool, schema)?;
    if let Some(max_tokens) = max_tokens
        && takes(schema, "max_tokens")
    {
        arguments.insert("max_tokens".into(), max_tokens.into());
    }
    check(
        &arguments,
        schema,
        variant.map(|variant| variant.because_of),
    )?;
    Ok(ParsedCall {
        tool,
        arguments,
        guessed_revision: request.guessed_revision,
    })
}

fn takes(schema: &Value, argument: &str) -> bool {
    schema["properties"].get(argument).is_some()
}

/// A tool that works on one patch takes its ID as `patch_id`.
fn place_id(arguments: &mut CallArguments, schema: &Value) -> Result<(), Failure> {
    if !takes(schema, "patch_id") || arguments.contains_key("patch_id") {
        return Ok(());
    }
    match arguments.remove("ids") {
        Some(Value::Array(mut ids)) if ids.len() == 1 => {
            arguments.insert("patch_id".into(), ids.remove(0));
            Ok(())
        }
        _ => Err(Failure::usage(
            "--lines and --text take exactly one patch ID",
        )),
    }
}

/// Gives the paths under the name that the tool has for them.
fn place_paths(
    arguments: &mut CallArguments,
    paths: Vec<String>,
    tool: &str,
    schema: &Value,
) -> Result<(), Failure> {
    if paths.is_empty() {
        return Ok(());
    }
    // For `find_references`, `path` is the definition's file, and the words are where to look.
    let name = if paths.len() == 1 && takes(schema, "path") && tool != "find_references" {
        Some("path")
    } else {
        ["paths", "files"]
            .into_iter()
            .find(|name| takes(schema, name))
    };
    let name = name.ok_or_else(|| Failure::usage("give one path"))?;
    // Even one path goes in a list, which keeps a name such as `[1]` from being read as JSON.
    arguments.insert(name.into(), paths.into());
    Ok(())
}

/// Refuses a flag that the tool lacks, and the lack of one that it needs. `chosen_by` is the argument that picked it.
fn check(
    arguments: &CallArguments,
    schema: &Value,
    chosen_by: Option<&str>,
) -> Result<(), Failure> {
    if let Some(stray) = arguments.keys().find(|name| !takes(schema, name)) {
        let other = match chosen_by {
            Some(argument) => format!("--{}", flag_name(argument)),
            None => "the other flags".to_owned(),
        };
        let stray = flag_name(stray);
        return Err(Failure::usage(format!(
            "--{stray} cannot be used with {other}"
        )));
    }
    let required = schema["required"].as_array().into_iter().flatten();
    for name in required.filter_map(Value::as_str) {
        if !arguments.contains_key(name) {
            return Err(Failure::usage(format!("--{} is required", flag_name(name))));
        }
    }
    Ok(())
}

fn paths_in<'a>(matches: &'a ArgMatches, id: &str) -> Vec<&'a Path> {
    match matches.try_get_many::<PathBuf>(id) {
        Ok(Some(paths)) => paths.map(PathBuf::as_path).collect(),
        _ => Vec::new(),
    }
}

fn take_flag(
    request: &mut Request,
    name: &str,
    schema: &Value,
    matches: &ArgMatches,
) -> Result<(), Failure> {
    if PATH_ARGUMENTS.contains(&name) {
        request.add_paths(&paths_in(matches, name));
        return Ok(());
    }
    let texts = || {
        matches
            .get_many::<String>(name)
            .map(|texts| texts.map(String::as_str).collect::<Vec<_>>())
    };
    let number = || matches.get_one::<u64>(name).copied();
    let range = || matches.get_one::<Range>(RANGE).cloned().unwrap_or_default();
    let value: Option<Value> = match (name, schema["type"].as_str()) {
        ("max_tokens" | WORK_TREE, _) => None,
        ("status", _) if matches.get_flag(STAGED) => Some("staged".into()),
        ("start_line", _) => number().or(range().start).map(Value::from),
        ("end_line", _) => number().or(range().end).map(Value::from),
        ("lines", _) => {
            texts().map(|lists| lists.iter().flat_map(|list| list.split(',')).collect())
        }
        (_, Some("boolean")) => matches
            .get_flag(name)
            .then(|| (!is_on_by_default(name)).into()),
        (_, Some("integer")) => number().map(Value::from),
        _ if holds_objects(schema) => texts()
            .map(|json| objects(request, name, json[0]))
            .transpose()?,
        (_, Some("array")) => texts().map(Value::from),
        // Several `-m` are paragraphs, as in git.
        _ => texts().map(|texts| texts.join("\n\n").into()),
    };
    if let Some(value) = value {
        request.arguments.insert(name.to_owned(), value);
    }
    Ok(())
}

/// `--drop` takes every word after it, but in `rebase --drop A B main ID=SIDE` the last two are the subcommand's own.
fn release_words_after_drop<'a>(request: &mut Request<'a>, matches: &'a ArgMatches) {
    let Ok(Some(given)) = matches.try_get_many::<String>(DROP) else {
        return;
    };
    let is_resolution = |word: &str| word.contains('=');
    let (resolutions, mut commits): (Vec<_>, Vec<_>) = given.partition(|word| is_resolution(word));
    let has_onto = request.arguments.contains_key("onto")
        || (request.words.iter()).any(|word| !is_resolution(&word.to_string_lossy()));
    if !has_onto
        && commits.len() > 1
        && let Some(onto) = commits.pop()
    {
        request.words.insert(0, Path::new(onto));
    }
    request.words.extend(resolutions.into_iter().map(Path::new));
    let commits = commits.into_iter().cloned().collect();
    request.arguments.insert(DROP.into(), commits);
}

fn objects(request: &Request, name: &str, word: &str) -> Result<Value, Failure> {
    let mut value = read_json(word)?;
    if !value.is_array() && !value.is_object() {
        return Err(Failure::usage(format!(
            "--{} takes a JSON list of objects",
            flag_name(name)
        )));
    }
    request.root_paths(&mut value, false);
    Ok(value)
}

/// Takes the words that `prepare` has left, and those after `--`.
fn take_words(
    request: &mut Request,
    subcommand: &Subcommand,
    after_dashes: Vec<&Path>,
) -> Result<(), Failure> {
    let has_words = !request.words.is_empty();
    match subcommand.words {
        Words::Only(name) if has_words => request.take_word(name)?,
        Words::Selection => request.take_ids()?,
        _ => {}
    }
    let globs = if subcommand.takes("globs") {
        Globs::Honoured
    } else if subcommand.specs().all(|spec| spec.toolset() == "read") {
        Globs::LeftToTheTool
    } else {
        Globs::Refused
    };
    for word in [&request.words[..], &after_dashes].concat() {
        pathspecs::add(request, word, globs)?;
    }
    if request.paths.is_empty() && subcommand.words.default_to_current_folder() {
        request.paths.extend(request.folder.here());
    }
    Ok(())
}
