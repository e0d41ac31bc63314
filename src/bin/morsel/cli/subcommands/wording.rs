//! Has a reply's own sentences name subcommands and flags, where the library names tools and arguments. What comes from
//! the repository or the caller is never changed.

use std::sync::LazyLock;

use morsel::{Error, Output};
use regex::{Captures, Regex};
use serde_json::Value;

use super::folder::Folder;
use super::next::command_line;
use super::request::PATH_ARGUMENTS;
use super::subcommand::{Subcommand, flag_name};
use super::table;
use crate::common::settings::Settings;

/// What is the user's and stays, or else a tool with any arguments, or an argument.
static NAMES: LazyLock<Regex> = LazyLock::new(|| {
    let kept = r#"Did you mean [^`][^?]*\?|"[^"]*"|[\w-]*[/.][\w/.-]*\w"#;
    let tool = r"`?(?<tool>\b[a-z]+(?:_[a-z]+)+\b)`?(?<after>[/.]\w[\w/.-]*| \{.*\})?";
    Regex::new(&format!("{tool}|`(?<argument>[a-z]+)`|{kept}")).expect("the pattern is fixed")
});

const PHRASES: [(&str, &str); 6] = [
    ("with count 1", "with -n 1"),
    ("and count 1", "and -n 1"),
    ("with status staged", "with --staged"),
    ("with `status` staged", "with --staged"),
    (r#"["."] is everything"#, ". is everything"),
    (
        "with `resolutions`,",
        "with ID=current, ID=incoming, ID=both or --text ID=LINES,",
    ),
];

pub struct Wording<'a> {
    pub subcommand: &'a Subcommand,
    /// The call's arguments. A word among them is the caller's, even if a tool has that name.
    pub said: String,
    pub folder: &'a Folder,
    pub settings: &'a Settings,
}

impl Wording<'_> {
    pub fn reply(&self, output: &Output) -> String {
        let (mut text, json) = (output.body().to_owned(), output.json());
        let pages = [json]
            .into_iter()
            .chain(json["files"].as_array().into_iter().flatten());
        let sentences = pages.flat_map(|page| {
            [&page["info"], &page["error"]["hint"]]
                .into_iter()
                .chain(page["warnings"].as_array().into_iter().flatten())
        });
        for sentence in sentences.filter_map(Value::as_str) {
            if let Some(at) = text.rfind(sentence) {
                text.replace_range(at..at + sentence.len(), &self.sentence(sentence));
            }
        }
        text
    }

    /// Past its first line, a message quotes hooks and files.
    pub fn error(&self, error: &Error) -> Error {
        let (first, rest) = error
            .message()
            .split_at(error.message().find('\n').unwrap_or(error.message().len()));
        error
            .kind()
            .error(self.sentence(first) + rest, self.sentence(error.hint()))
    }

    pub fn sentence(&self, text: &str) -> String {
        let text = PHRASES
            .iter()
            .fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
        let mut named = vec![self.subcommand];
        let spelled = NAMES.replace_all(&text, |found: &Captures| {
            self.spell(found, &mut named)
                .unwrap_or_else(|| found[0].to_owned())
        });
        spelled.into_owned()
    }

    /// `named` are the subcommands that the text has spoken of, whose flags it may go on to.
    fn spell(&self, found: &Captures, named: &mut Vec<&Subcommand>) -> Option<String> {
        let name = found.name("tool").or(found.name("argument"))?.as_str();
        let is_quoted = found[0].starts_with('`');
        let after = found.name("after").map_or("", |after| after.as_str());
        if !after.is_empty() && !after.starts_with(' ') || (!is_quoted && self.said.contains(name))
        {
            return None;
        }
        let tool = if name == "git_show" { "git_diff" } else { name };
        if let Some(subcommand) = table::with_tool(tool) {
            named.push(subcommand);
            let call = serde_json::from_str(after)
                .map(|arguments| command_line(tool, &arguments, &[], self.folder, self.settings));
            return Some(format!(
                "`{}`",
                call.unwrap_or_else(|_| format!("morsel {}", subcommand.name))
            ));
        }
        let is_argument = named.iter().any(|subcommand| {
            subcommand
                .properties()
                .iter()
                .any(|(known, _)| *known == name)
        });
        Some(match name {
            "path" => "PATH".to_owned(),
            "ids" => "IDs".to_owned(),
            _ if PATH_ARGUMENTS.contains(&name) => "paths".to_owned(),
            _ if is_argument || name == "max_tokens" => format!("--{}{after}", flag_name(name)),
            _ => return None,
        })
    }
}
