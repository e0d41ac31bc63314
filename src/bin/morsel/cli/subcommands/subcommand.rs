//! What a subcommand adds to its tool's schema: a name, positional words, flags of its own and examples.

use clap::{ArgMatches, Command};
use morsel::ToolSpec;
use serde_json::Value;

use super::request::Request;
use crate::common::definitions;
use crate::common::failure::Failure;

pub struct Subcommand {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub about: &'static str,
    pub tool: &'static str,
    /// The tool that takes over when one of these arguments is given.
    pub variant: Option<(&'static str, &'static [&'static str])>,
    pub words: Words,
    /// Adds flags that are no argument of the tool, or changes those that are.
    pub flags: fn(Command) -> Command,
    /// Reads those flags and any special words: after the tool's own flags, and before `words` takes the rest.
    pub prepare: fn(&mut Request, &ArgMatches) -> Result<(), Failure>,
    /// Each is `COMMAND # WHAT IT DOES`.
    pub examples: &'static [&'static str],
}

/// What the positional words are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Words {
    /// Any number of paths.
    Paths,
    /// One word, for this argument.
    Only(&'static str),

    /// Files or folders; by default the current folder.
    Folder,
    /// A pattern, then paths; by default the current folder.
    PatternAndPaths,
    /// A revision and paths, each optional.
    RevisionAndPaths,
    /// Patch IDs and paths, in any order.
    Selection,
    /// Words that `prepare` takes, with their name and help. Those that it leaves are paths.
    Own(&'static str, &'static str),
}

pub const PLAIN: Subcommand = Subcommand {
    name: "",
    aliases: &[],
    about: "",
    tool: "",
    variant: None,
    words: Words::Paths,
    flags: |command| command,
    prepare: |_, _| Ok(()),
    examples: &[],
};

impl Subcommand {
    pub fn specs(&self) -> impl Iterator<Item = &'static ToolSpec> {
        [self.tool]
            .into_iter()
            .chain(self.variant.map(|(tool, _)| tool))
            .filter_map(definitions::find)
    }

    /// Whether one of its tools has this argument.
    pub fn takes(&self, argument: &str) -> bool {
        self.specs()
            .any(|spec| spec.input_schema()["properties"].get(argument).is_some())
    }

    /// The arguments of its tools, each once, with their schemas.
    pub fn properties(&self) -> Vec<(&'static str, &'static Value)> {
        let mut all: Vec<(&str, &Value)> = Vec::new();
        for (name, schema) in self.specs().flat_map(properties) {
            if all.iter().all(|(seen, _)| *seen != name) {
                all.push((name, schema));
            }
        }
        all
    }
}

fn properties(spec: &'static ToolSpec) -> impl Iterator<Item = (&'static str, &'static Value)> {
    let properties = spec.documented_schema()["properties"]
        .as_object()
        .into_iter()
        .flatten();
    properties.map(|(name, schema)| (name.as_str(), schema))
}

pub fn flag_name(argument: &str) -> String {
    argument.replace('_', "-")
}
