//! Builds each subcommand, and runs the one that was named.

use std::path::PathBuf;

use clap::{ArgMatches, Command};
use morsel::{Error, ErrorKind, Output};
use serde_json::Value;

use super::folder::Folder;
use super::spelling::Spelling;
use super::subcommand::Subcommand;
use super::views::View;
use super::{flags, next, parse, table};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::{self, Settings};
use crate::terminal::{self, Terminal};

/// The shared flags that a tool's subcommand has in its help. `morsel --help` has them all.
const SHOWN_SHARED_FLAGS: [&str; 2] = ["json", "max-tokens"];

fn shared_flags() -> impl Iterator<Item = clap::Arg> {
    let no_pager = flags::switch("no-pager", "").hide(true);
    let flags = terminal::flags().into_iter().chain(settings::flags());
    flags.chain([no_pager])
}

/// Adds the flags that work before and after every subcommand.
pub fn with_shared_flags(command: Command) -> Command {
    command.args(shared_flags())
}

pub fn commands() -> impl Iterator<Item = Command> {
    table::all().map(|subcommand| {
        Command::new(subcommand.name)
            .about(subcommand.about)
            .visible_aliases(subcommand.aliases)
            .defer(build)
    })
}

/// Gives a subcommand its flags and help. That takes its tools' schemas, so it waits until the subcommand is named.
fn build(command: Command) -> Command {
    let subcommand = named(command.get_name());
    let mut command = flags::add(command, subcommand);
    for flag in shared_flags() {
        let is_shown = SHOWN_SHARED_FLAGS.contains(&flag.get_id().as_str());
        let heading = "Shared by all commands (`morsel --help` has more)";
        command = command.arg(flag.hide(!is_shown).help_heading(heading));
    }
    command.after_help(examples(subcommand.examples))
}

pub fn run(
    name: &str,
    matches: &ArgMatches,
    settings: &Settings,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let subcommand = named(name);
    let kept = super::kept_input::keep_if_named(name, matches)?;
    if let Some(warning) = kept.as_ref().and_then(|kept| kept.warning.as_ref()) {
        terminal.aside(&format!("warning: {warning}"));
    }
    let input = kept.map(|kept| kept.copy);
    let settings = &settings.also_reading(input.as_deref().and_then(|copy| copy.parent()));
    let mut toolbox = settings.toolbox(terminal.json)?;
    let mut folder = Folder::new(toolbox.root(), settings::current_folder()?);
    folder.standard_input = input;
    let spelling = |folder: &Folder| Spelling {
        subcommand,
        folder: folder.clone(),
        settings: settings.clone(),
    };
    if !terminal.json {
        toolbox = toolbox.worded(spelling(&folder));
    }
    if let Some(named) = matches.get_one::<PathBuf>(flags::WORK_TREE) {
        let root;
        (toolbox, root) = toolbox.in_work_tree(&folder.absolute(named))?;
        folder = folder.in_work_tree(&root);
        if !terminal.json {
            toolbox = toolbox.worded(spelling(&folder));
        }
    }
    let call = parse::read(subcommand, &toolbox, matches, &folder, settings.max_tokens)?;
    let arguments = Value::from(call.arguments);
    let output = match terminal::call_with_progress(&toolbox, call.tool, arguments) {
        Ok(output) => output,
        Err(error) if call.guessed_revision && !terminal.json => {
            return Err(perhaps_a_path(error).into());
        }
        Err(error) => return Err(error.into()),
    };
    if terminal.json {
        return terminal::print_json(output.json());
    }
    let mut printout = Printout::of(&output, matches);
    if let Some((tool, arguments)) = output.next()
        && printout.has_pages
    {
        let line = next::command_line(tool, arguments, &printout.view_flags, &folder, settings);
        printout.remarks.push(format!("next: {line}"));
        printout.is_bare = false;
    }
    printout.print(call.tool, terminal)
}

/// A word that names no file was taken for a revision, but the user may have meant a deleted file.
fn perhaps_a_path(error: Error) -> Error {
    if error.kind() != ErrorKind::NotFound {
        return error;
    }
    let hint = format!(
        "{} A path that no longer exists goes after --.",
        error.hint()
    );
    error.kind().error(error.message(), hint)
}

/// What a subcommand prints of a reply.
struct Printout {
    text: String,
    /// Lines of morsel's own that follow the text.
    remarks: Vec<String>,
    /// Whether the text is for a pipe and goes there alone, with the remarks on standard error.
    is_bare: bool,
    /// Whether the reply's `next` would give more of this text.
    has_pages: bool,
    /// The flags that give the next page in the same form.
    view_flags: Vec<String>,
}

impl Printout {
    fn of(output: &Output, matches: &ArgMatches) -> Self {
        let reply = output.json();
        let mut printout = Self {
            text: output.body().to_owned(),
            remarks: Vec::new(),
            is_bare: false,
            has_pages: true,
            view_flags: Vec::new(),
        };
        if let Some(view) = View::asked_for(matches)
            && let Some(text) = (view.render)(reply)
        {
            printout.text = text;
            printout.has_pages = view.has_pages;
            printout.view_flags = view.flags().map(|flag| format!("--{flag}")).collect();
            printout.make_bare(reply);
        }
        printout
    }

    /// Keeps the notes and the warnings, which the text no longer has.
    fn make_bare(&mut self, reply: &Value) {
        self.is_bare = true;
        if let Some(folder) = reply["work_tree"].as_str() {
            self.remarks.push(format!("Work tree: {folder}"));
        }
        if self.has_pages {
            self.remarks
                .extend(reply["info"].as_str().map(String::from));
        }
        let warnings = reply["warnings"].as_array().into_iter().flatten();
        for warning in warnings.filter_map(Value::as_str) {
            self.remarks.push(format!("warning: {warning}"));
        }
    }

    fn print(mut self, tool: &str, terminal: &Terminal) -> Result<(), Failure> {
        for line in self.remarks {
            if self.is_bare {
                terminal.aside(&line);
            } else {
                self.text += &format!("{line}\n");
            }
        }
        terminal.painted(tool, &self.text)
    }
}

fn named(name: &str) -> &'static Subcommand {
    table::all()
        .find(|subcommand| subcommand.name == name)
        .expect("clap knows only the table's names")
}
