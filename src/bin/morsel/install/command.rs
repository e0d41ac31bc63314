//! `morsel install` and `uninstall`: their flags, the changes that they make, and their report.

use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, Command};
use morsel::ErrorKind;
use serde_json::json;

use super::clients::{CLIENTS, Client, Scope};
use super::config::Config;
use super::files::Change;
use super::launcher;
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::Settings;
use crate::common::skills::SKILLS;
use crate::terminal::{self, Terminal};

pub fn install_command() -> Command {
    command(
        "install",
        "Replace an entry or a skill of the same name that differs",
    )
    .about("Add the MCP server and the skills to an agent")
    .after_help(examples(&[
        "morsel install claude-code # for this project",
        "morsel install codex --user --toolsets read,review,stage,history # everywhere; settings go to the server",
    ]))
}

pub fn uninstall_command() -> Command {
    command("uninstall", "Also remove skills that were changed")
        .about("Take the MCP server and the skills out of an agent")
        .after_help(examples(&[
            "morsel uninstall cursor --dry-run # see what would change",
        ]))
}

fn command(name: &'static str, force: &'static str) -> Command {
    let switch = |name: &'static str, help| {
        Arg::new(name)
            .long(name)
            .action(ArgAction::SetTrue)
            .help(help)
    };
    let client = Arg::new("client")
        .value_name("CLIENT")
        .required(true)
        .value_parser(CLIENTS.map(|client| client.name));
    Command::new(name).args([
        client,
        switch("user", "For all your projects, not just this one"),
        switch("dry-run", "Say what would change, and change nothing").short('n'),
        switch("force", force),
    ])
}

pub fn run(
    installs: bool,
    matches: &ArgMatches,
    settings: &Settings,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let name: &String = matches.get_one("client").expect("the client is required");
    let client = CLIENTS
        .iter()
        .find(|client| client.name == name)
        .expect("clap knows only the table's names");
    let (dry_run, force) = (matches.get_flag("dry-run"), matches.get_flag("force"));
    // This also refuses settings that the server would refuse.
    let toolbox = settings.toolbox(false)?;
    let scope = if matches.get_flag("user") {
        let no_home = || Failure::new(ErrorKind::NotFound, "There is no home folder.", "Set HOME.");
        Scope::User(std::env::home_dir().ok_or_else(no_home)?)
    } else {
        Scope::Project(toolbox.root().to_owned())
    };
    let mut flags = settings.words.clone();
    if matches!(scope, Scope::User(_)) && settings.root.is_some() {
        flags.extend([
            "--root".into(),
            toolbox.root().to_string_lossy().into_owned(),
        ]);
    }

    let job = Job {
        client,
        scope,
        force,
    };
    let (changes, words) = if installs {
        job.install(flags)?
    } else {
        (job.uninstall()?, Vec::new())
    };
    if !dry_run {
        job.apply(&changes)?;
    }
    if terminal.json {
        let file =
            |change: &Change| json!({"path": job.shown(&change.path), "action": change.action()});
        let files: Vec<_> = changes.iter().map(file).collect();
        return terminal::print_json(
            &json!({"dry_run": dry_run, "files": files, "command": words}),
        );
    }
    let mut text = if dry_run {
        "Dry run: nothing was written.\n".to_owned()
    } else {
        String::new()
    };
    for change in changes
        .iter()
        .filter(|change| change.before.is_some() || change.after.is_some())
    {
        let why = change
            .kept
            .map(|why| format!(" ({why})"))
            .unwrap_or_default();
        text += &format!("{:9} {}{why}\n", change.action(), job.shown(&change.path));
    }
    if installs {
        text += &format!("command:  {}\n", words.join(" "));
        text.extend((!dry_run).then(|| format!("{}\n", client.then)));
    } else if changes.iter().all(|change| change.before == change.after) {
        text += "Nothing to remove.\n";
    }
    terminal.plain(&text)
}

struct Job {
    client: &'static Client,
    scope: Scope,
    force: bool,
}

impl Job {
    /// The changes, and the command that the client will run.
    fn install(&self, flags: Vec<String>) -> Result<(Vec<Change>, Vec<String>), Failure> {
        let (mut file, mut config) = self.open(self.client)?;
        let mut old = config.words();
        let mut old_flags = old
            .as_ref()
            .and_then(|old| Some(old[old.iter().position(|word| word == "mcp")? + 1..].to_vec()));
        if old.is_some() && self.force {
            config.remove();
            (old, old_flags) = (None, None);
        } else if old.is_some() && old_flags.is_none() {
            let message = format!(
                "{} has a server named morsel that does not run `morsel mcp`.",
                self.shown(&file.path)
            );
            return Err(Failure::new(
                ErrorKind::Conflict,
                message,
                "Rename it, or replace it with --force.",
            ));
        }
        // Flags such as `--read-only` that the entry has stay, unless new ones are given.
        let flags = if flags.is_empty() {
            old_flags.unwrap_or_default()
        } else {
            flags
        };
        let words = [launcher::words(&self.scope)?, vec!["mcp".into()], flags].concat();
        if old.as_ref() != Some(&words) {
            config.set(&self.client.fields(&words, old.is_none()));
            file.after = config.text();
        }
        let environment = self.client.environment(&config.entry().unwrap_or_default());
        if !environment.is_empty() {
            config.set(&environment);
            file.after = config.text();
        }
        Ok((
            [file].into_iter().chain(self.skills(true, None)?).collect(),
            words,
        ))
    }

    fn uninstall(&self) -> Result<Vec<Change>, Failure> {
        let (mut file, mut config) = self.open(self.client)?;
        if config.words().is_some() {
            config.remove();
            // Removing what a symlink leads to would leave the link broken.
            let emptied = if file
                .path
                .extension()
                .is_some_and(|extension| extension == "toml")
            {
                ""
            } else {
                "{}\n"
            };
            file.after = config
                .text()
                .or_else(|| file.is_linked().then(|| emptied.into()));
        }
        let folder = self.client.skills_folder(&self.scope);
        let mut others = CLIENTS
            .iter()
            .filter(|c| c.name != self.client.name && c.skills_folder(&self.scope) == folder);
        let shared = others.any(|other| {
            self.open(other)
                .is_ok_and(|(_, config)| config.words().is_some())
        });
        Ok([file]
            .into_iter()
            .chain(self.skills(false, shared.then_some("another client uses it"))?)
            .collect())
    }

    fn open(&self, client: &Client) -> Result<(Change, Config), Failure> {
        let file = Change::read(client.file(&self.scope), &self.scope)?;
        let config = Config::parse(
            &file.path,
            file.before.as_deref().unwrap_or_default(),
            client.section,
        )
        .map_err(|cause| {
            let message = format!("{} cannot be edited: {cause}.", self.shown(&file.path));
            Failure::new(
                ErrorKind::Conflict,
                message,
                "It was left alone. Mend it, then run this again.",
            )
        })?;
        Ok((file, config))
    }

    fn skills(&self, wanted: bool, keep: Option<&'static str>) -> Result<Vec<Change>, Failure> {
        let folder = self.client.skills_folder(&self.scope);
        let changes = SKILLS.iter().map(|skill| {
            let mut change = Change::read(folder.join(skill.name).join("SKILL.md"), &self.scope)?;
            if let Some(before) = &change.before {
                let differs = !before.lines().eq(skill.text.lines());
                change.kept = keep.or((differs && !self.force)
                    .then_some("it differs from this version's; see --force"));
                if wanted && !differs {
                    return Ok(change);
                }
            }
            if change.kept.is_none() {
                change.after = wanted.then(|| skill.text.into());
            }
            Ok(change)
        });
        changes.collect()
    }

    /// Makes all the changes, or none.
    fn apply(&self, changes: &[Change]) -> Result<(), Failure> {
        for (done, change) in changes.iter().enumerate() {
            change
                .apply()
                .inspect_err(|_| changes[..done].iter().for_each(Change::revert))?;
        }
        let (Scope::Project(base) | Scope::User(base)) = &self.scope;
        changes.iter().for_each(|change| change.prune(base));
        Ok(())
    }

    fn shown(&self, path: &Path) -> String {
        match &self.scope {
            Scope::Project(root) => path
                .strip_prefix(root)
                .unwrap_or(path)
                .display()
                .to_string(),
            Scope::User(_) => path.display().to_string(),
        }
    }
}
