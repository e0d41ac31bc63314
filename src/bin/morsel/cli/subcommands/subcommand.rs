//! What a subcommand adds to its tool's schema: a name, positional words, flags of its own and examples.

use clap::{ArgMatches, Command};
use morsel::ToolSpec;
use serde_json::{Map, Value};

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
    /// The tool's arguments that its help shows, where it uses the tool for one job of several. The flags of the others
    /// are still taken. `None` shows all, and the tool's own help.
    pub shows: Option<&'static [&'static str]>,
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
    /// A pattern, which `prepare` takes, then paths; by default the current folder.
    PatternAndPaths,
    /// Revisions, which `prepare` takes, and paths.
    RevisionAndPaths,
    /// Patch IDs and paths, in any order.
    Selection,
    /// Words that `prepare` takes, with their name and help. Those that it leaves are paths.
    Own(&'static str, &'static str),
}

impl Words {
    pub fn default_to_current_folder(self) -> bool {
        matches!(self, Self::Folder | Self::PatternAndPaths)
    }
}

/// The tool that takes over from a subcommand's own.
#[derive(Clone, Copy)]
pub struct Variant {
    pub tool: &'static str,
    /// The argument that only it has.
    pub because_of: &'static str,
}

/// The fields that most rows of the table leave as they are.
pub const PLAIN: Subcommand = Subcommand {
    name: "",
    aliases: &[],
    about: "",
    tool: "",
    variant: None,
    words: Words::Paths,
    shows: None,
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

    pub fn variant_for(&self, arguments: &Map<String, Value>) -> Option<Variant> {
        let (tool, signs) = self.variant?;
        let because_of = signs.iter().rfind(|sign| arguments.contains_key(**sign))?;
        Some(Variant { tool, because_of })
    }

    /// Whether one of its tools has this argument.
    pub fn takes(&self, argument: &str) -> bool {
        self.specs().any(|spec| {
            spec.documented_schema()["properties"]
                .get(argument)
                .is_some()
        })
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
