//! Reads arguments as models send them, and gives them back exactly as the tool's schema has them.

use serde_json::{Map, Value};

use crate::base::error::{Error, Result};
use crate::base::message::{Message, argument, message};
use crate::base::wording::clip;

pub(super) const PATH_NAMES: [&str; 3] = ["path", "paths", "files"];

/// Clients add these themselves, so a warning would reach nobody who could act on it.
const CLIENTS_OWN: [&str; 1] = ["wait_for_previous"];

/// Past this many, unknown arguments are counted and not named.
const MAX_NAMED: usize = 5;

pub(crate) struct Arguments {
    pub values: Map<String, Value>,
    /// The names of the unknown arguments, and what a reply says of them.
    pub ignored: Vec<String>,
    pub warnings: Vec<Message>,
}

pub(crate) fn normalize(
    tool: &str,
    schema: &Value,
    writes: bool,
    given: Value,
) -> Result<Arguments> {
    let mut reader = ArgumentReader {
        writes,
        ignored: Vec::new(),
        unknown: Vec::new(),
    };
    let values = match unstring(given) {
        Value::Object(fields) => reader.object(tool, schema, fields)?,
        absent if is_absent(&absent) => reader.object(tool, schema, Map::new())?,
        other => return Err(mismatch("arguments", "a JSON object", &other)),
    };
    let mut warnings: Vec<_> = reader.unknown.iter().take(MAX_NAMED).cloned().collect();
    if reader.unknown.len() > MAX_NAMED {
        warnings.push(message!(
            "Ignored {} more unknown arguments.",
            reader.unknown.len() - MAX_NAMED
        ));
    }
    Ok(Arguments {
        values,
        ignored: reader.ignored,
        warnings,
    })
}

struct ArgumentReader {
    writes: bool,
    ignored: Vec<String>,
    unknown: Vec<Message>,
}

impl ArgumentReader {
    /// `whose` is the tool, or the entry of a list, as a message names it.
    fn object(
        &mut self,
        whose: &str,
        schema: &Value,
        given: Map<String, Value>,
    ) -> Result<Map<String, Value>> {
        let known: Vec<&str> = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(k, _)| k.as_str())
            .collect();
        let mut values = Map::new();
        for (name, value) in given {
            if value.is_null() {
                continue;
            }
            let Some(name) = own_name(&name, &known) else {
                if self.writes || !is_absent(&value) {
                    self.ignore(whose, &name, &known)?;
                }
                continue;
            };
            if self.writes && value == "" && matches!(name, "since" | "matching") {
                return Err(Error::invalid(
                    message!(
                        "{} is empty, and without it the write would take more.",
                        argument(name)
                    ),
                    "Give it a value, or leave it out.",
                ));
            }
            // Left out, a part of a selection would widen the write; empty, it is refused.
            if is_absent(&value)
                && !(self.writes && matches!(name, "ids" | "patches" | "paths" | "commits"))
            {
                continue;
            }
            let is_list = || {
                unlist(value.clone())
                    .as_array()
                    .is_some_and(|items| items.len() > 1)
            };
            let name = if name == "path" && known.contains(&"paths") && is_list() {
                "paths"
            } else {
                name
            };
            let value = self.value(name, &schema["properties"][name], value)?;
            if is_absent(&value) || (name == "max_tokens" && value == 0) {
                continue;
            }
            match (values.get_mut(name), value) {
                (None, value) => _ = values.insert(name.to_owned(), value),
                (Some(Value::Array(first)), Value::Array(more)) => first.extend(more),
                (Some(first), value) if *first == value => {}
                _ => {
                    return Err(Error::invalid(
                        message!("{} was given twice.", argument(name)),
                        "Give one path.",
                    ));
                }
            }
        }
        let required = schema["required"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        match required
            .into_iter()
            .find(|name| !values.contains_key(*name))
        {
            Some(name) => Err(Error::invalid(
                message!("{} needs {}.", whose, argument(name)),
                takes(&known),
            )
            .with_notes(self.unknown.iter().take(MAX_NAMED).cloned())),
            None => Ok(values),
        }
    }

    fn ignore(&mut self, whose: &str, name: &str, known: &[&str]) -> Result<()> {
        if CLIENTS_OWN.contains(&name) {
            return Ok(());
        }
        let name = clip(name, 40);
        let is_id =
            ["_id", "_ids"].iter().any(|ending| name.ends_with(ending)) && known.contains(&"ids");
        let meant = if is_id {
            Some("ids")
        } else {
            nearest(&name, known.iter().copied())
        };
        // It may have been meant to hold the write back.
        if self.writes && name != "max_tokens" {
            let hint =
                meant.map_or_else(|| takes(known), |meant| format!("Did you mean `{meant}`?"));
            return Err(Error::invalid(
                format!("{whose} has no argument `{name}`."),
                hint,
            ));
        }
        let guess = meant
            .map(|meant| format!(" Did you mean `{meant}`?"))
            .unwrap_or_default();
        self.unknown.push(message!(
            "Ignored unknown argument `{}`.{}",
            name.escape_debug(),
            guess
        ));
        self.ignored.push(name.into_owned());
        Ok(())
    }

    fn value(&mut self, name: &str, schema: &Value, value: Value) -> Result<Value> {
        match schema["type"].as_str() {
            Some("integer") => whole_number(&value).map(Value::from).ok_or_else(|| {
                let wanted = if name.ends_with("_line") {
                    "a whole number, from 1"
                } else {
                    "a whole number, from 0"
                };
                mismatch(name, wanted, &value)
            }),
            Some("boolean") => boolean(&value)
                .map(Value::from)
                .ok_or_else(|| mismatch(name, "true or false", &value)),
            Some("array") => {
                let items = match unstring(value) {
                    Value::Array(items) => items,
                    one => vec![one],
                };
                let items = items.into_iter().filter(|item| !is_absent(item));
                items
                    .map(|item| self.value(name, &schema["items"], item))
                    .collect()
            }
            Some("object") => match unstring(value) {
                Value::Object(fields) => self
                    .object(&format!("An entry of `{name}`"), schema, fields)
                    .map(Value::Object),
                other => Err(mismatch(name, "a list of objects", &other)),
            },
            _ => string(
                name,
                schema,
                if name == "path" { unlist(value) } else { value },
            ),
        }
    }
}

/// The tool's name for an argument: `path`, `paths` and `files` stand for one another.
fn own_name<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let find = |name: &str| known.iter().copied().find(|known| *known == name);
    find(name).or_else(|| {
        PATH_NAMES
            .contains(&name)
            .then(|| PATH_NAMES.into_iter().rev().find_map(find))
            .flatten()
    })
}

/// The name among `names` that `name` looks like a misspelling of.
pub(crate) fn nearest<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let squash = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let given = squash(name);
    let scored = names.filter_map(|name| {
        let known = squash(name);
        let distance = strsim::damerau_levenshtein(&given, &known);
        let shared = given
            .bytes()
            .zip(known.bytes())
            .take_while(|(a, b)| a == b)
            .count();
        let same_stem = shared >= 3 && shared + 1 >= given.len().min(known.len());
        (distance <= 1 + usize::from(known.len() > 5) || same_stem).then_some((distance, name))
    });
    scored
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}

fn is_absent(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// Parses a list or an object that arrived as a string. Any other string, such as `[id].tsx`, stays as it is.
fn unstring(value: Value) -> Value {
    let parsed = value
        .as_str()
        .filter(|text| text.trim_start().starts_with(['[', '{']))
        .map(serde_json::from_str);
    parsed.and_then(Result::ok).unwrap_or(value)
}

/// The same for a path, where only a list of strings is a list: `[1]` is a file's name.
fn unlist(value: Value) -> Value {
    let names = value
        .as_str()
        .and_then(|text| serde_json::from_str::<Vec<String>>(text).ok());
    names.map_or(value, Value::from)
}

fn whole_number(value: &Value) -> Option<usize> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())?;
    // The cap keeps sums of arguments from overflowing; no file or budget comes near it.
    (number >= 0.0 && number.fract() == 0.0).then(|| (number as usize).min(usize::MAX >> 12))
}

fn boolean(value: &Value) -> Option<bool> {
    match value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_lowercase())
        .as_str()
    {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn string(name: &str, schema: &Value, value: Value) -> Result<Value> {
    let text = match value {
        Value::String(text) => text,
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        Value::Array(mut items) if items.len() <= 1 => {
            return string(name, schema, items.pop().unwrap_or("".into()));
        }
        other if name == "glob" => {
            return Err(mismatch(name, "one glob, such as *.{py,ts}", &other));
        }
        other if name == "path" => return Err(mismatch(name, "one path in each call", &other)),
        other => return Err(mismatch(name, "one string", &other)),
    };
    let Some(choices) = schema["enum"].as_array() else {
        return Ok(text.into());
    };
    let choices: Vec<_> = choices.iter().filter_map(Value::as_str).collect();
    match choices
        .iter()
        .find(|choice| choice.eq_ignore_ascii_case(text.trim()))
    {
        Some(choice) => Ok((*choice).into()),
        None => Err(mismatch(name, &choices.join(" or "), &text.into())),
    }
}

fn mismatch(name: &str, wanted: &str, value: &Value) -> Error {
    Error::invalid(
        message!(
            "{} cannot be {}.",
            argument(name),
            clip(&value.to_string(), 80)
        ),
        format!("Give {wanted}."),
    )
}

fn takes(known: &[&str]) -> String {
    format!("It takes {}.", known.join(", "))
}
