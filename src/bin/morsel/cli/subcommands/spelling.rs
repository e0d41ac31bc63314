//! The command line's words for the tools and arguments that a hint names: subcommands, flags and whole commands.

use morsel::Wording;
use serde_json::Value;

use super::flags::is_on_by_default;
use super::folder::Folder;
use super::next::{command_line, items, quote};
use super::request::PATH_ARGUMENTS;
use super::subcommand::{Subcommand, flag_name};
use super::table;
use crate::common::definitions;
use crate::common::settings::{Settings, flag_words};

pub struct Spelling {
    /// The subcommand that is running.
    pub subcommand: &'static Subcommand,
    pub folder: Folder,
    pub settings: Settings,
}

impl Wording for Spelling {
    fn call(&self, tool: &str, arguments: Option<&Value>) -> Option<String> {
        let tool = definitions::find(tool)?.name();
        let command = match arguments {
            Some(arguments) => command_line(tool, arguments, &[], &self.folder, &self.settings),
            None => format!("morsel {}", table::with_tool(tool)?.name),
        };
        Some(format!("`{command}`"))
    }

    fn argument(
        &self,
        name: &str,
        value: Option<&Value>,
        named_tool: Option<&str>,
    ) -> Option<String> {
        if let Some(words) = self.positional(name, value) {
            return Some(words);
        }
        let named = named_tool.and_then(table::with_tool);
        let mut subcommands = [self.subcommand].into_iter().chain(named);
        let is_flag = name == "max_tokens" || subcommands.any(|each| each.takes(name));
        is_flag.then(|| flag(name, value))
    }
}

impl Spelling {
    /// The words for an argument that the command line takes with no flag.
    fn positional(&self, name: &str, value: Option<&Value>) -> Option<String> {
        let Some(value) = value else {
            let words = match name {
                "path" => "PATH",
                "paths" | "files" => "paths",
                "ids" => "IDs",
                "resolutions" => "ID=current, ID=incoming or --text ID=LINES",
                _ => return None,
            };
            return Some(words.to_owned());
        };
        let is_path = PATH_ARGUMENTS.contains(&name);
        if !is_path && name != "ids" {
            return None;
        }
        let mut words = Vec::new();
        for item in items(value) {
            let item = item.as_str()?;
            if is_path {
                words.push(quote(&self.folder.word(item)?));
            } else {
                words.push(quote(item));
            }
        }
        Some(format!("`{}`", words.join(" ")))
    }
}

/// The flag for an argument, with its value if there is one.
fn flag(name: &str, value: Option<&Value>) -> String {
    let long = flag_name(name);
    match value {
        Some(Value::Bool(false)) => format!("--no-{long}"),
        None if is_on_by_default(name) => format!("--no-{long}"),
        None | Some(Value::Bool(true)) => format!("--{long}"),
        Some(value) if name == "status" && value == "staged" => "--staged".to_owned(),
        Some(value) => {
            let mut words = Vec::new();
            for item in items(value) {
                let text = item.as_str().map_or_else(|| item.to_string(), String::from);
                words.extend(flag_words(&long, &text).iter().map(|word| quote(word)));
            }
            words.join(" ")
        }
    }
}
