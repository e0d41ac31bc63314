//! Turns a subcommand's flags and words into a tool's name and arguments.

use morsel::Toolbox;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use serde_json::{Map, Value};

use super::flags::{AFTER_DASHES, ON_BY_DEFAULT, RANGE, Range, STAGED, WORDS, holds_objects};
use super::folder::Folder;
use super::request::{PATH_ARGUMENTS, Request, text};
use super::subcommand::{Subcommand, Words, flag_name};
use crate::common::definitions;
use crate::common::failure::Failure;
use crate::common::json::read_json;

type Arguments = Map<String, Value>;

pub struct Call {
    pub tool: &'static str,
    pub arguments: Arguments,
    pub note: Option<String>,
}

pub fn read(
    subcommand: &Subcommand,
    toolbox: &Toolbox,
    matches: &ArgMatches,
    folder: &Folder,
    max_tokens: Option<usize>,
) -> Result<Call, Failure> {
    let mut request = Request {
        folder,
        toolbox,
        tool: None,
        note: None,
        arguments: Map::new(),
        words: paths_in(matches, WORDS),
        paths: Vec::new(),
    };
    for (name, schema) in subcommand.properties() {
        take_flag(&mut request, name, schema, matches)?;
    }
    let range = matches.try_get_one::<Range>(RANGE).ok().flatten();
    if let Some(symbol) = range.and_then(|range| range.symbol.as_ref()) {
        request.set("symbol", symbol)?;
    }
    (subcommand.prepare)(&mut request, matches)?;
    take_words(&mut request, subcommand, paths_in(matches, AFTER_DASHES))?;

    let Request {
        mut arguments,
        paths,
        tool,
        note,
        ..
    } = request;
    let variant = subcommand
        .variant
        .filter(|(_, signs)| signs.iter().any(|sign| arguments.contains_key(*sign)));
    let tool = tool
        .or(variant.map(|(tool, _)| tool))
        .unwrap_or(subcommand.tool);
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
        (1, _) if takes("path") && tool != "find_references" => {
            _ = arguments.insert("path".into(), paths.into())
        }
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
        let sign = signs.map_or_else(
            || "the other flags".to_owned(),
            |sign| format!("--{}", flag_name(sign)),
        );
        return Err(Failure::usage(format!(
            "--{} cannot be used with {sign}",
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
        None => Ok(Call {
            tool,
            arguments,
            note,
        }),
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
        ("max_tokens", _) => None,
        ("status", _) if matches.get_flag(STAGED) => Some("staged".into()),
        ("start_line", _) => number().or(range().start).map(Value::from),
        ("end_line", _) => number().or(range().end).map(Value::from),
        ("lines", _) => {
            texts().map(|lists| lists.iter().flat_map(|list| list.split(',')).collect())
        }
        (_, Some("boolean")) => matches
            .get_flag(name)
            .then(|| (name != ON_BY_DEFAULT).into()),
        (_, Some("integer")) => number().map(Value::from),
        _ if holds_objects(schema) => texts()
            .map(|json| objects(request, name, json[0]))
            .transpose()?,
        (_, Some("array")) => texts().map(Value::from),
        // Several `-m` are paragraphs, as in git.
        _ => texts().map(|texts| texts.join("\n\n").into()),
    };
    request
        .arguments
        .extend(value.map(|value| (name.to_owned(), value)));
    Ok(())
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

fn take_words(
    request: &mut Request,
    subcommand: &Subcommand,
    paths: Vec<&Path>,
) -> Result<(), Failure> {
    let has_words = !request.words.is_empty();
    match subcommand.words {
        Words::Only(name) if has_words => request.take_word(name)?,

        Words::PatternAndPaths if !request.arguments.contains_key("pattern") && has_words => {
            request.take_word("pattern")?;
        }
        Words::RevisionAndPaths if !request.arguments.contains_key("revision") => {
            take_revision(request, subcommand, !paths.is_empty())?;
        }
        Words::Selection => request.take_ids()?,
        _ => {}
    }
    request.add_paths(&[&request.words[..], &paths].concat());
    if request.paths.is_empty()
        && matches!(subcommand.words, Words::Folder | Words::PatternAndPaths)
    {
        request.paths.extend(request.folder.here());
    }
    Ok(())
}

/// As in git: before `--` all words are revisions, and with no `--` those that name no file.
fn take_revision(
    request: &mut Request,
    subcommand: &Subcommand,
    dashes: bool,
) -> Result<(), Failure> {
    let is_path = |word: &Path| {
        ["/", ".", ".."].iter().any(|start| word.starts_with(start)) || request.folder.has(word)
    };
    let count = request
        .words
        .iter()
        .take_while(|word| dashes || !is_path(word))
        .count();
    let revisions = request
        .words
        .drain(..count)
        .map(text)
        .collect::<Result<Vec<_>, _>>()?;
    match revisions[..] {
        [] => Ok(()),
        [word]
            if subcommand.name == "show"
                && let Some((revision, path)) = file_at_revision(word) =>
        {
            // As in git, it is from the root unless it says otherwise.
            let is_relative = ["./", "../"].iter().any(|start| path.starts_with(start));
            request.paths.push(if is_relative {
                request.folder.argument(Path::new(path))
            } else {
                path.to_owned()
            });
            request.tool = Some("read_file");
            request.set("revision", revision)
        }
        [revision] => {
            if subcommand.name == "diff" && !revision.contains("..") && revision != "HEAD" {
                request.note = Some(format!(
                    "Unlike in git, that is the commit's own change. --since {revision} has all that changed after it."
                ));
            }
            request.set("revision", revision)
        }
        [old, new] if subcommand.name == "diff" => {
            request.set("revision", &format!("{old}..{new}"))
        }
        [.., last] => Err(Failure::usage(format!(
            "{last} is no file; give one revision, and gone paths after --"
        ))),
    }
}

/// `REVISION:PATH`. A revision may hold a colon too, in braces or as `:/text`.
fn file_at_revision(word: &str) -> Option<(&str, &str)> {
    word.split_once(':').filter(|(revision, _)| {
        !revision.is_empty() && revision.matches('{').count() == revision.matches('}').count()
    })
}
